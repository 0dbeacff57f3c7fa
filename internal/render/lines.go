package render

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// walk visits the pixels of the line from a to b that are within a picture of the given size, with
// how far along the line each one is.
func walk(a, b mgl64.Vec2, size image.Point, visit func(pixel image.Point, along float64)) {
	step, first, last := b.Sub(a), 0.0, 1.0
	for axis, limit := range [...]float64{float64(size.X), float64(size.Y)} {
		if max(a[axis], b[axis]) < 0 || min(a[axis], b[axis]) >= limit {
			return
		}
		if step[axis] != 0 {
			in, out := -a[axis]/step[axis], (limit-a[axis])/step[axis]
			first, last = max(first, min(in, out)), min(last, max(in, out))
		}
	}
	length := max(math.Abs(step[0]), math.Abs(step[1])) * (last - first)
	if !(length >= 0 && length <= 2*maxSide) {
		return
	}
	count := math.Ceil(length) + 1
	for i := 0.0; i <= count; i++ {
		along := first + (last-first)*i/count
		pixel := image.Pt(int(a[0]+step[0]*along), int(a[1]+step[1]*along))
		if pixel.In(image.Rectangle{Max: size}) {
			visit(pixel, along)
		}
	}
}

// drawSeams lays the measured seams over a picture, the worst on top. Where a seam is hidden it is
// dotted, and only if it is bad enough to go looking for.
func (s *Shot) drawSeams(picture *image.RGBA, stage Stage, subjects []*subject) {
	var seams []SeamLine
	for _, piece := range stage.Pieces {
		seams = append(seams, piece.Seams...)
	}
	slices.SortStableFunc(seams, func(a, b SeamLine) int { return cmp.Compare(a.Error, b.Error) })
	t, n := newTracer(s, stage), s.film.samples()
	pen := image.Rect(0, 0, 1, 1).Inset(-s.film.Height / 400)
	for _, seam := range seams {
		a, b, ok := s.lens.inFront(s.lens.local(seam.From), s.lens.local(seam.To))
		if !ok {
			continue
		}
		heat := seam.Error / s.seamLimit
		from, to := s.lens.project(a).Mul(1/float64(n)), s.lens.project(b).Mul(1/float64(n))
		walk(from, to, picture.Rect.Max, func(pixel image.Point, along float64) {
			depth := 1 / ((1-along)/a[2] + along/b[2])
			// A surface seen at a slant changes its depth by several pixels' worth within one pixel.
			slack := depth * max(8*s.lens.stepY*float64(n), 0.01)
			hidden := float64(t.probe(pixel.Mul(n).Add(image.Pt(n/2, n/2)), subjects).hit.Distance) < depth-slack
			if hidden && (heat < 0.5 || (pixel.X+2*pixel.Y)/(2*pen.Dx())%2 == 0) {
				return
			}
			dot := pen.Add(pixel)
			for y := dot.Min.Y; y < dot.Max.Y; y++ {
				for x := dot.Min.X; x < dot.Max.X; x++ {
					picture.SetRGBA(x, y, Heat(heat))
				}
			}
		})
	}
}
