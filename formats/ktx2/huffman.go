package ktx2

const maxCodeBits = 16

// huffman is a canonical code, as in Deflate.
type huffman struct {
	counts  [maxCodeBits + 1]int // of codes, by length
	symbols []uint16             // in the order of their codes
}

func newHuffman(lengths []uint8) *huffman {
	h := &huffman{symbols: make([]uint16, 0, len(lengths))}
	for length := uint8(1); length <= maxCodeBits; length++ {
		for symbol, own := range lengths {
			if own == length {
				h.counts[length]++
				h.symbols = append(h.symbols, uint16(symbol))
			}
		}
	}
	return h
}

func (r *bitReader) symbol(h *huffman) int {
	shorter, rank := 0, 0 // how many codes are shorter, and this one's place among the others
	for _, count := range h.counts[1:] {
		rank = rank<<1 | r.bits(1)
		if rank < count {
			return int(h.symbols[shorter+rank])
		}
		shorter, rank = shorter+count, rank-count
	}
	r.failed = true
	return 0
}

// huffman reads a code, whose lengths are coded in turn.
func (r *bitReader) huffman() *huffman {
	total := r.bits(14)
	if total == 0 {
		return &huffman{}
	}
	order := []int{17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16}
	small := make([]uint8, len(order))
	for _, symbol := range order[:min(r.bits(5), len(order))] {
		small[symbol] = uint8(r.bits(3))
	}
	code, lengths := newHuffman(small), make([]uint8, 0, total)
	for len(lengths) < total && !r.failed {
		symbol := r.symbol(code)
		length, run := uint8(symbol), 1
		if symbol > maxCodeBits {
			// Two symbols are runs of zeros, and two repeat the last length.
			kind := symbol - maxCodeBits - 1
			length, run = 0, [4]int{3, 11, 3, 7}[kind]+r.bits([4]int{3, 7, 2, 7}[kind])
			if kind >= 2 && len(lengths) > 0 {
				length = lengths[len(lengths)-1]
			}
		}
		for range run {
			lengths = append(lengths, length)
		}
	}
	r.failed = r.failed || len(lengths) != total
	return newHuffman(lengths)
}

// varint reads a number in pieces of the given size, each followed by a bit that says whether there are more.
func (r *bitReader) varint(size int) (value int) {
	for shift, more := 0, 1; more == 1 && shift < 32; shift += size {
		value |= r.bits(size) << shift
		more = r.bits(1)
	}
	return value
}
