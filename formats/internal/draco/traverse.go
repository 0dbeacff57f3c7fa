package draco

// traversal is the order in which an attribute's values are stored: one for each vertex of its table.
type traversal struct {
	*cornerTable
	corners []int32 // by value: the corner at which its vertex was reached
	values  []int32 // by vertex: its value's number, or none
	done    []bool  // by face
}

func (d *decoder) traverse(table *cornerTable, byDegree bool) *traversal {
	vertices, faces := len(table.leftmost), len(table.vertex)/3
	d.need(9 * faces) // for done and the stacks
	t := &traversal{table, d.ints(vertices)[:0], d.ints(vertices), make([]bool, faces)}
	for v := range t.values {
		t.values[v] = none
	}
	spread := t.depthFirst
	if byDegree {
		degrees := d.ints(vertices)
		spread = func(start int32) { t.bestPredictedFirst(start, degrees) }
	}
	for face := range int32(faces) {
		if !t.done[face] {
			t.reach(3*face + 1)
			t.reach(3*face + 2)
			spread(3 * face)
		}
	}
	return t
}

// valueAt returns the number of the value at a corner.
func (t *traversal) valueAt(c int32) int32 { return t.values[t.vertex[c]] }

// reach gives a corner's vertex the next value, and reports whether it had none.
func (t *traversal) reach(c int32) bool {
	if t.valueAt(c) != none {
		return false
	}
	t.values[t.vertex[c]] = int32(len(t.corners))
	t.corners = append(t.corners, c)
	return true
}

func (t *traversal) open(c int32) bool { return c != none && !t.done[c/3] }

func (t *traversal) depthFirst(start int32) {
	for stack := []int32{start}; len(stack) > 0; {
		c := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !t.open(c) {
			continue
		}
		t.done[c/3] = true
		// Going right around a new inner vertex leads to the face on the left too.
		if inner := t.reach(c) && !t.onBoundary(t.vertex[c]); !inner {
			stack = append(stack, t.opposite[previous(c)])
		}
		stack = append(stack, t.opposite[next(c)])
	}
}

// bestPredictedFirst prefers faces that add no vertex, and then those whose vertex has several known neighbours.
func (t *traversal) bestPredictedFirst(start int32, degrees []int32) {
	stacks, best := [3][]int32{{start}}, 0
	// step returns the neighbour to go on to at once, if there is one. It leaves the others for later.
	step := func(c int32) int32 {
		left, right := t.opposite[previous(c)], t.opposite[next(c)]
		for _, side := range [2]int32{left, right} {
			if !t.open(side) {
				continue
			}
			rank := 0
			if t.valueAt(side) == none {
				degrees[t.vertex[side]]++
				rank = 3 - int(min(degrees[t.vertex[side]], 2))
			}
			if rank <= best && (side == right || !t.open(right)) {
				return side
			}
			stacks[rank], best = append(stacks[rank], side), min(best, rank)
		}
		return none
	}
	for best < len(stacks) {
		stack := stacks[best]
		if len(stack) == 0 {
			best++
			continue
		}
		stacks[best] = stack[:len(stack)-1]
		for c := stack[len(stack)-1]; t.open(c); c = step(c) {
			t.done[c/3] = true
			t.reach(c)
		}
	}
}
