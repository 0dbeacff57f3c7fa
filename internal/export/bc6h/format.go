// Package bc6h compresses light into unsigned BC6H blocks, which the Khronos Data Format
// Specification describes under BPTC.
package bc6h

import (
	"encoding/binary"
	"fmt"
	"strings"
)

const blockBytes = 16 // for 4×4 texels

// A mode is one way to spend a block's bits.
type mode struct {
	code      uint64
	regions   int
	precision int    // of an endpoint, in bits
	delta     [3]int // the bits of every endpoint but the first; fewer than precision for an offset from that
	layout    []slot
}

// slot names one bit of one channel of one endpoint.
type slot struct{ end, channel, bit uint8 }

// newMode reads a layout from the lowest bit up. "gy0-3" is bits 0 to 3 of green in the third of the
// endpoints w, x, y and z.
func newMode(code uint64, regions, precision int, delta [3]int, layout string) *mode {
	m := &mode{code: code, regions: regions, precision: precision, delta: delta}
	for field := range strings.FieldsSeq(layout) {
		var from, to int
		if n, _ := fmt.Sscanf(field[2:], "%d-%d", &from, &to); n < 2 {
			to = from
		}
		step := min(max(to-from, -1), 0)*2 + 1
		for bit := from; bit != to+step; bit += step {
			m.layout = append(m.layout, slot{field[1] - 'w', uint8(strings.IndexByte("rgb", field[0])), uint8(bit)})
		}
	}
	return m
}

// These runs are in several layouts.
const (
	base10  = "rw0-9 gw0-9 bw0-9 "
	red5    = "ry0-4 bz2 rz0-4 bz3"
	deltas6 = "rx0-5 gy0-3 gx0-5 gz0-3 bx0-5 by0-3 ry0-5 rz0-5"
)

// Both lists run from the finest endpoints to the coarsest.
var (
	oneRegionModes = []*mode{
		newMode(15, 1, 16, [3]int{4, 4, 4}, base10+"rx0-3 rw15-10 gx0-3 gw15-10 bx0-3 bw15-10"),
		newMode(11, 1, 12, [3]int{8, 8, 8}, base10+"rx0-7 rw11-10 gx0-7 gw11-10 bx0-7 bw11-10"),
		newMode(7, 1, 11, [3]int{9, 9, 9}, base10+"rx0-8 rw10 gx0-8 gw10 bx0-8 bw10"),
		newMode(3, 1, 10, [3]int{10, 10, 10}, base10+"rx0-9 gx0-9 bx0-9"),
	}
	twoRegionModes = []*mode{
		newMode(2, 2, 11, [3]int{5, 4, 4},
			base10+"rx0-4 rw10 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-3 bw10 bz1 by0-3 "+red5),
		newMode(6, 2, 11, [3]int{4, 5, 4},
			base10+"rx0-3 rw10 gz4 gy0-3 gx0-4 gw10 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-3 bz0 bz2 rz0-3 gy4 bz3"),
		newMode(10, 2, 11, [3]int{4, 4, 5},
			base10+"rx0-3 rw10 by4 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-4 bw10 by0-3 ry0-3 bz1 bz2 rz0-3 bz4 bz3"),
		newMode(0, 2, 10, [3]int{5, 5, 5},
			"gy4 by4 bz4 "+base10+"rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 "+red5),
		newMode(14, 2, 9, [3]int{5, 5, 5},
			"rw0-8 by4 gw0-8 gy4 bw0-8 bz4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 "+red5),
		newMode(18, 2, 8, [3]int{6, 5, 5},
			"rw0-7 gz4 by4 gw0-7 bz2 gy4 bw0-7 bz3 bz4 rx0-5 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-5 rz0-5"),
		newMode(22, 2, 8, [3]int{5, 6, 5},
			"rw0-7 bz0 by4 gw0-7 gy5 gy4 bw0-7 gz5 bz4 rx0-4 gz4 gy0-3 gx0-5 gz0-3 bx0-4 bz1 by0-3 "+red5),
		newMode(26, 2, 8, [3]int{5, 5, 6},
			"rw0-7 bz1 by4 gw0-7 by5 gy4 bw0-7 bz5 bz4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-5 by0-3 "+red5),
		newMode(1, 2, 7, [3]int{6, 6, 6},
			"gy5 gz4 gz5 rw0-6 bz0 bz1 by4 gw0-6 by5 bz2 gy4 bw0-6 bz3 bz5 bz4 "+deltas6),
		newMode(30, 2, 6, [3]int{6, 6, 6},
			"rw0-5 gz4 bz0 bz1 by4 gw0-5 gy5 by5 bz2 gy4 bw0-5 gz5 bz3 bz5 bz4 "+deltas6),
	}
)

