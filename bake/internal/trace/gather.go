package trace

import (
	"math"

	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/scene"
)

// rayResults are what a batch of rays has seen, by slot.
type rayResults struct {
	directions [surface.Batch]scene.Vec3
	distances  [surface.Batch]float32
	radiance   [light.MaxLayers][surface.Batch]scene.RGB // the radiance of each light group
}

func (v *rayResults) add(group int, slot uint8, radiance scene.RGB) {
	v.radiance[group][slot] = v.radiance[group][slot].Add(radiance)
}

// copyFrom takes what the rays in some slots of another batch have seen, into its first slots.
func (v *rayResults) copyFrom(other *rayResults, groups, from, to int) {
	copy(v.directions[:], other.directions[from:to])
	copy(v.distances[:], other.distances[from:to])
	for group := range groups {
		copy(v.radiance[group][:], other.radiance[group][from:to])
	}
}

// rayWeights say, by slot, how much each ray counts: above zero in the first half of its run, and below
// in the second, since the difference between the halves is the draw of noise.
type rayWeights [surface.Batch]float32

// fill sets, from a slot on, the shares of some rays of a run of count.
func (s *rayWeights) fill(slot, from, to, count int, each float32) {
	for i := from; i < to; i++ {
		s[slot+i-from] = each
		if 2*i >= count {
			s[slot+i-from] = -each
		}
	}
}

// gather adds the light that cosine-weighted rays from the points find. misRatio is the number of light samples of
// each kind for each of these rays.
func (t *Tracer) gather(points []texel.Sample, rays, bounces int, misRatio float32) {
	sequence := t.sequence.Stream(gatherStream)
	t.frames.set(points[:min(len(points), rays)], 0)
	for first := 0; first < rays; first += surface.Batch {
		count := min(rays-first, surface.Batch)
		for i := range count {
			t.paths.samples2D[i].X, t.paths.samples2D[i].Y = sequence.At(first + i)
		}
		t.aim(&t.frames, 0, count)
		t.tracePaths(count, bounces, misRatio, &t.seen)
		t.rayWeights.fill(0, first, first+count, rays, 1/float32(rays))
		t.accumulate(&t.seen, 0, t.rayWeights[:count])
	}
	if rays > 1 && rays%2 == 1 {
		t.result.evenHalves(t.lights.Groups, 1/float32(rays))
	}
}

// accumulate counts what some rays have seen in the result, from a slot on, each for its share.
func (t *Tracer) accumulate(v *rayResults, first int, weights []float32) {
	r, count := &t.result, len(weights)
	directions, distances := v.directions[first:][:count], v.distances[first:][:count]
	for group := range t.lights.Groups {
		var sum, signed scene.RGB
		radiances := v.radiance[group][first:][:count]
		for i, radiance := range radiances {
			sum, signed = sum.AddScaled(radiance, abs(weights[i])), signed.AddScaled(radiance, weights[i])
		}
		seen := Estimate{sum, signed}
		r.Light.Gathered, r.Groups[group].Gathered = r.Light.Gathered.Add(seen), r.Groups[group].Gathered.Add(seen)
		for i := 0; t.options.Directional() && i < count; i++ {
			r.Towards[group][1].add(directions[i], radiances[i].Scale(abs(weights[i])))
		}
	}
	for i := 0; t.options.occlusion() && i < count; i++ {
		one := Estimate{scene.Grey(abs(weights[i])), scene.Grey(weights[i])}
		if distances[i] > t.options.aoDistance {
			r.AO = r.AO.Add(one)
		}
		if distances[i] == surface.MaxDistance {
			r.Sky, r.Bent = r.Sky.Add(one), r.Bent.AddScaled(directions[i], one.Mean.G)
		}
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
