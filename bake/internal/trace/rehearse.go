package trace

import (
	"math/rand/v2"

	"kiln/internal/base/pool"
	"kiln/scene"
)

// The stages of an integrator that skips tiles, by which the time of a whole run can be told.
const (
	SampledStage = "sampled" // the tiles that are visited
	PrimingStage = "priming" // work that a whole run does not do
)

// prime places every texel and gives it a little light. Rays would otherwise find the skipped texels missing from the
// cache, and go on as paths at several times the cost.
func (in *Integrator) prime(t *pool.Task, c *cache, bounces int) {
	t.Stage(PrimingStage)
	defer t.Stage("trace")
	rough := *in
	rough.Settings, rough.Progress, rough.Skip = new(*in.Settings), new(Progress), 0
	rough.Settings.Trace.Samples = 1
	tracers := rough.newTracers(t, c)
	rough.pass(t, tracers, len(c.texels), 1, func(tracer *Tracer, i int) { tracer.placeAndLight(i, false) })
	rough.pass(t, tracers, len(c.texels), 1, func(tracer *Tracer, i int) {
		tracer.firstPass(i, cachePass{bounces: bounces, rays: 1})
	})
	for _, seen := range c.brightest {
		clear(seen) // what one ray saw is no hot spot
	}
	for group := range c.gathered {
		c.evenOut(group)
	}
}

// evenOut averages the gathered light in short runs of texels, without its outliers. The noise of one ray would draw
// more effort than the true light does.
func (c *cache) evenOut(group int) {
	const run = 32
	limit := 4*c.mean(group) + 1e-15
	gathered := c.gathered[group]
	for from := 0; from < len(gathered); from += run {
		to := min(from+run, len(gathered))
		var mean scene.RGB
		for _, light := range gathered[from:to] {
			mean = mean.AddScaled(light, limit/max(light.Luminance(), limit)/float32(to-from))
		}
		for i := from; i < to; i++ {
			if c.direct[group][i].Luminance() < limit { // beside a lamp, the outliers are true
				gathered[i] = mean
			}
		}
	}
}

// skips reports whether a tile is left out. One of each run is chosen by chance: a block's work falls on its first row,
// and an even stride could keep in step with the rows.
func (in *Integrator) skips(tile int) bool {
	run := in.Skip + 1
	return run > 1 && uint64(tile%run) != rand.NewPCG(uint64(tile/run), 0).Uint64()%uint64(run)
}
