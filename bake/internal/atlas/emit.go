package atlas

import (
	"math"

	"kiln/internal/base/pool"
	"kiln/scene"
)

// emitter makes the new triangles of a run of the mesh's. It numbers them, and their cuts, from zero.
type emitter struct {
	*refiner
	made []newTriangle
	cuts []Cut
}

type newTriangle struct {
	uv     triangle
	source scene.SourceTriangle
	piece  int32 // or none
}

// emitAll makes the new triangles, and hands them to their pieces.
func (r *refiner) emitAll(task *pool.Task) {
	const tile = 2048
	count := len(r.mesh.Triangles)
	emitters := make([]emitter, (count+tile-1)/tile)
	eachSide := func(from, to int, visit func(t int32, side int)) {
		for t := from; t < to; t++ {
			visit(int32(t), 0)
			if r.parts[1] != nil && r.parts[1][t].uv != nil {
				visit(int32(t), 1)
			}
		}
	}
	task.For(count, tile, func(_ *pool.Task, from, to int) {
		e := emitter{refiner: r, made: make([]newTriangle, 0, (to-from)*5/4)}
		eachSide(from, to, e.emit)
		emitters[from/tile] = e
	})
	firsts, firstCuts, total := make([]int32, len(emitters)), make([]int32, len(emitters)), int32(0)
	for i, e := range emitters {
		firsts[i], firstCuts[i] = total, int32(len(r.cuts))
		for _, cut := range e.cuts {
			cut.Next = [2]int32{moved(cut.Next[0], firstCuts[i], total), moved(cut.Next[1], firstCuts[i], total)}
			r.cuts = append(r.cuts, cut)
		}
		for k := range e.made {
			list := &r.unmapped
			if piece := e.made[k].piece; piece != none {
				list = &r.pieces[piece].triangles
			}
			*list = append(*list, total)
			total++
		}
	}
	r.uv, r.sources = make([]triangle, total), make([]scene.SourceTriangle, total)
	task.For(count, tile, func(_ *pool.Task, from, to int) {
		i := from / tile
		eachSide(from, to, func(t int32, side int) {
			r.roots[side][t] = moved(r.roots[side][t], firstCuts[i], firsts[i])
		})
		for k, made := range emitters[i].made {
			r.uv[int(firsts[i])+k], r.sources[int(firsts[i])+k] = made.uv, made.source
		}
	})
}

// moved returns a node of a tree whose cuts and leaves are numbered from other starts.
func moved(node, firstCut, firstLeaf int32) int32 {
	if node < 0 {
		return ^(^node + firstLeaf)
	}
	return node + firstCut
}

// emit adds the triangles of one side of a source triangle.
func (e *emitter) emit(t int32, side int) {
	p := &e.parts[side][t]
	points := e.junctions[side].appendPoints(nil, e.mesh, t)
	if p.split == nil {
		e.roots[side][t] = ^e.addFragment(t, side, fragment{p.piece, triangleCorners}, points)
		return
	}
	for _, f := range p.split.fragments {
		points = append(points, f.corners...)
	}
	leaves := make([]int32, len(p.split.fragments))
	for i, f := range p.split.fragments {
		leaves[i] = e.addFragment(t, side, f, points)
	}
	first := int32(len(e.cuts))
	for _, cut := range p.split.cuts {
		for k, next := range cut.Next {
			cut.Next[k] = first + next
			if next < 0 {
				cut.Next[k] = ^leaves[^next]
			}
		}
		e.cuts = append(e.cuts, cut)
	}
	e.roots[side][t] = int32(len(e.cuts) - 1)
}

// addFragment adds a fragment's triangles, and returns the largest.
func (e *emitter) addFragment(t int32, side int, f fragment, points []weights) (largest int32) {
	flat, most := e.parts[side][t].uv, -1.0
	add := func(corners [3]weights) {
		if side == 1 {
			corners[1], corners[2] = corners[2], corners[1]
		}
		made := newTriangle{source: scene.SourceTriangle{Triangle: uint32(t)}, piece: none}
		for k, w := range corners {
			made.source.Weights[k] = w.uv()
			if flat != nil {
				made.uv[k], made.piece = w.blend(new(widen(*flat))), f.piece
			}
		}
		if area := math.Abs(made.uv.area()); area > most {
			largest, most = int32(len(e.made)), area
		}
		e.made = append(e.made, made)
	}
	if len(points) == 0 || flat == nil {
		add([3]weights(f.corners))
	} else {
		triangulate(f.corners, points, add)
	}
	return largest
}
