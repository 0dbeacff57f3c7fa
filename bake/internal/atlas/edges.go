package atlas

import (
	"cmp"
	"math"
	"slices"

	"kiln/internal/base/pool"
)

const (
	sameNormal = 0.996 // cos 5°: vertex normals further apart than this make an edge hard
	sharpFold  = 0.2   // cos 78°: so do faces further apart than this, whatever their vertex normals
	// crowd is the most faces along one edge, or open edges at one vertex, that are sorted out.
	crowd = 32
)

// connect finds each triangle's neighbours.
func (s *surface) connect(t *pool.Task) {
	t.Do(func(*pool.Task) { s.gatherFans() }, func(*pool.Task) {
		s.twin, s.hard = filled[int32](len(s.vertex), none), make([]bool, len(s.vertex))
		s.tees = filled(len(s.vertex), [2]int32{none, none})
	})
	const tile = 4096
	t.For(len(s.points), tile, func(_ *pool.Task, from, to int) {
		var spokes []spoke
		for v := from; v < to; v++ {
			spokes = s.pairSpokes(int32(v), spokes[:0])
		}
	})
	t.For(len(s.points), tile, func(_ *pool.Task, from, to int) {
		for v := from; v < to; v++ {
			s.findTees(int32(v))
		}
	})
}

func (s *surface) gatherFans() {
	s.fanStart = make([]int32, len(s.points)+2)
	for c, v := range s.vertex {
		if s.area[c/3] > 0 {
			s.fanStart[v+2]++
		}
	}
	for v := 2; v < len(s.fanStart); v++ {
		s.fanStart[v] += s.fanStart[v-1]
	}
	s.fans = make([]int32, s.fanStart[len(s.fanStart)-1])
	for c, v := range s.vertex {
		if s.area[c/3] > 0 {
			s.fans[s.fanStart[v+1]] = int32(c)
			s.fanStart[v+1]++
		}
	}
}

func (s *surface) fan(v int32) []int32 { return s.fans[s.fanStart[v]:s.fanStart[v+1]] }

// spoke is an edge, in either direction, between a vertex and the one named far.
type spoke struct{ far, edge int32 }

// pairSpokes pairs the edges between v and later vertices. It returns its scratch space.
func (s *surface) pairSpokes(v int32, spokes []spoke) []spoke {
	for _, c := range s.fan(v) {
		if far := s.vertex[next(c)]; far > v {
			spokes = append(spokes, spoke{far, c})
		}
		if far := s.vertex[previous(c)]; far > v {
			spokes = append(spokes, spoke{far, previous(c)})
		}
	}
	slices.SortFunc(spokes, func(a, b spoke) int { return cmp.Or(int(a.far-b.far), int(a.edge-b.edge)) })
	for rest := spokes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].far == rest[0].far {
			n++
		}
		switch a := rest[0].edge; {
		case n == 2 && s.vertex[a] != s.vertex[rest[1].edge]:
			s.pair(a, rest[1].edge)
		case n > 2 && n <= crowd:
			s.pairCrowd(rest[:n])
		}
		rest = rest[n:]
	}
	return spokes
}

// pairCrowd pairs faces that bound the same wedge of air, so that a floor is not joined to the
// floor beyond a wall that stands on their common edge.
func (s *surface) pairCrowd(spokes []spoke) {
	for progress := true; progress; {
		progress = false
		for _, a := range spokes {
			if s.twin[a.edge] != none {
				continue
			}
			if b := s.facing(a.edge, spokes); b != none && s.facing(b, spokes) == a.edge {
				s.pair(a.edge, b)
				progress = true
			}
		}
	}
}

// facing returns the first unpaired opposite edge met on turning about edge a from its face's front.
func (s *surface) facing(a int32, spokes []spoke) int32 {
	n := s.normal[a/3]
	inward := n.cross(s.along(a))
	best, least := int32(none), math.MaxFloat64
	for _, b := range spokes {
		if s.twin[b.edge] != none || s.vertex[b.edge] == s.vertex[a] {
			continue
		}
		m := s.normal[b.edge/3]
		turn := 1 + n.dot(m) // grows with the angle, from 0 through 2 when flat to 4
		if m.dot(inward) < 0 || turn < 1e-6 {
			turn = 4 - turn
		}
		if turn < least-1e-9 {
			best, least = b.edge, turn
		}
	}
	return best
}

func (s *surface) pair(a, b int32) {
	hard := s.normal[a/3].dot(s.normal[b/3]) < sharpFold || !s.shadedAlike(a, next(b)) || !s.shadedAlike(next(a), b)
	s.twin[a], s.twin[b], s.hard[a], s.hard[b] = b, a, hard, hard
}

func (s *surface) shadedAlike(a, b int32) bool {
	i, j, normals := s.source(a), s.source(b), s.mesh.Normals
	return i == j || normals == nil || wide(normals[i]).dot(wide(normals[j])) >= sameNormal
}

// findTees links unpaired edges that leave v along the same line, as they do beside a T-junction.
func (s *surface) findTees(v int32) {
	fan := s.fan(v)
	if len(fan) > crowd {
		return
	}
	for _, out := range fan {
		if s.twin[out] != none {
			continue
		}
		a := s.along(out)
		for _, c := range fan {
			in := previous(c)
			if s.twin[in] != none || s.normal[out/3].dot(s.normal[c/3]) < sameNormal {
				continue
			}
			b := s.along(in)
			if a.dot(b) < 0 && a.cross(b).length() < mul(s.epsilon, max(a.length(), b.length())) &&
				s.shadedAlike(out, c) {
				s.tees[out][0], s.tees[in][1] = in, out
				break
			}
		}
	}
}

// smoothNeighbours returns the edges that lie along edge e with no crease between, or none.
func (s *surface) smoothNeighbours(e int32) [2]int32 {
	if s.twin[e] != none && !s.hard[e] {
		return [2]int32{s.twin[e], none}
	}
	return s.tees[e]
}
