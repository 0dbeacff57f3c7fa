package preview

import (
	"cmp"
	"math"
	"slices"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// This file finds smooth light. Texels that lie close, face alike and see each other make a patch, which is traced as
// one. Each texel then blends the patches near it that its own patch can see, so no light crosses a wall.

// lift is how far above the surface texels look for each other, to see over its bumps, in usual texels.
const lift = 0.5

const (
	maxPatchesInCell = 4
	minPaths         = 4
)

// cell is a cube of the grid, for the texels of one kind.
type cell struct {
	x, y, z int16
	kind    uint16
}

type patch struct {
	cell
	members []int32
	lookout scene.Vec3 // above its first member
	middle  scene.Vec3
	normal  scene.Vec3
	paths   int
	links   []int32 // the patches that it blends with, itself too
}

func sqrt(x float32) float32 { return sample.Sqrt(x) }

func (s *step) cellOf(r *receiver) cell {
	at, n := r.points[after].Origin.Scale(1/(s.Effort.cellSide*s.TexelSize)), r.points[after].GeometricNormal
	// The odd fraction keeps the grid's sides off the round numbers where floors and walls lie.
	floor := func(x float32) int16 { return int16(math.Floor(float64(x) + 0.37)) }
	lean := func(x float32) uint16 { return uint16(x*1.1 + 1.5) }
	kind := lean(n.X) | lean(n.Y)<<2 | lean(n.Z)<<4
	poses := &s.Targets[r.target].Poses
	for bit, set := range [3]bool{r.fresh, r.inside, !r.fresh && *poses[before] != *poses[after]} {
		if set {
			kind |= 1 << (6 + bit)
		}
	}
	return cell{floor(at.X), floor(at.Y), floor(at.Z), kind | uint16(poses[after].LOD.Level)<<9}
}

func (c cell) key() uint64 {
	return uint64(c.kind)<<48 | uint64(uint16(c.x))<<32 | uint64(uint16(c.y))<<16 | uint64(uint16(c.z))
}

func (s *step) lookout(r *receiver) scene.Vec3 {
	return r.points[after].Origin.AddScaled(r.points[after].GeometricNormal, lift*s.TexelSize)
}

// addSmooth adds the smooth light to the receivers.
func (s *step) addSmooth() {
	patches, inCell := s.newPatches()
	traced, blended := newPlanes(len(patches), s.groups), newPlanes(len(patches), s.groups)
	each := func(visit func(worker, i int)) {
		s.task.For(len(patches), 16, func(t *pool.Task, from, to int) {
			for i := from; i < to; i++ {
				visit(t.Worker(), i)
			}
		})
	}
	each(func(worker, i int) {
		s.tracePatch(worker, &patches[i], 0, traced.both(i))
		s.link(worker, patches, inCell, i)
	})
	reach := s.Effort.cellSide * s.TexelSize
	smooth := func(_, i int) {
		clear(blended.both(i))
		blend(blended.both(i), patches, traced, &patches[i], patches[i].middle, 1.6*reach)
	}
	each(smooth)
	if s.Effort.rounds > 0 {
		// The blend decides, since a patch whose own paths all missed the change needs more of them too.
		each(func(worker, i int) { s.refinePatch(worker, &patches[i], blended.change(i), traced.both(i)) })
		each(smooth)
	}
	each(func(_, i int) {
		for _, member := range patches[i].members {
			at := s.receivers[member].points[after].Origin
			blend(s.light.both(int(member)), patches, blended, &patches[i], at, 1.3*reach)
		}
	})
}

// blend adds the mean light of the patches that one is linked to, each by its paths and by how near it is to a place.
func blend(into []scene.RGB, patches []patch, light planes, own *patch, at scene.Vec3, reach float32) {
	var room [27 * maxPatchesInCell]float32
	var total float32
	weights := room[:len(own.links)]
	for k, link := range own.links {
		gap := patches[link].middle.Sub(at)
		near := max(1-gap.Dot(gap)/(reach*reach), 0)
		weights[k] = near * near * float32(patches[link].paths)
		if &patches[link] == own {
			weights[k] += 1e-3
		}
		total += weights[k]
	}
	for k, link := range own.links {
		if weights[k] > 0 {
			for i, value := range light.both(int(link)) {
				into[i] = into[i].AddScaled(value, weights[k]/total)
			}
		}
	}
}

// newPatches returns the patches, and the range of them that each cell has.
func (s *step) newPatches() (patches []patch, inCell map[uint64][2]int32) {
	type placed struct {
		key      uint64
		receiver int32
	}
	order := make([]placed, len(s.receivers))
	s.each(func(_, i int) { order[i] = placed{s.cellOf(&s.receivers[i]).key(), int32(i)} })
	slices.SortFunc(order, func(a, b placed) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return int(a.receiver - b.receiver)
	})
	members := make([]int32, len(order))
	var cells [][]int32
	for i, first := 0, 0; i < len(order) && s.task.Err() == nil; i++ {
		members[i] = order[i].receiver
		if i+1 == len(order) || order[i+1].key != order[i].key {
			cells, first = append(cells, members[first:i+1]), i+1
		}
	}
	found := make([][]patch, len(cells))
	s.task.For(len(cells), 32, func(t *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			found[i] = s.divide(t.Worker(), cells[i])
		}
	})
	inCell = make(map[uint64][2]int32, len(cells))
	for _, more := range found {
		if len(more) > 0 {
			inCell[more[0].key()] = [2]int32{int32(len(patches)), int32(len(patches) + len(more))}
			patches = append(patches, more...)
		}
	}
	return patches, inCell
}

