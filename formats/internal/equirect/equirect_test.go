package equirect

import (
	"math"
	"math/rand/v2"
	"testing"

	"kiln/scene"
)

func solidAngle(y, width, height int) float64 {
	edge := func(y int) float64 { return math.Cos(math.Pi * float64(y) / float64(height)) }
	return (edge(y) - edge(y+1)) * 2 * math.Pi / float64(width)
}

func TestReducingKeepsEnergyAndItsPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{8192, 4096}, {3001, 1499}, {2049, 1025}, {5000, 40}, {64, 32}} {
		width, height := size[0], size[1]
		for _, y := range []int{0, 1, random.IntN(height), height / 2, height - 1} {
			sky, x := New(width, height), random.IntN(width)
			sky.Add(x, y, scene.Grey(1e6))
			var energy float64
			for i, c := range sky.Pix {
				if c.G == 0 {
					continue
				}
				column, row := i%sky.Width, i/sky.Width
				energy += float64(c.G) * solidAngle(row, sky.Width, sky.Height)
				if max(abs(column-x*sky.Width/width), abs(row-y*sky.Height/height)) > 1 {
					t.Errorf("%v: (%d, %d) reached (%d, %d)", size, x, y, column, row)
				}
			}
			if want := 1e6 * solidAngle(y, width, height); math.Abs(energy/want-1) > 1e-5 {
				t.Errorf("%v: row %d gives %g, want %g", size, y, energy, want)
			}
		}
	}
}

func abs(v int) int { return max(v, -v) }

func TestAnEvenSkyStaysEven(t *testing.T) {
	const width, height = 2500, 1333
	sky := New(width, height)
	for i := range width * height {
		sky.Add(i%width, i/width, scene.Grey(3))
	}
	for i, c := range sky.Pix {
		if math.Abs(float64(c.R)-3) > 1e-5 || len(sky.Pix) != maxWidth*maxHeight {
			t.Fatalf("pixel %d of %d is %v", i, len(sky.Pix), c)
		}
	}
}
