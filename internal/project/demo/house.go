package demo

import (
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
)

const storey = 2.7

// house is a building. In its own space it stands behind the origin, with its front towards +Z.
type house struct {
	name                 string
	x, z, heading        float64 // of the middle of its front
	width, depth         float64
	floors               int
	wall, roof, woodwork *material
	awning               *material // over a shop window, if it has one
	gabled               bool      // its ridge runs from front to back
	timbered             bool
	open                 string // the other walls that have windows: Left, Right and Back
}

func (t *town) houses() {
	for _, h := range []house{
		{"Chandler", 4.6, 17, south, 6, 6, 2, t.sage, t.russet, t.wine, nil, false, false, "LB"},
		{"Bakery", 11, 17, south, 6, 6.4, 2, t.ochre, t.clay, t.teal, t.redCanvas, true, false, "B"},
		{"Apothecary", 17, 16.6, south, 5.2, 6, 3, t.rose, t.slate, t.navy, t.tealCanvas, true, false, "B"},
		{"Granary", 23.6, 6.6, south, 8, 5.4, 2, t.coral, t.russet, t.navy, nil, false, false, "LB"},
		{"Mill", 32.4, 7.2, south, 8.4, 6, 3, t.cream, t.clay, t.wine, nil, true, true, "LRB"},
		{"Weaver", 41.4, 6.6, south, 8, 5.4, 2, t.sage, t.russet, t.navy, nil, false, false, "RB"},
		{"Merchant", 40, 11.4, west, 5.2, 6.4, 3, t.ochre, t.slate, t.teal, nil, true, false, "B"},
		{"Bookshop", 39.8, 16.8, west, 4.8, 6.4, 3, t.sky, t.clay, t.navy, t.goldCanvas, true, false, "RB"},
		{"Dyer", 40.2, 38.3, west, 4.8, 6.2, 2, t.coral, t.slate, t.teal, nil, true, false, "B"},
		{"Cooper", 40, 43.8, west, 5.2, 6, 2, t.ochre, t.russet, t.navy, t.tealCanvas, true, false, "RB"},
		{"Cottage", 6.2, 28.4, east, 5.4, 4.6, 1, t.cream, t.clay, t.teal, nil, true, true, "LRB"},
	} {
		s := new(shape)
		s.box(t.quay, vec{-h.width/2 - 0.04, -0.05, -0.1}, vec{h.width/2 + 0.04, 0.5, 0.08})
		t.raise(h, s, -0.05)
		t.put(h.name, s, h.place())
		t.glaze(h, 0)
	}
}

func (h house) place() mgl64.Mat4 { return stand(h.x, 0, h.z, h.heading) }

func (h house) eaves() float64 { return float64(h.floors)*storey + 0.5 }

// raise adds a house's solid part to s, from a height up, and places what stands on its roof.
func (t *town) raise(h house, s *shape, from float64) {
	span, length, pitch := h.width, h.depth, 1.05
	turn := shift(0, 0, -h.depth/2)
	if !h.gabled {
		span, length, pitch = h.depth, h.width, 0.85
		turn = stand(0, 0, -h.depth/2, east)
	}
	half, eaves := span/2, h.eaves()
	const overhang, fascia = 0.35, 0.14
	edge := half + overhang
	ridge, back := eaves+fascia+pitch*edge, -length/2
	// Walls and roof are one solid, so that no texels are spent between them.
	solid := new(shape)
	solid.prism(h.wall, ring{
		{0, ridge, back}, {-edge, eaves + fascia, back}, {-edge, eaves, back}, {-half, eaves, back},
		{-half, from, back}, {half, from, back}, {half, eaves, back}, {edge, eaves, back},
		{edge, eaves + fascia, back},
	}, vec{0, 0, length})
	body := solid.topped(h.roof)
	for _, z := range []float64{back - 0.1, 0.1 - back} {
		section := func(x float64) ring {
			y := ridge - pitch*math.Abs(x)
			return slice(x, y-0.22, y+0.12, z-0.2, z+0.2)
		}
		verge := new(shape)
		verge.loft(t.trim, section(-edge-0.08), section(0), section(edge+0.08))
		body.merge(verge.topped(h.roof), mgl64.Ident4())
	}
	body.beam(h.roof, vec{0, ridge - 0.03, back}, vec{0, ridge - 0.03, -back}, 0.22)
	s.merge(body, turn)
	if h.timbered {
		t.frame(h, s)
	} else if h.floors > 1 {
		s.box(t.trim, vec{-h.width/2 - 0.04, storey + 0.35, -0.1}, vec{h.width/2 + 0.04, storey + 0.53, 0.07})
	}

	t.repeat("Chimney", h.place().Mul4(turn).Mul4(shift(-0.9, ridge-1.6, back*0.45)), func(s *shape) {
		s.lathe(t.stone, vec{}, 4, 0.36, 0, 0.36, 2.2, 0.46, 2.2, 0.46, 2.4)
		s.lathe(t.russet, vec{}, 6, 0.18, 2.3, 0.14, 2.85)
	})
	if h.gabled {
		t.window(h.place().Mul4(shift(0, eaves+0.25, 0)).Mul4(mgl64.Scale3D(0.75, 0.75, 1)), nil, h.floors%2 == 1)
	} else {
		t.dormers(h)
	}
}

