package pane

import (
	"cmp"
	"context"
	"strconv"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/scene/quality"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/picture"
	"kiln/tui/internal/widget"
)

// queuePane lists what blocks shipping, worst first.
type queuePane struct{ list[*report.Failures] }

func newQueue(d *Shared) *queuePane {
	type blocker = *report.Failures
	p := &queuePane{list[blocker]{Shared: d, scopes: []keys.Scope{keys.Queue}}}
	p.Columns = []widget.Column[blocker]{
		{Width: 9, Cell: func(b blocker) canvas.Span {
			if len(b.Chunks) > 1 {
				return d.faint(plain.Count(len(b.Chunks), "chunk"))
			}
			return d.faint(b.Chunk)
		}},
		{Width: 20, Grow: 1, Cell: func(b blocker) canvas.Span { return d.text(b.What) }},
	}
	p.Words = func(b blocker) string { return b.Chunk + " " + b.What + " " + b.Where() }
	p.Same = func(a, b blocker) bool { return subjectOf(a) == subjectOf(b) }
	return p
}

func subjectOf(b *report.Failures) [4]string {
	return [4]string{b.Chunk, b.Gate, b.Where(), b.Scenario}
}

func (p *queuePane) refresh() {
	if version := p.World.Figures + p.World.Logged; !p.loading && p.version != version {
		status := p.World.BakeStatus()
		p.load(version, func([]build.ChunkPlan) ([]*report.Failures, error) {
			return report.Review(status).Queue(), nil
		})
	}
}

func (p *queuePane) Do(action keys.Action) Request {
	b, ok := p.Row()
	if !ok || p.Table.Do(action) {
		return nil
	}
	if p.World.Chunk(b.Chunk) != nil {
		p.Selected = b.Chunk
	}
	switch {
	case action == keys.Look:
		p.ShowScenario(cmp.Or(b.Scenario, p.World.Scenario))
		return p.lookFrom(p.viewOf(b), render.Lit)
	case b.Seam == nil:
		return Refusal("Only a seam can be waived; " + keys.For(keys.Edit, keys.Baking) + " opens kiln.toml")
	}
	return p.askToWaive(*b.Seam)
}

// viewOf returns what finds a camera for a failure. That may read chunks, so it runs away from the update loop.
func (d *Shared) viewOf(b *report.Failures) func(context.Context) render.Camera {
	const radius = 2 // metres
	viewer := d.Viewer
	return func(ctx context.Context) (camera render.Camera) {
		switch {
		case b.Seam != nil:
			camera, _ = viewer.ViewOfSeam(ctx, b.Seam.Seam, 0.5)
		case b.Position != nil:
			place := quality.Place{Object: b.Objects[0], Position: *b.Position}
			camera = viewer.ViewOfPlace(ctx, b.Chunk, place, radius)
		case len(b.Chunks) == 1 && !viewer.Bounds(b.Chunk).Empty():
			camera = camera.Framing(viewer.Bounds(b.Chunk), 1.3)
		}
		return camera
	}
}

func (p *queuePane) Draw(c canvas.Canvas, focused bool) Label {
	p.refresh()
	whenEmpty := "Nothing blocks shipping: every chunk is current and within every gate."
	if p.loading || p.World.Verdict == nil {
		whenEmpty = ""
	}
	label := p.draw(c, focused, "What blocks shipping", whenEmpty)
	if label.Note == "" && p.Len() > 0 {
		label.Note = "worst first"
	}
	return label
}

// blockerPane shows the failure that is chosen in the queue. The queue's keys work in it.
type blockerPane struct {
	*queuePane
	slot picture.Slot
}

func (p *blockerPane) Mouse(Mouse) Request { return nil }

func (p *blockerPane) Draw(c canvas.Canvas, _ bool) Label {
	p.refresh()
	b, ok := p.Row()
	if !ok {
		p.explain(c, keys.For(keys.ShowCompare, keys.Global)+" compares the bake with a baseline, and "+
			keys.For(keys.Report, keys.Baking)+" writes the report.")
		return Label{Title: "Sign-off"}
	}
	shot, text := c.SplitX(c.W * 2 / 5)
	if c.H >= 30 {
		shot, text = c.SplitY(c.H - 10)
	}
	text = text.Inset(1)
	lines := append(wrapped(b.What, text.W, p.Theme.Bad),
		p.headed(text.W, [][2]string{{"Where", b.Where()}, {"Cause", b.Cause}, {"Try", b.Remedy}})...)
	for y, each := range lines {
		text.Write(0, y, each...)
	}
	view, find := render.View{Mode: render.Light, Only: render.SpaceOf(b.Chunk)}, p.viewOf(b)
	viewer := p.Viewers.Of(cmp.Or(b.Scenario, p.World.Scenario))
	if b.Kind == quality.InsideOut || b.Kind == quality.WhollyBuried {
		view.Mode = render.Buried
	}
	shown := p.Pictures.Show(&p.slot, shot, subjectOf(b), func(ctx context.Context, film render.Film) picture.Result {
		film.Fade = render.Fade{}
		view.Film, view.Camera = film, find(ctx)
		return result(viewer.Draw(ctx, view))
	})
	if b.Position != nil {
		p.mark(shot, shown, shot.Bounds().Size().Div(2))
	}
	label := Label{Title: "No. " + strconv.Itoa(p.Cursor()+1), Note: plain.List(b.Chunks, 6)}
	if len(lines) > text.H {
		label.Place = keys.For(keys.NextPane, keys.Global) + " and " + keys.For(keys.Enlarge, keys.Global) + " show all"
	}
	return label
}
