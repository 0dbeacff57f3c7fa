package build

import "sync"

// controls are the requests that reach a watch from other goroutines. None of them blocks.
type controls struct {
	wake  chan struct{}
	pause func(bool)

	mu      sync.Mutex
	paused  bool
	prefer  string
	preset  Preset
	pending requests
}

// requests wait until the watch takes them.
type requests struct {
	cancel, restart bool
	forced          []string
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

func (c *controls) take() (requests, Preset) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := c.pending
	c.pending = requests{}
	return taken, c.preset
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
func (c *controls) Cancel() { c.change(func() { c.pending = requests{cancel: true} }) }

// Rebake starts a new round of a watch, in which the named chunks are traced even if they are current.
func (c *controls) Rebake(chunks ...string) {
	c.change(func() { c.pending = requests{restart: true, forced: append(c.pending.forced, chunks...)} })
}

// Prefer has a chunk baked before the others, until another is preferred or the scenes change.
func (c *controls) Prefer(chunk string) { c.change(func() { c.prefer = chunk }) }
