// Package machine is what one computer bakes with: its budget, cache, asset store and baker. A build has one, and so
// does a cluster's worker.
package machine

import (
	"context"
	"runtime/debug"

	"kiln/bake"
	"kiln/internal/base/cache"
	"kiln/internal/base/pool"
	"kiln/internal/build/machine/internal/oidn"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// Machine is safe for concurrent use.
type Machine struct {
	Budget Budget
	Cache  *cache.Cache
	Assets *assets.Store
	Baker  *bake.Baker

	gcLimit   int64 // as they were before Open
	gcPercent int
}

// Open starts the baker's threads, and tells the collector of the budget, since garbage counts against it too.
// Assets that do not fit in memory wait in spill. Fetch may be nil.
func Open(b Budget, results, spill *cache.Cache, fetch assets.Fetch) *Machine {
	m := &Machine{
		Budget: b, Cache: results, Assets: assets.New(spill, b.Assets, fetch),
		gcLimit: debug.SetMemoryLimit(b.Heap), gcPercent: debug.SetGCPercent(200),
	}
	m.Baker = bake.New(store{m.Assets, m.Cache}, b.Threads, b.Unwraps)
	return m
}

// Close stops the threads.
func (m *Machine) Close() {
	m.Baker.Close()
	debug.SetMemoryLimit(m.gcLimit)
	debug.SetGCPercent(m.gcPercent)
}

// store is all that the baker asks of the outside.
type store struct {
	*assets.Store
	cache *cache.Cache
}

func (s store) Recall(key scene.Hash) []byte { return s.cache.Get(key) }

// Remember may fail, on a full or read-only disk. That costs only time.
func (s store) Remember(t *pool.Task, key scene.Hash, data []byte) { _ = s.cache.PutOn(t, key, data) }

func (store) Denoise(ctx context.Context, page *scene.Picture) (*scene.Picture, error) {
	return oidn.Denoise(ctx, page)
}

func (store) Flavor(denoiser string) string { return Flavor(denoiser) }
