package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/build/internal/history"
	"kiln/scene"
)

// chunk is a job with how it stands to baked/.
type chunk struct {
	*plan.Job
	neighbours []*chunk
	prefab     *prefab     // nil for a chunk of the world
	places     []scene.Box // where it is seen in the world
	key        scene.Hash  // of all that goes into its files
	state      ChunkState
	reason     string
	memory     footprint
	wanted     bool // by --only
	// Fixed is set for a locked chunk whose light is not its job's, so that its neighbours must come to it.
	fixed bool
	fault error // why its retouched files cannot be used
}

// work is about how long the chunk takes to trace, in samples of one texel.
func work(job *plan.Job) float64 {
	return float64(job.Texels())*float64(job.Settings.Trace.Samples+10) + float64(job.Triangles())
}

// publishKey covers a chunk's own job and what it is stitched to: its neighbours' jobs or, where one
// is fixed, the border that it shipped.
func (w *Workspace) publishKey(c *chunk) scene.Hash {
	parts := fmt.Append(slices.Concat(c.Key[:], c.Export[:]), effortOf(c.Job))
	for _, n := range c.neighbours {
		key := n.Key
		if n.fixed {
			key = w.output.Condition(n.ID).BorderKey
		}
		parts = append(append(parts, key[:]...), n.ID...)
	}
	return scene.HashOf(parts)
}

func effortOf(job *plan.Job) baked.Settings {
	s := &job.Settings
	return baked.Settings{TexelsPerMeter: s.Lightmap.TexelsPerMeter, Samples: s.Trace.Samples, Bounces: s.Trace.Bounces, Denoise: string(s.Trace.Denoise)}
}

// compare finds how each of the world's chunks stands to baked/, and why.
func (w *Workspace) compare(world *world, edits []history.Edit, forced []string) ([]*chunk, error) {
	if err := w.output.Read(world.chunkIDs(), w.options.Threads); err != nil {
		return nil, &InputError{err}
	}
	chunks, byID := make([]*chunk, len(world.jobs)), map[string]*chunk{}
	for i, job := range world.jobs {
		chunks[i] = &chunk{Job: job}
		chunks[i].memory = w.footprintOf(job)
		byID[job.ID] = chunks[i]
		if !baked.IsPrefab(job.ID) {
			chunks[i].places = []scene.Box{job.Bounds}
		}
	}
	for _, p := range world.prefabs {
		if c := byID[p.id]; c != nil {
			c.prefab = p
		}
	}
	for _, p := range world.copies {
		if c := byID[p.id]; c != nil {
			c.places = append(c.places, p.box())
		}
	}
	for _, c := range chunks {
		for _, id := range c.Neighbours {
			c.neighbours = append(c.neighbours, byID[id])
		}
	}
	held := w.hold(chunks, world.config)
	for _, c := range chunks {
		c.key = w.publishKey(c)
		if held[c] && c.state != Locked {
			c.state = Current
		} else {
			w.judge(c, edits, slices.Contains(forced, c.ID))
		}
	}
	if err := choose(chunks, w.options.Only); err != nil {
		return nil, &InputError{err}
	}
	return chunks, nil
}

// locked reports whether a chunk is locked, and has all its files to keep.
func (w *Workspace) locked(id string, settings *config.Config) bool {
	files := w.output.Condition(id)
	return files.Complete() && settings.Locks(id, files.Stamp.Measures.Objects)
}

// hold returns the locked chunks, and marks those that are stale or retouched.
func (w *Workspace) hold(chunks []*chunk, settings *config.Config) map[*chunk]bool {
	held := map[*chunk]bool{}
	isCurrent := func(c *chunk) bool { return c.fault == nil && w.output.Condition(c.ID).Stamp.Key == w.publishKey(c) }
	var doubtful []*chunk
	for _, c := range chunks {
		if !w.locked(c.ID, settings) {
			continue
		}
		held[c] = true
		if !w.output.Condition(c.ID).Intact() {
			_, _, c.fault = w.output.Folder().Chunk(c.ID)
		}
		if !isCurrent(c) {
			doubtful = append(doubtful, c)
		}
	}
	for c := range held {
		c.fixed = slices.Contains(doubtful, c) || !w.output.Condition(c.ID).Intact()
	}
	// One that was stitched to a fixed neighbour, and locked afterwards, is current for all that.
	for _, c := range slices.DeleteFunc(slices.Clone(doubtful), isCurrent) {
		c.state = Locked
	}
	for _, c := range doubtful {
		c.fixed = c.state == Locked || !w.output.Condition(c.ID).Intact()
	}
	return held
}

func (w *Workspace) judge(c *chunk, edits []history.Edit, forced bool) {
	files := w.output.Condition(c.ID)
	edited := func(otherwise string) string {
		return cmp.Or(c.blame(edits), otherwise)
	}
	switch {
	case c.fault != nil:
		c.reason = c.fault.Error()
	case c.state == Locked:
		c.reason = edited("it differs from what was baked")
	case forced:
		c.state, c.reason = Stale, "a rebake was asked for"
	case len(files.Changed) > 0:
		c.state, c.reason = Stale, files.Changed[0]+" is not as Kiln wrote it"
	case len(files.Lost) > 0:
		c.state, c.reason = Stale, files.Lost[0]+" is missing, or from a bake that did not finish"
	case files.Stamp == nil:
		c.state, c.reason = Stale, "it is not baked yet"
	case files.Stamp.Job != c.Key:
		c.state, c.reason = Stale, edited("it differs from what was baked")
	case files.Stamp.Key != c.key:
		c.state, c.reason = Restitch, edited("a neighbour, a name or an exported material has changed")
	default:
		c.state = Current
	}
}

