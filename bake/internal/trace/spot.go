package trace

import (
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/internal/base/pool"
)

// This file traces from points that belong to no texel, for the spot check.

// PathTracers returns a tracer for each of the task's workers. They read no cache.
func (in *Integrator) PathTracers(t *pool.Task) []*Tracer { return in.newTracers(t, nil) }

// Sums add up the luminance of paths.
type Sums struct {
	Paths            int
	Direct, Gathered float64
	Squares          float64 // of each path's gathered light
	DirectVariance   float64 // of Direct
}

// AddPaths traces more paths from some points, which take turns.
func (t *Tracer) AddPaths(to *Sums, points []texel.Sample, paths int, seed uint32) {
	for ; paths > 0; paths -= surface.Batch {
		count := min(paths, surface.Batch)
		t.reseed(sample.Mix(seed)+uint32(to.Paths), count)
		t.pathTrace(points, count)
		direct := t.result.Light.Direct
		noise := float64(count) * float64(direct.Noise)
		to.Paths += count
		to.Direct += float64(count) * float64(direct.Mean.Luminance())
		to.DirectVariance += noise * noise
		for i := range count {
			var light float64
			for group := range t.Groups() {
				light += float64(t.seen.radiance[group][i].Luminance())
			}
			to.Gathered += light
			to.Squares += light * light
		}
	}
}

// RoughDirect returns the luminance of the direct light at a point, from a few rays. Points that are given one seed
// aim alike, so they differ by their shadows and hardly by noise.
func (t *Tracer) RoughDirect(point texel.Sample, seed uint32) float32 {
	const samples = 8
	t.reseed(seed, samples)
	t.result, t.single[0] = result{}, point
	t.lampLight(t.single[:], samples, false)
	t.sampleEmitters(t.single[:], samples/2, 0.5)
	return t.result.Light.Direct.Mean.Luminance()
}

func (t *Tracer) reseed(seed uint32, samples int) {
	t.sequence = sample.ForTexel(sample.Mix(seed), 0, 0, samples)
	t.random = t.sequence.Random()
}
