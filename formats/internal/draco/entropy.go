package draco

import (
	"encoding/binary"
	"math"
	"slices"
)

// reader fails at the end of its data.
type reader struct{ rest []byte }

func (r *reader) take(n int) []byte {
	check(n <= len(r.rest))
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() int { return int(r.take(1)[0]) }

// fixed reads a little-endian number of up to four bytes.
func (r *reader) fixed(bytes int) (value uint32) {
	for i, b := range r.take(bytes) {
		value |= uint32(b) << (8 * i)
	}
	return value
}

func (r *reader) float() float32 { return math.Float32frombits(r.fixed(4)) }

func (r *reader) varint() int {
	value, n := binary.Uvarint(r.rest)
	check(n > 0 && value <= math.MaxUint32)
	r.take(n)
	return int(value)
}

// bitReader takes bytes as it needs them, and gives their lowest bits first.
type bitReader struct {
	from  *reader
	held  uint64
	count int
}

func (b *bitReader) bits(n int) int32 {
	for ; b.count < n; b.count += 8 {
		b.held |= uint64(b.from.byte()) << b.count
	}
	value := b.held & (1<<n - 1)
	b.held, b.count = b.held>>n, b.count-n
	return int32(value)
}

// rans is the state of an asymmetric numeral system, whose data is read from the end.
type rans struct {
	data         []byte
	state, floor uint32
}

func (r *reader) rans(floor uint32) rans {
	data := r.take(r.varint())
	check(len(data) > 0)
	size := int(data[len(data)-1]>>6) + 1 // of the first state, whose top two bits say so
	check(size <= len(data))
	tail := reader{data[len(data)-size:]}
	return rans{data[:len(data)-size], tail.fixed(size)&(1<<(8*size-2)-1) + floor, floor}
}

// split returns the state's lowest bits, and the others.
func (a *rans) split(bits int) (high, low uint32) {
	for a.state < a.floor && len(a.data) > 0 {
		last := len(a.data) - 1
		a.state, a.data = a.state<<8|uint32(a.data[last]), a.data[:last]
	}
	return a.state >> bits, a.state & (1<<bits - 1)
}

// flagReader gives bits that all have one probability.
type flagReader struct {
	rans
	ones uint32 // in 256
}

func (r *reader) flags() *flagReader {
	zeros := r.byte()
	return &flagReader{r.rans(4096), uint32(uint8(256 - zeros))}
}

func (f *flagReader) next() bool {
	high, low := f.split(8)
	if low < f.ones {
		f.state = high*f.ones + low
		return true
	}
	f.state -= (high + 1) * f.ones
	return false
}

// symbolReader gives symbols by a table of their probabilities.
type symbolReader struct {
	rans
	precision int
	starts    []int32 // each symbol's first slot, and then the number of slots
	symbolAt  []int32 // by slot
}

func (d *decoder) symbolReader(symbolBits int) *symbolReader {
	count := d.varint()
	check(count <= 64*len(d.rest))
	s := &symbolReader{precision: min(max(3*symbolBits/2, 12), 20), starts: d.ints(count + 1)}
	s.symbolAt = d.ints(1 << s.precision)[:0]
	for symbol := 0; symbol < count; {
		first := d.byte()
		slots, run := 0, first>>2+1 // of symbols that never occur
		if more := first & 3; more < 3 {
			slots, run = first>>2|int(d.fixed(more))<<6, 1
		}
		check(symbol+run <= count && len(s.symbolAt)+slots <= 1<<s.precision)
		for range slots {
			s.symbolAt = append(s.symbolAt, int32(symbol))
		}
		for range run {
			symbol++
			s.starts[symbol] = int32(len(s.symbolAt))
		}
	}
	check(len(s.symbolAt) == 1<<s.precision)
	s.rans = d.rans(4 << s.precision)
	return s
}

func (s *symbolReader) next() int32 {
	high, slot := s.split(s.precision)
	symbol := s.symbolAt[slot]
	start, end := uint32(s.starts[symbol]), uint32(s.starts[symbol+1])
	s.state = high*(end-start) + slot - start
	return symbol
}

// symbols reads count numbers, which come in rows of the given width.
func (d *decoder) symbols(count, width int) []int32 {
	if count == 0 {
		return nil
	}
	const tagged, raw = 0, 1
	switch scheme := d.byte(); scheme {
	case tagged: // each row's bit length is a symbol, and its bits are plain
		lengths, plain := d.symbolReader(5), bitReader{from: &d.reader}
		values := d.ints(count)
		for row := range slices.Chunk(values, width) {
			length := int(lengths.next())
			check(length <= 32)
			for i := range row {
				row[i] = plain.bits(length)
			}
		}
		return values
	case raw:
		bits := d.byte()
		check(bits >= 1 && bits <= 18)
		symbols, values := d.symbolReader(bits), d.ints(count)
		for i := range values {
			values[i] = symbols.next()
		}
		return values
	}
	panic(failure{ErrDamaged})
}
