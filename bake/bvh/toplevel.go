package bvh

import (
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/pool"
	"kiln/scene"
)

// Instance is a tree under a transform, which must have an inverse.
type Instance struct {
	Tree      *Tree
	Transform *mgl64.Mat4
	First     int32 // what is added to the Triangle of a hit
}

// TopLevel is a top-level BVH (TLAS) of instances, whose triangles are stored once for each tree. It is immutable and
// safe for concurrent use. Each instance is watertight, but a crack of one rounding error can part two.
type TopLevel struct {
	nodes     []node // a child that is a leaf is an instance
	instances []instance
	trees     []*Tree
}

type instance struct {
	inverse     mgl64.Mat3
	translation mgl64.Vec3
	tree, first int32
}

// BuildTopLevel returns a top-level BVH of the instances. t is as for Build.
func BuildTopLevel(t *pool.Task, instances []Instance) *TopLevel {
	f, numbers := &TopLevel{}, map[*Tree]int32{}
	var boxes []box
	var hulls [][]box
	for _, c := range instances {
		if c.Tree.Empty() {
			continue
		}
		if _, ok := numbers[c.Tree]; !ok {
			numbers[c.Tree] = int32(len(f.trees))
			f.trees, hulls = append(f.trees, c.Tree), append(hulls, c.Tree.hull(nil, nodeRef(0), 2))
		}
		b := placedBox(hulls[numbers[c.Tree]], c.Transform)
		b.triangle = int32(len(boxes))
		// Inv takes a tiny determinant for none, so it is given a matrix of about unit size.
		linear := c.Transform.Mat3()
		shrink := 1 / linear.Col(0).Len()
		boxes = append(boxes, b)
		f.instances = append(f.instances, instance{
			linear.Mul(shrink).Inv().Mul(shrink), c.Transform.Col(3).Vec3(), numbers[c.Tree], c.First,
		})
	}
	if len(boxes) == 0 {
		return f
	}
	root := buildNode{boxes: boxes}
	root.build(t, 0)
	if t.Err() != nil {
		return &TopLevel{}
	}
	f.addNode(&root)
	return f
}

// hull appends boxes, from so many levels down, that together hold all of a node.
func (t *Tree) hull(boxes []box, at ref, levels int) []box {
	n := &t.nodes[at/nodeStride]
	for i, child := range n.children {
		switch {
		case child == leafRef(0):
		case levels > 1 && !child.isLeaf():
			boxes = t.hull(boxes, child, levels-1)
		default:
			var b box
			for axis := range 3 {
				b.low[axis], b.negHigh[axis] = n.planes[axis][0][i], -n.planes[axis][1][i]
			}
			boxes = append(boxes, b)
		}
	}
	return boxes
}

func placedBox(hull []box, m *mgl64.Mat4) (placed box) {
	for row := range 3 {
		low, high := math.Inf(1), math.Inf(-1)
		for i := range hull {
			from, to := m.At(row, 3), m.At(row, 3)
			for axis := range 3 {
				a, b := m.At(row, axis)*float64(hull[i].low[axis]), m.At(row, axis)*float64(-hull[i].negHigh[axis])
				from, to = from+min(a, b), to+max(a, b)
			}
			low, high = min(low, from), max(high, to)
		}
		margin := slack * max(-low, high)
		placed.low[row], placed.negHigh[row] = float32(low-margin), float32(-high-margin)
	}
	return placed
}

// addNode places b as a node. What would be a leaf of triangles is a node of instances.
func (f *TopLevel) addNode(b *buildNode) ref {
	index, refs := len(f.nodes), [width]ref{}
	f.nodes = append(f.nodes, node{})
	var children []*buildNode
	if b.left == nil {
		for i, around := range b.boxes {
			children, refs[i] = append(children, &buildNode{bounds: around}), ref(around.triangle)<<2|leafTag
		}
	} else {
		children = b.collapse(nil, width)
		for i, child := range children {
			refs[i] = f.addNode(child)
		}
	}
	f.nodes[index].fill(children, &refs)
	return nodeRef(index)
}

// Empty reports whether the top-level BVH holds no triangle that a ray could hit.
func (f *TopLevel) Empty() bool { return len(f.nodes) == 0 }

// Bytes returns the memory that the top-level BVH holds, with its trees.
func (f *TopLevel) Bytes() int64 {
	total := int64(cap(f.nodes))*int64(unsafe.Sizeof(node{})) + int64(cap(f.instances))*int64(unsafe.Sizeof(instance{}))
	for _, tree := range f.trees {
		total += tree.Bytes()
	}
	return total
}

