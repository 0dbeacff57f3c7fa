package render

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

var (
	slantedSun = scene.Vec3{X: 0.6, Y: -0.5, Z: 0.3}.Unit()
	farAway    = mgl64.Vec3{40000, 300, -25000}
)

// tile is a level square of 1 m without a lightmap.
func tile(corner mgl64.Vec3, material *scene.Material) scene.Renderer {
	r := floor("Tile", 0, material)
	r.Transform, r.Page = mgl64.Translate3D(corner.Elem()), -1
	return r
}

// shadedBy traces from a point to the sun past level tiles, and also returns how near it passes to an edge.
func shadedBy(tiles []scene.Renderer, from mgl64.Vec3) (shaded bool, margin float64) {
	margin = math.Inf(1)
	for _, r := range tiles {
		corner := r.Transform.Col(3).Vec3()
		at := from.Add(slantedSun.Wide().Mul((corner[1] - from[1]) / float64(slantedSun.Y))).Sub(corner)
		inside := min(at[0], 1-at[0], at[2], 1-at[2])
		shaded, margin = shaded || inside > 0, min(margin, math.Abs(inside))
	}
	return shaded, margin
}

func TestShadowMapsAgreeWithTracedShadows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ground := floor("Ground", 0, matte(red))
	ground.Transform = mgl64.Translate3D(farAway.Elem()).Mul4(mgl64.Scale3D(24, 1, 24))
	var tiles []scene.Renderer
	for range 150 {
		tiles = append(tiles, tile(farAway.Add(mgl64.Vec3{24 * random.Float64(), 0.5 + 3*random.Float64(), 24 * random.Float64()}), matte(red)))
	}
	eye := farAway.Add(mgl64.Vec3{4, 0.5, 4})
	c := newCascades(slantedSun, eye, 30, 1024, []*Model{modelOf(evenly(1), ground), modelOf(evenly(1), tiles[:70]...), modelOf(evenly(1), tiles[70:]...)})
	for i := range c.maps {
		m, seen := &c.maps[i], map[bool]int{}
		for range 1500 {
			at := farAway.Add(mgl64.Vec3{4 + m.reach*(random.Float64()-0.2), 0, 4 + m.reach*(random.Float64()-0.2)})
			shaded, margin := shadedBy(tiles, at)
			if at.Sub(eye).Len() >= m.reach || margin < 7*m.texel { // the filter, stretched along the ground
				continue
			}
			seen[shaded]++
			if got := c.sunlight(at, worldUp); (shaded && got > 1e-4) || (!shaded && got < 1-1e-4) {
				t.Fatalf("cascade %d at %v lets through %g, where a ray is stopped: %v", i, at, got, shaded)
			}
		}
		if seen[true] == 0 || seen[false] == 0 {
			t.Errorf("cascade %d was tried on %d shaded and %d lit points", i, seen[true], seen[false])
		}
	}
}

func TestSlopesDoNotShadeThemselves(t *testing.T) {
	for _, height := range []float32{1, 0.3, 0.08} {
		c := newCascades(scene.Vec3{X: 1, Y: -height, Z: 0.2}.Unit(), mgl64.Vec3{0, 1, 0}, 15, 256, []*Model{modelOf(evenly(1), floor("Floor", 0, matte(red)))})
		for x := 0.1; x < 8; x += 0.013 {
			if got := c.sunlight(mgl64.Vec3{x, 0, x * 0.7}, worldUp); got < 1-1e-4 {
				t.Fatalf("under a sun at a slope of %g, an open floor gets %g of it", height, got)
			}
		}
	}
}

func screen(alpha float32) *scene.Material {
	return &scene.Material{BaseColor: scene.RGBA{RGB: scene.Grey(1), A: alpha}, AlphaMode: scene.AlphaBlend}
}

