package render

import (
	"image/color"
	"math"

	"kiln/scene"
)

// heatStops rise steadily in lightness, so their order holds without the sense of hue.
var heatStops = [...]color.RGBA{
	{38, 58, 140, 255}, {112, 62, 168, 255}, {196, 78, 130, 255}, {246, 142, 62, 255}, {252, 236, 110, 255},
}

// Heat returns a colour from deep blue at 0 to pale yellow at 1.
func Heat(t float64) color.RGBA {
	if !(t > 0) {
		return heatStops[0]
	}
	t = min(t, 1) * float64(len(heatStops)-1)
	i := min(int(t), len(heatStops)-2)
	return mix(heatStops[i], heatStops[i+1], t-float64(i))
}

func mix(a, b color.RGBA, t float64) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*t + 0.5) }
	return color.RGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), channel(a.A, b.A)}
}

// Swatch returns the hue of a light, as bright as a screen can show it.
func Swatch(light scene.RGB) color.RGBA { return encode(light.Scale(1 / light.Peak())) }

// swatch returns a colour that differs much from those of nearby numbers.
func swatch(n uint32) scene.RGB {
	const goldenTurn = 0x9E3779B9
	hue := float32(n*goldenTurn) * (6.0 / (1 << 32))
	channel := func(centre float32) float32 {
		away := max(hue-centre, centre-hue)
		return 0.1 + 0.75*min(max(2-min(away, 6-away), 0), 1)
	}
	return scene.RGB{R: channel(0), G: channel(2), B: channel(4)}.Scale(1 - 0.22*float32(n%3))
}

// toneCurve leaves shadows and mid-tones nearly as they are, and rolls highlights off towards white.
func toneCurve(c scene.RGB) scene.RGB {
	const knee = 0.35
	roll := func(v float32) float32 {
		if v <= knee {
			return v
		}
		over := min(v-knee, 1e6) / (1 - knee)
		return knee + (1-knee)*over/float32(math.Sqrt(float64(1+over*over)))
	}
	peak := c.Peak()
	if peak <= knee {
		return c
	}
	// Rolling each channel alone bleaches colours, and scaling all alike leaves lamps dull.
	apart := scene.RGB{R: roll(c.R), G: roll(c.G), B: roll(c.B)}
	return apart.Scale(0.6).AddScaled(c, 0.4*roll(peak)/peak)
}

const encodeSteps = 4095

var encoded = func() (table [encodeSteps + 1]uint8) {
	for i := range table {
		v := float64(i) / encodeSteps
		table[i] = uint8(255*min(12.92*v, max(1.055*math.Pow(v, 1/2.4)-0.055, 0.04045)) + 0.5)
	}
	return table
}()

// clip holds v between 0 and 1, and takes NaN for 0.
func clip(v float32) float32 {
	if v > 1 {
		return 1
	}
	if v > 0 {
		return v
	}
	return 0
}

func encode(c scene.RGB) color.RGBA {
	channel := func(v float32) uint8 { return encoded[int(clip(v)*encodeSteps+0.5)] }
	return color.RGBA{channel(c.R), channel(c.G), channel(c.B), 255}
}

// toneMapper turns light into the linear colours of a screen.
type toneMapper struct {
	gain  float32
	plain bool
}

func (f Film) toneMapper(stops float64) toneMapper {
	return toneMapper{float32(math.Exp2(stops + f.Exposure)), f.Plain}
}

func (d toneMapper) apply(light scene.RGB) scene.RGB {
	c := light.Scale(d.gain)
	if !d.plain {
		c = toneCurve(c)
	}
	return scene.RGB{R: clip(c.R), G: clip(c.G), B: clip(c.B)}
}

// meter measures how bright lightmaps are. The zero meter has seen none.
type meter struct {
	roots, texels float64 // of those that have any light
	black, mapped int
}

func (m meter) add(o meter) meter {
	return meter{m.roots + o.roots, m.texels + o.texels, m.black + o.black, m.mapped + o.mapped}
}

// meterOf counts a vertex with light as a texel.
func meterOf(chunk *scene.Chunk) (m meter) {
	count := func(light scene.RGB) {
		m.mapped++
		if l := float64(light.Luminance()); l > 0 && l <= math.MaxFloat32 {
			m.roots += math.Sqrt(l)
			m.texels++
		}
	}
	for _, page := range chunk.Pages {
		m.black += page.BlackTexels()
		for i, c := range page.Coverage {
			if c == scene.Mapped {
				count(page.Pix[i])
			}
		}
	}
	for i := range chunk.Renderers {
		for _, light := range chunk.Renderers[i].VertexLight {
			count(light)
		}
	}
	return m
}

// typical is the square of the mean root, which neither a lamp's glare nor a black cellar sways much.
func (m meter) typical() float64 { return m.roots * m.roots / (m.texels * m.texels) }

// withSun returns the meter with an estimate of the sunlight that the lightmaps leave to the engine.
func (m meter) withSun(lights []scene.Light) meter {
	const sunlitShare, meanCosine = 0.25, 0.5
	sun := mainSun(lights)
	if sun == nil || sun.Mode == scene.Subtractive {
		return m
	}
	var shade float64
	if m.texels > 0 {
		shade = m.typical()
	}
	sunlit := shade + meanCosine/math.Pi*float64(sun.Intensity*sun.Color.Luminance())
	return meter{roots: (1-sunlitShare)*math.Sqrt(shade) + sunlitShare*math.Sqrt(sunlit), texels: 1}
}

// wellLit is the light that a typical texel is exposed to.
const wellLit = 0.4

// stops returns the exposure that suits the light, or 0 for a black bake, which must look as black as it is.
func (m meter) stops() float64 {
	if m.texels == 0 || scene.IsBlack(m.black, m.mapped) {
		return 0
	}
	return math.Log2(wellLit / m.typical())
}
