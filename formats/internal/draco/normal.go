package draco

import (
	"math"
	"math/bits"
)

// octahedron maps directions to a square, whose coordinates run from 0 to twice centre. Those with x > 0 are the
// diamond in its middle.
type octahedron struct{ centre int32 }

func newOctahedron(bits int) octahedron {
	check(bits >= 2 && bits <= 30)
	return octahedron{1<<(bits-1) - 1}
}

func abs[T int32 | int64 | float32](v T) T { return max(v, -v) }

func (o octahedron) direction(s, t int32) [3]float32 {
	scale := 1 / float32(o.centre)
	y, z := float32(float32(s)*scale)-1, float32(float32(t)*scale)-1
	x := 1 - abs(y) - abs(z)
	fold := func(v float32) float32 {
		if v < 0 {
			return v - min(x, 0)
		}
		return v + min(x, 0)
	}
	y, z = fold(y), fold(z)
	inverse := 1 / float32(math.Sqrt(float64(float32(x*x)+float32(y*y)+float32(z*z))))
	return [3]float32{x * inverse, y * inverse, z * inverse}
}

// coordinates returns where a direction, or its opposite, lies on the square.
func (o octahedron) coordinates(v vector, flip bool) (s, t int32) {
	length := func() int64 { return abs(v[0]) + abs(v[1]) + abs(v[2]) }
	if by := length() >> 29; by > 1 {
		v = vector{v[0] / by, v[1] / by, v[2] / by}
	}
	x, y, z := o.centre, int32(0), int32(0)
	if sum := length(); sum != 0 {
		x, y = int32(v[0]*int64(o.centre)/sum), int32(v[1]*int64(o.centre)/sum)
		z = o.centre - abs(x) - abs(y)
	}
	if v[2] < 0 {
		z = -z
	}
	if flip {
		x, y, z = -x, -y, -z
	}
	end := 2 * o.centre
	s, t = y+o.centre, z+o.centre
	if x < 0 {
		s, t = abs(z), abs(y)
		if y >= 0 {
			s = end - s
		}
		if z >= 0 {
			t = end - t
		}
	}
	// A direction on the square's edge has several places, of which one is chosen.
	switch {
	case (s == 0 || s == end) && (t == 0 || t == end):
		return end, end
	case s == 0 && t > o.centre, s == end && t < o.centre:
		return s, end - t
	case t == 0 && s > o.centre, t == end && s < o.centre:
		return end - s, t
	}
	return s, t
}

// mirror swaps the inside and the outside of the diamond. Its coordinates are from the centre.
func (o octahedron) mirror(s, t int32) (int32, int32) {
	switch c := o.centre; {
	case s >= 0 && t >= 0:
		return c - t, c - s
	case s <= 0 && t <= 0:
		return -c - t, -c - s
	case s > 0:
		return t + c, s - c
	}
	return t - o.centre, s + o.centre
}

// correct adds a guess to a correction, which was taken with the guess moved to the diamond's lower left quarter.
func (o octahedron) correct(guess, row []int32) {
	s, t := guess[0]-o.centre, guess[1]-o.centre
	outside := abs(s)+abs(t) > o.centre
	if outside {
		s, t = o.mirror(s, t)
	}
	turns := 0
	for ; turns < 4 && (s >= 0 || t > 0); turns++ { // the centre itself turns full circle
		s, t = t, -s
	}
	wrap := func(v int32) int32 {
		switch {
		case v > o.centre:
			return v - 2*o.centre - 1
		case v < -o.centre:
			return v + 2*o.centre + 1
		}
		return v
	}
	s, t = wrap(s+row[0]), wrap(t+row[1])
	for range turns {
		s, t = -t, s
	}
	if outside {
		s, t = o.mirror(s, t)
	}
	row[0], row[1] = s+o.centre, t+o.centre
}

func (p *prediction) undoNormals(method int) {
	o := newOctahedron(bits.Len32(p.fixed(4)))
	p.take(4) // the centre, which follows from that
	if method != fromFaceNormals || p.traversal == nil {
		p.run(nil, o.correct)
		return
	}
	check(p.positions != nil)
	flips := p.flags()
	p.run(func(i int32, guess []int32) {
		var sum vector
		start := p.traversal.corners[i]
		origin := p.positionAt(start)
		for c := range p.around(start) {
			a, b := p.positionAt(next(c)).minus(origin), p.positionAt(previous(c)).minus(origin)
			for k := range 3 {
				sum[k] += a[(k+1)%3]*b[(k+2)%3] - a[(k+2)%3]*b[(k+1)%3]
			}
		}
		guess[0], guess[1] = o.coordinates(sum, flips.next())
	}, o.correct)
}
