// Package history tells in words what differs between two versions of a world, and which of those
// edits is the reason for a chunk's rebake.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kiln/scene"
)

// Snapshot is as much of a world as it takes to tell what has changed.
type Snapshot struct {
	Items    []Item
	Settings []Setting // in order of their names
}

// Setting is one value of the world, or of a source of light.
type Setting struct{ Name, Value string }

// opaque starts a value that means nothing to a reader.
const opaque = "#"

// Hashed returns a hash as a Setting's value.
func Hashed(h scene.Hash) string { return opaque + h.String() }

// differences tells how some values of a subject have changed, as in "Sun intensity 6 → 8". A hash that has changed is
// news only if nothing else has.
func differences(subject string, before, after []Setting) (texts []string) {
	var hashes []string
	was := asMap(before)
	for _, s := range after {
		switch name := strings.TrimSpace(subject + " " + s.Name); {
		case was[s.Name] == s.Value:
		case strings.HasPrefix(s.Value, opaque) || was[s.Name] == "":
			hashes = append(hashes, name+" changed")
		default:
			texts = append(texts, fmt.Sprintf("%s %s → %s", name, was[s.Name], s.Value))
		}
	}
	if texts == nil {
		return hashes
	}
	return texts
}

// Item is an object or a light.
type Item struct {
	File, Name string
	Key        scene.Hash // covers all of it but its name
	Mesh       scene.Hash
	Material   scene.Hash
	Place      scene.Hash
	Bounds     scene.Box // empty if it is everywhere, as the sun is
	Values     []Setting // of a source of light
}

// Edit is one difference.
type Edit struct {
	Text   string
	File   string      // that holds the thing, if it is one
	Places []scene.Box // where the item was and is; none if it reaches everywhere
}

// Compare returns the edits that lead from one snapshot to another, the widest first. With no before there are none.
func Compare(before, after *Snapshot) []Edit {
	if before == nil {
		return nil
	}
	var edits []Edit
	for _, text := range differences("", before.Settings, after.Settings) {
		edits = append(edits, Edit{Text: text})
	}
	// A setting such as the density changes every object's key, which is no news.
	explained := len(edits) > 0
	type label struct{ file, name string }
	type identity struct {
		label
		key scene.Hash
	}
	note := func(text string, items ...Item) {
		edit := Edit{Text: text}
		for _, t := range items {
			edit.File = t.File
			if !t.Bounds.Empty() {
				edit.Places = append(edit.Places, t.Bounds)
			}
		}
		edits = append(edits, edit)
	}

	identityOf := func(t Item) identity { return identity{label{t.File, t.Name}, t.Key} }
	old, now := pair(before.Items, after.Items, identityOf, func(_, _ Item) {})
	old, now = pair(old, now, func(t Item) scene.Hash { return t.Key }, func(was, is Item) {
		if was.Name != is.Name {
			note(fmt.Sprintf("%s renamed to %s in %s", was.Name, is.Name, is.File), is)
		} else {
			note(fmt.Sprintf("%s went from %s to %s", is.Name, was.File, is.File), is)
		}
	})
	old, now = pair(old, now, func(t Item) label { return label{t.File, t.Name} }, func(was, is Item) {
		texts := differences(is.Name, was.Values, is.Values)
		for _, text := range texts {
			note(text, was, is)
		}
		if verb := describe(was, is); texts == nil && (verb != "changed" || !explained) {
			note(fmt.Sprintf("%s %s in %s", is.Name, verb, is.File), was, is)
		}
	})
	for _, t := range now {
		note(fmt.Sprintf("%s added to %s", t.Name, t.File), t)
	}
	for _, t := range old {
		note(fmt.Sprintf("%s removed from %s", t.Name, t.File), t)
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return min(len(a.Places), 1) - min(len(b.Places), 1) })
	return edits
}

func describe(was, is Item) string {
	switch {
	case was.Place != is.Place:
		return "moved"
	case was.Mesh != is.Mesh:
		return "reshaped"
	case was.Material != is.Material:
		return "repainted"
	default:
		return "changed"
	}
}

// pair calls matched for the items that have the same key before and after, and returns the rest.
func pair[K comparable](before, after []Item, key func(Item) K, matched func(was, is Item)) (old, now []Item) {
	waiting := map[K][]int{}
	taken := make([]bool, len(before))
	for i, t := range before {
		waiting[key(t)] = append(waiting[key(t)], i)
	}
	for _, t := range after {
		if same := waiting[key(t)]; len(same) > 0 {
			matched(before[same[0]], t)
			taken[same[0]] = true
			waiting[key(t)] = same[1:]
		} else {
			now = append(now, t)
		}
	}
	for i, t := range before {
		if !taken[i] {
			old = append(old, t)
		}
	}
	return old, now
}

// distance returns how far the edit is from a box: zero if it reaches everywhere.
func (e *Edit) distance(to scene.Box) float64 {
	if len(e.Places) == 0 {
		return 0
	}
	return min(e.Places[0].Distance(to), e.Places[len(e.Places)-1].Distance(to))
}

// Reason names the edit nearest to a chunk, and counts the others within its context.
// It is empty if there are no edits.
func Reason(edits []Edit, bounds, context scene.Box) string {
	if len(edits) == 0 {
		return ""
	}
	nearest := slices.MinFunc(edits, func(a, b Edit) int { return cmp.Compare(a.distance(bounds), b.distance(bounds)) })
	others := 0
	for i := range edits {
		if edits[i].Text != nearest.Text && edits[i].distance(context) == 0 {
			others++
		}
	}
	if others > 0 {
		return fmt.Sprintf("%s, and %d more", nearest.Text, others)
	}
	return nearest.Text
}

// Texts returns the edits in words, each once, and at most limit lines.
func Texts(edits []Edit, limit int) []string {
	texts := []string{}
	seen := map[string]bool{}
	for _, e := range edits {
		if !seen[e.Text] {
			seen[e.Text] = true
			texts = append(texts, e.Text)
		}
	}
	if len(texts) > limit {
		return append(texts[:limit-1], fmt.Sprintf("and %d more", len(texts)-limit+1))
	}
	return texts
}
