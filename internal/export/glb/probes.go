package glb

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/probe"
	"kiln/scene"
)

const tileSide = 16

// lightFromProbes returns a page with a tile for each renderer that probes light, since glTF has no other way to carry
// their light, and the functions from their normals to that page. The page is nil if there are none.
//
// A tile is a picture of a ball in the probe's light. It is taken from the side, square to the way the light leans, and
// is the mean of the ball's front and back.
func lightFromProbes(c *scene.Chunk) (page *scene.Page, onPage map[int]func(normal scene.Vec3) scene.Vec2) {
	var lit []int
	for i, r := range c.Renderers {
		if r.Page < 0 && r.Receive == scene.ReceiveProbes && r.LOD == 0 {
			lit = append(lit, i)
		}
	}
	if c.Probes == nil || len(c.Probes.Probes) == 0 || len(lit) == 0 {
		return nil, nil
	}
	columns := int(math.Ceil(math.Sqrt(float64(len(lit)))))
	page = scene.NewPage(tileSide*columns, tileSide*((len(lit)+columns-1)/columns))
	onPage = map[int]func(scene.Vec3) scene.Vec2{}
	probes := probe.NewInterpolator(c.Probes)
	for tile, i := range lit {
		r, left, top := &c.Renderers[i], tile%columns*tileSide, tile/columns*tileSide
		light := probes.At(r.Mesh.Bounds(&r.Transform).Center()).Light
		right := leaning(&light)
		for y := range tileSide {
			for x := range tileSide {
				at := (top+y)*page.Width + left + x
				page.Pix[at], page.Coverage[at] = onBall(&light, right, x, y), scene.Mapped
			}
		}
		turn := scene.NormalMatrix(&r.Transform)
		onPage[i] = func(normal scene.Vec3) scene.Vec2 {
			n := scene.Narrow(turn.Mul3x1(normal.Wide())).Unit()
			along := func(part float32, start, size int) float32 {
				return (float32(start) + 0.5 + (part+1)/2*(tileSide-1)) / float32(size)
			}
			return scene.Vec2{X: along(n.Dot(scene.Narrow(right)), left, page.Width), Y: along(n.Y, top, page.Height)}
		}
	}
	return page, onPage
}

// leaning returns the level direction from which most light comes.
func leaning(light *probe.SH) mgl64.Vec3 {
	band := func(k int) float64 {
		return float64(scene.RGB{R: light[0][k], G: light[1][k], B: light[2][k]}.Luminance())
	}
	sine, cosine := math.Sincos(math.Atan2(band(2), band(3)))
	return mgl64.Vec3{cosine, 0, sine}
}

func onBall(light *probe.SH, right mgl64.Vec3, x, y int) (mean scene.RGB) {
	u, v, up := 2*float64(x)/(tileSide-1)-1, 2*float64(y)/(tileSide-1)-1, mgl64.Vec3{0, 1, 0}
	depth := math.Sqrt(max(1-u*u-v*v, 0))
	for _, side := range []float64{-depth, depth} {
		c := light.Evaluate(right.Mul(u).Add(up.Mul(v)).Add(right.Cross(up).Mul(side)))
		mean = mean.AddScaled(scene.RGB{R: max(c[0], 0), G: max(c[1], 0), B: max(c[2], 0)}, 0.5)
	}
	return mean
}
