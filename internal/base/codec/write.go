package codec

import (
	"encoding/binary"
	"reflect"
	"unsafe"

	"kiln/internal/base/pool"
)

// Marshal returns a value as bytes.
func (c *Codec[T]) Marshal(value *T) ([]byte, error) { return c.MarshalOn(nil, value) }

// MarshalOn is Marshal on many threads.
func (c *Codec[T]) MarshalOn(t *pool.Task, value *T) ([]byte, error) {
	if c.err != nil {
		return nil, c.err
	}
	w := writer{task: t, data: make([]byte, 0, c.Size(value)), seen: map[target]int{}}
	w.value(c.root, unsafe.Pointer(value))
	return w.data, t.Err()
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
	task     *pool.Task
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
	const tileBytes = 1 << 20
	stride, size := int(f.Size()), 0
	if f.runs == nil {
		for i := range count {
			w.value(f, unsafe.Add(first, i*stride))
		}
		return
	}
	for _, r := range f.runs {
		size += int(r.size)
	}
	if w.count += int64(count * size); w.counting {
		return
	}
	start := len(w.data)
	w.data = w.data[:start+count*size]
	if count*size <= tileBytes {
		f.gather(w.data[start:], first, count)
		return
	}
	w.task.For(count, tileBytes/size, func(_ *pool.Task, from, to int) {
		f.gather(w.data[start+from*size:], unsafe.Add(first, from*stride), to-from)
	})
}

// gather copies the runs of some values.
func (f *form) gather(to []byte, first unsafe.Pointer, count int) {
	if f.flat {
		copy(to, memory(first, f, count))
		return
	}
	stride := f.Size()
	for i := range uintptr(count) {
		for _, r := range f.runs {
			to = to[copy(to, unsafe.Slice((*byte)(unsafe.Add(first, i*stride+r.offset)), r.size)):]
		}
	}
}

func (w *writer) value(f *form, at unsafe.Pointer) {
	if f.runs != nil {
		w.values(f, at, 1)
		return
	}
	switch f.Kind() {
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
