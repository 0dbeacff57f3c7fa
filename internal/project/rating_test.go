package project_test

import (
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"kiln/formats/texture"
	"kiln/internal/project"
	"kiln/scene"
)

// downlight is an IES file that is even over the lower half of the sphere.
func downlight(candela int) []byte {
	return fmt.Appendf(nil, "TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 0\n0 90\n0\n%d %[1]d\n", candela)
}

func TestLightsAsTheirMakersRateThem(t *testing.T) {
	s := newYard(t)
	s.write("lamps/down.ies", downlight(300))
	s.write("lamps/leaves.png", texture.EncodePNG(image.NewGray(image.Rect(0, 0, 3, 2)), png.BestSpeed))
	s.write("lamps/a.gltf", []byte(textGLTF("", `"extensions": {"EXT_lights_ies": {"lights": [{"uri": "down.ies"}]}},`,
		`"name": "Own", "extensions": {"EXT_lights_ies": {"light": 0, "multiplier": 2}}, "extras": {"kiln_cookie": "leaves.png"}`)))
	wanted := map[string]float64{
		`type = "point", ies = "lamps/down.ies"`:                           300,
		`type = "point", ies = "lamps/down.ies", intensity = 7`:            7,
		`type = "point", ies = "lamps/down.ies", lumens = 100`:             100 / (2 * math.Pi),
		`type = "point", lumens = 100`:                                     100 / (4 * math.Pi),
		`type = "spot", outer_angle = 60, lumens = 100`:                    100 / (2 * math.Pi * 0.5 / 3),
		`type = "area", size = [2, 3], lumens = 100`:                       100 / (6 * math.Pi),
		`type = "area", size = [2, 2], shape = "disc", lumens = 100`:       100 / (math.Pi * math.Pi),
		`type = "area", size = [0.1, 2], shape = "tube", lumens = 100`:     100 / (0.2 * math.Pi * math.Pi),
		`type = "directional", cookie = "lamps/leaves.png", intensity = 3`: 3,
		`type = "point", temperature = 2856`:                               1,
	}
	var settings string
	for keys := range wanted {
		settings += fmt.Sprintf("[[light]]\nname = %q\n%s\n", keys, strings.NewReplacer(`", `, "\"\n", "], ", "]\n", "60, ", "60\n").Replace(keys))
	}
	s.settings(settings)
	loader := s.loader()
	load := func() (*project.World, map[string]scene.Light) {
		world, err := loader.Read(t.Context(), project.Hooks{})
		s.must(err)
		lights := map[string]scene.Light{}
		for _, l := range world.Lights {
			lights[l.Name] = l
		}
		return world, lights
	}
	world, lights := load()
	wanted["Own"] = 600
	for name, want := range wanted {
		if got := float64(lights[name].Intensity); math.Abs(got-want) > 0.002*want {
			t.Errorf("%s has an intensity of %v, want %v", name, got, want)
		}
	}
	for _, source := range world.Lighting.Under(world.Config)[1:] {
		if source.Intensity != lights[source.Name].Intensity || source.Color != scene.Grey(1) {
			t.Errorf("%s is listed for tuning as %v × %v", source.Name, source.Color, source.Intensity)
		}
	}
	// CIE illuminant A.
	if c := lights[`type = "point", temperature = 2856`].Color.AddScaled(scene.RGB{R: 1.845, G: 0.826, B: 0.233}, -1); max(c.Peak(), c.Scale(-1).Peak()) > 0.01 {
		t.Errorf("a tungsten lamp's colour is off by %v", c)
	}
	if own := lights["Own"]; own.Cookie == nil || own.Cookie.Width != 3 || !slices.Contains(world.Inputs, s.path("lamps/leaves.png")) {
		t.Errorf("the cookie is %v, and the inputs are %q", own.Cookie, world.Inputs)
	}

	s.write("lamps/down.ies", downlight(50))
	s.settings(settings + "[[object]]\nname = 'Own'\nlumens = 10\nmode = 'mixed'\n")
	world, lights = load()
	if a, b := lights[`type = "point", ies = "lamps/down.ies"`].Intensity, lights["Own"].Intensity; a != 50 || math.Abs(float64(b)-10/(2*math.Pi)) > 0.01 {
		t.Errorf("after an edit the intensities are %v and %v", a, b)
	}
	s.wantText(fmt.Sprint(world.Warnings), `engines draw "Own" without its IES profile`)

	s.write("bad.ies", downlight(50)[:30])
	for keys, words := range map[string]string{
		"ies = 'bad.ies'": "bad.ies: it is truncated", "ies = 'Bad.ies'": "Bad.ies: it is", "cookie = 'bad.ies'": "bad.ies: it is not a PNG",
		"lumens = 1\nintensity = 1": "remove one", "direction = [1, 0, 0]": "does nothing",
	} {
		s.settings("[[light]]\ntype = 'point'\n" + keys)
		_, err := loader.Read(t.Context(), project.Hooks{})
		s.wantText(fmt.Sprint(err), words)
	}
}

func TestRulesForOneMaterial(t *testing.T) {
	s := newFixture(t)
	var trees []scene.Object
	for i, name := range []string{"Oak", "Ash"} {
		tree := crate(name, 3*float64(i), 0, 1, 1)
		tree.Mesh.PartEnds = []int{6, 12}
		tree.Materials = append(coat(scene.Grey(0.5)), &scene.Material{Name: "Leaves", BaseColor: scene.RGBA{RGB: scene.RGB{G: 0.5}, A: 1}})
		trees = append(trees, tree)
	}
	s.save("wood.glb", trees...)
	loader := s.loader()
	load := func(settings string) (*project.World, map[string][]*scene.Material) {
		s.settings(settings)
		world, err := loader.Read(t.Context(), project.Hooks{})
		s.must(err)
		materials := map[string][]*scene.Material{}
		for _, o := range world.Objects() {
			materials[o.Name] = o.Materials
		}
		return world, materials
	}
	_, before := load("")
	world, after := load(`
[[material]]
name = "Lea*"
translucency = 0.25
emission = [2, 2, 2]
[[material]]
name = "Leaves"
object = "Ash"
albedo = [0.5, 0, 0]
cast_shadows = false
emission_scale = 3
attenuation_color = [0.5, 1, 1]
attenuation_distance = 2
[[material]]
name = "Leaves"
file = "town/**"
albedo = [0, 0, 0]
`)
	oak := *before["Oak"][1]
	oak.Translucency, oak.TranslucentColor, oak.Emission = 0.25, scene.RGB{G: 0.5}, scene.Grey(2)
	ash := oak
	ash.BaseColor.RGB, ash.TranslucentColor, ash.Emission = scene.RGB{R: 0.5}, scene.RGB{R: 0.5}, scene.Grey(6)
	ash.Shadowless, ash.Reflects, ash.Absorption, ash.Thickness = true, true, scene.RGB{R: math.Ln2 / 2}, 2
	if *after["Oak"][1] != oak || *after["Ash"][1] != ash || *after["Ash"][0] != *before["Ash"][0] {
		t.Errorf("the materials are %+v, %+v and %+v", after["Oak"][1], after["Ash"][1], after["Ash"][0])
	}
	if len(world.Warnings) != 1 {
		t.Errorf("the warnings are %q", world.Warnings)
	}
	s.wantText(fmt.Sprint(world.Warnings), `[[material]] name = "Leaves" matches nothing`)
}
