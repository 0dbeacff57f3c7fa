// Package surface completes the meshes and the materials that the readers build.
package surface

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Unit returns v at length one, or zero if it has no direction or is not finite. A vector that is
// of unit length already keeps its bits.
func Unit(v mgl64.Vec3) scene.Vec3 {
	length := math.Sqrt(float64(v[0]*v[0]) + float64(v[1]*v[1]) + float64(v[2]*v[2]))
	switch {
	case math.Abs(length-1) < 1e-6:
		return scene.Narrow(v)
	case length > 1e-150 && length < 1e150:
		return scene.Narrow(v.Mul(1 / length))
	}
	return scene.Vec3{}
}

// cross returns the normal of a triangle, as long as twice its area. Each product is rounded on its
// own, so that every kind of CPU gives the same answer.
func cross(a, b, c scene.Vec3) mgl64.Vec3 {
	u, v := b.Wide().Sub(a.Wide()), c.Wide().Sub(a.Wide())
	return mgl64.Vec3{
		float64(u[1]*v[2]) - float64(u[2]*v[1]),
		float64(u[2]*v[0]) - float64(u[0]*v[2]),
		float64(u[0]*v[1]) - float64(u[1]*v[0]),
	}
}

// FillNormals gives each corner whose normal is zero the normal of its triangle, and splits a
// vertex between triangles that face different ways.
func FillNormals(m *scene.Mesh) {
	if !slices.Contains(m.Normals, scene.Vec3{}) {
		return
	}
	// For each vertex without a normal, its newest copy.
	const sound = math.MaxUint32
	newest := slices.Repeat([]uint32{sound}, len(m.Normals))
	for v, n := range m.Normals {
		if n == (scene.Vec3{}) {
			newest[v] = uint32(v)
		}
	}
	for t := range m.Triangles {
		face := Unit(cross(m.Corners(t)))
		if face == (scene.Vec3{}) {
			face.Y = 1
		}
		for corner, v := range m.Triangles[t] {
			if newest[v] == sound {
				continue
			}
			if n := m.Normals[newest[v]]; n != face && n != (scene.Vec3{}) {
				newest[v] = copyVertex(m, v)
			}
			m.Normals[newest[v]], m.Triangles[t][corner] = face, newest[v]
		}
	}
}

func copyVertex(m *scene.Mesh, v uint32) uint32 {
	m.Positions, m.Normals = repeat(m.Positions, v), repeat(m.Normals, v)
	m.SourceVertices = repeat(m.SourceVertices, v)
	m.UV0, m.UV1, m.Colors = repeat(m.UV0, v), repeat(m.UV1, v), repeat(m.Colors, v)
	return uint32(len(m.Positions) - 1)
}

func repeat[T any](attribute []T, v uint32) []T {
	if attribute == nil {
		return nil
	}
	return append(attribute, attribute[v])
}
