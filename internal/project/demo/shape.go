package demo

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

type vec = mgl64.Vec3

// ring is a flat outline, all of which can be seen from its first corner.
type ring []vec

// shape is a mesh in the making: flat faces, sorted by what they are made of.
type shape struct {
	materials []*material
	faces     map[*material][]polygon

	mesh *scene.Mesh // made when it is first placed, and shared by its instances
}

type polygon struct {
	ring
	uv []scene.Vec2 // nil lays the texture on at its size in metres
}

func (s *shape) add(p *material, face polygon) {
	if s.faces == nil {
		s.faces = map[*material][]polygon{}
	}
	if s.faces[p] == nil {
		s.materials = append(s.materials, p)
	}
	s.faces[p] = append(s.faces[p], face)
}

// card adds a four-sided face that shows all of its texture, counter-clockwise from the bottom left.
func (s *shape) card(p *material, corners ring) {
	s.add(p, polygon{corners, []scene.Vec2{{X: 0, Y: 1}, {X: 1, Y: 1}, {X: 1, Y: 0}, {X: 0, Y: 0}}})
}

// loft adds the closed solid whose cross-sections are the rings. It faces outward whichever way they wind.
func (s *shape) loft(p *material, rings ...ring) {
	last := len(rings) - 1
	faces := []ring{slices.Clone(rings[0]), slices.Clone(rings[last])}
	slices.Reverse(faces[0][1:])
	for k, from := range rings[:last] {
		for i := range from {
			j := (i + 1) % len(from)
			faces = append(faces, ring{from[i], from[j], rings[k+1][j], rings[k+1][i]})
		}
	}
	var volume float64
	for _, face := range faces {
		volume += face.area().Dot(face[0])
	}
	for _, face := range faces {
		if volume < 0 {
			slices.Reverse(face[1:])
		}
		face = slices.Compact(face)
		if face[0] == face[len(face)-1] {
			face = face[:len(face)-1]
		}
		if len(face) >= 3 {
			s.add(p, polygon{ring: face})
		}
	}
}

// prism adds the solid that a ring sweeps out.
func (s *shape) prism(p *material, r ring, sweep vec) {
	s.loft(p, r, r.moved(shift(sweep.Elem())))
}

// box adds a box between two corners.
func (s *shape) box(p *material, a, b vec) {
	s.prism(p, ring{a, {b[0], a[1], a[2]}, {b[0], a[1], b[2]}, {a[0], a[1], b[2]}}, vec{0, b[1] - a[1], 0})
}

// block adds a box of the given size that stands on a point.
func (s *shape) block(p *material, foot vec, width, height, depth float64) {
	s.box(p, foot.Sub(vec{width / 2, 0, depth / 2}), foot.Add(vec{width / 2, height, depth / 2}))
}

// beam adds a square bar between two points.
func (s *shape) beam(p *material, from, to vec, thickness float64) {
	along := to.Sub(from).Normalize()
	side := along.Cross(vec{0, 1, 0})
	if side.Len() < 1e-6 {
		side = vec{1, 0, 0}
	}
	side = side.Normalize().Mul(thickness / 2)
	up := side.Cross(along)
	s.prism(p, rectangle(from, side, up), to.Sub(from))
}

// rectangle returns the outline that reaches so far to each side of a point, and so far up and down.
func rectangle(at, side, up vec) ring {
	return ring{at.Sub(side).Sub(up), at.Add(side).Sub(up), at.Add(side).Add(up), at.Sub(side).Add(up)}
}

// lathe adds an upright solid with some sides. Its profile is pairs of a half-width and a height.
func (s *shape) lathe(p *material, foot vec, sides int, profile ...float64) {
	var rings []ring
	for pair := range slices.Chunk(profile, 2) {
		r := make(ring, sides)
		for i := range r {
			sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.5) / float64(sides))
			radius := pair[0] / math.Cos(math.Pi/float64(sides))
			r[i] = foot.Add(vec{radius * cos, pair[1], radius * sin})
		}
		rings = append(rings, r)
	}
	s.loft(p, rings...)
}

