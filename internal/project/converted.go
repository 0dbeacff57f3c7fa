package project

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kiln/formats/blender"
	"kiln/scene"
)

// This file keeps what is read through Blender from being in the world twice. Such files are often the sources of
// the project's others.

func needsBlender(name string) bool { return slices.Contains(blender.Extensions, extension(name)) }

// precedence is lowest for the file that is baked, of several that hold the same things.
func precedence(name string) int {
	if slices.Contains(unreadable, extension(name)) {
		return len(blender.Extensions)
	}
	return slices.Index(blender.Extensions, extension(name))
}

// addSources adds the files that Blender can read to the scenes, unless they are there in another format.
func (f *finder) addSources() {
	stem := func(name string) string { return strings.ToLower(strings.TrimSuffix(name, path.Ext(name))) }
	byStem, byName := map[string]string{}, map[string]string{}
	note := func(name string) { byStem[stem(name)], byName[path.Base(stem(name))] = name, name }
	for _, name := range f.files {
		note(name)
	}
	slices.SortStableFunc(f.sources, func(a, b string) int { return cmp.Compare(precedence(a), precedence(b)) })
	_, missing := blender.Find()
	for _, name := range f.sources {
		switch namesake := byName[path.Base(stem(name))]; {
		case byStem[stem(name)] != "":
		case namesake != "" && extension(namesake) != extension(name):
			f.warn("%s is not baked, since %s seems to be the same scene: rename one if it is not", name, namesake)
		case !needsBlender(name):
			f.warn("%s is not baked, since Kiln does not read that format: export it as .glb", name)
		case missing != nil:
			f.warn("%s is not baked, since %v; or export it as .glb", name, missing)
		default:
			f.files = append(f.files, name)
			note(name)
		}
	}
}

// dropRepeats takes out the files that Blender read whose objects another file has: by a link, as an export under
// another name, or as a later version.
func (w *World) dropRepeats(dir string) {
	if !slices.ContainsFunc(w.scenes, func(f *sceneFile) bool { return needsBlender(f.name) }) {
		return
	}
	linkers := map[string][]*sceneFile{}
	for _, file := range w.scenes {
		for _, part := range file.parts {
			linkers[resolved(part)] = append(linkers[resolved(part)], file)
		}
	}
	files := slices.Clone(w.scenes)
	slices.SortFunc(files, func(a, b *sceneFile) int {
		return cmp.Or(cmp.Compare(precedence(a.name), precedence(b.name)), cmp.Compare(b.name, a.name))
	})
	known, dropped := placesByName{}, map[*sceneFile]bool{}
	for _, file := range files {
		own := placesOf(file)
		if needsBlender(file.name) && !isPrefab(file.name) {
			from := linkers[resolved(filepath.Join(dir, file.name))]
			if i := slices.IndexFunc(from, func(f *sceneFile) bool { return !dropped[f] }); i >= 0 {
				dropped[file] = true
				w.warn("%s is baked only where %s links to it: list it in [scene] exclude to say so",
					file.name, from[i].name)
			} else if other := known.holder(own); other != "" {
				dropped[file] = true
				w.warn("%s is not baked, since most of its objects are in %s too: list one of them in [scene] exclude",
					file.name, other)
			}
		}
		if !dropped[file] {
			for name, box := range own {
				known[name] = append(known[name], placeIn{file.name, box})
			}
		}
	}
	w.scenes = slices.DeleteFunc(w.scenes, func(f *sceneFile) bool { return dropped[f] })
}

type placeIn struct {
	file string
	box  scene.Box
}

// placesByName holds where each file has objects of a name.
type placesByName map[string][]placeIn

func placesOf(file *sceneFile) map[string]scene.Box {
	places := map[string]scene.Box{}
	for _, o := range file.objects {
		places[o.Name] = o.Bounds.Union(cmp.Or(places[o.Name], o.Bounds))
	}
	return places
}

// holder returns a file that has over half of some objects, under the same names and in the same places.
func (p placesByName) holder(objects map[string]scene.Box) (file string) {
	shared := map[string]int{}
	for name, box := range objects {
		for _, other := range p[name] {
			if max(box.Min.Sub(other.box.Min).Len(), box.Max.Sub(other.box.Max).Len()) > 0.01*box.Size().Len() {
				continue
			}
			shared[other.file]++
			if 2*shared[other.file] > len(objects) {
				file = max(file, other.file)
			}
		}
	}
	return file
}
