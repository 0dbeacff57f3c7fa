// Package quality holds the measurements of a baked chunk. Each is taken on what ships, and each
// flaw names an object and a place. Errors and shares are fractions: 0.01 is 1%.
package quality

import "github.com/go-gl/mathgl/mgl64"

// Measures are all the figures of one chunk.
type Measures struct {
	Texels Texels `json:"texels"`
	Seams  Seams  `json:"seams"`
	Spots  Spots  `json:"spots,omitzero"`
	// Noise is the estimated error left in a texel, over its brightness, as a mean over the surface.
	Noise float64 `json:"noise"`
	// Noisiest is where the object with the most noise is at its worst.
	Noisiest Place     `json:"noisiest,omitzero"`
	Memory   Memory    `json:"memory"`
	Objects  []Usage   `json:"objects"`
	Problems []Problem `json:"problems"`
	// Unreaching indexes the lights of the chunk's job that reach nothing in it. They may reach another chunk.
	Unreaching []int `json:"unreaching,omitempty"`
}

// Texels counts the texels of a chunk's pages. Mapped, Padding and Empty add up to all of them.
type Texels struct {
	Mapped  int `json:"mapped"`
	Padding int `json:"padding"`
	Empty   int `json:"empty"`
	Buried  int `json:"buried"`          // the part of Mapped that lies inside other geometry
	Black   int `json:"black,omitempty"` // the part of the rest that has next to no light
	// Density is the texels per metre that the surfaces got, over those that were asked for.
	Density float64 `json:"density"`
}

// Total returns the size of all the pages.
func (t Texels) Total() int { return t.Mapped + t.Padding + t.Empty }

// Coverage returns the share of the pages that lies on a surface.
func (t Texels) Coverage() float64 { return float64(t.Mapped) / float64(max(t.Total(), 1)) }

// Memory is in bytes.
type Memory struct {
	Bake int64 `json:"bake"` // the most that the chunk's job held at once
	Disk int64 `json:"disk"` // the pages' files, with their maps
	GPU  int64 `json:"gpu"`  // the pages and their maps as RGBA halves or floats, with all their mips
}

// Object names one object in one scene file.
type Object struct {
	Name string `json:"name"`
	File string `json:"file"`
	ID   string `json:"id,omitempty"`
}

// Place is a point on an object, in world space.
type Place struct {
	Object   Object     `json:"object"`
	Position mgl64.Vec3 `json:"position"`
}

// Usage is what one lightmapped object takes.
type Usage struct {
	Place           // the centre of its bounds
	Texels  int     `json:"texels"` // its rectangle
	Mapped  int     `json:"mapped"`
	Buried  int     `json:"buried"`
	Charts  int     `json:"charts"`
	Density float64 `json:"density"` // over the density asked for
	Noise   float64 `json:"noise"`
	// The triangles that its baked mesh has beyond its own: those from cutting them, and reversed ones.
	Splits int `json:"splits,omitempty"`
	Backs  int `json:"backs,omitempty"`
}

// ProblemKind sorts the problems that an object can have.
type ProblemKind string

// The kinds of problem.
const (
	InsideOut      ProblemKind = "inside-out"      // a closed mesh that faces inward and bakes black
	ReplacedLayout ProblemKind = "replaced-layout" // its TEXCOORD_1 was not usable as it stood
	LowDensity     ProblemKind = "low-density"     // it was shrunk to fit a page
	WhollyBuried   ProblemKind = "buried"          // all of it lies inside other geometry
	BlackBake      ProblemKind = "black-bake"      // nearly every texel of the world is black
	UnusedLight    ProblemKind = "unused-light"    // a light that reaches no surface
)

// Problem is something about one object that an artist should know.
type Problem struct {
	Place
	Kind   ProblemKind `json:"kind"`
	Detail string      `json:"detail"` // what is wrong and what to try, in a sentence or two
}
