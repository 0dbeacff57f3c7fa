package render

import (
	"image"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/scene"
)

// surface is a point on a triangle of a part.
type surface struct {
	*part
	corners *[3]uint32
	u, v    float32
}

func (m *Model) surface(hit bvh.Hit) surface {
	p := &m.parts[m.faces[hit.Triangle].part]
	return surface{p, &p.Mesh.Triangles[int(hit.Triangle)-p.firstFace], hit.U, hit.V}
}

// stops reports whether there is anything to see at a hit: back faces and cut-outs are not drawn.
// The direction is in the BVH's space.
func (m *Model) stops(hit bvh.Hit, direction scene.Vec3) bool {
	f := &m.faces[hit.Triangle]
	material := m.parts[f.part].material
	switch {
	case !material.DoubleSided && f.normal.Dot(direction) > 0:
		return false
	case material.AlphaMode == scene.AlphaMask:
		return m.surface(hit).baseColor().A >= material.AlphaCutoff
	case material.AlphaMode == scene.AlphaBlend:
		return m.surface(hit).baseColor().A > 0
	}
	return true
}

func (s surface) blend2(values []scene.Vec2) scene.Vec2 {
	a, b, c := values[s.corners[0]], values[s.corners[1]], values[s.corners[2]]
	return a.Add(b.Sub(a).Scale(s.u)).Add(c.Sub(a).Scale(s.v))
}

func (s surface) blend3(values []scene.Vec3) scene.Vec3 {
	a, b, c := values[s.corners[0]], values[s.corners[1]], values[s.corners[2]]
	return a.AddScaled(b.Sub(a), s.u).AddScaled(c.Sub(a), s.v)
}

func (s surface) read(l layer) scene.RGBA {
	if l.uv == nil {
		return l.sampler.At(scene.Vec2{})
	}
	return l.sampler.At(s.blend2(l.uv))
}

func (s surface) baseColor() scene.RGBA {
	color := s.material.BaseColor
	if s.base.sampler != nil {
		texel := s.read(s.base)
		color = scene.RGBA{RGB: color.Mul(texel.RGB), A: color.A * texel.A}
	}
	if colors := s.Mesh.Colors; colors != nil {
		a, b, c, w := colors[s.corners[0]], colors[s.corners[1]], colors[s.corners[2]], 1-s.u-s.v
		color.RGB = color.Mul(a.Scale(w).AddScaled(b.RGB, s.u).AddScaled(c.RGB, s.v))
		color.A *= a.A*w + b.A*s.u + c.A*s.v
	}
	return color
}

func (s surface) emitted() scene.RGB {
	if s.emission.sampler == nil {
		return s.material.Emission
	}
	return s.material.Emission.Mul(s.read(s.emission).RGB)
}

func (s surface) position() mgl64.Vec3 { return s.blend3(s.Mesh.Positions).Transformed(&s.Transform) }

func (s surface) onPage() scene.Vec2 { return onPage(s.blend2(s.Mesh.Lightmap), s.Renderer, s.page) }

func (s surface) texel() image.Point {
	at := s.onPage()
	return image.Pt(min(max(int(at.X), 0), s.page.Width-1), min(max(int(at.Y), 0), s.page.Height-1))
}

func (s surface) buried() bool {
	if s.page == nil {
		return false
	}
	at := s.texel()
	return s.page.Coverage[at.Y*s.page.Width+at.X] == scene.Buried
}
