package pane

import (
	"context"
	"fmt"
	"image/color"
	"slices"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/report"
	"kiln/scene"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// list is what the panes that are a table have in common.
type list[T any] struct {
	*Desk
	widget.Table[T]
}

func (l *list[T]) Scopes() []keys.Scope { return []keys.Scope{keys.List} }

func (l *list[T]) Do(action keys.Action) Request {
	l.Table.Do(action)
	return nil
}

func (l *list[T]) Mouse(m Mouse) Request {
	switch m.Gesture {
	case Click:
		l.Click(m.At)
	case WheelUp:
		l.MoveTo(l.Cursor() - wheelRows)
	case WheelDown:
		l.MoveTo(l.Cursor() + wheelRows)
	}
	return nil
}

const wheelRows = 3

// draw draws the table, or says why it has no rows.
func (l *list[T]) draw(c canvas.Canvas, focused bool, title, whenEmpty string) Label {
	label, mark := Label{Title: title}, l.Theme.Chosen
	if focused {
		mark = l.Theme.Cursor
	}
	if l.Filter() != "" {
		label.Note, whenEmpty = "/"+l.Filter(), "Nothing matches the filter. Esc clears it."
	}
	if l.Len() == 0 {
		l.explain(c, whenEmpty)
		return label
	}
	l.Draw(c, l.Theme, mark)
	label.Place = plain.Number(l.Cursor()+1) + " of " + plain.Number(l.Len())
	return label
}

// explain writes in the middle of a pane why there is nothing in it.
func (d *Desk) explain(c canvas.Canvas, why string) {
	lines := canvas.Wrap(why, min(c.W-2, 60))
	for i, line := range lines {
		c.Center(max(c.H-len(lines), 0)/2+i, d.Theme.Faint.Span(line))
	}
}

// digest makes rows from every chunk's measures, away from the update loop: a large world has
// hundreds of thousands of seams and objects.
type digest[T any] struct {
	figures int
	busy    bool
}

// mostRows is where such a list is cut off, worst first.
const mostRows = 5000

func (g *digest[T]) refresh(l *list[T], rowsOf func([]build.ChunkPlan) []T) {
	if g.busy || g.figures == l.World.Figures {
		return
	}
	g.figures, g.busy = l.World.Figures, true
	chunks := l.World.Plans()
	l.Tasks = append(l.Tasks, func(context.Context) func() Request {
		rows := rowsOf(chunks)
		rows = slices.Clone(rows[:min(len(rows), mostRows)])
		return func() Request {
			g.busy = false
			l.SetRows(rows)
			return nil
		}
	})
}

// whenEmpty says why a digest has no rows: it is not ready, nothing is baked, or there truly are none.
func (g *digest[T]) whenEmpty(w *state.World, none string) string {
	switch {
	case !slices.ContainsFunc(w.Chunks, func(c *state.Chunk) bool { return c.Measures != nil && !c.Rough }):
		return "This list fills as chunks reach final quality."
	case g.busy:
		return ""
	}
	return none
}

var statusGlyphs = [...]string{
	state.Baking: "►", state.Stale: "×", state.Queued: "○", state.Drafted: "◊",
	state.Stitching: "≈", state.Locked: "■", state.Current: "●",
}

// status returns a status as a glyph in its colour.
func (d *Desk) status(s state.Status) canvas.Span {
	th := d.Theme
	pens := [...]canvas.Pen{
		state.Baking: th.Title, state.Stale: th.Warn, state.Queued: th.Faint, state.Drafted: th.Info,
		state.Stitching: th.Info, state.Locked: th.Warn, state.Current: th.Good,
	}
	return pens[s].Span(statusGlyphs[s])
}

// statusText returns a chunk's status in words, with its stage while it bakes.
func (d *Desk) statusText(c *state.Chunk) canvas.Span {
	span := d.status(c.Status())
	switch {
	case c.Status() != state.Baking:
		span.Text += " " + c.Status().String()
	case c.Work.Draft:
		span.Text += " drafting"
	case c.Work.Stage == "trace":
		span.Text += fmt.Sprintf(" %.0f%%", 100*c.Work.Done)
	default:
		span.Text += " " + c.Work.Stage
	}
	return span
}

// Pen returns the pen for a tone.
func (d *Desk) Pen(tone state.Tone) canvas.Pen {
	th := d.Theme
	return [...]canvas.Pen{th.Text, th.Info, th.Good, th.Warn, th.Bad}[tone]
}

// measured reports whether a chunk has a figure. One with no seam of some kind has none for that kind.
func measured(c *state.Chunk, measure *report.Measure) bool {
	if c.Measures == nil {
		return false
	}
	switch seams := &c.Measures.Seams; measure {
	case report.BorderSeam:
		return seams.Border.Length > 0
	case report.JointSeam:
		return seams.Joint.Length > 0
	case report.ChartSeam:
		return seams.Chart.Length > 0
	}
	return true
}

// figure returns one of a chunk's figures, marked if it fails its gate.
func (d *Desk) figure(c *state.Chunk, measure *report.Measure) canvas.Span {
	if !measured(c, measure) {
		return d.Theme.Faint.Span("–")
	}
	text := measure.Format(measure.Of(c.Measures))
	if c.Rough {
		return d.Theme.Faint.Span(text)
	}
	switch measure.Judge(d.World.Config, c.Measures) {
	case report.Fail:
		return d.Theme.Bad.Span("!" + text)
	case report.Waived:
		return d.Theme.Warn.Span("~" + text)
	}
	return d.Theme.Text.Span(text)
}

// seconds writes a time that is 0 until it has come.
func (d *Desk) seconds(s float64) canvas.Span {
	if s == 0 {
		return d.Theme.Faint.Span("–")
	}
	return d.Theme.Text.Span(plain.Seconds(s))
}

// ramp draws the heat colours between two labels.
func (d *Desk) ramp(row canvas.Canvas, low, high string, heat func(float64) color.RGBA) {
	x := row.Text(0, 0, low+" ", d.Theme.Faint)
	width := min(row.W-x-canvas.Width(high)-1, 24)
	for i := range width {
		c := heat(float64(i) / float64(max(width-1, 1)))
		cell := d.Easel.Terminal.Cell(c, c)
		row.Set(x+i, 0, cell.Text, cell.Pen)
	}
	row.Text(x+max(width, 0), 0, " "+high, d.Theme.Faint)
}

func lightText(c scene.RGB) string { return fmt.Sprintf("%.4g %.4g %.4g", c.R, c.G, c.B) }

// cycle returns the index that is some steps on from i, among n.
func cycle(i, steps, n int) int { return ((i+steps)%n + n) % n }

// direction returns the way that an action points, with y down, and whether it is a long step.
func direction(action keys.Action) (x, y int, far bool) {
	far = action >= keys.FarUp && action <= keys.FarRight
	switch action {
	case keys.Up, keys.FarUp:
		y = -1
	case keys.Down, keys.FarDown:
		y = 1
	case keys.Left, keys.FarLeft:
		x = -1
	case keys.Right, keys.FarRight:
		x = 1
	}
	return x, y, far
}
