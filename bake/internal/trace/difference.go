package trace

import (
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// This file traces for live light, which takes the difference between a world before an edit and after it. Both are
// traced with common random numbers, so a path that meets nothing of the edit cancels exactly (Rousselle, Jarosz and
// Novák, "Image-space Control Variates for Rendering", 2016).

// NoFace is the face of a sample that is known only by its point.
const NoFace = -1

// paired gives each path numbers of its own. With one stream for a batch, a path that took another way in one of the
// two worlds would change all those after it.
type paired struct {
	on           bool
	batch, depth uint32
}

// draw is what a path wants random numbers for.
type draw uint32

const (
	drawSun draw = iota
	drawLamp
	drawEmitter
	drawSky
	drawSurvival
	drawBounce
	drawSide
	drawsInBounce
)

func (t *Tracer) draw(slot uint8, purpose draw) (u, v float32) {
	if !t.paired.on {
		return t.random.Next(), t.random.Next()
	}
	path := sample.Mix(t.paired.batch + uint32(slot))
	first := sample.Mix(path + t.paired.depth*uint32(drawsInBounce) + uint32(purpose))
	return float32(first>>8) / (1 << 24), float32(sample.Mix(first)>>8) / (1 << 24)
}

// PairedTracers returns a tracer for each of the task's workers, whose paths depend only on their seeds and on what
// they meet.
func (in *Integrator) PairedTracers(t *pool.Task) []*Tracer {
	tracers := in.newTracers(t, nil)
	for _, tracer := range tracers {
		tracer.paired.on, tracer.emitterStride = true, 1
	}
	return tracers
}

// The MIS weights of both parts of the light are for this many light samples to each ray of the hemisphere.
const pairedMISRatio = 0.5

// Sharp sets each group's light from what casts sharp shadows: the lamps, and a sun in the sky's image. Every call
// aims alike, so points differ by their shadows and not by noise.
func (t *Tracer) Sharp(points []texel.Sample, groups []scene.RGB) {
	const samples = 8
	t.reseed(0, samples)
	t.clearResult(0)
	t.lampLight(points, samples, false)
	if t.skyIsSharp() {
		t.sampleSource(points, samples, pairedMISRatio, 0, t.hittable[len(t.hittable)-1])
	}
	for g := range groups {
		groups[g] = t.result.Groups[g].Direct.Mean
	}
}

func (t *Tracer) skyIsSharp() bool {
	return t.lights.Sky.Sampled() && t.lights.Sky.Sun != (scene.Vec3{})
}

// Smooth sets each group's share of the rest of the light: the sky, emissive surfaces and all that has bounced.
func (t *Tracer) Smooth(points []texel.Sample, paths int, seed uint32, groups []scene.RGB) {
	t.reseed(seed, paths)
	t.clearResult(0)
	t.paired.batch = sample.Mix(seed)
	sources := t.hittable
	if t.skyIsSharp() {
		sources = sources[:len(sources)-1]
	}
	for stream, pick := range sources {
		t.sampleSource(points, (paths+1)/2, pairedMISRatio, stream, pick)
	}
	t.gather(points, paths, t.options.Bounces, pairedMISRatio)
	for g := range groups {
		groups[g] = t.result.Groups[g].Total().Mean
	}
}

// Shadowmask returns how much of the light on each channel arrives at some points.
func (t *Tracer) Shadowmask(points []texel.Sample) [4]float32 {
	t.reseed(0, surface.Batch)
	t.shadowmask(points)
	return t.result.Mask
}
