package bake

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// This file holds the stages before any light is traced: a job's layouts, its geometry and its list of texels.

func sizeOf[T any](values []T) int64 {
	var one T
	return int64(len(values)) * int64(unsafe.Sizeof(one))
}

// layOut unwraps the sampled objects, and puts the chunk's own on pages.
func (j *tracing) layOut() error {
	for _, role := range []plan.Role{plan.Own, plan.Guard} {
		j.own = len(j.sampled)
		renderer := 0
		for i, m := range j.job.Members {
			if m.Role == role && m.Lightmapped() {
				j.sampled = append(j.sampled, sampled{Object: m.Object, member: i, renderer: renderer})
			}
			if m.Role == plan.Own {
				renderer++
			}
		}
	}
	if err := j.unwrapSampled(); err != nil {
		return err
	}
	sizes := make([][2]int, j.own)
	for i, s := range j.sampled[:j.own] {
		sizes[i] = [2]int{s.raster.Width, s.raster.Height}
	}
	settings := &j.job.Settings
	places, pages := atlas.Pack(sizes, settings.Lightmap.PageSize, settings.Lightmap.Padding, settings.Lightmap.MipLevel)
	for _, place := range places {
		j.raw.objects = append(j.raw.objects, rawObject{Page: int32(place.Page), X: int32(place.X), Y: int32(place.Y)})
	}
	for _, size := range pages {
		j.raw.pages = append(j.raw.pages, scene.NewPage(size[0], size[1]))
	}
	return nil
}

func (j *tracing) unwrapSampled() error {
	var distinct []*plan.Object
	index, which := map[scene.Hash]int{}, make([]int, len(j.sampled))
	for i, s := range j.sampled {
		key := s.LayoutKey()
		if _, ok := index[key]; !ok {
			index[key], distinct = len(distinct), append(distinct, s.Object)
		}
		which[i] = index[key]
	}
	results, errs := make([]*unwrapped, len(distinct)), make([]error, len(distinct))
	j.task.For(len(distinct), 1, func(_ *pool.Task, i, _ int) { results[i], errs[i] = j.unwrap(distinct[i]) })
	if err := cmp.Or(append(errs, j.task.Err())...); err != nil {
		return err
	}
	for _, u := range results {
		j.hold(u.bytes())
	}
	for i := range j.sampled {
		j.sampled[i].unwrapped = results[which[i]]
	}
	return nil
}

// once returns get with its results kept, each counted once as memory that the job holds.
func once[T any](j *tracing, get func(scene.Hash) (T, error), size func(T) int64) func(scene.Hash) (T, error) {
	kept := map[scene.Hash]T{}
	return func(key scene.Hash) (value T, err error) {
		value, ok := kept[key]
		if !ok {
			value, err = get(key)
			if err == nil {
				kept[key] = value
				j.hold(size(value))
			}
		}
		return value, err
	}
}

func (j *tracing) buildWorld() error {
	meshes := once(j, j.store.Mesh, (*scene.Mesh).Bytes)
	textures := once(j, j.store.Texture, func(b *scene.Bitmap) int64 { return sizeOf(b.Pix) })
	paints, groups := map[scene.Hash][]*surface.Material{}, map[scene.Hash]int32{}
	for _, s := range j.sampled {
		if !s.Group.IsZero() && groups[s.Group] == 0 {
			groups[s.Group] = int32(len(groups)) + 1
		}
	}
	if count := j.job.Triangles(); count > surface.MaxFaces {
		return fmt.Errorf("%d triangles take part, and the limit is %d: lower [chunks] size or context_rings", count, surface.MaxFaces)
	}
	shared := j.job.Shared()
	for i, m := range j.job.Members {
		mesh, err := meshes(m.Mesh)
		if err == nil && paints[m.MaterialKey] == nil {
			paints[m.MaterialKey], err = paint(m.Object, textures)
			for _, material := range paints[m.MaterialKey] {
				material.Group = light.GroupIndex(j.job.Groups, m.Options.LightGroup)
			}
		}
		if err != nil {
			return err
		}
		instance := &surface.Instance{
			Mesh: mesh, Materials: paints[m.MaterialKey], Transform: m.Transform, CastsShadows: m.Options.CastShadows,
			LOD: surface.LOD{Group: groups[m.Group], Level: int32(m.Options.LODLevel)}, Far: m.Role == plan.Proxy, Shared: shared[i],
		}
		instance.Transform.SetCol(3, m.Transform.Col(3).Sub(j.job.Origin.Vec4(0)))
		j.instances = append(j.instances, instance)
	}
	options := scene.DefaultOptions()
	plaster, err := surface.NewMaterial(plan.ProxyMaterial(), &options, textures)
	if err != nil {
		return err
	}
	j.world = surface.NewWorld(j.task, append(slices.Clip(j.instances), &surface.Instance{
		Mesh: plan.QuadMesh(j.job.Quads, j.job.Origin), Materials: []*surface.Material{plaster},
		Transform: mgl64.Ident4(), CastsShadows: true, Far: true,
	}))
	j.hold(j.world.Bytes())
	return nil
}

