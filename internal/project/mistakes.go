package project

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kiln/config"
	"kiln/scene"
	"kiln/scene/quality"
)

// warnOfMistakes warns of scenes that would bake without a fault, and wrongly. Writing the setting that a
// warning names, with any value, ends it.
func (w *World) warnOfMistakes() {
	fit := config.NewFit()
	var fromBlender, withLamps []string
	for _, file := range w.scenes {
		fit.Add(file.fit)
		if isBlenders(file.generator) {
			fromBlender = append(fromBlender, file.name)
			if slices.ContainsFunc(file.lights, func(l scene.Light) bool { return l.Type != scene.Area }) {
				withLamps = append(withLamps, file.name)
			}
		}
	}
	if doubt := unitsWarning(w.Config, fit); doubt != "" {
		w.warn("the world %s", doubt)
	}
	switch {
	case w.Config.Scene.LightUnitsGiven:
	case len(withLamps) > 0:
		w.warn(`%s: Blender's default export makes lights 683 times brighter than emitters and the sky: `+
			`set [scene] light_units = "blender", or "gltf" to keep them as they are`, firstOf(withLamps))
	case len(fromBlender) > 0 && len(w.Lights) == 0:
		w.warn(`%s: there are no lights, and Blender leaves them out unless Include > Punctual Lights is ticked: `+
			`export again with it, or set [scene] light_units = "blender" if none are missing`, firstOf(fromBlender))
	}
}

func (w *World) warnOfIdleMaterialRules() {
	matched := map[int]bool{}
	for _, file := range w.scenes {
		places, _ := w.Config.MaterialRulesFor(file.name)
		for i, painted := range file.painted {
			matched[places[i]] = matched[places[i]] || painted
		}
	}
	for i, rule := range w.Config.MaterialRules {
		if !matched[i] {
			w.warn("%s matches nothing", rule)
		}
	}
}

// warnOfSharedIDs warns once of each pair of files in which things have the same ID, as when one is a copy.
func (w *World) warnOfSharedIDs(files []*sceneFile) {
	first := map[string]quality.Object{}
	told := map[[2]string]bool{}
	note := func(file, name, id string) {
		other, taken := first[id]
		pair := [2]string{other.File, file}
		switch {
		case strings.HasPrefix(id, file+"#"):
		case !taken:
			first[id] = quality.Object{Name: name, File: file}
		case other.File != file && !told[pair]:
			told[pair] = true
			w.warn("%s: %.80q has the same ID, %q, as %.80q in %s; if one file is an old copy, delete it",
				file, name, id, other.Name, other.File)
		}
	}
	for _, file := range files {
		for _, o := range file.objects {
			note(file.name, o.Name, o.ID)
		}
		for _, l := range file.lights {
			note(file.name, l.Name, l.ID)
		}
		for _, m := range file.markers {
			note(file.name, m.Name, m.ID)
		}
	}
}

// unitsWarning says why something of this size seems not to be in metres, or nothing.
func unitsWarning(c *config.Config, fit config.Fit) string {
	scale, unit := fit.Units()
	if unit == "" || c.Scene.ScaleGiven {
		return ""
	}
	size := fit.Bounds.Size()
	return fmt.Sprintf("measures %.0f x %.0f x %.0f m, so it may be in %s: "+
		"set [scene] scale = %v, or scale = 1 if it is in metres", size.X(), size.Y(), size.Z(), unit, scale)
}

// checkUnits refuses a file in doubtful units that is so large that a warning would follow minutes of unwrapping.
func checkUnits(c *config.Config, fit config.Fit) error {
	const maxDoubtfulTexels = 5e8
	density := c.Lightmap.TexelsPerMeter
	if doubt := unitsWarning(c, fit); doubt != "" && fit.Area*density*density > maxDoubtfulTexels {
		return errors.New("it " + doubt)
	}
	return nil
}

func firstOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
}
