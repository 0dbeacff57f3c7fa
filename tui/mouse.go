package tui

import (
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
)

// pointer is a press of the left button, which becomes a click or a drag.
type pointer struct {
	held    *framed
	at      image.Point
	dragged bool
}

func (m *model) mouse(msg tea.MouseMsg) tea.Cmd {
	at, button := image.Pt(msg.Mouse().X, msg.Mouse().Y), msg.Mouse().Button
	if m.menu != nil {
		return m.mouseOnMenu(msg, at)
	}
	if m.prompt != nil {
		return nil
	}
	send := func(to *framed, gesture pane.Gesture, moved image.Point) tea.Cmd {
		if to == nil {
			return nil
		}
		return m.handle(to.pane.Mouse(pane.Mouse{Gesture: gesture, At: at.Sub(to.inside.Min), Moved: moved}))
	}
	switch p := m.pointer; msg.(type) {
	case tea.MouseWheelMsg:
		if gesture, ok := wheel[button]; ok {
			return send(m.paneAt(at), gesture, image.Point{})
		}
	case tea.MouseClickMsg:
		if button == tea.MouseLeft {
			m.hold(at)
		}
	case tea.MouseMotionMsg:
		m.pointer.at, m.pointer.dragged = at, p.dragged || at != p.at
		if at != p.at {
			return send(p.held, pane.Drag, at.Sub(p.at))
		}
	case tea.MouseReleaseMsg:
		m.pointer = pointer{}
		if p.held != nil && !p.dragged && at.In(p.held.inside) {
			return send(p.held, pane.Click, image.Point{})
		}
	}
	return nil
}

var wheel = map[tea.MouseButton]pane.Gesture{tea.MouseWheelUp: pane.WheelUp, tea.MouseWheelDown: pane.WheelDown}

func (m *model) hold(at image.Point) {
	m.pointer = pointer{held: m.paneAt(at), at: at}
	if held := m.pointer.held; held != nil {
		m.nav.current().focus = held.pane
	} else if tab := slices.IndexFunc(m.tabs, at.In); tab >= 0 {
		m.nav.show(tab)
	}
}

func (m *model) paneAt(at image.Point) *framed {
	for _, each := range m.framed {
		if at.In(each.inside.Inset(-1)) {
			return &each
		}
	}
	return nil
}

func (m *model) mouseOnMenu(msg tea.MouseMsg, at image.Point) tea.Cmd {
	switch _, pressed := msg.(tea.MouseClickMsg); {
	case msg.Mouse().Button == tea.MouseWheelUp:
		return m.browse(keys.Up)
	case msg.Mouse().Button == tea.MouseWheelDown:
		return m.browse(keys.Down)
	case pressed && at.In(m.menu.inside):
		m.menu.Click(at.Sub(m.menu.inside.Min))
	case pressed:
		return m.browse(keys.Back)
	}
	return nil
}