// A partition divides a block. Its mask has a bit for each texel of the second region, and the anchor is
// the one of those whose index has no top bit, as texel 0 is for the first region.
type partition struct {
	mask   uint16
	anchor int
}

var partitions = [32]partition{
	{0xCCCC, 15}, {0x8888, 15}, {0xEEEE, 15}, {0xECC8, 15}, {0xC880, 15}, {0xFEEC, 15}, {0xFEC8, 15}, {0xEC80, 15},
	{0xC800, 15}, {0xFFEC, 15}, {0xFE80, 15}, {0xE800, 15}, {0xFFE8, 15}, {0xFF00, 15}, {0xFFF0, 15}, {0xF000, 15},
	{0xF710, 15}, {0x008E, 2}, {0x7100, 8}, {0x08CE, 2}, {0x008C, 2}, {0x7310, 8}, {0x3100, 8}, {0x8CCE, 15},
	{0x088C, 2}, {0x3110, 8}, {0x6666, 2}, {0x366C, 2}, {0x17E8, 8}, {0x0FF0, 8}, {0x718E, 2}, {0x399C, 2},
}

func (s partition) region(texel int) int { return int(s.mask >> texel & 1) }

func (s partition) anchors(texel int) bool { return texel == 0 || texel == s.anchor }

// The share of the second endpoint at each index, in 64ths, for one region and for two.
var blends = [3][]int32{
	1: {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
	2: {0, 9, 18, 27, 37, 46, 55, 64},
}

// block is what a block's bits say.
type block struct {
	mode      *mode
	partition int
	ends      [4][3]int32 // at the mode's precision
	indices   [16]uint8
}

func (b *block) split() partition {
	if b.mode.regions == 1 {
		return partition{}
	}
	return partitions[b.partition]
}

// unquantize takes an endpoint to the 16 bits in which a GPU blends.
func unquantize(v int32, precision int) int32 {
	switch {
	case precision >= 15 || v == 0:
		return v
	case v == 1<<precision-1:
		return 0xFFFF
	default:
		return (v<<16 + 0x8000) >> precision
	}
}

// palette returns the light at each index of a region.
func (b *block) palette(region int, into *[16][3]float32) {
	light := halves()
	for c := range 3 {
		from := unquantize(b.ends[2*region][c], b.mode.precision)
		to := unquantize(b.ends[2*region+1][c], b.mode.precision)
		for i, blend := range blends[b.mode.regions] {
			into[i][c] = light[(from*(64-blend)+to*blend+32)>>6*31>>6]
		}
	}
}

func (b *block) pack(out []byte) {
	var words [2]uint64
	at := 0
	put := func(value uint64, bits int) {
		for i := range bits {
			words[at>>6] |= value >> i & 1 << (at & 63)
			at++
		}
	}
	m := b.mode
	if m.code < 2 {
		put(m.code, 2)
	} else {
		put(m.code, 5)
	}
	for _, s := range m.layout {
		value := b.ends[s.end][s.channel]
		if s.end > 0 && m.delta[0] < m.precision {
			value -= b.ends[0][s.channel]
		}
		put(uint64(value>>s.bit), 1)
	}
	if m.regions == 2 {
		put(uint64(b.partition), 5)
	}
	for i, index := range b.indices {
		if b.split().anchors(i) {
			put(uint64(index), 4-m.regions)
		} else {
			put(uint64(index), 5-m.regions)
		}
	}
	binary.LittleEndian.PutUint64(out, words[0])
	binary.LittleEndian.PutUint64(out[8:], words[1])
}
