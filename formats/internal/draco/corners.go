package draco

import (
	"iter"
	"slices"
)

// none stands for a corner that does not exist. Corner c belongs to face c/3.
const none = -1

func next(c int32) int32 {
	switch {
	case c == none:
		return none
	case c%3 == 2:
		return c - 2
	}
	return c + 1
}

func previous(c int32) int32 { return next(next(c)) }

// cornerTable is the connectivity of a manifold mesh.
type cornerTable struct {
	vertex   []int32 // by corner
	opposite []int32 // by corner: the one across the edge that it faces
	leftmost []int32 // by vertex: where its fan starts, or none if the vertex is unused
}

func (t *cornerTable) across(c int32) int32 {
	if c == none {
		return none
	}
	return t.opposite[c]
}

// swingLeft and swingRight go to the same vertex's corner in a neighbouring face.
func (t *cornerTable) swingLeft(c int32) int32  { return next(t.across(next(c))) }
func (t *cornerTable) swingRight(c int32) int32 { return previous(t.across(previous(c))) }

func (t *cornerTable) onBoundary(v int32) bool { return t.swingLeft(t.leftmost[v]) == none }

// fan goes right from a corner, to a boundary or once around.
func (t *cornerTable) fan(start int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for c := start; c != none && yield(c); {
			c = t.swingRight(c)
			if c == start {
				return
			}
		}
	}
}

// around gives all of a vertex's corners: leftward from start and then, after a boundary, rightward.
func (t *cornerTable) around(start int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for c := start; c != none; {
			if !yield(c) {
				return
			}
			c = t.swingLeft(c)
			if c == start {
				return
			}
		}
		for c := t.swingRight(start); c != none && yield(c); {
			c = t.swingRight(c)
		}
	}
}

// verify makes sure that every corner is in its vertex's fan, which all later steps rely on.
func (t *cornerTable) verify() {
	reached := 0
	for v, start := range t.leftmost {
		for c := range t.fan(start) {
			check(t.vertex[c] == int32(v))
			reached++
		}
	}
	check(reached == len(t.vertex))
}

// cutAtSeams returns the mesh as one attribute sees it: apart along the edges where that attribute jumps.
func (d *decoder) cutAtSeams(seams *flagReader) *cornerTable {
	whole := d.corners
	t := &cornerTable{vertex: d.ints(len(whole.vertex)), opposite: d.ints(len(whole.vertex))}
	t.leftmost = d.ints(len(whole.vertex))[:0]
	copy(t.opposite, whole.opposite)
	for c, other := range whole.opposite {
		if other != none && int(other)/3 >= c/3 && seams.next() {
			t.opposite[c], t.opposite[other] = none, none
		}
	}
	for _, start := range whole.leftmost {
		for c := range t.around(start) {
			if t.swingLeft(c) == none {
				start = c
				break
			}
		}
		for c := range whole.fan(start) {
			if c == start || t.swingLeft(c) == none {
				t.leftmost = append(t.leftmost, c)
			}
			t.vertex[c] = int32(len(t.leftmost) - 1)
		}
	}
	return t
}

// assignPoints gives a point to each run of a vertex's corners over which no attribute jumps.
func (d *decoder) assignPoints() {
	t, m := d.corners, &d.mesh
	m.Indices = d.ints(len(t.vertex))
	for v, start := range t.leftmost {
		if start != none && !t.onBoundary(int32(v)) {
			start = d.afterSeam(start)
		}
		last := start
		for c := range t.fan(start) {
			jumps := func(s *cornerTable) bool { return s.vertex[c] != s.vertex[last] }
			if c == start || slices.ContainsFunc(d.seamed, jumps) {
				m.Points++
			}
			m.Indices[c], last = int32(m.Points-1), c
		}
	}
}

// afterSeam returns the first corner of a closed fan that lies past a seam, or else start.
func (d *decoder) afterSeam(start int32) int32 {
	for _, s := range d.seamed {
		for c := range d.corners.fan(start) {
			if s.vertex[c] != s.vertex[start] {
				return c
			}
		}
	}
	return start
}
