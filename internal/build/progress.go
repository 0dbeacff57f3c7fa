package build

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"kiln/bake"
)

const progressEvery = 200 * time.Millisecond

// gauge turns running totals into rates.
type gauge struct {
	baker       *bake.Baker
	self        *process.Process
	total, done float64 // work
	rays        uint64  // of the tasks that have ended
	first       []bake.WorkerStats
	firstStages map[string]time.Duration
	active      time.Duration // not paused

	// As they were at the last reading.
	at       time.Time
	lastRays uint64
	workers  []bake.WorkerStats
}

func newGauge(r *round) *gauge {
	g := &gauge{baker: r.baker, self: &process.Process{Pid: int32(os.Getpid())}, first: r.baker.Workers(), at: time.Now()}
	g.workers, g.firstStages = g.first, r.baker.Stages()
	for _, t := range r.tasks {
		g.total += t.work
	}
	return g
}

func (g *gauge) finished(t *task) {
	_, _, rays := t.meter.Read()
	g.done, g.rays = g.done+t.work, g.rays+rays
}

func (g *gauge) busy() (total time.Duration) {
	for i, worker := range g.baker.Workers() {
		total += worker.Busy - g.first[i].Busy
	}
	return total
}

func (g *gauge) stages() (times []StageTime) {
	spent := g.baker.Stages()
	for _, stage := range []string{"unwrap", "tree", "texels", "trace", "probes", "denoise", "stitch", "write", "measure"} {
		times = append(times, StageTime{stage, (spent[stage] - g.firstStages[stage]).Seconds()})
	}
	return times
}

func (s *scheduler) progress() Progress {
	g, now := s.gauge, time.Now()
	p := Progress{Seconds: s.seconds(), Paused: s.controls.isPaused(), Done: 1, Active: []ChunkProgress{}, Stages: g.stages()}
	done, rays := g.done, g.rays
	for _, t := range s.running {
		stage, share, cast := t.meter.Read()
		done, rays = done+share*t.work, rays+cast
		if cmp.Or(stage, t.stage) != "" {
			p.Active = append(p.Active, ChunkProgress{t.chunk.ID, t.draft, cmp.Or(stage, t.stage), share})
		}
	}
	waiting, taken := map[*chunk]bool{}, s.machines.progress()
	for _, t := range s.away {
		if job, ok := taken[t.chunk.Key]; ok {
			done, p.Active = done+job.Done*t.work, append(p.Active, ChunkProgress{t.chunk.ID, false, job.Stage, job.Done})
		} else {
			waiting[t.chunk] = true
		}
	}
	for _, t := range s.queue {
		if t.work > 0 && t.stage == "" {
			waiting[t.chunk] = true
		}
	}
	p.Queued = len(waiting)

	interval := max(now.Sub(g.at), time.Millisecond)
	if !p.Paused {
		g.active += interval
	}
	if g.total > 0 {
		p.Done = min(done/g.total, 1)
	}
	if done > 0 && g.active > time.Second/2 {
		p.Left = g.active.Seconds() * (1 - p.Done) / p.Done
	}
	p.RaysPerSecond = float64(rays-g.lastRays) / interval.Seconds()
	for _, machine := range s.machines.Workers {
		if slices.ContainsFunc(machine.Jobs, s.ordered) {
			p.RaysPerSecond += machine.RaysPerSecond
		}
	}
	workers := g.baker.Workers()
	for i, worker := range workers {
		p.Workers = append(p.Workers, WorkerLoad{min(max(float64(worker.Busy-g.workers[i].Busy)/float64(interval), 0), 1), worker.Tasks, worker.Steals})
	}
	g.at, g.lastRays, g.workers = now, rays, workers

	p.Memory = MemoryUse{Budget: s.budget.total, Jobs: s.reserved, Assets: s.assets.Bytes() + s.baker.Bytes(), Results: s.raws.Bytes()}
	p.Memory.Assets += s.world.skyBytes
	if info, err := g.self.MemoryInfo(); err == nil {
		p.Memory.Process = int64(info.RSS)
	}
	return p
}
