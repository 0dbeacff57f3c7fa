package build

import (
	"sync"

	"github.com/go-gl/mathgl/mgl64"
)

// controls are the requests that reach a watch from other goroutines. None of them blocks.
type controls struct {
	wake  chan struct{}
	pause func(bool)

	mu       sync.Mutex
	paused   bool
	prefer   string
	liveOnly bool
	pending  requests
}

// requests wait until the watch takes them.
type requests struct {
	cancel, restart bool
	forced, saved   []string
	focus           *mgl64.Vec3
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

func (c *controls) take() (taken requests, liveOnly bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken, c.pending = c.pending, requests{}
	return taken, c.liveOnly
}

func (c *controls) state() (paused bool, preferred string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.paused, c.prefer
}

// SetPaused stops or restarts the work, losing none of it.
func (c *controls) SetPaused(paused bool) {
	c.change(func() {
		c.paused = paused
		c.pause(paused)
	})
}

// Cancel ends a watch's round. The next save, or Rebake, starts another.
func (c *controls) Cancel() {
	c.change(func() { c.pending.cancel, c.pending.restart, c.pending.forced = true, false, nil })
}

// Rebake starts a new round of a watch, in which the named chunks are traced even if they are current.
func (c *controls) Rebake(chunks ...string) {
	c.change(func() { c.pending.restart, c.pending.forced = true, append(c.pending.forced, chunks...) })
}

// Prefer has a chunk baked before the others, until another is preferred or the scenes change.
func (c *controls) Prefer(chunk string) { c.change(func() { c.prefer = chunk }) }

// SetLiveOnly has a watch show live light and leave baked/ alone, or go on to the final light. It starts a new round.
func (c *controls) SetLiveOnly(only bool) {
	c.change(func() { c.liveOnly, c.pending.restart = only, true })
}

// SetFocus says where a watch is to show light first.
func (c *controls) SetFocus(at mgl64.Vec3) { c.change(func() { c.pending.focus = &at }) }

// Saved tells a watch that a file is whole after a change, so that it need not wait for the file to settle.
func (c *controls) Saved(path string) {
	c.change(func() { c.pending.saved = append(c.pending.saved, path) })
}
