package tui

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
	"kiln/tui/internal/theme"
	"kiln/tui/internal/widget"
)

// menu lists the keys that work in the focused pane. It is both the help and, with a prompt that
// filters it and the keys of every pane, the command list. Enter runs the chosen row.
type menu struct {
	widget.Table[menuRow]
	title  string
	rows   int
	inside image.Rectangle // where its rows were last drawn
}

// menuRow is a binding or, with no action, a term.
type menuRow struct {
	keys.Binding
	scope keys.Scope
	first bool // of its scope
}

func (m *model) openMenu(search bool) {
	var rows []menuRow
	scopes := m.scopes()
	for _, scope := range keys.Panes {
		if search && !slices.Contains(scopes, scope) && scope != keys.Shares {
			scopes = append(scopes, scope)
		}
	}
	for _, scope := range scopes {
		for i, binding := range keys.In(scope) {
			rows = append(rows, menuRow{binding, scope, i == 0})
		}
	}
	for i, term := range terms {
		rows = append(rows, menuRow{keys.Binding{Keys: term[0], Help: term[1]}, "Terms", i == 0})
	}
	d := m.shared
	m.menu = &menu{title: "Help", rows: len(rows)}
	m.menu.Columns = []widget.Column[menuRow]{
		{Width: 11, Spare: 1, Cell: func(r menuRow) canvas.Span {
			if !r.first && m.menu.Filter() == "" {
				return canvas.Span{}
			}
			return d.Theme.Strong.Span(string(r.scope))
		}},
		{Width: 13, Right: true,
			Cell: func(r menuRow) canvas.Span { return d.Theme.Accent.Span(strings.Join(r.Labels(), " ")) }},
		{Width: 40, Grow: 1, Cell: func(r menuRow) canvas.Span { return d.Theme.Text.Span(" " + r.Help) }},
	}
	m.menu.Words = func(r menuRow) string {
		if r.Action == 0 {
			return r.Keys + " terms"
		}
		return r.Help + " " + r.Hint
	}
	m.menu.SetRows(rows)
	if search {
		m.menu.title = "Commands"
		m.searchMenu()
	}
}

func (m *model) searchMenu() {
	m.prompt = newPrompt(":", "")
	m.prompt.changed = func(text string) {
		m.menu.SetFilter(text)
		m.menu.MoveTo(0)
	}
}

// browse carries out an action while the menu is open.
func (m *model) browse(action keys.Action) tea.Cmd {
	switch row, chosen := m.menu.Row(); {
	case action == keys.Filter:
		m.searchMenu()
	case action == keys.Back, action == keys.Help:
		m.menu, m.prompt = nil, nil
	case action == keys.Open && chosen:
		m.menu, m.prompt = nil, nil
		if row.Action != 0 && m.nav.reach(row.scope) {
			m.draw() // a pane acts on what it shows
			return m.do(row.Action)
		}
	case action == keys.Quit, action == keys.Suspend:
		return m.do(action)
	default:
		m.menu.Do(action)
	}
	return nil
}

// draw covers the middle of c.
func (u *menu) draw(c canvas.Canvas, th *theme.Theme) {
	width, height := min(c.W, 80), min(c.H, u.rows+2)
	box := c.Sub((c.W-width)/2, (c.H-height)/2, width, height)
	box.Fill(th.Text)
	inside := box.Frame(lipgloss.RoundedBorder(), th.Accent)
	u.Draw(inside, th, th.Cursor)
	drawLabel(box, th, pane.Label{Title: u.title, Place: u.Position()}, true)
	u.inside = inside.Bounds()
}
