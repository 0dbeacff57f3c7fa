package surface

import (
	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/limit"
	"kiln/scene"
)

// Clamp narrows a number from a file to a range.
func Clamp(v, low, high float64) float32 { return float32(min(max(v, low), high)) }

// Saturate clamps to between 0 and 1.
func Saturate(v float64) float32 { return Clamp(v, 0, 1) }

// Reflectance saturates a colour and its alpha.
func Reflectance(c mgl64.Vec4) scene.RGBA {
	return scene.RGBA{RGB: scene.RGB{R: Saturate(c[0]), G: Saturate(c[1]), B: Saturate(c[2])}, A: Saturate(c[3])}
}

// Radiance clamps a colour of light.
func Radiance(c mgl64.Vec3) scene.RGB {
	const high = limit.Brightness
	return scene.RGB{R: Clamp(c[0], 0, high), G: Clamp(c[1], 0, high), B: Clamp(c[2], 0, high)}
}
