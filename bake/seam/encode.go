package seam

import (
	"encoding/binary"
	"errors"
	"slices"

	"kiln/scene"
)

// An edge set's bytes start with a signature, whose digit is the version of their layout.
const (
	signature  = "kiln border 2"
	withoutIDs = "kiln border 1" // a locked chunk may still have this
)

// Encode returns the edges as border.bin has them.
func (s *EdgeSet) Encode() []byte {
	f, mark := &file{}, signature
	s.transfer(f, &mark)
	return f.data
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*EdgeSet, error) {
	s, f, mark := &EdgeSet{}, &file{data: data, reading: true}, ""
	s.transfer(f, &mark)
	sound := !f.short && (mark == signature || mark == withoutIDs) && len(s.Layers) > 0
	for _, l := range s.Layers {
		sound = sound && len(l.Raw) == len(s.Addresses) && len(l.Shipped) == len(s.Addresses)
	}
	for i := 0; sound && i < len(s.Edges); i++ {
		r := &s.Edges[i]
		sound = uint(r.Object) < uint(len(s.Objects)) && r.Size > 0 && r.length()/r.Size < 1<<20
	}
	if !sound {
		return nil, errors.New("it is not a border that this Kiln wrote")
	}
	return s, nil
}

// DecodeBorders returns a chunk's own border, then its neighbours'.
func DecodeBorders(own []byte, neighbours [][]byte) (sets []*EdgeSet, err error) {
	sets = make([]*EdgeSet, 1+len(neighbours))
	for i, data := range append([][]byte{own}, neighbours...) {
		if sets[i], err = Decode(data); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// LiesOn reports whether pages have all the set's texels and layers.
func (s *EdgeSet) LiesOn(pages []*scene.Page) bool {
	off := func(a Address) bool {
		return int(a>>32) >= len(pages) || int(a&0xffff) >= pages[a>>32].Width ||
			int(a>>16&0xffff) >= pages[a>>32].Height
	}
	return !slices.ContainsFunc(s.Addresses, off) && len(layersOf(pages, 0)) == len(s.Layers)
}

// transfer is the layout of border.bin, for reading and for writing.
func (s *EdgeSet) transfer(f *file, mark *string) {
	f.text(mark)
	f.text(&s.Chunk)
	f.value(&s.Origin)
	for i := range length(f, &s.Objects, 8) {
		f.text(&s.Objects[i].Name)
		f.text(&s.Objects[i].File)
		if *mark != withoutIDs {
			f.text(&s.Objects[i].ID)
		}
	}
	for i := range length(f, &s.Edges, 80) {
		r := &s.Edges[i]
		for _, field := range [...]any{&r.Ends, &r.Normals, &r.Texels, &r.Size, &r.Page, &r.Object, &r.Layer} {
			f.value(field)
		}
	}
	array(f, &s.Addresses)
	for i := range length(f, &s.Layers, 8) {
		l := &s.Layers[i]
		f.text((*string)(&l.Kind))
		f.text(&l.Group)
		f.value(&l.Alpha)
		f.value(&l.Floor)
		array(f, &l.Raw)
		array(f, &l.Shipped)
	}
}

// file is little-endian numbers, with a 64-bit length before each list.
type file struct {
	data           []byte
	reading, short bool
}

func (f *file) value(v any) {
	if !f.reading {
		f.data, _ = binary.Append(f.data, binary.LittleEndian, v) // all are of a fixed size
		return
	}
	used, err := binary.Decode(f.data, binary.LittleEndian, v)
	f.data, f.short = f.data[used:], f.short || err != nil
}

// length transfers a list's length. When reading, it makes the list, if the data can hold that many.
func length[T any](f *file, list *[]T, minSize int) int {
	count := uint64(len(*list))
	f.value(&count)
	if f.reading {
		f.short = f.short || count > uint64(len(f.data)/minSize)
		if !f.short {
			*list = make([]T, count)
		}
	}
	return len(*list)
}

func array[T any](f *file, list *[]T) {
	length(f, list, binary.Size(new(T)))
	f.value(*list)
}

func (f *file) text(s *string) {
	bytes := []byte(*s)
	array(f, &bytes)
	if f.reading {
		*s = string(bytes)
	}
}
