package ktx2

import (
	"encoding/binary"
	"errors"
)

// ETC1S with BasisLZ is described in an appendix of the KTX 2.0 specification. Each block is two numbers: that of a
// palette of four colours, and that of the selectors which choose among them.

var errETC1S = errors.New("its ETC1S data is not valid")

type palette [4][3]uint8

// codebooks are what all the slices of a file share.
type codebooks struct {
	palettes  []palette
	selectors [][4]uint8 // a byte a row

	sources, paletteSteps, selectorCodes, runs *huffman
	historySize                                int
}

func (f *basisFile) decodeETC1S(out canvas, payload []byte) error {
	var global struct {
		Palettes, Selectors uint16
		Lengths             [4]uint32 // of palettes, selectors, codes and extensions
		Flags               uint32    // from here on, the first of the images, one for each level
		Color, Alpha        span
	}
	const headerBytes, imageBytes = 20, 20
	data := cut(f.data, f.GlobalOffset, f.GlobalLength)
	if _, err := binary.Decode(data, little, &global); err != nil {
		return errTruncated
	}
	var sections [3]bitReader
	at := headerBytes + imageBytes*uint64(max(f.Levels, 1))
	for i := range sections {
		sections[i].rest = cut(data, at, uint64(global.Lengths[i]))
		at += uint64(global.Lengths[i])
	}
	codes := &sections[2]
	books := codebooks{
		readPalettes(&sections[0], int(global.Palettes)), readSelectors(&sections[1], int(global.Selectors)),
		codes.huffman(), codes.huffman(), codes.huffman(), codes.huffman(), codes.bits(13),
	}
	if sections[0].failed || sections[1].failed || codes.failed || global.Palettes == 0 || books.historySize == 0 {
		return errETC1S
	}
	slice := func(s span) []byte { return cut(payload, uint64(s.Offset), uint64(s.Length)) }
	err := books.decodeSlice(out, slice(global.Color), func(pixel []uint8, c [3]uint8) {
		pixel[0], pixel[1], pixel[2], pixel[3] = c[0], c[1], c[2], 255
	})
	if err != nil || global.Alpha.Length == 0 {
		return err
	}
	return books.decodeSlice(out, slice(global.Alpha), func(pixel []uint8, c [3]uint8) { pixel[3] = c[1] })
}

// spreads are how far ETC1's inner and outer colours lie from the base colour.
var spreads = [8][2]int{{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}}

func readPalettes(r *bitReader, count int) []palette {
	steps := [3]*huffman{r.huffman(), r.huffman(), r.huffman()} // after a dark, a middling and a bright value
	spreadSteps, grey := r.huffman(), r.bits(1) == 1
	palettes, base, spread := make([]palette, count), [3]int{16, 16, 16}, 0
	for i := range palettes {
		spread = (spread + r.symbol(spreadSteps)) % len(spreads)
		inner, outer := spreads[spread][0], spreads[spread][1]
		for c := range base {
			if grey && c > 0 {
				base[c] = base[0]
			} else {
				base[c] = (base[c] + r.symbol(steps[(base[c]+2)/12])) % 32
			}
			for k, offset := range [4]int{-outer, -inner, inner, outer} {
				palettes[i][k][c] = uint8(min(max(widen(base[c], 5, 8)+offset, 0), 255))
			}
		}
	}
	return palettes
}

func readSelectors(r *bitReader, count int) [][4]uint8 {
	if r.bits(2) != 0 { // from a codebook that is not in the file
		r.failed = true
	}
	var changes *huffman
	if plain := r.bits(1) == 1; !plain {
		changes = r.huffman()
	}
	selectors := make([][4]uint8, count)
	for i := range selectors {
		for y := range 4 {
			if i == 0 || changes == nil {
				selectors[i][y] = uint8(r.bits(8))
			} else {
				selectors[i][y] = selectors[i-1][y] ^ uint8(r.symbol(changes))
			}
		}
	}
	return selectors
}

// sliceReader reads the blocks of one slice, by rows.
type sliceReader struct {
	bitReader
	*codebooks
	source, sourceRun int
	history           []int // of selectors
	oldest, run       int
}

func (b *codebooks) decodeSlice(out canvas, data []byte, put func(pixel []uint8, c [3]uint8)) error {
	r := sliceReader{
		bitReader: bitReader{rest: data}, codebooks: b, history: make([]int, b.historySize), oldest: b.historySize / 2,
	}
	across, down := out.blocks()
	sources := make([]int, (across+1)/2)
	above := make([]int, across) // palettes
	last := 0
	for y := range down {
		aboveLeft := 0
		for x := range across {
			if x%2 == 0 && y%2 == 0 {
				sources[x/2] = r.nextSources()
			}
			switch sources[x/2] >> (x%2*2 + y%2*4) & 3 { // with 0, the palette stays
			case 1:
				last = above[x]
			case 2:
				last = aboveLeft
			case 3:
				last = (last + r.symbol(b.paletteSteps)) % len(b.palettes)
			}
			aboveLeft, above[x] = above[x], last
			selector := r.nextSelector()
			if r.failed || selector >= len(b.selectors) {
				return errETC1S
			}
			for i, row := range out.rows(x, y) {
				for choices := b.selectors[selector][i]; len(row) > 0; row, choices = row[4:], choices>>2 {
					put(row, b.palettes[last][choices&3])
				}
			}
		}
	}
	return nil
}

// nextSources says where each of 2 × 2 blocks gets its palette, in two bits.
func (r *sliceReader) nextSources() int {
	const repeat = 256
	if r.sourceRun > 0 {
		r.sourceRun--
	} else if symbol := r.symbol(r.sources); symbol == repeat {
		r.sourceRun = r.varint(4) + 2
	} else {
		r.source = symbol
	}
	return r.source
}

// nextSelector reads a selector's number, or its place in the history, or a run of the first there.
func (r *sliceReader) nextSelector() int {
	if r.run > 0 {
		r.run--
		return r.history[0]
	}
	symbol := r.symbol(r.selectorCodes)
	switch at := symbol - len(r.selectors); {
	case at < 0:
		r.history[r.oldest] = symbol
		r.oldest++
		if r.oldest == len(r.history) {
			r.oldest /= 2
		}
		return symbol
	case at < len(r.history):
		r.history[at], r.history[at/2] = r.history[at/2], r.history[at]
		return r.history[at/2]
	}
	const longRun = 63
	r.run = r.symbol(r.runs)
	if r.run == longRun {
		r.run = r.varint(7)
	}
	r.run += 2
	return r.history[0]
}
