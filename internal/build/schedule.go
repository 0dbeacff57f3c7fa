package build

import (
	"context"
	"fmt"
	"slices"
	"time"

	"kiln/bake"
)

// scheduler starts a round's tasks as their turn, their inputs and the memory for them come.
type scheduler struct {
	*round
	queue    []*task
	running  []*task // on this machine
	away     []*task // on the cluster
	machines Machines
	reserved int64 // memory, for the running tasks
	gauge    *gauge
}

type ending struct {
	task *task
	err  error
}

// schedule runs the tasks until all have ended, or one fails. It returns the threads' busy time.
func (r *round) schedule(ctx context.Context) (time.Duration, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s := &scheduler{round: r, queue: slices.Clone(r.tasks), gauge: newGauge(r)}
	endings := make(chan ending)
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		if ctx.Err() == nil {
			s.start(ctx, endings)
		}
		if len(s.running)+len(s.away) == 0 && (len(s.queue) == 0 || ctx.Err() != nil) {
			if len(r.tasks) > 0 && ctx.Err() == nil {
				r.emit(s.progress())
			}
			r.shareRest(ctx)
			return s.gauge.busy(), context.Cause(ctx)
		}
		select {
		case <-ticker.C:
			r.tellMachines(r.emit)
			r.emit(s.progress())
		case e := <-endings:
			if e.task.recall != nil {
				e.err = s.endAway(e.task, e.err)
			} else {
				s.end(e.task)
			}
			if e.err != nil && ctx.Err() == nil {
				cancel(fmt.Errorf("chunk %s: %w", e.task.chunk.ID, e.err))
			}
		}
	}
}

// start starts all the tasks that can be: on this machine first, and then on the cluster.
func (s *scheduler) start(ctx context.Context, endings chan<- ending) {
	if s.options.Cluster != nil {
		s.machines = s.options.Cluster.Machines()
	}
	for t := s.next(); t != nil; t = s.next() {
		go func() { endings <- ending{t, t.run(ctx, t)} }()
	}
	for t := s.nextAway(); t != nil; t = s.nextAway() {
		var own context.Context
		own, t.recall = context.WithCancelCause(ctx)
		go func() { endings <- ending{t, t.run(own, t)} }()
	}
	s.recallOne()
}

// next takes the task to start here now, if there is one.
func (s *scheduler) next() *task {
	// The pool finishes its oldest chunk first, so one more than its threads keeps them all busy.
	if len(s.running) > s.options.Threads {
		return nil
	}
	// The draft nearest to the edit is what the artist waits for, so it has every thread to itself.
	if len(s.running) > 0 && s.running[0] == s.tasks[0] && s.tasks[0].draft {
		return nil
	}
	allowed := s.keepsHome()
	ready := func(t *task) bool { return t.waiting == 0 && allowed(t) }
	at := -1
	if id := s.controls.preferred(); id != "" {
		at = slices.IndexFunc(s.queue, func(t *task) bool { return ready(t) && t.chunk.ID == id })
		if at < 0 {
			at = slices.IndexFunc(s.queue, func(t *task) bool { return ready(t) && !t.draft && slices.Contains(t.chunk.Neighbours, id) })
		}
	}
	if at < 0 {
		at = slices.IndexFunc(s.queue, ready)
	}
	// A task that must wait for memory lets no other by, or a large chunk would wait for ever.
	if at < 0 || len(s.running) > 0 && s.reserved+s.queue[at].memory > s.budget.jobs-s.world.skyBytes {
		return nil
	}
	t := s.queue[at]
	// A draft that came after the final result would hide it: a running one is waited for, and a queued one dropped.
	if slices.ContainsFunc(s.running, func(other *task) bool { return other.draft && other.chunk == t.chunk }) {
		return nil
	}
	s.queue, s.running, s.reserved = slices.Delete(s.queue, at, at+1), append(s.running, t), s.reserved+t.memory
	s.dropDraft(t.chunk)
	return t
}

func (s *scheduler) dropDraft(c *chunk) {
	if at := slices.IndexFunc(s.queue, func(t *task) bool { return t.draft && t.chunk == c }); at >= 0 {
		s.gauge.finished(s.queue[at])
		s.queue = slices.Delete(s.queue, at, at+1)
	}
}

func (s *scheduler) end(t *task) {
	if at := slices.Index(s.running, t); at >= 0 {
		s.running, s.reserved = slices.Delete(s.running, at, at+1), s.reserved-t.memory
	}
	s.gauge.finished(t)
	t.meter = bake.Meter{} // a task lasts the whole round, and must keep nothing of its job alive
	for _, later := range t.next {
		later.waiting--
	}
}
