package bake

import (
	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/probe"
	"kiln/bake/plan"
	"kiln/scene"
)

func (j *tracing) traceProbes() error {
	rays := func() (count uint64) {
		for _, tracer := range j.tracers {
			count += tracer.Rays
		}
		return count
	}
	before := rays()
	j.raw.probes = probe.Trace(j.task, j.job, j.tracers)
	j.meter.rays.Add(rays() - before)
	j.hold(j.raw.probes.Bytes())
	return nil
}

// finishProbes gives the chunk its probes. A locked neighbour has no raw ones, so shares none.
func finishProbes(job *plan.Job, raw *Raw, neighbours []Neighbour, into *scene.Chunk) {
	var others []probe.Traced
	for _, n := range neighbours {
		if n.Raw != nil {
			others = append(others, probe.Traced{Job: n.Job, Raw: &n.Raw.probes})
		}
	}
	probe.Finish(probe.Traced{Job: job, Raw: &raw.probes}, others, into)
	identifyProbes(job, into)
}

// identifyProbes says which of a chunk's probes were placed by hand, and by what.
func identifyProbes(job *plan.Job, into *scene.Chunk) {
	for i, m := range job.Probes.Reflections[:min(len(job.Probes.Reflections), len(into.Reflections))] {
		into.Reflections[i].ID, into.Reflections[i].File = m.ID, m.File
	}
	if into.Probes == nil || len(job.Probes.Placed) == 0 {
		return
	}
	rows := map[mgl64.Vec3]int{}
	for row := range into.Probes.Probes {
		rows[into.Probes.Probes[row].Position] = row
	}
	for _, m := range job.Probes.Placed {
		if row, ok := rows[m.Position]; ok {
			into.Placed = append(into.Placed, scene.PlacedProbe{ID: m.ID, Name: m.Name, File: m.File, Probe: row})
		}
	}
}
