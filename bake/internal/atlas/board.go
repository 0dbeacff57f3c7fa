package atlas

import "math/bits"

// board is a strip of cells of fixed width, on which shapes are placed as high as they will go.
// Each placed shape blocks its own cells and those within gap of them.
type board struct {
	width, gap int
	words      int      // in a row, with one to spare
	free       []uint64 // a bit for each cell
	room       []int32  // by row: at least the length of its longest free run
	// resume is the row at which the last search for a shape of each class ended. Rows only fill
	// up, so the next search starts there.
	resume map[uint64]int

	fitting, eroded []uint64
}

func newBoard(width, gap int) *board {
	words := width/64 + 2
	return &board{
		width: width, gap: gap, words: words, resume: map[uint64]int{},
		fitting: make([]uint64, words), eroded: make([]uint64, words),
	}
}

func (b *board) row(y int) []uint64 { return b.free[y*b.words : (y+1)*b.words] }

// extend makes sure that there are n rows.
func (b *board) extend(n int) {
	for len(b.room) < n {
		for i := range b.words {
			b.free = append(b.free, lowBits(b.width-64*i))
		}
		b.room = append(b.room, int32(b.width))
	}
}

// lowBits returns a word with its n lowest bits set, for any n.
func lowBits(n int) uint64 { return 1<<uint(max(n, 0)) - 1 }

// find returns the highest, then leftmost, place for s with its top above row limit.
func (b *board) find(s *shape, class uint64, limit int) (x, y int, ok bool) {
	if s.w > b.width {
		return 0, 0, false
	}
	blocker := 0 // the run that ruled out the last row is likely to rule out the next
	for y = b.resume[class]; y < limit; y++ {
		b.extend(y + s.h)
		x, ok = b.fitInRow(s, y, &blocker)
		if ok {
			break
		}
	}
	b.resume[class] = y
	return x, y, ok
}

// fitInRow tries all columns at once for the place of s with its top in row y.
func (b *board) fitInRow(s *shape, y int, blocker *int) (x int, ok bool) {
	if r := s.runs[*blocker]; b.room[y+int(r.y)] < r.n {
		return 0, false
	}
	for i, r := range s.runs {
		if b.room[y+int(r.y)] < r.n {
			*blocker = i
			return 0, false
		}
	}
	for i := range b.fitting {
		b.fitting[i] = lowBits(b.width - s.w + 1 - 64*i)
	}
	// Halving the stride meets rows that differ, and so a clash, sooner than reading order would.
	if !b.narrow(s.runs[*blocker], y) || *blocker != 0 && !b.narrow(s.runs[0], y) {
		return 0, false
	}
	for stride := 1 << bits.Len(uint(len(s.runs))); stride > 1; stride /= 2 {
		for i := stride / 2; i < len(s.runs); i += stride {
			if i != *blocker && !b.narrow(s.runs[i], y) {
				*blocker = i
				return 0, false
			}
		}
	}
	for b.fitting[x] == 0 {
		x++
	}
	return 64*x + bits.TrailingZeros64(b.fitting[x]), true
}

// narrow strikes from fitting the columns at which run r is blocked, and reports whether any is left.
func (b *board) narrow(r run, y int) bool {
	y += int(r.y)
	eroded := b.eroded
	copy(eroded, b.row(y))
	for have := 1; have < int(r.n); {
		by := min(have, int(r.n)-have)
		if !andShifted(eroded, eroded, by) {
			b.room[y] = int32(have + by - 1)
			return false
		}
		have += by
	}
	return andShifted(b.fitting, eroded, int(r.x))
}

// andShifted clears each bit i of dst for which bit i+by of src is clear, and reports whether any
// is left. The last word of both is zero.
func andShifted(dst, src []uint64, by int) bool {
	src = src[by/64:]
	shift, left := uint(by%64), uint64(0)
	n := len(src) - 1
	for i := range n {
		dst[i] &= src[i]>>(shift&63) | src[i+1]<<1<<(^shift&63)
		left |= dst[i]
	}
	if n < len(dst)-1 {
		clear(dst[n:])
	}
	return left != 0
}

func (b *board) place(s *shape, x, y int) {
	b.extend(y + s.h + b.gap)
	for _, r := range s.runs {
		first, end := max(0, x+int(r.x)-b.gap), min(b.width, x+int(r.x+r.n)+b.gap)
		for row := max(0, y+int(r.y)-b.gap); row <= y+int(r.y)+b.gap; row++ {
			words := b.row(row)
			for i := first / 64; 64*i < end; i++ {
				words[i] &^= lowBits(end-64*i) &^ lowBits(first-64*i)
			}
		}
	}
}
