package render

import (
	"math"

	"kiln/scene"
)

// Shading is how a surface answers a real-time light.
type Shading string

// The shading models.
const (
	lambert     Shading = "lambert"
	halfLambert Shading = "half-lambert"
	phong       Shading = "phong"
	blinnPhong  Shading = "blinn-phong"
)

// Shadings lists the shading models, the default first.
func Shadings() []Shading { return []Shading{lambert, halfLambert, phong, blinnPhong} }

// The share of light that is mirrored, head on.
const (
	dielectricF0 = 0.04
	glossyF0     = 0.6
)

// diffuse returns the share of a light that is scattered, given the cosine to it.
func (s Shading) diffuse(cosine float32) float32 {
	if s == halfLambert {
		return (cosine + 1) * (cosine + 1) / 4
	}
	return max(cosine, 0)
}

// highlight returns the share of a light that is mirrored to the eye, on the scale of diffuse. Both
// lobes are normalised, and Phong's has a quarter of the exponent, so that they are about as wide.
func (s Shading) highlight(normal, toLight, toEye scene.Vec3, exponent float32) float32 {
	var alignment, peak float32
	switch s {
	case phong:
		exponent /= 4
		alignment, peak = reflect(toLight, normal).Dot(toEye), (exponent+2)/2
	case blinnPhong:
		alignment, peak = toLight.Add(toEye).Unit().Dot(normal), (exponent+8)/8
	}
	if alignment <= 0 {
		return 0
	}
	return peak * float32(math.Pow(float64(alignment), float64(exponent))) * max(normal.Dot(toLight), 0)
}

func reflect(v, normal scene.Vec3) scene.Vec3 { return normal.Scale(2 * normal.Dot(v)).Sub(v) }

// exponentOf returns the Blinn-Phong exponent that suits a glTF roughness.
func exponentOf(roughness float32) float32 {
	alpha := roughness * roughness
	return min(max(2/(alpha*alpha)-2, 4), 1024)
}

// fresnel is Schlick's rise in what is mirrored towards a grazing angle.
func fresnel(headOn, cosine float32) float32 {
	k := 1 - clip(cosine)
	return headOn + (1-headOn)*k*k*k*k*k
}
