package obj

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Cutting a concave face takes time that grows with the square of its corners, so a file is allowed
// a number of steps that grows with its size.
const (
	baseAllowance    = 400_000_000
	allowancePerByte = 20
)

// polygon cuts faces into triangles, and keeps its memory from one to the next.
type polygon struct {
	points []mgl64.Vec3 // from the first corner
	normal mgl64.Vec3

	flat       []mgl64.Vec2 // the points in a plane, counter-clockwise
	next, back []int        // the ring of corners that are left; next is −1 for one that is cut off
	reflex     []int        // the corners that were not convex at the start
	triangles  [][3]int
	allowance  int
}

func (p *polygon) set(corners []corner, positions []mgl64.Vec3) {
	p.points, p.normal = p.points[:0], mgl64.Vec3{}
	for i, c := range corners {
		p.points = append(p.points, positions[c.position-1].Sub(positions[corners[0].position-1]))
		if i >= 2 {
			p.normal = p.normal.Add(p.points[i-1].Cross(p.points[i]))
		}
	}
}

// triangulate returns two triangles fewer than there are corners, by cutting off ears. It reports
// false if the allowance runs out.
func (p *polygon) triangulate() ([][3]int, bool) {
	count := len(p.points)
	p.triangles = p.triangles[:0]
	if count == 3 {
		p.triangles = append(p.triangles, [3]int{0, 1, 2})
		return p.triangles, true
	}
	p.flatten()
	at, passed := 1, 0
	for left := count; left > 3; at = p.next[at] {
		// A face that crosses itself, or has no area, may have no ear. It is cut all the same.
		passed++
		if passed <= left && !p.isEar(at) {
			p.allowance--
			if p.allowance < 0 {
				return nil, false
			}
			continue
		}
		before, after := p.back[at], p.next[at]
		p.triangles = append(p.triangles, [3]int{before, at, after})
		p.next[before], p.back[after], p.next[at] = after, before, -1
		left, passed = left-1, 0
		// Passing over the next corner gives well-shaped triangles rather than a fan of slivers.
		at = after
		if left == 3 {
			at = before
		}
	}
	p.triangles = append(p.triangles, [3]int{p.back[at], at, p.next[at]})
	return p.triangles, p.allowance >= 0
}

// flatten drops the axis along which the face looks.
func (p *polygon) flatten() {
	axis, count := 0, len(p.points)
	for i, v := range p.normal {
		if math.Abs(v) > math.Abs(p.normal[axis]) {
			axis = i
		}
	}
	u, v := (axis+1)%3, (axis+2)%3
	if p.normal[axis] < 0 {
		u, v = v, u
	}
	p.flat, p.next, p.back, p.reflex = p.flat[:0], p.next[:0], p.back[:0], p.reflex[:0]
	for i, point := range p.points {
		p.flat = append(p.flat, mgl64.Vec2{point[u], point[v]})
		p.next, p.back = append(p.next, (i+1)%count), append(p.back, (i+count-1)%count)
	}
	for i := range p.flat {
		if !isConvex(p.flat[p.back[i]], p.flat[i], p.flat[p.next[i]]) {
			p.reflex = append(p.reflex, i)
		}
	}
}

// isEar reports whether a corner is convex, and its triangle holds no other corner. One at the same
// place as the triangle's own does not count, which lets a face run out to a hole and back.
func (p *polygon) isEar(i int) bool {
	a, b, c := p.flat[p.back[i]], p.flat[i], p.flat[p.next[i]]
	if !isConvex(a, b, c) {
		return false
	}
	for _, corner := range p.reflex {
		p.allowance--
		d := p.flat[corner]
		isOther := p.next[corner] >= 0 && d != a && d != b && d != c
		if isOther && !isConvex(b, a, d) && !isConvex(c, b, d) && !isConvex(a, c, d) {
			return false
		}
	}
	return p.allowance >= 0
}

// isConvex reports whether a path turns left at b by more than rounding could explain.
func isConvex(a, b, c mgl64.Vec2) bool {
	left, right := float64((b[0]-a[0])*(c[1]-a[1])), float64((b[1]-a[1])*(c[0]-a[0]))
	return left-right > 1e-12*(math.Abs(left)+math.Abs(right))
}