// blame names the edit that is the likeliest to have made the chunk stale.
func (c *chunk) blame(edits []history.Edit) string {
	if c.prefab == nil {
		return history.Reason(edits, c.Bounds, c.Rings)
	}
	own := slices.DeleteFunc(slices.Clone(edits), func(e history.Edit) bool { return e.File != c.prefab.path })
	if len(own) > 0 {
		edits = own
	}
	site := c.Bounds
	if len(c.places) > 0 {
		site = c.places[0]
	}
	return history.Reason(edits, site, site)
}

// due reports whether the chunk's files are to be written in this round.
func (c *chunk) due() bool { return c.wanted && (c.state == Stale || c.state == Restitch) }

// needed returns the chunks whose light it takes to write the due ones: those, and their neighbours.
func needed(chunks []*chunk) []*chunk {
	return slices.DeleteFunc(slices.Clone(chunks), func(c *chunk) bool {
		return c.fixed || !c.due() && !slices.ContainsFunc(c.neighbours, (*chunk).due)
	})
}

func (w *Workspace) describe(world *world, chunks []*chunk, edits []history.Edit, start time.Time) Planned {
	const mostEdits = 20
	p := Planned{
		Seconds: time.Since(start).Seconds(), Edits: history.Texts(edits, mostEdits), Chunks: []ChunkPlan{}, ChunkSize: world.config.Chunks.Size,
		Files: world.files, Lights: len(world.lights), Config: world.config, Cameras: world.cameras,
		Stage: world.stage(),
	}
	objects := slices.Clone(world.objects)
	for _, prefab := range world.prefabs {
		objects = append(objects, prefab.file.objects...)
	}
	for _, o := range objects {
		p.Objects, p.Triangles = p.Objects+1, p.Triangles+o.Triangles
	}
	p.Prefabs, p.Placements = world.listing()
	for _, c := range chunks {
		plan := ChunkPlan{
			ID: c.ID, State: c.state, Reason: c.reason, Bounds: c.Bounds, Guard: c.Bounds.Grow(c.Settings.Chunks.GuardBand), Context: c.Rings,
			Objects: len(c.Exported()), Triangles: c.Triangles(), Lights: len(c.Lights), Texels: c.Texels(), Memory: c.memory.peak(),
		}
		if c.prefab != nil {
			plan.Prefab = c.prefab.name
		}
		if files := w.output.Condition(c.ID); files.Complete() {
			plan.Measures, plan.Baked = &files.Stamp.Measures, files.Stamp.Settings
		}
		p.Chunks = append(p.Chunks, plan)
	}
	return p
}

// editsSince returns what differs from an earlier world, if there is one.
func editsSince(before, now *history.Snapshot) []history.Edit {
	if before == nil {
		return nil
	}
	return history.Compare(before, now)
}

// Forecast is what a bake would do.
type Forecast struct {
	Planned
	Standing Standing            `json:"-"`
	Warnings []string            `json:"warnings"`
	Pages    map[string][][2]int `json:"pages"`    // the width and height of each chunk's pages
	Estimate float64             `json:"estimate"` // seconds to bring baked/ up to date
	Budget   int64               `json:"budget"`   // bytes
}

// The work a second that one thread is taken to do, until a bake of the project has shown better.
const usualPace = 5e6

// Plan reads a project and says what a bake would do, without taking its lock. Pages and Estimate
// are filled in only if estimate is set, since they take unwrapping every mesh.
func Plan(ctx context.Context, o Options, estimate bool) (forecast *Forecast, err error) {
	w, err := newWorkspace(o)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	start := time.Now()
	world, err := w.load(ctx)
	if err != nil {
		return nil, err
	}
	var edits []history.Edit
	last, found := w.readMemo()
	if found {
		edits = history.Compare(&last.World, world.snapshot())
	}
	chunks, err := w.compare(world, edits, nil)
	if err != nil {
		return nil, err
	}
	traced := slices.DeleteFunc(needed(chunks), func(c *chunk) bool { return w.cache.Has(c.Key) })
	chunks = slices.DeleteFunc(chunks, func(c *chunk) bool { return !c.wanted })
	forecast = &Forecast{Planned: w.describe(world, chunks, edits, start), Warnings: summarize(world.warnings), Budget: w.budget.total}
	forecast.Standing = w.standing(world, forecast.Chunks, w.reviewExports(world))
	if !estimate {
		return forecast, nil
	}
	if last.Pace == 0 {
		last.Pace = usualPace
	}
	for _, c := range traced {
		forecast.Estimate += work(c.Job) / (last.Pace * float64(w.options.Threads))
	}
	if err := w.checkFit(world, traced); err != nil {
		forecast.Warnings = append(forecast.Warnings, err.Error())
	}
	forecast.Pages = map[string][][2]int{}
	for _, c := range chunks {
		forecast.Pages[c.ID], err = w.baker.PageSizes(c.Job)
		if err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
	}
	return forecast, nil
}
