package ktx2

import (
	"encoding/binary"
	"errors"
	"image"
	"image/color"

	"github.com/klauspost/compress/zstd"

	"kiln/formats/internal/limit"
)

// Supercompression schemes, and the colour models of Basis Universal.
const (
	schemeNone, schemeBasisLZ, schemeZstandard = 0, 1, 2
	modelETC1S, modelUASTC                     = 163, 166
)

var errTruncated = errors.New("it is truncated")

// basisFile is a texture of KHR_texture_basisu. Only its largest level is read.
type basisFile struct {
	header
	top   level
	data  []byte
	model uint8
}

// cut returns a part of data, or nil if that is not all there.
func cut(data []byte, offset, length uint64) []byte {
	if offset > uint64(len(data)) || length > uint64(len(data))-offset {
		return nil
	}
	return data[offset:][:length]
}

func openBasis(data []byte) (*basisFile, error) {
	f := &basisFile{data: data}
	n, err := binary.Decode(data, little, &f.header)
	if err == nil {
		_, err = binary.Decode(data[n:], little, &f.top)
	}
	const modelAt = 12
	model := cut(data, uint64(f.Descriptor.Offset)+modelAt, 1)
	if err != nil || model == nil || cut(data, f.top.Offset, f.top.Length) == nil {
		return nil, errTruncated
	}
	f.model = model[0]
	switch scheme := f.Supercompression; {
	case f.Depth > 0 || f.Layers > 1 || f.Faces != 1:
		return nil, errors.New("it is an array, a volume or a cubemap")
	case f.model == modelETC1S && scheme == schemeBasisLZ:
	case f.model == modelUASTC && (scheme == schemeNone || scheme == schemeZstandard):
	default:
		return nil, errors.New("it is neither ETC1S nor UASTC")
	}
	return f, nil
}

// BasisConfig returns the size of an ETC1S or UASTC texture, from its header.
func BasisConfig(data []byte) (image.Config, error) {
	f, err := openBasis(data)
	if err != nil {
		return image.Config{}, err
	}
	return image.Config{ColorModel: color.NRGBAModel, Width: int(f.Width), Height: int(f.Height)}, nil
}

// DecodeBasis returns the largest level of an ETC1S or UASTC texture.
func DecodeBasis(data []byte) (image.Image, error) {
	f, err := openBasis(data)
	if err == nil {
		err = limit.CheckImage(int(f.Width), int(f.Height))
	}
	if err != nil {
		return nil, err
	}
	out := canvas{image.NewNRGBA(image.Rect(0, 0, int(f.Width), int(f.Height)))}
	payload := cut(data, f.top.Offset, f.top.Length)
	if f.model == modelETC1S {
		return out.NRGBA, f.decodeETC1S(out, payload)
	}
	across, down := out.blocks()
	if f.Supercompression == schemeZstandard {
		if payload, err = unpack(payload, 16*across*down); err != nil {
			return nil, err
		}
	}
	if len(payload) < 16*across*down {
		return nil, errTruncated
	}
	var texels block
	for i := range across * down {
		if !decodeUASTC(payload[16*i:][:16], &texels) {
			return nil, errors.New("a block is not valid UASTC")
		}
		for y, row := range out.rows(i%across, i/across) {
			copy(row, texels[16*y:][:16])
		}
	}
	return out.NRGBA, nil
}

// unpack refuses data that holds more than size bytes.
func unpack(packed []byte, size int) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(packed, make([]byte, 0, size))
}

// block is 4 × 4 texels of RGBA, by rows.
type block [64]uint8

type canvas struct{ *image.NRGBA }

func (c canvas) blocks() (across, down int) { return (c.Rect.Dx() + 3) / 4, (c.Rect.Dy() + 3) / 4 }

// rows returns a block's pixels. At the picture's edge, they are short or nil.
func (c canvas) rows(x, y int) (rows [4][]uint8) {
	for i := range min(4, c.Rect.Dy()-4*y) {
		rows[i] = c.Pix[c.PixOffset(4*x, 4*y+i):][:4*min(4, c.Rect.Dx()-4*x)]
	}
	return rows
}

// bitReader gives each byte's lowest bit first. Past the end it gives zeros, and has failed.
type bitReader struct {
	rest   []byte
	held   uint64
	count  int
	failed bool
}

func (r *bitReader) bits(n int) int {
	for ; r.count < n; r.count += 8 {
		if len(r.rest) == 0 {
			r.failed = true
			continue
		}
		r.held, r.rest = r.held|uint64(r.rest[0])<<r.count, r.rest[1:]
	}
	value := r.held & (1<<n - 1)
	r.held, r.count = r.held>>n, r.count-n
	return int(value)
}

// widen repeats a value's bits until it has more.
func widen(value, from, to int) (wide int) {
	for shift := to - from; shift > -from; shift -= from {
		wide |= value << to >> (to - shift)
	}
	return wide
}
