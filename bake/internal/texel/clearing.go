package texel

import (
	"math"

	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// Clearing is the part of a texel's plane that is known to be in sight of its point, though a wall is near. It is a
// fan of eight triangles, and saves a Sightline for each place within them. The zero Clearing holds nothing.
type Clearing struct {
	origin, normal scene.Vec3
	alongX         scene.Vec3 // scaled to measure in the spokes' steps
	slack          float32    // the square of the height by which a point may be off the plane
	spokes         [8]uint8   // their lengths, in the order of spokeSteps
	clear          uint8      // a bit for each triangle, from one spoke to the next, whose sides meet nothing
}

var spokeSteps = [8]scene.Vec2{
	{X: 1}, {X: 1, Y: 1}, {Y: 1}, {X: -1, Y: 1}, {X: -1}, {X: -1, Y: -1}, {Y: -1}, {X: 1, Y: -1},
}

// Clearing finds that of a texel, given its target's Size.
func (c *Placer) Clearing(at *Texel, size float32) Clearing {
	const reach, steps, count = 0.75, 250, len(spokeSteps)
	normal, scale := at.GeometricNormal, steps/(reach*at.Size)
	hub := at.Origin.AddScaled(normal, sightHeight*size)
	x, y := normal.Basis()
	found := Clearing{
		origin: at.Origin, normal: normal, alongX: x.Scale(scale), slack: skimHeight * skimHeight * size * size,
	}
	for i, step := range spokeSteps {
		c.rays[i] = bvh.Ray{Origin: hub, Direction: x.Scale(step.X).AddScaled(y, step.Y), Far: reach * at.Size}
	}
	for i, hit := range c.cast(count) {
		length := c.rays[i].Far
		if hit.Triangle >= 0 { // it stops short, so that a side can run along the wall
			length = max(0.98*hit.Distance-2*c.Face(hit.Triangle).Offset, 0)
		}
		found.spokes[i] = uint8(length * scale)
		c.rays[i].Far = float32(found.spokes[i]) / scale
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

// Holds reports whether a ray ends in the clearing, on its front. It has no branch, since none could be predicted.
func (c *Clearing) Holds(ray *bvh.Ray, distance float32) bool {
	const sign = 1 << 31
	offset := ray.Origin.Sub(c.origin).AddScaled(ray.Direction, distance)
	x, y := math.Float32bits(offset.Dot(c.alongX)), math.Float32bits(offset.Dot(c.normal.Cross(c.alongX)))
	height := offset.Dot(c.normal)
	i := triangleAt[x>>31|y>>31<<1|(x&^sign-y&^sign)>>31<<2]
	long, short := math.Float32frombits(max(x&^sign, y&^sign)), math.Float32frombits(min(x&^sign, y&^sign))
	straight, diagonal := float32(c.spokes[(i+1)&6]), float32(c.spokes[i&7|1])
	negative := math.Float32bits(height*height-c.slack) & math.Float32bits(ray.Direction.Dot(c.normal)) &
		math.Float32bits((long-short)*diagonal+short*straight-straight*diagonal)
	return uint8(negative>>31)&(c.clear>>(i&7)) != 0
}
