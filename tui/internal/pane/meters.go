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
type meter struct{ draw func(canvas.Canvas) Label }

func (*meter) Scopes() []keys.Scope                 { return nil }
func (*meter) Do(keys.Action) Request               { return nil }
func (*meter) Mouse(Mouse) Request                  { return nil }
func (m *meter) Draw(c canvas.Canvas, _ bool) Label { return m.draw(c.Inset(1)) }

// history draws one figure of the recent samples. With a top of 0 it is scaled to its own peak.
func (d *Shared) history(c canvas.Canvas, top float64, style canvas.Style, figure func(*build.Progress) float64) {
	samples := d.World.Samples[max(len(d.World.Samples)-2*c.W, 0):]
	values := make([]float64, len(samples))
	for i := range samples {
		values[i] = figure(&samples[i])
	}
	if top == 0 && len(values) > 0 {
		top = slices.Max(values)
	}
	widget.NewPlot(c, d.Theme).History(values, top, style)
}

// drawWorkers shows the load and the steals of each worker.
func (d *Shared) drawWorkers(c canvas.Canvas) Label {
	const narrowest = 22
	workers, th := d.World.Progress.Workers, d.Theme
	label := Label{Title: "Workers", Note: "load, steals"}
	if len(workers) == 0 || c.H == 0 {
		d.explain(c, "No work yet.")
		return label
	}
	columns := min((len(workers)+c.H-1)/c.H, max(c.W/narrowest, 1))
	rows := min((len(workers)+columns-1)/columns, c.H)
	height, width := c.H/rows, (c.W+2)/columns
	for i, worker := range workers[:min(len(workers), rows*columns)] {
		box := c.Sub(i/rows*width, i%rows*height, width-2, height)
		load := th.Strong.Span(fmt.Sprintf("%4.0f%% ", 100*worker.Load))
		x := box.Write(0, 0, th.Faint.Span(fmt.Sprintf("%-2d", i+1)), load)
		steals, graph := compact(float64(worker.Steals)), box.Sub(0, 1, box.W, box.H-1)
		if height == 1 {
			graph = box.Sub(x, 0, box.W-x-7, 1)
		} else if box.W >= 40 {
			steals = compact(float64(worker.Tasks)) + " tasks, " + steals + " steals"
		} else if box.W >= narrowest {
			steals += " steals"
		}
		box.Right(0, th.Faint.Span(steals))
		d.history(graph, 1, th.Good, func(s *build.Progress) float64 {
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

// drawPace shows rays a second, the queue and the time left.
func (d *Shared) drawPace(c canvas.Canvas) Label {
	now, th := d.World.Progress, d.Theme
	left := 3
	graph := func(title, value string, style canvas.Style, figure func(*build.Progress) float64) {
		box, rest := c.SplitY((c.H + left - 1) / left)
		c, left = rest, left-1
		heading, area := box.SplitY(1)
		heading.Text(0, 0, title, th.Faint)
		heading.Right(0, th.Strong.Span(value))
		d.history(area, 0, style, figure)
	}
	type sample = *build.Progress
	graph("Rays a second", compact(now.RaysPerSecond), th.Accent, func(s sample) float64 { return s.RaysPerSecond })
	graph("Queue", plain.Count(now.Queued, "chunk"), th.Info, func(s sample) float64 { return float64(s.Queued) })
	graph("Time left", d.seconds(now.Left).Text, th.Warn, func(s sample) float64 { return s.Left })
	return Label{Title: "Pace"}
}

// drawStages shows where the threads' time has gone in the latest round.
func (d *Shared) drawStages(c canvas.Canvas) Label {
	stages, th := slices.Clone(d.World.Progress.Stages), d.Theme
	var total float64
	for _, stage := range stages {
		total += stage.Seconds
	}
	if total == 0 {
		d.explain(c, "No work yet.")
		return Label{Title: "Time by stage"}
	}
	if len(stages) > c.H { // show the slowest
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

// drawMemory shows memory by use, against the budget.
func (d *Shared) drawMemory(c canvas.Canvas) Label {
	use, th := d.World.Progress.Memory, d.Theme
	if use.Budget == 0 {
		d.explain(c, "No work yet.")
		return Label{Title: "Memory"}
	}
	budget := float64(use.Budget)
	bar := func(y int, name string, bytes int64, style canvas.Style) {
		c.Text(0, y, name, th.Faint)
		widget.Bar(c.Sub(8, y, c.W-17, 1), th, float64(bytes)/budget, style)
		c.Right(y, th.Text.Span(plain.Bytes(bytes)))
	}
	bar(0, "Jobs", use.Jobs, th.Accent)
	bar(1, "Assets", use.Assets, th.Good)
	bar(2, "Results", use.Results, th.Warn)
	bar(3, "Process", use.Process, th.Info)
	_, graph := c.SplitY(4)
	d.history(graph, budget, th.Info, func(s *build.Progress) float64 { return float64(s.Memory.Process) })
	return Label{Title: "Memory", Note: "of " + plain.Bytes(use.Budget)}
}
