package preview

import (
	"slices"

	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Shows reports whether an edit changes the light on some targets by enough to see. It traces a sample of their texels,
// in about a twentieth of the time that Relight takes. The targets must stand alike in both worlds.
func Shows(t *pool.Task, in Input) bool {
	const (
		sharpStride, smoothStride = 7, 7
		visibleAtTexel            = 0.05  // of its own light, with a tenth of the mean
		visibleInAll              = 0.005 // of all the light
	)
	s := newStep(t, in)
	for i := range s.Targets {
		target := &s.Targets[i]
		for k := i % sharpStride; k < len(target.spots); k += sharpStride {
			r := receiver{spot: target.spots[k], target: int32(i)}
			f := target.Poses[after].Facet(target.mesh, r.triangle)
			if point := f.At(r.u, r.v); s.Wanted(point.Origin) && f.Normal != (scene.Vec3{}) {
				r.points[before], r.points[after] = point, point
				s.receivers = append(s.receivers, r)
			}
		}
	}
	s.makeRoom()
	smooth := newPlanes(len(s.receivers), s.groups)
	s.each(func(worker, i int) {
		s.traceSharp(worker, i)
		for world := 0; world <= after && i%smoothStride == 0; world++ {
			r := &s.receivers[i]
			points := []texel.Sample{{Point: r.points[world], Face: trace.NoFace}}
			s.tracer(world, worker, r).Smooth(points, minPaths, uint32(i), smooth.in(world, i))
		}
	})
	base := func(i int) float32 { return s.converged(&s.receivers[i]) }
	var all, change float32
	for i := range s.receivers {
		all, change = all+base(i), change+s.light.change(i)+smoothStride*smooth.change(i)
	}
	for i := range s.receivers {
		if s.light.change(i) > visibleAtTexel*(base(i)+0.1*all/float32(len(s.receivers))) {
			return true
		}
	}
	return change > visibleInAll*all || slices.ContainsFunc(s.masks, func(m [2][4]float32) bool { return m[0] != m[1] })
}

// change returns how far apart one thing's light is in the two worlds.
func (p planes) change(i int) (sum float32) {
	for g, was := range p.in(before, i) {
		now := p.in(after, i)[g]
		sum += max(abs(now.R-was.R), abs(now.G-was.G), abs(now.B-was.B))
	}
	return sum
}
