package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A tree is what the watcher believes is on the disk.
type tree struct {
	root    string
	skip    func(path string, isDir bool) bool
	polling bool
	// learning is set while files are first met, when being new is not a change.
	learning bool

	folders  map[string]map[string]fs.FileMode // each folder's entries, with their types
	files    map[string]stamp                  // the files and links that exist, in folders or followed
	followed map[string]bool
	entered  map[string]string // the links that are taken for folders, each with where it led
	pending  pending
	system   *system
}

func newTree(root string, o Options) *tree {
	t := &tree{
		root: root, skip: o.Skip, polling: o.Poll > 0, learning: true,
		folders: map[string]map[string]fs.FileMode{}, files: map[string]stamp{}, entered: map[string]string{},
		pending: pending{o.settle, map[string]activity{}},
		system:  newSystem(o.Poll > 0),
	}
	if t.skip == nil {
		t.skip = func(string, bool) bool { return false }
	}
	t.rescan()
	t.learning = false
	return t
}

// rescan compares everything with the disk.
func (t *tree) rescan() {
	t.scanRoot()
	for path := range t.followed {
		t.track(path)
		if !t.holds(path) {
			t.look(path, false)
		}
	}
}

// scanRoot also watches the root from above while it is missing or a link, to see it come or turn.
func (t *tree) scanRoot() {
	if info, err := os.Lstat(t.root); err == nil && info.IsDir() {
		t.system.unanchor(t.root)
	} else {
		t.system.anchor(t.root)
	}
	t.scan(t.root)
}

// scan compares a folder and all below it with the disk.
func (t *tree) scan(dir string) {
	if t.folders[dir] == nil {
		t.folders[dir] = map[string]fs.FileMode{}
	}
	t.system.watch(dir) // before reading, so that nothing falls between the two
	entries, err := os.ReadDir(dir)
	if err != nil && !gone(err) {
		return
	}
	present := make(map[string]bool, len(entries))
	for _, entry := range entries {
		present[entry.Name()] = true
	}
	for name := range t.folders[dir] {
		if !present[name] {
			t.forget(filepath.Join(dir, name))
		}
	}
	for _, entry := range entries {
		t.visit(filepath.Join(dir, entry.Name()), entry.Type(), false)
	}
}

// visit takes in something that exists in a known folder.
func (t *tree) visit(path string, kind fs.FileMode, written bool) {
	siblings, name := t.folders[filepath.Dir(path)], filepath.Base(path)
	skipped := t.skip(path, kind.IsDir())
	turned := t.entered[path] != "" && t.entered[path] != folderAt(path)
	if was, known := siblings[name]; turned || known && (skipped || was != kind) {
		t.forget(path)
	}
	if skipped {
		return
	}
	siblings[name] = kind
	if kind.IsDir() {
		t.scan(path)
		return
	}
	t.track(path)
	t.look(path, written)
	if t.entered[path] != "" {
		t.scan(path)
	}
}

// folderAt returns the folder that a path leads to, or nothing.
func folderAt(path string) string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(path) // empty if it has just gone
	return resolved
}

// enter takes a link for the folder that it leads to. What is there already is no change.
func (t *tree) enter(link string) {
	t.readEvents()
	if t.entered[link] != "" {
		return
	}
	t.entered[link] = folderAt(link)
	t.learning = true
	t.readEvent(link, fsnotify.Chmod)
	t.learning = false
}

// links are the kinds of entry that may lead elsewhere. A junction on Windows is irregular.
const links = fs.ModeSymlink | fs.ModeIrregular

// forget drops a file, or a folder and all in it, as removed.
func (t *tree) forget(path string) {
	delete(t.entered, path)
	if entries, isFolder := t.folders[path]; isFolder {
		for name := range entries {
			t.forget(filepath.Join(path, name))
		}
		t.system.unwatch(path)
		delete(t.folders, path)
	} else if !t.holds(path) {
		return
	}
	delete(t.folders[filepath.Dir(path)], filepath.Base(path))
	if path != t.root {
		t.track(path)
	}
	t.drop(path)
}

