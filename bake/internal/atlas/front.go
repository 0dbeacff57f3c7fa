package atlas

import "math"

// longestSearch bounds the work of one overlap test. Past it, as in a fan of many thousand
// slivers, the answer is yes, and a new chart begins.
const longestSearch = 4096

// front is a wrapping grid of the triangles on the border of a growing chart. A triangle that
// joins from outside cannot overlap the chart without overlapping one of those.
type front struct {
	perTexel float64 // cells
	side     int     // a power of two
	epsilon  float64
	heads    []int32 // by cell: the first of its entries, or none
	entries  []entry
	spare    int32   // the first of the entries that may be used again, or none
	open     []uint8 // by triangle: how many of its edges are on the border
}

type entry struct {
	bounds               box
	triangle, cell, next int32
}

// newFront sizes cells by the root mean square of the triangles' lengths, so that all the
// triangles together cover a number of cells in proportion to their count.
func newFront(s *surface) *front {
	f := &front{side: 4, spare: none, epsilon: s.epsilon, open: make([]uint8, len(s.area))}
	sum := mul(s.epsilon, s.epsilon)
	for t := range s.triangles() {
		edge := s.longestEdge(t)
		sum += edge.dot(edge)
	}
	f.perTexel = math.Sqrt(float64(len(s.area)) / sum)
	for f.side < 256 && f.side*f.side < len(s.area) {
		f.side *= 2
	}
	f.heads = filled[int32](f.side*f.side, none)
	return f
}

func (f *front) clear() {
	for i := range f.entries {
		f.heads[f.entries[i].cell] = none
	}
	f.entries, f.spare = f.entries[:0], none
}

// cells returns the first cell that b touches and how many it spans.
func (f *front) cells(b box) (x, y, w, h int) {
	lo, hi := b.lo.scale(f.perTexel), b.hi.scale(f.perTexel)
	x, y = floor(lo.x), floor(lo.y)
	return x, y, min(floor(hi.x)-x+1, f.side), min(floor(hi.y)-y+1, f.side)
}

func (f *front) cell(x, y int) int32 { return int32(y&(f.side-1)*f.side + x&(f.side-1)) }

func (f *front) add(t int32, uv *triangle) {
	f.open[t] = 3
	bounds := uv.bounds()
	x, y, w, h := f.cells(bounds)
	for j := range h {
		for i := range w {
			cell := f.cell(x+i, y+j)
			if f.spare == none {
				f.entries, f.spare = append(f.entries, entry{next: none}), int32(len(f.entries))
			}
			e := &f.entries[f.spare]
			*e, f.heads[cell], f.spare = entry{bounds, t, cell, f.heads[cell]}, f.spare, e.next
		}
	}
}

func (f *front) closeEdge(t int32) { f.open[t]-- }

// overlaps reports whether t overlaps the border, whose coordinates are in uv.
func (f *front) overlaps(t *triangle, uv []triangle) bool {
	if len(f.entries) == 0 {
		return false
	}
	b := t.bounds()
	x, y, w, h := f.cells(b)
	for j := range h {
		for i := range w {
			searched := 0
			for link := &f.heads[f.cell(x+i, y+j)]; *link != none; {
				e := &f.entries[*link]
				if f.open[e.triangle] == 0 {
					*link, e.next, f.spare = e.next, f.spare, *link
					continue
				}
				near := e.bounds.lo.x < b.hi.x && b.lo.x < e.bounds.hi.x && e.bounds.lo.y < b.hi.y &&
					b.lo.y < e.bounds.hi.y
				if near && !separates(t, &uv[e.triangle], f.epsilon) && !separates(&uv[e.triangle], t, f.epsilon) {
					return true
				}
				searched++
				if searched > longestSearch {
					return true
				}
				link = &e.next
			}
		}
	}
	return false
}

// separates reports whether b lies outside one of the edges of a, to within epsilon.
func separates(a, b *triangle, hair float64) bool {
	from := a[2]
	for _, to := range a {
		edge := to.sub(from)
		limit := mul(hair, math.Abs(edge.x)+math.Abs(edge.y))
		if edge.cross(b[0].sub(from)) <= limit && edge.cross(b[1].sub(from)) <= limit &&
			edge.cross(b[2].sub(from)) <= limit {
			return true
		}
		from = to
	}
	return false
}
