package plan

import (
	"cmp"
	"slices"
)

// takeUntraced takes the untraced objects out of the planning, so that a sky dome widens no chunk. They stay if no
// chunk would be left to export them.
func (p *planner) takeUntraced() (untraced []*Object) {
	makesChunk := func(o *Object) bool { return !o.Options.Untraced && o.Options.Chunk != nobody }
	if !slices.ContainsFunc(p.objects, makesChunk) {
		return nil
	}
	p.objects = slices.DeleteFunc(p.objects, func(o *Object) bool {
		if o.Options.Untraced && o.Options.Chunk != nobody {
			untraced = append(untraced, o)
		}
		return o.Options.Untraced
	})
	return untraced
}

// carry gives each untraced object to the chunk that would own it or, if there is none, to the nearest.
func (p *planner) carry(untraced []*Object, plans []*probing) map[string][]Duplicate {
	carried := map[string][]Duplicate{}
	byID := func(c *probing, id string) int { return cmp.Compare(c.id, id) }
	for _, o := range untraced {
		id := p.owner(o)
		if _, exists := slices.BinarySearchFunc(plans, id, byID); !exists {
			distance := func(c *probing) float64 { return c.bounds.Center().Sub(o.home).Len() }
			id = slices.MinFunc(plans, func(a, b *probing) int { return cmp.Compare(distance(a), distance(b)) }).id
		}
		carried[id] = append(carried[id], Duplicate{o, o})
	}
	return carried
}
