package project_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/internal/project"
	"kiln/scene"
)

// firstBake returns the world after kiln init, and makes sure that it is the same without.
func (s *fixture) firstBake() *project.World {
	s.Helper()
	s.must(os.Remove(s.path("kiln.toml")))
	bare := s.world()
	s.wantText(fmt.Sprint(bare.Warnings), "there is no kiln.toml, so Kiln chose")
	_, err := project.Init(s.Context(), s.dir)
	s.must(err)
	world := s.world()
	if !slices.EqualFunc(bare.Chunks, world.Chunks, func(a, b *project.Chunk) bool { return a.ID == b.ID && a.Key == b.Key }) {
		s.Errorf("kiln init changed the bake, from %+v to %+v", bare.Config.Bake, world.Config.Bake)
	}
	return world
}

func TestAHallOnTheOriginIsOneDenseChunk(t *testing.T) {
	s := newFixture(t)
	s.save("hall.glb", inverted(crate("Hall", -15, -15, 30, 10)), with(inverted(ball("Dome", 900)), unlit))
	s.save("props.glb", crate("A", -5, -5, 1, 1), crate("B", 5, 5, 1, 1))
	world := s.firstBake()
	if c := world.Config; len(world.Chunks) != 1 || c.Lightmap.TexelsPerMeter != 16 || c.Scale != 1 {
		t.Errorf("the chunks are %v, and the settings %+v", world.IDs(), c.Bake)
	}
}

func TestABackdropCostsLittle(t *testing.T) {
	const side = 20000
	ground := slab("Ground", -side/2, -side/2, side, side)
	houses := objects(crate("A", -40, -30, 10, 6), crate("B", 30, 20, 10, 6))
	for name, all := range map[string][]scene.Object{
		"apart": append(houses, ground), "joined": {joined("Town", true, append(houses, ground)...)},
	} {
		s := newFixture(t)
		s.save("town.glb", all...)
		world := s.firstBake()
		var area, texels float64
		for _, o := range world.Objects() {
			area += o.Area
			texels += o.Texels()
			underHouse := o.Bounds.Grow(-1e-3).Distance(scene.Box{Min: mgl64.Vec3{25, 0, 15}, Max: mgl64.Vec3{45, 0, 35}}) < 1
			if underHouse && o.Density < 8 {
				t.Errorf("%s: %s has %v texels a metre beside a house", name, o.Name, o.Density)
			}
		}
		if len(world.Chunks) != 1 || texels > 1.6e6 || math.Abs(area-side*side-880) > 10 {
			t.Errorf("%s: %d chunks have %.0f texels on %.0f m²", name, len(world.Chunks), texels, area)
		}
	}
}

func TestOnlyBrightEmittersReplaceDaylight(t *testing.T) {
	var black bytes.Buffer
	_ = png.Encode(&black, image.NewGray(image.Rect(0, 0, 1, 1)))
	for name, c := range map[string]struct {
		nits          float32
		dark, wantSky bool
	}{"a lamp": {50, false, false}, "a sign": {0.2, false, true}, "a dark atlas": {50, true, true}} {
		s := newFixture(t)
		panel := moved(slab("Panel", 3, 3, 1, 1), 0, 2, 0)
		panel.Materials[0].Emission = scene.Grey(c.nits)
		if c.dark {
			panel.Materials[0].EmissionTexture = &scene.Texture{Scale: scene.Vec2{X: 1, Y: 1}}
			s.write("paint.png", black.Bytes())
		}
		s.save("a.glb", slab("Floor", 0, 0, 8, 8), panel)
		if world := s.firstBake(); (world.Stage.Sky.Peak() > 0) != c.wantSky || (len(world.Lights) == 1) != c.wantSky {
			t.Errorf("%s: the sky is %v, and the lights %v", name, world.Stage.Sky, world.Lights)
		}
	}
}

func TestASunIsInItsExportersUnitsAndGetsASky(t *testing.T) {
	const blender = "Khronos glTF Blender I/O v4.2.57"
	for _, c := range []struct {
		generator     string
		written, want float32
	}{{blender, 2049, 3}, {blender, 3, 3}, {"Maya", 60000, 60000}} {
		s := newFixture(t)
		sun := fmt.Sprintf(`"extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": %v}]}},`, c.written)
		s.write("a.gltf", []byte(textGLTF(c.generator, sun, `"extensions": {"KHR_lights_punctual": {"light": 0}}`)))
		world := s.firstBake()
		if len(world.Lights) != 1 || world.Lights[0].Intensity != c.want || math.Abs(float64(world.Stage.Sky.B/c.want)-0.7/6) > 0.001 {
			t.Errorf("%+v: the sky is %v, and the lights %+v", c, world.Stage.Sky, world.Lights)
		}
		s.wantWarning("")
	}
}

func TestFittingYieldsToWhatIsWritten(t *testing.T) {
	s := newFixture(t)
	s.save("a.glb", crate("A", -350, -350, 300, 300), crate("B", 50, 50, 300, 300))
	s.write("kiln.toml", []byte("scene.scale = 0.01"))
	if got := s.world().Config; got.Lightmap != config.Default().Lightmap || got.Chunks != config.Default().Chunks {
		t.Errorf("a kiln.toml was fitted, to %+v", got.Bake)
	}
	s.must(os.Remove(s.path("kiln.toml")))
	bare := s.world()
	if c := bare.Config; c.Scale != 1 || c.Lightmap.TexelsPerMeter != 0.32 || c.Probes.Spacing != 300 {
		t.Errorf("centimetres without a kiln.toml get %+v", c.Bake)
	}
	l := s.loader()
	l.Sets = []string{"scene.scale=0.01", "chunks.size=4", "sky.color=[1, 1, 1]"}
	world, err := l.Load(t.Context(), project.Hooks{})
	s.must(err)
	if len(world.Chunks) != 2 || len(world.Lights) != 0 || world.Config.Lightmap.TexelsPerMeter != 32 {
		t.Errorf("under sets, the chunks are %v and the lights %v", world.IDs(), world.Lights)
	}
	s.must(l.Project.KeepSettings(t.Context()))
	if kept := s.world(); kept.Chunks[0].Key != bare.Chunks[0].Key {
		t.Errorf("the settings that were kept are %+v", kept.Config.Bake)
	}
}
