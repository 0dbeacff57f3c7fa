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
	emission := s.material.Emission.Scale(1 - s.Dimmed)
	if s.emission.sampler == nil {
		return emission
	}
	return emission.Mul(s.read(s.emission).RGB)
}

func (s surface) position() mgl64.Vec3 { return s.blend3(s.Mesh.Positions).Transformed(&s.Transform) }

func (s surface) onPage() scene.Vec2 { return onPage(s.blend2(s.Mesh.Lightmap), s.Renderer, s.page) }

// isBaked reports whether a renderer has light of its own, on a page or at its vertices.
func isBaked(r *scene.Renderer) bool { return r.Page >= 0 || r.VertexLight != nil }

// bakedLight is only for a surface that isBaked.
func (s surface) bakedLight() scene.RGB {
	if light := s.VertexLight; light != nil {
		a, b, c := light[s.corners[0]], light[s.corners[1]], light[s.corners[2]]
		return a.Scale(1-s.u-s.v).AddScaled(b, s.u).AddScaled(c, s.v)
	}
	return s.page.Bilinear(s.onPage())
}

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

// bumped turns a smooth normal in the world by the material's normal map. The tangents follow the coordinates that the
// map is read at, with green towards the top of the image, as in glTF.
func (s surface) bumped(normal scene.Vec3) scene.Vec3 {
	sampler, toWorld := s.bumps.sampler, s.Transform.Mat3()
	edge := func(corner int) (scene.Vec3, scene.Vec2) {
		from, to := s.corners[0], s.corners[corner]
		along := scene.Narrow(toWorld.Mul3x1(s.Mesh.Positions[to].Sub(s.Mesh.Positions[from]).Wide()))
		return along, sampler.Pixels(s.bumps.uv[to]).Sub(sampler.Pixels(s.bumps.uv[from]))
	}
	a, aPixels := edge(1)
	b, bPixels := edge(2)
	area := aPixels.Cross(bPixels)
	if area == 0 {
		return normal
	}
	flat := func(v scene.Vec3) scene.Vec3 { return v.AddScaled(normal, -v.Dot(normal)).Unit() }
	right := flat(a.Scale(bPixels.Y/area).AddScaled(b, -aPixels.Y/area))
	up := flat(a.Scale(bPixels.X/area).AddScaled(b, -aPixels.X/area))
	stored, scale := encode(s.read(s.bumps).RGB), s.material.NormalScale // a sampler takes its bytes for sRGB
	signed := func(channel uint8) float32 { return float32(channel)*(2.0/255) - 1 }
	return normal.Scale(signed(stored.B)).AddScaled(right, scale*signed(stored.R)).
		AddScaled(up, scale*signed(stored.G)).Unit()
}

// directional returns what the page's directions make of its light, for another normal than the surface's own.
func (s surface) directional(normal scene.Vec3) scene.RGB {
	turn := func(color int) float32 {
		d := s.readMap(s.directions[color])
		towards := scene.Vec3{X: 2*d[0] - 1, Y: 2*d[1] - 1, Z: 2*d[2] - 1}
		return max(1+s.directionGain*normal.Dot(towards), 0) / max(1+s.directionGain*(2*d[3]-1), 2e-4)
	}
	return scene.RGB{R: turn(0), G: turn(1), B: turn(2)}
}
