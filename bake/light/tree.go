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
	nodes []lightNode // the root comes first
	rank  []int32     // of each light, among the leaves
}

const width = 8

// lanes holds one value for each of a node's children.
type lanes = [width]float32

// lightNode shares a run of the leaves evenly among its children. One that gets none has no power.
type lightNode struct {
	x, y, z, radius, power, reach lanes
	children                      [width]int32 // a node, or the bitwise complement of a light
}

func newLightBVH(sources []lightBounds) lightBVH {
	boxes := make([]boxtree.Box, len(sources))
	for i, s := range sources {
		boxes[i] = s.box
	}
	t, order := lightBVH{rank: make([]int32, len(sources))}, boxtree.Order(boxes)
	for rank, index := range order {
		t.rank[index] = int32(rank)
	}
	t.build(sources, order)
	return t
}

func (t *lightBVH) build(sources []lightBounds, members []int32) (all lightBounds) {
	index := len(t.nodes)
	t.nodes = append(t.nodes, lightNode{})
	for k := range width {
		first, end := len(members)*k/width, len(members)*(k+1)/width
		if first == end {
			continue
		}
		child, bounds := ^members[first], sources[members[first]]
		if end-first > 1 {
			child = int32(len(t.nodes))
			bounds = t.build(sources, members[first:end])
		}
		n, center, radius := &t.nodes[index], bounds.box.Center(), scene.Vec3(bounds.box.Size()).Len()/2
		n.x[k], n.y[k], n.z[k], n.radius[k] = center.X, center.Y, center.Z, radius
		n.power[k], n.reach[k], n.children[k] = bounds.power, bounds.reach+radius, child
		if first == 0 {
			all.box = bounds.box
		}
		all = lightBounds{all.box.Union(bounds.box), all.power + bounds.power, max(all.reach, bounds.reach)}
	}
	return all
}

// facing returns a receiver for weigh. One with no normal may be tilted any way.
func facing(r Receiver) Receiver {
	if r.Normal == (scene.Vec3{}) {
		r.Tilt = 1
	}
	return r
}

// weighPortable finds the importance of each child. That is zero only if none of its lights can reach the receiver.
func weighPortable(n *lightNode, r *Receiver, weights *lanes) {
	for k := range weights {
		to := scene.Vec3{X: n.x[k], Y: n.y[k], Z: n.z[k]}.Sub(r.At)
		squared, radius := to.Dot(to)+1e-12, n.radius[k]
		distance := sample.Sqrt(squared)
		height := min(to.Dot(r.Normal)+radius+r.Margin+r.Tilt*distance, distance)
		// From within a cluster, its lights are further away than its middle is.
		spread := max(squared, (squared+radius*radius)/2) + nearestSquared
		weights[k] = 0
		if height > 0 && distance <= n.reach[k]+r.Margin {
			weights[k] = n.power[k] * height / (distance * spread)
		}
	}
}

func sum(w *lanes) float32 { return w[0] + w[1] + w[2] + w[3] + w[4] + w[5] + w[6] + w[7] }

// choose returns a child by its weight, with its probability, and u stretched to be used again. The probability is zero
// if none has any weight.
func choose(weights *lanes, u float32) (k int, pmf, rest float32) {
	total := sum(weights)
	if !(total > 0) {
		return 0, 0, 0
	}
	var before float32
	for u *= total; before+weights[k] <= u && before+weights[k] < total; k++ {
		before += weights[k]
	}
	return k, weights[k] / total, min((u-before)/weights[k], sample.BelowOne)
}

// pick returns a light, its probability, and u stretched to be used again. The probability is zero if no
// light reaches the point.
func (t *lightBVH) pick(at, normal scene.Vec3, u float32) (index int32, pmf, rest float32) {
	return t.pickFrom(0, new(facing(Receiver{At: at, Normal: normal})), u)
}

// pickFrom is pick beneath a node's child.
func (t *lightBVH) pickFrom(child int32, to *Receiver, u float32) (index int32, pmf, rest float32) {
	var weights lanes
	for pmf = 1; child >= 0; {
		n := &t.nodes[child]
		weigh(n, to, &weights)
		k, chance, rest := choose(&weights, u)
		if !(chance > 0) {
			return 0, 0, 0
		}
		child, pmf, u = n.children[k], pmf*chance, rest
	}
	return ^child, pmf, u
}

// pmf returns how likely pick is to return a light.
func (t *lightBVH) pmf(at, normal scene.Vec3, index int32) float32 {
	var weights lanes
	pmf, to := float32(1), facing(Receiver{At: at, Normal: normal})
	for child, rank, count := int32(0), int(t.rank[index]), len(t.rank); child >= 0; {
		n, k := &t.nodes[child], ((rank+1)*width-1)/count
		if weigh(n, &to, &weights); weights[k] == 0 {
			return 0
		}
		pmf *= weights[k] / sum(&weights)
		child, rank, count = n.children[k], rank-count*k/width, count*(k+1)/width-count*k/width
	}
	return pmf
}
