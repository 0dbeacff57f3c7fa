package atlas

import (
	"slices"

	"kiln/internal/base/pool"
	"kiln/internal/base/unionfind"
	"kiln/scene"
)

// Chart is a flattened piece of a mesh, before it has a place. A Design says what becomes of it.
type Chart struct {
	Triangles []int32
	// UV has each triangle's corners, from 0 to Texels along each axis, or from 0 to 1 along one that is collapsed.
	UV     [][3]scene.Vec2
	Texels [2]int     // from the first texel's centre to the last's
	Size   [2]float32 // in texels, before it was fitted to whole ones
	Area   float32

	Host     int32 // the chart whose texels it shares, or itself
	Reversed bool  // whether it runs against its host

	// Details are the strips under a texel wide that it took in across a crease, each flattened by itself.
	Details  []Chart
	DetailOf []int32 // for each triangle, or −1; nil if there are none
	Length   float32 // of a detail: half its perimeter

	Shell   int32 // the connected part of the mesh that it is in
	Closure Closure
}

// Closure says whether a shell encloses a volume.
type Closure uint8

// The kinds of shell.
const (
	Open Closure = iota
	Solid
	InsideOut
)

// A smaller detail, in square texels, is never worth texels of its own.
const minDetailArea = 1.0 / 128

// flatten describes charts that have not yet shared their texels.
func flatten(t *pool.Task, s *surface, p *parts, charts []chart, uv []triangle) []Chart {
	flat, scratch := make([]Chart, len(charts)), make([]triangle, len(uv))
	eachChart(t, charts, func(t *pool.Task, i int) {
		c, shell := &charts[i], p.shellOf[charts[i].triangles[0]]
		flat[i] = c.export(uv)
		flat[i].Host, flat[i].Shell, flat[i].Closure = int32(i), shell, p.closures[shell]
		flat[i].findDetails(t, s, p, scratch)
	})
	return flat
}

func (c *chart) export(uv []triangle) Chart {
	flat := Chart{
		Triangles: c.triangles, UV: make([][3]scene.Vec2, len(c.triangles)), Texels: [2]int{c.w, c.h},
		Size: [2]float32{float32(c.size.x), float32(c.size.y)}, Area: float32(c.area),
	}
	for i, t := range c.triangles {
		flat.UV[i] = [3]scene.Vec2{narrow(uv[t][0]), narrow(uv[t][1]), narrow(uv[t][2])}
	}
	return flat
}

func (c *Chart) findDetails(task *pool.Task, s *surface, p *parts, uv []triangle) {
	first := p.facet(c.Triangles[0]).region
	if !slices.ContainsFunc(c.Triangles, func(t int32) bool { return p.facet(t).region != first }) {
		return
	}
	c.DetailOf = filled[int32](len(c.Triangles), none)
	var details []chart
	var outlines [][]segment
	index := map[int32]int32{}
	unfit := vec2{float64(c.Size[0]) / float64(max(c.Texels[0], 1)), float64(c.Size[1]) / float64(max(c.Texels[1], 1))}
	for i, t := range c.Triangles {
		id, r := p.facet(t).region, p.regionOf(t)
		if id == first || !r.narrow || r.area < minDetailArea {
			continue
		}
		d, known := index[id]
		if !known {
			d = int32(len(details))
			index[id], details, outlines = d, append(details, chart{}), append(outlines, nil)
		}
		c.DetailOf[i], details[d].triangles = d, append(details[d].triangles, t)
		plane := frameFacing(r.normal)
		for k, at := range widen(c.UV[i]) {
			uv[t][k] = at.times(unfit)
			if r.steepest >= gentleSlope {
				uv[t][k] = plane.project(s.at(3*t + int32(k)))
			}
		}
		for k := range 3 {
			outlines[d] = append(outlines[d], segment{from: uv[t][k], to: uv[t][(k+1)%3]})
		}
	}
	if details == nil {
		return
	}
	c.Details = make([]Chart, len(details))
	eachChart(task, details, func(_ *pool.Task, d int) {
		details[d].fit(s, uv, outlines[d])
		r := p.regionOf(details[d].triangles[0])
		c.Details[d] = details[d].export(uv)
		c.Details[d].Length = float32(mul(r.perimeter, details[d].area) / mul(2, r.area))
	})
}

