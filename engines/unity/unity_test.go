package unity_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kiln/internal/base/testtool"
)

func TestThePackageHasAMetaForEveryAsset(t *testing.T) {
	out := filepath.Join(t.TempDir(), "kiln.tgz")
	testtool.Run(t, testtool.Kiln(t), "export", "unity-package", "--out", out)
	file, err := os.Open(out)
	must(t, err)
	defer func() { must(t, file.Close()) }()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	files := map[string]string{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		data, err := io.ReadAll(archive)
		must(t, err)
		files[header.Name] = string(data)
	}

	owners, guid := map[string]string{}, regexp.MustCompile(`(?m)^guid: [0-9a-f]{32}$`)
	for name := range files {
		for asset := strings.TrimSuffix(name, ".meta"); asset != "package"; asset = path.Dir(asset) {
			id := guid.FindString(files[asset+".meta"])
			if id == "" || owners[id] != "" && owners[id] != asset {
				t.Fatalf("%s has no GUID of its own", asset)
			}
			owners[id] = asset
		}
	}
	if !strings.Contains(files["package/package.json"], `"org.kiln.lighting"`) {
		t.Error("it has no package.json")
	}
	// Users' scenes hold this.
	if got := guid.FindString(files["package/Runtime/KilnLighting.cs.meta"]); got != "guid: 40ce3d28225d66a41c6d5f0eea4422f4" {
		t.Errorf("KilnLighting now has %q", got)
	}
}

func TestTheVolumeShaderCompiles(t *testing.T) {
	source, err := os.ReadFile("Runtime/Probes/KilnVolume.hlsl")
	must(t, err)
	shader := filepath.Join(t.TempDir(), "volume.hlsl")
	source = append(source, "float4 main(float3 p : TEXCOORD0, float3 n : NORMAL) : SV_Target { return float4(KilnVolumeLight(p, n), 1); }\n"...)
	must(t, os.WriteFile(shader, source, 0o666))
	testtool.Run(t, "glslangValidator", "-D", "-V", "-S", "frag", "-e", "main", "-o", shader+".spv", shader)
}
