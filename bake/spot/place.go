package spot

import (
	"math"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// Object is one of a chunk's own lightmapped objects.
type Object struct {
	Instance *surface.Instance
	Renderer int
	Texel    float32 // the size asked for, in metres
}

// Lengths in texels.
const (
	blurReach  = 1.6  // how far a texel's own width and bilinear filtering carry light
	skimHeight = 0.02 // how far above a surface the rays that run along it start
	walkReach  = 12   // how far a point goes in search of a contact line
)

// gap returns the height of the space that a surface needs over it to be seen.
func (o *Object) gap() float32 { return min(o.Texel, 0.15) }

// surfaces picks points on objects, in proportion to their texels.
type surfaces struct {
	objects map[*surface.Instance]*Object
	faces   []int32
	table   sample.Distribution
}

func newSurfaces(world *surface.World, objects []Object) *surfaces {
	s := &surfaces{objects: map[*surface.Instance]*Object{}}
	var texels []float32
	for i := range objects {
		o := &objects[i]
		s.objects[o.Instance] = o
		for _, face := range o.Instance.FaceIndices() {
			t := world.Corners(face)
			s.faces = append(s.faces, face)
			texels = append(texels, t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Len()/(2*o.Texel*o.Texel))
		}
	}
	s.table = sample.NewDistribution(texels)
	return s
}

// site is a point on one side of a face.
type site struct {
	texel.Sample
	*Object
	behind bool
}

// eye returns a place in the clear before the point.
func (at *site) eye() scene.Vec3 { return at.Origin.AddScaled(at.GeometricNormal, at.gap()/2) }

// pick returns the n-th point, and the numbers for further choices about it. Any first few are well spread.
func (s *surfaces) pick(world *surface.World, n int) (site, sample.Random) {
	random := sample.ForTexel(sample.Mix(uint32(n)), 0, 0, 1).Random()
	along, side := sample.ForTexel(1, 0, 0, 1).At(n)
	i, _ := s.table.Sample(along)
	u, v := sample.UniformTriangle(random.Next(), random.Next())
	return s.at(world, s.faces[i], u, v, side < 0.5 && world.Face(s.faces[i]).Material.DoubleSided), random
}

func (s *surfaces) at(world *surface.World, face int32, u, v float32, behind bool) site {
	f, point := world.Face(face), world.PointAt(face, u, v)
	if behind {
		point = point.Behind(&f)
	}
	return site{texel.Sample{Point: point, Face: face, U: u, V: v}, s.objects[f.Instance], behind}
}

// scout answers one worker's questions of what can be seen.
type scout struct {
	*surface.Caster
	random sample.Random

	rays    [surface.Batch]bvh.Ray
	hits    [surface.Batch]bvh.Hit
	weights [surface.Batch]scene.RGB
	around  [pointsAround]texel.Sample
}

const pointsAround = 12

// cast traces the first count rays. The far field, which is no real surface, does not stop them.
func (c *scout) cast(count int) []bvh.Hit {
	clear(c.weights[:count])
	c.Closest(c.rays[:count], c.hits[:count], c.weights[:count], &c.random)
	c.PreferFronts(c.rays[:count], c.hits[:count])
	for i, hit := range c.hits[:count] {
		if hit.Triangle >= 0 && c.Face(hit.Triangle).Instance.Far {
			c.hits[i].Triangle = -1
		}
	}
	return c.hits[:count]
}

func (c *scout) castOne(origin, direction scene.Vec3, far float32) bvh.Hit {
	c.rays[0] = bvh.Ray{Origin: origin, Direction: direction, Far: far}
	return c.cast(1)[0]
}

// heading returns a unit step along a surface, a share of a turn round.
func heading(plane scene.Vec3, turn float32) scene.Vec3 {
	x, y := plane.Basis()
	sin, cos := math.Sincos(2 * math.Pi * float64(turn))
	return x.Scale(float32(cos)).AddScaled(y, float32(sin))
}

// toContact moves a point along its surface to just short of something that stands on it, if it meets any.
func (c *scout) toContact(s *surfaces, from site, margin float32) (site, bool) {
	way := heading(from.GeometricNormal, c.random.Next())
	height := skimHeight*from.Texel + c.random.Next()*from.gap()
	start := from.Origin.AddScaled(from.GeometricNormal, height)
	wall := c.castOne(start, way, walkReach*from.Texel)
	if wall.Triangle < 0 {
		return from, false
	}
	foot := c.castOne(start.AddScaled(way, max(wall.Distance-margin, 0)), from.GeometricNormal.Scale(-1), 2*height)
	if foot.Triangle < 0 {
		return from, false
	}
	f, behind := c.Face(foot.Triangle), c.Backface(&c.rays[0], &foot)
	if s.objects[f.Instance] == nil || behind && !f.Material.DoubleSided {
		return from, false
	}
	return s.at(c.World, foot.Triangle, foot.U, foot.V, behind), true
}

// toEdge moves a point to a contact line, or else to just short of its triangle's edge.
func (c *scout) toEdge(s *surfaces, from site) site {
	const tries = 3
	margin := (0.03 + 0.2*c.random.Next()) * from.Texel
	for range tries {
		if to, found := c.toContact(s, from, margin); found {
			return to
		}
	}
	way := heading(from.GeometricNormal, c.random.Next())
	du, dv := c.barycentricStep(from.Face, way)
	room := walkReach * from.Texel
	for _, edge := range [3][2]float32{{from.U, du}, {from.V, dv}, {1 - from.U - from.V, -du - dv}} {
		if weight, change := edge[0], edge[1]; change < 0 {
			room = min(room, -weight/change)
		}
	}
	room = max(room-margin, 0)
	return s.at(c.World, from.Face, from.U+room*du, from.V+room*dv, from.behind)
}

// barycentricStep returns how a step along a face changes u and v.
func (c *scout) barycentricStep(face int32, step scene.Vec3) (du, dv float32) {
	t := c.Corners(face)
	a, b := t[1].Sub(t[0]), t[2].Sub(t[0])
	normal := a.Cross(b)
	squared := max(normal.Dot(normal), 1e-30)
	return step.Cross(b).Dot(normal) / squared, a.Cross(step).Dot(normal) / squared
}

// view is what a point has before it.
type view struct {
	backs    float32 // the share of it that is the backs of faces, as all of it is inside a solid
	outdoors bool    // whether some of it is sky, as none is inside a solid
	cramped  bool    // whether something is so near that soft light can change within a texel
}

// look reports whether a point is drawn, and has room before it for an eye to look in.
func (c *scout) look(at *site) (v view, open bool) {
	const rays = 32
	f := c.Face(at.Face)
	stopped, _ := f.Material.Opacity(f.Location(at.U, at.V))
	if stopped < 0.5 || !(at.GeometricNormal.Len() > 0.5) {
		return v, false
	}
	if c.castOne(at.Origin, at.GeometricNormal, at.gap()).Triangle >= 0 || c.underTheWorld(at) {
		return v, false
	}
	for i := range rays {
		x, y := sample.ForTexel(2, 0, 0, rays).At(i)
		c.rays[i] = surface.Endless(at.Origin, sample.CosineHemisphere(at.GeometricNormal, x, y))
	}
	free, sky := 0, 0
	for i, hit := range c.cast(rays) {
		if hit.Triangle < 0 || hit.Distance > 2*at.gap() {
			free++
		}
		if hit.Triangle < 0 {
			sky++
		}
		if c.Backface(&c.rays[i], &hit) {
			v.backs += 1.0 / rays
		}
		v.cramped = v.cramped || hit.Triangle >= 0 && hit.Distance < 2*blurReach*at.Texel
	}
	v.outdoors = sky >= rays/16
	return v, free >= rays/5
}

// underTheWorld reports whether a point has nothing below it, and faces down or is under the back of a face. The sky
// may light it, but there is nowhere to see it from.
func (c *scout) underTheWorld(at *site) bool {
	eye := at.eye()
	if c.castOne(eye, scene.Vec3{Y: -1}, surface.MaxDistance).Triangle >= 0 {
		return false
	}
	above := c.castOne(eye, scene.Vec3{Y: 1}, surface.MaxDistance)
	return at.GeometricNormal.Y < -0.7 || c.Backface(&c.rays[0], &above)
}

// surround returns points round a site whose light may fairly blur into its own: those that can be seen, on its side
// of any wall. It reports whether it met a wall or a gap. The points are good until the next call.
func (c *scout) surround(at *site) (points []texel.Sample, contact bool) {
	const count, inner = len(c.around), 4
	f, start := c.Face(at.Face), at.Origin.AddScaled(at.GeometricNormal, skimHeight*at.Texel)
	for i := range count {
		way, reach := heading(at.GeometricNormal, (float32(i)+0.3)/float32(count-inner)), blurReach*at.Texel
		if i < inner {
			way, reach = heading(at.GeometricNormal, (float32(i)+0.4)/inner), 0.4*reach
		}
		c.rays[i] = bvh.Ray{Origin: start, Direction: way, Far: reach}
	}
	all := &c.around
	points = all[:0]
	for i, hit := range c.cast(count) {
		step := c.rays[i].Direction.Scale(c.rays[i].Far)
		if hit.Triangle >= 0 {
			step, contact = c.rays[i].Direction.Scale(0.9*hit.Distance), true
		}
		all[i] = at.Sample
		all[i].Origin = start.Add(step)
		if f.Smooth {
			all[i].Normal = c.normalAfter(at, &f, step)
			all[i].GeometricNormal = all[i].Normal
		}
		c.rays[i] = bvh.Ray{Origin: all[i].Origin, Direction: at.GeometricNormal, Far: at.gap()}
	}
	for i, hit := range c.cast(count) {
		if hit.Triangle < 0 {
			points = append(points, all[i])
		}
	}
	return points, contact || len(points) < count
}

// normalAfter returns the normal that a round shape has after a step along it, if it goes on turning as it does here.
func (c *scout) normalAfter(at *site, f *surface.Face, step scene.Vec3) scene.Vec3 {
	const small = 0.01
	du, dv := c.barycentricStep(at.Face, step.Scale(small))
	turn := f.ShadingNormal(at.U+du, at.V+dv).Sub(f.ShadingNormal(at.U, at.V))
	if turn.Len() == 0 {
		return at.Normal
	}
	if at.behind {
		turn = turn.Scale(-1)
	}
	sin, cos := math.Sincos(float64(turn.Len() / small))
	return at.Normal.Scale(float32(cos)).AddScaled(turn.Unit(), float32(sin))
}
