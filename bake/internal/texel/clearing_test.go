package texel

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/surface"
	"kiln/scene"
)

// corner returns a world of two thin, upright walls that meet at a point on the ground.
func corner(t *testing.T, at, first, second scene.Vec3) *surface.World {
	up, mesh := scene.Vec3{Y: 1}, &scene.Mesh{PartEnds: []int{2}, Triangles: [][3]uint32{{0, 1, 2}, {0, 1, 3}}}
	mesh.Positions = []scene.Vec3{at.Sub(up), at.Add(up), at.AddScaled(first, 50), at.AddScaled(second, 50)}
	mesh.Normals = make([]scene.Vec3, len(mesh.Positions))
	materials, err := surface.NewMaterials([]*scene.Material{{}}, new(scene.DefaultOptions()), nil)
	if err != nil {
		t.Fatal(err)
	}
	return surface.NewWorld(nil,
		[]*surface.Instance{{Mesh: mesh, Materials: materials, Transform: mgl64.Ident4(), CastsShadows: true}})
}

func TestAClearingHoldsMostOfWhatIsInSightAndNothingElse(t *testing.T) {
	random, up := rand.New(rand.NewPCG(1, 2)), scene.Vec3{Y: 1}
	place := func() scene.Vec3 { return scene.Vec3{X: random.Float32() - 0.5, Z: random.Float32() - 0.5} }
	at := &Texel{Point: surface.Point{Normal: up, GeometricNormal: up}, Size: 1}
	var seen, held int
	for range 300 {
		placer := &Placer{Caster: &surface.Caster{World: corner(t, place(), place().Unit(), place().Unit())}}
		clearing := placer.Clearing(at, 1)
		for range 300 {
			hit := surface.Point{Origin: place(), GeometricNormal: up}
			down, fromBelow := surface.Endless(hit.Origin.Add(up), up.Scale(-1)), surface.Endless(hit.Origin.Sub(up), up)
			holds, inSight := clearing.Holds(&down, 1), InSight(placer.Caster, &hit, &at.Point, 1)
			if holds && !inSight || clearing.Holds(&down, 0.9) || clearing.Holds(&fromBelow, 1) {
				t.Fatalf("it holds a hit at %v that is behind a wall, above the ground or under it", hit.Origin)
			}
			if inSight {
				seen++
			}
			if holds {
				held++
			}
		}
	}
	if held < seen*3/4 {
		t.Errorf("it holds %d of the %d points that are in sight", held, seen)
	}
}
