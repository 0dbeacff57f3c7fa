package build

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"kiln/internal/project"
	"kiln/watch"
)

// Watch bakes the project, and again after each change, until ctx ends. Stale chunks are drafted
// first. Bad input fails a round and not the watch. Emit is called by one goroutine at a time, and
// must not block for long.
func (w *Workspace) Watch(ctx context.Context, emit func(Event)) error {
	files, err := watch.New(w.project.Dir, watch.Options{Skip: w.project.Skips, Poll: w.poll})
	if err != nil {
		return err
	}
	defer files.Close()
	w.events.sink = emit
	v := &watcher{workspace: w, files: files, emit: w.events.emit}
	defer v.halt()
	var clusterNews <-chan time.Time // a round tells of the cluster more often
	if w.results.remote != nil {
		clusterNews = time.Tick(time.Second)
	}
	_, v.preset = w.take()
	v.restart(ctx, time.Now(), nil, nil)
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-v.ended:
			v.finish(err)
		case change := <-files.Changes():
			v.onChange(ctx, change)
		case <-w.wake:
			v.onRequest(ctx)
		case <-clusterNews:
			w.results.remote.tellMachines()
		}
	}
}

// watcher runs one round after another, as files change.
type watcher struct {
	workspace *Workspace
	files     *watch.Watcher
	emit      func(Event)
	preset    Preset
	inputs    map[string]bool // in lower case, since scenes may name files in another
	broken    bool            // whether the last load failed

	// The round that is running, if there is one.
	round *round
	stop  context.CancelFunc
	ended chan error
}

func (v *watcher) onRequest(ctx context.Context) {
	var asked requests
	asked, v.preset = v.workspace.take()
	if asked.restart {
		v.halt()
		v.restart(ctx, time.Now(), nil, asked.forced)
	} else if r := v.round; asked.cancel && v.halt() {
		v.emit(Stopped{r.tally(), "cancelled"})
	}
}

func (v *watcher) onChange(ctx context.Context, change watch.Change) {
	if change.Warning != "" {
		v.emit(Warning{change.Warning})
	}
	var names []string
	touched := map[string]bool{}
	for _, path := range change.Paths {
		if v.broken || v.inputs[strings.ToLower(path)] || project.MayHoldScenes(path) {
			touched[strings.ToLower(path)] = true
			if name, err := filepath.Rel(v.workspace.Dir(), path); err == nil {
				path = name
			}
			names = append(names, filepath.ToSlash(path))
		}
	}
	if len(names) > 0 {
		// A file can change within one tick of its clock, so what the watch says counts for more than its times.
		v.workspace.loader.Forget(func(path string) bool { return touched[strings.ToLower(path)] })
		v.workspace.Prefer("")
		v.restart(ctx, change.At, names, nil)
	}
}

// restart reads the project and starts a round, in place of a running one that the change has made stale.
func (v *watcher) restart(ctx context.Context, start time.Time, changed, forced []string) {
	hooks := project.Hooks{Enter: v.files.Enter}
	if v.round != nil {
		hooks.Yield = func() { v.halt() }
	}
	world, err := v.workspace.load(ctx, hooks)
	v.broken = err != nil
	v.inputs = map[string]bool{}
	for _, path := range world.Inputs {
		v.inputs[strings.ToLower(path)] = true
	}
	v.files.Follow(world.Inputs)
	if err == nil && v.round != nil && !v.round.ending.Load() && v.round.world.Same(world) {
		return
	}
	v.halt()
	if ctx.Err() != nil {
		return
	}
	if changed != nil {
		v.emit(Changed{start, changed})
	}
	v.workspace.events.warnOfNew(world.Warnings)
	if err == nil {
		v.round, err = v.workspace.newRound(world, start, forced, v.preset)
	}
	if err != nil {
		v.emit(Failed{err.Error()})
		return
	}
	ctx, v.stop = context.WithCancel(ctx)
	v.ended = make(chan error, 1)
	go func(r *round, ended chan<- error) { ended <- r.run(ctx) }(v.round, v.ended)
}

// halt stops the running round, and reports whether that cut one short.
func (v *watcher) halt() bool {
	if v.round == nil {
		return false
	}
	v.stop()
	err := <-v.ended
	v.finish(err)
	return errors.Is(err, context.Canceled)
}

func (v *watcher) finish(err error) {
	v.stop()
	v.round, v.ended = nil, nil
	if err != nil && !errors.Is(err, context.Canceled) {
		// Whatever went wrong, the next round starts from the files themselves.
		v.workspace.loader.Forget(func(string) bool { return true })
		v.emit(Failed{err.Error()})
	}
}
