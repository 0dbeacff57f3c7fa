package pool

import (
	"maps"
	"sync/atomic"
	"time"
)

// Outside is the stage of the time in which no root was queued or running, which all counts as serial.
const Outside = "outside the pool"

// CriticalPath returns the longest chain of work so far, by stage: what any number of workers would still take (He,
// Leiserson and Leiserson, "The Cilkview Scalability Analyzer", 2010). A loop adds its longest tile. A root is taken
// to depend on every root that had ended when it came, so the chain is never understated.
func (p *Pool) CriticalPath() map[string]time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bookOutside()
	return maps.Clone(p.path)
}

// bookOutside adds the time since the last root ended to the path, if none is under way. It needs the lock.
func (p *Pool) bookOutside() {
	if len(p.queued)+len(p.running) == 0 {
		now := time.Now()
		p.path[Outside] += now.Sub(p.emptySince)
		p.emptySince = now
	}
}

func length(path map[string]time.Duration) (sum time.Duration) {
	for _, spent := range path {
		sum += spent
	}
	return sum
}

// lap adds the time since the task last had its worker to the task's own chain.
func (t *Task) lap() {
	now := time.Now()
	t.chain += now.Sub(t.since)
	t.since = now
}

// bookChain moves a root's chain so far to its path, under the stage that it is in.
func (t *Task) bookChain() {
	t.lap()
	t.job.path[t.worker.stage] += t.chain
	t.chain = 0
}

func raise(longest *atomic.Int64, to time.Duration) {
	for old := longest.Load(); int64(to) > old && !longest.CompareAndSwap(old, int64(to)); {
		old = longest.Load()
	}
}
