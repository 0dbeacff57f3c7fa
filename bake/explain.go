package bake

import (
	"context"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/explain"
	"kiln/bake/plan"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Explain returns what each source gives to a point on one of a job's surfaces. Someone waits for the answer, so it
// has a thread of its own, which works even while the baker is busy or paused.
func (b *Baker) Explain(
	ctx context.Context, job *plan.Job, realtime []scene.Light, position mgl64.Vec3, normal scene.Vec3,
) ([]explain.Share, error) {
	own := &Baker{store: b.store, pool: pool.New(1)}
	defer own.Close()
	return run(ctx, own, func(t *pool.Task) ([]explain.Share, error) {
		members := &layout{} // the geometry needs only their LOD groups
		for _, m := range job.Members {
			members.objects = append(members.objects, sampled{Object: m.Object})
		}
		g, err := buildGeometry(t, b.store, job, members)
		if err != nil {
			return nil, err
		}
		s := explain.Scene{Job: job, World: g.world, Instances: g.instances, Realtime: realtime}
		return explain.Trace(s, position, normal), nil
	})
}
