// Package keys holds the one key map. Dispatch, the hints, help, the command list and the tables in
// docs/reference/keys.md are all made from it.
package keys

import (
	"slices"
	"strings"
)

// Scope is where a key works. Its value is its heading in help.
type Scope string

// The scopes.
const (
	Global   Scope = "Everywhere"
	Baking   Scope = "The bake"
	List     Scope = "Lists"
	Map      Scope = "Map"
	View     Scope = "3D view"
	Page     Scope = "Page view"
	Chunks   Scope = "Chunk table"
	Figures  Scope = "A chunk's figures"
	Seams    Scope = "Seams"
	Objects  Scope = "Problems and texel use"
	Lights   Scope = "Lights"
	Settings Scope = "Settings"
	Shares   Scope = "Why is it this bright?"
	Queue    Scope = "What blocks shipping"
	Compare  Scope = "Compare"
	Prompt   Scope = "Questions and text fields"
)

// Panes lists the scopes that belong to panes.
var Panes = []Scope{Map, View, Page, Chunks, Figures, Seams, Objects, Lights, Settings, Shares, Queue, Compare}

// Binding ties keys to an action.
type Binding struct {
	Action Action
	Keys   string // as Bubble Tea names them, with spaces between
	Help   string
	Hint   string // a word for the foot of the screen, for the commonest keys
}

// In returns the bindings of some scopes, in order.
func In(scopes ...Scope) (all []Binding) {
	for _, scope := range scopes {
		all = append(all, bindings[scope]...)
	}
	return all
}

// Lookup returns what a key does in some scopes.
func Lookup(key string, scopes ...Scope) (Action, bool) {
	for _, b := range In(scopes...) {
		if slices.Contains(strings.Fields(b.Keys), key) {
			return b.Action, true
		}
	}
	return 0, false
}

// Has reports whether an action belongs to a scope.
func Has(scope Scope, action Action) bool {
	return slices.ContainsFunc(bindings[scope], func(b Binding) bool { return b.Action == action })
}

// Hint is a word with the keys that go with it.
type Hint struct{ Keys, Word string }

// Hints returns the commonest keys of some scopes. Neighbours with the same word share one hint.
func Hints(scopes ...Scope) (hints []Hint) {
	for _, b := range In(scopes...) {
		if last := len(hints) - 1; last >= 0 && hints[last].Word == b.Hint {
			hints[last].Keys += b.Labels()[0]
		} else if b.Hint != "" {
			hints = append(hints, Hint{b.Labels()[0], b.Hint})
		}
	}
	return hints
}

// For returns the first key of an action, for use in a sentence.
func For(action Action, scope Scope) string {
	i := slices.IndexFunc(bindings[scope], func(b Binding) bool { return b.Action == action })
	return bindings[scope][i].Labels()[0]
}

var arrows = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}

// Labels returns the keys as they are shown.
func (b Binding) Labels() []string {
	labels := strings.Fields(b.Keys)
	for i, key := range labels {
		if arrow, ok := arrows[key]; ok {
			labels[i] = arrow
		}
	}
	return labels
}
