package gltf

import (
	"fmt"
	"slices"

	"kiln/formats/internal/surface"
	"kiln/internal/base/radix"
	"kiln/scene"
)

// part is a primitive made of triangles.
type part struct {
	*primitive
	positions, indices *table
	triangles          int
}

// findParts lists and counts a shape's triangles, without reading them.
func (l *loader) findParts(s *shape) error {
	primitives := l.doc.Meshes[s.mesh].Primitives
	for i := range primitives {
		p, err := l.part(&primitives[i])
		if err != nil {
			return err
		}
		if p.triangles > 0 {
			s.parts = append(s.parts, p)
			s.triangles += p.triangles
		}
	}
	return nil
}

func (l *loader) part(source *primitive) (p part, err error) {
	p.primitive = source
	mode := or(p.Mode, modeTriangles)
	if mode < 0 || mode > modeFan {
		return p, damaged("%d is not a primitive mode", mode)
	}
	if mode < modeTriangles {
		l.out.Warn("points and lines are skipped, since they have no surface to light")
		return p, nil
	}
	if err := l.decompress(source); err != nil {
		return p, err
	}
	if p.positions, err = l.attribute(p.Attributes, "POSITION", 0, "VEC3"); err != nil {
		return p, err
	}
	if p.positions == nil || p.positions.stride == 0 && p.positions.replaced == nil {
		l.out.Warn("primitives without positions are skipped")
		return p, nil
	}
	corners := p.positions.count
	if p.Indices != nil {
		if p.indices, err = l.table(*p.Indices, "SCALAR"); err != nil {
			return p, err
		}
		if p.indices.component == typeFloat32 {
			return p, damaged("accessor %d holds indices that are not integers", *p.Indices)
		}
		corners = p.indices.count
	}
	p.triangles = corners / 3
	if or(p.Mode, modeTriangles) != modeTriangles { // Draco gives a list, even of a strip
		p.triangles = corners - 2
	}
	return p, nil
}

// appendTriangles adds a part's triangles, numbered as its accessors are.
func (p *part) appendTriangles(list [][3]uint32) ([][3]uint32, error) {
	mode := or(p.Mode, modeTriangles)
	for t := range p.triangles {
		corners := [3]int{3 * t, 3*t + 1, 3*t + 2}
		switch mode {
		case modeStrip:
			corners = [3]int{t, t + 1 + t%2, t + 2 - t%2}
		case modeFan:
			corners = [3]int{t + 1, t + 2, 0}
		}
		if p.indices != nil {
			for k, corner := range corners {
				corners[k] = p.indices.integer(corner)
			}
			if v := max(corners[0], corners[1], corners[2]); v >= p.positions.count {
				return nil, damaged("accessor %d names vertex %d, but there are only %d",
					p.indices.index, v, p.positions.count)
			}
		}
		list = append(list, [3]uint32{uint32(corners[0]), uint32(corners[1]), uint32(corners[2])})
	}
	return list, nil
}

// vertexGroup is the parts that draw on the same vertices.
type vertexGroup struct {
	*part
	firstUVSet int
	runs       [][][3]uint32
}

// build merges a shape's parts into one mesh.
func (l *loader) build(s *shape) error {
	if err := l.out.Reserve(perTriangle * s.triangles); err != nil {
		return err
	}
	m := &scene.Mesh{Triangles: make([][3]uint32, 0, s.triangles)}
	var groups []*vertexGroup
	groupOf := map[string]*vertexGroup{}
	for i := range s.parts {
		p, first := &s.parts[i], len(m.Triangles)
		material, err := l.material(p.Material)
		if err != nil {
			return err
		}
		if m.Triangles, err = p.appendTriangles(m.Triangles); err != nil {
			return err
		}
		m.PartEnds = append(m.PartEnds, len(m.Triangles))
		s.materials = append(s.materials, material.Material)
		var key string
		if len(s.parts) > 1 {
			key = fmt.Sprint(p.Attributes, p.Targets, material.firstUVSet)
		}
		if groupOf[key] == nil {
			groupOf[key] = &vertexGroup{part: p, firstUVSet: material.firstUVSet}
			groups = append(groups, groupOf[key])
		}
		groupOf[key].runs = append(groupOf[key].runs, m.Triangles[first:])
	}
	joints, err := l.joints(s)
	if err != nil {
		return err
	}
	for _, g := range groups {
		if err := l.addVertices(m, s, g, joints); err != nil {
			return err
		}
	}
	m.UV0, m.UV1 = pad(m.UV0, len(m.Positions), scene.Vec2{}), pad(m.UV1, len(m.Positions), scene.Vec2{})
	m.Colors = pad(m.Colors, len(m.Positions), white)
	surface.FillNormals(m)
	s.built, s.materials = m, slices.Clip(s.materials)
	return nil
}

// renumber numbers the vertices that a group uses from first on, in the file's order, and returns
// their old numbers. Its time depends on the triangles alone, however long the accessors are.
func (l *loader) renumber(g *vertexGroup, first int) (used []uint32, err error) {
	if extra := g.positions.count - len(l.slots); extra > 0 {
		if err := l.spend(32 * extra); err != nil {
			return nil, err
		}
		if err := l.out.Reserve(4 * extra); err != nil {
			return nil, err
		}
		l.slots = append(l.slots, make([]uint32, extra)...)
	}
	for _, run := range g.runs {
		for _, triangle := range run {
			for _, v := range triangle {
				if l.slots[v] == 0 {
					l.slots[v] = 1
					used = append(used, v)
				}
			}
		}
	}
	radix.Sort(used)
	for i, v := range used {
		l.slots[v] = uint32(first + i)
	}
	for _, run := range g.runs {
		for i, t := range run {
			run[i] = [3]uint32{l.slots[t[0]], l.slots[t[1]], l.slots[t[2]]}
		}
	}
	for _, v := range used {
		l.slots[v] = 0
	}
	return used, nil
}
