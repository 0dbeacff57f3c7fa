// Package texel finds where in the world each texel of a layout lies, and keeps its samples out of
// other geometry.
package texel

import (
	"math"
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Raster lists the triangles that overlap each texel of a layout, however slightly.
type Raster struct {
	*atlas.Layout
	starts    []int32 // texel i has triangles[starts[i]:starts[i+1]]
	triangles []int32
	mappings  []Mapping // by triangle, if the layout has split the mesh's
}

// Mapping takes barycentric coordinates in a source triangle to where they are sampled.
type Mapping struct{ origin, alongU, alongV scene.Vec2 }

// At returns the place of a point.
func (m *Mapping) At(u, v float32) scene.Vec2 {
	return scene.Vec2{X: m.origin.X + m.alongU.X*u + m.alongV.X*v, Y: m.origin.Y + m.alongU.Y*u + m.alongV.Y*v}
}

// Mapping returns that of one of the layout's triangles.
func (r *Raster) Mapping(triangle int32) Mapping {
	if r.mappings != nil {
		return r.mappings[triangle]
	}
	return NewMapping(r.Source(triangle).Weights, r.Spread[triangle])
}

// Place returns where a point of a source triangle is sampled, by one of those that the layout has split it into.
func (r *Raster) Place(triangle int32, u, v float32) scene.Vec2 { return r.mappings[triangle].At(u, v) }

// NewMapping returns the one that takes a triangle with the given weights to the given corners.
func NewMapping(weights, corners [3]scene.Vec2) Mapping {
	ab, ac := corners[1].Sub(corners[0]), corners[2].Sub(corners[0])
	first, second := weights[1].Sub(weights[0]), weights[2].Sub(weights[0])
	perArea := 1 / first.Cross(second)
	m := Mapping{
		alongU: ab.Scale(second.Y).Sub(ac.Scale(first.Y)).Scale(perArea),
		alongV: ac.Scale(first.X).Sub(ab.Scale(second.X)).Scale(perArea),
	}
	m.origin = corners[0].Sub(m.At(weights[0].X, weights[0].Y))
	return m
}

// A triangle that reaches less than this share of a texel into it is taken to stop at its edge.
const minOverlap = 2e-3

// NewRaster rasterises a layout.
func NewRaster(t *pool.Task, layout *atlas.Layout) *Raster {
	const tile = 4096
	r := &Raster{Layout: layout, starts: make([]int32, layout.Width*layout.Height+2)}
	if len(layout.Sources) > 0 {
		r.mappings = make([]Mapping, len(layout.Sources))
	}
	runs := pool.Collect(t, len(r.Spread), tile, func(_ *pool.Task, from, to int) (runs []run) {
		for i := from; i < to; i++ {
			runs = r.appendRuns(runs, int32(i))
			if r.mappings != nil {
				r.mappings[i] = NewMapping(r.Sources[i].Weights, r.Spread[i])
			}
		}
		return runs
	})
	for _, run := range runs {
		for texel := run.first; texel <= run.last; texel++ {
			r.starts[texel+2]++
		}
	}
	for i := 1; i < len(r.starts); i++ {
		r.starts[i] += r.starts[i-1]
	}
	r.triangles = make([]int32, r.starts[len(r.starts)-1])
	for _, run := range runs {
		for texel := run.first; texel <= run.last; texel++ {
			r.triangles[r.starts[texel+1]] = run.triangle
			r.starts[texel+1]++
		}
	}
	return r
}

// run is the texels of one row that a triangle overlaps.
type run struct{ triangle, first, last int32 }

func (r *Raster) appendRuns(runs []run, triangle int32) []run {
	corners := &r.Spread[triangle]
	if r.Chart[triangle] < 0 || corners[1].Sub(corners[0]).Cross(corners[2].Sub(corners[0])) == 0 {
		return runs
	}
	top, bottom := cells(min(corners[0].Y, corners[1].Y, corners[2].Y),
		max(corners[0].Y, corners[1].Y, corners[2].Y), r.Height)
	for y := top; y <= bottom; y++ {
		if low, high := span(corners, float32(y), float32(y+1)); low <= high {
			left, right := cells(low, high, r.Width)
			runs = append(runs, run{triangle, int32(y*r.Width + left), int32(y*r.Width + right)})
		}
	}
	return runs
}

// cells returns the first and last of count unit cells that an interval overlaps.
func cells(low, high float32, count int) (first, last int) {
	margin := min(minOverlap, (high-low)/4)
	return max(int(math.Floor(float64(low+margin))), 0), min(int(math.Floor(float64(high-margin))), count-1)
}

// span returns the range of x over which a triangle lies between two heights.
func span(corners *[3]scene.Vec2, top, bottom float32) (low, high float32) {
	low, high = 1e9, -1e9
	for i, a := range corners {
		if top <= a.Y && a.Y <= bottom {
			low, high = min(low, a.X), max(high, a.X)
		}
		b := corners[(i+1)%3]
		for _, y := range [2]float32{top, bottom} {
			if (a.Y < y) != (b.Y < y) {
				x := a.X + (b.X-a.X)*(y-a.Y)/(b.Y-a.Y)
				low, high = min(low, x), max(high, x)
			}
		}
	}
	return low, high
}

// At returns the triangles that overlap a texel.
func (r *Raster) At(texel int) []int32 { return r.triangles[r.starts[texel]:r.starts[texel+1]] }

// Reads reports whether a triangle in one texel comes close enough to another texel's middle for
// bilinear filtering to read that one too.
func (r *Raster) Reads(texel, other int) bool {
	x, y := float32(other%r.Width)+0.5, float32(other/r.Width)+0.5
	return slices.ContainsFunc(r.At(texel), func(t int32) bool {
		low, high := span(&r.Spread[t], y-1, y+1)
		return low <= x+1 && x-1 <= high
	})
}

// Bytes returns the memory that the raster and its layout hold.
func (r *Raster) Bytes() int64 {
	return int64(4*(len(r.starts)+len(r.triangles)+len(r.Owner)) + 52*len(r.UV) + 64*len(r.Sources))
}

// fragment returns the middle and the area of the part of a triangle that lies in the unit square.
func fragment(corners [3]scene.Vec2) (middle scene.Vec2, area float32) {
	var buffers [2][9]scene.Vec2
	polygon := append(buffers[0][:0], corners[:]...)
	for i, side := range [4]scene.Vec3{{X: 1}, {X: -1, Z: 1}, {Y: 1}, {Y: -1, Z: 1}} {
		kept := buffers[(i+1)%2][:0]
		for k, a := range polygon {
			b := polygon[(k+1)%len(polygon)]
			inA, inB := side.X*a.X+side.Y*a.Y+side.Z, side.X*b.X+side.Y*b.Y+side.Z
			if inA >= 0 {
				kept = append(kept, a)
			}
			if (inA >= 0) != (inB >= 0) {
				kept = append(kept, a.Add(b.Sub(a).Scale(inA/(inA-inB))))
			}
		}
		polygon = kept
	}
	for k, a := range polygon {
		middle = middle.Add(a.Scale(1 / float32(len(polygon))))
		area += a.Sub(polygon[0]).Cross(polygon[(k+1)%len(polygon)].Sub(polygon[0])) / 2
	}
	return middle, max(area, -area)
}
