package tui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
	"kiln/tui/internal/theme"
)

// prompt is a line of text that is being typed at the foot of the screen.
type prompt struct {
	label   string
	input   textinput.Model
	changed func(string) // after each edit, and with nothing when it is cancelled
	accept  func(string) pane.Request
}

func newPrompt(label, text string) *prompt {
	p := &prompt{label: label, input: textinput.New(), changed: func(string) {}}
	p.accept = func(string) pane.Request { return nil }
	p.input.CharLimit = 400
	p.input.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program; the terminal's own paste works
	p.input.SetVirtualCursor(false)        // a blinking one would keep the interface awake
	p.input.SetValue(text)
	p.input.Focus()
	return p
}

func (m *model) askFilter() {
	if list, ok := m.nav.focus().(pane.Filtered); ok {
		m.prompt = newPrompt("/", list.Filter())
		m.prompt.changed = list.SetFilter
	}
}

// typed passes a key or a paste to the prompt.
func (m *model) typed(msg tea.Msg) (cmd tea.Cmd) {
	if p := m.prompt; p != nil {
		p.input, cmd = p.input.Update(msg)
		p.changed(p.input.Value())
	}
	return cmd
}

// answer carries out an action of the prompt's scope.
func (m *model) answer(action keys.Action) tea.Cmd {
	p := m.prompt
	switch {
	case m.menu != nil:
		return m.browse(action)
	case action == keys.Open:
		m.prompt = nil
		return m.handle(p.accept(p.input.Value()))
	case action == keys.Back:
		m.prompt = nil
		p.changed("")
	case action == keys.Quit:
		return m.do(action)
	}
	return nil
}

func (p *prompt) draw(row canvas.Canvas, th *theme.Theme) {
	x := row.Text(0, 0, p.label, th.Title)
	text := append([]rune(p.input.Value()), ' ')
	before, after := text[:p.input.Position()], text[p.input.Position():]
	for len(before) > 0 && x+canvas.Width(string(before))+3 > row.W {
		before = before[1:]
	}
	cursor := canvas.Style{Reverse: true}.Span(string(after[0]))
	row.Write(x, 0, th.Text.Span(string(before)), cursor, th.Text.Span(string(after[1:])))
}
