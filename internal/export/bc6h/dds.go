package bc6h

import "encoding/binary"

// DDS returns the file of a picture or a cubemap. Levels run from the largest, each with one face or six.
func DDS(width, height int, levels [][][]byte) []byte {
	const (
		described, hasFourCC, dx10     = 0xA1007, 4, 0x30315844
		texture, complex, mipmapped    = 0x1000, 8, 0x400000
		allFaces, isCube, bc6h, twoDim = 0xFE00, 4, 95, 3
	)
	caps, caps2, misc := uint32(texture), uint32(0), uint32(0)
	if len(levels) > 1 {
		caps |= complex | mipmapped
	}
	if len(levels[0]) == 6 {
		caps, caps2, misc = caps|complex, allFaces, isCube
	}
	out, _ := binary.Append([]byte("DDS "), binary.LittleEndian, []uint32{ // values of a fixed size always encode
		124, described, uint32(height), uint32(width), uint32(len(levels[0][0])), 0, uint32(len(levels)),
		18: 32, hasFourCC, dx10, // the pixel format
		26: caps, caps2,
		31: bc6h, twoDim, misc, 1, 0, // the DX10 header
	})
	for face := range levels[0] {
		for _, level := range levels {
			out = append(out, level[face]...)
		}
	}
	return out
}
