package bake

import (
	"kiln/bake/internal/probe"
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

// recall returns a result from the store, or nil.
func recall[T any](store Store, format *codec.Codec[T], key scene.Hash) *T {
	result, err := format.Unmarshal(store.Recall(key))
	if err != nil {
		return nil
	}
	return result
}

// remember leaves a result in the store, unless its key is zero. Cancelled work ends early with part of its result,
// which it refuses.
func remember[T any](t *pool.Task, store Store, format *codec.Codec[T], key scene.Hash, result *T) error {
	if err := t.Err(); err != nil || key.IsZero() {
		return err
	}
	data, err := format.MarshalOn(t, result)
	if err == nil {
		store.Remember(t, key, data)
	}
	return err
}

// cached returns a result from the store, or works it out and leaves it there.
func cached[T any](
	t *pool.Task, store Store, format *codec.Codec[T], key scene.Hash, work func() (*T, error),
) (*T, error) {
	if result := recall(store, format, key); result != nil {
		return result, nil
	}
	result, err := work()
	if err != nil {
		return nil, err
	}
	return result, remember(t, store, format, key, result)
}
