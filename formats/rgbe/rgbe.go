// Package rgbe reads Radiance .hdr images.
package rgbe

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"

	"kiln/formats/internal/equirect"
	"kiln/formats/internal/limit"
	"kiln/formats/internal/source"
	"kiln/scene"
)

var (
	errTruncated = errors.New("the Radiance file is truncated; save or copy it again")
	errDamaged   = errors.New("the Radiance file is damaged; save or copy it again")
)

// maxPixelsPerByte is far more than runs of pixels give in a real image.
const maxPixelsPerByte = 1024

// A line is longest if each channel of each pixel is a run of its own.
const (
	bytesPerPixel = 8
	maxLineBytes  = bytesPerPixel*limit.ImageSide + 4
)

// ReadSky returns an equirectangular image, reduced to at most 2048 × 1024 as it is read. Like Blender and
// game engines, it ignores EXPOSURE in the header.
func ReadSky(file *io.SectionReader) (*scene.Picture, error) {
	in := bufio.NewReaderSize(file, maxLineBytes)
	lines, along, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	width, height := along.length, lines.length
	if along.vertical {
		width, height = height, width
	}
	if err := limit.CheckImage(width, height); err != nil {
		return nil, err
	}
	if int64(width*height) > maxPixelsPerByte*file.Size() {
		return nil, errTruncated
	}
	sky := equirect.New(width, height)
	line := make([][4]byte, along.length)
	for i := range lines.length {
		data, err := in.Peek(bytesPerPixel*len(line) + 4)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		rest, err := readLine(line, data)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
		_, _ = in.Discard(len(data) - len(rest)) // they are in its buffer
		for j, pixel := range line {
			x, y := along.place(j), lines.place(i)
			if along.vertical {
				x, y = y, x
			}
			stored := scene.RGB{R: float32(pixel[0]), G: float32(pixel[1]), B: float32(pixel[2])}
			sky.Add(x, y, stored.Scale(scales[pixel[3]]))
		}
	}
	return sky.Picture, nil
}

// scales holds what each exponent multiplies by, capped so that sums of pixels stay finite.
var scales = func() (table [256]float32) {
	for e := 1; e < len(table); e++ {
		table[e] = float32(min(math.Ldexp(1, e-136), limit.Brightness/256))
	}
	return table
}()

// axis is a direction in which pixels are stored.
type axis struct {
	length             int
	vertical, reversed bool
}

func (a axis) place(i int) int {
	if a.reversed {
		return a.length - 1 - i
	}
	return i
}

var resolution = regexp.MustCompile(`^([-+][XY])\s+(\d{1,9})\s+([-+][XY])\s+(\d{1,9})$`)

func readHeader(in *bufio.Reader) (lines, along axis, err error) {
	start, err := in.Peek(64)
	if err != nil && !errors.Is(err, io.EOF) {
		return lines, along, err
	}
	if err := source.CheckPointer(start); err != nil {
		return lines, along, err
	}
	if !bytes.HasPrefix(start, []byte("#?")) {
		return lines, along, errors.New("this is not a Radiance image; save it as .hdr or .exr")
	}
	var text []byte
	for afterBlank := false; ; afterBlank = len(text) == 0 {
		if text, err = in.ReadSlice('\n'); err != nil {
			return lines, along, errTruncated
		}
		text = bytes.TrimSpace(text)
		if afterBlank && len(text) > 0 {
			break
		}
		if bytes.HasPrefix(text, []byte("FORMAT=")) && !bytes.HasSuffix(text, []byte("rgbe")) {
			return lines, along, fmt.Errorf("it has %.40q, and only RGB is read; save it as RGB", text)
		}
	}
	words := resolution.FindSubmatch(text)
	if words == nil || words[1][1] == words[3][1] {
		return lines, along, errDamaged
	}
	return newAxis(string(words[1]), string(words[2])), newAxis(string(words[3]), string(words[4])), nil
}

func newAxis(direction, digits string) axis {
	length, _ := strconv.Atoi(digits) // nine digits always fit
	return axis{length, direction[1] == 'Y', direction == "+Y" || direction == "-X"}
}
