package adapt

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// This file turns the pilot's signals into loss: how wrong a stretch of surface would look, times its area.

const (
	levels        = atlas.MaxLevel - atlas.MinLevel + 1
	sampledLevels = 1 - atlas.MinLevel // those that the lattice is fine enough to judge
)

// blur is the loss from interpolating between texels, by axis and level.
type blur [2][sampledLevels]float32

// unseen is the loss, in each square texel, from light that the pilot knows nothing of. So a flat chart shrinks only
// when its texels are wanted elsewhere.
var unseen = [sampledLevels]float32{0.004, 0.0008, 0}

// cellsInTile is how many of a lattice's are worth a task.
const cellsInTile = 4096

// The pilot sees only some of what coarser texels would lose, so their loss counts this many times.
const caution = 3

// lossOf returns that of an error in stops. Large errors are the ones that show, but small ones count too.
func lossOf(stops float32) float32 {
	stops = min(stops, 2.5)
	return stops * (stops + 0.1)
}

// sideLoss is what the pilot found on one side of a chart.
type sideLoss struct {
	*grid
	chart    int32
	back     bool
	samples  []sample // these three are for the cells' samples, from first
	blur     []blur
	joined   [][2]link
	barriers []barrier
	whole    region // the sum of those, if it is not cut
	grids    [2]alignment
	details  []float32 // the loss of leaving each attached
	mismatch float32   // the loss of sharing its host's texels
}

// link says what lies between a sample and the next along an axis.
type link uint8

const (
	parted    link = iota // a barrier, or the chart's edge
	partition             // a barrier that is tall and long
	buried                // one of the two is hidden
	open
)

// barrier is a wall between two samples that can both be seen.
type barrier struct {
	ends  [2]int32      // the samples, from the chart's first
	faces [2]scene.Vec2 // where each one's ray meets the wall
	lines [2]atlas.Line // of those two faces, positive on the second sample's side
	axis  int
	// It leaks while its thickness is less than the reach of bilinear filtering across it.
	thickness, reach float32
	loss             float32
	partition        bool
}

// leak returns the barrier's loss at a level, if one piece has both its sides.
func (b *barrier) leak(level int) float32 {
	scale := float32(int(1)<<(level-atlas.MinLevel)) / (1 << -atlas.MinLevel)
	return b.loss / scale * max(1-b.thickness*scale/b.reach, 0)
}

// observe returns the losses of an object's sides, in the order of a design's.
func (p *pilot) observe(t *pool.Task, o *Object, l *lattice, backs []bool) (sides []sideLoss) {
	front := view{Object: o, lattice: l, world: p.World, faces: o.Instance.FaceIndices()}
	views, wanted := [2]view{front, front}, [2][]int32{}
	views[1].back = true
	sides, wanted[0] = make([]sideLoss, 0, len(l.grids)), make([]int32, 0, len(l.samples))
	for i := range l.grids {
		g := &l.grids[i]
		for side := 0; side == 0 || side == 1 && backs != nil && backs[i]; side++ {
			sides = append(sides, sideLoss{
				grid: g, chart: int32(i), back: side == 1, samples: l.samples[g.first:g.end],
			})
			for s := g.first; s < g.last(); s++ {
				wanted[side] = append(wanted[side], s)
			}
		}
	}
	for side, samples := range wanted {
		if len(samples) > 0 {
			views[side].signals = make([]signal, len(l.samples))
			p.render(t, &views[side], samples)
		}
	}
	eachSide(t, sides, func(t *pool.Task, s *sideLoss) {
		v := &views[s.side()]
		s.findBarriers(p.workerFor(t, v), v)
		s.findBlur(t, v)
		if t.Err() != nil {
			return
		}
		w := p.workerFor(t, v)
		s.alignSeams(w, v, p)
		s.findDetails(v)
		if s.Host != s.chart && (!s.back || backs[s.Host]) {
			s.findMismatch(w, v)
		}
		for i := range s.samples {
			s.whole.addSample(&s.samples[i], &s.blur[i])
		}
		for i := range s.barriers {
			s.whole.addBarrier(&s.barriers[i])
		}
	})
	return sides
}

