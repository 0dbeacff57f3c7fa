package seam

import (
	"slices"

	"kiln/bake/bvh"
	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// HalfEdge is the side of a triangle from one corner to the next: 3 × triangle + corner.
type HalfEdge int32

// ChartEdges returns the edges of a layout that have no triangle of the same chart on their other side.
func ChartEdges(mesh *scene.Mesh, layout *atlas.Layout) []HalfEdge {
	type end struct {
		position scene.Vec3
		texel    scene.Vec2
	}
	welded := make(map[end]uint32, len(mesh.Positions))
	ends := make([][3]uint32, len(mesh.Triangles))
	present := make(map[uint64]struct{}, 3*len(mesh.Triangles))
	for t, corners := range mesh.Triangles {
		for k, vertex := range corners {
			at := end{mesh.Positions[vertex], layout.UV[t][k]}
			id, ok := welded[at]
			if !ok {
				id = uint32(len(welded))
				welded[at] = id
			}
			ends[t][k] = id
		}
		for k := 0; k < 3 && layout.Chart[t] >= 0; k++ {
			present[uint64(ends[t][k])<<32|uint64(ends[t][(k+1)%3])] = struct{}{}
		}
	}
	var edges []HalfEdge
	for t := range ends {
		for k := 0; k < 3 && layout.Chart[t] >= 0; k++ {
			if _, shared := present[uint64(ends[t][(k+1)%3])<<32|uint64(ends[t][k])]; !shared {
				edges = append(edges, HalfEdge(3*t+k))
			}
		}
	}
	return edges
}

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
	var candidates []candidate
	byInstance := map[*surface.Instance]*Outline{}
	for i := range outlines {
		o := &outlines[i]
		byInstance[o.Target.Instance] = o
		for _, half := range o.HalfEdges {
			if c := o.candidate(world, half); !o.Guard || c.touches(own) {
				candidates = append(candidates, c)
			}
		}
	}
	const tile = 1024
	joined, casters := findJoined(t, candidates), world.Casters(t)
	tiles := make([][]Edge, (len(candidates)+tile-1)/tile)
	t.For(len(candidates), tile, func(t *pool.Task, from, to int) {
		placer, found := &texel.Placer{Caster: &casters[t.Worker()]}, &tiles[from/tile]
		finder := lapFinder{placer.Caster, byInstance}
		for i := from; i < to; i++ {
			c, meets := &candidates[i], joined[i]
			if !meets {
				*found, meets = finder.appendLaps(*found, c)
			}
			if !c.Guard && (meets || c.touches(others)) {
				*found = c.appendOpen(*found, placer, texels)
			}
		}
	})
	return slices.Concat(tiles...), 2 * scene.SizeOf(candidates)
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

// findJoined reports, for each candidate, whether another joins it.
func findJoined(t *pool.Task, candidates []candidate) []bool {
	edges := make([]Edge, len(candidates))
	for i := range candidates {
		edges[i] = candidates[i].Edge
	}
	joined, tree := make([]bool, len(edges)), edgeTree(edges)
	t.For(len(edges), 1024, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			joined[i] = tree.Any(edges[i].box(scene.Vec3{}), func(k int32) bool {
				j := joint{sides: [2]side{{edge: &edges[min(i, int(k))]}, {edge: &edges[max(i, int(k))]}}}
				return j.fit(scene.Vec3{})
			})
		}
	})
	return joined
}

// appendOpen appends the parts of the candidate that no wall stands on and no solid covers. To join
// the others would carry light through the wall.
func (c *candidate) appendOpen(edges []Edge, placer *texel.Placer, texels []texel.Texel) []Edge {
	placer.LOD = c.Target.Instance.LOD
	count := int(2*c.length()/c.Size) + 1
	for start, i := 0, 0; i <= count; i++ {
		if i < count && c.open((float32(i)+0.5)/float32(count), placer, texels) {
			continue
		}
		if i > start {
			edges = append(edges, c.cut(float32(start)/float32(count), float32(i)/float32(count)))
		}
		start = i + 1
	}
	return edges
}

func (c *candidate) open(t float32, placer *texel.Placer, texels []texel.Texel) bool {
	var room [4]*texel.Texel
	r, read := c.Target.Raster, room[:0]
	footprint(0, c.texel(t).Sub(c.Corner), func(at Address, _ float32) {
		if x, y := int(at&0xffff), int(at>>16); x < r.Width && y < r.Height && c.Target.Texels[y*r.Width+x] >= 0 {
			read = append(read, &texels[c.Target.Texels[y*r.Width+x]])
		}
	})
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
