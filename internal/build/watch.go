package build

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"kiln/internal/build/live"
	"kiln/internal/project"
	"kiln/watch"
)

// Watch bakes the project, and again after each change, until ctx ends. Each change shows first in the live folder.
// Bad input fails a round and not the watch. Emit is called by one goroutine at a time, and must not block for long.
func (w *Workspace) Watch(ctx context.Context, emit func(Event)) (err error) {
	w.events.sink = emit
	v := &watcher{workspace: w, emit: w.events.emit}
	v.latest.Store(w.newRound(time.Now()))
	if v.live, err = w.openLive(live.Listener{Updated: v.tellOfLight, Failed: v.tellOfFault}); err != nil {
		return err
	}
	// Once the watch has ended, baked/ may move on without the live folder, as by a checkout.
	defer func() { _ = os.Remove(statePath(w.project, livePointerName)) }()
	if v.files, err = watch.New(w.project.Dir, watch.Options{Skip: w.project.Skips, Poll: w.poll}); err != nil {
		return err
	}
	defer v.files.Close()
	// The focus has a watcher of its own, since a file that keeps changing holds the others back.
	focusFile := statePath(w.project, focusName)
	others := func(path string, _ bool) bool { return path != focusFile && path != filepath.Dir(focusFile) }
	focus, err := watch.New(filepath.Dir(focusFile), watch.Options{Skip: others, Poll: w.poll})
	if err != nil {
		return err
	}
	defer focus.Close()
	defer func() { _ = os.Remove(focusFile) }() // one that stays only sets the first focus of the next watch
	defer v.stopAll()
	var clusterNews <-chan time.Time // a round tells of the cluster more often
	if w.results.remote != nil {
		clusterNews = time.Tick(time.Second)
	}
	v.readFocus(focusFile)
	w.Rebake()
	v.onRequest(ctx)
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-v.ended:
			v.finish(err)
		case <-v.alone:
			v.dropUnusedAssets()
		case change := <-v.files.Changes():
			v.onChange(ctx, change)
		case <-focus.Changes():
			v.readFocus(focusFile)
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
	live      *live.Folder
	emit      func(Event)
	liveOnly  bool
	inputs    map[string]bool // in lower case, since scenes may name files in another
	broken    bool            // whether the last load failed
	faults    sync.Map        // of the live folder, that have been told of

	// The last round that began, with its world as it was read. Its preview outlasts it, to keep the focus warm.
	latest  atomic.Pointer[round]
	world   *project.World
	preview *live.Preview
	starved bool // whether the preview before that one was stopped before its first light

	// These are set while that round runs.
	stop  context.CancelFunc
	ended chan error
	alone chan struct{} // says that the rounds before it have ended
}

func (v *watcher) tellOfLight(chunks []string) {
	r := v.latest.Load()
	since := time.Since(r.start)
	r.firstLight.CompareAndSwap(0, int64(since))
	v.emit(Live{append([]string{}, chunks...), since.Seconds(), r.shown})
}

func (v *watcher) tellOfFault(err error) {
	if _, told := v.faults.LoadOrStore(err.Error(), true); !told {
		v.emit(Warning{"live light: " + err.Error()})
	}
}

func (v *watcher) readFocus(path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		return
	}
	if at, err := ParseFocus(string(text)); err == nil {
		v.live.SetFocus(at)
	} else {
		v.tellOfFault(fmt.Errorf("%s: %w", path, err))
	}
}

func (v *watcher) onRequest(ctx context.Context) {
	var asked requests
	asked, v.liveOnly = v.workspace.take()
	if asked.focus != nil {
		v.live.SetFocus(*asked.focus)
	}
	switch {
	case asked.restart:
		v.stopAll()
		v.restart(ctx, time.Now(), v.forget(asked.saved), asked.forced)
	case asked.saved != nil:
		v.onChange(ctx, watch.Change{Paths: asked.saved, At: time.Now()})
	case asked.cancel && v.stopAll():
		v.emit(Stopped{v.latest.Load().tally(), "cancelled"})
	}
}

func (v *watcher) onChange(ctx context.Context, change watch.Change) {
	if change.Warning != "" {
		v.emit(Warning{change.Warning})
	}
	if names := v.forget(change.Paths); names != nil {
		v.workspace.Prefer("")
		v.restart(ctx, change.At, names, nil)
	}
}

