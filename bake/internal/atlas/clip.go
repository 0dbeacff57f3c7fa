package atlas

import (
	"cmp"
	"math"
	"slices"

	"kiln/scene"
)

// This file cuts triangles along a design's lines, and leaves no T-junction for a renderer to show as a crack.

const (
	// Barycentric weights are whole multiples of 1/whole. They are then exact in float32, so the two triangles of an
	// edge compute the same point on it.
	whole  = 1 << 22
	snap   = 16   // points closer than this many multiples are one
	onLine = 1e-3 // texels
)

// weights are barycentric coordinates that add up to whole.
type weights [3]int32

var triangleCorners = []weights{{whole, 0, 0}, {0, whole, 0}, {0, 0, whole}}

func (w weights) uv() scene.Vec2 {
	return scene.Vec2{X: float32(w[1]) / whole, Y: float32(w[2]) / whole}
}

func (w weights) plane() vec2 { return vec2{float64(w[1]), float64(w[2])} }

func (w weights) blend(t *triangle) (p vec2) {
	for k := range t {
		p = p.add(t[k].scale(float64(w[k]) / whole))
	}
	return p
}

// between returns the point a share of the way to another. One on an edge of the triangle stays on it.
func (w weights) between(to weights, share float64) (p weights) {
	largest := 0
	for k := range p {
		p[k] = w[k] + int32(math.Round(mul(float64(to[k]-w[k]), share)))
		if p[k] > p[largest] {
			largest = k
		}
	}
	p[largest] += whole - p[0] - p[1] - p[2]
	return p
}

// fragment is a convex part of a triangle that lies in one piece.
type fragment struct {
	piece   int32
	corners []weights
}

// clipped is a triangle's fragments, and the tree that finds them from barycentric coordinates.
type clipped struct {
	fragments []fragment
	cuts      []Cut
}

// clip adds the parts of a polygon below a node of a side's cuts, and returns their own node.
func (c *clipped) clip(cuts []Cut, node int32, uv *[3]scene.Vec2, polygon []weights) int32 {
	if node < 0 {
		c.fragments = append(c.fragments, fragment{^node, polygon})
		return ^int32(len(c.fragments) - 1)
	}
	cut := &cuts[node]
	heights := [3]float32{cut.At(uv[0]), cut.At(uv[1]), cut.At(uv[2])}
	below, above := splitPolygon(polygon, heights)
	switch {
	case above == nil:
		return c.clip(cuts, cut.Next[0], uv, polygon)
	case below == nil:
		return c.clip(cuts, cut.Next[1], uv, polygon)
	}
	next := [2]int32{c.clip(cuts, cut.Next[0], uv, below), c.clip(cuts, cut.Next[1], uv, above)}
	if next[0] < 0 && next[1] < 0 && c.fragments[^next[0]].piece == c.fragments[^next[1]].piece {
		c.fragments = c.fragments[:^next[1]]
		c.fragments[^next[0]].corners = polygon
		return next[0]
	}
	c.cuts = append(c.cuts, Cut{Line{heights[1] - heights[0], heights[2] - heights[0], heights[0]}, next})
	return int32(len(c.cuts) - 1)
}

// splitPolygon cuts a polygon where the height that a triangle's corners have is zero. If it is all on one side, the
// other is nil.
func splitPolygon(polygon []weights, heights [3]float32) (below, above []weights) {
	height := func(w weights) (sum float64) {
		for k, h := range heights {
			sum += mul(float64(w[k])/whole, float64(h))
		}
		return sum
	}
	if !slices.ContainsFunc(polygon, func(w weights) bool { return height(w) > onLine }) {
		return polygon, nil
	}
	if !slices.ContainsFunc(polygon, func(w weights) bool { return height(w) < -onLine }) {
		return nil, polygon
	}
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		from, to := height(a), height(b)
		if from <= onLine {
			below = append(below, a)
		}
		if from >= -onLine {
			above = append(above, a)
		}
		if min(from, to) < -onLine && max(from, to) > onLine {
			crossing := a.between(b, from/(from-to))
			below, above = append(below, crossing), append(above, crossing)
		}
	}
	return below, above
}

