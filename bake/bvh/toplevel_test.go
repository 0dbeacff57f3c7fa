package bvh

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// grove returns turned, stretched and mirrored instances of two models of very different sizes, and the
// same triangles one by one.
func grove(rng *rand.Rand, count int) (instances []Instance, flat []Triangle) {
	sizes, models := []float32{1, 1e8}, [][]Triangle{soup(rng, 100, 0.6), soup(rng, 5, 1)}
	for i, c := range models[1] {
		models[1][i] = Triangle{c[0].Scale(sizes[1]), c[1].Scale(sizes[1]), c[2].Scale(sizes[1])}
	}
	trees := []*Tree{Build(nil, models[0]), Build(nil, models[1])}
	for i := range count {
		at, size := randomVec(rng, 1).Wide(), (0.1+0.2*rng.Float64())/float64(sizes[i%2])
		m := mgl64.Translate3D(at[0], at[1], at[2]).Mul4(mgl64.HomogRotate3D(7*rng.Float64(), randomVec(rng, 1).Wide().Normalize())).
			Mul4(mgl64.Scale3D(size, size*float64(1-3*rng.IntN(2)), size/2))
		instances = append(instances, Instance{trees[i%2], &m, int32(len(flat))}, Instance{Tree: &Tree{}})
		for _, corners := range models[i%2] {
			for k, corner := range corners {
				corners[k] = scene.Narrow(corner.Transformed(&m))
			}
			flat = append(flat, corners)
		}
	}
	return instances, flat
}

func TestAForestMatchesItsTrianglesOneByOne(t *testing.T) {
	rng := seeded()
	for _, count := range []int{0, 1, 8, 9, 300} {
		instances, flat := grove(rng, count)
		others, rays := soup(rng, 30, 0.5), randomRays(rng, 1000)
		for i := range instances {
			instances[i].First += int32(len(others))
		}
		forest, hits, blocked := BuildTopLevel(nil, instances), traceAll(t, Build(nil, others), rays), make([]bool, len(rays))
		for i, hit := range hits {
			blocked[i] = hit.Triangle >= 0
		}
		forest.Closest(rays, hits)
		forest.Occluded(rays, blocked)
		found := 0
		for i, want := range traceAll(t, Build(nil, append(others, flat...)), rays) {
			if !sameHit(hits[i], want) || blocked[i] != (want != miss) {
				t.Fatalf("%d copies, %+v: got %+v and blocked %v, want %+v", count, rays[i], hits[i], blocked[i], want)
			}
			if int(want.Triangle) >= len(others) {
				found++
			}
		}
		if (found == 0) != (count == 0) || forest.Empty() != (count == 0) || forest.Bytes() > int64(20_000+300*count) {
			t.Errorf("%d copies: %d hits, %d bytes, empty %v", count, found, forest.Bytes(), forest.Empty())
		}
	}
}

func TestNoRayLeavesACopy(t *testing.T) {
	rng := seeded()
	closed := shell(6, scene.Vec3.Unit)
	m := mgl64.Translate3D(900, -40, 7).Mul4(mgl64.HomogRotate3D(1, mgl64.Vec3{0.6, 0, 0.8})).Mul4(mgl64.Scale3D(3, 0.5, -2))
	rays := raysAtJoints(rng, closed, scene.Vec3{})
	for i, r := range rays {
		rays[i].Origin, rays[i].Direction = scene.Narrow(r.Origin.Transformed(&m)), scene.Narrow(m.Mat3().Mul3x1(r.Direction.Wide()))
	}
	blocked := make([]bool, len(rays))
	BuildTopLevel(nil, []Instance{{Tree: Build(nil, closed), Transform: &m}}).Occluded(rays, blocked)
	for i := range rays {
		if !blocked[i] {
			t.Fatalf("%+v got out", rays[i])
		}
	}
}

func BenchmarkForest(b *testing.B) {
	rng := seeded()
	instances, flat := grove(rng, 300)
	forest, tree, rays := BuildTopLevel(nil, instances), Build(nil, flat), randomRays(rng, 1<<14)
	hits := make([]Hit, len(rays))
	b.Run("flat", func(b *testing.B) {
		for b.Loop() {
			tree.Closest(rays, hits)
		}
	})
	b.Run("shared", func(b *testing.B) {
		for b.Loop() {
			new(Tree).Closest(rays, hits)
			forest.Closest(rays, hits)
		}
	})
}
