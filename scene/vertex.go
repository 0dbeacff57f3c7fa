package scene

import "github.com/go-gl/mathgl/mgl64"

// Vertex is every attribute of one vertex.
type Vertex struct {
	Position, Normal Vec3
	UV0, UV1         Vec2
	Color            RGBA
}

// Blend interpolates a triangle's vertices. Each product is rounded alone, so that every kind of CPU agrees.
func (m *Mesh) Blend(triangle int, weights mgl64.Vec3) (v Vertex) {
	i, j, k := m.Triangles[triangle][0], m.Triangles[triangle][1], m.Triangles[triangle][2]
	mix := func(a, b, c float32) float32 {
		return float32(float64(float64(a)*weights[0]) + float64(float64(b)*weights[1]) + float64(float64(c)*weights[2]))
	}
	mix2 := func(p []Vec2) Vec2 {
		if p == nil {
			return Vec2{}
		}
		return Vec2{X: mix(p[i].X, p[j].X, p[k].X), Y: mix(p[i].Y, p[j].Y, p[k].Y)}
	}
	mix3 := func(p []Vec3) Vec3 {
		a, b, c := p[i], p[j], p[k]
		return Vec3{X: mix(a.X, b.X, c.X), Y: mix(a.Y, b.Y, c.Y), Z: mix(a.Z, b.Z, c.Z)}
	}
	v = Vertex{Position: mix3(m.Positions), Normal: mix3(m.Normals).Unit(), UV0: mix2(m.UV0), UV1: mix2(m.UV1)}
	if v.Normal == (Vec3{}) {
		v.Normal = m.Normals[i]
	}
	if m.Colors != nil {
		a, b, c := m.Colors[i], m.Colors[j], m.Colors[k]
		v.Color.RGB = RGB{R: mix(a.R, b.R, c.R), G: mix(a.G, b.G, c.G), B: mix(a.B, b.B, c.B)}
		v.Color.A = mix(a.A, b.A, c.A)
	}
	return v
}

// Vertex returns the attributes of vertex i.
func (m *Mesh) Vertex(i uint32) Vertex {
	v := Vertex{Position: m.Positions[i], Normal: m.Normals[i]}
	if m.UV0 != nil {
		v.UV0 = m.UV0[i]
	}
	if m.UV1 != nil {
		v.UV1 = m.UV1[i]
	}
	if m.Colors != nil {
		v.Color = m.Colors[i]
	}
	return v
}

// Append adds a vertex, with the attributes that another mesh has, and returns its index.
func (m *Mesh) Append(v *Vertex, like *Mesh) uint32 {
	m.Positions, m.Normals = append(m.Positions, v.Position), append(m.Normals, v.Normal)
	if like.UV0 != nil {
		m.UV0 = append(m.UV0, v.UV0)
	}
	if like.UV1 != nil {
		m.UV1 = append(m.UV1, v.UV1)
	}
	if like.Colors != nil {
		m.Colors = append(m.Colors, v.Color)
	}
	return uint32(len(m.Positions) - 1)
}
