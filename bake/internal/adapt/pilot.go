package adapt

import (
	"math"
	"slices"

	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// pilot renders objects at their lattices.
type pilot struct {
	*Input
	suns    []lamp
	lamps   []nearLamp
	panels  bool                          // whether any emitter is too large to count as a lamp
	rooms   map[*surface.Instance][]int32 // triangles whose backs an occupant sees
	plain   map[*surface.Instance]*Object
	workers []worker
}

// worker is one thread's rays.
type worker struct {
	*surface.Caster
	placer        texel.Placer
	rays          [surface.Batch]bvh.Ray
	hits          [surface.Batch]bvh.Hit
	light         [surface.Batch]scene.RGB
	asked         [surface.Batch]int32
	lamps, nearer []nearLamp
	faced         [pointsInBatch]bool // whether a point faces any light
}

func newPilot(t *pool.Task, in *Input) *pilot {
	p := &pilot{Input: in, plain: map[*surface.Instance]*Object{}, workers: make([]worker, t.Workers())}
	casters := in.World.Casters(t)
	for i := range p.workers {
		p.workers[i].Caster, p.workers[i].placer.Caster = &casters[i], &casters[i]
	}
	for _, objects := range [2][]Object{in.Objects, in.Neighbours} {
		for i := range objects {
			p.plain[objects[i].Instance] = &objects[i]
		}
	}
	suns, lamps, panels := sources(in.World, in.Lights)
	p.suns, p.panels = suns[:min(len(suns), max(maxSuns, in.Scenarios))], panels
	for i := range lamps {
		p.lamps = append(p.lamps, nearLamp{lamp: &lamps[i]})
	}
	p.findRooms(&p.workers[t.Worker()])
	return p
}

// workerFor returns a task's worker, ready to look from a view until the task next forks.
func (p *pilot) workerFor(t *pool.Task, v *view) *worker {
	w := &p.workers[t.Worker()]
	w.LOD = v.Instance.LOD
	return w
}

// shade is the light at a point, as far as the pilot knows it. Texels average it, and interpolate it.
type shade struct {
	// The light is kept apart under each sun, under the lamps, and under neither, as their strengths are unknown.
	suns         [maxSuns]float32
	lamps, unlit float32
	normal       scene.Vec3 // bounced light is taken to vary with it
}

func (s *shade) addScaled(o *shade, weight float32) {
	for i, sun := range &o.suns {
		s.suns[i] += sun * weight
	}
	s.lamps += o.lamps * weight
	s.unlit += o.unlit * weight
	s.normal = s.normal.AddScaled(o.normal, weight)
}

// signal is what the pilot finds at a point.
type signal struct {
	shade
	bounced    float32 // the share of its light that is taken to be
	prominence float32 // how much an error there counts
	hidden     bool    // inside a solid, or in a gap that no eye can look into
	overVoid   bool    // as in surroundings
	covered    bool    // whether it has climbed onto something
	near       bool    // whether something stands within reach of the next sample
}

// contrast returns about how many stops another shade is from the point's own.
func (s *signal) contrast(o *shade) float32 {
	stops := func(a, b float32) float32 { return 2 * math.Log2E * abs(a-b) / (a + b + 1e-20) }
	most := larger(stops(s.lamps, o.lamps), unlitShare*stops(s.unlit, o.unlit))
	for i, sun := range &s.suns {
		most = larger(most, stops(sun, o.suns[i]))
	}
	return larger(most, turnStops*s.bounced*s.normal.Sub(o.normal).Len())
}

// view is one side of an object, under the pilot.
type view struct {
	*Object
	*lattice
	world   *surface.World
	faces   []int32
	back    bool
	signals []signal // by sample
}

func (v *view) point(sample int32) (p surface.Point) {
	v.setPoint(&p, sample)
	return p
}

func (v *view) setPoint(p *surface.Point, sample int32) {
	s := &v.samples[sample]
	face := v.faces[s.triangle]
	p.Set(&v.world.Faces[face], v.world.Position(face, s.u, s.v), s.u, s.v, v.back)
}

// Every point looks in the same few directions, so that its neighbours differ only where their surroundings do.
var compass = [4]scene.Vec2{{X: 0.8, Y: 0.6}, {X: -0.6, Y: 0.8}, {X: -0.8, Y: -0.6}, {X: 0.6, Y: -0.8}}

// aim fills rays with ones that leave a point all round, with the given sine of their elevation.
func aim(rays []bvh.Ray, p *surface.Point, sine float32) {
	x, y := p.GeometricNormal.Basis()
	cosine := sqrt(1 - sine*sine)
	for i, way := range compass {
		rays[i] = surface.Endless(p.Origin,
			p.GeometricNormal.Scale(sine).AddScaled(x, cosine*way.X).AddScaled(y, cosine*way.Y))
	}
}

const (
	pointsInBatch = surface.Batch / len(compass)
	elevation     = 0.25 // the sine of its rays' angle to the surface, which is low so that they meet a kerb

	// The pilot traces no bounce. It takes this share of a lamp's or the sun's light to come back from the
	// surroundings,
	ambient = 0.05
	// and that light to change by this many stops as the normal turns by a radian.
	turnStops = 1.8
	// What changes only the ambient light counts this much where a light outshines it, since that may be faint or off.
	unlitShare = 0.5
	// An error on the outside of a level counts this much.
	outsideShare = 0.1
)

// render sets the signals of some samples.
func (p *pilot) render(t *pool.Task, v *view, samples []int32) {
	t.For(len(samples), 16*pointsInBatch, func(t *pool.Task, from, to int) {
		w := p.workerFor(t, v)
		for ; from < to; from += pointsInBatch {
			batch := samples[from:min(from+pointsInBatch, to)]
			var room [pointsInBatch]surface.Point
			points := room[:len(batch)]
			for i, s := range batch {
				v.setPoint(&points[i], s)
				aim(w.rays[len(compass)*i:], &points[i], elevation)
			}
			w.ClosestOpaque(w.rays[:len(compass)*len(batch)], w.hits[:len(compass)*len(batch)])
			var around [pointsInBatch]surroundings
			for i := range batch {
				around[i] = p.surroundings(w, len(compass)*i, v.TexelSize)
			}
			for i := range batch {
				if around[i].tight {
					p.climb(w, &points[i], &around[i], v.TexelSize)
				} else if around[i].closed && around[i].near {
					// Unless a texel here would be moved out, the wall must be cut along.
					around[i].closed = w.placer.Enclosure(&points[i], v.TexelSize) != texel.Outside
				}
			}
			clear(w.faced[:])
			suns := p.sunlight(w, points)
			lit, offered := p.lamplight(w, points)
			for i, s := range batch {
				v.signals[s] = p.signal(&around[i], points[i].Normal, suns[i], lit[i], offered[i])
				v.signals[s].overVoid = around[i].overVoid
				if around[i].overVoid || around[i].escapes && !p.Sky && !p.panels && !w.faced[i] {
					v.signals[s].prominence *= outsideShare
				}
			}
		}
	})
}

// climb moves a point that lies just under a rug or a lapping piece on top of it, as a texel's samples will be.
func (p *pilot) climb(w *worker, from *surface.Point, around *surroundings, texelSize float32) {
	ray := bvh.Ray{Origin: from.Origin, Direction: from.GeometricNormal, Far: texel.OverlayGap * texelSize}
	hit := w.ClosestOpaqueHit(ray)
	if !w.Backface(&ray, &hit) {
		return
	}
	from.Origin = from.Origin.AddScaled(from.GeometricNormal, hit.Distance+w.Face(hit.Triangle).Offset)
	aim(w.rays[:], from, elevation)
	w.ClosestOpaque(w.rays[:len(compass)], w.hits[:len(compass)])
	*around = p.surroundings(w, 0, texelSize)
	around.covered, around.near = true, false
}

func (p *pilot) signal(around *surroundings, normal scene.Vec3, suns [maxSuns]float32, lit, offered float32) signal {
	exposed := 0.05 + 0.95*around.openness*sqrt(around.openness)
	bounced, sun := ambient*exposed, slices.Max(suns[:])
	for i := range suns {
		suns[i] += bounced
	}
	return signal{
		shade:   shade{suns, lit + bounced*offered, bounced + around.glow, normal},
		bounced: min(bounced/(sun+bounced), (bounced*offered+1e-20)/(lit+bounced*offered+1e-20)),
		hidden:  around.closed && sun+lit+around.glow == 0, near: around.near, covered: around.covered,
		prominence: exposed, // an eye gets into a crevice as little as light does
	}
}

// surroundings are what a point's rays have met.
type surroundings struct {
	glow           float32 // the share that met an emitter
	openness       float32 // from 0 in a crevice to 1 in the open
	near, closed   bool
	tight, covered bool
	overVoid       bool // whether there is nothing below for anyone to stand on
	escapes        bool // whether half of them met nothing
}

// surroundings sums up one point's rays, from the first.
func (p *pilot) surroundings(w *worker, first int, texelSize float32) (s surroundings) {
	const tightGap = 0.3 // texels along a ray
	var backs, misses, downward, voids int
	var closest, farthest float32 = surface.MaxDistance, 0
	closestIsBack := false
	for i := first; i < first+len(compass); i++ {
		hit := &w.hits[i]
		if w.rays[i].Direction.Y < 0 {
			downward++
		}
		if hit.Triangle < 0 {
			misses++
			if w.rays[i].Direction.Y < 0 {
				voids++
			}
			s.openness += 1.0 / float32(len(compass))
			continue
		}
		d, inside := hit.Distance/texelSize, p.inSolid(&w.rays[i], hit)
		if p.panels && p.World.Face(hit.Triangle).Material.Emits {
			s.glow += 1.0 / float32(len(compass))
		}
		// Contact shadows fade within a texel, and the shade of furniture within a few.
		s.openness += (d*d/(1+d*d) + d*d/(16+d*d)) / float32(2*len(compass))
		if inside {
			backs++
		}
		if d < closest {
			closest, closestIsBack = d, inside
		}
		farthest = max(farthest, d)
	}
	s.overVoid = voids > 0 && voids == downward
	s.near, s.escapes = closest < 1.5, misses >= len(compass)/2
	s.tight = misses == 0 && farthest < tightGap
	s.closed = s.tight || misses == 0 && (backs > 2 || backs == 2 && closestIsBack)
	return s
}

// inSolid reports whether a ray hit the inside of something that nobody is in.
func (p *pilot) inSolid(ray *bvh.Ray, hit *bvh.Hit) bool {
	return p.World.Inside(ray, hit) && (len(p.rooms) == 0 || p.rooms[p.World.Face(hit.Triangle).Instance] == nil)
}

// queue adds a shadow ray for a point, with the light that it would let through.
func (w *worker) queue(count *int, point int, ray bvh.Ray, light float32) {
	if light > 0 {
		w.rays[*count], w.light[*count], w.asked[*count] = ray, scene.Grey(light), int32(point)
		w.faced[point] = true
		*count++
	}
}

func (w *worker) arriving(count int) (light [pointsInBatch]float32) {
	w.Transmittance(w.rays[:count], w.light[:count], false)
	for i, passed := range w.light[:count] {
		light[w.asked[i]] += passed.Peak()
	}
	return light
}

// sunlight returns the light of each sun. The last channel sums any that are left, and spare ones repeat the first.
func (p *pilot) sunlight(w *worker, points []surface.Point) (light [pointsInBatch][maxSuns]float32) {
	for k, sun := range p.suns {
		count, way := 0, sun.direction.Scale(-1)
		for i := range points {
			from := &points[i]
			w.queue(&count, i, surface.Endless(from.Origin, way), sun.share(from.Origin)*way.Dot(from.Normal))
		}
		for i, arrived := range w.arriving(count) {
			light[i][min(k, maxSuns-1)] += arrived
			for spare := len(p.suns); k == 0 && spare < maxSuns; spare++ {
				light[i][spare] = arrived
			}
		}
	}
	return light
}

// lamplight returns the light of the nearest lamps, and what they would give with nothing in their way.
func (p *pilot) lamplight(w *worker, points []surface.Point) (lit, offered [pointsInBatch]float32) {
	if len(p.lamps) == 0 {
		return lit, offered
	}
	// A short run of the points has far fewer candidates than they all have.
	const run = 4
	w.lamps = candidates(p.lamps, points, w.lamps)
	count := 0
	for i := range points {
		if i%run == 0 {
			w.nearer = candidates(w.lamps, points[i:min(i+run, len(points))], w.nearer)
		}
		from := &points[i]
		for _, l := range nearest(w.nearer, from.Origin) {
			if l.weight <= 0 {
				continue
			}
			to := l.at.Sub(from.Origin)
			way := to.Unit()
			cone := min(max((-way.Dot(l.direction)-l.outer)/(l.inner-l.outer), 0), 1)
			offered[i] += l.weight
			ray := bvh.Ray{Origin: from.Origin, Direction: way, Far: max(0.999*to.Len()-l.radius, 0)}
			w.queue(&count, i, ray, l.weight*cone*l.share(from.Origin)*way.Dot(from.Normal))
		}
	}
	return w.arriving(count), offered
}

func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// larger is much quicker than the built-in max, which minds NaN.
func larger(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}
