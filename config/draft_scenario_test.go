package config

import (
	"strings"
	"testing"
)

func TestAnEditGoesWhereTheScenarioSetsIt(t *testing.T) {
	const before = `[[scenario]]
name = "day"
sky = {color = [1, 1, 1]}
[[scenario.light]]
name = "Sun"
type = "directional"
[[scenario.object]]
name = "Lamp*"
emit = false

# After dark.
[[scenario]]
name = "night"
[scenario.sky]
intensity = 2
[[scenario.light]]
name = "Moon"
type = "directional"
`
	lamp, sky := Subject{ID: "a.glb#Lamp", File: "a.glb", Name: "Lamp"}, Subject{ID: SkyID}
	for _, c := range []struct {
		scenario string
		of       Subject
		key      string
		value    any
		old, new string
	}{
		{"day", sky, "intensity", 3, "1, 1]}", "1, 1], intensity = 3}"},
		{"night", sky, "intensity", 3, "intensity = 2", "intensity = 3"},
		{"night", Subject{ID: "kiln.toml#Moon"}, "intensity", 3, "Moon\"\ntype = \"directional\"", "Moon\"\ntype = \"directional\"\nintensity = 3"},
		{"day", lamp, "emit", true, "emit = false\n", "emit = false\n\n[[scenario.object]]\nid = \"a.glb#Lamp\"\nemit = true\n"},
		{"day", lamp, "intensity", 3, "", ""},
		{"night", lamp, "emit", false, "", ""},
	} {
		editor, read := editing(t, before)
		equal(t, editor.Edit("it", func(d *Draft) { equal(t, d.SetIn(c.scenario, c.of, c.key, c.value), c.old != "") }), nil)
		equal(t, read(), strings.Replace(before, c.old, c.new, 1))
	}
	editor, read := editing(t, before)
	equal(t, editor.Edit("it", func(d *Draft) {
		equal(t, d.RemoveFrom("day", "kiln.toml#Moon"), false)
		equal(t, d.RemoveFrom("night", "kiln.toml#Moon"), true)
	}), nil)
	equal(t, read(), before[:strings.LastIndex(before, "[[scenario.light]]")])
}
