package ies

import (
	"cmp"
	"math"
	"slices"

	"kiln/scene"
)

const degree = math.Pi / 180

// profile spells out the symmetry that the horizontal angles of type C imply. Its values are still in candela.
func (w *web) profile() *scene.Profile {
	type plane struct {
		angle float32
		index int
	}
	first, last := w.horizontal[0], w.horizontal[len(w.horizontal)-1]
	var planes []plane
	for i, a := range w.horizontal {
		images := []float32{a}
		switch {
		case first == 0 && last == 90:
			images = []float32{a, 180 - a, 180 + a, -a}
		case first == 0 && last == 180:
			images = []float32{a, -a}
		case last-first == 180:
			images = []float32{a, 2*first - a}
		}
		for _, image := range images {
			planes = append(planes, plane{float32(math.Mod(float64(image)+1440, 360)), i})
		}
	}
	slices.SortStableFunc(planes, func(a, b plane) int { return cmp.Compare(a.angle, b.angle) })
	planes = slices.CompactFunc(planes, func(a, b plane) bool { return a.angle == b.angle })
	before, after := planes[len(planes)-1], planes[0]
	before.angle, after.angle = before.angle-360, after.angle+360

	p := &scene.Profile{Peak: slices.Max(w.candelas)}
	for _, a := range w.vertical {
		p.Polar = append(p.Polar, a*degree)
	}
	for _, at := range slices.Concat([]plane{before}, planes, []plane{after}) {
		p.Azimuth = append(p.Azimuth, at.angle*degree)
		p.Values = append(p.Values, w.candelas[at.index*len(w.vertical):][:len(w.vertical)]...)
	}
	return p
}

// asTypeC measures a floodlight or a vehicle's lamp again, about the way that it points. Its vertical angles rise
// towards the horizontal angle 0 of type C, and its horizontal ones towards 90.
func (w *web) asTypeC() *web {
	c := &web{kind: typeC}
	for i := range 361 {
		c.vertical = append(c.vertical, float32(i)/2)
	}
	for azimuth := 0.0; azimuth < 360; azimuth += 2 {
		c.horizontal = append(c.horizontal, float32(azimuth))
		for _, polar := range c.vertical {
			sin, ahead := math.Sincos(float64(polar) * degree)
			up, aside := sin*math.Cos(azimuth*degree), sin*math.Sin(azimuth*degree)
			vertical, horizontal := math.Atan2(up, ahead), math.Asin(aside)
			if w.kind == typeA {
				vertical, horizontal = math.Asin(up), math.Atan2(aside, ahead)
			}
			c.candelas = append(c.candelas, w.at(float32(vertical/degree), float32(horizontal/degree)))
		}
	}
	return c
}

// at reads a web of type A or B. Angles that start at 0 are mirrored, and it is dark beyond them.
func (w *web) at(vertical, horizontal float32) float32 {
	if w.vertical[0] == 0 {
		vertical = max(vertical, -vertical)
	}
	if w.horizontal[0] == 0 {
		horizontal = max(horizontal, -horizontal)
	}
	table := scene.Profile{Polar: w.vertical, Azimuth: w.horizontal, Values: w.candelas}
	if len(w.horizontal) < 2 || horizontal < w.horizontal[0] || horizontal > w.horizontal[len(w.horizontal)-1] {
		return 0
	}
	return table.At(vertical, horizontal)
}
