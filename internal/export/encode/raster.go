package encode

import (
	"image"
	"image/color"
	"image/png"
	"math"

	"kiln/formats/texture"
	"kiln/scene"
)

// Raster is an image of any kind of texel, top row first. One of [scene.RGB] converts to a [scene.Picture].
type Raster[T any] struct {
	Width, Height int
	Pix           []T
}

type (
	// Image has four numbers a texel.
	Image = Raster[scene.RGBA]
	// Bytes has four bytes a texel, never multiplied by the alpha.
	Bytes = Raster[color.NRGBA]
)

// Paint returns a raster with the texel that a function gives for each index.
func Paint[T any](width, height int, at func(i int) T) Raster[T] {
	r := Raster[T]{width, height, make([]T, width*height)}
	for i := range r.Pix {
		r.Pix[i] = at(i)
	}
	return r
}

// convert applies a function to each texel.
func convert[A, B any](from Raster[A], each func(A) B) Raster[B] {
	return Paint(from.Width, from.Height, func(i int) B { return each(from.Pix[i]) })
}

// Each applies a function to each item of a list.
func Each[A, B any](from []A, each func(A) B) []B {
	return convert(Raster[A]{len(from), 1, from}, each).Pix
}

// ImageOf returns a page's light with an alpha of one.
func ImageOf(page *scene.Page) Image { return convert(Raster[scene.RGB](page.Picture), Opaque) }

func pictureOf(r Image) *scene.Picture { return new(scene.Picture(convert(r, ColorOf))) }

// Opaque gives a colour an alpha of one.
func Opaque(c scene.RGB) scene.RGBA { return scene.RGBA{RGB: c, A: 1} }

// ColorOf drops the alpha.
func ColorOf(c scene.RGBA) scene.RGB { return c.RGB }

// ToByte rounds a number from 0 to 1.
func ToByte(v float32) uint8 { return uint8(min(max(v, 0), 1)*255 + 0.5) }

// ToBytes is ToByte for each channel.
func ToBytes(c scene.RGBA) color.NRGBA {
	return color.NRGBA{ToByte(c.R), ToByte(c.G), ToByte(c.B), ToByte(c.A)}
}

// numbersOf undoes ToBytes.
func numbersOf(c color.NRGBA) scene.RGBA {
	rgb := scene.RGB{R: float32(c.R), G: float32(c.G), B: float32(c.B)}
	return scene.RGBA{RGB: rgb.Scale(1.0 / 255), A: float32(c.A) / 255}
}

// SRGB encodes a number from 0 to 1.
func SRGB(v float32) float64 {
	if v <= 0.0031308 {
		return float64(12.92 * v)
	}
	return 1.055*math.Pow(float64(v), 1/2.4) - 0.055
}

// ToSRGB is SRGB as a byte.
func ToSRGB(v float32) uint8 { return ToByte(float32(SRGB(v))) }

// PNG returns the file of a raster. Channels are 1 for grey.
func PNG(r Bytes, channels int) []byte {
	bounds := image.Rect(0, 0, r.Width, r.Height)
	if channels == 1 {
		reds := Each(r.Pix, func(c color.NRGBA) uint8 { return c.R })
		return texture.EncodePNG(&image.Gray{Pix: reds, Stride: r.Width, Rect: bounds}, png.DefaultCompression)
	}
	out := image.NewNRGBA(bounds)
	for i, c := range r.Pix {
		out.SetNRGBA(i%r.Width, i/r.Width, c)
	}
	return texture.EncodePNG(out, png.DefaultCompression)
}
