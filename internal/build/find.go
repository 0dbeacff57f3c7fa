package build

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"kiln/config"
	"kiln/scene"
)

// finder is one search for a project's scenes. Names are from the project's folder, with forward slashes.
type finder struct {
	*project
	config *config.Config

	files, sources []string // scenes, and files in formats that Kiln does not read
	warnings       []scene.Warning

	links []link // to folders. They are searched last, so that a file keeps its own name if it has one
	seen  map[foundEntry]bool
}

// link is a link to a folder. Target is where it leads, with no links in it.
type link struct{ name, target string }

// foundEntry is a file or a link, however it was reached. One file may be both a scene and a prefab.
type foundEntry struct {
	path   string
	prefab bool
}

// findScenes returns the scene files of the world and of its prefabs, from the project's folder, and warnings.
func (p *project) findScenes(c *config.Config) (files []string, warnings []scene.Warning, err error) {
	f := &finder{project: p, config: c, seen: map[foundEntry]bool{}}
	if p.single != "" {
		f.files = []string{p.single}
	}
	err = f.search(".", resolved(p.dir))
	for i := 0; i < len(f.links) && err == nil; i++ {
		if p.entering != nil {
			p.entering(filepath.Join(p.dir, f.links[i].name))
		}
		err = f.search(f.links[i].name, f.links[i].target)
	}
	stem := func(name string) string {
		return strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	}
	exported := map[string]bool{}
	for _, name := range f.files {
		exported[stem(name)] = true
	}
	for _, name := range f.sources {
		if !exported[stem(name)] {
			f.warn("%s is not baked, since Kiln reads only glTF and OBJ: export it as .glb, "+
				"or list it in [scene] exclude", name)
		}
	}
	return f.files, f.warnings, err
}

func (f *finder) warn(format string, args ...any) {
	f.warnings = append(f.warnings, scene.Warnf(format, args...))
}

// search lists a folder and those below it. Actual is its path without links.
func (f *finder) search(folder, actual string) error {
	entries, err := os.ReadDir(actual)
	switch {
	case errors.Is(err, fs.ErrNotExist) && folder != ".": // it went while it was being listed
	case err != nil && f.single != "": // its folder need not be a project's
	case err != nil:
		return fmt.Errorf("cannot list %s: %w", filepath.Join(f.dir, folder), err)
	}
	for _, entry := range entries {
		name, at := path.Join(folder, entry.Name()), filepath.Join(actual, entry.Name())
		switch {
		case f.single != "" && !isPrefab(name+"/"), f.skips(filepath.Join(f.dir, name), entry.IsDir()):
		case entry.IsDir():
			if err := f.search(name, at); err != nil {
				return err
			}
		case entry.Type()&linkKinds != 0 && isLinkToNoFile(at):
			f.follow(name, at)
		case !includes(f.config, name):
		case readers[extension(name)] != nil && f.isNew(name, at):
			f.files = append(f.files, name)
		case unreadable[extension(name)] && f.isNew(name, at):
			f.sources = append(f.sources, name)
		}
	}
	return nil
}

func (f *finder) isNew(name, at string) bool {
	s := foundEntry{at, isPrefab(name + "/")}
	seen := f.seen[s]
	f.seen[s] = true
	return !seen
}

// follow queues a link to a folder, or says why not. Each link is followed once, which ends any cycle.
func (f *finder) follow(name, at string) {
	exclusions := config.Config{Scene: config.Scene{Exclude: f.config.Scene.Exclude}}
	if !exclusions.Includes(name) || !f.isNew(name, at) {
		return
	}
	written, _ := os.Readlink(at) // empty if it has just gone
	if _, err := os.Stat(at); err != nil {
		if readers[extension(name)] == nil || includes(f.config, name) {
			f.warn("%s is a link to %s, which cannot be reached, so nothing in it is baked: mend the link, "+
				"or list it in [scene] exclude", name, written)
			f.warnings[len(f.warnings)-1].File, f.warnings[len(f.warnings)-1].Cause = name, brokenLink
		}
		return
	}
	target := resolved(at)
	if target == at && filepath.IsAbs(written) { // a junction
		target = resolved(written)
	}
	switch {
	case f.skips(filepath.Join(f.dir, name), true), target == resolved(f.dir):
	case within(target, resolved(f.out)), within(target, resolved(filepath.Join(f.dir, "baked"))):
	case within(at, target), within(resolved(f.dir), target):
		f.warn("%s is a link to a folder that holds it, so it is not followed: link to the scenes' own folder, "+
			"or list it in [scene] exclude", name)
	default:
		f.links = append(f.links, link{name, target})
	}
}

// brokenLink is the cause of a warning whose File is a link that leads nowhere.
const brokenLink = "broken link"

// linkKinds are the kinds of entry that may lead elsewhere. A junction on Windows is irregular.
const linkKinds = fs.ModeSymlink | fs.ModeIrregular

// isLinkToNoFile reports whether a path is a link to a folder, or a broken one.
func isLinkToNoFile(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&linkKinds == 0 {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || info.IsDir()
}

// resolved returns a path without links, or as it is if it leads nowhere.
func resolved(path string) string {
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		return actual
	}
	return path
}

// within reports whether a path is a folder, or below it.
func within(path, folder string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}
