package scene

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Box is an axis-aligned box. World positions are float64, so that they hold far from the origin.
type Box struct {
	Min mgl64.Vec3 `json:"min"`
	Max mgl64.Vec3 `json:"max"`
}

// EmptyBox returns the box that holds nothing, from which others are grown.
func EmptyBox() Box {
	const huge = math.MaxFloat64
	return Box{mgl64.Vec3{huge, huge, huge}, mgl64.Vec3{-huge, -huge, -huge}}
}

// Empty reports whether b holds no point.
func (b Box) Empty() bool { return b.Min[0] > b.Max[0] }

// With returns the smallest box that holds b and p.
func (b Box) With(p mgl64.Vec3) Box { return b.Union(Box{p, p}) }

// Union returns the smallest box that holds both.
func (b Box) Union(o Box) Box {
	return Box{
		mgl64.Vec3{min(b.Min[0], o.Min[0]), min(b.Min[1], o.Min[1]), min(b.Min[2], o.Min[2])},
		mgl64.Vec3{max(b.Max[0], o.Max[0]), max(b.Max[1], o.Max[1]), max(b.Max[2], o.Max[2])},
	}
}

// Grow moves every face outward by margin.
func (b Box) Grow(margin float64) Box {
	m := mgl64.Vec3{margin, margin, margin}
	return Box{b.Min.Sub(m), b.Max.Add(m)}
}

// Overlaps reports whether the boxes share a point.
func (b Box) Overlaps(o Box) bool {
	return b.Min[0] <= o.Max[0] && o.Min[0] <= b.Max[0] &&
		b.Min[1] <= o.Max[1] && o.Min[1] <= b.Max[1] &&
		b.Min[2] <= o.Max[2] && o.Min[2] <= b.Max[2]
}

// Distance returns the gap between the boxes, which is zero if they overlap.
func (b Box) Distance(o Box) float64 {
	var gap mgl64.Vec3
	for i := range 3 {
		gap[i] = max(0, b.Min[i]-o.Max[i], o.Min[i]-b.Max[i])
	}
	return gap.Len()
}

// Center returns the middle of b.
func (b Box) Center() mgl64.Vec3 { return b.Min.Add(b.Max).Mul(0.5) }

// Size returns the lengths of b's sides.
func (b Box) Size() mgl64.Vec3 { return b.Max.Sub(b.Min) }

// Wide returns v in float64.
func (a Vec3) Wide() mgl64.Vec3 { return mgl64.Vec3{float64(a.X), float64(a.Y), float64(a.Z)} }

// Narrow returns v in float32.
func Narrow(v mgl64.Vec3) Vec3 { return Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

// Transformed returns the point a moved by the affine transform m. Each product is rounded on its
// own, so that every kind of CPU gives the same answer.
func (a Vec3) Transformed(m *mgl64.Mat4) mgl64.Vec3 {
	return mgl64.Vec3{a.along(m, 0), a.along(m, 1), a.along(m, 2)}
}

// along returns one coordinate of Transformed. Hot loops use it, since Go keeps no array in registers.
func (a Vec3) along(m *mgl64.Mat4, axis int) float64 {
	x, y, z := float64(a.X), float64(a.Y), float64(a.Z)
	return float64(m[axis]*x) + float64(m[4+axis]*y) + float64(m[8+axis]*z) + m[12+axis]
}

// NormalMatrix returns the matrix that carries normals under m, at any length. Unlike the inverse
// transpose, it exists when m flattens the mesh.
func NormalMatrix(m *mgl64.Mat4) mgl64.Mat3 {
	x, y, z := m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3()
	cofactors := mgl64.Mat3FromCols(y.Cross(z), z.Cross(x), x.Cross(y))
	if Mirrors(m) {
		return cofactors.Mul(-1)
	}
	return cofactors
}

// Mirrors reports whether m turns counter-clockwise triangles into clockwise ones.
func Mirrors(m *mgl64.Mat4) bool { return m.Mat3().Det() < 0 }
