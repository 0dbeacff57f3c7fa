package exr

import (
	"bytes"
	"image"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"kiln/scene"
)

// compression is a way of packing blocks. unpack fills raw, and reports whether the data was sound.
type compression struct {
	lines  int
	unpack func(u *unpacker, raw, packed []byte, size image.Point) bool
}

const compressionZIP = 3

// compressions is indexed by the number in the header: none, RLE, ZIPS, ZIP, PIZ, PXR24.
var compressions = []compression{
	{1, func(*unpacker, []byte, []byte, image.Point) bool { return false }},
	{1, (*unpacker).rle},
	{1, (*unpacker).zip},
	{16, (*unpacker).zip},
	{32, (*unpacker).piz},
	{16, (*unpacker).pxr24},
}

// unpacker holds the memory that an image's blocks use in turn.
type unpacker struct {
	*header
	file  *io.SectionReader
	table int64 // where the blocks' offsets are

	peak, infinity float32 // the brightest finite value so far, and what infinity becomes
	overflowed     bool

	wantAlpha bool
	alphas    []float32 // indexed as the picture is

	run           []scene.RGB
	packed        []byte
	raw, scratch  []byte
	words, values []uint16
	inflater      io.Reader
	codes         huffman
}

func resize[T any](buffer *[]T, length int) []T {
	*buffer = slices.Grow((*buffer)[:0], length)[:length]
	return *buffer
}

// inflate returns no more than length bytes, whatever the stream holds, and nil if it is not sound.
func (u *unpacker) inflate(packed []byte, length int) []byte {
	var err error
	if used, ok := u.inflater.(zlib.Resetter); ok {
		err = used.Reset(bytes.NewReader(packed), nil)
	} else {
		u.inflater, err = zlib.NewReader(bytes.NewReader(packed))
	}
	if err != nil {
		return nil
	}
	out := resize(&u.scratch, length)
	if _, err := io.ReadFull(u.inflater, out); err != nil {
		return nil
	}
	if n, err := u.inflater.Read(make([]byte, 1)); n > 0 || err != io.EOF { // verifies the checksum
		return nil
	}
	return out
}

func (u *unpacker) zip(raw, packed []byte, _ image.Point) bool {
	return unpredict(raw, u.inflate(packed, len(raw)))
}

func (u *unpacker) rle(raw, packed []byte, _ image.Point) bool {
	out := resize(&u.scratch, len(raw))[:0]
	for len(packed) >= 2 && len(out) < len(raw) {
		n := int(int8(packed[0]))
		if n < 0 {
			end := min(1-n, len(packed))
			out = append(out, packed[1:end]...)
			packed = packed[end:]
			continue
		}
		for range n + 1 {
			out = append(out, packed[1])
		}
		packed = packed[2:]
	}
	return unpredict(raw, out)
}

// unpredict undoes predict.
func unpredict(raw, predicted []byte) bool {
	if len(predicted) != len(raw) {
		return false
	}
	value, at := byte(128), 0
	for parity := range 2 {
		for i := parity; i < len(raw); i += 2 {
			value += predicted[at] - 128
			raw[i] = value
			at++
		}
	}
	return true
}

// pxr24 holds each line of each channel as differences, a plane for each byte, the highest first.
// A float has lost its lowest byte.
func (u *unpacker) pxr24(raw, packed []byte, size image.Point) bool {
	planes, total := [...]int{pixelUint: 4, pixelHalf: 2, pixelFloat: 3}, 0
	for _, c := range u.channels {
		total += planes[c.kind] * size.X * size.Y
	}
	in := u.inflate(packed, total)
	if in == nil {
		return false
	}
	raw = raw[:0]
	for range size.Y {
		for _, c := range u.channels {
			var value uint32
			for x := range size.X {
				for plane := range planes[c.kind] {
					value += uint32(in[plane*size.X+x]) << (24 - 8*plane)
				}
				if c.kind == pixelHalf {
					raw = little.AppendUint16(raw, uint16(value>>16))
				} else {
					raw = little.AppendUint32(raw, value)
				}
			}
			in = in[planes[c.kind]*size.X:]
		}
	}
	return true
}
