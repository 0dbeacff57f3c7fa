package texture

import (
	"encoding/binary"
	"image"
	"image/color"
)

// Cost is the most memory that an image takes, in bytes.
type Cost struct {
	Width, Height int
	File          int64
	Bitmap        int64 // the result of Decode
	Scratch       int64 // what Decode takes besides, while it runs
	Portable      int64 // the result of Portable
	Converting    int64 // what Portable takes besides; zero if it has nothing to do
}

// CostOf returns an image's cost from its header. It is zero if Size would fail.
func CostOf(data []byte) Cost {
	f, config, err := inspect(data)
	if err != nil {
		return Cost{}
	}
	pixels := int64(config.Width) * int64(config.Height)
	c := Cost{Width: config.Width, Height: config.Height, File: int64(len(data)), Bitmap: 4 * pixels}
	c.Scratch = pixels * scratchPerPixel(f, config, data)
	c.Portable = c.File
	if f.extension == "" {
		c.Portable = c.Bitmap // noise does not compress
		c.Converting = 2*c.Bitmap + c.Scratch
	}
	return c
}

// scratchPerPixel follows what each decoder allocates. It is zero where the decoder's own image is the bitmap.
func scratchPerPixel(f format, config image.Config, data []byte) int64 {
	var own int64 // bytes a pixel of the decoder's image
	switch config.ColorModel {
	case color.RGBAModel, color.NRGBAModel, nil:
	case color.RGBA64Model, color.NRGBA64Model:
		own = 8
	default:
		own = 4 // grey, paletted, YCbCr and CMYK take no more
	}
	switch f.name {
	case "PNG":
		const depthAt, kindAt, interlaceAt = 24, 25, 28 // in the header, which has been checked
		if data[kindAt] == 0 && data[depthAt] == 16 {   // a transparent grey makes it RGBA
			own = 8
		}
		if data[interlaceAt] != 0 { // each pass is an image too
			return own + max(own, 4)
		}
	case "JPEG":
		own = 3
		if config.ColorModel != color.YCbCrModel && config.ColorModel != color.GrayModel {
			own = 8
		}
		if !isSequential(data) { // every coefficient is kept
			return own + 4*min(own, 4)
		}
	case "KTX2":
		return 1 // its blocks, unpacked
	case "WebP":
		return 8 // the planes or the packed pixels, and a lossless alpha
	}
	return own
}

// isSequential reports whether a JPEG's segments lead to a frame that is not progressive.
func isSequential(data []byte) bool {
	for at := 2; at+4 <= len(data) && data[at] == 0xff; at += 2 + int(binary.BigEndian.Uint16(data[at+2:])) {
		if marker := data[at+1]; marker >= 0xc0 && marker <= 0xc2 {
			return marker != 0xc2
		}
	}
	return false
}
