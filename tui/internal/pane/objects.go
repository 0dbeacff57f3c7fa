package pane

import (
	"cmp"
	"math"
	"slices"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/scene/quality"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/widget"
)

type problem = report.InChunk[quality.Problem]

// problemsPane lists what is wrong with single objects.
type problemsPane struct{ list[problem] }

func newProblems(d *Shared) *problemsPane {
	p := &problemsPane{list: list[problem]{Shared: d, scopes: []keys.Scope{keys.Objects}}}
	p.Columns = []widget.Column[problem]{
		{Title: "Object", Width: 16, Grow: 3, Cell: func(o problem) canvas.Span { return d.text(o.Item.Object.Name) }},
		{Title: "Problem", Width: 16, Cell: func(o problem) canvas.Span {
			if slices.Contains(d.World.Config.Gates.Problems, o.Item.Kind) {
				return d.Theme.Bad.Span("!" + string(o.Item.Kind))
			}
			return d.Theme.Warn.Span(string(o.Item.Kind))
		}},
		{Title: "File", Width: 12, Grow: 2, Spare: 1,
			Cell: func(o problem) canvas.Span { return d.faint(o.Item.Object.File) }},
		{Title: "Chunk", Width: 7, Grow: 1, Cell: func(o problem) canvas.Span { return d.faint(o.Chunk) }},
	}
	p.Words = func(o problem) string {
		return o.Item.Object.Name + " " + string(o.Item.Kind) + " " + o.Item.Object.File + " " + o.Chunk
	}
	p.Same = func(a, b problem) bool { return a.Item.Place == b.Item.Place && a.Item.Kind == b.Item.Kind }
	return p
}

func (p *problemsPane) Do(action keys.Action) Request {
	const radius = 4 // metres; a problem does not tell its object's size
	if row, ok := p.Row(); ok && action == keys.Look {
		p.Selected = row.Chunk
		if row.Item.Kind == quality.WhollyBuried {
			return p.lookAt(row.Item.Place, radius, render.Buried)
		}
		return p.lookAt(row.Item.Place, radius, "")
	}
	return p.list.Do(action)
}

func (p *problemsPane) Draw(c canvas.Canvas, focused bool) Label {
	gated := p.World.Config.Gates.Problems
	p.load(p.World.Figures, func(chunks []build.ChunkPlan) ([]problem, error) {
		rows := report.Problems(chunks)
		slices.SortStableFunc(rows, func(a, b problem) int { // those that fail a gate first
			byGate := slices.Index(gated, b.Item.Kind) - slices.Index(gated, a.Item.Kind)
			return cmp.Or(byGate, cmp.Compare(a.Item.Object.Name, b.Item.Object.Name))
		})
		return rows, nil
	})
	if row, ok := p.Row(); ok {
		var foot canvas.Canvas
		c, foot = c.SplitY(c.H - 3)
		foot.Row(0).Repeat("─", p.Theme.Border)
		foot.Inset(1).Paragraph(1, row.Item.Detail, p.Theme.Text)
	}
	return p.draw(c, focused, "Problems", p.whenEmpty("No object has a problem."))
}

type usage struct {
	*quality.Usage
	chunk string
	share float64 // of the rectangles of all the objects
}

// usagePane lists the objects that use the most texels.
type usagePane struct{ list[usage] }

func newUsage(d *Shared) *usagePane {
	p := &usagePane{list: list[usage]{Shared: d, scopes: []keys.Scope{keys.Objects}}}
	percent := func(part, whole int) string { return plain.Percent(float64(part) / float64(max(whole, 1))) }
	number := func(title string, width, spare int, text func(usage) string) widget.Column[usage] {
		return widget.Column[usage]{
			Title: title, Width: width, Right: true, Spare: spare,
			Cell: func(o usage) canvas.Span { return d.text(text(o)) },
		}
	}
	p.Columns = []widget.Column[usage]{
		{Title: "Object", Width: 16, Grow: 4, Cell: func(o usage) canvas.Span { return d.text(o.Object.Name) }},
		{Title: "File", Width: 14, Grow: 2, Spare: 5,
			Cell: func(o usage) canvas.Span { return d.faint(o.Object.File) }},
		{Title: "Chunk", Width: 7, Cell: func(o usage) canvas.Span { return d.faint(o.chunk) }},
		number("Texels", 9, 0, func(o usage) string { return plain.Number(o.Texels) }),
		number("Share", 6, 0, func(o usage) string { return plain.Percent(o.share) }),
		number("Mapped", 7, 1, func(o usage) string { return percent(o.Mapped, o.Texels) }),
		number("Buried", 7, 2, func(o usage) string { return percent(o.Buried, o.Mapped) }),
		number("Charts", 7, 3, func(o usage) string { return plain.Number(o.Charts) }),
		number("Noise", 6, 4, func(o usage) string { return plain.Percent(o.Noise) }),
		number("Splits", 7, 6, func(o usage) string { return plain.Number(o.Splits) }),
		number("Backs", 7, 7, func(o usage) string { return plain.Number(o.Backs) }),
	}
	p.Words = func(o usage) string { return o.Object.Name + " " + o.Object.File + " " + o.chunk }
	p.Same = func(a, b usage) bool { return a.Place == b.Place }
	return p
}

func (p *usagePane) Do(action keys.Action) Request {
	if row, ok := p.Row(); ok && action == keys.Look {
		p.Selected = row.chunk
		// The side of a square with the object's area is a fair guess at its size.
		perMetre := p.World.Config.Lightmap.TexelsPerMeter * cmp.Or(row.Density, 1)
		return p.lookAt(row.Place, max(0.6*math.Sqrt(float64(row.Mapped))/perMetre, 1), "")
	}
	return p.list.Do(action)
}

func (p *usagePane) Draw(c canvas.Canvas, focused bool) Label {
	p.load(p.World.Figures, usageOf)
	label := p.draw(c, focused, "Texel use", p.whenEmpty("No object has a lightmap."))
	label.Note = cmp.Or(label.Note, "most first")
	return label
}

func usageOf(chunks []build.ChunkPlan) (rows []usage, _ error) {
	objects, total := report.Objects(chunks), 0
	for _, o := range objects {
		total += o.Item.Texels
	}
	for _, o := range objects {
		rows = append(rows, usage{o.Item, o.Chunk, float64(o.Item.Texels) / float64(max(total, 1))})
	}
	return rows, nil
}
