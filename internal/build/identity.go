package build

import (
	"strings"

	"kiln/scene"
	"kiln/scene/quality"
)

// fullID puts a file's name before an ID that its reader derived.
func fullID(file, id string) string {
	if strings.HasPrefix(id, "#") {
		return file + id
	}
	return id
}

// sharedIDs warns once of each pair of files in which things have the same ID, as when one is a copy.
func sharedIDs(names []string, files map[string]*sceneFile) (warnings []scene.Warning) {
	first, told := map[string]quality.Object{}, map[[2]string]bool{}
	note := func(o quality.Object) {
		if strings.HasPrefix(o.ID, o.File+"#") {
			return
		}
		other, taken := first[o.ID]
		if pair := [2]string{other.File, o.File}; !taken {
			first[o.ID] = o
		} else if other.File != o.File && !told[pair] {
			told[pair] = true
			warnings = append(warnings, scene.Warnf("%s: %.80q has the same ID, %q, as %.80q in %s; if one file is an old copy, delete it",
				o.File, o.Name, o.ID, other.Name, other.File))
		}
	}
	for _, name := range names {
		file := files[name]
		if file == nil {
			continue
		}
		for _, o := range file.objects {
			note(quality.Object{Name: o.Name, File: name, ID: o.ID})
		}
		for i := range file.lights {
			note(quality.Object{Name: file.lights[i].Name, File: name, ID: file.lights[i].ID})
		}
		for _, m := range file.markers {
			note(quality.Object{Name: m.Name, File: name, ID: m.ID})
		}
	}
	return warnings
}
