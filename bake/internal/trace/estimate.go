package trace

import (
	"kiln/bake/light"
	"kiln/scene"
)

// Estimate is a value of a texel with a draw of its own error.
type Estimate struct {
	Mean scene.RGB
	// Noise is half the difference in luminance between two halves of the samples. It is as likely
	// to be of any size as the mean's error is.
	Noise float32
}

// Add returns the estimate of the sum of two independent estimates.
func (e Estimate) Add(o Estimate) Estimate { return Estimate{e.Mean.Add(o.Mean), e.Noise + o.Noise} }

func (e Estimate) scale(s float32) Estimate { return Estimate{e.Mean.Scale(s), e.Noise * s} }

// half returns the sign of the i-th of count samples, 1 or −1, where the halves take turns in runs.
// Those left over are in neither, or even light would seem noisy. A run of 0 is a lone sample, which is all noise.
func half(i, run, count int) float32 {
	switch {
	case run == 0:
		return 1
	case i >= count-count%(2*run):
		return 0
	default:
		return float32(1 - 2*(i/run%2))
	}
}

// splitLight is a texel's light in two parts that are filtered apart: sharp shadows are in one, and most
// of the noise is in the other.
type splitLight struct {
	Direct   Estimate // found by sampling lights
	Gathered Estimate // found by sampling the hemisphere: the sky and bounced light
}

// Total returns the sum of the parts.
func (l *splitLight) Total() Estimate { return l.Direct.Add(l.Gathered) }

// result is all that is found out about one texel.
type result struct {
	Samples int // the effort spent on it
	Light   splitLight
	Groups  [light.MaxGroups]splitLight // the parts of Light, if the world has groups
	// Towards sums luminance × direction over the direct light, and over the gathered.
	Towards [2]scene.Vec3

	AO   Estimate   // the share of the hemisphere with nothing near, in grey
	Sky  Estimate   // the share that is sky, in grey
	Bent scene.Vec3 // the mean of the directions to the sky, times that share
	Mask [4]float32 // how much of the light on each shadowmask channel arrives
}

// evenHalves takes out of the gathered noise the share of the mean by which the first half was the larger.
func (r *result) evenHalves(excess float32) {
	even := func(e *Estimate) { e.Noise -= excess * e.Mean.Luminance() }
	even(&r.Light.Gathered)
	even(&r.AO)
	even(&r.Sky)
	for group := range r.Groups {
		even(&r.Groups[group].Gathered)
	}
}

// addDirect counts light from a light sample. Towards is its luminance × direction.
func (r *result) addDirect(group int, light Estimate, towards scene.Vec3) {
	r.Light.Direct = r.Light.Direct.Add(light)
	r.Groups[group].Direct = r.Groups[group].Direct.Add(light)
	r.Towards[0] = r.Towards[0].Add(towards)
}
