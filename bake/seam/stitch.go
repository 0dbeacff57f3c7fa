package seam

import (
	"slices"

	"kiln/internal/base/pool"
	"kiln/scene"
)

const (
	// A step below this is left alone. Half floats alone make steps of up to a thousandth.
	closeEnough = 0.0015
	// Where two grids do not line up, they can agree exactly only by flattening the light along the
	// seam. So a step that the first rounds leave open is closed no further than this.
	closeEnoughLater = 0.005
	// Light that is stitched in another Space is about to be rounded to bytes, which makes steps as large as this.
	closeEnoughEncoded = 0.01

	firstRounds, rounds, lastRounds = 6, 280, 24
	// An open point is closed to this share of the limit.
	closeTo = 0.7
	// A round looks at every point once, and this many times at those that are open.
	sweepsInRound = 4
)

// point is one place where two bilinear reads must agree. Its taps index the texels of its batch.
type point struct {
	a, b         taps
	moveA, moveB [4]float32 // how much of the step each texel takes up
	floor        float32
	slack        float32 // the step that may stay
	reach        int
	lean         float32 // toward 1 as a is the less surface and should give way, and toward −1 as b is
}

// Stitch sets the chunk's own Shipped texels to the least change from Raw, in squares weighted
// by darkness, that makes joining edges agree.
//
// It projects onto one point's constraint at a time (Kaczmarz's method), in an order that does not
// depend on whose stitch this is. A texel's result then depends only on what is near it, so two chunks
// that each stitch with the other's set reach the same values along their border.
func (js *Joints) Stitch(t *pool.Task) {
	own, sets := js.own, js.sets
	reads := pool.Collect(t, len(js.joints), jointsInTile, func(_ *pool.Task, from, to int) []constraint {
		count := 0
		for i := from; i < to; i++ {
			count += js.joints[i].points()
		}
		reads := make([]constraint, 0, count)
		for _, j := range js.joints[from:to] {
			c := constraint{reach: j.reach(), lean: j.lean()}
			c.sets = [2]int{slices.Index(sets, j.sides[0].set), slices.Index(sets, j.sides[1].set)}
			j.each(func(_ float32, a, b taps) {
				c.taps = [2]taps{a, b}
				reads = append(reads, c)
			})
		}
		return reads
	})
	system := newSystem(sets, reads)
	grouped := slices.ContainsFunc(own.Layers, func(l Layer) bool { return l.Kind == scene.GroupMap })
	t.For(len(own.Layers), 1, func(t *pool.Task, i, _ int) {
		if l := &own.Layers[i]; l.Kind != "" || !grouped { // with groups, the colour is their sum
			l.Shipped = system.solve(t, l)
		}
	})
}

// stitch moves the texels of a layer that are not fixed, so that the points close.
func stitch(points []point, texels []scene.RGB, fixed []bool, layer *Layer) {
	soft := compliance(points, texels)
	if layer.light != nil {
		soft = complianceIn(layer.light, points, texels)
	}
	for i := range soft {
		if fixed[i] {
			soft[i] = 0
		}
	}
	points = slices.DeleteFunc(points, func(p point) bool { return p.stiffness(soft) == 0 })
	for i := range points {
		points[i].share(soft)
	}
	relax(points, texels, layer)
}

// compliance returns how readily each texel changes: the brightness along the seam there. With equal
// compliance, light would spill into shadows; with its square, shadows would spill into the light.
// Both sides of a point get the same, so that they meet in the middle and no light is lost.
func compliance(points []point, texels []scene.RGB) []float32 {
	soft, shares := make([]float32, len(texels)), make([]float32, len(texels))
	for i := range points {
		p := &points[i]
		p.spread(max(p.a.read(texels).Add(p.b.read(texels)).Luminance()/2, p.floor, 1e-12), soft, shares)
	}
	return meanOf(soft, shares)
}

// spread adds a value to the sums of the texels that the point reads, by their shares.
func (p *point) spread(value float32, sums, shares []float32) {
	p.eachSide(func(read *taps, gives float32) {
		for k := range read.count {
			sums[read.index[k]] += gives * value * read.share[k]
			shares[read.index[k]] += read.share[k]
		}
	})
}

// eachSide visits the two reads, with how much each gives way. That is 1 for both unless one is a sliver.
func (p *point) eachSide(visit func(read *taps, gives float32)) {
	visit(&p.a, 1+p.lean)
	visit(&p.b, 1-p.lean)
}

