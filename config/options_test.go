package config

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

const someLights = `
[[light]]
type = "directional"
direction = [0, -3, 4]
angle = 90
[[light]]
name = "Torch"
type = "spot"
position = [1, 2, 3]
color = [1, 0, 0]
intensity = 7
range = 9
falloff = "legacy"
inner_angle = 30
outer_angle = 60
radius = 0.25
indirect = 2
[[light]]
type = "area"
size = [2, 3]
up = [5, 5, 0]
`

func TestSceneLights(t *testing.T) {
	white, down := scene.Grey(1), scene.Vec3{Y: -1}
	equal(t, mustParse(t, someLights).SceneLights(), []scene.Light{
		{
			ID: "kiln.toml#directional 1", Name: "directional 1", File: FileName, Direction: scene.Vec3{Y: -0.6, Z: 0.8}, Up: scene.Vec3{Y: 0.8, Z: 0.6},
			Color: white, Intensity: 1, Radius: math.Pi / 4, Indirect: 1, CookieSize: 10,
		},
		{
			ID: "kiln.toml#Torch", Name: "Torch", File: FileName, Type: scene.Spot, Position: mgl64.Vec3{1, 2, 3}, Direction: down, Up: scene.Vec3{Z: 1},
			Color: scene.RGB{R: 1}, Intensity: 7, Range: 9, Falloff: scene.FalloffLegacy,
			InnerCone: math.Pi / 6, OuterCone: math.Pi / 3, Radius: 0.25, Indirect: 2,
		},
		{
			ID: "kiln.toml#area 3", Name: "area 3", File: FileName, Type: scene.Area, Direction: down, Up: scene.Vec3{X: 1},
			Color: white, Intensity: 1, Size: scene.Vec2{X: 2, Y: 3}, Indirect: 1,
		},
	})
}

const someRules = `
[scene]
albedo_boost = 2
light_units = "blender"
[lightmap]
uv2 = "keep"
[[object]]
name = "Rock*"
lightmap_scale = 3
receive = "probes"
[[object]]
file = "cave/*.glb"
material = "Wet*"
lightmap_scale = 5
[[object]]
name = "Lamp*"
radius = 0.5
angle = 180
`

