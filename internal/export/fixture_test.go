package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
	"kiln/internal/build"
	"kiln/internal/export"
	"kiln/scene"
	"kiln/scene/quality"
)

// The street is three floors of 8 m along X, in chunks 0_0 to 2_0, each with a crate. It has every map, a volume and a
// cubemap. The lamp over the last floor is past dLDR's range.
const settings = `
[chunks]
size = 8
guard_band = 1
[lightmap]
texels_per_meter = 3
page_size = 64
[trace]
samples = 8
bounces = 1
[sky]
color = [0.3, 0.4, 0.6]
[maps]
direction = true
ao = true
sky_occlusion = true
[probes]
spacing = 4
volume_spacing = 4
[reflections]
size = 16
[[reflection]]
name = "Yard"
position = [2, 1, 6]
[[light]]
name = "Sun"
type = "directional"
direction = [0.5, -1, 0.3]
intensity = 2
mode = "mixed"
[[light]]
name = "Torch"
type = "point"
position = [7, 2, 6]
color = [1, 0.6, 0.3]
intensity = 8
group = "lamps"
[[light]]
name = "Lamp"
type = "point"
position = [21, 1, 6]
intensity = 30
range = 5
group = "lamps"
`

func box(name string, at mgl64.Vec3, size scene.Vec3) scene.Object {
	mesh, edges := &scene.Mesh{}, [3]scene.Vec3{{X: size.X}, {Y: size.Y}, {Z: size.Z}}
	quad := func(from, u, v scene.Vec3) {
		if first, normal := uint32(len(mesh.Positions)), u.Cross(v); normal.Len() > 0 && normal.Y >= 0 {
			mesh.Positions = append(mesh.Positions, from, from.Add(u), from.Add(u).Add(v), from.Add(v))
			mesh.Normals = append(mesh.Normals, normal.Unit(), normal.Unit(), normal.Unit(), normal.Unit())
			mesh.UV0 = append(mesh.UV0, scene.Vec2{}, scene.Vec2{X: 1}, scene.Vec2{X: 1, Y: 1}, scene.Vec2{Y: 1})
			mesh.Triangles = append(mesh.Triangles, [3]uint32{first, first + 1, first + 2}, [3]uint32{first, first + 2, first + 3})
		}
	}
	for i, edge := range edges {
		quad(edge, edges[(i+1)%3], edges[(i+2)%3])
		quad(scene.Vec3{}, edges[(i+2)%3], edges[(i+1)%3])
	}
	mesh.PartEnds = []int{len(mesh.Triangles)}
	coat := &scene.Material{Name: "Coat", BaseColor: scene.RGBA{RGB: scene.Grey(0.5), A: 1}}
	return scene.Object{Name: name, Mesh: mesh, Materials: []*scene.Material{coat}, Transform: mgl64.Translate3D(at[0], at[1], at[2])}
}

func street(floors int) (objects []scene.Object) {
	for i := range floors {
		x := 8 * float64(i)
		crate := box("Crate", mgl64.Vec3{x + 3, 0, 2}, scene.Vec3{X: 1.5, Y: 1, Z: 1.5})
		if i == 2 {
			crate.Materials[0].BaseTexture = &scene.Texture{Image: scene.Hash{1}, Scale: scene.Vec2{X: 1, Y: 1}}
		}
		// Each floor is two objects, so that it has a joint. They have their own layouts, so that it has no other seam.
		north := box(fmt.Sprint("North_", i), mgl64.Vec3{x, 0, 0}, scene.Vec3{X: 8, Z: 5})
		south := box(fmt.Sprint("South_", i), mgl64.Vec3{x, 0, 5}, scene.Vec3{X: 8, Z: 3})
		for _, mesh := range []*scene.Mesh{north.Mesh, south.Mesh} {
			for _, p := range mesh.Positions {
				mesh.UV1 = append(mesh.UV1, scene.Vec2{X: (p.X + 0.5) / 9, Y: (p.Z + 0.5) / 9})
			}
		}
		objects = append(objects, crate, north, south)
	}
	return objects
}

// project is a copy of the baked street, for one test to change.
type project struct {
	*testing.T
	dir string
}

var (
	baking      sync.Once
	bakedStreet map[string][]byte
)

func newProject(t *testing.T) *project {
	p := &project{t, t.TempDir()}
	baking.Do(func() {
		var paint bytes.Buffer
		p.must(png.Encode(&paint, image.NewGray(image.Rect(0, 0, 1, 1))))
		p.write("paint.png", paint.Bytes())
		p.write("kiln.toml", []byte(settings))
		p.save("street.glb", street(3)...)
		_, err := p.bake()
		p.must(err)
		bakedStreet = p.files(".")
	})
	for name, data := range bakedStreet {
		p.write(name, data)
	}
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name string, data []byte) {
	p.must(atomicfile.WriteUnsynced(p.path(name), data))
}

func (p *project) read(name string) []byte {
	p.Helper()
	data, err := os.ReadFile(p.path(name))
	p.must(err)
	return data
}

func (p *project) readJSON(name string, into any) { p.must(json.Unmarshal(p.read(name), into)) }

func (p *project) save(name string, objects ...scene.Object) {
	data, err := gltf.Encode(&scene.Scene{Objects: objects}, func(scene.Hash) string { return "paint.png" })
	p.must(err)
	p.write(name, data)
}

func (p *project) files(folder string) map[string][]byte {
	files := map[string][]byte{}
	p.must(fs.WalkDir(os.DirFS(p.path(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = p.read(folder + "/" + name)
		}
		return err
	}))
	return files
}

func (p *project) bake() (events []build.Event, err error) {
	w, err := build.Open(build.Options{Dir: p.dir, Threads: 2, Exporter: new(export.Exporter)})
	p.must(err)
	err = w.Bake(p.Context(), func(e build.Event) { events = append(events, e) })
	p.must(w.Close())
	return events, err
}

func (p *project) chunk(id string) *scene.Chunk {
	folder, err := baked.Open(p.path("baked"))
	p.must(err)
	chunk, _, err := folder.Chunk(id)
	p.must(err)
	return chunk
}

// request is for an export into out/, with keys of [[export]] as key=value.
func (p *project) request(target string, keys ...string) export.Request {
	p.Helper()
	c, err := config.Load(p.dir, nil)
	p.must(err)
	profile, err := c.Profile(target, append([]string{"to=out"}, keys...))
	p.must(err)
	return export.Request{Profile: profile, ExportSource: build.ExportSource{Config: c, Project: p.dir, Baked: p.path("baked")}}
}

func (p *project) export(target string, keys ...string) *export.Report {
	p.Helper()
	report, err := export.Run(p.Context(), p.request(target, keys...))
	p.must(err)
	return report
}

func reviewOf(r export.Request) []quality.Failure {
	r.Config.Exports = []config.Export{r.Profile}
	return new(export.Exporter).Review(r.ExportSource)
}
