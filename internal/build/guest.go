package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/texture"
	"kiln/internal/base/plain"
	"kiln/internal/build/internal/assets"
	"kiln/internal/build/internal/cache"
	"kiln/internal/build/internal/oidn"
	"kiln/scene"
)

// GuestOptions say how much of the machine a Guest may use.
type GuestOptions struct {
	Dir       string // its cache
	CacheSize int64  // bytes
	Threads   int    // 0 is every core
	Memory    int64  // the budget in bytes; 0 is half of what the machine or container has

	// Fetch gets a mesh or an image that is not in the cache. It fails if accept refuses the bytes.
	Fetch func(ctx context.Context, asset scene.Hash, accept func([]byte) error) error
}

// Guest traces jobs that another machine's workspace planned. It has no project, and trusts nothing
// that it fetches. It is safe for concurrent use.
type Guest struct {
	options GuestOptions
	budget  budget
	whole   *cache.Cache // with what other versions have left
	store   guestStore
	baker   *bake.Baker
	memory  *semaphore.Weighted
	restore func()
	loading [256]sync.Mutex // by an asset's first byte, so that two jobs do not fetch it twice
	written atomic.Int64    // to the cache, since it was trimmed
}

// guestStore fetches again what the cache has dropped in the middle of a job.
type guestStore struct {
	store
	guest *Guest
	ctx   context.Context
}

func (s guestStore) Mesh(key scene.Hash) (*scene.Mesh, error) { return s.guest.mesh(s.ctx, key) }

func (s guestStore) Texture(key scene.Hash) (*scene.Bitmap, error) {
	if bitmap, err := s.store.Texture(key); err == nil {
		return bitmap, nil
	}
	if err := s.guest.loadImage(s.ctx, key); err != nil {
		return nil, err
	}
	return s.store.Texture(key)
}

func (s guestStore) Remember(key scene.Hash, data []byte) { s.guest.keep(key, data) }

// NewGuest starts a guest's threads. It fetches nothing once ctx has ended.
func NewGuest(ctx context.Context, o GuestOptions) (*Guest, error) {
	var err error
	g := &Guest{whole: cache.New(o.Dir)}
	if o.Threads, err = threadCount(o.Threads); err != nil {
		return nil, &InputError{err}
	}
	if g.budget, err = newBudget(o.Memory); err != nil {
		return nil, &InputError{err}
	}
	// A version that encodes meshes in another way must not read these.
	dir := filepath.Join(o.Dir, scene.Hash(assets.Meshes.Schema()).String()[:8])
	if err := checkWritable(dir); err != nil {
		return nil, &InputError{fmt.Errorf("the worker cannot write to its cache (%w): give another folder with --cache", err)}
	}
	g.options, g.store = o, guestStore{store{assets.New(dir, g.budget.assets), cache.New(dir)}, g, ctx}
	// A guest keeps no results, so unwraps have their share too.
	g.baker, g.memory = bake.New(g.store, o.Threads, g.budget.unwraps+g.budget.results), semaphore.NewWeighted(g.budget.jobs)
	g.restore = g.budget.impose()
	g.whole.Trim(o.CacheSize)
	return g, nil
}

