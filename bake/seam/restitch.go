package seam

import (
	"slices"

	"kiln/scene"
)

// Space is a form of light that a GPU blends before it is decoded, such as a logarithm. Two sides that agree
// in linear light do not agree there, unless their texels line up.
type Space struct {
	// Of returns a page's texels in the space. None is negative.
	Of func(page *scene.Page) []scene.RGB
	// Light decodes a blend of them.
	Light func(scene.RGB) scene.RGB
	// Part returns as much of some light as the space holds, such as its hue.
	Part func(scene.RGB) scene.RGB
	// Floor is the least light that a step is a share of, over the colour's.
	Floor float32
}

// Light that is stitched already has no sharp step left to draw out, so its texels are bounded loosely.
const encodedReach = 8

// Restitch closes seams in another space as far as the bake closed them. It returns the texels that it moves, by page
// and index. Neighbours are the parts of others' borders that are Near this chunk.
//
// A chunk knows only its neighbours' borders, so borders are stitched first and alone: both sides then reach the
// same light. The seams inside are closed afterwards, with the border held to that.
func (s *Shipped) Restitch(neighbours []*EdgeSet, space *Space) []map[int]scene.RGB {
	var sets []*EdgeSet
	for _, set := range append(slices.Clip(neighbours), s.outer) {
		sets = append(sets, set.in(space))
	}
	outer := sets[len(sets)-1]
	var reads []constraint
	for _, j := range findJoints(nil, sets, false) {
		sides := [2]int{slices.Index(sets, j.sides[0].set), slices.Index(sets, j.sides[1].set)}
		reads = j.appendKept(reads, sides, space)
	}
	held := &outer.Layers[1]
	held.Raw, outer.fixed = newSystem(sets, reads).solve(nil, held), true

	inner := s.inner.in(space)
	own := &inner.Layers[1]
	before := slices.Clone(own.Raw)
	for i, address := range outer.Addresses {
		if k, ok := slices.BinarySearch(inner.Addresses, address); ok {
			own.Raw[k] = held.Raw[i]
		}
	}
	reads = reads[:0]
	for i := range s.joints {
		reads = s.joints[i].appendKept(reads, [2]int{1, 1}, space)
	}
	s.eachOnBorder(func(edge *Edge, t float32) {
		if a, b := outer.taps(edge, t), inner.taps(edge, t); a.count > 0 && a.count == b.count {
			reads = append(reads, constraint{taps: [2]taps{a, b}, sets: [2]int{0, 1}, reach: encodedReach})
		}
	})

	moved := make([]map[int]scene.RGB, len(s.pages))
	for page := range moved {
		moved[page] = map[int]scene.RGB{}
	}
	for i, texel := range newSystem([]*EdgeSet{outer, inner}, reads).solve(nil, own) {
		if a := inner.Addresses[i]; texel != before[i] {
			moved[a.page()][a.index(s.pages[a.page()])] = texel
		}
	}
	return moved
}

// appendKept appends the joint's points, each of which may keep the step that it has in the bake.
func (j *joint) appendKept(reads []constraint, sets [2]int, space *Space) []constraint {
	first, second := j.sides[0].set.color(), j.sides[1].set.color()
	floor := space.Floor * (first.Floor + second.Floor) / 2
	j.eachKept(func(a, b taps) {
		baked := relativeError(space.Part(a.read(first.Raw)), space.Part(b.read(second.Raw)), floor)
		reads = append(reads, constraint{taps: [2]taps{a, b}, sets: sets, slack: baked, reach: encodedReach})
	})
	return reads
}

// in returns a copy of the set with two layers: its colour, and its texels in a space.
func (s *EdgeSet) in(space *Space) *EdgeSet {
	set, layer := *s, Layer{Kind: "encoded", Floor: s.color().Floor * space.Floor, light: space.Light}
	if len(s.Addresses) > 0 {
		layer.Raw = space.Of(s.row())
	}
	set.Layers = []Layer{*s.color(), layer}
	return &set
}

// row returns the set's texels as a page of one row.
func (s *EdgeSet) row() *scene.Page {
	page := scene.NewPage(len(s.Addresses), 1)
	copy(page.Pix, s.color().Raw)
	for _, l := range s.Layers[1:] {
		if !l.Alpha { // which follows its map's colour
			page.Maps = append(page.Maps, scene.Map{Kind: l.Kind, Group: l.Group, Pix: make([]scene.RGBA, page.Width)})
		}
		pix := page.Maps[len(page.Maps)-1].Pix
		for i, c := range l.Raw {
			if l.Alpha {
				pix[i].A = c.R
			} else {
				pix[i].RGB = c
			}
		}
	}
	return page
}

// complianceIn is compliance for texels in a space: how far they can move before the light along the seam changes by a
// given share. In a logarithm that is the same for all, but near black it is linear again.
func complianceIn(light func(scene.RGB) scene.RGB, points []point, texels []scene.RGB) []float32 {
	const nudge = 1.0 / 1024
	soft, shares := make([]float32, len(texels)), make([]float32, len(texels))
	for i := range points {
		p := &points[i]
		mean := p.a.read(texels).Add(p.b.read(texels)).Scale(0.5)
		level := light(mean).Luminance()
		slope := (light(mean.Add(scene.Grey(nudge))).Luminance() - level) / nudge
		p.spread(max(level, p.floor, 1e-12)/max(slope, 1e-12), soft, shares)
	}
	return meanOf(soft, shares)
}
