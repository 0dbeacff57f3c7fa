package plan

import (
	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Origin names where a lightmapped object's mesh came from. Tracing has no use for it.
type Origin struct {
	Fingerprint string // of the whole mesh, as its file has it
	// Key names a mesh in the store that has only SourceVertices and SourceTriangles. They are kept
	// apart because meshes of one content share a hash, however their files number them. It is zero
	// if the file numbers the mesh as Kiln does.
	Key scene.Hash
}

// origin keeps the sources of a mesh, which is the whole one or a piece of it.
func (p *preparer) origin(whole, mesh *scene.Mesh) Origin {
	origin, known := p.origins[mesh]
	if known {
		return origin
	}
	origin.Fingerprint = p.fingerprints[whole]()
	if mesh.SourceTriangles != nil || renumbered(mesh) {
		vertices, triangles := hashNumbers(mesh.SourceVertices), hashNumbers(mesh.SourceTriangles)
		origin.Key = NewDigest("origin").Hashes(vertices, triangles).Sum()
		p.library.KeepMesh(origin.Key, &scene.Mesh{
			SourceVertices: mesh.SourceVertices, SourceTriangles: mesh.SourceTriangles,
		})
	}
	p.origins[mesh] = origin
	return origin
}

func renumbered(mesh *scene.Mesh) bool {
	for v, source := range mesh.SourceVertices {
		if source != uint32(v) {
			return true
		}
	}
	return false
}

func withoutSources(mesh *scene.Mesh) *scene.Mesh {
	plain := *mesh
	plain.SourceVertices, plain.SourceTriangles = nil, nil
	return &plain
}

// sourceAt returns the source of the vertex that weights pick out of a triangle, if they pick one.
func sourceAt(whole *scene.Mesh, triangle int, weights mgl64.Vec3) uint32 {
	for k, weight := range weights {
		if weight == 1 {
			return whole.SourceVertex(whole.Triangles[triangle][k])
		}
	}
	return scene.NoVertex
}

// source returns where the triangle between three of a polygon's corners lies.
func (s polygon) source(corners ...int) scene.SourceTriangle {
	source := scene.SourceTriangle{Triangle: uint32(s.triangle)}
	for k, corner := range corners {
		weights := s.corners[corner].weights
		source.Weights[k] = scene.Vec2{X: float32(weights[1]), Y: float32(weights[2])}
	}
	return source
}
