package trace

import (
	"kiln/bake/light"
	"kiln/scene"
)

// Estimate is a value of a texel with a draw of its own error.
type Estimate struct {
	Mean scene.RGB
	// Noise is half the difference between two halves of the samples. It is as likely to be of any size and hue as the
	// mean's error is.
	Noise scene.RGB
}

// Add returns the estimate of the sum of two independent estimates.
func (e Estimate) Add(o Estimate) Estimate { return Estimate{e.Mean.Add(o.Mean), e.Noise.Add(o.Noise)} }

// Sub returns the estimate of their difference.
func (e Estimate) Sub(o Estimate) Estimate { return Estimate{e.Mean.Sub(o.Mean), e.Noise.Sub(o.Noise)} }

// Scale returns the estimate of a multiple.
func (e Estimate) Scale(s float32) Estimate { return Estimate{e.Mean.Scale(s), e.Noise.Scale(s)} }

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

// moment sums light × direction, for red, green and blue.
type moment [3]scene.Vec3

func (m *moment) add(direction scene.Vec3, c scene.RGB) {
	m[0], m[1], m[2] = m[0].AddScaled(direction, c.R), m[1].AddScaled(direction, c.G), m[2].AddScaled(direction, c.B)
}

// weigh returns the sum of a measure of the light × direction under a gain, with x, y and z as red, green and blue.
func (m *moment) weigh(measure func(scene.RGB) float32, gain scene.RGB) scene.RGB {
	along := func(r, g, b float32) float32 { return measure(scene.RGB{R: r, G: g, B: b}.Mul(gain)) }
	return scene.RGB{
		R: along(m[0].X, m[1].X, m[2].X), G: along(m[0].Y, m[1].Y, m[2].Y), B: along(m[0].Z, m[1].Z, m[2].Z),
	}
}

// result is all that is found out about one texel.
type result struct {
	Samples int // the effort spent on it
	Light   splitLight
	Groups  [light.MaxLayers]splitLight // the parts of Light
	Towards [light.MaxLayers][2]moment  // of each group's direct light and its gathered, if directions are wanted

	AO   Estimate   // the share of the hemisphere with nothing near, in grey
	Sky  Estimate   // the share that is sky, in grey
	Bent scene.Vec3 // the mean of the directions to the sky, times that share
	Mask [4]float32 // how much of the light on each shadowmask channel arrives
}

// clearResult starts a result of some effort. It leaves the layers that are not in use, which are most of its size.
func (t *Tracer) clearResult(samples int) {
	r := &t.result
	r.Samples, r.Light, r.Mask = samples, splitLight{}, [4]float32{}
	r.AO, r.Sky, r.Bent = Estimate{}, Estimate{}, scene.Vec3{}
	clear(r.Groups[:t.lights.Groups])
	clear(r.Towards[:t.lights.Groups])
}

// evenHalves takes out of the gathered noise the share of the mean by which the first half was the larger.
func (r *result) evenHalves(groups int, excess float32) {
	even := func(e *Estimate) { e.Noise = e.Noise.AddScaled(e.Mean, -excess) }
	even(&r.Light.Gathered)
	even(&r.AO)
	even(&r.Sky)
	for group := range groups {
		even(&r.Groups[group].Gathered)
	}
}

// addDirect counts light from a light sample.
func (r *result) addDirect(group int, light Estimate) {
	r.Light.Direct = r.Light.Direct.Add(light)
	r.Groups[group].Direct = r.Groups[group].Direct.Add(light)
}
