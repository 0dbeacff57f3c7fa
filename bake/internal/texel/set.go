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
	lists := make([][]int32, len(targets))
	t.For(len(targets), 1, func(_ *pool.Task, i, _ int) {
		target := &targets[i]
		target.Faces = target.Instance.FaceIndices()
		target.Texels = slices.Repeat([]int32{-1}, len(target.Raster.Owner))
		inBand := func(index int) bool {
			at := target.near(world, index)
			return band.Touches(boxtree.Box{Min: at, Max: at})
		}
		for index := range target.Texels {
			if len(target.Raster.At(index)) > 0 && (i < own || band != nil && inBand(index)) {
				lists[i] = append(lists[i], int32(index))
			}
		}
	})
	s, count := &Set{Targets: targets, OwnTargets: own}, 0
	for i, list := range lists {
		count += len(list)
		if i < own {
			s.Own = count
		}
	}
	s.Texels = make([]Texel, 0, count)
	for i, list := range lists {
		for _, index := range list {
			targets[i].Texels[index] = int32(len(s.Texels))
			sides := targets[i].sidesIn(targets[i].Raster.Owner[index])
			s.Texels = append(s.Texels, Texel{
				Target: int32(i), Index: index, Size: targets[i].Size * sides.X, Whole: sides.X * sides.Y,
			})
		}
	}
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
