package boxtree

// Points is a tree of points, each with a box around it.
type Points struct {
	boxes  *Tree
	levels [][]Box // as those of boxes, around the points alone
	ranks  []int32 // where each point is in the lowest level
}

// NewPoints returns a tree over the centres of boxes.
func NewPoints(boxes []Box) *Points {
	p := &Points{boxes: New(boxes), ranks: make([]int32, len(boxes))}
	level := make([]Box, len(boxes))
	for i, b := range p.boxes.levels[0] {
		level[i] = Box{b.Center(), b.Center()}
		p.ranks[p.boxes.order[i]] = int32(i)
	}
	p.levels = stack(level)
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
	s := nearestSearch{p, rank, p.boxes.levels[0][rank], p.levels[0][rank].Min, count, test, found[:0]}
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

func (s *nearestSearch) descend(depth, first int) {
	boxes, points := s.boxes.levels[depth], s.levels[depth]
	// Starting with the point's own branch finds near ones early, and those rule out most of the rest.
	own := uint(s.rank) >> (fanOutBits * depth) % fanOut
	for step := range uint(fanOut) {
		switch i := first + int(own^step); {
		case i >= len(boxes) || !boxes[i].overlaps(&s.query):
		case len(s.found) == s.count && points[i].distanceSquared(s.from) >= s.found[s.count-1].Distance:
		case depth > 0:
			s.descend(depth-1, i*fanOut)
		case s.test(s.boxes.order[i]):
			s.keep(Neighbour{s.boxes.order[i], points[i].distanceSquared(s.from)})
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

func (b *Box) distanceSquared(p Point) float32 {
	x, y, z := outside(p.X, b.Min.X, b.Max.X), outside(p.Y, b.Min.Y, b.Max.Y), outside(p.Z, b.Min.Z, b.Max.Z)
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
