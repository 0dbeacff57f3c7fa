package atlas

import "slices"

// freeRect is a free rectangle, from (x0, y0) to just before (x1, y1).
type freeRect struct{ x0, y0, x1, y1 int }

func (a freeRect) holds(b freeRect) bool {
	return a.x0 <= b.x0 && a.y0 <= b.y0 && a.x1 >= b.x1 && a.y1 >= b.y1
}

// maxRects is the free part of a page, as all the free rectangles that lie in no larger one
// (Jylänki, "A Thousand Ways to Pack the Bin", 2010).
type maxRects struct{ free, pieces []freeRect }

// find returns the highest, then leftmost, corner up to (maxX, maxY) with room for w×h.
func (s *maxRects) find(w, h, maxX, maxY int) (x, y int, ok bool) {
	for _, f := range s.free {
		if f.x1-f.x0 >= w && f.y1-f.y0 >= h && f.x0 <= maxX && f.y0 <= maxY &&
			(!ok || f.y0 < y || f.y0 == y && f.x0 < x) {
			x, y, ok = f.x0, f.y0, true
		}
	}
	return x, y, ok
}

// take removes a rectangle from the space, and forgets holes under minW×minH.
func (s *maxRects) take(r freeRect, minW, minH int) {
	useful := func(f freeRect) bool { return f.x1-f.x0 >= minW && f.y1-f.y0 >= minH }
	kept, pieces := s.free[:0], s.pieces[:0]
	for _, f := range s.free {
		if f.x0 < r.x1 && r.x0 < f.x1 && f.y0 < r.y1 && r.y0 < f.y1 {
			pieces = append(pieces,
				freeRect{f.x0, f.y0, r.x0, f.y1}, freeRect{r.x1, f.y0, f.x1, f.y1},
				freeRect{f.x0, f.y0, f.x1, r.y0}, freeRect{f.x0, r.y1, f.x1, f.y1})
		} else if useful(f) {
			kept = append(kept, f)
		}
	}
	for i, piece := range pieces {
		holds := func(f freeRect) bool { return f.holds(piece) }
		if useful(piece) && !slices.ContainsFunc(pieces[i+1:], holds) && !slices.ContainsFunc(kept, holds) {
			kept = append(kept, piece)
		}
	}
	s.free, s.pieces = kept, pieces
}