// eachSide visits sides in parallel.
func eachSide(t *pool.Task, sides []sideLoss, visit func(*pool.Task, *sideLoss)) {
	size := func(i int) int { return 8 + len(sides[i].samples) }
	t.ForSized(len(sides), cellsInTile, size, func(t *pool.Task, i int) { visit(t, &sides[i]) })
}

// eachLines visits the side's lines of cells along an axis, some at a time, and in parallel if they are many.
func (s *sideLoss) eachLines(t *pool.Task, axis int, visit func(from, to int32)) {
	if len(s.cells) <= cellsInTile {
		visit(0, s.size[1-axis])
		return
	}
	t.For(int(s.size[1-axis]), cellsInTile/int(s.size[axis]), func(_ *pool.Task, from, to int) {
		visit(int32(from), int32(to))
	})
}

// findBlur plays out, for each level and axis, what texels would make of the samples.
func (s *sideLoss) findBlur(t *pool.Task, v *view) {
	s.blur = make([]blur, len(s.samples))
	for axis := range 2 {
		s.eachLines(t, axis, func(from, to int32) { s.blurLines(v, axis, from, to) })
	}
}

func (s *sideLoss) blurLines(v *view, axis int, from, to int32) {
	r := run{samples: make([]int32, 0, s.size[axis]), places: make([]float32, 0, s.size[axis])}
	for level := range sampledLevels {
		r.texels[level] = float32(s.TexelsAt(axis, float64(s.size[axis]/2), int8(level+atlas.MinLevel)))
	}
	for line := from; line < to; line++ {
		for along := range s.size[axis] {
			at := s.at(axis, along, line)
			if at < 0 || v.signals[at].hidden {
				continue
			}
			if sample := &v.samples[at]; !s.mostlyWide || s.detailOf(sample) < 0 {
				place := s.place(sample)
				r.samples = append(r.samples, at)
				r.places = append(r.places, [2]float32{place.X, place.Y}[axis]/float32(s.size[axis]/2))
			}
			if s.joined[at-s.first][axis] == partition {
				s.addBlur(v, axis, &r)
			}
		}
		s.addBlur(v, axis, &r)
	}
}

// run is samples in a line, with no partition between them.
type run struct {
	samples []int32
	places  []float32 // from 0 to 1 along the chart
	texels  [sampledLevels]float32
	means   []shade
	counts  []float32
}

// addBlur sets the loss of a run's samples, and empties it.
func (s *sideLoss) addBlur(v *view, axis int, r *run) {
	if len(r.samples) == 0 {
		return
	}
	for level, texels := range r.texels {
		first := int(r.places[0]*texels + 0.5)
		count := int(r.places[len(r.places)-1]*texels+0.5) - first + 1
		r.means = append(r.means[:0], make([]shade, count)...)
		r.counts = append(r.counts[:0], make([]float32, count)...)
		for i, at := range r.samples {
			texel := int(r.places[i]*texels+0.5) - first
			r.means[texel].addScaled(&v.signals[at].shade, 1)
			r.counts[texel]++
		}
		for i, at := range r.samples {
			own, x := &v.signals[at], larger(r.places[i]*texels-float32(first), 0)
			var read shade
			var total float32
			for k, share := range [2]float32{1 - (x - float32(int(x))), x - float32(int(x))} {
				if texel := int(x) + k; texel < count && r.counts[texel] > 0 {
					read.addScaled(&r.means[texel], share/r.counts[texel])
					total += share
				}
			}
			var shown shade
			shown.addScaled(&read, 1/total)
			stops, prior := own.contrast(&shown), float32(1)
			if own.overVoid {
				prior = outsideShare
			}
			if len(r.samples) == 2 { // what lies between them is not known
				stops = larger(stops, own.contrast(&v.signals[r.samples[1-i]].shade)/4)
			}
			s.blur[at-s.first][axis][level] = s.weight * (own.prominence*lossOf(stops) + prior*unseen[level])
			if level < sampledLevels-1 {
				s.blur[at-s.first][axis][level] *= caution
			}
		}
	}
	r.samples, r.places = r.samples[:0], r.places[:0]
}

