package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// A system holds the operating system's watches. It does nothing when it is off, for polling.
type system struct {
	off  bool
	err  error         // the first watch that was refused
	wake chan struct{} // signalled when there are events to take

	inside  source              // on each folder of the tree
	watched map[string]string   // those folders, each with its path without links
	names   map[string][]string // the other way round, since links may lead to one folder twice
	anchors anchors
}

func newSystem(off bool) *system {
	return &system{
		off: off, wake: make(chan struct{}, 1), watched: map[string]string{}, names: map[string][]string{},
		anchors: anchors{routes: map[string][]string{}, users: map[string]int{}},
	}
}

func (s *system) watch(dir string) {
	if s.off || s.watched[dir] != "" {
		return
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && s.add(&s.inside, resolved) {
		s.watched[dir] = resolved
		s.names[resolved] = append(s.names[resolved], dir)
	}
}

func (s *system) unwatch(dir string) {
	resolved := s.watched[dir]
	if resolved == "" {
		return
	}
	delete(s.watched, dir)
	s.names[resolved] = slices.DeleteFunc(s.names[resolved], func(name string) bool { return name == dir })
	if len(s.names[resolved]) == 0 {
		delete(s.names, resolved)
		s.inside.remove(resolved)
	}
}

// unwatched returns the folders that have lost their watch. That happens to one that was found under
// its new name before the event for its old name was read.
func (s *system) unwatched() []string {
	if s.inside.watcher == nil {
		return nil
	}
	alive := map[string]bool{}
	for _, dir := range s.inside.watcher.WatchList() {
		alive[dir] = true
	}
	var lost []string
	for dir, resolved := range s.watched {
		if !alive[resolved] {
			delete(s.watched, dir)
			delete(s.names, resolved)
			lost = append(lost, dir)
		}
	}
	return lost
}

// add passes over a folder that is gone or may not be read, as there is nothing to see in it.
func (s *system) add(to *source, dir string) bool {
	if s.err != nil {
		return false
	}
	err := to.add(dir, s.wake)
	if err != nil && !gone(err) && !errors.Is(err, fs.ErrPermission) {
		s.err = refusal(dir, err)
	}
	return err == nil
}

func refusal(dir string, err error) error {
	const advice = "run with --poll, which needs no watches"
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("cannot watch %q: the system's limit on watches is reached; "+
			"raise fs.inotify.max_user_watches, or %s", dir, advice)
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return fmt.Errorf("cannot watch %q: the system's limit on open files or watchers is reached; "+
			"raise ulimit -n (and on Linux fs.inotify.max_user_instances), or %s", dir, advice)
	}
	return fmt.Errorf("cannot watch %q: %w; %s", dir, err, advice)
}

// take returns the events in the tree and for anchored paths, and whether any were lost.
func (s *system) take() (inside, anchored map[string]fsnotify.Op, lost bool) {
	events, lostInside := s.inside.take()
	inside = make(map[string]fsnotify.Op, len(events))
	for path, op := range events {
		for _, name := range s.names[path] {
			inside[name] |= op
		}
		for _, dir := range s.names[filepath.Dir(path)] {
			inside[filepath.Join(dir, filepath.Base(path))] |= op
		}
	}
	events, lostOutside := s.anchors.take()
	return inside, s.anchors.affected(events), lostInside || lostOutside
}

// reset drops every watch, since after lost events any may be on a folder that has moved.
func (s *system) reset() {
	s.inside.close()
	s.anchors.close()
	clear(s.watched)
	clear(s.names)
	clear(s.anchors.routes)
	clear(s.anchors.users)
}

func (s *system) close() {
	s.reset()
	s.off = true
}

// A source gathers the events of one fsnotify watcher, which it opens on first use. Its goroutine
// never waits for the tree, so the system's queue stays short and adding a watch cannot deadlock.
type source struct {
	watcher *fsnotify.Watcher
	running sync.WaitGroup

	mu     sync.Mutex
	events map[string]fsnotify.Op
	lost   bool
}

func (s *source) add(dir string, wake chan<- struct{}) error {
	if s.watcher == nil {
		watcher, err := fsnotify.NewWatcher()
		if err != nil {
			return err
		}
		s.watcher = watcher
		s.running.Go(func() { s.gather(watcher, wake) })
	}
	return s.watcher.Add(dir)
}

// remove ignores failure, as the system drops the watch of a deleted folder by itself.
func (s *source) remove(dir string) {
	if s.watcher != nil {
		_ = s.watcher.Remove(dir)
	}
}

func (s *source) gather(from *fsnotify.Watcher, wake chan<- struct{}) {
	for {
		select {
		case event, open := <-from.Events:
			if !open {
				return
			}
			s.note(event, false)
		case _, open := <-from.Errors:
			if !open {
				return
			}
			s.note(fsnotify.Event{}, true) // an overflow, or some other reason to doubt the events
		}
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

func (s *source) note(event fsnotify.Event, lost bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lost = s.lost || lost
	if event.Name != "" {
		if s.events == nil {
			s.events = map[string]fsnotify.Op{}
		}
		s.events[filepath.Clean(event.Name)] |= event.Op
	}
}

func (s *source) take() (events map[string]fsnotify.Op, lost bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	events, lost = s.events, s.lost
	s.events, s.lost = nil, false
	return events, lost
}

func (s *source) close() {
	if s.watcher != nil {
		_ = s.watcher.Close()
		s.running.Wait()
		s.watcher = nil
	}
}