func (t *tree) holds(path string) bool {
	_, ok := t.folders[filepath.Dir(path)][filepath.Base(path)]
	return ok
}

func (t *tree) drop(path string) {
	if _, existed := t.files[path]; existed {
		delete(t.files, path)
		t.pending.touch(path, true, time.Now())
	}
}

// look compares one file with the disk. If it is known to be written, it has changed whatever its
// stamp says.
func (t *tree) look(path string, written bool) {
	if !t.holds(path) && !t.followed[path] {
		return
	}
	var current stamp
	info, err := os.Stat(path)
	switch isLink := t.folders[filepath.Dir(path)][filepath.Base(path)]&links != 0; {
	case err != nil && !gone(err):
		return
	case err == nil && info.Mode().IsRegular():
		current = stampOf(info)
	case isLink:
		current = stamp{mode: fs.ModeSymlink, folder: folderAt(path)}
	default:
		t.drop(path)
		return
	}
	old, existed := t.files[path]
	if existed && !written && current.same(old) && !old.rewritten(path) {
		t.files[path] = old
		return
	}
	if t.polling && current.mode.IsRegular() && (!t.learning || time.Since(info.ModTime()).Abs() < coarsestClock) {
		current.checkContent(path)
	}
	t.files[path] = current
	if !t.learning {
		t.pending.touch(path, existed, time.Now())
	}
}

// track anchors a file if the folders' own watches would miss its changes, and frees it otherwise.
func (t *tree) track(path string) {
	kind, held := t.folders[filepath.Dir(path)][filepath.Base(path)]
	if kind&fs.ModeSymlink != 0 || t.followed[path] && !held {
		t.system.anchor(path)
	} else {
		t.system.unanchor(path)
	}
}

func (t *tree) follow(paths []string) {
	before := t.followed
	t.followed = make(map[string]bool, len(paths))
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(t.root, path)
		}
		path = filepath.Clean(path)
		if path != t.root {
			t.followed[path] = true
		}
	}
	for path := range before {
		if !t.followed[path] && !t.holds(path) {
			t.track(path)
			delete(t.files, path)
			t.pending.take(path)
		}
	}
	for path := range t.followed {
		if !before[path] && !t.holds(path) {
			// A file that the walk would find is news, if it is there before its event.
			t.learning = t.folders[filepath.Dir(path)] == nil || t.skip(path, false)
			t.track(path)
			t.look(path, false)
		}
	}
	t.learning = false
}

// moves are the events after which a path may name something else.
const moves = fsnotify.Create | fsnotify.Remove | fsnotify.Rename

// readEvents looks wherever the system's events point.
func (t *tree) readEvents() {
	inside, anchored, lost := t.system.take()
	if lost {
		t.system.reset()
		t.rescan()
	}
	// Old folders go first: a moved folder cannot be watched under two names.
	var moved bool
	inside[t.root] |= anchored[t.root] & moves
	for path, op := range inside {
		if t.folders[path] != nil && op&moves != 0 {
			t.forget(path)
			moved = true
		}
	}
	for path, op := range inside {
		t.readEvent(path, op)
	}
	for path, op := range anchored {
		if t.entered[path] != "" {
			if op&moves != 0 {
				t.forget(path)
				t.readEvent(path, op)
			}
		} else if path != t.root {
			t.track(path)
			t.look(path, op&^fsnotify.Chmod != 0)
		}
	}
	if moved {
		for _, dir := range t.system.unwatched() {
			if t.folders[dir] != nil {
				t.scan(dir)
			}
		}
	}
}

func (t *tree) readEvent(path string, op fsnotify.Op) {
	if t.folders[path] != nil && op&^fsnotify.Write == 0 {
		return // a folder's entries have events of their own
	}
	if path == t.root {
		t.scanRoot()
		return
	}
	if t.folders[filepath.Dir(path)] == nil {
		return
	}
	if info, err := os.Lstat(path); err == nil {
		t.visit(path, info.Mode().Type(), op != fsnotify.Chmod)
	} else if gone(err) {
		t.forget(path)
	}
}