// findDetails compares each detail with the surface around it, whose texels it reads.
func (s *sideLoss) findDetails(v *view) {
	first := s.end
	for d, end := range s.detailEnds {
		var loss float32
		for at := first; at < end; at++ {
			if own := &v.signals[at]; !own.hidden {
				loss += own.prominence * lossOf(s.contrastAround(v, at, int32(d)))
			}
		}
		detail := &s.Details[d]
		s.details = append(s.details, loss/float32(end-first)*prominence(detail.Area, detail.Length))
		first = end
	}
}

// contrastAround returns the least contrast between a detail's sample and its neighbours, since a shadow's edge may
// run between those.
func (s *sideLoss) contrastAround(v *view, at, detail int32) float32 {
	own, least, found := &v.samples[at], float32(0), false
	for y := max(own.y-1, 0); y <= min(own.y+1, s.size[1]-1); y++ {
		for x := max(own.x-1, 0); x <= min(own.x+1, s.size[0]-1); x++ {
			other := s.at(0, x, y)
			if other < 0 || v.signals[other].hidden {
				continue
			}
			if on := s.detailOf(&v.samples[other]); on == detail || on >= 0 && s.mostlyWide {
				continue
			}
			if contrast := v.signals[at].contrast(&v.signals[other].shade); !found || contrast < least {
				least, found = contrast, true
			}
		}
	}
	return least
}

// findMismatch compares a chart with the host whose texels it would share.
func (s *sideLoss) findMismatch(w *worker, v *view) {
	host := &v.grids[s.Host]
	for i := range s.samples {
		x := s.samples[i].x
		if s.Reversed {
			x = s.size[0] - 1 - x
		}
		at, other := s.first+int32(i), max(host.at(0, x, 0), host.at(0, x, 1), host.first)
		own, theirs := &v.signals[at], &v.signals[other]
		if own.hidden && theirs.hidden {
			continue
		}
		loss := max(own.prominence, theirs.prominence) * lossOf(own.contrast(&theirs.shade))
		if a, b := v.point(at), v.point(other); own.near && !own.hidden && !theirs.hidden && i%4 == 0 &&
			w.isPartition(&a, &b, w.ClosestOpaqueHit(texel.Sightline(&a, &b, v.TexelSize))) {
			loss = 4 * partitionLoss
		}
		s.mismatch += s.weight * loss
	}
}

// The light on the two sides of a partition may differ in ways that the pilot cannot see, and a leak shows more than
// anything else.
const partitionLoss = 40

// isPartition reports whether a face that stands between two points is part of something tall and long.
func (w *worker) isPartition(a, b *surface.Point, hit bvh.Hit) bool {
	const height, length, bend = 0.3, 0.3, 0.15 // metres
	if hit.Triangle < 0 {
		return false
	}
	wall := w.Face(hit.Triangle).Normal
	along := wall.Cross(a.GeometricNormal).Unit()
	up := along.Cross(wall)
	var rays [3]bvh.Ray
	var hits [3]bvh.Hit
	for i, step := range [3]float32{0, length, -length} {
		shift := up.Scale(height).AddScaled(along, step)
		rays[i] = surface.Segment(a.Origin.Add(shift), b.Origin.Add(shift))
		if i > 0 { // the wall may curve away
			longer := bend / abs(rays[i].Direction.Dot(wall))
			rays[i].Origin, rays[i].Far = rays[i].Origin.AddScaled(rays[i].Direction, -longer), 1+2*longer
		}
	}
	w.ClosestOpaque(rays[:], hits[:])
	return hits[0].Triangle >= 0 && (hits[1].Triangle >= 0 || hits[2].Triangle >= 0)
}
