package build

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/exr"
	"kiln/formats/gltf"
	"kiln/internal/render"
	"kiln/scene"
)

// plainSettings bake without a denoiser or probes, under a black sky. More keys of [sky] may follow.
const plainSettings = `
[lightmap]
texels_per_meter = 2
page_size = 64
[trace]
samples = 128
bounces = 2
denoise = "off"
[probes]
spacing = 0
[sky]
`

func (s *fixture) plain(more string) { s.write("kiln.toml", []byte(plainSettings+more)) }

func (s *fixture) saveLit(name string, objects []scene.Object, lights ...scene.Light) {
	data, err := gltf.Encode(&scene.Scene{Objects: objects, Lights: lights}, nil)
	s.must(err)
	s.write(name, data)
}

func bulb(name string, at mgl64.Vec3, candela float32) scene.Light {
	return scene.Light{Name: name, Type: scene.Point, Position: at, Direction: scene.Vec3{Y: -1}, Up: scene.Vec3{Z: 1}, Color: scene.Grey(1), Intensity: candela}
}

// faceLights returns the baked light in the middle of each quad of an object.
func (s *fixture) faceLights(id, object string) (lights []float64) {
	chunk, _, err := s.output().Chunk(id)
	s.must(err)
	r := chunk.Renderers[slices.IndexFunc(chunk.Renderers, func(r scene.Renderer) bool { return r.Name == object })]
	page := chunk.Pages[r.Page]
	for pair := range slices.Chunk(r.Mesh.Triangles, 2) {
		sum := 0.0
		for _, t := range pair {
			uv := r.Mesh.Lightmap[t[0]].Add(r.Mesh.Lightmap[t[1]]).Add(r.Mesh.Lightmap[t[2]]).Scale(1.0 / 3)
			at := scene.Vec2{X: (uv.X*r.ScaleOffset[0] + r.ScaleOffset[2]) * float32(page.Width), Y: (uv.Y*r.ScaleOffset[1] + r.ScaleOffset[3]) * float32(page.Height)}
			sum += float64(page.Bilinear(at).Luminance())
		}
		lights = append(lights, sum/2)
	}
	return lights
}

// lightBelow returns the baked light of what lies under a point.
func (s *fixture) lightBelow(x, y, z float64) float64 {
	camera := render.Camera{Eye: mgl64.Vec3{x, y, z}, Target: mgl64.Vec3{x, y - 1, z}}
	spot, err := render.NewViewer(s.path("baked"), 0).Pick(s.Context(), render.View{Film: render.Film{Width: 1, Height: 1}, Camera: camera}, image.Point{})
	s.must(err)
	return float64(spot.Light.Luminance())
}

func (s *fixture) wantNear(what string, got, want, tolerance float64) {
	s.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		s.Errorf("%s is %.4g, want %.4g within %.2g", what, got, want, tolerance)
	}
}

// The faces of a crate, in order.
const (
	eastFace = iota
	westFace
	topFace
	bottomFace
)

func TestPrefabsAreLitByTheirSurrounding(t *testing.T) {
	const sun = "[[light]]\ntype = \"directional\"\ndirection = [0, -1, 0]\nintensity = 6.2831853\n"
	for settings, want := range map[string]struct{ top, side, bottom float64 }{
		"":            {1 + 2, 1, 1},
		"sun = false": {1, 1, 1},
		"sun = false\nsky_color = [0.5, 0.5, 0.5]": {0.5, 0.5, 0.5},
		// Ground that is far below is unshadowed, and fills half of a wall's view.
		"surrounding = \"ground\"\nground_color = [0.2, 0.2, 0.2]\nground_height = -40": {3, 0.5 + 0.2*3/2, 0.2 * 3},
		"surrounding = \"ground\"\nground_color = [0, 0, 0]":                            {3, 0.5, 0},
	} {
		s := newFixture(t)
		s.save("prefabs/crate.glb", crate("Crate", 0, 0, 2, 2))
		s.plain("color = [1, 1, 1]\n" + sun + "[[prefab]]\nname = \"crate\"\n" + settings)
		s.bake()
		got := s.faceLights("prefab.crate", "Crate")
		s.wantNear("the top with "+settings, got[topFace], want.top, 0.04)
		s.wantNear("a side with "+settings, got[eastFace], want.side, 0.04)
		s.wantNear("the bottom with "+settings, got[bottomFace], want.bottom, 0.04)
	}
}

func TestCopiesShadowAndLightTheWorld(t *testing.T) {
	s := newFixture(t)
	s.save("floor.glb", slab("Floor", 0, 0, 16, 16))
	shade := slab("Shade", 2, -1, 2, 2)
	shade.Materials = coat(scene.RGB{})
	nudge(&shade, 0, 1.5, 0)
	s.saveLit("prefabs/lamp.glb", []scene.Object{shade}, bulb("Bulb", mgl64.Vec3{2, 3, 0}, 40))
	// The quarter turn takes +X to −Z. The bulb is then at (8, 6, 10), and four times as bright.
	s.plain("color = [0, 0, 0]\n[[place]]\nprefab = \"lamp\"\nposition = [8, 0, 14]\nrotation = 90\nscale = 2")
	s.bake()
	for _, at := range [][2]float64{{8, 12}, {2, 13}, {14, 5}} {
		distance := mgl64.Vec3{at[0] - 8, 6, at[1] - 10}.Len()
		want := 160 * 6 / (distance * distance * distance) / math.Pi
		s.wantNear(fmt.Sprint("the light at ", at), s.lightBelow(at[0], 1, at[1]), want, 0.02*want)
	}
	s.wantNear("the light in the shadow", s.lightBelow(8, 1, 6), 0, 1e-3)
	// Its own page is of the prefab as it was made, and is right for the larger copy too.
	want := 160 * 3 / math.Pow(math.Hypot(3, 2), 3) / math.Pi
	s.wantNear("the light on the copy", s.lightBelow(8, 4, 8), want, 0.05*want)
}

