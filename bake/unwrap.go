package bake

import (
	"context"
	"errors"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/texel"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/codec"
	"kiln/internal/base/lru"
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
func shared[T any](
	ctx context.Context, c *lru.Cache[scene.Hash, *T], key scene.Hash, work func() (*T, error),
) (*T, error) {
	for {
		result, err := c.Get(key, work)
		if !errors.Is(err, context.Canceled) || ctx.Err() != nil {
			return result, err
		}
	}
}

// plainLayout returns the layout of an object's mesh by itself.
func (b *Baker) plainLayout(ctx context.Context, o *plan.Object) (*atlas.Layout, error) {
	key := o.LayoutKey()
	return shared(ctx, b.layouts, key, func() (*atlas.Layout, error) {
		return cached(ctx, b.store, layoutCodec, key, func() (*atlas.Layout, error) {
			mesh, err := b.store.Mesh(o.Mesh)
			if err != nil {
				return nil, err
			}
			return atlas.Unwrap(ctx, mesh, o.Layout)
		})
	})
}

// variant is a layout of a mesh: the plain one if it has no design.
type variant struct {
	layout scene.Hash
	design *atlas.Design
}

func (b *Baker) unwrap(ctx context.Context, o *plan.Object, design *atlas.Design) (*unwrapped, error) {
	key := o.LayoutKey()
	if design != nil {
		data, err := designCodec.Marshal(design)
		if err != nil {
			return nil, err
		}
		key = plan.NewDigest(string(data)).Hashes(key).Sum()
	}
	return shared(ctx, b.unwraps, key, func() (*unwrapped, error) {
		mesh, err := b.store.Mesh(o.Mesh)
		if err != nil {
			return nil, err
		}
		layout, err := b.plainLayout(ctx, o)
		if err != nil {
			return nil, err
		}
		var behind map[scene.Vec3]scene.Vec3
		if design != nil {
			if layout = atlas.Refine(mesh, layout, design, o.Layout); layout == nil {
				return nil, errTooLarge
			}
			behind = stepsBehind(mesh, layout, design.BackGap, o.Layout.Scale)
		}
		baked := newBakedMesh(mesh, layout, behind)
		edges := seam.ChartEdges(baked.mesh, layout)
		baked.partBacks()
		return &unwrapped{texel.NewRaster(layout), edges, baked}, nil
	})
}
