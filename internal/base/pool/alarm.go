package pool

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// A sleeper's depth is that of the shallowest loop that it could help with. Roots have depth 0.
const (
	anyWork = 0
	noWork  = math.MaxInt
)

// alarm wakes sleeping workers one at a time, so that wake-ups grow with the work and not with the square of the
// workers. A worker arms it, looks for work once more, and only then waits, so no ring is lost; and while all are
// busy, a ring is a single read.
type alarm struct {
	armed    atomic.Int32
	mu       sync.Mutex
	sleepers []sleeper
}

type sleeper struct {
	*worker
	depth int
}

// arm lists a worker as asleep until it is woken or disarms.
func (a *alarm) arm(w *worker, depth int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sleepers = append(a.sleepers, sleeper{w, depth})
	a.armed.Add(1)
}

// disarm takes a worker off the list, along with any ring that has come for it.
func (a *alarm) disarm(w *worker) {
	a.wake(w)
	<-w.rung
}

// ringOne wakes the latest sleeper that is wanted, whose caches are the warmest.
func (a *alarm) ringOne(wanted func(sleeper) bool) {
	if a.armed.Load() == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, s := range slices.Backward(a.sleepers) {
		if wanted(s) {
			a.sleepers = slices.Delete(a.sleepers, i, i+1)
			a.armed.Add(-1)
			s.rung <- struct{}{}
			return
		}
	}
}

func (a *alarm) wake(w *worker) { a.ringOne(func(s sleeper) bool { return s.worker == w }) }

// offer wakes a worker that could take work of some depth.
func (a *alarm) offer(depth int) { a.ringOne(func(s sleeper) bool { return s.depth <= depth }) }

func (a *alarm) ringAll() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.sleepers {
		s.rung <- struct{}{}
	}
	a.sleepers = a.sleepers[:0]
	a.armed.Store(0)
}
