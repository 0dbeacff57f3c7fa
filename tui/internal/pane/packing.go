package pane

import (
	"cmp"
	"fmt"
	"slices"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/export/unreal"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/widget"
)

type choice struct {
	unreal.Choice
	profile string
	saves   int64
}

// Packing shows what each choice of an Unreal profile would save.
type Packing struct{ list[choice] }

func newPacking(d *Shared) *Packing {
	p := &Packing{list: list[choice]{Shared: d}}
	p.Columns = []widget.Column[choice]{
		{Title: "Profile", Width: 8, Grow: 1, Cell: func(c choice) canvas.Span { return d.faint(c.profile) }},
		{Title: "With", Width: 22, Grow: 2, Cell: func(c choice) canvas.Span {
			if c.Setting == "" {
				return d.Theme.Accent.Span("no change")
			}
			return d.text(c.Setting)
		}},
		{Title: "GPU", Width: 10, Right: true,
			Cell:  func(c choice) canvas.Span { return d.text(plain.Bytes(c.Memory)) },
			Order: func(a, b choice) int { return cmp.Compare(a.Memory, b.Memory) }},
		{Title: "Difference", Width: 24, Grow: 1, Right: true, Cell: p.difference},
	}
	p.Words = func(c choice) string { return c.profile + " " + c.Setting }
	p.Same = func(a, b choice) bool { return p.Words(a) == p.Words(b) }
	return p
}

func (p *Packing) difference(c choice) canvas.Span {
	amount := max(c.saves, -c.saves)
	text := fmt.Sprintf("%s, %.0f%%", plain.Bytes(amount), 100*float64(amount)/float64(c.Memory+c.saves))
	switch {
	case c.saves > 0:
		return p.Theme.Good.Span("saves " + text)
	case c.saves < 0:
		return p.Theme.Warn.Span("costs " + text)
	}
	return p.faint("–")
}

func (p *Packing) profiles() []config.Export {
	all := slices.Clone(p.World.Config.Exports)
	return slices.DeleteFunc(all, func(e config.Export) bool { return e.Target != "unreal" })
}

// Wanted reports whether the project has a profile for it to show.
func (p *Packing) Wanted() bool { return len(p.profiles()) > 0 }

func choicesOf(dir string, profiles []config.Export) (rows []choice, err error) {
	for _, profile := range profiles {
		choices, err := unreal.Choices(dir, profile)
		if err != nil {
			return nil, err
		}
		for _, c := range choices {
			rows = append(rows, choice{c, profile.Name, choices[0].Memory - c.Memory})
		}
	}
	return rows, nil
}

func (p *Packing) Draw(c canvas.Canvas, focused bool) Label {
	if !p.World.Busy() { // the bake is whole only between rounds
		dir, profiles := p.Controls.Out(), p.profiles()
		p.load(p.World.Figures+p.World.Logged, func([]build.ChunkPlan) ([]choice, error) {
			return choicesOf(dir, profiles)
		})
	}
	whenEmpty := "This list fills when the bake is done."
	if p.err != nil {
		whenEmpty = p.err.Error()
	}
	return p.draw(c, focused, "Unreal packing", whenEmpty)
}
