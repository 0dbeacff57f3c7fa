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
	Effort    float32 // paths for each texel of that size
	Whole     bool    // whether the worlds have all their lights, and not only those that differ
}

// receiver is a texel that is being lit.
type receiver struct {
	spot
	target int32
	points [2]surface.Point
	size   float32 // metres
	fresh  bool    // it has no converged light, or had none while it was inside a solid
	inside bool    // a solid, after the edit

	pinned bool // to its one point, since its triangle has no area on the page or it has left a solid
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
	s.each(func(worker, i int) { s.traceSharp(worker, i, nil) })
	s.refineEdges(sheets)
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
	var flat bool
	r := receiver{spot: spot{triangle: -1}, target: int32(index)}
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
			_, ab, ac := target.onPage(at.triangle)
			area := facets[after].AB.Cross(facets[after].AC).Len()
			r.size = min(sqrt(area/abs(ab.Cross(ac))), maxTexelSize*s.TexelSize)
			if flat = collapsed(ab, ac); flat {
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
		r.inside, r.pinned = enclosed(after), flat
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

// traceSharp sets a receiver's sharp light, from some offsets in texels or else from its own point.
func (s *step) traceSharp(worker, i int, offsets []scene.Vec2) {
	r := &s.receivers[i]
	target := &s.Targets[r.target]
	var room [len(footprint)]texel.Sample
	for _, world := range r.worlds() {
		points := room[:max(len(offsets), 1)]
		points[0] = texel.Sample{Point: r.points[world], Face: trace.NoFace}
		if offsets != nil {
			f := target.Poses[world].Facet(target.mesh, r.triangle)
			_, ab, ac := target.onPage(r.triangle)
			for k, step := range offsets {
				u, v := r.u+step.Cross(ac)/ab.Cross(ac), r.v+ab.Cross(step)/ab.Cross(ac)
				points[k] = points[0]
				points[k].Origin = f.At(u, v).Origin
			}
		}
		tracer := s.tracer(world, worker, r)
		tracer.Sharp(points, s.light.in(world, i))
		if s.masks != nil {
			s.masks[i][world] = tracer.Shadowmask(points)
		}
	}
}

// footprint is eight places in a texel, no two in one row or column.
var footprint = [...]scene.Vec2{
	{X: 1. / 16, Y: -3. / 16}, {X: -1. / 16, Y: 3. / 16}, {X: 5. / 16, Y: 1. / 16}, {X: -3. / 16, Y: -5. / 16},
	{X: -5. / 16, Y: 5. / 16}, {X: -7. / 16, Y: -1. / 16}, {X: 3. / 16, Y: 7. / 16}, {X: 7. / 16, Y: -7. / 16},
}

// refineEdges traces the whole footprints of the texels at the edge of a shadow that the edit has changed.
func (s *step) refineEdges(sheets []*sheet) {
	const contrast = 0.2
	totals, changed := make([][2]float32, len(s.receivers)), make([]bool, len(s.receivers))
	for i := range totals {
		for k, light := range s.light.both(i) {
			totals[i][k/s.groups] += light.Luminance()
		}
		changed[i] = !slices.Equal(s.light.in(before, i), s.light.in(after, i)) ||
			s.masks != nil && s.masks[i][before] != s.masks[i][after]
	}
	differ := func(i, k int32) bool {
		a, b := totals[i], totals[k]
		return (changed[i] || changed[k]) && (s.masks != nil && s.masks[i] != s.masks[k] ||
			abs(a[before]-b[before]) > contrast*(a[before]+b[before]) ||
			abs(a[after]-b[after]) > contrast*(a[after]+b[after]))
	}
	edge := make([]bool, len(s.receivers))
	for _, sheet := range sheets {
		for at, i := range sheet.sources {
			if i < 0 || s.receivers[i].inside {
				continue
			}
			for _, beside := range [2]int{at + 1, at + sheet.Shown.Width} {
				if k := sheet.source(beside); k >= 0 && !s.receivers[k].inside && differ(i, k) {
					edge[i], edge[k] = true, true
				}
			}
		}
	}
	s.each(func(worker, i int) {
		if edge[i] && !s.receivers[i].pinned {
			s.traceSharp(worker, i, footprint[:])
		}
	})
}

func abs(x float32) float32 { return max(x, -x) }
