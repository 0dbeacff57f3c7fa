package atlas

import (
	"math"
	"math/bits"

	"kiln/internal/base/pool"
	"kiln/scene"
)

// none marks a missing index.
const none = -1

// surface is a mesh welded by position and measured in texels. Corner 3t+i is the i-th of triangle
// t, and also names the edge that runs from it to the next corner.
type surface struct {
	mesh    *scene.Mesh
	points  []vec3  // welded vertices
	vertex  []int32 // by corner
	normal  []vec3  // by triangle
	area    []float64
	total   float64 // the sum of area
	epsilon float64 // lengths under this are rounding error

	fanStart, fans []int32 // the corners at each vertex, of triangles with area
	twin           []int32 // by edge: the edge that runs back along it, or none
	hard           []bool  // by edge: whether it and its twin form a crease
	tees           [][2]int32
}

func next(c int32) int32 {
	if c%3 == 2 {
		return c - 2
	}
	return c + 1
}

func previous(c int32) int32 { return next(next(c)) }

func wide(v scene.Vec3) vec3 { return vec3{float64(v.X), float64(v.Y), float64(v.Z)} }

// extent returns the sides of the box around the mesh's triangles.
func extent(mesh *scene.Mesh) vec3 {
	if len(mesh.Triangles) == 0 {
		return vec3{}
	}
	lo := mesh.Positions[mesh.Triangles[0][0]]
	hi := lo
	for t := range mesh.Triangles {
		for _, v := range &mesh.Triangles[t] {
			p := mesh.Positions[v]
			if p.X < lo.X || p.Y < lo.Y || p.Z < lo.Z || p.X > hi.X || p.Y > hi.Y || p.Z > hi.Z {
				lo, hi = lo.Min(p), hi.Max(p)
			}
		}
	}
	return wide(hi).sub(wide(lo))
}

// newSurface welds and measures a mesh whose longest side is size texels.
func newSurface(task *pool.Task, mesh *scene.Mesh, scale vec3, size float64) *surface {
	n := len(mesh.Triangles)
	s := &surface{mesh: mesh, vertex: make([]int32, 3*n), normal: make([]vec3, n), area: make([]float64, n)}
	s.epsilon = min(size/(1<<20), 1.0/1024)
	if s.weld(task, scale); task.Err() != nil {
		return s
	}
	task.For(n, 8192, func(_ *pool.Task, from, to int) {
		for t := int32(from); t < int32(to); t++ {
			a, b, c := s.at(3*t), s.at(3*t+1), s.at(3*t+2)
			cross := b.sub(a).cross(c.sub(a))
			// Corners in a line give rounding error rather than zero.
			if twice := cross.length(); twice > mul(s.epsilon, mul(0.25, s.longestEdge(t).length())) {
				s.normal[t], s.area[t] = cross.scale(1/twice), mul(twice, 0.5)
			}
		}
	})
	for _, area := range s.area {
		s.total += area
	}
	return s
}

// weld gives one vertex to all positions that round to the same point of a grid epsilon wide.
func (s *surface) weld(task *pool.Task, scale vec3) {
	if len(s.vertex) == 0 {
		return
	}
	positions := s.mesh.Positions
	origin, shift := wide(positions[s.source(0)]), bits.LeadingZeros64(uint64(2*len(positions)+1))
	point := func(v uint32) vec3 { return wide(positions[v]).sub(origin).times(scale) }
	keys, welded := make([][3]int64, len(positions)), make([]int32, len(positions))
	table := make([]uint32, 1<<(64-shift))
	task.For(len(positions), 8192, func(_ *pool.Task, from, to int) {
		round := func(x float64) int64 { return int64(math.Round(x / s.epsilon)) }
		for v := from; v < to; v++ {
			p := point(uint32(v))
			keys[v], welded[v] = [3]int64{round(p.x), round(p.y), round(p.z)}, none
		}
	})
	if task.Err() != nil {
		return
	}
	s.points = make([]vec3, 0, min(len(positions), len(s.area)+2))
	for t := range s.mesh.Triangles {
		for k, v := range &s.mesh.Triangles[t] {
			if key := &keys[v]; welded[v] == none {
				slot := hashCell(key[0], key[1], key[2]) >> shift
				for table[slot] != 0 && keys[table[slot]-1] != *key { // it holds the first of each key, plus one
					slot = (slot + 1) & uint64(len(table)-1)
				}
				if table[slot] == 0 {
					table[slot], welded[v], s.points = v+1, int32(len(s.points)), append(s.points, point(v))
				}
				welded[v] = welded[table[slot]-1]
			}
			s.vertex[3*t+k] = welded[v]
		}
	}
}

func hashCell(x, y, z int64) uint64 { return mix(mix(mix(0, uint64(x)), uint64(y)), uint64(z)) }

func mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

func (s *surface) triangles() int32 { return int32(len(s.area)) }

func (s *surface) at(corner int32) vec3 { return s.points[s.vertex[corner]] }

func (s *surface) along(edge int32) vec3 { return s.at(next(edge)).sub(s.at(edge)) }

// source returns the mesh's own vertex at a corner.
func (s *surface) source(corner int32) uint32 { return s.mesh.Triangles[corner/3][corner%3] }

// longestEdge returns triangle t's longest edge as a vector.
func (s *surface) longestEdge(t int32) vec3 {
	longest := s.along(3 * t)
	for c := 3*t + 1; c < 3*t+3; c++ {
		if e := s.along(c); e.dot(e) > longest.dot(longest) {
			longest = e
		}
	}
	return longest
}
