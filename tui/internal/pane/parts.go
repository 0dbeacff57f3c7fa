package pane

import (
	"fmt"

	"kiln/internal/base/plain"
	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/scene"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
)

// status returns a status as a glyph in its colour.
func (d *Shared) status(s state.Status) canvas.Span {
	th := d.Theme
	return [...]canvas.Span{
		state.Baking: th.Title.Span("►"), state.Stale: th.Warn.Span("×"), state.Queued: th.Faint.Span("○"),
		state.Live: th.Info.Span("◊"), state.Stitching: th.Info.Span("≈"), state.Locked: th.Warn.Span("■"),
		state.Current: th.Good.Span("●"),
	}[s]
}

// text and faint return a table's cell. They read the theme late, since it follows the terminal's answers.
func (d *Shared) text(s string) canvas.Span  { return d.Theme.Text.Span(s) }
func (d *Shared) faint(s string) canvas.Span { return d.Theme.Faint.Span(s) }

// statusText returns a chunk's status in words, with its stage while it bakes.
func (d *Shared) statusText(c *state.Chunk) canvas.Span {
	span := d.status(c.Status())
	switch {
	case c.Status() != state.Baking:
		span.Text += " " + c.Status().String()
	case c.Work.Stage == "trace":
		span.Text += fmt.Sprintf(" %.0f%%", 100*c.Work.Done)
	default:
		span.Text += " " + c.Work.Stage
	}
	return span
}

// Style returns the style for a severity.
func (d *Shared) Style(severity state.Severity) canvas.Style {
	th := d.Theme
	return [...]canvas.Style{th.Text, th.Info, th.Good, th.Warn, th.Bad}[severity]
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
	case report.WrongLight:
		return c.Measures.Spots.Points > 0
	}
	return true
}

// figure returns one of a chunk's figures, marked if it fails its gate.
func (d *Shared) figure(c *state.Chunk, measure *report.Measure) canvas.Span {
	if !measured(c, measure) {
		return d.Theme.Faint.Span("–")
	}
	text := measure.Format(measure.Of(c.Measures))
	switch measure.Judge(d.World.Config, c.Measures) {
	case report.Fail:
		return d.Theme.Bad.Span("!" + text)
	case report.Waived:
		return d.Theme.Warn.Span("~" + text)
	}
	return d.Theme.Text.Span(text)
}

// seconds writes a time that is 0 until it has come.
func (d *Shared) seconds(s float64) canvas.Span {
	if s == 0 {
		return d.Theme.Faint.Span("–")
	}
	return d.Theme.Text.Span(plain.Seconds(s))
}

// ramp draws the heat colours between two labels.
func (d *Shared) ramp(row canvas.Canvas, low, high string) {
	x := row.Text(0, 0, low+" ", d.Theme.Faint)
	width := min(row.W-x-canvas.Width(high)-1, 24)
	for i := range width {
		c := render.Heat(float64(i) / float64(max(width-1, 1)))
		cell := d.Pictures.Terminal.Cell(c, c)
		row.Set(x+i, 0, cell.Text, cell.Style)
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
