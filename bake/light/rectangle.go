package light

import (
	"math"

	"kiln/bake/internal/sample"
	"kiln/scene"
)

// sampleRectangle picks a direction towards a rectangle or a disc. Near it, directions are spread evenly
// over the solid angle, so no sample can be far brighter than the rest and nothing sparkles.
func (l *Lamp) sampleRectangle(from scene.Vec3, u, v float32) Sample {
	to := l.position.Sub(from)
	depth := -to.Dot(l.facing)
	if depth <= 1e-6 {
		return Sample{}
	}
	left, bottom := to.Dot(l.across)-l.size.X/2, to.Dot(l.up)-l.size.Y/2
	x, y := left+u*l.size.X, bottom+v*l.size.Y
	var solidAngle float32
	near := to.Len() < 4*l.extent()
	switch {
	case near:
		x, y, solidAngle = sphericalRectangle(left, bottom, l.size, l.shape, depth, u, v)
	case l.shape == scene.Disc:
		x, y = sample.ConcentricDisc(u, v)
		x, y = left+(1+x)*l.size.X/2, bottom+(1+y)*l.size.Y/2
	}
	to = l.across.Scale(x).AddScaled(l.up, y).AddScaled(l.facing, -depth)
	if !near {
		solidAngle = l.area * depth / (to.Len() * to.Dot(to))
	}
	return l.fromSurface(to, solidAngle)
}

// fromSurface returns the light of a point on an area light that stands for some solid angle.
func (l *Lamp) fromSurface(to scene.Vec3, solidAngle float32) Sample {
	squared, distance := to.Dot(to), to.Len()
	// The solid angle already falls as 1/d², so only the rest of the falloff is left to apply.
	window := l.attenuation(squared) * max(squared, nearestSquared)
	return Sample{
		Direction: to.Scale(1 / distance), Distance: distance * shortOfLight,
		Light: l.color.Scale(solidAngle * window), Group: l.Group,
	}
}

// sphericalRectangle maps the unit square onto a rectangle that lies square to the z axis at the
// given depth, evenly as seen from the origin. The method is that of Ureña, Fajardo and King,
// "An Area-Preserving Parametrization for Spherical Rectangles", 2013. For a disc, each of its columns is cut to
// the chord, and counts that much less.
func sphericalRectangle(
	left, bottom float32, size scene.Vec2, shape scene.LightShape, depth, u, v float32,
) (x, y, solidAngle float32) {
	x0, y0, z := float64(left), float64(bottom), float64(depth)
	x1, y1 := x0+float64(size.X), y0+float64(size.Y)
	// The z of each side's inward normal; neighbouring normals meet only in z.
	side := func(offset float64) float64 { return offset / math.Sqrt(offset*offset+z*z) }
	n0, n1, n2, n3 := -side(y0), side(x1), side(y1), -side(x0)
	farCorners := math.Acos(-n2*n3) + math.Acos(-n3*n0)
	whole := math.Acos(-n0*n1) + math.Acos(-n1*n2) + farCorners - 2*math.Pi
	if whole < 1e-9 {
		return left, bottom, 0
	}

	sin, cos := math.Sincos(float64(u)*whole + 2*math.Pi - farCorners)
	f := (cos*n0 - n2) / sin
	c := math.Copysign(1, f) / math.Sqrt(f*f+n0*n0)
	across := min(max(c*z/math.Sqrt(max(1-c*c, 1e-18)), x0), x1)
	if math.IsNaN(across) {
		across = x0
	}
	d := math.Sqrt(across*across + z*z)
	height, sines := alongLine(d, y0, y1, v)
	if shape == scene.Disc && sines > 0 {
		off := (2*across - x0 - x1) / (x1 - x0)
		margin := (1 - math.Sqrt(max(1-off*off, 0))) * (y1 - y0) / 2
		var chord float64
		height, chord = alongLine(d, y0+margin, y1-margin, v)
		whole *= chord / sines
	}
	return float32(across), float32(height), float32(whole)
}

// alongLine picks a height from y0 to y1 on a line at distance d, evenly in the sine of its elevation. It also returns
// the range of that sine.
func alongLine(d, y0, y1 float64, v float32) (y, sines float64) {
	h0, h1 := y0/math.Sqrt(d*d+y0*y0), y1/math.Sqrt(d*d+y1*y1)
	h := h0 + float64(v)*(h1-h0)
	return min(max(h*d/math.Sqrt(max(1-h*h, 1e-18)), y0), y1), h1 - h0
}
