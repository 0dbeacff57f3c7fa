package scene

import (
	"math"
	"sort"

	"github.com/go-gl/mathgl/mgl64"
)

// Mesh is indexed triangles in their own space. Every number in it is finite. A vertex attribute
// is either as long as Positions or, where it is optional, nil.
type Mesh struct {
	Positions []Vec3
	Normals   []Vec3 // unit length; flat normals are made for a file that has none
	UV0       []Vec2 // optional
	UV1       []Vec2 // optional: the source's second set, which may be a lightmap layout
	Colors    []RGBA // optional; multiplies the base colour
	Lightmap  []Vec2 // only on baked meshes: 0 to 1 across the renderer's rectangle

	Triangles [][3]uint32 // counter-clockwise seen from the front
	// PartEnds cuts Triangles into runs of one material: part i ends before triangle PartEnds[i].
	PartEnds []int

	// SourceVertices are the numbers that the vertices have in the scene file; nil if they are the same.
	SourceVertices []uint32
	// SourceTriangles are set only on a piece of a larger mesh.
	SourceTriangles []SourceTriangle
}

// Part returns the range of triangles that use an object's i-th material.
func (m *Mesh) Part(i int) (first, end int) {
	if i > 0 {
		first = m.PartEnds[i-1]
	}
	return first, m.PartEnds[i]
}

// PartOf returns the index of the part that triangle t is in.
func (m *Mesh) PartOf(t int) int { return sort.SearchInts(m.PartEnds, t+1) }

// Corners returns the positions of triangle t.
func (m *Mesh) Corners(t int) (a, b, c Vec3) {
	v := &m.Triangles[t]
	return m.Positions[v[0]], m.Positions[v[1]], m.Positions[v[2]]
}

// Bounds returns the box around the mesh's vertices under a transform.
func (m *Mesh) Bounds(transform *mgl64.Mat4) Box {
	bounds := EmptyBox()
	for _, p := range m.Positions {
		x, y, z := p.along(transform, 0), p.along(transform, 1), p.along(transform, 2)
		if !(x > bounds.Min[0] && x < bounds.Max[0] && y > bounds.Min[1] && y < bounds.Max[1] &&
			z > bounds.Min[2] && z < bounds.Max[2]) {
			bounds = bounds.With(mgl64.Vec3{x, y, z})
		}
	}
	return bounds
}

// Area returns the area of the mesh under a transform.
func (m *Mesh) Area(transform *mgl64.Mat4) (area float64) {
	linear := transform.Mat3().Mat4()
	for t := range m.Triangles {
		a, b, c := m.Corners(t)
		u, v := b.Sub(a), c.Sub(a)
		ux, uy, uz := u.along(&linear, 0), u.along(&linear, 1), u.along(&linear, 2)
		vx, vy, vz := v.along(&linear, 0), v.along(&linear, 1), v.along(&linear, 2)
		x, y, z := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
		area += math.Sqrt(x*x+y*y+z*z) / 2
	}
	return area
}

// Bytes returns about how much memory the mesh holds.
func (m *Mesh) Bytes() int64 {
	return SizeOf(m.Positions) + SizeOf(m.Normals) + SizeOf(m.UV0) + SizeOf(m.UV1) + SizeOf(m.Colors) +
		SizeOf(m.Lightmap) + SizeOf(m.Triangles) + SizeOf(m.SourceVertices) + SizeOf(m.SourceTriangles)
}
