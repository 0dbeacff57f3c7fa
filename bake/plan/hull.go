package plan

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// Planning holds no meshes, so it casts its few rays at hulls. A hull holds the opaque triangles in one thin cell of a
// mesh that face one way. It is as thin as they are flat, and never smaller than they are, so what is sealed stays so.

// Hull is the part of a box that lies between two parallel planes.
type Hull struct {
	Box       boxtree.Box
	Normal    scene.Vec3
	Low, High float32 // along the normal
}

// The grid over a mesh has this many cells across the way that a triangle faces, and this many along it.
const hullsAcross, hullsAlong = 8, 32

// newHulls returns the hulls of some of a mesh's triangles, and a tree over them.
func newHulls(mesh *scene.Mesh, bounds scene.Box, triangles []int) ([]Hull, boxtree.Tree) {
	var hulls []Hull
	var areas []mgl64.Vec3
	byCell, hullOf, size := map[int]int{}, make([]int, len(triangles)), bounds.Size()
	margin := float32(1e-6 * max(bounds.Min.Len(), bounds.Max.Len()))
	for i, t := range triangles {
		a, b, c := mesh.Corners(t)
		area := b.Sub(a).Wide().Cross(c.Sub(a).Wide())
		box, way := boxtree.Around(a.Min(b).Min(c), a.Max(b).Max(c), margin), facing(area)
		key := way
		for axis, at := range scene.Vec3(box.Center()).Wide().Sub(bounds.Min) {
			cells := float64(hullsAcross)
			if axis == way/2 {
				cells = hullsAlong
			}
			key = key*hullsAlong + int(min(max(cells*at/max(size[axis], 1e-30), 0), cells-1))
		}
		k, known := byCell[key]
		if !known {
			k = len(hulls)
			byCell[key] = k
			hulls = append(hulls, Hull{Box: box, Low: math.MaxFloat32, High: -math.MaxFloat32})
			areas = append(areas, mgl64.Vec3{})
		}
		hullOf[i] = k
		hulls[k].Box, areas[k] = hulls[k].Box.Union(box), areas[k].Add(area)
	}
	boxes := make([]boxtree.Box, len(hulls))
	for k := range hulls {
		hulls[k].Normal, boxes[k] = scene.Narrow(areas[k].Normalize()), hulls[k].Box
	}
	for i, t := range triangles {
		h := &hulls[hullOf[i]]
		for _, vertex := range mesh.Triangles[t] {
			height := float32(mesh.Positions[vertex].Wide().Dot(h.Normal.Wide()))
			h.Low, h.High = min(h.Low, height-margin), max(h.High, height+margin)
		}
	}
	return hulls, *boxtree.New(boxes)
}

// ray is the points origin + t × direction, for t from 0 to far.
type ray struct {
	origin, direction mgl64.Vec3
	far               float64
}

func segment(from, to mgl64.Vec3) ray { return ray{from, to.Sub(from), 1} }

func (r *ray) at(t float64) mgl64.Vec3 { return r.origin.Add(r.direction.Mul(t)) }

// interval is a part of a ray. It is empty if it ends before it starts.
type interval struct{ from, to float64 }

// between returns the part in which start + t / inverse is from low to high.
func (s interval) between(start, inverse, low, high float64) interval {
	enter, leave := (low-start)*inverse, (high-start)*inverse
	if inverse < 0 {
		enter, leave = leave, enter
	}
	// A ray that lies in one of the planes gives NaN, and is kept.
	if enter > s.from {
		s.from = enter
	}
	if leave < s.to {
		s.to = leave
	}
	return s
}

func (s interval) empty() bool { return s.to < s.from }

// entered is false for a hull that a ray starts in. That is the surface of an emitter, or the fitting of a lamp.
func (s interval) entered() bool { return s.from > 0 }

func (r *ray) within(b *scene.Box) interval {
	s := interval{0, r.far}
	for axis := 0; axis < 3 && !s.empty(); axis++ {
		s = s.between(r.origin[axis], 1/r.direction[axis], b.Min[axis], b.Max[axis])
	}
	return s
}

