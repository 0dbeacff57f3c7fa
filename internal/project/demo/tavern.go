package demo

import "github.com/go-gl/mathgl/mgl64"

// The tavern's room, in the house's own space.
const (
	wallThickness = 0.4
	floorY        = 0.1
	ceilingY      = storey + 0.35
)

func (t *town) tavernHouse() house {
	return house{"Inn", 40, 30.6, west, 9, 7, 2, t.cream, t.clay, t.wine, nil, false, true, "LB"}
}

// tavern is the one house that can be walked into. The sun comes in by its door and windows.
func (t *town) tavern() {
	h := t.tavernHouse()
	upper := new(shape)
	t.raise(h, upper, ceilingY)
	t.put(h.name, upper, h.place())
	t.glaze(h, 1)
	t.tavernShell(h)
	t.tavernFurniture(h.place())

	sign := new(shape)
	sign.beam(t.iron, vec{0, 0, 0}, vec{0, 0, 1.3}, 0.07)
	sign.block(t.wine, vec{0, -0.85, 0.8}, 0.07, 0.8, 0.8)
	sign.block(t.ochre, vec{0, -0.63, 0.8}, 0.11, 0.36, 0.36)
	t.put("Inn_sign", sign, h.place().Mul4(shift(-4.2, 3.9, 0)))
}

func (t *town) tavernShell(h house) {
	half, back := h.width/2, -h.depth
	walls, joinery := new(shape), new(shape)
	walls.box(h.wall, vec{-half, 0, back}, vec{half, ceilingY, back + wallThickness})
	walls.box(h.wall, vec{-half, 0, back + wallThickness}, vec{wallThickness - half, ceilingY, -wallThickness})
	walls.box(h.wall, vec{half - wallThickness, 0, back + wallThickness}, vec{half, ceilingY, -wallThickness})

	const opening, head, middle = 1.4, 2.5, -wallThickness / 2
	left := -half
	for bay := range 4 {
		x, sill := h.width*(float64(bay)-1.5)/4, 0.9
		walls.box(h.wall, vec{left, 0, -wallThickness}, vec{x - opening/2, ceilingY, 0})
		walls.block(h.wall, vec{x, head, middle}, opening, ceilingY-head, wallThickness)
		joinery.block(t.timber, vec{x, head - 0.04, middle}, opening+0.4, 0.2, wallThickness+0.1)
		left = x + opening/2
		if bay == 1 { // the door
			walls.block(t.quay, vec{x, -0.05, middle}, opening, floorY+0.05, wallThickness)
			continue
		}
		walls.block(h.wall, vec{x, 0, middle}, opening, sill, wallThickness)
		joinery.block(t.timber, vec{x, sill - 0.04, middle}, opening+0.2, 0.1, wallThickness+0.2)
		joinery.block(h.woodwork, vec{x, sill, -0.1}, 0.1, head-sill, 0.08)
		joinery.block(h.woodwork, vec{x, 1.85, -0.1}, opening, 0.1, 0.06)
	}
	walls.box(h.wall, vec{left, 0, -wallThickness}, vec{half, ceilingY, 0})
	for x := -3.0; x <= 3; x += 2 {
		joinery.box(t.timber, vec{x - 0.12, ceilingY - 0.24, back + 0.3}, vec{x + 0.12, ceilingY + 0.05, -0.3})
	}
	for _, x := range []float64{-half, half} {
		joinery.box(t.timber, vec{x - 0.08, ceilingY - 0.2, back}, vec{x + 0.08, ceilingY + 0.2, 0})
	}
	t.put("Tavern_walls", walls, h.place())
	t.put("Tavern_joinery", joinery, h.place())

	floor := new(shape)
	floor.box(t.boards, vec{wallThickness - half, -0.1, back + wallThickness},
		vec{half - wallThickness, floorY, -wallThickness})
	t.put("Tavern_floor", floor, h.place())
}

func (t *town) tavernFurniture(room mgl64.Mat4) {
	hearth := new(shape)
	hearth.block(t.stone, vec{-0.9, 0, 0.35}, 0.45, 1.15, 0.7)
	hearth.block(t.stone, vec{0.9, 0, 0.35}, 0.45, 1.15, 0.7)
	hearth.block(t.timber, vec{0, 1.15, 0.4}, 2.5, 0.2, 0.8)
	hearth.block(t.stone, vec{0, 1.35, 0.25}, 1.7, ceilingY-1.35, 0.5)
	hearth.block(t.soot, vec{0, 0, 0.05}, 1.35, 1.15, 0.1)
	for i, x := range []float64{-0.3, 0, 0.28} {
		hearth.lathe(t.fire, vec{x, 0, 0.32}, 5, 0.1, 0, 0.17, 0.16, 0, 0.5+0.25*float64(i%2))
	}
	t.put("Tavern_hearth", hearth, room.Mul4(stand(-4.1, floorY, -3.6, east)))

	rug := new(shape)
	rug.block(t.wine, vec{}, 2, 0.03, 2.6)
	t.put("Tavern_rug", rug, room.Mul4(shift(-2, floorY, -3.6)))

	bar := new(shape)
	bar.block(t.teal, vec{}, 3.6, 1, 0.5)
	bar.block(t.boards, vec{0, 1, 0}, 3.8, 0.08, 0.7)
	for shelf, y := range []float64{1.4, 2} {
		bar.block(t.timber, vec{0, y, -1}, 3.4, 0.06, 0.3)
		for i := range 7 {
			glass := []*material{t.teal, t.ochre, t.wine, t.navy}[(i+2*shelf)%4]
			bar.lathe(glass, vec{0.45 * float64(i-3), y + 0.05, -1}, 5, 0.07, 0, 0.07, 0.2, 0.02, 0.36)
		}
	}
	t.put("Tavern_bar", bar, room.Mul4(shift(-0.4, floorY, -5.45)))

	for _, spot := range [][2]float64{{-3, -1.4}, {1, -1.6}, {3.1, -1.7}, {0.9, -3.7}} {
		t.table(room.Mul4(stand(spot[0], floorY, spot[1], 40*spot[0])))
	}
	t.barrel(room.Mul4(shift(-3.5, floorY, -6)))
	t.table(room.Mul4(stand(1.3, 0, 1.5, 5)))
	t.table(room.Mul4(stand(-3.2, 0, 1.5, -10)))
}
