package build

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/explain"
	"kiln/scene"
)

func (s *fixture) explainFloorAt(at mgl64.Vec3) []explain.Share {
	w, err := Open(s.options)
	s.must(err)
	var plan Planned
	s.must(w.Bake(s.Context(), func(e Event) {
		if planned, ok := e.(Planned); ok {
			plan = planned
		}
	}))
	shares, err := plan.Explain(s.Context(), Point{Chunk: "0_0", Position: at, Normal: scene.Vec3{Y: 1}})
	s.must(err)
	s.must(w.Close())
	return shares
}

func TestEachLightsShareIsWhatPhysicsGives(t *testing.T) {
	s := newFixture(t)
	s.write("yard.obj", []byte("o Floor\nv 0 0 0\nv 0 0 8\nv 8 0 8\nv 8 0 0\nf 1 2 3 4\n"+
		"o Fence\nv 5 0 3\nv 5 0 5\nv 5 1.5 5\nv 5 1.5 3\nf 5 6 7 8\n"))
	lamp := func(name, at string) string {
		return "[[light]]\ntype = 'point'\nintensity = 10\nname = '" + name + "'\nposition = " + at + "\n"
	}
	s.write("kiln.toml", []byte("trace.samples = 1\nlightmap.texels_per_meter = 1\n"+
		lamp("Above", "[4, 2, 4]")+lamp("Hidden", "[7, 1, 4]")+lamp("Below", "[4, -1, 4]")))
	shares := s.explainFloorAt(mgl64.Vec3{4, 0, 4})
	of := map[string]explain.Share{}
	for _, share := range shares {
		of[share.Source.Name] = share
	}
	// A texel holds the illuminance over π.
	if above := of["Above"]; math.Abs(float64(above.Direct.G)-10.0/4/math.Pi) > 0.005 || above.Miss != "" {
		t.Errorf("the lamp above gives %+v", above)
	}
	if hidden := of["Hidden"]; hidden.Direct.G != 0 || hidden.Miss != explain.Blocked || hidden.Blocker != "Fence" {
		t.Errorf("the lamp behind the fence gives %+v", hidden)
	}
	if below := of["Below"]; below.Direct.G != 0 || below.Miss != explain.Behind {
		t.Errorf("the lamp under the floor gives %+v", below)
	}
}

// In a closed room whose every surface emits L and reflects half, a texel holds L directly and L more by bounces.
func TestAFurnaceIsHalfDirectAndHalfBounced(t *testing.T) {
	s, room := newFixture(t), slab("Room", 1, 1, 1, 1)
	room.Mesh = &scene.Mesh{}
	edges := [3]scene.Vec3{{X: 3}, {Y: 3}, {Z: 3}}
	for i, edge := range edges {
		addQuad(room.Mesh, edge, edges[(i+2)%3], edges[(i+1)%3])
		addQuad(room.Mesh, scene.Vec3{}, edges[(i+1)%3], edges[(i+2)%3])
	}
	room.Materials[0].Emission = scene.Grey(1)
	s.save("room.glb", room)
	s.write("kiln.toml", []byte("trace.samples = 1\nlightmap.texels_per_meter = 1\n[[object]]\nname = 'Room'\ncast_shadows = true\n"))
	shares := s.explainFloorAt(mgl64.Vec3{2.5, 0, 2.5})
	if room := shares[0]; room.Source.Name != "Room" || math.Abs(float64(room.Direct.G)-1) > 0.05 || math.Abs(float64(room.Bounced.G)-1) > 0.1 {
		t.Errorf("the shares are %+v", shares)
	}
}