func extras(t testing.TB, text string) (m map[string]any) {
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestOptionsPrecedence(t *testing.T) {
	c := mustParse(t, someRules)
	o := &scene.Object{Name: "Tree_LOD2", File: "cave/a.glb"}
	want := scene.DefaultOptions()
	check := func() {
		t.Helper()
		got, warnings, err := c.options(o)
		equal(t, []any{got, len(warnings), err}, []any{want, 0, nil})
	}
	want.AlbedoBoost, want.UV2, want.LODGroup, want.LODLevel = 2, scene.UV2Keep, "Tree", 2
	check()

	o.Extras = extras(t, `{"other": 1, "kiln_cast_shadows": 0, "kiln_lightmap_scale": 2, "kiln_range": 1, "kiln_keep_whole": 1,
		"kiln": {"lightmap_scale": 9, "lod_level": 1, "bounce": false, "uv2": "auto", "albedo_boost": 4,
		"emission_scale": 0, "lod_group": "G", "chunk": "-1_2", "proxy_for": "P"}}`)
	want = scene.Options{LightmapScale: 2, AlbedoBoost: 4, LODGroup: "G", LODLevel: 1, Chunk: "-1_2", KeepWhole: true, ProxyFor: "P"}
	check()

	o.Name, want.LightmapScale, want.Receive = "Rocks/Big", 3, scene.ReceiveProbes
	want.ReceiveGiven = true
	check()
	o.Materials, want.LightmapScale = []*scene.Material{{Name: "Dry"}, {Name: "Wet stone"}}, 5
	check()
	o.File, want.LightmapScale = "cave/deep/a.glb", 3
	check()
}

func TestNamesThatAreNotLODs(t *testing.T) {
	for _, name := range []string{"", "_LOD1", "A_LOD", "A_LOD1b", "A_LOD-1", "A_LOD99999999999999999999"} {
		group, level := lodFromName(name)
		equal(t, []any{name, group, level}, []any{name, "", 0})
	}
}

func TestFaultyExtras(t *testing.T) {
	options := func(text string) ([]scene.Warning, error) {
		_, warnings, err := Default().options(&scene.Object{Name: "Crate", File: "a.glb", Extras: extras(t, text)})
		return warnings, err
	}
	warnings, err := options(`{"kiln_cast_shadow": 0, "kiln": {"": 1}}`)
	equal(t, []any{len(warnings), err}, []any{2, nil})
	mentions(t, warnings[1], "a.glb|Crate|mean kiln_cast_shadows?")
	for text, words := range map[string]string{
		`{"kiln_bounce": 2}`:              "kiln_bounce|true or false",
		`{"kiln": {"lightmap_scale": 0}}`: "kiln.lightmap_scale|above 0",
		`{"kiln": {"receive": null}}`:     "null",
		`{"kiln": 3}`:                     "an object",
	} {
		_, err := options(text)
		mentions(t, err, "a.glb|Crate|"+words)
	}
}

func TestAdjust(t *testing.T) {
	c := mustParse(t, someRules+someLights)
	given := extras(t, `{"kiln": {"radius": 9, "range": 4, "falloff": "urp", "indirect": 3, "bounce": false}}`)
	for kind, want := range map[scene.LightType][]any{
		scene.Point:       {float32(0.5), float32(4), scene.FalloffURP},
		scene.Directional: {float32(math.Pi / 2), float32(0), scene.FalloffGLTF},
	} {
		l, warnings, err := c.Adjust(scene.Light{Name: "Lamp", File: "a.glb", Type: kind, Intensity: 1366, Extras: given})
		equal(t, []any{l.Radius, l.Range, l.Falloff}, want)
		equal(t, []any{l.Intensity, l.Indirect, len(warnings), err}, []any{float32(2), float32(3), 0, nil})
	}
	own, _, _ := c.Adjust(c.SceneLights()[1])
	equal(t, own, c.SceneLights()[1])
	_, _, err := c.Adjust(scene.Light{Name: "Bulb", Type: scene.Point, Extras: extras(t, `{"kiln_falloff": "legacy"}`)})
	mentions(t, err, "Bulb|needs a range")
}

func TestMatching(t *testing.T) {
	c := mustParse(t, someRules)
	objects := []Subject{{Name: "Rock"}, {Name: "Lamp"}}
	equal(t, len(c.Matcher().Matching(objects, nil)), len(c.Rules)-2)
	matched := c.Matcher().Matching(objects, []scene.Light{{Name: "Lamp", Type: scene.Spot}})
	equal(t, len(matched), len(c.Rules)-1)
	equal(t, strings.Contains(fmt.Sprint(matched), "Wet*"), false)
	equal(t, fmt.Sprint(c.Matcher().Matching([]Subject{{File: "cave/a.glb", Materials: []*scene.Material{{Name: "Wet"}}}}, nil)[0]),
		`kiln.toml:11: [[object]] file = "cave/*.glb", material = "Wet*"`)
}

func TestRulesReplaceWhatASceneSaysOfALight(t *testing.T) {
	c := mustParse(t, `scene.light_units = "blender"
		object = [{name = "*", color = [1, 0.5, 0], intensity = 7, position = [1, 2, 3], direction = [2, 0, 0]},
			{name = "Panel", emit = false}]`)
	down := scene.Vec3{Y: -1}
	bulb, _, _ := c.Adjust(scene.Light{Name: "Bulb", Type: scene.Point, Direction: down, Intensity: 683})
	equal(t, bulb, scene.Light{Name: "Bulb", Type: scene.Point, Direction: scene.Vec3{X: 1}, Intensity: 7, Color: scene.RGB{R: 1, G: 0.5}, Position: [3]float64{1, 2, 3}})
	panel, _, _ := c.Adjust(scene.Light{Name: "Panel", Type: scene.Area, Direction: down, Up: scene.Vec3{X: 1}})
	equal(t, []any{panel.Off, panel.Direction, panel.Up.Y > 0.9999}, []any{true, scene.Vec3{X: 1}, true})
}

func TestIncludes(t *testing.T) {
	equal(t, Default().Includes("a/b.glb"), true)
	c := mustParse(t, `scene = {include = ["*.glb", "town", "./port/**/*.{glb,obj}", "a [1].obj"], exclude = ["**/*_old.*", "town/wip/"]}`)
	for file, want := range map[string]bool{
		"a.glb": true, "x/a.glb": false, "town/x/a.obj": true, "township/a.obj": false, "port/a.obj": true,
		"port/x/a.gltf": false, "a_old.glb": false, "town/wip/x/a.glb": false, "a [1].obj": true,
	} {
		equal(t, []any{file, c.Includes(file)}, []any{file, want})
	}
}

// BenchmarkOptions is a thousand objects against fifty rules.
func BenchmarkOptions(b *testing.B) {
	var file string
	for i := range 25 {
		file += fmt.Sprintf("[[object]]\nname = 'Crate_%d*'\nbounce = false\n[[object]]\nname = '*_%[1]d'\nbounce = true\n", i)
	}
	c, o := mustParse(b, file), &scene.Object{Name: "Crate_12", File: "docks.glb", Extras: extras(b, `{"kiln_lightmap_scale": 2}`)}
	objects := slices.Repeat([]scene.Object{*o}, 1000)
	for b.Loop() {
		if _, _, err := c.OptionsOf(objects); err != nil {
			b.Fatal(err)
		}
	}
}
