package bake

import (
	"context"

	"kiln/bake/internal/surface"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/codec"
	"kiln/scene"
)

// Prepare is plan.Prepare, with the baker's store and caches. The store must already have the objects' textures.
func (b *Baker) Prepare(
	ctx context.Context, s *config.Bake, objects []scene.Object, options []scene.Options,
) ([]*plan.Object, []scene.Warning, error) {
	return plan.Prepare(ctx, s, library{b}, objects, options)
}

type library struct{ *Baker }

func (l library) KeepMesh(key scene.Hash, mesh *scene.Mesh) { l.store.KeepMesh(key, mesh) }

var shapeCodec = codec.New[plan.Shape]()

func (l library) Shape(ctx context.Context, o *plan.Object, mesh *scene.Mesh) (*plan.Shape, error) {
	key := plan.NewDigest("shape").Ints(plan.Revision).Hashes(o.Mesh, o.MaterialKey).Sum()
	return l.shapes.Get(key, func() (*plan.Shape, error) {
		// Its result is shared, so it goes on to its end.
		return cached(context.WithoutCancel(ctx), l.store, shapeCodec, key, func() (*plan.Shape, error) {
			materials, err := surface.NewMaterials(o.Materials, &o.Options, newMemo(l.store.Texture).get)
			if err != nil {
				return nil, err
			}
			return plan.NewShape(mesh, materials), nil
		})
	})
}

func (l library) Shrinks(ctx context.Context, o *plan.Object) (bool, error) {
	layout, err := l.plainLayout(ctx, o)
	return err == nil && layout.Shrunk, err
}