// frame adds the oak of a half-timbered front.
func (t *town) frame(h house, s *shape) {
	half, eaves := h.width/2, h.eaves()
	for floor := 1; floor <= h.floors; floor++ {
		y := float64(floor)*storey + 0.35
		s.box(t.timber, vec{-half - 0.05, y, -0.1}, vec{half + 0.05, y + 0.22, 0.08})
	}
	bays := bays(h.width)
	for i := range bays + 1 {
		x, foot := -half+h.width*float64(i)/float64(bays), eaves-storey
		s.box(t.timber, vec{x - 0.1, foot, -0.1}, vec{x + 0.1, eaves, 0.05})
	}
	if !h.gabled {
		return
	}
	for _, side := range []float64{-1, 1} {
		s.beam(t.timber, vec{side * 0.8, eaves, -0.04}, vec{side * 0.8, eaves + (half-0.8)*1.05 + 0.3, -0.04}, 0.18)
		s.beam(t.timber, vec{side * 0.8, eaves, -0.05}, vec{side * half * 0.62, eaves + half*0.4 + 0.3, -0.05}, 0.16)
	}
}

func (t *town) dormers(h house) {
	for _, side := range []float64{-1, 1} {
		at := h.place().Mul4(shift(side*h.width/4.4, h.eaves()+0.75, -0.5))
		t.repeat("Dormer", at, func(s *shape) {
			s.prism(h.wall, ring{{-0.6, 0, 0}, {0.6, 0, 0}, {0.6, 1.25, 0}, {0, 1.75, 0}, {-0.6, 1.25, 0}},
				vec{0, 0, -2})
			s.loft(h.roof, slice(-0.8, 1.05, 1.22, -2.1, 0.2), slice(0, 1.72, 1.89, -2.1, 0.2),
				slice(0.8, 1.05, 1.22, -2.1, 0.2))
		}, h.wall, h.roof)
		t.window(at.Mul4(shift(0, 0.4, 0)).Mul4(mgl64.Scale3D(0.65, 0.6, 1)), nil, side > 0)
	}
}

func bays(width float64) int { return max(int(width/1.95), 1) }

// glaze places a house's door and its windows, from a floor up.
func (t *town) glaze(h house, fromFloor int) {
	for _, wall := range []struct {
		letter string
		at     mgl64.Mat4
		bays   int
		width  float64
	}{
		{"", mgl64.Ident4(), bays(h.width), h.width},
		{"L", stand(-h.width/2, 0, -h.depth/2, west), 2, h.depth},
		{"R", stand(h.width/2, 0, -h.depth/2, east), 2, h.depth},
		{"B", stand(0, 0, -h.depth, north), 2, h.width},
	} {
		if !strings.Contains(h.open, wall.letter) {
			continue
		}
		for floor := fromFloor; floor < h.floors; floor++ {
			for bay := range wall.bays {
				x := wall.width * ((float64(bay)+0.5)/float64(wall.bays) - 0.5)
				at := h.place().Mul4(wall.at).Mul4(shift(x, float64(floor)*storey, 0))
				t.opening(h, at, wall.letter == "", floor, bay)
			}
		}
	}
	if h.awning != nil {
		t.put(h.name+"_awning", awning(h.awning, h.width-0.6, 1.4), h.place().Mul4(shift(0, 3.2, 0)))
	}
}

// opening places what belongs in one bay of one floor.
func (t *town) opening(h house, at mgl64.Mat4, front bool, floor, bay int) {
	sill, luck := at.Mul4(shift(0, 1.15, 0)), hash01(t.placed["Window"], len(h.name))
	switch {
	case !front:
		t.window(sill, nil, luck < 0.35)
	case floor == 0 && bay == (bays(h.width)-1)/2:
		t.repeat("Door", at, func(s *shape) {
			s.prism(t.trim, arch(vec{0, 0, -0.05}, 1.4, 2.4), vec{0, 0, 0.17})
			s.prism(h.woodwork, arch(vec{0, 0.1, 0.05}, 1.04, 2.12), vec{0, 0, 0.1})
			s.block(t.quay, vec{0, -0.05, 0.25}, 1.6, 0.2, 0.6)
		}, h.woodwork)
	case floor == 0 && h.awning != nil:
		t.window(at.Mul4(shift(0, 0.8, 0)).Mul4(mgl64.Scale3D(1.55, 1.1, 1)), nil, true)
	case h.timbered:
		t.window(sill, nil, luck < 0.7)
	default:
		t.window(sill, h.woodwork, luck < 0.4)
	}
	if front && floor == 1 && (bay+len(h.name))%3 != 0 {
		t.flowerBox(sill.Mul4(shift(0, -0.32, 0.24)))
	}
}

// window places a window by the middle of its sill. Its shutters may be nil.
func (t *town) window(at mgl64.Mat4, shutters *material, lit bool) {
	materials := []*material{t.darkGlass}
	if lit {
		materials[0] = t.litGlass
	}
	if shutters != nil {
		materials = append(materials, shutters)
	}
	t.repeat("Window", at, func(s *shape) {
		s.block(t.trim, vec{0, 0, 0.02}, 0.98, 1.44, 0.1)
		s.block(t.trim, vec{0, -0.08, 0.07}, 1.14, 0.1, 0.24)
		s.card(materials[0], upright(vec{0, 0.1, 0.08}, 0.78, 1.24))
		if shutters != nil {
			s.block(shutters, vec{-0.69, 0.04, 0.02}, 0.36, 1.36, 0.08)
			s.block(shutters, vec{0.69, 0.04, 0.02}, 0.36, 1.36, 0.08)
		}
	}, materials...)
}

// awning returns a canvas that hangs from the origin and slopes towards +Z.
func awning(canvas *material, width, reach float64) *shape {
	s := new(shape)
	x, drop := -width/2, -0.45*reach
	s.prism(canvas, ring{{x, 0, -0.02}, {x, drop, reach}, {x, drop - 0.05, reach}, {x, -0.05, -0.02}}, vec{width, 0, 0})
	s.box(canvas, vec{x, drop - 0.26, reach}, vec{-x, drop, reach + 0.04})
	return s
}
