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
	lights, volume []reading
	cubemaps       []cubemap
}

// reading is the light at one place, in a form that can be copied to the cache.
type reading struct {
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
	for _, readings := range [2][]reading{r.lights, r.volume} {
		if len(readings) > 0 {
			bytes += int64(len(readings)) * (int64(unsafe.Sizeof(reading{})) + int64(len(readings[0].groups))*int64(unsafe.Sizeof(probe.SH{})))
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
	for _, readings := range [2]*[]reading{&r.lights, &r.volume} {
		wire.Each(c, readings, func(one *reading) {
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
	task   *pool.Task
	scouts []scout // one for each worker
}

// Trace places a job's probes and works out their light, with a tracer for each of the task's workers.
func Trace(task *pool.Task, job *plan.Job, tracers []*trace.Tracer) Raw {
	t := &tracing{Job: job, task: task, scouts: make([]scout, len(tracers))}
	for i, tracer := range tracers {
		t.scouts[i] = scout{Tracer: tracer, job: job}
	}
	return Raw{lights: append(t.placeLights(), t.traceMarked()...), volume: t.traceVolume(), cubemaps: t.traceCubemaps()}
}

// each does some work for each of n things, on all the workers.
func (t *tracing) each(n int, work func(s *scout, i int)) {
	t.task.For(n, 4, func(task *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			work(&t.scouts[task.Worker()], i)
		}
	})
}

// A probe is not denoised, so it takes this many times a texel's samples. Those placed by hand are
// few, and where they matter most.
const (
	placedEffort = 2
	markedEffort = 16
)

func (t *tracing) traceMarked() []reading {
	readings := make([]reading, len(t.Probes.Points))
	t.each(len(readings), func(s *scout, i int) { readings[i] = s.read(t.Probes.Points[i], markedEffort) })
	return readings
}
