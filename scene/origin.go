package scene

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// NoVertex stands for the source of a vertex that cutting a mesh made.
const NoVertex = math.MaxUint32

// SourceTriangle is where a triangle of a piece lies in the whole mesh.
type SourceTriangle struct {
	Triangle uint32
	// Weights are, for each corner, those of that triangle's second and third corners.
	Weights [3]Vec2
}

// WholeTriangle returns all of the front of a triangle.
func WholeTriangle(triangle uint32) SourceTriangle {
	return SourceTriangle{triangle, [3]Vec2{{}, {X: 1}, {Y: 1}}}
}

// At returns the weights in the source triangle of a point with the given weights in this one.
func (s *SourceTriangle) At(u, v float32) Vec2 {
	w := &s.Weights
	return w[0].Add(w[1].Sub(w[0]).Scale(u)).Add(w[2].Sub(w[0]).Scale(v))
}

// Back reports whether it is the back of its source, which it then runs round the other way.
func (s *SourceTriangle) Back() bool {
	a, b := s.Weights[1].Sub(s.Weights[0]), s.Weights[2].Sub(s.Weights[0])
	return float64(a.X)*float64(b.Y) < float64(a.Y)*float64(b.X)
}

// Barycentric returns the weights of the source's three corners at one of s's.
func (s *SourceTriangle) Barycentric(k int) mgl64.Vec3 {
	at := s.Weights[k]
	return mgl64.Vec3{1 - float64(at.X) - float64(at.Y), float64(at.X), float64(at.Y)}
}

// Corner returns the corner of the source that one of s's lies on, or −1.
func (s *SourceTriangle) Corner(k int) int {
	switch at := s.Weights[k]; {
	case 1-float64(at.X)-float64(at.Y) == 1:
		return 0
	case at.X == 1:
		return 1
	case at.Y == 1:
		return 2
	}
	return -1
}

// Origin ties a baked mesh to the mesh in its scene file.
type Origin struct {
	Fingerprint string           // of the mesh in the file
	Vertices    []uint32         // the source of each baked vertex
	Triangles   []SourceTriangle // nil unless the baked mesh is a piece of the source
}

// SourceVertex returns the number that vertex v has in the scene file.
func (m *Mesh) SourceVertex(v uint32) uint32 {
	if m.SourceVertices == nil {
		return v
	}
	return m.SourceVertices[v]
}

// Fingerprint names the mesh as its scene file has it, in a way that other programs can repeat.
// docs/reference/output.md gives the recipe.
func (m *Mesh) Fingerprint() string {
	digest, batch := sha256.New(), make([]byte, 0, 48*64)
	for _, triangle := range m.Triangles {
		for _, v := range triangle {
			p := m.Positions[v]
			for _, word := range [4]uint32{
				m.SourceVertex(v), math.Float32bits(p.X), math.Float32bits(p.Y), math.Float32bits(p.Z),
			} {
				batch = binary.LittleEndian.AppendUint32(batch, word)
			}
		}
		if len(batch) == cap(batch) {
			digest.Write(batch)
			batch = batch[:0]
		}
	}
	digest.Write(batch)
	return hex.EncodeToString(digest.Sum(nil))
}
