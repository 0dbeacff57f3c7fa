package cli

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/internal/project"
	"kiln/probe"
	"kiln/scene"
)

// probeSet is the probes of a chunk, or of one copy of a prefab, as they stand to a point.
type probeSet struct {
	chunk, placement string
	toWorld          mgl64.Mat4
	bounds           scene.Box // in the world
	holds            bool      // it is a copy, and the point is within its prefab's bounds

	probes  *probe.Interpolator
	outside float64 // metres from the point to its tetrahedra
}

func (s *probeSet) own(at mgl64.Vec3) mgl64.Vec3 {
	return mgl64.TransformCoordinate(at, scene.Invert(&s.toWorld))
}

// probe returns the light at a point, with the world's axes.
func (s *probeSet) probe(at mgl64.Vec3) probe.Probe {
	found := s.probes.At(s.own(at))
	if turn := scene.Turn(&s.toWorld); turn != mgl64.Ident3() {
		found.Light.Turn(turn)
		for i := range found.Groups {
			found.Groups[i].Turn(turn)
		}
	}
	return found
}

// probeSetsFor lists the copies that hold a point, smallest first, then the chunks and the other copies, nearest first.
func probeSetsFor(folder *baked.Folder, at mgl64.Vec3) (sets []*probeSet) {
	prefabs := map[string]scene.Box{}
	for _, p := range folder.Prefabs() {
		prefabs[p.ID] = p.Bounds
	}
	for _, entry := range folder.Chunks() {
		sets = append(sets, &probeSet{chunk: entry.ID, toWorld: mgl64.Ident4(), bounds: entry.Bounds})
	}
	for _, c := range folder.Placements() {
		s := &probeSet{chunk: c.Prefab, placement: c.Name, toWorld: c.Matrix, bounds: c.Bounds}
		s.holds = prefabs[c.Prefab].Overlaps(scene.EmptyBox().With(s.own(at)))
		sets = append(sets, s)
	}
	rank := func(s *probeSet) []float64 {
		if s.holds {
			return []float64{-1, s.bounds.Size().Len()}
		}
		return []float64{float64(min(len(s.placement), 1)), s.bounds.Distance(scene.Box{Min: at, Max: at})}
	}
	slices.SortStableFunc(sets, func(a, b *probeSet) int { return slices.Compare(rank(a), rank(b)) })
	return sets
}

// nearestProbes finds the copy that holds a point, or else the tetrahedra that come nearest. Probes may lie
// beyond a chunk's bounds, so those only say which to read first.
func nearestProbes(ctx context.Context, folder *baked.Folder, at mgl64.Vec3) (nearest *probeSet, err error) {
	shared := map[string]*probe.Interpolator{} // by a prefab's copies
	for _, s := range probeSetsFor(folder, at) {
		if nearest != nil && (nearest.holds || nearest.outside == 0) || ctx.Err() != nil {
			break
		}
		s.probes = shared[s.chunk]
		if s.probes == nil {
			set, err := folder.Probes(s.chunk)
			if err != nil {
				return nil, project.BadInput(err)
			} else if set == nil {
				continue
			}
			s.probes = probe.NewInterpolator(set)
			if s.placement != "" {
				shared[s.chunk] = s.probes
			}
		}
		s.outside = s.probes.Distance(s.own(at)) * math.Cbrt(math.Abs(s.toWorld.Det()))
		if nearest == nil || s.outside < nearest.outside {
			nearest = s
		} else {
			s.probes = nil // a large world's are not all held at once
		}
	}
	return nearest, ctx.Err()
}
