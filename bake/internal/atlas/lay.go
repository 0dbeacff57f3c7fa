package atlas

import "math"

const (
	maxStretch = 1.35 // how far a chart may stretch or squeeze a triangle from its projection
	gapStretch = 1.7  // the same for one that fills a gap, and would otherwise be a chart of its own
	slack      = 0.3  // texels by which a sliver's edges may be out instead
	// cutGap is the least distance in texels between two places of one vertex, as on the two sides
	// of the cut that opens a cylinder.
	cutGap = 2.5
	// smallFacet is the most triangles in a facet that gives a little to suit its neighbours.
	smallFacet = 32
)

// chartVertex is a place of a vertex in the chart being grown.
type chartVertex struct {
	uv      vec2
	vertex  int32
	frame   int32
	earlier int32 // another place of the same vertex, or none
}

// step is a triangle of the facet being tried, and the neighbour from which it was reached.
type step struct{ triangle, parent int32 }

// gather lists the free triangles of t's facet, starting from t.
func (g *grower) gather(t int32) {
	g.visit++
	g.visited[t] = g.visit
	g.steps = append(g.steps[:0], step{t, none})
	id := g.facetOf[t]
	for i := 0; i < len(g.steps) && len(g.steps) < int(g.facets[id].triangles); i++ {
		parent := g.steps[i].triangle
		for e := 3 * parent; e < 3*parent+3; e++ {
			for _, other := range g.smoothNeighbours(e) {
				if t := other / 3; other != none && g.facetOf[t] == id && g.visited[t] != g.visit && g.free(t) {
					g.visited[t] = g.visit
					g.steps = append(g.steps, step{t, parent})
				}
			}
		}
	}
}

// layFlat projects the gathered triangles so that the point origin lands on at.
func (g *grower) layFlat(plane *frame, origin vec3, at vec2) {
	reach := max(cutGap, mul(1.5, g.facet(g.steps[0].triangle).width()))
	blend := g.fixed == nil && len(g.members) > 0 && len(g.steps) <= smallFacet
	for _, st := range g.steps {
		t := st.triangle
		for c := 3 * t; c < 3*t+3; c++ {
			v := g.vertex[c]
			guess := at.add(plane.project(g.points[v].sub(origin)))
			found := g.placedNear(v, guess, reach)
			if found == none {
				if blend {
					guess = g.consensus(v, plane, guess, reach)
				}
				found = int32(len(g.placed))
				g.placed = append(g.placed, chartVertex{guess, v, int32(len(g.frames)), g.lastPlaced[v]})
				g.lastPlaced[v] = found
			}
			g.placedOf[c], g.uv[t][c%3] = found, g.placed[found].uv
		}
	}
}

// layAgainst projects the gathered triangles so that an edge of theirs meets its twin.
func (g *grower) layAgainst(plane *frame, edge int32) {
	twin := g.twin[edge]
	g.layFlat(plane, g.at(edge).add(g.at(twin)).scale(0.5), g.middle(twin))
}

// placedNear returns a place of vertex v within reach of p, or none.
func (g *grower) placedNear(v int32, p vec2, reach float64) int32 {
	at := g.lastPlaced[v]
	for at != none {
		if d := g.placed[at].uv.sub(p); d.dot(d) <= mul(reach, reach) {
			break
		}
		at = g.placed[at].earlier
	}
	return at
}

// consensus returns the mean of the places at which v's placed neighbours would put it. On a curved
// surface this spreads the stretch, which would otherwise gather in cracks.
func (g *grower) consensus(v int32, plane *frame, guess vec2, reach float64) vec2 {
	var sum vec2
	total := 0.0
	fan := g.fan(v)
	for _, c := range fan[:min(len(fan), crowd)] {
		for _, other := range [2]int32{g.vertex[next(c)], g.vertex[previous(c)]} {
			if g.lastPlaced[other] == none {
				continue
			}
			way := g.points[v].sub(g.points[other])
			offset := plane.project(way)
			if at := g.placedNear(other, guess.sub(offset), reach); at != none {
				weight := 1 / way.dot(way)
				sum, total = sum.add(g.placed[at].uv.add(offset).scale(weight)), total+weight
			}
		}
	}
	if total == 0 {
		return guess
	}
	return sum.scale(1 / total)
}

// dropPlaced forgets all but the first n placed vertices.
func (g *grower) dropPlaced(n int) {
	for i := len(g.placed) - 1; i >= n; i-- {
		g.lastPlaced[g.placed[i].vertex] = g.placed[i].earlier
	}
	g.placed = g.placed[:n]
}

// fits reports whether the laid triangles keep their shape, and the chart within its size.
func (g *grower) fits(plane *frame, fillsGap bool) bool {
	bounds, stretch := g.bounds, maxStretch
	if fillsGap {
		stretch = gapStretch
		if g.facet(g.steps[0].triangle).width() < narrowWidth {
			stretch = 4 // it is averaged with its neighbours in any texel
		}
	}
	for _, st := range g.steps {
		t := st.triangle
		laid, origin := &g.uv[t], g.at(3*t)
		ideal := triangle{{}, plane.project(g.at(3*t + 1).sub(origin)), plane.project(g.at(3*t + 2).sub(origin))}
		if !keepsShape(&ideal, laid, stretch) {
			return false
		}
		bounds = bounds.with(laid[0]).with(laid[1]).with(laid[2])
	}
	// A height field is one piece at any size, and a bevel may always join a long face.
	was, now := g.bounds.size(), bounds.size()
	return g.fixed != nil ||
		now.x <= max(g.longest, g.seedSize.x+2, was.x) && now.y <= max(g.longest, g.seedSize.y+2, was.y)
}

// keepsShape reports whether laid is a fair likeness of ideal, whose first corner is at zero.
func keepsShape(ideal, laid *triangle, stretch float64) bool {
	area := ideal.area()
	if area <= 0 || laid.area() < mul(area, 0.25) {
		return false
	}
	a, b := laid[1].sub(laid[0]), laid[2].sub(laid[0])
	// The columns of the linear map from ideal to laid.
	dx := a.scale(ideal[2].y).sub(b.scale(ideal[1].y)).scale(0.5 / area)
	dy := b.scale(ideal[1].x).sub(a.scale(ideal[2].x)).scale(0.5 / area)
	if least, most := singularValues(dx.dot(dx), dx.dot(dy), dy.dot(dy)); least >= 1/stretch && most <= stretch {
		return true
	}
	offA, offB := a.sub(ideal[1]), b.sub(ideal[2])
	off := max(offA.length(), offB.length(), offA.sub(offB).length())
	return off <= min(slack, mul(0.15, max(ideal[1].length(), ideal[2].length())))
}

// singularValues returns the least and greatest stretch of a map whose derivatives have the dot
// products e = dx·dx, f = dx·dy and g = dy·dy.
func singularValues(e, f, g float64) (least, most float64) {
	mean, spread := mul(e+g, 0.5), vec2{mul(e-g, 0.5), f}.length()
	return math.Sqrt(max(0, mean-spread)), math.Sqrt(mean + spread)
}
