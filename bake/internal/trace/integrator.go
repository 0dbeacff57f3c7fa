// Package trace is the integrator: it estimates the light of texels and probes.
//
// Direct light is found by next-event estimation, with multiple importance sampling (MIS) against the hemisphere's
// rays for emitters and the sky (Veach and Guibas, "Optimally Combining Sampling Techniques for Monte Carlo
// Rendering", 1995). Bounced light is a final gather from a radiance cache that lives on the texels, or, as a
// reference, plain path tracing (Kajiya, "The Rendering Equation", 1986).
package trace

import (
	"sync/atomic"

	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/config"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Integrator is all that light depends on, beside the texels.
type Integrator struct {
	World  *surface.World
	Lights *light.Set
	// Layers says what each of the lights' groups is, if they are layers. Their gains are not read.
	Layers   light.Layers
	Settings *config.Bake
	Progress *Progress
	// Skip is for timing: each pass leaves out this many tiles for each that it visits, so the light is of no use.
	Skip int
}

// Progress counts an integrator's work. Any goroutine may read it.
type Progress struct {
	Rays        atomic.Uint64
	done, total atomic.Int64
}

// Share returns how much of the work on texels is done, from 0 to 1.
func (p *Progress) Share() float64 { return float64(p.done.Load()) / float64(max(p.total.Load(), 1)) }

// With fewer samples than this, a cache would cost more than all the rest.
const minSamplesToCache = 8

// Linker is called once the texels are placed, with the effort that each is worth. It returns which of them the
// denoiser reads for the chunk's own. The rest of the guard band only fills the cache.
type Linker func(t *pool.Task, samples []float32) (read []bool)

// TraceTexels is the light stage. It places the texels, and estimates their light.
func (in *Integrator) TraceTexels(t *pool.Task, texels *texel.Set, link Linker) *Layered {
	s := &in.Settings.Trace
	if !s.PathTrace && s.Samples >= minSamplesToCache {
		return in.gatherFromCache(t, texels, link)
	}
	out := in.newLayered(texels.Texels)
	in.Progress.total.Store(int64(len(out.Texels) * s.Samples))
	in.pass(t, in.newTracers(t, nil), len(out.Texels), s.Samples, func(tracer *Tracer, i int) {
		result := tracer.traceTexel(&texels.Targets[out.Texels[i].Target], &out.Texels[i])
		out.setDirect(i, result)
		out.setGathered(i, result)
	})
	link(t, out.Samples)
	return out
}

// gatherFromCache finds the direct light, fills the cache in two passes, and makes a final gather from it.
func (in *Integrator) gatherFromCache(t *pool.Task, texels *texel.Set, link Linker) (out *Layered) {
	c := &cache{targets: texels.Targets, texels: texels.Texels}
	t.Do(func(t *pool.Task) { c.mapFaces(t, in.World) }, func(*pool.Task) { out = in.newLayered(texels.Texels) },
		func(*pool.Task) { c.allocate(in.Lights.Groups, in.signals()) })
	if t.Err() != nil {
		return nil
	}
	tracers, count := in.newTracers(t, c), len(out.Texels)
	o := &tracers[0].options
	first, second := o.cachePasses()
	if in.Skip > 0 {
		in.prime(t, c, first.bounces)
	}
	directCost, firstCost := 32+o.Samples/8, 2*first.rays
	in.Progress.total.Store(int64(count * (directCost + firstCost + second.rays + o.gatherRays())))

	in.pass(t, tracers, count, directCost, func(tracer *Tracer, i int) {
		out.setDirect(i, tracer.placeAndLight(i, i < texels.Own))
	})
	var read []bool
	t.Do(func(t *pool.Task) {
		in.pass(t, tracers, count, firstCost, func(tracer *Tracer, i int) { tracer.firstPass(i, first) })
		c.addLevel(t, first)
		in.pass(t, tracers, count, second.rays, func(tracer *Tracer, i int) { tracer.secondPass(i, second) })
		c.addLevel(t, second)
	}, func(t *pool.Task) { read = link(t, out.Samples) })
	keep := func(tracer *Tracer, i int) { out.setGathered(i, &tracer.result) }
	in.pass(t, tracers, count, o.gatherRays(), func(tracer *Tracer, i int) {
		effort := float32(1)
		if i >= texels.Own { // the guard band only lends its light to others
			effort = 0.25
		}
		tracer.finalGather(i, effort, read, keep)
	})
	out.levels = c.levels
	out.Held += c.bytes()
	return out
}

// RoughLight returns an estimate of each group's light at each point in turn, which depends on no texel.
func (in *Integrator) RoughLight(t *pool.Task, points []texel.Sample, seeds []uint32) []scene.RGB {
	const paths = 4
	groups := in.Lights.Groups
	found, tracers := make([]scene.RGB, groups*len(points)), in.newTracers(t, nil)
	t.For(len(points), 256, func(t *pool.Task, from, to int) {
		tracer := tracers[t.Worker()]
		for i := from; i < to; i++ {
			tracer.standAt(seeds[i], paths)
			tracer.LOD = in.World.Faces[points[i].Face].Instance.LOD
			tracer.pathTrace(points[i:i+1], paths)
			for g := range groups {
				found[i*groups+g] = tracer.result.Groups[g].Total().Mean
			}
		}
	})
	return found
}

// WithTracers calls use with a tracer for each of the task's workers. They read the cache that the light stage left.
func (in *Integrator) WithTracers(t *pool.Task, texels *texel.Set, traced *Layered, use func([]*Tracer)) {
	var c *cache
	if traced.levels != nil {
		c = &cache{targets: texels.Targets, texels: texels.Texels, levels: traced.levels}
		c.mapFaces(t, in.World)
	}
	tracers := in.newTracers(t, c)
	use(tracers)
	for _, tracer := range tracers {
		in.Progress.Rays.Add(tracer.Rays)
	}
}

// pass visits count texels, at about the given cost in rays each.
func (in *Integrator) pass(t *pool.Task, tracers []*Tracer, count, cost int, visit func(tracer *Tracer, texel int)) {
	// Cancelling and the last core both wait for a tile, in which every fourth texel may start a whole block.
	tile := max(1<<11/(cost+16), 1)
	if in.Skip > 0 {
		t.Stage(SampledStage)
		defer t.Stage("trace")
	}
	t.For(count, tile, func(t *pool.Task, from, to int) {
		if in.skips(from / tile) {
			return
		}
		tracer := tracers[t.Worker()]
		before := tracer.Rays
		for i := from; i < to; i++ {
			visit(tracer, i)
		}
		in.Progress.done.Add(int64((to - from) * cost))
		in.Progress.Rays.Add(tracer.Rays - before)
	})
}
