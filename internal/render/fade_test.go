package render

import (
	"testing"

	"kiln/scene"
)

func TestVertexLightIsInterpolated(t *testing.T) {
	fern := floor("Fern", 0, matte(scene.Grey(0.5)))
	fern.Page, fern.Receive = -1, scene.ReceiveVertices
	for _, p := range fern.Mesh.Positions {
		fern.VertexLight = append(fern.VertexLight, scene.RGB{R: p.X, G: p.Z, B: 0.25})
	}
	list := listOf(modelOf(evenly(9), fern))
	// A subtractive light is in the vertices already.
	list.Lights = []scene.Light{{Type: scene.Directional, Mode: scene.Subtractive, Direction: scene.Vec3{Y: -1}, Color: scene.Grey(1), Intensity: 9}}
	picture := drawn(t, passOf(t, fromAbove(Lit)), list)
	for _, at := range [][2]int{{4, 20}, {25, 9}} {
		want := scene.RGB{R: (float32(at[0]) + 0.5) / 32, G: (float32(at[1]) + 0.5) / 32, B: 0.25}
		wantLinear(t, "the fern", picture.RGBAAt(at[0], at[1]), want.Scale(0.5))
	}
}

func TestAFadeMixesEachScenariosOwnLights(t *testing.T) {
	ground := floor("Ground", 0, matte(scene.Grey(0.5)))
	ground.Materials[0].Roughness = 1
	day, night := listOf(modelOf(evenly(0.4), ground)), listOf(modelOf(evenly(0.1), ground))
	night.Lights = []scene.Light{{Type: scene.Directional, Mode: scene.Realtime, Direction: scene.Vec3{Y: -1}, Color: scene.RGB{B: 1}, Intensity: 1}}
	lit := func(list drawList) scene.RGB {
		list.linear = make([]scene.RGB, 32*32)
		drawn(t, passOf(t, fromAbove(Lit)), list)
		return list.linear[16*32+16]
	}
	blue := lit(night).B
	day.fade = &fading{night, 0.75}
	want := scene.RGB{R: 0.0875, G: 0.0875, B: 0.05 + 0.75*blue}
	wantLinear(t, "the blend", drawn(t, passOf(t, fromAbove(Lit)), day).RGBAAt(16, 16), want)
	if blue < 0.2 {
		t.Errorf("the night's own light gives only %v", blue)
	}
}

func TestScenariosShareTheFirstsExposureWithinReach(t *testing.T) {
	lit := func(v *Viewer, light float32) *Viewer {
		v.cache.now["0_0"] = &version{thumbnail: &thumbnail{meter: meterOf(&scene.Chunk{Pages: []*scene.Page{evenly(light)}})}}
		return v
	}
	day := lit(NewViewer(t.TempDir(), 0), 4*wellLit)
	for light, want := range map[float32]float64{4: -2, 1: -2, 0.5: -2, 1.0 / 64: 3, 8: -2, 64: -5} {
		if got := lit(day.Scenario("other"), light*wellLit).Stops(); got != want {
			t.Errorf("a light of %v has %v stops, not %v", light, got, want)
		}
	}
}
