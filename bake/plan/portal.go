package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// Portal closes a room or a corridor where it runs out of a job's rings. The far field's quads hide the right share of
// the sky from the outdoors, but they seal nothing.
type Portal struct {
	ProxyQuad
	AtMax bool // whether it is on the side of the rings at which x or z is greatest
	Open  surface.Openings
}

const (
	linesPerCell   = 32 // upright lines that look for rooms along a side
	linesPerPortal = 8
	maxStretches   = 8 // of a side: a longer one is searched more coarsely
	portalRays     = surface.PortalSide * surface.PortalSide
	// A place under a roof is indoors if the sky is in at most this many of its outward directions.
	maxOpenings = portalRays / 8
)

// stretchOfSide is a run of cells along one side of some rings. Many jobs share it.
type stretchOfSide struct {
	axis     int // that the side is square to
	atMax    bool
	plane    int
	from, to int
}

// includePortals closes the rooms that run out of the rings, and includes the objects that reach in to shape them.
func (c *jobBuilder) includePortals(rings cells) {
	low, high := [3]int{rings.from.x, 0, rings.from.z}, [3]int{rings.to.x + 1, 0, rings.to.z + 1}
	for _, axis := range [2]int{0, 2} {
		first, length := low[2-axis], high[2-axis]-low[2-axis]
		count := min(length, maxStretches)
		for k := range count {
			from, to := first+length*k/count, first+length*(k+1)/count
			c.Portals = append(c.Portals, c.portalsOf(stretchOfSide{axis, false, low[axis], from, to})...)
			c.Portals = append(c.Portals, c.portalsOf(stretchOfSide{axis, true, high[axis], from, to})...)
		}
	}
	for _, portal := range c.Portals {
		search(c.blocks, func(b *block) bool { return b.bounds.Overlaps(portal.Box) }, func(i int) {
			if o := c.objects[i]; o.Options.CastShadows && o.Bounds.Overlaps(portal.Box) {
				c.include(i, Context)
			}
		})
	}
}

// shadePortals includes what can come between the portals and lights outside them. Light that got into a room by its
// open end would bounce from there to the chunk.
func (c *jobBuilder) shadePortals(lights []scene.Box) {
	for side := range 4 {
		axis, atMax, all := side&2, side&1 == 1, scene.EmptyBox()
		for _, p := range c.Portals {
			if p.AtMax == atMax && p.Size()[axis] == 0 {
				all = all.Union(p.Box)
			}
		}
		inside := func(b scene.Box) bool { return all.Empty() || b.Center()[axis] > all.Min[axis] != atMax }
		c.includeOccluders(all, slices.DeleteFunc(slices.Clone(lights), inside))
	}
}

// room is gaps between a floor and a roof, on neighbouring lines, that are in sight of one another.
type room struct {
	middles []mgl64.Vec3
	heights interval
	line    int // the last
	albedo  scene.RGB
}

func (p *planner) portalsOf(s stretchOfSide) []Portal {
	portals, known := p.portals[s]
	if known {
		return portals
	}
	step := p.Chunks.Size * float64(s.to-s.from) / linesPerCell
	// Walls often stand exactly on the grid, so the lines keep a little within the rings, and off round numbers.
	inward := 1e-3 * p.Chunks.Size
	if s.atMax {
		inward = -inward
	}
	var rooms []*room
	for line := range linesPerCell {
		var foot mgl64.Vec3
		foot[s.axis] = float64(s.plane)*p.Chunks.Size + inward
		foot[2-s.axis] = float64(s.from)*p.Chunks.Size + (float64(line)+0.487)*step
		for _, gap := range p.gapsAt(foot, step/2) {
			joins := func(r *room) bool {
				return r.line == line-1 && len(r.middles) < linesPerPortal &&
					max(math.Abs(r.heights.from-gap.heights.from), math.Abs(r.heights.to-gap.heights.to)) < step &&
					!p.occluders.block(segment(r.middles[len(r.middles)-1], gap.middles[0]))
			}
			if i := slices.IndexFunc(rooms, joins); i >= 0 {
				r := rooms[i]
				r.middles, r.line = append(r.middles, gap.middles[0]), line
				r.heights = interval{min(r.heights.from, gap.heights.from), max(r.heights.to, gap.heights.to)}
			} else {
				gap.line = line
				rooms = append(rooms, gap)
			}
		}
	}
	for _, r := range rooms {
		open := p.openings(s, r)
		if bits.OnesCount64(uint64(open)) > maxOpenings {
			continue
		}
		// It reaches past the next line, and up to a ridge that lies between two.
		box := scene.Box{Min: r.middles[0], Max: r.middles[len(r.middles)-1]}.Grow(1.5 * step)
		box.Min[1], box.Max[1] = r.heights.from-step, r.heights.to+step
		box.Min[s.axis] = r.middles[0][s.axis]
		if open != 0 {
			box.Min[s.axis] += inward // a ray meets only one of two portals in a plane, and must meet a sealed one
		}
		box.Max[s.axis] = box.Min[s.axis]
		portals = append(portals, Portal{ProxyQuad{box, scene.RGBA{RGB: r.albedo, A: 1}}, s.atMax, open})
	}
	p.portals[s] = portals
	return portals
}

