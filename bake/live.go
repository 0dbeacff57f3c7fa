package bake

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/preview"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/internal/base/lru"
	"kiln/internal/base/pool"
	"kiln/probe"
	"kiln/scene"
)

// Previewer paints live light. It keeps the BVHs that it last used.
type Previewer struct {
	baker  *Baker
	worlds *lru.Cache[scene.Hash, *geometry]
	room   int64
}

// ErrNoRoom is the error of a preview that would not fit in its memory.
var ErrNoRoom = errors.New("there is no room for a preview")

// NewPreviewer returns a previewer that keeps some bytes between steps, and may take some more during one.
func (b *Baker) NewPreviewer(kept, room int64) *Previewer {
	return &Previewer{b, lru.New[scene.Hash](kept, func(g *geometry) int64 { return g.bytes }, nil), room}
}

// Bytes returns the memory that the previewer holds between steps.
func (p *Previewer) Bytes() int64 { return p.worlds.Bytes() }

// Ball is a part of the world.
type Ball struct {
	Center mgl64.Vec3
	Radius float64
}

// Box returns the box round it.
func (b Ball) Box() scene.Box { return scene.Box{Min: b.Center, Max: b.Center}.Grow(b.Radius) }

// Touches reports whether any of a box is in the ball.
func (b Ball) Touches(box scene.Box) bool {
	return box.Distance(Ball{Center: b.Center}.Box()) < b.Radius
}

// Step is a part of a preview: the texels and probes of some canvases that are inside a ball, or else outside it.
type Step struct {
	Edit     *plan.Edit // from the state that the canvases were baked in
	Canvases []*Canvas
	Ball     Ball
	Inside   bool
}

// Paint takes a step. If it fails or is cancelled, the canvases must not be shown until they are painted again.
func (p *Previewer) Paint(ctx context.Context, step Step) error {
	return p.baker.pool.Run(ctx, func(t *pool.Task) error {
		t.Stage("live")
		if !p.fits(step) {
			return ErrNoRoom
		}
		for _, c := range step.Canvases {
			if err := p.baker.arrange(t, c, step.Edit.To); err != nil {
				return err
			}
		}
		parts, probes, box := step.contents()
		unlit := func(p *placed) bool { return p.objects[0] == nil }
		painted := func(c *Canvas) bool { return c.firstPainted != nil }
		// An edit to one scenario leaves the others as they are.
		idle := step.Edit.Empty() && !slices.ContainsFunc(parts, unlit) && !slices.ContainsFunc(step.Canvases, painted)
		if box.Empty() || idle {
			return nil
		}
		var jobs [2]*plan.Job
		in := preview.Input{
			TexelSize: float32(1 / step.Edit.To.Settings.Lightmap.TexelsPerMeter), Effort: preview.Far,
			Whole: step.Edit.ChangesPaths(box) || slices.ContainsFunc(parts, unlit),
		}
		jobs[0], jobs[1] = step.Edit.Jobs(box, in.Whole)
		var instances [2]map[*plan.Object]*surface.Instance
		for i, job := range jobs {
			var err error
			if job != nil {
				in.Worlds[i], instances[i], err = p.integrator(t, job)
			}
			if err != nil {
				return err
			}
		}
		origin := jobs[1].Origin
		var vertices []preview.VertexTarget
		in.Targets, vertices = targetsOf(parts, instances, origin)
		center, radius := scene.Narrow(step.Ball.Center.Sub(origin)), float32(step.Ball.Radius)
		in.Wanted = func(at scene.Vec3) bool { return at.Sub(center).Len() < radius == step.Inside }
		if step.Inside {
			in.Effort = preview.Near
		}
		if in.Targets != nil && step.mayLeave(parts) && !preview.Shows(t, in) {
			return nil
		}
		for _, c := range step.Canvases {
			c.firstPainted = cmp.Or(c.firstPainted, step.Edit.To)
		}
		preview.Relight(t, in)
		if vertices != nil && preview.RelightVertices(t, in, vertices) {
			for _, c := range step.Canvases {
				c.changed = true
			}
		}
		if len(probes) > 0 {
			preview.RelightProbes(t, in.Worlds, origin, probes)
		}
		for _, part := range parts {
			part.lit = t.Err() == nil
		}
		return nil
	})
}

