package scene

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Compose returns the transform that applies inner and then outer. Each product is rounded on its own, so
// that every kind of CPU gives the same answer.
func Compose(outer, inner *mgl64.Mat4) (m mgl64.Mat4) {
	for i := range m {
		for k := range 4 {
			m[i] += float64(outer[4*k+i%4] * inner[i-i%4+k])
		}
	}
	return m
}

// Transformed returns the smallest box that holds b moved by the affine transform m.
func (b Box) Transformed(m *mgl64.Mat4) Box {
	if b.Empty() {
		return b
	}
	moved := Box{m.Col(3).Vec3(), m.Col(3).Vec3()}
	for row := range 3 {
		for axis := range 3 {
			low, high := float64(m.At(row, axis)*b.Min[axis]), float64(m.At(row, axis)*b.Max[axis])
			moved.Min[row] += min(low, high)
			moved.Max[row] += max(low, high)
		}
	}
	return moved
}

// Turn returns what m does to directions once its stretching is taken out: a rotation, which mirrors if m does.
// The transform must not flatten.
func Turn(m *mgl64.Mat4) mgl64.Mat3 {
	// Newton's iteration for the polar decomposition, which halves a large stretch at each step.
	turn := m.Mat3()
	for range 64 {
		x, y, z := turn.Cols()
		next := turn.Add(mgl64.Mat3FromCols(y.Cross(z), z.Cross(x), x.Cross(y)).Mul(1 / turn.Det())).Mul(0.5)
		if next == turn {
			break
		}
		turn = next
	}
	return turn
}

// Invert returns the affine transform that undoes m, rounded as Compose is. The transform must not flatten.
func Invert(m *mgl64.Mat4) mgl64.Mat4 {
	cofactor := func(row, col int) float64 {
		r, s, c, d := (row+1)%3, (row+2)%3, (col+1)%3, (col+2)%3
		return float64(m.At(r, c)*m.At(s, d)) - float64(m.At(r, d)*m.At(s, c))
	}
	det := float64(m[0]*cofactor(0, 0)) + float64(m[1]*cofactor(1, 0)) + float64(m[2]*cofactor(2, 0))
	linear, back := mgl64.Ident4(), mgl64.Translate3D(-m[12], -m[13], -m[14])
	for i := range 9 {
		linear.Set(i/3, i%3, cofactor(i%3, i/3)/det)
	}
	return Compose(&linear, &back)
}

// Transformed returns the light as it must be to shine in the same way on things that m has moved and
// scaled. Where m stretches unevenly, that can only be so on the whole.
func (l Light) Transformed(m *mgl64.Mat4) Light {
	local := mgl64.Mat4FromCols(l.Direction.Wide().Vec4(0), l.Up.Wide().Vec4(0),
		l.Direction.Cross(l.Up).Wide().Vec4(0), l.Position.Vec4(1))
	moved := Compose(m, &local)
	direction, up, across := Narrow(moved.Col(0).Vec3()), Narrow(moved.Col(1).Vec3()), Narrow(moved.Col(2).Vec3())
	l.Direction = direction.Unit()
	side := float32(math.Cbrt(math.Abs(m.Det())))
	if l.Patterned() {
		up = up.AddScaled(l.Direction, -up.Dot(l.Direction))
		l.Position, l.Up, l.CookieSize = moved.Col(3).Vec3(), up.Unit(), l.CookieSize*side
		l.Mirrored = l.Mirrored != (m.Det() < 0)
	}
	if l.Type == Directional {
		return l
	}
	l.Position, l.Up, l.Range, l.Radius = moved.Col(3).Vec3(), up.Unit(), l.Range*side, l.Radius*side
	if l.Type == Area {
		normal := l.Up.Cross(across)
		l.Direction, l.Size = normal.Unit(), (Vec2{l.Size.X * normal.Len(), l.Size.Y * up.Len()})
		if l.Direction.Dot(direction) < 0 {
			l.Direction = l.Direction.Scale(-1)
		}
	} else if l.Falloff != FalloffLegacy {
		l.Intensity *= side * side
	}
	return l
}
