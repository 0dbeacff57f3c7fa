// Package bake turns scenes into light. Package plan cuts a world into jobs. Baker.Trace takes a job through its
// stages to a raw result, and Baker.Finish stitches that to its neighbours', to make a chunk that can ship.
//
// Every stage is a pure function of its input: it gives the same bytes on any number of threads, and
// touches no file, clock or terminal.
package bake

import (
	"context"
	"time"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/texel"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/lru"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Store holds what jobs name by hash. It is used from many goroutines.
type Store interface {
	KeepMesh(scene.Hash, *scene.Mesh)
	Mesh(scene.Hash) (*scene.Mesh, error)
	Texture(scene.Hash) (*scene.Bitmap, error)
	// Remember offers the result of a slow step, which Recall returns later, or nil if it is gone.
	Remember(*pool.Task, scene.Hash, []byte)
	Recall(scene.Hash) []byte
	// Denoise runs Intel Open Image Denoise on a page, for jobs that ask for it.
	Denoise(context.Context, *scene.Picture) (*scene.Picture, error)
	// Flavor names what else can change the last bits of a result on this machine, for a job with some denoiser.
	Flavor(denoiser string) string
}

// Baker runs the steps of a bake on one pool of threads. It is safe for concurrent use.
type Baker struct {
	store   Store
	pool    *pool.Pool
	layouts *lru.Cache[scene.Hash, *atlas.Layout]
	rasters *lru.Cache[scene.Hash, *texel.Raster]
	edges   *lru.Cache[scene.Hash, *[]seam.HalfEdge]
	meshes  *lru.Cache[scene.Hash, *bakedMesh]
	shapes  *lru.Cache[scene.Hash, *plan.Shape]
}

// New returns a baker that keeps up to memory bytes of unwrapped meshes at hand.
func New(store Store, threads int, memory int64) *Baker {
	return &Baker{
		store: store, pool: pool.New(threads),
		layouts: lru.New[scene.Hash](memory/4, layoutCodec.Size, nil),
		rasters: lru.New[scene.Hash](memory*3/8, (*texel.Raster).Bytes, nil),
		edges:   lru.New[scene.Hash](memory/32, func(e *[]seam.HalfEdge) int64 { return 100 + scene.SizeOf(*e) }, nil),
		meshes:  lru.New[scene.Hash](memory*7/32, (*bakedMesh).bytes, nil),
		shapes:  lru.New[scene.Hash](memory/8, func(s *plan.Shape) int64 { return 100 + shapeCodec.Size(s) }, nil),
	}
}

// Close stops the threads.
func (b *Baker) Close() { b.pool.Close() }

// SetPaused stops or restarts all work.
func (b *Baker) SetPaused(paused bool) { b.pool.SetPaused(paused) }

// Bytes returns the memory that the baker holds between jobs.
func (b *Baker) Bytes() int64 {
	return b.layouts.Bytes() + b.rasters.Bytes() + b.edges.Bytes() + b.meshes.Bytes() + b.shapes.Bytes()
}

// Workers returns the counts of each thread.
func (b *Baker) Workers() []pool.Stats { return b.pool.Stats() }

// Stages returns the time that the threads have spent on each stage since the start.
func (b *Baker) Stages() map[string]time.Duration { return b.pool.Stages() }

// Parallelism returns all the work since the start and its critical path, each by stage.
func (b *Baker) Parallelism() (work, path map[string]time.Duration) {
	work, path = b.pool.Stages(), b.pool.CriticalPath()
	work[pool.Outside] = path[pool.Outside]
	return work, path
}

// Do runs other heavy work on one of the baker's threads, so that their number is a true limit.
// The work must not use the baker.
func (b *Baker) Do(ctx context.Context, stage string, work func(*pool.Task) error) error {
	return b.pool.Run(ctx, func(t *pool.Task) error {
		t.Stage(stage)
		return work(t)
	})
}

func run[T any](ctx context.Context, b *Baker, work func(*pool.Task) (T, error)) (T, error) {
	var result, none T
	if err := b.pool.Run(ctx, func(t *pool.Task) (err error) {
		result, err = work(t)
		return err
	}); err != nil {
		return none, err
	}
	return result, nil
}
