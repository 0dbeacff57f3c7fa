package spot

import (
	"math"
	"slices"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/bake/plan"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// What counts as wrong.
const (
	wrongRatio = 1.5  // between a lightmap and the nearest true light, each with the floor added
	localFloor = 0.2  // of the light round a point
	chunkFloor = 0.02 // of the chunk's mean light
	deviations = 3.5  // of the reference's noise, within which nothing is wrong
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

// Traced is the result of the spot stage.
type Traced struct {
	Reference
	Unreaching []int // the job's lights that reach no surface
}

// estimate is a point while it is traced.
type estimate struct {
	site
	view
	seed         uint32
	here, nearby trace.Sums
	floor        float64
	paths        int // how many it is to have
	result       Point
}

func mean(s *trace.Sums) float64 { return (s.Direct + s.Gathered) / float64(s.Paths) }

// variance returns that of the mean.
func variance(s *trace.Sums) float64 {
	n := float64(s.Paths)
	return (max(s.Squares-s.Gathered*s.Gathered/n, 0) + s.DirectVariance) / (n * n)
}

// worker is one thread's state.
type worker struct {
	scout
	tracer  *trace.Tracer
	single  [1]texel.Sample
	nearest [16]boxtree.Neighbour
}

func (w *worker) only(e *estimate) []texel.Sample {
	w.single[0] = e.Sample
	return w.single[:]
}

type tracing struct {
	task     *pool.Task
	workers  []worker
	surfaces *surfaces
	points   []*estimate
	tried    int
}

// Trace is the spot stage. It picks points on a job's own objects, and path traces them.
func Trace(t *pool.Task, job *plan.Job, in *trace.Integrator, objects []Object) *Traced {
	r := &tracing{task: t, surfaces: newSurfaces(in.World, objects)}
	for _, tracer := range in.PathTracers(t) {
		r.workers = append(r.workers, worker{scout: scout{Caster: tracer.Caster}, tracer: tracer})
	}
	// The first few points show how many the budget can hold.
	const first = 128
	paths := budget(job)
	bright, cost := r.pilot(min(paths/(overhead+pilotPaths), first))
	if len(r.points) == first {
		bright, _ = r.pilot(min(paths*first/cost, maxPoints))
	}
	points := afford(r.points, paths)
	r.each(len(points), func(w *worker, i int) { points[i].result = w.finish(points[i], bright) })

	out := &Traced{Reference: Reference{Origin: job.Origin}}
	points = withoutHidden(points) // again, now that their light is well known
	for _, e := range points {
		out.Points = append(out.Points, e.result)
	}
	out.Unreaching = r.unreaching(job, points)
	return out
}

func (r *tracing) each(count int, visit func(w *worker, i int)) {
	r.task.For(count, 8, func(t *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			visit(&r.workers[t.Worker()], i)
		}
	})
}

// pilot adds points that can be seen, up to count, traces a few paths from each, and finds how many more it needs.
// It returns the light of a bright path, and what all the points will cost.
func (r *tracing) pilot(count int) (bright float64, cost int) {
	for len(r.points) < count && r.tried < 4*count && r.surfaces.table.Total > 0 {
		more := make([]estimate, count-len(r.points))
		r.each(len(more), func(w *worker, i int) { w.pilot(&more[i], r.surfaces, r.tried+i) })
		r.tried += len(more)
		for i := range more {
			if more[i].here.Paths > 0 {
				r.points = append(r.points, &more[i])
			}
		}
		r.points = withoutHidden(r.points)
	}
	r.setFloors(r.points)
	bright = brightPath(r.points)
	for _, e := range r.points {
		allowed := wantedError * (mean(&e.here) + e.floor)
		need := max(pilotPaths*variance(&e.here)/(allowed*allowed), bright/allowed)
		e.paths = pilotPaths
		if need > pilotPaths {
			e.paths = int(min(need, maxPaths))
		}
		cost += e.cost()
	}
	return bright, cost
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
		w.tracer.AddPaths(&e.here, w.only(e), pilotPaths, e.seed)
	}
}

