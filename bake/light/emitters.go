package light

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// Emitters samples a world's emissive faces.
type Emitters struct {
	world  *surface.World
	faces  []emitter
	byFace map[int32]int32
	tree   lightBVH
}

type emitter struct {
	face     int32
	area     float32
	emission *EmissionDistribution
}

func newEmitters(world *surface.World) *Emitters {
	type paint struct {
		material *surface.Material
		mesh     *scene.Mesh
		triangle int32
	}
	e := &Emitters{world: world, byFace: map[int32]int32{}}
	emissions := map[paint]*EmissionDistribution{}
	var sources []lightBounds
	for i := range world.Faces {
		f := &world.Faces[i]
		// Coarser levels of detail would only give the finest one's light a second time.
		if !f.Material.Emits || f.Instance.Far || f.Instance.LOD.Level > 0 {
			continue
		}
		key := paint{f.Material, f.Instance.Mesh, f.Triangle}
		if emissions[key] == nil {
			emissions[key] = NewEmissionDistribution(key.material, key.mesh, key.triangle)
		}
		t := &world.Triangles[i]
		area := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Len() / 2
		if power := area * emissions[key].Mean.Luminance(); power > 0 {
			e.byFace[int32(i)] = int32(len(e.faces))
			e.faces = append(e.faces, emitter{int32(i), area, emissions[key]})
			sources = append(sources, lightBounds{
				boxtree.Around(t[0].Min(t[1]).Min(t[2]), t[0].Max(t[1]).Max(t[2]), 0), power, surface.MaxDistance,
			})
		}
	}
	e.tree = newLightBVH(sources)
	return e
}

// Any reports whether anything emits.
func (e *Emitters) Any() bool { return len(e.faces) > 0 }

// Sample picks a point on a emissive face, as seen from p: a face by the light BVH, then a point by its
// texture (area sampling; Physically Based Rendering, 4th edition, 12.4).
func (e *Emitters) Sample(p *surface.Point, u, v float32) Sample {
	index, pmf, u := e.tree.pick(p.Origin, p.Normal, u)
	if pmf == 0 {
		return Sample{}
	}
	picked := &e.faces[index]
	b1, b2, pdf := picked.emission.sample(&e.world.Triangles[picked.face], p.Origin, u, v)
	if pdf == 0 {
		return Sample{}
	}
	f := &e.world.Faces[picked.face]
	to := e.world.Position(picked.face, b1, b2).Sub(p.Origin)
	distance := to.Len()
	direction := to.Scale(1 / distance)
	facing := -direction.Dot(f.Normal)
	if f.Material.DoubleSided && facing < 0 {
		facing = -facing
	}
	if !(facing > 1e-6) {
		return Sample{}
	}
	spot := f.Location(b1, b2)
	stopped, _ := f.Material.Opacity(spot)
	pdf *= pmf * distance * distance / (picked.area * facing)
	return Sample{
		Direction: direction, Distance: distance*shortOfLight - f.Offset/facing,
		Light: f.Material.Emission(spot).Scale(stopped / pdf), PDF: pdf, Group: f.Material.Group,
	}
}

// PDF returns how likely Sample is to give the direction of a ray that hit a emissive face,
// where the ray left a surface with the given normal.
func (e *Emitters) PDF(ray *bvh.Ray, normal scene.Vec3, hit *bvh.Hit) float32 {
	index, ok := e.byFace[hit.Triangle]
	if !ok {
		return 0
	}
	picked := &e.faces[index]
	facing := ray.Direction.Dot(e.world.Faces[hit.Triangle].Normal)
	onFace := picked.emission.pdf(&e.world.Triangles[hit.Triangle], ray.Origin, hit.U, hit.V)
	return e.tree.pmf(ray.Origin, normal, index) * onFace *
		hit.Distance * hit.Distance / (picked.area * max(facing, -facing, 1e-6))
}
