package vertex

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/scene"
)

// The light of a site is taken at up to this many of its corners, and at two points in each.
const maxCorners = texel.MaxSamples / 2

// worker is one thread's state.
type worker struct {
	*trace.Tracer
	side   []scene.RGB
	wedges [maxCorners]wedge
	points [3][texel.MaxSamples]texel.Sample
	rays   [surface.Batch]bvh.Ray
	hits   [surface.Batch]bvh.Hit
}

// wedge is a triangle as one of its corners sees it. Places on it are barycentric.
type wedge struct {
	surface.Facet
	start    scene.Vec2    // the corner, or where the triangle comes out of the ground
	ends     [2]scene.Vec2 // the other corners
	twoSided bool
}

var barycentric = [3]scene.Vec2{{}, {X: 1}, {Y: 1}}

func (g *wedge) at(place scene.Vec2) surface.Point { return g.At(place.X, place.Y) }

func between(a, b scene.Vec2, share float32) scene.Vec2 { return a.Add(b.Sub(a).Scale(share)) }

// across returns a place on the far edge.
func (g *wedge) across(share float32) scene.Vec2 { return between(g.ends[0], g.ends[1], share) }

// inward returns a place a little way from the start towards another.
func (g *wedge) inward(towards scene.Vec2, texelSize float32) scene.Vec2 {
	const maxShare, reach = 0.1, 0.25 // of the way, and of a texel
	length := g.at(towards).Origin.Sub(g.at(g.start).Origin).Len()
	return between(g.start, towards, min(maxShare, reach*texelSize/max(length, 1e-20)))
}

// place returns the points that stand for a site, on the fronts of its triangles and on their backs.
func (w *worker) place(o *Object, s *site) [2][]texel.Sample {
	fronts, backs, hidden := w.points[0][:0], w.points[1][:0], w.points[2][:0]
	wedges := w.surfacing(o, w.wedgesOf(o, s))
	for i := range wedges {
		g := &wedges[i]
		middle := g.at(g.inward(g.across(0.5), o.TexelSize))
		behind := g.Behind(middle)
		frontSeen := !w.InGap(&middle, 0) && w.Enclosure(&middle, o.TexelSize) != texel.Enclosed
		backSeen := g.twoSided && !w.InGap(&behind, 0) && !w.inShell(o, &behind)
		for _, share := range [2]float32{0.25, 0.75} {
			p := g.at(g.inward(g.across(share), o.TexelSize))
			if frontSeen {
				fronts = append(fronts, texel.Sample{Point: p, Face: trace.NoFace})
			} else {
				hidden = append(hidden, texel.Sample{Point: p, Face: trace.NoFace})
			}
			if backSeen {
				backs = append(backs, texel.Sample{Point: g.Behind(p), Face: trace.NoFace})
			}
		}
	}
	if len(fronts)+len(backs) == 0 {
		fronts = hidden
	}
	return [2][]texel.Sample{fronts, backs}
}

// wedgesOf returns those of a site's triangles that have an area, spread evenly among them if there are many.
func (w *worker) wedgesOf(o *Object, s *site) []wedge {
	wedges, count := w.wedges[:0], min(len(s.corners), maxCorners)
	for i := range count {
		c := s.corners[i*len(s.corners)/count]
		g := wedge{
			Facet: o.Pose.Facet(o.Mesh.Mesh, c.triangle), twoSided: o.Materials[c.part].DoubleSided,
			start: barycentric[c.index], ends: [2]scene.Vec2{barycentric[(c.index+1)%3], barycentric[(c.index+2)%3]},
		}
		if g.AB.Cross(g.AC).Len() > 0 {
			wedges = append(wedges, g)
		}
	}
	return wedges
}

// surfacing deals with a site that is under the ground or in a wall, as the foot of a plant is. It keeps the wedges
// that come out, and starts each where it does. Or else the dark down there would be drawn up the whole triangle.
func (w *worker) surfacing(o *Object, wedges []wedge) []wedge {
	const ways = 3
	var starts, ends [maxCorners * ways]scene.Vec2
	for i := range ways * len(wedges) {
		// The rays keep clear of the edges, which may lie in the ground's own plane.
		g := &wedges[i/ways]
		ends[i] = g.across(0.02 + 0.48*float32(i%ways))
		starts[i] = between(g.start, ends[i], 1e-3)
		w.rays[i] = surface.Segment(g.at(starts[i]).Origin, g.at(ends[i]).Origin)
	}
	count := ways * len(wedges)
	w.ClosestOpaque(w.rays[:count], w.hits[:count])
	out := 0
	for i, g := range wedges {
		nearest := float32(surface.MaxDistance)
		for k := ways * i; k < ways*(i+1); k++ {
			hit, ray := &w.hits[k], &w.rays[k]
			// The distance along a segment is a share of its length.
			if far := hit.Distance * ray.Direction.Len(); w.leavesSolid(o, ray, hit) && far < nearest {
				nearest = far
				g.start, g.ends = between(starts[k], ends[k], hit.Distance), [2]scene.Vec2{ends[k], ends[k]}
			}
		}
		if nearest < surface.MaxDistance {
			wedges[out], out = g, out+1
		}
	}
	if out == 0 {
		return wedges
	}
	return wedges[:out]
}

// leavesSolid reports whether a ray has hit the inside of something. Cut-out leaves, and a plant's own, have none.
func (w *worker) leavesSolid(o *Object, ray *bvh.Ray, hit *bvh.Hit) bool {
	if !w.Inside(ray, hit) {
		return false
	}
	f := w.Face(hit.Triangle)
	return !f.Material.DoubleSided || f.Material.Opaque() && !o.isCopy(f.Instance)
}

// isCopy reports whether an instance has the object's mesh.
func (o *Object) isCopy(in *surface.Instance) bool { return in.Mesh == o.Mesh.Mesh }

// inShell reports whether the back of a face looks into its own mesh, or into another solid. Exporters mark rocks
// double-sided as well as leaves, and a rock may be open below. Among leaves, as many fronts as backs are in sight.
func (w *worker) inShell(o *Object, p *surface.Point) bool {
	const rays = 16
	sequence := sample.ForTexel(0, 0, 0, rays)
	for i := range rays {
		u, v := sequence.At(i)
		w.rays[i] = surface.Endless(p.Origin, sample.CosineHemisphere(p.GeometricNormal, u, v))
	}
	w.ClosestOpaque(w.rays[:rays], w.hits[:rays])
	var backs, ownFronts, misses int
	for i, hit := range w.hits[:rays] {
		switch {
		case hit.Triangle < 0:
			misses++
		case w.Backface(&w.rays[i], &hit):
			backs++
		case o.isCopy(w.Face(hit.Triangle).Instance):
			ownFronts++
		}
	}
	return misses <= 1 && backs >= max(rays/8, 3*ownFronts)
}
