package trace

import (
	"math"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/scene"
)

// This file traces from points in the open, which have no surface and face every way.

func (t *Tracer) standAt(seed uint32, samples int) {
	t.LOD, t.sequence = surface.LOD{}, sample.ForTexel(seed, 0, 0, samples)
	t.random, t.paired.batch = t.sequence.Random(), seed
}

func (t *Tracer) launchFree(i int, origin, direction scene.Vec3) {
	t.seen.directions[i] = direction
	t.paths.points[i], t.paths.rays[i] = surface.Point{Origin: origin}, surface.Endless(origin, direction)
}

// Incoming sets out[i*Groups()+g] to one sample of group g's radiance along the i-th unit direction:
// the sky, emissive surfaces and bounced light. Lamps themselves cannot be seen.
func (t *Tracer) Incoming(origin scene.Vec3, directions []scene.Vec3, seed uint32, out []scene.RGB) {
	t.standAt(seed, len(directions))
	for first := 0; first < len(directions); first += surface.Batch {
		count := min(len(directions)-first, surface.Batch)
		for i := range count {
			t.launchFree(i, origin, directions[first+i])
		}
		t.tracePaths(count, t.options.Bounces, 0, &t.seen)
		for i := range count {
			for group := range t.Groups() {
				out[(first+i)*t.Groups()+group] = t.seen.radiance[group][i]
			}
		}
	}
}

// Arrival takes light from a direction: Σ light·f(direction) estimates ∫ radiance·f dω.
type Arrival func(direction scene.Vec3, light scene.RGB, group int)

// Probe hands all the baked light at a point to arrive. Mixed lights give only what they bounce, and
// it returns how much of each shadowmask channel's light gets there.
func (t *Tracer) Probe(origin scene.Vec3, samples int, seed uint32, arrive Arrival) (occlusion [4]float32) {
	t.standAt(seed, samples)
	sequence, lightSamples := t.sequence.Stream(gatherStream), (samples+1)/2
	for first := 0; first < samples; first += surface.Batch {
		count := min(samples-first, surface.Batch)
		for i := range count {
			u, v := sequence.At(first + i)
			t.launchFree(i, origin, sample.UniformCone(scene.Vec3{Y: 1}, 2, u, v))
		}
		t.tracePaths(count, t.options.Bounces, float32(lightSamples)/float32(samples), &t.seen)
		for group := range t.Groups() {
			for i, radiance := range t.seen.radiance[group][:count] {
				if radiance != (scene.RGB{}) {
					arrive(t.seen.directions[i], radiance.Scale(4*math.Pi/float32(samples)), group)
				}
			}
		}
	}
	for stream, pick := range t.hittable {
		weighted := func(p *surface.Point, u, v float32) light.Sample {
			s := pick(p, u, v)
			s.Light = s.Light.Scale(powerHeuristic(float32(lightSamples)*s.PDF, float32(samples)/(4*math.Pi)))
			return s
		}
		t.sampleFromPoint(origin, lightSamples, emitterStreams+stream, true, arrive, weighted)
	}
	return t.lampsAtPoint(origin, samples, arrive)
}

func (t *Tracer) lampsAtPoint(origin scene.Vec3, samples int, arrive Arrival) (occlusion [4]float32) {
	sampleLamp := func(lamp *light.Lamp, stream int, arrive Arrival, adjust func(scene.RGB) scene.RGB) {
		rays := 1
		if lamp.Soft() {
			rays = min(max(samples/8, 8), surface.Batch)
		}
		adjusted := func(_ *surface.Point, u, v float32) light.Sample {
			s := lamp.Sample(origin, u, v)
			s.Light = adjust(s.Light)
			return s
		}
		t.sampleFromPoint(origin, rays, lampStreams+stream, false, arrive, adjusted)
	}
	for _, choice := range t.cutter.Cut(t.lights, &light.Receiver{At: origin}, false, 32+samples/8, &t.random) {
		if lamp := &t.lights.Lamps[choice.Index]; lamp.Mode == scene.Baked && lamp.Reaches(origin, 0) {
			sampleLamp(lamp, choice.Index, arrive, func(c scene.RGB) scene.RGB { return c.Scale(choice.Weight) })
		}
	}
	occlusion = [4]float32{1, 1, 1, 1}
	for _, lamp := range t.lights.Masked {
		if seen := &occlusion[lamp.Channel-1]; lamp.Reaches(origin, 0) {
			*seen = 0
			add := func(_ scene.Vec3, share scene.RGB, _ int) { *seen = min(*seen+share.Luminance(), 1) }
			sampleLamp(lamp, 0, add, func(scene.RGB) scene.RGB { return scene.Grey(1) })
		}
	}
	return occlusion
}

func (t *Tracer) sampleFromPoint(origin scene.Vec3, rays, stream int, far bool, arrive Arrival, pick lightSampler) {
	from, sequence := &t.paths.points[0], t.sequence.Stream(uint32(stream))
	*from = surface.Point{Origin: origin}
	for i := range rays {
		u, v := sequence.At(i)
		if towards := pick(from, u, v); towards.Distance > 0 {
			t.shadows.queue(origin, &towards, towards.Light.Scale(1/float32(rays)), tag{})
		}
		if t.shadows.count < surface.Batch && i < rays-1 {
			continue
		}
		for k, share := range t.traceShadows(far) {
			if share != (scene.RGB{}) {
				arrive(t.shadows.rays[k].Direction, share, int(t.shadows.tags[k].group))
			}
		}
	}
}
