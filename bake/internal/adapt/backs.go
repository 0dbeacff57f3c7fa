package adapt

import (
	"math"
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// findRooms finds the meshes that have a lamp, a camera or another object inside them.
func (p *pilot) findRooms(w *worker) {
	p.rooms = map[*surface.Instance][]int32{}
	for _, l := range p.lamps {
		if l.radius == 0 {
			p.lookAround(w, boxtree.Box{Min: l.at, Max: l.at}, true)
		}
	}
	for _, box := range p.Occupants {
		p.lookAround(w, box, false)
	}
	for i := range p.Objects {
		for _, box := range p.Objects[i].shellBounds(p.World) {
			p.lookAround(w, box, false)
		}
	}
}

// shellBounds returns the bounds of some of the shells of a double-sided object, since one may furnish another.
func (o *Object) shellBounds(w *surface.World) (boxes []boxtree.Box) {
	const most = 64
	if !slices.Contains(o.doubleSided(), true) {
		return nil
	}
	index, faces := map[int32]int{}, o.Instance.FaceIndices()
	for i := range o.Layout.Flat {
		c := &o.Layout.Flat[i]
		k, known := index[c.Shell]
		if !known && len(boxes) == most {
			continue
		}
		low := w.Triangles[faces[c.Triangles[0]]][0]
		high := low
		for _, triangle := range c.Triangles {
			t := &w.Triangles[faces[triangle]]
			low, high = low.Min(t[0]).Min(t[1]).Min(t[2]), high.Max(t[0]).Max(t[1]).Max(t[2])
		}
		if box := (boxtree.Box{Min: low, Max: high}); known {
			boxes[k] = boxes[k].Union(box)
		} else {
			index[c.Shell], boxes = len(boxes), append(boxes, box)
		}
	}
	if len(boxes) == 1 {
		return nil
	}
	return boxes
}

// doubleSided returns whether each of the object's parts is.
func (o *Object) doubleSided() (parts []bool) {
	for _, m := range o.Instance.Materials {
		parts = append(parts, m.DoubleSided)
	}
	return parts
}

// lookAround notes the object that an occupant is in, if that is the same at each corner of its top.
func (p *pilot) lookAround(w *worker, occupant boxtree.Box, shines bool) {
	var room *surface.Instance
	var triangles []int32
	center, size := scene.Vec3(occupant.Center()), scene.Vec3(occupant.Size())
	for _, corner := range [4]scene.Vec2{{X: 1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}, {X: -1, Y: 1}} {
		from := center.Add(scene.Vec3{X: 0.45 * corner.X * size.X, Y: 0.53 * size.Y, Z: 0.45 * corner.Y * size.Z})
		around, seen := w.enclosure(from, max(center.Y, from.Y-0.1), shines)
		if around == nil || room != nil && around != room {
			return
		}
		room, triangles = around, append(triangles, seen...)
	}
	p.rooms[room] = append(p.rooms[room], triangles...)
}

// enclosure returns the object whose backs a point mostly sees, down to below some height, with those triangles. What
// lies in a single-sided mesh is buried, unless it shines.
func (w *worker) enclosure(from scene.Vec3, below float32, shines bool) (*surface.Instance, []int32) {
	const looks, headroom = 24, 0.6 // metres
	for i := range looks {
		y := 1 - (2*float32(i)+1)/looks // a Fibonacci spiral
		sin, cos := math.Sincos(float64(i) * 2 * math.Pi / math.Phi)
		way := scene.Vec3{X: float32(cos), Z: float32(sin)}.Scale(sqrt(1 - y*y))
		w.rays[i] = surface.Endless(from, way.Add(scene.Vec3{Y: y}))
	}
	w.LOD = surface.LOD{}
	w.ClosestOpaque(w.rays[:looks], w.hits[:looks])
	seen := map[*surface.Instance][]int32{}
	for i, hit := range w.hits[:looks] { // from the top down
		if !w.Backface(&w.rays[i], &hit) || hit.Distance < headroom {
			continue
		}
		if f := w.Face(hit.Triangle); shines || f.Material.DoubleSided {
			seen[f.Instance] = append(seen[f.Instance], f.Triangle)
			if len(seen[f.Instance]) >= looks/3 && from.Y+hit.Distance*w.rays[i].Direction.Y < below {
				return f.Instance, seen[f.Instance]
			}
		}
	}
	return nil, nil
}

// findBacks returns which of an object's charts are double-sided and can be seen from behind, or nil if none is.
func (p *pilot) findBacks(t *pool.Task, o *Object, l *lattice) []bool {
	if !slices.Contains(o.doubleSided(), true) {
		return nil
	}
	v := &view{Object: o, lattice: l, world: p.World, faces: o.Instance.FaceIndices(), back: true}
	rooms := map[int32]bool{}
	for _, triangle := range p.rooms[o.Instance] {
		if int(triangle) < len(l.chartOf) && l.chartOf[triangle] >= 0 {
			rooms[l.charts[l.chartOf[triangle]].Shell] = true
		}
	}
	seen, sided := make([]bool, len(l.charts)), make([]bool, len(l.charts))
	t.For(len(l.charts), 64, func(t *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			c := &l.charts[i]
			sided[i] = v.hasBacks(c)
			seen[i] = sided[i] && (rooms[c.Shell] || c.Closure == atlas.InsideOut ||
				c.Closure == atlas.Open && v.seenFromBehind(p.workerFor(t, v), int32(i)))
		}
	})
	// A shell whose backs are mostly seen is turned the wrong way, and its small faces are too.
	balance := map[int32]float32{}
	for i := range l.charts {
		if c := &l.charts[i]; seen[i] {
			balance[c.Shell] += c.Area
		} else {
			balance[c.Shell] -= c.Area
		}
	}
	found := false
	for i := range l.charts {
		seen[i] = seen[i] || sided[i] && balance[l.charts[i].Shell] > 0
		found = found || seen[i]
	}
	if !found {
		return nil
	}
	return seen
}

