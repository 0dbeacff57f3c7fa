package trace

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/scene"
)

// shadows is a batch of shadow rays, with the light that each would let through.
type shadows struct {
	rays  [surface.Batch]bvh.Ray
	light [surface.Batch]scene.RGB
	tags  [surface.Batch]tag
	count int
}

// tag says where a shadow ray's light is to be counted.
type tag struct {
	sign        float32 // the half of the samples
	slot, group uint8
	route       surface.Route
}

// queue adds a shadow ray if it is worth casting. The batch must have room.
func (s *shadows) queue(origin scene.Vec3, towards *light.Sample, share scene.RGB, to tag) {
	if share != (scene.RGB{}) {
		to.group, to.route = uint8(towards.Group), towards.Route
		s.rays[s.count] = bvh.Ray{Origin: origin, Direction: towards.Direction, Far: towards.Distance}
		s.light[s.count], s.tags[s.count] = share, to
		s.count++
	}
}

// traceShadows casts the queued rays, and returns what each lets through.
func (t *Tracer) traceShadows(farField bool) []scene.RGB {
	s := &t.shadows
	passed := s.light[:s.count]
	s.count = 0
	if len(passed) > 0 {
		t.Transmittance(s.rays[:len(passed)], passed, farField)
	}
	if t.lights.HasDistant {
		t.KeepToRoutes(s.rays[:len(passed)], passed, func(i int) surface.Route { return s.tags[i].route })
	}
	return passed
}

// shadowmask finds how much of each channel's light arrives at the points. Lights on one channel do
// not overlap, and a channel that none reaches is unshadowed.
func (t *Tracer) shadowmask(points []texel.Sample) {
	t.result.Mask = [4]float32{1, 1, 1, 1}
	for _, lamp := range t.lights.Masked {
		if !lamp.Reaches(points[0].Origin, 0) {
			continue
		}
		rays, sequence := len(points), t.sequence.Stream(lampStreams)
		if lamp.Soft() {
			rays = min(max(t.options.Samples, 2*texel.MaxSamples), surface.Batch)
		}
		var offered, arrived float32
		for i := range rays {
			point := &points[i%len(points)]
			u, v := sequence.At(i)
			towards := lamp.Sample(point.Origin, u, v)
			// Rays count as they would in a bake. Outside a cone they all count alike, so that its edge is no shadow.
			towards.Light = towards.Light.Add(scene.Grey(1e-12))
			t.queueShadowRay(point, &towards, 1, 0)
		}
		for _, share := range t.shadows.light[:t.shadows.count] {
			offered += share.Luminance()
		}
		for _, share := range t.traceShadows(false) {
			arrived += share.Luminance()
		}
		t.result.Mask[lamp.Channel-1] = min(arrived/max(offered, 1e-30), 1)
	}
}