// A copy, and the same objects as part of the world, are two ways to bake one thing.
func TestPrefabBakedInTheWorldMatchesPlainObjects(t *testing.T) {
	sky := scene.NewPicture(32, 16)
	for i := range sky.Pix {
		if x, y := i%32, i/32; x < 12 && y < 7 {
			sky.Pix[i] = scene.Grey(3)
		}
	}
	const lights = `image = "sky.exr"
rotation = 70
[[light]]
type = "directional"
direction = [1, -1, 0.3]
[[light]]
type = "spot"
position = [12, 5, 12]
direction = [-1, -1, -1]
intensity = 60
[[light]]
type = "area"
position = [8, 3, 2]
direction = [0, 0, 1]
size = [2, 1]
intensity = 12
`
	panel := slab("Panel", -1, -1, 1, 1)
	panel.Materials[0].Emission = scene.Grey(5)
	objects := []scene.Object{crate("Crate", 0, 0, 2, 2), panel}
	for _, place := range []string{"rotation = 130", "rotation = [30, 50, 10]\nscale = [-1.25, 1.25, 1.25]"} {
		copied, inline := newFixture(t), newFixture(t)
		for _, s := range []*fixture{copied, inline} {
			s.write("sky.exr", exr.Encode(sky))
			s.save("floor.glb", slab("Floor", 0, 0, 16, 16))
		}
		copied.save("prefabs/crate.glb", objects...)
		copied.plain(lights + "[[prefab]]\nname = \"crate\"\nsurrounding = \"world\"\n[[place]]\nprefab = \"crate\"\nposition = [8, 2, 8]\n" + place)
		copied.bake()
		moved := slices.Clone(objects)
		for i := range moved {
			moved[i].Transform = copied.output().Placements()[0].Matrix.Mul4(moved[i].Transform)
		}
		inline.save("crate.glb", moved...)
		inline.plain(lights)
		inline.bake()
		got, want := copied.faceLights("prefab.crate", "Crate"), inline.faceLights("0_0", "Crate")
		for face := range want {
			copied.wantNear(fmt.Sprintf("face %d with %s", face, place), got[face], want[face], 0.04+0.08*want[face])
		}
		for _, at := range [][2]float64{{11, 9}, {8, 8}, {5, 11}} {
			want := inline.lightBelow(at[0], 0.1, at[1])
			copied.wantNear(fmt.Sprint("the floor at ", at), copied.lightBelow(at[0], 0.1, at[1]), want, 0.04+0.08*want)
		}
	}
}

func TestCopiesKeepTheirPrefabsShadowmaskChannels(t *testing.T) {
	s := newFixture(t)
	s.save("floor.glb", slab("Floor", 0, 0, 8, 8))
	lamp := bulb("Bulb", mgl64.Vec3{0, 2, 0}, 5)
	lamp.Range, lamp.Extras = 3, map[string]any{"kiln_mode": "mixed", "kiln_group": "lamps"}
	s.saveLit("prefabs/lamp.glb", []scene.Object{crate("Post", 0, 0, 1, 1)}, lamp)
	s.save("prefabs/crate.glb", crate("Crate", 0, 0, 1, 1))
	s.settings(`[[light]]
name = "Sun"
type = "directional"
direction = [0, -1, 0]
mode = "mixed"
[[light]]
name = "Fire"
type = "point"
position = [0, 1, 0]
intensity = 900
range = 3
mode = "mixed"
[[prefab]]
name = "lamp"
sun = false
` + placing("lamp", "A", 1, 1) + placing("lamp", "B", 2, 1) + placing("lamp", "C", 20, 1))
	s.wantText(fmt.Sprint(eventsOf[Warning](s.bake())), `"Bulb" of the copy`, "(1 in all)")

	var channels []string
	for _, l := range s.output().World().Lights {
		channels = append(channels, fmt.Sprint(l.Name, l.Channel, l.Mode == scene.Shadowmask))
	}
	slices.Sort(channels)
	if got := strings.Join(channels, ", "); got != "Bulb0 false, Bulb2 true, Bulb2 true, Fire3 true, Sun1 true" {
		t.Errorf("the world's lights are %s", got)
	}
	if own := s.output().Prefabs()[1].Lights; len(own) != 1 || own[0].Channel != 2 || own[0].Position != lamp.Position {
		t.Errorf("the prefab's lights are %+v", own)
	}
	// Probes list their groups by number, so even a prefab with none of the light has them all.
	probes, err := s.output().Probes("prefab.crate")
	s.must(err)
	if groups := s.output().World().Groups; len(groups) != 2 || len(probes.Probes[0].Groups) != 2 {
		t.Errorf("the world has the groups %v, and the crate's probes have %d", groups, len(probes.Probes[0].Groups))
	}
}
