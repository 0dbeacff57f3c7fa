package bake_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"kiln/bake/spot"
	"kiln/config"
	"kiln/scene"
)

// layeredYard has two suns, a sky with an image, lamps, and a light group of lamps and an emitter. It has two chunks,
// with a direction map and every kind of probe.
func layeredYard() *world {
	w := newWorld()
	w.Chunks.Size, w.Lightmap.TexelsPerMeter, w.Maps.Direction = 4, 2, true
	w.Trace.Samples, w.Trace.Bounces, w.Trace.Denoise = 8, 2, config.DenoiseBuiltin
	w.Probes.Spacing, w.Probes.Height, w.Probes.VolumeSpacing = 4, 2, 4
	w.Reflections.PerChunk, w.Reflections.Size = true, 4
	w.add("west", floor(0, 0, 4, 4, 0))
	w.add("east", floor(4, 0, 8, 4, 0)).material().BaseColor.RGB = scene.RGB{R: 0.8, G: 0.3, B: 0.1}
	sign := w.add("sign", box(vec{2, 0, 2}, vec{3, 1, 3}))
	sign.material().Emission, sign.LightGroup = scene.RGB{R: 2, G: 0.7, B: 0.3}, "street"
	w.sun(vec{0.3, -1, 0.2})
	w.sun(vec{-1, -1, 0}).Intensity = 0.7
	for i, group := range []string{"", "", "street", "street"} {
		l := w.shine(scene.Point, vec{1 + 2*float64(i), 2, 1}, down, 3.3+float32(i))
		l.Color, l.Group = scene.RGB{R: 1, G: 0.9 - 0.1*float32(i), B: 0.4}, group
	}
	w.sky.Color, w.sky.Image = scene.RGB{R: 0.3, G: 0.4, B: 0.7}, scene.NewPicture(8, 4)
	for i := range w.sky.Image.Pix {
		w.sky.Image.Pix[i] = scene.RGB{R: float32(1 + i%3), G: 1, B: float32(1 + i%5)}
	}
	return w
}

func TestAGainTracesNothingAndEqualsACleanBake(t *testing.T) {
	tint := func(w *world, gain scene.RGB, lights ...int) {
		for _, i := range lights {
			w.lights[i].Color = w.lights[i].Color.Mul(gain)
		}
	}
	edits := map[string]func(*world, scene.RGB){
		"the sun":       func(w *world, gain scene.RGB) { tint(w, gain, 0) },
		"the other sun": func(w *world, gain scene.RGB) { tint(w, gain, 1) },
		"the sky":       func(w *world, gain scene.RGB) { w.sky.Color = w.sky.Color.Mul(gain) },
		"the lamps":     func(w *world, gain scene.RGB) { tint(w, gain, 2, 3) },
		"a light group": func(w *world, gain scene.RGB) {
			tint(w, gain, 4, 5)
			w.things[2].material().Emission = w.things[2].material().Emission.Mul(gain)
		},
	}
	warm := layeredYard()
	warm.warm = true
	last := warm.bake(t)
	for name, edit := range edits {
		for _, gain := range []scene.RGB{{R: 0.7, G: 0.41, B: 1.3}, scene.Grey(1e-3), scene.Grey(1e5)} {
			cold := layeredYard()
			edit(cold, gain)
			warm.things, warm.lights, warm.sky = cold.things, cold.lights, cold.sky
			got := warm.bake(t)
			if got.rays > 0 || reflect.DeepEqual(got.chunks, last.chunks) {
				t.Errorf("a gain of %v on %s cast %g rays, or changed nothing", gain, name, got.rays)
			}
			if !reflect.DeepEqual(got.chunks, cold.bake(t).chunks) {
				t.Errorf("after a gain of %v on %s, the chunks differ from a clean bake's", gain, name)
			}
			last = got
		}
	}
}

func TestEachLayerHasItsTrueColorAndStrength(t *testing.T) {
	w := newWorld()
	w.warm, w.Maps.Direction = true, true
	w.add("floor", floor(0, 0, 2, 2, 0))
	w.sun(vec{-3, -4, 0})
	w.shine(scene.Point, vec{1, 20, 1}, down, 400*math.Pi).Range = 1e4
	white := scene.Grey(1)
	for i, c := range [][3]scene.RGB{
		{white, white, white},
		{{R: 1, G: 0.4}, {B: 2}, {G: 0.3, B: 0.1}},
		{{R: 1e5, G: 5e4, B: 2e4}, scene.Grey(1e-3), {R: 3e4, G: 1, B: 1}},
		{scene.Grey(1e-3), {R: 1e-3, G: 2e-3}, {B: 1e-3}},
	} {
		w.lights[0].Color, w.sky.Color, w.lights[1].Color = c[0], c[1], c[2]
		b, want := w.bake(t), c[0].Scale(0.8).Add(c[1]).Add(c[2])
		if i > 0 && b.rays > 0 {
			t.Errorf("the colours %v cast %g rays", c, b.rays)
		}
		page, at := b.locate("floor", vec{1, 0, 1})
		got, what := page.Bilinear(at), fmt.Sprint("under ", c, ", ")
		near(t, what+"red", float64(got.R/want.R), 1, 0.003)
		near(t, what+"green", float64(got.G/want.G), 1, 0.003)
		near(t, what+"blue", float64(got.B/want.B), 1, 0.003)

		// Only the sun's light leans.
		lean := 2*page.Maps[0].Pix[int(at.Y)*page.Width+int(at.X)].R - 1
		near(t, what+"the direction", float64(lean), float64(0.6*0.8*c[0].Luminance()/want.Luminance()), 0.02)

		reference, err := spot.Decode(b.chunks[0].Spots)
		must(t, err)
		near(t, what+"the spot check's light", float64(reference.Points[0].Light/want.Luminance()), 1, 0.005)
		near(t, what+"its wrong points", float64(b.chunks[0].Measures.Spots.Wrong), 0, 0)
	}
}
