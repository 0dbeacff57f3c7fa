package plan

import (
	"kiln/scene"
)

// assemble makes a mesh of polygons, which are in the order of their triangles. It returns it with
// the materials of the whole mesh that it uses.
func assemble(
	whole *scene.Mesh, materials []*scene.Material, polygons []polygon,
) (piece *scene.Mesh, used []*scene.Material) {
	piece, known := &scene.Mesh{}, map[scene.Vertex]uint32{}
	add := func(s polygon, k int) uint32 {
		v := whole.Blend(s.triangle, s.corners[k].weights)
		source := sourceAt(whole, s.triangle, s.corners[k].weights)
		if index, ok := known[v]; ok {
			if piece.SourceVertices[index] != source {
				piece.SourceVertices[index] = scene.NoVertex
			}
			return index
		}
		known[v], piece.SourceVertices = piece.Append(&v, whole), append(piece.SourceVertices, source)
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
