package project_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/project"
	"kiln/scene"
)

// wantWarning holds the project to one warning with these words, or to none if they are empty.
func (s *fixture) wantWarning(words string) {
	s.Helper()
	world, err := s.read()
	s.must(err)
	if got := world.Warnings; len(got) != min(len(words), 1) || !strings.Contains(fmt.Sprint(got), words) {
		s.Errorf("the warnings are %q, want %q", got, words)
	}
}

// textGLTF is a file of one triangle, with more keys for the document and for a second node.
func textGLTF(generator, more, node string) string {
	positions, _ := binary.Append(nil, binary.LittleEndian, []float32{0, 1, 0, 0, 1, 2, 2, 1, 0})
	return fmt.Sprintf(`{
 "asset": {"version": "2.0", "generator": %q}, %s
 "nodes": [{"name": "Shelf", "mesh": 0}, {%s}],
 "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
 "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
 "bufferViews": [{"buffer": 0, "byteLength": 36}],
 "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,%s"}]
}
`, generator, more, node, base64.StdEncoding.EncodeToString(positions))
}

func TestOtherUnitsAreNoticed(t *testing.T) {
	s := newFixture(t)
	const coarse = "lightmap.texels_per_meter = 0.002\nchunks.size = 10000\nsky.color = [1, 1, 1]\n"
	for perMetre, words := range map[float64]string{1: "", 100: "centimetres: set [scene] scale = 0.01", 1000: "millimetres: set [scene] scale = 0.001"} {
		room := crate("Room", 0, 0, 5, 3)
		room.Transform = mgl64.Scale3D(perMetre, perMetre, perMetre)
		s.save("room.glb", room)
		s.write("kiln.toml", []byte(coarse))
		s.wantWarning(words)
		s.write("kiln.toml", []byte(coarse+"scene.scale = 1"))
		s.wantWarning("")
	}
}

func TestVastFilesAreRefusedBeforeTheyAreUnwrapped(t *testing.T) {
	s := newFixture(t)
	var halls []scene.Object
	for i := range 100 {
		halls = append(halls, crate(fmt.Sprint("Hall", i), float64(i)*9000, 0, 8000, 3000))
	}
	s.save("halls.glb", halls...)
	for settings, words := range map[string]string{"": "halls.glb: it measures 899000 x 3000 x 8000 m", "scene.scale = 1": "halls.glb: it needs 3.6e+11 texels"} {
		s.write("kiln.toml", []byte(settings))
		_, err := s.read()
		s.wantText(fmt.Sprint(err), words)
	}
}

func TestBlendersDefaultExportIsNoticed(t *testing.T) {
	const (
		blender = "Khronos glTF Blender I/O v4.2.57"
		lamps   = `"extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 683}]}},`
		lamp    = `"extensions": {"KHR_lights_punctual": {"light": 0}}`
		stated  = `"scenes": [{"nodes": [0, 1], "extras": {"kiln_light_units": "gltf"}}],`
	)
	s := newFixture(t)
	for _, c := range []struct{ file, settings, words string }{
		{textGLTF(blender, lamps, lamp), "", `a.gltf: Blender's default export makes lights 683 times`},
		{textGLTF(blender, lamps, lamp), "[scene]\nlight_units = 'gltf'", ""},
		{textGLTF(blender, lamps+stated, lamp), "", ""},
		{textGLTF("Maya", lamps, lamp), "", ""},
		{textGLTF(blender, "", ""), "", "Punctual Lights"},
		{textGLTF(blender, "", ""), "[[light]]\ntype = 'point'", ""},
		{textGLTF("Maya", "", ""), "", ""},
	} {
		s.write("a.gltf", []byte(c.file))
		s.settings(c.settings)
		s.wantWarning(c.words)
	}
}

func TestInstalledPackagesAreNotPartOfTheWorld(t *testing.T) {
	s := newYard(t)
	s.write("node_modules/loader/broken.glb", nil)
	s.wantWarning("")
}

