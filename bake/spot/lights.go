package spot

import (
	"slices"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/scene"
)

// unreaching returns the job's lights that light no surface. Most are cleared by a few rays of their own. The rest
// are looked for from the spot check's points, and then from many more.
func (r *tracing) unreaching(job *plan.Job, seen []*estimate) (indices []int) {
	lamps, reaches := make([]light.Lamp, len(job.Lights)), make([]bool, len(job.Lights))
	r.each(len(lamps), func(w *worker, i int) {
		l := &job.Lights[i]
		lamps[i], w.LOD = light.NewLamp(l, job.Origin), surface.LOD{}
		if l.Type != scene.Directional {
			reaches[i] = w.lightsAny(&lamps[i], w.landings(l, scene.Narrow(l.Position.Sub(job.Origin))))
		}
	})
	for i, reached := range reaches {
		if !reached {
			indices = append(indices, i)
		}
	}
	more := min(int(r.surfaces.table.Total), job.Texels()/max(len(indices), 1))
	r.each(len(indices), func(w *worker, k int) {
		i, points := indices[k], make([]surface.Point, 0, surface.Batch)
		w.LOD = surface.LOD{}
		for n := 0; n < len(seen)+more && !reaches[i]; n++ {
			if n < len(seen) {
				points = append(points, seen[n].Point)
			} else if at, _ := r.surfaces.pick(w.World, n); !at.behind || w.Faces[at.Face].BackSeen {
				points = append(points, at.Point)
			}
			if len(points) == surface.Batch || n == len(seen)+more-1 {
				reaches[i], points = w.lightsAny(&lamps[i], points), points[:0]
			}
		}
	})
	return slices.DeleteFunc(indices, func(i int) bool { return reaches[i] })
}

// landings returns where some rays from a light meet the fronts of faces, or the backs of translucent ones.
func (c *scout) landings(l *scene.Light, from scene.Vec3) (points []surface.Point) {
	const rays = 64
	axis, versine := l.Direction, float32(1)
	switch {
	case l.ShinesAllRound():
		axis, versine = scene.Vec3{Y: 1}, 2
	case l.Type == scene.Spot:
		versine = l.OuterCone * l.OuterCone / 2 // nearly
	}
	sequence := sample.ForTexel(3, 0, 0, rays)
	for i := range rays {
		u, v := sequence.At(i)
		c.rays[i] = surface.Endless(from, sample.UniformCone(axis, min(versine, 2), u, v))
		c.rays[i].Near = max(l.Radius, 1e-3) // it may lie on a surface
	}
	c.random = sequence.Random()
	for i, hit := range c.cast(rays) {
		if hit.Triangle < 0 {
			continue
		}
		if f, p := c.Face(hit.Triangle), c.PointAt(hit.Triangle, hit.U, hit.V); !c.Backface(&c.rays[i], &hit) {
			points = append(points, p)
		} else if f.Translucent() {
			points = append(points, p.Behind(&f))
		}
	}
	return points
}

// lightsAny reports whether a lamp shines on any of a batch of points.
func (c *scout) lightsAny(lamp *light.Lamp, points []surface.Point) bool {
	sequence, count := sample.ForTexel(4, 0, 0, surface.Batch), 0
	for i := range points {
		u, v := sequence.At(i)
		towards := lamp.Sample(points[i].Origin, u, v)
		if towards.Light.Peak() > 0 && towards.Direction.Dot(points[i].GeometricNormal) > 0 {
			c.rays[count] = bvh.Ray{Origin: points[i].Origin, Direction: towards.Direction, Far: towards.Distance}
			c.weights[count] = scene.Grey(1)
			count++
		}
	}
	c.Transmittance(c.rays[:count], c.weights[:count], false)
	return slices.ContainsFunc(c.weights[:count], func(passed scene.RGB) bool { return passed.Peak() > 0 })
}
