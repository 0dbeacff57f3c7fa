package project

import (
	"cmp"
	"context"
	"slices"

	"kiln/bake/plan"
	"kiln/internal/project/internal/intent"
	"kiln/scene"
)

// bulbs lets out the light of lamps that are inside a mesh. That is done once the files are read, since a lamp may be
// in another file than its bulb, or in kiln.toml.
type bulbs struct {
	*Loader
	finder intent.Finder
	// found has what intent.Finder.Bulb returned in this load and the last, by a lamp and the objects near it.
	found, before map[scene.Hash][][]int
}

// clearBulbs replaces the files that hold bulbs.
func (l *Loader) clearBulbs(ctx context.Context, w *World) error {
	b := &bulbs{l, intent.Finder{Textures: l.Assets.Texture}, map[scene.Hash][][]int{}, l.bulbs}
	l.bulbs = b.found
	var objects []*plan.Object
	lamps, triangles := slices.Clone(w.Lights), map[*plan.Object][]int{}
	for _, file := range w.scenes {
		if !isPrefab(file.name) {
			objects, lamps = append(objects, file.objects...), append(lamps, file.lights...)
		} else if err := b.find(ctx, file.lights, slices.Clone(file.objects), triangles); err != nil {
			return err
		}
	}
	if err := b.find(ctx, lamps, objects, triangles); err != nil {
		return err
	}
	for i, file := range w.scenes {
		if !slices.ContainsFunc(file.objects, func(o *plan.Object) bool { return triangles[o] != nil }) {
			continue
		}
		changed := *file
		changed.objects = slices.Clone(file.objects)
		var names []string
		for k, o := range file.objects {
			if triangles[o] == nil {
				continue
			}
			var err error
			if changed.objects[k], err = b.clear(o, triangles[o]); err != nil {
				return err
			}
			names = append(names, o.Name)
		}
		changed.warnings = slices.Concat(file.warnings, takenForBulb.tell(names))
		w.scenes[i] = &changed
	}
	return nil
}

// find adds the triangles of the lamps' bulbs to those of each object.
func (b *bulbs) find(
	ctx context.Context, lamps []scene.Light, objects []*plan.Object, triangles map[*plan.Object][]int,
) error {
	if !slices.ContainsFunc(lamps, func(l scene.Light) bool { return !isSun(l) }) {
		return nil
	}
	objects = slices.DeleteFunc(objects, func(o *plan.Object) bool { return !o.Options.CastShadows })
	index := plan.NewIndex(objects)
	for _, lamp := range lamps {
		if isSun(lamp) || lamp.Mode == scene.Realtime {
			continue
		}
		var near []*plan.Object
		index.Any(scene.EmptyBox().With(lamp.Position).Grow(intent.Reach), func(i int) bool {
			near = append(near, objects[i])
			return false
		})
		slices.SortFunc(near, func(a, b *plan.Object) int { return slices.Compare(a.Look[:], b.Look[:]) })
		found, err := b.around(&lamp, near)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i, own := range found {
			if own != nil && !near[i].Options.Literal {
				triangles[near[i]] = append(triangles[near[i]], own...)
			}
		}
	}
	return nil
}

func (b *bulbs) around(lamp *scene.Light, near []*plan.Object) ([][]int, error) {
	digest := plan.NewDigest("bulb").Hashes(hashOfText(lamp.Type, lamp.Shape, lamp.Position, lamp.Direction))
	for _, o := range near {
		digest = digest.Hashes(o.Look, o.MaterialKey)
		for _, m := range o.Materials {
			digest = digest.Flags(m.Unlit)
		}
	}
	key := digest.Sum()
	found, known := b.before[key]
	if !known {
		placed := make([]scene.Object, len(near))
		for i, o := range near {
			mesh, err := b.Assets.Mesh(o.Mesh)
			if err != nil {
				return nil, err
			}
			placed[i] = scene.Object{Mesh: mesh, Materials: o.Materials, Transform: o.Transform}
		}
		found = b.finder.Bulb(lamp, placed)
	}
	b.found[key] = found
	return found, nil
}

// clear returns an object with some triangles made shadowless. They become parts of their own, and keep their order.
func (b *bulbs) clear(o *plan.Object, triangles []int) (*plan.Object, error) {
	mesh, err := b.Assets.Mesh(o.Mesh)
	if err != nil {
		return nil, err
	}
	isBulb := make([]bool, len(mesh.Triangles))
	for _, t := range triangles {
		isBulb[t] = true
	}
	parted := *mesh
	parted.PartEnds = nil
	var materials []*scene.Material
	for part, m := range o.Materials {
		versions := map[bool]*scene.Material{false: m, true: shadowless(m)}
		for t, end := mesh.Part(part); t < end; t++ {
			if t+1 == end || isBulb[t+1] != isBulb[t] {
				parted.PartEnds, materials = append(parted.PartEnds, t+1), append(materials, versions[isBulb[t]])
			}
		}
	}
	key := o.Mesh
	if !slices.Equal(parted.PartEnds, mesh.PartEnds) {
		key = plan.HashMesh(&parted)
		b.Assets.KeepMesh(key, &parted)
	}
	return o.Repainted(key, materials), nil
}
