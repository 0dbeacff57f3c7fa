package quality

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/plain"
)

// Failure is one gate that a bake, or one of its exports, does not pass.
type Failure struct {
	Profile  string `json:"profile,omitempty"`  // the export's name; empty for the bake itself
	Scenario string `json:"scenario,omitempty"` // empty if they all have it
	Chunk    string `json:"chunk"`
	// Gate is the setting's key, or "stale", "locked", "missing" or "unreadable" for output that is not current.
	Gate  string  `json:"gate"`
	Value float64 `json:"value,omitempty"`
	Limit float64 `json:"limit,omitempty"`
	What  string  `json:"what"` // what fails, and by how much
	// Kind is that of a problem, or of a fault that the spot check found.
	Kind ProblemKind `json:"kind,omitempty"`

	// Objects and Position are where it is at its worst, if it has a place.
	Objects  []Object    `json:"objects,omitempty"`
	Position *mgl64.Vec3 `json:"position,omitempty"`

	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy"`
}

// At returns the failure with a place. The zero Place is none.
func (f Failure) At(p Place) Failure {
	if p != (Place{}) {
		f.Objects, f.Position = []Object{p.Object}, &p.Position
	}
	return f
}

// Where names the failure's objects and position, or is empty if it has no place.
func (f Failure) Where() string {
	if f.Position == nil {
		return ""
	}
	return Names(f.Objects...) + " at " + plain.Position(*f.Position)
}

// Outdated reports whether the failure is that the output is not known to be current, rather than a flaw in it.
func (f Failure) Outdated() bool {
	return slices.Contains([]string{"stale", "locked", "missing", "unreadable"}, f.Gate)
}

// Names writes one object or a seam's two: "Road and Pier in docks.glb".
func Names(objects ...Object) string {
	a, b := objects[0], objects[len(objects)-1]
	switch {
	case a == b:
		return a.Name + " in " + a.File
	case a.File == b.File:
		return a.Name + " and " + Names(b)
	}
	return Names(a) + " and " + Names(b)
}
