package unreal

import (
	"math"
	"strings"

	"kiln/internal/export/encode"
	"kiln/scene"
)

// vector is a shader's four numbers: a texel, or a scale or an add for one.
type vector [4]float32

func (v vector) rgb() scene.RGB { return scene.RGB{R: v[0], G: v[1], B: v[2]} }

// The constants of Unreal's encodings.
const (
	hqBlack    = 0.01858136 // added to luminance so that black has a logarithm
	lqBlack    = 1.0 / 256
	undirected = 0.6      // directionality, where the texture has none
	ambient    = 0.282095 // its constant term
	// directed is its linear term for light from one direction: 0.325735 times the ratio of the first two bands.
	directed = 2 * ambient
)

func luminance(c scene.RGB) float32 { return 0.3*c.R + 0.59*c.G + 0.11*c.B }
func log2(v float32) float32        { return float32(math.Log2(float64(v))) }
func exp2(v float32) float32        { return float32(math.Exp2(float64(v))) }
func root(v float32) float32        { return float32(math.Sqrt(float64(max(v, 0)))) }

// split returns a colour's luminance, and the colour over that.
func split(c scene.RGB) (float32, scene.RGB) {
	c = scene.RGB{R: max(c.R, 0), G: max(c.G, 0), B: max(c.B, 0)}
	if l := luminance(c); l > 1e-12 {
		return l, c.Scale(1 / l)
	}
	return 0, scene.Grey(1)
}

// hqZero is HQ's logarithm of black.
var hqZero = log2(hqBlack)

// lightCoding is one of the two ways that a texture holds light. A GPU filters texels before they are decoded, so the
// form that it blends is given here apart from any page's range: the root of the hue and the logarithm of luminance
// above black's for HQ, and a logarithmic RGB for LQ. None of its numbers is negative.
type lightCoding struct{ HQ bool }

// codingOf returns that of a set's texture, or of its sky's.
func codingOf(texture string) lightCoding { return lightCoding{strings.HasPrefix(texture, hq)} }

// Encode returns light in the form that is blended.
func (c lightCoding) Encode(light scene.RGB) scene.RGBA {
	l, hue := split(light)
	if c.HQ {
		return scene.RGBA{RGB: scene.RGB{R: root(hue.R), G: root(hue.G), B: root(hue.B)}, A: log2(l+hqBlack) - hqZero}
	}
	return scene.RGBA{RGB: hue.Scale((log2(l+lqBlack) + 8) / 16)}
}

// Decode undoes Encode.
func (c lightCoding) Decode(t scene.RGBA) scene.RGB {
	if c.HQ {
		return t.Mul(t.RGB).Scale(max(exp2(t.A+hqZero)-hqBlack, 0))
	}
	y := max(luminance(t.RGB), 1e-6)
	return t.Scale((exp2(16*y-8) - lqBlack) / y)
}

// blended returns a texel of a texture in the form that is blended. HQ's range adds nothing to the hue.
func (c lightCoding) blended(texel vector, fitted scaleAdd) scene.RGBA {
	if c.HQ {
		hue := scene.RGB{R: root(fitted.Scale[0]), G: root(fitted.Scale[1]), B: root(fitted.Scale[2])}
		return scene.RGBA{RGB: hue.Mul(texel.rgb()), A: fitted.expand(texel)[3] - hqZero}
	}
	return scene.RGBA{RGB: fitted.expand(texel).rgb()}
}

// shaderValue returns the numbers that a range is fitted to.
func (c lightCoding) shaderValue(t scene.RGBA) vector {
	if c.HQ {
		return vector{t.R * t.R, t.G * t.G, t.B * t.B, t.A + hqZero}
	}
	return vector{t.R, t.G, t.B}
}

// texel returns the texel that stands for a shaderValue, before rounding.
func (c lightCoding) texel(value vector, fitted scaleAdd) vector {
	t := fitted.shrink(value)
	if c.HQ {
		return vector{root(t[0]), root(t[1]), root(t[2]), t[3]}
	}
	return t
}

