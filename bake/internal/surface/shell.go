package surface

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/scene"
)

// IsOutlineShell reports whether an instance is a shell that faces inward at other objects from close by, on
// all sides, as a cartoon outline does. Engines do not draw it from outside, but it keeps light out.
// A room faces inward too, and is mostly far from what it holds.
func (c *Caster) IsOutlineShell(in *Instance) bool {
	const looks, closeShare = 96, 0.01
	faces, bounds := in.FaceIndices(), in.Mesh.Bounds(&in.Transform)
	areas, center := make([]float32, len(faces)), scene.Narrow(bounds.Center())
	var volume float64
	for i, face := range faces {
		t := &c.Triangles[face]
		areas[i] = t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Len()
		volume += float64(areas[i] * c.Faces[face].Normal.Dot(t[0].Sub(center)))
	}
	if !in.CastsShadows || volume >= 0 {
		return false
	}
	c.LOD = in.LOD
	table := sample.NewDistribution(areas)
	reach := closeShare * float32(bounds.Size().Len())
	var facing float32
	var ways scene.Vec3
	for i := range looks {
		triangle, _ := table.Sample((float32(i) + 0.5) / looks)
		if c.Faces[faces[triangle]].Material.DoubleSided {
			continue // it would be drawn, and hide what is inside
		}
		p := c.PointAt(faces[triangle], 0.3, 0.35)
		up := p.GeometricNormal
		hit := c.ClosestOpaqueHit(bvh.Ray{Origin: p.Origin, Direction: up, Far: reach})
		if hit.Triangle >= 0 && c.Face(hit.Triangle).Instance != in && c.Face(hit.Triangle).Normal.Dot(up) < -0.9 {
			facing, ways = facing+1, ways.Add(up)
		}
	}
	return facing > looks/3 && ways.Len() < 0.75*facing
}
