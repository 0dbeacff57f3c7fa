package bake

import (
	"encoding/binary"
	"slices"

	"kiln/bake/internal/texel"
	"kiln/bake/seam"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// findRims notes the edges of charts that may have to be stitched: those that join another of the
// chunk's own, or lie against another chunk's objects.
func (j *tracing) findRims() error {
	var candidates []seam.Candidate
	for i, s := range j.sampled[:j.own] {
		place := &j.raw.objects[i]
		c := seam.Candidate{Target: &j.targets[i], Corner: scene.Vec2{X: float32(place.X), Y: float32(place.Y)}}
		c.Page, c.Object = place.Page, int32(s.renderer)
		if s.Options.LODLevel > 0 {
			c.Layer = binary.LittleEndian.Uint32(s.Group[:]) + uint32(s.Options.LODLevel)
		}
		candidates = slices.Grow(candidates, len(s.edges))
		for _, edge := range s.edges {
			c.Place(j.world, edge)
			candidates = append(candidates, c)
		}
	}
	j.hold(2 * sizeOf(candidates))

	const tile = 1024
	joined, others := seam.Joined(j.task, candidates), j.localBounds(j.sampled[j.own:], 0)
	tiles := make([][]seam.Edge, (len(candidates)+tile-1)/tile)
	j.task.For(len(candidates), tile, func(t *pool.Task, from, to int) {
		var found []int32
		for i := from; i < to; i++ {
			c := &candidates[i]
			found = others.Overlapping(boxtree.Around(c.Ends[0], c.Ends[1], c.Size/16), found[:0])
			if joined[i] || len(found) > 0 {
				tiles[from/tile] = c.AppendOpen(tiles[from/tile], &j.tracers[t.Worker()].Placer, j.texels)
			}
		}
	})
	j.raw.rims = slices.Concat(tiles...)
	return nil
}

// A witness is the traced light of a texel that a neighbour may have in its guard band. Both draw
// the same samples for it, so they differ only by what is missing from their contexts.
type contextSample struct {
	Object    uint64 // the start of its key
	Index     int32
	Luminance float32
}

func isWitness(target *texel.Target, index int32) bool {
	const spacing = 4
	return int(index)%target.Raster.Width%spacing == 0 && int(index)/target.Raster.Width%spacing == 0
}

func (j *tracing) noteWitnesses(luminance func(texel int) float32) {
	band := j.localBounds(j.sampled[j.own:], j.job.Settings.Chunks.GuardBand)
	var found []int32
	for i, at := range j.texels {
		if !isWitness(&j.targets[at.Target], at.Index) || at.State == texel.Buried {
			continue
		}
		w := contextSample{binary.LittleEndian.Uint64(j.sampled[at.Target].Key[:]), at.Index, luminance(i)}
		if int(at.Target) >= j.own {
			j.raw.guardContext = append(j.raw.guardContext, w)
		} else if found = band.Overlapping(boxtree.Box{Min: at.Origin, Max: at.Origin}, found[:0]); len(found) > 0 {
			j.raw.ownContext = append(j.raw.ownContext, w)
		}
	}
}

// contextError compares a chunk's guard band with its neighbours' own light.
func contextError(own *Raw, neighbours []Neighbour) float64 {
	theirs := map[contextSample]float32{}
	for _, n := range neighbours {
		if n.Raw != nil {
			for _, w := range n.Raw.ownContext {
				theirs[contextSample{Object: w.Object, Index: w.Index}] = w.Luminance
			}
		}
	}
	var difference, level float64
	for _, w := range own.guardContext {
		if other, ok := theirs[contextSample{Object: w.Object, Index: w.Index}]; ok {
			difference += float64(max(w.Luminance-other, other-w.Luminance))
			level += float64(max((w.Luminance+other)/2, own.floor))
		}
	}
	return difference / max(level, 1e-300)
}
