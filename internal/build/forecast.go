package build

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"kiln/bake"
	"kiln/internal/build/machine"
	"kiln/internal/project"
)

// Forecast is what a bake would do.
type Forecast struct {
	Planned
	BakeStatus BakeStatus
	Warnings   []string
	Cost       Cost
}

// Cost is what a bake would take.
type Cost struct {
	Pages    map[string][][2]int `json:"pages"`    // the width and height of each chunk's pages
	Estimate float64             `json:"estimate"` // seconds of tracing; 0 if there is none, or it cannot fit
	Budget   int64               `json:"budget"`   // bytes
}

// Plan reads a project and says what a bake would do, without taking its lock. The cost is filled in only if
// estimate is set, since that takes unwrapping every mesh and tracing a sample.
func Plan(ctx context.Context, o Options, estimate bool) (f *Forecast, err error) {
	w, err := open(o, machine.NewBudget)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	start := time.Now()
	world, err := w.load(ctx)
	if err != nil {
		return nil, err
	}
	edits, unbaked := w.memo.editsTo(world.Snapshot())
	chunks, err := w.output.compare(world, unbaked, nil)
	if err != nil {
		return nil, err
	}
	estimateMemory(chunks, w.machine.Assets)
	traced := needed(chunks)
	chunks = slices.DeleteFunc(chunks, func(c *chunk) bool { return !c.wanted })
	plans := w.output.describe(chunks)
	f = &Forecast{
		Planned:    planned(world, plans, edits, start),
		BakeStatus: w.output.status(world, plans, w.output.reviewExports(world)),
		Warnings:   project.Summarize(world.Warnings),
	}
	if !estimate {
		return f, nil
	}
	budget := w.machine.Budget
	f.Cost = Cost{Pages: map[string][][2]int{}, Budget: budget.Total}
	tooLarge := checkFit(w.machine, world, traced, w.results.cached)
	if tooLarge != nil {
		f.Warnings = append(f.Warnings, tooLarge.Error())
	}
	for _, c := range chunks {
		f.Cost.Pages[c.ID], err = w.machine.Baker.PageSizes(ctx, c.Job)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	if tooLarge == nil {
		f.Cost.Estimate, err = w.secondsFor(ctx, traced)
	}
	return f, err
}

// secondsFor forecasts the time of tracing some chunks on an idle machine. The cost of a sample varies tenfold from
// scene to scene, so it rehearses a few of the jobs, and takes the others to go at their pace.
func (w *Workspace) secondsFor(ctx context.Context, chunks []*chunk) (float64, error) {
	const maxRehearsed, sampledWork = 3, 2e6
	var total, passed float64
	for _, c := range chunks {
		total += w.results.workLeft(c.Job)
	}
	if total == 0 {
		return 0, nil
	}
	// Each job stands for an equal share of the work, so one that has much of it counts several times.
	var seconds, took float64
	shares, start := 0, cpuSeconds()
	for _, c := range chunks {
		passed += w.results.workLeft(c.Job)
		own := int(math.Round(passed/total*maxRehearsed)) - shares
		if own == 0 {
			continue
		}
		shares += own
		share := float64(own) / maxRehearsed
		stride := 1 + int(work(c.Job)/(share*sampledWork))
		part, whole, err := w.machine.Baker.Rehearse(ctx, c.Job, new(bake.Meter), stride)
		if err != nil {
			return 0, err
		}
		took += part.Seconds()
		seconds += share * total * whole.Seconds() / work(c.Job)
	}
	// The threads' clocks also run while other programs have the cores.
	if used := cpuSeconds() - start; used > 0 && used < took {
		seconds *= used / took
	}
	return seconds / float64(min(w.machine.Budget.Threads, runtime.GOMAXPROCS(0))), nil
}

// cpuSeconds returns the processor time that the program has used, or zero if the system does not say.
func cpuSeconds() float64 {
	times, err := (&process.Process{Pid: int32(os.Getpid())}).Times()
	if err != nil {
		return 0
	}
	return times.User + times.System
}
