package bvh

// box is an axis-aligned box. Its high corner is negated, so that a union is one vector minimum.
type box struct {
	low      [3]float32
	triangle int32 // which one it is around, if it is around just one
	negHigh  [3]float32
	_        int32
}

var emptyBox = box{low: [3]float32{infinity, infinity, infinity}, negHigh: [3]float32{infinity, infinity, infinity}}

// maxCoordinate keeps products of two coordinates finite.
const maxCoordinate = 1e18

// around returns the box of a triangle, with slack, and whether a ray could hit the triangle.
func around(t *Triangle) (b box, ok bool) {
	p, q, r := components(t[0]), components(t[1]), components(t[2])
	var reach float32
	for axis := range 3 {
		b.low[axis] = min(p[axis], q[axis], r[axis])
		b.negHigh[axis] = min(-p[axis], -q[axis], -r[axis])
		reach = min(reach, b.low[axis], b.negHigh[axis])
	}
	margin := float32(reach * slack)
	for axis := range 3 {
		b.low[axis] += margin
		b.negHigh[axis] += margin
	}
	return b, -reach <= maxCoordinate && t[0] != t[1] && t[1] != t[2] && t[2] != t[0]
}

func (b *box) include(o *box) {
	for axis := range 3 {
		b.low[axis] = min(b.low[axis], o.low[axis])
		b.negHigh[axis] = min(b.negHigh[axis], o.negHigh[axis])
	}
}

// centroid returns twice the centre's coordinate.
func (b *box) centroid(axis int) float32 { return b.low[axis] - b.negHigh[axis] }

// area returns half the surface area.
func (b *box) area() float32 {
	x, y, z := b.low[0]+b.negHigh[0], b.low[1]+b.negHigh[1], b.low[2]+b.negHigh[2]
	return float32(x*y) + float32(y*z) + float32(z*x)
}

func union(boxes []box) box {
	all := emptyBox
	for i := range boxes {
		all.include(&boxes[i])
	}
	return all
}
