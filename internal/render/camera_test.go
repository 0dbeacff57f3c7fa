package render

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

func TestCameraMoves(t *testing.T) {
	c := Camera{Name: "Start", Eye: mgl64.Vec3{0, 0, 10}}
	root := 10 * math.Sqrt(0.5)
	for name, m := range map[string]struct {
		got         Camera
		eye, target mgl64.Vec3
	}{
		"orbit right": {c.Orbit(math.Pi/2, 0), mgl64.Vec3{10, 0, 0}, mgl64.Vec3{}},
		"orbit up":    {c.Orbit(0, math.Pi/4), mgl64.Vec3{0, root, root}, mgl64.Vec3{}},
		"over a pole": {c.Orbit(0, 3), mgl64.Vec3{0, 10 * math.Sin(maxPitch), 10 * math.Cos(maxPitch)}, mgl64.Vec3{}},
		"turn right":  {c.Turn(math.Pi/2, 0), c.Eye, mgl64.Vec3{10, 0, 10}},
		"move":        {c.Move(0.1, 0.2, 0.3), mgl64.Vec3{1, 2, 7}, mgl64.Vec3{1, 2, -3}},
		"zoom":        {c.Zoom(4), mgl64.Vec3{0, 0, 2.5}, mgl64.Vec3{}},
		"zoom limit":  {c.Zoom(1e30), mgl64.Vec3{0, 0, minDistance}, mgl64.Vec3{}},
		"at":          {c.At(mgl64.Vec3{1, 1, 0}, 3*math.Tan(math.Pi/8)), mgl64.Vec3{1, 1, 3}, mgl64.Vec3{1, 1, 0}},
	} {
		if !(m.got.Eye.Sub(m.eye).Len() < 1e-9 && m.got.Target.Sub(m.target).Len() < 1e-9) || m.got.Name != "" {
			t.Errorf("%s: got %+v", name, m.got)
		}
	}
}

func TestFramingJustHoldsTheBox(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	point := func() mgl64.Vec3 {
		return mgl64.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.Mul(30)
	}
	for range 100 {
		box, aspect := scene.EmptyBox().With(point()).With(point()), 0.3+3*random.Float64()
		c := Camera{Eye: point()}.Framing(box, aspect)
		project := mgl64.Perspective(defaultFieldOfView, aspect, 0.01, 1e4).Mul4(mgl64.LookAtV(c.Eye, c.Target, worldUp))
		var reach float64
		for _, corner := range corners(box) {
			p := mgl64.TransformCoordinate(corner, project)
			reach = max(reach, math.Abs(p[0]), math.Abs(p[1]))
		}
		if !(reach > 0.9 && reach <= 1) {
			t.Fatalf("the box reaches %.2f of the way to the picture's edge", reach)
		}
	}
}

func TestSeamIsSeenFromItsFront(t *testing.T) {
	for _, normal := range []mgl64.Vec3{{0, 1, 0}, {0, -1, 0}, {1, 0, 0}} {
		seam := quality.Seam{Position: mgl64.Vec3{5, 5, 5}, Normal: normal, To: mgl64.Vec3{0, 0, 1}}
		if c := (Camera{}).AtSeam(seam); c.Target != seam.Position || !(c.Eye.Sub(c.Target).Normalize().Dot(normal) > 0.9) {
			t.Errorf("for the normal %v, got %+v", normal, c)
		}
	}
}

func TestHeatAndToneOnlyGetLighter(t *testing.T) {
	var heat, tone float32
	for i := range 33 {
		c := Heat(float64(i) / 32)
		h := scene.RGB{R: float32(c.R), G: float32(c.G), B: float32(c.B)}.Luminance()
		v := toneCurve(scene.RGB{R: 1, G: 0.5, B: 0.1}.Scale(float32(math.Exp2(float64(i)/2 - 10))))
		if h <= heat || v.Luminance() <= tone || v.Peak() > 1 {
			t.Fatalf("step %d: heat %v, tone %v", i, c, v)
		}
		heat, tone = h, v.Luminance()
	}
	if Heat(math.NaN()) != Heat(0) || Heat(7) != Heat(1) {
		t.Error("the ramp does not stop at its ends")
	}
}

func TestExposureFollowsTheLight(t *testing.T) {
	stops := func(light float32) float64 { return meterOf(&scene.Chunk{Pages: []*scene.Page{evenly(light)}}).stops() }
	if got := stops(1) - stops(1024); math.Abs(got-10) > 1e-4 || stops(0) != 0 {
		t.Errorf("1024 times the light is %g stops, and none is %g", got, stops(0))
	}
}
