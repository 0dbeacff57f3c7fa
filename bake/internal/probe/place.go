package probe

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
)

// Probes stand on a lattice this many times finer than their spacing, so that two chunks that find
// the same floor put a probe at the very same place.
const fineness = 32

// placing is the automatic placement of one job's light probes.
type placing struct {
	*tracing
	fine plan.Lattice
	// lines are the x and the z of the columns. Those with an odd index lie between the plan's.
	lines                 [2][]int
	step, lift, clearance float64 // metres
}

// placeLights fills the plan's columns, and then those between them where they leave a doubt.
func (t *tracing) placeLights() []estimate {
	if t.Probes.Light.Divisions == 0 {
		return nil
	}
	p := &placing{tracing: t, fine: t.Probes.Light.Finer(fineness), step: t.Probes.Light.Step()}
	p.lift, p.clearance = min(0.5, p.step/3), min(0.2, p.step/8)
	for axis, lines := range t.Probes.Lines {
		for i, line := range lines {
			if i > 0 {
				p.lines[axis] = append(p.lines[axis], (lines[i-1]+line)*fineness/2)
			}
			p.lines[axis] = append(p.lines[axis], line*fineness)
		}
	}
	width := len(p.lines[0])
	columns := make([][]estimate, width*len(p.lines[1]))
	for _, between := range [2]bool{false, true} {
		t.each(len(columns), func(s *prober, i int) {
			x, z := i%width, i/width
			if between != (x%2+z%2 > 0) {
				return
			}
			var around [][]estimate
			for k := z - z%2; between && k <= z+z%2; k += 2 {
				for j := x - x%2; j <= x+x%2; j += 2 {
					around = append(around, columns[k*width+j])
				}
			}
			for _, point := range p.column(s, p.lines[0][x], p.lines[1][z]) {
				if between && !p.needed(s, p.fine.Position(point), around) {
					continue
				}
				if at, ok := p.settle(s, point); ok {
					columns[i] = append(columns[i], s.trace(at, placedEffort))
				}
			}
		})
	}
	return slices.Concat(columns...)
}

// column returns the points over each floor of a column, from the bottom up.
func (p *placing) column(s *prober, x, z int) (points [][3]int) {
	// Columns often stand on the edge of a floor or in the plane of a wall, so look beside them.
	var storeys []storey
	foot, box, aside := p.fine.Position([3]int{x, 0, z}), p.fine.Box().Grow(p.clearance), p.clearance/16
	for _, way := range [4][2]float64{{1, 0.7}, {-1, -0.7}, {0.7, -1}, {-0.7, 1}} {
		storeys = s.storeys(storeys, foot[0]+aside*way[0], foot[2]+aside*way[1], box.Min[1], box.Max[1])
	}
	var heights []int
	unit, height := p.fine.Step(), p.Settings.Probes.Height
	for _, room := range storeys {
		if room.ceiling-room.floor < 2*p.clearance {
			continue
		}
		bottom := min(room.floor+p.lift, (room.floor+room.ceiling)/2)
		top := max(min(room.floor+height, room.ceiling-p.lift), bottom)
		gaps := math.Ceil((top-bottom)/p.step - 0.2)
		for i := 0.0; i <= gaps; i++ {
			// The odd share keeps round heights away from where rounding tips.
			heights = append(heights, int(math.Floor((bottom+(top-bottom)*i/max(gaps, 1))/unit+0.4871)))
		}
	}
	slices.Sort(heights)
	for _, y := range heights {
		last := len(points) - 1
		if y >= p.fine.From[1] && y <= p.fine.To[1] && (last < 0 || float64(y-points[last][1])*unit > p.clearance) {
			points = append(points, [3]int{x, y, z})
		}
	}
	return points
}

// settle moves a point away from any wall that it is hard against, but never off a border. It
// reports whether the point is then in the open.
func (p *placing) settle(s *prober, point [3]int) (at mgl64.Vec3, ok bool) {
	at = p.fine.Position(point)
	if away, crowded := s.crowding(at, p.clearance); crowded {
		shift := int(math.Ceil(1.1 * p.clearance / p.fine.Step()))
		for axis, i := range point {
			if axis == 1 || i%p.fine.Divisions != 0 {
				point[axis] = min(max(i+shift*int(away[axis]), p.fine.From[axis]), p.fine.To[axis])
			}
		}
		at = p.fine.Position(point)
		_, crowded = s.crowding(at, p.clearance)
		if crowded {
			return at, false
		}
	}
	return at, !s.buried(at)
}

// Light changes enough for another probe where one is this many times as bright as the next.
const contrast = 2

// needed reports whether the columns around a place fail to tell its light: it is hidden from too
// many of them, or they disagree.
func (p *placing) needed(s *prober, at mgl64.Vec3, around [][]estimate) bool {
	seen, lo, hi := 0, float32(math.MaxFloat32), float32(0)
	for _, column := range around {
		var level *estimate
		gap := p.step / 2
		for i := range column {
			if rise := math.Abs(column[i].position[1] - at[1]); rise < gap {
				level, gap = &column[i], rise
			}
		}
		if level != nil && s.sees(at, level.position) {
			mean := level.light[0][0] + level.light[1][0] + level.light[2][0]
			seen, lo, hi = seen+1, min(lo, mean), max(hi, mean)
		}
	}
	return seen < 2 || hi > contrast*lo
}
