package scene

// MaxScenarios is the most scenarios that a world may have.
const MaxScenarios = 8

// Strength is a light's colour and intensity in one scenario. It is zero where the light is off.
type Strength struct {
	Color     RGB
	Intensity float32
}

// Shares say how much of a source shines in each scenario. They are all zero in a world that has none.
type Shares [MaxScenarios]RGB

// SharesOf returns each of some colours as a share of the most that any has of each channel, and that peak.
func SharesOf(colors []RGB) (shares Shares, peak RGB) {
	for _, c := range colors {
		peak = RGB{max(peak.R, c.R), max(peak.G, c.G), max(peak.B, c.B)}
	}
	for i, c := range colors {
		// A channel that never shines follows the strongest, so that lamps of any hue have the same shares.
		share := func(own, most float32) float32 {
			if most > 0 {
				return own / most
			}
			return c.Peak() / max(peak.Peak(), 1e-30)
		}
		shares[i] = RGB{share(c.R, peak.R), share(c.G, peak.G), share(c.B, peak.B)}
	}
	return shares, peak
}

func (l *Light) scenarios() (shares Shares, peak Strength) {
	colors := make([]RGB, len(l.Strengths))
	for _, s := range l.Strengths {
		peak.Intensity = max(peak.Intensity, s.Intensity)
	}
	for i, s := range l.Strengths {
		colors[i] = s.Color.Scale(s.Intensity / max(peak.Intensity, 1e-30))
	}
	shares, peak.Color = SharesOf(colors)
	return shares, peak
}

// Shares returns how much of the light shines in each scenario.
func (l *Light) Shares() Shares {
	shares, _ := l.scenarios()
	return shares
}

// WithStrengths returns the light with a strength for each scenario. Its own is then their peak.
func (l Light) WithStrengths(strengths []Strength) Light {
	l.Strengths = strengths
	_, peak := l.scenarios()
	l.Color, l.Intensity = peak.Color, peak.Intensity
	return l
}

// In returns the light as one scenario has it, and whether it is on there.
func (l Light) In(scenario int) (Light, bool) {
	if l.Strengths == nil {
		return l, true
	}
	_, peak := l.scenarios()
	own := l.Strengths[scenario]
	// A prefab's copy may have scaled it.
	l.Color, l.Intensity, l.Strengths = own.Color, own.Intensity*(l.Intensity/max(peak.Intensity, 1e-30)), nil
	return l, own != Strength{}
}

// LightsIn returns the lights that are on in one scenario, as that has them.
func LightsIn(scenario int, lights []Light) (on []Light) {
	for _, l := range lights {
		if l, ok := l.In(scenario); ok {
			on = append(on, l)
		}
	}
	return on
}
