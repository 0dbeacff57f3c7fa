package probe

import (
	"kiln/bake/plan"
	"kiln/probe"
)

// pointOf returns the point of a lattice that has an index, in the order of probe.Volume.
func pointOf(l *plan.Lattice, index int) (point [3]int) {
	for axis, size := range l.Size() {
		point[axis], index = l.From[axis]+index%size, index/size
	}
	return point
}

// indexOf returns a point's index in a lattice, or −1 if it is outside.
func indexOf(l *plan.Lattice, point [3]int) (index int) {
	size := l.Size()
	for axis := 2; axis >= 0; axis-- {
		offset := point[axis] - l.From[axis]
		if offset < 0 || offset >= size[axis] {
			return -1
		}
		index = index*size[axis] + offset
	}
	return index
}

func (t *tracing) traceVolume() []estimate {
	l := &t.Probes.Volume
	estimates := make([]estimate, l.Count())
	t.each(len(estimates), func(s *prober, i int) {
		at := l.Position(pointOf(l, i))
		// One that lies on a surface belongs to neither side of it.
		if _, onSurface := s.crowding(at, min(0.02, l.Step()/16)); onSurface || s.buried(at) {
			estimates[i] = estimate{position: at, occlusion: [4]float32{1, 1, 1, 1}}
			estimates[i].groups = make([]probe.SH, len(t.Groups))
		} else {
			estimates[i] = s.trace(at, placedEffort)
		}
	})
	fillInvalid(l, estimates)
	return estimates
}

// fillInvalid gives the probes inside solids the mean light of those beside them, from the outside in.
// They keep a reach of nothing, so that a look-up prefers any probe that can see.
func fillInvalid(l *plan.Lattice, estimates []estimate) {
	beside := func(i int, visit func(k int)) {
		for way := range 6 {
			point := pointOf(l, i)
			point[way/2] += 2*(way%2) - 1
			if k := indexOf(l, point); k >= 0 {
				visit(k)
			}
		}
	}
	depths := make([]int, len(estimates)) // from 1, for those that have been reached
	var queue []int
	for i := range estimates {
		if estimates[i].valid {
			depths[i], queue = 1, append(queue, i)
		}
	}
	var sources []*estimate
	for ; len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		sources = sources[:0]
		beside(i, func(k int) {
			if depths[k] == 0 {
				depths[k], queue = depths[i]+1, append(queue, k)
			} else if depths[k] < depths[i] {
				sources = append(sources, &estimates[k])
			}
		})
		if len(sources) > 0 {
			filled, r := mean(sources), &estimates[i]
			r.light, r.groups, r.occlusion = filled.light, filled.groups, filled.occlusion
		}
	}
}
