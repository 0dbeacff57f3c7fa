package unreal

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/probe"
	"kiln/scene"
)

// overFloor is how far a probe sees from a height above an endless floor.
func overFloor(height float64) (reach []float32) {
	for _, d := range probe.ReachDirections() {
		// The tilt keeps any direction from running exactly along the floor.
		if down := -d.Dot(mgl64.Vec3{0.01, 1, 0.003}); down > 0 {
			reach = append(reach, float32(height/down))
		} else {
			reach = append(reach, math.MaxFloat32)
		}
	}
	return reach
}

func TestOpennessOverAFloor(t *testing.T) {
	open := openness(overFloor(0.5), 1)
	// Facing down, the floor is within a metre inside a cone of 60°, which is sin²60° of the view.
	// The 66 directions place its rim only to within about 10°.
	for normal, want := range map[mgl64.Vec3][2]float32{{0, 1, 0}: {1, 1}, {0, -1, 0}: {0.25, 0}, {0, 0, 1}: {0.804, 0.5}} {
		if got := open.Evaluate(normal); abs(got[0]-want[0]) > 0.12 || abs(got[1]-want[1]) > 0.08 {
			t.Errorf("along %v: got %v, want %v", normal, got, want)
		}
	}
	// Walls that are all out of reach leave no AO, whatever the normal.
	open = openness(overFloor(2), 1)
	if got := open.Evaluate(mgl64.Vec3{1, -2, 3}); abs(got[0]-1) > 1e-5 {
		t.Errorf("got %v", got)
	}
}

func TestProbesHoldOnlyWhatTheLayoutHas(t *testing.T) {
	chunk := &scene.Chunk{Probes: &probe.Set{Probes: []probe.Probe{testProbe()}}}
	if p, err := packProbes(chunk, nil, defaults()); err != nil || len(p.Light) != 1 || p.Sky != nil || p.Openness != nil {
		t.Errorf("got %+v, %v", p, err)
	}
	if _, err := packProbes(chunk, testGroups, options(func(o *layout) { o.SkyGroup = "dusk" })); err == nil {
		t.Error("a group that was not baked is accepted")
	}
}

var testGroups = []string{scene.BaseGroup, "day"}

// testProbe hangs over a black floor, under the test sky and beside a lamp.
func testProbe() probe.Probe {
	p := probe.Probe{Groups: make([]probe.SH, 2), Reach: overFloor(0.5)}
	p.Groups[0].AddAmbient([3]float32{0.2, 0.2, 0.2})
	p.Groups[0].AddDirectional(mgl64.Vec3{1, 2, -3}, [3]float32{3, 2, 1})
	for c, radiance := range []float32{testSky.R, testSky.G, testSky.B} {
		p.Groups[1][c][0], p.Groups[1][c][1] = radiance/2, radiance/2
	}
	p.Light.Add(&p.Groups[0], 1)
	p.Light.Add(&p.Groups[1], 1)
	return p
}
