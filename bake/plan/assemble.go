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

func blend(m *scene.Mesh, triangle int, weights mgl64.Vec3) (v vertex) {
	corners := m.Triangles[triangle]
	mix := func(of func(i uint32) float32) float32 {
		return float32(float64(float64(of(corners[0]))*weights[0]) + float64(float64(of(corners[1]))*weights[1]) + float64(float64(of(corners[2]))*weights[2]))
	}
	mix2 := func(values []scene.Vec2) scene.Vec2 {
		if values == nil {
			return scene.Vec2{}
		}
		return scene.Vec2{X: mix(func(i uint32) float32 { return values[i].X }), Y: mix(func(i uint32) float32 { return values[i].Y })}
	}
	mix3 := func(of func(i uint32) scene.Vec3) scene.Vec3 {
		return scene.Vec3{X: mix(func(i uint32) float32 { return of(i).X }), Y: mix(func(i uint32) float32 { return of(i).Y }), Z: mix(func(i uint32) float32 { return of(i).Z })}
	}
	v.position, v.uv0, v.uv1 = mix3(func(i uint32) scene.Vec3 { return m.Positions[i] }), mix2(m.UV0), mix2(m.UV1)
	v.normal = mix3(func(i uint32) scene.Vec3 { return m.Normals[i] }).Unit()
	if v.normal == (scene.Vec3{}) {
		v.normal = m.Normals[corners[0]]
	}
	if m.Colors != nil {
		rgb := mix3(func(i uint32) scene.Vec3 { return scene.Vec3{X: m.Colors[i].R, Y: m.Colors[i].G, Z: m.Colors[i].B} })
		v.color = scene.RGBA{RGB: scene.RGB{R: rgb.X, G: rgb.Y, B: rgb.Z}, A: mix(func(i uint32) float32 { return m.Colors[i].A })}
	}
	return v
}

// assemble makes a mesh of polygons, which are in the order of their triangles. It returns it with
// the materials of the whole mesh that it uses.
func assemble(whole *scene.Mesh, materials []*scene.Material, polygons []polygon) (piece *scene.Mesh, used []*scene.Material) {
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
				piece.Triangles = append(piece.Triangles, [3]uint32{add(polygons[0], 0), add(polygons[0], k-1), add(polygons[0], k)})
				piece.SourceTriangles = append(piece.SourceTriangles, polygons[0].source(0, k-1, k))
			}
		}
		if len(piece.Triangles) > before {
			piece.PartEnds, used = append(piece.PartEnds, len(piece.Triangles)), append(used, materials[i])
		}
	}
	return piece, used
}
