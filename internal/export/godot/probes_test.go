package godot

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/probe"
	"kiln/scene"
)

// tap finds a point's light as Godot does, and says how far the point is outside the tetrahedron that it comes to.
func (t *tree) tap(p mgl64.Vec3) (light float32, outside float64) {
	node := int32(0)
	for node >= 0 {
		var plane mgl64.Vec4
		for i := range plane {
			plane[i] = float64(math.Float32frombits(uint32(t.nodes[6*node+int32(i)])))
		}
		if plane.Vec3().Dot(p) > plane[3] {
			node = t.nodes[6*node+4]
		} else {
			node = t.nodes[6*node+5]
		}
	}
	corners := t.tetrahedra[4*(-node-1):]
	at := func(i int) mgl64.Vec4 { return t.points[corners[i]].Wide().Vec4(1) }
	for i, weight := range mgl64.Mat4FromCols(at(0), at(1), at(2), at(3)).Inv().Mul4x1(p.Vec4(1)) {
		light, outside = light+float32(weight)*t.lights[corners[i]][0][0], max(outside, -weight)
	}
	return light, outside
}

// Two rooms, bright and dark, have a wall between them at x = 5. Each probe knows how far it is.
func TestResampledProbesKeepLightOnItsSideOfAWall(t *testing.T) {
	var set probe.Set
	for i := range 16 {
		p := probe.Probe{Position: mgl64.Vec3{float64(i/4) * 4, float64(i & 1 * 3), float64(i & 2 * 2)}}
		p.Light[0][0] = map[bool]float32{true: 1, false: 0.05}[p.Position[0] < 5]
		for _, d := range probe.ReachDirections() {
			reach := (5 - p.Position[0]) / d.Normalize()[0]
			p.Reach = append(p.Reach, map[bool]float32{true: float32(min(reach, 1e6)), false: 1e6}[reach > 0])
		}
		set.Probes = append(set.Probes, p)
	}
	for x := int32(0); x < 12; x += 4 {
		for _, way := range [][2]int32{{1, 3}, {1, 5}, {2, 3}, {2, 6}, {4, 5}, {4, 6}} {
			set.Tetrahedra = append(set.Tetrahedra, [4]int32{x, x + way[0], x + way[1], x + 7})
		}
	}
	tree := newTree(&set, scene.Box{Min: mgl64.Vec3{-1, -1, -1}, Max: mgl64.Vec3{13, 4, 5}})
	random := rand.New(rand.NewPCG(1, 2))
	var leaks []float32
	for range 2000 {
		p := mgl64.Vec3{14*random.Float64() - 1, 5*random.Float64() - 1, 6*random.Float64() - 1}
		light, outside := tree.tap(p)
		if outside > 1e-4 {
			t.Fatalf("%v is outside its tetrahedron by %g", p, outside)
		}
		if p[0] < 4 && math.Abs(float64(light)-1) > 0.01 {
			t.Fatalf("%v has %g, and is in the bright room", p, light)
		} else if p[0] > 6 {
			leaks = append(leaks, light-0.05)
		}
	}
	// Blending the baked probes themselves would leak 0.47 at x = 6.
	if worst := slices.Max(leaks); worst > 0.02 {
		t.Errorf("a metre into the dark room, %g of the light leaks", worst)
	}
}
