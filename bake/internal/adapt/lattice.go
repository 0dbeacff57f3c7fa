package adapt

import (
	"kiln/bake/internal/atlas"
	"kiln/internal/base/pool"
	"kiln/scene"
	"slices"
)

// lattice is the points of a mesh that the pilot looks from. Its instances share it.
type lattice struct {
	charts  []atlas.Chart
	grids   []grid  // by chart
	chartOf []int32 // by triangle, or −1
	samples []sample

	chartsInShell map[int32]int
}

type sample struct {
	x, y     int32 // in its chart's grid
	triangle int32 // of the mesh
	index    int32 // of that triangle in the chart
	u, v     float32
}

// grid is one chart's samples: those at its cells, from first up to end, and then more on each of its details.
type grid struct {
	*atlas.Chart
	size       [2]int32
	cells      []int32 // the sample at each, or −1
	first, end int32
	detailEnds []int32
	weight     float32 // how much a sample counts
	guests     bool    // whether other charts share its texels
	// The texels of a chart that is mostly wide faces belong to those, and its details can only be detached.
	mostlyWide bool
}

const cellArea = 0.25 // square texels

// newLattice returns one that is unfinished if it is cancelled.
func newLattice(t *pool.Task, charts []atlas.Chart) *lattice {
	l := &lattice{charts: charts, grids: make([]grid, len(charts)), chartsInShell: map[int32]int{}}
	eachChart := func(visit func(i int)) {
		size := func(i int) int { return len(charts[i].Triangles) + 4*charts[i].Texels[0]*charts[i].Texels[1] }
		t.ForSized(len(charts), cellsInTile, size, func(_ *pool.Task, i int) { visit(i) })
	}
	samples := make([][]sample, len(charts))
	eachChart(func(i int) { l.grids[i], samples[i] = newGrid(&charts[i]) })
	var count, triangles int32
	for i := range charts {
		c := &charts[i]
		l.grids[i].first, count = count, count+int32(len(samples[i]))
		l.chartsInShell[c.Shell]++
		l.grids[c.Host].guests = l.grids[c.Host].guests || c.Host != int32(i)
		triangles = max(triangles, slices.Max(c.Triangles)+1)
	}
	l.samples, l.chartOf = make([]sample, count), slices.Repeat([]int32{-1}, int(triangles))
	eachChart(func(i int) {
		g := &l.grids[i]
		copy(l.samples[g.first:], samples[i])
		g.end += g.first
		for _, list := range [2][]int32{g.cells, g.detailEnds} {
			for k, at := range list {
				if at >= 0 {
					list[k] += g.first
				}
			}
		}
		for _, triangle := range g.Triangles {
			l.chartOf[triangle] = int32(i)
		}
	})
	return l
}

// newGrid returns a chart's grid and its samples, which it numbers from zero.
func newGrid(c *atlas.Chart) (grid, []sample) {
	g := grid{Chart: c, size: [2]int32{2 * int32(max(c.Texels[0], 1)), 2 * int32(max(c.Texels[1], 1))}}
	samples := g.fill()
	g.end = int32(len(samples))
	g.weight = prominence(c.Area/float32(g.end), cellArea)
	wide := c.Area
	for d := range c.Details {
		samples = g.appendDetail(samples, &c.Details[d])
		g.detailEnds = append(g.detailEnds, int32(len(samples)))
		wide -= c.Details[d].Area
	}
	g.mostlyWide = wide > c.Area/2
	return g, samples
}

// prominence returns how much a small area counts beside a usual one. A line of wrong light shows more than its area.
func prominence(area, usual float32) float32 {
	if area >= usual {
		return area
	}
	return sqrt(area * usual)
}

// fill returns the samples at the cells.
func (g *grid) fill() []sample {
	g.cells = slices.Repeat([]int32{-1}, int(g.size[0]*g.size[1]))
	samples := make([]sample, 0, min(len(g.cells), int(1.25*g.Area/cellArea)+8))
	add := func(x, y, index int, u, v float32) {
		if cell := &g.cells[y*int(g.size[0])+x]; *cell < 0 {
			*cell = int32(len(samples))
			u, v = max(u, 1e-4), max(v, 1e-4)
			inside := max(u+v+1e-4, 1)
			samples = append(samples,
				sample{int32(x), int32(y), g.Triangles[index], int32(index), u / inside, v / inside})
		}
	}
	g.Lattice(add)
	if len(samples) == 0 {
		s := g.sampleOn(0, 1.0/3, 1.0/3)
		add(int(s.x), int(s.y), 0, s.u, s.v)
	}
	return samples
}

func (g *grid) sampleOn(index int, u, v float32) sample {
	c := &g.UV[index]
	at := c[0].Scale(1 - u - v).Add(c[1].Scale(u)).Add(c[2].Scale(v))
	x, y := min(max(int32(2*at.X), 0), g.size[0]-1), min(max(int32(2*at.Y), 0), g.size[1]-1)
	return sample{x, y, g.Triangles[index], int32(index), u, v}
}

// appendDetail gives a detail samples of its own, since the grid may miss it.
func (g *grid) appendDetail(samples []sample, d *atlas.Chart) []sample {
	const most = 8
	count := min(int(d.Length)+1, most)
	// Triangles are listed in the chart's order, so one walk finds them all.
	index := 0
	for i := range count {
		for want := d.Triangles[(2*i+1)*len(d.Triangles)/(2*count)]; g.Triangles[index] != want; {
			index++
		}
		at := [3]scene.Vec2{{X: 0.2, Y: 0.2}, {X: 0.6, Y: 0.2}, {X: 0.2, Y: 0.6}}[i%3]
		samples = append(samples, g.sampleOn(index, at.X, at.Y))
	}
	return samples
}

// last returns the end of all the chart's samples.
func (g *grid) last() int32 {
	if len(g.detailEnds) > 0 {
		return g.detailEnds[len(g.detailEnds)-1]
	}
	return g.end
}

// detailOf returns the detail that a sample is on, or −1.
func (g *grid) detailOf(s *sample) int32 {
	if g.DetailOf == nil {
		return -1
	}
	return g.DetailOf[s.index]
}

// at returns the sample at a place along an axis, in one of the lines that run that way, or −1.
func (g *grid) at(axis int, along, line int32) int32 {
	if axis == 1 {
		along, line = line, along
	}
	return g.cells[line*g.size[0]+along]
}

func (g *grid) place(s *sample) scene.Vec2 { return g.LatticePoint(int(s.x), int(s.y)) }
