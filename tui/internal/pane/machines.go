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

// machinesPane is the table of the cluster's workers.
type machinesPane struct{ list[build.Machine] }

func newMachines(d *Shared) *machinesPane {
	type machine = build.Machine
	type column = widget.Column[machine]
	p := &machinesPane{list[machine]{Shared: d}}
	figure := func(title string, width, spare int, of func(machine) float64, write func(float64) canvas.Span) column {
		return column{
			Title: title, Width: width, Grow: 1, Right: true, Spare: spare,
			Cell:  func(m machine) canvas.Span { return write(of(m)) },
			Order: func(a, b machine) int { return cmp.Compare(of(b), of(a)) },
		}
	}
	count := func(n float64) canvas.Span { return d.text(compact(n)) }
	size := func(n float64) canvas.Span { return d.text(plain.Bytes(int64(n))) }
	faults := func(n float64) canvas.Span {
		if n > 0 {
			return d.Theme.Bad.Span(compact(n))
		}
		return d.faint("0")
	}
	p.Columns = []column{
		{Title: "Machine", Width: 14, Grow: 3, Cell: func(m machine) canvas.Span { return d.text(m.Name) },
			Order: func(a, b machine) int { return cmp.Compare(a.Name, b.Name) }},
		{Title: "Chunk", Width: 20, Grow: 6, Cell: p.doing},
		figure("Rays/s", 7, 0, func(m machine) float64 { return m.RaysPerSecond }, count),
		figure("Threads", 8, 5, func(m machine) float64 { return float64(m.Threads) }, count),
		figure("Traced", 7, 4, func(m machine) float64 { return float64(m.Traced) }, count),
		figure("Received", 9, 2, func(m machine) float64 { return float64(m.Received) }, size),
		figure("Sent", 9, 3, func(m machine) float64 { return float64(m.Sent) }, size),
		figure("Failures", 9, 1, func(m machine) float64 { return float64(m.Failures) }, faults),
	}
	p.Words = func(m machine) string { return m.Name + " " + p.doing(m).Text }
	p.Same = func(a, b machine) bool { return a.ID == b.ID }
	return p
}

// doing tells of a worker's oldest job, and names its others.
func (p *machinesPane) doing(m build.Machine) canvas.Span {
	switch {
	case m.Problem != "":
		return p.Theme.Warn.Span("other version: " + m.Version)
	case len(m.Jobs) == 0:
		return p.faint("idle")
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

func (p *machinesPane) Draw(c canvas.Canvas, focused bool) Label {
	cluster := &p.World.Machines
	if p.version != p.World.Events {
		p.version = p.World.Events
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
