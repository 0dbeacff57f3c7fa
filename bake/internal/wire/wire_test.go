package wire

import (
	"bytes"
	"reflect"
	"testing"
)

type record struct {
	count  int
	point  [2]float32
	values []uint16
	names  []string
}

func (r *record) code(c *Codec) {
	Int(c, &r.count)
	Value(c, &r.point)
	Slice(c, &r.values)
	Each(c, &r.names, func(name *string) { String(c, name) })
}

var (
	example = record{-2, [2]float32{1, -2}, []uint16{0x0102, 3}, []string{"é", ""}}
	encoded = []byte("\xfe\xff\xff\xff\xff\xff\xff\xff" + "\x00\x00\x80\x3f\x00\x00\x00\xc0" +
		"\x02\x00\x00\x00\x00\x00\x00\x00\x02\x01\x03\x00" +
		"\x02\x00\x00\x00\x00\x00\x00\x00" + "\x02\x00\x00\x00\x00\x00\x00\x00é" + "\x00\x00\x00\x00\x00\x00\x00\x00")
)

func TestLayoutIsLittleEndian(t *testing.T) {
	writer, reader := Writer(0), Reader(encoded)
	example.code(writer)
	if !bytes.Equal(writer.Bytes(), encoded) {
		t.Errorf("wrote %q, want %q", writer.Bytes(), encoded)
	}
	var got record
	got.code(reader)
	if reader.Err() != nil || !reflect.DeepEqual(got, example) {
		t.Errorf("read %v with error %v", got, reader.Err())
	}
}

func TestShortDataIsAnError(t *testing.T) {
	for i := range encoded {
		c := Reader(encoded[:i])
		new(record).code(c)
		if c.Err() == nil {
			t.Errorf("%d bytes of %d were enough", i, len(encoded))
		}
	}
}

func TestADamagedLengthMakesNoMoreThanTheDataHolds(t *testing.T) {
	for i := range encoded {
		for _, flip := range []byte{0x01, 0x7f, 0x80} {
			damaged := bytes.Clone(encoded)
			damaged[i] ^= flip
			var got record
			got.code(Reader(damaged))
			if 2*len(got.values) > len(damaged) || 8*len(got.names) > len(damaged) {
				t.Errorf("damage at byte %d made %d values and %d names", i, len(got.values), len(got.names))
			}
		}
	}
}
