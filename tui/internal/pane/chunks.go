package pane

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"kiln/internal/base/plain"
	"kiln/internal/report"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// chunksPane is the table of chunks, with their figures against the gates.
type chunksPane struct {
	list[*state.Chunk]
	failingOnly bool
	failing     int
	longest     int // of the IDs
}

type chunkColumn = widget.Column[*state.Chunk]

func newChunks(d *Shared) *chunksPane {
	p := &chunksPane{list: list[*state.Chunk]{Shared: d, scopes: []keys.Scope{keys.Chunks}}}
	figure := func(title string, width, spare int, measure *report.Measure) chunkColumn {
		return chunkColumn{
			Title: title, Width: width, Grow: 1, Right: true, Spare: spare, Order: worstFirst(measure),
			Cell: func(c *state.Chunk) canvas.Span { return d.figure(c, measure) },
		}
	}
	p.Columns = []chunkColumn{
		{Title: "Chunk", Grow: 2, Order: state.ByPlace, Cell: func(c *state.Chunk) canvas.Span {
			if c.Prefab != "" && len(c.ID) > p.Columns[0].Width {
				return d.text(c.Prefab)
			}
			return d.text(c.ID)
		}},
		{Title: "State", Width: 10, Grow: 1, Cell: d.statusText,
			Order: func(a, b *state.Chunk) int { return cmp.Compare(a.Status(), b.Status()) }},
		figure("Cover", 6, 1, report.Coverage),
		figure("Seam", 6, 0, report.BorderSeam),
		figure("Joint", 6, 5, report.JointSeam),
		figure("Noise", 6, 3, report.Noise),
		figure("Density", 7, 8, report.Density),
		figure("Buried", 6, 9, report.Buried),
		figure("Memory", 8, 2, report.BakeMemory),
		figure("GPU", 9, 7, report.GPUMemory),
		{Title: "Time", Width: 7, Grow: 1, Right: true, Spare: 6,
			Cell:  func(c *state.Chunk) canvas.Span { return d.seconds(c.Took) },
			Order: func(a, b *state.Chunk) int { return cmp.Compare(b.Took, a.Took) }},
		{Title: "Gates", Width: 6, Grow: 1, Right: true, Spare: 4, Cell: d.verdict,
			Order: func(a, b *state.Chunk) int { return len(b.FailedGates()) - len(a.FailedGates()) }},
	}
	p.Words = func(c *state.Chunk) string { return c.ID + " " + c.Status().String() + " " + d.verdict(c).Text }
	p.Same = func(a, b *state.Chunk) bool { return a.ID == b.ID }
	return p
}

func worstFirst(measure *report.Measure) func(a, b *state.Chunk) int {
	badness := func(c *state.Chunk) float64 {
		switch {
		case c.Measures == nil:
			return math.Inf(-1)
		case measure.Floor:
			return -measure.Of(c.Measures)
		}
		return measure.Of(c.Measures)
	}
	return func(a, b *state.Chunk) int { return cmp.Compare(badness(b), badness(a)) }
}

func (d *Shared) verdict(c *state.Chunk) canvas.Span {
	switch {
	case len(c.FailedGates()) > 0:
		return d.Theme.Bad.Span(plain.Number(len(c.FailedGates())) + " fail")
	case c.Measures == nil:
		return d.faint("–")
	case len(c.Failures) > 0 || d.World.Failure != "":
		return d.Theme.Warn.Span("stale")
	}
	return d.Theme.Good.Span("pass")
}

func (p *chunksPane) Do(action keys.Action) Request {
	if action == keys.Failing {
		p.failingOnly = !p.failingOnly
		p.fill()
	} else if !p.Table.Do(action) {
		return p.visit(action)
	}
	p.choose()
	return nil
}

func (p *chunksPane) Mouse(m Mouse) Request {
	defer p.choose()
	return p.list.Mouse(m)
}

func (p *chunksPane) SetFilter(text string) {
	p.Table.SetFilter(text)
	p.choose()
}

func (p *chunksPane) choose() {
	if c, ok := p.Row(); ok {
		p.Selected = c.ID
	}
}

func (p *chunksPane) fill() {
	p.version = p.World.Events
	p.longest = 0
	for _, c := range p.World.Chunks {
		p.longest = max(p.longest, min(len(c.ID), 16))
	}
	passes := func(c *state.Chunk) bool { return len(c.FailedGates()) == 0 }
	failing := slices.DeleteFunc(slices.Clone(p.World.Chunks), passes)
	p.failing = len(failing)
	if p.failingOnly {
		p.SetRows(failing)
	} else {
		p.SetRows(p.World.Chunks)
	}
}

func (p *chunksPane) Draw(c canvas.Canvas, focused bool) Label {
	if p.version != p.World.Events {
		p.fill()
	}
	const besideID = 36 // the state, the coverage, the seam and the memory
	p.Columns[0].Width = max(min(p.longest, c.W-besideID), len(p.Columns[0].Title)+1)
	p.Find(func(c *state.Chunk) bool { return c.ID == p.Selected })
	if focused {
		p.choose() // the selected chunk may be one that is filtered out
	}
	whenEmpty, note := "", ""
	if p.failingOnly {
		whenEmpty, note = "No chunk fails a gate.", "failing only"
	} else if p.failing > 0 {
		note = plain.Number(p.failing) + " failing"
	}
	label := p.draw(c, focused, "Chunks", whenEmpty)
	label.Note = strings.TrimSpace(note + " " + label.Note)
	return label
}
