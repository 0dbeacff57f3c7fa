package light

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// EmissionDistribution knows where on a triangle its texture is bright. It covers the bright pixels with patches, each
// about even within, and picks from those as from lamps. So a lone bright pixel is sampled as exactly as a point light.
type EmissionDistribution struct {
	Mean scene.RGB

	corners [3]mgl64.Vec2     // in pixels
	patches []image.Rectangle // nil if the whole triangle is about even
	tree    lightBVH          // of the patches, in pixels
	byPlace *boxtree.Tree
}

const (
	surveyTaps = 32 // along a side
	// What a mesh's triangles share out, and the least that each gets.
	meshCells, minCells     = 1 << 25, 64 * 64
	meshPatches, minPatches = 1 << 15, 8
	// Light is about even if the root of its mean square is at most this many times its mean.
	evenness = 1.25
)

// NewEmissionDistribution measures the emission of one triangle.
func NewEmissionDistribution(m *surface.Material, mesh *scene.Mesh, triangle int32) *EmissionDistribution {
	g := &EmissionDistribution{}
	for i, corner := range m.EmissionPixels(mesh, triangle) {
		g.corners[i] = mgl64.Vec2{float64(corner.X), float64(corner.Y)}
	}
	a, b, c := g.corners[0], g.corners[1], g.corners[2]
	span := max(a.Sub(b).Len(), b.Sub(c).Len(), c.Sub(a).Len())
	taps := surveyTaps
	if 2*span < surveyTaps {
		taps = 1 + int(2*span)
	}
	spot, each := surface.Location{Mesh: mesh, Triangle: triangle}, 1/float32(taps)
	for i := range taps * taps {
		spot.U, spot.V = sample.UniformTriangle((float32(i%taps)+0.5)*each, (float32(i/taps)+0.5)*each)
		g.Mean = g.Mean.AddScaled(m.Emission(spot), each*each)
	}
	// That has seen all of a small triangle. Beyond 2²², a float32 cannot tell pixels apart.
	if !(math.Abs(g.area()) > 16 && max(a.Len(), b.Len(), c.Len()) < 1<<22) {
		return g
	}
	// Only in a map that is nearly black can a few pixels matter, so the darker it is, the closer the look.
	darkness := float64(m.FullEmission().Luminance() / g.Mean.Luminance())
	cells := g.rasterize(m, max(min(16*darkness*darkness, float64(meshCells/len(mesh.Triangles))), minCells))
	all := cells.measure(cells.bounds)
	if all.lit.Empty() || all.even(cells.touched) {
		return g
	}
	var sources []lightBounds
	var boxes []boxtree.Box
	cells.split(all, max(meshPatches/len(mesh.Triangles), minPatches), func(p region) {
		patch := image.Rectangle{p.lit.Min.Mul(cells.side), p.lit.Max.Mul(cells.side)}.Add(cells.origin)
		box := boxtree.Box{Min: pixelPoint(patch.Min), Max: pixelPoint(patch.Max)}
		g.patches, boxes = append(g.patches, patch), append(boxes, box)
		sources = append(sources, lightBounds{box, float32(p.weight() / all.sum), surface.MaxDistance})
	})
	g.tree, g.byPlace = newLightBVH(sources), boxtree.New(boxes)
	return g
}

func pixelPoint(p image.Point) scene.Vec3 { return scene.Vec3{X: float32(p.X), Y: float32(p.Y)} }

func cross(a, b mgl64.Vec2) float64 { return a[0]*b[1] - a[1]*b[0] }

// area is in pixels, and negative if the texture is mirrored.
func (g *EmissionDistribution) area() float64 {
	return cross(g.corners[1].Sub(g.corners[0]), g.corners[2].Sub(g.corners[0])) / 2
}

// cellGrid is the luminance of squares of pixels, over a triangle's box. It is zero off the triangle.
type cellGrid struct {
	origin    image.Point // in pixels
	side      int         // of a cell, in pixels
	bounds    image.Rectangle
	luminance []float32
	touched   int // how many cells the triangle touches
}

