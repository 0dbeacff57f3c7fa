package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/scene"
)

// Limits on the points of a lattice. Past them, a setting is surely wrong.
const (
	maxProbesInChunk = 1 << 19
	maxProbes        = 1 << 28
)

// ProbePlan is where a chunk's probes are to go.
type ProbePlan struct {
	Light  Lattice  // of the light probes that Kiln places
	Lines  [2][]int // the x and the z of Light at which their columns stand
	Points []mgl64.Vec3
	Placed []scene.Marker // those that asked for Points; several may share one
	Volume Lattice

	Reflections []scene.Marker
	// Space is what the chunk's probes are to serve. If AutoReflection, a reflection probe is to be placed in it.
	Space          scene.Box
	AutoReflection bool
}

// shared returns the space in which the chunk must agree with any other that has probes there.
func (p *ProbePlan) shared() scene.Box { return p.Light.Box().Union(p.Volume.Box()) }

// cubemaps returns the number of reflection probes.
func (p *ProbePlan) cubemaps() int {
	if p.AutoReflection {
		return 1
	}
	return len(p.Reflections)
}

// count returns about how many light probes there are, with those of the volume.
func (p *ProbePlan) count(s *config.Probes) int {
	count := len(p.Points) + p.Volume.Count()
	if p.Light.Divisions > 0 {
		count += 2 * len(p.Lines[0]) * len(p.Lines[1]) * int(s.Height/p.Light.Step()+2)
	}
	return count
}

// probing is a chunk's plan, with what its job needs to know of it.
type probing struct {
	ProbePlan
	id      string
	bounds  scene.Box // of its own objects
	sharers []string
}

// planProbes says where each chunk's probes go, and which chunks share some.
func (p *planner) planProbes(ids []string, owned map[string][]int, markers []scene.Marker) ([]*probing, error) {
	plans, byCell := make([]*probing, len(ids)), map[cell]*probing{}
	homes := map[*probing]cell{}
	for i, id := range ids {
		plans[i] = &probing{id: id, bounds: scene.EmptyBox()}
		for _, k := range owned[id] {
			o := p.objects[k]
			plans[i].bounds = plans[i].bounds.Union(o.Bounds)
			if o.Options.Chunk == "" && p.Chunks.By == config.ByGrid {
				home := cellOf(o.home, p.Chunks.Size)
				byCell[home], homes[plans[i]] = plans[i], home
			}
		}
	}
	if err := p.handOut(markers, plans, byCell); err != nil {
		return nil, err
	}
	total := 0
	for _, plan := range plans {
		space := plan.bounds
		if home, ok := homes[plan]; ok {
			space = p.territory(home, owned[plan.id], byCell)
		}
		if err := p.fill(plan, space); err != nil {
			return nil, err
		}
		total += plan.count(&p.Probes)
		if total > maxProbes {
			return nil, fmt.Errorf("the world needs more than %d probes: raise [probes] spacing or volume_spacing",
				maxProbes)
		}
	}
	findSharers(plans)
	return plans, nil
}

// handOut gives each marker to the chunk of its cell, or else to the nearest.
func (p *planner) handOut(markers []scene.Marker, plans []*probing, byCell map[cell]*probing) error {
	for _, m := range slices.SortedFunc(slices.Values(markers), compareMarkers) {
		if !(m.Position.Len() < farthest) {
			return fmt.Errorf("%s: probe %q is more than %g m from the origin: check its position",
				m.File, m.Name, farthest)
		}
		if len(plans) == 0 {
			continue
		}
		plan, at := byCell[cellOf(m.Position, p.Chunks.Size)], scene.Box{Min: m.Position, Max: m.Position}
		if plan == nil {
			// Of several that hold it, the smallest is the most particular to the place.
			plan = slices.MinFunc(plans, func(a, b *probing) int {
				return cmp.Or(cmp.Compare(a.bounds.Distance(at), b.bounds.Distance(at)),
					cmp.Compare(a.bounds.Size().Len(), b.bounds.Size().Len()))
			})
		}
		if !m.Reflection {
			plan.Placed = append(plan.Placed, m)
		}
		if last := len(plan.Points) - 1; !m.Reflection && (last < 0 || plan.Points[last] != m.Position) {
			plan.Points = append(plan.Points, m.Position)
		} else if m.Reflection {
			plan.Reflections = append(plan.Reflections, m)
		}
	}
	return nil
}

func compareMarkers(a, b scene.Marker) int {
	return cmp.Or(slices.Compare(a.Position[:], b.Position[:]), slices.Compare(a.Box.Min[:], b.Box.Min[:]),
		slices.Compare(a.Box.Max[:], b.Box.Max[:]), cmp.Compare(a.File, b.File),
		cmp.Compare(a.ID, b.ID), cmp.Compare(a.Name, b.Name))
}

func intersection(a, b scene.Box) scene.Box {
	for axis := range a.Min {
		a.Min[axis], a.Max[axis] = max(a.Min[axis], b.Min[axis]), min(a.Max[axis], b.Max[axis])
	}
	return a
}

// territory returns a chunk's cell, stretched over the cells that its objects reach and no chunk has.
func (p *planner) territory(home cell, own []int, byCell map[cell]*probing) scene.Box {
	column := func(c cell) scene.Box { return cells{c, c}.column(p.Chunks.Size, -farthest, farthest) }
	space := column(home)
	for _, i := range own {
		bounds := p.objects[i].Bounds
		inner := bounds.Grow(-touching)
		from, to := cellOf(inner.Min, p.Chunks.Size), cellOf(inner.Max, p.Chunks.Size)
		if float64(to.x-from.x+1)*float64(to.z-from.z+1) > float64(4*len(byCell)+64) {
			space = space.Union(bounds)
			continue
		}
		for x := from.x; x <= to.x; x++ {
			for z := from.z; z <= to.z; z++ {
				if byCell[cell{x, z}] == nil {
					space = space.Union(intersection(bounds, column(cell{x, z})))
				}
			}
		}
	}
	return space
}

