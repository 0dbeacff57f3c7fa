package bake

import (
	"cmp"
	"context"
	"slices"

	"kiln/bake/internal/surface"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/codec"
	"kiln/scene"
)

// Prepare turns one file's objects, each with its options, into objects to plan with, and leaves
// their meshes in the store. The store must already have their textures. It also returns warnings.
func (b *Baker) Prepare(
	s *config.Bake, objects []scene.Object, options []scene.Options,
) ([]*plan.Object, []scene.Warning, error) {
	return plan.Prepare(s, library{b}, objects, options)
}

// PrepareBytes returns about how much memory Prepare takes, beside the meshes and textures that it is given.
func PrepareBytes(objects []scene.Object, options []scene.Options) int64 {
	return plan.PrepareBytes(objects, options)
}

// Plan returns a job for each chunk of a world, in order of their IDs. The lights must have
// been through AssignChannels.
func Plan(s *config.Bake, objects []*plan.Object, lights []scene.Light, markers []scene.Marker, sky *Sky) ([]*plan.Job, error) {
	return PlanSpaces(s, Space{objects, lights, markers, sky})
}

// Space is all that is lit together: a world, or a prefab in its surrounding.
type Space struct {
	Objects []*plan.Object
	Lights  []scene.Light
	Markers []scene.Marker
	Sky     *Sky
}

// PlanSpaces is Plan for a world and its prefabs. All their jobs have the same light groups, and the
// sky of each prefab must be in the group of the world's.
func PlanSpaces(s *config.Bake, world Space, prefabs ...Space) (jobs []*plan.Job, err error) {
	objects, lights := slices.Clip(world.Objects), slices.Clip(world.Lights)
	for _, p := range prefabs {
		objects, lights = append(objects, p.Objects...), append(lights, p.Lights...)
	}
	groups := plan.Groups(objects, lights, world.Sky.ready.Group)
	for _, space := range append([]Space{world}, prefabs...) {
		more, err := plan.Plan(s, space.Objects, space.Lights, space.Markers, space.Sky.ready, space.Sky.Key, groups)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, more...)
	}
	slices.SortFunc(jobs, func(a, b *plan.Job) int { return cmp.Compare(a.ID, b.ID) })
	return jobs, nil
}

type library struct{ *Baker }

func (l library) KeepMesh(key scene.Hash, mesh *scene.Mesh) { l.store.KeepMesh(key, mesh) }

var shapeCodec = codec.New[plan.Shape]()

func (l library) Shape(o *plan.Object, mesh *scene.Mesh) (*plan.Shape, error) {
	key := plan.NewDigest("shape").Ints(plan.Revision).Hashes(o.Mesh, o.MaterialKey).Sum()
	return l.shapes.Get(key, func() (*plan.Shape, error) {
		return cached(context.Background(), l.store, shapeCodec, key, func() (*plan.Shape, error) {
			materials, err := surface.NewMaterials(o.Materials, &o.Options, newMemo(l.store.Texture).get)
			if err != nil {
				return nil, err
			}
			return plan.NewShape(mesh, materials), nil
		})
	})
}

func (l library) Shrinks(o *plan.Object) (bool, error) {
	u, err := l.unwrap(context.Background(), o)
	return err == nil && u.raster.Shrunk, err
}
