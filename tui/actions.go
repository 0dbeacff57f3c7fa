package tui

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"kiln/internal/report"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
	"kiln/tui/internal/state"
)

// do sends an action to whatever carries it out.
func (m *model) do(action keys.Action) tea.Cmd {
	switch {
	case keys.Has(keys.Baking, action):
		return m.handle(m.control(action))
	case keys.Has(keys.Global, action):
		return m.handle(m.global(action))
	case action == keys.Filter:
		m.askFilter()
		return nil
	}
	return m.handle(m.nav.focus().Do(action))
}

func routine(text string) pane.Notice { return pane.Notice{Text: text, Severity: state.Notable} }

func (m *model) global(action keys.Action) pane.Request {
	const maxStops = 12
	switch d := m.shared; action {
	case keys.NextScreen:
		m.nav.show(m.nav.screen + 1)
	case keys.PreviousScreen:
		m.nav.show(m.nav.screen - 1)
	case keys.NextPane:
		m.nav.tab(m.body(), 1)
	case keys.PreviousPane:
		m.nav.tab(m.body(), -1)
	case keys.Enlarge:
		m.nav.enlarged = !m.nav.enlarged
	case keys.Back:
		m.back()
	case keys.NextChunk:
		m.selectNext(1)
	case keys.PreviousChunk:
		m.selectNext(-1)
	case keys.Before:
		if !d.Pictures.Film.Before && !d.Viewer.HasBefore() {
			return pane.Refusal("Nothing to compare yet: save a change, and flip once it has been rebaked")
		}
		d.Pictures.Film.Before = !d.Pictures.Film.Before
	case keys.NextScenario:
		return d.StepScenario(1, false)
	case keys.FadeOn:
		return d.StepScenario(1, true)
	case keys.FadeBack:
		return d.StepScenario(-1, true)
	case keys.Brighter:
		d.Pictures.Film.Exposure = min(d.Pictures.Film.Exposure+0.5, maxStops)
	case keys.Darker:
		d.Pictures.Film.Exposure = max(d.Pictures.Film.Exposure-0.5, -maxStops)
	case keys.Help, keys.Command:
		m.openMenu(action == keys.Command)
	case keys.Suspend:
		return tea.Cmd(tea.Suspend)
	case keys.Quit:
		return tea.Sequence(d.Pictures.Release(), tea.Quit)
	default:
		m.nav.show(int(action - keys.ShowWorld))
	}
	return nil
}

// back leaves a detail before it clears the filter of the list that the detail belongs to.
func (m *model) back() {
	focus := m.nav.focus()
	if list, ok := focus.(pane.Filtered); ok && list.Filter() != "" && focus != m.nav.current().detail {
		list.SetFilter("")
	} else if why := m.nav.panes.Why; m.nav.screen == lightsScreen && why.Wanted() && !m.nav.enlarged {
		why.Ask(nil)
		m.nav.back()
		if focus == why {
			m.nav.screens[lightsScreen].focus = m.nav.panes.Lights
		}
	} else {
		m.nav.back()
	}
}

func (m *model) selectNext(steps int) {
	if chunks := m.shared.World.Chunks; len(chunks) > 0 {
		m.shared.Selected = chunks[(slices.Index(chunks, m.shared.Chunk())+steps+len(chunks))%len(chunks)].ID
	}
}

// baking is what the user has set the baker to.
type baking struct {
	paused, reporting, liveOnly bool
}

func (m *model) control(action keys.Action) pane.Request {
	switch d, b := m.shared, &m.baking; action {
	case keys.Pause:
		b.paused = !b.paused
		d.Controls.SetPaused(b.paused)
	case keys.Cancel:
		if !d.World.Busy() {
			return pane.Refusal("Nothing is baking")
		}
		d.Controls.Cancel()
	case keys.Continue:
		d.Controls.Rebake()
	case keys.Rebake, keys.Prefer:
		return m.controlChunk(action)
	case keys.LiveOnly:
		b.liveOnly = !b.liveOnly
		d.Controls.SetLiveOnly(b.liveOnly)
		if b.liveOnly {
			return routine("Live light only: the baked files stay as they are")
		}
		return routine("Live light, and then final quality, written to the baked files")
	case keys.Edit:
		return m.edit()
	case keys.Report:
		return m.writeReport()
	case keys.Undo, keys.Redo:
		return d.Undo(action == keys.Redo)
	}
	return nil
}

func (m *model) controlChunk(action keys.Action) pane.Request {
	switch d, chunk := m.shared, m.shared.Chunk(); {
	case chunk == nil:
		return pane.Refusal("There is no chunk yet")
	case slices.Contains(d.World.Config.Locked, chunk.ID):
		return pane.Refusal("Chunk " + chunk.ID + " is locked in kiln.toml")
	case action == keys.Rebake:
		d.Controls.Rebake(chunk.ID)
		return routine("Rebaking chunk " + chunk.ID)
	case chunk.Status() == state.Current:
		return pane.Refusal("Chunk " + chunk.ID + " is current; " + keys.For(keys.Rebake, keys.Baking) + " rebakes it")
	default:
		d.Controls.Prefer(chunk.ID)
		if !d.World.Busy() {
			d.Controls.Rebake()
		}
		return routine("Chunk " + chunk.ID + " goes first")
	}
}

func (m *model) writeReport() pane.Request {
	d := m.shared
	if len(d.World.Chunks) == 0 {
		return pane.Refusal("There is nothing to report on yet")
	}
	if d.World.Failure != "" {
		return pane.Refusal("Fix the failure first: until then, nobody knows whether the bake is current")
	}
	if m.baking.reporting {
		return pane.Refusal("The report is being written")
	}
	d.Pictures.Film.Before = false
	d.World.Flip(false)
	request := report.Request{
		Dir: d.Controls.Dir(), Baked: d.Controls.Out(), BakeStatus: d.World.BakeStatus(),
		Against: m.nav.panes.Baseline.Dir(),
	}
	m.baking.reporting, m.notice = true, routine("Writing the report…")
	m.notices++
	return pane.Task(func(ctx context.Context) func() pane.Request {
		path, err := report.Write(ctx, request)
		if inside, err := filepath.Rel(request.Dir, path); err == nil {
			path = inside
		}
		return func() pane.Request {
			notice := pane.Notice{Text: "Wrote " + path, Severity: state.Success}
			m.baking.reporting = false
			if err != nil {
				notice = pane.Notice{Text: "No report: " + err.Error(), Severity: state.Failure}
			}
			d.World.Logf(time.Now(), notice.Severity, "%s", notice.Text)
			return notice
		}
	})
}
