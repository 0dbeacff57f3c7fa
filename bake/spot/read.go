package spot

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// read returns the luminance that an engine shows at some points of a renderer. It takes the nearest triangle that
// faces each point's side, or else the back of a double-sided one. Where there is neither, nothing is drawn: 0.
func read(t *pool.Task, r *scene.Renderer, page *scene.Page, origin mgl64.Vec3, points []Point) []float32 {
	const tile = 8192
	// The mesh's corners are rounded in its own space, and the points in the chunk's.
	linear := r.Transform.Mat3().Mat4()
	positions, extents := make([]mgl64.Vec3, len(r.Mesh.Positions)), make([]float64, len(r.Mesh.Positions)/tile+1)
	t.For(len(positions), tile, func(_ *pool.Task, from, to int) {
		var extent float64
		for i := from; i < to; i++ {
			p := r.Mesh.Positions[i]
			positions[i] = p.Transformed(&r.Transform).Sub(origin)
			extent = max(extent, positions[i].Len(), p.Transformed(&linear).Len())
		}
		extents[from/tile] = extent
	})
	tolerance := 6e-4 + 1e-6*slices.Max(extents) // and a back lies a little behind its front

	boxes, costs := make([]boxtree.Box, len(points)), make([]float64, len(points))
	for i, p := range points {
		boxes[i], costs[i] = boxtree.Around(p.Position, p.Position, float32(tolerance)), math.Inf(1)
	}
	tree, mirrored := boxtree.New(boxes), scene.Mirrors(&r.Transform)
	type reading struct {
		point int32
		light float32
		cost  float64
	}
	readings := pool.Collect(t, len(r.Mesh.Triangles), tile, func(_ *pool.Task, from, to int) (found []reading) {
		var near []int32
		for k := from; k < to; k++ {
			corners := r.Mesh.Triangles[k]
			face := [3]mgl64.Vec3{positions[corners[0]], positions[corners[1]], positions[corners[2]]}
			a, b, c := scene.Narrow(face[0]), scene.Narrow(face[1]), scene.Narrow(face[2])
			near = tree.Overlapping(boxtree.Box{Min: a.Min(b).Min(c), Max: a.Max(b).Max(c)}, near[:0])
			for _, i := range near {
				weights, cost := nearestOn(&face, points[i].Position.Wide())
				facing := face[1].Sub(face[0]).Cross(face[2].Sub(face[0])).Normalize().Dot(points[i].Side.Wide())
				behind := facing < 0 != mirrored
				culled := behind && !r.Materials[r.Mesh.PartOf(k)].DoubleSided
				if !(cost <= tolerance && math.Abs(facing) > 0.5) || culled {
					continue
				}
				if behind {
					cost += tolerance
				}
				found = append(found, reading{i, lightAt(r, page, corners, weights), cost})
			}
		}
		return found
	})
	shown := make([]float32, len(points))
	for _, at := range readings {
		if at.cost < costs[at.point] {
			costs[at.point], shown[at.point] = at.cost, at.light
		}
	}
	return shown
}

func lightAt(r *scene.Renderer, page *scene.Page, corners [3]uint32, weights mgl64.Vec3) float32 {
	var uv scene.Vec2
	for k, vertex := range corners {
		uv = uv.Add(r.Mesh.Lightmap[vertex].Scale(float32(weights[k])))
	}
	return page.Bilinear(scene.Vec2{
		X: (uv.X*r.ScaleOffset[0] + r.ScaleOffset[2]) * float32(page.Width),
		Y: (uv.Y*r.ScaleOffset[1] + r.ScaleOffset[3]) * float32(page.Height),
	}).Luminance()
}

// nearestOn returns the barycentric weights of the place on a triangle that is nearest to p, and its distance.
func nearestOn(t *[3]mgl64.Vec3, p mgl64.Vec3) (weights mgl64.Vec3, distance float64) {
	normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
	for k := range weights {
		weights[k] = t[(k+1)%3].Sub(p).Cross(t[(k+2)%3].Sub(p)).Dot(normal) / normal.Dot(normal)
	}
	if min(weights[0], weights[1], weights[2]) >= 0 {
		return weights, math.Abs(p.Sub(t[0]).Dot(normal)) / normal.Len()
	}
	distance = math.Inf(1)
	for k := range t {
		edge := t[(k+1)%3].Sub(t[k])
		along := mgl64.Clamp(p.Sub(t[k]).Dot(edge)/edge.Dot(edge), 0, 1)
		if gap := t[k].Add(edge.Mul(along)).Sub(p).Len(); gap < distance {
			weights, distance = mgl64.Vec3{}, gap
			weights[k], weights[(k+1)%3] = 1-along, along
		}
	}
	return weights, distance
}
