package pane

import (
	"cmp"
	"fmt"
	"slices"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/widget"
)

// meter is a pane that only shows.
type meter struct{ *Desk }

func (meter) Scopes() []keys.Scope   { return nil }
func (meter) Do(keys.Action) Request { return nil }
func (meter) Mouse(Mouse) Request    { return nil }

// history draws one figure of the recent samples. With a top of 0 it is scaled to its own peak.
func (m meter) history(c canvas.Canvas, top float64, pen canvas.Pen, figure func(*build.Progress) float64) {
	samples := m.World.Samples[max(len(m.World.Samples)-2*c.W, 0):]
	values := make([]float64, len(samples))
	for i := range samples {
		values[i] = figure(&samples[i])
	}
	if top == 0 && len(values) > 0 {
		top = slices.Max(values)
	}
	widget.NewPlot(c, m.Theme).History(values, top, pen)
}

// Workers shows the load and the steals of each worker.
type Workers struct{ meter }

// NewWorkers returns the pane of workers.
func NewWorkers(d *Desk) Workers { return Workers{meter{d}} }

// Draw implements [Pane].
func (p Workers) Draw(c canvas.Canvas, _ bool) Label {
	const narrowest = 22
	workers, th := p.World.Progress.Workers, p.Theme
	label := Label{Title: "Workers", Note: "load, steals"}
	c = c.Inset(1)
	if len(workers) == 0 || c.H == 0 {
		p.explain(c, "No work yet.")
		return label
	}
	columns := min((len(workers)+c.H-1)/c.H, max(c.W/narrowest, 1))
	rows := min((len(workers)+columns-1)/columns, c.H)
	height, width := c.H/rows, (c.W+2)/columns
	for i, worker := range workers[:min(len(workers), rows*columns)] {
		box := c.Sub(i/rows*width, i%rows*height, width-2, height)
		x := box.Write(0, 0, th.Faint.Span(fmt.Sprintf("%-2d", i+1)), th.Strong.Span(fmt.Sprintf("%4.0f%% ", 100*worker.Load)))
		steals, graph := compact(float64(worker.Steals)), box.Sub(0, 1, box.W, box.H-1)
		if height == 1 {
			graph = box.Sub(x, 0, box.W-x-7, 1)
		} else if box.W >= 40 {
			steals = compact(float64(worker.Tasks)) + " tasks, " + steals + " steals"
		} else if box.W >= narrowest {
			steals += " steals"
		}
		box.Right(0, th.Faint.Span(steals))
		p.history(graph, 1, th.Good, func(s *build.Progress) float64 {
			if i >= len(s.Workers) {
				return 0
			}
			return s.Workers[i].Load
		})
	}
	if hidden := len(workers) - rows*columns; hidden > 0 {
		label.Place = fmt.Sprintf("%d more: %s enlarges", hidden, keys.For(keys.Enlarge, keys.Global))
	}
	return label
}

// compact writes a large count in a few characters.
func compact(n float64) string {
	switch {
	case n >= 999.5e6:
		return fmt.Sprintf("%.3g G", n/1e9)
	case n >= 999.5e3:
		return fmt.Sprintf("%.3g M", n/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.3g k", n/1e3)
	}
	return fmt.Sprintf("%.0f", n)
}

// Pace shows rays a second, the queue and the time left.
type Pace struct{ meter }

// NewPace returns the pane of the bake's pace.
func NewPace(d *Desk) Pace { return Pace{meter{d}} }

// Draw implements [Pane].
func (p Pace) Draw(c canvas.Canvas, _ bool) Label {
	now, th := p.World.Progress, p.Theme
	c = c.Inset(1)
	graphs := []struct {
		title, value string
		pen          canvas.Pen
		figure       func(*build.Progress) float64
	}{
		{"Rays a second", compact(now.RaysPerSecond), th.Accent, func(s *build.Progress) float64 { return s.RaysPerSecond }},
		{"Queue", plain.Count(now.Queued, "chunk"), th.Info, func(s *build.Progress) float64 { return float64(s.Queued) }},
		{"Time left", p.seconds(now.Left).Text, th.Warn, func(s *build.Progress) float64 { return s.Left }},
	}
	for i, g := range graphs {
		var box canvas.Canvas
		left := len(graphs) - i
		box, c = c.SplitY((c.H + left - 1) / left)
		heading, graph := box.SplitY(1)
		heading.Text(0, 0, g.title, th.Faint)
		heading.Right(0, th.Strong.Span(g.value))
		p.history(graph, 0, g.pen, g.figure)
	}
	return Label{Title: "Pace"}
}

// Stages shows where the threads' time has gone in the latest round.
type Stages struct{ meter }

// NewStages returns the pane of time by stage.
func NewStages(d *Desk) Stages { return Stages{meter{d}} }

// Draw implements [Pane].
func (p Stages) Draw(c canvas.Canvas, _ bool) Label {
	stages, th, total := slices.Clone(p.World.Progress.Stages), p.Theme, 0.0
	for _, stage := range stages {
		total += stage.Seconds
	}
	c = c.Inset(1)
	if total == 0 {
		p.explain(c, "No work yet.")
		return Label{Title: "Time by stage"}
	}
	if len(stages) > c.H { // the dearest, then
		slices.SortStableFunc(stages, func(a, b build.StageTime) int { return cmp.Compare(b.Seconds, a.Seconds) })
	}
	for y, stage := range stages[:min(len(stages), c.H)] {
		c.Text(0, y, stage.Stage, th.Faint)
		if c.W >= 22 {
			widget.Bar(c.Sub(8, y, c.W-16, 1), th, stage.Seconds/total, th.Accent)
		}
		c.Right(y, th.Text.Span(plain.Seconds(stage.Seconds)))
	}
	return Label{Title: "Time by stage"}
}

// Memory shows memory by use, against the budget.
type Memory struct{ meter }

// NewMemory returns the pane of memory.
func NewMemory(d *Desk) Memory { return Memory{meter{d}} }

// Draw implements [Pane].
func (p Memory) Draw(c canvas.Canvas, _ bool) Label {
	use, th := p.World.Progress.Memory, p.Theme
	c = c.Inset(1)
	if use.Budget == 0 {
		p.explain(c, "No work yet.")
		return Label{Title: "Memory"}
	}
	parts := []struct {
		name  string
		bytes int64
		pen   canvas.Pen
	}{{"Jobs", use.Jobs, th.Accent}, {"Assets", use.Assets, th.Good}, {"Results", use.Results, th.Warn}, {"Process", use.Process, th.Info}}
	for y, part := range parts {
		c.Text(0, y, part.name, th.Faint)
		widget.Bar(c.Sub(8, y, c.W-17, 1), th, float64(part.bytes)/float64(use.Budget), part.pen)
		c.Right(y, th.Text.Span(plain.Bytes(part.bytes)))
	}
	_, graph := c.SplitY(len(parts))
	p.history(graph, float64(use.Budget), th.Info, func(s *build.Progress) float64 { return float64(s.Memory.Process) })
	return Label{Title: "Memory", Note: "of " + plain.Bytes(use.Budget)}
}
