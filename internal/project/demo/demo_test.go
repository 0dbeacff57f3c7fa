package demo

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kiln/config"
	"kiln/formats/gltf"
	"kiln/formats/texture"
	"kiln/scene"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new", "town")
	if err := Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFilesHoldTheWholeTown(t *testing.T) {
	dir := written(t)
	settings := must(config.Load(dir, nil))
	world := scene.Scene{Lights: settings.SceneLights()}
	for _, path := range append(must(filepath.Glob(filepath.Join(dir, "*.glb"))), filepath.Join(dir, "prefabs", settings.Places[0].Prefab+".glb")) {
		s := must(gltf.Load(path, scene.Unlimited))
		if len(s.Warnings) > 0 {
			t.Errorf("%s: %q", path, s.Warnings)
		}
		for _, data := range s.Images {
			must(texture.Decode(data))
		}
		world.Objects, world.Lights = append(world.Objects, s.Objects...), append(world.Lights, s.Lights...)
		world.Cameras = append(world.Cameras, s.Cameras...)
	}

	names, chunks, kinds := map[string]bool{}, map[[2]float64]bool{}, map[scene.LightType]bool{}
	for _, o := range world.Objects {
		if names[o.Name] {
			t.Errorf("two objects are called %s", o.Name)
		}
		centre := o.Mesh.Bounds(&o.Transform).Center().Mul(1 / settings.Chunks.Size)
		names[o.Name], chunks[[2]float64{math.Floor(centre[0]), math.Floor(centre[2])}] = true, true
	}
	for _, l := range world.Lights {
		kinds[l.Type] = true
	}
	if len(chunks) != 9 || len(kinds) != 4 || world.Cameras[0].Name != "Hero" {
		t.Errorf("chunks %v, types of light %v, first camera %s", chunks, kinds, world.Cameras[0].Name)
	}
	var subjects []config.Subject
	for i := range world.Objects {
		subjects = append(subjects, config.SubjectOf(&world.Objects[i]))
	}
	if used := settings.Matcher().Matching(subjects, world.Lights); len(used) < len(settings.AllRules()) {
		t.Errorf("only these rules match anything: %v", used)
	}
}

func TestSolidsAreClosedAndFaceOutward(t *testing.T) {
	p := flat("Test", 0)
	for name, c := range map[string]struct {
		build  func(*shape)
		volume float64
	}{
		"box":          {func(s *shape) { s.box(p, vec{1, 1, 1}, vec{3, 4, 5}) }, 24},
		"box reversed": {func(s *shape) { s.box(p, vec{3, 1, 1}, vec{1, 4, 5}) }, 24},
		"pyramid":      {func(s *shape) { s.lathe(p, vec{7, 0, 0}, 4, 1, 0, 0, 3) }, 4},
		"beam":         {func(s *shape) { s.beam(p, vec{}, vec{3, 4, 0}, 0.5) }, 1.25},
		"upright beam": {func(s *shape) { s.beam(p, vec{}, vec{0, 4, 0}, 0.5) }, 1},
	} {
		s := new(shape)
		c.build(s)
		m, edges, volume := s.finished(), map[[2]scene.Vec3]int{}, 0.0
		for i := range m.Triangles {
			a, b, c := m.Corners(i)
			volume += float64(a.Dot(b.Cross(c))) / 6
			for _, e := range [][2]scene.Vec3{{a, b}, {b, c}, {c, a}} {
				edges[e]++
			}
		}
		for e, count := range edges {
			if count != 1 || edges[[2]scene.Vec3{e[1], e[0]}] != 1 {
				t.Errorf("%s is open at %v", name, e)
			}
		}
		if math.Abs(volume-c.volume) > 1e-4 {
			t.Errorf("%s holds %g m³, not %g", name, volume, c.volume)
		}
	}
}

func TestEveryTriangleFacesAsItsNormals(t *testing.T) {
	for _, file := range buildTown() {
		for _, o := range file.Objects {
			for i, triangle := range o.Mesh.Triangles {
				a, b, c := o.Mesh.Corners(i)
				if !(b.Sub(a).Cross(c.Sub(a)).Unit().Dot(o.Mesh.Normals[triangle[0]]) > 0.8) {
					t.Errorf("%s: triangle %d is folded or has no area", o.Name, i)
					break
				}
			}
		}
	}
}

func TestSecondRunKeepsEditsAndPutsBackWhatIsMissing(t *testing.T) {
	dir := written(t)
	edited, deleted := filepath.Join(dir, config.FileName), filepath.Join(dir, "tower.glb")
	tower := must(os.ReadFile(deleted))
	for _, err := range []error{os.WriteFile(edited, []byte("# mine"), 0o666), os.Remove(deleted), Write(dir)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if string(must(os.ReadFile(edited))) != "# mine" || !bytes.Equal(must(os.ReadFile(deleted)), tower) {
		t.Error("the edit was lost, or the tower did not come back the same")
	}
}

func TestOtherFoldersAreLeftAlone(t *testing.T) {
	for name, refused := range map[string]bool{"level.glb": true, config.FileName: true, ".DS_Store": false} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
		err := Write(dir)
		if (err != nil) != refused || refused && (!strings.Contains(err.Error(), name) || len(must(os.ReadDir(dir))) != 1) {
			t.Errorf("a folder that holds %s: %v", name, err)
		}
	}
}
