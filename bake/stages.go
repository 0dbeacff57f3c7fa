package bake

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"kiln/bake/internal/probe"
	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/bake/spot"
	"kiln/config"
	"kiln/internal/base/codec"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// The results that are worth caching. Geometry and texels are quicker to make again than to read.
var (
	lightCodec     = codec.New[trace.Light]()
	probesCodec    = codec.New[probe.Raw]()
	spotsCodec     = codec.New[spot.Traced]()
	lightmapsCodec = codec.New[lightmaps]()
)

// Trace runs a job's stages, up to those that need its neighbours. A stage whose result is in the store is skipped.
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
	return run(ctx, b, func(t *pool.Task) (*Raw, error) {
		keys := b.stageKeys(job)

		meter.enter(t, "unwrap")
		layout, err := b.plainLayouts(t, job)
		if err != nil {
			return nil, err
		}

		meter.enter(t, "tree")
		geometry, err := buildGeometry(t, b.store, job, layout)
		if err != nil {
			return nil, err
		}

		meter.enter(t, "layout")
		if err := b.layOut(t, job, keys.layout, layout, geometry); err != nil {
			return nil, err
		}
		meter.enter(t, "texels")
		texels := listTexels(t, job, layout, geometry)

		meter.enter(t, "trace")
		lights := light.NewSet(job.Lights, &job.Distant, job.Origin, geometry.world, job.Sky.Sampler, job.Groups)
		integrator := &trace.Integrator{
			World: geometry.world, Lights: lights, Settings: &job.Settings, Progress: &meter.progress, Skip: skip,
		}
		traced, err := cached(t.Context(), b.store, lightCodec, keys.light, func() (*trace.Light, error) {
			meter.traced.Store(true)
			return integrator.TraceTexels(t, texels), nil
		})
		if err != nil {
			return nil, err
		}
		texels.Texels = traced.Texels // tracing places them

		raw := &Raw{}
		raw.spots, err = cached(t.Context(), b.store, spotsCodec, keys.spots, func() (*spot.Traced, error) {
			return traceSpots(t, job, geometry, integrator), nil
		})
		if err != nil {
			return nil, err
		}

		meter.enter(t, "probes")
		raw.probes, err = cached(t.Context(), b.store, probesCodec, keys.probes, func() (p *probe.Raw, _ error) {
			meter.traced.Store(true)
			integrator.WithTracers(t, texels, traced, func(tracers []*trace.Tracer) {
				p = probe.Trace(t, job, tracers)
			})
			return p, nil
		})
		if err != nil {
			return nil, err
		}

		meter.enter(t, "denoise")
		raw.lightmaps, err = cached(t.Context(), b.store, lightmapsCodec, keys.filter, func() (*lightmaps, error) {
			maps, err := filterLight(t, b.store, job, layout, geometry, texels, traced)
			if err == nil {
				maps.context = sampleContext(t, job, layout, geometry, integrator)
			}
			return maps, err
		})
		return raw, err
	})
}

// stageKeys are what a job's results are stored under on this machine.
type stageKeys struct{ layout, light, probes, filter, spots scene.Hash }

func (b *Baker) stageKeys(job *plan.Job) stageKeys {
	flavored := func(key scene.Hash, denoiser string) scene.Hash {
		if key.IsZero() {
			return key
		}
		return plan.NewDigest(b.store.Flavor(denoiser)).Hashes(key).Sum()
	}
	return stageKeys{
		layout: flavored(job.Keys.Layout, config.DenoiseOff),
		light:  flavored(job.Keys.Light, config.DenoiseOff), probes: flavored(job.Keys.Probes, config.DenoiseOff),
		filter: flavored(job.Keys.Filter, job.Settings.Trace.Denoise),
		spots:  flavored(job.Keys.Spots, config.DenoiseOff),
	}
}

// CacheKeys returns the keys under which Trace leaves a job's results in the store: first that of its light.
func (b *Baker) CacheKeys(job *plan.Job) []scene.Hash {
	keys := b.stageKeys(job)
	return []scene.Hash{keys.light, keys.probes, keys.filter, keys.spots}
}

// cached returns a result from the store, or works it out and leaves it there. The zero key is never stored.
func cached[T any](
	ctx context.Context, store Store, format *codec.Codec[T], key scene.Hash, work func() (*T, error),
) (*T, error) {
	if result, err := format.Unmarshal(store.Recall(key)); err == nil {
		return result, nil
	}
	result, err := work()
	// Cancelled work ends early, with part of its result.
	if err := cmp.Or(ctx.Err(), err); err != nil || key.IsZero() {
		return result, err
	}
	data, err := format.Marshal(result)
	if err == nil {
		store.Remember(key, data)
	}
	return result, err
}

// Meter shows how far a job has come. Any goroutine may read it while the job runs.
type Meter struct {
	stage    atomic.Pointer[string]
	progress trace.Progress
	traced   atomic.Bool
}

func (m *Meter) enter(t *pool.Task, stage string) {
	m.stage.Store(&stage)
	t.Stage(stage)
}

// Read returns the job's stage, the share of its texels that are traced, and the rays cast so far.
// The stage is empty until the job starts.
func (m *Meter) Read() (stage string, done float64, rays uint64) {
	if name := m.stage.Load(); name != nil {
		stage = *name
	}
	return stage, m.progress.Share(), m.progress.Rays.Load()
}

// Traced reports whether the job has traced texels or probes, rather than found them all in the store.
func (m *Meter) Traced() bool { return m.traced.Load() }
