// Package state folds the workspace's events into what the panes show.
package state

import (
	"cmp"
	"slices"
	"time"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/report"
	"kiln/scene"
)

// World is the project as its events have told it.
type World struct {
	Plan   *build.Planned // nil until the scenes have been read
	Config *config.Config
	Chunks []*Chunk // in the order of ByPlace
	Bounds scene.Box
	// Scenario is the one whose figures the chunks have, or "" if there are none.
	Scenario string

	Progress build.Progress
	Samples  []build.Progress // oldest first
	Machines build.Machines
	Rounds   []*Round // oldest first
	Log      []Entry
	Failure  string // why the last round failed, until the scenes are read again

	// These count changes, so that a pane knows when to make its rows again.
	Events, Figures, Logged int

	// Verdict is that of the last round, if it finished and nothing has happened since.
	Verdict *report.Verdict

	flipped     bool
	finalStatus *build.BakeStatus
	byID        map[string]*Chunk
	previewed   map[string]bool // the chunks whose live light is newer than their files
	active      []*Chunk
}

// New returns a world whose first round began at a given time.
func New(start time.Time) *World {
	return &World{
		Config: config.Default(), Bounds: scene.EmptyBox(), Rounds: []*Round{{At: start, First: true}},
		previewed: map[string]bool{},
	}
}

// Chunk returns the chunk with an ID, or nil.
func (w *World) Chunk(id string) *Chunk { return w.byID[id] }

// Round returns the newest round.
func (w *World) Round() *Round { return w.Rounds[len(w.Rounds)-1] }

// Busy reports whether a round is under way.
func (w *World) Busy() bool { return w.Round().Outcome == "" }

// Reading reports whether the round under way has no plan yet.
func (w *World) Reading() bool { return w.Busy() && !w.Round().planned }

// Count returns the number of chunks that have each status.
func (w *World) Count() (counts [Current + 1]int) {
	for _, c := range w.Chunks {
		counts[c.Status()]++
	}
	return counts
}

// Plans returns the chunks as a plan made now would list them, in the scenario that is shown.
func (w *World) Plans() []build.ChunkPlan {
	plans := make([]build.ChunkPlan, len(w.Chunks))
	for i, c := range w.Chunks {
		plans[i] = c.ChunkPlan
	}
	return plans
}

// BakeStatus returns what the verdict is made from. Until a round has ended, the exports are not known to be current.
func (w *World) BakeStatus() build.BakeStatus {
	if w.finalStatus != nil {
		return *w.finalStatus
	}
	s := build.BakeStatus{Config: w.Config, Fault: w.Failure}
	for _, c := range w.Chunks {
		s.Chunks = append(s.Chunks, c.whole())
	}
	if !slices.ContainsFunc(s.Chunks, func(c build.ChunkPlan) bool { return c.State != build.Current }) {
		s.Manifest = "the last round has not finished"
	}
	return s
}

// Flip gives the chunks their figures from before the last rebake, or their own again.
func (w *World) Flip(before bool) {
	if before == w.flipped {
		return
	}
	w.flipped = before
	w.Events++
	w.Figures++
	for _, c := range w.Chunks {
		c.figures, c.other = c.other, c.figures
		c.review(w)
	}
}

// ShowScenario gives the chunks the figures of the scenario of a name, or of the first if there is none of it.
func (w *World) ShowScenario(name string) {
	if names := w.Config.ScenarioNames(); !slices.Contains(names, name) {
		name = append(names, "")[0]
	}
	if name == w.Scenario {
		return
	}
	w.Scenario = name
	w.Events++
	w.Figures++
	for _, c := range w.Chunks {
		c.review(w)
	}
}

