package build

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// read loads the project without baking it.
func (s *studio) read() (*world, error) {
	w := s.open()
	defer func() { s.must(w.Close()) }()
	return w.load(s.Context())
}

// wantWarning holds the project to one warning with these words, or to none if they are empty.
func (s *studio) wantWarning(words string) {
	s.Helper()
	world, err := s.read()
	s.must(err)
	if got := world.warnings; len(got) != min(len(words), 1) || !strings.Contains(fmt.Sprint(got), words) {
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
	s := newStudio(t)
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
	s := newStudio(t)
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
	s := newStudio(t)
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

func TestUnexportedSourcesAreNoticed(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.write("Street.blend", nil)
	s.wantWarning("")
	s.write("Harbour.FBX", nil)
	s.wantWarning("Harbour.FBX is not baked")
}

func TestInstalledPackagesAreNotPartOfTheWorld(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.write("node_modules/loader/broken.glb", nil)
	s.wantWarning("")
}

func TestZUpTurnsOBJFilesOnly(t *testing.T) {
	s := newStudio(t)
	s.write("mast.obj", []byte("v 0 0 0\nv 1 2 0\nv 0 0 3\nf 1 2 3\n"))
	s.write("shelf.gltf", []byte(textGLTF("", "", "")))
	s.settings("[scene]\nup = 'z'")
	world, err := s.read()
	s.must(err)
	want := map[string]scene.Box{
		"mast.obj": {Min: mgl64.Vec3{0, 0, -2}, Max: mgl64.Vec3{1, 3, 0}}, "shelf.gltf": {Min: mgl64.Vec3{0, 1, 0}, Max: mgl64.Vec3{2, 1, 2}},
	}
	got := map[string]scene.Box{}
	for _, o := range world.objects {
		got[o.File] = o.Bounds
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSkyModelsLightTheWorld(t *testing.T) {
	s, _ := newStreet(t, 1)
	under := func(sky string) *world {
		s.write("kiln.toml", []byte("[sky]\n"+sky))
		world, err := s.read()
		s.must(err)
		return world
	}
	// Half of the sphere blends to each pole, and the sine of the elevation is uniform over it.
	gradient := under("model = 'gradient'\nzenith = [4, 0, 0]\nhorizon = [0, 2, 0]\nground = [0, 0, 8]\nintensity = 2")
	if mean := gradient.sky.Mean; (scene.Vec3{X: mean.R - 2, Y: mean.G - 2, Z: mean.B - 4}).Len() > 0.01 || len(gradient.lights) > 0 {
		t.Errorf("the gradient's mean is %v, and its lights are %v", mean, gradient.lights)
	}
	// A sun in the east, turned a quarter counter-clockwise, stands in the north and shines towards +Z.
	day := under("model = 'daylight'\nsun_azimuth = 90\nsun_elevation = 30\nrotation = 90\nsun = 'realtime'")
	if len(day.lights) != 1 || day.lights[0].Mode != scene.Realtime || day.lights[0].Direction.Sub(scene.Vec3{Y: -0.5, Z: 0.866}).Len() > 0.001 {
		t.Errorf("the daylight's lights are %+v", day.lights)
	}
	if shade := under("model = 'daylight'\nsun = 'off'"); len(shade.lights) > 0 || shade.sky.Mean.Peak() == 0 {
		t.Errorf("without its sun, daylight has the lights %v and the mean %v", shade.lights, shade.sky.Mean)
	}
}

func TestUntidyTextGivesTheSameBake(t *testing.T) {
	files := map[string]string{
		"kiln.toml":  quickSettings,
		"shelf.gltf": textGLTF("", "", ""),
		"floor.obj": "# A floor and a lamp.\nmtllib floor.mtl\nv 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nv 1 2 1\nv 3 2 1\nv 1 2 3\nvt 0 0\n" +
			"o Floor\nusemtl Wood\ns 1\nf 1/1 2/1 3/1 4/1\n\no Lamp\nusemtl Glow\ns off\nf -3 -2 -1\n",
		"floor.mtl": "newmtl Wood\nKd 0.8 0.4 0.2\nmap_Kd -s 2 2 paint.png\nnewmtl Glow\nKe 5 4 3\nd 0.5\n",
	}
	bake := func(saved func(string) string) map[string]string {
		s := newStudio(t)
		s.write("paint.png", pixel(200))
		for name, text := range files {
			s.write(name, []byte(saved(text)))
		}
		if warnings := eventsOf[Warning](s.bake()); len(warnings) > 0 {
			t.Errorf("%v", warnings)
		}
		return s.files("baked")
	}
	clean := bake(func(text string) string { return text })
	for name, saved := range map[string]func(string) string{
		"byte-order mark": func(text string) string { return "\uFEFF" + text },
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":            strings.NewReplacer(" ", "\t", "\n", "\n\t").Replace,
		"trailing blanks": strings.NewReplacer("\n", "  \t\n").Replace,
		"no last newline": strings.TrimSpace,
		"all": func(text string) string {
			return "\uFEFF" + strings.NewReplacer(" ", " \t", "\n", " \r\n").Replace(text)
		},
	} {
		t.Run(name, func(t *testing.T) { (&studio{T: t}).wantFiles(bake(saved), clean) })
	}
}
