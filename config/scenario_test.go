package config

import (
	"strings"
	"testing"

	"kiln/scene"
)

const dayAndNight = `
[sky]
color = [1, 2, 3]
[[scenario]]
name = "day"
[[scenario.object]]
name = "Window*"
emit = false
[[scenario]]
name = "night"
[scenario.sky]
intensity = 0.1
[[scenario.object]]
name = "*"
intensity = 2
emission_scale = 4
[[scenario.light]]
name = "Moon"
type = "directional"
[[light]]
name = "Sun"
type = "directional"
intensity = 9
[[object]]
name = "*"
intensity = 7
`

func TestAScenarioLiesOverTheOtherSettings(t *testing.T) {
	c := mustParse(t, dayAndNight)
	equal(t, schemaCheck(t)(dayAndNight), nil)
	var got []any
	for _, own := range c.EachScenario() {
		lamp, _, err := own.Adjust(scene.Light{Name: "Lamp", File: "a.glb", Type: scene.Point})
		got = append(got, own.Sky.Color.B, own.Sky.Intensity, lamp.Intensity, err)
		for _, l := range own.SceneLights() {
			got = append(got, l.Name, l.Intensity)
		}
	}
	type f = float32
	equal(t, got, []any{f(3), 1.0, f(7), nil, "Sun", f(9), f(1), 0.1, f(2), nil, "Sun", f(2), "Moon", f(1)})
	options, _, _ := c.OptionsOf([]scene.Object{{Name: "Window"}, {Name: "Sign"}})
	equal(t, []f{
		options[0].EmissionScaleIn(0), options[0].EmissionScaleIn(1), options[1].EmissionScaleIn(0), options[1].EmissionScaleIn(1),
	}, []f{0, 4, 1, 4})
}

func TestMistakesInScenariosAreToldWithTheirLines(t *testing.T) {
	const two = "[[scenario]]\nname = 'a'\n[[scenario.light]]\ntype = 'point'\n[[scenario]]\nname = 'b'\n"
	many := ""
	for _, name := range strings.Split("abcdefghi", "") {
		many += "[[scenario]]\nname = '" + name + "'\n"
	}
	for file, words := range map[string]string{
		"[[scenario]]":                           ":1:|needs a name",
		"[[scenario]]\nname = '''a\nb'''":        ":2:|one line",
		two + "[[scenario]]\nname = 'a'":         ":8:|already",
		many:                                     ":17:|at most 8",
		two + "samples = 4":                      ":7:|only name, [scenario.sky]",
		two + "[scenario.sky]\nintensity = -1":   ":8:|scenario.sky.intensity",
		two + "[[scenario.light]]\ntype = 'sun'": ":8:|scenario.light.type",
		two + "[scenario.light]\ntype = 'point'": ":7:|[[scenario.light]]",
		two + "[[scenario.object]]\nname = 'a'\nreceive = 'nothing'": ":9:|only in their light",
	} {
		_, err := parse([]byte(file), nil)
		mentions(t, err, "kiln.toml:|"+words)
	}
}
