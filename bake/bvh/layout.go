package bvh

import (
	"math"

	"kiln/internal/base/pool"
)

// layout lists the build nodes that become nodes and leaves, in the order that they take in memory.
type layout struct {
	nodes  []plannedNode
	leaves []*buildNode
}

type plannedNode struct {
	buildNode *buildNode
	children  [width]ref
}

// addNode places b as a node, and all that is beneath it.
func (l *layout) addNode(b *buildNode) ref {
	index := len(l.nodes)
	l.nodes = append(l.nodes, plannedNode{buildNode: b})
	var children [width]ref
	for i, child := range b.collapse(make([]*buildNode, 0, width), width) {
		if !child.isLeaf {
			children[i] = l.addNode(child)
			continue
		}
		l.leaves = append(l.leaves, child)
		children[i] = leafRef(len(l.leaves))
	}
	l.nodes[index].children = children
	return nodeRef(index)
}

func (l *layout) fill(t *pool.Task, triangles []Triangle) *Tree {
	tree := &Tree{nodes: make([]node, len(l.nodes)), leaves: make([]leaf, 1+len(l.leaves))}
	t.For(len(l.nodes), forkSize/width, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			tree.nodes[i].fill(l.nodes[i].buildNode.collapse(make([]*buildNode, 0, width), width), &l.nodes[i].children)
		}
	})
	tree.leaves[0].fill(nil, nil)
	t.For(len(l.leaves), forkSize/width, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			tree.leaves[1+i].fill(l.leaves[i].appendBoxes(make([]box, 0, width)), triangles)
		}
	})
	return tree
}

func (n *node) fill(children []*buildNode, refs *[width]ref) {
	for i := range width {
		bounds, child := &emptyBox, leafRef(0)
		if i < len(children) {
			bounds, child = &children[i].bounds, refs[i]
		}
		n.children[i] = child
		for axis := range 3 {
			n.planes[axis][0][i], n.planes[axis][1][i] = bounds.low[axis], -bounds.negHigh[axis]
		}
	}
	for octant := range 4 {
		n.orders[octant], n.orders[7-octant] = orderAlong(octant, children)
	}
}

// orderAlong sorts children by their centres along an octant's diagonal, from far to near, and also
// for the opposite octant. Bit k of an octant is set if it runs down axis k.
func orderAlong(octant int, children []*buildNode) (order, opposite uint32) {
	signX, signY := float32(1-2*(octant&1)), float32(1-octant&2)
	var keys [width]int64
	for i, child := range children {
		b := &child.bounds
		depth := rank(signX*b.centroid(0) + signY*b.centroid(1) + b.centroid(2))
		keys[i] = int64(depth ^ depth>>31&math.MaxInt32) // in order among the negative ones too
	}
	for i := range keys {
		keys[i] = keys[i]*width + int64(i)
	}
	for i, key := range &keys {
		nearer := 0
		for _, other := range &keys {
			nearer += int(uint64(other-key) >> 63)
		}
		order |= uint32(i) << (4 * (width - 1 - nearer))
		opposite |= uint32(i) << (4 * nearer)
	}
	return order, opposite
}

func (l *leaf) fill(boxes []box, triangles []Triangle) {
	var unused Triangle
	for k := range unused {
		unused[k].X = float32(math.NaN())
	}
	for i := range width {
		corners, index := &unused, int32(-1)
		if i < len(boxes) {
			index = boxes[i].triangle
			corners = &triangles[index]
		}
		l.triangles[i] = index
		for k := range corners {
			to, p := &l.corners[k], &corners[k]
			to[0][i], to[1][i], to[2][i] = p.X, p.Y, p.Z
		}
	}
}
