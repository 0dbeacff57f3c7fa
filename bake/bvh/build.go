package bvh

import (
	"math"
	"slices"

	"kiln/internal/base/pool"
)

const (
	// forkSize is the number of triangles that is worth a task.
	forkSize = 4096
	// heuristicDepth is where halving takes over, which brings 2³¹ triangles down to leaves by maxDepth.
	heuristicDepth = maxDepth - 28
)

// buildNode is a node of the binary tree that is built first, and then collapsed.
type buildNode struct {
	bounds      box
	left, right *buildNode // nil in a leaf
	boxes       []box      // of its triangles
	// With k+1 slots of a node for this branch, cost[k] is the least total area of the nodes beneath
	// them, which it takes by giving toLeft[k] slots to the left; 0 means to use one slot for itself.
	cost   [width]float32
	toLeft [width]uint8
}

// Build returns a tree over the triangles, the same one on any number of workers. It leaves out
// those with two equal corners or with a coordinate that is NaN or beyond ±1e18. t may be nil; if it
// is cancelled, the tree is empty.
func Build(t *pool.Task, triangles []Triangle) *Tree {
	boxes := boxesAround(t, triangles)
	if len(boxes) == 0 || t.Err() != nil {
		return &Tree{}
	}
	var root buildNode
	root.build(t, boxes, 0)
	if t.Err() != nil {
		return &Tree{}
	}
	var l layout
	l.addNode(&root)
	tree := l.fill(t, triangles)
	if t.Err() != nil {
		return &Tree{}
	}
	return tree
}

func boxesAround(t *pool.Task, triangles []Triangle) []box {
	boxes := make([]box, len(triangles))
	t.For(len(triangles), forkSize, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			b, ok := around(&triangles[i])
			b.triangle = -1
			if ok {
				b.triangle = int32(i)
			}
			boxes[i] = b
		}
	})
	return slices.DeleteFunc(boxes, func(b box) bool { return b.triangle < 0 })
}

// build makes b the binary tree over boxes, which it reorders.
func (b *buildNode) build(t *pool.Task, boxes []box, depth int) {
	b.boxes = boxes
	if len(boxes) <= width {
		b.bounds = union(boxes)
		return
	}
	cut := 0
	if depth < heuristicDepth {
		cut = split(boxes)
	}
	if cut == 0 {
		cut = (len(boxes) + width) / (2 * width) * width
	}
	halves := new([2]buildNode)
	b.left, b.right = &halves[0], &halves[1]
	if len(boxes) < forkSize {
		b.left.build(nil, boxes[:cut], depth+1)
		b.right.build(nil, boxes[cut:], depth+1)
	} else {
		parts := [2][]box{boxes[:cut], boxes[cut:]}
		t.For(2, 1, func(t *pool.Task, i, _ int) { halves[i].build(t, parts[i], depth+1) })
	}
	b.bounds = b.left.bounds
	b.bounds.include(&b.right.bounds)
	b.planCollapse()
}

// planCollapse finds the best use of each number of slots, from the plans of the two halves.
func (b *buildNode) planCollapse() {
	for k := 1; k < width; k++ {
		least, toLeft := int32(math.MaxInt32), 0
		for left := range k {
			if cost := rank(b.left.cost[left] + b.right.cost[k-1-left]); cost < least {
				least, toLeft = cost, left
			}
		}
		b.cost[k], b.toLeft[k] = math.Float32frombits(uint32(least)), uint8(toLeft+1)
	}
	b.cost[0] = b.bounds.area() + b.cost[width-1]
	for k := 1; k < width-1; k++ {
		if b.cost[0] < b.cost[k] {
			b.cost[k], b.toLeft[k] = b.cost[0], 0
		}
	}
}

// collapse appends the build nodes that stand for b in so many slots of a node.
func (b *buildNode) collapse(children []*buildNode, slots int) []*buildNode {
	left := int(b.toLeft[slots-1])
	if left == 0 {
		return append(children, b)
	}
	return b.right.collapse(b.left.collapse(children, left), slots-left)
}
