package seam

import (
	"errors"
	"slices"

	"kiln/bake/internal/wire"
	"kiln/scene"
	"kiln/scene/quality"
)

// A sheet's bytes start with a signature, whose digit is the version of their layout.
const (
	signature  = "kiln border 2"
	withoutIDs = "kiln border 1" // a locked chunk may still have this
)

// Encode returns the sheet as bytes.
func (s *EdgeSet) Encode() []byte {
	c := wire.Writer(0)
	mark := signature
	s.code(c, &mark)
	return c.Bytes()
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*EdgeSet, error) {
	s, c, mark := &EdgeSet{}, wire.Reader(data), ""
	s.code(c, &mark)
	sound := c.Err() == nil && (mark == signature || mark == withoutIDs) && len(s.Layers) > 0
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

// LiesOn reports whether pages have all the sheet's texels and layers.
func (s *EdgeSet) LiesOn(pages []*scene.Page) bool {
	off := func(a Address) bool {
		return int(a>>32) >= len(pages) || int(a&0xffff) >= pages[a>>32].Width || int(a>>16&0xffff) >= pages[a>>32].Height
	}
	return !slices.ContainsFunc(s.Addresses, off) && len(layersOf(pages, 0)) == len(s.Layers)
}

func (s *EdgeSet) code(c *wire.Codec, mark *string) {
	wire.String(c, mark)
	wire.String(c, &s.Chunk)
	wire.Value(c, &s.Origin)
	wire.Each(c, &s.Objects, func(o *quality.Object) {
		wire.String(c, &o.Name)
		wire.String(c, &o.File)
		if *mark != withoutIDs {
			wire.String(c, &o.ID)
		}
	})
	wire.Slice(c, &s.Edges)
	wire.Slice(c, &s.Addresses)
	wire.Each(c, &s.Layers, func(l *Layer) {
		wire.String(c, (*string)(&l.Kind))
		wire.String(c, &l.Group)
		wire.Value(c, &l.Alpha)
		wire.Value(c, &l.Floor)
		wire.Slice(c, &l.Raw)
		wire.Slice(c, &l.Shipped)
	})
}
