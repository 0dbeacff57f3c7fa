package export

import (
	"image/color"

	"kiln/bake/seam"
	"kiln/scene"
)

// A step below this does not show, and is not worth any error in a texel.
const unseenStep = 0.01

// mender keeps one texture's seams closed on the values that it decodes to. It judges changes to the encoded texels
// by the squares of the steps at the seams and of the texels' own errors.
//
// Where the other side of a seam is in another texture, each side aims at the light that both had before encoding, so
// neither needs to know how the other was rounded.
type mender struct {
	points   []seam.Point
	floor    float32
	coverage []scene.Coverage
	// blended turns the numbers that a texture stores for a texel into the form that a GPU blends.
	blended func(texel int, numbers scene.RGBA) scene.RGBA
	decode  func(scene.RGBA) scene.RGB
	want    func(*read) scene.RGB // the light before rounding or compression

	texels  []scene.RGBA      // as encoded so far, and blended
	slack   []float32         // the step that each point had before
	readers map[int32][]int32 // the points that read each texel
}

// start takes the numbers that the texture has at first.
func (m *mender) start(numbers func(texel int) scene.RGBA) {
	m.texels = make([]scene.RGBA, len(m.coverage))
	for i := range m.texels {
		m.texels[i] = m.blended(i, numbers(i))
	}
	m.readers = map[int32][]int32{}
	m.slack = make([]float32, len(m.points))
	for i := range m.points {
		if p := &m.points[i]; p[1].Count > 0 {
			m.slack[i] = stepBetween(m.want(&p[0]), m.want(&p[1]), m.floor)
		}
		for _, side := range &m.points[i] {
			for _, texel := range side.Index[:side.Count] {
				if list := m.readers[texel]; len(list) == 0 || list[len(list)-1] != int32(i) {
					m.readers[texel] = append(list, int32(i))
				}
			}
		}
	}
}

// step returns what encoding has added to the seam at a point. With one side alone, it expects the other to be as far
// off the opposite way.
func (m *mender) step(point int32) float32 {
	p := &m.points[point]
	near := m.decode(blend(m.texels, &p[0]))
	if p[1].Count == 0 {
		return 2 * lightError(m.want(&p[0]), near, m.floor)
	}
	return stepBetween(near, m.decode(blend(m.texels, &p[1])), m.floor) - m.slack[point]
}

func stepBetween(a, b scene.RGB, floor float32) float32 {
	return 2 * lightError(a.Add(b).Scale(0.5), a, floor)
}

// cost returns that of some texels and of the points that read them.
func (m *mender) cost(texels, points []int32) (sum float32) {
	for _, point := range points {
		over := max(m.step(point)-unseenStep/2, 0)
		sum += over * over
	}
	at := new(read)
	for _, texel := range texels {
		if m.coverage[texel] != scene.Empty {
			*at = readOf(int(texel))
			off := lightError(m.want(at), m.decode(m.texels[texel]), m.floor)
			if m.coverage[texel] != scene.Mapped {
				off /= 2 // it is read by half at the most
			}
			sum += off * off
		}
	}
	return sum
}

// nudges are the changes to a texel's colour bytes that are tried.
var nudges = [...][3]int{
	{1, 1, 1}, {-1, -1, -1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
}

// mendBytes nudges the colour bytes under each open seam for as long as that helps.
func (m *mender) mendBytes(bytes []color.NRGBA) {
	const mostSweeps = 6
	m.start(func(texel int) scene.RGBA { return numbersOf(bytes[texel]) })
	nudge := func(texel int32) (helped bool) {
		alone, points := []int32{texel}, m.readers[texel]
		least, from := m.cost(alone, points), bytes[texel]
		for _, by := range nudges {
			moved := func(v uint8, channel int) uint8 { return uint8(min(max(int(v)+by[channel], 0), 255)) }
			to := color.NRGBA{moved(from.R, 0), moved(from.G, 1), moved(from.B, 2), from.A}
			m.texels[texel] = m.blended(int(texel), numbersOf(to))
			if cost := m.cost(alone, points); cost < least {
				least, bytes[texel] = cost, to
			}
		}
		m.texels[texel] = m.blended(int(texel), numbersOf(bytes[texel]))
		return bytes[texel] != from
	}
	for range mostSweeps {
		tried, helped := map[int32]bool{}, false
		for i := range m.points {
			if m.step(int32(i)) <= unseenStep {
				continue
			}
			for _, side := range &m.points[i] {
				for _, texel := range side.Index[:side.Count] {
					if !tried[texel] {
						tried[texel] = true
						helped = nudge(texel) || helped
					}
				}
			}
		}
		if !helped {
			return
		}
	}
}

// byteSteps returns how far the light of each mapped texel moves with a step in one of its colour bytes. Two sides of a
// seam that are each rounded to the nearest may differ by that much.
func (m *mender) byteSteps(bytes []color.NRGBA) *histogram {
	steps := newHistogram()
	for i, coverage := range m.coverage {
		if coverage != scene.Mapped {
			continue
		}
		c := bytes[i]
		beside := [3]color.NRGBA{{c.R ^ 1, c.G, c.B, c.A}, {c.R, c.G ^ 1, c.B, c.A}, {c.R, c.G, c.B ^ 1, c.A}}
		light, step := m.decode(m.blended(i, numbersOf(c))), float32(0)
		for _, next := range beside {
			step = max(step, lightError(light, m.decode(m.blended(i, numbersOf(next))), m.floor))
		}
		steps.add(step, i)
	}
	return steps
}
