package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// wrongKey says what to write instead of a key that a table does not have.
func wrongKey(t table, name string) string {
	if t.tables != nil {
		var headings []string
		for _, inner := range t.tables {
			headings = append(headings, inner.heading())
		}
		return "it has only " + series(append(t.keys.names(), headings...), "and")
	}
	if t.name == "scenario.object" && slices.Contains(objectControlNames, name) {
		return "scenarios differ only in their light, so set it in an [[object]]"
	}
	if homes := homesOf(name); homes != "" {
		return "it belongs under " + homes
	}
	if near := nearest(name, t.keys.names()); near != "" {
		return "did you mean " + near + "?"
	}
	return "the keys are " + series(t.keys.names(), "and")
}

// wrongTable says what to write instead of a name that has no place at the top of the file.
func wrongTable(name string) string {
	if homes := homesOf(name); homes != "" {
		return "it belongs under " + homes
	}
	var names, headings []string
	for _, t := range new(Config).allTables() {
		names = append(names, t.name)
		headings = append(headings, t.heading())
	}
	if near := nearest(name, names); near != "" {
		return "did you mean " + headings[slices.Index(names, near)] + "?"
	}
	return "the tables are " + series(headings, "and")
}

// homesOf lists the tables that have a key of this name.
func homesOf(name string) string {
	var homes []string
	for _, t := range new(Config).allTables() {
		if t.keys.find(name) != nil {
			homes = append(homes, t.heading())
		}
	}
	return series(homes, "or")
}

// nearest returns the choice that word is most likely a slip for, or "" if none is close.
func nearest(word string, choices []string) string {
	word = strings.ToLower(fmt.Sprintf("%.64s", word))
	best, bestDistance := "", 0
	for _, choice := range choices {
		d := levenshtein.ComputeDistance(word, choice)
		part := min(len(word), len(choice)) >= 3 && (strings.Contains(choice, word) || strings.Contains(word, choice))
		if (part || d <= max(len(word), len(choice))/3+1 && d < len(choice)) && (best == "" || d < bestDistance) {
			best, bestDistance = choice, d
		}
	}
	return best
}

// series joins words as "a, b and c".
func series(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
