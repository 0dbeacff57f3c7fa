package plan

import (
	"maps"
	"math"
	"slices"

	"kiln/scene"
)

// A large object is left out once it is this many times its own size away.
const proxyReach = 32

// jobBuilder is the choice of who takes part in one job.
type jobBuilder struct {
	*planner
	*Job
	roles   map[int]Role
	lit     map[*namedLight]bool // the lights that take part
	sampled []scene.Box          // the chunk's own bounds and its probes, with the guard band
}

func (p *planner) job(plan *probing, own []int, untraced []Duplicate) *Job {
	job := &Job{
		ID: plan.id, Settings: *p.Bake, Sky: p.sky, Skies: p.skies, Groups: p.groups, Bounds: plan.bounds,
		Probes: plan.ProbePlan, Duplicates: untraced,
	}
	c := &jobBuilder{planner: p, Job: job, roles: map[int]Role{}, lit: map[*namedLight]bool{}}
	for _, i := range own {
		c.roles[i] = Own
	}
	for axis, v := range c.Bounds.Center() {
		c.Origin[axis] = math.Round(v)
	}
	c.sampled = plan.lit(c.Bounds, max(p.Chunks.GuardBand, touching), p.Chunks.Size)

	footprint := c.footprint()
	rings := footprint.grow(p.Chunks.ContextRings)
	c.Rings = rings.column(p.Chunks.Size, c.Bounds.Min[1], c.Bounds.Max[1])
	c.includeNeighbours(own, plan.sharers)
	c.includeRings(rings)
	// With no ring, a portal would stand among the chunk's own objects.
	if p.Chunks.FarField && p.Chunks.ContextRings > 0 && len(c.roles) < len(p.objects) {
		c.includePortals(rings)
	}
	column := rings.column(c.Chunks.Size, -2*farthest, 2*farthest)
	for _, space := range c.sampled {
		column = column.Union(space)
	}
	distant := c.newClustering(column)
	c.includeLights(distant)
	var proxies []*Object
	if p.Chunks.FarField {
		distant.includeDistant()
		c.Quads, proxies = farQuads(nil, p.blocks, footprint, rings), c.proxies()
	}
	var lights []scene.Hash
	for i := range c.lights {
		if l := &c.lights[i]; c.lit[l] {
			c.Lights, lights = append(c.Lights, l.Light), append(lights, l.key)
		}
	}
	c.list(proxies)
	c.Cameras = camerasInRooms(c.Own(), p.cameras)
	c.rehash(p.settings, lights)
	return c.Job
}

func (c *jobBuilder) include(object int, role Role) { c.roles[object] = max(c.roles[object], role) }

// footprint returns the cells that the chunk's own objects cover, not counting what just pokes out.
func (c *jobBuilder) footprint() cells {
	middle, slack := c.Bounds.Center(), c.Chunks.Size/4
	low, high := c.Bounds.Min, c.Bounds.Max
	for axis := range middle {
		low[axis], high[axis] = min(low[axis]+slack, middle[axis]), max(high[axis]-slack, middle[axis])
	}
	return cells{cellOf(low, c.Chunks.Size), cellOf(high, c.Chunks.Size)}
}

// includeNeighbours finds the other chunks' objects that reach into the guard band.
func (c *jobBuilder) includeNeighbours(own []int, sharers []string) {
	neighbours := map[string]bool{}
	for _, id := range sharers {
		neighbours[id] = true
	}
	var lightmapped []*Object
	for _, k := range own {
		if c.objects[k].Lightmapped() {
			lightmapped = append(lightmapped, c.objects[k])
		}
	}
	index := NewIndex(lightmapped)
	within := func(o *Object, gap float64) bool {
		return index.Any(o.Bounds.Grow(gap), func(k int) bool {
			return o.Bounds.Distance(lightmapped[k].Bounds) <= gap
		})
	}
	search(c.blocks, func(b *block) bool { return slices.ContainsFunc(c.sampled, b.bounds.Overlaps) }, func(i int) {
		o := c.objects[i]
		if c.roles[i] == Own || !slices.ContainsFunc(c.sampled, o.Bounds.Overlaps) {
			return
		}
		c.include(i, Context)
		if !o.Lightmapped() || !within(o, max(c.Chunks.GuardBand, touching)) {
			return
		}
		c.include(i, Guard)
		if within(o, touching) {
			neighbours[c.owners[i]] = true
		}
	})
	c.Neighbours = slices.Sorted(maps.Keys(neighbours))
}

func (c *jobBuilder) includeRings(rings cells) {
	search(c.blocks, func(b *block) bool { return b.gap(rings) < 0 }, func(i int) { c.include(i, Context) })
	column := rings.column(c.Chunks.Size, -farthest, farthest)
	for _, i := range c.large {
		if c.objects[i].Bounds.Overlaps(column) {
			c.include(i, Context)
		}
	}
}

