package plan

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/light"
	"kiln/scene"
)

// Sky is a sky made ready for sampling, which all of a world's jobs share.
type Sky struct {
	scene.Sky
	Sampler *light.Sky
	Key     scene.Hash
	pattern scene.Hash // of all but its colour
}

// NewSky readies a sky.
func NewSky(sky scene.Sky) *Sky { return keyedSky(light.NewSky(sky)) }

func keyedSky(s *light.Sky) *Sky {
	d := NewDigest("sky").Text(s.Group)
	if s.Image != nil {
		d = d.Ints(s.Image.Width).Hashes(hashNumbers(s.Image.Pix)).Singles(s.Rotation)
	}
	return &Sky{s.Sky, s, d.color(s.Color).Sum(), d.Sum()}
}

// SkyBytes returns the memory that some skies hold together.
func SkyBytes(skies ...*Sky) (bytes int64) {
	seen := map[*scene.Picture]bool{}
	for _, s := range skies {
		if !seen[s.Image] {
			seen[s.Image] = true
			bytes += s.Sampler.Bytes()
		}
	}
	return bytes
}

// SeenFrom returns the sky in the space of something that a rotation, which may mirror, has turned.
func (s *Sky) SeenFrom(turn mgl64.Mat3) *Sky {
	sky := s.Sky
	switch upright := turn.At(1, 1) > 1-1e-12 && turn.Det() > 0; {
	case sky.Image == nil || turn == mgl64.Ident3():
		return s
	case upright:
		return keyedSky(s.Sampler.Turned(-float32(math.Atan2(turn.At(0, 2), turn.At(0, 0)))))
	default:
		sky.Image, sky.Rotation = resampled(sky.Image, mgl64.Rotate3DY(-float64(sky.Rotation)).Mul3(turn)), 0
	}
	return NewSky(sky)
}

// resampled returns an equirectangular image that has in each direction what another has in the turned one.
func resampled(from *scene.Picture, turn mgl64.Mat3) *scene.Picture {
	const side = 2 // samples along a pixel, so that a sun one pixel wide keeps its strength
	const minHeight = 64
	to := scene.NewPicture(max(from.Width, 2*minHeight), max(from.Height, minHeight))
	for y := range side * to.Height {
		flat, up := math.Sincos(math.Pi * (float64(y) + 0.5) / float64(side*to.Height))
		for x := range side * to.Width {
			sin, cos := math.Sincos(2 * math.Pi * ((float64(x)+0.5)/float64(side*to.Width) - 0.5))
			d := turn.Mul3x1(mgl64.Vec3{flat * cos, up, flat * sin})
			u, v := 0.5+math.Atan2(d[2], d[0])/(2*math.Pi), math.Acos(mgl64.Clamp(d[1], -1, 1))/math.Pi
			row, column := min(int(v*float64(from.Height)), from.Height-1), int(u*float64(from.Width))%from.Width
			seen := from.Pix[row*from.Width+column]
			pixel := &to.Pix[y/side*to.Width+x/side]
			*pixel = pixel.AddScaled(seen, 1.0/(side*side))
		}
	}
	return to
}
