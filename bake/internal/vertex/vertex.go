// Package vertex bakes light at the vertices of meshes that have no lightmap. A vertex holds what a texel there would,
// from points on the triangles round it.
package vertex

import (
	"kiln/bake/internal/surface"
	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Mesh is a mesh with the corners round each of its vertices. Instances share it.
type Mesh struct {
	*scene.Mesh
	sites []site
}

// site is the vertices that have one place and one normal. They get the same light, so a seam of UVs does not show.
type site struct {
	vertices []uint32
	corners  []corner
}

type corner struct {
	triangle, part int32
	index          uint8 // in the triangle
}

// NewMesh finds the sites of a mesh.
func NewMesh(mesh *scene.Mesh) *Mesh {
	m, known, siteOf := &Mesh{Mesh: mesh}, map[[2]scene.Vec3]int{}, make([]int, len(mesh.Positions))
	for v, at := range mesh.Positions {
		key := [2]scene.Vec3{at, mesh.Normals[v]}
		i, found := known[key]
		if !found {
			i, known[key] = len(m.sites), len(m.sites)
			m.sites = append(m.sites, site{})
		}
		siteOf[v], m.sites[i].vertices = i, append(m.sites[i].vertices, uint32(v))
	}
	for part := range mesh.PartEnds {
		for t, end := mesh.Part(part); t < end; t++ {
			for k, v := range mesh.Triangles[t] {
				s := &m.sites[siteOf[v]]
				s.corners = append(s.corners, corner{int32(t), int32(part), uint8(k)})
			}
		}
	}
	return m
}

// Object is an instance of a mesh.
type Object struct {
	*Mesh
	Materials []*scene.Material
	Pose      *surface.Pose
	TexelSize float32 // metres
	Seed      uint32
	Skipped   []bool // by vertex: those that are left black; nil if there are none
}

// Trace returns the light of some objects: each of the tracers' groups at each vertex in turn. There is a tracer for
// each of the task's workers.
func Trace(t *pool.Task, tracers []*trace.Tracer, objects []*Object, samples int) [][]scene.RGB {
	// A vertex is not denoised, so it takes more paths than a texel.
	const effort, minPaths = 2, 128
	return Light(t, tracers, objects, max(effort*samples, minPaths))
}

// Light is Trace with a number of paths for each vertex.
func Light(t *pool.Task, tracers []*trace.Tracer, objects []*Object, paths int) [][]scene.RGB {
	if len(objects) == 0 {
		return nil
	}
	groups, found := tracers[0].Groups(), make([][]scene.RGB, len(objects))
	workers := make([]worker, len(tracers))
	for i, tracer := range tracers {
		workers[i] = worker{Tracer: tracer, side: make([]scene.RGB, groups)}
	}
	t.For(len(objects), 1, func(t *pool.Task, i, _ int) {
		o := objects[i]
		found[i] = make([]scene.RGB, groups*len(o.Positions))
		t.For(len(o.sites), max(8192/paths, 1), func(t *pool.Task, from, to int) {
			for k := from; k < to; k++ {
				s := &o.sites[k]
				if o.Skipped != nil && o.Skipped[s.vertices[0]] {
					continue
				}
				light := found[i][groups*int(s.vertices[0]):][:groups]
				workers[t.Worker()].trace(o, s, paths, light)
				for _, v := range s.vertices[1:] {
					copy(found[i][groups*int(v):], light)
				}
			}
		})
	})
	return found
}

// trace finds the light of a site. One value serves both sides of a leaf, so it is the mean of those that are seen.
func (w *worker) trace(o *Object, s *site, paths int, light []scene.RGB) {
	w.LOD = o.Pose.LOD
	sides := w.place(o, s)
	total := len(sides[0]) + len(sides[1])
	for i, points := range sides {
		if len(points) == 0 {
			continue
		}
		share := float32(len(points)) / float32(total)
		own := paths
		if share < 1 {
			own = (paths + 1) / 2
		}
		w.LightAt(points, own, o.Seed+2*s.vertices[0]+uint32(i), w.side)
		for g := range light {
			light[g] = light[g].AddScaled(w.side[g], share)
		}
	}
}
