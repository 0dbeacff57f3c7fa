package glb

import (
	"context"
	"image/color"
	"math"
	"slices"

	"kiln/bake/seam"
	"kiln/formats/baked"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// rgbd is light in bytes, as intensity × sRGB colour / alpha. Alpha is 1 for all light up to the intensity, so a
// reader of MOZ_lightmap that knows nothing of the divisor loses only the highlights.
type rgbd struct{ intensity float32 }

// rgbdFor fits the intensity to a page.
func rgbdFor(page *scene.Page) rgbd {
	// A higher share would leave fewer bytes for the shade, and a divisor that varies does not filter well.
	const undividedShare = 0.98
	var peaks []float32
	for i, c := range page.Pix {
		if page.Coverage[i] == scene.Mapped && c.Peak() > 0 {
			peaks = append(peaks, c.Peak())
		}
	}
	if len(peaks) == 0 {
		return rgbd{1}
	}
	slices.Sort(peaks)
	return rgbd{max(peaks[int(undividedShare*float64(len(peaks)))], encode.Peak(page)/255)}
}

// encodePage chooses the largest alphas that hold the light.
func (r rgbd) encodePage(page *scene.Page) encode.Bytes {
	return encode.Paint(page.Width, page.Height, func(i int) color.NRGBA {
		c := page.Pix[i].Scale(1 / r.intensity)
		alpha := max(float32(math.Floor(float64(255/max(c.Peak(), 1)))), 1)
		c = c.Scale(alpha / 255)
		return color.NRGBA{encode.ToSRGB(c.R), encode.ToSRGB(c.G), encode.ToSRGB(c.B), uint8(alpha)}
	})
}

// blended returns a texel as a GPU filters it: the colour, already linear, apart from the divisor.
func (r rgbd) blended(t color.NRGBA) scene.RGBA {
	light := scene.RGB{R: scene.FromSRGBByte[t.R], G: scene.FromSRGBByte[t.G], B: scene.FromSRGBByte[t.B]}
	return scene.RGBA{RGB: light.Scale(r.intensity), A: float32(t.A) / 255}
}

func decode(blended scene.RGBA) scene.RGB { return blended.Scale(1 / blended.A) }

// layout implements [encode.Layout] with one texture for a page.
type layout struct{}

func (layout) Name() string              { return "rgbd" }
func (layout) Check(*baked.Folder) error { return nil }

func (layout) Decoder(string) seam.Decoder {
	return func(blended []scene.RGBA) scene.RGB { return decode(blended[0]) }
}

func (layout) Advice() (smaller, finer string) {
	return "Lower lightmap.texels_per_meter.", "The gltf target holds the light exactly."
}

func (layout) Packer(*encode.Chunk) func(context.Context, *encode.Page) error {
	return func(ctx context.Context, p *encode.Page) error {
		page := encode.Mips(p.Picture, p.Coverage)[0]
		code, exact := rgbdFor(page), encode.ImageOf(page).Pix
		p.Entry["intensity"] = code.intensity
		coded, err := p.AddBytes(ctx, "color", []encode.Bytes{code.encodePage(page)}, 4, &encode.Codec{
			Blended: func(_ int, numbers scene.RGBA) scene.RGBA { return code.blended(encode.ToBytes(numbers)) },
			Decode:  decode,
			Want:    func(at *seam.Read) scene.RGB { return encode.Blend(exact, at).RGB },
		})
		if err == nil {
			p.Measure("color", encode.Each(coded.Pix, code.blended))
		}
		return err
	}
}