func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	trial, err := os.CreateTemp(dir, ".trial")
	if err != nil {
		return err
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// Close stops the threads, and leaves the cache within its size.
func (g *Guest) Close() {
	g.baker.Close()
	g.restore()
	g.whole.Trim(g.options.CacheSize)
}

// Memory returns the budget in bytes.
func (g *Guest) Memory() int64 { return g.budget.total }

// Workers returns the counts of each thread.
func (g *Guest) Workers() []bake.WorkerStats { return g.baker.Workers() }

// Trace returns the encoded result of a job that bake.Adopt has passed.
func (g *Guest) Trace(ctx context.Context, job *plan.Job, meter *bake.Meter) ([]byte, error) {
	if job.Settings.Trace.Denoise == config.DenoiseOIDN {
		if err := oidn.Find(); err != nil {
			return nil, err
		}
	}
	// Once before anything is fetched, and again when the sizes of its textures are known.
	if err := g.fits(job.Memory() + job.Sky.Bytes()); err != nil {
		return nil, err
	}
	textures, err := g.load(ctx, job)
	if err != nil {
		return nil, err
	}
	memory := job.Memory() + textures
	if err := errors.Join(g.checkMembers(ctx, job), g.fits(memory+job.Sky.Bytes())); err != nil {
		return nil, err
	}
	memory = min(memory, g.budget.jobs)
	if err := g.memory.Acquire(ctx, memory); err != nil {
		return nil, err
	}
	defer g.memory.Release(memory)
	raw, err := g.baker.Trace(ctx, job, meter)
	if err != nil {
		return nil, err
	}
	return raw.MarshalBinary()
}

func (g *Guest) fits(memory int64) error {
	if memory < 0 || memory > g.budget.largestJob {
		return fmt.Errorf("it needs about %s, more than a budget of %s leaves for one chunk: raise the worker's --memory",
			plain.Bytes(memory), plain.Bytes(g.budget.total))
	}
	return nil
}

// load fetches all that it can of what a job names, so that one try finds all that is missing. It
// returns the memory that the job's textures take.
func (g *Guest) load(ctx context.Context, job *plan.Job) (textures int64, err error) {
	const atOnce = 4
	var group errgroup.Group
	group.SetLimit(atOnce)
	start := func(work func() error) {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
				}
			}()
			return work()
		})
	}
	meshes, images := assetsOf(job)
	for _, key := range meshes {
		start(func() error {
			_, err := g.mesh(ctx, key)
			return err
		})
	}
	for _, key := range images {
		if g.store.Cost(key).File == 0 || !g.store.cache.Has(key) {
			start(func() error { return g.loadImage(ctx, key) })
		}
	}
	err = group.Wait()
	textures, _ = g.store.Decoding(images)
	return textures, err
}

func (g *Guest) mesh(ctx context.Context, key scene.Hash) (*scene.Mesh, error) {
	g.loading[key[0]].Lock()
	defer g.loading[key[0]].Unlock()
	mesh, err := g.store.store.Mesh(key)
	if err == nil {
		return mesh, nil
	}
	err = g.options.Fetch(ctx, key, func(data []byte) (err error) {
		if mesh, err = assets.Meshes.Unmarshal(data); err != nil {
			return err
		}
		if bake.MeshKey(mesh) != key {
			return errWrongHash
		}
		if err := assets.CheckMesh(mesh); err != nil {
			return err
		}
		g.keep(key, data)
		g.store.KeepMesh(key, mesh)
		return nil
	})
	return mesh, err
}

var errWrongHash = errors.New("its content does not match its hash")

func (g *Guest) loadImage(ctx context.Context, key scene.Hash) error {
	g.loading[key[0]].Lock()
	defer g.loading[key[0]].Unlock()
	accept := func(data []byte) error {
		if scene.HashOf(data) != key {
			return errWrongHash
		}
		if _, _, err := texture.Size(data); err != nil {
			return err
		}
		if !g.store.cache.Has(key) {
			g.keep(key, data)
		}
		g.store.KeepImage(key, data)
		return nil
	}
	if accept(g.store.cache.Get(key)) == nil {
		return nil
	}
	return g.options.Fetch(ctx, key, accept)
}

// keep puts something in the cache, and trims that a little below its size so as not to do so every time.
func (g *Guest) keep(key scene.Hash, data []byte) {
	g.store.store.Remember(key, data)
	if slack := g.options.CacheSize / 8; g.written.Add(int64(len(data))) > slack {
		g.written.Store(0)
		g.whole.Trim(g.options.CacheSize - slack)
	}
}

// checkMembers holds a job's objects to their meshes, since its memory was reckoned from what they claim.
func (g *Guest) checkMembers(ctx context.Context, job *plan.Job) error {
	for _, m := range job.Members {
		mesh, err := g.mesh(ctx, m.Mesh)
		if err != nil {
			return err
		}
		if len(mesh.Triangles) != m.Triangles || len(mesh.PartEnds) != len(m.Materials) {
			return errors.New("an object does not match its mesh")
		}
		if m.Sampled() {
			// A layout's scale is rounded, and knows nothing of shear.
			const margin = 16
			scale, side := mgl64.Scale3D(m.Layout.Scale[0], m.Layout.Scale[1], m.Layout.Scale[2]), float64(m.Layout.MaxSize)
			if !(min(mesh.Area(&scale), side*side) <= margin*m.Texels()) {
				return errors.New("an object has far more texels than it claims")
			}
		}
	}
	return nil
}
