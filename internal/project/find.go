package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"kiln/config"
	"kiln/scene"
)

// unreadable are formats that users may expect to be part of the world.
var unreadable = []string{".dae", ".max", ".ma", ".mb"}

// finder is one search for a project's scenes. Names are from the project's folder, with forward slashes.
type finder struct {
	project Project
	config  *config.Config

	files, sources []string // scenes, and files in formats that Kiln does not read by itself
	broken         []string // links that lead nowhere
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

// findScenes lists the scene files of the world and of its prefabs. See Hooks for enter, which may be nil.
func findScenes(ctx context.Context, p Project, c *config.Config, enter func(link string)) (*finder, error) {
	f := &finder{project: p, config: c, seen: map[foundEntry]bool{}}
	if p.Alone != "" {
		f.files = []string{p.Alone}
	}
	err := f.search(ctx, ".", resolved(p.Dir))
	for i := 0; i < len(f.links) && err == nil; i++ {
		if enter != nil {
			enter(filepath.Join(p.Dir, f.links[i].name))
		}
		err = f.search(ctx, f.links[i].name, f.links[i].target)
	}
	f.addSources()
	return f, err
}

func (f *finder) warn(format string, args ...any) {
	f.warnings = append(f.warnings, scene.Warnf(format+", or list it in [scene] exclude", args...))
}

// search lists a folder and those below it. Actual is its path without links.
func (f *finder) search(ctx context.Context, folder, actual string) error {
	p := f.project
	entries, err := os.ReadDir(actual)
	switch {
	case errors.Is(err, fs.ErrNotExist) && folder != ".": // it went while it was being listed
	case err != nil && p.Alone != "": // its folder need not be a project's
	case err != nil:
		return fmt.Errorf("cannot list %s: %w", filepath.Join(p.Dir, folder), err)
	}
	for _, entry := range entries {
		name, at := path.Join(folder, entry.Name()), filepath.Join(actual, entry.Name())
		switch {
		case p.Alone != "" && !isPrefab(name+"/"), p.Skips(filepath.Join(p.Dir, name), entry.IsDir()):
		case entry.IsDir():
			if err := f.search(ctx, name, at); err != nil {
				return err
			}
		case entry.Type()&linkKinds != 0 && isLinkToNoFile(at):
			f.follow(name, at)
		case !f.includes(name):
		case readers[extension(name)] != nil && f.isNew(name, at):
			f.files = append(f.files, name)
		case (needsBlender(name) || slices.Contains(unreadable, extension(name))) && f.isNew(name, at):
			f.sources = append(f.sources, name)
		}
	}
	return ctx.Err()
}

// includes reports whether [scene] lets a file in. Its include names the world's scenes, and not the prefabs.
func (f *finder) includes(name string) bool {
	return f.config.Includes(name) || isPrefab(name) && !f.excludes(name)
}

func (f *finder) excludes(name string) bool {
	exclusions := config.Config{Scene: config.Scene{Exclude: f.config.Scene.Exclude}}
	return !exclusions.Includes(name)
}

func (f *finder) isNew(name, at string) bool {
	entry := foundEntry{at, isPrefab(name + "/")}
	seen := f.seen[entry]
	f.seen[entry] = true
	return !seen
}

// follow queues a link to a folder, or says why not. Each link is followed once, which ends any cycle.
func (f *finder) follow(name, at string) {
	if f.excludes(name) || !f.isNew(name, at) {
		return
	}
	written, _ := os.Readlink(at) // empty if it has just gone
	if _, err := os.Stat(at); err != nil {
		if !isScene(name) || f.includes(name) {
			f.warn("%s is a link to %s, which cannot be reached, so nothing in it is baked: mend the link",
				name, written)
			f.broken = append(f.broken, name)
		}
		return
	}
	p := f.project
	target := resolved(at)
	if target == at && filepath.IsAbs(written) { // a junction
		target = resolved(written)
	}
	switch {
	case p.Skips(filepath.Join(p.Dir, name), true), target == resolved(p.Dir):
	case within(target, resolved(p.Out)), within(target, resolved(filepath.Join(p.Dir, "baked"))):
	case within(at, target), within(resolved(p.Dir), target):
		f.warn("%s is a link to a folder that holds it, so it is not followed: link to the scenes' own folder", name)
	default:
		f.links = append(f.links, link{name, target})
	}
}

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
