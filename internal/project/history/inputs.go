package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/scene"
)

// Inputs returns the part of a snapshot that a bake keeps: the settings, the sources of light, and a hash of what else
// each file holds.
func (s *Snapshot) Inputs() []baked.Input {
	inputs := []baked.Input{{File: config.FileName, Values: asMap(s.Settings)}}
	contents := map[string][]scene.Hash{}
	for _, t := range s.Items {
		if t.Values != nil {
			inputs = append(inputs, baked.Input{File: t.File, Name: t.Name, Values: asMap(t.Values)})
		}
		if t.Mesh != (scene.Hash{}) {
			whole := scene.HashOf(slices.Concat(t.Mesh[:], t.Material[:], t.Place[:]))
			contents[t.File] = append(contents[t.File], whole)
		}
	}
	for file, hashes := range contents {
		slices.SortFunc(hashes, func(a, b scene.Hash) int { return slices.Compare(a[:], b[:]) })
		var all []byte
		for _, h := range hashes {
			all = append(all, h[:]...)
		}
		values := map[string]string{"objects": fmt.Sprint(len(hashes)), "content": opaque + scene.HashOf(all).String()}
		inputs = append(inputs, baked.Input{File: file, Values: values})
	}
	slices.SortStableFunc(inputs, func(a, b baked.Input) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name))
	})
	return inputs
}

func asMap(settings []Setting) map[string]string {
	values := map[string]string{}
	for _, s := range settings {
		values[s.Name] = s.Value
	}
	return values
}

// Sorted returns values as settings, in order of their names.
func Sorted(values map[string]string) (settings []Setting) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		settings = append(settings, Setting{name, values[name]})
	}
	return settings
}

// CompareInputs tells in words what differs between the inputs of two bakes.
func CompareInputs(before, after []baked.Input) (texts []string) {
	items := func(inputs []baked.Input) (all []Item) {
		for _, in := range inputs {
			all = append(all, Item{File: in.File, Name: in.Name, Values: Sorted(in.Values)})
		}
		return all
	}
	whole := func(t Item) string { return fmt.Sprintf("%q", []any{t.File, t.Name, t.Values}) }
	old, now := pair(items(before), items(after), whole, func(_, _ Item) {})
	old, now = pair(old, now, func(t Item) [2]string { return [2]string{t.File, t.Name} }, func(was, is Item) {
		subject := is.Name
		if subject == "" && is.File != config.FileName {
			subject = is.File + ":"
		}
		texts = append(texts, differences(subject, was.Values, is.Values)...)
	})
	for _, t := range now {
		texts = append(texts, cmp.Or(t.Name, "Objects")+" added to "+t.File)
	}
	for _, t := range old {
		texts = append(texts, cmp.Or(t.Name, "Objects")+" removed from "+t.File)
	}
	return texts
}
