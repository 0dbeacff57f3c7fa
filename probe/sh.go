package probe

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// projection turns the integral of radiance times each polynomial into its coefficient.
var projection = [9]float64{
	1 / (4 * math.Pi),
	1 / (2 * math.Pi), 1 / (2 * math.Pi), 1 / (2 * math.Pi),
	15 / (16 * math.Pi), 15 / (16 * math.Pi), 5 / (64 * math.Pi), 15 / (16 * math.Pi), 15 / (64 * math.Pi),
}

// polynomials are the nine terms along a direction of any length. The zero vector has only the first.
func polynomials(direction mgl64.Vec3) [9]float64 {
	length := direction.Len()
	if length == 0 {
		return [9]float64{1}
	}
	x, y, z := direction.Mul(1 / length).Elem()
	return [9]float64{1, y, z, x, x * y, y * z, 3*z*z - 1, x * z, x*x - y*y}
}

// Evaluate returns irradiance / π on a surface with this normal. It may be negative unless deringed.
func (s *SH) Evaluate(normal mgl64.Vec3) (light [3]float32) {
	terms := polynomials(normal)
	for c := range s {
		sum := 0.0
		for k, term := range terms {
			sum += float64(s[c][k]) * term
		}
		light[c] = float32(sum)
	}
	return light
}

// AddAmbient adds the same radiance from every direction.
func (s *SH) AddAmbient(radiance [3]float32) {
	for c := range s {
		s[c][0] += radiance[c]
	}
}

// AddDirectional adds a distant light, given the direction towards it and its lux on a surface that
// faces it. This is the exact projection, so adding radiance × solid angle for many directions projects
// any surroundings. Unity's light of intensity 1 has π lux.
func (s *SH) AddDirectional(towards mgl64.Vec3, lux [3]float32) {
	for k, term := range polynomials(towards) {
		weight := float32(term * projection[k])
		for c := range s {
			s[c][k] += weight * lux[c]
		}
	}
}

// AddPoint adds a point light that lies at offset from the probe. As in Unity's vertex lighting, its lux
// fall by 1 / (1 + 25d²/r²) at a distance d, for a range r. With no range it adds nothing.
func (s *SH) AddPoint(offset mgl64.Vec3, lux [3]float32, lightRange float64) {
	if lightRange > 0 {
		d := offset.Len() / lightRange
		k := float32(1 / (1 + 25*d*d))
		s.AddDirectional(offset, [3]float32{k * lux[0], k * lux[1], k * lux[2]})
	}
}

// Add adds weight × other.
func (s *SH) Add(other *SH, weight float32) {
	for c := range s {
		for k := range s[c] {
			s[c][k] += weight * other[c][k]
		}
	}
}

// Scale multiplies the light by factor.
func (s *SH) Scale(factor float32) {
	for c := range s {
		for k := range s[c] {
			s[c][k] *= factor
		}
	}
}

// Rotate turns the light: what came from d then comes from rotation.Rotate(d).
func (s *SH) Rotate(rotation mgl64.Quat) { s.Turn(rotation.Normalize().Mat4().Mat3()) }

// Turn is Rotate for an orthonormal matrix, which may also mirror.
func (s *SH) Turn(r mgl64.Mat3) {
	for c := range s {
		linear, square := quadric(&s[c])
		l, q := r.Mul3x1(linear), r.Mul3(square).Mul3(r.Transpose())
		for k, v := range [8]float64{
			l[1], l[2], l[0], 2 * q.At(0, 1), 2 * q.At(1, 2), q.At(2, 2) / 2,
			2 * q.At(0, 2), (q.At(0, 0) - q.At(1, 1)) / 2,
		} {
			s[c][k+1] = float32(v)
		}
	}
}

// quadric writes one channel along a unit n as c₀ + linear·n + nᵀ square n.
func quadric(channel *[9]float32) (linear mgl64.Vec3, square mgl64.Mat3) {
	var c [9]float64
	for k, v := range channel {
		c[k] = float64(v)
	}
	return mgl64.Vec3{c[3], c[1], c[2]}, mgl64.Mat3{
		c[8] - c[6], c[4] / 2, c[7] / 2,
		c[4] / 2, -c[8] - c[6], c[5] / 2,
		c[7] / 2, c[5] / 2, 2 * c[6],
	}
}

// Unity packs the light as unity_SHAr, SHAg, SHAb, SHBr, SHBg, SHBb and SHC, in that order.
// It leaves the axes as they are.
func (s *SH) Unity() (vectors [7][4]float32) {
	for i, c := range s {
		vectors[i] = [4]float32{c[3], c[1], c[2], c[0] - c[6]}
		vectors[3+i] = [4]float32{c[4], c[5], 3 * c[6], c[7]}
		vectors[6][i] = c[8]
	}
	vectors[6][3] = 1
	return vectors
}
