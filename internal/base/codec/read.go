package codec

import (
	"encoding/binary"
	"errors"
	"reflect"
	"unsafe"
)

// Limits on what bytes can make a reader do.
const (
	maxGrowth = 32 // bytes of memory for each byte read
	maxDepth  = 1000
)

var errDamaged = errors.New("the data is damaged or cut short")

// Unmarshal reads what Marshal wrote. The fields that were left out are zero.
func (c *Codec[T]) Unmarshal(data []byte) (*T, error) {
	if c.err != nil {
		return nil, c.err
	}
	value, r := new(T), reader{data: data, allowance: maxGrowth*len(data) + 4096}
	r.value(c.root, unsafe.Pointer(value))
	if r.failed || len(r.data) > 0 {
		return nil, errDamaged
	}
	return value, nil
}

type reader struct {
	data      []byte
	seen      []target
	allowance int // of memory
	depth     int
	failed    bool
}

// require notes a failure, unless a thing holds. It reports whether reading may go on.
func (r *reader) require(holds bool) bool {
	r.failed = r.failed || !holds
	return !r.failed
}

func (r *reader) take(count int) (taken []byte) {
	if r.require(count <= len(r.data)) {
		taken, r.data = r.data[:count], r.data[count:]
	}
	return taken
}

// number returns 0 in place of one that is above most.
func (r *reader) number(limit int) int {
	n, used := binary.Uvarint(r.data)
	if !r.require(used > 0 && n <= uint64(limit)) {
		return 0
	}
	r.take(used)
	return int(n)
}

func (r *reader) afford(f *form, count int) bool {
	r.allowance -= count * int(f.Size())
	return r.require(r.allowance >= 0)
}

func (r *reader) values(f *form, first unsafe.Pointer, count int) {
	if f.flat {
		copy(memory(first, f, count), r.take(count*int(f.Size())))
		return
	}
	r.depth++
	for i := 0; i < count && r.require(r.depth <= maxDepth); i++ {
		r.value(f, unsafe.Add(first, i*int(f.Size())))
	}
	r.depth--
}

func (r *reader) value(f *form, at unsafe.Pointer) {
	if f.flat {
		r.values(f, at, 1)
		return
	}
	switch f.Kind() {
	case reflect.Bool:
		*(*bool)(at) = r.number(1) == 1
	case reflect.String:
		*(*string)(at) = string(r.take(r.number(len(r.data))))
	case reflect.Array:
		r.values(f.elem, at, f.Len())
	case reflect.Slice:
		r.slice(f, at)
	case reflect.Pointer:
		*(*unsafe.Pointer)(at) = r.pointer(f.elem)
	default:
		for _, one := range f.fields {
			r.value(one.form, unsafe.Add(at, one.offset))
		}
	}
}

func (r *reader) slice(f *form, at unsafe.Pointer) {
	limit := len(r.data)
	if f.elem.flat {
		limit /= max(int(f.elem.Size()), 1)
	}
	if count := r.number(limit+1) - 1; count >= 0 && r.afford(f.elem, count) {
		slice := reflect.MakeSlice(f.Type, count, count)
		reflect.NewAt(f.Type, at).Elem().Set(slice)
		r.values(f.elem, slice.UnsafePointer(), count)
	}
}

func (r *reader) pointer(f *form) unsafe.Pointer {
	id := r.number(len(r.seen) + 1)
	if id > len(r.seen) && r.afford(f, 1) {
		r.seen = append(r.seen, target{f, reflect.New(f.Type).UnsafePointer()})
		r.values(f, r.seen[id-1].at, 1)
	}
	if id == 0 || r.failed || !r.require(r.seen[id-1].form == f) {
		return nil
	}
	return r.seen[id-1].at
}