// Closest replaces each of hits, as Tree.Closest left it, where its ray meets an instance first.
func (f *TopLevel) Closest(rays []Ray, hits []Hit) {
	for from := 0; from < len(rays) && !f.Empty(); from += groupSize {
		to := min(from+groupSize, len(rays))
		f.traceGroup(rays[from:to], hits[from:to], false)
	}
}

// Occluded sets blocked[i] where rays[i] hits anything, and leaves the others as they are.
func (f *TopLevel) Occluded(rays []Ray, blocked []bool) {
	for from := 0; from < len(rays) && !f.Empty(); from += groupSize {
		var hits [groupSize]Hit
		group := rays[from:min(from+groupSize, len(rays))]
		for i := range group {
			if !blocked[from+i] {
				hits[i] = miss
			}
		}
		f.traceGroup(group, hits[:len(group)], true)
		for i := range group {
			blocked[from+i] = hits[i].Triangle >= 0
		}
	}
}

// traversal is a group of rays on their way through a top-level BVH.
type traversal struct {
	prepared [groupSize]preparedRay
	stacks   [groupSize][]stackEntry
	within   [groupSize]*instance
	rays     [groupSize]Ray // in their instances' spaces
	hits     [groupSize]Hit
}

var traversals = sync.Pool{New: func() any { return new(traversal) }}

// traceGroup works in rounds. Each ray finds its next instance, and then those that are in instances of the same
// tree are traced side by side.
func (f *TopLevel) traceGroup(rays []Ray, hits []Hit, anyHit bool) {
	c := traversals.Get().(*traversal)
	var room [groupSize]int
	going := room[:0] // the number of a ray, plus groupSize times that of its tree
	for i, ray := range rays {
		ray.Far = min(ray.Far, hits[i].Distance)
		if c.prepared[i].prepare(&ray) {
			going, c.stacks[i] = append(going, i), append(c.stacks[i][:0], stackEntry{child: nodeRef(0)})
		}
	}
	for len(going) > 0 {
		kept := going[:0]
		for _, key := range going {
			if i := key % groupSize; (!anyHit || hits[i].Triangle < 0) && f.advance(c, i) {
				kept = append(kept, i+groupSize*int(c.within[i].tree))
			}
		}
		going = kept
		slices.Sort(going)
		for from, to := 0, 0; from < len(going); from = to {
			for to < len(going) && going[to]/groupSize == going[from]/groupSize {
				to++
			}
			c.enter(f.trees[going[from]/groupSize], going[from:to], rays, hits, anyHit)
		}
	}
	clear(c.within[:]) // or the pool would keep the top-level BVH alive
	traversals.Put(c)
}

// advance takes a ray to the next instance whose box it enters, if there is one.
func (f *TopLevel) advance(c *traversal, i int) bool {
	p, stack := &c.prepared[i], c.stacks[i]
	for c.within[i] = nil; len(stack) > 0 && c.within[i] == nil; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case top.distance > p.far:
		case top.child.isLeaf():
			c.within[i] = &f.instances[top.child>>2]
		default:
			stack = p.pushChildren(stack, &f.nodes[top.child/nodeStride])
		}
	}
	c.stacks[i] = stack
	return c.within[i] != nil
}

// enter traces rays that are in instances of one tree. A transform leaves distances along a ray as they are.
func (c *traversal) enter(tree *Tree, keys []int, rays []Ray, hits []Hit, anyHit bool) {
	for k, key := range keys {
		i := key % groupSize
		in := c.within[i]
		c.rays[k] = Ray{
			in.toObject(rays[i].Origin.Wide().Sub(in.translation)), c.prepared[i].near,
			in.toObject(rays[i].Direction.Wide()), c.prepared[i].far,
		}
	}
	tree.traceGroup(c.rays[:len(keys)], c.hits[:len(keys)], anyHit)
	for k, key := range keys {
		if i, hit := key%groupSize, c.hits[k]; hit.Triangle >= 0 {
			hit.Triangle += c.within[i].first
			hits[i], c.prepared[i].far = hit, hit.Distance
		}
	}
}

func (p *instance) toObject(v mgl64.Vec3) scene.Vec3 {
	m, x, y, z := &p.inverse, v[0], v[1], v[2]
	return scene.Vec3{
		X: float32(m[0]*x + m[3]*y + m[6]*z), Y: float32(m[1]*x + m[4]*y + m[7]*z),
		Z: float32(m[2]*x + m[5]*y + m[8]*z),
	}
}