// forget has those of some files that matter read again, and returns their names. A file can change within one tick of
// its clock, so what the watch says counts for more than its times.
func (v *watcher) forget(paths []string) (names []string) {
	touched := map[string]bool{}
	for _, path := range paths {
		if key := strings.ToLower(path); !touched[key] && (v.broken || v.inputs[key] || project.MayHoldScenes(path)) {
			touched[key] = true
			if name, err := filepath.Rel(v.workspace.Dir(), path); err == nil {
				path = name
			}
			names = append(names, filepath.ToSlash(path))
		}
	}
	if names != nil {
		v.workspace.loader.Forget(func(path string) bool { return touched[strings.ToLower(path)] })
	}
	return names
}

// restart reads the project and starts a round, in place of a running one that the change has made stale.
func (v *watcher) restart(ctx context.Context, start time.Time, changed, forced []string) {
	w := v.workspace
	if v.starved && v.ended != nil {
		v.latest.Load().awaitFirstLight(ctx) // or a lamp that is being dragged would show no light until it stops
	}
	hooks := project.Hooks{Enter: v.files.Enter}
	if v.ended != nil {
		hooks.Yield = func() { v.stopAll() }
	}
	world, err := w.read(ctx, hooks)
	v.broken = err != nil
	v.inputs = map[string]bool{}
	for _, path := range world.Inputs {
		v.inputs[strings.ToLower(path)] = true
	}
	v.files.Follow(world.Inputs)
	if err == nil && v.ended != nil && !v.latest.Load().ending.Load() && v.world.Same(world) {
		return
	}
	if err != nil || ctx.Err() != nil {
		v.stopAll()
	}
	if ctx.Err() != nil {
		return
	}
	v.interrupt()
	if changed != nil {
		v.emit(Changed{start, changed})
	}
	w.events.warnOfNew(world.Warnings)
	if err != nil {
		v.emit(Failed{err.Error()})
		return
	}
	v.begin(ctx, world, start, forced)
}

func (v *watcher) dropUnusedAssets() {
	used := v.world.Assets()
	for _, earlier := range v.live.Worlds() {
		maps.Copy(used, earlier.Assets())
	}
	v.workspace.machine.Assets.Retain(used)
}

// begin starts the preview of a world at once, and its round when the last one has ended.
func (v *watcher) begin(ctx context.Context, world *project.World, start time.Time, forced []string) {
	r := v.workspace.newRound(start)
	r.shown = world
	v.latest.Store(r)
	locked := func(id string) bool { return r.output.locked(id, world.Config) }
	v.world, v.preview = world, v.live.Start(ctx, world, locked)
	r.live, r.preview, r.liveOnly = v.live, v.preview, v.liveOnly
	ctx, v.stop = context.WithCancel(ctx)
	last, ended, alone := v.ended, make(chan error, 1), make(chan struct{}, 1)
	v.ended, v.alone = ended, alone
	go func() {
		r.awaitFirstLight(ctx)
		if last != nil {
			<-last // whatever went wrong in it, this one will meet again
		}
		alone <- struct{}{}
		planned, err := world.Plan(ctx)
		if err == nil {
			err = r.prepare(planned, forced)
		}
		if err == nil {
			r.preview.Planned(r.needs())
			err = r.run(ctx)
		}
		ended <- err
	}()
}

// interrupt stops the preview, and tells the round to stop. That can take a while, and no more is heard of it.
func (v *watcher) interrupt() {
	v.alone = nil
	if v.ended != nil {
		v.stop()
		v.workspace.events.silence(v.latest.Load())
	}
	if v.preview != nil {
		select {
		case <-v.preview.First:
			v.starved = false
		default:
			v.starved = true
		}
		v.preview.Stop()
		v.preview = nil
	}
}

// stopAll waits for the preview and the round to stop, and reports whether that cut a round short.
func (v *watcher) stopAll() (cut bool) {
	v.interrupt()
	if v.ended == nil {
		return false
	}
	err := <-v.ended
	v.finish(err)
	return errors.Is(err, context.Canceled) || err == nil && !v.latest.Load().concluded
}

func (v *watcher) finish(err error) {
	v.stop()
	v.ended = nil
	if err != nil && !errors.Is(err, context.Canceled) {
		// Whatever went wrong, the next round starts from the files themselves.
		v.workspace.loader.Forget(func(string) bool { return true })
		v.emit(Failed{err.Error()})
	}
}
