// Package watch turns file-system noise into settled sets of changed files.
//
// The system's events are only hints of where to look. They do not reach into subfolders, say
// nothing of the files in a folder that moves, and are lost when a queue overflows. So the watcher
// keeps the size and time of every file and reports how the disk differs from that. This costs a
// walk at the start and memory for each file. In return an overflow needs only another walk, and
// polling is that walk on a timer. An idle watcher that does not poll runs no timer at all.
//
// Nothing says when a save or a checkout is over, so the watcher waits for quiet. A longer settling
// time splits fewer bursts and delays every change; a writer that pauses for longer is reported
// twice. From a file's last write to its report, with a settling time T of 60 ms:
//
//   - a lone save takes 1.25 × T (75 ms);
//   - a file that is written without end holds the others back only for its first 16 × T
//     (1 s), and is itself reported when it stops;
//   - an endless stream of different files is cut every 80 × T (5 s), the worst case.
//
// Polling adds Poll and two walks to these. Links to files are followed. Any other link is reported as
// a file is, when it comes, goes or turns; see Enter.
package watch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	defaultSettle = 60 * time.Millisecond
	// fallbackPoll is the pace of a watcher that runs out of the system's watches after it started.
	fallbackPoll = 2 * time.Second
)

// Options tune a Watcher. The zero value watches everything, by the system's events.
type Options struct {
	// Skip leaves out a file, or a folder and all in it. It gets absolute paths, on any goroutine.
	Skip func(path string, isDir bool) bool
	// Poll, if above zero, is the pause between walks that take the place of the system's events.
	Poll time.Duration

	settle time.Duration // that files must be quiet for; tests shorten it
}

// Change is a set of files that have changed and come to rest.
type Change struct {
	// Paths are the files created, changed or removed: absolute, sorted, and spelled as the root and
	// the followed paths were, without resolving links.
	Paths []string
	At    time.Time // the first event
	// Warning is set once, perhaps with no Paths, if the system refused a watch and the watcher has
	// gone over to polling. No change is lost.
	Warning string
}

// Watcher watches a folder and all below it. Its methods may be called from any goroutine.
type Watcher struct {
	changes    chan Change
	requests   chan func()
	stop, done chan struct{}
	stopOnce   sync.Once

	// The rest belongs to the goroutine in run.
	tree *tree
	poll time.Duration
	next Change // settled, and waiting for the reader
}

// New starts watching root. Every change made after it returns is reported.
func New(root string, o Options) (*Watcher, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(root); err != nil {
		return nil, fmt.Errorf("cannot watch: %w", err)
	}
	o.settle = cmp.Or(o.settle, defaultSettle)
	t := newTree(root, o)
	if err := t.system.err; err != nil {
		t.system.close()
		return nil, err
	}
	w := &Watcher{
		changes: make(chan Change), requests: make(chan func()),
		stop: make(chan struct{}), done: make(chan struct{}),
		tree: t, poll: o.Poll,
	}
	go w.run()
	return w, nil
}

// Changes returns the channel of changes, which Close closes. Those that settle while the reader is
// busy are merged into one.
func (w *Watcher) Changes() <-chan Change { return w.changes }

// Follow replaces the set of files that are watched although they are skipped or outside the root.
// They need not exist yet. Every change made to them after it returns is reported. A relative path
// is from the root.
func (w *Watcher) Follow(paths []string) { w.do(func() { w.tree.follow(paths) }) }

// Enter watches all below a link to a folder, until the link is next reported. The caller chooses which
// links, and so guards against cycles. Every change made there after it returns is reported.
func (w *Watcher) Enter(link string) { w.do(func() { w.tree.enter(link) }) }

// Close stops the watcher and frees all that it holds. It may be called more than once.
func (w *Watcher) Close() {
	w.stopOnce.Do(func() { close(w.stop) })
	<-w.done
}

// do runs f on the watcher's goroutine and waits for it, unless the watcher is closed.
func (w *Watcher) do(f func()) {
	finished := make(chan struct{})
	select {
	case w.requests <- func() { f(); close(finished) }:
		<-finished
	case <-w.done:
	}
}

func (w *Watcher) run() {
	defer close(w.done)
	defer close(w.changes)
	defer w.tree.system.close()
	var settleTimer, pollTimer <-chan time.Time
	for {
		w.pollIfRefused()
		if settleTimer == nil && len(w.tree.pending.files) > 0 {
			settleTimer = time.After(w.tree.pending.settle / 4)
		}
		if pollTimer == nil && w.poll > 0 {
			pollTimer = time.After(w.poll)
		}
		var reader chan<- Change
		if len(w.next.Paths) > 0 || w.next.Warning != "" {
			reader = w.changes
		}
		select {
		case <-w.stop:
			return
		case reader <- w.next:
			w.next = Change{}
		case f := <-w.requests:
			f()
		case <-w.tree.system.wake:
			w.tree.readEvents()
		case <-pollTimer:
			pollTimer = nil
			w.tree.rescan()
		case <-settleTimer:
			settleTimer = nil
			w.release()
		}
	}
}

func (w *Watcher) pollIfRefused() {
	if err := w.tree.system.err; err != nil && w.poll <= 0 {
		w.tree.system.close()
		w.poll, w.tree.polling = fallbackPoll, true
		w.next.Warning = fmt.Sprintf("%v; polling every %v for now", err, fallbackPoll)
	}
}

// release hands on the files that have settled. Silence is not proof, as events can lag or never
// come, so it first looks at the disk again.
func (w *Watcher) release() {
	t := w.tree
	now := time.Now()
	t.readEvents()
	for _, path := range t.pending.settled(now) {
		t.look(path, false)
	}
	if t.polling && len(t.pending.settled(now)) > 0 {
		t.rescan()
	}
	changed := map[string]bool{}
	for _, path := range t.pending.settled(now) {
		p := t.pending.take(path)
		if _, exists := t.files[path]; !exists && !p.existed {
			continue // a temporary file that came and went
		}
		changed[path] = true
		if w.next.At.IsZero() || p.first.Before(w.next.At) {
			w.next.At = p.first
		}
	}
	if len(changed) > 0 {
		w.next.Paths = slices.AppendSeq(w.next.Paths, maps.Keys(changed))
		slices.Sort(w.next.Paths)
		w.next.Paths = slices.Compact(w.next.Paths)
	}
}
