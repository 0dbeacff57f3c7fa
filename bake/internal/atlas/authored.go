package atlas

import (
	"fmt"
	"math"

	"kiln/scene"
)

const (
	edgeTolerance = 1e-4 // how far outside 0 to 1 an authored coordinate may stray
	maxGrowth     = 2.0  // how much a side may grow to part an authored layout's charts
	minFill       = 0.08 // the share of its square that an authored layout has to use
	smallLayout   = 1024 // texels; waste does not matter in a rectangle this small
)

// authoredUVs is a mesh's own second UV set.
type authoredUVs struct {
	*surface
	uv   []triangle // by triangle, from 0 to 1
	fill float64    // the sum of their areas
	size vec2       // the rectangle that would give them the surface's density
}

// authored returns the mesh's own layout, or else what is wrong with it.
func (j *unwrapper) authored(s *surface) (l *Layout, fault string) {
	a := &authoredUVs{surface: s, uv: make([]triangle, len(s.area))}
	fault = a.read()
	if fault != "" {
		return nil, fault
	}
	fault = a.checkDensity()
	if fault != "" {
		return nil, fault
	}
	fault = a.checkOverlap()
	if fault != "" {
		return nil, fault
	}
	keep := j.UV2 == scene.UV2Keep
	if !keep && a.fill < minFill && mul(a.size.x, a.size.y) > smallLayout {
		return nil, fmt.Sprintf("uses only %.2g%% of its square", mul(100, a.fill))
	}
	islands := a.islands()
	w, h, apart := j.growApart(a, islands)
	switch {
	case keep:
		a.claim(w, h, j.block, islands, true)
	case !apart:
		return nil, fmt.Sprintf("has charts so close that they share texels, even at %d×%d", w, h)
	case j.Padding < 2 && j.MipLevel == 0 && a.touchesBorder(w, h):
		return nil, "runs to the edge of its square, which needs a padding of 2 or more"
	}
	l = a.layout(w, h, islands)
	l.Density = mul(l.Density, j.ceiling)
	l.Shrunk = j.ceiling < 1 || max(a.size.x, a.size.y) > float64(j.MaxSize)+0.5
	return l, ""
}

// read copies the coordinates and measures them.
func (a *authoredUVs) read() (fault string) {
	var lengths vec2 // of the surface along u and along v, weighted by area in the square
	for t := range a.triangles() {
		for i, v := range a.mesh.Triangles[t] {
			p := vec2{float64(a.mesh.UV1[v].X), float64(a.mesh.UV1[v].Y)}
			a.uv[t][i] = p
			if a.area[t] > 0 && (min(p.x, p.y) < -edgeTolerance || max(p.x, p.y) > 1+edgeTolerance) {
				return fmt.Sprintf("reaches (%.4g, %.4g), outside 0 to 1", p.x, p.y)
			}
		}
		if area := math.Abs(a.uv[t].area()); a.area[t] > 0 && area > 0 {
			du, dv := a.tangents(t)
			a.fill += area
			lengths = lengths.add(vec2{du.length(), dv.length()}.scale(area))
		}
	}
	if a.fill < 1e-12 {
		return "is collapsed to a point or a line"
	}
	side, aspect := math.Sqrt(a.total/a.fill), math.Sqrt(lengths.x/lengths.y)
	a.size = vec2{mul(side, aspect), side / aspect}
	return ""
}

// tangents returns how the surface moves with u and with v across triangle t.
func (a *authoredUVs) tangents(t int32) (du, dv vec3) {
	uv := &a.uv[t]
	p, q := uv[1].sub(uv[0]), uv[2].sub(uv[0])
	e, f := a.at(3*t+1).sub(a.at(3*t)), a.at(3*t+2).sub(a.at(3*t))
	inverse := 1 / p.cross(q)
	return e.scale(q.y).sub(f.scale(p.y)).scale(inverse), f.scale(p.x).sub(e.scale(q.x)).scale(inverse)
}

// checkDensity finds fault if much of the surface would get no texels, or far too few.
func (a *authoredUVs) checkDensity() (fault string) {
	collapsed, starved := 0.0, 0.0
	for t := range a.triangles() {
		if a.area[t] == 0 {
			continue
		}
		texel := math.MaxFloat64 // the longest stretch of surface, in wanted texels, under one texel
		if a.uv[t].area() != 0 {
			du, dv := a.tangents(t)
			du, dv = du.scale(1/a.size.x), dv.scale(1/a.size.y)
			_, texel = singularValues(du.dot(du), du.dot(dv), dv.dot(dv))
		}
		if texel > 100 {
			collapsed += a.area[t]
		} else if texel > 4 {
			starved += a.area[t]
		}
	}
	if collapsed > min(mul(a.total, 0.01), 4+mul(a.total, 0.001)) {
		return fmt.Sprintf("is collapsed over %.2g%% of the surface", min(99, mul(100, collapsed/a.total)))
	}
	if starved > a.total/3 {
		return fmt.Sprintf("gives %.0f%% of the surface under a quarter of the mean density", mul(100, starved/a.total))
	}
	return ""
}

// checkOverlap samples the square, finer than its texels, for points in two triangles.
func (a *authoredUVs) checkOverlap() (fault string) {
	side := int(min(max(mul(2, max(a.size.x, a.size.y)), 128), 2048))
	hit := make([]bool, side*side)
	allowed := 2 + int(min(mul(mul(a.fill, 0.001), float64(side*side)), 64))
	// The odd offset keeps the points off the edges of regular grids, which two triangles share.
	offset := vec2{0.4871, 0.5317}
	for t := range a.triangles() {
		if a.area[t] == 0 {
			continue
		}
		scaled := a.scaled(t, side, side, offset)
		cover(&scaled, 0, side, side, func(y, first, last int) {
			for i := y*side + first; i <= y*side+last; i++ {
				if hit[i] {
					allowed--
				}
				hit[i] = true
			}
		})
		if allowed < 0 {
			at := a.uv[t].centre()
			return fmt.Sprintf("overlaps itself near (%.2f, %.2f)", at.x, at.y)
		}
	}
	return ""
}

// scaled returns triangle t in a w×h rectangle, less an offset.
func (a *authoredUVs) scaled(t int32, w, h int, offset vec2) (scaled triangle) {
	for i, p := range a.uv[t] {
		scaled[i] = p.times(vec2{float64(w), float64(h)}).sub(offset)
	}
	return scaled
}
