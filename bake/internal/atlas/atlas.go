// Package atlas lays meshes out in lightmaps: Unwrap gives a mesh a rectangle of charts, Refine cuts and
// scales those charts for one place in the world, and Pack puts rectangles on pages.
//
// A layout is the same on every kind of CPU. To keep it so, every floating-point product here is
// rounded by a conversion before it is added to anything, and the only function of package math
// that may round is Sqrt.
package atlas

import (
	"math"

	"kiln/scene"
)

// Options say how a mesh is to be laid out.
type Options struct {
	Scale    [3]float64 // texels per mesh unit along the mesh's own x, y and z; positive
	MaxSize  int        // the largest width or height
	Padding  int        // texels between the bilinear footprints of two charts
	MipLevel int        // bilinear reads at mip levels up to this one never mix two charts
	UV2      scene.UV2
}

// Layout is a mesh's place in a rectangle of texels. Coordinates are in texels from the top left,
// with texel centres at +0.5.
type Layout struct {
	// Width and Height hold every chart's bilinear footprint, and no outer padding. The exception
	// is an Authored layout that runs to the edge of its square: it reads one texel beyond.
	Width, Height int
	// UV is what ships, for each corner of each triangle.
	UV [][3]scene.Vec2
	// Spread is where each triangle is sampled. It equals UV, except that along an axis on which a
	// chart is collapsed it is spread out inside that one texel's cell.
	Spread [][3]scene.Vec2
	// Chart is each triangle's chart, or -1 for one with no area to speak of, which is never sampled.
	Chart  []int32
	Charts int
	// Owner is, for the texel at y*Width+x, the chart whose bilinear footprint holds it, or -1.
	Owner []int32

	Density  float64 // achieved over asked
	Shrunk   bool    // the density was lowered to fit MaxSize
	Authored bool    // Mesh.UV1 is used exactly as it stands
	Replaced string  // why Mesh.UV1 was not used as it stood, if there is one

	// Flat is what Refine works from, and FlatDensity its Density. A layout that is refined or kept has none.
	Flat        []Chart
	FlatDensity float64

	// TexelSizes has the longer and the shorter side of each chart's texels, over that at Density. If it is nil, all
	// are 1.
	TexelSizes []scene.Vec2
	// Sources says where each triangle lies in the mesh. It is nil if they are the mesh's own.
	Sources []scene.SourceTriangle
	Roots   [2][]int32 // for Locate: by side and source triangle, where to start in Cuts
	Cuts    []Cut
}

// NoTriangle is the root of a side that has no texels.
const NoTriangle = math.MinInt32

// Locate returns a triangle that maps a point on one side of a source triangle, or −1 if that side has no texels. The
// point may lie outside it, in another that continues its mapping.
func (l *Layout) Locate(triangle int32, side int, u, v float32) int32 {
	if root := l.Root(triangle, side); root != NoTriangle {
		return Leaf(l.Cuts, root, scene.Vec2{X: u, Y: v})
	}
	return -1
}

// Root returns where to start in Cuts for one side of a source triangle, or NoTriangle.
func (l *Layout) Root(triangle int32, side int) int32 {
	switch {
	case l.Sources == nil && side == 0:
		return ^triangle
	case l.Roots[side] == nil:
		return NoTriangle
	}
	return l.Roots[side][triangle]
}

// Source returns where one of the layout's triangles lies in the mesh.
func (l *Layout) Source(triangle int32) scene.SourceTriangle {
	if l.Sources == nil {
		return scene.WholeTriangle(uint32(triangle))
	}
	return l.Sources[triangle]
}

// Place is where the top left of a rectangle lies.
type Place struct{ Page, X, Y int }