func TestZUpTurnsOBJFilesOnly(t *testing.T) {
	s := newFixture(t)
	s.write("mast.obj", []byte("v 0 0 0\nv 1 2 0\nv 0 0 3\nf 1 2 3\n"))
	s.write("shelf.gltf", []byte(textGLTF("", "", "")))
	s.settings("[scene]\nup = 'z'")
	world, err := s.read()
	s.must(err)
	want := map[string]scene.Box{
		"mast.obj": {Min: mgl64.Vec3{0, 0, -2}, Max: mgl64.Vec3{1, 3, 0}}, "shelf.gltf": {Min: mgl64.Vec3{0, 1, 0}, Max: mgl64.Vec3{2, 1, 2}},
	}
	got := map[string]scene.Box{}
	for _, o := range world.Objects() {
		got[o.File] = o.Bounds
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSkyModelsLightTheWorld(t *testing.T) {
	s := newYard(t)
	under := func(sky string) *project.World {
		s.write("kiln.toml", []byte("[sky]\n"+sky))
		world, err := s.read()
		s.must(err)
		return world
	}
	// Half of the sphere blends to each pole, and the sine of the elevation is uniform over it.
	gradient := under("model = 'gradient'\nzenith = [4, 0, 0]\nhorizon = [0, 2, 0]\nground = [0, 0, 8]\nintensity = 2")
	if mean := gradient.Stage.Sky; (scene.Vec3{X: mean.R - 2, Y: mean.G - 2, Z: mean.B - 4}).Len() > 0.01 || len(gradient.Lights) > 0 {
		t.Errorf("the gradient's mean is %v, and its lights are %v", mean, gradient.Lights)
	}
	// A sun in the east, turned a quarter counter-clockwise, stands in the north and shines towards +Z.
	day := under("model = 'daylight'\nsun_azimuth = 90\nsun_elevation = 30\nrotation = 90\nsun = 'realtime'")
	if len(day.Lights) != 1 || day.Lights[0].Mode != scene.Realtime || day.Lights[0].Direction.Sub(scene.Vec3{Y: -0.5, Z: 0.866}).Len() > 0.001 {
		t.Errorf("the daylight's lights are %+v", day.Lights)
	}
	if shade := under("model = 'daylight'\nsun = 'off'"); len(shade.Lights) > 0 || shade.Stage.Sky.Peak() == 0 {
		t.Errorf("without its sun, daylight has the lights %v and the mean %v", shade.Lights, shade.Stage.Sky)
	}
}

func TestMessagesAboutExtrasNameTheFileOnce(t *testing.T) {
	s := newFixture(t)
	for _, key := range []string{"kiln_lightmap_scale", "kiln_unheard_of"} {
		box := crate("Box", 0, 0, 1, 1)
		box.Extras = map[string]any{key: "big"}
		s.save("yard.glb", box)
		world, err := s.read()
		said := fmt.Sprint(err)
		if err == nil {
			said = fmt.Sprint(world.Warnings)
		}
		if strings.Count(said, "yard.glb") != 1 || !strings.Contains(said, key) {
			t.Errorf("%s gives %q", key, said)
		}
	}
}

func TestLinksThatAreNotFollowedAreNamed(t *testing.T) {
	for name, target := range map[string]string{"gone": "nowhere", "gone.glb": "nowhere.glb", "loop": "loop", "up": ".."} {
		s := newYard(t)
		s.link(name, target)
		s.wantWarning(name + " is a link to")
		s.settings("[scene]\nexclude = [\"" + name + "\"]\n")
		s.wantWarning("")
	}
}

func TestPathsClimbOutOfALinkedFolderAsTheSystemDoes(t *testing.T) {
	s, library := newFixture(t), newFixture(t)
	library.write("models/sign.obj", []byte("mtllib ../paint.mtl\nusemtl red\nv 0 1 0\nv 0 1 1\nv 1 1 0\nf 1 2 3\n"))
	library.write("paint.mtl", []byte("newmtl red\nKd 1 0 0\n"))
	s.link("models", library.path("models"))
	s.wantWarning("")
}
