// Package boxtree finds the boxes that overlap a box.
package boxtree

import (
	"math/bits"
	"slices"

	"kiln/internal/base/radix"
)

// Point is a place. It has no name of its own, so any struct of these fields can be given for one.
type Point = struct{ X, Y, Z float32 }

// Box is an axis-aligned box.
type Box struct{ Min, Max Point }

// Around returns the box that holds a and b with a margin.
func Around(a, b Point, margin float32) Box {
	return Box{
		Point{min(a.X, b.X) - margin, min(a.Y, b.Y) - margin, min(a.Z, b.Z) - margin},
		Point{max(a.X, b.X) + margin, max(a.Y, b.Y) + margin, max(a.Z, b.Z) + margin},
	}
}

// Union returns the smallest box that holds both.
func (b Box) Union(o Box) Box { return Box{Around(b.Min, o.Min, 0).Min, Around(b.Max, o.Max, 0).Max} }

// Center returns the middle of the box.
func (b Box) Center() Point {
	return Point{(b.Min.X + b.Max.X) / 2, (b.Min.Y + b.Max.Y) / 2, (b.Min.Z + b.Max.Z) / 2}
}

// Size returns the lengths of its sides.
func (b Box) Size() Point { return Point{b.Max.X - b.Min.X, b.Max.Y - b.Min.Y, b.Max.Z - b.Min.Z} }

// Tree groups boxes by eights along a Morton curve, and those groups by eights, and so on.
type Tree struct {
	order  []int32
	levels [][]group // levels[0] is the boxes themselves, in order
}

// New returns a tree over boxes.
func New(boxes []Box) *Tree {
	t := &Tree{order: Order(boxes)}
	t.levels = stack(len(boxes), func(i int) Box { return boxes[t.order[i]] })
	return t
}

// stack returns a level of some boxes, and all the levels above it.
func stack(count int, box func(i int) Box) [][]group {
	level := make([]group, max((count+fanOut-1)/fanOut, 1))
	for i := range count {
		level[i/fanOut].set(i%fanOut, box(i))
	}
	if len(level) == 1 {
		return [][]group{level}
	}
	above := stack(len(level), func(i int) Box { return level[i].bounds() })
	return slices.Insert(above, 0, level)
}

func bound(boxes []Box) Box {
	all := boxes[0]
	for _, b := range boxes[1:] {
		all = all.Union(b)
	}
	return all
}

// Order returns the indices of boxes in an order that keeps near ones together.
func Order(boxes []Box) []int32 {
	if len(boxes) == 0 {
		return nil
	}
	all := bound(boxes)
	size := all.Size()
	scale := 1023 / max(size.X, size.Y, size.Z, 1e-20)
	keys := make([]uint64, len(boxes))
	for i, b := range boxes {
		p := Box{all.Min, b.Center()}.Size()
		keys[i] = (spread(p.X*scale)|spread(p.Z*scale)<<1|spread(p.Y*scale)<<2)<<32 | uint64(i)
	}
	radix.Sort(keys)
	order := make([]int32, len(keys))
	for i, key := range keys {
		order[i] = int32(key)
	}
	return order
}

// spread puts two zeros after each of the ten bits of v's whole part.
func spread(v float32) uint64 {
	x := uint64(int32(v) & 1023)
	x = (x | x<<16) & 0x030000ff
	x = (x | x<<8) & 0x0300f00f
	x = (x | x<<4) & 0x030c30c3
	return (x | x<<2) & 0x09249249
}

// Overlapping appends to found the index of each box that shares a point with query.
func (t *Tree) Overlapping(query Box, found []int32) []int32 {
	t.Any(query, func(i int32) bool {
		found = append(found, i)
		return false
	})
	return found
}

// Touches reports whether any box shares a point with query.
func (t *Tree) Touches(query Box) bool { return t.Any(query, func(int32) bool { return true }) }

// Any reports whether a box that shares a point with query passes a test. It stops at the first.
func (t *Tree) Any(query Box, test func(int32) bool) bool {
	return t.search(len(t.levels)-1, 0, &query, test)
}

func (t *Tree) search(depth, index int, query *Box, test func(int32) bool) bool {
	for found := overlaps(&t.levels[depth][index], query); found != 0; found &= found - 1 {
		i := index*fanOut + bits.TrailingZeros8(found)
		if depth == 0 && test(t.order[i]) || depth > 0 && t.search(depth-1, i, query, test) {
			return true
		}
	}
	return false
}

// AnyWhere is Any for a query of another shape. Meets reports whether that shares a point with a box.
func (t *Tree) AnyWhere(meets func(Box) bool, test func(int32) bool) bool {
	return t.searchWhere(len(t.levels)-1, 0, meets, test)
}

func (t *Tree) searchWhere(depth, index int, meets func(Box) bool, test func(int32) bool) bool {
	children := &t.levels[depth][index]
	for k := range children.count() {
		i := index*fanOut + k
		if !meets(children.box(k)) {
			continue
		}
		if depth == 0 && test(t.order[i]) || depth > 0 && t.searchWhere(depth-1, i, meets, test) {
			return true
		}
	}
	return false
}
