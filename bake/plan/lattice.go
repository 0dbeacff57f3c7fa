package plan

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Lattice is a box of the points of a world-aligned grid, which has points on the borders of cells.
// The zero Lattice has none.
type Lattice struct {
	Cell      float64 // metres
	Divisions int     // of a cell
	From, To  [3]int  // both are in it
}

// latticeStep returns the length nearest to spacing that divides a cell.
func latticeStep(cell, spacing float64) float64 { return cell / max(math.Round(cell/spacing), 1) }

// newLattice returns the smallest lattice that covers a box.
func newLattice(cell, spacing float64, box scene.Box) Lattice {
	const rounding = 1e-3 // of a step
	step := latticeStep(cell, spacing)
	l := Lattice{Cell: cell, Divisions: int(math.Round(cell / step))}
	for axis := range l.From {
		l.From[axis] = int(math.Floor(box.Min[axis]/step + rounding))
		l.To[axis] = max(int(math.Ceil(box.Max[axis]/step-rounding)), l.From[axis]+1)
	}
	return l
}

// Step returns the distance between points.
func (l *Lattice) Step() float64 { return l.Cell / float64(l.Divisions) }

// Size returns the number of points along each axis.
func (l *Lattice) Size() (size [3]int) {
	if l.Divisions == 0 {
		return size
	}
	return [3]int{l.To[0] - l.From[0] + 1, l.To[1] - l.From[1] + 1, l.To[2] - l.From[2] + 1}
}

// Count returns the number of points.
func (l *Lattice) Count() int {
	size := l.Size()
	return size[0] * size[1] * size[2]
}

// Position returns where a point is, to the same bits in every chunk.
func (l *Lattice) Position(point [3]int) (position mgl64.Vec3) {
	for axis, i := range point {
		position[axis] = float64(float64(i/l.Divisions)*l.Cell) + float64(i%l.Divisions)*l.Cell/float64(l.Divisions)
	}
	return position
}

// Box returns the space that the points span.
func (l *Lattice) Box() scene.Box {
	if l.Divisions == 0 {
		return scene.EmptyBox()
	}
	return scene.Box{Min: l.Position(l.From), Max: l.Position(l.To)}
}

// Finer returns the same box with each step cut into parts.
func (l Lattice) Finer(parts int) Lattice {
	l.Divisions *= parts
	for axis := range l.From {
		l.From[axis], l.To[axis] = l.From[axis]*parts, l.To[axis]*parts
	}
	return l
}

// thinning returns how many steps to take at a time so that a length costs no more than the widest does.
func thinning(length, widest float64) int {
	stride := 1
	for length > widest*float64(stride) {
		stride *= 2
	}
	return stride
}

// Up to this many metres across, a chunk has light probes at the spacing asked for.
const widestEven = 256

// lines chooses where columns of probes stand along an axis: everywhere, unless the lattice is very
// wide. Then they thin out, and most of all outside the core, where there is only ground.
func (l *Lattice) lines(axis int, core scene.Box) []int {
	from, to, step := l.From[axis], l.To[axis], l.Step()
	lines := []int{from, to}
	fill := func(from, to int, widest float64) {
		stride := thinning(float64(to-from-2)*step, widest)
		for i := (from + stride - 1) &^ (stride - 1); i <= to; i += stride {
			lines = append(lines, i)
		}
	}
	if float64(to-from-2)*step <= widestEven {
		fill(from, to, widestEven)
	} else {
		fill(from, to, widestEven/4)
		if !core.Empty() {
			low, high := int(math.Floor(core.Min[axis]/step))-1, int(math.Ceil(core.Max[axis]/step))+1
			fill(max(low, from), min(high, to), widestEven)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (d Digest) lattice(l *Lattice) Digest {
	return d.Numbers(l.Cell).Ints(l.Divisions).Ints(l.From[:]...).Ints(l.To[:]...)
}
