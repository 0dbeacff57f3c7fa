package bake

import (
	"cmp"
	"context"
	"time"

	"kiln/bake/internal/probe"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/bake/spot"
	"kiln/internal/base/pool"
)

// Trace runs a job's stages, up to those that need its neighbours. A stage whose result is in the store is skipped.
// Light, spots and probes are stored by layer, and get the gains of each scenario afterwards.
//
//	unwrap ───┬─→ layout ─→ texels ─→ light ─┬─→ filter
//	geometry ─┴─→ spots                      └─→ probes
func (b *Baker) Trace(ctx context.Context, job *plan.Job, meter *Meter) (*Raw, error) {
	return b.trace(ctx, job, meter, 0)
}

// Rehearse runs a job with only one in stride of its texels traced, and keeps nothing but its layouts. It returns the
// time that the threads worked, and what that would be with all the texels. The baker must have no other work.
func (b *Baker) Rehearse(
	ctx context.Context, job *plan.Job, meter *Meter, stride int,
) (took, whole time.Duration, err error) {
	uncached := *job
	uncached.Keys = plan.Keys{Layout: job.Keys.Layout}
	before := b.Stages()
	_, err = b.trace(ctx, &uncached, meter, stride-1)
	for stage, spent := range b.Stages() {
		spent -= before[stage]
		took += spent
		switch stage {
		case trace.PrimingStage:
		case trace.SampledStage:
			whole += spent * time.Duration(stride)
		default:
			whole += spent
		}
	}
	return took, whole, err
}

func (b *Baker) trace(ctx context.Context, job *plan.Job, meter *Meter, skip int) (*Raw, error) {
	return run(ctx, b, func(t *pool.Task) (_ *Raw, err error) {
		r := &jobRun{Baker: b, job: job, normalized: job.Normalized(), keys: b.stageKeys(job), meter: meter}
		r.light = recall(b.store, lightCodec, r.keys.light)
		r.spots = recall(b.store, spotsCodec, r.keys.spots)
		r.probes = recall(b.store, probesCodec, r.keys.probes)
		if r.light == nil || r.spots == nil || r.probes == nil {
			// Only a stage that casts rays needs the geometry, and those see no gain.
			if r.setup, err = b.setUp(t, r.normalized, job.Layers(0).Nominal(), meter, skip); err != nil {
				return nil, err
			}
		}
		stored := r.light != nil
		if err := both(t, r.findLight, r.findSpots); err != nil {
			return nil, err
		}
		err = both(t, func(t *pool.Task) error {
			if stored {
				return nil
			}
			return remember(t, b.store, lightCodec, r.keys.light, r.light)
		}, r.findRaw)
		return r.raw, err
	})
}

// jobRun is a job on its way through the stages. A result that is nil is still to be found.
type jobRun struct {
	*Baker
	job, normalized *plan.Job
	keys            stageKeys
	meter           *Meter

	setup  *setup
	light  *tracedLight
	spots  *spot.Traced
	probes *probe.Layered
	raw    *Raw
}

func (r *jobRun) findLight(t *pool.Task) (err error) {
	if r.light == nil {
		r.meter.traced.Store(true)
		r.light, err = r.traceLight(t, r.normalized, r.setup)
	}
	return err
}

func (r *jobRun) findSpots(t *pool.Task) error {
	if r.spots != nil {
		return nil
	}
	r.spots = traceSpots(t, r.normalized, r.setup.geometry, r.setup.integrator)
	return remember(t, r.store, spotsCodec, r.keys.spots, r.spots)
}

func (r *jobRun) findProbes(t *pool.Task) error {
	if r.probes != nil {
		return nil
	}
	r.meter.enter(t, "probes")
	r.meter.traced.Store(true)
	r.setup.texels.Texels = r.light.Texels // tracing places them
	r.setup.integrator.WithTracers(t, r.setup.texels, r.light.Layered, func(tracers []*trace.Tracer) {
		r.probes = probe.Trace(t, r.normalized, tracers)
	})
	return remember(t, r.store, probesCodec, r.keys.probes, r.probes)
}

// findRaw traces the probes, and gives everything the gains of each scenario.
func (r *jobRun) findRaw(t *pool.Task) error {
	err := r.findProbes(t)
	r.meter.enter(t, "denoise")
	raws := make([]*Raw, r.job.Scenarios())
	for i := 0; i < len(raws) && err == nil; i++ {
		layers := r.job.Layers(i)
		raws[i] = &Raw{
			probes: r.probes.Mix(t, r.job, layers), spots: r.spots.Mix(layers), unreaching: r.spots.Unreaching,
		}
		raws[i].lightmaps, err = cached(t, r.store, lightmapsCodec, r.keys.filters[i], func() (*lightmaps, error) {
			return r.filterLight(t, r.job, layers, r.light)
		})
	}
	if err == nil {
		r.raw, raws[0].others = raws[0], raws[1:]
	}
	return err
}

// both runs two steps side by side.
func both(t *pool.Task, first, second func(*pool.Task) error) error {
	var errs [2]error
	t.Do(func(t *pool.Task) { errs[0] = first(t) }, func(t *pool.Task) { errs[1] = second(t) })
	return cmp.Or(t.Err(), errs[0], errs[1])
}

// setup is what the stages that cast rays share.
type setup struct {
	layout     *layout
	geometry   *geometry
	texels     *texel.Set
	integrator *trace.Integrator
}

// setUp runs a normalized job's stages up to its texels.
func (b *Baker) setUp(t *pool.Task, job *plan.Job, layers light.Layers, meter *Meter, skip int) (*setup, error) {
	meter.enter(t, "unwrap")
	l, err := b.plainLayouts(t, job)
	if err != nil {
		return nil, err
	}

	meter.enter(t, "tree")
	g, err := buildGeometry(t, b.store, job, l)
	if err != nil {
		return nil, err
	}

	meter.enter(t, "layout")
	if err := b.layOut(t, job, b.stageKeys(job).layout, l, g); err != nil {
		return nil, err
	}

	meter.enter(t, "texels")
	texels := listTexels(t, job, l, g)

	meter.enter(t, "trace")
	lights := light.NewSet(job.Lights, &job.Distant, job.Origin, g.world, job.Sky.Sampler, job.Groups)
	for _, sky := range job.EachSky()[1:] {
		if layer := light.GroupIndex(job.Groups, sky.Group); sky.Sampler.Shines() {
			lights.OtherSkies = append(lights.OtherSkies, light.LayeredSky{Sky: sky.Sampler, Layer: layer})
		}
	}
	return &setup{l, g, texels, &trace.Integrator{
		World: g.world, Lights: lights, Layers: layers, Settings: &job.Settings, Progress: &meter.progress, Skip: skip,
	}}, t.Err()
}
