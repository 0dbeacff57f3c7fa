package surface

import (
	"math"

	"kiln/bake/bvh"
	"kiln/scene"
)

// A job has real geometry only within its rings. A portal is an upright rectangle that faces into them, across a room
// or a corridor that runs on beyond. It stands for the rest of that room, and stops the rays that it would.

// PortalSide is the number of directions, across and up, that a portal tells apart.
const PortalSide = 8

// Openings has a bit for each direction in which the sky is seen from a portal. Its rows go by the direction's y, and
// its columns by the x or z that runs along the portal, each from −1 to 1.
type Openings uint64

func (o Openings) has(direction, normal scene.Vec3) bool {
	along := direction.X
	if normal.Z == 0 {
		along = direction.Z
	}
	cell := func(x float32) int { return min(max(int((x+1)*PortalSide/2), 0), PortalSide-1) }
	return o>>(cell(direction.Y)*PortalSide+cell(along))&1 != 0
}

// Route is the way by which a distant light gets into the rings. The zero Route is that of any other light.
type Route uint8

// The routes.
const (
	Outdoors Route = iota + 1 // past the portals
	Indoors                   // through them
)

// Column is the part of the world, at any height, outside which the shadows of distant lights are already counted.
type Column struct{ MinX, MinZ, MaxX, MaxZ float32 }

// Exit returns how far a ray goes within the column, or 0 if it starts outside.
func (c *Column) Exit(o, d scene.Vec3) float32 {
	if !c.holds(o.X, o.Z) {
		return 0
	}
	along := func(low, high, step float32) float32 {
		if step == 0 {
			return math.MaxFloat32
		}
		return max(low/step, high/step)
	}
	return min(along(c.MinX-o.X, c.MaxX-o.X, d.X), along(c.MinZ-o.Z, c.MaxZ-o.Z, d.Z))
}

func (c *Column) holds(x, z float32) bool {
	return x > c.MinX && x < c.MaxX && z > c.MinZ && z < c.MaxZ
}

// findPortalColumn returns the column that a ray must leave to cross a portal, and the height that it must stay below.
func (w *World) findPortalColumn(faces int32) (c Column, top float32) {
	c, top = Column{-math.MaxFloat32, -math.MaxFloat32, math.MaxFloat32, math.MaxFloat32}, -math.MaxFloat32
	for i := w.layers[portals].first; i < faces; i++ {
		top = max(top, w.Triangles[i][0].Y, w.Triangles[i][1].Y, w.Triangles[i][2].Y)
		switch n, at := w.Faces[i].Normal, w.Triangles[i][0]; {
		case n.X > 0:
			c.MinX = max(c.MinX, at.X)
		case n.X < 0:
			c.MaxX = min(c.MaxX, at.X)
		case n.Z > 0:
			c.MinZ = max(c.MinZ, at.Z)
		case n.Z < 0:
			c.MaxZ = min(c.MaxZ, at.Z)
		}
	}
	return c, top
}

// stopAtPortals ends the rays that leave by a portal, in a direction that is not open.
func (c *Caster) stopAtPortals(rays []bvh.Ray, hits []bvh.Hit) {
	c.count = 0
	for i := range rays {
		r, distance := &rays[i], hits[i].Distance
		if rise := c.portalTop - r.Origin.Y; r.Direction.Y > 0 && rise < distance*r.Direction.Y {
			distance = rise / r.Direction.Y
		}
		if distance <= 0 || c.portalColumn.holds(r.Origin.X+distance*r.Direction.X, r.Origin.Z+distance*r.Direction.Z) {
			continue
		}
		// Light sampling finds an emitter through a portal, so for MIS a ray must too.
		if hits[i].Triangle < 0 || !c.Face(hits[i].Triangle).Material.Emits {
			c.rays[c.count], c.asked[c.count] = *r, i
			c.rays[c.count].Far = min(r.Far, hits[i].Distance)
			c.count++
		}
	}
	c.eachHit(portals, func(i int, hit bvh.Hit, f *Face) bool {
		if !c.portalStops(&rays[i], hit, f) {
			return true
		}
		hits[i] = hit
		return false
	})
}

func (c *Caster) portalStops(ray *bvh.Ray, hit bvh.Hit, f *Face) bool {
	return !f.Instance.Portals[f.Triangle/2].has(ray.Direction, f.Normal) && c.leavesIndoors(ray, hit, f)
}

// leavesIndoors reports whether a ray that crosses a portal is on its way out, and under a roof. A portal is larger
// than its room, to be sure of sealing it, and its rim must hide no sky from the outside.
func (c *Caster) leavesIndoors(ray *bvh.Ray, hit bvh.Hit, f *Face) bool {
	if f.Normal.Dot(ray.Direction) >= 0 {
		return false
	}
	c.up[0] = Endless(ray.Origin.AddScaled(ray.Direction, hit.Distance), scene.Vec3{Y: 1})
	for i := range c.layers[:portals] {
		if c.layers[i].Occluded(c.up[:], c.roofed[:]); c.roofed[0] {
			return true
		}
	}
	return false
}

// KeepToRoutes puts out the light of the shadow rays that do not leave the rings by their light's route.
func (c *Caster) KeepToRoutes(rays []bvh.Ray, light []scene.RGB, route func(i int) Route) {
	var indoors [Batch]bool
	c.choose(rays, func(i int) bool { return route(i) != 0 && light[i] != scene.RGB{} })
	c.eachHit(portals, func(i int, hit bvh.Hit, f *Face) bool {
		indoors[i] = c.leavesIndoors(&rays[i], hit, f)
		return !indoors[i]
	})
	for i := range rays {
		if route(i) != 0 && indoors[i] != (route(i) == Indoors) {
			light[i] = scene.RGB{}
		}
	}
}
