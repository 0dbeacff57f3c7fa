package surface

import (
	"kiln/bake/bvh"
	"kiln/scene"
)

// Point is a place that light is gathered at.
type Point struct {
	Origin          scene.Vec3 // just off the surface, where rays start
	Normal          scene.Vec3 // for shading
	GeometricNormal scene.Vec3 // the face's normal, on the same side
}

// Position returns the place on a face with barycentric coordinates u and v.
func (w *World) Position(face int32, u, v float32) scene.Vec3 {
	if int(face) < len(w.Triangles) {
		return between(&w.Triangles[face], u, v)
	}
	return between(new(w.sharedCorners(face)), u, v)
}

func between(t *bvh.Triangle, u, v float32) scene.Vec3 {
	return t[0].AddScaled(t[1].Sub(t[0]), u).AddScaled(t[2].Sub(t[0]), v)
}

// PointAt returns the point on the front of a face.
func (w *World) PointAt(face int32, u, v float32) (p Point) {
	var spare Face
	p.Set(w.FaceIn(face, &spare), w.Position(face, u, v), u, v, false)
	return p
}

// Set makes p the point on one side of a face, given its position there. Hot loops use this rather than PointAt,
// since copying a struct that has just been written stalls the processor.
func (p *Point) Set(f *Face, position scene.Vec3, u, v float32, behind bool) {
	plane, normal := f.Normal, f.Normal
	if f.Smooth {
		normal = f.ShadingNormal(u, v)
	}
	if behind {
		plane, normal = plane.Scale(-1), normal.Scale(-1)
	}
	p.Origin, p.Normal, p.GeometricNormal = position.AddScaled(plane, f.Offset), normal, plane
}

// Behind returns the point on the other side of the face that p lies on.
func (p Point) Behind(f *Face) Point {
	return Point{p.Origin.AddScaled(p.GeometricNormal, -2*f.Offset), p.Normal.Scale(-1), p.GeometricNormal.Scale(-1)}
}

// ShadingNormal interpolates the face's vertex normals. Where they contradict its winding, which
// decides what is its front, the plane's normal stands in.
func (f *Face) ShadingNormal(u, v float32) scene.Vec3 {
	if !f.Smooth {
		return f.Normal
	}
	mesh := f.Instance.Mesh
	corners := &mesh.Triangles[f.Triangle]
	n := mesh.Normals[corners[0]].Scale(1-u-v).AddScaled(mesh.Normals[corners[1]], u).
		AddScaled(mesh.Normals[corners[2]], v)
	n = f.Instance.transformNormal(n)
	if n.Dot(f.Normal) > 0.05 {
		return n
	}
	return f.Normal
}

// TerminatorOffset returns the step from a place on a smooth face up to the round shape that its vertex normals
// suggest. From there, light that grazes the shape is not cut off by the facets.
func (w *World) TerminatorOffset(face int32, u, v float32) scene.Vec3 {
	f, corners, at := w.Face(face), w.Corners(face), w.Position(face, u, v)
	var step scene.Vec3
	for i, weight := range [3]float32{1 - u - v, u, v} {
		n := f.Instance.transformNormal(f.Instance.Mesh.Normals[f.Instance.Mesh.Triangles[f.Triangle][i]])
		if depth := corners[i].Sub(at).Dot(n); depth > 0 {
			step = step.AddScaled(n, weight*depth*roundness(n.Dot(f.Normal)))
		}
	}
	return step
}

// roundness says how far to believe a vertex normal, from its cosine to the face. One that leans 45°
// is the smoothed corner of something flat, and a bulge that large would rise out of real shadows.
func roundness(cosine float32) float32 {
	const flat, round = 0.72, 0.78
	return clamp01((cosine - flat) / (round - flat))
}

// Above returns direction, or its mirror image if it points into the surface. A shading normal tilts
// part of the hemisphere below the face, and to drop that part would lose light.
func (p *Point) Above(direction scene.Vec3) scene.Vec3 {
	if height := direction.Dot(p.GeometricNormal); height < 0 {
		return direction.AddScaled(p.GeometricNormal, -2*height)
	}
	return direction
}
