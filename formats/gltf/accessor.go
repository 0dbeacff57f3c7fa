package gltf

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/go-gl/mathgl/mgl64"
)

var (
	componentBytes = map[int]int{typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeUint32: 4, typeFloat32: 4}
	typeWidths     = map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
)

// table reads the rows of an accessor where they lie, so that its count takes no memory.
type table struct {
	index                int // of the accessor
	data                 []byte
	count, width, stride int
	component            int
	normalized           bool
	// Of a sparse accessor: the rows that are replaced, in rising order, and what replaces them.
	replaced, replacements *table
}

// table returns accessor i, which must be of one of the given types.
func (l *loader) table(i int, types ...string) (*table, error) {
	a, err := element(l.doc.Accessors, "accessor", i)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(types, a.Type) {
		return nil, damaged("accessor %d holds %.20q where %s is needed", i, a.Type, types[0])
	}
	return cached(l.tables, i, func() (*table, error) {
		t := &table{
			index: i, count: int(a.Count), width: typeWidths[a.Type],
			component: a.ComponentType, normalized: a.Normalized,
		}
		err := l.bind(t, a.BufferView, a.ByteOffset)
		if err == nil && a.Sparse != nil {
			err = l.bindSparse(t, a)
		}
		if err != nil {
			return nil, fmt.Errorf("accessor %d: %w", i, err)
		}
		return t, nil
	})
}

// attribute returns the named accessor of a set, or nil if there is none. It has at least count rows.
func (l *loader) attribute(set map[string]int, name string, count int, types ...string) (*table, error) {
	i, ok := set[name]
	if !ok {
		return nil, nil
	}
	t, err := l.table(i, types...)
	if err == nil && t.count < count {
		return nil, damaged("accessor %d (%s) has %d elements where %d are needed", i, name, t.count, count)
	}
	return t, err
}

// bind points a table at its bytes. Without a view, every row is zero.
func (l *loader) bind(t *table, view *int, offset uint32) error {
	size := componentBytes[t.component] * t.width
	if size == 0 {
		return damaged("%d is not a component type", t.component)
	}
	if view == nil || t.count == 0 {
		t.data = make([]byte, size)
		return nil
	}
	data, err := l.view(*view)
	if err != nil {
		return err
	}
	t.stride = int(l.doc.BufferViews[*view].ByteStride)
	if t.stride == 0 {
		t.stride = size
	}
	if t.stride < size {
		return damaged("its elements of %d bytes overlap at a stride of %d", size, t.stride)
	}
	if end := int(offset) + (t.count-1)*t.stride + size; end > len(data) {
		return damaged("its %d elements need %d bytes, but buffer view %d has %d", t.count, end, *view, len(data))
	}
	t.data = data[offset:]
	return nil
}

func (l *loader) bindSparse(t *table, a *accessor) error {
	s := a.Sparse
	rows := &table{count: int(s.Count), width: 1, component: s.Indices.ComponentType}
	values := &table{count: int(s.Count), width: t.width, component: t.component}
	if err := l.bind(rows, &s.Indices.BufferView, s.Indices.ByteOffset); err != nil {
		return err
	}
	if err := l.bind(values, &s.Values.BufferView, s.Values.ByteOffset); err != nil {
		return err
	}
	if err := l.spend(4 * rows.count); err != nil {
		return err
	}
	for i := range rows.count {
		if rows.integer(i) >= t.count || i > 0 && rows.integer(i) <= rows.integer(i-1) {
			return damaged("its sparse index %d is out of order or out of range", i)
		}
	}
	t.replaced, t.replacements = rows, values
	return nil
}

func (t *table) row(i int) []byte {
	if r := t.replaced; r != nil {
		if at, found := sort.Find(r.count, func(j int) int { return i - r.integer(j) }); found {
			return t.replacements.row(at)
		}
	}
	return t.data[i*t.stride:]
}

// integer reads a scalar as an index.
func (t *table) integer(i int) int {
	switch row := t.row(i); t.component {
	case typeUint8, typeInt8:
		return int(row[0])
	case typeUint16, typeInt16:
		return int(binary.LittleEndian.Uint16(row))
	default:
		return int(binary.LittleEndian.Uint32(row))
	}
}

// read fills the start of out with row i. A nil table leaves it as it is.
func (t *table) read(i int, out []float64) {
	if t == nil {
		return
	}
	row := t.row(i)
	for c := range out[:t.width] {
		var value, full float64
		switch t.component {
		case typeFloat32:
			out[c] = float64(math.Float32frombits(binary.LittleEndian.Uint32(row[4*c:])))
			continue
		case typeInt8:
			value, full = float64(int8(row[c])), math.MaxInt8
		case typeUint8:
			value, full = float64(row[c]), math.MaxUint8
		case typeInt16:
			value, full = float64(int16(binary.LittleEndian.Uint16(row[2*c:]))), math.MaxInt16
		case typeUint16:
			value, full = float64(binary.LittleEndian.Uint16(row[2*c:])), math.MaxUint16
		default:
			value, full = float64(binary.LittleEndian.Uint32(row[4*c:])), math.MaxUint32
		}
		if t.normalized {
			value = max(value/full, -1)
		}
		out[c] = value
	}
}

func (t *table) vec3(i int) (v mgl64.Vec3) {
	t.read(i, v[:])
	return v
}
