package render

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/formats/baked"
	"kiln/probe"
	"kiln/scene"
)

// instance places a model in the world. A chunk's is the identity; that of a prefab's copy has a name.
type instance struct {
	name           string
	placed         bool // it is a copy of a prefab, whose BVH, faces and probes stay in the prefab's space
	toWorld, toOwn mgl64.Mat4
	within         scene.Box     // the prefab's bounds, in its space
	rows, normals  [3]scene.Vec3 // the rows of what takes rays to its space, and normals to the world
}

// placed returns a prefab's item where a copy stands, or the item itself if at is nil. A thumbnail is seen from
// above and cannot be turned, so a copy has none.
func (item drawItem) placed(at *baked.Placement) (moved drawItem) {
	if at == nil {
		return item
	}
	if item.Model != nil {
		moved.Model = item.Model.placedAt(at.Name, &at.Matrix)
	}
	for _, seam := range item.Seams {
		seam.From = mgl64.TransformCoordinate(seam.From, at.Matrix)
		seam.To = mgl64.TransformCoordinate(seam.To, at.Matrix)
		moved.Seams = append(moved.Seams, seam)
	}
	return moved
}

// placedAt returns a copy of a prefab's model, which shares its BVH, pages and probes.
func (m *Model) placedAt(name string, toWorld *mgl64.Mat4) *Model {
	s := instance{name: name, placed: true, toWorld: *toWorld, toOwn: scene.Invert(toWorld), within: m.bounds}
	for i := range s.rows {
		s.rows[i], s.normals[i] = scene.Narrow(s.toOwn.Row(i).Vec3()), scene.Narrow(s.toOwn.Col(i).Vec3())
	}
	c := *m
	c.instance = s
	c.chunk = new(*m.chunk)
	c.parts, c.extents = slices.Clone(m.parts), slices.Clone(m.extents)
	c.bounds, c.probeBounds = m.bounds.Transformed(toWorld), m.probeBounds.Transformed(toWorld)
	c.origin = s.worldPoint(m.origin)
	c.chunk.Renderers = slices.Clone(m.chunk.Renderers)
	for i := range c.chunk.Renderers {
		r := &c.chunk.Renderers[i]
		r.Transform, c.extents[i] = toWorld.Mul4(r.Transform), m.extents[i].Transformed(toWorld)
	}
	for i := range c.parts {
		c.parts[i].Renderer = &c.chunk.Renderers[c.parts[i].index]
	}
	return &c
}

func (s *instance) worldPoint(p mgl64.Vec3) mgl64.Vec3 {
	return mgl64.TransformCoordinate(p, s.toWorld)
}

func (s *instance) ownPoint(p mgl64.Vec3) mgl64.Vec3 { return mgl64.TransformCoordinate(p, s.toOwn) }

// ownNormal takes a normal from the world to the space that the light was baked in.
func (s *instance) ownNormal(n scene.Vec3) scene.Vec3 {
	if !s.placed {
		return n
	}
	return scene.Narrow(s.toWorld.Mat3().Transpose().Mul3x1(n.Wide())).Unit()
}

// worldLight returns light that is held in the prefab's space, as the world has it.
func (s *instance) worldLight(light probe.SH) probe.SH {
	if s.placed {
		light.Turn(scene.Turn(&s.toWorld))
	}
	return light
}

func apply(rows *[3]scene.Vec3, v scene.Vec3) scene.Vec3 {
	return scene.Vec3{X: rows[0].Dot(v), Y: rows[1].Dot(v), Z: rows[2].Dot(v)}
}

// ray takes a ray that starts from the model's origin into the space of its BVH. Distances along it stay the same.
func (m *Model) ray(r bvh.Ray) bvh.Ray {
	if m.placed {
		r.Origin, r.Direction = apply(&m.rows, r.Origin), apply(&m.rows, r.Direction)
	}
	return r
}

// normal returns that of one of the BVH's triangles, in the world.
func (m *Model) normal(triangle int32) scene.Vec3 {
	if !m.placed {
		return m.faces[triangle].normal
	}
	return apply(&m.normals, m.faces[triangle].normal).Unit()
}
