package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/project/history"
	"kiln/scene"
)

func hashOfText(parts ...any) scene.Hash { return scene.HashOf(fmt.Appendln(nil, parts...)) }

// Snapshot returns what later worlds are compared with, to say what was edited.
func (w *World) Snapshot() *history.Snapshot {
	values, sources := w.Config.Values(), w.Lighting.Under(w.Config.EachScenario()[0])
	values["the sky"] = history.Hashed(w.skies[0].Key)
	for i, name := range w.Config.ScenarioNames() {
		values["the scenario "+name] = history.Hashed(w.scenarioKey(i))
	}
	values["the set of light groups"] = fmt.Sprint(w.Stage.Groups)
	values["an [[object]] rule in kiln.toml"] = history.Hashed(rulesKey(w.Config.AllRules()))
	lights, glowing := slices.Clone(w.Lights), map[string][]history.Setting{}
	for _, s := range sources {
		switch {
		case s.Kind == Sky:
			for name, value := range s.values() {
				values["Sky "+name] = value
			}
		case s.Kind == Emitter:
			glowing[s.ID] = history.Sorted(s.values())
		case s.Off && !s.InPrefab:
			lights = append(lights, s.Light)
		}
	}
	// The sun of a daylight sky follows the sky's values.
	lights = slices.DeleteFunc(lights, func(l scene.Light) bool { return l.ID == "" && sources[0].HasSun() })
	items := itemsOf(w.objects, lights, w.markers)
	for i, o := range w.objects {
		items[i].Values = glowing[o.ID]
	}
	return &history.Snapshot{Items: append(items, w.prefabItems()...), Settings: history.Sorted(values)}
}

// values returns what can be tuned of a source, as it is shown.
func (s *Source) values() map[string]string {
	values := map[string]string{"intensity": plain.Figure(float64(s.Intensity)), "switch": "on"}
	if s.Off {
		values["switch"] = "off"
	}
	if s.Kind != Emitter {
		values["colour"] = plain.Figures(float64(s.Color.R), float64(s.Color.G), float64(s.Color.B))
	}
	switch {
	case s.Kind == Sky:
		values["rotation"] = plain.Figure(s.Sky.Rotation)
		values["sun elevation"] = plain.Figure(s.Sky.Daylight.Elevation)
		values["sun azimuth"] = plain.Figure(s.Sky.Daylight.Azimuth)
	case s.Kind == Lamp && s.Type != scene.Directional:
		values["position"] = plain.Position(s.Position)
	}
	if s.Kind == Lamp && s.Type != scene.Point {
		azimuth, elevation := Bearing(s.Direction)
		values["azimuth"], values["elevation"] = fmt.Sprintf("%.0f°", azimuth), fmt.Sprintf("%.0f°", elevation)
	}
	return values
}

// prefabItems returns the copies, and what each prefab holds, which is taken to be wherever its copies are.
func (w *World) prefabItems() (items []history.Item) {
	seen := map[*prefab]scene.Box{}
	for _, c := range w.copies {
		place := hashOfText(c.matrix)
		items = append(items, history.Item{
			File: c.source, Name: c.label, Key: hashOfText(c.id, place), Mesh: hashOfText(c.id),
			Place: place, Bounds: c.box(),
		})
		seen[c.prefab] = c.box().Union(cmp.Or(seen[c.prefab], c.box()))
	}
	for _, p := range w.prefabs {
		own := itemsOf(p.file.objects, p.file.lights, p.file.markers)
		settings := p.settings
		settings.Name, settings.Where, settings.SunGiven = p.id, "", false
		text, _ := json.Marshal(settings) // its numbers are finite
		surrounding := history.Item{File: p.file.name, Name: "the surrounding", Key: scene.HashOf(text)}
		for _, t := range append(own, surrounding) {
			t.Bounds = cmp.Or(seen[p], p.bounds)
			items = append(items, t)
		}
	}
	return items
}

func itemsOf(objects []*plan.Object, lights []scene.Light, markers []scene.Marker) (items []history.Item) {
	for _, o := range objects {
		items = append(items, history.Item{
			File: o.File, Name: o.Name, Key: o.Key, Mesh: o.Mesh, Material: o.MaterialKey,
			Place: o.Place(), Bounds: o.Bounds,
		})
	}
	for i := range lights {
		l := &lights[i]
		if l.Placement != "" {
			continue // its prefab and its copy answer for it
		}
		item := history.Item{
			File: l.File, Name: l.Name, Key: hashOfText(plan.HashLight(l), l.Off),
			Place: hashOfText(l.Position, l.Direction), Bounds: scene.EmptyBox(),
			Values: history.Sorted((&Source{Light: *l, Kind: Lamp}).values()),
		}
		if l.Type != scene.Directional {
			item.Bounds = item.Bounds.With(l.Position)
		}
		items = append(items, item)
	}
	for _, m := range markers {
		items = append(items, history.Item{
			File: m.File, Name: m.Name, Key: hashOfText(m.Position, m.Reflection, m.Box),
			Place: hashOfText(m.Position), Bounds: scene.EmptyBox().With(m.Position),
		})
	}
	return items
}

// rulesKey covers what the rules do to objects. What they do to lights shows in those.
func rulesKey(rules []config.Rule) scene.Hash {
	var text []byte
	for _, r := range rules {
		if !config.SameForObjects([]config.Rule{r}, nil) {
			text = append(text, r.ForObjects()...)
		}
	}
	return scene.HashOf(text)
}
