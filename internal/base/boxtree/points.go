package boxtree

import "math/bits"

// Points is a tree of points, each with a box around it.
type Points struct {
	boxes  *Tree
	levels [][]group // as those of boxes, around the points alone
	ranks  []int32   // where each point is in the lowest level
}

// NewPoints returns a tree over the centres of boxes.
func NewPoints(boxes []Box) *Points {
	p := &Points{boxes: New(boxes), ranks: make([]int32, len(boxes))}
	for rank, i := range p.boxes.order {
		p.ranks[i] = int32(rank)
	}
	p.levels = stack(len(boxes), func(rank int) Box {
		centre := boxes[p.boxes.order[rank]].Center()
		return Box{centre, centre}
	})
	return p
}

// Neighbour is a point, with its squared distance from another.
type Neighbour struct {
	Index    int32
	Distance float32
}

// Nearest returns, in the room of found, up to count points that pass a test and whose boxes overlap that
// of one point: those nearest to it, in order. Its time does not follow the number that overlap.
func (p *Points) Nearest(to, count int, test func(int32) bool, found []Neighbour) []Neighbour {
	rank := int(p.ranks[to])
	query := p.boxes.levels[0][rank/fanOut].box(rank % fanOut)
	s := nearestSearch{p, rank, query, query.Center(), count, test, found[:0]}
	s.descend(len(p.levels)-1, 0)
	return s.found
}

type nearestSearch struct {
	*Points
	rank  int
	query Box
	from  Point
	count int
	test  func(int32) bool
	found []Neighbour
}

// fromOwn reorders the bits of some children by how near they are on the Morton curve to one of them.
var fromOwn = func() (table [fanOut][1 << fanOut]uint8) {
	for own := range table {
		for children := range table[own] {
			for k := range fanOut {
				table[own][children] |= uint8(children>>k&1) << (k ^ own)
			}
		}
	}
	return table
}()

func (s *nearestSearch) descend(depth, index int) {
	points := &s.levels[depth][index]
	// Starting with the point's own branch finds near ones early, and those rule out most of the rest.
	own := s.rank >> (fanOutBits * depth) % fanOut
	for left := fromOwn[own][overlaps(&s.boxes.levels[depth][index], &s.query)]; left != 0; left &= left - 1 {
		k := (own ^ bits.TrailingZeros8(left)) & (fanOut - 1)
		switch i := index*fanOut + k; {
		case len(s.found) == s.count && points.distanceSquared(k, s.from) >= s.found[s.count-1].Distance:
		case depth > 0:
			s.descend(depth-1, i)
		case s.test(s.boxes.order[i]):
			s.keep(Neighbour{s.boxes.order[i], points.distanceSquared(k, s.from)})
		}
	}
}

// keep puts a point in its place among those found, and drops the farthest if they are too many.
func (s *nearestSearch) keep(n Neighbour) {
	if len(s.found) < s.count {
		s.found = append(s.found, n)
	}
	at := len(s.found) - 1
	for ; at > 0 && s.found[at-1].Distance > n.Distance; at-- {
		s.found[at] = s.found[at-1]
	}
	s.found[at] = n
}

func (g *group) distanceSquared(i int, p Point) float32 {
	x, y := outside(p.X, g.low[0][i], g.high[0][i]), outside(p.Y, g.low[1][i], g.high[1][i])
	z := outside(p.Z, g.low[2][i], g.high[2][i])
	return x*x + y*y + z*z
}

// outside returns how far a value is from a range. The built-in max is much slower, since it minds NaN.
func outside(v, low, high float32) float32 {
	switch {
	case v < low:
		return low - v
	case v > high:
		return v - high
	}
	return 0
}
