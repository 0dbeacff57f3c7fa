package build

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"kiln/config"
)

// refresh reads the scene files that are new or changed, as many at a time as the memory allows.
func (w *Workspace) refresh(ctx context.Context, c *config.Config, names []string) {
	if old := w.loaded; old == nil || old.Chunks.Size != c.Chunks.Size || old.Lightmap != c.Lightmap ||
		old.Scale != c.Scale || old.MixedMode != c.MixedMode ||
		!reflect.DeepEqual(old.Scene, c.Scene) || !reflect.DeepEqual(old.Rules, c.Rules) {
		clear(w.files)
	}
	files := make([]*sceneFile, len(names))
	for i, name := range names {
		if known := w.files[name]; known != nil && known.err == nil && known.unchanged() {
			files[i] = known
		}
	}
	// A file that finds no room is tried again: without the round that is running, and then without other files.
	if w.yield != nil && w.readAll(ctx, c, names, files, w.options.Threads, w.budget.reading-w.budget.largestJob) {
		w.yield()
	}
	if w.readAll(ctx, c, names, files, w.options.Threads, w.budget.reading) {
		w.readAll(ctx, c, names, files, 1, w.budget.reading)
	}
	w.files, w.loaded = map[string]*sceneFile{}, c
	for i, file := range files {
		if file != nil {
			w.files[names[i]] = file
		}
	}
}

// readAll fills in the files that are nil, and reports whether any is left for want of room.
func (w *Workspace) readAll(
	ctx context.Context, c *config.Config, names []string, files []*sceneFile, threads int, room int64,
) (crowded bool) {
	var group errgroup.Group
	group.SetLimit(threads)
	shared := semaphore.NewWeighted(room)
	for i, name := range names {
		if files[i] != nil {
			continue
		}
		// Reading a file takes a few times its size, and it is better to wait for that than to start twice.
		memory := &reservation{budget: w.budget, shared: shared}
		likely := min(5*stateOf(filepath.Join(w.dir, name)).size, room)
		group.Go(func() error {
			if err := memory.await(ctx, likely); err != nil {
				return err
			}
			defer memory.release()
			file := w.readScene(c, name, memory)
			if errors.Is(file.err, errCrowded) {
				return errCrowded
			}
			files[i] = file
			return nil
		})
	}
	return group.Wait() != nil && ctx.Err() == nil
}

var errCrowded = errors.New("other work has the memory")

// reservation is the memory of one file that is being read.
type reservation struct {
	budget     budget
	shared     *semaphore.Weighted
	held, used int64
}

func (r *reservation) await(ctx context.Context, bytes int64) error {
	err := r.shared.Acquire(ctx, bytes)
	if err == nil {
		r.held = bytes
	}
	return err
}

const splitRemedy = "split it into several files, or use smaller textures"

// take is a scene.Reserve. It cannot wait, since two files would each hold what the other waits for.
func (r *reservation) take(bytes int64) error {
	r.used += bytes
	if r.used > r.budget.reading {
		return r.budget.refuse("reading it", r.used, splitRemedy)
	}
	if r.used > r.held {
		if !r.shared.TryAcquire(r.used - r.held) {
			return errCrowded
		}
		r.held = r.used
	}
	return nil
}

// restart gives up what has been taken so far, which is now garbage.
func (r *reservation) restart() {
	// The collector would notice only after the next large allocation.
	if r.used > r.budget.heap/8 {
		runtime.GC()
	}
	r.used = 0
}

func (r *reservation) release() {
	r.restart()
	r.shared.Release(r.held)
}
