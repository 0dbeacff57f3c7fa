package sample

import (
	"math"

	"kiln/scene"
)

// BelowOne is the largest number that a sample may be.
const BelowOne = 1 - 1.0/(1<<24)

// Sqrt returns the root of x, or zero where rounding has made x negative.
func Sqrt(x float32) float32 {
	if x <= 0 {
		return 0
	}
	return float32(math.Sqrt(float64(x)))
}

// ConcentricDisc maps the unit square evenly onto the unit disc, in concentric rings so that strata stay compact
// (Shirley and Chiu, "A Low Distortion Map Between Disk and Square", 1997).
func ConcentricDisc(u, v float32) (x, y float32) {
	a, b := 2*u-1, 2*v-1
	if a*a > b*b {
		sin, cos := sinCos(math.Pi / 4 * b / a)
		return a * cos, a * sin
	}
	if b == 0 {
		return 0, 0
	}
	sin, cos := sinCos(math.Pi / 4 * a / b)
	return b * sin, b * cos
}

// InvertConcentricDisc is the inverse of ConcentricDisc, to within 0.003.
func InvertConcentricDisc(x, y float32) (u, v float32) {
	turned := x*x < y*y
	if turned {
		x, y = y, x
	}
	if x == 0 {
		return 0.5, 0.5
	}
	radius, slope := float32(math.Copysign(math.Sqrt(float64(x*x+y*y)), float64(x))), y/x
	u, v = (radius+1)/2, (radius*slope*(1.3476-0.3476*max(slope, -slope))+1)/2
	if turned {
		return v, u
	}
	return u, v
}

// sinCos sums Taylor's series, which is exact to 4e-7 within an eighth of a turn.
func sinCos(x float32) (sin, cos float32) {
	s := x * x
	return x * (1 + s*(-1.0/6+s*(1.0/120-s*(1.0/5040)))), 1 + s*(-0.5+s*(1.0/24+s*(-1.0/720+s*(1.0/40320))))
}

// CosineHemisphere returns a direction about the unit normal, with the PDF cos θ / π, by Malley's method
// (Physically Based Rendering, 4th edition, A.5.3).
func CosineHemisphere(normal scene.Vec3, u, v float32) scene.Vec3 {
	x, y := ConcentricDisc(u, v)
	return about(normal, x, y, Sqrt(1-x*x-y*y))
}

// UniformCone returns a direction spread evenly over a cone about a unit axis. The cone is given by
// 1 − cos of its half-angle, which keeps narrow ones exact (the concentric map of Shirley and Chiu, 1997).
func UniformCone(axis scene.Vec3, versine, u, v float32) scene.Vec3 {
	x, y := ConcentricDisc(u, v)
	drop := versine * (x*x + y*y)
	scale := Sqrt(versine * (2 - drop))
	return about(axis, x*scale, y*scale, 1-drop)
}

func about(axis scene.Vec3, x, y, z float32) scene.Vec3 {
	tangent, bitangent := axis.Basis()
	return tangent.Scale(x).AddScaled(bitangent, y).AddScaled(axis, z)
}

// UniformTriangle maps the unit square evenly onto barycentric coordinates
// (Heitz, "A Low-Distortion Map Between Triangle and Square", 2019).
func UniformTriangle(u, v float32) (b1, b2 float32) {
	if v > u {
		return u / 2, v - u/2
	}
	return u - v/2, v / 2
}

// Distribution picks one of many choices in proportion to their weights, by inverting their CDF
// (Physically Based Rendering, 4th edition, A.4.4).
type Distribution struct {
	cdf   []float32 // cdf[i] is the probability of a choice before i
	Total float64
}

// NewDistribution returns a table of the weights, none of which is negative. If all are zero it picks evenly.
func NewDistribution(weights []float32) Distribution {
	t := Distribution{cdf: make([]float32, len(weights)+1)}
	for _, w := range weights {
		t.Total += float64(w)
	}
	sum := 0.0
	for i, w := range weights {
		sum += float64(w)
		if t.Total > 0 {
			t.cdf[i+1] = float32(sum / t.Total)
		} else {
			t.cdf[i+1] = float32(i+1) / float32(len(weights))
		}
	}
	return t
}

// Sample returns the choice that u falls on, and u stretched to be used again.
func (t *Distribution) Sample(u float32) (choice int, rest float32) {
	for end := len(t.cdf) - 1; end-choice > 1; {
		if middle := (choice + end) / 2; t.cdf[middle] <= u {
			choice = middle
		} else {
			end = middle
		}
	}
	return choice, min((u-t.cdf[choice])/t.PMF(choice), BelowOne)
}

// PMF returns how likely Sample is to return choice.
func (t *Distribution) PMF(choice int) float32 { return t.cdf[choice+1] - t.cdf[choice] }
