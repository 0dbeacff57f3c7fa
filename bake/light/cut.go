package light

import (
	"kiln/bake/internal/sample"
	"kiln/scene"
)

// Receiver is the points within Margin of At, whose normals are within Tilt of Normal. A probe has no normal.
type Receiver struct {
	At, Normal   scene.Vec3
	Margin, Tilt float32
}

// Choice is a lamp that stands for itself, with a weight of one, or for a cluster that it was drawn from.
type Choice struct {
	Index  int
	Weight float32
}

// Cutter is one worker's room for Cut.
type Cutter struct {
	branches []branch
	choices  []Choice
}

// branch is some of a node's children.
type branch struct {
	*lightNode
	weights    lanes // zero for those that it lacks
	importance float32
}

// Cut returns the suns, and at most size lamps that stand for all the others: those that matter most
// to the receiver one by one, and one drawn from each cluster of the rest. So its cost hardly grows
// with their number (Yuksel, "Stochastic Lightcuts", 2019). Bouncing is whether the light is wanted for its bounces,
// not for a lightmap.
func (c *Cutter) Cut(s *Set, to *Receiver, bouncing bool, size int, random *sample.Random) []Choice {
	c.choices = c.choices[:0]
	for i := range s.Lamps {
		if i == s.Suns && len(s.Lamps)-s.Suns > size {
			break
		}
		c.choices = append(c.choices, Choice{i, 1})
	}
	if len(c.choices) == len(s.Lamps) {
		return c.choices
	}
	t := &s.direct
	if bouncing {
		t = &s.local
	}
	to = new(facing(*to))
	c.branches = c.branches[:0]
	c.add(t, 0, s.Suns, to)
	for len(c.branches) > 0 && len(c.branches)+len(c.choices)-s.Suns < size {
		c.add(t, c.takeStrongest(), s.Suns, to)
	}
	for i := range c.branches {
		b := &c.branches[i]
		k, chance, u := choose(&b.weights, random.Next())
		if index, pmf, _ := t.pickFrom(b.children[k], to, u); chance*pmf > 0 {
			c.choices = append(c.choices, Choice{s.Suns + int(index), 1 / (chance * pmf)})
		}
	}
	return c.choices
}

// add puts a node's child in the cut, if it gives any light. The tree's lamps follow some suns.
func (c *Cutter) add(t *lightBVH, child int32, suns int, to *Receiver) {
	if child < 0 {
		c.choices = append(c.choices, Choice{suns + int(^child), 1})
		return
	}
	b := branch{lightNode: &t.nodes[child]}
	weigh(b.lightNode, to, &b.weights)
	if b.importance = sum(&b.weights); b.importance > 0 {
		c.branches = append(c.branches, b)
	}
}

// takeStrongest takes the strongest child out of the strongest branch.
func (c *Cutter) takeStrongest() (child int32) {
	b, k := &c.branches[0], 0
	for i := range c.branches {
		if c.branches[i].importance > b.importance {
			b = &c.branches[i]
		}
	}
	for i, weight := range &b.weights {
		if weight > b.weights[k] {
			k = i
		}
	}
	child, b.weights[k] = b.children[k], 0
	if b.importance = sum(&b.weights); b.importance == 0 {
		last := len(c.branches) - 1
		*b, c.branches = c.branches[last], c.branches[:last]
	}
	return child
}
