// Package preview estimates how an edit changes converged light. It traces the same few rays through the world as it
// was and as it is, and lays the difference over the pages, so that light which the edit does not touch stays exactly
// as it was. Sharp light is found for each texel, and smooth light for patches of them.
package preview

import (
	"slices"

	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// The two worlds.
const (
	before = iota
	after
)

// Target is a surface to light, with where it stood before the edit and stands after it. The first pose is nil if the
// surface has no converged light.
type Target struct {
	*Surface
	Poses [2]*surface.Pose
}

// Input is one step of a preview.
type Input struct {
	// Worlds are those before and after the edit, around one origin. The first may be nil if no target stood in it.
	Worlds  [2]*trace.Integrator
	Targets []Target
	// Wanted says which texels to light, by their places. A target with no converged light is lit whole.
	Wanted    func(scene.Vec3) bool
	TexelSize float32 // the usual one, in metres
	Effort    Effort
	Whole     bool // whether the worlds have all their lights, and not only those that differ
}

// receiver is a texel that is being lit.
type receiver struct {
	spot
	target int32
	points [2]surface.Point
	size   float32 // metres
	fresh  bool    // it has no converged light, or had none while it was inside a solid
	inside bool    // a solid, after the edit
	pinned bool    // to its one point, since it has left a solid
}

type step struct {
	Input
	task      *pool.Task
	tracers   [2][]*trace.Tracer
	groups    int
	receivers []receiver
	light     planes // of the receivers
	masks     [][2][4]float32
}

// Effort is how finely a step works.
type Effort struct {
	cellSide float32 // of the grid that patches are made in, in texels of the usual size
	paths    float32 // for each such texel
	rounds   int     // how many times as many are added where the light changes
	uneven   bool    // whether a texel that is not flat takes many points
}

// The efforts for the focus, and for the rest of the world, whose bake waits for it.
var Near, Far = Effort{4, 3, 4, true}, Effort{8, 0.6, 0, false}

// planes hold each light group's light, in both worlds, for some things.
type planes struct {
	values []scene.RGB
	groups int
}

func newPlanes(count, groups int) planes { return planes{make([]scene.RGB, 2*count*groups), groups} }

// both returns the groups of a thing before the edit, followed by those after it.
func (p planes) both(i int) []scene.RGB { return p.values[2*i*p.groups:][:2*p.groups] }

func (p planes) in(world, i int) []scene.RGB { return p.both(i)[world*p.groups:][:p.groups] }

func newStep(t *pool.Task, in Input) *step {
	s := &step{Input: in, task: t, groups: in.Worlds[after].Lights.Groups}
	for world, integrator := range in.Worlds {
		if integrator != nil {
			s.tracers[world] = integrator.PairedTracers(t)
		}
	}
	return s
}

// makeRoom is called once the receivers are known.
func (s *step) makeRoom() {
	s.light = newPlanes(len(s.receivers), s.groups)
	masked := func(w *trace.Integrator) bool { return w != nil && len(w.Lights.Masked) > 0 }
	if slices.ContainsFunc(s.Worlds[:], masked) {
		s.masks = make([][2][4]float32, len(s.receivers))
	}
}

// Relight updates the shown pages of the targets. It leaves them as they were if it is cancelled.
func Relight(t *pool.Task, in Input) {
	s := newStep(t, in)
	s.findReceivers()
	s.makeRoom()
	sheets := s.newSheets()
	s.each(func(worker, i int) { s.traceSharp(worker, i) })
	s.refine(sheets)
	s.addSmooth()
	if t.Err() == nil {
		t.For(len(sheets), 1, func(_ *pool.Task, i, _ int) { s.paint(sheets[i]) })
	}
}

func (s *step) each(visit func(worker, receiver int)) {
	s.task.For(len(s.receivers), 256, func(t *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			visit(t.Worker(), i)
		}
	})
}

