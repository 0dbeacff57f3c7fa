package bvh

import (
	"math"

	"kiln/scene"
)

// Near reports whether a triangle whose box comes within reach of a point, along each axis, passes a test. It stops at
// the first.
func (t *Tree) Near(center, reach scene.Vec3, test func(triangle int32) bool) bool {
	return !t.Empty() && searchNodes(t.nodes, nodeRef(0), center, reach, func(at ref) bool {
		l, low, high := &t.leaves[at/leafStride], components(center.Sub(reach)), components(center.Add(reach))
		for i, triangle := range &l.triangles {
			meets := triangle >= 0
			for axis := 0; axis < 3 && meets; axis++ {
				a, b, c := l.corners[0][axis][i], l.corners[1][axis][i], l.corners[2][axis][i]
				meets = (a <= high[axis] || b <= high[axis] || c <= high[axis]) &&
					(a >= low[axis] || b >= low[axis] || c >= low[axis])
			}
			if meets && test(triangle) {
				return true
			}
		}
		return false
	})
}

// Near is Tree.Near for the triangles of every instance.
func (f *TopLevel) Near(center, reach scene.Vec3, test func(triangle int32) bool) bool {
	return !f.Empty() && searchNodes(f.nodes, nodeRef(0), center, reach, func(at ref) bool {
		in := &f.instances[at>>2]
		var turned [3]float32
		for row := range turned {
			for axis, length := range components(reach) {
				turned[row] += float32(math.Abs(in.inverse.At(row, axis))) * length
			}
		}
		return f.trees[in.tree].Near(in.toObject(center.Wide().Sub(in.translation)),
			scene.Vec3{X: turned[0], Y: turned[1], Z: turned[2]},
			func(triangle int32) bool { return test(triangle + in.first) })
	})
}

func searchNodes(nodes []node, at ref, center, reach scene.Vec3, visit func(leaf ref) bool) bool {
	n, low, high := &nodes[at/nodeStride], center.Sub(reach), center.Add(reach)
	x, y, z := &n.planes[0], &n.planes[1], &n.planes[2]
	for i, child := range &n.children {
		if x[0][i] > high.X || x[1][i] < low.X || y[0][i] > high.Y || y[1][i] < low.Y ||
			z[0][i] > high.Z || z[1][i] < low.Z {
			continue
		}
		if child.isLeaf() && visit(child) || !child.isLeaf() && searchNodes(nodes, child, center, reach, visit) {
			return true
		}
	}
	return false
}
