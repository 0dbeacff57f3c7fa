// Package probe places and traces a chunk's light probes, probe volume and reflection probes, and
// makes them agree with its neighbours'.
package probe

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/pool"
	"kiln/probe"
)

const reachCount = 66 // of probe.ReachDirections

// Raw is a job's probes, before they are matched with its neighbours'.
type Raw struct {
	lights, volume []estimate
	cubemaps       []cubemap
}

// Layered is the result of the probes stage: the light of each layer, as it was traced.
type Layered struct {
	lights, volume []estimate // whose groups are the layers
	cubes          []layeredCube
}

// Mix gives the probes the gains of a job's layers, and filters its reflections.
func (l *Layered) Mix(task *pool.Task, job *plan.Job, layers light.Layers) *Raw {
	raw := &Raw{lights: mix(l.lights, layers, len(job.Groups)), volume: mix(l.volume, layers, len(job.Groups))}
	denoise := job.Settings.Trace.Denoise != config.DenoiseOff
	for i := range l.cubes {
		raw.cubemaps = append(raw.cubemaps, l.cubes[i].mix(task, layers, denoise))
	}
	return raw
}

// mix sums the layers of some estimates into some light groups, or none.
func mix(traced []estimate, layers light.Layers, groups int) []estimate {
	mixed := slices.Clone(traced)
	for i := range mixed {
		r := &mixed[i]
		r.light, r.groups = probe.SH{}, nil
		if groups > 0 {
			r.groups = make([]probe.SH, groups)
		}
		for k, sh := range traced[i].groups {
			gain := layers[k].Gain
			for channel, factor := range [3]float32{gain.R, gain.G, gain.B} {
				for term := range sh[channel] {
					sh[channel][term] *= factor
				}
			}
			r.light.Add(&sh, 1)
			if groups > 0 {
				r.groups[layers[k].Group].Add(&sh, 1)
			}
		}
	}
	return mixed
}

// estimate is the light at one place.
type estimate struct {
	position  mgl64.Vec3
	light     probe.SH
	groups    []probe.SH
	occlusion [4]float32
	reach     [reachCount]float32
	valid     bool // false inside a solid
}

// tracing is one job's probes on their way.
type tracing struct {
	*plan.Job
	task    *pool.Task
	probers []prober // one for each worker
}

// Trace is the probes stage. It places a normalized job's probes and works out their light,
// with a tracer for each of the task's workers.
func Trace(task *pool.Task, job *plan.Job, tracers []*trace.Tracer) *Layered {
	t := &tracing{Job: job, task: task, probers: make([]prober, len(tracers))}
	for i, tracer := range tracers {
		t.probers[i] = prober{Tracer: tracer, job: job}
	}
	return &Layered{append(t.placeLights(), t.traceMarked()...), t.traceVolume(), t.traceCubemaps()}
}

// each does some work for each of n things, on all the workers.
func (t *tracing) each(n int, work func(s *prober, i int)) {
	t.task.For(n, 4, func(task *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			work(&t.probers[task.Worker()], i)
		}
	})
}

// A probe is not denoised, so it takes this many times a texel's samples. Those placed by hand are
// few, and where they matter most.
const (
	placedEffort = 2
	markedEffort = 16
)

func (t *tracing) traceMarked() []estimate {
	estimates := make([]estimate, len(t.Probes.Points))
	t.each(len(estimates), func(s *prober, i int) { estimates[i] = s.trace(t.Probes.Points[i], markedEffort) })
	return estimates
}
