package build

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"kiln/internal/build/internal/history"
	"kiln/scene"
)

type roundOptions struct {
	preset Preset
	drafts bool     // whether to draft chunks before tracing them
	forced []string // chunks to trace even if they are current
}

// round brings baked/ up to date with one world.
type round struct {
	*Workspace
	roundOptions
	world    *world
	snapshot *history.Snapshot
	chunks   []*chunk
	tasks    []*task // the most urgent first
	start    time.Time
	emit     func(Event)

	ending atomic.Bool // set before its last event, after which it answers for no later save

	mu    sync.Mutex
	tally Tally
	work  float64 // of the chunks that were traced
}

// newRound works out what is to be done, and tells of it. No other round may be running.
func (w *Workspace) newRound(world *world, start time.Time, o roundOptions, emit func(Event)) (*round, error) {
	r := &round{Workspace: w, roundOptions: o, world: world, snapshot: world.snapshot(), start: start, emit: emit}
	if last, found := w.readMemo(); found && w.planned == nil {
		w.planned, w.settled = &last.World, &last.World
	}
	fresh := editsSince(w.planned, r.snapshot)
	reasons := fresh
	if w.settled != w.planned {
		reasons = editsSince(w.settled, r.snapshot)
	}
	var err error
	if r.chunks, err = w.compare(world, reasons, o.forced); err != nil {
		return nil, err
	}
	traced := needed(r.chunks)
	if err := w.checkFit(world, traced); err != nil {
		return nil, &InputError{err}
	}
	w.output.SetStage(world.stage())
	w.output.SetPrefabs(world.listing())
	if err := r.checkOutput(); err != nil {
		return nil, &InputError{err}
	}
	w.planned = r.snapshot
	w.assets.Retain(world.assets())
	r.listTasks(byUrgency(traced, fresh))
	emit(w.describe(world, r.chunks, fresh, start))
	return r, nil
}

// byUrgency sorts chunks nearest to an edit first, or else from the middle of them all outward. Either
// way neighbours come close together, so few results wait to be stitched.
func byUrgency(chunks []*chunk, edits []history.Edit) []*chunk {
	const mostFoci = 64
	var foci []scene.Box
	for _, e := range edits {
		if len(e.Places) > 0 && len(foci) < mostFoci {
			foci = append(foci, e.Places[len(e.Places)-1])
		}
	}
	if len(foci) == 0 {
		foci = []scene.Box{scene.EmptyBox()}
		for _, c := range chunks {
			if c.prefab == nil {
				foci[0] = foci[0].Union(c.Bounds)
			}
		}
	}
	distances := map[*chunk]float64{}
	for _, c := range chunks {
		if c.prefab != nil {
			continue // first, since it may be seen anywhere
		}
		distances[c] = math.Inf(1)
		for _, focus := range foci {
			to := focus.Center().Sub(c.Bounds.Center())
			distances[c] = min(distances[c], math.Hypot(to[0], to[2]))
		}
	}
	slices.SortStableFunc(chunks, func(a, b *chunk) int { return cmp.Compare(distances[a], distances[b]) })
	return chunks
}

// listTasks makes the round's tasks, given the chunks whose light is needed. A chunk is published
// once it and its neighbours are traced, and measured once they are all published.
func (r *round) listTasks(traced []*chunk) {
	var drafts, traces, publishes, measures []*task
	tracing, publishing := map[*chunk]*task{}, map[*chunk]*task{}
	for _, c := range traced {
		forced := c.state == Stale && slices.Contains(r.forced, c.ID)
		if forced {
			r.cache.Delete(c.Key)
			r.raws.Retain(func(key scene.Hash) bool { return key != c.Key })
		}
		cached := r.cache.Has(c.Key)
		if c.state == Stale && c.wanted && (r.preset != Production || r.drafts && !cached) {
			drafts = append(drafts, r.draftTask(c))
		}
		tracing[c] = r.traceTask(c, cached)
		traces = append(traces, tracing[c])
	}
	if r.preset != Production {
		r.tasks = drafts
		return
	}
	for _, c := range traced {
		if c.due() {
			publishing[c] = r.publishTask(c).after(tracing, c)
			publishes = append(publishes, publishing[c])
		}
	}
	for _, c := range r.chunks {
		if measure := r.measureTask(c).after(publishing, c); c.state != Locked && (measure.waiting > 0 || r.borderIsStale(c)) {
			measures = append(measures, measure)
		}
	}
	r.tasks = slices.Concat(drafts, measures, publishes, traces)
}

func (r *round) seconds() float64 { return time.Since(r.start).Seconds() }

func (r *round) count(counter *int, work float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*counter++
	r.work += work
}

func (r *round) result() Tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tally.Seconds = r.seconds()
	return r.tally
}

// run does the round's work, and ends it with Idle or Stopped unless it fails or is cancelled.
func (r *round) run(ctx context.Context) error {
	busy, err := r.schedule(ctx)
	r.ending.Store(true)
	if err != nil {
		return err
	}
	if r.preset != Production && slices.ContainsFunc(r.chunks, (*chunk).due) {
		r.emit(Stopped{r.result(), "the " + string(r.preset) + " preset does not write to baked/"})
		return nil
	}
	if err := r.settle(busy); err != nil {
		return err
	}
	failures, err := r.export(ctx)
	if err != nil {
		return err
	}
	for _, c := range r.chunks {
		if c.due() {
			c.state, c.reason = Current, ""
		}
	}
	r.emit(Idle{r.result(), r.standing(r.world, r.describe(r.world, r.chunks, nil, r.start).Chunks, failures)})
	return nil
}

// settle removes what the world no longer has, and notes what baked/ is now current with.
func (r *round) settle(busy time.Duration) error {
	if len(r.chunks)+len(r.output.Folder().Entries()) == 0 {
		return nil // an empty folder gets no output
	}
	kept, err := r.output.Settle(r.entries())
	if err != nil {
		return err
	}
	r.warn(kept)
	r.cache.Trim(r.world.config.CacheSize)
	if len(r.options.Only) > 0 {
		return nil
	}
	last, _ := r.readMemo()
	r.settled = r.snapshot
	if r.work > 0 {
		last.Pace = r.work / max(busy.Seconds(), 1e-3)
	}
	last.World = *r.snapshot
	return r.writeMemo(last)
}

// cancelled reports whether an error says no more than that a context has ended.
func cancelled(err error) bool { return errors.Is(err, context.Canceled) }
