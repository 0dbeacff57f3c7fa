package plan

import (
	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// vertex is every attribute of one vertex.
type vertex struct {
	position, normal scene.Vec3
	uv0, uv1         scene.Vec2
	color            scene.RGBA
}

// blend interpolates a triangle's vertices. Each product is rounded alone, so that every kind of CPU agrees.
func blend(m *scene.Mesh, triangle int, weights mgl64.Vec3) (v vertex) {
	i, j, k := m.Triangles[triangle][0], m.Triangles[triangle][1], m.Triangles[triangle][2]
	mix := func(a, b, c float32) float32 {
		return float32(float64(float64(a)*weights[0]) + float64(float64(b)*weights[1]) + float64(float64(c)*weights[2]))
	}
	mix2 := func(p []scene.Vec2) scene.Vec2 {
		if p == nil {
			return scene.Vec2{}
		}
		return scene.Vec2{X: mix(p[i].X, p[j].X, p[k].X), Y: mix(p[i].Y, p[j].Y, p[k].Y)}
	}
	mix3 := func(p []scene.Vec3) scene.Vec3 {
		a, b, c := p[i], p[j], p[k]
		return scene.Vec3{X: mix(a.X, b.X, c.X), Y: mix(a.Y, b.Y, c.Y), Z: mix(a.Z, b.Z, c.Z)}
	}
	v = vertex{position: mix3(m.Positions), normal: mix3(m.Normals).Unit(), uv0: mix2(m.UV0), uv1: mix2(m.UV1)}
	if v.normal == (scene.Vec3{}) {
		v.normal = m.Normals[i]
	}
	if m.Colors != nil {
		a, b, c := m.Colors[i], m.Colors[j], m.Colors[k]
		v.color.RGB = scene.RGB{R: mix(a.R, b.R, c.R), G: mix(a.G, b.G, c.G), B: mix(a.B, b.B, c.B)}
		v.color.A = mix(a.A, b.A, c.A)
	}
	return v
}

// assemble makes a mesh of polygons, which are in the order of their triangles. It returns it with
// the materials of the whole mesh that it uses.
func assemble(
	whole *scene.Mesh, materials []*scene.Material, polygons []polygon,
) (piece *scene.Mesh, used []*scene.Material) {
	piece, known := &scene.Mesh{}, map[vertex]uint32{}
	add := func(s polygon, k int) uint32 {
		v := blend(whole, s.triangle, s.corners[k].weights)
		source := sourceAt(whole, s.triangle, s.corners[k].weights)
		if index, ok := known[v]; ok {
			if piece.SourceVertices[index] != source {
				piece.SourceVertices[index] = scene.NoVertex
			}
			return index
		}
		known[v] = uint32(len(piece.Positions))
		piece.Positions, piece.Normals = append(piece.Positions, v.position), append(piece.Normals, v.normal)
		piece.SourceVertices = append(piece.SourceVertices, source)
		if whole.UV0 != nil {
			piece.UV0 = append(piece.UV0, v.uv0)
		}
		if whole.UV1 != nil {
			piece.UV1 = append(piece.UV1, v.uv1)
		}
		if whole.Colors != nil {
			piece.Colors = append(piece.Colors, v.color)
		}
		return known[v]
	}
	for i, end := range whole.PartEnds {
		before := len(piece.Triangles)
		for ; len(polygons) > 0 && polygons[0].triangle < end; polygons = polygons[1:] {
			for k := 2; k < len(polygons[0].corners); k++ {
				piece.Triangles = append(piece.Triangles, [3]uint32{
					add(polygons[0], 0), add(polygons[0], k-1), add(polygons[0], k),
				})
				piece.SourceTriangles = append(piece.SourceTriangles, polygons[0].source(0, k-1, k))
			}
		}
		if len(piece.Triangles) > before {
			piece.PartEnds, used = append(piece.PartEnds, len(piece.Triangles)), append(used, materials[i])
		}
	}
	return piece, used
}