// rasterize reads the texture in about so many cells at most, and sets the mean from them.
func (g *EmissionDistribution) rasterize(m *surface.Material, maxCells float64) *cellGrid {
	var box image.Rectangle
	for _, corner := range g.corners {
		x, y := int(math.Floor(corner[0])), int(math.Floor(corner[1]))
		box = box.Union(image.Rect(x, y, x+1, y+1))
	}
	width, height := float64(box.Dx()), float64(box.Dy())
	side := int(math.Ceil(max(math.Sqrt(width*height/maxCells), max(width, height)/maxCells)))
	columns, rows := (box.Dx()+side-1)/side, (box.Dy()+side-1)/side
	c := &cellGrid{box.Min, side, image.Rect(0, 0, columns, rows), make([]float32, columns*rows), 0}
	var sum [3]float64
	// What lies between the taps must still have a probability.
	floor := float32(min(side-1, 1)) * max(g.Mean.Luminance()/4, 1e-6*m.FullEmission().Luminance())
	for row := range rows {
		top := box.Min.Y + row*side
		left, right := g.span(float64(top), float64(top+side))
		first, last := max(int(left-float64(box.Min.X))/side, 0), min(int(right-float64(box.Min.X))/side, columns-1)
		for column := first; column <= last; column++ {
			radiance := m.EmissionAtPixel(box.Min.X+column*side+side/2, top+side/2)
			c.luminance[row*columns+column] = radiance.Luminance() + floor
			sum = [3]float64{sum[0] + float64(radiance.R), sum[1] + float64(radiance.G), sum[2] + float64(radiance.B)}
			c.touched++
		}
	}
	// Cells that stick out of a thin triangle would give it their light.
	if count := float64(c.touched); count*float64(side*side) < 1.2*math.Abs(g.area()) || g.Mean == (scene.RGB{}) {
		g.Mean = scene.RGB{R: float32(sum[0] / count), G: float32(sum[1] / count), B: float32(sum[2] / count)}
	}
	return c
}

// span returns the least and the greatest x of the triangle between two heights.
func (g *EmissionDistribution) span(top, bottom float64) (left, right float64) {
	left, right = 1<<30, -1<<30
	for i, a := range g.corners {
		b := g.corners[(i+1)%3]
		if a[1] >= top && a[1] <= bottom {
			left, right = min(left, a[0]), max(right, a[0])
		}
		for _, y := range [2]float64{top, bottom} {
			if a[1] < y != (b[1] < y) {
				x := a[0] + (b[0]-a[0])*(y-a[1])/(b[1]-a[1])
				left, right = min(left, x), max(right, x)
			}
		}
	}
	return left, right
}

// region is the cells of a rectangle that give light.
type region struct {
	lit          image.Rectangle // the least that holds them
	sum, squares float64
}

func (r *region) even(cells int) bool {
	return r.squares*float64(cells) <= evenness*evenness*r.sum*r.sum
}

// weight is the share of samples with which a patch adds the least noise. It exceeds the sum by how uneven that is.
func (r *region) weight() float64 { return math.Sqrt(r.squares * float64(r.lit.Dx()*r.lit.Dy())) }

func (c *cellGrid) measure(within image.Rectangle) (r region) {
	for y := within.Min.Y; y < within.Max.Y; y++ {
		first, last := -1, -1
		for x, luminance := range c.luminance[y*c.bounds.Dx():][within.Min.X:within.Max.X] {
			if luminance > 0 {
				r.sum, r.squares = r.sum+float64(luminance), r.squares+float64(luminance)*float64(luminance)
				last = x
				if first < 0 {
					first = x
				}
			}
		}
		if first >= 0 {
			r.lit = r.lit.Union(image.Rect(within.Min.X+first, y, within.Min.X+last+1, y+1))
		}
	}
	return r
}

