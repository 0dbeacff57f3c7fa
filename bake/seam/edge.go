// Package seam finds where a smooth surface is cut by the edge of a chart, an object or a chunk,
// closes the step in light there, and measures what is left.
package seam

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/pool"
	"kiln/internal/base/radix"
	"kiln/scene"
	"kiln/scene/quality"
)

// Edge is a stretch of a chart's edge that is in the open. It runs counter-clockwise round its
// surface, so two edges that join run opposite ways.
type Edge struct {
	Ends    [2]scene.Vec3 // from the set's origin
	Normals [2]scene.Vec3
	Texels  [2]scene.Vec2 // on the page
	Size    float32       // of a texel, in metres
	Page    int32
	Object  int32  // indexes the set's objects
	Layer   uint32 // edges of coarser levels of detail join only within their own layer
	// Sliver rises from 0 to 1 as the surface in its texels dwindles to nothing. A stored border does not keep it.
	Sliver float32
}

// cut returns the part of r between two shares of its length.
func (r *Edge) cut(from, to float32) Edge {
	part := *r
	for i, t := range [2]float32{from, to} {
		part.Ends[i], part.Normals[i], part.Texels[i] = r.position(t), r.normal(t), r.texel(t)
	}
	return part
}

func (r *Edge) position(t float32) scene.Vec3 {
	return r.Ends[0].AddScaled(r.Ends[1].Sub(r.Ends[0]), t)
}
func (r *Edge) normal(t float32) scene.Vec3 {
	return r.Normals[0].Scale(1-t).AddScaled(r.Normals[1], t).Unit()
}
func (r *Edge) texel(t float32) scene.Vec2 {
	return r.Texels[0].Add(r.Texels[1].Sub(r.Texels[0]).Scale(t))
}
func (r *Edge) length() float32 { return r.Ends[1].Sub(r.Ends[0]).Len() }

// spacing returns the length of a texel along the edge, or Size if that is less.
func (r *Edge) spacing() float32 {
	return max(min(r.length()/r.Texels[1].Sub(r.Texels[0]).Len(), r.Size), r.Size/8)
}

// EdgesNear returns those of a chunk's edges that have a pull on the seams within some bounds.
func EdgesNear(edges []Edge, origin mgl64.Vec3, bounds scene.Box) (near []Edge) {
	const reach = 16 // texels
	for _, e := range edges {
		box := scene.EmptyBox().With(e.Ends[0].Wide().Add(origin)).With(e.Ends[1].Wide().Add(origin))
		if box.Overlaps(bounds.Grow(reach * float64(e.Size))) {
			near = append(near, e)
		}
	}
	return near
}

// Address is a texel's page, row and column, in that order of significance.
type Address uint64

func address(page int32, x, y int) Address { return Address(page)<<32 | Address(y)<<16 | Address(x) }

func (a Address) page() int { return int(a >> 32) }

// index returns where the texel is among those of its page.
func (a Address) index(page *scene.Page) int { return int(a>>16&0xffff)*page.Width + int(a&0xffff) }

// footprint calls visit for each texel that a bilinear read at a place takes a share from.
func footprint(page int32, at scene.Vec2, visit func(texel Address, share float32)) {
	x, y := max(at.X-0.5, 0), max(at.Y-0.5, 0)
	left, top := int(x), int(y)
	for j, down := range [2]float32{1 - (y - float32(top)), y - float32(top)} {
		for i, across := range [2]float32{1 - (x - float32(left)), x - float32(left)} {
			// Less than this is rounding, on an edge that runs through texel centres.
			if down > 2e-3 && across > 2e-3 {
				visit(address(page, left+i, top+j), across*down)
			}
		}
	}
}

// EdgeSet is one chunk's edges, with the texels that they run over.
type EdgeSet struct {
	Chunk   string
	Origin  mgl64.Vec3
	Objects []quality.Object

	Edges     []Edge
	Addresses []Address // sorted
	Layers    []Layer   // the colour first
	fixed     bool
}

// steps returns how many points measure a length of an edge: three to a texel.
func steps(length, size float32) int { return int(3*length/size) + 1 }

// SetEdges gives the set its edges, and reads what lies under them from the raw pages, whose light has
// the given Layer.Floor.
func (s *EdgeSet) SetEdges(t *pool.Task, edges []Edge, pages []*scene.Page, floor float32) {
	s.Edges = edges
	s.Addresses = pool.Collect(t, len(edges), 4*edgesInTile, func(_ *pool.Task, from, to int) (touched []Address) {
		for i := from; i < to; i++ {
			edges[i].touch(pages[edges[i].Page], func(texel Address) { touched = append(touched, texel) })
		}
		radix.Sort(touched)
		return slices.Compact(touched)
	})
	radix.Sort(s.Addresses)
	s.Addresses = slices.Compact(s.Addresses)
	s.Layers = layersOf(pages, floor)
	s.ReadShipped(pages)
	for i := range s.Layers {
		s.Layers[i].Raw = s.Layers[i].Shipped
	}
}

// touch visits every texel that a read along the edge might take a share from, and a few more.
func (r *Edge) touch(page *scene.Page, visit func(Address)) {
	count := int(r.Texels[1].Sub(r.Texels[0]).Len()/2) + 1
	for i := range count {
		a, b := r.texel(float32(i)/float32(count)), r.texel(float32(i+1)/float32(count))
		for y := int(max(min(a.Y, b.Y)-0.499, 0)); y <= min(int(max(a.Y, b.Y)+0.499), page.Height-1); y++ {
			for x := int(max(min(a.X, b.X)-0.499, 0)); x <= min(int(max(a.X, b.X)+0.499), page.Width-1); x++ {
				visit(address(r.Page, x, y))
			}
		}
	}
}

// taps is a bilinear read: indices into an edge set's texels, with their shares.
type taps struct {
	index [4]int32
	share [4]float32
	count int32
}

func (s *EdgeSet) taps(r *Edge, t float32) (read taps) {
	var total float32
	index := -1
	footprint(r.Page, r.texel(t), func(texel Address, share float32) {
		index++
		ok := index < len(s.Addresses) && s.Addresses[index] == texel // as the next in a row is
		if !ok {
			index, ok = slices.BinarySearch(s.Addresses, texel)
		}
		// A read past the page's edge is clamped, which comes to leaving that texel out.
		if ok {
			read.index[read.count], read.share[read.count] = int32(index), share
			read.count++
			total += share
		}
	})
	for i := range read.count {
		read.share[i] /= total
	}
	return read
}

func (t *taps) read(texels []scene.RGB) (sum scene.RGB) {
	for i := range t.count {
		sum = sum.AddScaled(texels[t.index[i]], t.share[i])
	}
	return sum
}

// relativeError is the seam error between two sides.
func relativeError(a, b scene.RGB, floor float32) float32 {
	d := a.Sub(b)
	const sign = 1 << 31 // sizes compare as integers, which is much quicker
	step := max(math.Float32bits(d.R)&^sign, math.Float32bits(d.G)&^sign, math.Float32bits(d.B)&^sign)
	return math.Float32frombits(step) / within((a.Luminance()+b.Luminance())/2, max(floor, 1e-12), math.MaxFloat32)
}
