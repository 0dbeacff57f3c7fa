package adapt

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// A wall that is thicker than this many samples parts the texels of the lowest level.
const thickestWall = 6 << -atlas.MinLevel

// Bounced light is taken to differ by this many stops between the two sides of any wall.
const wallStops = 0.5

// findBarriers looks along the chart's rows and columns for walls that have surface in sight on both sides.
func (s *sideLoss) findBarriers(w *worker, v *view) {
	s.joined = make([][2]link, len(s.samples))
	var pairs [surface.Batch][2]int32
	for axis := range 2 {
		count := 0
		flush := func() {
			w.ClosestOpaque(w.rays[:count], w.hits[:count])
			for i, hit := range w.hits[:count] {
				if hit.Triangle >= 0 {
					s.addBarrier(w, v, axis, pairs[i], w.rays[i], hit)
				}
			}
			count = 0
		}
		var from, to surface.Point
		last := int32(-1)
		s.eachPair(v, axis, func(a, b int32) {
			if from = to; a != last {
				from = v.point(a)
			}
			to, last = v.point(b), b
			w.rays[count], pairs[count] = texel.Sightline(&from, &to, v.TexelSize/2), [2]int32{a, b}
			count++
			if count == surface.Batch {
				flush()
			}
		})
		flush()
	}
}

// eachPair links the samples along an axis, and visits those in sight that follow each other and may be parted.
func (s *sideLoss) eachPair(v *view, axis int, visit func(a, b int32)) {
	for line := range s.size[1-axis] {
		before, seen, seenAt := int32(-1), int32(-1), int32(0)
		for along := range s.size[axis] {
			at := s.at(axis, along, line)
			if at >= 0 && before >= 0 {
				s.joined[before-s.first][axis] = buried
			}
			before = at
			if at < 0 || v.signals[at].hidden {
				continue
			}
			next := seen >= 0 && seenAt == along-1
			if next {
				s.joined[seen-s.first][axis] = open
			}
			if seen >= 0 && along-seenAt <= thickestWall && (v.signals[at].near || v.signals[seen].near) &&
				!v.signals[at].covered && !v.signals[seen].covered {
				visit(seen, at)
			}
			seen, seenAt = at, along
		}
	}
}

func (s *sideLoss) addBarrier(w *worker, v *view, axis int, ends [2]int32, ray bvh.Ray, hit bvh.Hit) {
	if f := w.Face(hit.Triangle); f.Instance == v.Instance && int(f.Triangle) < len(v.chartOf) &&
		v.chartOf[f.Triangle] == s.chart {
		return // a ridge of the chart itself
	}
	b := barrier{ends: [2]int32{ends[0] - s.first, ends[1] - s.first}, axis: axis}
	if !s.measure(w, v, &b, ray, hit, scene.Vec2{}) {
		return
	}
	first, second := &v.signals[ends[0]], &v.signals[ends[1]]
	stops := max(first.contrast(&second.shade), wallStops*first.bounced*second.bounced)
	b.loss, s.joined[b.ends[0]][axis] = 2*s.weight*min(first.prominence, second.prominence)*lossOf(stops), parted
	if a, z := v.point(ends[0]), v.point(ends[1]); w.isPartition(&a, &z, hit) {
		b.loss, b.partition, s.joined[b.ends[0]][axis] = 2*s.weight*partitionLoss, true, partition
	}
	s.barriers = append(s.barriers, b)
	if !b.partition || b.leak(0) == 0 {
		return
	}
	// A curved wall has faces that fall between two rows of samples.
	for _, aside := range [2]float32{-1.0 / 6, 1.0 / 6} {
		beside, other, offset := ray, b, [2]scene.Vec2{{Y: aside}, {X: aside}}[axis]
		beside.Origin = ray.Origin.AddScaled(v.tangent(s.grid, ends[0], 1-axis), aside)
		next := w.ClosestOpaqueHit(beside)
		if next.Triangle >= 0 && abs(w.Face(next.Triangle).Normal.Dot(w.Face(hit.Triangle).Normal)) < 0.9999 &&
			s.measure(w, v, &other, beside, next, offset) {
			s.barriers = append(s.barriers, other)
		}
	}
}

// measure finds where a barrier's faces lie, from a ray that is some way beside its samples, and reports success.
func (s *sideLoss) measure(w *worker, v *view, b *barrier, ray bvh.Ray, hit bvh.Hit, offset scene.Vec2) bool {
	reverse := w.ClosestOpaqueHit(surface.Segment(ray.Origin.Add(ray.Direction), ray.Origin))
	if reverse.Triangle < 0 {
		return false
	}
	from := s.place(&s.samples[b.ends[0]])
	way := s.place(&s.samples[b.ends[1]]).Sub(from)
	for i, at := range [2]bvh.Hit{hit, reverse} {
		b.faces[i] = from.Add(offset).Add(way.Scale([2]float32{at.Distance, 1 - at.Distance}[i]))
		normal := v.inChart(s.grid, &s.samples[b.ends[i]], w.Face(at.Triangle).Normal)
		if dot(normal, way) < 0 {
			normal = normal.Scale(-1)
		}
		b.lines[i] = atlas.Line{A: normal.X, B: normal.Y, C: -dot(normal, b.faces[i])}
	}
	b.thickness, b.reach = max(b.lines[0].At(b.faces[1]), 0), 2*(abs(b.lines[0].A)+abs(b.lines[0].B))
	return b.reach > 0 && abs(b.lines[1].A)+abs(b.lines[1].B) > 0 // a face that lies flat with the chart gives NaN
}

// inChart returns the unit normal, in a chart, of the line along which a plane meets the triangle of a sample.
func (v *view) inChart(g *grid, s *sample, plane scene.Vec3) scene.Vec2 {
	p, c := &v.world.Triangles[v.faces[s.triangle]], &g.UV[s.index]
	ab, ac, first, second := c[1].Sub(c[0]), c[2].Sub(c[0]), plane.Dot(p[1].Sub(p[0])), plane.Dot(p[2].Sub(p[0]))
	gradient := scene.Vec2{X: first*ac.Y - second*ab.Y, Y: second*ab.X - first*ac.X}
	return gradient.Scale(1 / gradient.Len())
}

func dot(a, b scene.Vec2) float32 { return a.X*b.X + a.Y*b.Y }
