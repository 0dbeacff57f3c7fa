package bake

import (
	"kiln/bake/internal/trace"
	"kiln/bake/plan"
	"kiln/bake/spot"
	"kiln/internal/base/pool"
)

// traceSpots is the spot stage.
func traceSpots(t *pool.Task, job *plan.Job, g *geometry, in *trace.Integrator) *spot.Traced {
	var objects []spot.Object
	renderer := 0
	for i, m := range job.Members {
		if m.Role != plan.Own {
			continue
		}
		if m.Lightmapped() {
			objects = append(objects,
				spot.Object{Instance: g.instances[i], Renderer: renderer, Texel: float32(1 / m.Density)})
		}
		renderer++
	}
	return spot.Trace(t, job, in, objects)
}
