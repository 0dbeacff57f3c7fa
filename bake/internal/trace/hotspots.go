package trace

import (
	"cmp"
	"math"
	"slices"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// This file finds what is too small and bright for a block's own pilots to come upon: a window, a patch
// of sun, the wall behind a torch. A pass's rays find it from somewhere, and then every block knows.
// Hot spots only say where to send more rays, so a wrong one costs time and adds no error.

const (
	maxHotSpots = 512 // in a job
	maxVisible  = 12  // by a block
	minContrast = 8   // times the luminance of a texel that sees it
	hotSpotSide = 3   // in such texels
)

// brightest is the brightest thing that a texel saw of a signal in a pass.
type brightest struct {
	at        scene.Vec3
	luminance float32
	square    float32 // its part in the mean of the squared luminance over the hemisphere
}

// trackBrightest keeps the brightest of what some rays have seen, if it beats the brightest so far.
func (t *Tracer) trackBrightest(v *rayResults, first int, weights []float32, from scene.Vec3) {
	for signal := range t.cache.signals {
		g := &t.brightest[signal]
		for i, weight := range weights {
			luminance := t.cache.signals[signal].luminance(v, first+i)
			if luminance > 2*g.luminance {
				depth := depthOf(v.distances[first:][:len(weights)], i)
				*g = brightest{at: from.AddScaled(v.directions[first+i], depth), luminance: luminance}
			}
			if 2*luminance >= g.luminance {
				g.square += abs(weight) * luminance * luminance
			}
		}
	}
}

// depthOf returns how far one of a texel's rays went. One that found the sky is taken to have gone through a hole in
// what a ray beside it hit.
func depthOf(distances []float32, ray int) float32 {
	const horizon = 1e4
	for step := range 8 {
		if beside := ray ^ step; beside < len(distances) && distances[beside] < horizon {
			return distances[beside]
		}
	}
	return horizon
}

// hotSpot is a small place that is far brighter than the texels that see it.
type hotSpot struct {
	at        scene.Vec3
	signal    int
	radius    float32
	luminance float32
	square    float32 // the integral of its squared luminance over its area
	contrast  float32 // the same, over the squared luminance of those texels
}

// findHotSpots gathers the brightest rays into cells of space. All texels together see as much of a spot as it
// sees of them, so their areas times their rays' shares add up to its area.
func (c *cache) findHotSpots() {
	c.hotSpots = c.hotSpots[:0]
	for signal := range c.signals {
		c.addHotSpotsOf(signal)
	}
	slices.SortStableFunc(c.hotSpots, func(a, b hotSpot) int { return cmp.Compare(b.contrast, a.contrast) })
	c.hotSpots = c.hotSpots[:min(len(c.hotSpots), maxHotSpots)]
}

func (c *cache) addHotSpotsOf(signal int) {
	found := map[[3]int32]int{}
	for i, g := range c.brightest[signal] {
		level, _ := c.brightness(signal, i)
		if !(g.luminance > minContrast*level) {
			continue
		}
		size := c.targets[c.texels[i].Target].Size
		side, square := hotSpotSide*size, g.square*c.texels[i].Area*size*size
		var cell [3]int32
		for axis, x := range [3]float32{g.at.X, g.at.Y, g.at.Z} {
			cell[axis] = int32(math.Floor(float64(x / side)))
		}
		index, known := found[cell]
		if !known {
			index = len(c.hotSpots)
			found[cell] = index
			c.hotSpots = append(c.hotSpots, hotSpot{signal: signal, radius: side / 2})
		}
		if s := &c.hotSpots[index]; square > 0 {
			s.square, s.contrast = s.square+square, s.contrast+square/level/level
			s.luminance += (g.luminance - s.luminance) * (square / s.square)
			s.at = s.at.AddScaled(g.at.Sub(s.at), square/s.square)
		}
	}
}

// squareAt returns the spot's part in the mean of the squared luminance that a point sees, if it is in sight.
func (s *hotSpot) squareAt(p *surface.Point) float32 {
	to := s.at.Sub(p.Origin)
	squared := to.Dot(to) + s.radius*s.radius
	return s.square * (to.Dot(p.Normal) + s.radius/4) / (math.Pi * squared * sample.Sqrt(squared))
}

// credible returns how much of a spot's squareAt to believe, where some light has been gathered. A spot is no exact
// place, so it may seem to be in sight from just behind a wall. But what sees it also sees what it lights, if the last
// pass had bounces enough.
func (b *block) credible(s *hotSpot, square, gathered float32) float32 {
	const leastBounced = 0.2
	if bounced := leastBounced * square / s.luminance; b.bounces > 2 && gathered < bounced {
		return square * gathered / bounced
	}
	return square
}

// findVisibleHotSpots lists the spots that add the most noise to a block, of those that its middle texel can see.
func (t *Tracer) findVisibleHotSpots() {
	b, c := &t.block, t.cache
	middle := b.members[len(b.members)/2].index
	from, weights := &c.texels[middle].Point, c.weights(middle)
	var best [2 * maxVisible]struct {
		*hotSpot
		square float32
	}
	count, least := 0, float32(0.1)
	for i := range c.hotSpots {
		s := &c.hotSpots[i]
		if to := s.at.Sub(from.Origin); s.square*weights[s.signal] < 3*least*to.Dot(to) { // squareAt is less
			continue
		}
		square := b.credible(s, s.squareAt(from), b.gathered[s.signal]) * weights[s.signal]
		if !(square > least) {
			continue
		}
		place := min(count, len(best)-1)
		for count = place + 1; place > 0 && best[place-1].square < square; place-- {
			best[place] = best[place-1]
		}
		best[place].hotSpot, best[place].square = s, square
		if count == len(best) {
			least = best[count-1].square
		}
	}
	b.visible = b.visibleRoom[:0]
	if count == 0 {
		return
	}
	rays := t.shadows.rays[:count]
	for i := range rays {
		// A spot is no exact place, so the ray stops well short of it.
		rays[i] = surface.Segment(from.Origin, best[i].at)
		rays[i].Far = max(0.8-2*best[i].radius/rays[i].Direction.Len(), 0)
	}
	for i, blocked := range t.Blocked(rays) {
		if !blocked && len(b.visible) < maxVisible {
			b.visible = append(b.visible, best[i].hotSpot)
		}
	}
}

// addHotSpots adds the noise of the visible spots to the strata that they lie in, as a member sees them.
func (b *block) addHotSpots(m *member, weights, variances []float32) {
	from, side := &m.frames.all[0], float32(b.side)
	for _, s := range b.visible {
		square := b.credible(s, s.squareAt(&from.Point), m.gathered[s.signal])
		if !(square > 0) {
			continue
		}
		to := s.at.Sub(from.Origin)
		distance := max(to.Len(), s.radius)
		u, v := sample.InvertConcentricDisc(to.Dot(from.tangent)/distance, to.Dot(from.bitangent)/distance)
		reach := s.radius / distance / 2
		cell := func(x float32) int { return min(max(int(x*side), 0), b.side-1) }
		left, right, top, bottom := cell(u-reach), cell(u+reach), cell(v-reach), cell(v+reach)
		each := square * weights[s.signal] * float32(len(variances)) / float32((right-left+1)*(bottom-top+1))
		for y := top; y <= bottom; y++ {
			for x := left; x <= right; x++ {
				variances[y*b.side+x] += each
			}
		}
	}
}