// targetsOf returns some parts as they stand in the two worlds: those that have texels, and the others.
func targetsOf(
	parts []*placed, instances [2]map[*plan.Object]*surface.Instance, origin mgl64.Vec3,
) (surfaces []preview.Target, vertices []preview.VertexTarget) {
	meshes := vertexMeshes{}
	for _, part := range parts {
		target := preview.Target{Surface: part.surface}
		lit := preview.VertexTarget{Base: part.convergedLight, Shown: part.VertexLight}
		for i, o := range part.objects {
			if o == nil {
				continue
			}
			// A step's worlds need not hold every object that it lights a part of.
			in := *cmp.Or(instances[i][o], &surface.Instance{Mesh: part.Mesh})
			in.Transform = o.Transform
			in.Transform.SetCol(3, o.Transform.Col(3).Sub(origin.Vec4(0)))
			if part.surface != nil {
				target.Poses[i] = surface.NewPose(&in.Transform, in.LOD)
			} else if len(in.Mesh.Positions) == len(part.VertexLight) {
				lit.Objects[i] = meshes.object(o, &in)
			}
		}
		if part.surface != nil {
			surfaces = append(surfaces, target)
		} else if lit.Objects[1] != nil {
			vertices = append(vertices, lit)
		}
	}
	return surfaces, vertices
}

// mayLeave reports whether a step's parts would be right as they are, if the edit's light did not show on them.
func (s *Step) mayLeave(parts []*placed) bool {
	moved := func(p *placed) bool { return p.objects[0] == nil || p.objects[0].Transform != p.objects[1].Transform }
	outdated := func(c *Canvas) bool { return c.firstPainted != nil && c.firstPainted != s.Edit.To }
	return !s.Inside && len(parts) > 0 &&
		!slices.ContainsFunc(parts, moved) && !slices.ContainsFunc(s.Canvases, outdated)
}

// fits reports whether there is room for a step's texels. Nothing has checked the size of a world that is not planned.
func (p *Previewer) fits(step Step) bool {
	const bytesInTexel = 250
	var texels float64
	for _, c := range step.Canvases {
		for _, o := range step.Edit.To.Owned()[c.base.ID] {
			if !step.Inside || step.Ball.Touches(o.Bounds) {
				texels += o.Texels()
			}
		}
	}
	return texels*float64(bytesInTexel+48*len(step.Edit.To.Groups)) < float64(p.room)/2
}

// contents returns what a step lights, and the box round that in both worlds.
func (s *Step) contents() (parts []*placed, probes []preview.Probe, box scene.Box) {
	box = scene.EmptyBox()
	for _, c := range s.Canvases {
		for i := range c.shown {
			p := &c.shown[i]
			was, now := p.objects[0], p.objects[1]
			switch {
			case p.surface == nil && p.VertexLight == nil || now == nil:
			case was == nil:
				if !p.lit {
					parts, box = append(parts, p), box.Union(now.Bounds)
				}
			case was.Transform != now.Transform:
				parts, box = append(parts, p), box.Union(was.Bounds).Union(now.Bounds)
			case !s.Inside:
				parts, box = append(parts, p), box.Union(now.Bounds)
			case s.Ball.Touches(now.Bounds):
				parts, box = append(parts, p), box.Union(s.Ball.Box())
			}
		}
		add := func(base, shown []probe.Probe) {
			for i := range base {
				if at := base[i].Position; at.Sub(s.Ball.Center).Len() < s.Ball.Radius == s.Inside {
					probes = append(probes, preview.Probe{Base: &base[i], Shown: &shown[i], Changed: &c.changed})
					box = box.With(at)
				}
			}
		}
		if c.probes != nil {
			add(c.base.Probes.Probes, c.probes.Probes)
		}
		if c.volume != nil {
			add(c.base.Volume.Probes, c.volume.Probes)
		}
	}
	return parts, probes, box
}

// Warm builds the BVHs that an edit to the lights of a state would be previewed in, within a ball.
func (p *Previewer) Warm(ctx context.Context, state *plan.State, ball Ball) error {
	return p.baker.pool.Run(ctx, func(t *pool.Task) error {
		t.Stage("live")
		_, job := state.EditFrom(nil).Jobs(ball.Box(), true)
		_, _, err := p.integrator(t, job)
		return err
	})
}

// integrator returns one for a job, and the instance of each of its objects.
func (p *Previewer) integrator(
	t *pool.Task, job *plan.Job,
) (*trace.Integrator, map[*plan.Object]*surface.Instance, error) {
	const bytesInTriangle = 200
	if int64(job.StoredTriangles())*bytesInTriangle > p.room/4 {
		return nil, nil, ErrNoRoom
	}
	g, err := p.worlds.Get(job.Keys.Geometry, func() (*geometry, error) {
		levels := &layout{}
		for _, m := range job.Members {
			levels.objects = append(levels.objects, sampled{Object: m.Object})
		}
		return buildGeometry(t, p.baker.store, job, levels)
	})
	if err := cmp.Or(err, t.Err()); err != nil {
		return nil, nil, err
	}
	instances := map[*plan.Object]*surface.Instance{}
	for i, m := range job.Members {
		instances[m.Object] = g.instances[i]
	}
	lights := light.NewSet(job.Lights, &job.Distant, job.Origin, g.world, job.Sky.Sampler, job.Groups)
	return &trace.Integrator{World: g.world, Lights: lights, Settings: &job.Settings}, instances, nil
}
