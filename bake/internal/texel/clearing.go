package texel

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// Clearing is the part of a texel's plane that is known to be in sight of its point, though a wall is near. It is a
// fan of eight triangles, and saves a Sightline for each place within them. The zero Clearing holds nothing.
type Clearing struct {
	origin, normal scene.Vec3
	scale          float32  // from metres to the spokes' steps
	spokes         [8]uint8 // their lengths, in the order of spokeSteps
	clear          uint8    // a bit for each triangle, from one spoke to the next, whose sides meet nothing
}

var spokeSteps = [8]scene.Vec2{
	{X: 1}, {X: 1, Y: 1}, {Y: 1}, {X: -1, Y: 1}, {X: -1}, {X: -1, Y: -1}, {Y: -1}, {X: 1, Y: -1},
}

// Clearing finds that of a texel, given its target's Size.
func (c *Placer) Clearing(at *Texel, size float32) Clearing {
	const reach, steps, count = 0.75, 250, len(spokeSteps)
	found := Clearing{origin: at.Origin, normal: at.GeometricNormal, scale: steps / (reach * at.Size)}
	hub := at.Origin.AddScaled(found.normal, sightHeight*size)
	x, y := found.normal.Basis()
	for i, step := range spokeSteps {
		c.rays[i] = bvh.Ray{Origin: hub, Direction: x.Scale(step.X).AddScaled(y, step.Y), Far: reach * at.Size}
	}
	for i, hit := range c.cast(count) {
		length := c.rays[i].Far
		if hit.Triangle >= 0 { // it stops short, so that a side can run along the wall
			length = max(0.98*hit.Distance-2*c.Face(hit.Triangle).Offset, 0)
		}
		found.spokes[i] = uint8(length * found.scale)
		c.rays[i].Far = float32(found.spokes[i]) / found.scale
	}
	end := func(i int) scene.Vec3 { return hub.AddScaled(c.rays[i%count].Direction, c.rays[i%count].Far) }
	for i := range count {
		c.rays[count+i] = surface.Segment(end(i), end(i+1))
	}
	blocked := c.Blocked(c.rays[:2*count])
	for i := range count {
		if !blocked[i] && !blocked[(i+1)%count] && !blocked[count+i] {
			found.clear |= 1 << i
		}
	}
	return found
}

// The triangle that holds a point, by whether x is negative, whether y is, and whether y is the larger.
var triangleAt = [8]uint8{0, 3, 7, 4, 1, 2, 6, 5}

// Holds reports whether a ray ends in the clearing, on its front.
func (c *Clearing) Holds(ray *bvh.Ray, distance, size float32) bool {
	offset := ray.Origin.Sub(c.origin).AddScaled(ray.Direction, distance)
	height := offset.Dot(c.normal)
	if !(height*height < skimHeight*skimHeight*size*size && ray.Direction.Dot(c.normal) < 0) {
		return false
	}
	alongX, alongY := c.normal.Basis()
	long, short, octant := offset.Dot(alongX)*c.scale, offset.Dot(alongY)*c.scale, 0
	if long < 0 {
		long, octant = -long, 1
	}
	if short < 0 {
		short, octant = -short, octant|2
	}
	if short > long {
		long, short, octant = short, long, octant|4
	}
	i := triangleAt[octant]
	straight, diagonal := float32(c.spokes[(i+1)&6]), float32(c.spokes[i&7|1])
	return c.clear>>i&1 != 0 && (long-short)*diagonal+short*straight < straight*diagonal
}
