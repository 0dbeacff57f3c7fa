package godot

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/probe"
	"kiln/scene"
)

// Godot blends the corners of a tetrahedron whether or not a wall is between them, and has no light outside the
// tetrahedra. So it is given samples of Kiln's own interpolation, at the corners of a k-d tree that is finest where
// that light bends. The tree is also the BSP tree that Godot needs.
const (
	cellsPerProbe = 12
	minCells      = 512
	maxCells      = 1 << 15
	minSide       = 0.25 // metres
	closeEnough   = 0.02
	// margin is how far the tree reaches past the probes, in metres. Godot blends chunks where they overlap.
	margin = 1
)

type cell struct {
	box      scene.Box
	probes   []mgl64.Vec3 // the places of those in it
	need     float64      // how much it would gain from being split
	axis     int
	children *[2]*cell // under and over the split
}

// tree samples a set of probes.
type tree struct {
	source  *probe.Interpolator
	floor   float32 // the minimum light that an error is a share of
	indices map[mgl64.Vec3]int32
	points  []scene.Vec3
	lights  []probe.SH

	tetrahedra, nodes []int32
}

// probeData returns a chunk's probes as a LightmapGIData. A prefab's serve only within it, and there outrank a chunk's.
func probeData(c *scene.Chunk) resource {
	bounds, isPrefab := scene.EmptyBox(), baked.IsPrefab(c.ID)
	for _, p := range c.Probes.Probes {
		bounds = bounds.Union(scene.Box{Min: p.Position, Max: p.Position}.Grow(margin))
	}
	if isPrefab && len(c.Renderers) > 0 {
		bounds = scene.EmptyBox()
		for _, r := range c.Renderers {
			bounds = bounds.Union(r.Mesh.Bounds(&r.Transform).Grow(minSide))
		}
	}
	t := newTree(c.Probes, bounds)
	// Godot's coefficients are those of the radiance over π, and it applies these factors itself.
	factors := [9]float32{0.886227, 1.023327, 1.023327, 1.023327, 0.858086, 0.858086, 0.247708, 0.858086, 0.429043}
	var coefficients []scene.RGBA
	for _, sh := range t.lights {
		for k, factor := range factors {
			coefficients = append(coefficients, scene.RGBA{RGB: band(&sh, k).Scale(1 / factor), A: 1})
		}
	}
	return resource{"LightmapGIData", "probe_data", properties{
		{"bounds", bounds}, {"points", t.points}, {"sh", coefficients}, {"tetrahedra", t.tetrahedra}, {"bsp", t.nodes},
		{"interior", isPrefab}, {"baked_exposure", 1},
	}}
}

func band(sh *probe.SH, k int) scene.RGB { return scene.RGB{R: sh[0][k], G: sh[1][k], B: sh[2][k]} }

func newTree(set *probe.Set, bounds scene.Box) *tree {
	t := &tree{source: probe.NewInterpolator(set), indices: map[mgl64.Vec3]int32{}, floor: 1e-12}
	var places []mgl64.Vec3
	for _, p := range set.Probes {
		places = append(places, p.Position)
		t.floor += 0.02 * band(&p.Light, 0).Peak() / float32(len(set.Probes))
	}
	root := t.newCell(bounds, places)
	leaves := []*cell{root}
	for budget := min(max(cellsPerProbe*len(places), minCells), maxCells); len(leaves) < budget; {
		slices.SortStableFunc(leaves, func(a, b *cell) int { return cmp.Compare(b.need, a.need) })
		if leaves[0].need == 0 {
			break
		}
		for i, c := range leaves[:len(leaves)/8+1] {
			if c.need > 0 {
				t.split(c)
				leaves[i], leaves = c.children[0], append(leaves, c.children[1])
			}
		}
	}
	t.addCell(root)
	return t
}

func (t *tree) newCell(box scene.Box, near []mgl64.Vec3) *cell {
	c, size := &cell{box: box}, box.Size()
	for _, p := range near {
		if box.Overlaps(scene.Box{Min: p, Max: p}) {
			c.probes = append(c.probes, p)
		}
	}
	c.axis = slices.Index(size[:], slices.Max(size[:]))
	if size[c.axis] < 2*minSide {
		return c
	}
	worst := t.errorAt(box, box.Center())
	for i := range 8 {
		worst = max(worst, t.errorAt(box, corner(box, i).Add(box.Center()).Mul(0.5)))
	}
	for _, p := range c.probes {
		worst = max(worst, t.errorAt(box, p))
	}
	if worst > closeEnough {
		c.need = worst * size[c.axis]
	}
	return c
}

