package bake

import (
	"sort"

	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/internal/base/pool"
)

// With fewer samples than this, a cache would cost more than all the rest.
const leastToCache = 8

func (j *tracing) traceTexels() error {
	settings := &j.job.Settings
	lights := light.NewSet(j.job.Lights, j.job.Origin, j.world, j.job.Sky, j.job.Groups)
	options := trace.Options{
		Samples: settings.Trace.Samples, Bounces: settings.Trace.Bounces, Noise: float32(settings.Trace.Noise), Plain: settings.Trace.PathTrace,
		Direction: settings.Maps.Direction, SkyOcclusion: settings.Maps.SkyOcclusion,
	}
	if settings.Maps.AO {
		options.AODistance = float32(settings.Maps.AODistance)
	}
	j.tracers = make([]*trace.Tracer, j.task.Workers())
	for i := range j.tracers {
		j.tracers[i] = trace.New(j.world, lights, options)
	}
	j.newPlanes(len(lights.Masked) > 0)
	if settings.Trace.PathTrace || settings.Trace.Samples < leastToCache {
		j.tracePaths(options)
	} else {
		j.traceCached(options, lights.Groups)
	}
	return nil
}

func (j *tracing) tracePaths(options trace.Options) {
	j.meter.total.Store(int64(len(j.texels) * options.Samples))
	j.pass(len(j.texels), options.Samples, func(tracer *trace.Tracer, i int) {
		result := tracer.Texel(&j.targets[j.texels[i].Target], &j.texels[i])
		j.planes.setDirect(i, result)
		j.planes.setGathered(i, result)
	})
	j.noteWitnesses(func(i int) float32 { return j.planes.light.at(i).Mean.Luminance() })
}

// traceCached finds the direct light, surveys the bounced light into a cache, and gathers from that.
func (j *tracing) traceCached(options trace.Options, groups int) {
	cache := trace.NewCache(j.task, j.world, j.targets, j.texels, groups)
	j.hold(cache.Bytes())
	for _, tracer := range j.tracers {
		tracer.UseCache(cache)
	}
	first, second := options.CachePasses()
	own := sort.Search(len(j.texels), func(i int) bool { return int(j.texels[i].Target) >= j.own })
	beginCost := 32 + options.Samples/8 + 2*first.Rays
	j.meter.total.Store(int64(len(j.texels) * (beginCost + second.Rays + options.Rays())))

	j.pass(len(j.texels), beginCost, func(tracer *trace.Tracer, i int) { j.planes.setDirect(i, tracer.FirstPass(i, first)) })
	j.noteWitnesses(cache.Luminance)
	cache.AddLevel(j.task, first)
	j.pass(len(j.texels), second.Rays, func(tracer *trace.Tracer, i int) { tracer.SecondPass(i, second) })
	cache.AddLevel(j.task, second)
	keep := j.planes.setGathered
	j.pass(len(j.texels), options.Rays(), func(tracer *trace.Tracer, i int) {
		effort := float32(1)
		if i >= own { // it only lends its light to others
			effort = 0.5
		}
		tracer.Gather(i, effort, keep)
	})
}

// pass visits the first count texels, at about the given cost in rays each.
func (j *tracing) pass(count, cost int, visit func(tracer *trace.Tracer, texel int)) {
	// Cancelling waits for a tile: a few milliseconds, or one block at thousands of samples.
	tile := max(1<<14/(cost+16), 1)
	j.task.For(count, tile, func(t *pool.Task, from, to int) {
		tracer := j.tracers[t.Worker()]
		before := tracer.Rays
		for i := from; i < to; i++ {
			visit(tracer, i)
		}
		j.meter.done.Add(int64((to - from) * cost))
		j.meter.rays.Add(tracer.Rays - before)
	})
}
