package bake

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// geometry is the result of the geometry stage: all that a job's rays can hit.
type geometry struct {
	world     *surface.World
	instances []*surface.Instance // one for each of the job's members
	bytes     int64               // with their meshes and textures
}

// buildGeometry places a job's objects around its origin, and builds their BVHs.
func buildGeometry(t *pool.Task, store Store, job *plan.Job, l *layout) (*geometry, error) {
	if count := job.Triangles(); count > surface.MaxFaces {
		return nil, fmt.Errorf("%d triangles take part, and the limit is %d: lower [chunks] size or context_rings",
			count, surface.MaxFaces)
	}
	lodGroups := map[scene.Hash]int32{}
	for _, o := range l.objects {
		if !o.Group.IsZero() && lodGroups[o.Group] == 0 {
			lodGroups[o.Group] = int32(len(lodGroups)) + 1
		}
	}
	g, shared := &geometry{}, job.Shared()
	meshes, textures := newMemo(store.Mesh), newMemo(store.Texture)
	materials := map[scene.Hash][]*surface.Material{}
	for i, m := range job.Members {
		mesh, err := meshes.get(m.Mesh)
		if err == nil && materials[m.MaterialKey] == nil {
			materials[m.MaterialKey], err = surface.NewMaterials(m.Materials, &m.Options, textures.get)
			for _, material := range materials[m.MaterialKey] {
				material.Group = light.GroupIndex(job.Groups, m.Options.LightGroup)
			}
		}
		if err != nil {
			return nil, err
		}
		instance := &surface.Instance{
			Mesh: mesh, Materials: materials[m.MaterialKey], Transform: m.Transform,
			LOD:          surface.LOD{Group: lodGroups[m.Group], Level: int32(m.Options.LODLevel)},
			CastsShadows: m.Options.CastShadows, Far: m.Role == plan.Proxy, Shared: shared[i],
		}
		instance.Transform.SetCol(3, m.Transform.Col(3).Sub(job.Origin.Vec4(0)))
		g.instances = append(g.instances, instance)
	}
	g.world = surface.NewWorld(t, append(slices.Clip(g.instances), farField(job)...))

	g.bytes = g.world.Bytes()
	for _, mesh := range meshes.values {
		g.bytes += mesh.Bytes()
	}
	for _, bitmap := range textures.values {
		g.bytes += scene.SizeOf(bitmap.Pix)
	}
	return g, t.Err()
}

// farField returns the instances of a job's proxy quads and of its portals.
func farField(job *plan.Job) []*surface.Instance {
	materials, _ := surface.NewMaterials( // without textures it cannot fail
		[]*scene.Material{plan.ProxyMaterial()}, new(scene.DefaultOptions()), nil)
	quads := &surface.Instance{
		Mesh: plan.QuadMesh(job.Quads, job.Origin), Materials: materials, Transform: mgl64.Ident4(),
		CastsShadows: true, Far: true,
	}
	portals := *quads
	portals.Mesh, portals.Portals = plan.PortalMesh(job.Portals, job.Origin)
	return []*surface.Instance{quads, &portals}
}

// listTexels is the texels stage. It lists those of the chunk's own objects, and those of the guard band.
func listTexels(t *pool.Task, job *plan.Job, l *layout, g *geometry) *texel.Set {
	targets := l.targets()
	for i, o := range l.objects {
		// Seeding by place makes every chunk draw the same samples for an object, whatever its material.
		seed := plan.NewDigest("seed").Numbers(o.Bounds.Min[:]...).Numbers(o.Bounds.Max[:]...).Sum()
		targets[i].Instance, targets[i].Seed = g.instances[o.member], binary.LittleEndian.Uint32(seed[:])
	}
	var band *boxtree.Tree
	if margin := job.Settings.Chunks.GuardBand; margin > 0 {
		band = localBounds(job, l.objects[:l.own], margin)
	}
	return texel.List(t, g.world, targets, l.own, band)
}

// localBounds returns a tree of the bounds of some objects, grown by a margin, around the job's origin.
func localBounds(job *plan.Job, objects []sampled, margin float64) *boxtree.Tree {
	boxes := make([]boxtree.Box, len(objects))
	for i, o := range objects {
		boxes[i] = localBox(job, o.Bounds, margin)
	}
	return boxtree.New(boxes)
}

// memo keeps what it has fetched, which the store or the baker may drop between two uses.
type memo[T any] struct {
	fetch  func(scene.Hash) (*T, error)
	values map[scene.Hash]*T
}

func newMemo[T any](fetch func(scene.Hash) (*T, error)) memo[T] {
	return memo[T]{fetch, map[scene.Hash]*T{}}
}

func (m memo[T]) get(key scene.Hash) (*T, error) { return keep(m.values, key, m.fetch) }

func keep[K comparable, T any](kept map[K]*T, key K, fetch func(K) (*T, error)) (_ *T, err error) {
	if kept[key] == nil {
		kept[key], err = fetch(key)
	}
	return kept[key], err
}