// junctions has the points that cuts have made on a mesh's edges, each as the weight of the edge's second end.
type junctions map[[2]scene.Vec3][]int32

// edgeOf returns the key of the edge opposite a triangle's corner, and the corners at its first and second ends.
func edgeOf(mesh *scene.Mesh, t int32, opposite int) (key [2]scene.Vec3, first, second int) {
	first, second = (opposite+1)%3, (opposite+2)%3
	a, b := mesh.Positions[mesh.Triangles[t][first]], mesh.Positions[mesh.Triangles[t][second]]
	if cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y), cmp.Compare(a.Z, b.Z)) > 0 {
		return [2]scene.Vec3{b, a}, second, first
	}
	return [2]scene.Vec3{a, b}, first, second
}

// add notes a triangle's points on its edges, and moves each point to one that is known close by.
func (j junctions) add(mesh *scene.Mesh, t int32, fragments []fragment) {
	known := slices.Clone(triangleCorners)
	known = j.appendPoints(known, mesh, t)
	for _, f := range fragments {
		for i, p := range f.corners {
			near := slices.IndexFunc(known, func(q weights) bool { return p.plane().sub(q.plane()).length() < snap })
			if near >= 0 {
				f.corners[i] = known[near]
				continue
			}
			known = append(known, p)
			if opposite := slices.Index(p[:], 0); opposite >= 0 {
				key, _, second := edgeOf(mesh, t, opposite)
				j[key] = append(j[key], p[second])
			}
		}
	}
}

// appendPoints appends the points on a triangle's edges.
func (j junctions) appendPoints(points []weights, mesh *scene.Mesh, t int32) []weights {
	for opposite := 0; opposite < 3 && len(j) > 0; opposite++ {
		key, first, second := edgeOf(mesh, t, opposite)
		for _, share := range j[key] {
			var p weights
			p[first], p[second] = whole-share, share
			points = append(points, p)
		}
	}
	return points
}

// triangulate visits triangles that cover a convex polygon, and have a corner at each of the points on its sides.
func triangulate(polygon, points []weights, visit func([3]weights)) {
	var ring []weights
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		if a == b {
			continue
		}
		way, start := b.plane().sub(a.plane()), len(ring)+1
		along := func(p weights) float64 { return way.dot(p.plane().sub(a.plane())) }
		ring = append(ring, a)
		for _, p := range points {
			beside := math.Abs(way.cross(p.plane().sub(a.plane()))) < mul(snap/2, way.length())
			if beside && along(p) > 0 && along(p) < way.dot(way) && !slices.Contains(polygon, p) &&
				!slices.Contains(ring, p) {
				ring = append(ring, p)
			}
		}
		slices.SortFunc(ring[start:], func(p, q weights) int { return cmp.Compare(along(p), along(q)) })
	}
	// Each step clips the best-shaped ear that leaves some area behind, so points in a line never make a triangle.
	area := 0.0
	for i := 2; i < len(ring); i++ {
		area += (&triangle{ring[0].plane(), ring[i-1].plane(), ring[i].plane()}).area()
	}
	for len(ring) > 3 {
		best, bestShape, bestArea := 0, math.Inf(-1), 0.0
		for i := range ring {
			ear := triangle{ring[i].plane(), ring[(i+1)%len(ring)].plane(), ring[(i+2)%len(ring)].plane()}
			chord := ear[2].sub(ear[0]).length()
			shape := min(ear.area(), area-ear.area()) / mul(chord, chord)
			if shape > bestShape {
				best, bestShape, bestArea = i, shape, ear.area()
			}
		}
		tip := (best + 1) % len(ring)
		visit([3]weights{ring[best], ring[tip], ring[(best+2)%len(ring)]})
		ring, area = slices.Delete(ring, tip, tip+1), area-bestArea
	}
	if len(ring) == 3 {
		visit([3]weights(ring))
	}
}
