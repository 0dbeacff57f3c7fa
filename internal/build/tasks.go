package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"kiln/bake"
	"kiln/formats/baked"
	"kiln/internal/base/pool"

	"github.com/go-gl/mathgl/mgl64"
)

// task is one step for one chunk.
type task struct {
	run     func(context.Context, *task) error
	memory  int64
	waiting int // how many tasks must end before it starts
	next    []*task

	// What progress shows of it.
	chunk  *chunk
	traces bool
	stage  string  // while it runs, if its meter has none
	work   float64 // zero if it is quick
	meter  bake.Meter

	slow     bool                    // whether it traces texels
	portable bool                    // whether it may go to the cluster
	recall   context.CancelCauseFunc // set while it is there
}

// listTasks makes the round's tasks, given the chunks whose light is needed. A chunk is published
// once it and its neighbours are traced, and measured once they are all published.
func (r *round) listTasks(traced []*chunk) []*task {
	var traces, publishes, measures []*task
	tracing, publishing := map[*chunk]*task{}, map[*chunk]*task{}
	afterAll := func(earlier map[*chunk]*task, t *task) *task {
		t.after(earlier[t.chunk])
		for _, n := range t.chunk.neighbours {
			t.after(earlier[n])
		}
		return t
	}
	for _, c := range traced {
		tracing[c] = r.traceTask(c)
		traces = append(traces, tracing[c])
	}
	for _, c := range traced {
		if c.due() {
			publishing[c] = afterAll(tracing, &task{
				run: r.publish, memory: c.memory.publishing(), chunk: c, stage: "stitch", work: float64(c.Texels()),
			})
			publishes = append(publishes, publishing[c])
		}
	}
	for _, c := range r.chunks {
		measure := afterAll(publishing, &task{run: r.measure, chunk: c})
		if c.state != Locked && (measure.waiting > 0 || r.output.borderIsStale(c)) {
			measures = append(measures, measure)
		}
	}
	return slices.Concat(measures, publishes, traces)
}

func (r *round) traceTask(c *chunk) *task {
	t := &task{run: r.trace, chunk: c, traces: true}
	if c.forced {
		r.results.forget(c.Job)
	}
	if !r.results.cached(c.Job) {
		t.work, t.memory = r.results.workLeft(c.Job), c.memory.tracing()
		t.slow = !r.results.hasLight(c.Job)
		t.portable = t.slow && r.results.remote != nil
	}
	return t
}

func (r *round) trace(ctx context.Context, t *task) error {
	c := t.chunk
	if c.forced {
		r.results.forgetShared(ctx, c.Job)
	}
	_, traced, err := r.light(ctx, c, &t.meter, t.recall != nil)
	if err == nil && !traced && c.state == Stale {
		r.cached.Add(1)
		r.emit(Cached{c.ID, c.reason, r.seconds()})
	}
	return err
}

// light returns a chunk's result, and tells of it if it had to be traced.
func (r *round) light(ctx context.Context, c *chunk, meter *bake.Meter, onWorker bool) (*bake.Raw, bool, error) {
	start := time.Now()
	raw, by, err := r.results.get(ctx, c.Job, meter, onWorker)
	if err != nil || by == nil {
		return raw, false, err
	}
	reason := c.reason
	if c.state != Stale {
		reason = "its light is needed for stitching, and is not in the cache"
	}
	r.traced.Add(1)
	r.emit(Baked{c.ID, reason, r.seconds(), time.Since(start).Seconds(), by.Rays, by.Machine})
	return raw, true, nil
}

// publish stitches a chunk to its neighbours, and writes its files.
func (r *round) publish(ctx context.Context, t *task) error {
	c := t.chunk
	raws := map[*chunk]*bake.Raw{}
	for _, one := range append([]*chunk{c}, c.neighbours...) {
		if one.fixed {
			continue
		}
		raw, _, err := r.light(ctx, one, new(bake.Meter), false)
		if err != nil {
			return err
		}
		raws[one] = raw
	}
	done := make([]*bake.Finished, c.Scenarios())
	for scenario := range done {
		var err error
		if done[scenario], err = r.finish(ctx, c, raws, scenario); err != nil {
			return err
		}
		done[scenario].DimEmitters(c.Job, scenario)
	}
	return r.write(ctx, c, done)
}

func (r *round) write(ctx context.Context, c *chunk, done []*bake.Finished) error {
	write := func(t *pool.Task) error {
		stamp, err := r.output.publish(t, c, done, r.machine.Assets.Export)
		if err == nil {
			r.published.Add(1)
			r.emit(Published{c.ID, r.seconds()})
			r.emit(measured(c.ID, stamp, false))
		}
		return err
	}
	return r.machine.Baker.Do(ctx, "write", func(t *pool.Task) (err error) {
		if r.preview == nil {
			return write(t)
		}
		// The preview holds the chunk's lock meanwhile.
		t.Isolate(func() { err = r.preview.Publish(c.ID, c.Bounds, func() error { return write(t) }) })
		return err
	})
}

