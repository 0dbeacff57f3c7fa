package preview

import (
	"math"

	"kiln/scene"
)

// This file finds the surface that a texel stands for. It clips in barycentric coordinates, which works too for the
// triangles of thin charts, that are lines or points on their page.

// mapped is a triangle with its place on a page.
type mapped struct {
	corner, ab, ac scene.Vec2 // in texels
	area           float32    // twice that on the mesh
	normal         scene.Vec3
}

func (s *Surface) onPage(triangle int32) mapped {
	var corners [3]scene.Vec2
	for i, vertex := range s.mesh.Triangles[triangle] {
		uv := s.mesh.Lightmap[vertex]
		corners[i] = scene.Vec2{X: uv.X*s.scale.X + s.skip.X, Y: uv.Y*s.scale.Y + s.skip.Y}
	}
	a, b, c := s.mesh.Corners(int(triangle))
	normal := b.Sub(a).Cross(c.Sub(a))
	return mapped{corners[0], corners[1].Sub(corners[0]), corners[2].Sub(corners[0]), normal.Len(), normal.Unit()}
}

// collapsed reports whether a triangle is a line or a point on its page.
func (t *mapped) collapsed() bool { return abs(t.ab.Cross(t.ac)) <= 1e-3*max(t.ab.Len(), t.ac.Len()) }

// polygon is a convex part of a triangle, in its barycentric coordinates.
type polygon struct {
	corners [8]scene.Vec2
	count   int
}

// clip returns the part of a triangle that lies in a texel
// (Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974).
func (t *mapped) clip(x, y int) polygon {
	p := polygon{corners: [8]scene.Vec2{{}, {X: 1}, {Y: 1}}, count: 3}
	left, top := t.corner.X-float32(x), t.corner.Y-float32(y)
	p.keep(left, t.ab.X, t.ac.X)
	p.keep(1-left, -t.ab.X, -t.ac.X)
	p.keep(top, t.ab.Y, t.ac.Y)
	p.keep(1-top, -t.ab.Y, -t.ac.Y)
	return p
}

// keep cuts away where a linear function of u and v is negative.
func (p *polygon) keep(constant, alongU, alongV float32) {
	if constant+min(alongU, alongV, 0) >= 0 || p.count == 0 {
		return
	}
	was := *p
	add := func(corner scene.Vec2) {
		p.corners[p.count], p.count = corner, min(p.count+1, len(p.corners)-1)
	}
	p.count = 0
	a := was.corners[was.count-1]
	atA := constant + alongU*a.X + alongV*a.Y
	for _, b := range was.corners[:was.count] {
		atB := constant + alongU*b.X + alongV*b.Y
		if (atA >= 0) != (atB >= 0) {
			add(a.Add(b.Sub(a).Scale(atA / (atA - atB))))
		}
		if atB >= 0 {
			add(b)
		}
		a, atA = b, atB
	}
}

// wedge returns the area of the k-th triangle of a fan from the first corner.
func (p *polygon) wedge(k int) float32 {
	return max(p.corners[k+1].Sub(p.corners[0]).Cross(p.corners[k+2].Sub(p.corners[0])), 0) / 2
}

func (p *polygon) area() (sum float32) {
	for k := range p.count - 2 {
		sum += p.wedge(k)
	}
	return sum
}

func (p *polygon) middle() (sum scene.Vec2) {
	area := p.area()
	for k := range p.count - 2 {
		sum = sum.Add(p.corners[0].Add(p.corners[k+1]).Add(p.corners[k+2]).Scale(p.wedge(k) / area / 3))
	}
	return sum
}

// footprint fills places with points that are spread evenly over the surface in a texel.
func (s *Surface) footprint(at *spot, places []place) {
	type wedge struct {
		triangle int32
		area     float32
		corners  [3]scene.Vec2
	}
	wedges, total := make([]wedge, 0, 32), float32(0)
	width := s.page.Shown.Width
	for _, triangle := range s.triangles[at.from:at.to] {
		t := s.onPage(triangle)
		p := t.clip(int(at.index)%width, int(at.index)/width)
		for k := range p.count - 2 {
			if area := p.wedge(k) * t.area; area > 0 {
				corners := [3]scene.Vec2{p.corners[0], p.corners[k+1], p.corners[k+2]}
				wedges, total = append(wedges, wedge{triangle, area, corners}), total+area
			}
		}
	}
	if len(wedges) == 0 { // a sliver has been lost to rounding
		middle := scene.Vec2{X: at.u, Y: at.v}
		wedges, total = append(wedges, wedge{at.triangle, 1, [3]scene.Vec2{middle, middle, middle}}), 1
	}
	step := total / float32(len(places))
	due := step / 2
	for i := range places {
		for due > wedges[0].area && len(wedges) > 1 {
			due, wedges = due-wedges[0].area, wedges[1:]
		}
		const inset = 0.02 // keeps a point off the edges, where other faces meet its own
		_, turn := math.Modf(0.3 + float64(i)*math.Phi)
		w, across := &wedges[0], inset+(1-2*inset)*min(due/wedges[0].area, 1)
		far := w.corners[1].Add(w.corners[2].Sub(w.corners[1]).Scale(across))
		point := w.corners[0].Add(far.Sub(w.corners[0]).Scale((1 - inset) * sqrt(inset+(1-inset)*float32(turn))))
		places[i], due = place{w.triangle, point.X, point.Y}, due+step
	}
}
