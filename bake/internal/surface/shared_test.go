package surface

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/scene"
)

func anywhere(random *rand.Rand, size float32) scene.Vec3 {
	return scene.Vec3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}.Scale(size)
}

// thicket has copies of a mesh that is far from its own origin, with a solid, a blended and a glowing part.
// Some are mirrored, shadowless, far, or a coarser level of detail.
func thicket(shared bool) *Caster {
	random, mesh := rand.New(rand.NewPCG(1, 2)), &scene.Mesh{PartEnds: []int{20, 40, 42}}
	for i := range uint32(42) {
		at := anywhere(random, 2).Add(scene.Vec3{X: 20})
		for range 3 {
			mesh.Positions, mesh.Normals = append(mesh.Positions, at.Add(anywhere(random, 1.5))), append(mesh.Normals, anywhere(random, 1).Unit())
		}
		mesh.Triangles = append(mesh.Triangles, [3]uint32{3 * i, 3*i + 1, 3*i + 2})
	}
	materials := []*Material{{bounce: true}, {base: scene.RGBA{A: 0.5}, alphaMode: scene.AlphaBlend}, {Emits: true}}
	var instances []*Instance
	for i := range 60 {
		at := anywhere(random, 8).Wide()
		instances = append(instances, &Instance{
			Mesh: mesh, Materials: materials, Shared: shared && i%5 > 0, CastsShadows: i%7 > 0, Far: i%11 == 0, LOD: LOD{Level: int32(i % 13 / 12)},
			Transform: mgl64.Translate3D(at[0], at[1], at[2]).Mul4(mgl64.HomogRotate3DY(float64(i))).
				Mul4(mgl64.Scale3D(1, float64(1-3*(i%2)), 0.7)).Mul4(mgl64.Translate3D(-20, 0, 0)),
		})
	}
	return &Caster{World: NewWorld(nil, instances)}
}

func TestSharedInstancesAreHitAsFlatOnesAre(t *testing.T) {
	flat, shared, random, copies := thicket(false), thicket(true), rand.New(rand.NewPCG(3, 4)), 0
	if want := 12*42 + 48*2; len(shared.Faces) != want {
		t.Errorf("%d faces are stored, want %d", len(shared.Faces), want)
	}
	for range 10 {
		var rays [Batch]bvh.Ray
		for i := range rays {
			rays[i] = bvh.Ray{Origin: anywhere(random, 8), Direction: anywhere(random, 1).Unit(), Far: MaxDistance}
		}
		var hits [2][2 * Batch]bvh.Hit
		var light [2][Batch]scene.RGB
		for k, c := range []*Caster{flat, shared} {
			for i := range light[k] {
				light[k][i] = scene.Grey(1)
			}
			c.ClosestOpaque(rays[:], hits[k][:Batch])
			c.Closest(rays[:], hits[k][Batch:], make([]scene.RGB, Batch), new(sample.Random))
			c.Transmittance(rays[:], light[k][:], true)
		}
		if light[0] != light[1] {
			t.Fatal("their shadows differ")
		}
		for i, got := range hits[1] {
			want := hits[0][i]
			if got.Triangle < 0 || want.Triangle < 0 {
				if got != want {
					t.Fatalf("got %+v, want %+v", got, want)
				}
				continue
			}
			f, g := shared.Face(got.Triangle), flat.Face(want.Triangle)
			p, q := shared.PointAt(got.Triangle, got.U, got.V), flat.PointAt(want.Triangle, want.U, want.V)
			if f.Triangle != g.Triangle || *f.Material != *g.Material || p.GeometricNormal != q.GeometricNormal || p.Origin.Sub(q.Origin).Len() > 1e-2 ||
				p.Normal.Dot(q.Normal) < 0.999 || shared.TerminatorOffset(got.Triangle, 0.3, 0.3) != flat.TerminatorOffset(want.Triangle, 0.3, 0.3) {
				t.Fatalf("got %+v on %+v, want %+v on %+v", p, f, q, g)
			}
			if shared.ClosestOpaqueHit(bvh.Ray{Origin: p.Origin, Direction: p.GeometricNormal, Far: 1}).Triangle == got.Triangle {
				t.Fatalf("a ray from %+v hits its own face", p)
			}
			if int(got.Triangle) >= len(shared.Faces) {
				copies++
			}
		}
	}
	if copies < 500 {
		t.Errorf("only %d rays hit a copy", copies)
	}
}

func TestARayMeetsTheTwinThatFacesIt(t *testing.T) {
	options := scene.DefaultOptions()
	materials, _ := NewMaterials([]*scene.Material{scene.DefaultMaterial()}, &options, nil)
	for _, shared := range [][2]bool{{false, false}, {true, false}, {true, true}} {
		var instances []*Instance
		for i, triangles := range [][][3]uint32{{{0, 1, 2}, {0, 2, 3}}, {{0, 3, 1}, {1, 3, 2}}} {
			mesh := &scene.Mesh{
				Positions: []scene.Vec3{{X: -2, Y: -2}, {X: 2, Y: -2}, {X: 2, Y: 2}, {X: -2, Y: 2}}, Normals: make([]scene.Vec3, 4),
				Triangles: triangles, PartEnds: []int{2},
			}
			instances = append(instances, &Instance{
				Mesh: mesh, Materials: materials, CastsShadows: true, Shared: shared[i],
				Transform: mgl64.HomogRotate3DY(0.4).Mul4(mgl64.Scale3D(3, 2, 0.5)),
			})
		}
		c := &Caster{World: NewWorld(nil, instances)}
		for i := range 100 {
			side := float32(1 - i%2*2)
			ray := Endless(scene.Vec3{X: float32(i%7) - 3, Y: float32(i%5) - 2, Z: 9 * side}, scene.Vec3{X: 0.01, Y: 0.02, Z: -side})
			hit := c.ClosestOpaqueHit(ray)
			if hit.Triangle < 0 || c.Backface(&ray, &hit) ||
				c.Position(hit.Triangle, hit.U, hit.V).Sub(ray.Origin.AddScaled(ray.Direction, hit.Distance)).Len() > 1e-4 {
				t.Fatalf("with shared %v, %v has the hit %v", shared, ray, hit)
			}
		}
	}
}
