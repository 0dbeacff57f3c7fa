package scene

import "github.com/x448/float16"

// LargestHalf is the brightest light that a 16-bit float holds.
const LargestHalf = 65504

// FitsHalves reports whether 16-bit floats hold some light: none of it is past LargestHalf, and rounding moves no
// texel by 0.5% of its brightest channel, or of 2% of the mean if that is more. Light that has been rounded fits.
func FitsHalves(light []RGB) bool {
	const tolerance, shareOfMean = 0.005, 0.02
	const finestStep = 1.0 / (1 << 24)
	var sum, lit float64
	for _, c := range light {
		peak := c.Peak()
		if peak > LargestHalf {
			return false
		}
		if peak > 0 {
			sum += float64(peak)
			lit++
		}
	}
	floor := float32(shareOfMean * sum / max(lit, 1))
	if tolerance*floor >= finestStep/2 {
		return true
	}
	for _, c := range light {
		allowed := tolerance * max(c.Peak(), floor)
		for _, v := range [3]float32{c.R, c.G, c.B} {
			if off := float16.Fromfloat32(v).Float32() - v; max(off, -off) > allowed {
				return false
			}
		}
	}
	return true
}

// NeedsFloats reports whether the page's colour and light groups must be stored as 32-bit floats. A group that is
// dim beside the whole does not count, since its rounding does not show in the sum.
func (p *Page) NeedsFloats() bool {
	for _, m := range p.Maps {
		for i := 0; m.Kind == GroupMap && i < len(m.Pix); i++ {
			if m.Pix[i].Peak() > LargestHalf {
				return true
			}
		}
	}
	return !FitsHalves(p.Pix)
}

// TexelBytes returns what a GPU holds for one texel of the page and of all its maps, as RGBA.
func (p *Page) TexelBytes() int {
	const halves, floats = 8, 16
	light := halves
	if p.NeedsFloats() {
		light = floats
	}
	bytes := light
	for _, m := range p.Maps {
		if m.Kind == GroupMap {
			bytes += light
		} else {
			bytes += halves
		}
	}
	return bytes
}

// CubeNeedsFloats reports whether a cubemap must be stored as 32-bit floats. One dark face does not count.
func CubeNeedsFloats(mips [][6]*Picture) bool {
	var light []RGB
	for _, faces := range mips {
		for _, face := range faces {
			light = append(light, face.Pix...)
		}
	}
	return !FitsHalves(light)
}
