package encode

import (
	"image/color"
	"math"
	"slices"

	"kiln/scene"
)

// rgbm is RGBM or dLDR: light in bytes, up to a range.
type rgbm struct {
	limit float32 // the range
	// minMultiplier is 255 for dLDR. In RGBM that is to be compressed, it keeps the multiplier from values whose
	// every error is a large share of them.
	minMultiplier uint8
}

func newRGBM(p *Profile, page *scene.Page) rgbm {
	const minToCompress = 16
	r := rgbm{float32(p.Range), minToCompress}
	_, isASTC := ASTC(&p.Export)
	switch {
	case p.Layout.Name() == "dldr":
		r.minMultiplier = 255
	case isASTC:
		r.minMultiplier = r.usualMultiplier(page)
	case !p.Recompresses:
		r.minMultiplier = 1
	}
	return r
}

// quarterPowers has what each multiplier scales light by, and the same for blends of two, in quarters of a step.
var quarterPowers = func() (powers [4*255 + 1]float32) {
	for i := range powers {
		powers[i] = float32(math.Pow(float64(i)/(4*255), 2.2))
	}
	return powers
}()

func (r rgbm) scale(multiplier uint8) float32 { return r.limit * quarterPowers[4*int(multiplier)] }

// multiplierFor returns the smallest multiplier that holds some light.
func (r rgbm) multiplierFor(c scene.RGB) uint8 {
	peak := c.Peak()
	if r.minMultiplier == 255 || peak >= r.limit {
		return 255
	}
	return max(uint8(math.Ceil(255*math.Pow(float64(max(peak, 0)/r.limit), 1/2.2))), r.minMultiplier)
}

// encode keeps the hue of light that is past the range.
func (r rgbm) encode(c scene.RGB, multiplier uint8) color.NRGBA {
	c = c.Scale(1 / max(r.scale(multiplier), c.Peak()))
	return color.NRGBA{ToSRGB(c.R), ToSRGB(c.G), ToSRGB(c.B), multiplier}
}

// blended returns a texel as a GPU filters it: the colour, already linear, apart from the multiplier.
func (r rgbm) blended(t color.NRGBA) scene.RGBA {
	light := scene.RGB{R: scene.FromSRGBByte[t.R], G: scene.FromSRGBByte[t.G], B: scene.FromSRGBByte[t.B]}
	return scene.RGBA{RGB: light.Scale(r.limit), A: float32(t.A) / 255}
}

func decodeRGBM(t scene.RGBA) scene.RGB { return t.Scale(float32(math.Pow(float64(t.A), 2.2))) }

// usualMultiplier returns the smallest that holds nearly all of a page. ASTC spends few bits on a multiplier
// that is the same throughout a block, and gives one that varies too coarsely to undo the colour's scale.
func (r rgbm) usualMultiplier(page *scene.Page) uint8 {
	const nearlyAll = 0.99
	held := []uint8{r.minMultiplier}
	for i, c := range page.Pix {
		if page.Coverage[i] == scene.Mapped {
			held = append(held, r.multiplierFor(c))
		}
	}
	slices.Sort(held)
	return held[int(nearlyAll*float64(len(held)))]
}

// encodeAll encodes a page and its mips. A GPU blends between levels too, so a mip's multipliers follow those under it.
func (r rgbm) encodeAll(levels []*scene.Page, floor float32) []Bytes {
	first := r.envelope(levels[0], floor)
	greys := scene.Picture(convert(first, func(m uint8) scene.RGB { return scene.Grey(float32(m)) }))
	under := []*scene.Page{{Picture: greys}}
	if len(levels) > 1 {
		under = Mips(greys, levels[0].Coverage)
	}
	coded := make([]Bytes, len(levels))
	for k, level := range levels {
		coded[k] = Paint(level.Width, level.Height, func(i int) color.NRGBA {
			return r.encode(level.Pix[i], max(r.multiplierFor(level.Pix[i]), uint8(under[k].Pix[i].R+0.5)))
		})
	}
	return coded
}

// envelope chooses a page's multipliers. A GPU blends colour and multiplier apart, so the light between two texels is
// right only if their multipliers are close, and the more so the more their light differs. Starting from the smallest
// that hold the light, the largest multipliers pull up their neighbours', as far as that costs less than it gains.
func (r rgbm) envelope(page *scene.Page, floor float32) Raster[uint8] {
	m := convert(Raster[scene.RGB](page.Picture), r.multiplierFor)
	var waiting [256][]int32
	for i, multiplier := range m.Pix {
		if page.Coverage[i] != scene.Empty && multiplier > r.minMultiplier {
			waiting[multiplier] = append(waiting[multiplier], int32(i))
		}
	}
	for high := uint8(255); high > r.minMultiplier; high-- {
		for n := 0; n < len(waiting[high]); n++ {
			i := int(waiting[high][n])
			if m.Pix[i] != high { // it has been raised, and seen to
				continue
			}
			eachFilteredWith(page, i, func(k int) {
				low := high
				for low > m.Pix[k] && r.mayDrop(page.Pix[i], page.Pix[k], high, low-1, floor) {
					low--
				}
				if low > m.Pix[k] {
					m.Pix[k] = low
					waiting[low] = append(waiting[low], int32(k))
				}
			})
		}
	}
	return m
}

// mayDrop reports whether a texel b may have a lower multiplier than its neighbour a: if the light between them then
// bends by too little to see, or by less than b would be off by rounding under the next multiplier.
func (r rgbm) mayDrop(a, b scene.RGB, high, low uint8, floor float32) bool {
	const unseen = 0.01
	lightA, lightB := a.Luminance(), b.Luminance()
	var bend float32
	for quarters := 1; quarters < 4; quarters++ {
		t := float32(quarters) / 4
		want := (1-t)*lightA + t*lightB
		got := (1-t)*lightA/r.scale(high) + t*lightB/r.scale(low)
		got *= r.limit * quarterPowers[(4-quarters)*int(high)+quarters*int(low)]
		bend = max(bend, distance(got, want)/max(want, floor))
	}
	if bend <= unseen {
		return true
	}
	scale := r.scale(low + 1)
	code := min(ToSRGB(b.Peak()/scale), 254)
	const rmsOfStep = 0.289 // 1 / √12
	return bend <= rmsOfStep*scale*(scene.FromSRGBByte[code+1]-scene.FromSRGBByte[code])/max(lightB, floor)
}

// eachFilteredWith visits the texels that a read on a surface may blend with one: those that share with it a square
// of four, of which one is mapped.
func eachFilteredWith(page *scene.Page, texel int, visit func(int)) {
	x, y := texel%page.Width, texel/page.Width
	var linked [3][3]bool
	for top := y - 1; top <= y; top++ {
		for left := x - 1; left <= x; left++ {
			mapped := false
			for corner := range 4 {
				column, row := min(max(left+corner%2, 0), page.Width-1), min(max(top+corner/2, 0), page.Height-1)
				mapped = mapped || page.Coverage[row*page.Width+column] == scene.Mapped
			}
			for corner := 0; mapped && corner < 4; corner++ {
				linked[top+corner/2-y+1][left+corner%2-x+1] = true
			}
		}
	}
	for row := max(y-1, 0); row <= min(y+1, page.Height-1); row++ {
		for column := max(x-1, 0); column <= min(x+1, page.Width-1); column++ {
			if k := row*page.Width + column; linked[row-y+1][column-x+1] && page.Coverage[k] != scene.Empty {
				visit(k)
			}
		}
	}
}
