package pane

import (
	"slices"
	"time"

	"kiln/tui/internal/canvas"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// logLine is one line of an entry that has been wrapped.
type logLine struct {
	state.Entry
	index int
	text  string
}

// logPane tells of changes and rebakes, the newest last. It follows the end unless the user has left it.
type logPane struct {
	list[logLine]
	lines         []logLine
	logged, width int
}

func newLog(d *Shared) *logPane {
	p := &logPane{list: list[logLine]{Shared: d}}
	p.Columns = []widget.Column[logLine]{
		{Width: len(time.TimeOnly), Cell: func(l logLine) canvas.Span {
			if l.index > 0 {
				return canvas.Span{}
			}
			return d.faint(l.At.Format(time.TimeOnly))
		}},
		{Grow: 1, Cell: func(l logLine) canvas.Span { return d.Style(l.Severity).Span(l.text) }},
	}
	p.Words = func(l logLine) string { return l.Text }
	p.Same = func(a, b logLine) bool { return a.Serial == b.Serial && a.index == b.index }
	return p
}

func (p *logPane) Draw(c canvas.Canvas, focused bool) Label {
	following := !focused || p.Cursor() >= p.Len()-1
	if p.width != c.W {
		p.lines, p.logged, p.width = nil, 0, c.W
	}
	if p.logged != p.World.Logged {
		p.wrap()
	}
	if following {
		p.MoveTo(p.Len())
	}
	if !focused && p.Filter() == "" {
		p.Table.Draw(c, p.Theme, canvas.Style{})
		return Label{Title: "Log"}
	}
	return p.draw(c, focused, "Log", "")
}

// wrap adds the entries that are new, and drops those that the log no longer keeps.
func (p *logPane) wrap() {
	log := p.World.Log
	p.lines = slices.DeleteFunc(p.lines, func(l logLine) bool { return l.Serial < log[0].Serial })
	for _, entry := range log[max(len(log)-(p.World.Logged-p.logged), 0):] {
		for i, text := range canvas.Wrap(entry.Text, p.width-len(time.TimeOnly)-3) {
			p.lines = append(p.lines, logLine{entry, i, text})
		}
	}
	p.logged = p.World.Logged
	p.SetRows(p.lines)
}
