package surface

import (
	"math"

	"kiln/bake/bvh"
	"kiln/scene"
)

// Translucent reports whether light that falls on one side of the face can leave diffusely from the other. What casts
// no shadow has let that light by already.
func (f *Face) Translucent() bool {
	return f.Material.translucency > 0 && f.Material.bounce && f.CastsShadows()
}

func (m *Material) translucencyAt(s Location) float32 {
	if t := m.translucencyTexture; t.Sampler != nil {
		return m.translucency * t.At(t.coordinates(s)).A
	}
	return m.translucency
}

// Scatter takes a path on from a hit. It returns the path's weight there, and whether it goes on from the back of the
// face. A translucent face chooses its side by u, in proportion to what each gives.
func (f *Face) Scatter(hit *bvh.Hit, behind bool, u float32) (weight scene.RGB, fromBack bool) {
	m, at := f.Material, f.Location(hit.U, hit.V)
	var reflected scene.RGB
	if !behind || m.DoubleSided {
		reflected = m.Albedo(at)
	}
	if !f.Translucent() {
		return reflected, behind
	}
	passed := m.translucentColor.Scale(m.translucencyAt(at))
	if t := m.translucentTexture; t.Sampler != nil {
		passed = passed.Mul(t.At(t.coordinates(at)).RGB)
	}
	total := passed.Peak() + reflected.Peak()
	switch {
	case u*total < passed.Peak():
		return passed.Scale(total / passed.Peak()), !behind
	case reflected.Peak() > 0:
		return reflected.Scale(total / reflected.Peak()), behind
	}
	return scene.RGB{}, behind
}

// medium follows a ray through glass that absorbs, by the Beer–Lambert law.
type medium struct {
	inside  *Material
	since   float32 // how far along the ray
	crossed bool    // whether it has met any such glass
}

// cross returns what is left of the light after the stretch that ends at a face. A ray whose first such face is a back
// has started inside.
func (m *medium) cross(ray *bvh.Ray, distance float32, f *Face) scene.RGB {
	leaving := f.Normal.Dot(ray.Direction) > 0
	if leaving && !m.crossed {
		m.inside, m.since = f.Material, ray.Near
	}
	left := m.upTo(distance)
	*m = medium{since: distance, crossed: true}
	if !leaving {
		m.inside = f.Material
	}
	return left
}

// upTo returns what is left of the light where the ray ends. One that never does has met a mesh that is not closed.
func (m *medium) upTo(distance float32) scene.RGB {
	if m.inside == nil || distance >= MaxDistance {
		return scene.Grey(1)
	}
	depth := m.inside.absorption.Scale(distance - m.since)
	left := func(depth float32) float32 { return float32(math.Exp(-float64(depth))) }
	return scene.RGB{R: left(depth.R), G: left(depth.G), B: left(depth.B)}
}

func (f *Face) absorbs() bool {
	return f.Material.absorption != scene.RGB{} && !f.Instance.Far && f.CastsShadows()
}

// leaveMedia dims the rays that end inside glass.
func (c *Caster) leaveMedia(light []scene.RGB, end func(i int) float32) {
	for i := range light {
		if m := &c.media[i]; m.crossed {
			light[i], *m = light[i].Mul(m.upTo(end(i))), medium{}
		}
	}
}
