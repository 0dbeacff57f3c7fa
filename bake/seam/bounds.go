package seam

import (
	"slices"

	"kiln/scene"
)

// bounds are the least and the most that stitching may make of a texel.
type bounds struct{ low, high scene.RGB }

func (b bounds) with(o bounds) bounds {
	return bounds{
		scene.RGB{R: min(b.low.R, o.low.R), G: min(b.low.G, o.low.G), B: min(b.low.B, o.low.B)},
		scene.RGB{R: max(b.high.R, o.high.R), G: max(b.high.G, o.high.G), B: max(b.high.B, o.high.B)},
	}
}

func (b *bounds) clamp(c scene.RGB) scene.RGB {
	return scene.RGB{
		R: within(c.R, b.low.R, b.high.R), G: within(c.G, b.low.G, b.high.G), B: within(c.B, b.low.B, b.high.B),
	}
}

// within is much quicker than the built-in min and max, which mind NaN.
func within(x, low, high float32) float32 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// findBounds holds each texel to the light that the two sides of the seam have close by. Grids that do not line up
// agree best on light that hardly changes, so without this a shadow's edge would be drawn out into a streak.
func findBounds(points []point, texels []scene.RGB, maxValue float32) []bounds {
	const margin = 0.02
	all, reach := make([]bounds, len(texels)), 0
	for i, c := range texels {
		all[i] = bounds{c, c}
	}
	for i := range points {
		p := &points[i]
		a, b := p.a.read(texels), p.b.read(texels)
		both := bounds{a, a}.with(bounds{b, b})
		p.eachTexel(func(texel int32) { all[texel] = all[texel].with(both) })
		reach = max(reach, p.reach)
	}
	for step := range reach {
		before := slices.Clone(all)
		for i := range points {
			if p := &points[i]; p.reach > step {
				around := before[p.a.index[0]]
				p.eachTexel(func(texel int32) { around = around.with(before[texel]) })
				p.eachTexel(func(texel int32) { all[texel] = all[texel].with(around) })
			}
		}
	}
	valid := bounds{high: scene.Grey(maxValue)}
	for i, b := range all {
		all[i] = bounds{valid.clamp(b.low.Scale(1 - margin)), valid.clamp(b.high.Scale(1 + margin))}
	}
	return all
}

func (p *point) eachTexel(visit func(texel int32)) {
	for _, read := range [2]*taps{&p.a, &p.b} {
		for _, texel := range read.index[:read.count] {
			visit(texel)
		}
	}
}

// reach returns how many texels a step may be spread over, beyond those that it lies on: about one at the density
// that was asked for.
func (j *joint) reach() int {
	a, b := j.sides[0].edge, j.sides[1].edge
	return int(1.3 * min(a.Size, b.Size) / max(a.spacing(), b.spacing()))
}
