package pool

import (
	"maps"
	"slices"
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

// chain is work that must be done in order, as the time of each stage in turn.
type chain struct {
	length time.Duration
	links  []link
}

type link struct {
	stage string
	spent time.Duration
}

func (c *chain) add(stage string, spent time.Duration) {
	if len(c.links) == 0 || c.links[len(c.links)-1].stage != stage {
		c.links = append(c.links, link{stage: stage})
	}
	c.links[len(c.links)-1].spent += spent
	c.length += spent
}

// lap adds the time since the task last had its worker to the task's own chain.
func (t *Task) lap() {
	now := time.Now()
	t.chain.add(t.worker.stage, now.Sub(t.since))
	t.since = now
}

// keepIfLongest offers a tile's chain as the loop's.
func (l *loop) keepIfLongest(c *chain) {
	for old := l.longest.Load(); old == nil || c.length > old.length; old = l.longest.Load() {
		if l.longest.CompareAndSwap(old, &chain{c.length, slices.Clone(c.links)}) {
			return
		}
	}
}
