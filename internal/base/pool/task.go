package pool

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// Task is the handle through which a root or a tile forks more work. It belongs to the function
// that was given it. A nil *Task is valid, and runs everything on the calling goroutine.
type Task struct {
	worker *worker
	job    *job
	depth  int   // the number of loops around it
	region *Task // the outermost that is in Isolate, of those that it was forked from

	chain chain // its own time up to since, and that of the longest tile of each of its loops
	since time.Time
}

// loop is one call of For.
type loop struct {
	job      *job
	owner    *worker
	depth    int
	region   *Task
	stage    string
	n, grain int
	body     func(t *Task, from, to int)
	spans    atomic.Int32          // how many are unfinished
	longest  atomic.Pointer[chain] // of any tile
}

// For calls body on each tile of [0, n) and returns when all are done. Tiles start at the multiples
// of grain, whatever the number of workers. Once the root is cancelled the remaining tiles are
// skipped, so check Err before using what they make.
//
// A worker never has two tiles of one loop under way, so a loop can keep scratch space by Worker.
// But while it waits here it runs tiles of other loops and roots: hold no lock that those may want, or Isolate.
func (t *Task) For(n, grain int, body func(t *Task, from, to int)) {
	grain = max(min(grain, n), 1)
	if t == nil {
		for from := 0; from < n; from += grain {
			body(nil, from, min(from+grain, n))
		}
		return
	}
	if n <= 0 {
		return
	}
	t.lap()
	l := &loop{job: t.job, owner: t.worker, depth: t.depth + 1, stage: t.worker.stage, n: n, grain: grain, body: body}
	l.region = t.region
	l.spans.Store(1)
	t.worker.drain(&span{loop: l, end: (n-1)/grain + 1})
	t.worker.join(l)
	if longest := l.longest.Load(); longest != nil {
		for _, link := range longest.links {
			t.chain.add(link.stage, link.spent)
		}
	}
	t.since = time.Now()
}

// Stage puts the time of what a task does from now on down to a name, whichever workers help with it.
func (t *Task) Stage(name string) {
	t.lap()
	t.worker.setStage(name)
}

// Err returns why the root was cancelled, or nil if it was not.
func (t *Task) Err() error { return t.Context().Err() }

// Context returns a context that ends when the root is cancelled or has returned.
func (t *Task) Context() context.Context {
	if t == nil {
		return context.Background()
	}
	return t.job.ctx
}

// Worker returns the index of the worker that runs t, which is less than Workers.
func (t *Task) Worker() int {
	if t == nil {
		return 0
	}
	return t.worker.index
}

// Workers returns the number of workers in t's pool.
func (t *Task) Workers() int {
	if t == nil {
		return 1
	}
	return t.worker.pool.Workers()
}

func (l *loop) run(t *Task, tile int) {
	defer l.job.catch()
	from := tile * l.grain
	t.chain, t.since = chain{links: t.chain.links[:0]}, time.Now()
	l.body(t, from, min(from+l.grain, l.n))
	t.lap()
	l.keepIfLongest(&t.chain)
	t.worker.setStage(l.stage)
}

func (j *job) run(w *worker) error {
	defer j.catch()
	if err := j.ctx.Err(); err != nil {
		return err
	}
	t := &Task{worker: w, job: j, since: time.Now()}
	defer func() {
		t.lap()
		for _, link := range t.chain.links {
			j.path[link.stage] += link.spent
		}
	}()
	return j.root(t)
}

// catch, deferred, keeps a job's first panic and cancels the job.
func (j *job) catch() {
	if value := recover(); value != nil {
		err := fmt.Errorf("panic: %v\n\n%s", value, debug.Stack())
		j.panic.CompareAndSwap(nil, &err)
		j.cancel(err)
	}
}
