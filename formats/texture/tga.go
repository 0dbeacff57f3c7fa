package texture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"io"
	"slices"
)

type tgaHeader struct {
	IDLength, HasPalette, Kind uint8
	PaletteStart, PaletteSize  uint16
	PaletteDepth               uint8
	X, Y, Width, Height        uint16
	Depth, Flags               uint8
}

const (
	tgaIndexed = 1
	tgaColor   = 2
	tgaGrey    = 3
	tgaRuns    = 8 // added to a kind

	tgaAlphaBits = 0x0f
	tgaFromRight = 0x10
	tgaFromTop   = 0x20
)

func readTGAHeader(r io.Reader) (h tgaHeader, err error) {
	err = binary.Read(r, binary.LittleEndian, &h)
	return h, err
}

// isTGA judges by the header and the length, since the format has no signature.
func isTGA(data []byte) bool {
	h, err := readTGAHeader(bytes.NewReader(data))
	isColor := func(depth uint8) bool { return slices.Contains([]uint8{15, 16, 24, 32}, depth) }
	minBytes := int(h.Width) * int(h.Height) * bytesOf(h.Depth)
	if h.Kind&tgaRuns != 0 {
		minBytes /= 128
	}
	badPalette := h.HasPalette > 1 || h.HasPalette == 1 && !isColor(h.PaletteDepth)
	if err != nil || badPalette || h.Flags>>6 != 0 || len(data) < minBytes {
		return false
	}
	switch h.Kind &^ tgaRuns {
	case tgaIndexed:
		return h.HasPalette == 1 && h.Depth == 8
	case tgaGrey:
		return h.Depth == 8 || h.Depth == 16
	}
	return h.Kind&^tgaRuns == tgaColor && isColor(h.Depth)
}

func bytesOf(depth uint8) int { return (int(depth) + 7) / 8 }

func tgaConfig(r io.Reader) (image.Config, error) {
	h, err := readTGAHeader(r)
	return image.Config{Width: int(h.Width), Height: int(h.Height)}, err
}

// tgaReader reads the pixels of a file that isTGA has accepted.
type tgaReader struct {
	tgaHeader
	in      *bufio.Reader
	palette []color.NRGBA
	bytes   [4]byte
	// The packet that is being read.
	left    int
	repeats bool
	last    color.NRGBA
}

func decodeTGA(r io.Reader) (_ image.Image, err error) {
	t := &tgaReader{in: bufio.NewReader(r)}
	if t.tgaHeader, err = readTGAHeader(t.in); err != nil {
		return nil, err
	}
	if _, err := t.in.Discard(int(t.IDLength)); err != nil {
		return nil, err
	}
	t.palette = make([]color.NRGBA, t.PaletteSize*uint16(t.HasPalette))
	for i := range t.palette {
		if t.palette[i], err = t.read(tgaColor, t.PaletteDepth); err != nil {
			return nil, err
		}
	}
	width, height := int(t.Width), int(t.Height)
	out, visible := image.NewNRGBA(image.Rect(0, 0, width, height)), false
	for row := range height {
		for column := range width {
			if err := t.next(); err != nil {
				return nil, err
			}
			x, y := column, height-1-row
			if t.Flags&tgaFromRight != 0 {
				x = width - 1 - column
			}
			if t.Flags&tgaFromTop != 0 {
				y = row
			}
			out.SetNRGBA(x, y, t.last)
			visible = visible || t.last.A > 0
		}
	}
	// Many programs fill an alpha channel that they do not use with zeros.
	for i := 3; !visible && i < len(out.Pix); i += 4 {
		out.Pix[i] = 255
	}
	return out, nil
}

// next puts the next pixel in last.
func (t *tgaReader) next() (err error) {
	if t.Kind&tgaRuns != 0 {
		t.left--
		if t.left < 0 {
			packet, err := t.in.ReadByte()
			if err != nil {
				return err
			}
			t.left, t.repeats = int(packet&127), packet > 127
		} else if t.repeats {
			return nil
		}
	}
	t.last, err = t.read(t.Kind&^tgaRuns, t.Depth)
	return err
}

func (t *tgaReader) read(kind, depth uint8) (color.NRGBA, error) {
	t.bytes = [4]byte{255, 255, 255, 255}
	_, err := io.ReadFull(t.in, t.bytes[:bytesOf(depth)])
	switch b := t.bytes; {
	case err != nil:
		return color.NRGBA{}, err
	case kind == tgaIndexed:
		if i := int(b[0]) - int(t.PaletteStart); i >= 0 && i < len(t.palette) {
			return t.palette[i], nil
		}
		return color.NRGBA{}, errors.New("a pixel is not in the palette")
	case kind == tgaGrey:
		return color.NRGBA{b[0], b[0], b[0], b[1]}, nil
	case depth > 16:
		return color.NRGBA{b[2], b[1], b[0], b[3]}, nil
	}
	v := binary.LittleEndian.Uint16(t.bytes[:])
	widen := func(five uint16) uint8 { return uint8((five&31*255 + 15) / 31) }
	c := color.NRGBA{widen(v >> 10), widen(v >> 5), widen(v), 255}
	if t.Flags&tgaAlphaBits != 0 && v>>15 == 0 {
		c.A = 0
	}
	return c, nil
}
