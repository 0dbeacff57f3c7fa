package render

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

func TestAnEditChangesDirectLightAndLeavesShadowsAlone(t *testing.T) {
	sun := func(lux float32) []scene.Light {
		return []scene.Light{{Type: scene.Directional, Direction: scene.Vec3{Y: -1}, Color: scene.Grey(1), Intensity: lux * math.Pi}}
	}
	// The roof, whose back is not drawn, shades the left half.
	roof := flipped(floor("Roof", 1, matte(red)))
	roof.Transform = roof.Transform.Mul4(mgl64.Scale3D(0.5, 1, 1))
	page := pageOf(func(x, _ int) float32 { return 0.1 + 0.4*float32(x/4) })
	list := listOf(modelOf(page, floor("Floor", 0, matte(scene.Grey(1))), roof))
	list.Items[0].held = &Lighting{Lamps: sun(0.4)}
	list.relights = relights(list.Items[0].held, &Lighting{Lamps: sun(0.1)}, scene.RGB{})
	picture := drawn(t, passOf(t, fromAbove(Lit)), list)
	wantLinear(t, "shade", picture.RGBAAt(6, 16), scene.Grey(0.1))
	wantLinear(t, "sunlight", picture.RGBAAt(26, 16), scene.Grey(0.2))
}

func TestLightIsComparedByPlaceAndNotByTexel(t *testing.T) {
	chunk := func(light func(x, y int) float32, mirrored bool) *scene.Chunk {
		r := floor("Floor", 0, matte(red))
		if mirrored {
			r.ScaleOffset = [4]float32{-1, 1, 1, 0}
		}
		return &scene.Chunk{Renderers: []scene.Renderer{r}, Pages: []*scene.Page{pageOf(light)}}
	}
	rising, falling := func(x, _ int) float32 { return float32(x) }, func(x, _ int) float32 { return float32(7 - x) }
	if c := CompareLight(chunk(rising, false), chunk(falling, true)); c.Change > 1e-3 || math.Abs(c.Area-64) > 1e-6 {
		t.Errorf("the same light on another layout gives %+v", c)
	}
	c := CompareLight(chunk(rising, false), chunk(func(x, _ int) float32 { return float32(x) / 4 }, false))
	if math.Abs(c.Change-0.75) > 1e-3 || math.Abs(c.Before-3.5) > 0.05 {
		t.Errorf("a quarter of the light gives %+v", c)
	}
}

func TestTheViewOfASeamStaysOnItsSideOfAWall(t *testing.T) {
	v, ceiling := NewViewer(t.TempDir(), 0), matte(red)
	ceiling.DoubleSided = true
	m := modelOf(evenly(1), floor("Floor", 0, matte(green)), floor("Ceiling", 1, ceiling))
	v.cache.now["0_0"] = &version{id: "0_0", bounds: m.bounds, model: m, thumbnail: m.thumbnail()}
	seam := &quality.Seam{Position: mgl64.Vec3{4, 0, 4}, To: mgl64.Vec3{1, 0, 0}, Normal: mgl64.Vec3{0, 1, 0}}
	seam.Sides[0].TexelSize = 0.1
	camera, hidden := v.ViewOfSeam(t.Context(), seam, 0.5)
	if straight := (Camera{}).AtSeam(*seam).Zoom(0.5); hidden || camera.Eye.Y() >= 1 || camera.Eye.Y() <= 0 || straight.Eye.Y() < 1 {
		t.Errorf("the camera is at %v, and would have been at %v", camera.Eye, straight.Eye)
	}
}
