package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"kiln/bake"
	"kiln/formats/baked"
	"kiln/scene"
	"kiln/workspace/internal/history"
)

// chunk is a job with how it stands to baked/.
type chunk struct {
	*bake.Job
	neighbours []*chunk
	prefab     *prefab     // nil for a chunk of the world
	places     []scene.Box // where it is seen in the world
	key        scene.Hash  // of all that goes into its files
	state      ChunkState
	reason     string
	memory     footprint
	wanted     bool // by --only
}

// work is about how long the chunk takes to trace, in samples of one texel.
func work(job *bake.Job) float64 {
	return float64(job.Texels())*float64(job.Settings.Samples+10) + float64(job.Triangles())
}

// publishKey covers a chunk's own job and what it is stitched to: its neighbours' jobs or, where one
// is locked, the border that it shipped.
func (w *Workspace) publishKey(c *chunk) scene.Hash {
	parts := slices.Concat(c.Key[:], c.Export[:])
	for _, n := range c.neighbours {
		key := n.Key
		if n.state == Locked {
			key = w.stamps.latest(n.ID).BorderKey()
		}
		parts = append(append(parts, key[:]...), n.ID...)
	}
	return scene.HashOf(parts)
}

// compare finds how each of the world's chunks stands to baked/, and why.
func (w *Workspace) compare(world *world, edits []history.Edit, forced []string) ([]*chunk, error) {
	if err := w.openOutput(); err != nil {
		return nil, err
	}
	world.config.Chunks.Locked = w.lockedChunks(world)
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
	held := w.hold(byID, world.config.Chunks.Locked)
	for _, c := range chunks {
		if c.key = w.publishKey(c); held[c] && c.state != Locked {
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

// hold returns the locked chunks that have files to keep, and marks those that are stale.
func (w *Workspace) hold(chunks map[string]*chunk, locked []string) map[*chunk]bool {
	held := map[*chunk]bool{}
	var doubtful []*chunk
	for _, id := range locked {
		// Files that were retouched by hand are kept too, but missing ones must be made again.
		if c, stamp := chunks[id], w.stamps.latest(id); c != nil && stamp != nil && w.output.Folder().Present(id, stamp) {
			if held[c] = true; stamp.Key != w.publishKey(c) || w.stamps.get(id) == nil {
				doubtful = append(doubtful, c)
			}
		}
	}
	for _, c := range doubtful {
		c.state = Locked
	}
	// One that was stitched to a stale locked neighbour, and locked afterwards, is current for all that.
	for _, c := range slices.DeleteFunc(doubtful, func(c *chunk) bool {
		stamp := w.stamps.get(c.ID)
		return stamp == nil || stamp.Key != w.publishKey(c)
	}) {
		c.state = Current
	}
	return held
}

func (w *Workspace) judge(c *chunk, edits []history.Edit, forced bool) {
	stamp := w.stamps.get(c.ID)
	edited := func(otherwise string) string {
		return cmp.Or(c.blame(edits), otherwise)
	}
	switch {
	case c.state == Locked && stamp == nil:
		c.reason = "its files in the output folder are changed"
	case c.state == Locked:
		c.reason = edited("it differs from what was baked")
	case forced:
		c.state, c.reason = Stale, "a rebake was asked for"
	case w.stamps.damaged[c.ID] != nil:
		c.state, c.reason = Stale, "its files in the output folder are changed or missing"
	case stamp == nil:
		c.state, c.reason = Stale, "it is not baked yet"
	case stamp.Job != c.Key:
		c.state, c.reason = Stale, edited("it differs from what was baked")
	case stamp.Key != c.key:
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
		return c.state == Locked || !c.due() && !slices.ContainsFunc(c.neighbours, (*chunk).due)
	})
}

func (w *Workspace) describe(world *world, chunks []*chunk, edits []history.Edit, start time.Time) Planned {
	const mostEdits = 20
	p := Planned{
		Seconds: time.Since(start).Seconds(), Edits: history.Texts(edits, mostEdits), Chunks: []ChunkPlan{}, ChunkSize: world.config.Chunks.Size,
		Files: world.files, Lights: len(world.lights), Config: world.config, Cameras: world.cameras,
		stage: new(world.stage()),
	}
	objects := slices.Clone(world.objects)
	for _, prefab := range world.prefabs {
		objects = append(objects, prefab.file.objects...)
	}
	for _, o := range objects {
		p.Objects, p.Triangles = p.Objects+1, p.Triangles+o.Triangles
	}
	p.prefabs, p.Placements = world.listing()
	for _, c := range chunks {
		plan := ChunkPlan{
			ID: c.ID, State: c.state, Reason: c.reason, Bounds: c.Bounds, Guard: c.Bounds.Grow(c.Settings.GuardBand), Context: c.Rings,
			Objects: len(c.Own()), Triangles: c.Triangles(), Lights: len(c.Lights), Texels: c.Texels(), Memory: c.memory.peak(),
		}
		if c.prefab != nil {
			plan.Prefab = c.prefab.name
		}
		if stamp := w.stamps.get(c.ID); stamp != nil {
			plan.Measures = &stamp.Measures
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
	Warnings []string            `json:"warnings"`
	Pages    map[string][][2]int `json:"pages"`    // the width and height of each chunk's pages
	Estimate float64             `json:"estimate"` // seconds to bring baked/ up to date
	Budget   int64               `json:"budget"`   // bytes
	// Manifest says why manifest.json is stale, if it is and no chunk is.
	Manifest string `json:"manifest,omitempty"`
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
	if !slices.ContainsFunc(chunks, (*chunk).due) {
		forecast.Manifest = world.staleManifest(w.output.Folder())
	}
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
		if forecast.Pages[c.ID], err = w.baker.PageSizes(c.Job); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
	}
	return forecast, nil
}
