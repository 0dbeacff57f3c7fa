package atlas

import (
	"errors"
	"fmt"
	"math"

	"kiln/internal/base/pool"
	"kiln/scene"
)

// Unwrap lays a mesh out in a rectangle of at most MaxSize a side. It fails only if it is cancelled,
// or under UV2Keep when the mesh has no valid layout of its own.
func Unwrap(t *pool.Task, mesh *scene.Mesh, o Options) (*Layout, error) {
	if o.UV2 == scene.UV2Keep && mesh.UV1 == nil {
		return nil, errors.New("it has no second UV set to keep")
	}
	j := newUnwrapper(mesh, o)
	j.task = t
	s := j.surface(j.ceiling)
	if err := t.Err(); err != nil {
		return nil, err
	}
	if s.total == 0 {
		return blank(len(mesh.Triangles), 1, 1), nil
	}
	var authored *Layout
	fault := ""
	if o.UV2 != scene.UV2Generate && mesh.UV1 != nil {
		authored, fault = j.authored(s)
	}
	switch {
	case o.UV2 == scene.UV2Keep && authored == nil:
		return nil, fmt.Errorf("its second UV set %s, so it is no lightmap layout", fault)
	case o.UV2 == scene.UV2Keep:
		return authored, nil
	}
	l := j.generate(s)
	if j.task.Err() != nil {
		return nil, t.Err()
	}
	if authored != nil {
		authored.Flat, authored.FlatDensity = l.Flat, l.Density // in case its surroundings need cuts
		return authored, nil
	}
	if fault != "" {
		l.Replaced = "its second UV set " + fault
	}
	return l, nil
}

// unwrapper is a mesh and its options, brought into ranges in which the arithmetic is safe.
type unwrapper struct {
	Options
	spacing
	mesh    *scene.Mesh
	stretch vec3    // Scale, in proportion only: it makes the mesh's longest side 1
	size    float64 // that side in texels, at the density asked for
	ceiling float64 // the highest density worth trying

	task *pool.Task
}

func newUnwrapper(mesh *scene.Mesh, o Options) *unwrapper {
	o.MaxSize = min(max(o.MaxSize, 1), 1<<16)
	o.Padding, o.MipLevel = min(max(o.Padding, 0), o.MaxSize), min(max(o.MipLevel, 0), 15)
	for i, s := range o.Scale {
		o.Scale[i] = 1e-100
		if s > 1e-100 {
			o.Scale[i] = min(s, 1e100)
		}
	}
	j := &unwrapper{Options: o, spacing: newSpacing(o.Padding, o.MipLevel), mesh: mesh}
	scale := vec3{o.Scale[0], o.Scale[1], o.Scale[2]}
	size := max(extent(mesh).times(scale).peak(), 1e-150)
	// A mesh far smaller than a texel has the same layout at any size.
	j.stretch, j.size = scale.scale(1/size), max(size, 1e-3)
	j.ceiling = min(1, 1e9/j.size)
	return j
}

// surface returns the mesh at a fraction of the density asked for.
func (j *unwrapper) surface(density float64) *surface {
	size := mul(j.size, density)
	return newSurface(j.task, j.mesh, j.stretch.scale(size), size)
}

// generate unwraps s, which is at the ceiling density, and then at lower ones until it fits.
func (j *unwrapper) generate(s *surface) *Layout {
	density, tooHigh := j.ceiling, j.ceiling
	for tries := 0; ; tries++ {
		l, excess := j.attempt(s, density)
		if l != nil || j.task.Err() != nil {
			if tries > 2 {
				return j.refine(l, density, tooHigh)
			}
			return l
		}
		if mul(j.size, density) < 0.1 {
			return j.oneTexel(s, density)
		}
		// Padding does not shrink with the charts, so later steps are bolder.
		tooHigh = density
		density /= mul(excess, [...]float64{1.0005, 1.02, 1.1, 1.3, 2}[min(tries, 4)])
		s = j.surface(density)
	}
}

// refine wins back some of what a bold step down in density lost.
func (j *unwrapper) refine(best *Layout, fits, tooHigh float64) *Layout {
	for tries := 0; tries < 2 && tooHigh > mul(fits, 1.15); tries++ {
		density := math.Sqrt(mul(fits, tooHigh))
		if l, _ := j.attempt(j.surface(density), density); l != nil {
			best, fits = l, density
		} else {
			tooHigh = density
		}
	}
	return best
}

