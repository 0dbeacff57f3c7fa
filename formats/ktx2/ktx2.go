// Package ktx2 writes cubemaps of halves or floats as KTX 2.0 files, and reads those back.
package ktx2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"kiln/formats/internal/halves"
	"kiln/scene"
)

const (
	identifier    = "\xabKTX 20\xbb\r\n\x1a\n"
	formatRGBA16F = 97 // VK_FORMAT_R16G16B16A16_SFLOAT
	formatRGBA32F = 109
	faces         = 6
	headerBytes   = 80
	levelBytes    = 24
	writer        = "KTXwriter\x00Kiln\x00"
	largestFace   = 16384
)

var little = binary.LittleEndian

type header struct {
	Identifier                 [12]byte
	Format, TypeSize           uint32
	Width, Height, Depth       uint32
	Layers, Faces, Levels      uint32
	Supercompression           uint32
	Descriptor, KeyValues      struct{ Offset, Length uint32 }
	GlobalOffset, GlobalLength uint64
}

type level struct{ Offset, Length, Unpacked uint64 }

func cubeHeader(size, levels uint32, number halves.Size) header {
	format := uint32(formatRGBA16F)
	if number == halves.Float {
		format = formatRGBA32F
	}
	return header{
		Identifier: [12]byte([]byte(identifier)), Format: format, TypeSize: uint32(number),
		Width: size, Height: size, Faces: faces, Levels: levels,
	}
}

// descriptor says in the Khronos Data Format that texels are linear BT.709, as four signed floats.
func descriptor(number halves.Size) []uint32 {
	const blockBytes, modelRGBSDA, primariesBT709, transferLinear, signedFloat = 88, 1, 1, 1, 0xC0
	const model = modelRGBSDA | primariesBT709<<8 | transferLinear<<16
	words := []uint32{4 + blockBytes, 0, 2 | blockBytes<<16, model, 0, uint32(number.TexelBytes()), 0}
	length := 8 * uint32(number)
	for i, channel := range []uint32{0, 1, 2, 15} {
		sample := length*uint32(i) | (length-1)<<16 | (signedFloat|channel)<<24
		words = append(words, sample, 0, math.Float32bits(-1), math.Float32bits(1))
	}
	return words
}

// EncodeCube returns a cubemap as RGBA with an alpha of one, in halves if they hold it and else in floats.
// There must be at least one mip, and each has six square faces of half the size of the one before.
func EncodeCube(mips [][6]*scene.Picture) []byte {
	number := halves.SizeFor(scene.CubeNeedsFloats(mips))
	h, levels := cubeHeader(uint32(mips[0][0].Width), uint32(len(mips)), number), make([]level, len(mips))
	out := make([]byte, headerBytes+levelBytes*len(mips))
	h.Descriptor.Offset = uint32(len(out))
	out, _ = binary.Append(out, little, descriptor(number)) // values of a fixed size always encode
	h.Descriptor.Length, h.KeyValues.Offset = uint32(len(out))-h.Descriptor.Offset, uint32(len(out))
	out = pad(append(little.AppendUint32(out, uint32(len(writer))), writer...), 4)
	h.KeyValues.Length = uint32(len(out)) - h.KeyValues.Offset
	out = pad(out, number.TexelBytes())
	for i, mip := range slices.Backward(mips) {
		start := len(out)
		for _, face := range mip {
			for _, c := range face.Pix {
				out = number.Append(out, [4]float32{c.R, c.G, c.B, 1})
			}
		}
		levels[i] = level{uint64(start), uint64(len(out) - start), uint64(len(out) - start)}
	}
	_, _ = binary.Encode(out, little, h)
	_, _ = binary.Encode(out[headerBytes:], little, levels)
	return out
}

func pad(out []byte, step int) []byte { return append(out, make([]byte, (step-len(out)%step)%step)...) }

// DecodeCube reads what EncodeCube wrote.
func DecodeCube(data []byte) ([][6]*scene.Picture, error) {
	errTruncated := errors.New("the KTX2 file is truncated")
	file := bytes.NewReader(data)
	var h header
	if binary.Read(file, little, &h) != nil {
		return nil, errTruncated
	}
	number := halves.SizeFor(h.Format == formatRGBA32F)
	want := cubeHeader(h.Width, h.Levels, number)
	want.Descriptor, want.KeyValues = h.Descriptor, h.KeyValues
	if h != want || h.Width > largestFace || h.Levels == 0 || h.Levels > uint32(bits.Len32(h.Width)) {
		return nil, errors.New("it is not a KTX2 cubemap of RGBA halves or floats")
	}
	mips := make([][6]*scene.Picture, h.Levels)
	for i := range mips {
		var at level
		size := int(h.Width >> i)
		faceBytes := size * size * number.TexelBytes()
		if binary.Read(file, little, &at) != nil || at.Offset > uint64(len(data)) || len(data)-int(at.Offset) < faces*faceBytes {
			return nil, errTruncated
		}
		for face := range faces {
			mips[i][face] = decodeFace(data[int(at.Offset)+face*faceBytes:], size, number)
		}
	}
	return mips, nil
}

func decodeFace(data []byte, size int, number halves.Size) *scene.Picture {
	face := scene.NewPicture(size, size)
	for i := range face.Pix {
		c := number.Texel(data, i)
		face.Pix[i] = scene.RGB{R: c[0], G: c[1], B: c[2]}
	}
	return face
}
