package ktx2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"kiln/formats/internal/halves"
	"kiln/scene"
)

const faces, maxFaceSide = 6, 16384

// Cube returns a cubemap as RGBA with an alpha of one, in halves if they hold it and else in floats.
// There must be at least one mip, and each has six square faces of half the size of the one before.
func Cube(mips [][6]*scene.Picture) *Texture {
	f := Format{Side: 1, plain: halves.SizeFor(scene.CubeNeedsFloats(mips))}
	t := &Texture{Format: f, Width: mips[0][0].Width, Height: mips[0][0].Width}
	for _, mip := range mips {
		level := make([][]byte, faces)
		for i, face := range mip {
			for _, c := range face.Pix {
				level[i] = f.plain.Append(level[i], [4]float32{c.R, c.G, c.B, 1})
			}
		}
		t.Levels = append(t.Levels, level)
	}
	return t
}

// DecodeCube reads the file of a [Cube].
func DecodeCube(data []byte) ([][6]*scene.Picture, error) {
	errTruncated := errors.New("the KTX2 file is truncated")
	file := bytes.NewReader(data)
	var h header
	if binary.Read(file, little, &h) != nil {
		return nil, errTruncated
	}
	f := Format{Side: 1, plain: halves.SizeFor(h.TypeSize == uint32(halves.Float))}
	want := newHeader(f, int(h.Width), int(h.Width), faces, int(h.Levels))
	want.Descriptor, want.KeyValues = h.Descriptor, h.KeyValues
	if h != want || h.Width > maxFaceSide || h.Levels == 0 || h.Levels > uint32(bits.Len32(h.Width)) {
		return nil, errors.New("it is not a KTX2 cubemap of RGBA halves or floats")
	}
	mips := make([][6]*scene.Picture, h.Levels)
	for i := range mips {
		var at level
		side := int(h.Width >> i)
		err := binary.Read(file, little, &at)
		if err != nil || at.Offset > uint64(len(data)) || len(data[at.Offset:]) < faces*f.Bytes(side, side) {
			return nil, errTruncated
		}
		for face := range faces {
			mips[i][face] = scene.NewPicture(side, side)
			for k := range side * side {
				c := f.plain.Texel(data[at.Offset:], face*side*side+k)
				mips[i][face].Pix[k] = scene.RGB{R: c[0], G: c[1], B: c[2]}
			}
		}
	}
	return mips, nil
}