// worlds returns those that a receiver is traced in.
func (r *receiver) worlds() []int {
	if r.fresh {
		return bothWorlds[after:]
	}
	return bothWorlds
}

var bothWorlds = []int{before, after}

// converged returns the peak of the light that a receiver had.
func (s *step) converged(r *receiver) float32 {
	if r.fresh {
		return 0
	}
	return s.Targets[r.target].page.Base.Pix[r.index].Peak()
}

// tracer returns a worker's tracer of one world, set for a receiver.
func (s *step) tracer(world, worker int, r *receiver) *trace.Tracer {
	tracer := s.tracers[world][worker]
	tracer.LOD = s.Targets[r.target].Poses[world].LOD
	return tracer
}

func (s *step) findReceivers() {
	const tile = 1024
	type run struct {
		target int
		spots  []spot
	}
	var runs []run
	for i, target := range s.Targets {
		for spots := range slices.Chunk(target.spots, tile) {
			runs = append(runs, run{i, spots})
		}
	}
	found := make([][]receiver, len(runs))
	s.task.For(len(runs), 1, func(t *pool.Task, i, _ int) {
		found[i] = s.place(t.Worker(), runs[i].target, runs[i].spots)
	})
	s.receivers = slices.Concat(found...)
}

// place returns the wanted receivers among some of a target's texels.
func (s *step) place(worker, index int, spots []spot) (found []receiver) {
	target := &s.Targets[index]
	whole := target.Poses[before] == nil
	sameWorld := !whole && s.Worlds[before].World == s.Worlds[after].World
	var facets [2]surface.Facet
	r := receiver{target: int32(index)}
	r.triangle = -1
	for _, at := range spots {
		buried := target.page.Shown.Coverage[at.index] == scene.Buried
		if buried && sameWorld {
			continue
		}
		r.fresh = whole
		if at.triangle != r.triangle {
			for _, world := range r.worlds() {
				facets[world] = target.Poses[world].Facet(target.mesh, at.triangle)
			}
			t, area := target.onPage(at.triangle), facets[after].AB.Cross(facets[after].AC).Len()
			r.size = min(sqrt(area/abs(t.ab.Cross(t.ac))), maxTexelSize*s.TexelSize)
			if t.collapsed() {
				r.size = min(sqrt(area), s.TexelSize)
			}
		}
		r.spot, r.points[after] = at, facets[after].At(at.u, at.v)
		if !whole && !s.Wanted(r.points[after].Origin) || !(r.size > 0) {
			continue
		}
		enclosed := func(world int) bool {
			return s.tracer(world, worker, &r).Enclosure(&r.points[world], r.size) == texel.Enclosed
		}
		r.inside, r.pinned = enclosed(after), false
		if !whole {
			r.points[before] = facets[before].At(at.u, at.v)
			wasInside := r.inside && sameWorld || !sameWorld && enclosed(before)
			r.fresh = wasInside && !r.inside
			// The bake took the light of such a texel from just outside the solid.
			if wasInside && r.inside && !buried && target.page.Base.Pix[at.index] != (scene.RGB{}) {
				s.escape(worker, &r, sameWorld)
			}
		}
		if !buried || !r.inside {
			found = append(found, r)
		}
	}
	return slices.Clip(found)
}

// escape moves a receiver out of the solid that it is in, if there is a way out in both worlds.
func (s *step) escape(worker int, r *receiver, sameWorld bool) {
	points := r.points
	if !s.tracer(after, worker, r).EscapeFrom(&points[after], r.size) {
		return
	}
	if sameWorld {
		points[before] = points[after]
	}
	if sameWorld || s.tracer(before, worker, r).EscapeFrom(&points[before], r.size) {
		r.points, r.inside, r.pinned = points, false, true
	}
}

// No texel counts as larger than this many usual ones across. A sliver's size says little.
const maxTexelSize = 4

func abs(x float32) float32 { return max(x, -x) }
