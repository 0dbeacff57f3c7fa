package bake

import (
	"context"
	"sync/atomic"

	"kiln/bake/internal/filter"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/bake/plan"
	"kiln/internal/base/pool"
)

// Meter shows how far a job has come. Any goroutine may read it while the job runs.
type Meter struct {
	stage       atomic.Pointer[string]
	done, total atomic.Int64
	rays        atomic.Uint64
}

// Read returns the job's stage, the share of its texels that are traced, and the rays cast so far.
// The stage is empty until the job starts.
func (m *Meter) Read() (stage string, done float64, rays uint64) {
	if name := m.stage.Load(); name != nil {
		stage = *name
	}
	return stage, float64(m.done.Load()) / float64(max(m.total.Load(), 1)), m.rays.Load()
}

// tracing is one job on its way through the stages.
type tracing struct {
	*Baker
	job   *plan.Job
	task  *pool.Task
	meter *Meter

	instances []*surface.Instance // one for each member
	sampled   []sampled           // the chunk's own lightmapped objects, then those of the guard band
	own       int                 // how many of sampled are its own
	targets   []texel.Target      // indexed as sampled is
	world     *surface.World
	tracers   []*trace.Tracer // one for each worker

	texels []texel.Texel
	planes planes
	links  *filter.Graph // made when it is first needed
	raw    *Raw
}

// sampled is an object that has texels.
type sampled struct {
	*plan.Object
	*unwrapped
	member   int // its index in the job
	renderer int // its index among the chunk's own objects
}

// Trace works out a job's light.
func (b *Baker) Trace(ctx context.Context, job *plan.Job, meter *Meter) (*Raw, error) {
	return run(ctx, b, func(t *pool.Task) (*Raw, error) {
		j := &tracing{Baker: b, job: job, task: t, meter: meter, raw: &Raw{}}
		for _, stage := range []struct {
			name string
			run  func() error
		}{
			{"unwrap", j.layOut}, {"tree", j.buildWorld}, {"texels", j.listTexels},
			{"trace", j.traceTexels}, {"probes", j.traceProbes}, {"denoise", j.denoise}, {"stitch", j.findRims}, {"stitch", j.findShells},
		} {
			name := stage.name // a pointer into stage would keep the whole job alive
			meter.stage.Store(&name)
			t.Stage(name)
			if err := stage.run(); err != nil {
				return nil, err
			}
			if t.Err() != nil {
				return nil, t.Err()
			}
		}
		return j.raw, nil
	})
}

// hold counts memory that the job keeps until its end.
func (j *tracing) hold(bytes int64) { j.raw.memory += bytes }
