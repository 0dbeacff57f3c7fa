package bake

import (
	"kiln/bake/plan"
	"kiln/scene"
	"kiln/scene/quality"
)

func identityOf(o *plan.Object) quality.Object {
	return quality.Object{Name: o.Name, File: o.File, ID: o.ID}
}

// originOf ties an object's unwrapped mesh to the one in its scene file.
func (b *Baker) originOf(o *plan.Object, u *unwrapped) (_ *scene.Origin, err error) {
	sources := new(scene.Mesh)
	if !o.Origin.Key.IsZero() {
		if sources, err = b.store.Mesh(o.Origin.Key); err != nil {
			return nil, err
		}
	}
	origin := &scene.Origin{Fingerprint: o.Origin.Fingerprint, Vertices: make([]uint32, len(u.mesh.Positions)), Triangles: sources.SourceTriangles}
	for v := range origin.Vertices {
		origin.Vertices[v] = sources.SourceVertex(u.sources[v])
	}
	return origin, nil
}
