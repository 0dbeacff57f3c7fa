package texel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kiln/bake/internal/atlas"
	"kiln/scene"
)

// meets reports whether a triangle overlaps a texel grown by a margin, by looking for a separating axis.
func meets(corners [3]scene.Vec2, x, y int, margin float32) bool {
	middle := scene.Vec2{X: float32(x) + 0.5, Y: float32(y) + 0.5}
	for _, along := range []scene.Vec2{{X: 1}, {Y: 1}, corners[1].Sub(corners[0]), corners[2].Sub(corners[1]), corners[0].Sub(corners[2])} {
		a, b, c := along.Cross(corners[0].Sub(middle)), along.Cross(corners[1].Sub(middle)), along.Cross(corners[2].Sub(middle))
		if reach := (0.5 + margin) * (max(along.X, -along.X) + max(along.Y, -along.Y)); min(a, b, c) >= reach || max(a, b, c) <= -reach {
			return false
		}
	}
	return true
}

func TestRasterIsConservative(t *testing.T) {
	const side = 12
	random := rand.New(rand.NewPCG(1, 2))
	layout := &atlas.Layout{Width: side, Height: side}
	for i := range 900 {
		var corners [3]scene.Vec2
		size := [3]float32{0.01, 1, 8}[i%3]
		for k := range corners {
			corners[k] = scene.Vec2{X: 2 + size*random.Float32(), Y: 2 + size*random.Float32()}.Add(scene.Vec2{X: float32(i%7) / 4, Y: float32(i%5) / 4})
			if i%2 == 0 && size > 1 { // corners and edges on the lines between texels
				corners[k] = scene.Vec2{X: float32(int(corners[k].X)), Y: float32(int(corners[k].Y))}
			}
		}
		layout.Spread, layout.Chart = append(layout.Spread, corners), append(layout.Chart, 0)
	}
	r := NewRaster(nil, layout)
	for i, corners := range layout.Spread {
		area, pieces, texels := math.Abs(float64(corners[1].Sub(corners[0]).Cross(corners[2].Sub(corners[0]))))/2, 0.0, 0
		for texel := range side * side {
			x, y, listed := texel%side, texel/side, slices.Contains(r.At(texel), int32(i))
			if listed && !meets(corners, x, y, 1e-5) || !listed && area > 0 && meets(corners, x, y, -2*minOverlap) {
				t.Fatalf("%v in texel (%d, %d): listed is %v", corners, x, y, listed)
			}
			if listed {
				_, _, piece := (&Target{Raster: r}).piece(int32(i), texel)
				pieces, texels = pieces+float64(piece), texels+1
			}
		}
		if math.Abs(pieces-area) > 0.005 || (texels > 0) != (area > 0) {
			t.Fatalf("%v has area %g, and its fragments in %d texels have %g", corners, area, texels, pieces)
		}
	}
}

func TestPatternFillsEachRowAndColumnAndIsCentred(t *testing.T) {
	var rows, columns uint16
	var sum scene.Vec2
	for i, p := range patterns[0] {
		rows, columns, sum = rows|1<<int(p.Y*MaxSamples), columns|1<<int(p.X*MaxSamples), sum.Add(p)
		if half := float32(i+1) / 2; i%2 == 1 && sum != (scene.Vec2{X: half, Y: half}) {
			t.Errorf("the first %d samples sum to %v", i+1, sum)
		}
	}
	if rows&columns != 0xffff {
		t.Errorf("the rows taken are %016b, and the columns %016b", rows, columns)
	}
}

func TestPatternsTogetherFillEachFinerRowAndColumn(t *testing.T) {
	const cells = Patterns * MaxSamples
	var rows, columns uint64
	for _, pattern := range patterns {
		for _, p := range pattern {
			rows, columns = rows|1<<int(p.Y*cells), columns|1<<int(p.X*cells)
		}
	}
	if rows&columns != 1<<cells-1 {
		t.Errorf("the rows taken are %048b, and the columns %048b", rows, columns)
	}
}
