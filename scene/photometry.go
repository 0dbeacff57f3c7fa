package scene

import "math"

// Rating is what settings say of a light in a lamp maker's terms. Loading turns it into the light's other fields.
type Rating struct {
	IES, Cookie string  // files, absolute or from the project's folder
	Kelvin      float32 // 0 is no tint
	Lumens      float32 // replaces the intensity, unless it is 0
	AsMeasured  bool    // the profile's own peak replaces the intensity
}

// Flux returns the lumens that a light other than a sun gives for each unit of its intensity.
func (l *Light) Flux() float32 {
	switch {
	case l.Type == Area && l.Shape == Tube:
		return math.Pi * math.Pi * l.EmittingArea()
	case l.Type == Area:
		return math.Pi * l.EmittingArea()
	case l.Type == Point && l.Profile == nil:
		return 4 * math.Pi
	}
	widest, cone := math.Pi, func(float64) float64 { return 1 }
	if l.Type == Spot {
		inner, outer := math.Cos(float64(l.InnerCone)), math.Cos(float64(l.OuterCone))
		widest, cone = float64(l.OuterCone), func(polar float64) float64 {
			fade := min((math.Cos(polar)-outer)/max(inner-outer, 0.001), 1)
			return fade * fade
		}
	}
	rings := &Profile{Polar: []float32{0, math.Pi}, Azimuth: []float32{0, 2 * math.Pi}, Values: []float32{1, 1, 1, 1}}
	if l.Profile != nil {
		rings = l.Profile.rings()
	}
	const steps = 1440
	var sum float64
	for i := range steps {
		polar := (float64(i) + 0.5) / steps * widest
		sum += float64(rings.At(float32(polar), 0)) * cone(polar) * math.Sin(polar)
	}
	return float32(2 * math.Pi * sum * widest / steps)
}

// Tinted returns the light with its temperature in its colour.
func (l Light) Tinted() Light {
	if l.Rating.Kelvin > 0 {
		l.Color, l.Rating.Kelvin = l.Color.Mul(blackBody(l.Rating.Kelvin)), 0
	}
	return l
}

// blackBody returns the linear Rec. 709 colour, of luminance 1, of a black body from 1,000 to 15,000 K (Krystek, "An
// Algorithm to Calculate Correlated Colour Temperature", 1985).
func blackBody(kelvin float32) RGB {
	t := float64(kelvin)
	u := (0.860117757 + 1.54118254e-4*t + 1.28641212e-7*t*t) / (1 + 8.42420235e-4*t + 7.08145163e-7*t*t)
	v := (0.317398726 + 4.22806245e-5*t + 4.20481691e-8*t*t) / (1 - 2.89741816e-5*t + 1.61456053e-7*t*t)
	x, z := 1.5*u/v, (4-u-10*v)/(2*v) // of CIE XYZ
	c := RGB{
		R: float32(3.2406*x - 1.5372 - 0.4986*z),
		G: float32(-0.9689*x + 1.8758 + 0.0415*z),
		B: float32(max(0.0557*x-0.2040+1.0570*z, 0)),
	}
	return c.Scale(1 / c.Luminance())
}
