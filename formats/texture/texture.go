// Package texture decodes the images that materials use: PNG, JPEG, WebP, KTX2, BMP and TGA.
package texture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"

	"kiln/formats/internal/limit"
	"kiln/formats/ktx2"
	"kiln/scene"
)

type format struct {
	name, magic string
	extension   string // set if every glTF loader reads it
	header      func([]byte) (image.Config, error)
	decode      func([]byte) (image.Image, error)
}

var formats = []format{
	{"PNG", "\x89PNG", ".png", onBytes(png.DecodeConfig), onBytes(png.Decode)},
	{"JPEG", "\xff\xd8", ".jpg", onBytes(jpeg.DecodeConfig), onBytes(jpeg.Decode)},
	{"WebP", "RIFF", "", onBytes(webp.DecodeConfig), onBytes(decodeWebP)},
	{"KTX2", "\xabKTX 20", "", ktx2.BasisConfig, ktx2.DecodeBasis},
	{"BMP", "BM", "", onBytes(bmp.DecodeConfig), onBytes(bmp.Decode)},
}

func onBytes[T any](read func(io.Reader) (T, error)) func([]byte) (T, error) {
	return func(data []byte) (T, error) { return read(bytes.NewReader(data)) }
}

func identify(data []byte) (format, error) {
	for _, f := range formats {
		if bytes.HasPrefix(data, []byte(f.magic)) {
			return f, nil
		}
	}
	if isTGA(data) {
		return format{name: "TGA", header: onBytes(tgaConfig), decode: onBytes(decodeTGA)}, nil
	}
	return format{}, errors.New("it is not a PNG, JPEG, WebP, KTX2, BMP or TGA image; save it as PNG")
}

// inspect reads and checks the header.
func inspect(data []byte) (format, image.Config, error) {
	f, err := identify(data)
	if err != nil {
		return f, image.Config{}, err
	}
	config, err := f.header(data)
	if err != nil {
		return f, config, f.unreadable(err)
	}
	return f, config, limit.CheckImage(config.Width, config.Height)
}

func (f format) unreadable(err error) error {
	return fmt.Errorf("the %s image is damaged or of a rare kind (%w); save it again as PNG", f.name, err)
}

// Size returns an image's size in pixels, from its header alone. It refuses one over the size limit.
func Size(data []byte) (w, h int, err error) {
	_, config, err := inspect(data)
	return config.Width, config.Height, err
}

// Decode returns an image's pixels.
func Decode(data []byte) (*scene.Bitmap, error) {
	f, _, err := inspect(data)
	if err != nil {
		return nil, err
	}
	decoded, err := f.decode(data)
	if err != nil {
		return nil, f.unreadable(err)
	}
	size := decoded.Bounds().Size()
	return &scene.Bitmap{Width: size.X, Height: size.Y, Pix: straight(decoded)}, nil
}

// straight returns four bytes a pixel, and keeps the colour under transparent pixels.
func straight(source image.Image) []uint8 {
	bounds := source.Bounds()
	at := func(x, y int) color.NRGBA { return color.NRGBAModel.Convert(source.At(x, y)).(color.NRGBA) }
	switch s := source.(type) {
	case *image.NRGBA:
		if s.Stride == 4*bounds.Dx() {
			return s.Pix
		}
	case *image.RGBA: // the decoders give this only for opaque images
		if s.Stride == 4*bounds.Dx() && s.Opaque() {
			return s.Pix
		}
	case *image.NRGBA64:
		at = func(x, y int) color.NRGBA {
			c := s.NRGBA64At(x, y)
			return color.NRGBA{uint8(c.R >> 8), uint8(c.G >> 8), uint8(c.B >> 8), uint8(c.A >> 8)}
		}
	case interface{ Opaque() bool }:
		if s.Opaque() {
			opaque := image.NewRGBA(bounds)
			draw.Draw(opaque, bounds, source, bounds.Min, draw.Src)
			return opaque.Pix
		}
	}
	out := image.NewNRGBA(bounds)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			out.SetNRGBA(x, y, at(x, y))
		}
	}
	return out.Pix
}

// Portable returns an image in a format that any glTF loader reads, with that format's extension,
// ".png" or ".jpg". PNG and JPEG come back as they are.
func Portable(data []byte) (out []byte, extension string, err error) {
	f, _, err := inspect(data)
	if err != nil {
		return nil, "", err
	}
	if f.extension != "" {
		return data, f.extension, nil
	}
	b, err := Decode(data)
	if err != nil {
		return nil, "", err
	}
	pixels := &image.NRGBA{Pix: b.Pix, Stride: 4 * b.Width, Rect: image.Rect(0, 0, b.Width, b.Height)}
	return EncodePNG(pixels, png.BestSpeed), ".png", nil
}

// EncodePNG returns the file of an image that has at least one pixel.
func EncodePNG(from image.Image, level png.CompressionLevel) []byte {
	var out bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: level}).Encode(&out, from) // it fails only on an empty image
	return out.Bytes()
}
