// Package draco decodes the meshes of KHR_draco_mesh_compression, which are version 2.2 of the Draco bitstream:
// https://google.github.io/draco/spec/
package draco

import (
	"bytes"
	"errors"
	"fmt"

	"kiln/formats/internal/limit"
)

// Mesh is a decoded mesh. Its points are glTF's vertices.
type Mesh struct {
	Points     int
	Indices    []int32            // three a triangle
	Attributes map[int]*Attribute // by unique ID
}

// Attribute holds a row of little-endian components for each point.
type Attribute struct {
	Type       Type
	Components int
	Normalized bool
	Data       []byte
}

// Type is the type of a component.
type Type uint8

// The types that glTF has too.
const (
	Int8    Type = 1
	Uint8   Type = 2
	Int16   Type = 3
	Uint16  Type = 4
	Int32   Type = 5
	Uint32  Type = 6
	Float32 Type = 9
)

var typeBytes = map[Type]int{Int8: 1, Uint8: 1, Int16: 2, Uint16: 2, Int32: 4, Uint32: 4, Float32: 4}

// ErrDamaged is the error for data that breaks the format's rules.
var ErrDamaged = errors.New("its Draco data is damaged; export the scene again")

// failure unwinds the decoder, nearly every step of which can meet damage. Decode turns it into an error.
type failure struct{ error }

func check(ok bool) {
	if !ok {
		panic(failure{ErrDamaged})
	}
}

func unsupported(what string, number int) {
	panic(failure{fmt.Errorf("its Draco data has %s %d; export the scene again", what, number)})
}

type decoder struct {
	reader
	reserve func(bytes int) error
	mesh    Mesh

	// Edgebreaker sets these. The second has a table for each attribute other than the positions.
	corners *cornerTable
	seamed  []*cornerTable

	positions []int32 // quantised, three a point; other attributes are predicted from them
}

// Decode returns a mesh. It calls reserve before it takes memory, including what it needs only while it runs.
func Decode(data []byte, reserve func(bytes int) error) (mesh *Mesh, err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case failure:
			mesh, err = nil, stop.error
		default:
			panic(stop)
		}
	}()
	d := &decoder{reader: reader{data}, reserve: reserve, mesh: Mesh{Attributes: map[int]*Attribute{}}}
	const triangleMesh, hasMetadata = 1, 1 << 15
	check(bytes.Equal(d.take(5), []byte("DRACO")))
	if major, minor := d.byte(), d.byte(); major != 2 || minor != 2 {
		return nil, fmt.Errorf("its Draco data is of version %d.%d, not 2.2; export the scene again", major, minor)
	}
	geometry, method, flags := d.byte(), d.byte(), d.fixed(2)
	if geometry != triangleMesh {
		unsupported("geometry type", geometry)
	}
	if flags&hasMetadata != 0 {
		d.skipMetadata()
	}
	switch method {
	case 0:
		d.readIndices()
	case 1:
		d.readEdgebreaker()
	default:
		unsupported("connectivity method", method)
	}
	d.readAttributes()
	return new(d.mesh), nil
}

func (d *decoder) need(bytes int) {
	if err := d.reserve(bytes); err != nil {
		panic(failure{err})
	}
}

// ints returns n zeros, once there is memory for them.
func (d *decoder) ints(n int) []int32 {
	d.need(4 * n)
	return make([]int32, n)
}

func (d *decoder) faceCount() int {
	faces := d.varint()
	if faces > limit.Triangles {
		panic(failure{limit.ErrTriangles})
	}
	return faces
}

func (d *decoder) skipMetadata() {
	skipEntries := func() (children int) {
		for range d.varint() {
			d.take(d.byte())
			d.take(d.varint())
		}
		return d.varint()
	}
	skipTree := func() {
		for pending := skipEntries(); pending > 0; pending-- {
			d.take(d.byte())
			pending += skipEntries()
		}
	}
	for range d.varint() { // of attributes
		d.varint()
		skipTree()
	}
	skipTree()
}

// readIndices reads sequential connectivity, which is a plain list of triangles.
func (d *decoder) readIndices() {
	corners, points := 3*d.faceCount(), d.varint()
	check(points <= 3*limit.Triangles)
	d.mesh.Points = points
	if compressed := d.byte() == 0; compressed {
		d.mesh.Indices = d.symbols(corners, 1)
		var last int32
		for i, step := range d.mesh.Indices {
			last += step >> 1 * (1 - step&1*2)
			d.mesh.Indices[i] = last
		}
	} else {
		check(corners <= len(d.rest))
		d.mesh.Indices = d.ints(corners)
		for i := range corners {
			d.mesh.Indices[i] = int32(d.index(points))
		}
	}
	for _, point := range d.mesh.Indices {
		check(point >= 0 && int(point) < points)
	}
}

func (d *decoder) index(points int) int {
	switch {
	case points < 1<<8:
		return d.byte()
	case points < 1<<16:
		return int(d.fixed(2))
	case points < 1<<21:
		return d.varint()
	}
	return int(d.fixed(4))
}