// roundHQ rounds the luminance to a byte, and scales the hue to make up for that, since its steps are far finer.
func roundHQ(value vector, fitted scaleAdd) vector {
	light := exp2(value[3]) - hqBlack
	nearest := encode.ToByte(fitted.shrink(value)[3])
	for code := int(nearest); code <= min(int(nearest)+1, 255); code++ {
		alpha := float32(code) / 255
		rounded := exp2(alpha*fitted.Scale[3]+fitted.Add[3]) - hqBlack
		// Nothing makes up for light that rounds to black, and a much darker hue would darken its neighbours.
		if !(rounded > light/2 && rounded < 2*light) {
			break
		}
		hue := value.rgb().Scale(light / rounded)
		if hue.R <= fitted.Scale[0] && hue.G <= fitted.Scale[1] && hue.B <= fitted.Scale[2] {
			t := lightCoding{true}.texel(vector{hue.R, hue.G, hue.B}, fitted)
			return vector{t[0], t[1], t[2], alpha}
		}
	}
	return lightCoding{true}.texel(value, fitted)
}

// roundLQ returns the bytes that decode nearest to a value. Rounding each alone may add up to 2% of luminance, where
// a step of red or blue the other way costs less than that in hue.
func roundLQ(value vector, fitted scaleAdd) (best vector) {
	exact := fitted.shrink(value)
	var codes, offs [3][3]float32 // for each channel: the nearest code and those beside it, and how far off they are
	for c := range codes {
		for k, step := range [3]int{0, -1, 1} {
			codes[c][k] = float32(min(max(int(encode.ToByte(exact[c]))+step, 0), 255)) / 255
			offs[c][k] = (codes[c][k] - exact[c]) * fitted.Scale[c]
		}
	}
	// The light is color × gain(y). Over a step or two, it moves by
	// off × gain + color × gain′ × the luminance of off.
	color := value.rgb()
	y := max(luminance(color), 1e-3) // under which rounding swamps the gain
	power := exp2(16*y - 8)
	gain := (power - lqBlack) / y
	slope := (16*math.Ln2*power - gain) / y
	minMiss := float32(math.Inf(1))
	for n := range 27 {
		r, g, b := n%3, n/3%3, n/9
		off := scene.RGB{R: offs[0][r], G: offs[1][g], B: offs[2][b]}
		off = off.Scale(gain).AddScaled(color, slope*luminance(off))
		if miss := off.R*off.R + off.G*off.G + off.B*off.B; miss < minMiss {
			best, minMiss = vector{codes[0][r], codes[1][g], codes[2][b]}, miss
		}
	}
	return best
}

// directionTerms turns a texel of a direction map into what Unreal multiplies (n.y, n.z, n.x, 1) by.
// Its y and z are glTF's z and y.
func directionTerms(d scene.RGBA) vector {
	return vector{directed * (2*d.B - 1), directed * (2*d.G - 1), directed * (2*d.R - 1), ambient}
}

// directionality is what those terms give along the surface's own normal, from which no light is behind.
func directionality(d scene.RGBA) float32 { return ambient + directed*max(2*d.A-1, 0) }

// scaleAdd takes a texel to the numbers that it stands for: texel × Scale + Add.
type scaleAdd struct {
	Scale vector `json:"scale"`
	Add   vector `json:"add"`
}

// fitRange returns the smallest range that holds every texel that is ever read, so nothing clips.
func fitRange(levels []*scene.Page, values [][]vector) scaleAdd {
	var low, high vector
	first := true
	for level := range values {
		for i, v := range values[level] {
			if levels[level].Coverage[i] == scene.Empty {
				continue
			}
			if first {
				low, high, first = v, v, false
			}
			for c := range v {
				low[c], high[c] = min(low[c], v[c]), max(high[c], v[c])
			}
		}
	}
	return scaleAdd{vector{high[0] - low[0], high[1] - low[1], high[2] - low[2], high[3] - low[3]}, low}
}

func (r scaleAdd) shrink(v vector) (texel vector) {
	for c := range v {
		if r.Scale[c] > 0 {
			texel[c] = min(max((v[c]-r.Add[c])/r.Scale[c], 0), 1)
		}
	}
	return texel
}

func (r scaleAdd) expand(texel vector) (v vector) {
	for c := range v {
		v[c] = texel[c]*r.Scale[c] + r.Add[c]
	}
	return v
}

// residual is what rounding to a byte loses of v, in steps and about 0.5.
func residual(v float32) float32 { return v*255 - float32(encode.ToByte(v)) + 0.5 }
