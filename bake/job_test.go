package bake_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"kiln/bake"
	"kiln/config"
	"kiln/scene"
)

// street returns two chunks with every kind of light and surface.
func street() *world {
	w := daylight(junction(32))
	w.shine(scene.Area, vec{31, 1.9, 4}, down, 2)
	w.shine(scene.Spot, vec{33, 3, 3}, down, 9).Radius = 0.2
	w.add("ball", ball(vec{31, 0.3, 3}, 0.6, 12)).material().Emission = scene.RGB{B: 2}
	veil := w.add("veil", floor(32, 1, 34, 3, 1)).material()
	veil.AlphaMode, veil.BaseColor.A = scene.AlphaBlend, 0.5
	w.Lightmap.TexelsPerMeter = 10
	return w
}

func TestThreadsAndOrderChangeNoByte(t *testing.T) {
	w := street()
	w.threads = 1
	want := w.bake(t)
	for _, w.threads = range []int{2, 7} {
		slices.Reverse(w.things)
		slices.Reverse(w.lights)
		for i, got := range w.bake(t).chunks {
			if !reflect.DeepEqual(got, want.chunks[i]) {
				t.Errorf("chunk %s differs on %d threads", got.Chunk.ID, w.threads)
			}
		}
	}
}

// Each panel sees the window only while its own finest level is absent, so a worker that kept the
// level of an earlier texel would guide its rays elsewhere.
func TestLevelsOfDetailAreTheSameOnAnyNumberOfThreads(t *testing.T) {
	w := windowRoom()
	w.threads, w.Trace.Samples = 1, 64
	for _, thing := range w.things {
		thing.Receive = scene.ReceiveNothing
	}
	for i := range 8 {
		x, y := 2+float64(i%4), 1+float64(i/4)
		fine, coarse := w.prop("case", box(vec{x, y, 4.9}, vec{x + 0.9, y + 0.9, 5.1})), w.add("panel", quad(vec{x + 0.05, y + 0.05, 5}, vec{0, 0.8, 0}, vec{0.8, 0, 0}))
		fine.LODGroup, coarse.LODGroup, coarse.LODLevel = fmt.Sprint(i), fmt.Sprint(i), 1
	}
	w.Lightmap.TexelsPerMeter = 12
	want := w.bake(t).texels()
	for _, w.threads = range []int{3, 7} {
		if !slices.Equal(w.bake(t).texels(), want) {
			t.Errorf("the light differs on %d threads", w.threads)
		}
	}
}

func TestAJobFromOutsideIsRefusedWithTooManyGroups(t *testing.T) {
	w := newWorld()
	w.Bake = config.Default().Bake
	w.add("floor", floor(0, 0, 2, 2, 0))
	for groups := 1; groups <= 9; groups++ {
		w.sun(down).Group = fmt.Sprint("group ", groups)
		b, err := w.plan(t)
		must(t, err)
		if err := b.jobs[0].Verify(); (err != nil) != (groups > 8) {
			t.Errorf("with %d light groups beside the base, the error is %v", groups, err)
		}
	}
}

func TestCancellingStopsTracing(t *testing.T) {
	w := street()
	w.Trace.Samples, w.Lightmap.TexelsPerMeter = 4096, 60
	b, err := w.plan(t)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	meter := &bake.Meter{}
	go func() {
		for rays := uint64(0); rays == 0 && ctx.Err() == nil; _, _, rays = meter.Read() {
			runtime.Gosched()
		}
		cancel()
	}()
	raw, err := b.baker.Trace(ctx, b.jobs[0], meter)
	if _, done, _ := meter.Read(); raw != nil || !errors.Is(err, context.Canceled) || done > 0.5 {
		t.Errorf("a cancelled job traced %.0f%% of its texels and ended with %v", 100*done, err)
	}
}

