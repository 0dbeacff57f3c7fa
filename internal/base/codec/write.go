package codec

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// Marshal returns a value as bytes.
func (c *Codec[T]) Marshal(value *T) ([]byte, error) {
	if c.err != nil {
		return nil, c.err
	}
	w := writer{data: make([]byte, 0, c.Size(value)), seen: map[target]int{}}
	w.value(c.root, unsafe.Pointer(value))
	return w.data, nil
}

// Size returns how many bytes Marshal gives, which is about the memory that the value holds.
func (c *Codec[T]) Size(value *T) int64 {
	w := writer{counting: true, seen: map[target]int{}}
	if c.err == nil {
		w.value(c.root, unsafe.Pointer(value))
	}
	return w.count
}

// target is what a pointer points at.
type target struct {
	form *form
	at   unsafe.Pointer
}

type writer struct {
	counting bool // whether it only counts the bytes
	count    int64
	data     []byte
	seen     map[target]int // counted from 1, as 0 is nil
}

func memory(at unsafe.Pointer, f *form, count int) []byte {
	return unsafe.Slice((*byte)(at), count*int(f.Size()))
}

func (w *writer) write(bytes []byte) {
	w.count += int64(len(bytes))
	if !w.counting {
		w.data = append(w.data, bytes...)
	}
}

func (w *writer) number(n int) {
	var room [binary.MaxVarintLen64]byte
	w.write(binary.AppendUvarint(room[:0], uint64(n)))
}

func (w *writer) values(f *form, first unsafe.Pointer, count int) {
	if f.flat {
		w.write(memory(first, f, count))
		return
	}
	for i := range count {
		w.value(f, unsafe.Add(first, i*int(f.Size())))
	}
}

func (w *writer) value(f *form, at unsafe.Pointer) {
	if f.flat {
		w.values(f, at, 1)
		return
	}
	switch f.Kind() {
	case reflect.Bool:
		w.write(memory(at, f, 1))
	case reflect.String:
		w.number(len(*(*string)(at)))
		w.write([]byte(*(*string)(at)))
	case reflect.Array:
		w.values(f.elem, at, f.Len())
	case reflect.Slice:
		if slice := reflect.NewAt(f.Type, at).Elem(); slice.IsNil() {
			w.number(0)
		} else {
			w.number(slice.Len() + 1)
			w.values(f.elem, slice.UnsafePointer(), slice.Len())
		}
	case reflect.Pointer:
		w.pointer(target{f.elem, *(*unsafe.Pointer)(at)})
	default:
		for _, one := range f.fields {
			w.value(one.form, unsafe.Add(at, one.offset))
		}
	}
}

// pointer writes its target's number, and after it the target if this is its first mention.
func (w *writer) pointer(t target) {
	if id, known := w.seen[t]; known || t.at == nil {
		w.number(id)
		return
	}
	w.seen[t] = len(w.seen) + 1
	w.number(len(w.seen))
	w.value(t.form, t.at)
}
