// Package surface turns a job's objects into what rays can hit: triangles in float32 around the
// chunk's own origin, with their materials.
package surface

import (
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Instance is one object of a job.
type Instance struct {
	Mesh      *scene.Mesh
	Materials []*Material
	Transform mgl64.Mat4 // into the chunk's space

	CastsShadows bool
	LOD          LOD
	Far          bool // a proxy, which casts no shadow from a light straight onto a texel
	// Shared keeps its triangles once for all such instances of its mesh. It can then have no texels.
	Shared bool
	// Portals, if set, makes each pair of its triangles a portal.
	Portals []Openings

	firstFace []int32       // of each part
	normals   [3]scene.Vec3 // the columns of the normal matrix
}

// LOD is a level of a LOD group. The zero LOD is that of an object in no group.
type LOD struct{ Group, Level int32 }

// sees reports whether a texel of LOD d is lit with an object of another LOD present.
func (d LOD) sees(other LOD) bool {
	if other.Group == d.Group {
		return other.Level == d.Level
	}
	return other.Level == 0
}

// Meets reports whether surfaces of the two LODs are ever shown side by side as one surface.
func (d LOD) Meets(other LOD) bool { return d.sees(other) && other.sees(d) }

// Face is what shading needs of one triangle.
type Face struct {
	Normal   scene.Vec3 // of the plane, out of the front
	Offset   float32    // how far from the plane a ray must start, to be sure of missing it
	Material *Material
	Instance *Instance
	Triangle int32 // in the instance's mesh
	Smooth   bool  // whether its vertex normals differ from Normal
	BackSeen bool  // whether its back has texels. The layout stage sets it.
}

// Location returns the place on the face with barycentric coordinates u and v.
func (f *Face) Location(u, v float32) Location { return Location{f.Instance.Mesh, f.Triangle, u, v} }

// A layer is a run of the world's faces under one tree. Keeping the rare cases in trees of their
// own leaves the ray kernels free of tests for them.
type layer struct {
	tree     *bvh.Tree
	topLevel *bvh.TopLevel // of the shared instances
	first    int32
}

func (l *layer) Empty() bool { return l.tree.Empty() && l.topLevel.Empty() }

func (l *layer) Closest(rays []bvh.Ray, hits []bvh.Hit) {
	l.tree.Closest(rays, hits)
	l.topLevel.Closest(rays, hits)
}

func (l *layer) Occluded(rays []bvh.Ray, blocked []bool) {
	l.tree.Occluded(rays, blocked)
	l.topLevel.Occluded(rays, blocked)
}

const (
	opaque      = iota // opaque to every ray
	translucent        // cut out, blended, shadowless, or present for some levels of detail only
	portals            // looked at only by rays that leave the rings
	far                // the far field, looked at only by rays that meet nothing else
	layerCount
)

// MaxFaces is how many faces a hit can tell apart.
const MaxFaces = math.MaxInt32

// World is a job's geometry.
type World struct {
	Triangles []bvh.Triangle
	Faces     []Face // indexed as Triangles is. For a hit, use Face and Corners.
	layers    [layerCount]layer
	occluders occluders
	twins     []atomic.Int32 // indexed as Faces is; see likeliestTwin

	portalColumn Column
	portalTop    float32

	placed       []placedBLAS
	placedStarts []int32 // the first face of each
	blasBytes    int64
}

// NewWorld places the instances and builds their trees. Their triangles must not outnumber MaxFaces.
func NewWorld(t *pool.Task, instances []*Instance) *World {
	w := &World{}
	ends := w.numberFaces(instances)
	w.Triangles, w.Faces = make([]bvh.Triangle, ends[far]), make([]Face, ends[far])
	t.For(len(instances), 4, func(t *pool.Task, from, to int) {
		for _, instance := range instances[from:to] {
			w.place(t, instance)
		}
	})
	for i := range w.layers {
		w.layers[i].tree = bvh.Build(t, w.Triangles[w.layers[i].first:ends[i]])
	}
	w.findOccluders(t, ends[opaque])
	w.buildTopLevels(t, instances)
	w.twins = make([]atomic.Int32, ends[translucent])
	w.portalColumn, w.portalTop = w.findPortalColumn(ends[portals])
	return w
}

// numberFaces gives each part of each instance its run of faces, and returns where each layer ends.
func (w *World) numberFaces(instances []*Instance) (ends [layerCount]int32) {
	for _, instance := range instances {
		instance.firstFace = make([]int32, len(instance.Materials))
	}
	var next int32
	for i := range w.layers {
		w.layers[i].first = next
		for _, instance := range instances {
			for part, material := range instance.Materials {
				if instance.layer(material) == i && !instance.shares(material) {
					first, end := instance.Mesh.Part(part)
					instance.firstFace[part] = next
					next += int32(end - first)
				}
			}
		}
		ends[i] = next
	}
	return ends
}

func (in *Instance) layer(m *Material) int {
	switch {
	case in.Portals != nil:
		return portals
	case in.Far:
		return far
	case m.Opaque() && in.CastsShadows && !m.shadowless && in.LOD == LOD{}:
		return opaque
	default:
		return translucent
	}
}

func (w *World) place(task *pool.Task, in *Instance) {
	normals := scene.NormalMatrix(&in.Transform)
	x, y, z := normals.Cols()
	normals = normals.Mul(1 / max(x.Len(), y.Len(), z.Len(), math.SmallestNonzeroFloat32))
	for i := range in.normals {
		in.normals[i] = scene.Narrow(normals.Col(i))
	}
	if !slices.ContainsFunc(in.Materials, func(m *Material) bool { return !in.shares(m) }) {
		return
	}
	const tile = 4096
	positions := make([]scene.Vec3, len(in.Mesh.Positions))
	task.For(len(positions), 2*tile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			positions[i] = scene.Narrow(in.Mesh.Positions[i].Transformed(&in.Transform))
		}
	})
	task.For(len(in.Mesh.Triangles), tile, func(_ *pool.Task, from, to int) {
		for part := in.Mesh.PartOf(from); from < to; part++ {
			first, end := in.Mesh.Part(part)
			material := in.Materials[part]
			for t := from; t < min(end, to) && !in.shares(material); t++ {
				v, face := &in.Mesh.Triangles[t], int(in.firstFace[part])+t-first
				w.Triangles[face] = bvh.Triangle{positions[v[0]], positions[v[1]], positions[v[2]]}
				w.Faces[face] = in.newFace(t, material, &w.Triangles[face])
			}
			from = end
		}
	})
}

