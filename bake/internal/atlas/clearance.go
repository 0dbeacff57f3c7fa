package atlas

import "slices"

// keepClear gives back the last triangles of a chart until no two stretches of its outline are
// close in the plane but far apart on the mesh. The two ends of one turn of a spiral stair would
// otherwise share texels.
func (g *grower) keepClear() {
	if size := g.bounds.size(); len(g.frames) < 3 || max(size.x, size.y) < 3 {
		return
	}
	for back := 0; ; back = max(2*back, len(g.members)/64, 1) {
		clash := g.firstClash()
		if clash == none {
			return
		}
		keep := len(g.members) - 1
		for g.members[keep] != clash {
			keep--
		}
		g.truncate(max(1, keep-back))
		if len(g.members) == 1 {
			return
		}
	}
}

// truncate gives back all but the first n members of the chart.
func (g *grower) truncate(n int) {
	for _, t := range g.members[n:] {
		g.member[t] = 0
	}
	g.members = g.members[:n]
}

// misfit is a triangle that was turned away when the chart had so many members.
type misfit struct {
	triangle int32
	members  int
}

// trimFringe cuts an unrolled chart of many triangles back to where it began to fray. Each gap in
// the fringe would otherwise become a crumb of a chart.
func (g *grower) trimFringe() {
	const many, frayed = 500, 16
	if g.fixed != nil || len(g.members) < many {
		return
	}
	late := slices.DeleteFunc(g.misfits, func(m misfit) bool {
		return 4*m.members < len(g.members) || !g.free(m.triangle) || g.facet(m.triangle).region != g.seed.region
	})
	if len(late) >= frayed {
		g.truncate(late[0].members)
	}
}

// landmark is a point of an outline, in the plane and on the mesh.
type landmark struct {
	uv    vec2
	point vec3
}

// landmarks holds one landmark for each texel that an outline crosses.
type landmarks map[uint64]landmark

// firstClash returns the first triangle whose outline comes too close to an earlier one's, or none.
func (g *grower) firstClash() int32 {
	seen := landmarks{}
	for _, s := range g.outline(nil) {
		way := s.to.sub(s.from)
		steps := int(way.length()) + 1
		for i := range steps {
			part := (float64(i) + 0.5) / float64(steps)
			if !seen.add(landmark{s.from.add(way.scale(part)), g.at(s.edge).add(g.along(s.edge).scale(part))}) {
				return s.edge / 3
			}
		}
	}
	return none
}

// add records m, and reports whether it is clear of the others within two texels.
func (seen landmarks) add(m landmark) bool {
	key := func(x, y int) uint64 { return uint64(uint32(x))<<32 | uint64(uint32(y)) }
	x, y := floor(m.uv.x), floor(m.uv.y)
	if other, ok := seen[key(x, y)]; ok {
		return !m.clashes(other)
	}
	for dy := -2; dy <= 2; dy++ {
		for dx := -2; dx <= 2; dx++ {
			if other, ok := seen[key(x+dx, y+dy)]; ok && m.clashes(other) {
				return false
			}
		}
	}
	seen[key(x, y)] = m
	return true
}

// clashes reports whether the points are further apart than the steepest projection explains.
func (m landmark) clashes(other landmark) bool {
	return m.point.sub(other.point).length() > m.uv.sub(other.uv).length()/steepest+1
}
