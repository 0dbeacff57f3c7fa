package pane

import (
	"cmp"
	"fmt"
	"strings"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/widget"
)

// Machines is the table of the cluster's workers.
type Machines struct {
	list[build.Machine]
	events int
}

type machineColumn = widget.Column[build.Machine]

// NewMachines returns the pane of machines.
func NewMachines(d *Desk) *Machines {
	p := &Machines{list: list[build.Machine]{Desk: d}}
	figure := func(title string, width, spare int, of func(build.Machine) float64, write func(float64) canvas.Span) machineColumn {
		return machineColumn{
			Title: title, Width: width, Grow: 1, Right: true, Spare: spare,
			Cell:  func(m build.Machine) canvas.Span { return write(of(m)) },
			Order: func(a, b build.Machine) int { return cmp.Compare(of(b), of(a)) },
		}
	}
	count := func(n float64) canvas.Span { return d.Theme.Text.Span(compact(n)) }
	size := func(n float64) canvas.Span { return d.Theme.Text.Span(plain.Bytes(int64(n))) }
	faults := func(n float64) canvas.Span {
		if n > 0 {
			return d.Theme.Bad.Span(compact(n))
		}
		return d.Theme.Faint.Span("0")
	}
	p.Columns = []machineColumn{
		{
			Title: "Machine", Width: 14, Grow: 3, Cell: func(m build.Machine) canvas.Span { return d.Theme.Text.Span(m.Name) },
			Order: func(a, b build.Machine) int { return cmp.Compare(a.Name, b.Name) },
		},
		{Title: "Chunk", Width: 20, Grow: 6, Cell: p.doing},
		figure("Rays/s", 7, 0, func(m build.Machine) float64 { return m.RaysPerSecond }, count),
		figure("Threads", 8, 5, func(m build.Machine) float64 { return float64(m.Threads) }, count),
		figure("Traced", 7, 4, func(m build.Machine) float64 { return float64(m.Traced) }, count),
		figure("Received", 9, 2, func(m build.Machine) float64 { return float64(m.Received) }, size),
		figure("Sent", 9, 3, func(m build.Machine) float64 { return float64(m.Sent) }, size),
		figure("Failures", 9, 1, func(m build.Machine) float64 { return float64(m.Failures) }, faults),
	}
	p.Words = func(m build.Machine) string { return m.Name + " " + p.doing(m).Text }
	p.Same = func(a, b build.Machine) bool { return a.ID == b.ID }
	return p
}

// doing tells of a worker's oldest job, and names its others.
func (p *Machines) doing(m build.Machine) canvas.Span {
	switch {
	case m.Problem != "":
		return p.Theme.Warn.Span("other version: " + m.Version)
	case len(m.Jobs) == 0:
		return p.Theme.Faint.Span("idle")
	}
	now := m.Jobs[0]
	texts := []string{now.Chunk + " " + now.Stage}
	if now.Done > 0 && now.Done < 1 {
		texts[0] += fmt.Sprintf(" %.0f%%", 100*now.Done)
	}
	for _, job := range m.Jobs[1:] {
		texts = append(texts, job.Chunk)
	}
	return p.Theme.Accent.Span(strings.Join(texts, ", "))
}

// Draw implements [Pane].
func (p *Machines) Draw(c canvas.Canvas, focused bool) Label {
	cluster := &p.World.Machines
	if p.events != p.World.Events {
		p.events = p.World.Events
		p.SetRows(cluster.Workers)
	}
	whenEmpty := "This machine bakes alone. To share the work, start Kiln with --cluster URL."
	if cluster.Problem != "" {
		whenEmpty = strings.ToUpper(cluster.Problem[:1]) + cluster.Problem[1:] + "."
	} else if cluster.Server != "" {
		whenEmpty = "Connecting…"
	}
	label := p.draw(c, focused, "Machines", whenEmpty)
	label.Note = strings.TrimSpace(cluster.Server + " " + label.Note)
	return label
}
