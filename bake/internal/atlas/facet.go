package atlas

import (
	"math"

	"kiln/internal/base/pool"
	"kiln/internal/base/radix"
	"kiln/internal/base/unionfind"
)

const (
	coplanar    = 0.99995 // cos 0.6°
	narrowWidth = 1.0     // texels; a detail narrower than this may join its neighbour across a crease
)

// patch is the size and facing of a set of triangles.
type patch struct {
	normal          vec3 // the mean, weighted by area
	area, perimeter float64
}

// width returns the short side of the rectangle with the patch's area and perimeter, or of the
// square with its area if it is rounder than that.
func (p *patch) width() float64 {
	quarter := mul(p.perimeter, 0.25)
	if spare := mul(quarter, quarter) - p.area; spare > 0 {
		return p.area / (quarter + math.Sqrt(spare))
	}
	return math.Sqrt(p.area)
}

// facet is a flat piece of surface. It joins a chart whole or not at all.
type facet struct {
	patch
	longest   vec3 // the longest edge of its outline
	first     int32
	triangles int32
	region    int32
}

// region is a piece of surface bounded by creases.
type region struct {
	patch
	narrow   bool
	flatness float64 // its area seen along its normal, over its area
	steepest float64 // the least cosine between its normal and a facet's
}

// parts is a surface cut into facets, and those gathered into regions.
type parts struct {
	facetOf []int32 // by triangle
	facets  []facet
	regions []region

	shellOf  []int32   // by triangle
	closures []Closure // by shell
}

func newParts(task *pool.Task, s *surface) *parts {
	p := &parts{facetOf: filled[int32](len(s.area), none)}
	task.Do(func(task *pool.Task) {
		members, starts := make([]int32, 0, len(s.area)), []int{0} // the triangles of each facet in turn
		for t := range s.triangles() {
			if s.area[t] > 0 && p.facetOf[t] == none {
				members = p.floodFacet(s, members, t, int32(len(starts)-1))
				starts = append(starts, len(members))
			}
		}
		p.facets = make([]facet, len(starts)-1)
		task.For(len(p.facets), 2048, func(_ *pool.Task, from, to int) {
			for i := from; i < to; i++ {
				p.measureFacet(s, members[starts[i]:starts[i+1]])
			}
		})
		if task.Err() == nil {
			p.gatherRegions(s)
		}
	}, func(*pool.Task) { p.shellOf, p.closures = s.shells() })
	return p
}

// floodFacet makes a facet of a triangle and all that lie flat with it, and appends them.
func (p *parts) floodFacet(s *surface, members []int32, first, id int32) []int32 {
	normal, origin := s.normal[first], s.at(3*first)
	inPlane := func(edge int32) bool {
		// A sliver's normal is mostly rounding error, so its height over the plane counts too.
		cosine := s.normal[edge/3].dot(normal)
		return cosine > coplanar || cosine > 0.9 && math.Abs(s.at(previous(edge)).sub(origin).dot(normal)) < s.epsilon
	}
	p.facetOf[first], members = id, append(members, first)
	for i := len(members) - 1; i < len(members); i++ {
		for e := 3 * members[i]; e < 3*members[i]+3; e++ {
			for _, other := range s.smoothNeighbours(e) {
				if other != none && p.facetOf[other/3] == none && inPlane(other) {
					p.facetOf[other/3], members = id, append(members, other/3)
				}
			}
		}
	}
	return members
}

func (p *parts) measureFacet(s *surface, members []int32) {
	id := p.facetOf[members[0]]
	f := facet{first: members[0], triangles: int32(len(members))}
	inner := func(other int32) bool { return other != none && p.facetOf[other/3] == id }
	for _, t := range members {
		f.area += s.area[t]
		f.normal = f.normal.add(s.normal[t].scale(s.area[t]))
		for e := 3 * t; e < 3*t+3; e++ {
			if beside := s.smoothNeighbours(e); !inner(beside[0]) && !inner(beside[1]) {
				f.addOutline(s.along(e))
			}
		}
	}
	f.normal = f.normal.unit()
	p.facets[id] = f
}

func (f *facet) addOutline(edge vec3) {
	f.perimeter += edge.length()
	if edge.dot(edge) > f.longest.dot(f.longest) {
		f.longest = edge
	}
}

func (p *parts) gatherRegions(s *surface) {
	joined := unionfind.New(len(p.facets))
	for e, twin := range s.twin {
		if twin > int32(e) && !s.hard[e] {
			joined.Join(p.facetOf[e/3], p.facetOf[twin/3])
		}
	}
	regionOf, count := joined.Number()
	p.regions = filled(count, region{steepest: 1})
	for i := range p.facets {
		f := &p.facets[i]
		f.region = regionOf[i]
		r := &p.regions[f.region]
		r.area += f.area
		r.normal = r.normal.add(f.normal.scale(f.area))
	}
	for e := range int32(len(s.twin)) {
		if s.area[e/3] > 0 && s.smoothNeighbours(e) == [2]int32{none, none} {
			p.regionOf(e / 3).perimeter += s.along(e).length()
		}
	}
	for i := range p.regions {
		r := &p.regions[i]
		r.narrow, r.flatness, r.normal = r.width() < narrowWidth, r.normal.length()/r.area, r.normal.unit()
	}
	for i := range p.facets {
		r := &p.regions[p.facets[i].region]
		r.steepest = min(r.steepest, r.normal.dot(p.facets[i].normal))
	}
}

func (p *parts) facet(t int32) *facet { return &p.facets[p.facetOf[t]] }

func (p *parts) regionOf(t int32) *region { return &p.regions[p.facet(t).region] }

// seeds returns the triangles in the order in which they start charts: those of wide regions before
// those of narrow ones, and the largest facets first.
func (p *parts) seeds() []int32 {
	order := make([]uint64, len(p.facets)) // a rank, then the facet
	for i := range p.facets {
		f := &p.facets[i]
		// Ranks are coarse, so that rounding error seldom reorders equal facets.
		rank := math.MaxInt32 - math.Float32bits(float32(f.area))
		if p.regions[f.region].narrow {
			rank = math.MaxInt32 + math.Float32bits(float32(1/f.area))
		}
		order[i] = uint64(rank)<<32 | uint64(i)
	}
	radix.Sort(order)
	start, count := make([]int32, len(order)), int32(0)
	for _, key := range order {
		start[int32(key)] = count
		count += p.facets[int32(key)].triangles
	}
	seeds := make([]int32, count)
	for t, f := range p.facetOf {
		if f != none {
			seeds[start[f]] = int32(t)
			start[f]++
		}
	}
	return seeds
}
