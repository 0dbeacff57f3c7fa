package intent

import (
	"context"
	"slices"
	"strings"
	"sync"

	"kiln/bake/bvh"
	"kiln/bake/plan"
	"kiln/scene"
)

// Outlines returns, for each object that has any, the parts that are inverted hulls: shells that face inward at other
// surfaces from close by, on all sides. Engines cull the near side of such a shell, and the far side draws an outline.
// A room faces inward too, but is mostly far from what it holds.
func (x *Finder) Outlines(ctx context.Context, objects []scene.Object, bounds []scene.Box) map[int][]int {
	index := sync.OnceValue(func() *plan.Index {
		return plan.IndexOf(len(objects), func(i int) scene.Box { return bounds[i] })
	})
	type shell struct {
		mesh     *scene.Mesh
		part     int
		material *scene.Material
	}
	inward, hugs, outlines := map[shell]bool{}, map[shell]bool{}, map[int][]int{}
	for i := range objects {
		o := &objects[i]
		for part, m := range o.Materials {
			if m.DoubleSided || ctx.Err() != nil { // it would be drawn, and hide what is inside
				continue
			}
			key := shell{o.Mesh, part, m}
			if _, known := inward[key]; !known { // the first instance answers for all
				inward[key] = facesInward(o.Mesh, part)
				hugs[key] = inward[key] && x.hugs(objects, index(), i, part)
			}
			if hugs[key] {
				outlines[i] = append(outlines[i], part)
			}
		}
	}
	return outlines
}

// facesInward reports whether a part wraps around its own middle, and faces it.
func facesInward(mesh *scene.Mesh, part int) bool {
	first, end := mesh.Part(part)
	var middle, opening scene.Vec3
	var area, volume float32
	for t := first; t < end; t++ {
		a, b, c := mesh.Corners(t)
		a = a.Sub(mesh.Positions[0])
		normal := b.Sub(mesh.Positions[0]).Sub(a).Cross(c.Sub(mesh.Positions[0]).Sub(a))
		middle = middle.AddScaled(a, normal.Len())
		opening = opening.Add(normal)
		area += normal.Len()
		volume += normal.Dot(a)
	}
	return opening.Len() < 0.75*area && volume < opening.Dot(middle)/area
}

func (x *Finder) hugs(objects []scene.Object, index *plan.Index, shell, part int) bool {
	const looks = 96
	o := &objects[shell]
	origin := o.Transform.Col(3).Vec3()
	faces, bounds := facesOf(nil, o, part, origin), scene.EmptyBox()
	for i := range faces {
		for _, corner := range faces[i].corners {
			bounds = bounds.With(corner.Wide())
		}
	}
	// Ink is looked for further away, and may miss more often, than a shell that could be a wall.
	m, size := o.Materials[part], bounds.Size().Len()
	gap, needed := 0.01*size, looks*9/10
	if m.Unlit || m.BaseColor.Peak() < 0.1 || strings.Contains(strings.ToLower(o.Name+m.Name), "outline") {
		gap, needed = 0.04*size, looks/2
	}
	var facing int
	var ways scene.Vec3
	var near []face
	for i, f := range spread(faces, looks) {
		if facing+looks-i < needed {
			return false
		}
		u, v := trianglePoint(i)
		normal := f.normal().Unit()
		from, step := origin.Add(f.at(float32(u), float32(v)).Wide()), normal.Wide().Mul(gap)
		box := scene.EmptyBox().With(from).With(from.Add(step)).Grow(gap / 100)
		near = near[:0]
		index.Any(box, func(k int) bool {
			near = x.near(near, &objects[k], box)
			return false
		})
		near = slices.DeleteFunc(near, func(f face) bool { return f.material() == m && f.normal().Dot(normal) > 0 })
		// A face that lies on this one is its other side.
		hit := closest(treeOf(near), bvh.Ray{
			Origin: scene.Narrow(step.Mul(-0.5)), Direction: normal, Near: float32(2e-5 * size), Far: float32(gap),
		})
		if hit.Triangle < 0 {
			continue
		}
		met := &near[hit.Triangle]
		if (met.Object != o || met.part != part) && met.normal().Unit().Dot(normal) < -0.8 {
			facing++
			ways = ways.Add(normal)
		}
	}
	return facing >= needed && ways.Len() < 0.75*float32(facing)
}