// topped returns the shape with the faces that look up in another material.
func (s *shape) topped(top *material) *shape {
	out := new(shape)
	for _, p := range s.materials {
		for _, face := range s.faces[p] {
			if face.area().Normalize()[1] > 0.1 {
				out.add(top, face)
			} else {
				out.add(p, face)
			}
		}
	}
	return out
}

// merge adds another shape's faces, moved by m.
func (s *shape) merge(other *shape, m mgl64.Mat4) {
	for _, p := range other.materials {
		for _, face := range other.faces[p] {
			s.add(p, polygon{face.moved(m), face.uv})
		}
	}
}

// arch returns the outline of a round-headed opening that stands on a point and faces +Z.
func arch(foot vec, width, height float64) ring {
	r := ring{foot.Add(vec{-width / 2, 0, 0}), foot.Add(vec{width / 2, 0, 0})}
	const steps = 8
	for i := range steps + 1 {
		sin, cos := math.Sincos(math.Pi * float64(i) / steps)
		r = append(r, foot.Add(vec{cos * width / 2, height + (sin-1)*width/2, 0}))
	}
	return r
}

// upright returns the outline of a rectangle that stands on a point and faces +Z.
func upright(foot vec, width, height float64) ring {
	half := width / 2
	return ring{{-half, 0, 0}, {half, 0, 0}, {half, height, 0}, {-half, height, 0}}.moved(shift(foot.Elem()))
}

// slice returns the outline of an upright rectangle across X.
func slice(x, bottom, top, back, front float64) ring {
	return ring{{x, bottom, back}, {x, bottom, front}, {x, top, front}, {x, top, back}}
}

func shift(x, y, z float64) mgl64.Mat4 { return mgl64.Translate3D(x, y, z) }

// The headings that a shape's front, +Z, can be turned to, in degrees.
const (
	south = 0
	east  = 90
	north = 180
	west  = 270
)

// stand turns a shape to a heading and puts it at a place.
func stand(x, y, z, heading float64) mgl64.Mat4 {
	return shift(x, y, z).Mul4(mgl64.HomogRotate3DY(mgl64.DegToRad(heading)))
}

func (r ring) moved(m mgl64.Mat4) ring {
	moved := make(ring, len(r))
	for i, p := range r {
		moved[i] = mgl64.TransformCoordinate(p, m)
	}
	return moved
}

// area returns the ring's normal, at twice the length of its area.
func (r ring) area() (sum vec) {
	for i := 2; i < len(r); i++ {
		sum = sum.Add(r[i-1].Sub(r[0]).Cross(r[i].Sub(r[0])))
	}
	return sum
}

// finished returns the shape as a mesh with a part for each material.
func (s *shape) finished() *scene.Mesh {
	if s.mesh == nil {
		s.mesh = new(scene.Mesh)
		for _, p := range s.materials {
			for _, face := range s.faces[p] {
				face.appendTo(s.mesh, p.size)
			}
			s.mesh.PartEnds = append(s.mesh.PartEnds, len(s.mesh.Triangles))
		}
	}
	return s.mesh
}

func (face polygon) appendTo(m *scene.Mesh, textureSize float64) {
	normal, across := face.area().Normalize(), vec{1, 0, 0}
	if math.Abs(normal[1]) < 0.999 {
		across = vec{0, 1, 0}.Cross(normal).Normalize()
	}
	down, first := across.Cross(normal), uint32(len(m.Positions))
	for i, p := range face.ring {
		uv := scene.Vec2{X: float32(p.Dot(across) / textureSize), Y: float32(p.Dot(down) / textureSize)}
		if face.uv != nil {
			uv = face.uv[i]
		}
		m.Positions, m.Normals = append(m.Positions, scene.Narrow(p)), append(m.Normals, scene.Narrow(normal))
		m.UV0 = append(m.UV0, uv)
		if i >= 2 {
			m.Triangles = append(m.Triangles, [3]uint32{first, first + uint32(i) - 1, first + uint32(i)})
		}
	}
}
