package trace

import "kiln/scene"

// This file has the skies of other scenarios. A ray that leaves the world sees them all, each in its own layer.

// addOtherSkies adds their light to a path whose ray has met nothing.
func (t *Tracer) addOtherSkies(path int, weight scene.RGB, misRatio float32) {
	p := &t.paths
	for _, sky := range t.lights.OtherSkies {
		radiance, density := sky.Eval(p.rays[path].Direction)
		if density > 0 {
			radiance = radiance.Scale(powerHeuristic(p.pdf(path), misRatio*density))
		}
		p.into.add(sky.Layer, p.slots[path], weight.Mul(radiance))
	}
}

// otherSkySamplers returns one for each of them that has bright parts.
func (t *Tracer) otherSkySamplers() (samplers []lightSampler) {
	for _, sky := range t.lights.OtherSkies {
		if sky.Sampled() {
			samplers = append(samplers, sky.SampleFrom)
		}
	}
	return samplers
}
