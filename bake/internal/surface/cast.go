package surface

import (
	"math"
	"slices"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Batch is the most rays that a Caster takes at once.
const Batch = 128

// MaxDistance is the far end of a ray that has none.
const MaxDistance = math.MaxFloat32

// Caster casts one worker's rays. The hits that it returns are for World.Face.
type Caster struct {
	*World
	LOD  LOD    // of the texel that the rays are for
	Rays uint64 // how many it has cast

	rays    [Batch]bvh.Ray
	hits    [Batch]bvh.Hit
	asked   [Batch]int // the caller's index of each of rays
	blocked [Batch]bool
	count   int
	face    Face          // the one that eachHit is at
	media   [Batch]medium // by the caller's index; all zero between calls

	up     [1]bvh.Ray // from a portal
	roofed [1]bool
}

// Casters returns a caster for each of a task's workers.
func (w *World) Casters(t *pool.Task) []Caster {
	return slices.Repeat([]Caster{{World: w}}, t.Workers())
}

// Endless returns a ray with no far end.
func Endless(origin, direction scene.Vec3) bvh.Ray {
	return bvh.Ray{Origin: origin, Direction: direction, Far: MaxDistance}
}

// Segment returns the ray from one point to another.
func Segment(from, to scene.Vec3) bvh.Ray {
	return bvh.Ray{Origin: from, Direction: to.Sub(from), Far: 1}
}

// Past returns the rest of a ray, beyond a hit and beyond any face that shares the edge it is on.
func Past(ray bvh.Ray, hit bvh.Hit) bvh.Ray {
	ray.Near = hit.Distance*(1+1e-5) + 1e-6
	return ray
}

// Backface reports whether a ray hit a face from behind.
func (w *World) Backface(ray *bvh.Ray, hit *bvh.Hit) bool {
	return hit.Triangle >= 0 && w.Face(hit.Triangle).Normal.Dot(ray.Direction) > 0
}

// Inside reports whether a ray hit a face from a side that is never seen, as one inside a solid does.
func (w *World) Inside(ray *bvh.Ray, hit *bvh.Hit) bool {
	if uint(hit.Triangle) < uint(len(w.Faces)) {
		f := &w.Faces[hit.Triangle]
		return f.Normal.Dot(ray.Direction) > 0 && !f.BackSeen
	}
	return w.Backface(ray, hit)
}

// ClosestOpaque finds the nearest surface that stops all light. It is for the questions of where a texel lies.
func (c *Caster) ClosestOpaque(rays []bvh.Ray, hits []bvh.Hit) {
	c.closest(rays, hits, func(f *Face, hit bvh.Hit) bool {
		stopped, _ := f.Material.Opacity(f.Location(hit.U, hit.V))
		return stopped == 1
	})
}

// ClosestCover is ClosestOpaque, but it also finds the holes and the faint parts of a decal.
func (c *Caster) ClosestCover(rays []bvh.Ray, hits []bvh.Hit) {
	c.closest(rays, hits, func(f *Face, _ bvh.Hit) bool { return f.Material.transmission == 0 })
}

func (c *Caster) closest(rays []bvh.Ray, hits []bvh.Hit, counts func(*Face, bvh.Hit) bool) {
	c.Rays += uint64(len(rays))
	c.layers[opaque].Closest(rays, hits)
	if !c.layers[translucent].Empty() {
		c.shorten(rays, hits)
		c.eachHit(translucent, func(i int, hit bvh.Hit, f *Face) bool {
			if f.CastsShadows() && counts(f, hit) {
				hits[i] = hit
				return false
			}
			return true
		})
	}
	c.PreferFronts(rays, hits)
}

// Blocked returns whether anything stands in each ray's way that can stop light, even in part. The
// result is good until the next call.
func (c *Caster) Blocked(rays []bvh.Ray) []bool {
	c.Rays += uint64(len(rays))
	blocked := c.blocked[:len(rays)]
	c.layers[opaque].Occluded(rays, blocked)
	if !c.layers[translucent].Empty() {
		c.choose(rays, func(i int) bool { return !blocked[i] })
		c.eachHit(translucent, func(i int, _ bvh.Hit, f *Face) bool {
			blocked[i] = f.CastsShadows()
			return !blocked[i]
		})
	}
	return blocked
}

// ClosestOpaqueHit is ClosestOpaque for one ray.
func (c *Caster) ClosestOpaqueHit(ray bvh.Ray) bvh.Hit {
	rays, hits := [1]bvh.Ray{ray}, [1]bvh.Hit{}
	c.ClosestOpaque(rays[:], hits[:])
	return hits[0]
}

// Closest finds the surface that each ray ends on. A ray goes through a partly clear surface by
// chance, and its weight is then tinted. Hits that may be on a back need PreferFronts.
func (c *Caster) Closest(rays []bvh.Ray, hits []bvh.Hit, weights []scene.RGB, random *sample.Random) {
	c.Rays += uint64(len(rays))
	c.layers[opaque].Closest(rays, hits)
	goesOn := func(i int, hit bvh.Hit, f *Face) bool {
		if !f.CastsShadows() && !f.shines(rays[i].Direction) {
			// The ray is about to pass a twin too, which may face it.
			c.moveToTwin(&hit)
			if *f = c.Face(hit.Triangle); !f.shines(rays[i].Direction) {
				return true
			}
		}
		if f.absorbs() {
			weights[i] = weights[i].Mul(c.media[i].cross(&rays[i], hit.Distance, f))
		}
		stopped, passed := f.Material.Opacity(f.Location(hit.U, hit.V))
		if random.Next() < stopped {
			hits[i] = hit
			return false
		}
		weights[i] = weights[i].Mul(passed.Scale(1 / (1 - stopped)))
		return true
	}
	if !c.layers[translucent].Empty() {
		c.shorten(rays, hits)
		c.eachHit(translucent, goesOn)
		c.leaveMedia(weights[:len(rays)], func(i int) float32 {
			if hits[i].Triangle < 0 {
				return rays[i].Far
			}
			return hits[i].Distance
		})
	}
	if !c.layers[portals].Empty() {
		c.stopAtPortals(rays, hits)
	}
	if !c.layers[far].Empty() {
		c.choose(rays, func(i int) bool { return hits[i].Triangle < 0 })
		c.eachHit(far, goesOn)
	}
}

// CastsShadows reports whether a face can block light.
func (f *Face) CastsShadows() bool { return f.Instance.CastsShadows && !f.Material.shadowless }

// shines reports whether a face can send any light back along a ray.
func (f *Face) shines(direction scene.Vec3) bool {
	return (f.Material.bounce || f.Material.Emits) && (f.Material.DoubleSided || f.Normal.Dot(direction) < 0)
}

// Transmittance dims each ray's light by whatever casts a shadow on it. Partly clear surfaces dim it by
// their exact share, so they leave no pattern. The far field counts only for endless rays, if asked.
func (c *Caster) Transmittance(rays []bvh.Ray, light []scene.RGB, farField bool) {
	c.Rays += uint64(len(rays))
	c.layers[opaque].Occluded(rays, c.blocked[:len(rays)])
	for i, blocked := range c.blocked[:len(rays)] {
		if blocked {
			light[i] = scene.RGB{}
		}
	}
	goesOn := func(i int, hit bvh.Hit, f *Face) bool {
		if f.CastsShadows() {
			_, passed := f.Material.Opacity(f.Location(hit.U, hit.V))
			light[i] = light[i].Mul(passed)
		}
		if f.absorbs() {
			light[i] = light[i].Mul(c.media[i].cross(&rays[i], hit.Distance, f))
		}
		return light[i] != scene.RGB{}
	}
	if !c.layers[translucent].Empty() {
		c.choose(rays, func(i int) bool { return light[i] != scene.RGB{} })
		c.eachHit(translucent, goesOn)
		c.leaveMedia(light[:len(rays)], func(i int) float32 { return rays[i].Far })
	}
	seesSky := func(i int) bool { return rays[i].Far == MaxDistance && light[i] != scene.RGB{} }
	if farField && !c.layers[portals].Empty() {
		c.choose(rays, seesSky)
		c.eachHit(portals, func(i int, hit bvh.Hit, f *Face) bool {
			if c.portalStops(&rays[i], hit, f) {
				light[i] = scene.RGB{}
			}
			return light[i] != scene.RGB{}
		})
	}
	if farField && !c.layers[far].Empty() {
		c.choose(rays, seesSky)
		c.eachHit(far, goesOn)
	}
}

// choose readies the wanted rays for eachHit.
func (c *Caster) choose(rays []bvh.Ray, wanted func(i int) bool) {
	c.count = 0
	for i := range rays {
		if wanted(i) {
			c.rays[c.count], c.asked[c.count] = rays[i], i
			c.count++
		}
	}
}

// shorten readies all the rays for eachHit, each as far as its hit.
func (c *Caster) shorten(rays []bvh.Ray, hits []bvh.Hit) {
	c.count = copy(c.rays[:], rays)
	for i := range rays {
		c.asked[i] = i
		if hits[i].Triangle >= 0 {
			c.rays[i].Far = hits[i].Distance
		}
	}
}

// eachHit visits a layer's faces along each readied ray, nearest first, for as long as goesOn says.
func (c *Caster) eachHit(which int, goesOn func(i int, hit bvh.Hit, f *Face) bool) {
	l := &c.layers[which]
	for count := c.count; count > 0; {
		l.Closest(c.rays[:count], c.hits[:count])
		kept := 0
		for k, hit := range c.hits[:count] {
			if hit.Triangle < 0 {
				continue
			}
			hit.Triangle += l.first
			c.face = c.Face(hit.Triangle)
			if !c.LOD.sees(c.face.Instance.LOD) || goesOn(c.asked[k], hit, &c.face) {
				c.rays[kept], c.asked[kept] = Past(c.rays[k], hit), c.asked[k]
				kept++
			}
		}
		count = kept
	}
}
