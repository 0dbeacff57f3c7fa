package trace

import (
	"math/rand/v2"
	"testing"

	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/scene"
)

func TestRaysAreAimedAsThePortableCodeAimsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vector := func() scene.Vec3 {
		return scene.Vec3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}
	}
	type aimed struct {
		frames     frames
		rays       [surface.Batch]bvh.Ray
		from       [surface.Batch]surface.Point
		directions [surface.Batch]scene.Vec3
	}
	for count := range surface.Batch {
		points := make([]texel.Sample, 1+count%texel.MaxSamples)
		for i := range points {
			plane := vector().Unit()
			points[i].Point = surface.Point{Origin: vector(), Normal: plane.Add(vector()).Unit(), GeometricNormal: plane}
		}
		square := append(make([]scene.Vec2, 0, surface.Batch+7), scene.Vec2{X: 0.5, Y: 0.5}, scene.Vec2{Y: 0.5})
		for range count - 2 {
			square = append(square, scene.Vec2{X: random.Float32(), Y: random.Float32()})
		}
		var want aimed
		want.frames.set(points, random.Float32())
		got := want
		aimPortable(&want.frames, square[:count], want.rays[:], want.from[:], want.directions[:])
		aimRays(&got.frames, square[:count], got.rays[:], got.from[:], got.directions[:])
		if got != want {
			t.Fatalf("%d rays are %v, want %v", count, got.rays[:count], want.rays[:count])
		}
	}
}
