package atlas

import (
	"cmp"
	"math"
	"slices"

	"kiln/internal/base/pool"
)

const (
	// collapseBelow is the length in texels under which a chart gets one texel along an axis. It is
	// a little under one, so that rounding error does not decide for tiles of just that size.
	collapseBelow = 0.999
	// spreadSpan is how much of its cell a collapsed chart is spread over.
	spreadSpan = 0.96
)

// chart is a flattened piece of surface. Once fitted, its coordinates run from 0 to w and from 0
// to h, which are texel centres. Along a collapsed axis, w or h is 0, and they run from 0 to 1.
type chart struct {
	triangles []int32
	index     int32
	w, h      int  // w is the longer side
	size      vec2 // before it was fitted to whole texels
	area      float64
	achieved  float64 // its area times its density
}

// eachChart visits charts in parallel.
func eachChart(t *pool.Task, charts []chart, visit func(t *pool.Task, i int)) {
	size := func(i int) int { return 4 + len(charts[i].triangles) + charts[i].w*charts[i].h/16 }
	t.ForSized(len(charts), 1024, size, visit)
}

// fit turns a chart to the texel grid and stretches it to whole texels.
func (c *chart) fit(s *surface, uv []triangle, outline []segment) {
	axis := bestAxis(outline)
	bounds := boundsAgainst(outline, axis)
	if size := bounds.size(); size.y > mul(size.x, 1.001) {
		axis = vec2{-axis.y, axis.x}
		bounds = boundsAgainst(outline, axis)
	}
	flat := 0.0
	for _, t := range c.triangles {
		c.area += s.area[t]
		flat += math.Abs(uv[t].area())
	}
	// Projection loses area. Making up a slight loss would put equal tiles on unequal grids.
	c.size = bounds.size()
	c.size = vec2{max(c.size.x, 1e-30), max(c.size.y, 1e-30)}
	gain := math.Sqrt(c.area / max(flat, mul(c.area, 0.1)))
	if math.Abs(gain-1) < 0.02 {
		gain = 1
	}
	c.w, c.h = wholeTexels(c.size.x, gain), wholeTexels(c.size.y, gain)
	stretch := vec2{float64(max(c.w, 1)) / c.size.x, float64(max(c.h, 1)) / c.size.y}
	for _, t := range c.triangles {
		for i, p := range uv[t] {
			uv[t][i] = p.against(axis).sub(bounds.lo).times(stretch)
		}
	}
	// A collapsed axis has a texel for less than a texel's length, which counts as just enough.
	if c.w == 0 {
		stretch.x = gain
	}
	if c.h == 0 {
		stretch.y = gain
	}
	c.achieved = math.Sqrt(mul(mul(flat, c.area), mul(stretch.x, stretch.y)))
}

func wholeTexels(length, gain float64) int {
	if length < collapseBelow {
		return 0
	}
	return max(1, floor(mul(length, gain)+0.501))
}

func boundsAgainst(outline []segment, axis vec2) box {
	bounds := emptyBox()
	for i := range outline {
		bounds = bounds.with(outline[i].from.against(axis))
	}
	return bounds
}

// heading is a direction, up to quarter turns, and the length of outline that runs that way.
type heading struct {
	axis   vec2 // with x > 0 and y ≥ 0
	length float64
}

// parallel is the sine of the largest angle between edges that count as running the same way.
const parallel = 0.002

// bestAxis returns the direction in which to lay a chart's rows. It weighs the size of the box
// against how much of the outline would follow the grid, and keeps the mesh's own axes on a tie.
func bestAxis(outline []segment) vec2 {
	var space [16]heading
	headings, perimeter, square := space[:0], 0.0, 0.0
	for i := range outline {
		h := headingOf(outline[i].to.sub(outline[i].from))
		perimeter += h.length
		if min(h.axis.x, h.axis.y) < parallel {
			square += h.length
		} else {
			headings = append(headings, h)
		}
	}
	best := vec2{x: 1}
	if len(headings) == 0 {
		return best
	}
	cost := func(h heading) float64 {
		size := boundsAgainst(outline, h.axis).size()
		return mul(mul(size.x+1, size.y+1), 1-mul(0.5, h.length/perimeter))
	}
	least := mul(cost(heading{best, square}), 0.98)
	for _, h := range append(dominant(headings), heading{axis: headingOf(diameter(outline)).axis}) {
		if c := cost(h); c < least {
			best, least = h.axis, mul(c, 0.9999)
		}
	}
	return best
}

func headingOf(way vec2) heading {
	length := way.length()
	if length == 0 {
		return heading{axis: vec2{x: 1}}
	}
	for way.x <= 0 || way.y < 0 {
		way = vec2{way.y, -way.x}
	}
	return heading{way.scale(1 / length), length}
}

// dominant merges parallel headings and returns the few longest.
func dominant(headings []heading) []heading {
	slices.SortStableFunc(headings, func(a, b heading) int { return cmp.Compare(a.axis.y, b.axis.y) })
	merged, longest := headings[:1], headings[0].length
	for _, h := range headings[1:] {
		last := &merged[len(merged)-1]
		if math.Abs(last.axis.cross(h.axis)) > parallel {
			merged, longest = append(merged, h), h.length
			continue
		}
		last.length += h.length
		if h.length > longest {
			last.axis, longest = h.axis, h.length
		}
	}
	slices.SortStableFunc(merged, func(a, b heading) int { return cmp.Compare(b.length, a.length) })
	return merged[:min(len(merged), 8)]
}

// diameter returns about the longest line across an outline.
func diameter(outline []segment) vec2 {
	farthest := func(from vec2) vec2 {
		far, most := from, 0.0
		for i := range outline {
			if d := outline[i].from.sub(from); d.dot(d) > most {
				far, most = outline[i].from, d.dot(d)
			}
		}
		return far
	}
	end := farthest(outline[0].from)
	return farthest(end).sub(end)
}
