package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/scene"
)

// This file merges the lamps and emitters that are too far and faint to take part in a job into a few point lights.
// Those are rounded by how little they matter to the chunk, so an edit to one of them seldom changes its hash.

const (
	clusterRays = 16 // that measure how much of a cluster is hidden
	// A cluster's light is rounded to this share of all that its group gives the chunk, or to light_cutoff if less.
	lightStep = 1.0 / 64
	// A partly hidden cluster gets real shadows if it gives more than this share, unless all is below light_cutoff.
	shadowedShare = 1.0 / 32
	maxPrecision  = 32 // steps
)

// source is a distant lamp, or emitter.
type source struct {
	at     mgl64.Vec3
	lux    scene.RGB   // at the chunk
	lamp   *namedLight // or nil
	object int
}

// clusterKey is a cube of a world-aligned grid, and what lights must have in common to be merged.
type clusterKey struct {
	side     float64 // 0 for a pool of weak clusters, whose cube is a direction
	cube     [3]int
	group    string
	mode     scene.LightMode
	indirect float32
	shares   scene.Shares
}

type cluster struct {
	clusterKey
	sources []source
	lux     scene.RGB
}

// clustering is the distant light of one job.
type clustering struct {
	*jobBuilder
	column   scene.Box  // lights within it all take part
	foot     mgl64.Vec3 // where the chunk's light is measured
	targets  [clusterRays]mgl64.Vec3
	clusters []*cluster
	byKey    map[clusterKey]*cluster
	totals   map[string]float64 // by light group: about how many lux the chunk gets from everything
}

func (c *jobBuilder) newClustering(column scene.Box) *clustering {
	d := &clustering{jobBuilder: c, column: column, foot: mgl64.Vec3{c.Origin[0], c.Bounds.Min[1], c.Origin[2]}}
	spread, size := sample.ForTexel(0, 0, 0, clusterRays), c.Bounds.Size()
	for i := range d.targets {
		x, z := spread.At(i)
		y, _ := spread.Stream(0).At(i)
		// Most surfaces are low, and the points must clear a flat chunk's ground.
		d.targets[i] = c.Bounds.Min.Add(mgl64.Vec3{
			float64(x) * size[0], float64(y*y)*size[1] + c.Chunks.Size/256, float64(z) * size[2],
		})
	}
	return d
}

// includeDistant sets the job's distant lights.
func (d *clustering) includeDistant() {
	// Real shadows bring in objects, and any emitters among those must leave their clusters.
	for again := true; again; {
		again = false
		d.Distant = light.Distant{}
		d.gather()
		for _, group := range d.clusters {
			again = d.add(group) || again
		}
	}
	if len(d.Distant.Lights) > 0 {
		low, high := scene.Narrow(d.column.Min.Sub(d.Origin)), scene.Narrow(d.column.Max.Sub(d.Origin))
		d.Distant.Column = surface.Column{MinX: low.X, MinZ: low.Z, MaxX: high.X, MaxZ: high.Z}
	}
}

// luxNear returns about how much a source that may be close by gives the chunk.
func (d *clustering) luxNear(candela float64, at mgl64.Vec3) float64 {
	return candela / (at.Sub(d.foot).LenSqr() + d.Chunks.Size*d.Chunks.Size/4)
}

func (l *namedLight) candela() float64 {
	return float64(l.Color.Luminance() * l.Intensity * l.EmittingArea())
}

// walledOff reports whether a lamp beyond the rings is left to the far field, though it has the chunk in its reach.
// No ray from it may get to the chunk. Those can miss a gap, so it must also be faint beside the rings' lamps.
func (d *clustering) walledOff(l *namedLight, lux float64) bool {
	if !d.Chunks.FarField || l.Range > 0 || l.candela() > shadowedShare*lux*l.Position.Sub(d.foot).LenSqr() {
		return false
	}
	return !slices.ContainsFunc(d.targets[:], func(target mgl64.Vec3) bool {
		return !d.occluders.block(segment(l.Position, target))
	})
}

