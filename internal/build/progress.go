package build

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"kiln/internal/base/pool"
	"kiln/internal/build/live"
	"kiln/internal/build/machine"
)

// stages are in the order in which a chunk goes through them.
var stages = []string{
	"live", "unwrap", "tree", "layout", "texels", "trace", "probes", "denoise", "stitch", "write", "measure",
}

// progressMeter turns a round's running totals into Progress events.
type progressMeter struct {
	machine  *machine.Machine
	results  *results
	live     *live.Folder // nil unless in a watch
	skyBytes int64

	total, done float64       // work
	rays        uint64        // of the tasks that have ended
	active      time.Duration // not paused

	lastWorkers []pool.Stats // at the last reading
	firstStages map[string]time.Duration
	lastTime    time.Time
	lastRays    uint64
}

func newProgressMeter(
	m *machine.Machine, results *results, folder *live.Folder, skyBytes int64, tasks []*task,
) *progressMeter {
	p := &progressMeter{
		machine: m, results: results, live: folder, skyBytes: skyBytes,
		lastWorkers: m.Baker.Workers(), firstStages: m.Baker.Stages(), lastTime: time.Now(),
	}
	for _, t := range tasks {
		p.total += t.work
	}
	return p
}

func (m *progressMeter) finished(t *task) {
	_, _, rays := t.meter.Read()
	m.done += t.work
	m.rays += rays
}

func (m *progressMeter) read(seconds float64, paused bool, here *scheduler, offloaded *offload) Progress {
	p := Progress{Seconds: seconds, Paused: paused, Done: 1, Active: []ChunkProgress{}}
	done, rays := m.done, m.rays
	for _, t := range here.running {
		stage, share, cast := t.meter.Read()
		done += share * t.work
		rays += cast
		if stage := cmp.Or(stage, t.stage); stage != "" {
			p.Active = append(p.Active, ChunkProgress{t.chunk.ID, stage, share})
		}
	}
	queued := map[*chunk]bool{}
	started := offloaded.started()
	for _, t := range offloaded.tasks {
		if job, ok := started[t.chunk.Key]; ok {
			done += job.Done * t.work
			p.Active = append(p.Active, ChunkProgress{t.chunk.ID, job.Stage, job.Done})
		} else {
			queued[t.chunk] = true
		}
	}
	for _, t := range here.queue {
		if t.work > 0 && t.stage == "" {
			queued[t.chunk] = true
		}
	}
	p.Queued = len(queued)

	now := time.Now()
	interval := max(now.Sub(m.lastTime), time.Millisecond)
	if !paused {
		m.active += interval
	}
	if m.total > 0 {
		p.Done = min(done/m.total, 1)
	}
	if done > 0 && m.active > time.Second/2 {
		p.Left = m.active.Seconds() * (1 - p.Done) / p.Done
	}
	p.RaysPerSecond = float64(rays-m.lastRays) / interval.Seconds()
	ours := func(job MachineJob) bool {
		return slices.ContainsFunc(offloaded.tasks, func(t *task) bool { return t.chunk.Key == job.Key })
	}
	for _, worker := range offloaded.machines.Workers {
		if slices.ContainsFunc(worker.Jobs, ours) {
			p.RaysPerSecond += worker.RaysPerSecond
		}
	}
	baker := m.machine.Baker
	workers := baker.Workers()
	for i, worker := range workers {
		load := float64(worker.Busy-m.lastWorkers[i].Busy) / float64(interval)
		p.Workers = append(p.Workers, WorkerLoad{min(max(load, 0), 1), worker.Tasks, worker.Steals})
	}
	m.lastTime, m.lastRays, m.lastWorkers = now, rays, workers

	spent := baker.Stages()
	for _, stage := range stages {
		p.Stages = append(p.Stages, StageTime{stage, (spent[stage] - m.firstStages[stage]).Seconds()})
	}
	p.Memory = MemoryUse{
		Budget: m.machine.Budget.Total, Jobs: here.reserved, Results: m.results.recent.Bytes(),
		Assets: m.machine.Assets.Bytes() + baker.Bytes() + m.skyBytes,
	}
	if m.live != nil {
		p.Memory.Live = m.live.Bytes()
	}
	if info, err := (&process.Process{Pid: int32(os.Getpid())}).MemoryInfo(); err == nil {
		p.Memory.Process = int64(info.RSS)
	}
	return p
}