// A cancelled pool skips tiles, so each stage must bear what the one before has left unfinished.
func TestAJobMayBeCancelledAtAnyMoment(t *testing.T) {
	w := newWorld()
	w.Trace.Samples, w.Trace.Denoise, w.Probes.Spacing = 8, config.DenoiseBuiltin, 2
	w.add("room", flipped(box(vec{1, 0, 1}, vec{4, 2, 4})))
	w.add("ball", ball(vec{2, 1, 2}, 0.5, 12))
	w.shine(scene.Point, vec{3, 1.5, 3}, vec{0, -1, 0}, 5)
	b, err := w.plan(t)
	must(t, err)
	run := func(limit time.Duration) error {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		w.store.results.Clear()
		baker := bake.New(&w.store, 3, 1<<20)
		defer baker.Close()
		defer time.AfterFunc(limit, cancel).Stop()
		raw, err := baker.Trace(ctx, b.jobs[0], &bake.Meter{})
		if err == nil {
			_, err = baker.Finish(ctx, b.jobs[0], raw, nil)
		}
		return err
	}
	for limit := time.Microsecond; ; limit += limit/20 + time.Microsecond {
		if err := run(limit); err == nil {
			return
		} else if !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled after %v, it ended with %v", limit, err)
		}
	}
}

func TestGuardBandIsSampledAndNeverExported(t *testing.T) {
	rays := func(band float64) (uint64, *bake.Finished) {
		w := junction(32)
		w.Chunks.GuardBand, w.Trace.Denoise = band, config.DenoiseBuiltin
		b, meter := w.bake(t), &bake.Meter{}
		w.store.results.Clear()
		_, err := b.baker.Trace(t.Context(), b.jobs[0], meter)
		must(t, err)
		_, _, count := meter.Read()
		return count, b.chunks[0]
	}
	without, bare := rays(0)
	with, guarded := rays(1)
	// The band is half as wide as the chunk's own floor, and its texels take fewer rays.
	near(t, "the rays with a band, over those without", float64(with)/float64(without), 1.3, 0.15)
	if guarded.Measures.Texels != bare.Measures.Texels {
		t.Errorf("the band changes the pages from %+v to %+v", bare.Measures.Texels, guarded.Measures.Texels)
	}
	for _, r := range guarded.Chunk.Renderers {
		if r.Name == "east" {
			t.Error("a neighbour's object is exported")
		}
	}
}

func TestATowerShadesChunksBeyondTheRings(t *testing.T) {
	w := stage()
	w.sun(vec{-10, -1, 0})
	w.prop("tower", box(vec{300, 0, 0}, vec{304, 50, 4}))
	b := w.bake(t)
	near(t, "the shadow", b.light("floor", vec{0, 0, 1}), 0, 0)
	near(t, "the light beside it", b.light("floor", vec{0, 0, -1}), 0.0995, 0.001)
}

func TestTerrainIsSharedOutWithoutSeams(t *testing.T) {
	w := newWorld()
	w.Lightmap.PageSize, w.Chunks.Size, w.Lightmap.TexelsPerMeter, w.Trace.Samples = 64, 8, 3, 4
	w.add("ground", floor(-11, -11, 11, 11, 0))
	bulb := vec{1, 6, -2}
	w.shine(scene.Point, bulb, down, 100).Range = 1000
	b := w.bake(t)
	near(t, "the count of chunks", float64(len(b.chunks)), 16, 0)
	for i := range 85 {
		p := vec{float64(i)/4 - 10.5, 0, 10.5 - float64(i)/4}
		near(t, "the light over its true value", b.light("ground", p)/(100*fromBulb(p, bulb)), 1, 0.03)
	}
	for _, done := range b.chunks {
		near(t, "the worst border of "+done.Chunk.ID, done.Measures.Seams.Border.Shipped.Worst, 0, 0.01)
	}
}

func TestTruncatedResultsAreRefused(t *testing.T) {
	data, err := junction(32).bake(t).raws[0].MarshalBinary()
	must(t, err)
	for i := range data {
		if new(bake.Raw).UnmarshalBinary(data[:i]) == nil {
			t.Fatalf("the first %d bytes of %d pass for a result", i, len(data))
		}
	}
}