// gather sorts the lights that take no part into clusters.
func (d *clustering) gather() {
	d.clusters, d.byKey = nil, map[clusterKey]*cluster{}
	d.totals = map[string]float64{}
	// Its true strength is a gain, so daylight counts as the least light beside which light_cutoff can be lost.
	daylight := d.Chunks.LightCutoff / lightStep
	for _, sky := range d.EachSky() {
		if sky.Sampler.Shines() {
			d.totals[groupName(sky.Group)] = daylight
		}
	}
	near := func(group string, candela float64, at mgl64.Vec3) {
		d.totals[groupName(group)] += d.luxNear(candela, at)
	}
	for i := range d.lights {
		switch l := &d.lights[i]; {
		case l.Type == scene.Directional:
			d.totals[groupName(l.Group)] += daylight
		case d.lit[l]:
			near(l.Group, l.candela(), l.Position)
		case l.Range == 0:
			d.sort(source{at: l.Position, lamp: l}, d.candela(l),
				clusterKey{group: groupName(l.Group), mode: l.Mode, indirect: l.Indirect, shares: l.shares})
		}
	}
	seen := d.proxies()
	for _, i := range d.emissive {
		o := d.objects[i]
		if d.roles[i] != 0 || o.proxy != nil && o.proxy.Emissive > 0 && slices.Contains(seen, o.proxy) {
			near(o.Options.LightGroup, o.intensity/4, o.home)
			continue
		}
		candela, at := o.glowTowards(d.Bounds.Center())
		d.sort(source{at: at, object: i}, candela,
			clusterKey{group: groupName(o.Options.LightGroup), indirect: 1, shares: o.shares()})
	}
	d.poolWeak()
	// Sources come in order of their hashes, which any edit would shuffle.
	slices.SortFunc(d.clusters, func(a, b *cluster) int {
		return cmp.Or(cmp.Compare(a.side, b.side), slices.Compare(a.cube[:], b.cube[:]), cmp.Compare(a.group, b.group),
			cmp.Compare(a.mode, b.mode), cmp.Compare(a.indirect, b.indirect), compareShares(a.shares, b.shares))
	})
}

func groupName(group string) string {
	if group == scene.BaseGroup {
		return ""
	}
	return group
}

// candela returns a lamp's mean intensity towards the chunk.
func (d *clustering) candela(l *namedLight) (mean scene.RGB) {
	if l.Type == scene.Point && !l.Patterned() {
		return l.Color.Scale(l.Intensity)
	}
	lamp, targets := light.NewLamp(&l.Light, l.Position), d.targets[:4]
	for _, target := range targets {
		to := scene.Narrow(target.Sub(l.Position))
		mean = mean.AddScaled(lamp.Sample(to, 0.5, 0.5).Light, to.Dot(to)/float32(len(targets)))
	}
	return mean
}

// sort puts a source in its cluster, whose cube is from a quarter to a half as wide as it is far.
func (d *clustering) sort(s source, candela scene.RGB, key clusterKey) {
	squared := s.at.Sub(d.foot).LenSqr()
	s.lux = candela.Scale(float32(1 / squared))
	if !(s.lux.Luminance() > 0 && squared > 0) {
		return
	}
	key.side = powerOfTwoBelow(math.Sqrt(squared) / 2)
	for axis, v := range s.at {
		key.cube[axis] = int(math.Floor(v / key.side))
	}
	d.put(s, key)
	d.totals[key.group] += float64(s.lux.Luminance())
}

func (d *clustering) put(s source, key clusterKey) {
	group := d.byKey[key]
	if group == nil {
		group = &cluster{clusterKey: key}
		d.byKey[key], d.clusters = group, append(d.clusters, group)
	}
	group.sources, group.lux = append(group.sources, s), group.lux.Add(s.lux)
}

// step returns the lux to which a light group's clusters are rounded.
func (d *clustering) step(group string) float64 {
	return powerOfTwoBelow(min(d.Chunks.LightCutoff, lightStep*d.totals[group]))
}

// poolWeak merges the clusters that rounding would lose or spoil, by their direction alone.
func (d *clustering) poolWeak() {
	all := d.clusters
	d.clusters = nil
	for _, group := range all {
		if float64(group.lux.Peak()) >= 2*d.step(group.group) {
			d.clusters = append(d.clusters, group)
			continue
		}
		for _, s := range group.sources {
			key, offset := group.clusterKey, s.at.Sub(d.foot)
			key.side, key.cube = 0, [3]int{facing(offset), 0, 0}
			if offset[1] < 0 {
				key.cube[1] = -1
			}
			d.put(s, key)
		}
	}
}

func powerOfTwoBelow(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(0.5, exponent)
}

// add gives the job a light for each route by which a cluster is seen. If it needs real shadows, its sources take part
// instead, and add reports that.
func (d *clustering) add(group *cluster) (takesPart bool) {
	total, step := d.totals[group.group], d.step(group.group)
	if float64(group.lux.Peak()) < step/2 {
		return false
	}
	slices.SortStableFunc(group.sources, func(a, b source) int { return slices.Compare(a.at[:], b.at[:]) })
	shares := d.visibility(group)
	matters := group.side > 0 && total > d.Chunks.LightCutoff && float64(group.lux.Luminance()) > shadowedShare*total
	for _, share := range shares {
		partly := share.Luminance() > 0.02 && share.Luminance() < 0.98
		if partly && matters {
			d.includeSources(group.sources)
			return true
		}
	}
	for i, route := range [2]surface.Route{surface.Outdoors, surface.Indoors} {
		if l := d.merge(group, group.lux.Mul(shares[i]), step); l.Color.Peak() > 0 {
			d.Distant.Lights, d.Distant.Routes = append(d.Distant.Lights, l), append(d.Distant.Routes, route)
		}
	}
	return false
}

