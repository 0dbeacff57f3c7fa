package seam

import (
	"kiln/internal/base/pool"
	"kiln/internal/base/unionfind"
	"kiln/scene"
)

// constraint is a point of a joint: its two reads, and the sets that they are from.
type constraint struct {
	taps  [2]taps
	sets  [2]int
	slack float32
	reach int
	lean  float32 // as in point
}

// system is the constraints on some sets' texels, in batches. No two batches share a texel, so each is solved alone,
// with the result that solving them together would have.
type system struct {
	sets    []*EdgeSet
	reads   []constraint
	first   []int32 // each set's first texel, among those of them all
	inBatch []int32 // each texel's index in its batch
	batches []batch
}

type batch struct {
	reads  []int32
	texels []texelOf
}

type texelOf struct{ set, index int32 }

func newSystem(sets []*EdgeSet, reads []constraint) *system {
	const enough = 256 // texels in a batch
	s, count := &system{sets: sets, reads: reads}, 0
	for _, set := range sets {
		s.first, count = append(s.first, int32(count)), count+len(set.Addresses)
	}
	joined, anchors := unionfind.New(count), make([]int32, len(reads))
	for i := range reads {
		r := &reads[i]
		anchors[i] = s.first[r.sets[0]] + r.taps[0].index[0]
		for side := range r.taps {
			for _, index := range r.taps[side].index[:r.taps[side].count] {
				joined.Join(anchors[i], s.first[r.sets[side]]+index)
			}
		}
	}
	partOf, parts := joined.Number()
	sizes, batchOf := make([]int, parts), make([]int, parts)
	for _, part := range partOf {
		sizes[part]++
	}
	held := enough
	for part, size := range sizes {
		if held+size > enough {
			s.batches, held = append(s.batches, batch{}), 0
		}
		batchOf[part], held = len(s.batches)-1, held+size
	}
	s.inBatch = make([]int32, count)
	for set, first := range s.first {
		for index := range int32(len(sets[set].Addresses)) {
			b := &s.batches[batchOf[partOf[first+index]]]
			s.inBatch[first+index], b.texels = int32(len(b.texels)), append(b.texels, texelOf{int32(set), index})
		}
	}
	for i, anchor := range anchors {
		b := &s.batches[batchOf[partOf[anchor]]]
		b.reads = append(b.reads, int32(i))
	}
	return s
}

// solve returns the stitched texels of a layer of the last set.
func (s *system) solve(t *pool.Task, own *Layer) []scene.RGB {
	layers, stitched := make([]*Layer, len(s.sets)), make([]scene.RGB, len(own.Raw))
	for i, set := range s.sets {
		layers[i] = set.like(own)
	}
	t.For(len(s.batches), 1, func(_ *pool.Task, i, _ int) {
		b := &s.batches[i]
		if layers[b.texels[len(b.texels)-1].set] != own {
			return // it lies wholly in the neighbours
		}
		texels, fixed := make([]scene.RGB, len(b.texels)), make([]bool, len(b.texels))
		for k, at := range b.texels {
			if layer := layers[at.set]; layer != nil {
				texels[k], fixed[k] = layer.Raw[at.index], s.sets[at.set].fixed
			}
		}
		stitch(s.points(b, layers), texels, fixed, own)
		for k, at := range b.texels {
			if layers[at.set] == own {
				stitched[at.index] = texels[k]
			}
		}
	})
	return stitched
}

// points returns those of a batch that have a layer on both sides.
func (s *system) points(b *batch, layers []*Layer) []point {
	points := make([]point, 0, len(b.reads))
	for _, i := range b.reads {
		r := s.reads[i]
		first, second := layers[r.sets[0]], layers[r.sets[1]]
		if first == nil || second == nil {
			continue
		}
		for side := range r.taps {
			read := &r.taps[side]
			for k, index := range read.index[:read.count] {
				read.index[k] = s.inBatch[s.first[r.sets[side]]+index]
			}
		}
		points = append(points, point{
			a: r.taps[0], b: r.taps[1], floor: (first.Floor + second.Floor) / 2,
			slack: r.slack, reach: r.reach, lean: r.lean,
		})
	}
	return points
}
