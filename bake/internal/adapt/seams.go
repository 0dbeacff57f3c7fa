package adapt

import (
	"math"

	"kiln/bake/bvh"
	"kiln/bake/internal/atlas"
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// Two sides of a seam can agree exactly only if their texels lie in the same places along it. Equal tiles' do. Pieces
// of unequal size, or that lap, have the world's own grid in common, so a chart takes that where light changes along
// such a seam.

// alignment is the grid that a side wants along one axis, and the loss of any other.
type alignment struct {
	atlas.Grid
	loss float32
}

func (a *alignment) lossOf(g atlas.Grid) float32 {
	if abs(a.Scale-g.Scale) < 1e-4 && offGrid(a.Offset-g.Offset) < 2e-3 {
		return 0
	}
	return a.loss
}

func offGrid(x float32) float32 { return abs(x - float32(math.Round(float64(x)))) }

// seamPoint is a sample beside a seam that runs along an axis.
type seamPoint struct {
	sample  int32 // from the chart's first
	aligned bool  // whether the plain layouts' grids are
}

// alignSeams chooses the side's grids, and raises the loss beside the seams that those leave misaligned.
func (s *sideLoss) alignSeams(w *worker, v *view, p *pilot) {
	const prominence = 4 // what stitching cannot close shows as a line
	for axis := range 2 {
		points := s.seamPoints(w, v, p, axis)
		var aligned, misaligned, worst float32
		var at int32
		for _, point := range points {
			loss := prominence * s.blur[point.sample][axis][0]
			if point.aligned {
				aligned += loss
				continue
			}
			misaligned += loss
			if loss > worst {
				worst, at = loss, s.first+point.sample
			}
		}
		anchors := misaligned > aligned && !s.guests && s.Host == s.chart && !v.Layout.Shrunk
		s.grids[axis].loss = abs(misaligned - aligned)
		if anchors {
			s.grids[axis].Grid = p.worldGrid(v, s.grid, at, axis)
		}
		for _, point := range points {
			loss, across := &s.blur[point.sample][axis], &s.blur[point.sample][1-axis]
			if point.aligned == anchors { // stitching will blur the light as the coarsest texels would
				*loss = [sampledLevels]float32{4 * caution * loss[0], 2 * caution * loss[0], loss[0]}
			}
			// The finer side is stitched to the coarser, and that change spreads a texel's width from the seam.
			for level := 0; level < sampledLevels && !point.aligned; level++ {
				loss[level] *= 2 * prominence
				across[level] = max(across[level], loss[level])
			}
		}
	}
}

// seamPoints returns those at which the light changes.
func (s *sideLoss) seamPoints(w *worker, v *view, p *pilot, axis int) (points []seamPoint) {
	const worthLooking = 2e-3
	across := 1 - axis
	for i := 0; i < len(s.samples) && s.Texels[axis] > 0; i++ {
		if s.blur[i][axis][0] < worthLooking+caution*s.weight*unseen[0] {
			continue
		}
		cell := [2]int32{s.samples[i].x, s.samples[i].y}
		for _, way := range [2]int32{-1, 1} {
			if next := cell[across] + way; next >= 0 && next < s.size[across] {
				if other := s.at(across, next, cell[axis]); other >= 0 && !v.signals[other].hidden &&
					v.signals[other].covered == v.signals[s.first+int32(i)].covered {
					continue
				}
			}
			if theirs, step, found := p.beyond(w, v, s.grid, s.first+int32(i), across, float32(way)); found {
				own := s.place(&s.samples[i])
				points = append(points, seamPoint{int32(i), linesUp([2]float32{own.X, own.Y}[axis], theirs, step)})
				break
			}
		}
	}
	return points
}

// linesUp reports whether two grids have their texels in the same places along a seam. One is at own there, and the
// other is at theirs, which changes by step from one texel of the first to the next.
func linesUp(own float32, theirs, step scene.Vec2) bool {
	const slack = 0.005
	if abs(step.Y) > abs(step.X) {
		theirs.X, step.X = theirs.Y, step.Y
	}
	return abs(abs(step.X)-1) < slack && offGrid(theirs.X-0.5-step.X/abs(step.X)*own) < slack
}

// tangent returns the step in the world that one texel along an axis makes at a sample.
func (v *view) tangent(g *grid, sample int32, axis int) scene.Vec3 {
	at := &v.samples[sample]
	p, c := &v.world.Triangles[v.faces[at.triangle]], &g.UV[at.index]
	ab, ac := c[1].Sub(c[0]), c[2].Sub(c[0])
	step := [2]scene.Vec2{{X: ac.Y, Y: -ab.Y}, {X: -ac.X, Y: ab.X}}[axis].Scale(1 / ab.Cross(ac))
	return p[1].Sub(p[0]).Scale(step.X).AddScaled(p[2].Sub(p[0]), step.Y)
}

// beyond looks for a surface that carries on past a sample at a chart's edge. It returns the place on that one's plain
// layout, and how far a texel along the edge takes it.
func (p *pilot) beyond(
	w *worker, v *view, g *grid, sample int32, axis int, way float32,
) (at, step scene.Vec2, found bool) {
	const reach, lap = 0.6, 0.01 // texels, metres
	from := v.point(sample)
	normal := from.GeometricNormal
	origin := from.Origin.AddScaled(v.tangent(g, sample, axis), way*reach).AddScaled(normal, lap)
	hit := w.ClosestOpaqueHit(bvh.Ray{Origin: origin, Direction: normal.Scale(-1), Far: 2 * lap})
	if hit.Triangle < 0 {
		return at, step, false
	}
	f := w.Face(hit.Triangle)
	other := p.plain[f.Instance]
	if other == nil || abs(f.Normal.Dot(normal)) < 0.998 {
		return at, step, false
	}
	mapping := texel.NewMapping(scene.WholeTriangle(0).Weights, other.Layout.UV[f.Triangle])
	corners, along := &v.world.Triangles[hit.Triangle], v.tangent(g, sample, 1-axis)
	ab, ac := corners[1].Sub(corners[0]), corners[2].Sub(corners[0])
	perArea := f.Normal.Scale(1 / ab.Cross(ac).Dot(f.Normal))
	at = mapping.At(hit.U, hit.V)
	return at, mapping.At(hit.U+along.Cross(ac).Dot(perArea), hit.V+ab.Cross(along).Dot(perArea)).Sub(at), true
}

// worldGrid returns the grid whose texels lie at whole multiples of their size from the world's origin.
func (p *pilot) worldGrid(v *view, g *grid, sample int32, axis int) atlas.Grid {
	const period = 1 << -atlas.MinLevel
	at, tangent := &v.samples[sample], v.tangent(g, sample, axis).Wide()
	position := v.world.Position(v.faces[at.triangle], at.u, at.v).Wide().Add(p.Origin)
	c := &g.UV[at.index]
	place := c[0].Scale(1 - at.u - at.v).Add(c[1].Scale(at.u)).Add(c[2].Scale(at.v))
	scale := tangent.Len() * v.Density
	offset := position.Dot(tangent.Normalize())*v.Density - scale*float64([2]float32{place.X, place.Y}[axis])
	return atlas.Grid{Scale: float32(scale), Offset: float32(math.Mod(offset, period))}
}