// visibility returns the share of a cluster's light that gets as far as the column, outdoors and indoors. Its rays
// start at real sources, in proportion to their light, so a wall is on the right side of each.
func (d *clustering) visibility(group *cluster) (shares [2]scene.RGB) {
	var from [clusterRays]*source
	var entry [clusterRays]mgl64.Vec3
	var arrives [clusterRays]bool
	next, passed := 0, group.sources[0].lux.Luminance()
	for i, target := range d.targets {
		for passed < group.lux.Luminance()*(float32(i)+0.5)/clusterRays && next+1 < len(group.sources) {
			next++
			passed += group.sources[next].lux.Luminance()
		}
		from[i] = &group.sources[next]
		whole := segment(from[i].at, target)
		entry[i] = whole.at(whole.within(&d.column).from)
		arrives[i] = !d.occluders.block(segment(from[i].at, entry[i]))
	}
	if !slices.Contains(arrives[:], true) {
		return shares
	}
	var offered [2]scene.RGB
	for i, target := range d.targets {
		tint := from[i].lux.Scale(1 / from[i].lux.Luminance())
		// A ray that the job's own geometry will stop, such as one under the ground, hardly has a say.
		if d.occluders.block(segment(target, entry[i])) {
			tint = tint.Scale(1e-3)
		}
		route := 0
		if d.leavesIndoors(segment(target, from[i].at)) {
			route = 1
		}
		offered[route] = offered[route].Add(tint)
		if arrives[i] {
			shares[route] = shares[route].Add(tint)
		}
	}
	for route, all := range offered {
		s := &shares[route]
		mean := s.Luminance() / max(all.Luminance(), 1e-30)
		channel := func(arrived, offered float32) float32 { return (arrived + 1e-9*mean) / (offered + 1e-9) }
		*s = scene.RGB{R: channel(s.R, all.R), G: channel(s.G, all.G), B: channel(s.B, all.B)}
	}
	return shares
}

func (d *clustering) leavesIndoors(r ray) bool {
	return slices.ContainsFunc(d.Portals, func(p Portal) bool {
		crossing := r.within(&p.Box)
		return !crossing.empty() && d.occluders.block(ray{r.at(crossing.from), mgl64.Vec3{0, 1, 0}, 4 * farthest})
	})
}

// merge returns the point light that gives the chunk a cluster's light from the same direction. The fewer steps of
// light it has, the more coarsely it is placed.
func (d *clustering) merge(group *cluster, lux scene.RGB, step float64) scene.Light {
	var towards mgl64.Vec3
	var nearness float64
	for _, s := range group.sources {
		share, offset := float64(s.lux.Luminance()/group.lux.Luminance()), s.at.Sub(d.foot)
		towards, nearness = towards.Add(offset.Normalize().Mul(share)), nearness+share/offset.Len()
	}
	// The harmonic mean keeps the rate at which the light falls across the chunk.
	distance := 1 / nearness
	lux = lux.Scale(float32(towards.Len()))
	offset, peak := towards.Normalize().Mul(distance), float64(lux.Peak())
	precision := min(powerOfTwoBelow(max(peak/step, 1)), maxPrecision)
	round := func(x, step float64) float64 { return math.Round(x/step) * step }
	across := powerOfTwoBelow(distance) / 2 / precision
	// A floor's light goes by the height, however small that is beside the distance.
	up := powerOfTwoBelow(max(math.Abs(offset[1]), distance/256)) / min(8*precision, 64)
	offset = mgl64.Vec3{round(offset[0], across), round(offset[1], up), round(offset[2], across)}
	step = max(step, powerOfTwoBelow(max(peak, step))/maxPrecision)
	channel := func(lux float32) float32 { return float32(round(float64(lux), step)) }
	merged := scene.Light{
		Type: scene.Point, Position: d.foot.Add(offset), Intensity: float32(offset.LenSqr()),
		Color: scene.RGB{R: channel(lux.R), G: channel(lux.G), B: channel(lux.B)},
		Group: group.group, Mode: group.mode, Indirect: group.indirect,
	}
	for _, share := range group.shares[:len(d.Skies)] {
		merged.Strengths = append(merged.Strengths,
			scene.Strength{Color: merged.Color.Mul(share), Intensity: merged.Intensity})
	}
	return merged
}

// includeSources has distant sources take part, with all that can shadow them.
func (c *jobBuilder) includeSources(sources []source) {
	var places []scene.Box
	for _, s := range sources {
		if s.lamp != nil {
			c.lit[s.lamp], places = true, append(places, s.lamp.place())
		} else {
			c.include(s.object, Context)
			places = append(places, c.objects[s.object].Bounds)
		}
	}
	for _, space := range c.sampled {
		c.includeOccluders(space, places)
	}
	c.shadePortals(places)
}
