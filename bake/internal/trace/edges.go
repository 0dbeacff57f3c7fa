package trace

import (
	"slices"

	"kiln/bake/internal/texel"
)

const (
	// With fewer samples than this, noise hides the steps in an edge.
	minSamplesToRefine = 64
	// A whole texel's shadow edge is refined if its lamp could give this share of the direct light there.
	edgeShare = 0.2
)

// shadowEdge is the rays to a hard lamp that lights only part of a texel.
type shadowEdge struct {
	lamp        int
	first, more lampSum
}

// refineEdges takes the strong shadow edges that lampLight has found, and samples them in the texel's other patterns
// too. One pattern gives an edge only sixteen shades.
func (t *Tracer) refineEdges(target *texel.Target, at *texel.Texel) {
	t.edges = slices.DeleteFunc(t.edges, func(e shadowEdge) bool {
		all := t.result.Groups[t.lights.Lamps[e.lamp].Group].Direct.Mean.Luminance()
		return e.first.offered*effortFor(at) < edgeShare*all*e.first.rays
	})
	for pattern := 1; pattern < texel.Patterns && len(t.edges) > 0; pattern++ {
		t.findAgain(target, at, pattern)
		for i := range t.edges {
			t.castAtLamp(&t.edges[i].more, t.footprint.All, t.edges[i].lamp, 0, len(t.footprint.All), 0)
		}
	}
	for i := range t.edges {
		e := &t.edges[i]
		each := 1 / (e.first.rays + e.more.rays)
		t.addLamp(e.lamp, &e.more, each)
		t.addLamp(e.lamp, &e.first, each-1/e.first.rays)
	}
}
