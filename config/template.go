package config

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"kiln/scene"
)

// Fit is what Template needs to know of a project's scenes, in file units at scale 1.
type Fit struct {
	Bounds  scene.Box
	Area    float64 // of all surfaces
	Objects int
	Lit     bool // whether there is any light or emitter
}

// Template returns a commented kiln.toml that suits the scenes.
func Template(fit Fit) []byte {
	fitted := map[string]any{}
	var out strings.Builder
	out.WriteString("# Kiln's settings. Every key is optional; docs/reference/settings.md in the manual lists them.\n")
	if extent := fit.Bounds.Size(); fit.measurable() {
		scale, unit := fit.Units()
		// In metres the scale stays unwritten, so that a later scene in other units gets a warning.
		if unit != "" {
			fitted["scene.scale"] = scale
			fmt.Fprintf(&out, "\n# The scenes measure %.0f x %.0f x %.0f units, which suggests %s.\n"+
				"# If that is wrong, set scale to 1 for metres, 0.01 for centimetres or 0.001 for millimetres.\n",
				extent.X(), extent.Y(), extent.Z(), unit)
		}
		density := densityFor(fit.Area * scale * scale)
		fitted["lightmap.texels_per_meter"] = density
		fitted["chunks.size"] = chunkSizeFor(max(extent.X(), extent.Z())*scale, density)
	}
	for _, t := range new(Config).tables() {
		heading := "\n" + t.heading() + "\n"
		for _, k := range t.keys {
			if !k.starter {
				continue
			}
			value, comment := fitted[t.name+"."+k.name], ""
			if value == nil && k.example != nil {
				comment = "# "
			}
			value = cmp.Or(value, k.example, k.byDefault)
			fmt.Fprintf(&out, "%s# %s\n%s%s = %s\n", heading, k.description, comment, k.name, show(value))
			heading = ""
		}
	}
	lighting := "# The scenes have no light of their own, so here are a sky and a sun.\n" + daylight
	if fit.Lit {
		lighting = "# The scenes have their own light. For a sky and a sun too, uncomment these.\n# " +
			strings.NewReplacer("\n\n", "\n\n# ", "\n", "\n# ").Replace(daylight)
	}
	return fmt.Appendf(nil, "%s\n%s\n\n%s", &out, lighting, ruleExample)
}

func (f Fit) measurable() bool {
	return f.Objects > 0 && f.Area > 0 && !math.IsInf(f.Area, 0) && !f.Bounds.Empty() && f.Bounds.Size().Len() < 1e12
}

// Units guesses what the scenes are measured in; the name is empty for metres. Width says little, as worlds are
// wide. But in metres they are seldom both very tall and made of very large objects, unless they are bare terrain.
func (f Fit) Units() (scale float64, name string) {
	extent := f.Bounds.Size()
	objectSize := math.Sqrt(f.Area / float64(f.Objects))
	terrain := f.Area < 1.5*extent.X()*extent.Z() && extent.Y() < max(extent.X(), extent.Z())/3
	switch {
	case !f.measurable() || terrain || extent.Y() < 150 || objectSize < 60:
		return 1, ""
	case extent.Y() < 2000 || objectSize < 1500:
		return 0.01, "centimetres"
	}
	return 0.001, "millimetres"
}

// densityFor aims at a first bake of half a million texels, but leaves a large world two texels a
// metre until that would pass 64 million. It rounds down to a power of two.
func densityFor(area float64) float64 {
	density := max(math.Sqrt(5e5/area), min(2, math.Sqrt(64e6/area)))
	return math.Exp2(math.Floor(math.Log2(min(max(density, 1.0/64), 32))))
}

// chunkSizeFor aims at chunks of 128 texels a side, and at most 64 of them across the world.
func chunkSizeFor(width, density float64) float64 {
	return math.Exp2(math.Ceil(math.Log2(min(max(16, 128/density, width/64), 8192))))
}

const daylight = `[sky]
color = [0.35, 0.45, 0.7]  # radiance in nits; or image = "sky.hdr", or model = "daylight"

[[light]]
name = "Sun"
type = "directional"
direction = [0.5, -0.7, -0.4]  # the way the light travels
color = [1, 0.95, 0.85]
intensity = 6  # lux
angle = 0.5    # degrees across; larger gives softer shadows`

const ruleExample = `# Rules change objects by file, name or material. Later ones win.
# [[object]]
# name = "Rock*"
# lightmap_scale = 0.5
`
