package probe

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Dering blurs the light just enough that no normal gives a negative value. It keeps the mean and blurs
// the three colours alike. Light that is nowhere negative stays as it is.
func (s *SH) Dering() { s.blur(s.sharpest()) }

// Dering derings Light, and blurs Groups by as much, so that they still add up to it.
func (p *Probe) Dering() {
	sharpness := p.Light.sharpest()
	p.Light.blur(sharpness)
	for g := range p.Groups {
		p.Groups[g].blur(sharpness)
	}
}

// blur applies the Gaussian window. That is diffusion over the sphere, so more of it never lowers the
// darkest value. A sharpness of 1 changes nothing, and 0 leaves the mean.
func (s *SH) blur(sharpness float32) {
	for c := range s {
		for k := 1; k < 4; k++ {
			s[c][k] *= sharpness
		}
		for k := 4; k < 9; k++ {
			s[c][k] *= sharpness * sharpness * sharpness
		}
	}
}

// sharpest finds the greatest sharpness at which the light is nowhere negative.
func (s *SH) sharpest() float32 {
	if !s.rings() {
		return 1
	}
	var good, bad float32 = 0, 1
	for range 16 {
		middle, trial := (good+bad)/2, *s
		trial.blur(middle)
		if trial.rings() {
			bad = middle
		} else {
			good = middle
		}
	}
	return good
}

func (s *SH) rings() bool { return dips(&s[0]) || dips(&s[1]) || dips(&s[2]) }

// dips reports whether a channel is negative along some normal. For each λ that leaves square − λI
// positive definite, c₀ + λ + linear·n/2 at the free minimum n bounds the channel from below. The bound
// is tight for the greatest such λ with |n| ≤ 1, which bisection finds.
func dips(channel *[9]float32) bool {
	linear, square := quadric(channel)
	size := 0.0
	for _, v := range square {
		size += v * v
	}
	low, high := -math.Sqrt(size)-linear.Len(), 0.0
	mean := float64(channel[0])
	if mean+low >= 0 {
		return false
	}
	for range 32 {
		lambda := (low + high) / 2
		n, ok := solveDefinite(square.Sub(mgl64.Ident3().Mul(lambda)), linear.Mul(-0.5))
		switch {
		case ok && mean+lambda+linear.Dot(n)/2 >= 0:
			return false
		case ok && n.Dot(n) <= 1:
			low = lambda
		default:
			high = lambda
		}
	}
	return true
}

// solveDefinite solves m x = b by elimination, if the symmetric m is positive definite.
func solveDefinite(m mgl64.Mat3, b mgl64.Vec3) (x mgl64.Vec3, ok bool) {
	l1, l2 := m[1]/m[0], m[2]/m[0]
	d1, e := m[4]-l1*m[1], m[5]-l1*m[2]
	l3 := e / d1
	d2 := m[8] - l2*m[2] - l3*e
	b1 := b[1] - l1*b[0]
	x[2] = (b[2] - l2*b[0] - l3*b1) / d2
	x[1] = b1/d1 - l3*x[2]
	x[0] = b[0]/m[0] - l1*x[1] - l2*x[2]
	return x, m[0] > 0 && d1 > 0 && d2 > 0
}
