package atlas

import (
	"cmp"
	"context"
	"math"
	"slices"

	"kiln/internal/base/pool"
)

const (
	steepest    = 0.45 // cos 63°: how far a facet may turn from the plane that it is projected onto
	gentleSlope = 0.8  // cos 37°: a region no steeper than this anywhere is simply projected
	heightField = 0.8  // the flatness from which projecting a region is worth a try
	afterDetail = 0.77 // cos 40°: how far a wide facet may turn from the surface before a narrow one
	// lag is the distance in texels over which a chart's plane catches up with the surface. Smaller
	// details are projected rather than unfolded, and a chart cannot turn a tighter corner.
	lag = 1.25
)

// grower cuts a surface into charts, one at a time. A chart spreads from a seed, facet by facet,
// nearest first. Each facet is projected onto a plane that has been carried along the surface from
// the seed, which unrolls whatever can be unrolled, or onto one fixed plane for a height field.
type grower struct {
	*surface
	*parts
	ctx     context.Context
	longest float64    // the most texels that a chart may span by taking in more facets
	taken   []bool     // by triangle: in a finished chart
	uv      []triangle // by triangle
	plan    []plan     // by region

	// The chart being grown.
	stamp      int32   // differs for every attempt at a chart
	member     []int32 // by triangle: the stamp of the last chart that it joined
	members    []int32
	seed       *facet
	fixed      *frame // the plane of a height field, or nil
	bounds     box
	seedSize   vec2
	frames     []frame
	frameOf    []int32 // by triangle
	misfits    []misfit
	refusals   []tally       // by facet
	placed     []chartVertex // the places of its vertices
	lastPlaced []int32       // by vertex, or none
	placedOf   []int32       // by corner
	joined     []bool        // by edge: it lies against its twin in the plane too
	waiting    edgeHeap      // edges through which to enter a neighbour
	front      *front
	border     []segment

	// The facet being tried.
	visit   int32
	visited []int32 // by triangle
	steps   []step
}

// plan is how a region's charts are flattened.
type plan uint8

const (
	undecided plan = iota
	unroll
	project
)

// tally is a count that holds for one stamp.
type tally struct{ stamp, count int32 }

// cutCharts returns the charts of a surface and its triangles' coordinates in them. No chart leaves its shell, so each
// shell is cut by itself.
func cutCharts(t *pool.Task, s *surface, maxSize int) ([]chart, []triangle, *parts) {
	s.connect(t)
	var p *parts
	var seeds []int32
	var common grower
	t.Do(func(t *pool.Task) {
		if p = newParts(t, s); t.Err() == nil {
			seeds = p.seeds()
		}
	}, func(*pool.Task) { common = newGrower(s, maxSize) })
	if t.Err() != nil {
		return nil, nil, nil
	}
	common.parts, common.plan, common.refusals = p, make([]plan, len(p.regions)), make([]tally, len(p.facets))
	byShell := make([][]int32, len(p.closures))
	for _, seed := range seeds {
		byShell[p.shellOf[seed]] = append(byShell[p.shellOf[seed]], seed)
	}
	growers, grown := make([]*grower, t.Workers()), make([]*chart, len(s.area)) // by seed
	t.ForSized(len(byShell), 1024, func(i int) int { return len(byShell[i]) }, func(t *pool.Task, shell int) {
		if growers[t.Worker()] == nil {
			growers[t.Worker()] = common.fork(t.Context())
		}
		g := growers[t.Worker()]
		for _, seed := range byShell[shell] {
			if !g.taken[seed] && g.ctx.Err() == nil {
				grown[seed] = g.cutChart(seed)
			}
		}
	})
	charts := make([]chart, 0, len(p.regions))
	for _, seed := range seeds {
		if grown[seed] != nil {
			charts = append(charts, *grown[seed])
		}
	}
	return charts, common.uv, p
}

func newGrower(s *surface, maxSize int) grower {
	n := len(s.area)
	return grower{
		surface: s, front: newFront(s),
		// Very long charts would make rectangles that leave pages half empty.
		longest: min(float64(maxSize-1), max(128, mul(2, math.Sqrt(s.total)))),
		taken:   make([]bool, n), uv: make([]triangle, n), member: make([]int32, n), frameOf: make([]int32, n),
		visited: make([]int32, n), placedOf: make([]int32, 3*n), joined: make([]bool, 3*n),
	}
}

// fork returns a grower for other shells. The two share what is kept by triangle, facet or region.
func (g *grower) fork(ctx context.Context) *grower {
	other := *g
	other.ctx, other.lastPlaced, other.front = ctx, filled[int32](len(g.points), none), new(*g.front)
	other.front.heads = slices.Clone(g.front.heads)
	return &other
}

// cutChart takes the chart that grows from a seed out of the surface.
func (g *grower) cutChart(seed int32) *chart {
	g.growBest(seed)
	g.trimFringe()
	g.keepClear()
	for _, m := range g.members {
		g.taken[m] = true
	}
	c := &chart{triangles: slices.Clip(slices.Clone(g.members))}
	g.border = g.outline(g.border[:0])
	c.fit(g.surface, g.uv, g.border)
	return c
}

