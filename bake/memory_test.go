package bake_test

import (
	"fmt"
	"testing"

	"kiln/config"
	"kiln/scene"
)

// The scheduler keeps its budget by the estimate, so that must cover what a job really holds.
func TestMemoryEstimateCoversEveryMapAndGroup(t *testing.T) {
	for _, everything := range []bool{false, true} {
		w := newWorld()
		w.Trace.Samples, w.Trace.Bounces, w.Trace.Denoise = 8, 1, config.DenoiseBuiltin
		w.add("floor", floor(1, 1, 21, 21, 0))
		w.add("crate", box(vec{4, 0, 4}, vec{8, 3, 8}))
		w.sun(vec{0.3, -1, 0.2})
		for i := 0; everything && i < 8; i++ {
			w.Maps, w.lights[0].Mode = config.Maps{Direction: true, AO: true, AODistance: 1, SkyOcclusion: true}, scene.Shadowmask
			w.shine(scene.Point, vec{float64(2 * i), 4, 10}, vec{0, -1, 0}, 5).Group = fmt.Sprint("group", i)
		}
		b := w.bake(t)
		if estimate, held := b.jobs[0].Memory(), b.chunks[0].Measures.Memory.Bake; estimate < held || estimate > 2*held {
			t.Errorf("with every map: %v, the estimate is %d bytes, and the job held %d", everything, estimate, held)
		}
	}
}
