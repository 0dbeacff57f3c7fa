package preview

import (
	"slices"

	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
)

// This file finds sharp light: from one point of each texel, and then from all over those that one point misjudges.

// traceSharp sets a receiver's sharp light from its own point.
func (s *step) traceSharp(worker, i int) {
	for _, world := range s.receivers[i].worlds() {
		s.traceSharpFrom(worker, i, world, []texel.Sample{{Point: s.receivers[i].points[world], Face: trace.NoFace}})
	}
}

func (s *step) traceSharpFrom(worker, i, world int, points []texel.Sample) {
	tracer := s.tracer(world, worker, &s.receivers[i])
	tracer.Sharp(points, s.light.in(world, i))
	if s.masks != nil {
		s.masks[i][world] = tracer.Shadowmask(points)
	}
}

// traceFootprint sets a receiver's sharp light from all the surface that it stands for, as a bake does.
func (s *step) traceFootprint(worker, i int) {
	r := &s.receivers[i]
	target := &s.Targets[r.target]
	var places [8]place
	var points [len(places)]texel.Sample
	target.footprint(&r.spot, places[:])
	for _, world := range r.worlds() {
		var f surface.Facet
		for k, at := range places {
			if k == 0 || at.triangle != places[k-1].triangle {
				f = target.Poses[world].Facet(target.mesh, at.triangle)
			}
			points[k] = texel.Sample{Point: f.At(at.u, at.v), Face: trace.NoFace}
		}
		s.traceSharpFrom(worker, i, world, points[:])
	}
}

// refine traces the footprints of the texels at the edge of a changed shadow, and of uneven ones whose light changes.
func (s *step) refine(sheets []*sheet) {
	const visible = 0.05 // of a texel's light
	edge := s.findEdges(sheets)
	s.each(func(worker, i int) {
		r := &s.receivers[i]
		uneven := s.Effort.uneven && !r.even && s.light.change(i) > visible*s.converged(r)
		if !r.pinned && !r.inside && (edge[i] || uneven) {
			s.traceFootprint(worker, i)
		}
	})
	traced := planes{slices.Clone(s.light.values), s.groups}
	s.each(func(_, i int) {
		r := &s.receivers[i]
		if page := s.Targets[r.target].page; edge[i] && !r.fresh {
			s.fitEdge(sheets[slices.IndexFunc(sheets, func(on *sheet) bool { return on.Page == page })], traced, i)
		}
	})
}

// fitEdge corrects the old light of a texel at a shadow's edge. The bake took other points there, and has stitched
// it, so taking that light away would leave the old shadow's outline. What is left should be as it is round about.
func (s *step) fitEdge(on *sheet, traced planes, i int) {
	r := &s.receivers[i]
	total := func(world, k int) (sum float32) {
		for _, light := range traced.in(world, k) {
			sum += light.Luminance()
		}
		return sum
	}
	rest := func(k int) float32 { return on.Base.Pix[s.receivers[k].index].Luminance() - total(before, k) }
	rests, brightest := make([]float32, 0, 9), i
	var was, change float32
	for step := range 9 {
		k := int(on.source(int(r.index) + (step/3-1)*on.Shown.Width + step%3 - 1))
		if k < 0 || s.receivers[k].inside || s.receivers[k].fresh ||
			s.receivers[k].points[before].Origin.Sub(r.points[before].Origin).Len() > 2*r.size {
			continue
		}
		rests = append(rests, rest(k))
		was, change = was+total(before, k), change+abs(total(after, k)-total(before, k))
		if total(before, k) > total(before, brightest) {
			brightest = k
		}
	}
	if most := total(before, brightest); most > 0 && len(rests) > 2 {
		slices.Sort(rests)
		missed := min(max((rest(i)-rests[len(rests)/2])/most, -0.5), 0.5) * min(change/was, 1)
		for g, light := range traced.in(before, brightest) {
			s.light.in(before, i)[g] = s.light.in(before, i)[g].AddScaled(light, missed)
		}
	}
}

// findEdges returns which receivers lie at the edge of a shadow that the edit has changed.
func (s *step) findEdges(sheets []*sheet) []bool {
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
	return edge
}
