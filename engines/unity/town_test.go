package unity_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/internal/base/testtool"
	"kiln/probe"
)

const townSettings = `
chunks = {size = 8, guard_band = 0.5}
trace = {samples = 8, bounces = 0}
sky = {color = [0.1, 0.2, 0.3]}
maps = {direction = true}
probes = {spacing = 2, height = 3, volume_spacing = 2}
reflections = {size = 8}
reflection = [{name = "Pond", position = [2, 1, 3], box = [[1, 0, 1], [5, 3, 7]]}]
object = [{name = "Wall", receive = "probes"}]
place = [
  {prefab = "hut", name = "Plain", position = [12, 0, 4]},
  {prefab = "hut", name = "Turned", position = [40, 1, 4], rotation = [10, 70, 20], scale = [-2, 2, 2]},
]
light = [
  {type = "point", name = "Lamp", position = [2, 3, 5], intensity = 27, group = "lamps"},
  {type = "directional", name = "Sun", direction = [0.6, -0.8, 0], intensity = 2},
  {type = "spot", name = "Torch", mode = "mixed", position = [3, 4, 2], direction = [0.6, -0.8, 0], color = [1, 0.5, 0], intensity = 6.2831853, range = 9, falloff = "legacy"},
]
export = [
  {target = "unity"},
  {target = "unity", name = "bc6h", encoding = "bc6h"},
  {target = "unity", name = "rgbm", encoding = "rgbm"},
  {target = "unity", name = "astc", encoding = "astc-dldr", block = "6x6"},
  {target = "gltf"},
]
`

// The sky of this world is past what halves hold.
const glareSettings = `
trace = {samples = 8, bounces = 0}
sky = {color = [1, 2, 3], intensity = 1e6, group = "day"}
probes = {spacing = 2, volume_spacing = 2}
reflections = {size = 8}
reflection = [{position = [2, 1, 2]}]
export = [{target = "unity"}]
`

// The fern is level, so it has just the sky's light by day. At night a lamp stands 1 m above one corner.
const gardenSettings = `
trace = {samples = 8, bounces = 0}
probes = {spacing = 2}
object = [{name = "Fern", receive = "vertices"}]
export = [{target = "unity"}]
light = [{name = "Torch", type = "point", mode = "realtime", position = [1, 3, 1], intensity = 3.14159265, range = 9, falloff = "legacy"}]
[[scenario]]
name = "day"
sky = {color = [1, 2, 3]}
object = [{name = "Torch", emit = false}]
[[scenario]]
name = "night"
sky = {color = [0, 0, 0.1]}
light = [{type = "point", position = [20, 2, 0], color = [1, 0, 0], intensity = 3.14159265, range = 10}]
`

func floor(name string, x, z, side int) string {
	return fmt.Sprintf("o %s\nv %[2]d 0 %[3]d\nv %[2]d 0 %[5]d\nv %[4]d 0 %[5]d\nv %[4]d 0 %[3]d\nf -4 -3 -2 -1\n", name, x, z, x+side, z+side)
}

// withTown returns a Unity project that holds a baked town, and what Kiln's own maths makes of its probes.
func withTown(t *testing.T, kiln string) (project string) {
	testtool.Program(t, "astcenc")
	project = t.TempDir()
	write := func(name string, data []byte) {
		path := filepath.Join(project, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, data, 0o666))
	}
	write("town/kiln.toml", []byte(townSettings))
	write("town/west.obj", []byte(floor("Ground", 0, 0, 8)+"o Wall\nv 5 0 1\nv 5 0 7\nv 5 2.5 7\nv 5 2.5 1\nf -4 -3 -2 -1\n"))
	write("town/yard.obj", []byte("o Ground\nv 6 1 6\nv 6 1 7\nv 7 1 7\nv 7 1 6\nf 1 2 3 4\n"))
	write("town/east.obj", []byte(floor("Ground", 8, 0, 8)))
	write("town/prefabs/hut.obj", []byte("o Roof\nv -2 2 -2\nv -2 2 2\nv 2 3 2\nv 2 3 -2\nf 1 2 3 4\no Deck\nv -2 0.5 -2\nv -2 0.5 2\nv 2 0.5 2\nv 2 0.5 -2\nf 5 6 7 8\n"))
	testtool.Run(t, kiln, "bake", filepath.Join(project, "town"))
	noonSettings := "sky = {color = [100, 200, 300]}\ntrace = {samples = 8}\nexport = [{target = \"unity\"}]\n"
	write("garden/fern.obj", []byte("o Fern\nv 20 1 0\nv 20 1 1\nv 21 1 1\nv 21 1 0\nf 1 2 3 4\n"))
	for name, settings := range map[string]string{"garden": gardenSettings, "glare": glareSettings, "noon": noonSettings} {
		write(name+"/kiln.toml", []byte(settings))
		write(name+"/ground.obj", []byte(floor("Ground", 0, 0, 4)))
		testtool.Run(t, kiln, "bake", filepath.Join(project, name))
	}

	folder, err := baked.Open(filepath.Join(project, "town", "baked"))
	must(t, err)
	west, _, err := folder.Chunk("0_0")
	must(t, err)
	hut, err := folder.Probes("prefab.hut")
	must(t, err)
	turned, around := folder.Placements()[1].Matrix, probe.NewInterpolator(west.Probes)
	readings, err := json.Marshal(map[string][]reading{
		"probes": read(around.At, mgl64.Ident4(), mgl64.Vec3{4, 2, 4}),
		"volume": read(west.Volume.At, mgl64.Ident4(), mgl64.Vec3{4, 2, 4}),
		"turned": read(probe.NewInterpolator(hut).At, turned, mgl64.Vec3{0, 2, 0}),
	})
	must(t, err)
	write("readings.json", readings)
	return project
}

// reading is the light at a point and on a normal in the world, on glTF's axes.
type reading struct {
	Local, Point, Normal mgl64.Vec3
	Light, Lamps, Added  [3]float32
	Occlusion            [4]float32
}

// read takes readings within some probes and beyond them.
func read(at func(mgl64.Vec3) probe.Probe, toWorld mgl64.Mat4, centre mgl64.Vec3) []reading {
	random := rand.New(rand.NewPCG(1, 2))
	vector := func() mgl64.Vec3 { return mgl64.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()} }
	readings := make([]reading, 200)
	for i := range readings {
		point, normal := centre.Add(vector().Mul(2)), vector().Normalize()
		found := at(point)
		r := reading{
			Local: point, Point: mgl64.TransformCoordinate(point, toWorld), Normal: mgl64.TransformNormal(normal, toWorld).Normalize(),
			Light: found.Light.Evaluate(normal), Occlusion: found.Occlusion,
		}
		if len(found.Groups) > 1 {
			r.Lamps = found.Groups[1].Evaluate(normal)
		}
		// Imported.cs adds the same, in Unity's units.
		const pi = 3.14159265
		var added probe.SH
		added.AddAmbient([3]float32{0.1, 0.2, 0.3})
		added.AddDirectional(mgl64.Vec3{1, 2, 3}, [3]float32{pi, 0, 2 * pi})
		added.AddPoint(mgl64.Vec3{3, 1, 4}.Sub(r.Point), [3]float32{0, 5 * pi, pi}, 6)
		r.Added = added.Evaluate(r.Normal)
		readings[i] = r
	}
	return readings
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
