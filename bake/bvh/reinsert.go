package bvh

import "container/heap"

// Top-down splits leave large triangles among small ones, and levels are full of both. So the largest nodes, which most
// rays enter, are taken out and put back where they add the least area (Bittner, Hapala and Havran, "Fast
// Insertion-Based Optimization of Bounding Volume Hierarchies", 2013).

const (
	reinsertRounds = 2
	// A round moves one node for so many triangles, up to a limit, since this is serial.
	trianglesPerMove, maxMoves = 16, 4096
	// maxVisits ends a search where many boxes coincide, and none can be ruled out.
	maxVisits = 2048
)

// optimize improves the tree that b is the root of.
func (b *buildNode) optimize() {
	for range reinsertRounds {
		for _, moved := range b.largest(min(b.count/trianglesPerMove, maxMoves)) {
			if moved != b && moved.parent != b {
				moved.reinsert(b)
			}
		}
	}
	b.replan()
}

// largest returns the nodes of most area, in order. It divides those that are leaves, so that a large triangle can move
// by itself.
func (b *buildNode) largest(count int) (nodes []*buildNode) {
	waiting := &byArea{b}
	for len(*waiting) > 0 && len(nodes) < count {
		next := heap.Pop(waiting).(*buildNode)
		if len(next.boxes) > 1 {
			next.divide(max(split(next.boxes), 1))
			next.left.makeLeaf()
			next.right.makeLeaf()
		}
		if next.left != nil {
			next.stale = true
			heap.Push(waiting, next.left)
			heap.Push(waiting, next.right)
		}
		nodes = append(nodes, next)
	}
	return nodes
}

// byArea is a heap with the largest node on top.
type byArea []*buildNode

func (h byArea) Len() int           { return len(h) }
func (h byArea) Less(i, j int) bool { return h[i].bounds.area() > h[j].bounds.area() }
func (h byArea) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byArea) Push(b any)        { *h = append(*h, b.(*buildNode)) }

func (h *byArea) Pop() (last any) {
	*h, last = (*h)[:len(*h)-1], (*h)[len(*h)-1]
	return last
}

// reinsert gives b the sibling with which the tree has the least area. Its parent moves with it, to join the two.
func (b *buildNode) reinsert(root *buildNode) {
	joint, sibling := b.parent, b.parent.left
	if sibling == b {
		sibling = joint.right
	}
	joint.yieldTo(sibling)
	sibling.parent.refit()

	s := siblingSearch{node: b, best: sibling, least: joint.bounds.area()}
	for above := sibling.parent; above != root; above = above.parent {
		s.least += s.areaWith(above) - above.bounds.area()
	}
	s.visit(root.left, 1, 0)
	s.visit(root.right, 1, 0)

	s.best.yieldTo(joint)
	joint.left, joint.right, s.best.parent = s.best, b, joint
	joint.refit()
}

// siblingSearch finds a node's best sibling by branch and bound.
type siblingSearch struct {
	node, best *buildNode
	least      float32 // the area that joining the best would add
	visits     int
}

func (s *siblingSearch) areaWith(other *buildNode) float32 {
	both := other.bounds
	both.include(&s.node.bounds)
	return both.area()
}

// visit tries a candidate and those beneath it. Grown is the area that its ancestors would gain.
func (s *siblingSearch) visit(candidate *buildNode, depth int, grown float32) {
	s.visits++
	cost := grown + s.areaWith(candidate)
	if cost < s.least && depth+1+max(candidate.height, s.node.height) <= maxDepth {
		s.best, s.least = candidate, cost
	}
	grown = cost - candidate.bounds.area()
	if candidate.left != nil && grown+s.node.bounds.area() < s.least && s.visits < maxVisits {
		s.visit(candidate.left, depth+1, grown)
		s.visit(candidate.right, depth+1, grown)
	}
}

// yieldTo puts another node in b's place beneath its parent.
func (b *buildNode) yieldTo(other *buildNode) {
	other.parent = b.parent
	if b.parent.left == b {
		b.parent.left = other
	} else {
		b.parent.right = other
	}
}

// refit brings b and its ancestors up to date with their children, all but their plans.
func (b *buildNode) refit() {
	for ; b != nil; b = b.parent {
		b.enclose()
		b.stale = true
	}
}

func (b *buildNode) replan() {
	if b.stale {
		b.left.replan()
		b.right.replan()
		b.planCollapse()
	}
}
