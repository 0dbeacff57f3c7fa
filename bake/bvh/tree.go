// Package bvh finds where rays meet triangles, in an 8-wide bounding volume hierarchy.
// It is watertight: no ray passes between triangles that share an edge or a vertex (Woop, Benthin and Wald,
// "Watertight Ray/Triangle Intersection", 2013). It is built by binned SAH (Wald, 2007), improved by reinsertion, and
// collapsed to eight children by dynamic programming (Ylitie, Karras and Laine, 2017).
package bvh

import (
	"unsafe"

	"kiln/scene"
)

// Triangle is three corners. Both of its sides are hit.
type Triangle [3]scene.Vec3

// Ray is the points Origin + t·Direction for Near < t < Far. Direction need not be of unit length,
// Far may be +Inf, and a negative Near counts as 0. A ray without a direction hits nothing, nor does
// one whose origin or direction is not finite.
type Ray struct {
	Origin    scene.Vec3
	Near      float32
	Direction scene.Vec3
	Far       float32
}

// Hit is the point (1-U-V)·a + U·b + V·c of a triangle, at t = Distance along a ray.
type Hit struct {
	Distance, U, V float32 // +Inf, 0 and 0 on a miss
	Triangle       int32   // an index into what Build was given, or -1 on a miss
}

// Tree is an immutable hierarchy of triangles, safe for concurrent use.
type Tree struct {
	nodes  []node // the root comes first
	leaves []leaf // the first holds nothing, and is what unused children refer to
}

const (
	width     = 8  // children in a node, and triangles in a leaf
	maxDepth  = 64 // nodes on the way from the root to any leaf
	stackSize = (width-1)*maxDepth + width
	groupSize = 64 // rays traced side by side, a bit of a register each

	// slack is how far boxes are widened, as a share of the largest coordinate of the triangle
	// (when building) and of the ray's origin (when tracing). It is 16 rounding errors; the box and
	// triangle tests can differ by 10, so a box never turns away a ray that its triangle would stop.
	slack = 1.0 / (1 << 20)
	// minSlope stands in for smaller components of a direction, as a share of the largest.
	minSlope = 1.0 / (1 << 40)
)

// lanes holds one value for each child or triangle.
type lanes = [width]float32

type node struct {
	planes   [3][2]lanes // by axis, then low and high; an unused child's box is inside out
	children [width]ref
	// orders lists the children from far to near, four bits each, for each octant of directions.
	orders [8]uint32
}

type leaf struct {
	corners   [3][3]lanes // by corner, then axis; NaN where unused
	triangles [width]int32
}

// ref is the offset of a node or leaf in units of 8 bytes, which an address can scale by at no cost.
// Its two lowest bits say which of them it is; 0 is neither. The highest bit is the kernel's to use.
type ref uint32

const (
	leafTag = 1
	nodeTag = 2

	nodeStride = ref(unsafe.Sizeof(node{}) / 8)
	leafStride = ref(unsafe.Sizeof(leaf{}) / 8)
)

func nodeRef(index int) ref { return ref(index)*nodeStride + nodeTag }
func leafRef(index int) ref { return ref(index)*leafStride + leafTag }
func (r ref) isLeaf() bool  { return r&leafTag != 0 }

// Empty reports whether the tree holds no triangle that a ray could hit.
func (t *Tree) Empty() bool { return len(t.nodes) == 0 }

// Bytes returns the memory that the tree holds.
func (t *Tree) Bytes() int64 {
	return 8 * (int64(cap(t.nodes))*int64(nodeStride) + int64(cap(t.leaves))*int64(leafStride))
}

// Closest sets hits[i] to the first hit along rays[i]. Rays are traced side by side, so it is
// fastest with a few dozen or more, which need have nothing in common.
func (t *Tree) Closest(rays []Ray, hits []Hit) {
	for from := 0; from < len(rays); from += groupSize {
		to := min(from+groupSize, len(rays))
		t.traceGroup(rays[from:to], hits[from:to], false)
	}
}

// Occluded sets blocked[i] to whether rays[i] hits anything. It too is fastest with many rays.
func (t *Tree) Occluded(rays []Ray, blocked []bool) {
	var hits [groupSize]Hit
	for from := 0; from < len(rays); from += groupSize {
		group := rays[from:min(from+groupSize, len(rays))]
		t.traceGroup(group, hits[:len(group)], true)
		for i := range group {
			blocked[from+i] = hits[i].Triangle >= 0
		}
	}
}

// traceGroup traces from 1 to groupSize rays. If any hit will do, only the sign of Triangle counts.
func (t *Tree) traceGroup(rays []Ray, hits []Hit, anyHit bool) {
	if useAVX2 && !t.Empty() {
		traceAVX2(&t.nodes[0], &t.leaves[0], rays, &hits[0], anyHit)
		return
	}
	for i := range rays {
		var p preparedRay
		hits[i] = miss
		switch {
		case !useNEON:
			hits[i] = t.trace(&rays[i], anyHit)
		case !t.Empty() && p.prepare(&rays[i]):
			traceNEON(&t.nodes[0], &t.leaves[0], &p, &hits[i], anyHit)
		}
	}
}