// localBounds returns a tree of the bounds of some objects, grown by a margin, in the chunk's space.
func (j *tracing) localBounds(objects []sampled, margin float64) *boxtree.Tree {
	boxes := make([]boxtree.Box, len(objects))
	for i, o := range objects {
		boxes[i] = boxtree.Around(scene.Narrow(o.Bounds.Min.Sub(j.job.Origin)), scene.Narrow(o.Bounds.Max.Sub(j.job.Origin)), float32(margin))
	}
	return boxtree.New(boxes)
}

// listTexels lists the texels of the chunk's own objects, and those of the guard band.
func (j *tracing) listTexels() error {
	j.targets = make([]texel.Target, len(j.sampled))
	band, lists := j.localBounds(j.sampled[:j.own], j.job.Settings.Chunks.GuardBand), make([][]int32, len(j.sampled))
	j.task.For(len(j.sampled), 1, func(_ *pool.Task, i, _ int) {
		s, instance := &j.sampled[i], j.instances[j.sampled[i].member]
		j.targets[i] = texel.Target{
			Instance: instance, Raster: s.raster, Faces: instance.FaceIndices(), Size: float32(1 / (s.Density * s.raster.Density)),
			Seed: placeSeed(s.Object), Texels: slices.Repeat([]int32{-1}, len(s.raster.Owner)),
		}
		lists[i] = j.wantedTexels(&j.targets[i], i < j.own, band)
	})
	count := 0
	for _, list := range lists {
		count += len(list)
	}
	j.texels = make([]texel.Texel, 0, count)
	for i, list := range lists {
		for _, index := range list {
			j.targets[i].Texels[index] = int32(len(j.texels))
			j.texels = append(j.texels, texel.Texel{Target: int32(i), Index: index})
		}
		j.hold(sizeOf(j.targets[i].Texels) + sizeOf(j.targets[i].Faces))
	}
	j.hold(sizeOf(j.texels))
	return nil
}

// placeSeed seeds an object's samples by where it stands, so that every chunk that samples it draws
// the same ones, and repainting it does not reshuffle them.
func placeSeed(o *plan.Object) uint32 {
	seed := plan.NewDigest("seed").Numbers(o.Bounds.Min[:]...).Numbers(o.Bounds.Max[:]...).Sum()
	return binary.LittleEndian.Uint32(seed[:])
}

func (j *tracing) wantedTexels(target *texel.Target, own bool, band *boxtree.Tree) (list []int32) {
	settings := &j.job.Settings
	if !own && settings.Chunks.GuardBand == 0 {
		return nil
	}
	var found []int32
	for index := range target.Texels {
		if len(target.Raster.At(index)) == 0 {
			continue
		}
		if !own {
			at := target.Near(j.world, index)
			found = band.Overlapping(boxtree.Box{Min: at, Max: at}, found[:0])
			if len(found) == 0 {
				continue
			}
		}
		list = append(list, int32(index))
	}
	return list
}
