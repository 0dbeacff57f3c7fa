package trace

import (
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/internal/base/pool"
	"kiln/scene"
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

// LayeredSums are Sums that can be given any gains.
type LayeredSums struct {
	Paths            int
	direct, gathered []scene.RGB // by layer
	// These are of the luminances of each pair of layers, as Squares and DirectVariance are of their sum.
	products, directCovariances []float32
}

// NewSums returns some empty sums.
func NewSums(count, layers int) []LayeredSums {
	all, pairs := make([]LayeredSums, count), layers*layers
	colors, products := make([]scene.RGB, 2*layers*count), make([]float32, 2*pairs*count)
	for i := range all {
		c, p := colors[2*layers*i:], products[2*pairs*i:]
		all[i] = LayeredSums{0, c[:layers], c[layers : 2*layers], p[:pairs], p[pairs : 2*pairs]}
	}
	return all
}

// Set makes the sums equal to others.
func (s *LayeredSums) Set(to *LayeredSums) {
	s.Paths = to.Paths
	copy(s.direct, to.direct)
	copy(s.gathered, to.gathered)
	copy(s.products, to.products)
	copy(s.directCovariances, to.directCovariances)
}

// Mean returns the mean true light of the paths.
func (s *LayeredSums) Mean(layers light.Layers) float64 {
	return (float64(layers.Mix(s.direct).Luminance()) + float64(layers.Mix(s.gathered).Luminance())) / float64(s.Paths)
}

// Mix returns the sums of the true light.
func (s *LayeredSums) Mix(layers light.Layers) Sums {
	quadratic := func(products []float32, sums []scene.RGB) (sum float64) {
		for i, product := range products {
			a, b := i/len(layers), i%len(layers)
			sum += float64(product) * float64(layers[a].LuminanceGain(sums[a])) *
				float64(layers[b].LuminanceGain(sums[b]))
		}
		return max(sum, 0)
	}
	return Sums{
		s.Paths, float64(layers.Mix(s.direct).Luminance()), float64(layers.Mix(s.gathered).Luminance()),
		quadratic(s.products, s.gathered), quadratic(s.directCovariances, s.direct),
	}
}

// AddPaths traces more paths from some points, which take turns.
func (t *Tracer) AddPaths(s *LayeredSums, points []texel.Sample, paths int, seed uint32) {
	layers := t.Groups()
	for ; paths > 0; paths -= surface.Batch {
		count := min(paths, surface.Batch)
		t.reseed(sample.Mix(seed)+uint32(s.Paths), count)
		t.pathTrace(points, count)
		s.Paths += count
		for a := range layers {
			direct := t.result.Groups[a].Direct
			s.direct[a] = s.direct[a].AddScaled(direct.Mean, float32(count))
			for _, radiance := range t.seen.radiance[a][:count] {
				s.gathered[a] = s.gathered[a].Add(radiance)
			}
			for b := range layers {
				s.directCovariances[a*layers+b] += float32(count*count) * direct.Noise.Luminance() *
					t.result.Groups[b].Direct.Noise.Luminance()
				for i, radiance := range t.seen.radiance[a][:count] {
					s.products[a*layers+b] += radiance.Luminance() * t.seen.radiance[b][i].Luminance()
				}
			}
		}
	}
}

// RoughDirect appends each group's direct light at a point, from a few rays. Points that are given one seed
// aim alike, so they differ by their shadows and hardly by noise.
func (t *Tracer) RoughDirect(to []scene.RGB, point texel.Sample, seed uint32) []scene.RGB {
	const samples = 8
	t.reseed(seed, samples)
	t.clearResult(0)
	t.single[0] = point
	t.lampLight(t.single[:], samples, false)
	t.sampleEmitters(t.single[:], samples/2, 0.5)
	for group := range t.Groups() {
		to = append(to, t.result.Groups[group].Direct.Mean)
	}
	return to
}

func (t *Tracer) reseed(seed uint32, samples int) {
	t.sequence = sample.ForTexel(sample.Mix(seed), 0, 0, samples)
	t.random = t.sequence.Random()
}
