package gltf

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

var (
	noRotation = [4]float64{0, 0, 0, 1}
	noScale    = [3]float64{1, 1, 1}
)

// compose returns translation × rotation × scale. The quaternion may be of any length.
// Products are rounded one by one, so that every kind of CPU places objects alike.
func compose(t [3]float64, q [4]float64, s [3]float64) mgl64.Mat4 {
	x, y, z, w := q[0], q[1], q[2], q[3]
	xx, yy, zz, ww := float64(x*x), float64(y*y), float64(z*z), float64(w*w)
	xy, xz, yz := float64(x*y), float64(x*z), float64(y*z)
	wx, wy, wz := float64(w*x), float64(w*y), float64(w*z)
	norm := xx + yy + zz + ww
	if norm == 0 {
		return compose(t, noRotation, s)
	}
	m := mgl64.Mat4{
		(ww + xx) - (yy + zz), 2 * (xy + wz), 2 * (xz - wy), 0,
		2 * (xy - wz), (ww + yy) - (xx + zz), 2 * (yz + wx), 0,
		2 * (xz + wy), 2 * (yz - wx), (ww + zz) - (xx + yy), 0,
		t[0], t[1], t[2], 1,
	}
	for i := range 12 {
		m[i] = m[i] / norm * s[i/4]
	}
	return m
}

// decompose returns a node with the transform m. A glTF node cannot shear, so a sheared m is split
// by its singular values, m = (U·S)·Vᵀ, into a parent that turns and scales and a node that turns.
func decompose(m *mgl64.Mat4) (n node, parent *node) {
	axes := [3]mgl64.Vec3{m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3()}
	const float32Noise = 3e-7 // in a rotation that a file held as a matrix
	orthogonal := func(i, j int) bool { return isOrthogonal(axes[i], axes[j], float32Noise) }
	if orthogonal(0, 1) && orthogonal(0, 2) && orthogonal(1, 2) {
		return orthogonalNode(m.Col(3).Vec3(), axes), nil
	}
	v := orthogonalize(&axes)
	turn, _ := rotationAndScale(v)
	turn[3] = -turn[3] // the inverse
	return node{Rotation: &turn}, new(orthogonalNode(m.Col(3).Vec3(), axes))
}

func isOrthogonal(a, b mgl64.Vec3, cosine float64) bool {
	return math.Abs(a.Dot(b)) <= cosine*a.Len()*b.Len()
}

func orthogonalNode(translation mgl64.Vec3, axes [3]mgl64.Vec3) node {
	n := node{Translation: translation}
	rotation, scale := rotationAndScale(axes)
	if rotation != noRotation {
		n.Rotation = &rotation
	}
	if scale != noScale {
		n.Scale = &scale
	}
	return n
}

// orthogonalize multiplies the axes by the rotation that makes them orthogonal to each other, and returns
// that rotation. This is the one-sided Jacobi method.
func orthogonalize(axes *[3]mgl64.Vec3) [3]mgl64.Vec3 {
	v := [3]mgl64.Vec3{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	const sweeps = 12 // five or six are enough
	for step := range 3 * sweeps {
		i, j := step%3, (step+1)%3
		if isOrthogonal(axes[i], axes[j], 1e-15) {
			continue
		}
		sin, cos := math.Sincos(math.Atan(2*axes[i].Dot(axes[j])/(axes[i].LenSqr()-axes[j].LenSqr())) / 2)
		if math.IsNaN(sin) { // both axes have vanished
			continue
		}
		for _, m := range []*[3]mgl64.Vec3{axes, &v} {
			m[i], m[j] = m[i].Mul(cos).Add(m[j].Mul(sin)), m[j].Mul(cos).Sub(m[i].Mul(sin))
		}
	}
	return v
}

// rotationAndScale splits axes that are orthogonal to each other. Any of them may be zero or mirrored.
func rotationAndScale(axes [3]mgl64.Vec3) (rotation [4]float64, scale [3]float64) {
	// The longest axis is the most exact, so the frame grows from it.
	a, b, c := 0, 1, 2
	for range 2 {
		if axes[a].Len() < max(axes[b].Len(), axes[c].Len()) {
			a, b, c = b, c, a
		}
	}
	if axes[b].Len() < axes[c].Len() {
		b, c = c, b
	}
	var frame [3]mgl64.Vec3
	frame[a] = direction(axes[a], mgl64.Vec3{}, a)
	frame[b] = direction(axes[b], frame[a], b)
	frame[c] = frame[(c+1)%3].Cross(frame[(c+2)%3])
	for i := range scale {
		scale[i] = axes[i].Dot(frame[i])
	}
	q := mgl64.Mat4ToQuat(mgl64.Mat3FromCols(frame[0], frame[1], frame[2]).Mat4())
	rotation = [4]float64{q.V[0], q.V[1], q.V[2], q.W}
	for i, v := range rotation {
		rotation[i] = min(max(v, -1), 1)
	}
	return rotation, scale
}

// direction returns the unit vector along v that is orthogonal to other, which is of unit length or
// zero. If there is none, it falls back on the world's axes, from the given one on.
func direction(v, other mgl64.Vec3, axis int) mgl64.Vec3 {
	for range 4 {
		orthogonal := v.Sub(other.Mul(v.Dot(other)))
		if length := orthogonal.Len(); length > max(0.1*v.Len(), 1e-100) {
			return mgl64.Vec3{orthogonal[0] / length, orthogonal[1] / length, orthogonal[2] / length}
		}
		v = mgl64.Vec3{}
		v[axis%3] = 1
		axis++
	}
	return v
}
