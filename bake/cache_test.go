package bake_test

import (
	"fmt"
	"math"
	"testing"

	"kiln/bake"
	"kiln/config"
	"kiln/scene"
)

// This file holds the fast method, with its cache and its guided rays, to the plain path tracer.

func TestEitherMethodHasEveryBounceOnce(t *testing.T) {
	for bounces := range 5 {
		w := newWorld()
		w.Trace.Bounces, w.Lightmap.TexelsPerMeter = bounces, 3
		w.add("room", flipped(box(vec{1, 0, 1}, vec{5, 4, 5}))).material().Emission = scene.Grey(1)
		want := 2 - math.Pow(0.5, float64(bounces))
		for _, pathTrace := range []bool{false, true} {
			near(t, fmt.Sprint("the furnace with ", bounces, " bounces"), mean(w.with(t, 32, pathTrace).texels()), want, 0.005*want)
		}
	}
}

// porch returns a floor under a roof, which gets most of its light by bounces.
func porch() *world {
	w := newWorld()
	w.Trace.Bounces, w.Lightmap.TexelsPerMeter, w.sky.Color = 3, 3, scene.Grey(0.2)
	w.add("floor", floor(0, 0, 6, 6, 0))
	w.add("wall", box(vec{0, 0, 0}, vec{6, 3, 1}))
	w.add("roof", box(vec{0, 2, 2}, vec{6, 2.5, 6}))
	w.sun(vec{0.1, -1, -0.2})
	return w
}

func underPorch(b *baked) (values []float64) {
	for z := 2.5; z < 6; z += 0.31 {
		values = append(values, b.along("floor", vec{0.2, 0, z}, vec{5.8, 0, z}, 20)...)
	}
	return values
}

func TestTheMethodsAgree(t *testing.T) {
	for name, change := range map[string]func(w *world){
		"as it is":              func(*world) {},
		"with no lightmap near": func(w *world) { w.things[1].Receive = scene.ReceiveNothing },
		"with a painted floor": func(w *world) {
			w.things[0].material().BaseColor.RGB = scene.Grey(0.9)
			w.things[0].material().BaseTexture = w.texture(64, 64, func(x, y int) [4]uint8 { return [4]uint8{255, uint8(255 * ((x + y) % 2)), 60, 255} })
		},
		"with a lamp that bounces double": func(w *world) { w.shine(scene.Point, vec{3, 1, 4}, down, 1).Indirect = 2 },
		"with a mixed sun":                func(w *world) { w.lights[0].Mode = scene.Shadowmask },
		"with the most groups, and every map": func(w *world) {
			w.Maps = config.Maps{Direction: true, AO: true, AODistance: 1, SkyOcclusion: true}
			for i := range 8 {
				w.shine(scene.Point, vec{1 + float64(i)/2, 1, 4}, down, 0.1).Group = fmt.Sprint("lamp ", i)
			}
		},
		"with a glowing wall": func(w *world) { w.things[1].material().Emission = scene.Grey(0.3) },
	} {
		w := porch()
		change(w)
		fast, plain := underPorch(w.with(t, 64, false)), underPorch(w.with(t, 512, true))
		near(t, "the floor "+name, mean(fast), mean(plain), 0.012*mean(plain))
		near(t, "its error", relativeError(fast, plain), 0, 0.03)
	}
}

func TestDenoisingIsWorthEightTimesThePaths(t *testing.T) {
	w := porch()
	truth, plain := underPorch(w.with(t, 2048, true)), underPorch(w.with(t, 256, true))
	w.Trace.Denoise = config.DenoiseBuiltin
	if denoised := relativeError(underPorch(w.with(t, 32, false)), truth); denoised > relativeError(plain, truth) {
		t.Errorf("32 samples denoised are off by %.4f, and 256 paths by only %.4f", denoised, relativeError(plain, truth))
	}
}

func TestANoiseTargetSavesRaysAndIsMet(t *testing.T) {
	w := porch()
	full := w.with(t, 1024, false)
	w.Trace.Noise = 0.04
	thrifty := w.bake(t)
	if got := relativeError(underPorch(thrifty), underPorch(full)); got > w.Trace.Noise || got < w.Trace.Noise/5 || thrifty.rays > full.rays/2 {
		t.Errorf("the error is %.4f, with %g rays of %g", got, thrifty.rays, full.rays)
	}
}

