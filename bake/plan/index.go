package plan

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// Index finds objects by place.
type Index struct {
	tree   *boxtree.Tree
	origin mgl64.Vec3 // of the tree, which is in single precision
}

// NewIndex returns an index of the objects' bounds.
func NewIndex(objects []*Object) *Index {
	return IndexOf(len(objects), func(i int) scene.Box { return objects[i].Bounds })
}

// IndexOf returns an index of any boxes.
func IndexOf(count int, bounds func(int) scene.Box) *Index {
	x, boxes := &Index{}, make([]boxtree.Box, count)
	if count > 0 {
		x.origin = bounds(0).Center()
	}
	for i := range boxes {
		boxes[i] = x.narrow(bounds(i))
	}
	x.tree = boxtree.New(boxes)
	return x
}

// narrow rounds a box. Rounding keeps the order of numbers, so boxes that overlapped still do.
func (x *Index) narrow(b scene.Box) boxtree.Box {
	return boxtree.Box{Min: scene.Narrow(b.Min.Sub(x.origin)), Max: scene.Narrow(b.Max.Sub(x.origin))}
}

// Any reports whether one of the objects that overlap a box passes a test. A few just outside may be tried too.
func (x *Index) Any(box scene.Box, test func(i int) bool) bool {
	const slack = 1e-6 // metres, for the rounding of a box that was grown
	return x.tree.Any(x.narrow(box.Grow(slack)), func(i int32) bool { return test(int(i)) })
}

// nearestOf returns a function that finds which of some objects has its home nearest to another's. Of
// several as near, it finds the first.
func nearestOf(objects []*Object) func(*Object) int {
	var distinct []int
	seen := map[mgl64.Vec3]bool{}
	for i, o := range objects {
		if !seen[o.home] {
			seen[o.home], distinct = true, append(distinct, i)
		}
	}
	point := func(o *Object) scene.Box { return scene.Box{Min: o.home, Max: o.home} }
	index := IndexOf(len(distinct), func(k int) scene.Box { return point(objects[distinct[k]]) })
	return func(to *Object) int {
		nearest, least := 0, math.Inf(1)
		// The search widens until it has found one, and has looked as far away as that.
		for reach := 1e-3; ; reach *= 2 {
			index.Any(point(to).Grow(reach), func(k int) bool {
				i := distinct[k]
				distance := objects[i].home.Sub(to.home).Len()
				if distance < least || distance == least && i < nearest {
					nearest, least = i, distance
				}
				return false
			})
			if least <= reach {
				return nearest
			}
		}
	}
}
