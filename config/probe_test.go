package config

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

func TestMarkersInSettings(t *testing.T) {
	c := mustParse(t, `probes.points = [[1, 2, 3]]
reflection = [
	{position = [1, 1, 1]},
	{name = "Hall", position = [1, 1, 1], box = [[4, 0, 4], [0, 3, 0]]},
	{position = [1, 1, 1], box = [2, 4, 6]},
]`)
	at := mgl64.Vec3{1, 1, 1}
	equal(t, c.Markers(), []scene.Marker{
		{ID: "kiln.toml#probe 1", Name: "probe 1", File: FileName, Position: mgl64.Vec3{1, 2, 3}, Box: scene.EmptyBox()},
		{ID: "kiln.toml#reflection 1", Name: "reflection 1", File: FileName, Position: at, Reflection: true, Box: scene.EmptyBox()},
		{ID: "kiln.toml#Hall", Name: "Hall", File: FileName, Position: at, Reflection: true, Box: scene.Box{Max: mgl64.Vec3{4, 3, 4}}},
		{ID: "kiln.toml#reflection 3", Name: "reflection 3", File: FileName, Position: at, Reflection: true, Box: scene.Box{Min: mgl64.Vec3{0, -1, -2}, Max: mgl64.Vec3{2, 3, 4}}},
	})
}

func TestMarkedNodes(t *testing.T) {
	at := mgl64.Vec3{1, 2, 3}
	point := &scene.Object{Name: "Empty", File: "a.glb", Transform: mgl64.Translate3D(1, 2, 3), Extras: map[string]any{
		"kiln_probe": 1.0, "kiln_bounce": false, "kiln": map[string]any{"reflection_probe": true, "box": []any{2.0, 4.0, 6.0}},
	}}
	markers, warnings, err := Marked(point)
	equal(t, []any{len(warnings), err}, []any{0, nil})
	equal(t, markers, []scene.Marker{
		{Name: "Empty", File: "a.glb", Position: at, Box: scene.EmptyBox()},
		{Name: "Empty", File: "a.glb", Position: at, Reflection: true, Box: scene.Box{Max: at.Mul(2)}},
	})
	_, warnings, _ = Default().options(point)
	mentions(t, warnings, "kiln_probe|holds nothing")

	point.Extras = map[string]any{"kiln_prob": true}
	markers, warnings, _ = Marked(point)
	equal(t, len(markers), 0)
	mentions(t, warnings, "mean kiln_probe?")
}

func TestModesAndGroups(t *testing.T) {
	const file = `light = [{type = "point", mode = "mixed", group = "lamps", important = true}, {type = "point", mode = "realtime", group = "base"}]
object = [{name = "Lamp*", group = "street", mode = "mixed"}, {material = "Neon", group = "signs"}]`
	for name, mode := range map[string]scene.LightMode{"indirect": scene.Indirect, "shadowmask": scene.Shadowmask, "subtractive": scene.Subtractive} {
		c := mustParse(t, file, "mixed.mode="+name)
		lamp, _, err := c.Adjust(scene.Light{Name: "Lamp", Extras: map[string]any{"kiln_important": 1.0}})
		equal(t, err, nil)
		var got []any
		for _, l := range append(c.SceneLights(), lamp) {
			got = append(got, l.Mode, l.Group, l.Important)
		}
		equal(t, got, []any{mode, "lamps", true, scene.Realtime, "", false, mode, "street", true})
	}
	for material, group := range map[string]string{"Brass": "street", "Neon": "signs"} {
		options, _, _ := mustParse(t, file).options(&scene.Object{Name: "Lamp", Materials: []*scene.Material{{Name: material}}})
		equal(t, options.LightGroup, group)
	}
}
