package atlas

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"kiln/internal/base/pool"
)

// pose is one of the quarter turns of a chart.
type pose struct {
	texels shape  // its footprint
	cells  shape  // what it needs to itself on the board: the footprint at the highest mip level
	class  uint64 // equal for poses that fit in much the same holes
}

// spacing is how charts are kept apart: on a board of cells block texels wide, with gap cells between.
type spacing struct{ block, gap, padding int }

func newSpacing(padding, mipLevel int) spacing {
	if mipLevel == 0 {
		return spacing{1, padding, padding}
	}
	// A footprint ends half a block inside the mip texels that it reads.
	block := 1 << mipLevel
	return spacing{block, ceilDiv(max(0, padding-block), block), padding}
}

// cellsWithin returns how many cells a row of texels may take.
func (sp spacing) cellsWithin(texels int) int {
	if sp.block == 1 {
		return texels
	}
	return mipTexel(texels, sp.block) + 1
}

// poser draws the poses of charts. Those with the same solid footprint share them.
type poser struct {
	spacing
	canvas, coarse canvas
	solids         map[[2]int][]pose
}

func (p *poser) poses(c *chart, uv []triangle) []pose {
	p.canvas.drawFootprint(c, uv)
	size, count := [2]int{c.w, c.h}, 4
	solid := !slices.Contains(p.canvas.cells, false)
	if solid {
		if known := p.solids[size]; known != nil {
			return known
		}
		count = 2
		if c.w == c.h {
			count = 1
		}
	}
	poses := make([]pose, count)
	for turns := range poses {
		texels := p.canvas.shape(turns)
		cells := texels
		if p.block > 1 {
			cells = p.coarse.atMip(&texels, p.block)
		}
		poses[turns] = pose{texels, cells, classify(&cells)}
	}
	if solid {
		p.solids[size] = poses
	}
	return poses
}

// classify sorts shapes by rough size, fullness and lopsidedness.
func classify(s *shape) uint64 {
	if s.solid() {
		return mix(mix(0, uint64(s.w)), uint64(s.h))
	}
	rough := func(n int) uint64 {
		drop := max(0, bits.Len(uint(n))-3)
		return uint64(n >> drop << drop)
	}
	top, bottom := s.runs[0], s.runs[len(s.runs)-1]
	class := mix(mix(mix(1, rough(s.w)), rough(s.h)), uint64(4*s.cells/(s.w*s.h)))
	if top.n > bottom.n {
		class++
	}
	return class
}

// placement is where a chart's top left texel lies, after its quarter turns.
type placement struct{ x, y, turns int }

// arrangement is a rectangle of charts.
type arrangement struct {
	w, h   int
	places []placement
}

// arranger packs charts by shape.
type arranger struct {
	spacing
	poses [][]pose // by chart
	order []int32  // largest first
	// need is about how many cells the charts take with their gaps, and narrowest the least width
	// of board that holds each.
	need, narrowest, widest int
}

// newArranger returns nil if it is cancelled.
func newArranger(t *pool.Task, charts []chart, uv []triangle, sp spacing) *arranger {
	a := &arranger{spacing: sp, poses: make([][]pose, len(charts)), order: make([]int32, len(charts))}
	posers := make([]poser, t.Workers())
	eachChart(t, charts, func(t *pool.Task, i int) {
		p := &posers[t.Worker()]
		if p.solids == nil {
			p.spacing, p.solids = sp, map[[2]int][]pose{}
		}
		a.poses[i] = p.poses(&charts[i], uv)
	})
	if t.Err() != nil {
		return nil
	}
	bulk := make([]int, len(charts))
	for i := range charts {
		a.order[i] = int32(i)
		s := &a.poses[i][0].cells
		a.need += s.cells + sp.gap*(s.w+s.h+sp.gap)
		a.narrowest, a.widest = max(a.narrowest, min(s.w, s.h)), max(a.widest, s.w, s.h)
		bulk[i] = (s.w+sp.gap)*(s.h+sp.gap) + s.w*s.w/8
	}
	slices.SortFunc(a.order, func(i, j int32) int { return cmp.Or(bulk[j]-bulk[i], int(i-j)) })
	return a
}

// best returns the least rectangle within maxSize that it finds, or else one that is too large.
// Meshes with few charts, where the width matters most, get the most tries.
func (a *arranger) best(t *pool.Task, maxSize int) arrangement {
	limit := max(a.cellsWithin(maxSize), a.narrowest)
	square := math.Sqrt(mul(float64(a.need), 1.1))
	tries := 1 + min(24, 2000/(len(a.order)+a.need/400))
	var widths []int
	for i := range tries {
		// From the square outward, by turns wider and narrower.
		factor := 1 + mul(0.9, float64((i+1)/2*2)/float64(tries))
		if i%2 == 0 {
			factor = 1 / factor
		}
		widths = append(widths, min(max(int(mul(square, factor))-a.gap, a.narrowest), limit))
	}
	if tries > 1 || a.widest > widths[0] {
		widths = append(widths, min(a.widest, limit))
	}
	slices.Sort(widths)
	widths = slices.Compact(widths)
	tried := make([]arrangement, len(widths))
	t.For(len(widths), 1, func(_ *pool.Task, i, _ int) { tried[i] = a.onBoard(widths[i]) })
	if t.Err() != nil {
		return arrangement{w: maxSize + 1}
	}
	var best arrangement
	least := math.MaxInt
	for i, r := range tried {
		// A long rectangle is harder to find a place for on a page.
		long := max(r.w, r.h)
		if cost := (r.w+a.padding)*(r.h+a.padding) + long*long/64; long <= maxSize && cost < least {
			best, least = r, cost
		} else if widths[i] == limit && least == math.MaxInt {
			return r
		}
	}
	if least == math.MaxInt {
		return a.onBoard(limit)
	}
	return best
}

// onBoard places each chart, largest first, in the pose in which its bottom is highest.
func (a *arranger) onBoard(width int) arrangement {
	b := newBoard(width, a.gap)
	r := arrangement{places: make([]placement, len(a.poses))}
	for _, c := range a.order {
		var at placement
		bottom := math.MaxInt32
		for turns := range a.poses[c] {
			p := &a.poses[c][turns]
			if x, y, ok := b.find(&p.cells, p.class, bottom-p.cells.h); ok {
				at, bottom = placement{x, y, turns}, y+p.cells.h
			}
		}
		p := &a.poses[c][at.turns]
		b.place(&p.cells, at.x, at.y)
		at.x, at.y = at.x*a.block, at.y*a.block
		r.places[c], r.w, r.h = at, max(r.w, at.x+p.texels.w), max(r.h, at.y+p.texels.h)
	}
	return r
}
