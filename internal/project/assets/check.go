package assets

import (
	"errors"
	"fmt"
	"slices"

	"kiln/bake/plan"
	"kiln/formats/texture"
	"kiln/internal/base/codec"
	"kiln/scene"
)

// meshCodec is how a mesh waits on disk and goes to other machines. Every bit must come back, or the
// baked files would change.
var meshCodec = codec.New[scene.Mesh]()

// ErrWrongHash is the error for bytes from another machine that are not what was asked for.
var ErrWrongHash = errors.New("its content does not match its hash")

func checkImage(key scene.Hash, data []byte) error {
	if scene.HashOf(data) != key {
		return ErrWrongHash
	}
	_, _, err := texture.Size(data)
	return err
}

// checkMesh makes sure that a mesh from another machine is all that scene.Mesh promises.
func checkMesh(key scene.Hash, data []byte) error {
	m, err := meshCodec.Unmarshal(data)
	if err != nil {
		return err
	}
	if plan.HashMesh(m) != key {
		return ErrWrongHash
	}
	count := len(m.Positions)
	optional := isOptional(m.UV0, count) && isOptional(m.UV1, count) && isOptional(m.Colors, count)
	if len(m.Normals) != count || !optional || m.Lightmap != nil {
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
