package encode

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

func TestRangedLightKeepsItsValueOrItsHue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	code := rgbm{34.493242, 16}
	roundTrip := func(c scene.RGB) scene.RGB { return decodeRGBM(code.blended(code.encode(c, code.multiplierFor(c)))) }
	for range 5000 {
		c := scene.RGB{R: random.Float32(), G: 0.5 + random.Float32()/2, B: random.Float32()}.Scale(float32(math.Exp2(12*random.Float64() - 3)))
		want := c.Scale(min(code.limit/max(c.R, c.G, c.B), 1))
		if got := roundTrip(c); lightError(want, got, 0) > 0.012 {
			t.Fatalf("%v became %v, want %v", c, got, want)
		}
	}
	if got := roundTrip(scene.RGB{}); got != (scene.RGB{}) {
		t.Errorf("black became %v", got)
	}
}

func TestEveryChannelOfAMapsMipsComesFromMappedTexelsAlone(t *testing.T) {
	random, inside := rand.New(rand.NewPCG(2, 2)), scene.RGBA{RGB: scene.RGB{R: 0.25, G: 0.5, B: 0.75}, A: 0.125}
	from, coverage := Image{20, 12, make([]scene.RGBA, 240)}, make([]scene.Coverage, 240)
	for i := range coverage {
		coverage[i] = []scene.Coverage{scene.Empty, scene.Mapped, scene.Buried}[random.IntN(3)]
		if coverage[i] == scene.Mapped {
			from.Pix[i] = inside
		}
	}
	levels := MapMips(from, coverage)
	for k, level := range levels[1:] {
		if i := slices.IndexFunc(level.Pix, func(c scene.RGBA) bool { return mapError(c, inside) > 1e-6 }); i >= 0 || len(levels) != 5 {
			t.Fatalf("level %d of %d is %v", k+1, len(levels), level.Pix)
		}
	}
}

func TestSamplesAreThePointsInATriangle(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		s := samples{9, 7, make([]bool, 63)}
		var corners [3]mgl64.Vec2
		for k := range corners {
			// Quarters put many corners and edges exactly on points, and some beyond the page.
			corners[k] = [2]float64{float64(random.IntN(52)-8) / 4, float64(random.IntN(44)-8) / 4}
		}
		s.fill(corners)
		for i, got := range s.Pix {
			var sides [3]float64
			for k, a := range corners {
				b := corners[(k+1)%3]
				sides[k] = (b[0]-a[0])*(float64(i/9)-a[1]) - (b[1]-a[1])*(float64(i%9)-a[0])
			}
			want := slices.Min(sides[:]) >= 0 || slices.Max(sides[:]) <= 0
			if got != want && sides[0]+sides[1]+sides[2] != 0 {
				t.Fatalf("point %d, %d of %v: got %v", i%9, i/9, corners, got)
			}
		}
	}
}

func TestSpreadMatchesSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var all []float64
	pages, sum := make([]*histogram, 3), 0.0
	for p := range pages {
		pages[p] = newHistogram()
		for texel := range 250 {
			e := float32(random.ExpFloat64())
			all, sum = append(all, float64(e)), sum+float64(e)
			pages[p].add(e, texel)
		}
	}
	slices.Sort(all)
	got, worst := spreadOf(pages)
	p99 := all[int(math.Ceil(0.99*float64(len(all))))-1]
	if got.P99 < p99 || got.P99 > 1.01*p99 || got.Worst != all[len(all)-1] || float64(pages[worst].worst) != got.Worst || math.Abs(got.Mean-sum/float64(len(all))) > 1e-9 {
		t.Errorf("got %+v, want a 99th percentile of %v", got, p99)
	}
}

func TestAMirroredCubemapShowsEachDirectionWithXNegated(t *testing.T) {
	// These are the KTX specification's directions for a point of each face.
	direction := func(face int, a, b float32) scene.RGB {
		return []scene.RGB{{R: 1, G: -b, B: -a}, {R: -1, G: -b, B: a}, {R: a, G: 1, B: b}, {R: a, G: -1, B: -b}, {R: a, G: -b, B: 1}, {R: -a, G: -b, B: -1}}[face]
	}
	var faces [6]*scene.Picture
	for f := range faces {
		faces[f] = scene.NewPicture(2, 2)
		for i := range 4 {
			faces[f].Pix[i] = direction(f, float32(i%2)-0.5, float32(i/2)-0.5)
		}
	}
	for f, face := range mirrored([][6]*scene.Picture{faces})[0] {
		for i, got := range face.Pix {
			if want := faces[f].Pix[i]; got != (scene.RGB{R: -want.R, G: want.G, B: want.B}) {
				t.Errorf("face %d, texel %d looks along %v and shows %v", f, i, want, got)
			}
		}
	}
}
