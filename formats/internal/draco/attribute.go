package draco

import (
	"encoding/binary"
	"math"
)

// The ways in which an attribute's values are stored.
const (
	storedRaw = iota
	storedIntegers
	storedQuantized
	storedNormals
)

// group is attributes whose values come in one order.
type group struct {
	table      *cornerTable // nil if that is the order of the points
	byDegree   bool
	attributes []*attribute
}

type attribute struct {
	Attribute
	isPosition bool
	storage    int
	integers   []int32
	rows       []byte // by value
}

func (a *attribute) rowBytes() int { return typeBytes[a.Type] * a.Components }

func (d *decoder) readAttributes() {
	groups := make([]group, d.byte())
	for i := 0; i < len(groups) && d.corners != nil; i++ {
		seams, perCorner := int(int8(d.byte())), d.byte() != 0
		groups[i] = group{table: d.corners, byDegree: d.byte() != 0}
		if perCorner {
			check(seams >= 0 && seams < len(d.seamed))
			groups[i].table = d.seamed[seams]
		}
	}
	for i := range groups {
		groups[i].attributes = d.readDescriptions()
	}
	for _, g := range groups {
		d.readGroup(g)
	}
}

func (d *decoder) readDescriptions() []*attribute {
	count := d.varint()
	check(count <= min(len(d.rest), math.MaxUint8))
	attributes := make([]*attribute, count)
	for i := range attributes {
		a := &attribute{isPosition: d.byte() == 0}
		a.Type, a.Components, a.Normalized = Type(d.byte()), d.byte(), d.byte() != 0
		if typeBytes[a.Type] == 0 {
			unsupported("data type", int(a.Type))
		}
		check(a.Components > 0)
		attributes[i], d.mesh.Attributes[d.varint()] = a, &a.Attribute
	}
	for _, a := range attributes {
		a.storage = d.byte()
		check(a.storage <= storedNormals && (a.storage != storedNormals || a.Components == 3))
		check(a.storage == storedRaw || (a.Type == Float32) == (a.storage != storedIntegers))
	}
	return attributes
}

func (d *decoder) readGroup(g group) {
	var order *traversal
	count, valueOf := d.mesh.Points, func(point int) int { return point }
	if g.table != nil {
		order = d.traverse(g.table, g.byDegree)
		values := d.ints(d.mesh.Points)
		for c, point := range d.mesh.Indices {
			check(order.valueAt(int32(c)) != none)
			values[point] = order.valueAt(int32(c))
		}
		count, valueOf = len(order.corners), func(point int) int { return int(values[point]) }
	}
	for _, a := range g.attributes {
		if a.storage == storedRaw {
			a.rows = d.take(count * a.rowBytes())
			continue
		}
		d.readIntegers(a, order, count)
		if a.isPosition && a.Components == 3 && a.storage != storedNormals && d.positions == nil {
			d.positions = byPoint(d.ints(3*d.mesh.Points), a.integers, 3, valueOf)
		}
	}
	for _, a := range g.attributes {
		d.need((count + d.mesh.Points) * a.rowBytes())
		if a.storage != storedRaw {
			a.rows = d.restore(a, make([]byte, 0, count*a.rowBytes()))
		}
		a.Data = byPoint(make([]byte, d.mesh.Points*a.rowBytes()), a.rows, a.rowBytes(), valueOf)
		a.integers, a.rows = nil, nil
	}
}

// byPoint fills out with each point's row.
func byPoint[T any](out, rows []T, width int, valueOf func(point int) int) []T {
	for point := range len(out) / width {
		copy(out[point*width:][:width], rows[valueOf(point)*width:])
	}
	return out
}

func (d *decoder) readIntegers(a *attribute, order *traversal, count int) {
	p := prediction{decoder: d, traversal: order, width: a.Components}
	method, transform := int(int8(d.byte())), wrapTransform
	if a.storage == storedNormals {
		p.width, transform = 2, octahedronTransform
	}
	if method != noPrediction {
		if found := d.byte(); found != transform {
			unsupported("prediction transform", found)
		}
	}
	if compressed := d.byte() != 0; compressed {
		p.data = d.symbols(count*p.width, p.width)
	} else {
		size := d.byte()
		check(size >= 1 && size <= 4 && count*p.width*size <= len(d.rest))
		p.data = d.ints(count * p.width)
		for i := range p.data {
			p.data[i] = int32(d.fixed(size))
		}
	}
	if method == noPrediction || transform == wrapTransform {
		for i, v := range p.data {
			p.data[i] = int32(uint32(v)>>1) ^ -(v & 1)
		}
	}
	switch {
	case method == noPrediction:
	case transform == wrapTransform:
		p.undoWrapped(method)
	default:
		p.undoNormals(method)
	}
	a.integers = p.data
}

// restore appends an attribute's values in their own type.
func (d *decoder) restore(a *attribute, out []byte) []byte {
	put := func(v float32) { out = binary.LittleEndian.AppendUint32(out, math.Float32bits(v)) }
	switch a.storage {
	case storedIntegers:
		size := typeBytes[a.Type]
		for _, v := range a.integers {
			for i := range size {
				out = append(out, byte(v>>(8*i)))
			}
		}
	case storedQuantized:
		origin := make([]float32, a.Components)
		for i := range origin {
			origin[i] = d.float()
		}
		span, bits := d.float(), d.byte()
		check(bits >= 1 && bits <= 30)
		step := span / float32(int32(1)<<bits-1)
		for i, v := range a.integers {
			put(float32(float32(v)*step) + origin[i%a.Components])
		}
	case storedNormals:
		o := newOctahedron(d.byte())
		for i := 0; i < len(a.integers); i += 2 {
			for _, v := range o.direction(a.integers[i], a.integers[i+1]) {
				put(v)
			}
		}
	}
	return out
}