// Rounding moves a corner, a point between corners and the kernel's plane by a few units in the
// last place each. This many, of the largest coordinate, covers their sum.
const offsetPerMetre = 32.0 / (1 << 23)

// planeOf returns a triangle's normal, and whether its vertices' differ from that. The mesh's own corners
// give a truer plane than placed ones, which have been rounded.
func planeOf(mesh *scene.Mesh, t int) (normal scene.Vec3, smooth bool) {
	a, b, c := mesh.Corners(t)
	plane := b.Wide().Sub(a.Wide()).Cross(c.Wide().Sub(a.Wide()))
	if length := plane.Len(); length > 0 {
		normal = scene.Narrow(plane.Mul(1 / length))
	}
	for _, vertex := range mesh.Triangles[t] {
		smooth = smooth || mesh.Normals[vertex].Dot(normal) < 0.99995
	}
	return normal, smooth
}

func (in *Instance) newFace(t int, material *Material, placed *bvh.Triangle) Face {
	own, smooth := planeOf(in.Mesh, t)
	face := Face{Normal: in.transformNormal(own), Material: material, Instance: in, Triangle: int32(t), Smooth: smooth}
	var largest float32 = 0.01
	for i := range placed {
		for _, x := range [3]float32{placed[i].X, placed[i].Y, placed[i].Z} {
			if x*x > largest {
				largest = x * x
			}
		}
	}
	face.Offset = offsetPerMetre * float32(math.Sqrt(float64(largest)))
	return face
}

// transformNormal carries a normal of the mesh into the chunk's space.
func (in *Instance) transformNormal(n scene.Vec3) scene.Vec3 {
	return in.normals[0].Scale(n.X).AddScaled(in.normals[1], n.Y).AddScaled(in.normals[2], n.Z).Unit()
}

// FaceIndices returns, for each triangle of the instance's mesh, its index in World.Faces.
// The instance must not be shared.
func (in *Instance) FaceIndices() []int32 {
	faces := make([]int32, len(in.Mesh.Triangles))
	for part, face := range in.firstFace {
		first, end := in.Mesh.Part(part)
		for t := first; t < end; t++ {
			faces[t] = face + int32(t-first)
		}
	}
	return faces
}

// Bytes returns the memory that the world holds, without the meshes and textures that it shares.
func (w *World) Bytes() int64 {
	total := int64(len(w.Faces)) * int64(unsafe.Sizeof(Face{})+unsafe.Sizeof(bvh.Triangle{}))
	total += scene.SizeOf(w.twins) + w.blasBytes + int64(cap(w.placed))*int64(unsafe.Sizeof(placedBLAS{})+4)
	total += w.occluders.tree.Bytes() + scene.SizeOf(w.occluders.faces)
	for _, l := range w.layers {
		total += l.tree.Bytes() + l.topLevel.Bytes()
	}
	return total
}
