package exr

import "encoding/binary"

const (
	maxCodeBits = 58
	quickBits   = 12
)

// huffman is the canonical code of PIZ, in which longer codes come first in numerical order.
type huffman struct {
	first    [maxCodeBits + 1]uint64  // by length: the lowest code
	symbols  [maxCodeBits + 1][]int32 // by length: the symbols, in the order of their codes
	quickest [1 << quickBits]struct { // by the next bits: a short code, if one matches
		symbol, length int32
	}
}

// bitReader reads from the highest bit of each byte down, and gives zeros past the end.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) peek() uint64 {
	window := r.data[min(r.at/8, len(r.data)):]
	if len(window) < 9 {
		var padded [9]byte
		copy(padded[:], window)
		window = padded[:]
	}
	shift := uint(r.at) % 8
	return binary.BigEndian.Uint64(window)<<shift | uint64(window[8])>>(8-shift)
}

func (r *bitReader) take(n int) int {
	value := int(r.peek() >> (64 - n))
	r.at += n
	return value
}

// decode fills words, and reports whether the data was sound.
func (h *huffman) decode(words []uint16, data []byte) bool {
	c := &cursor{rest: data}
	lowest, repeat := c.int32(), c.int32() // the highest symbol repeats the last word
	c.take(12)
	r := &bitReader{data: c.rest}
	if c.short || lowest < 0 || repeat > 1<<16 || !h.readCodes(r, lowest, repeat) {
		return false
	}
	r.at = (r.at + 7) &^ 7
	for i := 0; i < len(words); {
		symbol := h.next(r)
		if symbol < 0 {
			return false
		}
		if symbol != repeat {
			words[i] = uint16(symbol)
			i++
			continue
		}
		end := i + r.take(8)
		if i == 0 || end == i || end > len(words) {
			return false
		}
		for ; i < end; i++ {
			words[i] = words[i-1]
		}
	}
	return r.at <= 8*len(r.data)
}

func (h *huffman) readCodes(r *bitReader, lowest, highest int) bool {
	for length := range h.symbols {
		h.symbols[length] = h.symbols[length][:0]
	}
	for symbol := lowest; symbol <= highest; {
		switch length := r.take(6); {
		case r.at > 8*len(r.data):
			return false
		case length == 63: // a long run of unused symbols
			symbol += r.take(8) + 6
		case length > maxCodeBits: // a short run
			symbol += length - maxCodeBits + 1
		default:
			h.symbols[length] = append(h.symbols[length], int32(symbol))
			symbol++
		}
	}
	clear(h.quickest[:])
	var code uint64
	for length := maxCodeBits; length > 0; length-- {
		h.first[length] = code
		code += uint64(len(h.symbols[length]))
		if code > 1<<length {
			return false
		}
		code /= 2
		if length > quickBits {
			continue
		}
		for i, symbol := range h.symbols[length] {
			entries := h.quickest[(int(h.first[length])+i)<<(quickBits-length):][:1<<(quickBits-length)]
			for j := range entries {
				entries[j].symbol, entries[j].length = symbol, int32(length)
			}
		}
	}
	return true
}

// next returns a symbol, or −1 if no code matches.
func (h *huffman) next(r *bitReader) int {
	window := r.peek()
	if quick := h.quickest[window>>(64-quickBits)]; quick.length > 0 {
		r.at += int(quick.length)
		return int(quick.symbol)
	}
	for length := quickBits + 1; length <= maxCodeBits; length++ {
		if i := window>>(64-length) - h.first[length]; i < uint64(len(h.symbols[length])) {
			r.at += length
			return int(h.symbols[length][i])
		}
	}
	return -1
}