// withoutHidden drops the points inside solids. They see the backs of faces, but so does a point under a sheet or in
// a room that faces outward. Light tells those apart: the more backs a point sees, the more it must have.
func withoutHidden(points []*estimate) []*estimate {
	const few, most = 0.1, 0.5
	lights := make([]float64, 0, len(points))
	for _, e := range points {
		if !e.behind && e.backs < few {
			lights = append(lights, mean(&e.here))
		}
	}
	usual := quantile(lights, 0.5)
	return slices.DeleteFunc(points, func(e *estimate) bool {
		if e.backs > most && !e.outdoors {
			return mean(&e.here) <= 0.25*usual
		}
		return (e.behind || e.backs >= few) && mean(&e.here) <= 0.02*usual
	})
}

// quantile sorts the values. It returns 0 if there are none.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// setFloors finds the light below which an eye sees no difference, from the nearest points in sight of each.
func (r *tracing) setFloors(points []*estimate) {
	var level float64
	boxes := make([]boxtree.Box, len(points))
	for i, e := range points {
		level += mean(&e.here) / float64(len(points))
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
		w.LOD = e.Instance.LOD
		sum, count := mean(&e.here), 1.0
		for k, blocked := range w.Blocked(w.rays[:len(others)]) {
			if !blocked {
				sum += mean(&points[others[k].Index].here)
				count++
			}
		}
		e.floor = max(localFloor*sum/count, chunkFloor*level, scene.BlackLevel)
	})
}

func everyPoint(int32) bool { return true }

// brightPath returns how much light one of the chunk's brighter paths brings. A point whose own paths found little
// may just have missed such a one, through a window for instance.
func brightPath(points []*estimate) float64 {
	lights := make([]float64, 0, len(points))
	for _, e := range points {
		if e.here.Gathered > 0 {
			lights = append(lights, e.here.Squares/e.here.Gathered)
		}
	}
	return quantile(lights, 0.75)
}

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

// finish traces the rest of a point's paths, and finds the range of light that a sound lightmap can have there.
func (w *worker) finish(e *estimate, bright float64) Point {
	w.LOD = e.Instance.LOD
	w.tracer.AddPaths(&e.here, w.only(e), e.paths-e.here.Paths, e.seed)
	light, noise, paths := mean(&e.here), variance(&e.here), float64(e.here.Paths)

	var darker, brighter float64
	w.random = sample.ForTexel(e.seed, 0, 0, 1).Random()
	around, contact := w.surround(&e.site)
	direct := w.tracer.RoughDirect(e.Sample, e.seed)
	for _, point := range around {
		change := float64(w.tracer.RoughDirect(point, e.seed) - direct)
		darker, brighter = min(darker, change), max(brighter, change)
	}
	darker = max(darker, -e.here.Direct/paths)
	if count := e.nearbyPaths(); count > 0 && len(around) > 0 {
		w.tracer.AddPaths(&e.nearby, around, count, ^e.seed)
		change := e.nearby.Gathered/float64(count) - e.here.Gathered/paths
		darker, brighter = darker+min(change, 0), brighter+max(change, 0)
	}
	low, high := light+darker, light+brighter

	// If the true light is higher by some gap, so is the variance: by gap × bright / paths, as in a Poisson count.
	missed := deviations * deviations * bright / paths / 2
	above := missed + math.Sqrt(missed*missed+deviations*deviations*noise)
	return Point{
		Renderer: uint32(e.Renderer), Position: w.Position(e.Face, e.U, e.V), Side: e.GeometricNormal,
		Light:   float32(light),
		Min:     float32(min((low+e.floor)/wrongRatio-e.floor, low-deviations*math.Sqrt(noise))),
		Max:     float32(max((high+e.floor)*wrongRatio-e.floor, high+above)),
		Contact: contact,
	}
}
