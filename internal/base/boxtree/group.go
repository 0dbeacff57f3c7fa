package boxtree

import "math/bits"

const (
	fanOutBits = 3
	fanOut     = 1 << fanOutBits
)

// group is the boxes of one node's children, by axis, so that all can be tested at once.
type group struct {
	low, high [3][fanOut]float32
	used      uint8 // a bit for each box that it has
}

func (g *group) set(i int, b Box) {
	g.low[0][i], g.low[1][i], g.low[2][i] = b.Min.X, b.Min.Y, b.Min.Z
	g.high[0][i], g.high[1][i], g.high[2][i] = b.Max.X, b.Max.Y, b.Max.Z
	g.used |= 1 << i
}

func (g *group) box(i int) Box {
	return Box{Point{g.low[0][i], g.low[1][i], g.low[2][i]}, Point{g.high[0][i], g.high[1][i], g.high[2][i]}}
}

func (g *group) count() int { return bits.Len8(g.used) }

func (g *group) bounds() Box {
	all := g.box(0)
	for i := 1; i < g.count(); i++ {
		all = all.Union(g.box(i))
	}
	return all
}

// overlapsPortable returns a bit for each box that shares a point with another.
func overlapsPortable(g *group, b *Box) (found uint8) {
	for i := range g.count() {
		if g.low[0][i] <= b.Max.X && b.Min.X <= g.high[0][i] && g.low[2][i] <= b.Max.Z && b.Min.Z <= g.high[2][i] &&
			g.low[1][i] <= b.Max.Y && b.Min.Y <= g.high[1][i] {
			found |= 1 << i
		}
	}
	return found
}
