package bake

import (
	"context"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/codec"
	"kiln/internal/base/pool"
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

func shapeKey(o *plan.Object) scene.Hash {
	return plan.NewDigest("shape").Ints(plan.Revision).Hashes(o.Mesh, o.MaterialKey).Sum()
}

func (l library) Shape(ctx context.Context, o *plan.Object, mesh *scene.Mesh) (shape *plan.Shape, err error) {
	if shape, ok := l.shapes.Find(shapeKey(o)); ok {
		return shape, nil
	}
	err = l.run(ctx, func(t *pool.Task) (err error) {
		shape, err = l.shape(t, o, mesh)
		return err
	})
	return shape, err
}

func (l library) shape(t *pool.Task, o *plan.Object, mesh *scene.Mesh) (*plan.Shape, error) {
	return shared(t, l.shapes, shapeKey(o), func() (*plan.Shape, error) {
		return cached(t, l.store, shapeCodec, shapeKey(o), func() (*plan.Shape, error) {
			materials, err := surface.NewMaterials(o.Materials, &o.Options, newMemo(l.store.Texture).get)
			if err != nil {
				return nil, err
			}
			return plan.NewShape(t, mesh, materials), nil
		})
	})
}

func (l library) Shrinks(ctx context.Context, o *plan.Object) (shrinks bool, err error) {
	err = l.run(ctx, func(t *pool.Task) (err error) {
		t.Do(func(t *pool.Task) {
			var layout *atlas.Layout
			layout, err = l.plainLayout(t, o)
			shrinks = err == nil && layout.Shrunk
		}, func(t *pool.Task) {
			// Most meshes fit, and then their shape is asked for next. Any error comes up again there.
			if mesh, err := l.store.Mesh(o.Mesh); err == nil {
				_, _ = l.shape(t, o, mesh)
			}
		})
		return err
	})
	return shrinks, err
}

// run does work on the baker's threads if they are free. A watch reads an edit while the last bake runs or is paused,
// and must not wait for that.
func (l library) run(ctx context.Context, work func(*pool.Task) error) error {
	workers := l.pool
	if !workers.Idle() {
		workers = pool.New(1)
		defer workers.Close()
	}
	return workers.Run(ctx, func(t *pool.Task) error {
		t.Stage("unwrap")
		return work(t)
	})
}
