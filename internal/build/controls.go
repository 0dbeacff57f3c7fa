package build

import (
	"sync"

	"kiln/config"
	"kiln/scene/quality"
)

// Preset is how far a watch takes its chunks.
type Preset string

// The presets. The first two send stale chunks as drafts, and leave baked/ alone.
const (
	Draft      Preset = "draft"      // a sixteenth of the samples
	Preview    Preset = "preview"    // a quarter of the samples
	Production Preset = "production" // as kiln.toml says
)

// controls are the wishes that reach a watch from other goroutines. None of them blocks.
type controls struct {
	wake chan struct{}

	mu     *sync.Mutex
	paused bool
	prefer string
	preset Preset
	wishes
}

// wishes wait until the watch takes them.
type wishes struct {
	cancel, restart bool
	forced          []string
}

func newControls() controls {
	return controls{wake: make(chan struct{}, 1), mu: new(sync.Mutex), preset: Production}
}

func (c *controls) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *controls) take() (taken wishes, preset Preset) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken, c.wishes = c.wishes, wishes{}
	return taken, c.preset
}

func (c *controls) preferred() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.prefer
}

func (c *controls) isPaused() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.paused
}

// SetPaused stops or restarts the work, losing none of it.
func (w *Workspace) SetPaused(paused bool) {
	w.controls.change(func() {
		w.controls.paused = paused
		w.baker.SetPaused(paused)
	})
}

// Cancel ends a watch's round. The next save, or Rebake, starts another.
func (w *Workspace) Cancel() { w.controls.change(func() { w.controls.wishes = wishes{cancel: true} }) }

// Rebake starts a new round of a watch, in which the named chunks are traced even if they are current.
func (w *Workspace) Rebake(chunks ...string) {
	w.controls.change(func() { w.controls.restart, w.controls.forced = true, append(w.controls.forced, chunks...) })
}

// Prefer has a chunk baked before the others, until another is preferred or the scenes change.
func (w *Workspace) Prefer(chunk string) { w.controls.change(func() { w.controls.prefer = chunk }) }

// SetPreset chooses how far a watch takes its chunks, and starts a new round.
func (w *Workspace) SetPreset(preset Preset) {
	if draftShare[preset] > 0 {
		w.controls.change(func() { w.controls.preset, w.controls.restart = preset, true })
	}
}

// Waive notes in kiln.toml that the seam between two objects is accepted.
func (w *Workspace) Waive(a, b quality.Object, reason string) error {
	return config.AddWaiver(w.dir, a, b, reason)
}
