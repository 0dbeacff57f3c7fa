package light

import "kiln/scene"

// MaxLayers is the most layers that a job may have: in each light group, a sun, the other suns, the sky and the lamps.
const MaxLayers = 4 * MaxGroups

// Layer is some of a light group's sources. They are traced white and at a nominal strength, apart from the rest.
// Light is linear in its sources, so their true colour and strength are a gain on the result.
type Layer struct {
	Group    int
	Daylight bool // whether it is of suns or the sky, rather than of lamps and emitters
	Gain     scene.RGB
}

// Layers are a job's, in order of their groups, with daylight first in each.
type Layers []Layer

// LuminanceGain returns how many times as bright the gain makes some of the layer's light. It carries over to what is
// known only in luminance, such as that light's variance.
func (l *Layer) LuminanceGain(traced scene.RGB) float32 {
	if luminance := traced.Luminance(); luminance > 0 {
		return traced.Scale(1 / max(luminance, 1e-30)).Mul(l.Gain).Luminance()
	}
	return l.Gain.Luminance()
}

// Mix returns the true light, given some of each layer's.
func (layers Layers) Mix(traced []scene.RGB) (sum scene.RGB) {
	for i := range layers {
		sum = sum.Add(traced[i].Mul(layers[i].Gain))
	}
	return sum
}

// Nominal returns the layers with gains that leave their light as it was traced.
func (layers Layers) Nominal() (nominal Layers) {
	for _, l := range layers {
		l.Gain = scene.Grey(1)
		nominal = append(nominal, l)
	}
	return nominal
}