// split cuts through a probe if one is near the middle, since that is where the light bends.
func (t *tree) split(c *cell) {
	middle := c.box.Center()[c.axis]
	at, within := middle, 0.3*c.box.Size()[c.axis]
	for _, p := range c.probes {
		if off := math.Abs(p[c.axis] - middle); off < within {
			at, within = p[c.axis], off
		}
	}
	under, over := c.box, c.box
	under.Max[c.axis], over.Min[c.axis] = at, at
	c.children = &[2]*cell{t.newCell(under, c.probes), t.newCell(over, c.probes)}
}

// corner has a bit for each axis.
func corner(box scene.Box, bits int) mgl64.Vec3 {
	p := box.Min
	for axis := range p {
		if bits>>axis&1 == 1 {
			p[axis] = box.Max[axis]
		}
	}
	return p
}

// sample returns the index of a point, which it adds if it is new.
func (t *tree) sample(p mgl64.Vec3) int32 {
	if _, known := t.indices[p]; !known {
		t.indices[p] = int32(len(t.points))
		t.points, t.lights = append(t.points, scene.Narrow(p)), append(t.lights, t.source.At(p).Light)
	}
	return t.indices[p]
}

// errorAt compares what Godot would blend in a box with the true light. A box is six tetrahedra, each a way along its
// edges from the least corner to the greatest. A point is in the one that goes first along the axis it is furthest on.
func (t *tree) errorAt(box scene.Box, p mgl64.Vec3) float64 {
	along := func(axis int) float32 { return float32((p[axis] - box.Min[axis]) / box.Size()[axis]) }
	order := []int{0, 1, 2}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(along(b), along(a)) })
	want := t.source.At(p).Light
	off, bits, left := want, 0, float32(1)
	for _, axis := range order {
		index := t.sample(corner(box, bits))
		off.Add(&t.lights[index], along(axis)-left)
		bits, left = bits|1<<axis, along(axis)
	}
	index := t.sample(box.Max)
	off.Add(&t.lights[index], -left)
	var worst float32
	for _, channel := range off {
		worst = max(worst, slices.Max(channel[:4]), -slices.Min(channel[:4]))
	}
	return float64(worst / max(band(&want, 0).Peak(), band(&want, 0).Sub(band(&off, 0)).Peak(), t.floor))
}

// addNode adds a plane through a point, and then what is over and under it, since Godot wants parents first.
func (t *tree) addNode(normal, through mgl64.Vec3, over, under func() int32) int32 {
	start := len(t.nodes)
	for _, v := range normal.Vec4(normal.Dot(through)) {
		t.nodes = append(t.nodes, int32(math.Float32bits(float32(v))))
	}
	t.nodes = append(t.nodes, 0, 0)
	children := []int32{over(), under()}
	copy(t.nodes[start+4:], children)
	return int32(start / 6)
}

func (t *tree) addCell(c *cell) int32 {
	if c.children == nil {
		return t.addOrders(c.box, []int{0}, 1, 0)
	}
	var normal mgl64.Vec3
	normal[c.axis] = 1
	return t.addNode(normal, c.children[1].box.Min,
		func() int32 { return t.addCell(c.children[1]) }, func() int32 { return t.addCell(c.children[0]) })
}

// addOrders finds a point's tetrahedron by an insertion sort of the axes: it tries the next axis at a place.
func (t *tree) addOrders(box scene.Box, order []int, next, place int) int32 {
	if next == 3 {
		for _, bits := range []int{0, 1 << order[0], 1<<order[0] | 1<<order[1], 7} {
			t.tetrahedra = append(t.tetrahedra, t.sample(corner(box, bits)))
		}
		return -int32(len(t.tetrahedra) / 4)
	}
	insert := func() int32 { return t.addOrders(box, slices.Insert(slices.Clone(order), place, next), next+1, 0) }
	if place == len(order) {
		return insert()
	}
	var normal mgl64.Vec3
	normal[next], normal[order[place]] = 1/box.Size()[next], -1/box.Size()[order[place]]
	later := func() int32 { return t.addOrders(box, order, next, place+1) }
	return t.addNode(normal.Normalize(), box.Min, insert, later)
}
