package seam

import "kiln/scene"

// bounds are the least and the most that stitching may make of a texel.
type bounds struct{ low, high scene.RGB }

func between(a, b scene.RGB) bounds { return bounds{a, a}.with(bounds{b, b}) }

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

// findBounds holds each texel to the light that the two sides of the seam have close by, and to a few times its part
// in the step between them. Grids that do not line up agree best on light that hardly changes, so without this a
// shadow's edge would be drawn out into a streak, and the one texel of a ring round a pipe would darken the pipe.
func findBounds(points []point, texels []scene.RGB, maxValue float32) []bounds {
	const (
		margin    = 0.02
		maxSteps  = 5
		fullShare = 1.0 / 3 // of a read
		unnoticed = 0.15    // any texel may change by this much
	)
	all, moves, parts := make([]bounds, len(texels)), make([]bounds, len(texels)), make([]float32, len(texels))
	for i, c := range texels {
		all[i] = bounds{c, c}
	}
	for i := range points {
		p := &points[i]
		a, b := p.a.read(texels), p.b.read(texels)
		both := between(a, b)
		p.eachSide(func(read *taps, gives float32) {
			step := a.Sub(b).Scale(maxSteps * min(gives*gives, 1))
			move := between(step, step.Scale(-1))
			for k, texel := range read.index[:read.count] {
				all[texel], moves[texel] = all[texel].with(both), moves[texel].with(move)
				parts[texel] = max(parts[texel], min(read.share[k]/fullShare, 1))
			}
		})
	}
	spreadAlong(points, all)
	spreadAlong(points, moves)
	valid := bounds{high: scene.Grey(maxValue)}
	for i, c := range texels {
		allowed := bounds{c.AddScaled(moves[i].low, parts[i]), c.AddScaled(moves[i].high, parts[i])}
		allowed = allowed.with(bounds{c.Scale(1 - unnoticed), c.Scale(1 + unnoticed)})
		low, high := all[i].clamp(allowed.low), all[i].clamp(allowed.high)
		all[i] = bounds{valid.clamp(low.Scale(1 - margin)), valid.clamp(high.Scale(1 + margin))}
	}
	return all
}

// spreadAlong widens each texel's bounds to hold those that are within its points' reach.
func spreadAlong(points []point, all []bounds) {
	before := make([]bounds, len(all))
	for step, spreading := 0, true; spreading; step++ {
		copy(before, all)
		spreading = false
		for i := range points {
			if p := &points[i]; p.reach > step {
				around := before[p.a.index[0]]
				p.eachTexel(func(texel int32) { around = around.with(before[texel]) })
				p.eachTexel(func(texel int32) { all[texel] = all[texel].with(around) })
				spreading = spreading || p.reach > step+1
			}
		}
	}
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
	if lean := j.lean(); max(lean, -lean) > 0.5 { // the sliver takes it all
		return 0
	}
	return int(1.3 * min(a.Size, b.Size) / max(a.spacing(), b.spacing()))
}

// lean returns a point's, from how much surface each side has.
func (j *joint) lean() float32 {
	a, b := 1-j.sides[0].edge.Sliver, 1-j.sides[1].edge.Sliver
	return (b - a) / (a + b)
}
