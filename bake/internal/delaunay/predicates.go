package delaunay

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/go-gl/mathgl/mgl64"
)

// tame is the greatest binary exponent, either way, at which no determinant can overflow or underflow.
const tame = 190

type vertex struct {
	at mgl64.Vec3
	// grain is a power of two that divides every coordinate, or 0 if they are not tame.
	grain  float64
	source int32
	// Each coordinate is odd × 2^exponent.
	odd      [3]int64
	exponent [3]int16
}

func newVertex(at mgl64.Vec3, source int32) vertex {
	v := vertex{at: at, source: source}
	for axis, x := range at {
		v.odd[axis], v.exponent[axis] = split(x)
	}
	if lowest := min(v.lowestBit(), tame); lowest >= -tame && at.Len() < 1<<tame {
		v.grain = math.Ldexp(1, lowest)
	}
	return v
}

// split writes x as odd × 2^exponent. Zero gets an exponent above all others.
func split(x float64) (int64, int16) {
	if x == 0 {
		return 0, 1024
	}
	fraction, exponent := math.Frexp(x)
	whole := int64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(uint64(whole))
	return whole >> zeros, int16(exponent - 53 + zeros)
}

func (v *vertex) lowestBit() int { return int(min(v.exponent[0], v.exponent[1], v.exponent[2])) }

// settle returns the sign of a determinant from an estimate and a bound on its error, if they decide it.
// The true value is a multiple of step, so one that is smaller is zero: that settles most ties on grids.
func settle(estimate, bound, step float64) (sign int, ok bool) {
	switch {
	case step == 0:
		return 0, false
	case estimate > bound:
		return 1, true
	case estimate < -bound:
		return -1, true
	}
	return 0, 2*bound < step
}

// exact gives determinants' true signs. It keeps the integers for those that floats cannot settle.
type exact struct {
	rows                     [5][3]big.Int
	minors                   [4][4]big.Int
	sum, volume, lift, spare big.Int
}

// orient is the sign of (b−a) × (c−a) · (d−a).
func (e *exact) orient(a, b, c, d *vertex) int {
	ux, uy, uz := b.at[0]-a.at[0], b.at[1]-a.at[1], b.at[2]-a.at[2]
	vx, vy, vz := c.at[0]-a.at[0], c.at[1]-a.at[1], c.at[2]-a.at[2]
	wx, wy, wz := d.at[0]-a.at[0], d.at[1]-a.at[1], d.at[2]-a.at[2]
	estimate := uz*(vx*wy-wx*vy) - vz*(ux*wy-wx*uy) + wz*(ux*vy-vx*uy)
	// The terms' magnitudes add up to no more than this product, and each is rounded at most eight times.
	size := spread(ux, vx, wx, 0) * spread(uy, vy, wy, 0) * spread(uz, vz, wz, 0)
	grain := min(a.grain, b.grain, c.grain, d.grain)
	if sign, ok := settle(estimate, 2e-15*size, grain*grain*grain); ok {
		return sign
	}
	e.load(b, c, d, a)
	return e.determinant(0, 1, 2).Sign()
}