// Apply takes in an event that came at a given time.
func (w *World) Apply(event build.Event, at time.Time) {
	if w.flipped {
		w.Flip(false)
		defer w.Flip(true)
	}
	w.Events++
	switch e := event.(type) {
	case build.Changed:
		w.begin(e.At).Files = e.Files
		w.Logf(at, Notable, "%s saved", plain.List(e.Files, 3))
	case build.Planned:
		w.plan(e, at)
	case build.Progress:
		w.progress(e)
		w.Samples = keepLast(w.Samples, e, keptSamples)
	case build.Exported:
		w.Logf(at, Routine, "%s exported in %s: %s on a GPU",
			e.Profile, plain.Seconds(e.Seconds), plain.Bytes(e.Memory))
		for _, failure := range e.Failures {
			w.Logf(at, Failure, "%s: %s", e.Profile, failure)
		}
	case build.Live:
		w.live(e)
	case build.Baked:
		w.traced(e.Chunk, "traced").Took = e.Took
		if e.Machine == "" {
			w.Logf(at, Routine, "%s baked in %s", e.Chunk, plain.Seconds(e.Took))
		} else {
			w.Logf(at, Routine, "%s baked by %s in %s", e.Chunk, e.Machine, plain.Seconds(e.Took))
		}
	case build.Machines:
		w.Machines = e
	case build.Cached:
		w.traced(e.Chunk, "cache")
		w.Round().Cached++
		w.Logf(at, Routine, "%s came from the cache", e.Chunk)
	case build.Published:
		w.published(e)
	case build.Measured:
		c := w.chunk(e.Chunk)
		c.figures = figures{e.Measures, e.Scenarios}
		c.review(w)
		w.Figures++
	case build.Warning:
		w.Logf(at, Caution, "%s", e.Message)
	case build.Failed:
		w.Failure = e.Message
		w.end(at, "failed", Failure, e.Message)
		w.Logf(at, Failure, "%s", e.Message)
	case build.Stopped:
		w.end(at, "stopped", Caution, "Stopped: "+e.Reason)
		w.Logf(at, Caution, "%s", w.Round().Problem)
	case build.Idle:
		w.end(at, "done", Success, "")
		w.Round().Final = e.Seconds
		w.finalStatus, w.Verdict = &e.BakeStatus, report.Review(e.BakeStatus)
		w.adopt(e.BakeStatus)
		w.Logf(at, Success, "%s", tallyText(e.Tally))
	}
}

// adopt takes the figures that a round ended with, which have the problems of the whole world.
func (w *World) adopt(s build.BakeStatus) {
	for _, plan := range s.Chunks {
		if plan.State == build.Current && plan.Measures != nil {
			c := w.chunk(plan.ID)
			c.figures = figuresOf(plan)
			c.review(w)
		}
	}
	w.Figures++
}

// begin starts a round, cutting short one that is under way.
func (w *World) begin(at time.Time) *Round {
	if w.Busy() {
		w.Round().Outcome = "overtaken"
	}
	w.finalStatus, w.Verdict = nil, nil
	w.Rounds = keepLast(w.Rounds, &Round{At: at}, keptRounds)
	w.rest()
	return w.Round()
}

func (w *World) end(at time.Time, outcome string, severity Severity, problem string) {
	if !w.Busy() {
		w.begin(at)
	}
	round := w.Round()
	round.Outcome, round.Severity, round.Problem = outcome, severity, problem
	w.rest()
	for _, c := range w.Chunks {
		if c.status == Queued || c.status == Stitching {
			c.status = Stale
		}
	}
}

// rest leaves the figures of a pool with nothing to do.
func (w *World) rest() {
	last := w.Progress
	idle := build.Progress{Memory: last.Memory, Workers: slices.Clone(last.Workers), Stages: last.Stages}
	idle.Memory.Jobs = 0
	for i := range idle.Workers {
		idle.Workers[i].Load = 0
	}
	w.progress(idle)
}

