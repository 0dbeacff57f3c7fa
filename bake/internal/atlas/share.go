package atlas

import (
	"cmp"
	"slices"

	"kiln/internal/base/pool"
)

const (
	shareReach  = 1.0  // texels between collapsed charts that may share
	shareFacing = 0.82 // cos 35°
)

// locus is where a collapsed chart lies on the mesh.
type locus struct {
	centre, normal vec3
	start, end     vec3 // of a line of texels
}

func locate(s *surface, c *chart, uv []triangle) locus {
	var l locus
	least, most := 2.0+float64(c.w), -1.0
	for _, t := range c.triangles {
		l.normal = l.normal.add(s.normal[t].scale(s.area[t]))
		for i, p := range uv[t] {
			point := s.at(3*t + int32(i))
			l.centre = l.centre.add(point.scale(s.area[t] / c.area / 3))
			if p.x < least {
				l.start, least = point, p.x
			}
			if p.x > most {
				l.end, most = point, p.x
			}
		}
	}
	l.normal = l.normal.unit()
	if c.w == 0 {
		l.start, l.end = l.centre, l.centre
	}
	return l
}

func within(a, b vec3, reach float64) bool {
	d := a.sub(b)
	return d.dot(d) <= mul(reach, reach)
}

// matches reports whether two loci of equal length coincide, and if so whether end to start.
func (l *locus) matches(o *locus) (match, reversed bool) {
	if l.normal.dot(o.normal) < shareFacing || !within(l.centre, o.centre, shareReach) {
		return false, false
	}
	same := l.start.sub(o.start).length() + l.end.sub(o.end).length()
	opposite := l.start.sub(o.end).length() + l.end.sub(o.start).length()
	return min(same, opposite) <= 2*shareReach, opposite < same
}

// host is a collapsed chart and those that share its texels.
type host struct {
	locus
	charts []*chart
	next   int32 // in the same cell, counted from one
}

// hosts finds hosts by place. Cells are two reaches wide, so a search looks in eight.
type hosts struct {
	list  []host
	cells map[uint64]int32
}

// kind parts charts by length and by the side of a cube that they face, which keeps searches short.
// The cube is a little out of square, so that 45° bevels lie clearly on one side.
func (l *locus) kind(length int) uint64 {
	n := l.normal.times(vec3{0.97, 1.03, 1})
	sides := []float64{n.x, -n.x, n.y, -n.y, n.z, -n.z}
	return uint64(6*length + slices.Index(sides, slices.Max(sides)))
}

func cellKey(p vec3, kind uint64) uint64 {
	p = p.scale(0.5 / shareReach)
	return mix(hashCell(int64(floor(p.x)), int64(floor(p.y)), int64(floor(p.z))), kind)
}

// find returns a host for a chart of the given length at l, or nil.
func (hs *hosts) find(l *locus, length int) (h *host, reversed bool) {
	kind := l.kind(length)
	for corner := range 8 {
		offset := vec3{float64(corner&1*2 - 1), float64(corner&2 - 1), float64(corner&4/2 - 1)}.scale(shareReach)
		for i := hs.cells[cellKey(l.centre.add(offset), kind)]; i > 0; i = h.next {
			h = &hs.list[i-1]
			if match, reversed := h.matches(l); match && h.charts[0].w == length {
				return h, reversed
			}
		}
	}
	return nil, false
}

// shareTexels merges collapsed charts that lie together and face the same way, and notes in flat which they are.
func shareTexels(task *pool.Task, s *surface, charts []chart, uv []triangle, flat []Chart) []chart {
	merged := make([]chart, 0, len(charts))
	var collapsed []*chart
	for i := range charts {
		charts[i].index = int32(i)
		if c := &charts[i]; c.h == 0 {
			collapsed = append(collapsed, c)
		} else {
			merged = append(merged, *c)
		}
	}
	slices.SortStableFunc(collapsed, func(a, b *chart) int { return cmp.Compare(float32(b.area), float32(a.area)) })
	loci := make([]locus, len(collapsed))
	task.For(len(loci), 64, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			loci[i] = locate(s, collapsed[i], uv)
		}
	})
	if task.Err() != nil {
		return charts
	}
	hs := hosts{list: make([]host, 0, len(collapsed)), cells: make(map[uint64]int32, len(collapsed))}
	for i, c := range collapsed {
		l := loci[i]
		h, reversed := hs.find(&l, c.w)
		if h == nil {
			key := cellKey(l.centre, l.kind(c.w))
			hs.list = append(hs.list, host{l, collapsed[i : i+1 : i+1], hs.cells[key]})
			hs.cells[key] = int32(len(hs.list))
			continue
		}
		if reversed {
			c.remap(uv, vec2{-1, -1}, vec2{float64(c.w), 1})
		}
		h.charts = append(h.charts, c)
		flat[c.index].Host, flat[c.index].Reversed = h.charts[0].index, reversed
	}
	for i := range hs.list {
		merged = append(merged, stack(hs.list[i].charts, uv))
	}
	return merged
}

// stack makes one chart of collapsed ones, side by side across their cells and each with room in
// proportion to its size, so that an even spread of samples weighs them rightly.
func stack(charts []*chart, uv []triangle) chart {
	if len(charts) == 1 {
		return *charts[0]
	}
	largest, total := 0.0, 0.0
	for _, c := range charts {
		largest = max(largest, mul(c.size.x, c.size.y))
	}
	// The floor keeps a speck from vanishing in float32.
	room := func(c *chart) float64 { return max(mul(c.size.x, c.size.y), mul(largest, 0.02)) }
	for _, c := range charts {
		total += room(c)
	}
	all, used := chart{w: charts[0].w}, 0.0
	for _, c := range charts {
		c.remap(uv, vec2{1, room(c) / total}, vec2{0, used / total})
		used += room(c)
		all.triangles = append(all.triangles, c.triangles...)
		all.area += c.area
		all.achieved += c.achieved
	}
	return all
}

func (c *chart) remap(uv []triangle, scale, offset vec2) {
	for _, t := range c.triangles {
		for i, p := range uv[t] {
			uv[t][i] = p.times(scale).add(offset)
		}
	}
}
