package filter

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kiln/bake/internal/trace"
	"kiln/scene"
)

const side = 48

// grid returns the graph of one square chart.
func grid() *graph {
	g := &graph{nodes: make([]node, side*side)}
	for i := range g.nodes {
		n, x, y := &g.nodes[i], i%side, i/side
		for k, to := range [maxLinks][2]int{{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}, {-1, -1}} {
			n.links[k] = int32(i)
			if min(to[0], to[1]) >= 0 && max(to[0], to[1]) < side {
				n.links[k], n.weights[k] = int32(to[1]*side+to[0]), 1
			}
		}
		n.alongX[0], n.alongX[1] = wholly, wholly
		n.normalise(1)
	}
	return g
}

// errorLeft denoises some light with noise of one hue, and returns the share of the error that stays.
func errorLeft(light func(x, y int) scene.RGB, hue scene.RGB) float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), make(trace.Plane, side*side)
	draw := func() scene.RGB { return hue.Scale(float32(random.NormFloat64())) }
	for i := range values {
		values[i] = trace.Estimate{Mean: light(i%side, i/side).Add(draw()), Noise: draw()}
	}
	squares := func() (sum float64) {
		for i, e := range values {
			d := e.Mean.Sub(light(i%side, i/side))
			sum += float64(d.R*d.R + d.G*d.G + d.B*d.B)
		}
		return sum
	}
	before := squares()
	newDenoiser(nil, grid()).denoise(values)
	return math.Sqrt(squares() / before)
}

func TestStripesOfOneTexelAreSmoothedAlongTheirLength(t *testing.T) {
	for name, light := range map[string]func(x, y int) scene.RGB{
		"columns": func(x, _ int) scene.RGB { return scene.Grey(1 + float32(x*x%5)) },
		"rows":    func(_, y int) scene.RGB { return scene.Grey(1 + float32(y*y%5)) },
	} {
		if left := errorLeft(light, scene.Grey(0.05)); left > 0.7 {
			t.Errorf("%s keep %.2f of their error", name, left)
		}
	}
}

func TestNoiseOfHueAloneIsRemovedAsWellAsGrey(t *testing.T) {
	even := func(_, _ int) scene.RGB { return scene.Grey(1) }
	hue := scene.RGB{R: -0.05 * scene.RGB{B: 1}.Luminance() / scene.RGB{R: 1}.Luminance(), B: 0.05}
	if grey, coloured := errorLeft(even, scene.Grey(0.05)), errorLeft(even, hue); grey > 0.25 || coloured > 1.01*grey {
		t.Errorf("grey noise keeps %.2f, and that of hue %.2f", grey, coloured)
	}
}

func TestOnlyTheNearGuardBandIsRead(t *testing.T) {
	// Two own texels read 3, from which a chain runs on to 9. Texel 2 reads an own one, but none reads it.
	var l Links
	for i, to := range []int32{1, 3, 0, 5, 2, 6, 7, 8, 9, 9} {
		l.nodes = append(l.nodes, node{
			own: 0.5, links: [maxLinks]int32{to, int32(i), int32(i), int32(i), int32(i)}, weights: [maxLinks]float32{0.5},
		})
	}
	if read := l.Confine(2); !slices.Equal(read, []bool{true, true, false, true, false, true, true, true, false, false}) {
		t.Errorf("got %v", read)
	}
	if last := l.nodes[7]; last.own != 1 || last.weights[0] != 0 {
		t.Errorf("the last texel that is read still takes light from beyond: %+v", last)
	}
}

func TestTheAssemblyAveragesAsTheGoDoes(t *testing.T) {
	g, random := grid(), rand.New(rand.NewPCG(5, 6))
	values, got, want := make(trace.Plane, side*side), make(trace.Plane, side*side), make(trace.Plane, side*side)
	color := func() scene.RGB { return scene.RGB{R: random.Float32(), G: random.Float32(), B: random.Float32()} }
	for i := range values {
		values[i] = trace.Estimate{Mean: color(), Noise: color()}
		g.nodes[i].links[maxLinks-1], g.nodes[i].weights[maxLinks-1] = random.Int32N(side*side), random.Float32()
	}
	for _, run := range [][2]int{{0, 0}, {1, 2}, {7, 100}, {200, side * side}} {
		average(got[run[0]:run[1]], values, g.nodes[run[0]:run[1]], run[0])
		averagePortable(want[run[0]:run[1]], values, g.nodes[run[0]:run[1]], run[0])
	}
	if !slices.Equal(got, want) {
		t.Error("they differ")
	}
	links := Links{g.nodes}
	if !links.Fit(side*side) || links.Fit(side*side+1) || (Links{g.nodes[:side]}).Fit(side) {
		t.Error("links are not held to their texels")
	}
}
