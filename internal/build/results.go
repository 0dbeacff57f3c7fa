package build

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/internal/base/lru"
	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/scene"
)

// results finds each job's traced light: in memory, in the cache, on the cluster, or else by tracing it here.
// It is safe for concurrent use.
type results struct {
	machine *machine.Machine
	remote  *remote // nil without a cluster
	recent  *lru.Cache[scene.Hash, *bake.Raw]
}

func newResults(m *machine.Machine, remote *remote) *results {
	return &results{m, remote, lru.New[scene.Hash](m.Budget.Results, (*bake.Raw).Bytes, nil)}
}

// ownKey returns where the cache keeps a job's result as this machine traces it.
func ownKey(job *plan.Job) scene.Hash { return machine.OwnResult(job).Key() }

func (r *results) cached(job *plan.Job) bool { return r.machine.Cache.Has(ownKey(job)) }

// hasLight reports whether a job's texels need no tracing, so that at most its probes and its filter are left to run.
func (r *results) hasLight(job *plan.Job) bool {
	return r.machine.Cache.Has(r.machine.Baker.CacheKeys(job)[0])
}

// workLeft returns the part of a job's work that the cache does not spare.
func (r *results) workLeft(job *plan.Job) float64 {
	const afterLight = 0.2
	switch {
	case r.cached(job):
		return 0
	case r.hasLight(job):
		return afterLight * work(job)
	default:
		return work(job)
	}
}

// forget drops a job's result on this machine, and those of its stages.
func (r *results) forget(job *plan.Job) {
	for _, key := range append(r.machine.Baker.CacheKeys(job), ownKey(job)) {
		r.machine.Cache.Delete(key)
	}
	r.recent.Retain(func(key scene.Hash) bool { return key != job.Key })
}

// forgetShared drops every flavor of a job's result that the cluster would lead to.
func (r *results) forgetShared(ctx context.Context, job *plan.Job) {
	for _, id := range r.remote.candidates(ctx, job) {
		r.machine.Cache.Delete(id.Key())
		r.remote.cluster.Forget(ctx, id)
	}
}

// get returns a job's result and, unless a cache had it, who traced it. If onWorker is set, a worker is to do that.
func (r *results) get(
	ctx context.Context, job *plan.Job, meter *bake.Meter, onWorker bool,
) (raw *bake.Raw, tracedBy *Delivery, err error) {
	raw, err = r.recent.Get(job.Key, func() (*bake.Raw, error) {
		if raw := r.recall(ctx, job); raw != nil {
			return raw, nil
		}
		raw, got, err := r.remote.get(ctx, job, onWorker)
		if got.Machine != "" {
			tracedBy = &got
		}
		if raw == nil && err == nil {
			raw, got, err = r.trace(ctx, job, meter)
			if meter.Traced() {
				tracedBy = &got
			}
		}
		if err != nil {
			return nil, err
		}
		return raw, r.machine.Cache.Put(got.ID.Key(), got.Result)
	})
	if errors.Is(err, errTraceHere) && !onWorker {
		return r.get(ctx, job, meter, false) // it was waiting on another chunk with the same job
	}
	return raw, tracedBy, err
}

// recall reads a result from the cache. One of another flavor counts only while the cluster would give the same.
func (r *results) recall(ctx context.Context, job *plan.Job) *bake.Raw {
	if raw := decodeResult(r.machine.Cache.Get(ownKey(job))); raw != nil {
		return raw
	}
	for _, id := range r.remote.candidates(ctx, job) {
		if raw := decodeResult(r.machine.Cache.Get(id.Key())); raw != nil {
			return raw
		}
	}
	return nil
}

// decodeResult returns nil for bytes that are no result.
func decodeResult(data []byte) *bake.Raw {
	if raw := new(bake.Raw); raw.UnmarshalBinary(data) == nil {
		return raw
	}
	return nil
}

func (r *results) trace(ctx context.Context, job *plan.Job, meter *bake.Meter) (*bake.Raw, Delivery, error) {
	raw, data, err := r.machine.Trace(ctx, job, meter)
	made := Delivery{ID: machine.OwnResult(job), Result: data}
	_, _, made.Rays = meter.Read()
	if err == nil && r.remote != nil {
		_ = r.remote.share(ctx, made.ID, func() []byte { return data }) // shareCached tries again
	}
	return raw, made, err
}

// shareCached offers the team what was traced before the cluster was set, or while it was away.
func (r *results) shareCached(ctx context.Context, chunks []*project.Chunk) {
	const atOnce = 4
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, c := range chunks {
		for _, id := range r.remote.candidates(ctx, c.Job) {
			if _, shared := r.remote.shared.Load(id); !shared && ctx.Err() == nil && r.machine.Cache.Has(id.Key()) {
				read := func() []byte { return r.machine.Cache.Get(id.Key()) }
				group.Go(func() error { return r.remote.share(ctx, id, read) })
			}
		}
	}
	_ = group.Wait() // share has warned of it
}
