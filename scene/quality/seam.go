package quality

import "github.com/go-gl/mathgl/mgl64"

// SeamKind says what meets at a seam.
type SeamKind string

// The kinds of seam.
const (
	ChunkBorder SeamKind = "border" // objects of two chunks
	ObjectJoint SeamKind = "joint"  // two objects of one chunk
	ChartEdge   SeamKind = "chart"  // two charts of one object
)

// MaxListed is the most seams of one kind that Seams.Worst holds.
const MaxListed = 64

// Seams measure the steps in light along edges where the surface runs on smoothly. The error at a
// point is the largest difference of the three channels over the mean luminance of the two sides.
type Seams struct {
	Border SeamErrors `json:"border"`
	Joint  SeamErrors `json:"joint"`
	Chart  SeamErrors `json:"chart"`
	// Direction and Shadowmask are the same figures for those maps, where the chunk has them. Their
	// error is the largest difference of the channels, as a share of the full range.
	Direction  MapSeams `json:"direction,omitzero"`
	Shadowmask MapSeams `json:"shadowmask,omitzero"`
	// Context is how far this chunk's guard band is from its neighbours' own light at the same
	// places. The samples are the same, so only missing context makes it rise.
	Context float64 `json:"context"`
	// Worst holds the worst seam of each pair of objects, worst first, up to MaxListed of each kind.
	Worst []Seam `json:"worst"`
}

// MapSeams are the shipped seams of a map other than colour.
type MapSeams struct {
	Border Spread `json:"border"`
	Joint  Spread `json:"joint"`
}

// SeamErrors are one kind of seam, before stitching and as shipped.
type SeamErrors struct {
	Length  float64 `json:"length"` // metres of edge measured
	Raw     Spread  `json:"raw"`
	Shipped Spread  `json:"shipped"`
}

// Spread sums up errors along edges, weighted by length.
type Spread struct {
	Mean  float64 `json:"mean"`
	P99   float64 `json:"p99"`
	Worst float64 `json:"worst"`
}

// Seam is the worst stretch of edge between two objects.
type Seam struct {
	Kind     SeamKind    `json:"kind"`
	Sides    [2]SeamSide `json:"sides"`    // the first is in the chunk that was measured
	Position mgl64.Vec3  `json:"position"` // where the shipped error is worst
	Normal   mgl64.Vec3  `json:"normal"`
	From     mgl64.Vec3  `json:"from"` // the ends of the stretch that the sides' profiles run along
	To       mgl64.Vec3  `json:"to"`
	Raw      float64     `json:"raw"` // the error at Position before stitching
	Shipped  float64     `json:"shipped"`
}

// SeamSide is one of the two surfaces at a seam.
type SeamSide struct {
	Object Object     `json:"object"`
	Chunk  string     `json:"chunk"`
	Page   int        `json:"page"`
	Texel  [2]float32 `json:"texel"` // where the seam's Position lies on the page, in texels
	// TexelSize is the length of a texel along the edge, in metres.
	TexelSize float64 `json:"texel_size"`
	// Raw and Shipped are the light at even steps from the seam's From to its To.
	Raw     [][3]float32 `json:"raw"`
	Shipped [][3]float32 `json:"shipped"`
}
