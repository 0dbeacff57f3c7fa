// Package build is the conductor of a project. It loads the scenes, plans the chunks, schedules
// their jobs, keeps the cache, publishes to baked/, and tells of it all in one stream of events.
package build

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"kiln/bake"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/lru"
	"kiln/internal/build/internal/assets"
	"kiln/internal/build/internal/cache"
	"kiln/internal/build/internal/history"
	"kiln/internal/build/internal/oidn"
	"kiln/scene"
)

// Options say which project to open, and with how much of the machine.
type Options struct {
	Dir     string        // the project's folder, or one scene file in it, which is then all of its world
	Out     string        // the output folder; baked in the project's by default
	Sets    []string      // settings as table.key=value, laid over kiln.toml
	Threads int           // 0 is every core
	Memory  int64         // the budget in bytes; 0 is half of what the machine or container has
	Only    []string      // bake only these: each a chunk's ID, or a region "X0,Z0:X1,Z1" in metres
	Poll    time.Duration // if above zero, look for changes this often instead of being told of them

	Exporter   Exporter // nil leaves the exports alone
	Cluster    Cluster  // other machines that trace too, and the team's cache; nil for none
	RemoteOnly bool     // leave all tracing but drafts to the cluster
}

// InputError is a fault in a project's files or in the options, rather than in the bake.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// Workspace is an open project. Only one of Bake and Watch may run at a time.
type Workspace struct {
	project
	options Options
	budget  budget
	lock    *flock.Flock
	scratch string // the folder of what does not fit in memory

	cache  *cache.Cache
	assets *assets.Store
	baker  *bake.Baker
	raws   *lru.Cache[scene.Hash, *bake.Raw]

	// These belong to the goroutine that runs Bake or Watch.
	files    map[string]*sceneFile
	sky      skyFile
	skies    turnedSkies
	loaded   *config.Config    // what files were prepared with
	planned  *history.Snapshot // the world of the last plan
	settled  *history.Snapshot // the world that baked/ was last current with
	warned   map[string]bool
	yield    func() // set while a round runs beside a load: it stops the round, to free its memory
	output   *baked.Writer
	controls controls
	liaison  liaison
	emitting sync.Mutex
	restore  func()
}

// Open opens a project and takes its lock. It reads no scene, so it is quick.
func Open(o Options) (*Workspace, error) {
	w, err := newWorkspace(o)
	if err != nil {
		return nil, err
	}
	if w.lock, err = takeLock(w.state()); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	w.sweepScratch()
	return w, nil
}

func newWorkspace(o Options) (*Workspace, error) {
	p, err := findProject(o)
	if err != nil {
		return nil, &InputError{err}
	}
	if o.Threads, err = threadCount(o.Threads); err != nil {
		return nil, &InputError{err}
	}
	if o.RemoteOnly && o.Cluster == nil {
		return nil, &InputError{errors.New("--remote-only needs --cluster")}
	}
	w := &Workspace{project: p, options: o, files: map[string]*sceneFile{}, controls: newControls()}
	if w.budget, err = newBudget(o.Memory); err != nil {
		return nil, &InputError{err}
	}
	w.scratch = w.newScratch()
	w.output = baked.NewWriter(w.out)
	w.cache, w.assets = cache.New(filepath.Join(w.state(), cacheDir)), assets.New(w.scratch, w.budget.assets)
	w.baker = bake.New(store{w.assets, w.cache}, o.Threads, w.budget.unwraps)
	w.raws = lru.New[scene.Hash](w.budget.results, (*bake.Raw).Bytes, nil)
	w.liaison.said, w.liaison.shared = map[string]bool{}, map[scene.Hash]bool{}
	w.restore = w.budget.impose()
	return w, nil
}

// Close stops the workspace's threads and gives up its lock.
func (w *Workspace) Close() error {
	w.baker.Close()
	w.restore()
	err := os.RemoveAll(w.scratch)
	if w.lock != nil {
		err = errors.Join(err, w.lock.Unlock())
	}
	return err
}

// Dir returns the project's folder.
func (w *Workspace) Dir() string { return w.dir }

// Out returns the output folder.
func (w *Workspace) Out() string { return w.out }

// SettingsFile returns the path of kiln.toml, which need not exist.
func (w *Workspace) SettingsFile() string { return filepath.Join(w.dir, config.FileName) }

// Bake brings the output folder up to date. Emit is called by one goroutine at a time, and must not
// block for long.
func (w *Workspace) Bake(ctx context.Context, emit func(Event)) error {
	emit = w.serial(emit)
	start := time.Now()
	world, err := w.load(ctx)
	if err == nil && len(world.jobs) == 0 {
		err = &InputError{w.nothingToBake(world)}
	}
	w.tell(world, emit)
	if err == nil {
		var r *round
		r, err = w.newRound(world, start, roundOptions{preset: Production}, emit)
		if err == nil {
			err = r.run(ctx)
		}
	}
	if err != nil && ctx.Err() == nil {
		emit(Failed{err.Error()})
	}
	return err
}

func (w *Workspace) serial(emit func(Event)) func(Event) {
	return func(e Event) {
		w.emitting.Lock()
		defer w.emitting.Unlock()
		emit(e)
	}
}

// tell passes on the warnings that the last load did not have.
func (w *Workspace) tell(world *world, emit func(Event)) {
	before := w.warned
	w.warned = map[string]bool{}
	var news []scene.Warning
	for _, warning := range world.warnings {
		if !before[warning.Text] {
			news = append(news, warning)
		}
		w.warned[warning.Text] = true
	}
	for _, message := range summarize(news) {
		emit(Warning{message})
	}
}

// store is all that the baker asks of the outside.
type store struct {
	*assets.Store
	cache *cache.Cache
}

func (s store) Recall(key scene.Hash) []byte { return s.cache.Get(key) }

// Remember may fail, on a full or read-only disk. That costs only time.
func (s store) Remember(key scene.Hash, data []byte) { _ = s.cache.Put(key, data) }

func (store) Denoise(ctx context.Context, page *scene.Picture) (*scene.Picture, error) {
	return oidn.Denoise(ctx, page)
}
