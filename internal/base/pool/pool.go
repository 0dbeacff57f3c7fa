// Package pool runs fork-join work on a fixed set of workers that steal tiles from each other.
package pool

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// ErrClosed is what Run returns for a root that Close cut short or that came after it.
var ErrClosed = errors.New("the worker pool is closed")

// Pool is a set of workers. Its methods are safe for concurrent use, from outside its tasks.
type Pool struct {
	workers []*worker
	exited  sync.WaitGroup
	paused  atomic.Bool
	alarm   alarm

	mu      sync.Mutex // guards what follows; running a tile never takes it
	queued  []*job
	running []*job
	started uint64
	closed  bool

	path       map[string]time.Duration // the longest of the roots that have ended
	emptySince time.Time                // when the last of them did
}

// Stats is what one worker has done since the pool was made.
type Stats struct {
	Tasks  uint64        // roots and tiles started
	Steals uint64        // times that it took tiles from another worker
	Busy   time.Duration // time awake, up to now
}

// job is one call of Run.
type job struct {
	root   func(*Task) error
	ctx    context.Context
	cancel context.CancelCauseFunc
	order  uint64 // lower started earlier
	panic  atomic.Pointer[error]
	result chan error
	path   map[string]time.Duration // the longest chain that leads to where its root is, by stage
}

// New starts a pool of so many workers, and at least one.
func New(workers int) *Pool {
	p := &Pool{workers: make([]*worker, max(workers, 1)), path: map[string]time.Duration{}, emptySince: time.Now()}
	for i := range p.workers {
		p.workers[i] = &worker{
			pool: p, index: i, rung: make(chan struct{}, 1), awakeSince: time.Now(), spent: map[string]time.Duration{},
		}
	}
	for _, w := range p.workers {
		p.exited.Go(w.serve)
	}
	return p
}

// Workers returns the number of workers.
func (p *Pool) Workers() int { return len(p.workers) }

// Close cancels every root and waits for the workers to stop.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	for _, j := range slices.Concat(p.queued, p.running) {
		j.cancel(ErrClosed)
	}
	p.mu.Unlock()
	p.alarm.ringAll()
	p.exited.Wait()
}

// Run runs root on a worker and returns its error. Roots start in the order in which they came.
// A panic in any of the root's tiles cancels the rest, and comes back as an error with its stack.
// If ctx is cancelled, Run returns ctx.Err() as soon as none of the root's code is running.
func (p *Pool) Run(ctx context.Context, root func(*Task) error) error {
	j := &job{root: root, result: make(chan error, 1)}
	j.ctx, j.cancel = context.WithCancelCause(ctx)
	defer j.cancel(nil)
	if !p.enqueue(j) {
		return ErrClosed
	}
	err := p.await(j)
	if panicked := j.panic.Load(); panicked != nil {
		return *panicked
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if j.ctx.Err() != nil {
		return ErrClosed
	}
	return err
}

// SetPaused stops the workers between tiles, or lets them go on. A cancelled root may be waiting
// beneath another's tile on some worker's stack, so tiles do run until it has returned.
func (p *Pool) SetPaused(paused bool) {
	p.paused.Store(paused)
	p.alarm.ringAll()
}

// Idle reports whether a root would start at once, and have all the workers.
func (p *Pool) Idle() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.queued)+len(p.running) == 0 && !p.paused.Load()
}

// Stats returns the running totals of each worker.
func (p *Pool) Stats() []Stats {
	stats := make([]Stats, len(p.workers))
	for i, w := range p.workers {
		w.mu.Lock()
		w.bookTime()
		stats[i] = w.stats
		w.mu.Unlock()
	}
	return stats
}

// Stages returns the time that all workers together have spent on each stage.
func (p *Pool) Stages() map[string]time.Duration {
	total := map[string]time.Duration{}
	for _, w := range p.workers {
		w.mu.Lock()
		w.bookTime()
		for stage, spent := range w.spent {
			total[stage] += spent
		}
		w.mu.Unlock()
	}
	return total
}

func (p *Pool) enqueue(j *job) bool {
	defer p.alarm.offer(anyWork)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.bookOutside()
		j.path = maps.Clone(p.path)
		p.queued = append(p.queued, j)
	}
	return !p.closed
}

// await returns once j has run, or has been cancelled before it started.
func (p *Pool) await(j *job) error {
	select {
	case err := <-j.result:
		return err
	case <-j.ctx.Done():
	}
	if p.remove(&p.queued, j) {
		return nil
	}
	p.alarm.ringAll() // paused workers must see the cancellation
	return <-j.result
}

// remove takes j off a list and reports whether it was there.
func (p *Pool) remove(list *[]*job, j *job) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(*list, j)
	if i >= 0 {
		*list, p.emptySince = slices.Delete(*list, i, i+1), time.Now()
		if length(j.path) > length(p.path) {
			p.path = j.path
		}
	}
	return i >= 0
}

// start returns the root that is next to run, if any, and whether the pool has no more to do, ever.
func (p *Pool) start() (j *job, finished bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.paused.Load() || len(p.queued) == 0 {
		return nil, p.closed
	}
	j = p.queued[0]
	p.queued = slices.Delete(p.queued, 0, 1)
	p.running = append(p.running, j)
	p.started++
	j.order = p.started
	return j, false
}

// passOn wakes a worker for any work that is left. Each that has slept calls it, since its ring may have been for
// other work than it took.
func (p *Pool) passOn() {
	if p.alarm.armed.Load() == 0 {
		return
	}
	deepest := -1
	p.mu.Lock()
	if len(p.queued) > 0 {
		deepest = anyWork
	}
	p.mu.Unlock()
	for _, w := range p.workers {
		w.mu.Lock()
		for _, s := range w.deque {
			if s.spare() {
				deepest = max(deepest, s.loop.depth)
			}
		}
		w.mu.Unlock()
	}
	p.alarm.offer(deepest)
}

// held reports whether workers must keep from starting tiles.
func (p *Pool) held() bool {
	if !p.paused.Load() {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return !slices.ContainsFunc(p.running, func(j *job) bool { return j.ctx.Err() != nil })
}
