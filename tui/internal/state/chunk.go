package state

import (
	"cmp"
	"slices"

	"kiln/formats/baked"
	"kiln/internal/build"
	"kiln/internal/report"
	"kiln/scene"
	"kiln/scene/quality"
)

// Status is how far a chunk has got. Those that most need watching come first.
type Status uint8

// The statuses.
const (
	Baking Status = iota
	Stale         // the round ended without it
	Queued
	Live      // it has a preview
	Stitching // traced, and waiting for its neighbours
	Locked
	Current
)

var statusNames = [...]string{"baking", "stale", "queued", "live", "stitch", "locked", "current"}

func (s Status) String() string { return statusNames[s] }

// Chunk is all that is known of one chunk.
type Chunk struct {
	build.ChunkPlan                     // with the measures of the scenario that is shown
	Work            build.ChunkProgress // has no ID unless it is being worked on
	Took            float64             // seconds of its last trace in this run; 0 if there was none

	// Failures are its part of the verdict, in that scenario. That it is not current is one.
	Failures []quality.Failure
	Fails    int // counts the gates that it fails, in all the scenarios
	// Square is its square of the grid, or else its bounds. A prefab's is its first copy's, or empty.
	Square scene.Box
	Copies []scene.Box // of a prefab

	figures figures
	other   figures // those from before the last rebake; see World.Flip
	status  Status
	step    *Step // its part in the current round, if it has one
}

// figures are a chunk's measures in every scenario.
type figures struct {
	first *quality.Measures
	later []baked.ScenarioMeasures
}

func figuresOf(plan build.ChunkPlan) figures { return figures{plan.Measures, plan.Scenarios} }

// whole returns its plan with the measures of every scenario.
func (c *Chunk) whole() build.ChunkPlan {
	plan := c.ChunkPlan
	plan.Measures, plan.Scenarios = c.figures.first, c.figures.later
	return plan
}

// Status returns how far the chunk has got.
func (c *Chunk) Status() Status {
	if c.Work.ID != "" {
		return Baking
	}
	return c.status
}

// advance ends the work on the chunk, and gives it a new status.
func (c *Chunk) advance(s Status) { c.status, c.Work = s, build.ChunkProgress{} }

// light notes that the chunk showed new light at some time in the round, unless that is 0.
func (c *Chunk) light(seconds float64) {
	c.step.Light = cmp.Or(c.step.Light, seconds)
	if c.status == Queued && seconds > 0 {
		c.status = Live
	}
}

// Squares returns all its places on a map.
func (c *Chunk) Squares() []scene.Box {
	if c.Prefab != "" {
		return c.Copies
	}
	return []scene.Box{c.Square}
}

// review takes the measures of the world's scenario from its figures, and holds it to the gates.
func (c *Chunk) review(w *World) {
	whole := c.whole()
	c.ChunkPlan, c.Failures = whole.In(w.Scenario), report.ReviewChunk(w.Config, whole)
	c.Fails = len(c.FailedGates())
	c.Failures = slices.DeleteFunc(c.Failures, func(f quality.Failure) bool {
		return f.Scenario != "" && f.Scenario != w.Scenario
	})
}

// FailedGates returns the gates that its figures fail.
func (c *Chunk) FailedGates() []quality.Failure {
	return slices.DeleteFunc(slices.Clone(c.Failures), func(f quality.Failure) bool { return f.Outdated() })
}

// ByPlace orders chunks as their names read, with numbers by value: by X, and then by Z. Prefabs follow, by name.
func ByPlace(a, b *Chunk) int {
	if a.Prefab != b.Prefab {
		return cmp.Compare(a.Prefab, b.Prefab)
	}
	p, q := a.Square.Min, b.Square.Min
	return cmp.Or(cmp.Compare(p[0], q[0]), cmp.Compare(p[2], q[2]), cmp.Compare(a.ID, b.ID))
}
