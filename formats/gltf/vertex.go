package gltf

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/limit"
	"kiln/formats/internal/surface"
	"kiln/scene"
)

var white = scene.RGBA{RGB: scene.Grey(1), A: 1}

// addVertices appends the used vertices of a group to m, posed.
func (l *loader) addVertices(m *scene.Mesh, s *shape, g *vertexGroup, joints []mgl64.Mat4) error {
	first := len(m.Positions)
	used, err := l.renumber(g, first)
	if err != nil {
		return err
	}
	normals, err := l.attribute(g.Attributes, "NORMAL", g.positions.count, "VEC3")
	if err != nil {
		return err
	}
	pose, err := l.poser(g.part, s.morph, joints, len(used))
	if err != nil {
		return err
	}
	vertices := len(used)
	if normals == nil { // flat normals give each corner a vertex of its own
		vertices = 0
		for _, run := range g.runs {
			vertices += 3 * len(run)
		}
	}
	if err := l.out.Reserve(perVertex * vertices); err != nil {
		return err
	}
	m.Positions, m.Normals = slices.Grow(m.Positions, len(used)), slices.Grow(m.Normals, len(used))
	m.SourceVertices = append(m.SourceVertices, used...)
	for _, v := range used {
		position, normal := g.positions.vec3(int(v)), normals.vec3(int(v))
		if pose != nil {
			if position, normal, err = pose.apply(int(v), position, normal); err != nil {
				return err
			}
		}
		s.reach = max(s.reach, math.Abs(position[0]), math.Abs(position[1]), math.Abs(position[2]))
		if !(s.reach <= limit.Coordinate) {
			return notFinite(g.positions, v)
		}
		m.Positions, m.Normals = append(m.Positions, scene.Narrow(position)), append(m.Normals, surface.Unit(normal))
	}
	uv := func(v mgl64.Vec4) scene.Vec2 { return scene.Vec2{X: float32(v[0]), Y: float32(v[1])} }
	return cmp.Or(
		appendOptional(l, &m.UV0, first, g, used, fmt.Sprint("TEXCOORD_", g.firstUVSet), scene.Vec2{}, uv, "VEC2"),
		appendOptional(l, &m.UV1, first, g, used, "TEXCOORD_1", scene.Vec2{}, uv, "VEC2"),
		appendOptional(l, &m.Colors, first, g, used, "COLOR_0", white, surface.Reflectance, "VEC4", "VEC3"),
	)
}

// appendOptional adds a group's values of an attribute, if it has that attribute. The first
// vertices of the mesh, which belong to earlier groups, are neutral where they have none.
func appendOptional[T any](l *loader, list *[]T, first int, g *vertexGroup, used []uint32,
	name string, neutral T, convert func(mgl64.Vec4) T, types ...string,
) error {
	t, err := l.attribute(g.Attributes, name, g.positions.count, types...)
	if t == nil {
		return err
	}
	*list = pad(slices.Grow(*list, first+len(used)-len(*list)), first, neutral)
	for _, v := range used {
		row := mgl64.Vec4{3: 1}
		t.read(int(v), row[:])
		if !(math.Abs(row[0])+math.Abs(row[1])+math.Abs(row[2])+math.Abs(row[3]) <= limit.Coordinate) {
			return notFinite(t, v)
		}
		*list = append(*list, convert(row))
	}
	return nil
}

// pad brings an attribute up to a length, unless it is absent.
func pad[T any](list []T, length int, neutral T) []T {
	for list != nil && len(list) < length {
		list = append(list, neutral)
	}
	return list
}

func notFinite(t *table, v uint32) error {
	return fmt.Errorf("accessor %d: vertex %d is not finite, or is over %g; mend the mesh and export it again",
		t.index, v, limit.Coordinate)
}
