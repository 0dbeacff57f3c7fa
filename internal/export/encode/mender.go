package encode

import (
	"image/color"

	"kiln/bake/seam"
	"kiln/scene"
)

// A step below this does not show, and is not worth any error in a texel.
const unseenStep = 0.01

// Codec says how a texture's texels stand for light.
type Codec struct {
	// Blended turns the numbers that the texture stores for a texel into the form that a GPU blends.
	Blended func(texel int, numbers scene.RGBA) scene.RGBA
	Decode  func(blended scene.RGBA) scene.RGB
	Want    func(*seam.Read) scene.RGB // the light before rounding or compression
}

// mender keeps one texture's seams closed on the values that it decodes to. It judges changes to the encoded texels
// by the squares of the steps at the seams and of the texels' own errors.
//
// Where the other side of a seam is in another texture, each side aims at the light that both had before encoding, so
// neither needs to know how the other was rounded.
type mender struct {
	Codec
	points   []seam.Point
	floor    float32
	coverage []scene.Coverage

	texels  []scene.RGBA      // as encoded so far, and blended
	slack   []float32         // the step that each point had before
	readers map[int32][]int32 // the points that seam.Read each texel
}

// start takes the numbers that the texture has at first.
func (m *mender) start(numbers func(texel int) scene.RGBA) {
	m.texels = Paint(len(m.coverage), 1, func(i int) scene.RGBA { return m.Blended(i, numbers(i)) }).Pix
	m.readers = map[int32][]int32{}
	m.slack = make([]float32, len(m.points))
	for i := range m.points {
		if p := &m.points[i]; p[1].Count > 0 {
			m.slack[i] = stepBetween(m.Want(&p[0]), m.Want(&p[1]), m.floor)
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
	near := m.Decode(Blend(m.texels, &p[0]))
	if p[1].Count == 0 {
		return 2 * lightError(m.Want(&p[0]), near, m.floor)
	}
	return stepBetween(near, m.Decode(Blend(m.texels, &p[1])), m.floor) - m.slack[point]
}

func stepBetween(a, b scene.RGB, floor float32) float32 {
	return 2 * lightError(a.Add(b).Scale(0.5), a, floor)
}

// cost returns that of some texels and of the points that seam.Read them.
func (m *mender) cost(texels, points []int32) (sum float32) {
	for _, point := range points {
		over := max(m.step(point)-unseenStep/2, 0)
		sum += 6 * over * over // a step shows as a line, and a texel's own error does not
	}
	at := new(seam.Read)
	for _, texel := range texels {
		if m.coverage[texel] != scene.Empty {
			*at = seam.Read{Index: [4]int32{texel}, Share: [4]float32{1}, Count: 1}
			off := lightError(m.Want(at), m.Decode(m.texels[texel]), m.floor)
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
	const maxSweeps = 6
	m.start(func(texel int) scene.RGBA { return numbersOf(bytes[texel]) })
	nudge := func(texel int32) (helped bool) {
		alone, points := []int32{texel}, m.readers[texel]
		minCost, from := m.cost(alone, points), bytes[texel]
		for _, by := range nudges {
			moved := func(v uint8, channel int) uint8 { return uint8(min(max(int(v)+by[channel], 0), 255)) }
			to := color.NRGBA{moved(from.R, 0), moved(from.G, 1), moved(from.B, 2), from.A}
			m.texels[texel] = m.Blended(int(texel), numbersOf(to))
			if cost := m.cost(alone, points); cost < minCost {
				minCost, bytes[texel] = cost, to
			}
		}
		m.texels[texel] = m.Blended(int(texel), numbersOf(bytes[texel]))
		return bytes[texel] != from
	}
	for range maxSweeps {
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
		light, step := m.Decode(m.Blended(i, numbersOf(c))), float32(0)
		for _, next := range beside {
			step = max(step, lightError(light, m.Decode(m.Blended(i, numbersOf(next))), m.floor))
		}
		steps.add(step, i)
	}
	return steps
}
