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

// unwrapped is a mesh with its layout, and all that follows from the two. Instances share it.
type unwrapped struct {
	raster *texel.Raster
	edges  []seam.HalfEdge
	*bakedMesh
}

func (u *unwrapped) bytes() int64 {
	return u.raster.Bytes() + u.bakedMesh.bytes() + scene.SizeOf(u.edges)
}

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

func (b *Baker) unwrap(t *pool.Task, o *plan.Object, design *atlas.Design) (*unwrapped, error) {
	key := o.LayoutKey()
	if design != nil {
		data, err := designCodec.Marshal(design)
		if err != nil {
			return nil, err
		}
		key = plan.NewDigest(string(data)).Hashes(key).Sum()
	}
	return shared(t, b.unwraps, key, func() (*unwrapped, error) {
		mesh, err := b.store.Mesh(o.Mesh)
		if err != nil {
			return nil, err
		}
		layout, err := b.plainLayout(t, o)
		if err != nil {
			return nil, err
		}
		if design != nil {
			if layout = atlas.Refine(t, mesh, layout, design, o.Layout); layout == nil {
				return nil, errTooLarge
			}
		}
		u := &unwrapped{}
		t.Do(func(t *pool.Task) {
			var behind []scene.Vec3
			if design != nil {
				behind = stepsBehind(mesh, layout, design.BackGap, o.Layout.Scale)
			}
			u.bakedMesh = newBakedMesh(mesh, layout, behind)
			inOrder := *u.mesh
			t.Do(func(t *pool.Task) { u.edges = seam.ChartEdges(t, &inOrder, layout) },
				func(*pool.Task) { u.partBacks() })
		}, func(*pool.Task) { u.raster = texel.NewRaster(layout) })
		return u, nil
	})
}
