package trace

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// frames are a texel's points, made ready to send rays from in turn.
type frames struct {
	all         [texel.MaxSamples]frame
	count, next int
}

type frame struct {
	surface.Point
	tangent, bitangent scene.Vec3
}

// set takes the points. Start, from 0 up to 1, chooses the one to begin with.
func (f *frames) set(points []texel.Sample, start float32) {
	f.count, f.next = len(points), int(start*float32(len(points)))
	for i := range points {
		f.all[i].Point = points[i].Point
		if i > 0 && points[i].Normal == points[i-1].Normal {
			f.all[i].tangent, f.all[i].bitangent = f.all[i-1].tangent, f.all[i-1].bitangent
		} else {
			f.all[i].tangent, f.all[i].bitangent = points[i].Normal.Basis()
		}
	}
}

// aim makes the rays in some of the batch's slots from their points of the unit square.
func (t *Tracer) aim(f *frames, from, to int) {
	p := &t.paths
	aimRays(f, p.samples2D[from:to], p.rays[from:to], p.points[from:to], t.seen.directions[from:to])
}

// aimPortable turns points of the unit square into cosine-weighted rays. It notes their normals and directions too.
func aimPortable(f *frames, square []scene.Vec2, rays []bvh.Ray, from []surface.Point, directions []scene.Vec3) {
	for i, point := range square {
		at := &f.all[f.next]
		f.next++
		if f.next == f.count {
			f.next = 0
		}
		x, y := sample.ConcentricDisc(point.X, point.Y)
		z := sample.Sqrt(1 - x*x - y*y)
		direction := at.Above(at.tangent.Scale(x).AddScaled(at.bitangent, y).AddScaled(at.Normal, z))
		rays[i], from[i].Normal, directions[i] = surface.Endless(at.Origin, direction), at.Normal, direction
	}
}