// boxRay is a ray that is ready to meet many boxes.
type boxRay struct {
	origin, inverse mgl64.Vec3
	far             float64
}

func (r *ray) forBoxes() boxRay {
	return boxRay{r.origin, mgl64.Vec3{1 / r.direction[0], 1 / r.direction[1], 1 / r.direction[2]}, r.far}
}

func (r *boxRay) within(b *boxtree.Box, margin float64) interval {
	s := interval{0, r.far}.between(r.origin[0], r.inverse[0], float64(b.Min.X)-margin, float64(b.Max.X)+margin)
	s = s.between(r.origin[2], r.inverse[2], float64(b.Min.Z)-margin, float64(b.Max.Z)+margin)
	if s.empty() {
		return s
	}
	return s.between(r.origin[1], r.inverse[1], float64(b.Min.Y)-margin, float64(b.Max.Y)+margin)
}

// occluders are the objects of a world that cast shadows.
type occluders struct {
	objects  []*Object
	inverses []*mgl64.Mat4 // of those that a ray has come near
	index    *Index
	rounding float64 // of the index's boxes
	recent   []int32 // the last few that blocked a ray, which are the likeliest to block the next
}

func newOccluders(objects []*Object) *occluders {
	w, bounds := &occluders{}, scene.EmptyBox()
	for _, o := range objects {
		if o.Options.CastShadows && o.Options.LODLevel == 0 {
			w.objects, bounds = append(w.objects, o), bounds.Union(o.Bounds)
		}
	}
	w.index, w.inverses = NewIndex(w.objects), make([]*mgl64.Mat4, len(w.objects))
	w.rounding = 1e-4 + 2e-7*bounds.Size().Len()
	return w
}

// near reports whether an object whose bounds the ray meets passes a test. They come in no order.
func (w *occluders) near(r ray, test func(object int32) bool) bool {
	moved := r.forBoxes()
	moved.origin = r.origin.Sub(w.index.origin)
	return w.index.tree.AnyWhere(func(b boxtree.Box) bool { return !moved.within(&b, w.rounding).empty() }, test)
}

// anyHull reports whether a part of the ray that lies in one of an object's hulls passes a test.
func (w *occluders) anyHull(object int32, r ray, test func(inside interval) bool) bool {
	o := w.objects[object]
	if w.inverses[object] == nil {
		w.inverses[object] = new(scene.Invert(&o.Transform))
	}
	back := w.inverses[object]
	if math.IsNaN(back[12]) || math.IsInf(back[12], 0) { // it is scaled flat, so its bounds must do
		inside := r.within(&o.Bounds)
		return !inside.empty() && test(inside)
	}
	local := ray{back.Mul4x1(r.origin.Vec4(1)).Vec3(), back.Mul4x1(r.direction.Vec4(0)).Vec3(), r.far}
	return o.shape.anyHull(local, test)
}

// anyHull is occluders.anyHull in a shape's own space.
func (s *Shape) anyHull(r ray, test func(inside interval) bool) bool {
	quick := r.forBoxes()
	meets := func(b boxtree.Box) bool { return !quick.within(&b, 0).empty() }
	return s.HullTree.AnyWhere(meets, func(k int32) bool {
		h := &s.Hulls[k]
		inside, normal := quick.within(&h.Box, 0), h.Normal.Wide()
		inside = inside.between(r.origin.Dot(normal), 1/r.direction.Dot(normal), float64(h.Low), float64(h.High))
		return !inside.empty() && test(inside)
	})
}

// block reports whether a ray enters a hull.
func (w *occluders) block(r ray) bool {
	const remembered = 4
	for _, object := range slices.Backward(w.recent) {
		if !r.within(&w.objects[object].Bounds).empty() && w.anyHull(object, r, interval.entered) {
			return true
		}
	}
	return w.near(r, func(object int32) bool {
		blocks := w.anyHull(object, r, interval.entered)
		if blocks {
			w.recent = append(w.recent[max(len(w.recent)+1-remembered, 0):], object)
		}
		return blocks
	})
}
