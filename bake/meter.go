package bake

import (
	"sync/atomic"

	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
)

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