// divide makes patches of the receivers in one cell, which it reorders.
func (s *step) divide(worker int, members []int32) (patches []patch) {
	var rays [surface.Batch]bvh.Ray
	for len(members) > 0 {
		members[0], members[len(members)/2] = members[len(members)/2], members[0]
		first := &s.receivers[members[0]]
		p := patch{cell: s.cellOf(first), lookout: s.lookout(first), normal: first.points[after].GeometricNormal}
		count := 1
		for from := 1; from < len(members); from += surface.Batch {
			others := members[from:min(from+surface.Batch, len(members))]
			for k, other := range others {
				rays[k] = surface.Segment(p.lookout, s.lookout(&s.receivers[other]))
			}
			for k, blocked := range s.tracer(after, worker, first).Blocked(rays[:len(others)]) {
				if !blocked || len(patches) == maxPatchesInCell-1 {
					members[count], others[k] = others[k], members[count]
					count++
				}
			}
		}
		p.members, members = members[:count], members[count:]
		var area float32
		for _, member := range p.members {
			r := &s.receivers[member]
			p.middle, area = p.middle.AddScaled(r.points[after].Origin, 1/float32(count)), area+r.size*r.size
		}
		p.paths = minPaths
		if !first.inside {
			p.paths = min(max(int(s.Effort.paths*area/(s.TexelSize*s.TexelSize))&^1, minPaths), surface.Batch)
		}
		patches = append(patches, p)
	}
	return patches
}

// refinePatch adds rounds of paths to the light of a patch, if its change is enough to show their noise.
func (s *step) refinePatch(worker int, p *patch, change float32, light []scene.RGB) {
	const visible = 0.04 // of its light
	var base float32
	for _, member := range p.members {
		base += s.converged(&s.receivers[member]) / float32(len(p.members))
	}
	if change <= visible*base {
		return
	}
	more := make([]scene.RGB, len(light))
	for round := 1; round <= s.Effort.rounds; round++ {
		s.tracePatch(worker, p, round, more)
		for k := range light {
			light[k] = light[k].AddScaled(more[k].Sub(light[k]), 1/float32(round+1))
		}
	}
}

// tracePatch sets the groups' light before the edit, and then after it.
func (s *step) tracePatch(worker int, p *patch, round int, light []scene.RGB) {
	var room [texel.MaxSamples]texel.Sample
	points, first := room[:min(len(p.members), len(room), p.paths)], &s.receivers[p.members[0]]
	// A seed that goes by the place keeps the noise still while a lamp is dragged.
	seed := sample.Mix(uint32(p.key())) + uint32(p.key()>>32) + uint32(len(p.members))<<20 + uint32(round)<<16
	for _, world := range first.worlds() {
		for k := range points {
			member := p.members[k*len(p.members)/len(points)]
			points[k] = texel.Sample{Point: s.receivers[member].points[world], Face: trace.NoFace}
		}
		s.tracer(world, worker, first).Smooth(points, p.paths, seed, light[world*s.groups:][:s.groups])
	}
}

// link finds the patches round one that lie in its plane and in its sight.
func (s *step) link(worker int, patches []patch, inCell map[uint64][2]int32, index int) {
	p := &patches[index]
	var room [27 * maxPatchesInCell]int32
	var rays [len(room)]bvh.Ray
	near, side := room[:0], s.Effort.cellSide*s.TexelSize
	for k := range int16(27) {
		run := inCell[cell{p.x + k%3 - 1, p.y + k/3%3 - 1, p.z + k/9 - 1, p.kind}.key()]
		for other := run[0]; other < run[1]; other++ {
			if gap := patches[other].middle.Sub(p.middle); int(other) != index && abs(gap.Dot(p.normal)) < side/2 {
				rays[len(near)] = surface.Segment(p.lookout, patches[other].lookout)
				near = append(near, other)
			}
		}
	}
	p.links = append(make([]int32, 0, len(near)+1), int32(index))
	for k, blocked := range s.tracer(after, worker, &s.receivers[p.members[0]]).Blocked(rays[:len(near)]) {
		if !blocked {
			p.links = append(p.links, near[k])
		}
	}
}
