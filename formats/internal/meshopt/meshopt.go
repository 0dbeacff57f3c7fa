// Package meshopt unpacks the buffer views of EXT_meshopt_compression and KHR_meshopt_compression.
package meshopt

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errDamaged = errors.New("its meshopt data is damaged")

// maxRatio is more than any mode can shrink data by.
const maxRatio = 1 << 10

// Decode returns count elements of stride bytes each. Mode and filter are named as in glTF.
func Decode(data []byte, count, stride int, mode, filter string) ([]byte, error) {
	if len(data) == 0 || count < 0 || stride <= 0 || stride > 256 || count > maxRatio*len(data)/stride {
		return nil, errDamaged
	}
	out, version, r := make([]byte, count*stride), data[0], &reader{rest: data[1:]}
	index := stride == 2 || stride == 4
	switch {
	case mode == "ATTRIBUTES" && version&^1 == 0xa0 && stride%4 == 0:
		decodeAttributes(out, r, stride, version == 0xa1)
	case mode == "TRIANGLES" && version == 0xe1 && index && count%3 == 0:
		decodeTriangles(indices{out, stride}, r)
	case mode == "INDICES" && version == 0xd1 && index:
		decodeSequence(indices{out, stride}, r)
	default:
		return nil, fmt.Errorf("meshopt has no mode %.20q of version %#x with %d elements of %d bytes",
			mode, version, count, stride)
	}
	if r.failed || len(r.rest) > 0 {
		return nil, errDamaged
	}
	return out, unfilter(out, stride, filter)
}

// reader gives zeros past its end, and remembers that it did.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.failed = nil, true
		return make([]byte, n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// takeLast cuts n bytes off the end.
func (r *reader) takeLast(n int) []byte {
	front := r.take(max(len(r.rest)-n, 0))
	last := r.take(n)
	r.rest = front
	return last
}

func (r *reader) varint() uint32 {
	value, n := binary.Uvarint(r.rest)
	r.failed = r.failed || n <= 0
	r.take(max(n, 0))
	return uint32(value)
}

func unzigzag[T uint8 | uint16 | uint32](v T) T { return v>>1 ^ -(v & 1) }