// attempt returns the layout of s, or else by about what factor it is too wide.
func (j *unwrapper) attempt(s *surface, density float64) (l *Layout, excess float64) {
	side := max(float64(j.MaxSize-1), 0.5) // from centre to centre
	excess = math.Sqrt(s.total) / side
	if excess > 1.2 {
		return nil, excess
	}
	charts, uv, parts := cutCharts(j.task, s, j.MaxSize)
	if j.task.Err() != nil {
		return nil, 1
	}
	flat := flatten(j.task, s, parts, charts, uv)
	if j.task.Err() != nil {
		return nil, 1
	}
	charts = shareTexels(j.task, s, charts, uv, flat)
	longest := 0
	for i := range charts {
		longest = max(longest, charts[i].w, charts[i].h)
	}
	if longest >= j.MaxSize {
		return nil, float64(longest) / side
	}
	a := newArranger(j.task, charts, uv, j.spacing)
	if a == nil {
		return nil, 1
	}
	excess = math.Sqrt(float64(a.need)) / float64(j.cellsWithin(j.MaxSize)+j.gap)
	if excess > 1.05 && len(charts) > 1 {
		return nil, excess
	}
	r := a.best(j.task, j.MaxSize)
	if long := max(r.w, r.h); long > j.MaxSize {
		return nil, math.Sqrt(float64(long) / side)
	}
	l = assemble(j.task, charts, uv, a.poses, r)
	l.finish(s, charts, density)
	l.Flat, l.FlatDensity = flat, l.Density
	return l, 0
}

// oneTexel is the last resort, for a rectangle too small to hold a texel for each way of facing.
func (j *unwrapper) oneTexel(s *surface, density float64) *Layout {
	charts, uv, _ := cutCharts(nil, s, j.MaxSize)
	all := make([]*chart, len(charts))
	for i := range charts {
		all[i] = &charts[i]
	}
	one := []chart{stack(all, uv)}
	a := newArranger(nil, one, uv, newSpacing(0, 0))
	l := assemble(nil, one, uv, a.poses, a.onBoard(1))
	l.finish(s, one, density)
	l.Shrunk = true
	return l
}

// blank returns a layout in which nothing is mapped yet.
func blank(triangles, w, h int) *Layout {
	centre := scene.Vec2{X: 0.5, Y: 0.5}
	corners := [3]scene.Vec2{centre, centre, centre}
	return &Layout{
		Width: w, Height: h, UV: filled(triangles, corners), Spread: filled(triangles, corners),
		Chart: filled[int32](triangles, none), Owner: filled[int32](w*h, none), Density: 1,
	}
}

// assemble writes arranged charts out as a layout.
func assemble(task *pool.Task, charts []chart, uv []triangle, poses [][]pose, r arrangement) *Layout {
	l := blank(len(uv), r.w, r.h)
	l.Charts = len(charts)
	eachChart(task, charts, func(_ *pool.Task, i int) {
		c, at := &charts[i], r.places[i]
		size, origin := vec2{float64(c.w), float64(c.h)}, vec2{float64(at.x) + 0.5, float64(at.y) + 0.5}
		for _, t := range c.triangles {
			l.Chart[t] = int32(i)
			for k, p := range uv[t] {
				var shipped, spread vec2
				shipped.x, spread.x = collapse(p.x, size.x)
				shipped.y, spread.y = collapse(p.y, size.y)
				l.UV[t][k] = narrow(turned(shipped, size, at.turns).add(origin))
				l.Spread[t][k] = narrow(turned(spread, size, at.turns).add(origin))
			}
			if spread := widen(l.Spread[t]); spread.area() <= 0 {
				l.Chart[t] = none // too thin for float32
			}
		}
		for _, run := range poses[i][at.turns].texels.runs {
			row := l.Owner[(at.y+int(run.y))*r.w+at.x+int(run.x):][:run.n]
			for x := range row {
				row[x] = int32(i)
			}
		}
	})
	return l
}

// finish completes the plain layout of a surface that is at a share of the density asked for.
func (l *Layout) finish(s *surface, charts []chart, density float64) {
	achieved := 0.0
	for i := range charts {
		achieved += charts[i].achieved
	}
	l.Density, l.Shrunk = mul(density, achieved/s.total), density < 1
	l.parkUnsampled(s)
}

// collapse returns where a coordinate of a chart of the given size ships and where it is sampled.
func collapse(x, size float64) (shipped, spread float64) {
	if size == 0 {
		return 0, mul(x-0.5, spreadSpan)
	}
	x = min(max(x, 0), size)
	return x, x
}

func narrow(p vec2) scene.Vec2 { return scene.Vec2{X: float32(p.x), Y: float32(p.y)} }

func widen(corners [3]scene.Vec2) (t triangle) {
	for i, p := range corners {
		t[i] = vec2{float64(p.X), float64(p.Y)}
	}
	return t
}

// parkUnsampled puts each triangle without area on one mapped point: a neighbour's corner if it can.
func (l *Layout) parkUnsampled(s *surface) {
	for t := range s.triangles() {
		if s.area[t] > 0 {
			continue
		}
		host := s.fans[0]
		for c := 3 * t; c < 3*t+3; c++ {
			if fan := s.fan(s.vertex[c]); len(fan) > 0 {
				host = fan[0]
			}
		}
		p := l.UV[host/3][host%3]
		l.UV[t] = [3]scene.Vec2{p, p, p}
		l.Spread[t] = l.UV[t]
	}
}
