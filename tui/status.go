package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"kiln/internal/base/plain"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// drawStatus says what the baker is doing, and on the right what the user has set.
func (m *model) drawStatus(row canvas.Canvas) {
	row, _ = row.SplitX(row.Right(0, m.settings()...) - 1)
	th, world := m.shared.Theme, m.shared.World
	round, current := world.Round(), world.Count()[state.Current]
	chunks := fmt.Sprintf("%s of %s current", plain.Number(current), plain.Count(len(world.Chunks), "chunk"))
	say := func(title canvas.Span, detail string) int { return row.Write(0, 0, title, th.Faint.Span("  "+detail)) }
	key := func(action keys.Action) string { return keys.For(action, keys.Baking) }
	switch {
	case m.baking.paused && (!world.Busy() || world.Reading()):
		say(th.Warn.Span("■ Paused"), "saves wait; "+key(keys.Pause)+" resumes")
	case world.Reading():
		row.Text(0, 0, "► Reading the scenes", th.Title)
	case world.Busy():
		m.drawProgress(row, current)
	case world.Failure != "":
		say(th.Bad.Span("× Failed"), "fix the cause and save; the last good bake stays")
	case round.Problem != "" && m.baking.liveOnly:
		say(th.Warn.Span("◊ Live only"), key(keys.LiveOnly)+" goes on to final quality, and writes the files")
	case round.Problem != "":
		say(th.Warn.Span("× Stopped"), chunks+"; "+key(keys.Continue)+" goes on")
	case len(world.Chunks) == 0:
		row.Text(0, 0, "○ Watching for scenes", th.Faint)
	default:
		say(th.Good.Span("● Up to date"), chunks)
	}
}

// verdict says whether the bake may ship. One that is not current may not, whatever its figures.
func (m *model) verdict() []canvas.Span {
	th, world := m.shared.Theme, m.shared.World
	failures := 0
	if world.Verdict != nil {
		failures = len(world.Verdict.Failures) + len(world.Verdict.Exports)
	} else {
		for _, c := range world.Chunks {
			failures += c.Fails
		}
	}
	word := th.Good.Span("Passes")
	switch {
	case len(world.Chunks) == 0 && world.Failure == "":
		return nil
	case failures > 0:
		word = th.Bad.Span("Fails: " + plain.Number(failures))
	case world.Verdict == nil:
		word = th.Warn.Span("Not current")
	}
	return []canvas.Span{th.Accent.Span(keys.For(keys.ShowVerdict, keys.Global) + " "), word}
}

func (m *model) drawProgress(row canvas.Canvas, current int) {
	th, world := m.shared.Theme, m.shared.World
	progress, title := world.Progress, th.Title.Span("► Baking ")
	text := fmt.Sprintf(" %3.0f%%  %d/%d", 100*progress.Done, current, len(world.Chunks))
	if m.baking.paused {
		title = th.Warn.Span("■ Paused ")
	} else if progress.Left > 0 {
		text += " · " + plain.Seconds(progress.Left) + " left"
	}
	x := row.Write(0, 0, title)
	bar := row.Sub(x, 0, min(max(row.W-x-34, 8), 60), 1)
	widget.Bar(bar, th, progress.Done, title.Style)
	row.Text(x+bar.W, 0, text, th.Text)
}

func (m *model) settings() (spans []canvas.Span) {
	d, th := m.shared, m.shared.Theme
	if (!d.World.Busy() || m.baking.paused) && !d.Pictures.Settled() {
		spans = append(spans, th.Faint.Span("drawing  "))
	}
	if d.Pictures.Film.Before {
		spans = append(spans, th.Tab.Span(" BEFORE "), th.Text.Span("  "))
	}
	if scenario := shortName(d.World.Scenario); scenario != "" {
		if to := d.FadesTo(); to != "" {
			scenario += fmt.Sprintf(" → %s %.0f%%", shortName(to), 100*d.Pictures.Film.Fade.Share)
		}
		key := keys.For(keys.NextScenario, keys.Global)
		spans = append(spans, th.Accent.Span(key+" "), th.Info.Span(scenario+"  "))
	}
	if d.Pictures.Film.Exposure != 0 {
		spans = append(spans, th.Text.Span(fmt.Sprintf("%+.1f EV  ", d.Pictures.Film.Exposure)))
	}
	if m.baking.liveOnly {
		spans = append(spans, th.Info.Span("live only  "))
	}
	if len(d.Settings().Scene.Solo) > 0 {
		spans = append(spans, th.Tab.Span(" SOLO "), th.Text.Span("  "))
	}
	return append(spans, m.verdict()...)
}

// shortName leaves room in the status bar for the rest.
func shortName(name string) string { return ansi.Truncate(plain.Text(name), 14, "…") }

// drawFoot shows the prompt, a notice, or the commonest keys.
func (m *model) drawFoot(row canvas.Canvas) {
	th := m.shared.Theme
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
		row.Text(0, 0, m.notice.Text, m.shared.Style(m.notice.Severity))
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
	if m.shared.Viewer.HasBefore() {
		hints = append(hints, keys.Hint{Keys: keys.For(keys.Before, keys.Global), Word: "before"})
	}
	return append(hints, keys.Hints(append(m.nav.focus().Scopes(), keys.Baking)...)...)
}
