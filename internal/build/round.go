package build

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"kiln/internal/build/live"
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

	start time.Time

	// These are set only in a watch.
	live     *live.Folder
	shown    *project.World // by the preview
	preview  *live.Preview
	liveOnly bool // whether to leave baked/ as it is

	world  *project.World
	chunks []*chunk
	tasks  []*task // the most urgent first

	silenced, announced, concluded bool // guarded by the emitter

	ending                    atomic.Bool // set before its last event, after which it answers for no later save
	traced, cached, published atomic.Int64
	firstLight                atomic.Int64 // a time.Duration from the start
}

func (w *Workspace) newRound(start time.Time) *round {
	r := &round{
		machine: w.machine, results: w.results, output: w.output, memo: w.memo, controls: &w.controls, start: start,
	}
	r.emit = func(e Event) { w.events.emitFor(r, e) }
	return r
}

// prepare works out what is to be done for a planned world, and tells of it. Forced chunks are traced even if they
// are current. No other round may be running.
func (r *round) prepare(world *project.World, forced []string) (err error) {
	snapshot := world.Snapshot()
	edits, unbaked := r.memo.editsTo(snapshot)
	r.world = world
	if r.chunks, err = r.output.compare(world, unbaked, forced); err != nil {
		return err
	}
	r.liveOnly = r.liveOnly && slices.ContainsFunc(r.chunks, (*chunk).due)
	estimateMemory(r.chunks, r.machine.Assets)
	traced := needed(r.chunks)
	err = checkFit(r.machine, world, traced, r.results.cached)
	if err == nil && !r.liveOnly {
		err = r.output.claim(world, r.chunks)
	}
	if err != nil {
		return project.BadInput(err)
	}
	r.machine.Cache.SetLimit(world.Config.CacheSize)
	if !r.liveOnly {
		r.tasks = r.listTasks(byUrgency(traced, edits))
	}
	event := planned(world, r.output.describe(r.chunks), edits, r.start)
	event.Explain = explainer(r.machine, world)
	r.emit(event)
	if r.announced { // or else the next round tells of these edits too
		r.memo.planned = snapshot
	}
	return nil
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
	first := time.Duration(r.firstLight.Load()).Seconds()
	return Tally{r.seconds(), first, int(r.traced.Load()), int(r.cached.Load()), int(r.published.Load())}
}

// run does the round's work, and ends it with Idle or Stopped unless it fails or is cancelled.
func (r *round) run(ctx context.Context) error {
	progress := newProgressMeter(r.machine, r.results, r.live, r.world.SkyBytes, r.tasks)
	err := r.runTasks(ctx, progress)
	if err == nil && !r.liveOnly {
		r.results.shareCached(ctx, r.world.Chunks)
	}
	r.ending.Store(true)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if r.liveOnly {
		r.emit(Stopped{r.tally(), "only live light was asked for"})
		return nil
	}
	if err := r.output.commit(r.world, r.chunks, r.emit); err != nil {
		return err
	}
	if r.preview != nil {
		r.preview.Settle()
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
