package trace

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

func aimRays(f *frames, square []scene.Vec2, rays []bvh.Ray, from []surface.Point, directions []scene.Vec3) {
	if !cpu.X86.HasAVX2 || len(square) == 0 {
		aimPortable(f, square, rays, from, directions)
		return
	}
	aimAVX2(f, square, &rays[0], &from[0], &directions[0])
}

// The assembly cannot name the fields of other packages' types.
//
//nolint:unused // the assembly uses them
const (
	raySize, rayDirection = unsafe.Sizeof(bvh.Ray{}), unsafe.Offsetof(bvh.Ray{}.Direction)

	pointSize            = unsafe.Sizeof(surface.Point{})
	pointNormal          = unsafe.Offsetof(surface.Point{}.Normal)
	pointGeometricNormal = unsafe.Offsetof(surface.Point{}.GeometricNormal)
)

// aimAVX2 is aimPortable for one ray or more, to the last bit. It reads up to seven points past the last.
//
//go:noescape
func aimAVX2(f *frames, square []scene.Vec2, rays *bvh.Ray, from *surface.Point, directions *scene.Vec3)
