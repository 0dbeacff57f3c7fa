package watch

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/fsnotify/fsnotify"
)

// maxLinks bounds a chain of links, which may be a loop.
const maxLinks = 16

// anchors watch single paths, each from the nearest folder above it that exists. A watch on the file
// itself would end at the first save-by-rename. They have a source of their own because their
// folders may also be in the tree, under other names.
type anchors struct {
	source
	routes map[string][]string // for each path, the entries whose events bear on it
	users  map[string]int      // for each watched folder, the entries in it
}

// routeTo returns the first missing entry on the way to path, or path itself, and the same for each
// link that it leads through. The entries' folders exist and have no links in them.
func routeTo(path string) []string {
	var route []string
	for range maxLinks {
		entry := nearestEntry(path)
		route = append(route, entry)
		target, err := os.Readlink(entry)
		if err != nil {
			break
		}
		path = filepath.Clean(target)
		if !filepath.IsAbs(target) {
			path = filepath.Join(filepath.Dir(entry), target)
		}
	}
	return route
}

func nearestEntry(path string) string {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if resolved, err := filepath.EvalSymlinks(parent); err == nil {
			if info, err := os.Stat(resolved); err == nil && info.IsDir() {
				return filepath.Join(resolved, filepath.Base(path))
			}
		}
	}
	return path
}

// anchor watches path. It goes round again if the route changed while its watches were being set.
func (s *system) anchor(path string) {
	if s.off {
		return
	}
	for route := routeTo(path); ; {
		for _, entry := range route {
			s.anchors.users[filepath.Dir(entry)]++
			s.add(&s.anchors.source, filepath.Dir(entry))
		}
		s.unanchor(path)
		s.anchors.routes[path] = route
		route = routeTo(path)
		if slices.Equal(route, s.anchors.routes[path]) {
			return
		}
	}
}

func (s *system) unanchor(path string) {
	a := &s.anchors
	for _, entry := range a.routes[path] {
		dir := filepath.Dir(entry)
		a.users[dir]--
		if a.users[dir] == 0 {
			delete(a.users, dir)
			a.remove(dir)
		}
	}
	delete(a.routes, path)
}

// affected turns events into the anchored paths that they bear on, which must be anchored afresh.
func (a *anchors) affected(events map[string]fsnotify.Op) map[string]fsnotify.Op {
	if len(events) == 0 {
		return nil
	}
	for dir, op := range events {
		if a.users[dir] > 0 && op&moves != 0 {
			a.remove(dir)
		}
	}
	paths := map[string]fsnotify.Op{}
	for path, route := range a.routes {
		for _, entry := range route {
			if op := events[entry] | events[filepath.Dir(entry)]&moves; op != 0 {
				paths[path] |= op
			}
		}
	}
	return paths
}
