package build

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"kiln/bake"
	"kiln/scene"
)

// This file is a round's dealings with its cluster: which tasks go there, and what is told of it.

// errComeHome ends a task on the cluster, so that it is run on this machine instead.
var errComeHome = errors.New("the job is to be traced here")

// liaison is what a workspace remembers of its cluster from round to round.
type liaison struct {
	mu     sync.Mutex
	told   Machines
	said   map[string]bool     // the causes warned of since the cluster was last well
	shared map[scene.Hash]bool // the results that the team's cache has been offered
}

// warnOnce gives the first warning of each cause.
func (w *Workspace) warnOnce(emit func(Event), warning scene.Warning) {
	w.liaison.mu.Lock()
	defer w.liaison.mu.Unlock()
	if !w.liaison.said[warning.Cause] {
		w.liaison.said[warning.Cause] = true
		emit(Warning{warning.Text})
	}
}

// tellMachines returns how the cluster stands, and tells of it if that is news.
func (w *Workspace) tellMachines(emit func(Event)) Machines {
	if w.options.Cluster == nil {
		return Machines{}
	}
	w.liaison.mu.Lock()
	now, before := w.options.Cluster.Machines(), w.liaison.told
	w.liaison.told = now
	if !reflect.DeepEqual(now, before) {
		emit(now)
	}
	if now.Problem == "" && before.Problem != "" {
		clear(w.liaison.said)
	}
	w.liaison.mu.Unlock()
	for _, worker := range now.Workers {
		if worker.Problem != "" {
			warning := scene.Warnf("worker %s is left out: %s", worker.Name, worker.Problem)
			w.warnOnce(emit, warning.About(warning.Text))
		}
	}
	return now
}

// followMachines tells of the cluster between rounds too, until stop is called.
func (w *Workspace) followMachines(emit func(Event)) (stop func()) {
	if w.options.Cluster == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	go func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				w.tellMachines(emit)
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

// keepsHome reports whether this machine may start a task. While there are workers it takes only as
// many jobs as keep its threads busy, or a large machine would leave them none.
func (s *scheduler) keepsHome() func(*task) bool {
	tracing := 0
	for _, t := range s.running {
		if t.portable {
			tracing++
		}
	}
	open := !s.options.RemoteOnly && (s.machines.Problem != "" || tracing < 2+s.options.Threads/8)
	return func(t *task) bool { return open || !t.portable }
}

// nextAway takes the task to send to the cluster now, if there is one.
func (s *scheduler) nextAway() *task {
	room := s.machines.room()
	if s.options.RemoteOnly {
		const fetchesAtOnce = 4 // the team's cache serves even where there is no worker
		room = max(room, fetchesAtOnce)
	}
	if len(s.away) >= room || s.controls.isPaused() {
		return nil
	}
	preferred := s.controls.preferred()
	at := slices.IndexFunc(s.queue, func(t *task) bool { return t.portable && t.waiting == 0 && t.chunk.ID == preferred })
	if at < 0 {
		at = slices.IndexFunc(s.queue, func(t *task) bool { return t.portable && t.waiting == 0 })
	}
	if at < 0 {
		return nil
	}
	t := s.queue[at]
	s.queue, s.away = slices.Delete(s.queue, at, at+1), append(s.away, t)
	return t
}

// recallOne takes back the last job that no worker has started, if this machine has nothing to do.
func (s *scheduler) recallOne() {
	if s.options.RemoteOnly || len(s.running) > 0 || len(s.away) == 0 || s.controls.isPaused() {
		return
	}
	taken := s.machines.progress()
	var last *task
	for _, t := range s.away {
		if _, started := taken[t.chunk.Key]; t.recalled {
			return
		} else if !started {
			last = t
		}
	}
	if last != nil {
		last.recalled = true
		last.recall(errComeHome)
	}
}

// endAway notes the end of a task on the cluster, and returns its error unless it is to be run here.
func (s *scheduler) endAway(t *task, err error) error {
	t.recall(nil)
	s.away, t.recall = slices.DeleteFunc(s.away, func(other *task) bool { return other == t }), nil
	if errors.Is(err, errComeHome) {
		t.portable, s.queue = false, slices.Insert(s.queue, 0, t)
		return nil
	}
	s.dropDraft(t.chunk)
	s.end(t)
	return err
}

// fromCluster returns a chunk's light from the team's cache or, if away is set, from a worker. It
// returns nil if the chunk is to be traced here.
func (r *round) fromCluster(ctx context.Context, c *chunk, away bool) (*bake.Raw, Delivery, error) {
	cluster, raw := r.options.Cluster, new(bake.Raw)
	if cluster == nil {
		return nil, Delivery{}, nil
	}
	if found := cluster.Fetch(ctx, c.Key); found.Result != nil {
		if raw.UnmarshalBinary(found.Result) == nil {
			r.noteShared(c.Key)
			return raw, found, nil
		}
		cluster.Forget(ctx, c.Key)
	}
	if problem := r.tellMachines(r.emit).Problem; problem != "" && ctx.Err() == nil {
		if r.options.RemoteOnly {
			r.warnOnce(r.emit, scene.Warnf("%s; waiting", problem).About(problem))
		} else {
			r.warnOnce(r.emit, scene.Warnf("%s; going on with this machine alone", problem).About(problem))
		}
	}
	if !away {
		return nil, Delivery{}, nil
	}
	delivery, err := cluster.Trace(ctx, r.order(c.Job))
	if err == nil && raw.UnmarshalBinary(delivery.Result) != nil {
		cluster.Forget(ctx, c.Key)
		err = errors.New("a worker sent a result that cannot be read")
	}
	switch {
	case err == nil:
		r.noteShared(c.Key)
		return raw, delivery, nil
	case ctx.Err() != nil:
		return nil, Delivery{}, context.Cause(ctx)
	case r.options.RemoteOnly:
		return nil, Delivery{}, err
	}
	r.warnOnce(r.emit, scene.Warnf("chunk %s: %v; tracing it on this machine", c.ID, err))
	return nil, Delivery{}, errComeHome
}

func (w *Workspace) noteShared(key scene.Hash) {
	w.liaison.mu.Lock()
	defer w.liaison.mu.Unlock()
	w.liaison.shared[key] = true
}

// share offers a result to the team's cache. If that fails, the bake is no worse for it.
func (r *round) share(ctx context.Context, key scene.Hash, read func() []byte) error {
	if r.options.Cluster == nil {
		return nil
	}
	err := r.options.Cluster.Share(ctx, key, read)
	if err == nil {
		r.noteShared(key)
	} else if ctx.Err() == nil {
		r.warnOnce(r.emit, scene.Warnf("not all of this bake is in the team's cache: %v", err))
	}
	return err
}

// shareRest offers the team what was traced before the cluster was set, or while it was away.
func (r *round) shareRest(ctx context.Context) {
	if r.options.Cluster == nil || r.preset != Production {
		return
	}
	const atOnce = 4
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, c := range r.chunks {
		r.liaison.mu.Lock()
		shared := r.liaison.shared[c.Key]
		r.liaison.mu.Unlock()
		if !shared && ctx.Err() == nil && r.cache.Has(c.Key) {
			group.Go(func() error { return r.share(ctx, c.Key, func() []byte { return r.cache.Get(c.Key) }) })
		}
	}
	_ = group.Wait() // it has been told
}

// ordered reports whether a worker's job is one of this round's.
func (s *scheduler) ordered(job MachineJob) bool {
	return slices.ContainsFunc(s.away, func(t *task) bool { return t.chunk.Key == job.Key })
}
