package demo

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// market furnishes the square and the street.
func (t *town) market() {
	t.fountain(shift(18.5, 0, 27.5))
	t.stall(stand(12, 0, 25.6, 20), t.tealCanvas, t.coral, t.ochre)
	t.stall(stand(24.2, 0, 28, -12), t.redCanvas, t.ochre, t.sage)
	t.stall(stand(11.2, 0, 31.8, 65), t.goldCanvas, t.wine, t.sage)
	for _, spot := range [][2]float64{
		{26.6, 27.2}, {26.9, 28.1}, {39.2, 35.9}, {38.5, 36.3}, {39.2, 46.4}, {14.3, 17.7}, {37.4, 8.6},
	} {
		t.barrel(shift(spot[0], 0, spot[1]))
	}
	for _, spot := range [][4]float64{
		{21.6, 0, 25.4, 10}, {22.5, 0, 25.6, -8}, {22, 0.7, 25.5, 30},
		{37, 0, 41, 15}, {9.9, 0, 25.2, 40}, {26.8, 0, 11, 5},
	} {
		t.repeat("Crate", stand(spot[0], spot[1], spot[2], spot[3]), func(s *shape) {
			s.block(t.boards, vec{}, 0.75, 0.7, 0.75)
		})
	}
	for _, spot := range [][3]float64{{12.4, 35.3, north}, {20.4, 44, west}, {24.7, 42, east}} {
		t.repeat("Bench", stand(spot[0], 0, spot[1], spot[2]), func(s *shape) {
			s.block(t.teal, vec{0, 0.42, 0}, 1.8, 0.07, 0.5)
			s.block(t.teal, vec{0, 0.6, -0.25}, 1.8, 0.3, 0.06)
			s.block(t.iron, vec{-0.7, 0, -0.04}, 0.08, 0.62, 0.46)
			s.block(t.iron, vec{0.7, 0, -0.04}, 0.08, 0.62, 0.46)
		})
	}
	t.bunting(vec{25.5, 6.4, 16.7}, vec{39.8, 6, 18.8})
	t.bunting(vec{14, 5.6, 17}, vec{15.2, 3.7, 33})
}

func (t *town) fountain(at mgl64.Mat4) {
	s := new(shape)
	s.lathe(t.stone, vec{}, 8, 2.3, -0.05, 2.3, 0.15, 2, 0.15, 2, 0.7, 1.6, 0.7, 1.6, 0.3)
	s.lathe(t.water, vec{}, 8, 1.7, 0.2, 1.7, 0.52)
	s.lathe(t.trim, vec{}, 8, 0.42, 0.4, 0.22, 1.4, 0.9, 1.75, 0.9, 1.87, 0.15, 1.8, 0.12, 2.4, 0.28, 2.62, 0, 2.95)
	s.lathe(t.water, vec{}, 8, 0.74, 1.8, 0.74, 1.89)
	t.put("Fountain", s, at)
}

func (t *town) stall(at mgl64.Mat4, canvas *material, wares ...*material) {
	s := new(shape)
	s.block(t.boards, vec{0, 0, 0.4}, 2.5, 0.85, 0.9)
	for _, x := range []float64{-1.3, 1.3} {
		s.block(t.timber, vec{x, 0, 0.85}, 0.1, 2.3, 0.1)
		s.block(t.timber, vec{x, 0, -0.85}, 0.1, 2.3, 0.1)
	}
	for i := range 4 {
		s.lathe(wares[i%len(wares)], vec{0.6*float64(i) - 0.9, 0.84, 0.5}, 6, 0.26, 0, 0.22, 0.16, 0.08, 0.28)
	}
	for _, heading := range []float64{south, north} {
		s.merge(awning(canvas, 3, 1.15), stand(0, 2.72, 0, heading).Mul4(shift(0, 0, 0.02)))
	}
	t.put(t.numbered("Stall"), s, at)
}

func (t *town) barrel(at mgl64.Mat4) {
	t.repeat("Barrel", at, func(s *shape) {
		s.lathe(t.boards, vec{}, 8, 0.3, 0, 0.38, 0.45, 0.3, 0.9)
		s.lathe(t.iron, vec{}, 8, 0.345, 0.17, 0.36, 0.25)
		s.lathe(t.iron, vec{}, 8, 0.36, 0.65, 0.345, 0.73)
	})
}

func (t *town) table(at mgl64.Mat4) {
	t.repeat("Table", at, func(s *shape) {
		s.lathe(t.timber, vec{}, 4, 0.2, 0, 0.06, 0.12, 0.06, 0.72)
		s.lathe(t.boards, vec{}, 10, 0.5, 0.72, 0.5, 0.78)
		s.lathe(t.trim, vec{0.15, 0.78, 0.1}, 5, 0.05, 0, 0.05, 0.14)
		for _, x := range []float64{-0.8, 0.8} {
			s.lathe(t.timber, vec{x, 0, 0}, 4, 0.13, 0, 0.07, 0.4)
			s.lathe(t.wine, vec{x, 0.4, 0}, 8, 0.2, 0, 0.2, 0.07)
		}
	})
}

// bunting hangs a line of flags between two points.
func (t *town) bunting(from, to vec) {
	s, line := new(shape), to.Sub(from)
	flags := int(line.Len() / 0.62)
	point := func(i float64) vec {
		along := i / float64(flags)
		return line.Mul(along).Sub(vec{0, 0.8 * math.Sin(along*math.Pi), 0})
	}
	thickness := line.Cross(vec{0, 1, 0}).Normalize().Mul(0.01)
	for i := range flags {
		n := float64(i)
		s.beam(t.timber, point(n), point(n+1), 0.025)
		cloth := []*material{t.wine, t.trim, t.ochre, t.teal, t.coral}[i%5]
		s.prism(cloth, ring{point(n + 0.17), point(n + 0.83), point(n + 0.5).Sub(vec{0, 0.46, 0})}, thickness)
	}
	t.put(t.numbered("Bunting"), s, shift(from.Elem()))
}
