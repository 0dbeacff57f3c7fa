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

// paint asks for the radiance from each pixel's centre. Colours stay in float64 until they are stored,
// so that the last bit of one CPU's arithmetic does not reach a chunk's hash.
func paint(radiance func(from mgl64.Vec3) mgl64.Vec3) *scene.Picture {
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
	return paint(func(from mgl64.Vec3) mgl64.Vec3 {
		pole, t := g.Zenith, from.Y()
		if t < 0 {
			pole, t = g.Ground, -t
		}
		return widen(g.Horizon).Mul(1 - t).Add(widen(pole).Mul(t))
	})
}