func (v *view) hasBacks(c *atlas.Chart) bool {
	for _, t := range c.Triangles {
		if v.world.Faces[v.faces[t]].Material.DoubleSided {
			return true
		}
	}
	return false
}

// seenFromBehind reports whether a chart's back looks out on the open, and not into a solid or a tight gap.
func (v *view) seenFromBehind(w *worker, chart int32) bool {
	const rays, mostLooks, tightGap = 2 * len(compass), 64, 0.05 // metres
	g := &v.grids[chart]
	count := g.end - g.first
	looks, open := min(count, max(count/64, 4), mostLooks), 0
	for i := range looks {
		from := v.point(g.first + int32((int64(2*i+1)*int64(count)/int64(2*looks)+int64(7*i))%int64(count)))
		aim(w.rays[:], &from, 0.7)
		aim(w.rays[len(compass):], &from, 0.15)
		w.ClosestOpaque(w.rays[:rays], w.hits[:rays])
		var sky, backs, far int
		for k, hit := range w.hits[:rays] {
			switch {
			case hit.Triangle < 0 && w.rays[k].Direction.Y > 0:
				sky++
			case hit.Triangle < 0: // a mesh with an open bottom looks out under the world, where nobody is
				far++
			case w.Backface(&w.rays[k], &hit) && !v.isSheet(hit.Triangle):
				backs++
			case hit.Distance > tightGap && k < len(compass):
				far++
			}
		}
		if sky > 0 || backs <= 2 && far > 0 {
			open++
		}
		if open > int(looks)/32 {
			return true
		}
	}
	return false
}

// isSheet reports whether a face is part of something like a leaf, whose back bounds no solid.
func (v *view) isSheet(face int32) bool {
	f := v.world.Face(face)
	if f.Instance != v.Instance || int(f.Triangle) >= len(v.chartOf) || v.chartOf[f.Triangle] < 0 {
		return f.Material.DoubleSided && !f.Material.Opaque()
	}
	return f.Material.DoubleSided && v.chartsInShell[v.charts[v.chartOf[f.Triangle]].Shell] == 1
}

// MarkBacks tells the world which of an object's faces have a back that is seen, and so bound no solid.
func MarkBacks(w *surface.World, o *Object, design *atlas.Design) {
	backs := make([]bool, len(o.Layout.Flat))
	for i := 0; design != nil && i < len(design.Sides); i++ {
		backs[design.Sides[i].Chart] = design.Sides[i].Back
	}
	markBacks(w, o, backs)
}

func markBacks(w *surface.World, o *Object, backs []bool) {
	if !slices.Contains(o.doubleSided(), true) {
		return
	}
	faces := o.Instance.FaceIndices()
	for chart, seen := range backs {
		for _, triangle := range o.Layout.Flat[chart].Triangles {
			f := &w.Faces[faces[triangle]]
			f.BackSeen = seen && f.Material.DoubleSided
		}
	}
}
