package tui

import (
	"fmt"
	"slices"
	"strings"

	"kiln/internal/base/plain"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// drawStatus says what the baker is doing, and on the right what the user has set.
func (m *model) drawStatus(row canvas.Canvas) {
	row, _ = row.SplitX(row.Right(0, m.settings()...) - 1)
	th, world := m.desk.Theme, m.desk.World
	round, current := world.Round(), world.Count()[state.Current]
	chunks := fmt.Sprintf("%s of %s current", plain.Number(current), plain.Count(len(world.Chunks), "chunk"))
	switch {
	case m.baking.paused && (!world.Busy() || world.Reading()):
		row.Write(0, 0, th.Warn.Span("■ Paused"), th.Faint.Span("  saves wait; "+keys.For(keys.Pause, keys.Baking)+" resumes"))
	case world.Reading():
		row.Write(0, 0, th.Title.Span("► Reading the scenes"))
	case world.Busy():
		m.drawProgress(row, current)
	case world.Failure != "":
		row.Write(0, 0, th.Bad.Span("× Failed"), th.Faint.Span("  fix the cause and save; the last good bake stays"))
	case round.Problem != "" && m.baking.preset < len(presets)-1:
		row.Write(0, 0, th.Warn.Span("◊ Drafts only"), th.Faint.Span("  "+keys.For(keys.Preset, keys.Baking)+" raises the quality; only production writes files"))
	case round.Problem != "":
		row.Write(0, 0, th.Warn.Span("× Stopped"), th.Faint.Span("  "+chunks+"; "+keys.For(keys.Continue, keys.Baking)+" goes on"))
	case len(world.Chunks) == 0:
		row.Write(0, 0, th.Faint.Span("○ Watching for scenes"))
	case world.Verdict != nil && !world.Verdict.Passed():
		row.Write(0, 0, th.Good.Span("● Up to date"), th.Faint.Span("  "+chunks+" · "),
			th.Bad.Span("fails: "+world.Verdict.Summary(len(world.Chunks))))
	default:
		row.Write(0, 0, th.Good.Span("● Up to date"), th.Faint.Span("  "+chunks+" · passes · watching"))
	}
}

func (m *model) drawProgress(row canvas.Canvas, current int) {
	th, world := m.desk.Theme, m.desk.World
	progress, title := world.Progress, th.Title.Span("► Baking ")
	text := fmt.Sprintf(" %3.0f%%  %d/%d", 100*progress.Done, current, len(world.Chunks))
	if m.baking.paused {
		title = th.Warn.Span("■ Paused ")
	} else if progress.Left > 0 {
		text += " · " + plain.Seconds(progress.Left) + " left"
	}
	x := row.Write(0, 0, title)
	bar := row.Sub(x, 0, min(max(row.W-x-34, 8), 60), 1)
	widget.Bar(bar, th, progress.Done, title.Pen)
	row.Text(x+bar.W, 0, text, th.Text)
}

func (m *model) settings() (spans []canvas.Span) {
	d, th := m.desk, m.desk.Theme
	if (!d.World.Busy() || m.baking.paused) && !d.Easel.Settled() {
		spans = append(spans, th.Faint.Span("drawing  "))
	}
	if d.Before {
		spans = append(spans, th.Tab.Span(" BEFORE "), th.Text.Span("  "))
	}
	if d.Exposure != 0 {
		spans = append(spans, th.Text.Span(fmt.Sprintf("%+.1f EV  ", d.Exposure)))
	}
	return append(spans, th.Info.Span(string(presets[m.baking.preset].Preset)))
}

// drawFoot shows the prompt, a notice, or the commonest keys.
func (m *model) drawFoot(row canvas.Canvas) {
	th := m.desk.Theme
	hint := func(h keys.Hint) []canvas.Span {
		return []canvas.Span{th.Accent.Span(h.Keys), th.Faint.Span(" " + h.Word + "  ")}
	}
	pinned := func(scope keys.Scope) canvas.Canvas {
		var spans []canvas.Span
		for _, h := range keys.Hints(scope) {
			spans = append(spans, hint(h)...)
		}
		spans[len(spans)-1].Text = strings.TrimRight(spans[len(spans)-1].Text, " ")
		return row.Sub(0, 0, row.Right(0, spans...), 1)
	}
	switch {
	case m.prompt != nil:
		m.prompt.draw(pinned(keys.Prompt), th)
	case m.menu != nil:
		row.Write(0, 0, slices.Concat(hint(keys.Hint{Keys: keys.For(keys.Open, keys.Prompt), Word: "run"}),
			hint(keys.Hints(keys.List)[0]), hint(keys.Hint{Keys: keys.For(keys.Back, keys.Prompt), Word: "close"}))...)
	case m.notice.Text != "":
		row.Text(0, 0, m.notice.Text, m.desk.Pen(m.notice.Tone))
	default:
		room, x := pinned(keys.Global), 0
		for _, h := range m.hints() {
			if spans := hint(h); x+canvas.SpansWidth(spans...) <= room.W {
				x = room.Write(x, 0, spans...)
			}
		}
	}
}

func (m *model) hints() (hints []keys.Hint) {
	if len(m.framed) == 0 {
		return []keys.Hint{{Keys: keys.For(keys.Edit, keys.Baking), Word: "edit kiln.toml"}}
	}
	if len(m.nav.trail) > 0 || m.nav.enlarged {
		hints = append(hints, keys.Hint{Keys: keys.For(keys.Back, keys.Global), Word: "back"})
	}
	if m.desk.Viewer.HasBefore() {
		hints = append(hints, keys.Hint{Keys: keys.For(keys.Before, keys.Global), Word: "before"})
	}
	return append(hints, keys.Hints(append(m.nav.focus().Scopes(), keys.Baking)...)...)
}
