package assets

import (
	"errors"
	"fmt"
	"slices"

	"kiln/internal/base/codec"
	"kiln/scene"
)

// Meshes is how a mesh waits on disk and goes to other machines. Every bit must come back, or the
// files that are baked would change.
var Meshes = codec.New[scene.Mesh]()

// Encoded returns a mesh or an image as bytes.
func (s *Store) Encoded(key scene.Hash) ([]byte, error) {
	if s.Cost(key).File > 0 {
		return s.image(key)
	}
	mesh, err := s.Mesh(key)
	if err != nil {
		return nil, err
	}
	return Meshes.Marshal(mesh)
}

// CheckMesh makes sure that a mesh from outside is all that scene.Mesh promises.
func CheckMesh(m *scene.Mesh) error {
	count := len(m.Positions)
	whole := len(m.Normals) == count && isOptional(m.UV0, count) && isOptional(m.UV1, count) && isOptional(m.Colors, count)
	if !whole || m.Lightmap != nil {
		return errors.New("its vertex attributes do not match")
	}
	if ends := slices.Concat([]int{0}, m.PartEnds); !slices.IsSorted(ends) || ends[len(ends)-1] != len(m.Triangles) {
		return errors.New("its parts do not cover its triangles")
	}
	for _, corners := range m.Triangles {
		if vertex := slices.Max(corners[:]); int(vertex) >= count {
			return fmt.Errorf("a triangle has vertex %d of %d", vertex, count)
		}
	}
	var zero float32 // unless something is infinite or NaN
	for i, p := range m.Positions {
		zero += 0*p.X + 0*p.Y + 0*p.Z + 0*m.Normals[i].Dot(m.Normals[i])
	}
	for _, uv := range slices.Concat(m.UV0, m.UV1) {
		zero += 0*uv.X + 0*uv.Y
	}
	for _, c := range m.Colors {
		zero += 0*c.R + 0*c.G + 0*c.B + 0*c.A
	}
	if zero != 0 {
		return errors.New("it has a number that is not finite")
	}
	return nil
}

func isOptional[T any](values []T, count int) bool { return values == nil || len(values) == count }
