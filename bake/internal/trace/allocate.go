package trace

import (
	"kiln/bake/internal/sample"
)

const (
	// A texel takes its pass's rays if its strata deviate by this share of its light on average,
	usualDeviation = 0.7
	// and never more than this many times as much.
	maxEffort = 3
	// The pilots miss what is small, so every stratum is given this share of the mean variance.
	unseenShare = 0.15
	// Points that are spread evenly within a stratum are worth about this many independent ones each.
	evenness = 3
)

// allocate shares out a member's rays among the strata, in pairs, in proportion to their deviations
// (Neyman allocation: "On the Two Different Aspects of the Representative Method", 1934).
func (t *Tracer) allocate(m *member, counts []int) {
	b := &t.block
	var room [maxStrata]float32
	deviations, sum := room[:len(counts)], float32(0)
	t.expectNoise(m, deviations)
	for stratum, variance := range deviations {
		deviations[stratum] = sample.Sqrt(variance)
		sum += deviations[stratum]
	}
	mean := sum / float32(len(counts))
	total := b.rays * effortFor(&t.cache.texels[m.index]) * min(mean/usualDeviation, maxEffort)
	if b.noise > 0 {
		total = min(total, mean*mean/(evenness*b.noise*b.noise))
	}
	for stratum, deviation := range deviations {
		counts[stratum] = 2
		if pairs := total*deviation/sum/2 + 0.5; pairs >= 2 { // not so if there is no light, and it is NaN
			counts[stratum] = 2 * int(min(pairs, sample.NetPoints/2))
		}
	}
}

// expectNoise finds the variance of one of a member's rays in each stratum, over the square of its light.
func (t *Tracer) expectNoise(m *member, variances []float32) {
	b, c := &t.block, t.cache
	each := 1 / float32(len(b.members))
	weights := c.weights(m.index)
	for signal := range b.signals {
		weight, gathered := float32(1), float32(0.25)
		if signal < len(c.signals) {
			weight, gathered = weights[signal], m.gathered[signal]
		}
		// A usual amount of noise stands in for the member's own pilots.
		own := 0.3 * gathered * gathered
		for stratum := range variances {
			others := max(b.variances[signal][stratum]-m.variances[signal][stratum], 0)
			variances[stratum] += (others + own) * each * weight
		}
	}
	var mean float32
	for _, variance := range variances {
		mean += variance / float32(len(variances))
	}
	for stratum := range variances {
		variances[stratum] += unseenShare * mean
	}
	b.addHotSpots(m, weights[:], variances)
}
