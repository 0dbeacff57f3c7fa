package bake

import (
	"context"

	"kiln/bake/internal/atlas"
	"kiln/bake/plan"
	"kiln/scene"
)

// binder makes a chunk's renderers. It keeps what they share, since the baker's own cache may drop a
// mesh between two of its instances.
type binder struct {
	*Baker
	pages     []*scene.Page
	unlit     memo[scene.Mesh]
	unwrapped map[scene.Hash]*unwrapped
	origins   map[scene.Hash]*scene.Origin
}

func (b *Baker) newBinder(pages []*scene.Page) *binder {
	return &binder{b, pages, newMemo(b.withoutLayout), map[scene.Hash]*unwrapped{}, map[scene.Hash]*scene.Origin{}}
}

// renderer gives an object the layout and the rectangle of one that was traced. The layout is nil if it
// is not lightmapped.
func (b *binder) renderer(
	ctx context.Context, o, traced *plan.Object, at atlas.Place,
) (r scene.Renderer, u *unwrapped, err error) {
	r = scene.Renderer{
		Object: scene.Object{
			ID: o.ID, Name: o.Name, File: o.File, Materials: o.Materials, Transform: o.Transform, Extras: o.Extras,
		},
		Receive: o.Options.Receive, LOD: o.Options.LODLevel, Shadowless: !o.Options.CastShadows, Page: -1,
	}
	if !o.Lightmapped() {
		r.Mesh, err = b.unlit.get(o.Mesh)
		return r, nil, err
	}
	layout := traced.LayoutKey()
	u, err = keep(b.unwrapped, layout, func(scene.Hash) (*unwrapped, error) { return b.unwrap(ctx, traced) })
	if err != nil {
		return r, nil, err
	}
	source := plan.NewDigest(o.Origin.Fingerprint).Hashes(layout, o.Origin.Key).Sum()
	r.Origin, err = keep(b.origins, source, func(scene.Hash) (*scene.Origin, error) { return b.originOf(o, u) })
	width, height := float32(b.pages[at.Page].Width), float32(b.pages[at.Page].Height)
	r.Mesh, r.Page = u.mesh, at.Page
	r.ScaleOffset = [4]float32{
		float32(u.raster.Width) / width, float32(u.raster.Height) / height,
		float32(at.X) / width, float32(at.Y) / height,
	}
	return r, u, err
}

// originOf ties an object's unwrapped mesh to the one in its scene file.
func (b *Baker) originOf(o *plan.Object, u *unwrapped) (_ *scene.Origin, err error) {
	sources := new(scene.Mesh)
	if !o.Origin.Key.IsZero() {
		sources, err = b.store.Mesh(o.Origin.Key)
		if err != nil {
			return nil, err
		}
	}
	vertices := make([]uint32, len(u.mesh.Positions))
	for v := range vertices {
		vertices[v] = sources.SourceVertex(u.sources[v])
	}
	return &scene.Origin{Fingerprint: o.Origin.Fingerprint, Vertices: vertices, Triangles: sources.SourceTriangles}, nil
}

// withoutLayout returns a mesh whose lightmap coordinates are all zero, so that every exported mesh
// has the same attributes.
func (b *Baker) withoutLayout(key scene.Hash) (*scene.Mesh, error) {
	source, err := b.store.Mesh(key)
	if err != nil {
		return nil, err
	}
	mesh := *source
	mesh.Lightmap = make([]scene.Vec2, len(mesh.Positions))
	return &mesh, nil
}
