package demo

import (
	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

var lamplight = scene.RGB{R: 1, G: 0.56, B: 0.22}

// streetLamp is the prefab that kiln.toml places along the streets.
func (t *town) streetLamp() {
	t.repeat("Lamp_post", mgl64.Ident4(), func(s *shape) {
		s.lathe(t.iron, vec{}, 6, 0.17, 0, 0.13, 0.6, 0.06, 0.8, 0.05, 2.85, 0.08, 3)
	})
	t.lantern("Street lamp", shift(0, 3, 0), 20, 9)
}

// lights places the other lamps. The sun and the area lights are in kiln.toml.
func (t *town) lights() {
	room := t.tavernHouse().place()
	for _, x := range []float64{-1, 1} {
		t.lantern("Tavern lamp", room.Mul4(shift(x, 2.22, -3.3+1.3*x)).Mul4(mgl64.Scale3D(0.7, 0.7, 0.7)), 4, 9)
	}
	t.lantern("Belfry lamp", shift(towerX+0.9, 13.42, towerZ+0.9), 10, 5)
	t.lantern("Bridge lamp", shift(canalX, 0.56, streetZ).Mul4(mgl64.Scale3D(0.7, 0.7, 0.7)), 9, 8)

	from, to := vec{towerX, 9.6, towerZ + 3.9}, vec{towerX, clockY, towerZ + 2.1}
	t.repeat("Floodlight", shift(from.Elem()), func(s *shape) {
		s.beam(t.iron, vec{0, -0.2, -1.8}, vec{0, -0.2, 0}, 0.06)
		s.block(t.iron, vec{0, -0.26, 0.05}, 0.3, 0.16, 0.2)
	})
	t.file.Lights = append(t.file.Lights, scene.Light{
		Name: "Clock floodlight", Type: scene.Spot, Position: from, Direction: scene.Narrow(to.Sub(from).Normalize()),
		Up: scene.Vec3{Y: 1}, Color: lamplight, Intensity: 30, Range: 8, InnerCone: 0.35, OuterCone: 0.65,
	})
}

// lantern places a glowing lantern by its foot, with a point light inside.
func (t *town) lantern(name string, at mgl64.Mat4, candela, reach float32) {
	t.repeat("Lantern", at, func(s *shape) {
		s.lathe(t.lamp, vec{}, 4, 0.12, 0, 0.2, 0.48)
		s.lathe(t.iron, vec{}, 4, 0.27, 0.48, 0.06, 0.7, 0, 0.88)
	})
	t.file.Lights = append(t.file.Lights, scene.Light{
		Name: t.numbered(name), Type: scene.Point, Position: mgl64.TransformCoordinate(vec{0, 0.38, 0}, at),
		Direction: scene.Vec3{Y: -1}, Up: scene.Vec3{Z: 1}, Color: lamplight, Intensity: candela, Range: reach,
	})
}
