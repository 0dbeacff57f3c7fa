package atlas

import (
	"math"
	"slices"

	"kiln/internal/base/pool"
	"kiln/scene"
)

// Refine lays a mesh out as a design says, from the charts of its plain layout. It returns nil if that would be larger
// than MaxSize, or if it is cancelled.
func Refine(task *pool.Task, mesh *scene.Mesh, plain *Layout, d *Design, o Options) *Layout {
	r := &refiner{mesh: mesh, flat: plain.Flat, doubleSided: d.DoubleSided}
	r.cutAll(task, d.Sides)
	if r.emitAll(task); task.Err() != nil {
		return nil
	}
	charts, sizes := r.charts()
	if slices.ContainsFunc(charts, func(c chart) bool { return max(c.w, c.h) >= o.MaxSize }) {
		return nil
	}
	a := newArranger(task, charts, r.uv, newSpacing(o.Padding, o.MipLevel))
	if a == nil {
		return nil
	}
	arranged := a.best(task, o.MaxSize)
	if max(arranged.w, arranged.h) > o.MaxSize {
		return nil
	}
	l := assemble(task, charts, r.uv, a.poses, arranged)
	l.Density, l.Shrunk, l.Replaced, l.TexelSizes = plain.FlatDensity, plain.Shrunk, plain.Replaced, sizes
	if plain.Authored {
		l.Replaced = "its second UV set has no room for the backs that can be seen, or runs under a thin wall"
	}
	if len(r.sources) > len(mesh.Triangles) {
		l.Sources, l.Roots, l.Cuts = r.sources, r.roots, r.cuts
	}
	mapped := l.UV[charts[0].triangles[0]][0]
	for _, t := range r.unmapped {
		l.UV[t] = [3]scene.Vec2{mapped, mapped, mapped}
		l.Spread[t] = l.UV[t]
	}
	return l
}

type refiner struct {
	mesh        *scene.Mesh
	flat        []Chart
	doubleSided []bool
	pieces      []piece
	parts       [2][]part // by side and source triangle
	junctions   [2]junctions

	// The new triangles.
	uv       []triangle
	sources  []scene.SourceTriangle
	unmapped []int32
	roots    [2][]int32
	cuts     []Cut
}

// piece is a part of a chart that has its own texels, unless it is a guest.
type piece struct {
	chart
	of    *Chart
	side  *Side
	level [2]int8
	grids [2]Grid
	whole bool // whether it is all of its side, but for detached details
}

// part is what becomes of one side of a source triangle.
type part struct {
	uv    *[3]scene.Vec2
	piece int32
	split *clipped // nil if it is all in that piece
}

// has reports whether a triangle has a side.
func (r *refiner) has(side *Side, t int32) bool {
	return !side.Back || r.doubleSided[r.mesh.PartOf(int(t))]
}

// cutAll cuts the sides into pieces.
func (r *refiner) cutAll(task *pool.Task, sides []Side) {
	firsts, count := make([]int32, len(sides)), 0
	for i := range sides {
		firsts[i], count = int32(count), count+len(sides[i].Levels)+len(sides[i].Detached)
		if index := sides[i].Index(); r.parts[index] == nil {
			r.parts[index], r.junctions[index] = make([]part, len(r.mesh.Triangles)), junctions{}
			r.roots[index] = filled[int32](len(r.mesh.Triangles), NoTriangle)
		}
	}
	r.pieces = make([]piece, count)
	size := func(i int) int { return 1 + len(r.flat[sides[i].Chart].Triangles) }
	task.ForSized(len(sides), 1024, size, func(_ *pool.Task, i int) { r.cut(&sides[i], firsts[i]) })
	// A point moves to one that is known, so the order matters.
	for i := range sides {
		if len(sides[i].Cuts) == 0 {
			continue
		}
		index := sides[i].Index()
		for _, t := range r.flat[sides[i].Chart].Triangles {
			if split := r.parts[index][t].split; split != nil {
				r.junctions[index].add(r.mesh, t, split.fragments)
			}
		}
	}
}

// cut makes a side's pieces, from the first on.
func (r *refiner) cut(side *Side, first int32) {
	c, parts, next := &r.flat[side.Chart], r.parts[side.Index()], first
	for _, level := range side.Levels {
		r.pieces[next] = piece{of: c, side: side, level: level, grids: side.Grids, whole: len(side.Cuts) == 0}
		next++
	}
	for _, d := range side.Detached {
		detail := &c.Details[d]
		for i, t := range detail.Triangles {
			if r.has(side, t) {
				parts[t] = part{uv: &detail.UV[i], piece: next}
			}
		}
		r.pieces[next] = piece{of: detail, side: side}
		next++
	}
	for i, t := range c.Triangles {
		if parts[t].uv != nil || !r.has(side, t) {
			continue
		}
		parts[t] = part{uv: &c.UV[i], piece: first}
		if len(side.Cuts) == 0 {
			continue
		}
		split := &clipped{}
		split.clip(side.Cuts, 0, &c.UV[i], triangleCorners)
		for k := range split.fragments {
			split.fragments[k].piece += first
		}
		parts[t].piece = split.fragments[0].piece
		if len(split.fragments) > 1 {
			parts[t].split = split
		}
	}
}