// split halves a region until its parts are even or there are budget of them, and hands those to keep.
func (c *cellGrid) split(r region, budget int, keep func(region)) {
	if budget < 2 || r.even(r.lit.Dx()*r.lit.Dy()) {
		keep(r)
		return
	}
	first, second := r.lit, r.lit
	if r.lit.Dx() > r.lit.Dy() {
		first.Max.X -= r.lit.Dx() / 2
		second.Min.X = first.Max.X
	} else {
		first.Max.Y -= r.lit.Dy() / 2
		second.Min.Y = first.Max.Y
	}
	a, b := c.measure(first), c.measure(second)
	// The budget goes where the noise is. A lone pixel needs no more than one patch.
	need := func(r region) float64 { return max(r.weight()-r.sum, 0) + 1e-9*r.sum }
	share := 1 + int(math.Round(float64(budget-2)*need(a)/(need(a)+need(b))))
	c.split(a, share, keep)
	c.split(b, budget-share, keep)
}

// With this for the viewpoint's normal, the tree weighs patches by the cosine at which they shine.
var towardsTexture = scene.Vec3{Z: -1}

// viewpoint returns a point in the texture's space, in which z is the distance from the triangle's plane.
func (g *EmissionDistribution) viewpoint(t *bvh.Triangle, from scene.Vec3) scene.Vec3 {
	a, b, to := t[1].Sub(t[0]).Wide(), t[2].Sub(t[0]).Wide(), from.Sub(t[0]).Wide()
	normal := a.Cross(b)
	squared := normal.LenSqr()
	at := g.pixel(to.Cross(b).Dot(normal)/squared, a.Cross(to).Dot(normal)/squared)
	pixelsPerMetre := math.Sqrt(2 * math.Abs(g.area()) / math.Sqrt(squared))
	return scene.Narrow(at.Vec3(math.Abs(to.Dot(normal)) / math.Sqrt(squared) * pixelsPerMetre))
}

func (g *EmissionDistribution) pixel(b1, b2 float64) mgl64.Vec2 {
	return g.corners[0].Mul(1 - b1 - b2).Add(g.corners[1].Mul(b1)).Add(g.corners[2].Mul(b2))
}

// sample returns barycentric coordinates for a point to look at, and their PDF over that of an even spread. The PDF is
// zero if they have missed the triangle, which is t where it is placed.
func (g *EmissionDistribution) sample(t *bvh.Triangle, from scene.Vec3, u, v float32) (b1, b2, pdf float32) {
	if g.patches == nil {
		b1, b2 = sample.UniformTriangle(u, v)
		return b1, b2, 1
	}
	index, pmf, u := g.tree.pick(g.viewpoint(t, from), towardsTexture, u)
	patch, area := g.patches[index], g.area()
	width, height := float64(patch.Dx()), float64(patch.Dy())
	at := mgl64.Vec2{float64(patch.Min.X) + float64(u)*width, float64(patch.Min.Y) + float64(v)*height}
	at = at.Sub(g.corners[0])
	b1 = float32(cross(at, g.corners[2].Sub(g.corners[0])) / (2 * area))
	b2 = float32(cross(g.corners[1].Sub(g.corners[0]), at) / (2 * area))
	if b1 < 0 || b2 < 0 || b1+b2 > 1 {
		return 0, 0, 0
	}
	return b1, b2, pmf * float32(math.Abs(area)/(width*height))
}

func (g *EmissionDistribution) pdf(t *bvh.Triangle, from scene.Vec3, b1, b2 float32) (pdf float32) {
	if g.patches == nil {
		return 1
	}
	at := scene.Narrow(g.pixel(float64(b1), float64(b2)).Vec3(0))
	g.byPlace.Any(boxtree.Around(at, at, 0), func(i int32) bool {
		size := g.patches[i].Size()
		pdf = g.tree.pmf(g.viewpoint(t, from), towardsTexture, i) * float32(math.Abs(g.area())/float64(size.X*size.Y))
		return true
	})
	return pdf
}
