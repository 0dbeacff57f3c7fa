// Package light samples the sources of light: lamps, emissive surfaces and the sky.
package light

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// Sample is light that arrives at a point from one direction, if nothing is in the way.
type Sample struct {
	Direction scene.Vec3 // towards the source, unit length
	Distance  float32    // where a shadow ray ends
	// Light is the radiance over the PDF of the direction. Times cos θ / π, it estimates a texel.
	Light scene.RGB
	// PDF is that of the direction, for a source that a hemisphere ray can also hit; else zero.
	PDF   float32
	Group int // the light group of its source
	Route surface.Route
}

// Lamp is a scene.Light in a chunk's space.
type Lamp struct {
	kind             scene.LightType
	position, facing scene.Vec3
	across, up       scene.Vec3 // area: unit axes
	size             scene.Vec2
	shape            scene.LightShape
	pattern          *Pattern
	area             float32   // see scene.Light.EmittingArea
	color            scene.RGB // times intensity
	falloff          scene.Falloff
	reach            float32
	perRangeSquared  float32
	cosOuter, spread float32 // spot: the cone is (cos θ − cosOuter) × spread
	radius           float32 // directional: 1 − cos of its half-angle
	route            surface.Route
	column           *surface.Column // distant: where its shadow rays end

	Indirect float32
	Mode     scene.LightMode
	Channel  int // of the shadowmask, from 1; or 0
	Group    int
}

// NewLamp moves a light to the space around origin.
func NewLamp(l *scene.Light, origin mgl64.Vec3) Lamp {
	lamp := Lamp{
		kind: l.Type, position: scene.Narrow(l.Position.Sub(origin)), facing: l.Direction,
		up: l.Up, across: l.Up.Cross(l.Direction), size: l.Size, area: l.EmittingArea(),
		color: l.Color.Scale(l.Intensity), falloff: l.Falloff, reach: surface.MaxDistance,
		radius: l.Radius, Indirect: l.Indirect,
		Mode: l.Mode, Channel: l.Channel, shape: l.Shape, pattern: NewPattern(l, origin),
	}
	if l.Range > 0 {
		lamp.reach, lamp.perRangeSquared = l.Range, 1/(l.Range*l.Range)
	}
	switch l.Type {
	case scene.Directional:
		lamp.radius = float32(1 - math.Cos(float64(l.Radius)))
	case scene.Spot:
		lamp.cosOuter = float32(math.Cos(float64(l.OuterCone)))
		lamp.spread = 1 / max(0.001, float32(math.Cos(float64(l.InnerCone)))-lamp.cosOuter)
	}
	return lamp
}

// Soft reports whether the lamp has a size, so that its samples differ from one another.
func (l *Lamp) Soft() bool { return l.kind == scene.Area || l.radius > 0 }

// Strength returns how much of the lamp's light bounces on, or how much goes straight into lightmaps.
func (l *Lamp) Strength(bouncing bool) float32 {
	if bouncing {
		return l.Indirect
	}
	if l.Mode == scene.Baked || l.Mode == scene.Subtractive {
		return 1
	}
	return 0
}

// Area reports whether the lamp is an area light.
func (l *Lamp) Area() bool { return l.kind == scene.Area }

// Reaches reports whether a point is within a margin of the lamp's range.
func (l *Lamp) Reaches(at scene.Vec3, margin float32) bool {
	return l.kind == scene.Directional || l.position.Sub(at).Len()-margin < l.reach
}

// extent returns the radius of a ball that holds the lamp.
func (l *Lamp) extent() float32 {
	if l.kind == scene.Area {
		return l.size.Len() / 2
	}
	return l.radius
}

// Closer than a centimetre, a point light gets no brighter.
const nearestSquared = 1e-4

// attenuation returns the lamp's falloff at a squared distance.
func (l *Lamp) attenuation(squared float32) float32 {
	q := squared * l.perRangeSquared
	if q >= 1 {
		return 0
	}
	if squared < nearestSquared {
		squared = nearestSquared
	}
	switch l.falloff {
	case scene.FalloffLegacy:
		return min(1, (1-q)/0.36) / (1 + 25*q)
	case scene.FalloffURP:
		return (1 - q*q) * (1 - q*q) / squared
	default:
		return (1 - q*q) / squared
	}
}