// charts fits the pieces to texels, and stacks guests on their hosts. It also returns the TexelSizes.
func (r *refiner) charts() (charts []chart, sizes []scene.Vec2) {
	type sideID struct {
		chart int32
		back  bool
	}
	hosts := map[sideID]int{}
	var stacks [][]*chart
	var levels [][2]int8
	for _, guests := range [2]bool{false, true} {
		for i := range r.pieces {
			p := &r.pieces[i]
			guest := p.whole && !p.side.Alone && p.of.Host != p.side.Chart
			if guest != guests || len(p.triangles) == 0 {
				continue
			}
			host, shares := hosts[sideID{p.of.Host, p.side.Back}]
			if shares && guests {
				if shared := r.fit(p, levels[host], stacks[host][0]); shared.X > 0 {
					stacks[host] = append(stacks[host], &p.chart)
					continue
				}
			}
			sizes = append(sizes, r.fit(p, p.level, nil))
			if p.whole && p.h == 0 && !guests {
				hosts[sideID{p.side.Chart, p.side.Back}] = len(stacks)
			}
			stacks, levels = append(stacks, []*chart{&p.chart}), append(levels, p.level)
		}
	}
	charts = make([]chart, len(stacks))
	for i, s := range stacks {
		charts[i] = stack(s, r.uv)
	}
	return charts, sizes
}

// fit takes a piece from its chart's coordinates to its own, and returns the size of its texels. A piece keeps
// to the chart's grid, so the two sides of a cut have texels in the same places. If it is to share a host's texels
// and cannot, fit changes nothing and returns zero.
func (r *refiner) fit(p *piece, level [2]int8, host *chart) (texelSize scene.Vec2) {
	bounds := emptyBox()
	for _, t := range p.triangles {
		bounds = bounds.with(r.uv[t][0]).with(r.uv[t][1]).with(r.uv[t][2])
	}
	if p.whole && p.of.Texels[0] > 0 {
		bounds.lo.x, bounds.hi.x = 0, float64(p.of.Texels[0])
	}
	x := p.of.fitAxis(0, bounds.lo.x, bounds.hi.x, level[0], p.grids[0])
	y := p.of.fitAxis(1, bounds.lo.y, bounds.hi.y, level[1], p.grids[1])
	if host != nil && (x.texels != host.w || y.texels != 0) {
		return texelSize
	}
	p.w, p.h, p.size = x.texels, y.texels, vec2{float64(p.of.Size[0]), float64(p.of.Size[1])}
	p.remap(r.uv, vec2{x.scale, y.scale}, vec2{x.offset, y.offset})
	far := vec2{float64(max(p.w, 1)), float64(max(p.h, 1))}
	if p.side.Back { // mirrored, so that its triangles turn as all others do
		p.remap(r.uv, vec2{-1, 1}, vec2{x: far.x})
	}
	if host != nil && p.of.Reversed {
		p.remap(r.uv, vec2{-1, -1}, far)
	}
	// Along a collapsed axis a texel is as large as along the other, and the surface fills only part of it.
	switch {
	case p.w+p.h == 0:
		x.texelSize, y.texelSize = max(x.texelSize, 1), max(y.texelSize, 1)
	case p.w == 0:
		x.texelSize = max(x.texelSize, min(y.texelSize, 1))
	case p.h == 0:
		y.texelSize = max(y.texelSize, min(x.texelSize, 1))
	}
	return narrow(vec2{max(x.texelSize, y.texelSize), min(x.texelSize, y.texelSize)})
}

type axisFit struct {
	texels                   int
	scale, offset, texelSize float64
}

func (c *Chart) fitAxis(axis int, low, high float64, level int8, grid Grid) axisFit {
	from, span, unit := low, max(high-low, 1e-6), float64(c.Size[axis])
	if c.Texels[axis] > 0 {
		from, unit = math.Floor(low+onLine), 1
		span = max(math.Ceil(high-onLine)-from, 1)
	}
	f := axisFit{texels: c.TexelsAt(axis, span, level)}
	f.scale = float64(max(f.texels, 1)) / span
	f.offset, f.texelSize = -mul(from, f.scale), unit/f.scale
	if grid.Scale > 0 && f.texels > 0 {
		f.scale, f.offset = atLevel(float64(grid.Scale), level), atLevel(float64(grid.Offset), level)
	}
	if f.texels > 0 { // rows that it does not reach are left out
		f.offset -= math.Floor(mul(low+onLine, f.scale) + f.offset)
		f.texels = max(int(math.Ceil(mul(high-onLine, f.scale)+f.offset)), 1)
	}
	return f
}