func TestClearCastersLetTheirShareThrough(t *testing.T) {
	glass := &scene.Material{BaseColor: scene.RGBA{RGB: scene.Grey(0.5), A: 1}, Transmission: 0.75}
	hole := &scene.Material{BaseColor: scene.RGBA{A: 0.2}, AlphaMode: scene.AlphaMask, AlphaCutoff: 0.5}
	for want, layers := range map[float32][]*scene.Material{0.75: {screen(0.25)}, 0.25: {screen(0.5), screen(0.5)}, 0.375: {glass}, 1: {hole}, 0: {screen(0.1), matte(red)}} {
		var renderers []scene.Renderer
		for i, material := range layers {
			renderers = append(renderers, floor("Layer", 2-float64(i), material))
		}
		c := newCascades(scene.Vec3{Y: -1}, mgl64.Vec3{4, 1, 4}, 20, 512, []*Model{modelOf(evenly(1), renderers...)})
		for x := 1.0; x < 7; x += 0.37 {
			if got := c.sunlight(mgl64.Vec3{x, 0, 8 - x}, worldUp); math.Abs(float64(got-want)) > 1e-4 {
				t.Fatalf("%g of the sun comes through, not %g", got, want)
			}
		}
	}
}

func TestAClearFaceAndItsBackDimTheSunOnce(t *testing.T) {
	veils := []scene.Renderer{backed(floor("Veil", 2, screen(0.5))), backed(floor("Veil", 1.9, screen(0.5)))}
	c := newCascades(slantedSun, mgl64.Vec3{4, 1, 4}, 20, 512, []*Model{modelOf(evenly(1), veils...)})
	if got := c.sunlight(mgl64.Vec3{5, 0, 5}, worldUp); math.Abs(float64(got)-0.25) > 1e-4 {
		t.Errorf("%g of the sun comes through", got)
	}
}

func TestDitherAndEdgesHoldStillAsTheCameraMoves(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	casters := []*Model{modelOf(evenly(1), tile(mgl64.Vec3{0, 1, 0}, screen(0.4)))}
	middle := mgl64.Vec3{0.5, 1, 0.5}.Add(slantedSun.Wide().Mul(2))
	first := newCascades(slantedSun, middle, 150, 512, casters)
	for range 10 {
		moved := newCascades(slantedSun, middle.Add(mgl64.Vec3{random.Float64(), random.Float64(), random.Float64()}.Mul(3)), 150, 512, casters)
		stopped := 0
		for range 1000 {
			at := middle.Add(mgl64.Vec3{2*random.Float64() - 1, 0, 2*random.Float64() - 1})
			holds := func(c *cascades) bool { // the one texel over the point, unfiltered
				m, local := &c.maps[0], c.local(at)
				return c.depth(m, int(math.Floor(local[0]/m.texel)), int(math.Floor(local[1]/m.texel))) < infinity
			}
			if holds(first) != holds(moved) || first.sunlight(at, worldUp) != moved.sunlight(at, worldUp) {
				t.Fatalf("the shadow at %v changed when the camera moved", at)
			}
			if holds(first) {
				stopped++
			}
		}
		if stopped < 60 || stopped > 140 { // 0.4 of a quarter of the points
			t.Fatalf("the dither stops %d of 1000", stopped)
		}
	}
}

func TestShadowlessObjectsStayOutOfShadowMaps(t *testing.T) {
	for _, shadowless := range []bool{false, true} {
		roof := tile(mgl64.Vec3{0, 1, 0}, matte(red))
		roof.Shadowless = shadowless
		c := newCascades(scene.Vec3{X: 0.01, Y: -1}.Unit(), mgl64.Vec3{}, 15, 256, []*Model{modelOf(evenly(1), roof)})
		if lit := c.sunlight(mgl64.Vec3{0.5, 0, 0.5}, worldUp) > 0.5; lit != shadowless {
			t.Errorf("under a roof that is shadowless: %v, the ground is lit: %v", shadowless, lit)
		}
	}
}
