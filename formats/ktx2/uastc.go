package ktx2

import (
	"math/bits"
	"strings"
)

// UASTC is described in the Khronos Data Format Specification.

// uastcMode is the layout of a block. Each field is a number of bits, unless it says otherwise.
type uastcMode struct {
	code, codeBits int      // what the block starts with
	hints          int      // for transcoders
	channels       int      // 2 is luminance and alpha
	base, bits     int      // each end of a channel is a digit in this base, and these bits
	weight         int      // for each texel, in each plane
	planes         int      // with two, one channel has weights of its own
	patterns       []string // each texel's subset
}

var uastcModes = []uastcMode{
	{0x01, 4, 15, 3, 3, 6, 4, 1, nil},
	{0x35, 6, 15, 3, 1, 8, 2, 1, nil},
	{0x1d, 5, 15, 3, 1, 4, 3, 1, twoSubsets},
	{0x03, 5, 15, 3, 3, 2, 2, 1, threeSubsets},
	{0x13, 5, 15, 3, 5, 3, 2, 1, twoSubsets},
	{0x0b, 5, 15, 3, 1, 8, 3, 1, nil},
	{0x1b, 5, 15, 3, 5, 5, 2, 2, nil},
	{0x07, 5, 15, 3, 5, 3, 2, 1, twoSubsetsOfMode7},
	{code: 0x17, codeBits: 5}, // one colour
	{0x0f, 5, 23, 4, 1, 4, 2, 1, twoSubsets},
	{0x02, 3, 17, 4, 3, 4, 4, 1, nil},
	{0x00, 2, 17, 4, 3, 4, 2, 2, nil},
	{0x06, 3, 17, 4, 3, 6, 3, 1, nil},
	{0x1f, 5, 23, 4, 1, 8, 1, 2, nil},
	{0x0d, 5, 23, 4, 1, 8, 2, 1, nil},
	{0x05, 7, 23, 2, 1, 8, 4, 1, nil},
	{0x15, 6, 23, 2, 1, 8, 2, 1, twoSubsets},
	{0x25, 6, 23, 2, 1, 8, 2, 2, nil},
	{0x09, 4, 15, 3, 1, 5, 5, 1, nil},
}

var (
	twoSubsets = strings.Fields(`
		0011001100110011 0001000100010001 1000100010001000 0001001100110111 1111111011101100 0011011101111111
		1110110010000000 1111111011001000 0000000000010011 1100100000000000 0000000101111111 1111111111101000
		1110100000000000 1111111100000000 0000111111111111 1111111111110000 1000111011111111 1111111101110001
		0111001100010000 0011000100000000 0000100011001110 1111111101110011 1000110011001110 0011000100010000
		1111011101110011 0110011001100110 1111000000001111 1010101010101010 1111000011110000 1001001101101100`)
	twoSubsetsOfMode7 = strings.Fields(`
		0000111100000000 0010001000100010 1100110010000000 0000000100110011 1111111100001111 0100010001000100
		0001001111111111 0111001100110011 1100000000111100 0111011100000000 0000000011101110 1100000000001100
		0111001100000000 0000000111111111 1111111111110110 1100110011001000 1111111110001000 0011011011001000
		1111011100000000`)
	threeSubsets = strings.Fields(`
		0000000011221122 1111111100002222 1111000000002222 1111222200000000 1120112011201120 0112011201120112
		0211021102110211 2000200021112111 2012201220122012 1111000022221111 0022001100110022`)
)

func modeOf(first byte) *uastcMode {
	for i := range uastcModes {
		if m := &uastcModes[i]; int(first)&(1<<m.codeBits-1) == m.code {
			return m
		}
	}
	return nil
}

// decodeUASTC reports whether a block is valid.
func decodeUASTC(data []byte, out *block) bool {
	m := modeOf(data[0])
	if m == nil {
		return false
	}
	r := &bitReader{rest: data}
	r.bits(m.codeBits + m.hints)
	if m.channels == 0 {
		rgba := r.bits(32)
		for i := range out {
			out[i] = uint8(rgba >> (i % 4 * 8))
		}
		return true
	}
	pattern, subsets := "0000000000000000", 1
	if m.patterns != nil {
		i := r.bits(bits.Len(uint(len(m.patterns))))
		if i >= len(m.patterns) {
			return false
		}
		pattern, subsets = m.patterns[i], 2
		if strings.Contains(pattern, "2") {
			subsets = 3
		}
	}
	apart := 3 // the channel of the last plane
	if m.planes == 2 && m.channels > 2 {
		apart = r.bits(2)
	}
	ends := m.readEnds(r, subsets)
	var begun [3]bool
	for texel := range 16 {
		subset, bits := pattern[texel]-'0', m.weight
		if !begun[subset] { // its first weight is in the lower half
			begun[subset], bits = true, bits-1
		}
		var weights [4]int
		for plane := range m.planes {
			w := widen(r.bits(bits), m.weight, 6)
			w += w / 33
			weights[apart] = w
			if plane == 0 {
				weights = [4]int{w, w, w, w}
			}
		}
		for c, w := range weights {
			low, high := ends[subset][c][0], ends[subset][c][1]
			out[4*texel+c] = uint8((0x101*(low*(64-w)+high*w) + 32) >> 14)
		}
	}
	return true
}

// readEnds returns the low and high end of each channel of each subset.
func (m *uastcMode) readEnds(r *bitReader, subsets int) (ends [3][4][2]int) {
	count := 2 * m.channels * subsets
	var digits [18]int
	for i := 0; i < count && m.base > 1; {
		group, bits := 3, 7
		if m.base == 3 {
			group = min(5, count-i)
			bits = (8*group + 4) / 5
		}
		packed := r.bits(bits)
		for range group {
			digits[i], packed = packed%m.base, packed/m.base
			i++
		}
	}
	for i, digit := range digits[:count] {
		ends[i/2/m.channels][i/2%m.channels][i%2] = m.unquantize(digit, r.bits(m.bits))
	}
	for s, e := range ends[:subsets] {
		switch m.channels {
		case 2:
			ends[s] = [4][2]int{e[0], e[0], e[0], e[1]}
		case 3:
			ends[s][3] = [2]int{255, 255}
		}
	}
	return ends
}

// unquantize is ASTC's, for the ranges that UASTC has. The lowest bit mirrors the value.
func (m *uastcMode) unquantize(digit, bits int) int {
	if m.base == 1 {
		return widen(bits, m.bits, 8)
	}
	var value int
	switch x := bits >> 1; m.bits {
	case 2:
		value = 93*digit + 0b100010110*x
	case 3:
		value = 26*digit + (x<<7 | x<<1 | x>>1)
	case 4:
		value = 22*digit + (x<<6 | x)
	case 5:
		value = 6*digit + (x<<5 | x>>3)
	case 6:
		value = 5*digit + (x<<4 | x>>4)
	}
	return value>>2 ^ 255*(bits&1)
}
