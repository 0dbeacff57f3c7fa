package preview

import (
	"kiln/bake/internal/vertex"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// VertexTarget is an object that is lit at its vertices, as it is before the edit and after it. The first is nil if it
// has no converged light.
type VertexTarget struct {
	Objects     [2]*vertex.Object
	Base, Shown []scene.RGB
}

// RelightVertices updates the shown light of some targets, and reports whether that changed any.
func RelightVertices(t *pool.Task, in Input, targets []VertexTarget) (changed bool) {
	const pairedPaths, freshPaths = 16, 32
	s := newStep(t, in)
	var paired [2][]*vertex.Object
	var fresh []*vertex.Object
	for _, target := range targets {
		was, now := target.Objects[before], target.Objects[after]
		if was == nil {
			fresh = append(fresh, now)
			continue
		}
		now.Skipped = make([]bool, len(now.Positions))
		for v, at := range now.Positions {
			now.Skipped[v] = !in.Wanted(now.Pose.Position(at))
		}
		was.Skipped, was.Seed = now.Skipped, now.Seed
		paired[before], paired[after] = append(paired[before], was), append(paired[after], now)
	}
	var light [2][][]scene.RGB
	for world, objects := range paired {
		light[world] = vertex.Light(t, s.tracers[world], objects, pairedPaths)
	}
	whole := vertex.Light(t, s.tracers[after], fresh, freshPaths)
	total := func(groups []scene.RGB, v int) (sum scene.RGB) {
		for _, c := range groups[v*s.groups:][:s.groups] {
			sum = sum.Add(c)
		}
		return sum
	}
	for i := 0; i < len(targets) && t.Err() == nil; i++ {
		target := &targets[i]
		if target.Objects[before] == nil {
			for v := range target.Shown {
				target.Shown[v] = total(whole[0], v)
			}
			whole, changed = whole[1:], true
			continue
		}
		for v, skipped := range target.Objects[after].Skipped {
			if !skipped {
				relit := s.apply(target.Base[v], total(light[before][0], v), total(light[after][0], v))
				changed, target.Shown[v] = changed || relit != target.Shown[v], relit
			}
		}
		light[before], light[after] = light[before][1:], light[after][1:]
	}
	return changed
}
