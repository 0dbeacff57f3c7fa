package atlas

import "kiln/scene"

// The range of levels. At level n, an axis has 2ⁿ times the density that was asked for.
const (
	MinLevel = -2
	MaxLevel = 2
)

func atLevel(texels float64, level int8) float64 {
	return mul(texels, float64(int(1)<<(level-MinLevel))/(1<<-MinLevel))
}

// MinBudget is the texels that any chunk may take. No smaller page saves anything worth having.
const MinBudget = 64 * 64

// Design says how to lay a mesh's charts out for one place in the world.
type Design struct {
	Sides []Side // the front of every chart in order, each followed by its back if that can be seen
	// DoubleSided says which of the mesh's parts have backs at all, since a chart may hold several parts.
	DoubleSided []bool
	// BackGap is how many texels behind their fronts the backs lie, so that a ray or a depth test can tell them apart.
	BackGap float32
}

// Side is the front or the back of a chart.
type Side struct {
	Chart int32
	Back  bool
	Alone bool // it shares no texels with the chart's host
	// Cuts are a BSP tree whose leaves are the pieces. If there are none, the side is one piece.
	Cuts     []Cut
	Levels   [][2]int8 // of each piece, along each axis
	Grids    [2]Grid
	Detached []int32 // the details that get texels of their own
}

// Grid puts texels, at level 0, where Scale × x + Offset is whole. The zero Grid is the chart's own.
type Grid struct{ Scale, Offset float32 }

// Cut is a node of a BSP tree.
type Cut struct {
	Line
	// Next is what lies below and above the line: another cut, or the bitwise complement of a leaf.
	Next [2]int32
}

// Line is where A·x + B·y + C is zero.
type Line struct{ A, B, C float32 }

// At returns how far above the line a point is.
func (l Line) At(p scene.Vec2) float32 { return float32(l.A*p.X) + float32(l.B*p.Y) + l.C }

// Leaf returns the leaf that holds a point, starting from a cut or from the complement of a leaf.
func Leaf(cuts []Cut, from int32, p scene.Vec2) int32 {
	for from >= 0 {
		cut, side := &cuts[from], 0
		if cut.At(p) > 0 {
			side = 1
		}
		from = cut.Next[side]
	}
	return ^from
}

// Index returns 0 for a front and 1 for a back.
func (s *Side) Index() int {
	if s.Back {
		return 1
	}
	return 0
}
