package seam

import (
	"slices"

	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Outline is the chart edges of an object that has texels.
type Outline struct {
	Target    *texel.Target
	HalfEdges []HalfEdge
	Object    int32 // these two are as in Edge
	Layer     uint32
	Guard     bool // whether it is another chunk's
}

func (o *Outline) corner() scene.Vec2 {
	return scene.Vec2{X: float32(o.Target.Place.X), Y: float32(o.Target.Place.Y)}
}

// FindEdges returns the chunk's own edges that may have to be stitched: those that join or lap another, or touch the
// bounds of another chunk's objects. It also returns the memory that the search took.
func FindEdges(
	t *pool.Task, world *surface.World, texels []texel.Texel, outlines []Outline, own, others *boxtree.Tree,
) (edges []Edge, bytes int64) {
	byInstance := map[*surface.Instance]*Outline{}
	starts := make([]int, len(outlines)+1) // of each one's edges, among them all
	for i := range outlines {
		byInstance[outlines[i].Target.Instance], starts[i+1] = &outlines[i], starts[i]+len(outlines[i].HalfEdges)
	}
	candidates := pool.Collect(t, starts[len(outlines)], edgesInTile, func(_ *pool.Task, from, to int) []candidate {
		found := make([]candidate, 0, to-from)
		for i := from; i < to; i++ {
			after, _ := slices.BinarySearch(starts, i+1)
			o := &outlines[after-1]
			if c := o.candidate(world, o.HalfEdges[i-starts[after-1]]); !o.Guard || c.touches(own) {
				found = append(found, c)
			}
		}
		return found
	})
	tree, casters := edgeTree(t, len(candidates), func(i int) *Edge { return &candidates[i].Edge }), world.Casters(t)
	edges = pool.Collect(t, len(candidates), edgesInTile, func(t *pool.Task, from, to int) (found []Edge) {
		placer := &texel.Placer{Caster: &casters[t.Worker()]}
		finder := lapFinder{placer.Caster, byInstance}
		for i := from; i < to; i++ {
			c, meets := &candidates[i], isJoined(candidates, i, tree)
			if !meets {
				found, meets = finder.appendLaps(found, c)
			}
			if !c.Guard && (meets || c.touches(others)) {
				found = c.appendOpen(found, placer, texels)
			}
		}
		return found
	})
	return edges, 2 * scene.SizeOf(candidates)
}

func (r *Edge) touches(boxes *boxtree.Tree) bool {
	return boxes.Touches(boxtree.Around(r.Ends[0], r.Ends[1], r.Size/16))
}

// candidate is an edge that may be hidden in part.
type candidate struct {
	Edge
	Target *texel.Target
	Corner scene.Vec2 // of the target's rectangle on the page
	Face   int32
	Chart  int32
	Guard  bool
	Plane  scene.Vec3 // its normal, on the side that the edge is of
}

func (o *Outline) candidate(w *surface.World, edge HalfEdge) candidate {
	triangle := int32(edge / 3)
	c := candidate{Target: o.Target, Corner: o.corner(), Chart: o.Target.Raster.Chart[triangle], Guard: o.Guard}
	c.Page, c.Object, c.Layer = int32(o.Target.Place.Page), o.Object, o.Layer
	c.Face = c.Target.Face(triangle)
	corners := [2]int{int(edge % 3), int(edge+1) % 3}
	if scene.Mirrors(&c.Target.Instance.Transform) {
		corners[0], corners[1] = corners[1], corners[0]
	}
	positions := c.Target.Corners(w, triangle)
	for i, k := range corners {
		end := c.Target.Sample(w, triangle, [3]float32{0, 1, 0}[k], [3]float32{0, 0, 1}[k])
		c.Ends[i], c.Normals[i], c.Plane = positions[k], end.Normal, end.GeometricNormal
		c.Texels[i] = c.Target.Raster.UV[triangle][k].Add(c.Corner)
	}
	c.Size = c.Target.Size
	return c
}

// isJoined reports whether another candidate joins one.
func isJoined(candidates []candidate, i int, tree *boxtree.Tree) bool {
	return tree.Any(candidates[i].box(scene.Vec3{}), func(k int32) bool {
		j := joint{sides: [2]side{{edge: &candidates[min(i, int(k))].Edge}, {edge: &candidates[max(i, int(k))].Edge}}}
		return j.fit(scene.Vec3{})
	})
}

// appendOpen appends the parts of the candidate that no wall stands on and no solid covers. To join
// the others would carry light through the wall.
func (c *candidate) appendOpen(edges []Edge, placer *texel.Placer, texels []texel.Texel) []Edge {
	placer.LOD = c.Target.Instance.LOD
	count := int(2*c.length()/c.Size) + 1
	var room [4]*texel.Texel
	var covered float32
	for start, i := 0, 0; i <= count; i++ {
		t := (float32(i) + 0.5) / float32(count)
		if read := c.read(t, texels, room[:0]); i < count && !c.roundsACorner(t, read) && c.open(t, placer, read) {
			for _, at := range read {
				covered = max(covered, at.Covered())
			}
			continue
		}
		if i > start {
			edge := c.cut(float32(start)/float32(count), float32(i)/float32(count))
			edge.Sliver = min(max(1-covered/cornerShare, 0), 0.99)
			edges = append(edges, edge)
		}
		start, covered = i+1, 0
	}
	return edges
}

// cornerShare is how much of a texel is covered at the corner of an ordinary chart.
const cornerShare = 0.25

// read appends the texels that are read a share t along the candidate.
func (c *candidate) read(t float32, texels []texel.Texel, read []*texel.Texel) []*texel.Texel {
	r := c.Target.Raster
	footprint(0, c.texel(t).Sub(c.Corner), func(at Address, _ float32) {
		if x, y := int(at&0xffff), int(at>>16); x < r.Width && y < r.Height && c.Target.Texels[y*r.Width+x] >= 0 {
			read = append(read, &texels[c.Target.Texels[y*r.Width+x]])
		}
	})
	return read
}

// roundsACorner reports whether the edge lies on a bevel that is much finer than the texels that it reads. Those hold
// the light of the face beside it, and to join them would mix that with the light of the face round the corner. On a
// pole, which turns evenly, they are joined.
func (c *candidate) roundsACorner(t float32, read []*texel.Texel) bool {
	const cos30, maxSkew = 0.866, 0.15
	var facing, across scene.Vec3
	for _, at := range read {
		facing, across = facing.AddScaled(at.Normal, at.Area), across.AddScaled(at.Origin.Sub(c.position(t)), at.Area)
	}
	normal, along := c.normal(t), c.Ends[1].Sub(c.Ends[0]).Unit()
	facing, across = facing.Unit(), across.AddScaled(along, -across.Dot(along)).Unit()
	// The chord of an even turn is square to the mean of the normals at its ends.
	skew := facing.Add(normal).Unit().Dot(across)
	return facing.Dot(normal) < cos30 && skew*skew > maxSkew*maxSkew
}

func (c *candidate) open(t float32, placer *texel.Placer, read []*texel.Texel) bool {
	outward, step := c.Ends[1].Sub(c.Ends[0]).Cross(c.Plane).Unit(), 2*joinGap*c.Size
	onEdge := surface.Point{
		Origin: c.position(t).AddScaled(c.Plane, placer.Faces[c.Face].Offset), GeometricNormal: c.Plane,
	}
	inside := onEdge
	inside.Origin = onEdge.Origin.AddScaled(c.Plane, step).AddScaled(outward, -step)
	if placer.ClosestOpaqueHit(bvh.Ray{Origin: inside.Origin, Direction: outward, Far: 2 * step}).Triangle >= 0 {
		return false
	}
	walled := false
	for _, at := range read {
		if at.State == texel.Buried || at.Climbed && placer.InGap(&onEdge, c.Size) ||
			at.State != texel.Open && !texel.InSight(placer.Caster, &inside, &at.Point, c.Size) {
			return false
		}
		walled = walled || at.State != texel.Open
	}
	return !walled || placer.Enclosure(&inside, c.Size) == texel.Outside
}
