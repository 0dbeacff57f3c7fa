package bake

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"kiln/bake/internal/probe"
	"kiln/bake/internal/texel"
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
	lightCodec     = codec.New[tracedLight]()
	probesCodec    = codec.New[probe.Layered]()
	spotsCodec     = codec.New[spot.Traced]()
	lightmapsCodec = codec.New[lightmaps]()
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
	return run(ctx, b, func(t *pool.Task) (*Raw, error) {
		keys, normalized := b.stageKeys(job), job.Normalized()
		// Only a stage that casts rays needs the geometry, and those see no gain.
		nominal := job.Layers(0).Nominal()
		setUp := sync.OnceValues(func() (*setup, error) { return b.setUp(t, normalized, nominal, meter, skip) })

		traced, err := cached(t, b.store, lightCodec, keys.light, withSetup(setUp, func(s *setup) *tracedLight {
			meter.enter(t, "trace")
			meter.traced.Store(true)
			return traceLight(t, normalized, s)
		}))
		if err != nil {
			return nil, err
		}

		spots, err := cached(t, b.store, spotsCodec, keys.spots, withSetup(setUp, func(s *setup) *spot.Traced {
			meter.enter(t, "trace")
			return traceSpots(t, normalized, s.geometry, s.integrator)
		}))
		if err != nil {
			return nil, err
		}

		probes, err := cached(t, b.store, probesCodec, keys.probes, withSetup(setUp, func(s *setup) *probe.Layered {
			var p *probe.Layered
			meter.enter(t, "probes")
			meter.traced.Store(true)
			s.texels.Texels = traced.Texels // tracing places them
			s.integrator.WithTracers(t, s.texels, traced.Layered, func(tracers []*trace.Tracer) {
				p = probe.Trace(t, normalized, tracers)
			})
			return p
		}))
		if err != nil {
			return nil, err
		}

		meter.enter(t, "denoise")
		raws := make([]*Raw, job.Scenarios())
		for i := 0; i < len(raws) && err == nil; i++ {
			layers := job.Layers(i)
			raws[i] = &Raw{probes: probes.Mix(t, job, layers), spots: spots.Mix(layers), unreaching: spots.Unreaching}
			raws[i].lightmaps, err = cached(t, b.store, lightmapsCodec, keys.filters[i], func() (*lightmaps, error) {
				return b.filterLight(t, job, layers, traced)
			})
		}
		raws[0].others = raws[1:]
		return raws[0], err
	})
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

func withSetup[T any](setUp func() (*setup, error), stage func(*setup) *T) func() (*T, error) {
	return func() (*T, error) {
		s, err := setUp()
		if err != nil {
			return nil, err
		}
		return stage(s), nil
	}
}

// stageKeys are what a job's results are stored under on this machine.
type stageKeys struct {
	layout, light, probes, spots scene.Hash
	filters                      []scene.Hash // by scenario
}

func (b *Baker) stageKeys(job *plan.Job) stageKeys {
	flavored := func(key scene.Hash, denoiser string) scene.Hash {
		if key.IsZero() {
			return key
		}
		return plan.NewDigest(b.store.Flavor(denoiser)).Hashes(key).Sum()
	}
	keys := stageKeys{
		layout: flavored(job.Keys.Layout, config.DenoiseOff),
		light:  flavored(job.Keys.Light, config.DenoiseOff), probes: flavored(job.Keys.Probes, config.DenoiseOff),
		spots: flavored(job.Keys.Spots, config.DenoiseOff),
	}
	for scenario := range job.Scenarios() {
		keys.filters = append(keys.filters, flavored(job.FilterKey(scenario), job.Settings.Trace.Denoise))
	}
	return keys
}

// CacheKeys returns the keys under which Trace leaves a job's results in the store: first that of its light.
func (b *Baker) CacheKeys(job *plan.Job) []scene.Hash {
	keys := b.stageKeys(job)
	return append([]scene.Hash{keys.light, keys.probes, keys.filters[0], keys.spots}, keys.filters[1:]...)
}

// cached returns a result from the store, or works it out and leaves it there. The zero key is never stored.
func cached[T any](
	t *pool.Task, store Store, format *codec.Codec[T], key scene.Hash, work func() (*T, error),
) (*T, error) {
	if result, err := format.Unmarshal(store.Recall(key)); err == nil {
		return result, nil
	}
	result, err := work()
	// Cancelled work ends early, with part of its result.
	if err := cmp.Or(t.Err(), err); err != nil || key.IsZero() {
		return result, err
	}
	data, err := format.MarshalOn(t, result)
	if err == nil {
		store.Remember(t, key, data)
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
