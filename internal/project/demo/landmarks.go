package demo

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

const (
	towerX, towerZ = 23.4, 14.6
	clockY         = 11.2
)

// tower is tall enough to throw its shadow over the canal and across the next chunk.
func (t *town) tower() {
	const half, belfry, cornice = 2.1, 13.4, 16.2
	at := shift(towerX, 0, towerZ)
	shaft := new(shape)
	shaft.lathe(t.stone, vec{}, 4, half+0.3, -0.1, half+0.3, 1, half, 1.3, half, belfry-0.2)
	for _, y := range []float64{4.6, 9.2, belfry - 0.3} {
		shaft.lathe(t.trim, vec{0, y, 0}, 4, half+0.05, 0, half+0.22, 0.16, half+0.22, 0.32)
	}
	shaft.prism(t.trim, arch(vec{0, 0, half - 0.1}, 2, 3.2), vec{0, 0, 0.5})
	shaft.prism(t.wine, arch(vec{0, 0.05, half + 0.3}, 1.5, 2.9), vec{0, 0, 0.14})
	t.put("Tower", shaft, at)

	for heading := 0.0; heading < 360; heading += 90 {
		side := stand(towerX, 0, towerZ, heading).Mul4(shift(0, 0, half))
		t.repeat("Clock", side, func(s *shape) { s.card(t.dial, upright(vec{0, clockY - 1.3, 0.05}, 2.6, 2.6)) })
		t.window(side.Mul4(shift(0, 6.2, 0)), nil, heading == south)
		t.repeat("Belfry_arch", side.Mul4(shift(0, belfry, 0)), func(s *shape) {
			s.block(t.stone, vec{half - 0.5, 0, -0.5}, 0.8, cornice-belfry, 0.8)
			var sections []ring
			for i := range 9 {
				sin, cos := math.Sincos(math.Pi * float64(i) / 8)
				sections = append(sections, slice((half-0.9)*cos, 1.2+1.15*sin, cornice-belfry, -0.75, -0.2))
			}
			s.loft(t.stone, sections...)
		})
	}

	spire := new(shape)
	spire.lathe(t.trim, vec{0, cornice, 0}, 4, half-0.05, 0, half+0.3, 0.3)
	spire.lathe(t.copper, vec{0, cornice + 0.3, 0}, 4, half+0.5, 0, half-0.5, 1, 0.08, 4.8)
	spire.lathe(t.ochre, vec{0, cornice + 5, 0}, 6, 0.05, 0, 0.05, 0.3, 0.22, 0.5, 0.05, 0.7, 0, 1.4)
	t.put("Tower_spire", spire, at)

	bell := new(shape)
	bell.lathe(t.ochre, vec{0, belfry + 1, 0}, 10, 0.7, 0, 0.48, 0.3, 0.4, 0.9, 0.08, 1.15, 0.08, 1.85)
	t.put("Bell", bell, at)
}

// canal lines the water with quays, and adds the bridge and the boats.
func (t *town) canal() {
	quay := func(s *shape) { s.box(t.quay, vec{-2, waterY - 0.1, -1}, vec{2, 0.15, 0}) }
	for z := canalHead + 2.0; z < townSide; z += 4 {
		t.repeat("Quay", stand(canalX-3, 0, z, east), quay)
		t.repeat("Quay", stand(canalX+3, 0, z, west), quay)
		for _, x := range []float64{canalX - 3.4, canalX + 3.4} {
			if z != streetZ {
				t.repeat("Bollard", shift(x, 0.1, z), func(s *shape) {
					s.lathe(t.iron, vec{}, 6, 0.13, 0, 0.1, 0.45, 0.17, 0.5, 0.1, 0.66)
				})
			}
		}
	}
	head := new(shape)
	head.box(t.quay, vec{-3, waterY - 0.1, 0}, vec{3, 0.15, 0.6})
	head.prism(t.soot, arch(vec{0, waterY - 0.6, 0.5}, 1.8, 1.5), vec{0, 0, 0.13})
	t.put("Mill_race", head, shift(canalX, 0, canalHead))

	t.bridge()
	t.boat(stand(33.7, waterY, 31.5, 86), t.wine)
	t.boat(stand(30.3, waterY, 37.5, 98), t.trim)
	t.boat(stand(33.8, waterY, 13.5, 92), t.ochre)
}

const bridgeReach, bridgeHalf = 6.0, 1.9

// deck returns the height of the bridge's road, x metres from its middle.
func deck(x float64) float64 { return 0.02 + 1.7*math.Cos(x/bridgeReach*math.Pi/2) }

func (t *town) bridge() {
	const span, steps = 2.8, 12
	underside := func(x float64) float64 {
		return waterY - 0.1 + 2.35*math.Sqrt(max(1-x*x/(span*span), 0))
	}
	stations := []float64{-bridgeReach, -5, -4}
	for i := range steps + 1 {
		stations = append(stations, -span*math.Cos(math.Pi*float64(i)/steps))
	}
	stations = append(stations, 4, 5, bridgeReach)
	s := new(shape)
	// strip runs along the bridge between two Zs, from a bottom to some height over the road.
	strip := func(p *material, bottom func(x float64) float64, top, back, front float64) {
		var rings []ring
		for _, x := range stations {
			rings = append(rings, slice(x, bottom(x), deck(x)+top, back, front))
		}
		s.loft(p, rings...)
	}
	strip(t.cobbles, underside, 0, -bridgeHalf, bridgeHalf)
	for _, side := range []float64{-1, 1} {
		inner, outer := side*bridgeHalf, side*(bridgeHalf+0.4)
		strip(t.stone, underside, 0.65, inner, outer)
		strip(t.trim, func(x float64) float64 { return deck(x) + 0.65 }, 0.79, inner-side*0.06, outer+side*0.06)
		for _, x := range []float64{-bridgeReach, bridgeReach} {
			foot := vec{x, 0, side * (bridgeHalf + 0.2)}
			s.lathe(t.stone, foot, 4, 0.34, -0.1, 0.34, 1, 0.42, 1, 0.42, 1.12, 0, 1.34)
		}
	}
	t.put("Bridge", s, shift(canalX, 0, streetZ))
}

// boat places a rowing boat, which is built along X.
func (t *town) boat(at mgl64.Mat4, hull *material) {
	t.repeat("Boat", at, func(s *shape) {
		var body, left, right []ring
		stations := []vec{{-1.7, 0.4, 0.5}, {-0.9, 0.62, 0.42}, {0.2, 0.66, 0.4}, {1.2, 0.44, 0.48}, {2, 0.1, 0.66}}
		for _, station := range stations {
			x, half, y := station.Elem()
			keel := x * 0.85
			body = append(body, ring{{keel, -0.1, -half * 0.6}, {keel, -0.1, half * 0.6},
				{x * 0.93, 0.2, half * 0.8}, {x * 0.93, 0.2, -half * 0.8}})
			plank := ring{{keel, -0.1, half * 0.6}, {keel, -0.1, half*0.6 + 0.1},
				{x, y, half + 0.04}, {x, y, half - 0.08}}
			left, right = append(left, plank), append(right, plank.moved(mgl64.Scale3D(1, 1, -1)))
		}
		s.loft(t.boards, body...)
		s.loft(hull, left...)
		s.loft(hull, right...)
		s.block(hull, vec{-1.62, 0.05, 0}, 0.14, 0.42, 0.7)
		s.block(t.boards, vec{-0.7, 0.3, 0}, 0.3, 0.06, 1.14)
		s.block(t.boards, vec{0.6, 0.3, 0}, 0.3, 0.06, 1.02)
	}, hull)
}