func TestEvenLightHasNoNoiseAtAnyNumberOfSamples(t *testing.T) {
	for name, light := range map[string]func(w *world){
		"an even sky": func(w *world) { w.sky.Color = scene.Grey(1) },
		"a soft sun":  func(w *world) { w.sun(down).Radius = 0.01 },
	} {
		for _, samples := range []int{3, 7, 9, 40, 200} {
			for _, pathTrace := range []bool{false, true} {
				w := newWorld()
				w.add("floor", floor(0, 0, 2, 2, 0))
				light(w)
				near(t, fmt.Sprintf("the noise of %s at %d samples, with paths %t,", name, samples, pathTrace), w.with(t, samples, pathTrace).chunks[0].Measures.Noise, 0, 1e-3)
			}
		}
	}
}

func TestTheCacheHoldsAtTheLimits(t *testing.T) {
	for name, c := range map[string]struct {
		side, glow       float64
		samples, bounces int
	}{
		"with no light":         {4, 0, 16, 4},
		"in faint light":        {4, 1e-12, 16, 4},
		"in fierce light":       {4, 1e4, 16, 4},
		"in a matchbox":         {0.02, 1, 16, 4},
		"in a vast hall":        {2000, 1, 16, 4},
		"with the most bounces": {4, 1, 16, 64},
		"with the most samples": {4, 1, 65536, 0},
	} {
		w := newWorld()
		w.Trace.Bounces, w.Chunks.Size, w.Lightmap.TexelsPerMeter, w.Trace.Denoise = c.bounces, max(4*c.side, 1), 6/c.side, config.DenoiseBuiltin
		if c.samples > 1000 {
			w.Lightmap.TexelsPerMeter /= 24
		}
		w.add("room", flipped(box(vec{}, vec{c.side, c.side, c.side}))).material().Emission = scene.Grey(float32(c.glow))
		b, want := w.with(t, c.samples, false), c.glow*(2-math.Pow(0.5, float64(c.bounces)))
		near(t, "the furnace "+name, b.light("room", vec{c.side / 2, 0, c.side / 2}), want, 0.1*want+1e-7)
		near(t, "its noise", b.chunks[0].Measures.Noise, 0, 0.1)
	}
}

func TestRaysAreGuidedToAWindow(t *testing.T) {
	w := windowRoom()
	w.Lightmap.TexelsPerMeter, w.Trace.Bounces = 2, 0
	truth, guided := w.with(t, 8192, true).texels(), w.with(t, 128, false)
	plain := w.with(t, int(guided.rays)/len(truth), true)
	if ours, theirs := relativeError(guided.texels(), truth), relativeError(plain.texels(), truth); ours > 0.7*theirs {
		t.Errorf("%g guided rays are off by %.3f, and %g even ones by %.3f", guided.rays, ours, plain.rays, theirs)
	}
}

func TestAThousandLampsTakeFewMoreRaysThanTen(t *testing.T) {
	few, many := lampStreet(10), lampStreet(1000)
	few.Lightmap.TexelsPerMeter, many.Lightmap.TexelsPerMeter = 0.5, 0.5
	fast, plain := many.with(t, 128, false), many.with(t, 256, true).texels()
	near(t, "their light", mean(fast.texels()), mean(plain), 0.01*mean(plain))
	if ten := few.with(t, 128, false).rays; fast.rays > 1.5*ten {
		t.Errorf("they take %g rays, and ten take %g", fast.rays, ten)
	}
}

func TestTracingAllocatesNothingPerTexelOrRay(t *testing.T) {
	allocations := func(samples int, block vec) float64 {
		w := porch()
		w.Trace.Samples, w.Lightmap.TexelsPerMeter, w.threads = samples, 6, 1
		w.shine(scene.Point, vec{3, 1, 4}, down, 1)
		w.prop("block", box(vec{1, -1, 2}, block))
		b, err := w.plan(t)
		must(t, err)
		return testing.AllocsPerRun(1, func() {
			// The first run, which is not counted, leaves the layout in the store.
			for _, key := range b.baker.CacheKeys(b.jobs[0]) {
				w.store.results.Delete(key)
			}
			_, err := b.baker.Trace(t.Context(), b.jobs[0], &bake.Meter{})
			must(t, err)
		})
	}
	// There are 6,000 texels, and the large block buries 400.
	if plain, busy := allocations(8, vec{1.1, 1, 2.1}), allocations(32, vec{5, 1, 5}); plain > 3000 || busy > plain+100 {
		t.Errorf("a job allocates %g times, and with more rays and buried texels %g", plain, busy)
	}
}
