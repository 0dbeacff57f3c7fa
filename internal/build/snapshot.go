package build

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/build/internal/history"
	"kiln/scene"
)

func hashOfText(parts ...any) scene.Hash { return scene.HashOf(fmt.Appendln(nil, parts...)) }

// snapshot returns what later worlds are compared with, to say what was edited.
func (world *world) snapshot() *history.Snapshot {
	snapshot := &history.Snapshot{Settings: world.config.Values()}
	snapshot.Settings["the sky"] = world.sky.Key.String()
	snapshot.Settings["the set of light groups"] = fmt.Sprint(world.groups)
	snapshot.Settings["an [[object]] rule in kiln.toml"] = rulesKey(world.config.Rules).String()
	snapshot.Things = append(thingsOf(world.objects, world.lights, world.markers), world.prefabThings()...)
	return snapshot
}

// prefabThings returns the copies, and what each prefab holds, which is taken to be wherever its copies are.
func (world *world) prefabThings() (things []history.Thing) {
	seen := map[*prefab]scene.Box{}
	for _, c := range world.copies {
		place := hashOfText(c.matrix)
		things = append(things, history.Thing{
			File: c.source, Name: c.label, Key: hashOfText(c.id, place), Shape: hashOfText(c.id), Place: place, Bounds: c.box(),
		})
		seen[c.prefab] = c.box().Union(cmp.Or(seen[c.prefab], c.box()))
	}
	for _, p := range world.prefabs {
		own := thingsOf(p.file.objects, p.file.lights, p.file.markers)
		settings := p.settings
		settings.Name, settings.Where, settings.SunGiven = p.id, "", false
		text, _ := json.Marshal(settings) // its numbers are finite
		for _, t := range append(own, history.Thing{File: p.path, Name: "the surrounding", Key: scene.HashOf(text)}) {
			t.Bounds = cmp.Or(seen[p], p.bounds)
			things = append(things, t)
		}
	}
	return things
}

func thingsOf(objects []*plan.Object, lights []scene.Light, markers []scene.Marker) (things []history.Thing) {
	for _, o := range objects {
		things = append(things, history.Thing{
			File: o.File, Name: o.Name, Key: o.Key, Shape: o.Mesh, Paint: o.Paint, Place: o.Place(), Bounds: o.Bounds,
		})
	}
	for i := range lights {
		l := &lights[i]
		if l.Placement != "" {
			continue // its prefab and its copy answer for it
		}
		thing := history.Thing{File: l.File, Name: l.Name, Key: bake.LightKey(l), Place: hashOfText(l.Position, l.Direction), Bounds: scene.EmptyBox()}
		if l.Type != scene.Directional {
			thing.Bounds = thing.Bounds.With(l.Position)
		}
		things = append(things, thing)
	}
	for _, m := range markers {
		things = append(things, history.Thing{
			File: m.File, Name: m.Name, Key: hashOfText(m.Position, m.Reflection, m.Box), Place: hashOfText(m.Position),
			Bounds: scene.EmptyBox().With(m.Position),
		})
	}
	return things
}

// rulesKey covers what the rules say, but not the lines that they are on.
func rulesKey(rules []config.Rule) scene.Hash {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Line = 0
	}
	return scene.HashOf(fmt.Appendf(nil, "%#v", rules))
}
