package sample

import (
	"math"
	"slices"
	"testing"

	"kiln/scene"
)

// stratified reports whether 2ⁿ points put one in each cell of every grid of 2ⁿ cells.
func stratified(points [][2]float32) bool {
	for columns := 1; columns <= len(points); columns *= 2 {
		taken := make([]bool, len(points))
		for _, p := range points {
			taken[int(p[1]*float32(len(points)/columns))*columns+int(p[0]*float32(columns))] = true
		}
		if slices.Contains(taken, false) {
			return false
		}
	}
	return true
}

func points(s Sequence, from, to int) (all [][2]float32) {
	for i := from; i < to; i++ {
		u, v := s.At(i)
		all = append(all, [2]float32{u, v})
	}
	return all
}

func TestEveryRunOfATexelIsStratified(t *testing.T) {
	for seed := range 40 {
		s := ForTexel(uint32(seed), 37*seed, 11*seed, 256).Stream(uint32(seed % 3))
		for count := 2; count <= 256; count *= 2 {
			if !stratified(points(s, 0, count)) || !stratified(points(s, 256-count, 256)) {
				t.Fatalf("seed %d: a run of %d is not stratified", seed, count)
			}
		}
	}
}

func TestABlockOfTexelsIsStratified(t *testing.T) {
	var all [][2]float32
	for i := range 16 {
		all = append(all, points(ForTexel(7, 36+i%4, 8+i/4, 16), 0, 16)...)
	}
	if !stratified(all) {
		t.Error("the samples of 4 × 4 texels are not stratified together")
	}
}

func TestNetsAreStratifiedAndUnbiased(t *testing.T) {
	var sum float64
	const nets = 4000
	for i := range nets {
		net, all := ForTexel(9, i%50, i/50, 1).Net(i%7), [][2]float32{}
		for k := range 1 << (i % 10) {
			u, v := net.At(k)
			all = append(all, [2]float32{u, v})
		}
		sum += float64(all[0][0]*all[0][1]) / nets
		if !stratified(all) {
			t.Fatalf("the first %d points of net %d are not stratified", len(all), i)
		}
	}
	if math.Abs(sum-0.25) > 0.012 {
		t.Errorf("the mean product of the first point's coordinates is %.4f, want 0.25", sum)
	}
}

func TestStreamsAndRandomAreUncorrelated(t *testing.T) {
	const count = 20000
	var streams, draws float64
	for i := range count {
		s := ForTexel(3, i%200, i/200, 8)
		a, _ := s.Stream(0).At(0)
		b, _ := s.Stream(1).At(0)
		random := s.Random()
		streams, draws = streams+float64(a*b)/count, draws+float64(random.Next()*random.Next())/count
	}
	if math.Abs(streams-0.25) > 0.006 || math.Abs(draws-0.25) > 0.006 {
		t.Errorf("the mean products are %.4f and %.4f, want 0.25", streams, draws)
	}
}

func TestWarpsHaveTheirMoments(t *testing.T) {
	axis, across := scene.Vec3{X: 0.6, Z: -0.8}, scene.Vec3{Y: 1}
	square := func(x float32) float32 { return x * x }
	for name, c := range map[string]struct {
		of   func(u, v float32) float32
		want float64
	}{
		"disc x":         {func(u, v float32) float32 { x, _ := ConcentricDisc(u, v); return x }, 0},
		"disc y²":        {func(u, v float32) float32 { _, y := ConcentricDisc(u, v); return y * y }, 1.0 / 4},
		"disc x²y²":      {func(u, v float32) float32 { x, y := ConcentricDisc(u, v); return square(x * y) }, 1.0 / 24},
		"cosine height":  {func(u, v float32) float32 { return CosineHemisphere(axis, u, v).Dot(axis) }, 2.0 / 3},
		"cosine length":  {func(u, v float32) float32 { return square(CosineHemisphere(axis, u, v).Len() - 1) }, 0},
		"cone height":    {func(u, v float32) float32 { return UniformCone(axis, 0.4, u, v).Dot(axis) }, 0.8},
		"sphere across²": {func(u, v float32) float32 { return square(UniformCone(axis, 2, u, v).Dot(across)) }, 1.0 / 3},
		"triangle b1":    {func(u, v float32) float32 { b1, _ := UniformTriangle(u, v); return b1 }, 1.0 / 3},
		"triangle b1·b2": {func(u, v float32) float32 { b1, b2 := UniformTriangle(u, v); return b1 * b2 }, 1.0 / 12},
	} {
		const side = 201 // odd, so that the very middle is among them
		got := 0.0
		for i := range side * side {
			got += float64(c.of((float32(i%side)+0.5)/side, (float32(i/side)+0.5)/side)) / (side * side)
		}
		if !(math.Abs(got-c.want) < 3e-4) {
			t.Errorf("the mean of %s is %.5f, want %.5f", name, got, c.want)
		}
	}
}

func TestFromDiscUndoesDisc(t *testing.T) {
	for _, p := range append(points(ForTexel(5, 0, 0, 256), 0, 256), [2]float32{0.5, 0.5}) {
		if u, v := InvertConcentricDisc(ConcentricDisc(p[0], p[1])); !(math.Hypot(float64(u-p[0]), float64(v-p[1])) < 0.003) {
			t.Errorf("%v comes back as %v, %v", p, u, v)
		}
	}
}

func TestTablePicksByWeight(t *testing.T) {
	for _, c := range []struct{ weights, chances []float32 }{
		{[]float32{5}, []float32{1}},
		{[]float32{0, 1, 0, 0, 3, 0}, []float32{0, 0.25, 0, 0, 0.75, 0}},
		{[]float32{0, 0}, []float32{0.5, 0.5}},
		{[]float32{3e38, 3e38}, []float32{0.5, 0.5}},
	} {
		const count = 1024
		table, picked, rests := NewDistribution(c.weights), make([]float32, len(c.weights)), float32(0)
		for i := range count {
			choice, rest := table.Sample(float32(i) / count)
			picked[choice] += 1.0 / count
			rests += rest / count
		}
		last, rest := table.Sample(BelowOne)
		if !slices.Equal(picked, c.chances) || table.PMF(last) != c.chances[last] || c.chances[last] == 0 || !(rest < 1) || rests < 0.498 || rests > 0.5 {
			t.Errorf("%v: picked %v with a mean rest of %v, and lastly %d with %v", c.weights, picked, rests, last, rest)
		}
	}
}
