package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Project is who asks to write to a folder.
type Project struct {
	Dir     string
	Sources func() []Source // all that its output is made from
	// Alone is the scene file that is baked by itself, if one is. Such a bake must not replace the other files' work.
	Alone string
}

// Source is one object that output was made from.
type Source struct {
	File   string // its scene file, from the project's folder
	Object string // the same for as long as the object is
}

// Claim refuses a folder that holds another project's output, and otherwise notes that it is this one's. Held lists
// what that output was made from.
//
// A project has no ID, since its output may depend on nothing but its content. It is known by where it lies from the
// folder, which holds when the two are moved or cloned together, and failing that by its scenes.
func (f *Folder) Claim(p Project, held func() []Source) error {
	dir, project := realPath(f.dir), realPath(p.Dir)
	relative, err := filepath.Rel(dir, project)
	if err != nil {
		relative = project // it is on another drive
	}
	relative = filepath.ToSlash(relative)
	f.mu.Lock()
	recorded := f.project
	f.mu.Unlock()

	inside, _ := filepath.Rel(project, dir)
	if recorded != relative && (recorded != "" || !filepath.IsLocal(inside)) {
		if err := f.compare(p, recorded, held()); err != nil {
			return err
		}
	}
	if p.Alone != "" {
		if err := f.checkAlone(p, held()); err != nil {
			return err
		}
	}
	if recorded != relative {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.project = relative
		f.unsaved = appendProject(f.unsaved, relative)
	}
	return nil
}

// compare tells a project that was moved or cloned from another one. While the old project is still there, most of the
// objects must be the same. Once it is gone, a scene file of the same name is enough.
func (f *Folder) compare(p Project, recorded string, held []Source) error {
	if len(held) == 0 {
		return nil
	}
	files, objects := map[string]bool{}, map[Source]bool{}
	for _, s := range p.Sources() {
		files[s.File], objects[s] = true, true
	}
	sameFile, sameObject := 0, 0
	for _, s := range held {
		if files[s.File] {
			sameFile++
		}
		if objects[s] {
			sameObject++
		}
	}
	owner := f.owner(recorded, filesOf(held))
	if 2*sameObject > len(held) || owner == "" && sameFile > 0 || SamePlace(owner, p.Dir) {
		return nil
	}
	if owner != "" {
		owner = " in " + owner
	}
	return &Refusal{fmt.Sprintf("%s holds the output of another project%s, made from %s: "+
		"give this project a folder of its own, or delete that one", f.dir, owner, held[0].File)}
}

// owner returns the folder that still has some of the scene files: the recorded one, or else the nearest above.
func (f *Folder) owner(recorded string, files []string) string {
	has := func(dir string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return exists(filepath.Join(dir, file)) })
	}
	dir := realPath(f.dir)
	if recorded != "" {
		if !filepath.IsAbs(recorded) {
			recorded = filepath.Join(dir, recorded)
		}
		if has(recorded) {
			return recorded
		}
		return ""
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if has(dir) {
			return dir
		}
	}
	return ""
}

func (f *Folder) checkAlone(p Project, held []Source) error {
	own := filesOf(p.Sources())
	for _, file := range filesOf(held) {
		if file != p.Alone && !slices.Contains(own, file) && exists(filepath.Join(p.Dir, file)) {
			return &Refusal{fmt.Sprintf("%s holds the light of %s too, which %s alone would replace: "+
				"name the project's folder, of which only what changed is done again, "+
				"or give this file a folder of its own", f.dir, file, p.Alone)}
		}
	}
	return nil
}

func filesOf(sources []Source) (files []string) {
	for _, s := range sources {
		files = append(files, s.File)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// realPath returns an absolute path with no links in the part of it that exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path) // it fails only with no working folder, as every later step then does
	if real, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return real
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}
