package meshopt

import (
	"encoding/binary"
	"math/bits"
)

const (
	groupSize    = 16
	maxBlockSize = 256
)

var little = binary.LittleEndian

// decodeAttributes reads blocks of elements. A block holds a plane for each byte of an element,
// of differences from the element before.
func decodeAttributes(out []byte, r *reader, stride int, version1 bool) {
	words := stride / 4
	predictors, controls := make([]byte, words), make([]byte, words)
	tail, padded := stride, 32
	if version1 {
		predictors, tail, padded = r.takeLast(words), stride+words, 24
	}
	previous := r.takeLast(stride)
	r.takeLast(max(padded-tail, 0))

	blockBytes := stride * min(8192/stride&^(groupSize-1), maxBlockSize)
	var planes [4][maxBlockSize]byte
	for len(out) > 0 && !r.failed {
		block := out[:min(blockBytes, len(out))]
		count := len(block) / stride
		if version1 {
			controls = r.take(words)
		}
		for w, predictor := range predictors {
			for b := range planes {
				readPlane(&planes[b], r, count, controls[w]>>(2*b)&3, version1)
			}
			r.failed = r.failed || predictor&3 == 3
			word := little.Uint32(previous[4*w:])
			for i := range count {
				word = predict(word, [4]byte{planes[0][i], planes[1][i], planes[2][i], planes[3][i]}, predictor)
				little.PutUint32(block[i*stride+4*w:], word)
			}
		}
		previous, out = block[len(block)-stride:], out[len(block):]
	}
}

// predict applies a difference to four bytes, to two pairs of bytes, or to one rotated word.
func predict(word uint32, difference [4]byte, predictor byte) (next uint32) {
	switch predictor & 3 {
	case 0:
		for b, d := range difference {
			next |= uint32(byte(word>>(8*b))+unzigzag(d)) << (8 * b)
		}
		return next
	case 1:
		low := uint16(word) + unzigzag(little.Uint16(difference[:]))
		high := uint16(word>>16) + unzigzag(little.Uint16(difference[2:]))
		return uint32(high)<<16 | uint32(low)
	}
	return word ^ bits.RotateLeft32(little.Uint32(difference[:]), -int(predictor>>4))
}

func readPlane(plane *[maxBlockSize]byte, r *reader, count int, control byte, version1 bool) {
	widths := [4]int{0, 2, 4, 8}
	switch {
	case !version1:
	case control == 0:
		widths = [4]int{0, 1, 2, 4}
	case control == 1:
		widths = [4]int{1, 2, 4, 8}
	case control == 2:
		clear(plane[:])
		return
	default:
		copy(plane[:], r.take(count))
		return
	}
	groups := (count + groupSize - 1) / groupSize
	choices := r.take((groups + 3) / 4)
	for g := range groups {
		readGroup(plane[g*groupSize:][:groupSize], r, widths[choices[g/4]>>(g%4*2)&3])
	}
}

// readGroup reads values of width bits. The largest value stands for a whole byte that follows.
func readGroup(group []byte, r *reader, width int) {
	packed := r.take(groupSize * width / 8)
	if width%8 == 0 {
		clear(group[copy(group, packed):])
		return
	}
	escape := byte(1<<width - 1)
	for i := range group {
		shift := 8 - width - i*width%8
		if width == 1 {
			shift = i % 8
		}
		group[i] = packed[i*width/8] >> shift & escape
		if group[i] == escape {
			group[i] = r.take(1)[0]
		}
	}
}
