package build

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/internal/project/history"
	"kiln/scene"
)

// round brings baked/ up to date with one world.
type round struct {
	machine  *machine.Machine
	results  *results
	output   *output
	memo     *memo
	controls *controls
	emit     func(Event)

	world  *project.World
	chunks []*chunk
	tasks  []*task // the most urgent first
	start  time.Time
	preset Preset

	ending                    atomic.Bool // set before its last event, after which it answers for no later save
	traced, cached, published atomic.Int64
}

// newRound works out what is to be done, and tells of it. Forced chunks are traced even if they are current.
// No other round may be running.
func (w *Workspace) newRound(world *project.World, start time.Time, forced []string, preset Preset) (*round, error) {
	snapshot := world.Snapshot()
	edits, unbaked := w.memo.editsTo(snapshot)
	chunks, err := w.output.compare(world, unbaked, forced)
	if err != nil {
		return nil, err
	}
	r := &round{
		machine: w.machine, results: w.results, output: w.output, memo: w.memo, controls: &w.controls,
		emit: w.events.emit, world: world, chunks: chunks, start: start, preset: preset,
	}
	estimateMemory(chunks, w.machine.Assets)
	traced := needed(chunks)
	err = checkFit(w.machine, world, traced, w.results.cached)
	if err == nil && !r.onlyDrafts() {
		err = w.output.claim(world, chunks)
	}
	if err != nil {
		return nil, project.BadInput(err)
	}
	w.memo.planned = snapshot
	w.machine.Assets.Retain(world.Assets())
	w.machine.Cache.SetLimit(world.Config.CacheSize)
	r.tasks = r.withDrafts(r.listTasks(byUrgency(traced, edits)))
	event := planned(world, w.output.describe(chunks), edits, start)
	event.Explain = explainer(w.machine, world)
	r.emit(event)
	return r, nil
}

// byUrgency sorts chunks nearest to an edit first, or else from the middle of them all outward. Either
// way neighbours come close together, so few results wait to be stitched.
func byUrgency(chunks []*chunk, edits []history.Edit) []*chunk {
	const maxFoci = 64
	var foci []scene.Box
	for _, e := range edits {
		if len(e.Places) > 0 && len(foci) < maxFoci {
			foci = append(foci, e.Places[len(e.Places)-1])
		}
	}
	if len(foci) == 0 {
		foci = []scene.Box{scene.EmptyBox()}
		for _, c := range chunks {
			if c.Prefab == "" {
				foci[0] = foci[0].Union(c.Bounds)
			}
		}
	}
	distances := map[*chunk]float64{}
	for _, c := range chunks {
		if c.Prefab != "" {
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

func planned(world *project.World, chunks []ChunkPlan, edits []history.Edit, start time.Time) Planned {
	const maxEdits = 20
	p := Planned{
		Seconds: time.Since(start).Seconds(), Edits: history.Texts(edits, maxEdits), Chunks: chunks,
		ChunkSize: world.Stage.ChunkSize, Files: world.Files, Lights: len(world.Lights), Placements: world.Placements,
		Config: world.Config, Stage: world.Stage, Prefabs: world.Prefabs, Lighting: world.Lighting,
	}
	for _, o := range world.Objects() {
		p.Objects++
		p.Triangles += o.Triangles
	}
	return p
}

func (r *round) seconds() float64 { return time.Since(r.start).Seconds() }

func (r *round) tally() Tally {
	return Tally{r.seconds(), int(r.traced.Load()), int(r.cached.Load()), int(r.published.Load())}
}

// run does the round's work, and ends it with Idle or Stopped unless it fails or is cancelled.
func (r *round) run(ctx context.Context) error {
	progress := newProgressMeter(r.machine, r.results, r.world.SkyBytes, r.tasks)
	err := r.runTasks(ctx, progress)
	if err == nil && !r.onlyDrafts() {
		r.results.shareCached(ctx, r.world.Chunks)
	}
	r.ending.Store(true)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if r.onlyDrafts() {
		r.emit(Stopped{r.tally(), "the " + string(r.preset) + " preset does not write to baked/"})
		return nil
	}
	if err := r.output.commit(r.world, r.chunks, r.emit); err != nil {
		return err
	}
	r.machine.Cache.Trim()
	if len(r.output.only) == 0 {
		if err := r.memo.save(); err != nil {
			return err
		}
	}
	status := r.output.status(r.world, r.output.describe(r.chunks), nil)
	r.warnOfDarkness(status)
	failures, err := r.output.export(ctx, r.world, func(e Event) {
		if exported, ok := e.(Exported); ok {
			exported.Seconds = r.seconds()
			e = exported
		}
		r.emit(e)
	})
	if err == nil {
		status.Exports = failures
		r.emit(Idle{r.tally(), status})
	}
	return err
}
