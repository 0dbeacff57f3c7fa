package probe

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/delaunay"
	"kiln/bake/plan"
	"kiln/internal/base/pool"
	"kiln/probe"
	"kiln/scene"
)

// Traced is a job with its raw probes.
type Traced struct {
	*plan.Job
	*Raw
}

// Finish gives a chunk its probes. A place that lies in the lattices of several chunks gets a probe
// in all of them if any put one there, with the mean of what they found. Those chunks are all each
// other's neighbours, so each works out the same bits.
func Finish(t *pool.Task, own Traced, neighbours []Traced, into *scene.Chunk) {
	all := append([]Traced{own}, neighbours...)
	slices.SortFunc(all, func(a, b Traced) int { return cmp.Compare(a.ID, b.ID) })
	into.Probes, into.Volume = finishLights(t, own, all), finishVolume(own, all)
	for i, c := range own.cubemaps {
		name := own.ID
		if !own.Probes.AutoReflection {
			name = own.Probes.Reflections[i].Name
		}
		into.Reflections = append(into.Reflections, c.reflection(name))
	}
	identify(&own.Probes, into)
}

// identify says which of a chunk's probes were placed by hand, and by what.
func identify(p *plan.ProbePlan, into *scene.Chunk) {
	for i, m := range p.Reflections[:min(len(p.Reflections), len(into.Reflections))] {
		into.Reflections[i].ID, into.Reflections[i].File = m.ID, m.File
	}
	if into.Probes == nil || len(p.Placed) == 0 {
		return
	}
	rows := map[mgl64.Vec3]int{}
	for row := range into.Probes.Probes {
		rows[into.Probes.Probes[row].Position] = row
	}
	for _, m := range p.Placed {
		if row, ok := rows[m.Position]; ok {
			into.Placed = append(into.Placed, scene.PlacedProbe{ID: m.ID, Name: m.Name, File: m.File, Probe: row})
		}
	}
}

func finishLights(t *pool.Task, own Traced, all []Traced) *probe.Set {
	found, space := map[mgl64.Vec3][]*estimate{}, own.Probes.Light.Box()
	for _, other := range all {
		theirs := other.Probes.Light.Box()
		for i := range other.lights {
			r := &other.lights[i]
			at := scene.Box{Min: r.position, Max: r.position}
			if other.Job == own.Job || space.Overlaps(at) && theirs.Overlaps(at) {
				found[r.position] = append(found[r.position], r)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	positions := slices.SortedFunc(maps.Keys(found), func(a, b mgl64.Vec3) int { return slices.Compare(a[:], b[:]) })
	set := &probe.Set{Probes: make([]probe.Probe, len(positions))}
	t.Do(func(*pool.Task) { set.Tetrahedra = delaunay.Tetrahedralise(positions) }, func(t *pool.Task) {
		t.For(len(positions), 256, func(_ *pool.Task, from, to int) {
			for i := from; i < to; i++ {
				set.Probes[i] = finish(found[positions[i]], own.Settings.Probes.Dering)
			}
		})
	})
	return set
}

func finishVolume(own Traced, all []Traced) *probe.Volume {
	l := &own.Probes.Volume
	if len(own.volume) == 0 {
		return nil
	}
	volume := &probe.Volume{
		Origin: l.Position(l.From), Spacing: l.Step(), Size: l.Size(),
		Probes: make([]probe.Probe, len(own.volume)), Valid: make([]bool, len(own.volume)),
	}
	for i := range own.volume {
		var found []*estimate
		point := pointOf(l, i)
		for _, other := range all {
			if k := indexOf(&other.Probes.Volume, point); k >= 0 {
				found = append(found, &other.volume[k])
				volume.Valid[i] = volume.Valid[i] || other.volume[k].valid
			}
		}
		found = slices.DeleteFunc(found, func(e *estimate) bool { return e.valid != volume.Valid[i] })
		volume.Probes[i] = finish(found, own.Settings.Probes.Dering)
	}
	return volume
}

// finish makes one probe of the estimates of a place.
func finish(estimates []*estimate, dering bool) probe.Probe {
	r := mean(estimates)
	p := probe.Probe{Position: r.position, Light: r.light, Groups: r.groups, Occlusion: r.occlusion}
	if slices.Min(r.reach[:]) < math.MaxFloat32 {
		p.Reach = slices.Clone(r.reach[:])
	}
	if dering {
		p.Dering()
	}
	return p
}

// mean returns the mean light of some estimates, with the least reach, at the place of the first.
func mean(estimates []*estimate) estimate {
	first, share := estimates[0], 1/float32(len(estimates))
	sum := estimate{position: first.position, reach: first.reach}
	if len(first.groups) > 0 {
		sum.groups = make([]probe.SH, len(first.groups))
	}
	for _, r := range estimates {
		sum.light.Add(&r.light, share)
		for i := range sum.groups {
			sum.groups[i].Add(&r.groups[i], share)
		}
		for i, seen := range r.occlusion {
			sum.occlusion[i] += seen
		}
		for i, free := range r.reach {
			sum.reach[i] = min(sum.reach[i], free)
		}
	}
	for i := range sum.occlusion {
		sum.occlusion[i] /= float32(len(estimates))
	}
	return sum
}
