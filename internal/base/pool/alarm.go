package pool

import (
	"sync"
	"sync/atomic"
)

// alarm wakes sleeping workers. A worker arms it, looks for work once more, and only then waits,
// so no ring is lost; and while all are busy, a ring is a single read.
type alarm struct {
	armed atomic.Int32
	rings atomic.Uint64
	mu    sync.Mutex
	rung  sync.Cond
}

// arm returns a ticket for wait. It must be paired with disarm.
func (a *alarm) arm() (ticket uint64) {
	a.armed.Add(1)
	return a.rings.Load()
}

func (a *alarm) disarm() { a.armed.Add(-1) }

// wait returns once the alarm has rung since the ticket was drawn.
func (a *alarm) wait(ticket uint64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.rings.Load() == ticket {
		a.rung.Wait()
	}
}

func (a *alarm) ring() {
	if a.armed.Load() == 0 {
		return
	}
	a.mu.Lock()
	a.rings.Add(1)
	a.mu.Unlock()
	a.rung.Broadcast()
}