// shells returns the connected part that each triangle is in, and the closure of each part.
func (s *surface) shells() (shellOf []int32, closures []Closure) {
	joined := unionfind.New(len(s.area))
	for e, twin := range s.twin {
		for _, other := range [3]int32{twin, s.tees[e][0], s.tees[e][1]} {
			if other != none {
				joined.Join(int32(e/3), other/3)
			}
		}
	}
	shellOf, count := joined.Number()
	volumes, areas, open := make([]float64, count), make([]float64, count), make([]bool, count)
	for t := range s.triangles() {
		shell := shellOf[t]
		volumes[shell] += mul(s.area[t], s.normal[t].dot(s.at(3*t).sub(s.at(3*joined.Find(t)))))
		areas[shell] += s.area[t]
		open[shell] = open[shell] || slices.Contains(s.twin[3*t:3*t+3], none)
	}
	closures = make([]Closure, count)
	for shell, volume := range volumes {
		switch {
		case open[shell]:
		case volume < -mul(areas[shell], s.epsilon):
			closures[shell] = InsideOut
		default:
			closures[shell] = Solid // or each face has a twin, which is its back already
		}
	}
	return shellOf, closures
}

// Lattice visits the points of a grid with two to a texel that lie on the chart, each with the index of a triangle
// that holds it and the weights of that triangle's second and third corners. It may visit a point twice.
func (c *Chart) Lattice(visit func(x, y, index int, u, v float32)) {
	for i := range c.UV {
		t := widen(c.UV[i])
		ab, ac, twice := t[1].sub(t[0]), t[2].sub(t[0]), mul(2, t.area())
		if twice <= 0 {
			continue
		}
		var cells triangle
		for k := range t {
			cells[k] = t[k].scale(2).sub(texelCentre)
		}
		cover(&cells, 0.5, 2*max(c.Texels[0], 1), 2*max(c.Texels[1], 1), func(y, first, last int) {
			for x := first; x <= last; x++ {
				at := c.LatticePoint(x, y)
				p := vec2{float64(at.X), float64(at.Y)}.sub(t[0])
				if u, v := p.cross(ac)/twice, ab.cross(p)/twice; min(u, v, 1-u-v) >= -1e-9 {
					visit(x, y, i, float32(u), float32(v))
				}
			}
		})
	}
}

// LatticePoint returns where a point of the lattice lies. That is a little off the middle of its cell, where walls and
// edges are often built. The outermost lie by the chart's edges, since a wall may cut a thin strip off there.
func (c *Chart) LatticePoint(x, y int) scene.Vec2 {
	const start, rim = 0.47, 0.06
	along := func(i, texels int) float32 {
		switch {
		case texels > 0 && i == 0:
			return rim
		case texels > 0 && i == 2*texels-1:
			return float32(texels) - 0.9*rim
		}
		return (float32(i) + start) / 2
	}
	return scene.Vec2{X: along(x, c.Texels[0]), Y: along(y, c.Texels[1])}
}

// TexelsAt returns how many texels a stretch of one axis takes at a level, from the first centre to the last. It is
// zero if that is collapsed. Whole levels keep the grids of neighbouring pieces nested, so that they stitch cleanly.
func (c *Chart) TexelsAt(axis int, span float64, level int8) int {
	if c.Texels[axis] == 0 {
		return wholeTexels(atLevel(mul(span, float64(c.Size[axis])), level), 1)
	}
	return floor(atLevel(span, level) + 0.4)
}
