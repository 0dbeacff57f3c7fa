package render

import (
	"math"
	"testing"

	"kiln/scene"
)

func TestExposureLeavesABlackBakeBlack(t *testing.T) {
	stops := func(light float32, lamps int) float64 {
		page := scene.NewPage(40, 40)
		for i := range page.Pix {
			page.Pix[i], page.Coverage[i] = scene.Grey(light), scene.Mapped
			if i < lamps {
				page.Pix[i] = scene.Grey(0.01)
			}
		}
		return meter{}.add(meterOf(&scene.Chunk{Pages: []*scene.Page{page}})).stops()
	}
	if faint, speck := stops(1e-5, 0), stops(0, 3); faint != 0 || speck != 0 {
		t.Errorf("black bakes get %g and %g stops", faint, speck)
	}
	if got, want := stops(0.01, 0), math.Log2(wellLit/0.01); math.Abs(got-want) > 0.01 {
		t.Errorf("a dim bake gets %g stops, want %g", got, want)
	}
}
