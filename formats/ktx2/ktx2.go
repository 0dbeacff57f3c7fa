// Package ktx2 writes KTX 2.0 files without supercompression, and reads back the cubemaps that a bake holds.
// It also decodes the textures of Basis Universal.
package ktx2

import (
	"encoding/binary"
	"math"
	"slices"

	"kiln/formats/internal/halves"
)

var little = binary.LittleEndian

// Format is a compressed format with blocks of 16 bytes.
type Format struct {
	ASTC      bool // or else unsigned BC6H
	Side      int  // of a block, in texels
	HDR, SRGB bool

	plain halves.Size // if set, the format is instead uncompressed RGBA
}

// BC6H is unsigned BC6H.
var BC6H = Format{Side: 4, HDR: true}

// Bytes returns the size of one level of one face.
func (f Format) Bytes(width, height int) int {
	return ((width + f.Side - 1) / f.Side) * ((height + f.Side - 1) / f.Side) * f.blockBytes()
}

func (f Format) blockBytes() int {
	if f.plain > 0 {
		return f.plain.TexelBytes()
	}
	return 16
}

// vulkan returns the VkFormat.
func (f Format) vulkan() uint32 {
	const rgba16F, rgba32F, bc6h, firstASTC, firstHDRASTC = 97, 109, 143, 157, 1000066000
	nth := map[int]uint32{4: 0, 5: 2, 6: 4, 8: 7, 10: 11, 12: 13}[f.Side] // oblong blocks lie between
	switch {
	case !f.ASTC:
		return map[halves.Size]uint32{0: bc6h, halves.Half: rgba16F, halves.Float: rgba32F}[f.plain]
	case f.HDR:
		return firstHDRASTC + nth
	case f.SRGB:
		return firstASTC + 2*nth + 1
	}
	return firstASTC + 2*nth
}

// descriptor returns the format's Khronos Data Format descriptor.
func (f Format) descriptor() []uint32 {
	const modelRGBSDA, modelBC6H, modelASTC, primariesBT709, float, signed = 1, 133, 162, 1, 0x80, 0x40
	// These start as they are for signed floats.
	var model, transfer, flags uint32 = modelASTC, 1, float | signed
	lower, upper := math.Float32bits(-1), math.Float32bits(1)
	channels := []uint32{0}
	switch {
	case f.plain > 0:
		model, channels = modelRGBSDA, []uint32{0, 1, 2, 15}
	case !f.ASTC:
		model, flags, lower = modelBC6H, float, 0
	case !f.HDR:
		flags, lower, upper = 0, 0, math.MaxUint32
	}
	if f.SRGB {
		transfer = 2
	}
	size, side, bytes := uint32(24+16*len(channels)), uint32(f.Side-1), uint32(f.blockBytes())
	words := []uint32{4 + size, 0, 2 | size<<16, model | primariesBT709<<8 | transfer<<16, side | side<<8, bytes, 0}
	bits := 8 * bytes / uint32(len(channels))
	for i, channel := range channels {
		words = append(words, bits*uint32(i)|(bits-1)<<16|(flags|channel)<<24, 0, lower, upper)
	}
	return words
}

// Texture is a picture or a cubemap, with its mips.
type Texture struct {
	Format        Format
	Width, Height int
	BottomUp      bool       // whether its first row is the picture's last
	Levels        [][][]byte // largest first, each with one face or six
}

type header struct {
	Identifier                 [12]byte
	Format, TypeSize           uint32
	Width, Height, Depth       uint32
	Layers, Faces, Levels      uint32
	Supercompression           uint32
	Descriptor, KeyValues      span
	GlobalOffset, GlobalLength uint64
}

type span struct{ Offset, Length uint32 }

type level struct{ Offset, Length, Unpacked uint64 }

func newHeader(f Format, width, height, faces, levels int) header {
	return header{
		Identifier: [12]byte([]byte("\xabKTX 20\xbb\r\n\x1a\n")), Format: f.vulkan(), TypeSize: uint32(max(f.plain, 1)),
		Width: uint32(width), Height: uint32(height), Faces: uint32(faces), Levels: uint32(levels),
	}
}

// Encode returns the texture's file.
func (t *Texture) Encode() []byte {
	h := newHeader(t.Format, t.Width, t.Height, len(t.Levels[0]), len(t.Levels))
	levels := make([]level, len(t.Levels))
	start := binary.Size(h) + binary.Size(levels)
	out, _ := binary.Append(make([]byte, start), little, t.Format.descriptor()) // values of a fixed size always encode
	h.Descriptor = span{uint32(start), uint32(len(out) - start)}

	pairs := []string{"KTXorientation\x00rd\x00", "KTXwriter\x00Kiln\x00"}
	if t.BottomUp {
		pairs[0] = "KTXorientation\x00ru\x00"
	} else if t.Format.plain > 0 { // a bake's cubemaps leave it to the default
		pairs = pairs[1:]
	}
	start = len(out)
	for _, pair := range pairs {
		out = pad(append(little.AppendUint32(out, uint32(len(pair))), pair...), 4)
	}
	h.KeyValues = span{uint32(start), uint32(len(out) - start)}

	out = pad(out, t.Format.blockBytes())
	for i, faces := range slices.Backward(t.Levels) {
		data := slices.Concat(faces...)
		levels[i] = level{uint64(len(out)), uint64(len(data)), uint64(len(data))}
		out = append(out, data...)
	}
	n, _ := binary.Encode(out, little, h)
	_, _ = binary.Encode(out[n:], little, levels)
	return out
}

func pad(out []byte, step int) []byte { return append(out, make([]byte, (step-len(out)%step)%step)...) }
