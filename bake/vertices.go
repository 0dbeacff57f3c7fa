package bake

import (
	"encoding/binary"
	"math"
	"slices"

	"kiln/bake/internal/surface"
	"kiln/bake/internal/trace"
	"kiln/bake/internal/vertex"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// traceVertices returns the light of each of a job's own objects that is lit at its vertices: each layer of each vertex
// in turn.
func traceVertices(t *pool.Task, job *plan.Job, s *setup, traced *trace.Layered) (found [][]scene.RGB) {
	var objects []*vertex.Object
	meshes := vertexMeshes{}
	for i, m := range job.Members {
		if m.Role == plan.Own && m.VertexLit() {
			objects = append(objects, meshes.object(m.Object, s.geometry.instances[i]))
		}
	}
	if objects != nil {
		s.integrator.WithTracers(t, s.texels, traced, func(tracers []*trace.Tracer) {
			found = vertex.Trace(t, tracers, objects, job.Settings.Trace.Samples)
		})
	}
	return found
}

// vertexMeshes keeps what instances share.
type vertexMeshes map[*scene.Mesh]*vertex.Mesh

func (meshes vertexMeshes) object(o *plan.Object, in *surface.Instance) *vertex.Object {
	if meshes[in.Mesh] == nil {
		meshes[in.Mesh] = vertex.NewMesh(in.Mesh)
	}
	seed := o.Place()
	return &vertex.Object{
		Mesh: meshes[in.Mesh], Materials: o.Materials, Pose: surface.NewPose(&in.Transform, in.LOD),
		TexelSize: float32(1 / o.Density), Seed: binary.LittleEndian.Uint32(seed[:]),
	}
}

// mixVertices applies the layers' gains to what traceVertices found.
func mixVertices(traced [][]scene.RGB, layers light.Layers) (mixed [][]scene.RGB) {
	storable := func(v float32) float32 {
		if v > 0 {
			return min(v, math.MaxFloat32)
		}
		return 0
	}
	for _, object := range traced {
		own := make([]scene.RGB, 0, len(object)/len(layers))
		for vertex := range slices.Chunk(object, len(layers)) {
			c := layers.Mix(vertex)
			own = append(own, scene.RGB{R: storable(c.R), G: storable(c.G), B: storable(c.B)})
		}
		mixed = append(mixed, own)
	}
	return mixed
}
