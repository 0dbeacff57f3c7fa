// Package wire turns large arrays of numbers into bytes and back by copying them, which gob is too
// slow for. One function describes a type for both directions. Every CPU that Kiln runs on is
// little-endian, and the values must have no pointers and no padding.
package wire

import (
	"io"
	"unsafe"
)

// Codec either writes values or reads them.
type Codec struct {
	data    []byte
	reading bool
	err     error
}

// Writer returns a codec that writes, with room for about size bytes.
func Writer(size int) *Codec { return &Codec{data: make([]byte, 0, size)} }

// Reader returns a codec that reads data.
func Reader(data []byte) *Codec { return &Codec{data: data, reading: true} }

// Bytes returns what has been written.
func (c *Codec) Bytes() []byte { return c.data }

// Err reports whether the data ran out.
func (c *Codec) Err() error { return c.err }

func transfer[T any](c *Codec, first *T, count int) {
	memory := unsafe.Slice((*byte)(unsafe.Pointer(first)), count*int(unsafe.Sizeof(*first)))
	switch {
	case !c.reading:
		c.data = append(c.data, memory...)
	case len(memory) > len(c.data):
		c.err, c.data = io.ErrUnexpectedEOF, nil
	default:
		c.data = c.data[copy(memory, c.data):]
	}
}

// Value codes one value of a fixed size.
func Value[T any](c *Codec, value *T) { transfer(c, value, 1) }

// Int codes an int.
func Int(c *Codec, value *int) {
	wide := int64(*value)
	Value(c, &wide)
	if c.reading {
		*value = int(wide)
	}
}

// length codes a slice's length, and when reading makes it, if the data can hold that many.
func length[T any](c *Codec, values *[]T, leastEach int) {
	count := len(*values)
	Int(c, &count)
	if !c.reading {
		return
	}
	if count < 0 || count > len(c.data)/leastEach {
		c.err, c.data, count = io.ErrUnexpectedEOF, nil, 0
	}
	*values = make([]T, count)
}

// Slice codes values of a fixed size.
func Slice[T any](c *Codec, values *[]T) {
	var one T
	length(c, values, int(unsafe.Sizeof(one)))
	if len(*values) > 0 {
		transfer(c, &(*values)[0], len(*values))
	}
}

// Each codes values that code takes at least eight bytes for.
func Each[T any](c *Codec, values *[]T, code func(*T)) {
	length(c, values, 8)
	for i := range *values {
		code(&(*values)[i])
	}
}

// String codes text.
func String(c *Codec, text *string) {
	bytes := []byte(*text)
	Slice(c, &bytes)
	if c.reading {
		*text = string(bytes)
	}
}
