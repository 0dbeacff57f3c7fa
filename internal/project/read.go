package project

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"kiln/config"
)

// read returns the named scene files. It reads those that are new or changed, as many at a time as the memory allows.
// Some are nil if ctx ends.
func (l *Loader) read(ctx context.Context, c *config.Config, names []string, yield func()) []*sceneFile {
	used := func(c *config.Config) []any {
		return []any{c.Scale, c.Scene, c.Chunks.Size, c.Lightmap, c.MixedMode, len(c.Scenarios)}
	}
	if l.config == nil || !reflect.DeepEqual(used(l.config), used(c)) {
		clear(l.files)
	} else if !config.SameForObjects(l.config.AllRules(), c.AllRules()) {
		// Only the files whose objects a changed rule matches are read again.
		rules := c.Matcher()
		maps.DeleteFunc(l.files, func(_ string, f *sceneFile) bool {
			return !config.SameForObjects(f.rules, rules.Matching(f.subjects, nil))
		})
	}
	maps.DeleteFunc(l.files, func(name string, f *sceneFile) bool {
		_, rules := c.MaterialRulesFor(name)
		return !reflect.DeepEqual(f.paintRules, rules)
	})
	files := make([]*sceneFile, len(names))
	for i, name := range names {
		if known := l.files[name]; known != nil && known.err == nil && known.inputs.unchanged() {
			files[i] = known
		}
	}
	// readRest fills in the files that are nil, and reports whether any is left for want of room.
	readRest := func(threads int, room int64) (crowded bool) {
		var group errgroup.Group
		group.SetLimit(threads)
		shared := semaphore.NewWeighted(room)
		for i, name := range names {
			if files[i] == nil {
				group.Go(func() (err error) {
					files[i], err = l.readWithin(ctx, c, name, shared, room)
					return err
				})
			}
		}
		return group.Wait() != nil && ctx.Err() == nil
	}
	// A file that finds no room is tried again: without the jobs that are running, and then without other files.
	if yield != nil && readRest(l.Threads, l.Limits.Reading-l.Limits.Job) {
		yield()
	}
	if readRest(l.Threads, l.Limits.Reading) {
		readRest(1, l.Limits.Reading)
	}
	l.config = c
	l.files = map[string]*sceneFile{}
	for i, file := range files {
		if file != nil {
			l.files[names[i]] = file
		}
	}
	return files
}

var errCrowded = errors.New("other work has the memory")

// readWithin reads a file with memory from shared, which has room in all. It fails only if that runs out or ctx ends.
func (l *Loader) readWithin(
	ctx context.Context, c *config.Config, name string, shared *semaphore.Weighted, room int64,
) (*sceneFile, error) {
	// Reading a file takes a few times its size, and it is better to wait for that than to start twice.
	likely := min(5*stateOf(filepath.Join(l.Project.Dir, name)).size, room)
	if err := shared.Acquire(ctx, likely); err != nil {
		return nil, err
	}
	memory := &reservation{ctx: ctx, limits: l.Limits, shared: shared, held: likely}
	defer memory.release()
	file := l.readScene(ctx, c, name, memory)
	if errors.Is(file.err, errCrowded) {
		return nil, errCrowded
	}
	return file, nil
}

// reservation is the memory of one file that is being read.
type reservation struct {
	ctx        context.Context
	limits     Limits
	shared     *semaphore.Weighted
	held, used int64
}

// take is a scene.Reserve, and so is also where a reader is cancelled. It cannot wait, since two files would each
// hold what the other waits for.
func (r *reservation) take(bytes int64) error {
	r.used += bytes
	if r.used > r.limits.Reading {
		return r.limits.Refuse("reading it", r.used, "split it into several files, or use smaller textures")
	}
	if r.used > r.held {
		if !r.shared.TryAcquire(r.used - r.held) {
			return errCrowded
		}
		r.held = r.used
	}
	return r.ctx.Err()
}

// restart gives up what has been taken so far, which is now garbage.
func (r *reservation) restart() {
	// The collector would notice only after the next large allocation.
	if r.used > r.limits.Reading/6 {
		runtime.GC()
	}
	r.used = 0
}

func (r *reservation) release() {
	r.restart()
	r.shared.Release(r.held)
}
