package light

import (
	"math"

	"kiln/bake/internal/sample"
	"kiln/scene"
)

// sampleTube picks a direction towards the side of a cylinder: evenly in the angle about its axis, and then evenly in
// solid angle along the line of the cylinder that lies that way.
func (l *Lamp) sampleTube(from scene.Vec3, u, v float32) Sample {
	to := l.position.Sub(from)
	along := to.Dot(l.up)
	inward := to.AddScaled(l.up, -along)
	gap, radius := inward.Len(), l.size.X/2
	if gap <= radius {
		return Sample{}
	}
	inward = inward.Scale(1 / gap)
	spread := 2 * math.Asin(float64(radius/gap))
	sin, cos := math.Sincos((float64(u) - 0.5) * spread)
	aside := gap * float32(sin)
	depth := max(gap*float32(cos)-sample.Sqrt(max(radius*radius-aside*aside, 0)), 1e-6)
	y, sines := alongLine(float64(depth), float64(along-l.size.Y/2), float64(along+l.size.Y/2), v)
	to = inward.Scale(depth*float32(cos)).AddScaled(inward.Cross(l.up), depth*float32(sin)).AddScaled(l.up, float32(y))
	return l.fromSurface(to, float32(spread*sines))
}
