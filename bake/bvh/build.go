package bvh

import (
	"math"
	"slices"

	"kiln/internal/base/pool"
)

const (
	// forkSize is the number of triangles that is worth a task.
	forkSize = 4096
	// heuristicDepth is where halving takes over, which brings 2³¹ triangles down to single ones by maxDepth.
	heuristicDepth = maxDepth - 28 - (width - 1)
	// leafCost is the time of a ray's step at a leaf, over that at a node.
	leafCost = 2.3
)

// buildNode is a node of the binary tree that is built first, and then collapsed.
type buildNode struct {
	bounds              box
	parent, left, right *buildNode
	boxes               []box // of its triangles, if it has no children
	count               int   // of all its triangles
	height              int   // the most levels that can lie beneath it, if every leaf were divided

	// With k+1 slots of a node for this branch, cost[k] is the least SAH cost of what lies beneath
	// them, which it takes by giving toLeft[k] slots to the left; 0 means to use one slot for itself.
	cost   [width]float32
	toLeft [width]uint8
	isLeaf bool // whether it is best as a leaf in that slot
	stale  bool // whether those three are out of date
}

// Build returns a tree over the triangles, the same one on any number of workers. It leaves out
// those with two equal corners or with a coordinate that is NaN or beyond ±1e18. t may be nil; if it
// is cancelled, the tree is empty.
func Build(t *pool.Task, triangles []Triangle) *Tree {
	boxes := boxesAround(t, triangles)
	if len(boxes) == 0 || t.Err() != nil {
		return &Tree{}
	}
	root := buildNode{boxes: boxes}
	root.build(t, 0)
	if t.Err() != nil {
		return &Tree{}
	}
	root.optimize()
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

// build makes b the binary tree over its boxes, which it reorders.
func (b *buildNode) build(t *pool.Task, depth int) {
	count, cut := len(b.boxes), 0
	if count <= width {
		b.makeLeaf()
		return
	}
	if depth < heuristicDepth {
		cut = split(b.boxes)
	}
	if cut == 0 {
		cut = (count + width) / (2 * width) * width
	}
	halves := b.divide(cut)
	if count < forkSize {
		b.left.build(nil, depth+1)
		b.right.build(nil, depth+1)
	} else {
		t.For(2, 1, func(t *pool.Task, i, _ int) { halves[i].build(t, depth+1) })
	}
	b.enclose()
	b.planCollapse()
}

// enclose sums up b's children.
func (b *buildNode) enclose() {
	b.bounds = b.left.bounds
	b.bounds.include(&b.right.bounds)
	b.count, b.height = b.left.count+b.right.count, 1+max(b.left.height, b.right.height)
}

// divide hands b's boxes to two new children.
func (b *buildNode) divide(cut int) *[2]buildNode {
	halves := &[2]buildNode{{parent: b, boxes: b.boxes[:cut]}, {parent: b, boxes: b.boxes[cut:]}}
	b.left, b.right, b.boxes = &halves[0], &halves[1], nil
	return halves
}

func (b *buildNode) makeLeaf() {
	b.bounds, b.count, b.height, b.isLeaf = union(b.boxes), len(b.boxes), len(b.boxes)-1, true
	for k := range b.cost {
		b.cost[k] = leafCost * b.bounds.area()
	}
}

func (b *buildNode) appendBoxes(boxes []box) []box {
	if b.left == nil {
		return append(boxes, b.boxes...)
	}
	return b.right.appendBoxes(b.left.appendBoxes(boxes))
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
	asLeaf := leafCost * b.bounds.area()
	b.isLeaf = b.count <= width && asLeaf < b.cost[0]
	if b.isLeaf {
		b.cost[0] = asLeaf
	}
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
