package config

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

func fitOf(width, height, area float64, objects int) Fit {
	return Fit{Bounds: scene.Box{Max: mgl64.Vec3{width, height, width}}, Area: area, Objects: objects}
}

func TestTemplateFits(t *testing.T) {
	for name, c := range map[string]struct {
		fit                  Fit
		scale, size, density float64
	}{
		"nothing":    {Fit{Bounds: scene.EmptyBox()}, 1, 32, 4},
		"room":       {fitOf(6, 3, 200, 20), 1, 32, 32},
		"room in cm": {fitOf(600, 300, 200e4, 20), 0.01, 32, 32},
		"room in mm": {fitOf(6000, 3000, 200e6, 20), 0.001, 32, 32},
		"hall":       {fitOf(30, 15, 9000, 100), 1, 32, 10},
		"model":      {fitOf(0.5, 0.2, 1, 2), 1, 32, 384},
		"city":       {fitOf(1000, 300, 4e6, 9000), 1, 64, 2},
		"mountains":  {fitOf(8000, 1500, 70e6, 16), 1, 256, 0.75},
	} {
		file := string(Template(c.fit))
		got := mustParse(t, file)
		equal(t, []any{name, got.Scale, got.Chunks.Size, got.Lightmap.TexelsPerMeter}, []any{name, c.scale, c.size, c.density})
		equal(t, strings.Contains(file, "suggests"), c.scale != 1)
	}
}

func TestTemplateLightsOnlyWhatIsDark(t *testing.T) {
	dark, lit := mustParse(t, string(Template(Fit{}))), string(Template(Fit{Complete: true}))
	equal(t, []any{dark.Sky.Given, len(dark.lights)}, []any{true, 1})
	equal(t, mustParse(t, lit), Default())
	uncommented := mustParse(t, regexp.MustCompile(`(?m)^# (\[|\w+ =)`).ReplaceAllString(lit, "$1"))
	equal(t, []any{uncommented.Sky, uncommented.lights, len(uncommented.Rules)}, []any{dark.Sky, dark.lights, 1})
}

func TestTemplateAlwaysLoads(t *testing.T) {
	extremes := []float64{math.NaN(), math.Inf(1), -1, 0, 5e-324, 1, 1e4, 1e11, 1e300}
	for _, width := range extremes {
		for _, height := range extremes {
			for _, area := range extremes {
				mustParse(t, string(Template(fitOf(width, height, area, 3))))
			}
		}
	}
}
