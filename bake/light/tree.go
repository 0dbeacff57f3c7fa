package light

import (
	"kiln/bake/internal/sample"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// lightBounds is what a tree knows of one light.
type lightBounds struct {
	box   boxtree.Box
	power float32 // its luminous intensity
	reach float32
}

// lightBVH picks one of many lights in proportion to about how much each gives to a point, in time that grows with
// the logarithm of their number (Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree
// Splitting", 2018).
type lightBVH struct {
	// A node over n lights is followed by the 2⌊n/2⌋ − 1 nodes over their first half, then the rest.
	nodes []lightNode
	order []int32 // the lights, in the order of the leaves
	rank  []int32 // the inverse of order
}

type lightNode struct {
	center               scene.Vec3
	radius, power, reach float32
}

func newLightBVH(sources []lightBounds) lightBVH {
	boxes := make([]boxtree.Box, len(sources))
	for i, s := range sources {
		boxes[i] = s.box
	}
	t := lightBVH{order: boxtree.Order(boxes), rank: make([]int32, len(sources))}
	for rank, index := range t.order {
		t.rank[index] = int32(rank)
	}
	if len(sources) > 0 {
		t.build(sources, t.order)
	}
	return t
}

func (t *lightBVH) build(sources []lightBounds, members []int32) lightBounds {
	node := len(t.nodes)
	t.nodes = append(t.nodes, lightNode{})
	all := sources[members[0]]
	if half := len(members) / 2; half > 0 {
		a, b := t.build(sources, members[:half]), t.build(sources, members[half:])
		all = lightBounds{a.box.Union(b.box), a.power + b.power, max(a.reach, b.reach)}
	}
	radius := scene.Vec3(all.box.Size()).Len() / 2
	t.nodes[node] = lightNode{all.box.Center(), radius, all.power, all.reach + radius}
	return all
}

// importance is zero only if no light of the cluster can reach the receiver.
func (c *lightNode) importance(r *Receiver) float32 {
	to := c.center.Sub(r.At)
	distance := to.Len()
	height := to.Dot(r.Normal) + c.radius + r.Margin + r.Tilt*distance
	if r.Normal == (scene.Vec3{}) {
		height = distance + c.radius
	}
	if height <= 0 || distance > c.reach+r.Margin {
		return 0
	}
	if distance < c.radius {
		return c.power / (0.5*(c.radius*c.radius+distance*distance) + nearestSquared)
	}
	if height > distance {
		height = distance
	}
	return c.power * height / (distance*distance*distance + 1e-6)
}

// split returns the probability of the first half of a node over count lights, or false if neither gives light.
func (t *lightBVH) split(node, count int, to *Receiver) (float32, bool) {
	first, second := t.nodes[node+1].importance(to), t.nodes[node+count/2*2].importance(to)
	return first / (first + second), first+second > 0
}

// pick returns a light, its probability, and u stretched to be used again. The probability is zero if no
// light reaches the point.
func (t *lightBVH) pick(at, normal scene.Vec3, u float32) (index int32, pmf, rest float32) {
	return t.pickFrom(branch{count: len(t.order)}, &Receiver{At: at, Normal: normal}, u)
}

func (t *lightBVH) pickFrom(b branch, to *Receiver, u float32) (index int32, pmf, rest float32) {
	pmf = 1
	node, rank := b.node, b.rank
	for count := b.count; count > 1; {
		first, lit := t.split(node, count, to)
		switch half := count / 2; {
		case !lit:
			return 0, 0, 0
		case u < first:
			node, count, pmf, u = node+1, half, pmf*first, u/first
		default:
			node, rank, count, pmf, u = node+2*half, rank+half, count-half, pmf*(1-first), (u-first)/(1-first)
		}
		if u > sample.BelowOne {
			u = sample.BelowOne
		}
	}
	return t.order[rank], pmf, u
}

// pmf returns how likely pick is to return a light.
func (t *lightBVH) pmf(at, normal scene.Vec3, index int32) float32 {
	pmf, to := float32(1), &Receiver{At: at, Normal: normal}
	node, rank := 0, int(t.rank[index])
	for count := len(t.order); count > 1; {
		first, lit := t.split(node, count, to)
		switch half := count / 2; {
		case !lit:
			return 0
		case rank < half:
			node, count, pmf = node+1, half, pmf*first
		default:
			node, rank, count, pmf = node+2*half, rank-half, count-half, pmf*(1-first)
		}
	}
	return pmf
}
