package export

import (
	"math"

	"kiln/bake/seam"
	"kiln/scene"
)

// read is a bilinear read of a page.
type read = seam.Read

func blend(texels []scene.RGBA, at *read) (sum scene.RGBA) {
	for k := range at.Count {
		texel := &texels[at.Index[k]]
		sum = scene.RGBA{RGB: sum.AddScaled(texel.RGB, at.Share[k]), A: sum.A + texel.A*at.Share[k]}
	}
	return sum
}

func blendLight(texels []scene.RGB, at *read) (sum scene.RGB) {
	for k := range at.Count {
		sum = sum.AddScaled(texels[at.Index[k]], at.Share[k])
	}
	return sum
}

func readOf(texel int) read {
	return read{Index: [4]int32{int32(texel)}, Share: [4]float32{1}, Count: 1}
}

// shown is one form of a page's light, as a GPU has it: textures that are filtered, and then decoded.
type shown struct {
	textures [][]scene.RGBA
	decode   func(blended []scene.RGBA) scene.RGB
}

// errors returns a function that compares a read of the light with that of the bake.
func (s shown) errors(baked []scene.RGB, floor float32) func(*read) float32 {
	blended := make([]scene.RGBA, len(s.textures))
	return func(at *read) float32 {
		for k, texels := range s.textures {
			blended[k] = blend(texels, at)
		}
		return lightError(blendLight(baked, at), s.decode(blended), floor)
	}
}

// samples are the places at which a page's errors are taken: the centres of its mapped texels, where rounding shows
// most, and the points on a surface that are midway between two or four texels, where filtering does.
// They are a grid of half texels, from the first texel's centre.
type samples raster[bool]

func samplesOf(c *scene.Chunk, index int) samples {
	page := c.Pages[index]
	s := samples{width: 2*page.Width - 1, height: 2*page.Height - 1}
	s.pix = make([]bool, s.width*s.height)
	for i := range c.Renderers {
		r := &c.Renderers[i]
		if r.Page != index {
			continue
		}
		for _, t := range r.Mesh.Triangles {
			var corners [3][2]float64
			for k, v := range t {
				uv, at := r.Mesh.Lightmap[v], r.ScaleOffset
				corners[k][0] = 2*float64(uv.X*at[0]+at[2])*float64(page.Width) - 1
				corners[k][1] = 2*float64(uv.Y*at[1]+at[3])*float64(page.Height) - 1
			}
			s.fill(corners)
		}
	}
	for i, onSurface := range s.pix {
		at, most := s.read(i), scene.Empty
		for _, texel := range at.Index[:at.Count] {
			most = max(most, page.Coverage[texel])
		}
		// No part of a buried texel is seen, so neither is a point on its edge.
		s.pix[i] = most == scene.Mapped && (onSurface || at.Count == 1)
	}
	return s
}

// fill marks the points in a triangle, and on its edges.
func (s samples) fill(corners [3][2]float64) {
	const rounding = 2e-3
	// Rounding up from just under, and down from just over, takes in a point that an edge runs through.
	span := func(low, high float64, count int) (first, last int) {
		if !(low <= high && low < float64(count) && high > -1) {
			return 0, -1
		}
		return int(max(math.Ceil(low-rounding), 0)), int(min(math.Floor(high+rounding), float64(count-1)))
	}
	top, bottom := min(corners[0][1], corners[1][1], corners[2][1]), max(corners[0][1], corners[1][1], corners[2][1])
	firstRow, lastRow := span(top, bottom, s.height)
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
		first, last := span(left, right, s.width)
		for x := first; x <= last; x++ {
			s.pix[row*s.width+x] = true
		}
	}
}

func (s samples) read(point int) (at read) {
	x, y := point%s.width, point/s.width
	for row := y / 2; row <= (y+1)/2; row++ {
		for column := x / 2; column <= (x+1)/2; column++ {
			at.Index[at.Count] = int32(row*(s.width+1)/2 + column)
			at.Count++
		}
	}
	for k := range at.Count {
		at.Share[k] = 1 / float32(at.Count)
	}
	return at
}

// measure returns the errors at every sample.
func (s samples) measure(errorAt func(*read) float32) *histogram {
	h, at := newHistogram(), new(read)
	h.centres = newHistogram()
	for point, taken := range s.pix {
		if taken {
			*at = s.read(point)
			off := errorAt(at)
			h.add(off, int(at.Index[0]))
			if at.Count == 1 {
				h.centres.add(off, int(at.Index[0]))
			}
		}
	}
	return h
}
