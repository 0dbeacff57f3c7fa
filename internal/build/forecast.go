package build

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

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
	Estimate float64             `json:"estimate"` // seconds to bring baked/ up to date
	Budget   int64               `json:"budget"`   // bytes
}

// Plan reads a project and says what a bake would do, without taking its lock. The cost is filled in only if
// estimate is set, since that takes unwrapping every mesh.
func Plan(ctx context.Context, o Options, estimate bool) (f *Forecast, err error) {
	w, err := open(o, machine.NewBudget)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	start := time.Now()
	world, err := w.load(ctx, project.Hooks{})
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
	for _, c := range traced {
		f.Cost.Estimate += w.results.workLeft(c.Job) / (w.memo.saved.Pace * float64(budget.Threads))
	}
	if err := checkFit(w.machine, world, traced, w.results.cached); err != nil {
		f.Warnings = append(f.Warnings, err.Error())
	}
	for _, c := range chunks {
		f.Cost.Pages[c.ID], err = w.machine.Baker.PageSizes(ctx, c.Job)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return f, nil
}
