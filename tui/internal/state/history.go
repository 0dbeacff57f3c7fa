package state

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kiln/internal/base/plain"
	"kiln/internal/build"
)

// What is kept of the past, so that a watch can run for weeks.
const (
	keptEntries = 1000
	keptRounds  = 100
	keptSamples = 600
)

func keepLast[T any](list []T, item T, limit int) []T {
	return append(list[max(len(list)+1-limit, 0):], item)
}

// Severity is how much a line of the log matters.
type Severity uint8

// The severities.
const (
	Routine Severity = iota
	Notable
	Success
	Caution
	Failure
)

// Entry is one line of the log.
type Entry struct {
	Serial   int
	At       time.Time
	Severity Severity
	Text     string
}

// Logf adds a line to the log.
func (w *World) Logf(at time.Time, severity Severity, format string, args ...any) {
	w.Logged++
	w.Log = keepLast(w.Log, Entry{w.Logged, at, severity, fmt.Sprintf(format, args...)}, keptEntries)
}

// Round is one pass from a save to its end. Times are seconds from its start, and 0 until they come.
type Round struct {
	At     time.Time
	Files  []string // none if no save began it
	Edits  []string
	Steps  []*Step // not all, if it is of an earlier run
	Chunks int
	First  bool // of its run

	Light    float64 // when its first light showed
	Final    float64
	Cached   int
	Outcome  string // empty while it runs
	Severity Severity
	Problem  string // why it failed or stopped

	planned bool
	lit     map[string]float64 // when each chunk first showed new light
}

// Step is what one chunk went through in a round.
type Step struct {
	Chunk, Reason string
	Light, Final  float64
	Source        string // traced, cache or stitched; empty until it is known
}

// Cause says what began the round.
func (r *Round) Cause() string {
	switch {
	case len(r.Edits) > 0:
		// One with values says the most.
		first := max(slices.IndexFunc(r.Edits, func(edit string) bool { return strings.Contains(edit, "→") }), 0)
		return plain.List(slices.Concat(r.Edits[first:], r.Edits[:first]), 1)
	case len(r.Files) > 0:
		return plain.List(r.Files, 2) + " saved"
	case r.First:
		return "Kiln started"
	case len(r.Steps) > 0 && r.Steps[0].Reason != "":
		return r.Steps[0].Reason
	}
	return "checked the scenes"
}

func tallyText(t build.Tally) string {
	var parts []string
	if t.Traced > 0 {
		parts = append(parts, plain.Number(t.Traced)+" traced")
	}
	if t.Cached > 0 {
		parts = append(parts, plain.Number(t.Cached)+" from the cache")
	}
	if stitched := t.Published - t.Traced - t.Cached; stitched > 0 {
		parts = append(parts, plain.Number(stitched)+" restitched")
	}
	if len(parts) == 0 {
		return "Up to date: nothing to bake"
	}
	return fmt.Sprintf("Up to date in %s: %s", plain.Seconds(t.Seconds), strings.Join(parts, ", "))
}