// Sample picks a direction from a point towards the lamp.
func (l *Lamp) Sample(from scene.Vec3, u, v float32) (s Sample) {
	switch {
	case l.kind == scene.Directional:
		s = Sample{Direction: l.facing.Scale(-1), Distance: surface.MaxDistance, Light: l.color, Group: l.Group}
		if l.radius > 0 {
			s.Direction = sample.UniformCone(s.Direction, l.radius, u, v)
		}
	case l.kind != scene.Area:
		s = l.sampleSphere(from, u, v)
	case l.shape == scene.Tube:
		s = l.sampleTube(from, u, v)
	default:
		s = l.sampleRectangle(from, u, v)
	}
	if l.pattern != nil {
		s.Light = s.Light.Mul(l.pattern.At(from))
	}
	return s
}

// SampleFrom is Sample for a point on a surface.
func (l *Lamp) SampleFrom(p *surface.Point, u, v float32) Sample { return l.Sample(p.Origin, u, v) }

// A shadow ray stops this share short of its light, which may lie on a surface.
const shortOfLight = 1 - 2e-4

// sampleSphere samples the cone that a point or spot light fills (Shirley, Wang and Zimmerman, "Monte Carlo
// Techniques for Direct Lighting Calculations", 1996).
func (l *Lamp) sampleSphere(from scene.Vec3, u, v float32) Sample {
	to := l.position.Sub(from)
	squared := to.Dot(to)
	if squared == 0 {
		return Sample{}
	}
	distance := sample.Sqrt(squared)
	direction := to.Scale(1 / distance)
	strength := l.attenuation(squared)
	if l.kind == scene.Spot {
		cone := min(max((-direction.Dot(l.facing)-l.cosOuter)*l.spread, 0), 1)
		strength *= cone * cone
	}
	if l.radius > 0 {
		// A ball lights as a point does, but from all of the cone that it fills.
		sinSquared := min(l.radius*l.radius/squared, 1)
		axis := direction
		direction = sample.UniformCone(axis, sinSquared/(1+sample.Sqrt(1-sinSquared)), u, v)
		along := distance * direction.Dot(axis)
		distance = max(along-sample.Sqrt(l.radius*l.radius-squared+along*along), 0)
		strength *= 2 / (1 + sample.Sqrt(1-sinSquared)) * min(squared/(l.radius*l.radius), 1)
	}
	if l.column != nil {
		distance = l.column.Exit(from, direction)
	}
	return Sample{
		Direction: direction, Distance: distance * shortOfLight, Light: l.color.Scale(strength), Group: l.Group,
		Route: l.route,
	}
}

// Bound returns about the most luminance that the lamp can give to a receiver on a surface, with
// nothing in the way. It is zero only if none of it is lit.
func (l *Lamp) Bound(p *Receiver) float32 {
	margin, tilt := p.Margin, p.Tilt
	luminance := l.color.Luminance() / math.Pi
	if l.kind == scene.Directional {
		return luminance * max(0, tilt+sample.Sqrt(2*l.radius)-l.facing.Dot(p.Normal))
	}
	to := l.position.Sub(p.At)
	distance, slack := max(to.Len(), 1e-6), margin+l.extent()
	cosine := min(1, tilt+(to.Dot(p.Normal)+slack)/distance)
	outward := (slack - to.Dot(l.facing)) / distance
	switch {
	case cosine <= 0, distance-slack >= l.reach, l.kind == scene.Spot && distance > slack && outward < l.cosOuter:
		return 0
	case l.kind == scene.Area:
		if to.Dot(l.facing) > margin && l.shape != scene.Tube {
			return 0
		}
		luminance *= l.area
	}
	near := min(max(distance-margin, slack), 0.99*l.reach)
	return luminance * cosine * l.attenuation(near*near)
}

// Beam returns one that holds every shadow ray from a receiver to the lamp, or else one with no length.
func (l *Lamp) Beam(p *Receiver) surface.Beam {
	if l.kind == scene.Directional {
		slope := sample.Sqrt(l.radius*(2-l.radius)) / max(1-l.radius, 1e-6)
		return surface.Beam{Ray: surface.Endless(p.At, l.facing.Scale(-1)), Radius: p.Margin, Slope: slope}
	}
	to := l.position.Sub(p.At)
	distance := to.Len()
	if l.column != nil || distance == 0 {
		return surface.Beam{}
	}
	return surface.Beam{
		Ray:    bvh.Ray{Origin: p.At, Direction: to.Scale(1 / distance), Far: distance*shortOfLight - 2*l.extent()},
		Radius: p.Margin, Slope: (l.extent() - p.Margin) / distance,
	}
}
