package cli

import (
	"archive/zip"
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kiln/bake/plan"
	"kiln/internal/export"
	"kiln/internal/project/demo"
)

var update = flag.Bool("update", false, "write the reference again, and the golden hashes if a revision was raised")

// goldenProjects write themselves into a folder, and return the flags that they are baked with.
var goldenProjects = map[string]func(t *testing.T, dir string) []string{
	// All maps, light groups, a mixed sun, every kind of probe, a texture and a prefab.
	"yard": func(t *testing.T, dir string) []string {
		archive, err := zip.OpenReader("testdata/format-1.zip")
		must(t, err)
		must(t, os.CopyFS(dir, archive))
		must(t, archive.Close())
		for _, name := range []string{"baked", "export"} {
			must(t, os.RemoveAll(filepath.Join(dir, name)))
		}
		return []string{"--set", "chunks.locked=[]", "--set", "maps.shadowmask=distance"}
	},
	// Many lamps and emitters, smooth meshes, rules, the far field and nine chunks to stitch.
	"town": func(t *testing.T, dir string) []string {
		must(t, demo.Write(dir))
		return []string{
			"--set", "lightmap.texels_per_meter=1", "--set", "trace.samples=8", "--set", "probes.spacing=16",
			"--set", "reflections.size=8",
		}
	},
	// An OBJ terrain that is cut into pieces, levels of detail, glass, a daylight sky and plain paths.
	"heath": func(t *testing.T, dir string) []string {
		var obj strings.Builder
		obj.WriteString("mtllib heath.mtl\no Heath\nusemtl turf\ns 1\n")
		const side = 9
		for i := range side * side {
			fmt.Fprintf(&obj, "v %d %g %d\n", 3*(i%side), float64(i*i%7)/8, 3*(i/side))
		}
		for i := range side * (side - 1) {
			if i%side < side-1 {
				fmt.Fprintf(&obj, "f %d %d %d %d\n", i+1, i+side+1, i+side+2, i+2)
			}
		}
		for i, name := range []string{"Roof_LOD0\nusemtl turf", "Roof_LOD1\nusemtl turf", "Pane\nusemtl glass"} {
			x, y := 5+i/2*7, 2+float64(i)/10
			fmt.Fprintf(&obj, "o %s\nv %d %g 5\nv %[2]d %[3]g 9\nv %[4]d %[3]g 9\nf -3 -2 -1\n", name, x, y, x+4)
		}
		put(t, dir+"/heath.obj", obj.String())
		put(t, dir+"/heath.mtl", "newmtl turf\nKd 0.2 0.5 0.1\nnewmtl glass\nKd 0.9 0.2 0.2\nd 0.5\n")
		put(t, dir+"/kiln.toml", "chunks.size = 12\nlightmap = {texels_per_meter = 2, page_size = 32}\n"+
			"trace = {samples = 8, method = 'path', denoise = 'off'}\nsky.model = 'daylight'\nprobes.spacing = 12\n")
		return nil
	},
}

var goldenExports = map[string][]string{
	"glb": {"glb"}, "gltf": {"gltf"}, "godot": {"godot"}, "unity": {"unity"}, "unreal": {"unreal"},
	"rgbm": {"gltf", "--set", "export.encoding=rgbm"}, "bc6h": {"unity", "--set", "export.encoding=bc6h"},
}

// ofInput matches what Kiln's own records say of the input and of Kiln itself, which is not what was baked.
var ofInput = regexp.MustCompile(`"(job|key|neighbours)": ?"[0-9a-f]{32}"|"bake":\d+`)

// hashesOf returns a line for each kind of file in a folder, with one hash of them all.
func hashesOf(t *testing.T, label, dir string) (lines []string) {
	files, kinds := filesBelow(t, dir), map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, kind := files[name], strings.TrimRight(strings.TrimSuffix(path.Base(name), path.Ext(name)), "-0123456789")
		if strings.HasPrefix(kind, ".kiln-") {
			continue
		}
		if kind == "bake" || kind == ".export" {
			text = ofInput.ReplaceAllString(text, "")
		}
		if !strings.HasSuffix(label, "baked") || strings.HasPrefix(name, "images/") {
			kind = "*"
		}
		kinds[kind] = fmt.Appendf(kinds[kind], "%s %x\n", name, sha256.Sum256([]byte(text)))
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		lines = append(lines, fmt.Sprintf("%.8x %s %s", sha256.Sum256(kinds[kind]), label, kind))
	}
	return lines
}

// Cached results and bakes in version control are trusted by their revision, so output must not change without it.
func TestOutputIsThatOfItsRevision(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the hashes are those of amd64, since other processors round differently")
	}
	portable := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "kiln", args...)
		cmd.Env = append(os.Environ(), "GODEBUG=cpu.avx2=off,cpu.avx512f=off")
		if said, err := cmd.CombinedOutput(); err != nil && cmd.ProcessState.ExitCode() != exitFailed {
			t.Fatalf("kiln %s: %v\n%s", args, err, said)
		}
	}
	revisions := fmt.Sprintf("bake revision %d, export revision %d", plan.Revision, export.Revision)
	lines := []string{revisions}
	for _, name := range slices.Sorted(maps.Keys(goldenProjects)) {
		dir := t.TempDir()
		flags := goldenProjects[name](t, dir)
		portable(append([]string{"bake", dir}, flags...)...)
		lines = append(lines, hashesOf(t, name+" baked", dir+"/baked")...)
		for _, profile := range slices.Sorted(maps.Keys(goldenExports)) {
			to := dir + "/.exports/" + profile
			portable(slices.Concat([]string{"export"}, goldenExports[profile], []string{dir, "--to", to}, flags)...)
			lines = append(lines, hashesOf(t, name+" "+profile, to)...)
		}
	}

	const file = "testdata/golden.txt"
	text, _ := os.ReadFile(file)
	golden := strings.Split(strings.TrimSpace(string(text)), "\n")
	switch {
	case slices.Equal(lines, golden):
	case golden[0] != revisions && *update:
		put(t, file, strings.Join(lines, "\n")+"\n")
	case golden[0] != revisions:
		t.Errorf("a revision was raised: run go test ./internal/cli -run %s -update", t.Name())
	default:
		changed := slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(golden, line) })
		t.Errorf("the output changed, so raise the revision of the bake or of the export:\n%s", strings.Join(changed, "\n"))
	}
}
