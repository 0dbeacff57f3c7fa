package bake

import (
	"errors"

	"kiln/bake/internal/probe"
	"kiln/bake/internal/wire"
	"kiln/bake/seam"
	"kiln/scene"
)

// Raw is a job's result: a chunk's light before it is stitched to its neighbours'. It holds no
// names, so it stays good when things are renamed.
type Raw struct {
	pages   []*scene.Page
	objects []rawObject // one for each of the chunk's own lightmapped objects
	rims    []seam.Edge
	probes  probe.Raw
	floor   float32 // the least luminance that errors are taken as a share of
	memory  int64   // what the job held

	ownContext, guardContext []contextSample
}

type rawObject struct {
	Page, X, Y     int32
	Mapped, Buried int32
	Noisiest       scene.Vec3
	Wraps          int64 // 1 if it is a shell round other objects; wide, so that the struct has no padding
	// Sums over its texels that are not buried, each counted by its share of surface.
	Surface, Light, Noise float64
}

// Bytes returns the memory that r holds.
func (r *Raw) Bytes() int64 {
	bytes := r.probes.Bytes() + sizeOf(r.objects) + sizeOf(r.rims) + sizeOf(r.ownContext) + sizeOf(r.guardContext)
	for _, page := range r.pages {
		bytes += pageBytes(page)
	}
	return bytes
}

// MarshalBinary returns r as bytes, for the cache.
func (r *Raw) MarshalBinary() ([]byte, error) {
	c := wire.Writer(int(r.Bytes()) + 1024)
	r.code(c)
	return c.Bytes(), nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (r *Raw) UnmarshalBinary(data []byte) error {
	c := wire.Reader(data)
	r.code(c)
	for _, page := range r.pages {
		if c.Err() == nil && (len(page.Pix) != page.Width*page.Height || len(page.Coverage) != len(page.Pix)) {
			return errors.New("a page is not of its stated size")
		}
	}
	return c.Err()
}

func (r *Raw) code(c *wire.Codec) {
	wire.Each(c, &r.pages, func(page **scene.Page) {
		if *page == nil {
			*page = &scene.Page{}
		}
		wire.Int(c, &(*page).Width)
		wire.Int(c, &(*page).Height)
		wire.Slice(c, &(*page).Pix)
		wire.Slice(c, &(*page).Coverage)
		wire.Each(c, &(*page).Maps, func(m *scene.Map) {
			wire.String(c, (*string)(&m.Kind))
			wire.String(c, &m.Group)
			wire.Slice(c, &m.Pix)
		})
	})
	wire.Slice(c, &r.objects)
	wire.Slice(c, &r.rims)
	r.probes.Code(c)
	wire.Value(c, &r.floor)
	wire.Value(c, &r.memory)
	wire.Slice(c, &r.ownContext)
	wire.Slice(c, &r.guardContext)
}
