package scene

import (
	"encoding/json"
	"math"
)

// Vec2 is a texture coordinate or a place on a page.
type Vec2 struct{ X, Y float32 }

// Vec3 is a point or a direction. It is a struct because Go keeps arrays out of registers.
type Vec3 struct{ X, Y, Z float32 }

// MarshalJSON writes an object with the keys x, y and z.
func (a Vec3) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]float32{"x": a.X, "y": a.Y, "z": a.Z})
}

// Add returns a + b.
func (a Vec2) Add(b Vec2) Vec2 { return Vec2{a.X + b.X, a.Y + b.Y} }

// Sub returns a − b.
func (a Vec2) Sub(b Vec2) Vec2 { return Vec2{a.X - b.X, a.Y - b.Y} }

// Scale returns a × s.
func (a Vec2) Scale(s float32) Vec2 { return Vec2{a.X * s, a.Y * s} }

// Cross returns twice the signed area of the triangle that a and b span.
func (a Vec2) Cross(b Vec2) float32 { return a.X*b.Y - a.Y*b.X }

// Len returns the length of a.
func (a Vec2) Len() float32 { return float32(math.Sqrt(float64(a.X*a.X + a.Y*a.Y))) }

// Add returns a + b.
func (a Vec3) Add(b Vec3) Vec3 { return Vec3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a − b.
func (a Vec3) Sub(b Vec3) Vec3 { return Vec3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Scale returns a × s.
func (a Vec3) Scale(s float32) Vec3 { return Vec3{a.X * s, a.Y * s, a.Z * s} }

// AddScaled returns a + b × s.
func (a Vec3) AddScaled(b Vec3, s float32) Vec3 { return Vec3{a.X + b.X*s, a.Y + b.Y*s, a.Z + b.Z*s} }

// Dot returns the scalar product.
func (a Vec3) Dot(b Vec3) float32 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// Cross returns the vector product.
func (a Vec3) Cross(b Vec3) Vec3 {
	return Vec3{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

// Len returns the length of a.
func (a Vec3) Len() float32 { return float32(math.Sqrt(float64(a.Dot(a)))) }

// Unit returns a at length one, or zero if it has no direction.
func (a Vec3) Unit() Vec3 {
	if length := a.Len(); length > 0 {
		return a.Scale(1 / length)
	}
	return Vec3{}
}

// Min returns the smaller of each component.
func (a Vec3) Min(b Vec3) Vec3 { return Vec3{min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z)} }

// Max returns the larger of each component.
func (a Vec3) Max(b Vec3) Vec3 { return Vec3{max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z)} }

// Basis returns two unit vectors that make a right-handed frame with the unit vector a.
func (a Vec3) Basis() (tangent, bitangent Vec3) {
	sign := float32(1)
	if a.Z < 0 {
		sign = -1
	}
	k := -1 / (sign + a.Z)
	xy := a.X * a.Y * k
	return Vec3{1 + sign*a.X*a.X*k, sign * xy, -sign * a.X}, Vec3{xy, sign + a.Y*a.Y*k, -a.Y}
}

// RGB is a linear colour: an albedo, a radiance or a texel.
type RGB struct {
	R float32 `json:"r"`
	G float32 `json:"g"`
	B float32 `json:"b"`
}

// Grey returns the colour with v in every channel.
func Grey(v float32) RGB { return RGB{v, v, v} }

// Add returns a + b.
func (a RGB) Add(b RGB) RGB { return RGB{a.R + b.R, a.G + b.G, a.B + b.B} }

// Sub returns a − b.
func (a RGB) Sub(b RGB) RGB { return RGB{a.R - b.R, a.G - b.G, a.B - b.B} }

// Mul returns a filtered by b.
func (a RGB) Mul(b RGB) RGB { return RGB{a.R * b.R, a.G * b.G, a.B * b.B} }

// Scale returns a × s.
func (a RGB) Scale(s float32) RGB { return RGB{a.R * s, a.G * s, a.B * s} }

// AddScaled returns a + b × s.
func (a RGB) AddScaled(b RGB, s float32) RGB { return RGB{a.R + b.R*s, a.G + b.G*s, a.B + b.B*s} }

// Luminance weighs the channels as Rec. 709 does.
func (a RGB) Luminance() float32 { return 0.2126*a.R + 0.7152*a.G + 0.0722*a.B }

// Peak returns the largest channel.
func (a RGB) Peak() float32 { return max(a.R, a.G, a.B) }

// RGBA is a linear colour with straight alpha.
type RGBA struct {
	RGB
	A float32
}
