package bake

import (
	"slices"
	"sync"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/texel"
	"kiln/bake/plan"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// binder makes a chunk's renderers. It keeps what they share, since the baker's own cache may drop a
// mesh between two of its instances.
type binder struct {
	*Baker
	pages     []*scene.Page
	unlit     memo[scene.Mesh]
	unwrapped map[variant]*unwrapped
	origins   map[sourced]*scene.Origin
	culled    map[*scene.Material]*scene.Material
}

// unwrapped is a mesh as it ships, with its layout.
type unwrapped struct {
	raster *texel.Raster
	*bakedMesh
}

// sourced is a baked mesh, as the mesh of one scene file.
type sourced struct {
	*bakedMesh
	plan.Origin
}

func (b *Baker) newBinder(pages []*scene.Page) *binder {
	return &binder{
		Baker: b, pages: pages, unlit: newMemo(b.withoutLayout), unwrapped: map[variant]*unwrapped{},
		origins: map[sourced]*scene.Origin{}, culled: map[*scene.Material]*scene.Material{},
	}
}

func (b *binder) unwrap(t *pool.Task, o *plan.Object, design *atlas.Design) (*unwrapped, error) {
	raster, err := b.rasterOf(t, o, design)
	if err != nil {
		return nil, err
	}
	mesh, err := b.bakedMeshOf(t, o, design, raster.Layout)
	return &unwrapped{raster, mesh}, err
}

// unwrapAll makes the meshes of a job's own objects in parallel, before renderer asks for each.
func (b *binder) unwrapAll(t *pool.Task, job *plan.Job, designs []*atlas.Design) error {
	l := listSampled(job)
	l.objects, l.designs = l.objects[:l.own], designs
	var mu sync.Mutex
	return l.eachVariant(t, func(t *pool.Task, same []*sampled, design *atlas.Design) error {
		u, err := b.unwrap(t, same[0].Object, design)
		mu.Lock()
		defer mu.Unlock()
		b.unwrapped[variant{same[0].LayoutKey(), design}] = u
		return err
	})
}

// renderer gives an object the layout and the rectangle of one that was traced. The layout is nil if it
// is not lightmapped.
func (b *binder) renderer(
	t *pool.Task, o, traced *plan.Object, at *tracedObject,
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
	u, err = keep(b.unwrapped, variant{traced.LayoutKey(), at.design}, func(v variant) (*unwrapped, error) {
		return b.unwrap(t, traced, v.design)
	})
	if err != nil {
		return r, nil, err
	}
	r.Origin, err = keep(b.origins, sourced{u.bakedMesh, o.Origin}, b.originOf)
	r.Materials = b.materials(o.Materials, u.parts)
	width, height := float32(b.pages[at.Page].Width), float32(b.pages[at.Page].Height)
	r.Mesh, r.Page = u.mesh, at.Page
	r.ScaleOffset = [4]float32{
		float32(u.raster.Width) / width, float32(u.raster.Height) / height,
		float32(at.X) / width, float32(at.Y) / height,
	}
	return r, u, err
}

// DimEmitters marks the renderers that emit less in one of the job's scenarios than in another.
func (f *Finished) DimEmitters(job *plan.Job, scenario int) {
	objects := slices.Clip(job.Own()) // as bind lists them
	for _, d := range job.Duplicates {
		objects = append(objects, d.Object)
	}
	for i, o := range objects {
		if peak := o.Options.EmissionScale; o.Emissive > 0 && peak > 0 {
			f.Chunk.Renderers[i].Dimmed = 1 - o.Options.EmissionScaleIn(scenario)/peak
		}
	}
}

// materials returns that of each part of a baked mesh.
func (b *binder) materials(source []*scene.Material, parts []bakedPart) []*scene.Material {
	materials := make([]*scene.Material, len(parts))
	for i, part := range parts {
		m := source[part.source]
		if part.twinned && b.culled[m] == nil {
			b.culled[m] = new(*m)
			b.culled[m].DoubleSided = false
		}
		materials[i] = m
		if part.twinned {
			materials[i] = b.culled[m]
		}
	}
	return materials
}

func (b *Baker) originOf(s sourced) (_ *scene.Origin, err error) {
	through := new(scene.Mesh)
	if !s.Key.IsZero() {
		through, err = b.store.Mesh(s.Key)
		if err != nil {
			return nil, err
		}
	}
	return s.origin(s.Fingerprint, through), nil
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
