package bake

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/scene"
)

// Scenery returns objects moved by a transform, as things that block, bounce and give light, and that no chunk owns.
func Scenery(s *config.Bake, objects []*plan.Object, by *mgl64.Mat4) []*plan.Object {
	return plan.Scenery(s, objects, by)
}

// Pinned returns objects as those of one chunk, wherever they lie.
func Pinned(objects []*plan.Object, chunkID string) []*plan.Object {
	return plan.Pinned(objects, chunkID)
}

// Plain returns a sky of one colour, in the same light group.
func (s *Sky) Plain(color scene.RGB) *Sky {
	return NewSky(scene.Sky{Color: color, Group: s.ready.Group})
}

// SeenFrom returns the sky in the space of something that a rotation, which may mirror, has turned.
func (s *Sky) SeenFrom(turn mgl64.Mat3) *Sky {
	sky := s.ready.Sky
	switch upright := turn.At(1, 1) > 1-1e-12 && turn.Det() > 0; {
	case sky.Image == nil || turn == mgl64.Ident3():
		return s
	case upright:
		turned := s.ready.Turned(-float32(math.Atan2(turn.At(0, 2), turn.At(0, 0))))
		return &Sky{plan.HashSky(&turned.Sky), turned.Mean, turned}
	default:
		sky.Image, sky.Rotation = resampled(sky.Image, mgl64.Rotate3DY(-float64(sky.Rotation)).Mul3(turn)), 0
	}
	return NewSky(sky)
}

// resampled returns an equirectangular image that has in each direction what another has in the turned one.
func resampled(from *scene.Picture, turn mgl64.Mat3) *scene.Picture {
	const side = 2 // samples along a pixel, so that a sun one pixel wide keeps its strength
	const least = 64
	to := scene.NewPicture(max(from.Width, 2*least), max(from.Height, least))
	for y := range side * to.Height {
		flat, up := math.Sincos(math.Pi * (float64(y) + 0.5) / float64(side*to.Height))
		for x := range side * to.Width {
			sin, cos := math.Sincos(2 * math.Pi * ((float64(x)+0.5)/float64(side*to.Width) - 0.5))
			d := turn.Mul3x1(mgl64.Vec3{flat * cos, up, flat * sin})
			u, v := 0.5+math.Atan2(d[2], d[0])/(2*math.Pi), math.Acos(mgl64.Clamp(d[1], -1, 1))/math.Pi
			seen := from.Pix[min(int(v*float64(from.Height)), from.Height-1)*from.Width+int(u*float64(from.Width))%from.Width]
			pixel := &to.Pix[y/side*to.Width+x/side]
			*pixel = pixel.AddScaled(seen, 1.0/(side*side))
		}
	}
	return to
}
