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

// branch is a node of a tree, with the run of lights below it.
type branch struct {
	node, rank, count int
	importance        float32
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
	c.branches = append(c.branches[:0], branch{count: len(t.order)})
	for len(c.branches) > 0 && len(c.branches)+len(c.choices)-s.Suns < size {
		b := c.takeStrongest()
		half := b.count / 2
		for _, child := range [2]branch{
			{node: b.node + 1, rank: b.rank, count: half},
			{node: b.node + 2*half, rank: b.rank + half, count: b.count - half},
		} {
			child.importance = t.nodes[child.node].importance(to)
			switch {
			case child.importance == 0:
			case child.count == 1:
				c.choices = append(c.choices, Choice{s.Suns + int(t.order[child.rank]), 1})
			default:
				c.branches = append(c.branches, child)
			}
		}
	}
	for _, b := range c.branches {
		if index, pmf, _ := t.pickFrom(b, to, random.Next()); pmf > 0 {
			c.choices = append(c.choices, Choice{s.Suns + int(index), 1 / pmf})
		}
	}
	return c.choices
}

func (c *Cutter) takeStrongest() branch {
	strongest, last := 0, len(c.branches)-1
	for i := range c.branches {
		if c.branches[i].importance > c.branches[strongest].importance {
			strongest = i
		}
	}
	b := c.branches[strongest]
	c.branches[strongest], c.branches = c.branches[last], c.branches[:last]
	return b
}
