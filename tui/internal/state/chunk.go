package state

import (
	"cmp"
	"slices"

	"kiln/config"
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
	build.ChunkPlan
	Work build.ChunkProgress // has no ID unless it is being worked on
	Took float64             // seconds of its last trace in this run; 0 if there was none

	// Failures are its part of the verdict. That it is not current is one.
	Failures []quality.Failure
	// Square is its square of the grid, or else its bounds. A prefab's is its first copy's, or empty.
	Square scene.Box
	Copies []scene.Box // of a prefab

	other  *quality.Measures // those from before the last rebake; see World.Flip
	status Status
	step   *Step // its part in the current round, if it has one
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

func (c *Chunk) review(settings *config.Config) {
	c.Failures = report.ReviewChunk(settings, c.ChunkPlan)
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
