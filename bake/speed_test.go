package bake_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"kiln/scene"
)

// windowRoom returns a furnished room of 6 × 3 × 5 m, whose only light is the sky in a window of 0.6 m.
func windowRoom() *world {
	w := newWorld()
	w.Trace.Bounces, w.sky.Color = 4, scene.Grey(100)
	const left, right, sill, lintel = 3.7, 4.3, 1.4, 2
	inside := w.add("room", merged(
		floor(1, 1, 7, 6, 0), flipped(floor(1, 1, 7, 6, 3)),
		quad(vec{1, 0, 1}, vec{0, 3, 0}, vec{0, 0, 5}), quad(vec{7, 0, 1}, vec{0, 0, 5}, vec{0, 3, 0}), quad(vec{1, 0, 6}, vec{0, 3, 0}, vec{6, 0, 0}),
	))
	inside.material().BaseColor.RGB = scene.Grey(0.7)
	for _, part := range [][4]float64{{1, 0, left, 3}, {right, 0, 7, 3}, {left, 0, right, sill}, {left, lintel, right, 3}} {
		w.add("window wall", quad(vec{part[0], part[1], 1}, vec{part[2] - part[0], 0, 0}, vec{0, part[3] - part[1], 0}))
	}
	w.add("chest", box(vec{2, 0, 3}, vec{3.5, 0.8, 4}))
	return w
}

// lampStreet returns a street of 60 m at night, hung with strings of small lamps.
func lampStreet(lamps int) *world {
	w, random := newWorld(), rand.New(rand.NewPCG(5, 6))
	w.Trace.Bounces, w.Lightmap.TexelsPerMeter, w.Chunks.Size = 4, 2, 64
	w.add("road", floor(1, 1, 61, 17, 0))
	for x := 1.0; x < 60; x += 10 {
		w.add("house", box(vec{x, 0, 1}, vec{x + 8.5, 5 + 3*random.Float64(), 4}))
		w.add("house", box(vec{x + 1, 0, 14}, vec{x + 9.5, 5 + 3*random.Float64(), 17}))
		w.add("stall", box(vec{x + 3, 0, 5}, vec{x + 5, 2, 6.5}))
	}
	for range lamps {
		lamp := w.shine(scene.Point, vec{1 + 60*random.Float64(), 3 + random.Float64(), 4.5 + 9*random.Float64()}, vec{0, -1, 0}, 1000/float32(lamps))
		lamp.Color = scene.RGB{R: 1, G: 0.4 + 0.6*random.Float32(), B: random.Float32()}
	}
	return w
}

// with bakes the world by one method.
func (w *world) with(t testing.TB, samples int, pathTrace bool) *baked {
	w.Trace.Samples, w.Trace.PathTrace = samples, pathTrace
	return w.bake(t)
}

// raceThePathTracer reports how many times longer the plain path tracer takes to reach the error of a
// default bake. Its own bake at many more samples is the truth for both. Its samples double until it
// passes that error, and the time is interpolated between the last two bakes.
func raceThePathTracer(b *testing.B, w *world, trueSamples int) {
	truth := w.with(b, trueSamples, true).texels()
	var ours float64
	for b.Loop() {
		ours = relativeError(w.with(b, 128, false).texels(), truth)
	}
	ourSeconds := b.Elapsed().Seconds() / float64(b.N)
	b.ReportMetric(100*ours, "%error")

	plain := func(samples int) (seconds, err float64) {
		start := time.Now()
		bake := w.with(b, samples, true)
		return time.Since(start).Seconds(), relativeError(bake.texels(), truth)
	}
	shorter, worse := plain(128)
	if worse < ours {
		b.Fatalf("plain paths have less error at the same samples: %.3g against %.3g", worse, ours)
	}
	for samples := 256; samples <= trueSamples/4; samples *= 2 {
		longer, better := plain(samples)
		if better < ours {
			between := math.Log(worse/ours) / math.Log(worse/better)
			b.ReportMetric(shorter*math.Pow(longer/shorter, between)/ourSeconds, "×plain")
			return
		}
		shorter, worse = longer, better
	}
	b.Fatalf("the truth's %d samples do not resolve an error of %.3g", trueSamples, ours)
}

func BenchmarkWindowRoom(b *testing.B)    { raceThePathTracer(b, windowRoom(), 1<<16) }
func BenchmarkThousandLamps(b *testing.B) { raceThePathTracer(b, lampStreet(1000), 1<<14) }

// BenchmarkLamps shows how the time grows with the number of lamps.
func BenchmarkLamps(b *testing.B) {
	for _, lamps := range []int{10, 1000} {
		b.Run(fmt.Sprint(lamps), func(b *testing.B) {
			w := lampStreet(lamps)
			for b.Loop() {
				w.with(b, 128, false)
			}
		})
	}
}