// inSphere is 1 if the last vertex is inside the sphere through the others, which are positively
// oriented, 0 if it is on it, and -1 if it is outside.
func (e *exact) inSphere(v *[5]*vertex) int {
	p := &v[4].at
	ax, ay, az := v[0].at[0]-p[0], v[0].at[1]-p[1], v[0].at[2]-p[2]
	bx, by, bz := v[1].at[0]-p[0], v[1].at[1]-p[1], v[1].at[2]-p[2]
	cx, cy, cz := v[2].at[0]-p[0], v[2].at[1]-p[1], v[2].at[2]-p[2]
	dx, dy, dz := v[3].at[0]-p[0], v[3].at[1]-p[1], v[3].at[2]-p[2]
	ab, ac, ad, bc, bd, cd := ax*by-bx*ay, ax*cy-cx*ay, ax*dy-dx*ay, bx*cy-cx*by, bx*dy-dx*by, cx*dy-dx*cy
	a, b, c, d := ax*ax+ay*ay+az*az, bx*bx+by*by+bz*bz, cx*cx+cy*cy+cz*cz, dx*dx+dy*dy+dz*dz
	estimate := a*(bz*cd-cz*bd+dz*bc) - b*(az*cd-cz*ad+dz*ac) + c*(az*bd-bz*ad+dz*ab) - d*(az*bc-bz*ac+cz*ab)
	// As in orient, with at most seventeen roundings.
	size := spread(ax, bx, cx, dx) * spread(ay, by, cy, dy) * spread(az, bz, cz, dz) * (a + b + c + d)
	grain := min(v[0].grain, v[1].grain, v[2].grain, v[3].grain, v[4].grain)
	if sign, ok := settle(estimate, 4e-15*size, grain*grain*grain*grain*grain); ok {
		return sign
	}
	if cornersOfABox(v) { // the usual tie on a grid whose spacing is no power of two
		return 0
	}
	e.load(v[:]...)
	e.sum.SetInt64(0)
	for i, others := range [4][3]int{{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}} {
		e.lift.SetInt64(0)
		for axis := range 3 {
			e.lift.Add(&e.lift, e.spare.Mul(&e.rows[i][axis], &e.rows[i][axis]))
		}
		e.spare.Mul(&e.lift, e.determinant(others[0], others[1], others[2]))
		e.sum.Sub(&e.spare, &e.sum) // the terms alternate, and the last comes out positive
	}
	return -e.sum.Sign()
}

// cornersOfABox reports whether the vertices have at most two coordinates along each axis, and so lie on a sphere.
func cornersOfABox(v *[5]*vertex) bool {
	for axis := range 3 {
		first, other := v[0].at[axis], v[0].at[axis]
		for _, next := range v[1:] {
			switch x := next.at[axis]; {
			case other == first:
				other = x
			case x != first && x != other:
				return false
			}
		}
	}
	return true
}

func spread(a, b, c, d float64) float64 { return math.Abs(a) + math.Abs(b) + math.Abs(c) + math.Abs(d) }

// collinear holds if the three are coplanar with each corner of some tetrahedron.
func (e *exact) collinear(a, b, c *vertex) bool {
	for _, corner := range [4]mgl64.Vec3{{}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}} {
		if e.orient(a, b, c, new(newVertex(corner, 0))) != 0 {
			return false
		}
	}
	return true
}

// load sets rows to the vertices less the last one, scaled to whole numbers, and takes their minors in x and y.
func (e *exact) load(vertices ...*vertex) {
	lowest, last := math.MaxInt, len(vertices)-1
	for _, v := range vertices {
		lowest = min(lowest, v.lowestBit())
	}
	for i := last; i >= 0; i-- {
		for axis, odd := range &vertices[i].odd {
			n := &e.rows[i][axis]
			n.Lsh(n.SetInt64(odd), uint(int(vertices[i].exponent[axis])-lowest))
			if i < last {
				n.Sub(n, &e.rows[last][axis])
			}
		}
		for j := i + 1; j < last; j++ {
			minor := e.minors[i][j].Mul(&e.rows[i][0], &e.rows[j][1])
			minor.Sub(minor, e.spare.Mul(&e.rows[j][0], &e.rows[i][1]))
		}
	}
}

// determinant is that of three rows, i < j < k.
func (e *exact) determinant(i, j, k int) *big.Int {
	e.volume.Mul(&e.rows[i][2], &e.minors[j][k])
	e.volume.Sub(&e.volume, e.spare.Mul(&e.rows[j][2], &e.minors[i][k]))
	return e.volume.Add(&e.volume, e.spare.Mul(&e.rows[k][2], &e.minors[i][j]))
}
