package texel

import (
	"math"
	"slices"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// Lengths in texels.
const (
	skimHeight  = 0.02 // how far above a surface the rays that run along it start
	sightHeight = 2 * skimHeight
	escapeReach = 1.15 // bilinear filtering shows a texel up to one texel from its middle
)

// OverlayGap is the thickest rug or decal that a point climbs onto, in texels.
const OverlayGap = 0.12

// No eye looks far into a gap that is lower than this many metres, such as that under furniture on short feet.
const lowGap = 0.08

// Faces lie on one another if their normals are within this cosine of one line.
const parallel = 0.95

// A gap with a ceiling that slopes by more than this cosine opens out, and is seen into.
const level = 0.999

// Placer keeps samples out of other geometry.
type Placer struct {
	*surface.Caster
	rays [MaxSamples]bvh.Ray
	hits [MaxSamples]bvh.Hit
}

func (c *Placer) cast(count int) []bvh.Hit {
	c.ClosestOpaque(c.rays[:count], c.hits[:count])
	return c.hits[:count]
}

func (c *Placer) backfaces(count int) (backs, misses int) {
	for i, hit := range c.cast(count) {
		if hit.Triangle < 0 {
			misses++
		} else if c.Inside(&c.rays[i], &hit) {
			backs++
		}
	}
	return backs, misses
}

// Climb puts the samples that lie just under another surface on top of it, so that the darkness under
// a decal or a rug does not show round its edge. Those in the gap under something that faces them,
// such as a crate that floats just above the floor, give way to samples beside it.
// It reports whether there is anything so close above.
func (c *Placer) Climb(s *Footprint) bool {
	// A cover that reaches into a texel is over one of its corners, or else over its middle.
	corner := s.All[s.Anchor].Point
	c.rays[4] = upward(&corner, s.Size)
	middle := s.middle.AddScaled(corner.GeometricNormal, corner.Origin.Sub(s.middle).Dot(corner.GeometricNormal))
	for i, step := range compass[:4] {
		corner.Origin = middle.AddScaled(s.axes[0], step.X/2).AddScaled(s.axes[1], step.Y/2)
		c.rays[i] = upward(&corner, s.Size)
	}
	c.ClosestCover(c.rays[:5], c.hits[:5])
	isHit := func(hit bvh.Hit) bool { return hit.Triangle >= 0 }
	if !slices.ContainsFunc(c.hits[:5], isHit) {
		return false
	}
	hits := c.hits[:len(s.All)]
	for i := range hits {
		c.rays[i] = upward(&s.All[i].Point, s.Size)
	}
	c.ClosestCover(c.rays[:len(hits)], hits)
	if !slices.ContainsFunc(hits, isHit) {
		return false
	}
	anchor, kept := s.All[s.Anchor], s.All[:0]
	for i, hit := range hits {
		point := s.All[i]
		if hit.Triangle >= 0 {
			f := c.Face(hit.Triangle)
			facing, low := f.Normal.Dot(point.GeometricNormal), hit.Distance <= OverlayGap*s.Size
			stopped, _ := f.Material.Opacity(f.Location(hit.U, hit.V))
			switch {
			case low && (facing > parallel || facing < -parallel && f.BackSeen):
				point.Origin = point.Origin.AddScaled(point.GeometricNormal, hit.Distance+f.Offset)
			case stopped == 1 && (low && facing < -parallel || facing < -level):
				continue
			}
		}
		kept = append(kept, point)
	}
	if len(kept) == 0 {
		c.slideOut(s, anchor)
	} else if len(kept) < len(s.All) {
		s.All = kept
		s.findAnchor()
	}
	return true
}

func upward(p *surface.Point, size float32) bvh.Ray {
	return bvh.Ray{Origin: p.Origin, Direction: p.GeometricNormal, Far: max(OverlayGap*size, lowGap)}
}

// slideOut moves samples that are all in a gap to its mouth, if that is a texel away and no wall is near.
func (c *Placer) slideOut(s *Footprint, anchor Sample) {
	c.around(anchor.Origin, s.axes, escapeReach)
	if _, misses := c.backfaces(len(compass)); misses < len(compass) {
		return
	}
	for i := range compass {
		beside := anchor.Origin.AddScaled(c.rays[i].Direction, escapeReach)
		c.rays[i] = upward(&surface.Point{Origin: beside, GeometricNormal: anchor.GeometricNormal}, s.Size)
	}
	for i, hit := range slices.Backward(c.cast(len(compass))) {
		// The floor there may be another chart's, with a seam between.
		down := bvh.Ray{Origin: c.rays[i].Origin, Direction: anchor.GeometricNormal.Scale(-1), Far: skimHeight * s.Size}
		if hit.Triangle < 0 && c.ClosestOpaqueHit(down).Triangle >= 0 {
			anchor.Origin = down.Origin
			s.MoveTo(anchor)
			return
		}
	}
}

// InGap reports whether a point lies under something flat that is too close above for an eye to look in.
func (c *Placer) InGap(p *surface.Point, size float32) bool {
	hit := c.ClosestOpaqueHit(upward(p, size))
	return hit.Triangle >= 0 && c.Face(hit.Triangle).Normal.Dot(p.GeometricNormal) < -level
}

// overhead are directions for Enclosure, as points of the unit square. The first two lean opposite ways.
var overhead = [8]scene.Vec2{
	{X: 0.83, Y: 0.62}, {X: 0.17, Y: 0.38}, {X: 0.41, Y: 0.86}, {X: 0.59, Y: 0.14},
	{X: 0.53, Y: 0.45}, {X: 0.08, Y: 0.81}, {X: 0.92, Y: 0.19}, {X: 0.77, Y: 0.96},
}

// Enclosure says how sure it is that a point is inside a solid.
type Enclosure uint8

// The degrees of enclosure.
const (
	Outside Enclosure = iota
	// Cluttered has no way out and some backs in sight, as where solids overlap and show each other's fronts.
	Cluttered
	// Enclosed has the backs of faces on most sides. A one-sided roof or curtain alone does not enclose.
	Enclosed
)

// Enclosure judges a point. Materials have no say, since exporters mark solids double-sided too.
func (c *Placer) Enclosure(p *surface.Point, size float32) Enclosure {
	look := func(from, to int) (backs, misses, near int) {
		for i, at := range overhead[from:to] {
			c.rays[i] = surface.Endless(p.Origin, sample.CosineHemisphere(p.GeometricNormal, at.X, at.Y))
		}
		backs, misses = c.backfaces(to - from)
		for _, hit := range c.hits[:to-from] {
			if hit.Triangle >= 0 && hit.Distance < size {
				near++
			}
		}
		return backs, misses, near
	}
	backs, misses, near := look(0, 2)
	if backs == 0 && near < 2 {
		return Outside
	}
	moreBacks, moreMisses, moreNear := look(2, len(overhead))
	backs, misses, near = backs+moreBacks, misses+moreMisses, near+moreNear
	if backs == len(overhead) {
		return Enclosed
	}
	if misses <= 1 && backs >= len(overhead)/2 {
		x, y := p.GeometricNormal.Basis()
		c.around(p.Origin.AddScaled(p.GeometricNormal, skimHeight*size),
			[2]scene.Vec3{x.AddScaled(y, 0.3), y.AddScaled(x, -0.3)}, surface.MaxDistance)
		if around, _ := c.backfaces(len(compass)); around > len(compass)/2 {
			return Enclosed
		}
	}
	if misses == 0 && backs > 0 && near >= len(overhead)*3/4 {
		return Cluttered
	}
	return Outside
}

// Sealed reports whether enclosed samples have no way out sideways either, as they have in a tunnel or
// under a wide one-sided roof. A way out leads to nothing, or further than any wall of the enclosure.
func (c *Placer) Sealed(s *Footprint) bool {
	from := &s.All[s.Anchor].Point
	x, y := from.GeometricNormal.Basis()
	for i, at := range fan {
		c.rays[i] = surface.Endless(from.Origin.AddScaled(from.GeometricNormal, skimHeight*s.Size),
			x.Scale(at.X).AddScaled(y, at.Y))
	}
	var wall, other float32
	for i, hit := range c.cast(len(fan)) {
		switch {
		case hit.Triangle < 0:
			return false
		case c.Inside(&c.rays[i], &hit):
			wall = max(wall, hit.Distance)
		default:
			other = max(other, hit.Distance)
		}
	}
	return other <= 2*wall
}

// fan holds unit steps all round, none of them along an axis, where it could slip through a crack.
var fan = func() (steps [MaxSamples]scene.Vec2) {
	for i := range steps {
		sin, cos := math.Sincos((float64(i) + 0.1) * 2 * math.Pi / MaxSamples)
		steps[i] = scene.Vec2{X: float32(cos), Y: float32(sin)}
	}
	return steps
}()

// compass holds the steps to a texel's neighbours, the diagonal ones first.
var compass = [8]scene.Vec2{
	{X: 1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}, {X: -1, Y: 1}, {X: 1}, {X: -1}, {Y: 1}, {Y: -1},
}

func (c *Placer) around(origin scene.Vec3, axes [2]scene.Vec3, reach float32) {
	for i, step := range compass {
		c.rays[i] = bvh.Ray{Origin: origin, Direction: axes[0].Scale(step.X).AddScaled(axes[1], step.Y), Far: reach}
	}
}

// Escape looks for the nearest way out of the solid that the samples are in, along the surface and
// within the distance at which the texel still shows. Where the surface ends inside, there is none.
func (c *Placer) Escape(s *Footprint) (outside Sample, found bool) {
	outside = s.All[s.Anchor]
	up := outside.GeometricNormal
	start := s.middle.AddScaled(up, outside.Origin.Sub(s.middle).Dot(up)+skimHeight*s.Size)
	if c.ClosestOpaqueHit(surface.Segment(outside.Origin, start)).Triangle >= 0 {
		start = outside.Origin
	}
	c.around(start, s.axes, escapeReach)
	var exits [len(compass)]scene.Vec3
	count := 0
	for i, hit := range c.cast(len(compass)) {
		if ray := &c.rays[i]; c.Inside(ray, &hit) {
			wall := c.Face(hit.Triangle)
			exits[count] = start.AddScaled(ray.Direction, hit.Distance).
				AddScaled(wall.Normal, wall.Offset+skimHeight*s.Size)
			if s.target == nil || s.shows(c.World, exits[count]) {
				count++
			}
		}
	}
	// The nearest way out may lead into a second solid, as at the corner of two walls.
	for try := 0; try < 3 && count > 0; try++ {
		nearest := 0
		for i, exit := range exits[:count] {
			if exit.Sub(start).Len() < exits[nearest].Sub(start).Len() {
				nearest = i
			}
		}
		outside.Origin = exits[nearest]
		if c.Enclosure(&outside.Point, s.Size) == Outside {
			return outside, true
		}
		count--
		exits[nearest] = exits[count]
	}
	return c.exposed(s)
}

// exposed looks for one of the samples that is outside, the farthest from the anchor first. A bent chart, such as that
// of a pebble in a wall, can come out far from the anchor's plane.
func (c *Placer) exposed(s *Footprint) (outside Sample, found bool) {
	const tries = 4
	anchor := &s.All[s.Anchor].Point
	for i := range s.All {
		c.rays[i] = surface.Segment(anchor.Origin, s.All[i].Origin)
	}
	var distances [MaxSamples]float32 // of those that something parts from the anchor
	for i, hit := range c.cast(len(s.All)) {
		if hit.Triangle >= 0 {
			distances[i] = c.rays[i].Direction.Len()
		}
	}
	for range tries {
		farthest := slices.Index(distances[:], slices.Max(distances[:]))
		if farthest < 0 || distances[farthest] == 0 {
			break
		}
		if c.Enclosure(&s.All[farthest].Point, s.Size) == Outside {
			return s.All[farthest], true
		}
		distances[farthest] = 0
	}
	return outside, false
}

// EscapeFrom is Escape for a texel that is known only by its middle and its size. It moves that, if it finds a way.
func (c *Placer) EscapeFrom(p *surface.Point, size float32) bool {
	x, y := p.GeometricNormal.Basis()
	s := Footprint{Size: size, middle: p.Origin, axes: [2]scene.Vec3{x.Scale(size), y.Scale(size)}}
	s.MoveTo(Sample{Point: *p})
	outside, found := c.Escape(&s)
	if found {
		*p = outside.Point
	}
	return found
}

// MoveTo replaces the samples by one.
func (s *Footprint) MoveTo(point Sample) { s.All, s.Anchor = append(s.room[:0], point), 0 }

// Trim drops the samples that a wall parts from the anchor, so that a texel holds the light of one
// side only. It reports whether there is a wall in or beside the texel.
func (c *Placer) Trim(s *Footprint) bool {
	anchor := s.All[s.Anchor].Point
	c.around(anchor.Origin.AddScaled(anchor.GeometricNormal, skimHeight*s.Size), s.axes, 0.7)
	if _, misses := c.backfaces(4); misses == 4 {
		return false
	}
	c.KeepInSight(s, &anchor)
	return true
}

// KeepInSight drops the samples that a wall parts from a point of their texel.
func (c *Placer) KeepInSight(s *Footprint, anchor *surface.Point) {
	from := anchor.Origin.AddScaled(anchor.GeometricNormal, skimHeight*s.Size)
	for i := range s.All {
		c.rays[i] = surface.Segment(from, s.All[i].Origin.AddScaled(s.All[i].GeometricNormal, skimHeight*s.Size))
	}
	kept := s.All[:0]
	for i, hit := range c.cast(len(s.All)) {
		point := &s.All[i]
		if point.Origin == anchor.Origin {
			s.Anchor = len(kept)
		}
		// A point round a bend of the surface itself is out of sight, but not behind a wall.
		if hit.Triangle < 0 || point.Origin == anchor.Origin ||
			point.GeometricNormal.Dot(anchor.GeometricNormal) < 0.99 &&
				c.Face(hit.Triangle).Instance == c.Faces[point.Face].Instance {
			kept = append(kept, *point)
		}
	}
	s.All = kept
}

// InSight reports whether no wall stands between two nearby points of a surface that runs on smoothly.
func InSight(c *surface.Caster, a, b *surface.Point, size float32) bool {
	return c.ClosestOpaqueHit(Sightline(a, b, size)).Triangle < 0
}

// Sightline returns the ray between two nearby points of a surface, lifted over the bend that it makes.
func Sightline(a, b *surface.Point, size float32) bvh.Ray {
	lift := sightHeight*size + 0.5*a.GeometricNormal.Sub(b.GeometricNormal).Len()*a.Origin.Sub(b.Origin).Len()
	return surface.Segment(a.Origin.AddScaled(a.GeometricNormal, lift), b.Origin.AddScaled(b.GeometricNormal, lift))
}