func (w *World) plan(e build.Planned, at time.Time) {
	if !w.Reading() {
		w.begin(at)
	}
	round, old := w.Round(), w.byID
	round.planned, round.Edits = true, e.Edits
	w.Plan, w.Failure = &e, ""
	w.Bounds = scene.EmptyBox()
	if e.Config != nil {
		w.Config = e.Config
	}
	w.Chunks, w.byID = nil, make(map[string]*Chunk, len(e.Chunks))
	for _, plan := range e.Chunks {
		c := &Chunk{ChunkPlan: plan, Square: scene.EmptyBox(), status: firstStatus[plan.State]}
		c.figures = figuresOf(plan)
		if was := old[c.ID]; was != nil {
			c.Took, c.other = was.Took, was.other
		}
		if c.status == Queued || c.status == Stitching {
			c.step = &Step{Chunk: c.ID, Reason: c.Reason}
			round.Steps = append(round.Steps, c.step)
			c.light(round.lit[c.ID])
		}
		if c.status == Queued && w.previewed[c.ID] {
			c.status = Live
		} else if c.status == Current {
			delete(w.previewed, c.ID)
		}
		c.review(w)
		w.Chunks, w.byID[c.ID] = append(w.Chunks, c), c
		if c.Prefab == "" {
			c.Square = report.GridSquare(w.Config, e.ChunkSize, plan)
			w.Bounds = w.Bounds.Union(c.Bounds)
		}
	}
	for _, placed := range slices.Backward(e.Placements) {
		if c := w.byID[placed.Prefab]; c != nil {
			c.Square, c.Copies = placed.Bounds, append(c.Copies, placed.Bounds)
			w.Bounds = w.Bounds.Union(placed.Bounds)
		}
	}
	slices.SortFunc(w.Chunks, ByPlace)
	round.Chunks = len(round.Steps)
	for _, c := range w.Chunks {
		if round.Chunks > 0 || old == nil {
			c.other = c.figures
		}
	}
	w.foldOvertaken()
	w.Figures++

	if old == nil {
		w.Logf(at, Notable, "Read %s: %s, %s, %s", plain.Count(e.Files, "file"),
			plain.Count(e.Objects, "object"), plain.Count(e.Triangles, "triangle"), plain.Count(e.Lights, "light"))
	} else if len(e.Edits) > 0 {
		w.Logf(at, Notable, "%s", plain.List(e.Edits, 3))
	}
	if len(round.Steps) > 0 {
		w.Logf(at, Routine, "%s of %s to bake", plain.Number(len(round.Steps)), plain.Count(len(w.Chunks), "chunk"))
	}
}

var firstStatus = map[build.ChunkState]Status{
	build.Current: Current, build.Stale: Queued, build.Restitch: Stitching, build.Locked: Locked,
}

// chunk returns a chunk that an event names, with a step in this round to write to. An event for one
// that is not in the plan, or has no part in the round, is written where nothing reads it.
func (w *World) chunk(id string) *Chunk {
	c := w.byID[id]
	if c == nil {
		c = new(Chunk)
	}
	if c.step == nil {
		c.step = new(Step)
	}
	return c
}

func (w *World) progress(e build.Progress) {
	for _, c := range w.active {
		c.Work = build.ChunkProgress{}
	}
	w.Progress, w.active = e, w.active[:0]
	for _, work := range e.Active {
		if c := w.chunk(work.ID); c.status != Current {
			c.Work, w.active = work, append(w.active, c)
		}
	}
}

// live notes new light, which may come before the round's plan.
func (w *World) live(e build.Live) {
	round := w.Round()
	if round.First && !round.planned {
		return // it is what baked/ held
	}
	for _, id := range e.Chunks {
		w.previewed[id] = !w.Busy() || !round.planned || w.chunk(id).status != Current
	}
	if !w.Busy() {
		return
	}
	round.Light = cmp.Or(round.Light, e.Seconds)
	if round.lit == nil {
		round.lit = map[string]float64{}
	}
	for _, id := range e.Chunks {
		round.lit[id] = cmp.Or(round.lit[id], e.Seconds)
		if round.planned {
			w.chunk(id).light(e.Seconds)
		}
	}
}

func (w *World) traced(id, source string) *Chunk {
	c := w.chunk(id)
	c.advance(Stitching)
	c.step.Source = source
	return c
}

func (w *World) published(e build.Published) {
	c := w.chunk(e.Chunk)
	c.advance(Current)
	delete(w.previewed, c.ID)
	c.State, c.Reason = build.Current, ""
	c.review(w)
	c.step.Final = e.Seconds
	c.step.Source = cmp.Or(c.step.Source, "stitched")
}