// finish stitches a chunk to its neighbours in one scenario.
func (r *round) finish(ctx context.Context, c *chunk, raws map[*chunk]*bake.Raw, scenario int) (*bake.Finished, error) {
	own, err := raws[c].In(scenario)
	neighbours := make([]bake.Neighbour, len(c.neighbours))
	for i := 0; i < len(neighbours) && err == nil; i++ {
		n := c.neighbours[i]
		neighbours[i].Job = n.Job
		if n.fixed {
			neighbours[i].Border, err = r.output.border(n.ID, scenario)
		} else {
			neighbours[i].Raw, err = raws[n].In(scenario)
		}
	}
	if err != nil {
		return nil, err
	}
	return r.machine.Baker.Finish(ctx, c.Job, own, neighbours)
}

func (r *round) measure(ctx context.Context, t *task) error {
	if !r.output.borderIsStale(t.chunk) {
		return nil
	}
	return r.machine.Baker.Do(ctx, "measure", func(*pool.Task) error {
		stamp, err := r.output.measure(t.chunk)
		if err == nil {
			r.emit(measured(t.chunk.ID, stamp, true))
		}
		return err
	})
}

func measured(id string, stamp *baked.Stamp, complete bool) Measured {
	m := &stamp.Measures
	return Measured{
		id, m.Texels, m.Seams.Border.Shipped, m.Seams.Joint.Shipped, m.Noise, m.Memory, complete, m, stamp.Scenarios,
	}
}

// runTasks runs the tasks, here and on the cluster, until all have ended or one fails.
func (r *round) runTasks(ctx context.Context, progress *progressMeter) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	type outcome struct {
		task *task
		err  error
	}
	outcomes := make(chan outcome)
	run := func(ctx context.Context, t *task) { outcomes <- outcome{t, t.run(ctx, t)} }
	budget := r.machine.Budget
	s := &scheduler{threads: budget.Threads, memory: budget.Jobs - r.world.SkyBytes, queue: slices.Clone(r.tasks)}
	offloaded := &offload{remote: r.results.remote, scheduler: s}
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	report := func() {
		paused, _ := r.controls.state()
		r.emit(progress.read(r.seconds(), paused, s, offloaded))
	}
	var previewing chan struct{} // until it is closed, the preview has the cores before any slow trace
	if r.preview != nil {
		previewing = r.preview.Done
	}
	allowed := func() func(*task) bool {
		here := offloaded.allowedHere()
		return func(t *task) bool { return here(t) && (previewing == nil || !t.slow) }
	}
	var focus *mgl64.Vec3
	for {
		if r.live != nil && r.live.Focus() != focus {
			focus = r.live.Focus()
			sortByDistance(s.queue, *focus)
		}
		paused, preferred := r.controls.state()
		s.priority = preferring(preferred)
		offloaded.update()
		if ctx.Err() == nil {
			for t := s.start(allowed()); t != nil; t = s.start(allowed()) {
				go run(ctx, t)
			}
			if !paused {
				offloaded.balance(ctx, run)
			}
		}
		if len(s.running)+len(offloaded.tasks) == 0 && (previewing == nil || !r.liveOnly) &&
			(len(s.queue) == 0 || ctx.Err() != nil) {
			if len(r.tasks) > 0 && ctx.Err() == nil {
				report()
			}
			return context.Cause(ctx)
		}
		select {
		case <-previewing:
			previewing = nil
		case <-ticker.C:
			r.results.remote.tellMachines()
			report()
		case o := <-outcomes:
			t := o.task
			offloaded.end(t)
			if errors.Is(o.err, errTraceHere) {
				t.portable = false
				s.giveBack(t)
				continue
			}
			s.end(t)
			progress.finished(t)
			t.meter = bake.Meter{} // a task lasts the whole round, and must keep nothing of its job alive
			if o.err != nil {
				cancel(fmt.Errorf("chunk %s: %w", t.chunk.ID, o.err))
			}
		}
	}
}

// sortByDistance has the chunks nearest to a focus traced first. Prefabs, and what follows tracing, stay before them.
func sortByDistance(queue []*task, focus mgl64.Vec3) {
	distance := func(t *task) float64 {
		if !t.traces || t.chunk.Prefab != "" {
			return -1
		}
		to := focus.Sub(t.chunk.Bounds.Center())
		return math.Hypot(to[0], to[2])
	}
	slices.SortStableFunc(queue, func(a, b *task) int { return cmp.Compare(distance(a), distance(b)) })
}

// preferring returns a priority that puts one chunk first, and then the neighbours that it is stitched to.
func preferring(id string) func(*task) int {
	return func(t *task) int {
		switch {
		case id == "" || t.chunk.ID == id:
			return 0
		case slices.Contains(t.chunk.Neighbours, id):
			return 1
		}
		return 2
	}
}
