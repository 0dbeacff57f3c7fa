package bake

import (
	"context"
	"errors"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/texel"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/codec"
	"kiln/scene"
)

// unwrapped is a mesh with its layout, and all that follows from the two. Instances share it.
type unwrapped struct {
	raster  *texel.Raster
	edges   []seam.HalfEdge
	mesh    *scene.Mesh // with lightmap coordinates
	sources []uint32    // the vertex that each of its own is a copy of
}

func (u *unwrapped) bytes() int64 {
	return u.raster.Bytes() + u.mesh.Bytes() + 4*int64(len(u.edges)+len(u.sources))
}

var layoutCodec = codec.New[atlas.Layout]()

func (b *Baker) unwrap(ctx context.Context, o *plan.Object) (*unwrapped, error) {
	key := o.LayoutKey()
	u, err := b.unwraps.Get(key, func() (*unwrapped, error) {
		mesh, err := b.store.Mesh(o.Mesh)
		if err != nil {
			return nil, err
		}
		layout, err := cached(ctx, b.store, layoutCodec, key, func() (*atlas.Layout, error) {
			return atlas.Unwrap(ctx, mesh, o.Layout)
		})
		if err != nil {
			return nil, err
		}
		split, sources := withLayout(mesh, layout)
		return &unwrapped{texel.NewRaster(layout), seam.ChartEdges(mesh, layout), split, sources}, nil
	})
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return b.unwrap(ctx, o) // it was waiting for another job's unwrap, which was cancelled
	}
	return u, err
}

// withLayout returns the mesh with lightmap coordinates, which splits the vertices on charts' edges.
// It also returns the vertex that each is a copy of.
func withLayout(mesh *scene.Mesh, layout *atlas.Layout) (out *scene.Mesh, sources []uint32) {
	out = &scene.Mesh{Triangles: make([][3]uint32, len(mesh.Triangles)), PartEnds: mesh.PartEnds}
	// The copies of a source vertex form a chain, from its latest back. Indices are stored plus one.
	latest, earlier := make([]uint32, len(mesh.Positions)), []uint32(nil)
	for t, corners := range mesh.Triangles {
		for k, source := range corners {
			uv := scene.Vec2{
				X: layout.UV[t][k].X / float32(layout.Width), Y: layout.UV[t][k].Y / float32(layout.Height),
			}
			if layout.Authored {
				uv = mesh.UV1[source]
			}
			found := latest[source]
			for found != 0 && out.Lightmap[found-1] != uv {
				found = earlier[found-1]
			}
			if found == 0 {
				sources = append(sources, source)
				earlier = append(earlier, latest[source])
				out.Lightmap = append(out.Lightmap, uv)
				found = uint32(len(sources))
				latest[source] = found
			}
			out.Triangles[t][k] = found - 1
		}
	}
	out.Positions, out.Normals = pick(mesh.Positions, sources), pick(mesh.Normals, sources)
	out.Colors = pick(mesh.Colors, sources)
	out.UV0, out.UV1 = pick(mesh.UV0, sources), pick(mesh.UV1, sources)
	return out, sources
}

func pick[T any](values []T, indices []uint32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}
