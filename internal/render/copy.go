package render

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/probe"
	"kiln/scene"
)

// stance is how a copy of a prefab stands in the world. A nil stance leaves all as it is.
type stance struct {
	name           string
	toWorld, toOwn mgl64.Mat4
	turn           mgl64.Mat3
	within         scene.Box     // the prefab's bounds, in its space
	rows, normals  [3]scene.Vec3 // the rows of what takes rays to its space, and normals to the world
}

// Placed returns a copy of a prefab's model, which shares its tree, pages and probes.
func (m *Model) Placed(name string, toWorld *mgl64.Mat4) *Model {
	s := &stance{name: name, toWorld: *toWorld, toOwn: scene.Invert(toWorld), turn: scene.Turn(toWorld), within: m.bounds}
	for i := range s.rows {
		s.rows[i], s.normals[i] = scene.Narrow(s.toOwn.Row(i).Vec3()), scene.Narrow(s.toOwn.Col(i).Vec3())
	}
	c := *m
	c.stance, c.chunk, c.parts, c.extents = s, new(*m.chunk), slices.Clone(m.parts), slices.Clone(m.extents)
	c.bounds, c.probeBounds, c.origin = m.bounds.Transformed(toWorld), m.probeBounds.Transformed(toWorld), s.worldPoint(m.origin)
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

func (s *stance) worldPoint(p mgl64.Vec3) mgl64.Vec3 {
	if s == nil {
		return p
	}
	return mgl64.TransformCoordinate(p, s.toWorld)
}

func (s *stance) ownPoint(p mgl64.Vec3) mgl64.Vec3 {
	if s == nil {
		return p
	}
	return mgl64.TransformCoordinate(p, s.toOwn)
}

func (s *stance) ownDirection(d mgl64.Vec3) mgl64.Vec3 {
	if s == nil {
		return d
	}
	return mgl64.TransformNormal(d, s.toOwn)
}

// worldLight returns light that is held in the prefab's space, as the world has it.
func (s *stance) worldLight(light probe.SH) probe.SH {
	if s != nil {
		light.Turn(s.turn)
	}
	return light
}

func apply(rows *[3]scene.Vec3, v scene.Vec3) scene.Vec3 {
	return scene.Vec3{X: rows[0].Dot(v), Y: rows[1].Dot(v), Z: rows[2].Dot(v)}
}

// ray takes a ray that starts from the model's origin into the space of its tree. Distances along it stay the same.
func (m *Model) ray(r bvh.Ray) bvh.Ray {
	if m.stance != nil {
		r.Origin, r.Direction = apply(&m.stance.rows, r.Origin), apply(&m.stance.rows, r.Direction)
	}
	return r
}

// normal returns that of one of the tree's triangles, in the world.
func (m *Model) normal(triangle int32) scene.Vec3 {
	if m.stance == nil {
		return m.faces[triangle].normal
	}
	return apply(&m.stance.normals, m.faces[triangle].normal).Unit()
}
