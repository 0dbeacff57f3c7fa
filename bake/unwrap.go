package bake

import (
	"cmp"
	"context"
	"errors"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/texel"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/codec"
	"kiln/internal/base/lru"
	"kiln/internal/base/pool"
	"kiln/scene"
)

var (
	layoutCodec = codec.New[atlas.Layout]()
	designCodec = codec.New[atlas.Design]()

	errTooLarge = errors.New("its layout does not fit a page")
)

// shared is lru.Cache.Get for work that any of the jobs that wait for it may be doing.
func shared[T any](t *pool.Task, c *lru.Cache[scene.Hash, *T], key scene.Hash, work func() (*T, error)) (*T, error) {
	isolated := func() (result *T, err error) {
		t.Isolate(func() { result, err = work() })
		return result, cmp.Or(t.Err(), err) // cancelled work leaves part of its result
	}
	for {
		result, err := c.Get(key, isolated)
		if !errors.Is(err, context.Canceled) || t.Err() != nil {
			return result, err
		}
	}
}

// plainLayout returns the layout of an object's mesh by itself.
func (b *Baker) plainLayout(t *pool.Task, o *plan.Object) (*atlas.Layout, error) {
	key := o.LayoutKey()
	return shared(t, b.layouts, key, func() (*atlas.Layout, error) {
		return cached(t, b.store, layoutCodec, key, func() (*atlas.Layout, error) {
			mesh, err := b.store.Mesh(o.Mesh)
			if err != nil {
				return nil, err
			}
			return atlas.Unwrap(t, mesh, o.Layout)
		})
	})
}

// variant is a layout of a mesh: the plain one if it has no design.
type variant struct {
	layout scene.Hash
	design *atlas.Design
}

func variantKey(o *plan.Object, design *atlas.Design) (scene.Hash, error) {
	if design == nil {
		return o.LayoutKey(), nil
	}
	data, err := designCodec.Marshal(design)
	return plan.NewDigest(string(data)).Hashes(o.LayoutKey()).Sum(), err
}

// rasterOf returns the layout that a design gives an object's mesh. Instances share it.
func (b *Baker) rasterOf(t *pool.Task, o *plan.Object, design *atlas.Design) (*texel.Raster, error) {
	key, err := variantKey(o, design)
	if err != nil {
		return nil, err
	}
	return shared(t, b.rasters, key, func() (*texel.Raster, error) {
		layout, err := b.plainLayout(t, o)
		if err != nil {
			return nil, err
		}
		if design != nil {
			mesh, err := b.store.Mesh(o.Mesh)
			if err != nil {
				return nil, err
			}
			if layout = atlas.Refine(t, mesh, layout, design, o.Layout); layout == nil {
				return nil, errTooLarge
			}
		}
		return texel.NewRaster(t, layout), nil
	})
}

// chartEdgesOf returns those of the layout that a design gives an object's mesh. Instances share them.
func (b *Baker) chartEdgesOf(
	t *pool.Task, o *plan.Object, design *atlas.Design, layout *atlas.Layout,
) (*[]seam.HalfEdge, error) {
	key, err := variantKey(o, design)
	if err != nil {
		return nil, err
	}
	return shared(t, b.edges, key, func() (*[]seam.HalfEdge, error) {
		mesh, err := b.store.Mesh(o.Mesh)
		if err != nil {
			return nil, err
		}
		return new(seam.ChartEdges(t, mesh, layout)), nil
	})
}

// bakedMeshOf returns an object's mesh as it ships with a design's layout. Instances share it.
func (b *Baker) bakedMeshOf(
	t *pool.Task, o *plan.Object, design *atlas.Design, layout *atlas.Layout,
) (*bakedMesh, error) {
	key, err := variantKey(o, design)
	if err != nil {
		return nil, err
	}
	return shared(t, b.meshes, key, func() (*bakedMesh, error) {
		source, err := b.store.Mesh(o.Mesh)
		if err != nil {
			return nil, err
		}
		var behind []scene.Vec3
		if design != nil {
			behind = stepsBehind(source, layout, design.BackGap, o.Layout.Scale)
		}
		m := newBakedMesh(source, layout, behind)
		m.partBacks()
		return m, nil
	})
}
