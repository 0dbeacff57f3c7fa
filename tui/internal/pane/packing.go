package pane

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/export"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/widget"
)

type packingChoice struct {
	export.Choice
	profile string
	saves   int64
}

// Packing shows what each choice of an Unreal profile would save.
type Packing struct {
	list[packingChoice]
	changes int // the world's count, when the rows were last asked for
	busy    bool
	problem error
}

// NewPacking returns the pane of Unreal's packing.
func NewPacking(d *Desk) *Packing {
	p := &Packing{list: list[packingChoice]{Desk: d}}
	p.Columns = []widget.Column[packingChoice]{
		{Title: "Profile", Width: 8, Grow: 1, Cell: func(c packingChoice) canvas.Span { return d.Theme.Faint.Span(c.profile) }},
		{Title: "With", Width: 22, Grow: 2, Cell: func(c packingChoice) canvas.Span {
			if c.Setting == "" {
				return d.Theme.Accent.Span("no change")
			}
			return d.Theme.Text.Span(c.Setting)
		}},
		{
			Title: "GPU", Width: 10, Right: true, Cell: func(c packingChoice) canvas.Span { return d.Theme.Text.Span(plain.Bytes(c.Memory)) },
			Order: func(a, b packingChoice) int { return cmp.Compare(a.Memory, b.Memory) },
		},
		{Title: "Difference", Width: 24, Grow: 1, Right: true, Cell: p.difference},
	}
	p.Words = func(c packingChoice) string { return c.profile + " " + c.Setting }
	p.Same = func(a, b packingChoice) bool { return p.Words(a) == p.Words(b) }
	return p
}

func (p *Packing) difference(c packingChoice) canvas.Span {
	amount := max(c.saves, -c.saves)
	text := fmt.Sprintf("%s, %.0f%%", plain.Bytes(amount), 100*float64(amount)/float64(c.Memory+c.saves))
	switch {
	case c.saves > 0:
		return p.Theme.Good.Span("saves " + text)
	case c.saves < 0:
		return p.Theme.Warn.Span("costs " + text)
	}
	return p.Theme.Faint.Span("–")
}

func (p *Packing) profiles() []config.Export {
	return slices.DeleteFunc(slices.Clone(p.World.Config.Exports), func(e config.Export) bool { return e.Target != "unreal" })
}

// Wanted reports whether the project has a profile for it to show.
func (p *Packing) Wanted() bool { return len(p.profiles()) > 0 }

// refresh reads the bake between rounds, when it is whole.
func (p *Packing) refresh() {
	changes := p.World.Figures + p.World.Said
	if p.busy || p.World.Busy() || p.changes == changes {
		return
	}
	p.changes, p.busy = changes, true
	dir, profiles := p.Controls.Out(), p.profiles()
	p.Tasks = append(p.Tasks, func(context.Context) func() Request {
		rows, err := packingChoices(dir, profiles)
		return func() Request {
			p.busy, p.problem = false, err
			p.SetRows(rows)
			return nil
		}
	})
}

func packingChoices(dir string, profiles []config.Export) (rows []packingChoice, err error) {
	for _, profile := range profiles {
		choices, err := export.UnrealChoices(dir, profile)
		if err != nil {
			return nil, err
		}
		for _, c := range choices {
			rows = append(rows, packingChoice{c, profile.Name, choices[0].Memory - c.Memory})
		}
	}
	return rows, nil
}

// Draw implements [Pane].
func (p *Packing) Draw(c canvas.Canvas, focused bool) Label {
	p.refresh()
	whenEmpty := "This list fills when the bake is done."
	if p.problem != nil {
		whenEmpty = p.problem.Error()
	}
	return p.draw(c, focused, "Unreal packing", whenEmpty)
}
