// Package sky paints the skies that settings describe, as equirectangular images.
package sky

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/scene"
)

// The skies are smooth, since a sun is a light and no part of them.
const width, height = 256, 128

// Paint asks for the radiance from each pixel's centre. Colours stay in float64 until they are stored,
// so that the last bit of one CPU's arithmetic does not reach a chunk's hash.
func Paint(radiance func(from mgl64.Vec3) mgl64.Vec3) *scene.Picture {
	picture := scene.NewPicture(width, height)
	for i := range picture.Pix {
		picture.Pix[i] = narrow(radiance(direction(i%width, i/width)))
	}
	return picture
}

func direction(x, y int) mgl64.Vec3 {
	flat, up := math.Sincos((float64(y) + 0.5) / height * math.Pi)
	sin, cos := math.Sincos(((float64(x)+0.5)/width - 0.5) * 2 * math.Pi)
	return mgl64.Vec3{flat * cos, up, flat * sin}
}

func narrow(c mgl64.Vec3) scene.RGB {
	return scene.RGB{R: float32(c[0]), G: float32(c[1]), B: float32(c[2])}
}

func widen(c scene.RGB) mgl64.Vec3 { return mgl64.Vec3{float64(c.R), float64(c.G), float64(c.B)} }

// Gradient blends from the horizon to the zenith, and to the ground, with the sine of the elevation.
func Gradient(g config.Gradient) *scene.Picture {
	return Paint(func(from mgl64.Vec3) mgl64.Vec3 {
		pole, t := g.Zenith, from.Y()
		if t < 0 {
			pole, t = g.Ground, -t
		}
		return widen(g.Horizon).Mul(1 - t).Add(widen(pole).Mul(t))
	})
}

// Add returns a sky with the light of a picture added, which is not to turn with it.
func Add(s scene.Sky, more *scene.Picture) scene.Sky {
	sum := scene.NewPicture(more.Width, more.Height)
	if s.Image != nil && s.Image.Width > more.Width {
		sum = scene.NewPicture(s.Image.Width, s.Image.Height)
	}
	pixel := func(p *scene.Picture, u, v float64) scene.RGB {
		return p.Pix[int(v*float64(p.Height))*p.Width+int((u-math.Floor(u))*float64(p.Width))%p.Width]
	}
	for i := range sum.Pix {
		u, v := (float64(i%sum.Width)+0.5)/float64(sum.Width), (float64(i/sum.Width)+0.5)/float64(sum.Height)
		own := widen(scene.Grey(1))
		if s.Image != nil {
			own = widen(pixel(s.Image, u, v))
		}
		own = mgl64.Diag3(widen(s.Color)).Mul3x1(own)
		sum.Pix[i] = narrow(own.Add(widen(pixel(more, u-float64(s.Rotation)/(2*math.Pi), v))))
	}
	s.Color, s.Image = scene.Grey(1), sum
	return s
}
