package pane

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"kiln/internal/base/plain"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// timelinePane lists the rounds, the newest first.
type timelinePane struct {
	list[*state.Round]
	newest *state.Round
}

func newTimeline(d *Shared) *timelinePane {
	type round = *state.Round
	p := &timelinePane{list: list[round]{Shared: d}}
	p.Columns = []widget.Column[round]{
		{Title: "When", Width: 8, Cell: func(r round) canvas.Span { return d.faint(when(r.At)) }},
		{Title: "What changed", Width: 16, Grow: 1, Cell: func(r round) canvas.Span { return d.text(r.Cause()) }},
		{Title: "Chunks", Width: 6, Right: true,
			Cell: func(r round) canvas.Span { return d.text(plain.Number(r.Chunks)) }},
		{Title: "Cached", Width: 6, Right: true, Spare: 1,
			Cell: func(r round) canvas.Span { return d.text(plain.Number(r.Cached)) }},
		{Title: "Light", Width: 6, Right: true, Cell: func(r round) canvas.Span { return d.seconds(r.Light) }},
		{Title: "Final", Width: 6, Right: true, Cell: func(r round) canvas.Span { return d.seconds(r.Final) }},
		{Width: 10,
			Cell: func(r round) canvas.Span { return d.Style(r.Severity).Span(" " + cmp.Or(r.Outcome, "running")) }},
	}
	p.Words = func(r round) string {
		return strings.Join(slices.Concat(r.Files, r.Edits, []string{r.Cause(), r.Outcome}), " ")
	}
	p.Same = func(a, b round) bool { return a == b }
	return p
}

func (p *timelinePane) refresh() {
	if p.newest == p.World.Round() {
		return
	}
	following, rounds := p.Cursor() == 0, slices.Clone(p.World.Rounds)
	slices.Reverse(rounds)
	p.newest = rounds[0]
	p.SetRows(rounds)
	if following {
		p.MoveTo(0)
	}
}

func (p *timelinePane) Draw(c canvas.Canvas, focused bool) Label {
	p.refresh()
	const minute = 59.5 // as it rounds
	long := func(r *state.Round) bool { return max(r.Light, r.Final) >= minute }
	if p.World.Progress.Seconds >= minute || slices.ContainsFunc(p.World.Rounds, long) {
		p.Columns[4].Width, p.Columns[5].Width = longTime, longTime
	}
	return p.draw(c, focused, "Timeline", "")
}

// when gives the time of something today, and the date of anything older.
func when(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return at.Format("2 Jan")
	}
	return at.Format(time.TimeOnly)
}

// longTime is the width of a time in minutes and seconds.
const longTime = len("59 min 59 s")

// roundPane tells what became of each chunk in the round that is chosen in the timeline, and why.
type roundPane struct {
	list[*state.Step]
	timeline *timelinePane
	round    *state.Round
	steps    int
}

func newRound(timeline *timelinePane) *roundPane {
	type step = *state.Step
	d := timeline.Shared
	p := &roundPane{list: list[step]{Shared: d}, timeline: timeline}
	p.Columns = []widget.Column[step]{
		{Title: "Chunk", Width: 8, Cell: func(s step) canvas.Span { return d.text(s.Chunk) }},
		{Title: "Why", Width: 16, Grow: 1, Cell: func(s step) canvas.Span { return d.text(s.Reason) }},
		{Title: "Light", Width: 6, Right: true, Cell: func(s step) canvas.Span { return d.seconds(s.Light) }},
		{Title: "Final", Width: 6, Right: true, Cell: func(s step) canvas.Span { return d.seconds(s.Final) }},
		{Width: 10, Cell: func(s step) canvas.Span { return d.faint(" " + s.Source) }},
	}
	p.Words = func(s step) string { return s.Chunk + " " + s.Reason + " " + s.Source }
	return p
}

func (p *roundPane) Do(action keys.Action) Request {
	p.Table.Do(action)
	if step, ok := p.Row(); ok && p.World.Chunk(step.Chunk) != nil {
		p.Selected = step.Chunk
	}
	return nil
}

func (p *roundPane) Draw(c canvas.Canvas, focused bool) Label {
	p.timeline.refresh()
	round, ok := p.timeline.Row()
	if !ok {
		return Label{Title: "Round"}
	}
	if round != p.round || len(round.Steps) != p.steps {
		p.round, p.steps = round, len(round.Steps)
		p.SetRows(round.Steps)
	}
	p.Columns[2].Width, p.Columns[3].Width = p.timeline.Columns[4].Width, p.timeline.Columns[5].Width
	head, y := c.Sub(1, 0, c.W-2, max(c.H/3, 1)), 0
	if round.Problem != "" && len(round.Steps) > 0 {
		y = head.Paragraph(y, round.Problem, p.Style(round.Severity))
	}
	if len(round.Edits) > 1 {
		y = head.Paragraph(y, strings.Join(round.Edits[:min(len(round.Edits), 50)], "; "), p.Theme.Info)
	}
	_, c = c.SplitY(min(y, head.H))
	whenEmpty := cmp.Or(round.Problem, "No chunk needed baking.")
	if round.Outcome == "" {
		whenEmpty = "Reading the scenes…"
	}
	label := p.draw(c, focused, "Round at "+round.At.Local().Format(time.TimeOnly), whenEmpty)
	if label.Note == "" && len(round.Files) > 0 {
		label.Note = strings.Join(round.Files[:min(len(round.Files), 10)], ", ") + " saved"
	}
	return label
}