// occupied returns the part of a space that has anything in it, and the part that has more than vast ground.
func (p *planner) occupied(space scene.Box) (all, core scene.Box) {
	all, core = scene.EmptyBox(), scene.EmptyBox()
	search(p.blocks, func(b *block) bool { return b.bounds.Overlaps(space) }, func(i int) {
		if o := p.objects[i]; o.Options.LODLevel == 0 && o.Bounds.Overlaps(space) {
			part, size := intersection(o.Bounds, space), o.Bounds.Size()
			all = all.Union(part)
			if max(size[0], size[2]) <= widestEven {
				core = core.Union(part)
			}
		}
	})
	return all, core
}

// fill lays a chunk's lattices over its space.
func (p *planner) fill(plan *probing, space scene.Box) error {
	s := &p.Probes
	plan.AutoReflection = p.Reflections.PerChunk && len(plan.Reflections) == 0
	space, core := p.occupied(space)
	if space.Empty() {
		space = plan.bounds
	}
	space.Max[1] += s.Height
	plan.Space = space
	size := space.Size()
	if s.Spacing > 0 {
		even := mgl64.Vec3{min(size[0], widestEven), s.Height, min(size[2], widestEven)}
		err := p.checkCount(plan.id, even, s.Spacing, "raise [probes] spacing, or lower [probes] height")
		if err != nil {
			return err
		}
		plan.Light = newLattice(p.Chunks.Size, s.Spacing, space)
		plan.Lines = [2][]int{plan.Light.lines(0, core), plan.Light.lines(2, core)}
	}
	if s.VolumeSpacing > 0 {
		err := p.checkCount(plan.id, size, s.VolumeSpacing, "raise [probes] volume_spacing, or make the chunk smaller")
		if err != nil {
			return err
		}
		plan.Volume = newLattice(p.Chunks.Size, s.VolumeSpacing, space)
	}
	return nil
}

func (p *planner) checkCount(id string, size mgl64.Vec3, spacing float64, remedy string) error {
	step, count := latticeStep(p.Chunks.Size, spacing), 1.0
	for _, length := range size {
		count *= math.Ceil(length/step) + 1
	}
	if !(count <= maxProbesInChunk) {
		return fmt.Errorf("chunk %q would have %.3g probes %g m apart, and the limit is %d: %s",
			id, count, spacing, maxProbesInChunk, remedy)
	}
	return nil
}

// findSharers sweeps along x for the chunks whose lattices meet.
func findSharers(plans []*probing) {
	type placed struct {
		*probing
		box scene.Box
	}
	var sweep []placed
	for _, plan := range plans {
		if box := plan.shared(); !box.Empty() {
			sweep = append(sweep, placed{plan, box})
		}
	}
	slices.SortFunc(sweep, func(a, b placed) int { return cmp.Compare(a.box.Min[0], b.box.Min[0]) })
	for i, a := range sweep {
		for k := i + 1; k < len(sweep) && sweep[k].box.Min[0] <= a.box.Max[0]; k++ {
			if b := &sweep[k]; a.box.Overlaps(b.box) {
				a.sharers, b.sharers = append(a.sharers, b.id), append(b.sharers, a.id)
			}
		}
	}
}

// lit returns the spaces that a job's light must be right in. The first holds its own objects. A
// marker far from them gets one of its own, so that all that lies between stays out of the job.
// They do not depend on the probes' spacing, so that changing it traces no texel.
func (p *ProbePlan) lit(own scene.Box, margin, near float64) []scene.Box {
	spaces, places := []scene.Box{own.Union(p.Space)}, slices.Clone(p.Points)
	for _, m := range p.Reflections {
		places = append(places, m.Position)
	}
	for _, place := range places {
		at := scene.Box{Min: place, Max: place}
		if i := slices.IndexFunc(spaces, func(space scene.Box) bool { return space.Distance(at) <= near }); i >= 0 {
			spaces[i] = spaces[i].Union(at)
		} else {
			spaces = append(spaces, at)
		}
	}
	for i := range spaces {
		spaces[i] = spaces[i].Grow(margin)
	}
	return spaces
}

// probes adds what a job's raw probes depend on, beside its objects and lights.
func (d Digest) probes(p *ProbePlan) Digest {
	d = d.lattice(&p.Light).lattice(&p.Volume).
		Ints(len(p.Lines[0]), len(p.Lines[1]), len(p.Points), len(p.Reflections)).
		Ints(p.Lines[0]...).Ints(p.Lines[1]...).Flags(p.AutoReflection)
	for _, point := range p.Points {
		d = d.Numbers(point[:]...)
	}
	for _, m := range p.Reflections {
		d = d.Numbers(m.Position[:]...).box(m.Box)
	}
	if p.cubemaps() > 0 {
		d = d.box(p.Space)
	}
	return d
}

// exportedProbes adds the names that probes are written out with.
func (d Digest) exportedProbes(p *ProbePlan) Digest {
	for _, m := range slices.Concat(p.Reflections, p.Placed) {
		d = d.Text(m.ID).Text(m.Name).Text(m.File)
	}
	return d
}