// growBest grows a chart from triangle t in the way that suits its region. For a rough height
// field, the first chart is grown both ways to see which reaches further.
func (g *grower) growBest(t int32) {
	r, plan := g.regionOf(t), &g.plan[g.facet(t).region]
	switch {
	case r.narrow || r.flatness < heightField || g.normal[t].dot(r.normal) < steepest:
		g.grow(t, unroll)
	case r.steepest >= gentleSlope:
		g.grow(t, project)
	case *plan != undecided:
		g.grow(t, *plan)
	default:
		*plan = unroll
		unrolled := g.grow(t, unroll)
		if unrolled > mul(r.area, 0.9999) {
			return
		}
		if g.grow(t, project) >= unrolled {
			*plan = project
			return
		}
		g.grow(t, unroll)
	}
}

// grow makes a chart from triangle t, and returns how much of t's region it covers.
func (g *grower) grow(t int32, how plan) (area float64) {
	g.stamp++
	g.dropPlaced(0)
	g.front.clear()
	g.misfits = g.misfits[:0]
	g.members, g.frames, g.bounds = g.members[:0], g.frames[:0], emptyBox()
	g.seed, g.fixed = g.facet(t), nil
	if how == project {
		plane := frameFacing(g.regionOf(t).normal)
		g.fixed = &plane
	}
	carried := frameFacing(g.seed.normal)
	g.gather(t)
	g.layFlat(cmp.Or(g.fixed, &carried), g.at(3*t), vec2{})
	g.commit(&carried)
	g.invite(g.members, g.uv[t].centre(), 0)
	g.seedSize = g.bounds.size()
	for len(g.waiting) > 0 && g.ctx.Err() == nil {
		if distance, edge := g.waiting.pop(); g.free(edge / 3) {
			g.enter(edge, float64(distance))
		}
	}
	for _, m := range g.members {
		if g.facet(m).region == g.seed.region {
			area += g.area[m]
		}
	}
	return area
}

func (g *grower) free(t int32) bool { return !g.taken[t] && g.member[t] != g.stamp }

// enter adds the facet behind an edge whose twin is in the chart, if it fits.
func (g *grower) enter(edge int32, distance float64) {
	t, from := edge/3, g.twin[edge]/3
	f, before := g.facet(t), &g.frames[g.frameOf[from]]
	if !g.mayTurn(f, g.facet(from), before) {
		return
	}
	refused := &g.refusals[g.facetOf[t]]
	if refused.stamp != g.stamp {
		*refused = tally{stamp: g.stamp}
	}
	refused.count++
	if refused.count > 4 {
		return
	}
	g.gather(t)
	if g.meetsCrease() {
		return
	}
	carried, placed, members := g.follow(f, before), len(g.placed), len(g.members)
	plane := cmp.Or(g.fixed, &carried)
	g.layAgainst(plane, edge)
	if !g.fits(plane, len(g.placed) == placed) || !g.commit(&carried) {
		g.misfits = append(g.misfits, misfit{t, members})
		g.dropPlaced(placed)
	}
	g.invite(g.members[members:], g.middle(edge), distance)
}

// commit adds those of the laid triangles that overlap nothing, and reports whether there were any.
func (g *grower) commit(plane *frame) bool {
	before := len(g.members)
	for i, st := range g.steps {
		t := st.triangle
		if i > 0 && g.member[st.parent] != g.stamp || g.front.overlaps(&g.uv[t], g.uv) {
			continue
		}
		g.member[t], g.frameOf[t] = g.stamp, int32(len(g.frames))
		g.members = append(g.members, t)
		g.front.add(t, &g.uv[t])
		for e := 3 * t; e < 3*t+3; e++ {
			g.bounds = g.bounds.with(g.uv[t][e%3])
			g.join(e)
		}
	}
	if len(g.members) == before {
		return false
	}
	g.frames = append(g.frames, *plane)
	return true
}

// invite queues the neighbours of new members, which were reached at a point and a distance from
// the seed. Distance along the way gives a spiral ramp square ends; for an unrolled chart, distance
// in a straight line keeps it round.
func (g *grower) invite(members []int32, reached vec2, distance float64) {
	if g.fixed == nil {
		reached, distance = g.uv[g.members[0]].centre(), 0
	}
	for _, t := range members {
		for e := 3 * t; e < 3*t+3; e++ {
			if twin := g.twin[e]; twin != none && g.free(twin/3) && g.mayCross(e) {
				g.waiting.push(float32(distance+g.middle(e).sub(reached).length()), twin)
			}
		}
	}
}

func (g *grower) middle(edge int32) vec2 {
	return g.uv[edge/3][edge%3].add(g.uv[edge/3][next(edge)%3]).scale(0.5)
}

// join notes whether an edge of a new member closes against its twin.
func (g *grower) join(e int32) {
	twin := g.twin[e]
	g.joined[e] = twin != none && g.member[twin/3] == g.stamp &&
		g.placedOf[e] == g.placedOf[next(twin)] && g.placedOf[next(e)] == g.placedOf[twin]
	if g.joined[e] {
		g.joined[twin] = true
		g.front.closeEdge(e / 3)
		g.front.closeEdge(twin / 3)
	}
}

// segment is an edge of a chart's outline.
type segment struct {
	edge     int32
	from, to vec2
}

// outline appends the chart's border, in the order in which its triangles joined.
func (g *grower) outline(to []segment) []segment {
	for _, t := range g.members {
		for e := 3 * t; e < 3*t+3; e++ {
			if !g.joined[e] || g.member[g.twin[e]/3] != g.stamp {
				to = append(to, segment{e, g.uv[t][e%3], g.uv[t][next(e)%3]})
			}
		}
	}
	return to
}
