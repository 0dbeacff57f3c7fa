package surface

import (
	"kiln/bake/bvh"
	"kiln/scene"
)

// Twins are faces that lie back to back. A ray meets both at one distance, and a kernel may name either.

// What World.twins holds for a face, unless it is one more than the index of its likeliest twin.
const (
	twinUnknown = 0
	noTwin      = -1
)

// PreferFronts moves each hit on the back of a face to the front of a twin, if there is one at that place.
func (c *Caster) PreferFronts(rays []bvh.Ray, hits []bvh.Hit) {
	for i := range hits {
		if c.Inside(&rays[i], &hits[i]) { // a back that is seen needs no twin
			c.moveToTwin(&hits[i])
		}
	}
}

func (c *Caster) moveToTwin(hit *bvh.Hit) {
	likeliest := hit.Triangle
	if int(hit.Triangle) < len(c.twins) {
		likeliest = c.likeliestTwin(hit.Triangle)
	} else if c.Face(hit.Triangle).Material.DoubleSided {
		return // nothing is remembered of shared faces, and this one reflects as it is
	}
	if likeliest == noTwin {
		return
	}
	back := c.Face(hit.Triangle)
	at := c.Position(hit.Triangle, hit.U, hit.V)
	take := func(face int32) bool {
		front := c.Face(face)
		if !c.backToBack(&back, at, face) || !c.LOD.sees(front.Instance.LOD) ||
			front.CastsShadows() != back.CastsShadows() ||
			back.Material.Opaque() && !front.Material.Opaque() {
			return false
		}
		u, v, inside := barycentric(c.Corners(face), at)
		if inside {
			hit.Triangle, hit.U, hit.V = face, u, v
		}
		return inside
	}
	if !take(likeliest) {
		c.near(at, scene.Vec3{X: back.Offset, Y: back.Offset, Z: back.Offset}, take)
	}
}

// likeliestTwin returns the twin at a face's middle, the face itself if it may have one elsewhere, or noTwin. It is
// worked out when first asked for, since few faces are ever hit from behind.
func (w *World) likeliestTwin(face int32) int32 {
	if known := w.twins[face].Load(); known != twinUnknown {
		return max(known-1, noTwin)
	}
	const maxVisits = 1024 // the box of a long, slanting face may hold the whole world
	f, t := &w.Faces[face], &w.Triangles[face]
	middle, slack := w.Position(face, 1.0/3, 1.0/3), scene.Vec3{X: f.Offset, Y: f.Offset, Z: f.Offset}
	low, high := t[0].Min(t[1]).Min(t[2]), t[0].Max(t[1]).Max(t[2])
	twin, visits := int32(noTwin), 0
	w.near(low.Add(high).Scale(0.5), high.Sub(low).Scale(0.5).Add(slack), func(other int32) bool {
		visits++
		if w.backToBack(f, middle, other) {
			twin = face
			if _, _, inside := barycentric(w.Corners(other), middle); inside {
				twin = other
				return true
			}
		}
		return visits > maxVisits
	})
	if visits > maxVisits {
		twin = face
	}
	if twin == noTwin {
		w.twins[face].Store(noTwin)
	} else {
		w.twins[face].Store(twin + 1)
	}
	return twin
}

// backToBack reports whether another face looks the opposite way, from a plane that holds a point of f.
func (w *World) backToBack(f *Face, at scene.Vec3, face int32) bool {
	const opposite = -0.999
	other := w.Face(face)
	if other.Normal.Dot(f.Normal) > opposite {
		return false
	}
	gap := at.Sub(w.Corners(face)[0]).Dot(other.Normal)
	return max(gap, -gap) <= max(f.Offset, other.Offset)
}

// near offers the faces around a point, but for the far field's, until one is taken.
func (w *World) near(center, reach scene.Vec3, take func(face int32) bool) {
	for i := range w.layers[:portals] {
		l := &w.layers[i]
		test := func(triangle int32) bool { return take(triangle + l.first) }
		if l.tree.Near(center, reach, test) || l.topLevel.Near(center, reach, test) {
			return
		}
	}
}

// barycentric returns the coordinates of a point in a triangle's plane, and whether the triangle holds it.
func barycentric(t bvh.Triangle, at scene.Vec3) (u, v float32, inside bool) {
	const slack = 1e-4 // so that no point falls between two triangles
	a, b, p := t[1].Sub(t[0]).Wide(), t[2].Sub(t[0]).Wide(), at.Sub(t[0]).Wide()
	normal := a.Cross(b)
	u = float32(p.Cross(b).Dot(normal) / normal.LenSqr())
	v = float32(a.Cross(p).Dot(normal) / normal.LenSqr())
	return clamp01(u), clamp01(v), u >= -slack && v >= -slack && u+v <= 1+slack
}
