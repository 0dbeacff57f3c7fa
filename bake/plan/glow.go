package plan

import (
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Glow is the emissive triangles of a mesh that face about one way.
type Glow struct {
	At    mgl64.Vec3 // the middle of the brightest
	Power mgl64.Vec3 // the sum of normal × area × luminance
	Light scene.RGB  // the sum of area × radiance
}

type growingGlow struct {
	Glow
	brightest float64
	back      bool // whether it is of the backs of double-sided triangles
}

// glowsByWay sorts triangles by their normals, into a cube map of 4 × 4 cells a face.
type glowsByWay map[int]*growingGlow

func (glows glowsByWay) add(at, area mgl64.Vec3, radiance scene.RGB, back bool) {
	power := area.Mul(float64(radiance.Luminance()))
	if !(power.Len() > 0) {
		return
	}
	way := facing(area)
	key := way
	for _, along := range area {
		key = 4*key + min(int(2+2*along/math.Abs(area[way/2])), 3)
	}
	if back {
		key = -1 - key
	}
	if glows[key] == nil {
		glows[key] = &growingGlow{back: back}
	}
	g := glows[key]
	g.Power, g.Light = g.Power.Add(power), g.Light.AddScaled(radiance, float32(area.Len()))
	if power.Len() > g.brightest {
		g.At, g.brightest = at, power.Len()
	}
}

// list leaves out the backs that shine into the mesh itself. Its shape must have its hulls.
func (glows glowsByWay) list(shape *Shape) (all []Glow) {
	for _, key := range slices.Sorted(maps.Keys(glows)) {
		g := glows[key]
		if !g.back || !shape.anyHull(ray{g.At, g.Power, math.Inf(1)}, interval.entered) {
			all = append(all, g.Glow)
		}
	}
	return all
}

// glowTowards returns an object's candela towards a point, and the place on it that gives the most.
func (o *Object) glowTowards(point mgl64.Vec3) (candela scene.RGB, at mgl64.Vec3) {
	direction := scene.NormalMatrix(&o.Transform).Transpose().Mul3x1(point.Sub(o.Bounds.Center()).Normalize())
	most := 0.0
	for i := range o.shape.Glows {
		g := &o.shape.Glows[i]
		if seen := g.Power.Dot(direction); seen > 0 {
			candela = candela.AddScaled(g.Light, float32(seen)/g.Light.Luminance())
			if seen > most {
				at, most = g.At, seen
			}
		}
	}
	return candela, o.Transform.Mul4x1(at.Vec4(1)).Vec3()
}
