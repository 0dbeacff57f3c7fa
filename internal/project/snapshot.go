package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/project/history"
	"kiln/scene"
)

func hashOfText(parts ...any) scene.Hash { return scene.HashOf(fmt.Appendln(nil, parts...)) }

// Snapshot returns what later worlds are compared with, to say what was edited.
func (w *World) Snapshot() *history.Snapshot {
	values := w.Config.Values()
	values["the sky"] = w.sky.Key.String()
	values["the set of light groups"] = fmt.Sprint(w.Stage.Groups)
	values["an [[object]] rule in kiln.toml"] = rulesKey(w.Config.Rules).String()
	snapshot := &history.Snapshot{Items: append(itemsOf(w.objects, w.Lights, w.markers), w.prefabItems()...)}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		snapshot.Settings = append(snapshot.Settings, history.Setting{Name: name, Value: values[name]})
	}
	return snapshot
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
			File: l.File, Name: l.Name, Key: plan.HashLight(l),
			Place: hashOfText(l.Position, l.Direction), Bounds: scene.EmptyBox(),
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

// rulesKey covers what the rules say, but not the lines that they are on.
func rulesKey(rules []config.Rule) scene.Hash {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Line = 0
	}
	return scene.HashOf(fmt.Appendf(nil, "%#v", rules))
}
