package project_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
	"kiln/internal/base/cache"
	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/scene"
)

// quickSettings make chunks of 8 m that bake in a few milliseconds. More keys of [chunks] may follow.
const quickSettings = `
[lightmap]
texels_per_meter = 1
page_size = 64
[trace]
samples = 4
bounces = 1
[sky]
color = [1, 1, 1]
[chunks]
size = 8
guard_band = 1
`

// fixture is a project in a temporary folder.
type fixture struct {
	testing.TB
	dir    string
	memory int64
}

func newFixture(t testing.TB) *fixture {
	s := &fixture{TB: t, dir: t.TempDir()}
	s.settings("")
	return s
}

// newYard returns a project with a floor and a crate in yard.glb.
func newYard(t testing.TB) *fixture {
	s := newFixture(t)
	s.save("yard.glb", slab("Floor", 0, 0, 8, 8), crate("Crate", 3, 3, 1, 1))
	return s
}

// loader returns a loader with a cache of its own.
func (s *fixture) loader() *project.Loader {
	p, err := project.Find(s.dir, "")
	s.must(err)
	budget, err := machine.NewBudget(2, s.memory)
	s.must(err)
	m := machine.Open(budget, cache.New(s.TempDir()), cache.New(s.TempDir()), nil)
	s.Cleanup(m.Close)
	return &project.Loader{
		Project: p, Threads: budget.Threads, Limits: budget.Limits(), Assets: m.Assets, Cache: m.Cache, Prepare: m.Baker.Prepare,
	}
}

func (s *fixture) read() (*project.World, error) {
	return s.loader().Load(s.Context(), project.Hooks{})
}

func addQuad(m *scene.Mesh, from, u, v scene.Vec3) {
	first, normal := uint32(len(m.Positions)), u.Cross(v).Unit()
	m.Positions = append(m.Positions, from, from.Add(u), from.Add(u).Add(v), from.Add(v))
	m.Normals = append(m.Normals, normal, normal, normal, normal)
	m.UV0 = append(m.UV0, scene.Vec2{}, scene.Vec2{X: 1}, scene.Vec2{X: 1, Y: 1}, scene.Vec2{Y: 1})
	m.Triangles = append(m.Triangles, [3]uint32{first, first + 1, first + 2}, [3]uint32{first, first + 2, first + 3})
	m.PartEnds = []int{len(m.Triangles)}
}

func coat(c scene.RGB) []*scene.Material {
	return []*scene.Material{{Name: "Coat", BaseColor: scene.RGBA{RGB: c, A: 1}}}
}

// slab is a floor with a corner at (x, 0, z).
func slab(name string, x, z float64, width, depth float32) scene.Object {
	mesh := &scene.Mesh{}
	addQuad(mesh, scene.Vec3{}, scene.Vec3{Z: depth}, scene.Vec3{X: width})
	return scene.Object{Name: name, Mesh: mesh, Materials: coat(scene.Grey(0.5)), Transform: mgl64.Translate3D(x, 0, z)}
}

// crate is a closed box with a corner at (x, 0, z).
func crate(name string, x, z float64, side, height float32) scene.Object {
	mesh, edges := &scene.Mesh{}, [3]scene.Vec3{{X: side}, {Y: height}, {Z: side}}
	for i, edge := range edges {
		u, v := edges[(i+1)%3], edges[(i+2)%3]
		addQuad(mesh, edge, u, v)
		addQuad(mesh, scene.Vec3{}, v, u)
	}
	return scene.Object{Name: name, Mesh: mesh, Materials: coat(scene.Grey(0.5)), Transform: mgl64.Translate3D(x, 0, z)}
}

func nudge(o *scene.Object, x, y, z float64) {
	o.Transform = mgl64.Translate3D(x, y, z).Mul4(o.Transform)
}

func (s *fixture) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *fixture) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s *fixture) write(name string, data []byte) { s.must(atomicfile.Write(s.path(name), data)) }

func (s *fixture) settings(more string) { s.write("kiln.toml", []byte(quickSettings+more)) }

// save writes a scene file. Its textures, if it has any, are all paint.png beside it.
func (s *fixture) save(name string, objects ...scene.Object) {
	data, err := gltf.Encode(&scene.Scene{Objects: objects}, func(scene.Hash) string { return "paint.png" })
	s.must(err)
	s.write(name, data)
}

func (s *fixture) wantText(got string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			s.Errorf("%q does not say %q", got, part)
		}
	}
}

func (s *fixture) link(name, target string) {
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	if err := os.Symlink(target, s.path(name)); err != nil {
		s.Skip("links cannot be made:", err)
	}
}
