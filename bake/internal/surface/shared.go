package surface

import (
	"math"
	"slices"

	"kiln/bake/bvh"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// blas is a bottom-level BVH: some parts of a mesh, in the mesh's own space, for shared instances to be copies of.
type blas struct {
	faces []blasFace
	tree  *bvh.Tree
	reach float64 // how far it goes from its origin
}

type blasFace struct {
	normal         scene.Vec3
	triangle, part int32
	smooth         bool
}

// placedBLAS is the parts of a shared instance that lie in one layer.
type placedBLAS struct {
	*blas
	instance *Instance
	offset   float32
}

// shares reports whether a part is left out of World.Faces. Lights are sampled face by face, so one that
// emits never is.
func (in *Instance) shares(m *Material) bool { return in.Shared && !m.Emits }

// buildTopLevels numbers the faces of the shared instances, after all the others, and builds each layer's top-level
// BVH.
func (w *World) buildTopLevels(t *pool.Task, instances []*Instance) {
	type key struct {
		mesh  *scene.Mesh
		parts string
	}
	models, next := map[key]*blas{}, int32(len(w.Faces))
	for i := range w.layers {
		var copies []bvh.Instance
		for _, in := range instances {
			parts := in.sharedParts(i)
			if !slices.Contains(parts, 1) {
				continue
			}
			m := models[key{in.Mesh, string(parts)}]
			if m == nil {
				m = newBLAS(t, in.Mesh, parts)
				models[key{in.Mesh, string(parts)}] = m
				w.blasBytes += scene.SizeOf(m.faces[:cap(m.faces)])
			}
			if m.tree.Empty() {
				continue
			}
			copies = append(copies, bvh.Instance{
				Tree: m.tree, Transform: &in.Transform, First: next - w.layers[i].first,
			})
			w.placed, w.placedStarts = append(w.placed, placedBLAS{m, in, in.offsetOf(m)}), append(w.placedStarts, next)
			next += int32(len(m.faces))
		}
		w.layers[i].topLevel = bvh.BuildTopLevel(t, copies)
	}
}

// sharedParts returns 1 for each shared part in a layer, and 0 for the others.
func (in *Instance) sharedParts(layer int) []byte {
	if !in.Shared {
		return nil
	}
	parts := make([]byte, len(in.Materials))
	for part, material := range in.Materials {
		if in.shares(material) && in.layer(material) == layer {
			parts[part] = 1
		}
	}
	return parts
}

func newBLAS(t *pool.Task, mesh *scene.Mesh, parts []byte) *blas {
	m := &blas{}
	var triangles []bvh.Triangle
	for part, wanted := range parts {
		for i, end := mesh.Part(part); wanted == 1 && i < end; i++ {
			a, b, c := mesh.Corners(i)
			normal, smooth := planeOf(mesh, i)
			triangles = append(triangles, bvh.Triangle{a, b, c})
			m.faces = append(m.faces, blasFace{normal, int32(i), int32(part), smooth})
			m.reach = max(m.reach, float64(a.Len()), float64(b.Len()), float64(c.Len()))
		}
	}
	m.tree = bvh.Build(t, triangles)
	return m
}

// offsetOf covers rounding in the chunk's space and in the model's, where rays are traced.
func (in *Instance) offsetOf(m *blas) float32 {
	t := &in.Transform
	stretch := max(t.Col(0).Len(), t.Col(1).Len(), t.Col(2).Len())
	return offsetPerMetre * float32(max(max(math.Abs(t[12]), math.Abs(t[13]), math.Abs(t[14]))+stretch*m.reach, 0.1))
}

func (w *World) findPlaced(face int32) (*placedBLAS, *blasFace) {
	i, found := slices.BinarySearch(w.placedStarts, face)
	if !found {
		i--
	}
	return &w.placed[i], &w.placed[i].faces[face-w.placedStarts[i]]
}

// Face returns the face that a hit names. Those of shared instances are past the end of Faces.
func (w *World) Face(face int32) Face {
	if int(face) < len(w.Faces) {
		return w.Faces[face]
	}
	return w.sharedFace(face)
}

// FaceIn is Face without a copy. It makes the face of a shared instance in spare.
func (w *World) FaceIn(face int32, spare *Face) *Face {
	if int(face) < len(w.Faces) {
		return &w.Faces[face]
	}
	return w.sharedFaceIn(face, spare)
}

//go:noinline
func (w *World) sharedFaceIn(face int32, spare *Face) *Face {
	*spare = w.sharedFace(face)
	return spare
}

func (w *World) sharedFace(face int32) Face {
	c, f := w.findPlaced(face)
	return Face{
		Normal: c.instance.transformNormal(f.normal), Offset: c.offset, Material: c.instance.Materials[f.part],
		Instance: c.instance, Triangle: f.triangle, Smooth: f.smooth,
	}
}

// Corners returns where that face lies.
func (w *World) Corners(face int32) bvh.Triangle {
	if int(face) < len(w.Triangles) {
		return w.Triangles[face]
	}
	return w.sharedCorners(face)
}

func (w *World) sharedCorners(face int32) bvh.Triangle {
	c, f := w.findPlaced(face)
	return c.instance.corners(int(f.triangle))
}

func (in *Instance) corners(triangle int) (placed bvh.Triangle) {
	for k, vertex := range in.Mesh.Triangles[triangle] {
		placed[k] = scene.Narrow(in.Mesh.Positions[vertex].Transformed(&in.Transform))
	}
	return placed
}
