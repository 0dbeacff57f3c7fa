package gltf

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"kiln/formats/internal/draco"
)

// dracoMesh is a decoded buffer view.
type dracoMesh struct {
	*draco.Mesh
	indices []byte
}

var dracoTypes = map[draco.Type]int{
	draco.Int8: typeInt8, draco.Uint8: typeUint8, draco.Int16: typeInt16, draco.Uint16: typeUint16,
	draco.Uint32: typeUint32, draco.Float32: typeFloat32,
}

// decompress points a primitive at new accessors, which hold what its Draco data does.
func (l *loader) decompress(p *primitive) error {
	packed := p.Extensions.Draco
	if packed == nil {
		return nil
	}
	m, err := cached(l.dracoMeshes, packed.BufferView, func() (dracoMesh, error) {
		return l.decodeDraco(packed.BufferView)
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(packed.Attributes)) {
		i, listed := p.Attributes[name]
		if !listed {
			continue
		}
		declared, err := element(l.doc.Accessors, "accessor", i)
		if err != nil {
			return err
		}
		a := m.Attributes[packed.Attributes[name]]
		if a == nil || a.Components != typeWidths[declared.Type] || dracoTypes[a.Type] == 0 {
			return damaged("its Draco data has no %.40q that fits accessor %d", name, i)
		}
		p.Attributes[name] = l.addTable(declared.Type, &table{
			index: i, data: a.Data, count: m.Points, component: dracoTypes[a.Type],
			normalized: declared.Normalized || a.Normalized,
		})
	}
	indices := &table{index: or(p.Indices, -1), data: m.indices, count: len(m.indices) / 4, component: typeUint32}
	p.Indices, p.Mode, p.Extensions.Draco = new(l.addTable("SCALAR", indices)), nil, nil
	return nil
}

// addTable returns the number of a new accessor, whose rows are packed.
func (l *loader) addTable(kind string, t *table) int {
	t.width = typeWidths[kind]
	t.stride = t.width * componentBytes[t.component]
	l.tables[len(l.doc.Accessors)] = t
	l.doc.Accessors = append(l.doc.Accessors, accessor{Type: kind})
	return len(l.doc.Accessors) - 1
}

func (l *loader) decodeDraco(view int) (dracoMesh, error) {
	data, err := l.view(view)
	if err != nil {
		return dracoMesh{}, err
	}
	// Each mesh can use the working memory of the one before.
	working := 0
	m, err := draco.Decode(data, func(bytes int) error {
		working += bytes
		more := max(working-l.dracoRoom, 0)
		l.dracoRoom += more
		return l.allocate(more)
	})
	if err != nil {
		return dracoMesh{}, fmt.Errorf("buffer view %d: %w", view, err)
	}
	kept := 4 * len(m.Indices)
	for _, a := range m.Attributes {
		kept += len(a.Data)
	}
	if err := l.allocate(kept); err != nil {
		return dracoMesh{}, err
	}
	indices, err := binary.Append(nil, binary.LittleEndian, m.Indices)
	m.Indices = nil
	return dracoMesh{m, indices}, err
}
