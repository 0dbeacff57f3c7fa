package adapt

import (
	"kiln/bake/internal/atlas"
	"kiln/scene"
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

func newLattice(charts []atlas.Chart) *lattice {
	l := &lattice{charts: charts, grids: make([]grid, len(charts)), chartsInShell: map[int32]int{}}
	for i := range charts {
		c, g := &charts[i], &l.grids[i]
		g.Chart, g.size = c, [2]int32{2 * int32(max(c.Texels[0], 1)), 2 * int32(max(c.Texels[1], 1))}
		l.fill(g)
		l.chartsInShell[c.Shell]++
		g.weight = prominence(c.Area/float32(g.end-g.first), cellArea)
		wide := c.Area
		for d := range c.Details {
			l.addDetail(g, int32(d))
			wide -= c.Details[d].Area
		}
		g.mostlyWide = wide > c.Area/2
		l.grids[c.Host].guests = l.grids[c.Host].guests || c.Host != int32(i)
		for _, t := range c.Triangles {
			for int(t) >= len(l.chartOf) {
				l.chartOf = append(l.chartOf, -1)
			}
			l.chartOf[t] = int32(i)
		}
	}
	return l
}

// prominence returns how much a small area counts beside a usual one. A line of wrong light shows more than its area.
func prominence(area, usual float32) float32 {
	if area >= usual {
		return area
	}
	return sqrt(area * usual)
}

func (l *lattice) fill(g *grid) {
	g.cells = make([]int32, g.size[0]*g.size[1])
	for i := range g.cells {
		g.cells[i] = -1
	}
	g.first = int32(len(l.samples))
	add := func(x, y, index int, u, v float32) {
		if cell := &g.cells[y*int(g.size[0])+x]; *cell < 0 {
			*cell = int32(len(l.samples))
			u, v = max(u, 1e-4), max(v, 1e-4)
			inside := max(u+v+1e-4, 1)
			l.samples = append(l.samples,
				sample{int32(x), int32(y), g.Triangles[index], int32(index), u / inside, v / inside})
		}
	}
	g.Lattice(add)
	if int32(len(l.samples)) == g.first {
		s := g.sampleOn(0, 1.0/3, 1.0/3)
		add(int(s.x), int(s.y), 0, s.u, s.v)
	}
	g.end = int32(len(l.samples))
}

func (g *grid) sampleOn(index int, u, v float32) sample {
	c := &g.UV[index]
	at := c[0].Scale(1 - u - v).Add(c[1].Scale(u)).Add(c[2].Scale(v))
	x, y := min(max(int32(2*at.X), 0), g.size[0]-1), min(max(int32(2*at.Y), 0), g.size[1]-1)
	return sample{x, y, g.Triangles[index], int32(index), u, v}
}

// addDetail gives a detail samples of its own, since the grid may miss it.
func (l *lattice) addDetail(g *grid, detail int32) {
	const most = 8
	d := &g.Details[detail]
	count := min(int(d.Length)+1, most)
	// Triangles are listed in the chart's order, so one walk finds them all.
	index := 0
	for i := range count {
		for want := d.Triangles[(2*i+1)*len(d.Triangles)/(2*count)]; g.Triangles[index] != want; {
			index++
		}
		at := [3]scene.Vec2{{X: 0.2, Y: 0.2}, {X: 0.6, Y: 0.2}, {X: 0.2, Y: 0.6}}[i%3]
		l.samples = append(l.samples, g.sampleOn(index, at.X, at.Y))
	}
	g.detailEnds = append(g.detailEnds, int32(len(l.samples)))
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
