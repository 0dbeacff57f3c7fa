// Package halves turns numbers into the 16-bit floats that Kiln's files hold, or into 32-bit ones where light needs
// them, and back.
package halves

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"kiln/formats/internal/limit"
	"kiln/scene"
)

// Size is the bytes of one number, which are little-endian.
type Size int

// The sizes of numbers.
const (
	Half  Size = 2
	Float Size = 4
)

// SizeFor returns Float if floats is set, and else Half.
func SizeFor(floats bool) Size {
	if floats {
		return Float
	}
	return Half
}

// TexelBytes returns the size of an RGBA texel.
func (s Size) TexelBytes() int { return 4 * int(s) }

// Put writes the nearest finite number to v at an index. NaN becomes zero.
func (s Size) Put(into []byte, index int, v float32) {
	if v != v {
		v = 0
	}
	if s == Float {
		// The readers take what is brighter for an overflow.
		v = min(max(v, -limit.Brightness), limit.Brightness)
		binary.LittleEndian.PutUint32(into[4*index:], math.Float32bits(v))
		return
	}
	v = min(max(v, -scene.LargestHalf), scene.LargestHalf)
	binary.LittleEndian.PutUint16(into[2*index:], float16.Fromfloat32(v).Bits())
}

// Append adds an RGBA texel.
func (s Size) Append(out []byte, texel [4]float32) []byte {
	var packed [16]byte
	for i, v := range texel {
		s.Put(packed[:], i, v)
	}
	return append(out, packed[:s.TexelBytes()]...)
}

// Texel returns one of the texels that Append wrote. What is not finite becomes zero.
func (s Size) Texel(data []byte, index int) (texel [4]float32) {
	data = data[index*s.TexelBytes():]
	for i := range texel {
		var v float32
		if s == Float {
			v = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		} else {
			v = float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32()
		}
		if max(v, -v) <= limit.Brightness {
			texel[i] = v
		}
	}
	return texel
}
