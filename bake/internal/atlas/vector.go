package atlas

import "math"

// mul returns a × b, rounded, so that no CPU fuses it with a sum.
func mul(a, b float64) float64 { return float64(a * b) }

type vec2 struct{ x, y float64 }

func (a vec2) add(b vec2) vec2      { return vec2{a.x + b.x, a.y + b.y} }
func (a vec2) sub(b vec2) vec2      { return vec2{a.x - b.x, a.y - b.y} }
func (a vec2) scale(s float64) vec2 { return vec2{mul(a.x, s), mul(a.y, s)} }
func (a vec2) times(b vec2) vec2    { return vec2{mul(a.x, b.x), mul(a.y, b.y)} }
func (a vec2) dot(b vec2) float64   { return mul(a.x, b.x) + mul(a.y, b.y) }
func (a vec2) cross(b vec2) float64 { return mul(a.x, b.y) - mul(a.y, b.x) }
func (a vec2) length() float64      { return math.Sqrt(a.dot(a)) }

// against returns a in the frame whose first axis is the unit vector axis.
func (a vec2) against(axis vec2) vec2 { return vec2{axis.dot(a), axis.cross(a)} }

type vec3 struct{ x, y, z float64 }

func (a vec3) add(b vec3) vec3      { return vec3{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec3) sub(b vec3) vec3      { return vec3{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec3) scale(s float64) vec3 { return vec3{mul(a.x, s), mul(a.y, s), mul(a.z, s)} }
func (a vec3) times(b vec3) vec3    { return vec3{mul(a.x, b.x), mul(a.y, b.y), mul(a.z, b.z)} }
func (a vec3) dot(b vec3) float64   { return float64(a.x*b.x) + float64(a.y*b.y) + float64(a.z*b.z) }
func (a vec3) length() float64      { return math.Sqrt(a.dot(a)) }
func (a vec3) peak() float64        { return max(a.x, a.y, a.z) }

func (a vec3) cross(b vec3) vec3 {
	return vec3{
		float64(a.y*b.z) - float64(a.z*b.y),
		float64(a.z*b.x) - float64(a.x*b.z),
		float64(a.x*b.y) - float64(a.y*b.x),
	}
}

// unit returns a at length one, or zero if it has no direction.
func (a vec3) unit() vec3 {
	if length := a.length(); length > 0 {
		return a.scale(1 / length)
	}
	return vec3{}
}

// without returns a less its part along the unit vector b.
func (a vec3) without(b vec3) vec3 { return a.sub(b.scale(a.dot(b))) }

// box is an axis-aligned rectangle.
type box struct{ lo, hi vec2 }

func emptyBox() box {
	const huge = math.MaxFloat64
	return box{vec2{huge, huge}, vec2{-huge, -huge}}
}

func (b box) with(p vec2) box {
	return box{vec2{min(b.lo.x, p.x), min(b.lo.y, p.y)}, vec2{max(b.hi.x, p.x), max(b.hi.y, p.y)}}
}

func (b box) size() vec2 { return b.hi.sub(b.lo) }

// triangle is three corners in the plane.
type triangle [3]vec2

// area is positive if the corners turn from x towards y.
func (t *triangle) area() float64 { return mul(t[1].sub(t[0]).cross(t[2].sub(t[0])), 0.5) }

func (t *triangle) centre() vec2 { return t[0].add(t[1]).add(t[2]).scale(1.0 / 3) }

func (t *triangle) bounds() box { return box{t[0], t[0]}.with(t[1]).with(t[2]) }

// frame is a plane to project onto: right-handed unit axes, of which n is the normal.
type frame struct{ u, v, n vec3 }

// frameFacing returns the frame with normal n that lies closest to the mesh's own axes.
func frameFacing(n vec3) frame {
	axis := vec3{x: 1}
	if math.Abs(n.x) > 0.7 {
		axis = vec3{z: 1}
		if math.Abs(n.z) > math.Abs(n.y) {
			axis = vec3{y: 1}
		}
	}
	return frameAlong(axis, n)
}

// frameAlong returns the frame with normal n whose first axis is closest to u.
func frameAlong(u, n vec3) frame {
	u = u.without(n).unit()
	return frame{u, n.cross(u), n}
}

// carried returns f's first axis after the least rotation that takes its normal to n.
func (f *frame) carried(n vec3) vec3 {
	return f.u.sub(f.n.add(n).scale(f.u.dot(n) / (1 + f.n.dot(n))))
}

func (f *frame) project(p vec3) vec2 { return vec2{f.u.dot(p), f.v.dot(p)} }

func floor(x float64) int { return int(math.Floor(x)) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func filled[T any](n int, value T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = value
	}
	return s
}
