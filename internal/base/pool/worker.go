package pool

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

// span is a run of one loop's tiles. Its worker takes them from the front, thieves from the back.
type span struct {
	loop      *loop
	next, end int // guarded by the worker's lock
}

// spare reports whether the span has a tile to give. It needs the worker's lock.
func (s *span) spare() bool { return s.next < s.end && s.loop.job.ctx.Err() == nil }

// A worker lets other goroutines run after each turn. Go would take ten times as long to preempt it, and a key's way
// to the screen leads through several of them.
const turn = time.Millisecond

type worker struct {
	pool  *Pool
	index int
	rung  chan struct{} // holds one ring for each time that it has armed the alarm

	yielded time.Time // only its own goroutine uses it

	mu         sync.Mutex
	deque      []*span // outermost first
	stats      Stats
	awakeSince time.Time // zero while asleep
	stage      string    // what its time is put down to; only its own goroutine sets it
	spent      map[string]time.Duration

	_ [128]byte // keeps workers off each other's cache lines
}

// serve is a worker's life: tiles before roots, and sleep when there are neither.
func (w *worker) serve() {
	defer w.setAwake(false)
	for {
		var (
			stolen   *span
			root     *job
			finished bool
		)
		w.sleepUntil(anyWork, func() bool {
			stolen = w.steal(nil)
			if stolen == nil {
				root, finished = w.pool.start()
			}
			return stolen != nil || root != nil || finished
		})
		switch {
		case stolen != nil:
			w.drain(stolen)
		case root != nil:
			w.runRoot(root)
		default:
			return
		}
	}
}

func (w *worker) runRoot(j *job) {
	w.mu.Lock()
	w.stats.Tasks++
	w.mu.Unlock()
	err := j.run(w)
	w.setStage("")
	w.pool.remove(&w.pool.running, j)
	j.result <- err
}

// drain runs the tiles of s that nobody steals.
func (w *worker) drain(s *span) {
	l, shared := s.loop, s.end-s.next > 1
	w.mu.Lock()
	w.deque = append(w.deque, s)
	w.mu.Unlock()
	if shared {
		w.pool.alarm.offer(l.depth)
	}
	defer w.setStage(w.stage)
	w.setStage(l.stage)
	t := &Task{worker: w, job: l.job, depth: l.depth, region: l.region}
	for {
		w.sleepUntil(noWork, func() bool { return !w.pool.held() })
		tile, ok := w.take(s)
		if !ok {
			break
		}
		l.run(t, tile)
		if t.since.Sub(w.yielded) > turn {
			runtime.Gosched()
			w.yielded = t.since
		}
	}
	if l.spans.Add(-1) == 0 {
		w.pool.alarm.wake(l.owner)
	}
}

// take returns the next tile of s, the innermost span, or drops s from the deque if there is none.
func (w *worker) take(s *span) (tile int, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !s.spare() {
		w.deque = slices.Delete(w.deque, len(w.deque)-1, len(w.deque))
		return 0, false
	}
	w.stats.Tasks++
	s.next++
	return s.next - 1, true
}

// join helps other workers until l is done.
func (w *worker) join(l *loop) {
	depth := l.depth
	if l.region != nil {
		depth = noWork // or it would take a ring that another worker could answer
	}
	for l.spans.Load() > 0 {
		var stolen *span
		w.sleepUntil(depth, func() bool {
			if l.spans.Load() == 0 {
				return true
			}
			stolen = w.steal(l)
			return stolen != nil
		})
		if stolen != nil {
			w.drain(stolen)
		}
	}
}

// steal takes tiles of the oldest root that has any to spare. awaited is the loop, if any, that w is in.
func (w *worker) steal(awaited *loop) *span {
	for !w.pool.held() {
		victim, s := w.choose(awaited)
		if s == nil {
			break
		}
		if stolen := victim.split(s, awaited); stolen != nil {
			w.mu.Lock()
			w.stats.Steals++
			w.mu.Unlock()
			return stolen
		}
	}
	return nil
}

// choose finds the span to steal from. A waiting worker passes over loops shallower than its own,
// which bounds its stack and keeps it out of any loop that it is already inside.
func (w *worker) choose(awaited *loop) (victim *worker, best *span) {
	workers := w.pool.workers
	for i := 1; i < len(workers); i++ {
		other := workers[(w.index+i)%len(workers)]
		other.mu.Lock()
		for _, s := range other.deque {
			l := s.loop
			if !s.spare() || awaited != nil && !awaited.admits(l) {
				continue
			}
			if best == nil || l.job.order < best.loop.job.order {
				victim, best = other, s
			}
		}
		other.mu.Unlock()
	}
	return victim, best
}

// split gives away the back half of s, or nil if it has run out. A thief that awaits another loop
// gets a single tile, so that it is soon free to go on with its own.
func (w *worker) split(s *span, awaited *loop) *span {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !s.spare() {
		return nil
	}
	count := (s.end - s.next + 1) / 2
	if awaited != nil && awaited != s.loop {
		count = 1
	}
	s.loop.spans.Add(1)
	s.end -= count
	return &span{loop: s.loop, next: s.end, end: s.end + count}
}

// sleepUntil calls ready each time that there may be work of some depth for it, until it returns true.
func (w *worker) sleepUntil(depth int, ready func() bool) {
	if ready() {
		return
	}
	defer w.pool.passOn()
	for {
		w.pool.alarm.arm(w, depth)
		if ready() {
			w.pool.alarm.disarm(w)
			return
		}
		w.setAwake(false)
		<-w.rung
		w.setAwake(true)
	}
}

func (w *worker) setAwake(awake bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if awake {
		w.awakeSince = time.Now()
		return
	}
	w.bookTime()
	w.awakeSince = time.Time{}
}

func (w *worker) setStage(stage string) {
	if stage != w.stage {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.bookTime()
		w.stage = stage
	}
}

// bookTime adds the time awake so far to the totals. It needs the lock.
func (w *worker) bookTime() {
	if !w.awakeSince.IsZero() {
		now := time.Now()
		w.stats.Busy += now.Sub(w.awakeSince)
		w.spent[w.stage] += now.Sub(w.awakeSince)
		w.awakeSince = now
	}
}
