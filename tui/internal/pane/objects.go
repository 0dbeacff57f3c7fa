package pane

import (
	"cmp"
	"math"
	"slices"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/render"
	"kiln/scene/quality"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/widget"
)

type problem struct {
	*quality.Problem
	chunk string
}

// Problems lists what is wrong with single objects.
type Problems struct {
	list[problem]
	digest digest[problem]
}

// NewProblems returns the list of problems.
func NewProblems(d *Desk) *Problems {
	p := &Problems{list: list[problem]{Desk: d}}
	p.Columns = []widget.Column[problem]{
		{Title: "Object", Width: 16, Grow: 3, Cell: func(o problem) canvas.Span { return d.Theme.Text.Span(o.Object.Name) }},
		{Title: "Problem", Width: 16, Cell: func(o problem) canvas.Span {
			if slices.Contains(d.World.Config.Gates.Problems, o.Kind) {
				return d.Theme.Bad.Span("!" + string(o.Kind))
			}
			return d.Theme.Warn.Span(string(o.Kind))
		}},
		{Title: "File", Width: 12, Grow: 2, Spare: 1, Cell: func(o problem) canvas.Span { return d.Theme.Faint.Span(o.Object.File) }},
		{Title: "Chunk", Width: 7, Grow: 1, Cell: func(o problem) canvas.Span { return d.Theme.Faint.Span(o.chunk) }},
	}
	p.Words = func(o problem) string {
		return o.Object.Name + " " + string(o.Kind) + " " + o.Object.File + " " + o.chunk
	}
	p.Same = func(a, b problem) bool { return a.Place == b.Place && a.Kind == b.Kind }
	return p
}

// Scopes implements [Pane].
func (p *Problems) Scopes() []keys.Scope { return []keys.Scope{keys.Objects, keys.List} }

// Do implements [Pane].
func (p *Problems) Do(action keys.Action) Request {
	const radius = 4 // metres; a problem does not tell its object's size
	if row, ok := p.Row(); ok && action == keys.Look {
		p.Selected = row.chunk
		look := lookAt(row.Place, radius)
		if row.Kind == quality.WhollyBuried {
			look.Mode = render.Buried
		}
		return look
	}
	return p.list.Do(action)
}

// Draw implements [Pane].
func (p *Problems) Draw(c canvas.Canvas, focused bool) Label {
	gated := p.World.Config.Gates.Problems
	p.digest.refresh(&p.list, func(chunks []build.ChunkPlan) []problem { return problemsOf(chunks, gated) })
	if row, ok := p.Row(); ok {
		var foot canvas.Canvas
		c, foot = c.SplitY(c.H - 3)
		foot.Row(0).Repeat("─", p.Theme.Border)
		foot.Inset(1).Paragraph(1, row.Detail, p.Theme.Text)
	}
	return p.draw(c, focused, "Problems", p.digest.whenEmpty(p.World, "No object has a problem."))
}

// problemsOf lists those that fail a gate first.
func problemsOf(chunks []build.ChunkPlan, gated []quality.ProblemKind) (rows []problem) {
	for _, chunk := range chunks {
		if chunk.Measures != nil {
			for i := range chunk.Measures.Problems {
				rows = append(rows, problem{&chunk.Measures.Problems[i], chunk.ID})
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b problem) int {
		return cmp.Or(slices.Index(gated, b.Kind)-slices.Index(gated, a.Kind), cmp.Compare(a.Object.Name, b.Object.Name))
	})
	return rows
}

type usage struct {
	*quality.Usage
	chunk string
	share float64 // of the rectangles of all the objects
}

// Usage lists the objects that use the most texels.
type Usage struct {
	list[usage]
	digest digest[usage]
}

// NewUsage returns the list of texel use.
func NewUsage(d *Desk) *Usage {
	p := &Usage{list: list[usage]{Desk: d}}
	number := func(title string, width, spare int, text func(usage) string) widget.Column[usage] {
		return widget.Column[usage]{
			Title: title, Width: width, Right: true, Spare: spare,
			Cell: func(o usage) canvas.Span { return d.Theme.Text.Span(text(o)) },
		}
	}
	p.Columns = []widget.Column[usage]{
		{Title: "Object", Width: 16, Grow: 4, Cell: func(o usage) canvas.Span { return d.Theme.Text.Span(o.Object.Name) }},
		{Title: "File", Width: 14, Grow: 2, Spare: 5, Cell: func(o usage) canvas.Span { return d.Theme.Faint.Span(o.Object.File) }},
		{Title: "Chunk", Width: 7, Cell: func(o usage) canvas.Span { return d.Theme.Faint.Span(o.chunk) }},
		number("Texels", 9, 0, func(o usage) string { return plain.Number(o.Texels) }),
		number("Share", 6, 0, func(o usage) string { return plain.Percent(o.share) }),
		number("Mapped", 7, 1, func(o usage) string { return plain.Percent(float64(o.Mapped) / float64(max(o.Texels, 1))) }),
		number("Buried", 7, 2, func(o usage) string { return plain.Percent(float64(o.Buried) / float64(max(o.Mapped, 1))) }),
		number("Charts", 7, 3, func(o usage) string { return plain.Number(o.Charts) }),
		number("Noise", 6, 4, func(o usage) string { return plain.Percent(o.Noise) }),
	}
	p.Words = func(o usage) string { return o.Object.Name + " " + o.Object.File + " " + o.chunk }
	p.Same = func(a, b usage) bool { return a.Place == b.Place }
	return p
}

// Scopes implements [Pane].
func (p *Usage) Scopes() []keys.Scope { return []keys.Scope{keys.Objects, keys.List} }

// Do implements [Pane].
func (p *Usage) Do(action keys.Action) Request {
	if row, ok := p.Row(); ok && action == keys.Look {
		p.Selected = row.chunk
		// The side of a square with the object's area is a fair guess at its size.
		perMetre := p.World.Config.Lightmap.TexelsPerMeter * cmp.Or(row.Density, 1)
		return lookAt(row.Place, max(0.6*math.Sqrt(float64(row.Mapped))/perMetre, 1))
	}
	return p.list.Do(action)
}

// Draw implements [Pane].
func (p *Usage) Draw(c canvas.Canvas, focused bool) Label {
	p.digest.refresh(&p.list, usageOf)
	label := p.draw(c, focused, "Texel use", p.digest.whenEmpty(p.World, "No object has a lightmap."))
	label.Note = cmp.Or(label.Note, "most first")
	return label
}

func usageOf(chunks []build.ChunkPlan) (rows []usage) {
	total := 0
	for _, chunk := range chunks {
		if chunk.Measures != nil {
			for i, object := range chunk.Measures.Objects {
				rows, total = append(rows, usage{Usage: &chunk.Measures.Objects[i], chunk: chunk.ID}), total+object.Texels
			}
		}
	}
	for i := range rows {
		rows[i].share = float64(rows[i].Texels) / float64(max(total, 1))
	}
	slices.SortStableFunc(rows, func(a, b usage) int { return b.Texels - a.Texels })
	return rows
}
