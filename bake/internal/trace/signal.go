package trace

import "kiln/bake/light"

// signal is a run of layers whose noise is judged together: a light group's daylight, or its lamps. In a shadow, the
// sun's layer has only bounced light, which would take many rays to be clean by itself. But the sky is there too, and
// their ratio varies little from scene to scene. That of lamps to daylight may be anything.
type signal struct{ from, to, group int }

const maxLightSignals = 2 * light.MaxGroups

func (in *Integrator) signals() (signals []signal) {
	for i := range in.Lights.Groups {
		s := signal{i, i + 1, i}
		if in.Layers != nil {
			s.group = in.Layers[i].Group
		}
		if last := len(signals) - 1; last >= 0 && signals[last].group == s.group && in.Layers[i].Daylight {
			signals[last].to++
		} else {
			signals = append(signals, s)
		}
	}
	return signals
}

// luminance returns what a ray has seen of the signal.
func (s *signal) luminance(v *rayResults, slot int) float32 {
	sum := v.radiance[s.from][slot]
	for group := s.from + 1; group < s.to; group++ {
		sum = sum.Add(v.radiance[group][slot])
	}
	return sum.Luminance()
}

// weights returns what a variance of each signal of light at a texel counts for. That is one over the square of its
// light, and half as much where both of a group's signals are present, since their sum is no noisier than they are.
func (c *cache) weights(index int) (weights [maxLightSignals]float32) {
	var present [light.MaxGroups]float32
	for i, s := range c.signals {
		level, lit := c.brightness(i, index)
		weights[i] = 1 / level / level
		present[s.group] += lit / level
	}
	for i, s := range c.signals {
		weights[i] /= max(present[s.group], 1)
	}
	return weights
}
