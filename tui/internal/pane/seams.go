package pane

import (
	"cmp"
	"context"
	"image"
	"strings"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/scene/quality"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// seamsPane lists the seams of the whole world, worst first.
type seamsPane struct{ list[report.ListedSeam] }

func newSeams(d *Shared) *seamsPane {
	type seam = report.ListedSeam
	p := &seamsPane{list: list[seam]{Shared: d, scopes: []keys.Scope{keys.Seams}}}
	p.Columns = []widget.Column[seam]{
		{Title: "Shipped", Width: 7, Right: true, Cell: p.shipped},
		{Title: "Raw", Width: 6, Right: true, Spare: 1,
			Cell: func(s seam) canvas.Span { return d.faint(plain.Percent(s.Raw)) }},
		{Title: " Kind", Width: 7, Cell: func(s seam) canvas.Span { return d.text(" " + string(s.Kind)) }},
		{Title: "Between", Width: 20, Grow: 1, Cell: func(s seam) canvas.Span {
			if s.Waiver != "" {
				return d.faint(waivedText(s) + seamObjects(s))
			}
			return d.text(seamObjects(s))
		}},
		{Title: "Chunks", Width: 13, Spare: 2, Cell: func(s seam) canvas.Span { return d.faint(seamChunks(s)) }},
	}
	p.Words = func(s seam) string {
		return strings.Join([]string{string(s.Kind), seamObjects(s), seamChunks(s), waivedText(s)}, " ")
	}
	p.Same = func(a, b seam) bool {
		return a.Kind == b.Kind && a.Chunk == b.Chunk &&
			a.Sides[0].Object == b.Sides[0].Object && a.Sides[1].Object == b.Sides[1].Object
	}
	return p
}

func seamObjects(s report.ListedSeam) string {
	if s.Kind == quality.ChartEdge {
		return s.Sides[0].Object.Name
	}
	return s.Sides[0].Object.Name + " | " + s.Sides[1].Object.Name
}

func seamChunks(s report.ListedSeam) string {
	if other := s.Sides[1].Chunk; other != "" && other != s.Chunk {
		return s.Chunk + " | " + other
	}
	return s.Chunk
}

func waivedText(s report.ListedSeam) string {
	if s.Waiver == "" {
		return ""
	}
	return "waived: "
}

// shipped returns a seam's error, marked if it makes its chunk fail a gate.
func (p *seamsPane) shipped(s report.ListedSeam) canvas.Span {
	text := plain.Percent(s.Shipped)
	switch s.Judge(p.World.Config) {
	case report.Waived:
		return p.Theme.Warn.Span("~" + text)
	case report.Fail:
		return p.Theme.Bad.Span("!" + text)
	default:
		return p.text(text)
	}
}

func (p *seamsPane) Do(action keys.Action) Request {
	seam, ok := p.Row()
	if !ok || p.Table.Do(action) {
		return nil
	}
	p.Selected = seam.Chunk
	switch side := seam.Sides[0]; action {
	case keys.Open:
		return Inspect{}
	case keys.Look:
		viewer := p.Viewer
		return p.lookFrom(func(ctx context.Context) render.Camera {
			camera, _ := viewer.ViewOfSeam(ctx, seam.Seam, 0.5)
			return camera
		}, render.Seams)
	case keys.Texels:
		at := texelOf(side)
		return Texel{side.Page, &at}
	case keys.Waive:
		return p.askToWaive(seam)
	}
	return nil
}

func (d *Shared) askToWaive(seam report.ListedSeam) Request {
	if seam.Waiver != "" {
		return Refusal("This seam is waived already; " + keys.For(keys.Edit, keys.Baking) + " opens kiln.toml")
	}
	return Question{"Why waive this seam?", func(reason string) Request { return d.waive(seam, reason) }}
}

func texelOf(side quality.SeamSide) image.Point {
	return image.Pt(int(side.Texel[0]), int(side.Texel[1]))
}

func (d *Shared) waive(seam report.ListedSeam, reason string) Request {
	reason = strings.TrimSpace(reason)
	if reason == "" {
		return Refusal("Not waived: a waiver needs a reason")
	}
	ceiling := report.CeilingFor(seam.Seam)
	failure := d.edit("the waiver for "+seamObjects(seam), func(draft *config.Draft) {
		draft.Waive(seam.Sides[0].Object, seam.Sides[1].Object, reason, ceiling)
	})
	if failure != nil {
		return failure
	}
	return Notice{"Waived in kiln.toml, up to " + plain.Percent(ceiling) + ": " + seamObjects(seam), state.Success}
}

func (p *seamsPane) refresh() {
	settings := p.World.Config
	p.load(p.World.Figures, func(chunks []build.ChunkPlan) ([]report.ListedSeam, error) {
		return report.ListSeams(settings, chunks), nil
	})
}

func (p *seamsPane) Draw(c canvas.Canvas, focused bool) Label {
	p.refresh()
	whenEmpty := p.whenEmpty("No seam was found: no surface runs on smoothly across an edge.")
	label := p.draw(c, focused, "Seams", whenEmpty)
	label.Note = cmp.Or(label.Note, "worst first")
	return label
}
