package bvh

import (
	"math"
	"math/rand/v2"
	"testing"

	"kiln/scene"
)

// shell returns a closed mesh: a cube from -1 to 1 of n×n quads a face, with its vertices moved by place.
func shell(n int, place func(scene.Vec3) scene.Vec3) (triangles []Triangle) {
	for face := range 6 {
		vertex := func(i, j int) scene.Vec3 {
			var p [3]float32
			p[face%3] = float32(face/3*2 - 1)
			p[(face+1)%3], p[(face+2)%3] = float32(2*i-n)/float32(n), float32(2*j-n)/float32(n)
			return place(vec(p[0], p[1], p[2]))
		}
		for quad := range n * n {
			i, j := quad/n, quad%n
			triangles = append(triangles,
				Triangle{vertex(i, j), vertex(i+1, j), vertex(i+1, j+1)},
				Triangle{vertex(i, j), vertex(i+1, j+1), vertex(i, j+1)})
		}
	}
	return triangles
}

// raysAtJoints aims from inside a convex shell at the vertices and edges of its triangles: from its
// centre, from anywhere, straight at the face, and from just off the surface.
func raysAtJoints(rng *rand.Rand, triangles []Triangle, centre scene.Vec3) (rays []Ray) {
	for range enough(4000) {
		c, k := triangles[rng.IntN(len(triangles))], rng.IntN(3)
		along := []float32{0, 0.5, rng.Float32()}[rng.IntN(3)]
		target := c[k].Add(c[(k+1)%3].Sub(c[k]).Scale(along))
		inward := centre.Sub(target)
		depth := largest(components(inward))
		origins := []scene.Vec3{centre, centre.Add(randomVec(rng, 0.3*depth))}
		for _, gap := range []float32{1e-4, 1e-2} {
			origins = append(origins, target.Add(inward.Add(randomVec(rng, 0.2*depth)).Scale(gap/depth)))
		}
		if abs(inward.X) > 1.1*max(abs(inward.Y), abs(inward.Z)) {
			origins = append(origins, vec(target.X+0.1*inward.X, target.Y, target.Z))
		}
		for _, origin := range origins {
			rays = append(rays, Ray{Origin: origin, Direction: target.Sub(origin), Far: infinity})
		}
	}
	return rays
}

func TestNoRayLeavesAClosedMesh(t *testing.T) {
	for name, shape := range map[string]func(scene.Vec3) scene.Vec3{
		"cube":   func(p scene.Vec3) scene.Vec3 { return p },
		"sphere": func(p scene.Vec3) scene.Vec3 { return p.Scale(float32(1 / p.Wide().Len())) },
		"tilted": func(p scene.Vec3) scene.Vec3 { return p.Add(vec(p.Y, p.Z, -p.X).Scale(0.03)) },
	} {
		for _, centre := range []scene.Vec3{{}, vec(7, 7, 7), vec(90.1, -33.3, 51.7)} {
			for _, n := range []int{3, 20} {
				triangles := shell(n, func(p scene.Vec3) scene.Vec3 { return shape(p).Scale(7).Add(centre) })
				tree, rays := Build(nil, triangles), raysAtJoints(seeded(), triangles, centre)
				hits, blocked := make([]Hit, len(rays)), make([]bool, len(rays))
				tree.Closest(rays, hits)
				tree.Occluded(rays, blocked)
				for i, hit := range hits {
					portable := tree.trace(&rays[i], false)
					if !blocked[i] || abs(hit.Distance-1) > 0.5 || abs(portable.Distance-1) > 0.5 {
						t.Fatalf("%s of %d at %v, %+v: got %+v, portably %+v, blocked %v",
							name, n, centre, rays[i], hit, portable, blocked[i])
					}
				}
			}
		}
	}
}

// A ray that starts a few dozen roundings off a triangle must know which side it is on.
func TestDistancesAreAccurateNearTheOrigin(t *testing.T) {
	rng := seeded()
	for i := range enough(5000) {
		size := float32(math.Pow(10, 5*rng.Float64()-2))
		c := Triangle{randomVec(rng, size), randomVec(rng, size), randomVec(rng, size)}
		if i%2 == 0 { // a sliver
			c[2] = c[0].Add(c[1]).Scale(0.5).Add(randomVec(rng, 0.003*size))
		}
		a, b, d := c[0].Wide(), c[1].Wide(), c[2].Wide()
		normal := b.Sub(a).Cross(d.Sub(a)).Normalize()
		offset := 4e-6 * max(largest(components(c[0])), largest(components(c[1])), largest(components(c[2])))
		origin := scene.Narrow(a.Add(b).Add(d).Mul(1.0 / 3).Add(normal.Mul(float64(offset))))
		away := scene.Narrow(normal.Add(randomVec(rng, 1).Wide().Normalize().Mul(0.999)))
		rays := []Ray{{origin, 0, away, infinity}, {origin, 0, scene.Narrow(normal.Mul(-1)), infinity}}

		tree, hits := Build(nil, []Triangle{c}), make([]Hit, 2)
		tree.Closest(rays, hits)
		for _, hits := range [][]Hit{hits, {tree.trace(&rays[0], false), tree.trace(&rays[1], false)}} {
			if hits[0] != miss || abs(hits[1].Distance-offset) > 0.1*offset {
				t.Fatalf("%v, from %g off: leaving %+v, returning %+v", c, offset, hits[0], hits[1])
			}
		}
	}
}