// includeLights chooses the lights and emitters, and whatever can come between one of them and the chunk.
func (c *jobBuilder) includeLights(distant *clustering) {
	column, lux := distant.column, map[string]float64{}
	var reaching []*namedLight
	for i := range c.lights {
		switch l := &c.lights[i]; {
		case l.Type == scene.Directional:
			c.lit[l] = true
		case l.place().Overlaps(column): // one that does not reach the chunk still lights it by way of the rings
			c.lit[l] = true
			lux[groupName(l.Group)] += distant.luxNear(l.candela(), l.Position)
		case slices.ContainsFunc(c.sampled, l.reaches):
			reaching = append(reaching, l)
		}
	}
	var beyond []scene.Box // the lamps that are outside the column
	for _, l := range reaching {
		if !distant.walledOff(l, lux[groupName(l.Group)]) {
			c.lit[l], beyond = true, append(beyond, l.place())
		}
	}
	for _, space := range c.sampled {
		c.includeOccluders(space, c.sources(space))
	}
	// An emitter that has come in as an occluder shines too.
	var emitters []scene.Box
	for _, i := range c.emissive {
		if bounds := c.objects[i].Bounds; c.roles[i] != 0 && !bounds.Overlaps(column) {
			emitters = append(emitters, bounds)
		}
	}
	c.includeOccluders(c.sampled[0], emitters)
	c.shadePortals(slices.Concat(beyond, emitters))
}

func (l *namedLight) place() scene.Box {
	return scene.Box{Min: l.Position, Max: l.Position}.Grow(float64(l.Radius + l.Size.Len()/2))
}

func (l *namedLight) reaches(space scene.Box) bool {
	return l.Type == scene.Directional || l.reach == 0 || l.place().Distance(space) < float64(l.reach)
}

// sources returns where the light comes from that reaches a space, and includes the objects that light it.
func (c *jobBuilder) sources(space scene.Box) (sources []scene.Box) {
	for i := range c.lights {
		if l := &c.lights[i]; l.Type == scene.Directional {
			sources = append(sources, sun(space, l.Direction.Scale(-1), l.Radius))
		} else if c.lit[l] && (l.Range == 0 || l.reaches(space)) {
			sources = append(sources, l.place())
		}
	}
	for _, towards := range c.skySuns() {
		sources = append(sources, sun(space, towards, 0.02))
	}
	for _, i := range c.emissive {
		o := c.objects[i]
		if gap := o.Bounds.Distance(space); c.roles[i] == 0 && gap*gap*c.Chunks.LightCutoff < o.intensity {
			c.include(i, Context)
			sources = append(sources, o.Bounds)
		}
	}
	return sources
}

func (c *jobBuilder) includeOccluders(space scene.Box, sources []scene.Box) {
	if len(sources) == 0 {
		return
	}
	shades := func(box scene.Box) bool {
		return slices.ContainsFunc(sources, func(source scene.Box) bool { return between(&space, &source, &box) })
	}
	search(c.blocks, func(b *block) bool { return shades(b.bounds) }, func(i int) {
		if o := c.objects[i]; c.roles[i] == 0 && o.Options.CastShadows && shades(o.Bounds) {
			c.include(i, Context)
		}
	})
}

// sun returns a box beyond the world that fills the sky of a space as a distant light does.
func sun(space scene.Box, towards scene.Vec3, halfAngle float32) scene.Box {
	const distance = 4 * farthest
	step := towards.Wide().Mul(distance)
	moved := scene.Box{Min: space.Min.Add(step), Max: space.Max.Add(step)}
	return moved.Grow(distance * math.Tan(min(float64(halfAngle), 1.5)))
}

// between reports whether box meets any straight line from a point of one box to a point of another.
// A share t of the way along, those lines fill the box that is that share between the two.
func between(from, to, box *scene.Box) bool {
	first, last := 0.0, 1.0
	atMost := func(start, end, limit float64) {
		switch slope := end - start; {
		case slope > 0:
			last = min(last, (limit-start)/slope)
		case slope < 0:
			first = max(first, (limit-start)/slope)
		case start > limit:
			last = -1
		}
	}
	for axis := 0; axis < 3 && first <= last; axis++ {
		atMost(from.Min[axis], to.Min[axis], box.Max[axis])
		atMost(-from.Max[axis], -to.Max[axis], -box.Min[axis])
	}
	return first <= last
}

// proxies returns what is seen of the large objects that do not take part in full.
func (c *jobBuilder) proxies() (seen []*Object) {
	// The pieces of one object share its proxy, which must stay out if any of them is present.
	done := map[*Object]bool{}
	for _, i := range c.large {
		if c.roles[i] != 0 {
			done[c.objects[i].proxy] = true
		}
	}
	for _, i := range c.large {
		o := c.objects[i].proxy
		if !done[o] && c.objects[i].Options.CastShadows &&
			o.Bounds.Distance(c.Bounds) < proxyReach*o.Bounds.Size().Len() {
			done[o], seen = true, append(seen, o)
		}
	}
	slices.SortFunc(seen, func(a, b *Object) int { return compareHashes(a.Look, b.Look) })
	return seen
}

// list writes the choices into the job. A coarser level of detail is kept only if its group is sampled.
func (c *jobBuilder) list(proxies []*Object) {
	sampled := map[scene.Hash]bool{}
	for i, role := range c.roles {
		sampled[c.objects[i].Group] = sampled[c.objects[i].Group] || role >= Guard
	}
	for _, i := range slices.Sorted(maps.Keys(c.roles)) {
		if o := c.objects[i]; o.Options.LODLevel == 0 || sampled[o.Group] {
			c.Members = append(c.Members, Member{o, c.roles[i]})
		}
	}
	for _, o := range proxies {
		c.Members = append(c.Members, Member{o, Proxy})
	}
	c.mergeCoincident(c.repeated)
}
