// Package probe places and traces a chunk's light probes, probe volume and reflection probes, and
// makes them agree with its neighbours'.
package probe

import (
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/trace"
	"kiln/bake/internal/wire"
	"kiln/bake/plan"
	"kiln/internal/base/pool"
	"kiln/probe"
	"kiln/scene"
)

const reachCount = 66 // of probe.ReachDirections

// Raw is a job's probes, before they are matched with its neighbours'.
type Raw struct {
	lights, volume []estimate
	cubemaps       []cubemap
}

// estimate is the light at one place, in a form that can be copied to the cache.
type estimate struct {
	fixed
	groups []probe.SH
}

type fixed struct {
	position  mgl64.Vec3
	light     probe.SH
	occlusion [4]float32
	reach     [reachCount]float32
	valid     uint32 // 1 if it was traced, and 0 if it is inside a solid
}

// Bytes returns the memory that r holds.
func (r *Raw) Bytes() (bytes int64) {
	for _, estimates := range [2][]estimate{r.lights, r.volume} {
		if len(estimates) > 0 {
			bytes += int64(len(estimates)) * (int64(unsafe.Sizeof(estimate{})) + int64(len(estimates[0].groups))*int64(unsafe.Sizeof(probe.SH{})))
		}
	}
	for _, c := range r.cubemaps {
		for _, mip := range c.mips {
			bytes += int64(len(mip.pix)) * int64(unsafe.Sizeof(scene.RGB{}))
		}
	}
	return bytes
}

// Code writes or reads r.
func (r *Raw) Code(c *wire.Codec) {
	for _, estimates := range [2]*[]estimate{&r.lights, &r.volume} {
		wire.Each(c, estimates, func(one *estimate) {
			wire.Value(c, &one.fixed)
			wire.Slice(c, &one.groups)
		})
	}
	wire.Each(c, &r.cubemaps, func(m *cubemap) {
		wire.Value(c, &m.position)
		wire.Value(c, &m.box)
		wire.Each(c, &m.mips, func(mip *cube) {
			wire.Int(c, &mip.size)
			wire.Slice(c, &mip.pix)
		})
	})
}

// tracing is one job's probes on their way.
type tracing struct {
	*plan.Job
	task    *pool.Task
	probers []prober // one for each worker
}

// Trace places a job's probes and works out their light, with a tracer for each of the task's workers.
func Trace(task *pool.Task, job *plan.Job, tracers []*trace.Tracer) Raw {
	t := &tracing{Job: job, task: task, probers: make([]prober, len(tracers))}
	for i, tracer := range tracers {
		t.probers[i] = prober{Tracer: tracer, job: job}
	}
	return Raw{lights: append(t.placeLights(), t.traceMarked()...), volume: t.traceVolume(), cubemaps: t.traceCubemaps()}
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
