package spot

import (
	"slices"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// What it may cost.
const (
	maxPoints            = 4096
	pilotPaths, maxPaths = 32, 512 // for a point
	overhead             = 64      // the paths that it takes as long to find a point and look round it
	wantedError          = 0.12    // of a point's light and floor
)

// budget returns how many paths a job may spend. A small job gets a larger share, which still takes no time.
func budget(job *plan.Job) int {
	samples := job.Texels() * job.Settings.Trace.Samples
	return max(samples/44, min(samples/4, 60_000))
}

// estimate is a point while it is traced.
type estimate struct {
	site
	record
	seed  uint32
	paths int // how many it is to have
}

const maxNeighbours = 16

// newEstimates returns some with room for all that will be found.
func newEstimates(count, layers int) []estimate {
	all, sums, lights := make([]estimate, count), trace.NewSums(3*count, layers), (1+pointsAround)*layers
	neighbours, direct := make([]int32, maxNeighbours*count), make([]scene.RGB, lights*count)
	for i := range all {
		all[i].record = record{
			pilot: sums[3*i], here: sums[3*i+1], nearby: sums[3*i+2],
			neighbours: neighbours[maxNeighbours*i:][:0], direct: direct[lights*i:][:0],
		}
	}
	return all
}

// worker is one thread's state.
type worker struct {
	scout
	tracer  *trace.Tracer
	single  [1]texel.Sample
	nearest [maxNeighbours]boxtree.Neighbour
}

func (w *worker) only(e *estimate) []texel.Sample {
	w.single[0] = e.Sample
	return w.single[:]
}

type tracing struct {
	task     *pool.Task
	workers  []worker
	surfaces *surfaces
	nominal  light.Layers // by which points are chosen, and paths shared out
	points   []*estimate
	tried    int
}

// Trace is the spot stage. It picks points on a job's own objects, and path traces them.
func Trace(t *pool.Task, job *plan.Job, in *trace.Integrator, objects []Object) *Traced {
	r := &tracing{task: t, surfaces: newSurfaces(in.World, objects), nominal: in.Layers.Nominal()}
	for _, tracer := range in.PathTracers(t) {
		r.workers = append(r.workers, worker{scout: scout{Caster: tracer.Caster}, tracer: tracer})
	}
	// The first few points show how many the budget can hold.
	const first = 128
	paths := budget(job)
	cost := r.pilot(min(paths/(overhead+pilotPaths), first))
	if len(r.points) == first {
		r.pilot(min(paths*first/cost, maxPoints))
	}
	points := afford(r.points, paths)
	r.each(len(points), func(w *worker, i int) { w.finish(points[i]) })

	out := &Traced{origin: job.Origin, records: r.records(), finished: len(points)}
	out.Unreaching = r.unreaching(job, withoutHidden(points, r.nominal))
	return out
}

func (r *tracing) records() []record {
	records := make([]record, len(r.points))
	for i, e := range r.points {
		records[i] = e.record
	}
	return records
}

func (r *tracing) each(count int, visit func(w *worker, i int)) {
	r.task.For(count, 8, func(t *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			visit(&r.workers[t.Worker()], i)
		}
	})
}

// pilot adds points that can be seen, up to count, traces a few paths from each, and finds how many more it needs.
// It returns what all the points will cost.
func (r *tracing) pilot(count int) (cost int) {
	// Each round replaces the points that were hidden, and the last few are not worth one.
	for len(r.points) < count-count/200 && r.tried < 4*count && r.surfaces.table.Total > 0 {
		more := newEstimates(count-len(r.points), len(r.nominal))
		r.each(len(more), func(w *worker, i int) { w.pilot(&more[i], r.surfaces, r.tried+i) })
		r.tried += len(more)
		for i := range more {
			if more[i].pilot.Paths > 0 {
				r.points = append(r.points, &more[i])
			}
		}
		r.points = withoutHidden(r.points, r.nominal)
	}
	r.findNeighbours(r.points)
	found := surveyOf(r.records(), r.nominal)
	for i, e := range r.points {
		allowed := wantedError * (mean(found.pilots[i]) + found.floors[i])
		need := max(pilotPaths*variance(found.pilots[i])/(allowed*allowed), found.bright/allowed)
		e.paths = pilotPaths
		if need > pilotPaths {
			e.paths = int(min(need, maxPaths))
		}
		cost += e.cost()
	}
	return cost
}

// pilot makes the n-th point, and traces no path from it if it has no room to be seen. Half are moved to an edge.
func (w *worker) pilot(e *estimate, s *surfaces, n int) {
	e.seed = uint32(n)
	e.site, w.random = s.pick(w.World, n)
	w.LOD = e.Instance.LOD
	if w.random.Next() < 0.5 {
		e.site = w.toEdge(s, e.site)
		w.LOD = e.Instance.LOD
	}
	var open bool
	e.view, open = w.look(&e.site)
	if open {
		w.tracer.AddPaths(&e.pilot, w.only(e), pilotPaths, e.seed)
		e.here.Set(&e.pilot)
		e.back = e.behind
	}
}

// findNeighbours notes the nearest points in sight of each.
func (r *tracing) findNeighbours(points []*estimate) {
	boxes := make([]boxtree.Box, len(points))
	for i, e := range points {
		boxes[i] = boxtree.Around(e.Origin, e.Origin, 64*e.Texel)
	}
	tree := boxtree.NewPoints(boxes)
	r.each(len(points), func(w *worker, i int) {
		e := points[i]
		others := tree.Nearest(i, len(w.nearest), everyPoint, w.nearest[:0])
		others = slices.DeleteFunc(others, func(n boxtree.Neighbour) bool { return int(n.Index) == i })
		for k, other := range others {
			w.rays[k] = surface.Segment(e.eye(), points[other.Index].eye())
		}
		w.LOD, e.neighbours = e.Instance.LOD, e.neighbours[:0]
		for k, blocked := range w.Blocked(w.rays[:len(others)]) {
			if !blocked {
				e.neighbours = append(e.neighbours, others[k].Index)
			}
		}
	})
}

func everyPoint(int32) bool { return true }

// afford returns the first points that a budget holds. A few that can tell right from wrong are worth more than many
// that cannot.
func afford(points []*estimate, paths int) []*estimate {
	for i, e := range points {
		paths -= e.cost()
		if paths < 0 {
			return points[:i]
		}
	}
	return points
}

func (e *estimate) cost() int { return overhead + e.paths + e.nearbyPaths() }

func (e *estimate) nearbyPaths() int {
	if !e.cramped {
		return 0
	}
	return e.paths / 2
}

// finish traces the rest of a point's paths, and the light round it.
func (w *worker) finish(e *estimate) {
	w.LOD = e.Instance.LOD
	w.tracer.AddPaths(&e.here, w.only(e), e.paths-e.here.Paths, e.seed)

	w.random = sample.ForTexel(e.seed, 0, 0, 1).Random()
	around, contact := w.surround(&e.site)
	e.direct = w.tracer.RoughDirect(e.direct, e.Sample, e.seed)
	for _, point := range around {
		e.direct = w.tracer.RoughDirect(e.direct, point, e.seed)
	}
	if len(around) > 0 {
		w.tracer.AddPaths(&e.nearby, around, e.nearbyPaths(), ^e.seed)
	}
	e.place = Point{
		Renderer: uint32(e.Renderer), Position: w.Position(e.Face, e.U, e.V), Side: e.GeometricNormal, Contact: contact,
	}
}
