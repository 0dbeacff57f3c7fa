package build

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"kiln/bake/plan"
	"kiln/watch"
)

// watcher runs one round after another, as files change.
type watcher struct {
	*Workspace
	changes *watch.Watcher
	emit    func(Event)
	preset  Preset
	inputs  map[string]bool // in lower case, since scenes may name files in another
	broken  bool            // whether the last load failed

	// The round that is running, if there is one.
	round *round
	stop  context.CancelFunc
	ended chan error
}

// Watch bakes the project, and again after each change, until ctx ends. Stale chunks are drafted
// first. Bad input fails a round and not the watch. Emit is called by one goroutine at a time, and
// must not block for long.
func (w *Workspace) Watch(ctx context.Context, emit func(Event)) error {
	changes, err := watch.New(w.dir, watch.Options{Skip: w.skips, Poll: w.options.Poll})
	if err != nil {
		return err
	}
	defer changes.Close()
	w.entering = changes.Enter
	defer func() { w.entering = nil }()
	v := &watcher{Workspace: w, changes: changes, emit: w.serial(emit)}
	defer w.followMachines(v.emit)()
	defer v.halt()
	_, v.preset = w.controls.take()
	v.restart(ctx, time.Now(), nil, nil)
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-v.ended:
			v.finish(err)
		case change := <-changes.Changes():
			v.notice(ctx, change)
		case <-w.controls.wake:
			v.obey(ctx)
		}
	}
}

func (v *watcher) obey(ctx context.Context) {
	var wished wishes
	wished, v.preset = v.controls.take()
	if wished.restart {
		v.halt()
		v.restart(ctx, time.Now(), nil, wished.forced)
	} else if r := v.round; wished.cancel && v.halt() {
		v.emit(Stopped{r.result(), "cancelled"})
	}
}

// halt stops the running round, and reports whether that cut one short.
func (v *watcher) halt() bool {
	if v.round == nil {
		return false
	}
	v.stop()
	err := <-v.ended
	v.finish(err)
	return cancelled(err)
}

func (v *watcher) finish(err error) {
	v.stop()
	v.round, v.ended = nil, nil
	if err != nil && !cancelled(err) {
		clear(v.files) // whatever went wrong, the next round starts from the files themselves
		v.emit(Failed{err.Error()})
	}
}

func (v *watcher) notice(ctx context.Context, change watch.Change) {
	if change.Warning != "" {
		v.emit(Warning{change.Warning})
	}
	changed := &Changed{At: change.At}
	touched := map[string]bool{}
	for _, path := range change.Paths {
		if v.broken || v.inputs[strings.ToLower(path)] || readers[extension(path)] != nil || isLinkToNoFile(path) {
			changed.Files, touched[strings.ToLower(path)] = append(changed.Files, v.relative(path)), true
		}
	}
	if len(touched) == 0 {
		return
	}
	// A file can change within one tick of its clock, so what the watch says counts for more than its times.
	maps.DeleteFunc(v.files, func(_ string, file *sceneFile) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(file.inputs)), func(path string) bool { return touched[strings.ToLower(path)] })
	})
	if touched[strings.ToLower(v.sky.path)] {
		v.sky = skyFile{}
	}
	v.Prefer("")
	v.restart(ctx, change.At, changed, nil)
}

// restart reads the project and starts a round, in place of a running one that the change has made stale.
func (v *watcher) restart(ctx context.Context, start time.Time, changed *Changed, forced []string) {
	if v.round != nil {
		v.yield = func() { v.halt() }
	}
	world, err := v.load(ctx)
	v.yield = nil
	v.follow(world, err != nil)
	if err == nil && v.round != nil && !v.round.ending.Load() && v.round.world.same(world) {
		return
	}
	v.halt()
	if ctx.Err() != nil {
		return
	}
	if changed != nil {
		v.emit(*changed)
	}
	v.tell(world, v.emit)
	if err == nil {
		v.round, err = v.newRound(world, start, roundOptions{preset: v.preset, drafts: true, forced: forced}, v.emit)
	}
	if err != nil {
		v.emit(Failed{err.Error()})
		return
	}
	ctx, v.stop = context.WithCancel(ctx)
	v.ended = make(chan error, 1)
	go func(r *round, ended chan<- error) { ended <- r.run(ctx) }(v.round, v.ended)
}

func (v *watcher) follow(world *world, broken bool) {
	v.broken, v.inputs = broken, map[string]bool{}
	for _, path := range world.inputs {
		v.inputs[strings.ToLower(path)] = true
	}
	v.changes.Follow(world.inputs)
}

// same reports whether two worlds bake to the same files.
func (world *world) same(other *world) bool {
	prefabs, copies := world.listing()
	otherPrefabs, otherCopies := other.listing()
	return reflect.DeepEqual(prefabs, otherPrefabs) && slices.Equal(copies, otherCopies) &&
		reflect.DeepEqual(world.config, other.config) && slices.Equal(world.cameras, other.cameras) &&
		reflect.DeepEqual(world.lights, other.lights) && slices.Equal(world.markers, other.markers) && slices.Equal(world.warnings, other.warnings) &&
		slices.EqualFunc(world.jobs, other.jobs, func(a, b *plan.Job) bool { return a.Key == b.Key && a.Export == b.Export })
}
