package bake_test

import (
	"fmt"
	"math"
	"testing"

	"kiln/scene"
)

func TestASheetPassesSunlightDiffusely(t *testing.T) {
	for _, c := range []struct{ doubleSided, flip, lightmapped bool }{{true, false, true}, {false, false, false}, {false, true, true}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			w := stage()
			w.Trace.Samples, w.Trace.Bounces, w.Lightmap.TexelsPerMeter = 512, 1, 2
			w.sun(down)
			mesh := floor(-3, -3, 3, 3, 1)
			if c.flip {
				mesh = flipped(mesh)
			}
			sheet := w.add("sheet", mesh)
			if !c.lightmapped {
				sheet.Receive = scene.ReceiveNothing
			}
			m := sheet.material()
			m.DoubleSided, m.Translucency, m.TranslucentColor = c.doubleSided, 0.8, scene.Grey(0.75)
			m.TranslucencyTexture = w.texture(1, 1, func(int, int) [4]uint8 { return [4]uint8{0, 0, 0, 204} })
			w.mark(vec{0, 0.5, 0})
			b := w.bake(t)
			const radiance = 0.8 * 0.8 * 0.75
			b.holds(func(p vec) float64 { return radiance * fromAbove(p, -3, -3, 3, 3, 1) }, 0.03)
			near(t, "the probe", green(&b.probeAt(vec{0, 0.5, 0}).Light, vec{0, 1, 0}), radiance*fromAbove(vec{}, -3, -3, 3, 3, 0.5), 0.05*radiance)
		})
	}
}

// What neither absorbs nor emits cannot be told from an even sky around it.
func TestTranslucencyKeepsEnergy(t *testing.T) {
	w := stage()
	w.Trace.Samples, w.Trace.Bounces, w.Lightmap.TexelsPerMeter, w.sky.Color = 128, 64, 2, scene.Grey(1)
	w.things[0].material().BaseColor.RGB, w.things[0].material().DoubleSided = scene.Grey(1), true
	m := w.add("tent", box(vec{-2.5, -1, -2.5}, vec{2.5, 1.5, 2.5})).material()
	m.BaseColor.RGB, m.DoubleSided, m.Translucency, m.TranslucentColor = scene.Grey(1), true, 0.6, scene.Grey(1)
	near(t, "the light in the tent", mean(w.bake(t).along("floor", vec{-1.8, 0, -1.8}, vec{1.8, 0, 1.8}, 12)), 1, 0.02)
}

func TestGlassAbsorbsByDepth(t *testing.T) {
	glass := func(w *world, bottom, top float64) {
		m := w.prop("glass", box(vec{-300, bottom, -300}, vec{300, top, 300})).material()
		m.BaseColor.RGB, m.Transmission, m.Absorption = scene.Grey(1), 1, scene.Absorption(scene.Grey(0.5), 1)
	}
	for name, c := range map[string]struct{ bottom, top, depth float64 }{
		"thin": {0.5, 0.7, 0.2}, "thick": {0.5, 1.5, 1}, "around the floor": {-1, 1.5, 1.5}, "around the lamp": {1.5, 3, 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			w, at := stage(), vec{0, 2, 0}
			w.shine(scene.Point, at, down, 10)
			glass(w, c.bottom, c.top)
			w.bake(t).holds(func(p vec) float64 { return 10 * fromBulb(p, at) * math.Pow(0.5, c.depth*p.Sub(at).Len()/2) }, 0.02)
		})
	}
	w := stage()
	w.sky.Color, w.Trace.Samples = scene.Grey(1), 2048
	glass(w, 0.5, 1.5)
	want := integrate(func(cosine, _ float64) float64 { return 2 * cosine * math.Pow(0.5, 1/cosine) })
	w.bake(t).holds(func(vec) float64 { return want }, 0.02)
}
