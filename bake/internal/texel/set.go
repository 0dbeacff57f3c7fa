package texel

import (
	"slices"

	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Set is the texels that a job samples: those of the chunk's own objects, then those of its guard band.
type Set struct {
	Targets []Target
	Texels  []Texel // in order of their targets

	OwnTargets, Own int // how many of each are the chunk's own
}

// List returns every texel of the first own targets, and those of the rest that lie in the band, which may be nil.
// It completes the targets. The texels are not placed yet.
func List(t *pool.Task, world *surface.World, targets []Target, own int, band *boxtree.Tree) *Set {
	const tile = 1 << 14
	lists := make([][]int32, len(targets))
	t.For(len(targets), 1, func(t *pool.Task, i, _ int) {
		target := &targets[i]
		target.Faces = target.Instance.FaceIndices()
		target.Texels = slices.Repeat([]int32{-1}, len(target.Raster.Owner))
		inBand := func(index int) bool {
			at := target.near(world, index)
			return band.Touches(boxtree.Box{Min: at, Max: at})
		}
		lists[i] = pool.Collect(t, len(target.Texels), tile, func(_ *pool.Task, from, to int) (list []int32) {
			for index := from; index < to; index++ {
				if len(target.Raster.At(index)) > 0 && (i < own || band != nil && inBand(index)) {
					list = append(list, int32(index))
				}
			}
			return list
		})
	})
	firsts := make([]int, len(lists)+1)
	for i, list := range lists {
		firsts[i+1] = firsts[i] + len(list)
	}
	s := &Set{Targets: targets, Texels: make([]Texel, firsts[len(lists)]), OwnTargets: own, Own: firsts[own]}
	t.For(len(targets), 1, func(t *pool.Task, i, _ int) {
		target := &targets[i]
		t.For(len(lists[i]), tile, func(_ *pool.Task, from, to int) {
			for k := from; k < to; k++ {
				index := lists[i][k]
				sides := target.sidesIn(target.Raster.Owner[index])
				target.Texels[index] = int32(firsts[i] + k)
				s.Texels[firsts[i]+k] = Texel{
					Target: int32(i), Index: index, Size: target.Size * sides.X, Whole: sides.X * sides.Y,
				}
			}
		})
	})
	return s
}

// Restore returns the set that had some texels, for work that needs no world. Its targets get no faces.
func Restore(targets []Target, own int, texels []Texel) *Set {
	s := &Set{Targets: targets, Texels: texels, OwnTargets: own}
	for i := range targets {
		targets[i].Texels = slices.Repeat([]int32{-1}, len(targets[i].Raster.Owner))
	}
	for i := range texels {
		at := &texels[i]
		targets[at.Target].Texels[at.Index] = int32(i)
		if int(at.Target) < own {
			s.Own++
		}
	}
	return s
}

// Bytes returns the memory that the set holds, without the layouts that it shares.
func (s *Set) Bytes() int64 {
	bytes := scene.SizeOf(s.Texels)
	for i := range s.Targets {
		bytes += scene.SizeOf(s.Targets[i].Texels) + scene.SizeOf(s.Targets[i].Faces)
	}
	return bytes
}
