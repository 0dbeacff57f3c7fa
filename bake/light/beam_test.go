package light

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// shards returns a world of a few large triangles.
func shards(t *testing.T, random *rand.Rand) *surface.Caster {
	mesh := &scene.Mesh{PartEnds: []int{4}, Normals: make([]scene.Vec3, 12)}
	for i := range uint32(4) {
		mesh.Triangles = append(mesh.Triangles, [3]uint32{3 * i, 3*i + 1, 3*i + 2})
		mesh.Positions = append(mesh.Positions, anywhere(random, 10), anywhere(random, 10), anywhere(random, 10))
	}
	materials, err := surface.NewMaterials([]*scene.Material{{}}, new(scene.DefaultOptions()), nil)
	if err != nil {
		t.Fatal(err)
	}
	instance := &surface.Instance{Mesh: mesh, Materials: materials, Transform: mgl64.Ident4(), CastsShadows: true}
	return &surface.Caster{World: surface.NewWorld(nil, []*surface.Instance{instance})}
}

func TestAStoppedBeamLetsNoShadowRayThrough(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, l := range []scene.Light{
		{Type: scene.Point}, {Type: scene.Point, Radius: 0.5}, {Type: scene.Directional}, {Type: scene.Directional, Radius: 0.1},
		{Type: scene.Area, Size: scene.Vec2{X: 1, Y: 0.5}}, {Type: scene.Area, Shape: scene.Tube, Size: scene.Vec2{X: 1, Y: 0.3}},
	} {
		var dark, stopped int
		for range 100 {
			caster := shards(t, random)
			for range 30 {
				l.Position, l.Direction = anywhere(random, 6).Wide(), anywhere(random, 1).Unit()
				l.Up, _ = l.Direction.Basis()
				l.Color, l.Intensity = scene.Grey(1), 1
				lamp, to := NewLamp(&l, mgl64.Vec3{}), Receiver{At: anywhere(random, 6), Margin: 0.4 * random.Float32()}
				var rays []bvh.Ray
				for range 64 {
					from := to.At.AddScaled(anywhere(random, 1).Unit(), to.Margin)
					if s := lamp.Sample(from, random.Float32(), random.Float32()); s.Distance > 0 {
						rays = append(rays, bvh.Ray{Origin: from, Direction: s.Direction, Far: s.Distance})
					}
				}
				hidden := true
				for _, blocked := range caster.Blocked(rays) {
					hidden = hidden && blocked
				}
				if hidden && len(rays) > 0 {
					dark++
				}
				if caster.Stopped([]surface.Beam{lamp.Beam(&to)})[0] {
					stopped++
					if !hidden {
						t.Fatalf("%+v reaches %+v, but its beam is stopped", l, to)
					}
				}
			}
		}
		if stopped < dark/3 {
			t.Errorf("of %d receivers that are hidden from %+v, only %d have their beams stopped", dark, l, stopped)
		}
	}
}
