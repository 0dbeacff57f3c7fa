package render

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

const (
	defaultFieldOfView       = 45 * math.Pi / 180
	maxPitch                 = 89 * math.Pi / 180
	minDistance, maxDistance = 0.01, 1e7 // metres from eye to target
)

var (
	worldUp = mgl64.Vec3{0, 1, 0}
	// defaultForward is the way that a camera looks until it is told otherwise.
	defaultForward = mgl64.Vec3{-0.45, -0.6, -0.66}.Normalize()
)

// Camera looks from Eye at Target. Its methods return a changed copy, and take angles in radians.
// The zero Camera stands for one that frames the whole world.
type Camera struct {
	Name        string // of the scene's camera that it is, until it is moved
	Eye, Target mgl64.Vec3
	Up          mgl64.Vec3 // zero is +Y
	FieldOfView float64    // vertical; 0 is 45°
}

// cameraOf returns a scene's camera, with its target as far off as the middle of the world.
func cameraOf(c scene.Camera, world scene.Box) Camera {
	forward, distance := c.Forward.Unit().Wide(), 1.0
	if !world.Empty() {
		distance = max(world.Center().Sub(c.Position).Dot(forward), world.Size().Len()/20, minDistance)
	}
	return Camera{c.Name, c.Position, c.Position.Add(forward.Mul(distance)), c.Up.Wide(), float64(c.FieldOfView)}
}

func (c Camera) distance() float64 { return c.Target.Sub(c.Eye).Len() }

// spread is half the height of the picture, a metre from the eye.
func (c Camera) spread() float64 { return math.Tan(cmp.Or(c.FieldOfView, defaultFieldOfView) / 2) }

func (c Camera) axes() (right, up, forward mgl64.Vec3) {
	forward = defaultForward
	if c.distance() > 0 {
		forward = c.Target.Sub(c.Eye).Normalize()
	}
	for _, hint := range []mgl64.Vec3{c.Up, worldUp, {0, 0, -1}} {
		right = forward.Cross(hint)
		if right.Len() > 1e-6 {
			break
		}
	}
	right = right.Normalize()
	return right, right.Cross(forward), forward
}

// facing returns an upright camera that looks along forward at target.
func (c Camera) facing(target, forward mgl64.Vec3, distance float64) Camera {
	distance = mgl64.Clamp(distance, minDistance, maxDistance)
	return Camera{Eye: target.Sub(forward.Mul(distance)), Target: target, FieldOfView: c.FieldOfView}
}

// turned returns the way that c looks once it has turned to the right and up.
func (c Camera) turned(right, up float64) mgl64.Vec3 {
	side, _, forward := c.axes()
	heading := math.Atan2(side[2], side[0]) + right
	pitch := mgl64.Clamp(math.Asin(mgl64.Clamp(forward[1], -1, 1))+up, -maxPitch, maxPitch)
	return mgl64.Vec3{math.Sin(heading) * math.Cos(pitch), math.Sin(pitch), -math.Cos(heading) * math.Cos(pitch)}
}

// Orbit swings the eye round the target, to its right and up.
func (c Camera) Orbit(right, up float64) Camera {
	return c.facing(c.Target, c.turned(-right, -up), c.distance())
}

// Turn swings the target round the eye, as when flying.
func (c Camera) Turn(right, up float64) Camera {
	target := c.Eye.Add(c.turned(right, up).Mul(max(c.distance(), minDistance)))
	return Camera{Eye: c.Eye, Target: target, FieldOfView: c.FieldOfView}
}

// Move carries eye and target along the camera's own axes. A step of 1 is the distance between them.
func (c Camera) Move(right, up, forward float64) Camera {
	x, y, z := c.axes()
	step := x.Mul(right).Add(y.Mul(up)).Add(z.Mul(forward)).Mul(c.distance())
	c.Name, c.Eye, c.Target = "", c.Eye.Add(step), c.Target.Add(step)
	return c
}

// Zoom brings the eye factor times closer to the target.
func (c Camera) Zoom(factor float64) Camera {
	_, _, forward := c.axes()
	c.Name, c.Eye = "", c.facing(c.Target, forward, c.distance()/factor).Eye
	return c
}

// Framing looks the same way as c, from where a box just fits a picture of the given [Film.Aspect].
func (c Camera) Framing(box scene.Box, aspect float64) Camera {
	if box.Empty() {
		box = scene.Box{}.Grow(1)
	}
	const margin = 1.04
	c.Up = worldUp
	right, up, forward := c.axes()
	var distance float64
	for _, corner := range corners(box) {
		p := corner.Sub(box.Center())
		across := max(math.Abs(p.Dot(right))/aspect, math.Abs(p.Dot(up)))
		distance = max(distance, margin*across/c.spread()-p.Dot(forward))
	}
	return c.facing(box.Center(), forward, distance)
}

// At looks the same way as c at a place, from where radius metres round it fill the picture's height.
func (c Camera) At(place mgl64.Vec3, radius float64) Camera {
	_, _, forward := c.axes()
	return c.facing(place, forward, radius/c.spread())
}

// AtSeam looks at a seam close up, from its front, with some texels in view on either side.
func (c Camera) AtSeam(seam quality.Seam) Camera {
	const texels = 6
	radius := max(texels*max(seam.Sides[0].TexelSize, seam.Sides[1].TexelSize), 0.1)
	// Leaning along the seam keeps its two sides alike, and gives a floor a heading.
	along := scene.Narrow(seam.To.Sub(seam.From)).Unit().Wide()
	forward := scene.Narrow(along.Mul(0.35).Sub(seam.Normal)).Unit().Wide()
	if forward.Len() == 0 {
		forward = defaultForward
	}
	return c.facing(seam.Position, forward, radius/c.spread())
}

func corners(b scene.Box) (all [8]mgl64.Vec3) {
	ends := [2]mgl64.Vec3{b.Min, b.Max}
	for i := range all {
		all[i] = mgl64.Vec3{ends[i&1][0], ends[i>>1&1][1], ends[i>>2][2]}
	}
	return all
}

func pointBox(p mgl64.Vec3) scene.Box { return scene.Box{Min: p, Max: p} }

func distanceTo(b scene.Box, p mgl64.Vec3) float64 { return b.Distance(pointBox(p)) }
