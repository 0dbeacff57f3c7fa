package encode

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/seam"
	"kiln/scene"
)

// Blend is a bilinear read.
func Blend(texels []scene.RGBA, at *seam.Read) (sum scene.RGBA) {
	for k := range at.Count {
		texel := &texels[at.Index[k]]
		sum = scene.RGBA{RGB: sum.AddScaled(texel.RGB, at.Share[k]), A: sum.A + texel.A*at.Share[k]}
	}
	return sum
}

func blendLight(texels []scene.RGB, at *seam.Read) (sum scene.RGB) {
	for k := range at.Count {
		sum = sum.AddScaled(texels[at.Index[k]], at.Share[k])
	}
	return sum
}

// samples are the places at which a page's errors are taken: the centres of its mapped texels, where rounding shows
// most, and the points on a surface that are midway between two or four texels, where filtering does.
// They are a grid of half texels, from the first texel's centre.
type samples Raster[bool]

func samplesOf(c *scene.Chunk, index int) samples {
	page := c.Pages[index]
	s := samples{Width: 2*page.Width - 1, Height: 2*page.Height - 1}
	s.Pix = make([]bool, s.Width*s.Height)
	eachTriangle(c, index, func(_ *scene.Renderer, _ [3]uint32, corners [3]mgl64.Vec2) {
		for k, corner := range corners {
			corners[k] = corner.Mul(2).Sub(mgl64.Vec2{1, 1})
		}
		s.fill(corners)
	})
	for i, onSurface := range s.Pix {
		at, kind := s.read(i), scene.Empty
		for _, texel := range at.Index[:at.Count] {
			kind = max(kind, page.Coverage[texel])
		}
		// No part of a buried texel is seen, so neither is a point on its edge.
		s.Pix[i] = kind == scene.Mapped && (onSurface || at.Count == 1)
	}
	return s
}

// eachTriangle visits the triangles on a page, with their corners in its texels.
func eachTriangle(c *scene.Chunk, page int, visit func(*scene.Renderer, [3]uint32, [3]mgl64.Vec2)) {
	width, height := float64(c.Pages[page].Width), float64(c.Pages[page].Height)
	for i := range c.Renderers {
		r := &c.Renderers[i]
		if r.Page != page {
			continue
		}
		for _, t := range r.Mesh.Triangles {
			var corners [3]mgl64.Vec2
			for k, v := range t {
				uv, at := r.Mesh.Lightmap[v], r.ScaleOffset
				corners[k] = mgl64.Vec2{float64(uv.X*at[0]+at[2]) * width, float64(uv.Y*at[1]+at[3]) * height}
			}
			visit(r, t, corners)
		}
	}
}

// fill marks the points in a triangle, and on its edges.
func (s samples) fill(corners [3]mgl64.Vec2) {
	const rounding = 2e-3
	// Rounding up from just under, and down from just over, takes in a point that an edge runs through.
	span := func(low, high float64, count int) (first, last int) {
		if !(low <= high && low < float64(count) && high > -1) {
			return 0, -1
		}
		return int(max(math.Ceil(low-rounding), 0)), int(min(math.Floor(high+rounding), float64(count-1)))
	}
	top, bottom := min(corners[0][1], corners[1][1], corners[2][1]), max(corners[0][1], corners[1][1], corners[2][1])
	firstRow, lastRow := span(top, bottom, s.Height)
	for row := firstRow; row <= lastRow; row++ {
		y, left, right := float64(row), math.Inf(1), math.Inf(-1)
		for k, a := range corners {
			b := corners[(k+1)%3]
			if math.Abs(a[1]-y) <= rounding {
				left, right = min(left, a[0]), max(right, a[0])
			}
			if (a[1] < y) != (b[1] < y) {
				x := a[0] + (b[0]-a[0])*(y-a[1])/(b[1]-a[1])
				left, right = min(left, x), max(right, x)
			}
		}
		first, last := span(left, right, s.Width)
		for x := first; x <= last; x++ {
			s.Pix[row*s.Width+x] = true
		}
	}
}

func (s samples) read(point int) (at seam.Read) {
	x, y := point%s.Width, point/s.Width
	for row := y / 2; row <= (y+1)/2; row++ {
		for column := x / 2; column <= (x+1)/2; column++ {
			at.Index[at.Count] = int32(row*(s.Width+1)/2 + column)
			at.Count++
		}
	}
	for k := range at.Count {
		at.Share[k] = 1 / float32(at.Count)
	}
	return at
}

// measure returns the errors at every sample, and at the centres of texels alone.
func (s samples) measure(errorAt func(*seam.Read) float32) (all, centres *histogram) {
	all, centres = newHistogram(), newHistogram()
	at := new(seam.Read)
	for point, taken := range s.Pix {
		if taken {
			*at = s.read(point)
			off := errorAt(at)
			all.add(off, int(at.Index[0]))
			if at.Count == 1 {
				centres.add(off, int(at.Index[0]))
			}
		}
	}
	return all, centres
}
