package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Template returns a commented kiln.toml that suits the scenes.
func Template(fit Fit) []byte {
	file, _ := template(fit, nil, true)
	return file
}

// Fitted returns the settings of a project that has no kiln.toml, and a list of what was chosen. They are those of
// Template under the sets, except that the scenes keep their size.
func Fitted(fit Fit, sets []string) (c *Config, chosen []string, err error) {
	given := map[string]any{}
	for _, set := range sets {
		name, word, _ := strings.Cut(set, "=")
		given[strings.TrimSpace(name)] = setValue(nil, strings.TrimSpace(word))
		fit.Complete = fit.Complete || strings.HasPrefix(strings.TrimSpace(name), "sky.")
	}
	file, chosen := template(fit, given, false)
	c, err = parse(file, sets)
	return c, chosen, err
}

// UnscaledTemplate returns the kiln.toml that a project without one is baked with.
func UnscaledTemplate(fit Fit) []byte {
	file, _ := template(fit, nil, false)
	return file
}

func template(fit Fit, given map[string]any, rescale bool) (file []byte, chosen []string) {
	var out strings.Builder
	out.WriteString("# Kiln's settings. Every key is optional; docs/reference/settings.md in the manual lists them.\n")
	fitted := fit.geometry(given, rescale)
	// In metres the scale stays unwritten, so that a later scene in other units gets a warning.
	scale, rescaled := fitted["scene.scale"].(float64)
	if rescaled {
		extent := fit.Bounds.Size()
		_, unit := fit.Units()
		fmt.Fprintf(&out, "\n# The scenes measure %.0f x %.0f x %.0f units, which suggests %s.\n"+
			"# If that is wrong, set scale to 1 for metres, 0.01 for centimetres or 0.001 for millimetres.\n",
			extent.X(), extent.Y(), extent.Z(), unit)
	}
	units, written := given["scene.light_units"].(string)
	if !written && fit.blenderUnits() != "" {
		units = fit.blenderUnits()
		fitted["scene.light_units"] = units
	}
	writeStarters(&out, fitted)
	for _, name := range slices.Sorted(maps.Keys(fitted)) {
		chosen = append(chosen, name+" = "+show(fitted[name]))
	}

	switch sky, sun := fit.daylight(units, cmp.Or(scale, 1)); {
	case sun:
		out.WriteString("\n# The scenes have little or no light of their own, so here are a sky and a sun.\n" +
			skyExample + "\n" + sunExample)
	case sky > 0:
		fmt.Fprintf(&out, "\n# The scenes have a sun and no sky, so here is one to match.\n%sintensity = %s\n",
			skyExample, strconv.FormatFloat(sky, 'g', 3, 64))
		chosen = append(chosen, "a sky to match the sun")
	default:
		out.WriteString("\n# The scenes have their own light. For a sky and a sun too, uncomment these.\n" +
			commented(skyExample) + "\n" + commented(sunExample))
	}
	return fmt.Appendf(nil, "%s\n%s", &out, ruleExample), chosen
}

// writeStarters writes the keys that every template has, and any others that were fitted.
func writeStarters(out *strings.Builder, fitted map[string]any) {
	for _, t := range new(Config).tables() {
		heading := "\n" + t.heading() + "\n"
		for _, k := range t.keys {
			value, comment := fitted[t.name+"."+k.name], ""
			switch {
			case value != nil:
			case !k.starter:
				continue
			case k.example != nil:
				value, comment = k.example, "# "
			default:
				value = k.byDefault
			}
			fmt.Fprintf(out, "%s# %s\n%s%s = %s\n", heading, k.description, comment, k.name, show(value))
			heading = ""
		}
	}
}

func commented(text string) (out string) {
	for line := range strings.Lines(text) {
		out += "# " + line
	}
	return out
}

const skyExample = `[sky]
color = [0.35, 0.45, 0.7]  # radiance in nits; or image = "sky.hdr", or model = "daylight"
`

// daylightLux is the strength of the sun that goes with that sky.
const daylightLux = 6

var sunExample = fmt.Sprintf(`[[light]]
name = "Sun"
type = "directional"
direction = [0.5, -0.7, -0.4]  # the way the light travels
color = [1, 0.95, 0.85]
intensity = %d  # lux
angle = 0.5    # degrees across; larger gives softer shadows
`, daylightLux)

const ruleExample = `# Rules change objects by file, name or material. Later ones win.
# [[object]]
# name = "Rock*"
# lightmap_scale = 0.5
`
