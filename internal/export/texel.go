package export

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"

	"kiln/formats/exr"
	"kiln/scene"
)

type (
	lightRaster = raster[scene.RGB]
	byteRaster  = raster[color.NRGBA]
)

func convert[A, B any](from raster[A], each func(A) B) raster[B] {
	to := raster[B]{from.width, from.height, make([]B, len(from.pix))}
	for i, texel := range from.pix {
		to.pix[i] = each(texel)
	}
	return to
}

func rasterOf(p *scene.Picture) lightRaster { return lightRaster{p.Width, p.Height, p.Pix} }

func pictureOf(r lightRaster) *scene.Picture {
	return &scene.Picture{Width: r.width, Height: r.height, Pix: r.pix}
}

func writeEXR(r lightRaster) []byte { return exr.Encode(pictureOf(r)) }

func readEXR(data []byte) (lightRaster, error) {
	p, err := exr.Decode(data)
	if err != nil {
		return lightRaster{}, err
	}
	return rasterOf(p), nil
}

func imageOf(r byteRaster) *image.NRGBA {
	out := image.NewNRGBA(image.Rect(0, 0, r.width, r.height))
	for i, c := range r.pix {
		out.Pix[4*i], out.Pix[4*i+1], out.Pix[4*i+2], out.Pix[4*i+3] = c.R, c.G, c.B, c.A
	}
	return out
}

func bytesOf(from image.Image) byteRaster {
	size := from.Bounds().Size()
	r := byteRaster{size.X, size.Y, make([]color.NRGBA, size.X*size.Y)}
	for i := range r.pix {
		r.pix[i] = color.NRGBAModel.Convert(from.At(i%size.X, i/size.X)).(color.NRGBA)
	}
	return r
}

func encodePNG(from image.Image) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, from) // it fails only on an image with no texels
	return out.Bytes()
}

func writePNG(r byteRaster) []byte { return encodePNG(imageOf(r)) }

func writeGreyPNG(r byteRaster) []byte {
	reds := convert(r, func(c color.NRGBA) uint8 { return c.R })
	return encodePNG(&image.Gray{Pix: reds.pix, Stride: r.width, Rect: image.Rect(0, 0, r.width, r.height)})
}

func readPNG(data []byte) (byteRaster, error) {
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return byteRaster{}, err
	}
	return bytesOf(decoded), nil
}

func toByte(v float32) uint8 { return uint8(min(max(v, 0), 1)*255 + 0.5) }

func toBytes(c scene.RGBA) color.NRGBA {
	return color.NRGBA{toByte(c.R), toByte(c.G), toByte(c.B), toByte(c.A)}
}

// numbersOf undoes toBytes.
func numbersOf(c color.NRGBA) scene.RGBA {
	rgb := scene.RGB{R: float32(c.R), G: float32(c.G), B: float32(c.B)}
	return scene.RGBA{RGB: rgb.Scale(1.0 / 255), A: float32(c.A) / 255}
}

func opaque(c scene.RGB) scene.RGBA { return scene.RGBA{RGB: c, A: 1} }

func colorOf(c scene.RGBA) scene.RGB { return c.RGB }

func toSRGB(v float32) uint8 {
	if v <= 0.0031308 {
		return toByte(12.92 * v)
	}
	return toByte(float32(1.055*math.Pow(float64(v), 1/2.4) - 0.055))
}

var fromSRGB = func() (linear [256]float32) {
	for i := range linear {
		if v := float64(i) / 255; v > 0.04045 {
			linear[i] = float32(math.Pow((v+0.055)/1.055, 2.4))
		} else {
			linear[i] = float32(v / 12.92)
		}
	}
	return linear
}()
