package baked_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/scene"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// litChunk has two copies of a mesh with two parts and an unused vertex, and all its light is a multiple of level.
func litChunk(level float32) *scene.Chunk {
	c, up := fullChunk(), scene.Vec3{Z: 1}
	c.Pages[0].Pix[0], c.Probes.Probes[0].Light[0][0] = scene.Grey(level), level
	mesh := &scene.Mesh{
		Positions: []scene.Vec3{{Z: 9}, {}, {X: 1}, {Y: 1}, {X: 1, Y: 1}}, Normals: slices.Repeat([]scene.Vec3{up}, 5),
		Triangles: [][3]uint32{{1, 2, 3}, {2, 4, 3}}, PartEnds: []int{1, 2},
	}
	for i := range 2 {
		r := scene.Renderer{Receive: scene.ReceiveVertices, Page: -1, Object: scene.Object{
			Name: "fern", Mesh: mesh, Transform: mgl64.Ident4(), Materials: []*scene.Material{scene.DefaultMaterial(), scene.DefaultMaterial()},
		}}
		for v := range mesh.Positions {
			r.VertexLight = append(r.VertexLight, scene.RGB{R: level, G: float32(i), B: float32(v)})
		}
		c.Renderers = append(c.Renderers, r)
	}
	return c
}

// publishScenarios writes a chunk whose level in each scenario is that one's number, from 1.
func publishScenarios(t *testing.T, dir string, names ...string) {
	t.Helper()
	w, files, stamp := baked.NewWriter(dir), must(baked.Encode(nil, litChunk(1), []byte("border"), nil)), &baked.Stamp{}
	var scenarios []baked.Scenario
	for i, name := range names {
		scenarios = append(scenarios, baked.Scenario{Name: name, World: baked.World{Sky: scene.Grey(float32(i + 1))}})
		if i > 0 {
			must(files.AddScenario(nil, name, litChunk(float32(i+1)), []byte("border"), []byte("spots")))
			stamp.Scenarios = append(stamp.Scenarios, baked.ScenarioMeasures{Name: name})
			stamp.Scenarios[i-1].Measures.Noise = float64(i)
		}
	}
	must(0, w.Read(nil, 1))
	w.SetWorld(baked.World{Sky: scene.Grey(1)})
	w.SetScenarios(scenarios)
	must(0, w.Publish(files, scene.Box{}, stamp))
	must(w.Commit([]baked.Entry{baked.NewEntry("0_0", scene.Box{})}))
}

func TestEachScenarioReadsAsABakeOfItsOwn(t *testing.T) {
	dir, names := t.TempDir(), []string{"day", "night", "Night", "../<b>\"é"}
	publishScenarios(t, dir, names...)
	first := must(must(baked.Open(dir)).Stamp("0_0"))
	for i, name := range names {
		f, level := must(baked.OpenScenario(dir, name)), float32(i+1)
		c, _, err := f.Chunk("0_0")
		must(0, err)
		if f.Scenario() != name || !slices.Equal(f.Scenarios(), names) || f.World().Sky.R != level ||
			c.Pages[0].Pix[0].R != level || c.Probes.Probes[0].Light[0][0] != level {
			t.Errorf("%q shows %q, with the sky %v", name, f.Scenario(), f.World().Sky)
		}
		if got, want := c.Renderers[1].VertexLight, litChunk(level).Renderers[1].VertexLight[1:]; !slices.Equal(got, want) {
			t.Errorf("%q has the vertex light %v, want %v", name, got, want)
		}
		stamp := must(f.Stamp("0_0"))
		for file := range first.Files {
			if scene.HashOf(must(os.ReadFile(f.Path("0_0", file)))) != stamp.Files[file] {
				t.Errorf("%q: %s is not as its stamp says", name, file)
			}
		}
		plain := baked.PlainNames(must(os.ReadFile(f.Path("0_0", baked.RecordName))))
		if stamp.Measures.Noise != float64(i) || scene.HashOf(plain) != first.Files[baked.RecordName] {
			t.Errorf("%q has the noise %v and the record %s", name, stamp.Measures.Noise, plain)
		}
	}
	if _, err := baked.OpenScenario(dir, "dusk"); err == nil || !strings.Contains(err.Error(), `"night"`) {
		t.Errorf("an unknown scenario gives %v", err)
	}

	clean := t.TempDir()
	publishScenarios(t, dir)
	publishScenarios(t, clean)
	list := func(dir string) (names []string) {
		for _, path := range slices.Concat(must(filepath.Glob(dir+"/*")), must(filepath.Glob(dir+"/chunks/*/*"))) {
			names = append(names, path[len(dir):])
		}
		return names
	}
	if !reflect.DeepEqual(list(dir), list(clean)) {
		t.Errorf("without scenarios it holds %v", list(dir))
	}
}

func TestVertexLightHasARowForEachVertexOfEachPrimitive(t *testing.T) {
	dir := t.TempDir()
	publishScenarios(t, dir)
	path := filepath.Join(dir, "chunks/0_0", baked.VertexLightName)
	data := must(os.ReadFile(path))
	var rows [2][2][5][3]float32 // by instance, primitive and vertex
	if must(binary.Decode(data, binary.LittleEndian, &rows)) != len(data) || rows[1][1][4] != [3]float32{1, 1, 4} {
		t.Errorf("%d bytes hold %v", len(data), rows)
	}
	must(0, os.WriteFile(path, data[:len(data)-1], 0o666))
	if _, _, err := must(baked.Open(dir)).Chunk("0_0"); err == nil || !strings.Contains(err.Error(), "node 1") {
		t.Errorf("a short file gives %v", err)
	}
}
