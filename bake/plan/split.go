package plan

import (
	"fmt"
	"math"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

const (
	maxPieces = 1 << 16 // of one mesh
	// Halving stops here, where a piece is a few texels across and only its triangles' number is large.
	deepestHalving = 24
)

// split returns the object, or its pieces if it is too large for a page: one for each cell of the
// grid that it covers, or more where a cell's share is still too large.
func (p *preparer) split(o *Object, mesh *scene.Mesh) ([]*Object, error) {
	if o.Lightmapped() && p.fingerprints[mesh] == nil {
		p.fingerprints[mesh] = sync.OnceValue(mesh.Fingerprint)
		go p.fingerprints[mesh]() // beside the unwrap that shows whether it fits
	}
	if detailArea(p.Lightmap.DetailArea).cuts(o) {
		cutter := &cutter{preparer: p, whole: o, mesh: mesh}
		err := cutter.cutRings(polygonsOf(o, mesh))
		return cutter.pieces, err
	}
	fits, err := p.fitsPage(o)
	if err != nil {
		return nil, err
	}
	if fits || o.Options.KeepWhole || o.Options.UV2 == scene.UV2Keep {
		if o.Lightmapped() {
			o.Origin = p.origin(mesh, mesh)
		}
		return []*Object{o}, p.addShape(o, mesh)
	}
	side := float64(p.Lightmap.PageSize)
	if pages := o.Area * o.Density * o.Density / (side * side); pages > maxPieces/8 {
		return nil, fmt.Errorf("it would fill %.0f pages, and the limit for one mesh is %d: "+
			"lower texels_per_meter or its lightmap_scale, "+
			"or set [scene] scale if the file is not in metres", pages, maxPieces/8)
	}
	cutter := &cutter{preparer: p, whole: o, mesh: mesh}
	err = cutter.cut(polygonsOf(o, mesh), 0)
	return cutter.pieces, err
}

func polygonsOf(o *Object, mesh *scene.Mesh) []polygon {
	polygons := make([]polygon, len(mesh.Triangles))
	for t := range polygons {
		a, b, c := mesh.Corners(t)
		polygons[t] = polygon{t, []corner{
			{a.Transformed(&o.Transform), mgl64.Vec3{1, 0, 0}}, {b.Transformed(&o.Transform), mgl64.Vec3{0, 1, 0}},
			{c.Transformed(&o.Transform), mgl64.Vec3{0, 0, 1}},
		}}
	}
	return polygons
}

func (p *preparer) fitsPage(o *Object) (bool, error) {
	if !o.Lightmapped() {
		return true, nil
	}
	side, size := float64(p.Lightmap.PageSize), o.Bounds.Size()
	texels, perChart := o.Area*o.Density*o.Density, float64((p.Lightmap.Padding+3)<<p.Lightmap.MipLevel)
	switch {
	case o.Options.UV2 == scene.UV2Keep: // it cannot be cut, and a bad layout is best refused now
	case texels > side*side:
		return false, nil
	case 3*texels+perChart*perChart*float64(o.Triangles)/3 < side*side && size.Len()*o.Density < side/2:
		return true, nil
	}
	shrinks, err := p.library.Shrinks(p.ctx, o)
	return !shrinks, err
}

// polygon is a convex part of one of the whole mesh's triangles.
type polygon struct {
	triangle int
	corners  []corner
}

type corner struct{ world, weights mgl64.Vec3 }

type cutter struct {
	*preparer
	whole  *Object
	mesh   *scene.Mesh
	pieces []*Object
}

func (c *cutter) cut(polygons []polygon, halvings int) error {
	if len(polygons) == 0 || c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	bounds := scene.EmptyBox()
	for _, s := range polygons {
		for _, k := range s.corners {
			bounds = bounds.With(k.world)
		}
	}
	axis, at, crossesCells := c.gridLine(bounds)
	if !crossesCells {
		if done, err := c.finish(polygons, halvings == deepestHalving); done || err != nil {
			return err
		}
		axis = facing(bounds.Size()) / 2
		at, halvings = bounds.Center()[axis], halvings+1
	}
	below, above := part(polygons, axis, at)
	if err := c.cut(below, halvings); err != nil {
		return err
	}
	return c.cut(above, halvings)
}

// gridLine returns the middle one of the grid's lines that cross bounds. A line that would cut off a
// strip under two texels wide does not count.
func (c *cutter) gridLine(bounds scene.Box) (axis int, at float64, found bool) {
	margin, most := min(2/c.whole.Density, c.Chunks.Size/8), 0.0
	for _, a := range [2]int{0, 2} {
		first := math.Floor((bounds.Min[a] + margin) / c.Chunks.Size)
		last := math.Floor((bounds.Max[a] - margin) / c.Chunks.Size)
		if last-first > most {
			axis, at, most = a, math.Ceil((first+last)/2)*c.Chunks.Size, last-first
		}
	}
	return axis, at, most > 0
}

// finish makes a piece of the polygons if they fit a page, or must.
func (c *cutter) finish(polygons []polygon, must bool) (done bool, err error) {
	mesh, materials := assemble(c.mesh, c.whole.Materials, polygons)
	piece := *c.whole
	piece.Materials, piece.MaterialKey = materials, hashMaterials(materials, &piece.Options)
	piece.Options.UV2 = scene.UV2Generate // an authored layout is of the whole
	c.measure(&piece, mesh)
	if piece.Area == 0 {
		return true, nil
	}
	if fits, err := c.fitsPage(&piece); err != nil || !fits && !must {
		return false, err
	}
	piece.Origin = c.origin(c.mesh, mesh)
	c.pieces = append(c.pieces, &piece)
	if len(c.pieces) > maxPieces {
		return true, fmt.Errorf("it would be cut into more than %d pieces: "+
			"raise [chunks] size, or set [scene] scale if the file is not in metres", maxPieces)
	}
	return true, c.addShape(&piece, mesh)
}

// part cuts polygons by a plane square to an axis.
func part(polygons []polygon, axis int, at float64) (below, above []polygon) {
	onPlane := 1e-7 * max(math.Abs(at), 1)
	for _, s := range polygons {
		var low, high []corner
		anyLow, anyHigh := false, false
		for i, a := range s.corners {
			b := s.corners[(i+1)%len(s.corners)]
			heightA, heightB := a.world[axis]-at, b.world[axis]-at
			anyLow, anyHigh = anyLow || heightA < -onPlane, anyHigh || heightA > onPlane
			if heightA <= onPlane {
				low = append(low, a)
			}
			if heightA >= -onPlane {
				high = append(high, a)
			}
			if min(heightA, heightB) < -onPlane && max(heightA, heightB) > onPlane {
				t := heightA / (heightA - heightB)
				between := corner{lerp(a.world, b.world, t), lerp(a.weights, b.weights, t)}
				low, high = append(low, between), append(high, between)
			}
		}
		if anyLow {
			below = append(below, polygon{s.triangle, low})
		}
		if anyHigh || !anyLow {
			above = append(above, polygon{s.triangle, high})
		}
	}
	return below, above
}

// lerp rounds its product, so that every kind of CPU cuts a mesh alike.
func lerp(a, b mgl64.Vec3, t float64) mgl64.Vec3 {
	for i := range a {
		a[i] += float64((b[i] - a[i]) * t)
	}
	return a
}
