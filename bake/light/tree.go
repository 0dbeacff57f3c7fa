package light

import (
	"kiln/bake/internal/sample"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// source is what a tree knows of one light.
type source struct {
	box   boxtree.Box
	power float32 // its luminous intensity
	reach float32
}

// A tree picks one of many lights in proportion to about how much each gives to a point, in time
// that grows with the logarithm of their number.
type tree struct {
	// A node over n lights is followed by the 2⌊n/2⌋ − 1 nodes over their first half, then the rest.
	nodes []cluster
	order []int32 // the lights, in the order of the leaves
	rank  []int32 // the inverse of order
}

type cluster struct {
	center               scene.Vec3
	radius, power, reach float32
}

func newTree(sources []source) tree {
	boxes := make([]boxtree.Box, len(sources))
	for i, s := range sources {
		boxes[i] = s.box
	}
	t := tree{order: boxtree.Order(boxes), rank: make([]int32, len(sources))}
	for rank, index := range t.order {
		t.rank[index] = int32(rank)
	}
	if len(sources) > 0 {
		t.build(sources, t.order)
	}
	return t
}

func (t *tree) build(sources []source, members []int32) source {
	node := len(t.nodes)
	t.nodes = append(t.nodes, cluster{})
	all := sources[members[0]]
	if half := len(members) / 2; half > 0 {
		a, b := t.build(sources, members[:half]), t.build(sources, members[half:])
		all = source{a.box.Union(b.box), a.power + b.power, max(a.reach, b.reach)}
	}
	radius := scene.Vec3(all.box.Size()).Len() / 2
	t.nodes[node] = cluster{all.box.Center(), radius, all.power, all.reach + radius}
	return all
}

// importance is zero only if no light of the cluster can reach the receiver.
func (c *cluster) importance(r *Receiver) float32 {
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

// split returns the chance of the first half of a node over count lights, or false if neither gives light.
func (t *tree) split(node, count int, to *Receiver) (float32, bool) {
	first, second := t.nodes[node+1].importance(to), t.nodes[node+count/2*2].importance(to)
	return first / (first + second), first+second > 0
}

// pick returns a light, its chance, and u stretched to be used again. The chance is zero if no
// light reaches the point.
func (t *tree) pick(at, normal scene.Vec3, u float32) (index int32, chance, rest float32) {
	return t.pickFrom(branch{count: len(t.order)}, &Receiver{At: at, Normal: normal}, u)
}

func (t *tree) pickFrom(b branch, to *Receiver, u float32) (index int32, chance, rest float32) {
	chance = 1
	node, rank := b.node, b.rank
	for count := b.count; count > 1; {
		first, lit := t.split(node, count, to)
		switch half := count / 2; {
		case !lit:
			return 0, 0, 0
		case u < first:
			node, count, chance, u = node+1, half, chance*first, u/first
		default:
			node, rank, count, chance, u = node+2*half, rank+half, count-half, chance*(1-first), (u-first)/(1-first)
		}
		if u > sample.BelowOne {
			u = sample.BelowOne
		}
	}
	return t.order[rank], chance, u
}

// chance returns how likely pick is to return a light.
func (t *tree) chance(at, normal scene.Vec3, index int32) float32 {
	chance, to := float32(1), &Receiver{At: at, Normal: normal}
	node, rank := 0, int(t.rank[index])
	for count := len(t.order); count > 1; {
		first, lit := t.split(node, count, to)
		switch half := count / 2; {
		case !lit:
			return 0
		case rank < half:
			node, count, chance = node+1, half, chance*first
		default:
			node, rank, count, chance = node+2*half, rank-half, count-half, chance*(1-first)
		}
	}
	return chance
}
