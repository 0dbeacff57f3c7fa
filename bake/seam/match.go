package seam

import (
	"cmp"
	"slices"

	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

const (
	// Edges join if they are within this share of a texel of each other.
	joinGap = 0.03
	// Where the normals differ by over three degrees the light truly differs: it is a crease.
	smoothCosine = 0.9986

	edgesInTile, jointsInTile = 512, 256
)

// side is an edge of an edge set, and the shares of its length that a joint runs between.
type side struct {
	set      *EdgeSet
	edge     *Edge
	index    int32 // of the edge
	from, to float32
}

func (s *side) at(t float32) float32 { return s.from + (s.to-s.from)*t }

// joint is a stretch along which two edges meet. Either may run on past it, as at a T-junction.
type joint struct {
	sides  [2]side
	length float32
}

// points returns how many evenly spaced points measure the joint.
func (j *joint) points() int {
	return steps(j.length, min(j.sides[0].edge.spacing(), j.sides[1].edge.spacing()))
}

// smooth reports whether the surface runs on without a crease, a share t along the joint.
func (j *joint) smooth(t float32) bool {
	a, b := &j.sides[0], &j.sides[1]
	return a.edge.normal(a.at(t)).Dot(b.edge.normal(b.at(t))) > smoothCosine
}

// each visits the joint's smooth points: their share of the way along it, and the read on each side.
func (j *joint) each(visit func(t float32, a, b taps)) {
	a, b, count := &j.sides[0], &j.sides[1], j.points()
	for i := range count {
		if t := (float32(i) + 0.5) / float32(count); j.smooth(t) {
			readA, readB := a.set.taps(a.edge, a.at(t)), b.set.taps(b.edge, b.at(t))
			if readA.count > 0 && readB.count > 0 {
				visit(t, readA, readB)
			}
		}
	}
}

func (r *Edge) box(shift scene.Vec3) boxtree.Box {
	return boxtree.Around(r.Ends[0].Add(shift), r.Ends[1].Add(shift), joinGap*r.Size)
}

func edgeTree(t *pool.Task, count int, edge func(int) *Edge) *boxtree.Tree {
	boxes := make([]boxtree.Box, count)
	t.For(count, 16*edgesInTile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			boxes[i] = edge(i).box(scene.Vec3{})
		}
	})
	return boxtree.New(boxes)
}

// Joints are where the edges of a chunk and of its neighbours meet.
type Joints struct {
	own    *EdgeSet
	sets   []*EdgeSet // own is the last
	joints []joint
}

// FindJoints finds them.
func FindJoints(t *pool.Task, own *EdgeSet, neighbours []*EdgeSet) *Joints {
	sets := append(slices.Clip(neighbours), own)
	return &Joints{own, sets, findJoints(t, sets, true)}
}

// findJoints returns the joints within and between the sets. Their order does not depend on which
// other sets there are, so two chunks work through the joints that they share in the same way.
func findJoints(t *pool.Task, sets []*EdgeSet, within bool) []joint {
	sets = slices.SortedFunc(slices.Values(sets), func(a, b *EdgeSet) int { return cmp.Compare(a.Chunk, b.Chunk) })
	return pool.Collect(t, len(sets), 1, func(t *pool.Task, k, _ int) []joint {
		second, tree := sets[k], edgeTree(t, len(sets[k].Edges), func(i int) *Edge { return &sets[k].Edges[i] })
		return pool.Collect(t, k+1, 1, func(t *pool.Task, i, _ int) []joint {
			if !within && i == k {
				return nil
			}
			return pool.Collect(t, len(sets[i].Edges), edgesInTile, func(_ *pool.Task, from, to int) []joint {
				return jointsBetween(sets[i], from, to, second, tree)
			})
		})
	})
}

// jointsBetween returns the joints of some of one set's edges with those of another.
func jointsBetween(first *EdgeSet, from, to int, second *EdgeSet, tree *boxtree.Tree) (joints []joint) {
	shift := scene.Narrow(first.Origin.Sub(second.Origin))
	var found []int32
	for i := from; i < to; i++ {
		a := &first.Edges[i]
		found = tree.Overlapping(a.box(shift), found[:0])
		slices.Sort(found)
		for _, k := range found {
			if first == second && int(k) <= i {
				continue
			}
			j := joint{sides: [2]side{
				{set: first, edge: a, index: int32(i)}, {set: second, edge: &second.Edges[k], index: k},
			}}
			if j.fit(shift) {
				joints = append(joints, j)
			}
		}
	}
	return joints
}

// fit finds the stretch that the joint's edges share, if there is one. Shift takes the first edge into
// the second's space.
func (j *joint) fit(shift scene.Vec3) bool {
	a, b := &j.sides[0], &j.sides[1]
	start := a.edge.Ends[0].Add(shift)
	alongA, alongB := a.edge.Ends[1].Sub(a.edge.Ends[0]), b.edge.Ends[1].Sub(b.edge.Ends[0])
	if a.edge.Layer != b.edge.Layer || alongA.Dot(alongB) >= 0 {
		return false
	}
	a.from = max(b.edge.Ends[1].Sub(start).Dot(alongA)/alongA.Dot(alongA), 0)
	a.to = min(b.edge.Ends[0].Sub(start).Dot(alongA)/alongA.Dot(alongA), 1)
	j.length = (a.to - a.from) * alongA.Len()
	gap := joinGap * min(a.edge.Size, b.edge.Size)
	if !(j.length > gap) {
		return false
	}
	onB := func(t float32) (share float32, near bool) {
		offset := start.AddScaled(alongA, t).Sub(b.edge.Ends[0])
		share = min(max(offset.Dot(alongB)/alongB.Dot(alongB), 0), 1)
		return share, offset.AddScaled(alongB, -share).Len() < gap
	}
	var nearFrom, nearTo bool
	b.from, nearFrom = onB(a.from)
	b.to, nearTo = onB(a.to)
	return nearFrom && nearTo && (j.smooth(0.1) || j.smooth(0.9))
}