// gapsAt returns the gaps between hulls on the upright line through a point, if they are of some height.
func (p *planner) gapsAt(foot mgl64.Vec3, minHeight float64) (gaps []*room) {
	type solid struct {
		interval
		albedo scene.RGB
	}
	var solids []solid
	foot[1] = -2 * farthest
	line := ray{foot, mgl64.Vec3{0, 1, 0}, 4 * farthest}
	p.occluders.near(line, func(object int32) bool {
		albedo := p.occluders.objects[object].shape.Albedo
		return p.occluders.anyHull(object, line, func(inside interval) bool {
			solids = append(solids, solid{interval{foot[1] + inside.from, foot[1] + inside.to}, albedo})
			return false
		})
	})
	slices.SortFunc(solids, func(a, b solid) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), cmp.Compare(a.albedo.R, b.albedo.R),
			cmp.Compare(a.albedo.G, b.albedo.G), cmp.Compare(a.albedo.B, b.albedo.B))
	})
	for i, floor := 1, 0; i < len(solids); i++ {
		if bottom, top := solids[floor].to, solids[i].from; top-bottom > minHeight {
			mean := solids[floor].albedo.Add(solids[i].albedo).Scale(0.5)
			gaps = append(gaps, &room{
				middles: []mgl64.Vec3{{foot[0], (bottom + top) / 2, foot[2]}},
				heights: interval{math.Round(bottom/minHeight) * minHeight, math.Round(top/minHeight) * minHeight},
				albedo:  scene.RGB{R: roundAlbedo(mean.R), G: roundAlbedo(mean.G), B: roundAlbedo(mean.B)},
			})
		}
		if solids[i].to > solids[floor].to {
			floor = i
		}
	}
	return gaps
}

// openings sends a ray out of a room in each of a portal's directions. It stops once the room is known to be outdoors.
func (p *planner) openings(s stretchOfSide, r *room) (open surface.Openings) {
	jitter := sample.ForTexel(uint32(s.plane), r.line, s.from&0xffff, 1).Random()
	// The upward rays come first, since they are the likeliest to escape.
	for i := portalRays - 1; i >= 0 && bits.OnesCount64(uint64(open)) <= maxOpenings; i-- {
		var d mgl64.Vec3
		d[2-s.axis] = 2*(float64(i%surface.PortalSide)+float64(jitter.Next()))/surface.PortalSide - 1
		d[1] = 2*(float64(i/surface.PortalSide)+float64(jitter.Next()))/surface.PortalSide - 1
		d[s.axis] = -math.Sqrt(max(1-d.LenSqr(), 0.01))
		if s.atMax {
			d[s.axis] = -d[s.axis]
		}
		if !p.occluders.block(ray{r.middles[i*5%len(r.middles)], d, 4 * farthest}) {
			open |= 1 << i
		}
	}
	return open
}

// PortalMesh returns the portals as one mesh around origin, facing into the rings, with the openings of each.
func PortalMesh(portals []Portal, origin mgl64.Vec3) (*scene.Mesh, []surface.Openings) {
	quads, openings := make([]ProxyQuad, len(portals)), make([]surface.Openings, len(portals))
	for i, p := range portals {
		quads[i], openings[i] = p.ProxyQuad, p.Open
	}
	mesh := QuadMesh(quads, origin)
	for i, t := range mesh.Triangles {
		if portals[i/2].AtMax {
			mesh.Triangles[i] = [3]uint32{t[0], t[2], t[1]}
		}
	}
	for i, n := range mesh.Normals {
		if portals[i/4].AtMax {
			mesh.Normals[i] = n.Scale(-1)
		}
	}
	return mesh, openings
}
