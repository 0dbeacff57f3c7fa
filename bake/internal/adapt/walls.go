package adapt

import (
	"cmp"
	"math"
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// This file cuts a chart along its barriers. Each cut runs right across its cell of a BSP tree, and the cells that no
// barrier parts are then joined again.

const (
	maxWallCuts = 1024
	maxDepth    = 64
	// A cut lies this many texels inside a wall, so that rounding shows no thread of the far side's light.
	inset = 0.02
)

type wallCutter struct {
	*sideLoss
	pricing
	cuts   []atlas.Cut
	leaves []scene.Vec2 // the middle of each
}

// cutWalls returns a tree whose leaves are numbered by the connected regions that they are in, and how many those are.
func (s *sideLoss) cutWalls(t *pool.Task, prices pricing) (cuts []atlas.Cut, regions int) {
	var leaking []*barrier
	for i := range s.barriers {
		if s.barriers[i].leak(0) > 0 {
			leaking = append(leaking, &s.barriers[i])
		}
	}
	if leaking == nil {
		return nil, 1
	}
	c := &wallCutter{sideLoss: s, pricing: prices}
	w, h := float32(s.size[0])/2, float32(s.size[1])/2
	c.cut(leaking, []scene.Vec2{{}, {X: w}, {X: w, Y: h}, {Y: h}}, 0)
	if c.cuts == nil {
		return nil, 1
	}
	regionOf, regions := c.join(s.leavesOf(t, c.cuts), leaking)
	if regions == 1 {
		return nil, 1
	}
	renumber(c.cuts, func(leaf int32) int32 { return ^regionOf[leaf] })
	return c.cuts, regions
}

// renumber replaces each leaf of a tree by a node.
func renumber(cuts []atlas.Cut, node func(leaf int32) int32) {
	for i := range cuts {
		for k, next := range cuts[i].Next {
			if next < 0 {
				cuts[i].Next[k] = node(^next)
			}
		}
	}
}

// holds reports whether a line runs through the barrier's wall.
func (b *barrier) holds(line atlas.Line) bool {
	const slack = 0.01
	first, second := line.At(b.faces[0]), line.At(b.faces[1])
	return min(first, second) < slack && max(first, second) > -slack
}

// partedBy reports whether it also runs along one of the wall's faces, and so stays in it between the rows of samples.
func (b *barrier) partedBy(line atlas.Line) bool {
	const parallel, near = 0.03, 0.1 // the sine of the angle, and texels
	along := func(face int) bool {
		own := &b.lines[face]
		return abs(own.A*line.B-own.B*line.A) < parallel && abs(line.At(b.faces[face])) < near
	}
	return (along(0) || along(1)) && b.holds(line)
}

func (c *wallCutter) cut(barriers []*barrier, cell []scene.Vec2, depth int) (node int32) {
	line, pays := c.bestCut(barriers, cell)
	if !pays || len(c.cuts) >= maxWallCuts || depth == maxDepth {
		var middle scene.Vec2
		for _, corner := range cell {
			middle = middle.Add(corner.Scale(1 / float32(len(cell))))
		}
		c.leaves = append(c.leaves, middle)
		return ^int32(len(c.leaves) - 1)
	}
	var rest [2][]*barrier
	for _, b := range barriers {
		switch {
		case b.partedBy(line):
		case b.holds(line):
			rest[0], rest[1] = append(rest[0], b), append(rest[1], b)
		case line.At(b.faces[0]) > 0:
			rest[1] = append(rest[1], b)
		default:
			rest[0] = append(rest[0], b)
		}
	}
	node = int32(len(c.cuts))
	c.cuts = append(c.cuts, atlas.Cut{Line: line})
	cells, _ := splitCell(cell, line)
	for side := range 2 {
		next := c.cut(rest[side], cells[side], depth+1)
		c.cuts[node].Next[side] = next
	}
	return node
}

// bestCut tries the lines of some barriers, chosen in proportion to their loss.
func (c *wallCutter) bestCut(barriers []*barrier, cell []scene.Vec2) (best atlas.Line, pays bool) {
	const tries = 12
	var total, most float32
	for _, b := range barriers {
		total += b.leak(0)
	}
	due := total / (2 * tries)
	for _, candidate := range barriers {
		due -= candidate.leak(0)
		if due > 0 {
			continue
		}
		for due <= 0 {
			due += total / tries
		}
		for face, line := range candidate.lines {
			line.C -= [2]float32{1, -1}[face] * min(inset, candidate.thickness/2)
			_, length := splitCell(cell, line)
			gain := -c.price * c.cutTexels(length)
			var strays float32
			for _, b := range barriers {
				if b.partedBy(line) {
					gain += b.leak(0)
				} else if c.above(line, b.ends[0]) != c.above(line, b.ends[1]) && !b.holds(line) {
					strays += b.leak(0)
				}
			}
			// A line that runs on beside a wall, as the outside of a bend does, leaves slivers on the wrong side.
			if score := gain * gain / (gain + 8*strays); gain > 0 && score > most && length > 0 {
				best, most = line, score
			}
		}
	}
	return best, most > 0
}

func (c *wallCutter) above(line atlas.Line, sample int32) bool {
	return line.At(c.place(&c.samples[sample])) > 0
}

// splitCell returns the parts of a convex polygon below and above a line, and the length of the line inside it.
func splitCell(cell []scene.Vec2, line atlas.Line) (parts [2][]scene.Vec2, length float32) {
	var crossings []scene.Vec2
	for i, a := range cell {
		b := cell[(i+1)%len(cell)]
		from, to := line.At(a), line.At(b)
		if from > 0 {
			parts[1] = append(parts[1], a)
		} else {
			parts[0] = append(parts[0], a)
		}
		if (from > 0) != (to > 0) {
			at := a.Add(b.Sub(a).Scale(from / (from - to)))
			parts[0], parts[1], crossings = append(parts[0], at), append(parts[1], at), append(crossings, at)
		}
	}
	if len(crossings) < 2 {
		return parts, 0
	}
	return parts, crossings[1].Sub(crossings[0]).Len()
}

// join merges the leaves that meet, those with the longest open border first, unless walls between them would leak more
// than the border costs. So the cuts that stay open are in doorways.
func (c *wallCutter) join(leafOf []int32, barriers []*barrier) (regionOf []int32, regions int) {
	held := make([]bool, len(c.leaves))
	for i := range c.samples {
		held[leafOf[i]] = held[leafOf[i]] || c.blur[i] != blur{} // it is not hidden
	}
	sets := newLeafSets(len(c.leaves))
	for leaf, middle := range c.leaves {
		if !held[leaf] {
			sets.merge(int32(leaf), leafOf[sampleBeside(middle, barriers)])
		}
	}
	for _, b := range barriers {
		sets.add(leafOf[b.ends[0]], leafOf[b.ends[1]], b.leak(0))
	}
	borders := map[[2]int32]float32{}
	for i, s := range c.samples {
		for axis, next := range [2][2]int32{{s.x + 1, s.y}, {s.x, s.y + 1}} {
			if kind := c.joined[i][axis]; kind == buried || kind == open {
				if a, b := leafOf[i], leafOf[c.at(0, next[0], next[1])-c.first]; a != b {
					borders[[2]int32{min(a, b), max(a, b)}] += [...]float32{buried: 1.0 / 64, open: 0.5}[kind]
				}
			}
		}
	}
	var pairs [][2]int32
	for pair := range borders {
		pairs = append(pairs, pair)
	}
	slices.SortFunc(pairs, func(a, b [2]int32) int {
		return cmp.Or(cmp.Compare(borders[b], borders[a]), slices.Compare(a[:], b[:]))
	})
	for _, pair := range pairs {
		if sets.leak(pair[0], pair[1]) < c.price*c.cutTexels(borders[pair]) {
			sets.merge(pair[0], pair[1])
		}
	}
	return sets.number()
}

// sampleBeside returns a sample that is on a point's side of the wall nearest to it.
func sampleBeside(at scene.Vec2, barriers []*barrier) (sample int32) {
	least := float32(math.MaxFloat32)
	for _, b := range barriers {
		for face, on := range b.faces {
			if gap := at.Sub(on); dot(gap, gap) < least {
				least, sample = dot(gap, gap), b.ends[0]
				if b.lines[face].At(at) > [2]float32{1, -1}[face]*b.thickness/2 {
					sample = b.ends[1]
				}
			}
		}
	}
	return sample
}

// leafSets is a union-find forest that knows the leak between any two of its sets.
type leafSets struct {
	parents []int32
	leaks   []float32 // a row for each root
}

func newLeafSets(count int) *leafSets {
	s := &leafSets{make([]int32, count), make([]float32, count*count)}
	for i := range s.parents {
		s.parents[i] = int32(i)
	}
	return s
}

func (s *leafSets) find(leaf int32) int {
	for s.parents[leaf] != leaf {
		leaf = s.parents[leaf]
	}
	return int(leaf)
}

func (s *leafSets) leak(a, b int32) float32 { return s.leaks[s.find(a)*len(s.parents)+s.find(b)] }

func (s *leafSets) add(a, b int32, leak float32) {
	i, j, n := s.find(a), s.find(b), len(s.parents)
	s.leaks[i*n+j] += leak
	s.leaks[j*n+i] += leak
}

func (s *leafSets) merge(a, b int32) {
	into, from, n := min(s.find(a), s.find(b)), max(s.find(a), s.find(b)), len(s.parents)
	for k := 0; k < n && into != from; k++ {
		s.leaks[into*n+k] += s.leaks[from*n+k]
		s.leaks[k*n+into] = s.leaks[into*n+k]
	}
	s.parents[from] = int32(into)
}

func (s *leafSets) number() (index []int32, count int) {
	index = make([]int32, len(s.parents))
	for leaf := range index {
		if root := s.find(int32(leaf)); root < leaf {
			index[leaf] = index[root]
			continue
		}
		index[leaf] = int32(count)
		count++
	}
	return index, count
}
