package atlas

// mayTurn reports whether facet f faces enough like the plane of the facet before it.
func (g *grower) mayTurn(f, from *facet, before *frame) bool {
	cosine := f.normal.dot(before.n)
	if g.fixed == nil && cosine < steepest ||
		g.fixed != nil && (cosine < sharpFold || f.normal.dot(g.fixed.n) < steepest) {
		return false
	}
	if f.region != from.region && f.region != g.seed.region && !g.regions[f.region].narrow {
		// Across a groove, a wide face is welcome only if it carries on from the seed.
		return min(cosine, f.normal.dot(g.seed.normal)) >= sameNormal
	}
	return cosine >= afterDetail || f.width() < narrowWidth || from.width() >= narrowWidth
}

// mayCross reports whether one chart may hold both sides of an edge.
func (g *grower) mayCross(edge int32) bool {
	a, b := edge/3, g.twin[edge]/3
	return !g.hard[edge] || g.normal[a].dot(g.normal[b]) >= steepest && (g.regionOf(a).narrow || g.regionOf(b).narrow)
}

// meetsCrease reports whether the gathered facet lies against the chart along an edge that has to
// stay a border.
func (g *grower) meetsCrease() bool {
	for _, st := range g.steps {
		for e := 3 * st.triangle; e < 3*st.triangle+3; e++ {
			if twin := g.twin[e]; twin != none && g.member[twin/3] == g.stamp && !g.mayCross(e) {
				return true
			}
		}
	}
	return false
}

// follow returns the plane for facet f: the one before it, tilted towards f by as much as f's
// length and width allow, and turned to agree with all of f's neighbours in the chart.
func (g *grower) follow(f *facet, before *frame) frame {
	n := f.normal
	if width := f.width(); width < lag {
		along := f.longest.unit()
		n = before.n.sub(along.scale(mul(before.n.dot(along), min(1, max(0, f.longest.length()-width)/lag)))).unit()
		n = n.add(f.normal.sub(n).scale(width / lag)).unit()
	}
	if g.fixed != nil {
		return frame{n: n} // only mayTurn will look at it
	}
	u := before.carried(n)
	sum := u.scale(1e-3)
	for _, st := range g.steps[:min(len(g.steps), 2)] {
		for c := 3 * st.triangle; c < 3*st.triangle+3; c++ {
			if at := g.lastPlaced[g.vertex[c]]; at != none {
				if other := &g.frames[g.placed[at].frame]; other.n.dot(n) > 0 {
					// A neighbour that disagrees widely lies across a cut.
					if carried := other.carried(n); carried.dot(u) > 0.9 {
						sum = sum.add(carried)
					}
				}
			}
		}
	}
	return frameAlong(sum, n)
}