func meanOf(sums, shares []float32) []float32 {
	for i, share := range shares {
		if share > 0 {
			sums[i] /= share
		}
	}
	return sums
}

// stiffness returns the squared length of the point's constraint, in which a texel that both sides
// read counts only by the difference of its shares.
func (p *point) stiffness(soft []float32) (sum float32) {
	for k := range p.a.count {
		sum += soft[p.a.index[k]] * p.a.share[k] * p.a.share[k]
		for l := range p.b.count {
			if p.a.index[k] == p.b.index[l] {
				sum -= 2 * soft[p.a.index[k]] * p.a.share[k] * p.b.share[l]
			}
		}
	}
	for k := range p.b.count {
		sum += soft[p.b.index[k]] * p.b.share[k] * p.b.share[k]
	}
	if sum < 1e-3*(soft[p.a.index[0]]+soft[p.b.index[0]]) {
		return 0
	}
	return sum
}

func (p *point) share(soft []float32) {
	scale := 1 / p.stiffness(soft)
	for k := range p.a.count {
		p.moveA[k] = -scale * soft[p.a.index[k]] * p.a.share[k]
	}
	for k := range p.b.count {
		p.moveB[k] = scale * soft[p.b.index[k]] * p.b.share[k]
		// A texel that both sides read moves once, or clamping between two large moves would not cancel.
		if shared := slices.Index(p.a.index[:p.a.count], p.b.index[k]); shared >= 0 {
			p.moveA[shared], p.moveB[k] = p.moveA[shared]+p.moveB[k], 0
		}
	}
}

// relax closes the points. Projection alone crawls where grids nearly line up, so the middle rounds
// carry on in the direction of the last one, for as long as a texel still has an open point.
func relax(points []point, texels []scene.RGB, layer *Layer) {
	limits := findBounds(points, texels, layer.maxValue())
	before, work := slices.Clone(texels), newWorklist(points, len(texels))
	var open []*point
	for round := range int16(rounds) {
		limit := float32(closeEnoughLater)
		if layer.light != nil {
			limit = closeEnoughEncoded
		} else if round < firstRounds {
			limit = closeEnough
		}
		open = open[:0]
		for i, due := range work.due {
			if due < round {
				continue
			}
			if p := &points[i]; p.close(texels, limits, limit, layer.light) {
				open = append(open, p)
				work.move(&p.a, round)
				work.move(&p.b, round)
			}
		}
		if len(open) == 0 {
			return
		}
		for range sweepsInRound - 1 {
			for _, p := range slices.Backward(open) {
				p.close(texels, limits, limit, layer.light)
			}
		}
		momentum := float32(round) / float32(round+3)
		for i, until := range work.moving {
			if until < round {
				continue
			}
			now := texels[i]
			if until > round && round >= firstRounds && round < rounds-lastRounds {
				texels[i] = limits[i].clamp(now.AddScaled(now.Sub(before[i]), momentum))
			}
			before[i] = now
		}
	}
}

// close moves the point's texels into agreement, and reports whether they differed by more than a limit.
func (p *point) close(texels []scene.RGB, limits []bounds, limit float32, light func(scene.RGB) scene.RGB) bool {
	a, b := p.a.read(texels), p.b.read(texels)
	apart := a.Sub(b)
	if light != nil {
		a, b = light(a), light(b)
	}
	step := a.Sub(b)
	limit += p.slack
	allowed := limit * p.floor
	if level := (a.Luminance() + b.Luminance()) / 2; level > p.floor {
		allowed = limit * level
	}
	allowed *= allowed
	if step.R*step.R <= allowed && step.G*step.G <= allowed && step.B*step.B <= allowed {
		return false
	}
	// Closing it further than is needed would flatten the light along the seam.
	kept := p.slack
	if light == nil {
		kept = closeTo * limit
	}
	apart = apart.Scale(1 - kept/relativeError(a, b, p.floor))
	p.a.move(texels, apart, &p.moveA, limits)
	p.b.move(texels, apart, &p.moveB, limits)
	return true
}

func (t *taps) move(texels []scene.RGB, step scene.RGB, shares *[4]float32, limits []bounds) {
	for k, texel := range t.index[:t.count] {
		texels[texel] = limits[texel].clamp(texels[texel].AddScaled(step, shares[k]))
	}
}
