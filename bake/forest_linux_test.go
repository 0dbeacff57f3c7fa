package bake_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/internal/base/testtool"
	"kiln/scene"
)

const forestSettings = `
[lightmap]
texels_per_meter = 1
[trace]
samples = 8
bounces = 2
[sky]
color = [0.3, 0.5, 0.9]
[[light]]
type = "directional"
direction = [0.3, -1, 0.2]
[[object]]
name = "tree*"
receive = %q
[[object]]
name = "ground"
lightmap_scale = 4 # the larger ground is then cut up among the chunks
`

// forest is one way to bake 10,000 trees of 5,000 triangles.
type forest struct {
	name, receive string
	spacing       float64
	prefab        bool
}

// BenchmarkForest bakes each with the kiln command, and reports its peak memory. A lightmap for every tree takes minutes.
func BenchmarkForest(b *testing.B) {
	for _, c := range []forest{
		{"probes-64m", "probes", 0.64, false}, {"probes-400m", "probes", 4, false},
		{"prefab-400m", "lightmap", 4, true}, {"lightmaps-400m", "lightmap", 4, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			kiln := testtool.Kiln(b)
			for b.Loop() {
				bake := exec.CommandContext(b.Context(), kiln, "bake", "--memory", "2GiB", c.write(b))
				if out, err := bake.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
				b.ReportMetric(float64(bake.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			}
		})
	}
}

func (f forest) write(b *testing.B) (dir string) {
	mesh, bark, leaves := treeMesh(5000), scene.DefaultMaterial(), scene.DefaultMaterial()
	leaves.DoubleSided = true
	s := &scene.Scene{Objects: []scene.Object{
		{Name: "ground", Mesh: floor(0, 0, 100*f.spacing, 100*f.spacing, 0), Materials: []*scene.Material{bark}, Transform: mgl64.Ident4()},
	}}
	dir = b.TempDir()
	save := func(name string, s *scene.Scene) {
		data, err := gltf.Encode(s, nil)
		must(b, err)
		must(b, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(b, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	tree := scene.Object{Name: "tree", Mesh: mesh, Materials: []*scene.Material{bark, leaves}, Transform: mgl64.Ident4()}
	if f.prefab {
		save("prefabs/tree.glb", &scene.Scene{Objects: []scene.Object{tree}})
		tree.Mesh, tree.Materials, tree.Extras = floor(0, 0, 1, 1, 0), tree.Materials[:1], map[string]any{"kiln_prefab": "tree"}
	}
	for i, place := range plantings(100, f.spacing) {
		tree.Name, tree.Transform = fmt.Sprint("tree ", i), place
		s.Objects = append(s.Objects, tree)
	}
	save("forest.glb", s)
	must(b, os.WriteFile(filepath.Join(dir, "kiln.toml"), fmt.Appendf(nil, forestSettings, f.receive), 0o600))
	return dir
}
