package tui

import (
	"fmt"
	"image"
	"path/filepath"

	"charm.land/lipgloss/v2"

	"kiln/internal/base/plain"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
	"kiln/tui/internal/theme"
)

// The smallest window that the panes are drawn in.
const minWidth, minHeight = 64, 18

// framed is where the inside of a pane was drawn.
type framed struct {
	pane   pane.Pane
	inside image.Rectangle
}

// body returns the part of the screen between the tabs and the two lines at the foot.
func (m *model) body() canvas.Canvas { return m.screen.Sub(0, 1, m.screen.W, m.screen.H-3) }

func (m *model) draw() {
	c, d := m.screen, m.shared
	d.World.Flip(d.Pictures.Film.Before)
	c.Fill(d.Theme.Text)
	m.framed, m.tabs = m.framed[:0], m.tabs[:0]
	fits := c.W >= minWidth && c.H >= minHeight
	if fits {
		m.drawTabs(c.Row(0))
		m.drawBody(m.body())
	} else {
		c.Paragraph(0, fmt.Sprintf("Kiln needs a window of %d×%d, and this one is %d×%d. The bake goes on; %s quits.",
			minWidth, minHeight, c.W, c.H, keys.For(keys.Quit, keys.Global)), d.Theme.Text)
	}
	d.Pictures.EndFrame(d.World.Busy() && !m.baking.paused)
	if fits {
		m.drawStatus(c.Row(c.H - 2).Inset(1))
		m.drawFoot(c.Row(c.H - 1).Inset(1))
	}
	m.buffer = c.Append(m.buffer[:0])
	m.frame = string(m.buffer)
}

func (m *model) drawTabs(row canvas.Canvas) {
	th := m.shared.Theme
	x := row.Text(1, 0, "kiln", th.Title)
	hidden, room := map[int]bool{}, row.W-x
	for _, s := range m.nav.screens {
		room -= len(s.name) + 3
	}
	gap := " "
	if room <= len(m.nav.screens) {
		gap = ""
	}
	if room > 0 {
		x++
	}
	for _, i := range spareTabs {
		if room < 0 && i != m.nav.screen {
			hidden[i], room = true, room+len(m.nav.screens[i].name)+3
		}
	}
	for i, s := range m.nav.screens {
		start := x
		key, name := th.Accent, th.Faint
		if i == m.nav.screen {
			key, name = th.Tab, th.Tab
		}
		if digit := keys.For(keys.ShowWorld+keys.Action(i), keys.Global); !hidden[i] {
			x = row.Write(x, 0, key.Span(" "+digit), name.Span(" "+s.name+gap))
		}
		m.tabs = append(m.tabs, image.Rect(start, 0, x, 1))
	}
	project := []canvas.Span{th.Strong.Span(filepath.Base(m.shared.Controls.Dir()) + " ")}
	if plan := m.shared.World.Plan; plan != nil && row.W >= 170 {
		project = append(project, th.Faint.Span(fmt.Sprintf(" %s · %s · %s ", plain.Count(plan.Objects, "object"),
			plain.Count(plan.Triangles, "triangle"), plain.Count(plan.Lights, "light"))))
	}
	if x+1+canvas.SpansWidth(project...) <= row.W {
		row.Right(0, project...)
	}
}

func (m *model) drawBody(c canvas.Canvas) {
	th, world := m.shared.Theme, m.shared.World
	c = m.drawBanner(c)
	if world.Plan != nil && len(world.Chunks) == 0 {
		m.drawWelcome(c.Frame(lipgloss.RoundedBorder(), th.Border))
	} else {
		for _, each := range m.nav.layOut(c) {
			focused, border := each.pane == m.nav.focus(), th.Border
			if focused {
				border = th.Accent
			}
			inside := each.on.Frame(m.box(focused), border)
			drawLabel(each.on, th, each.pane.Draw(inside, focused), focused)
			m.framed = append(m.framed, framed{each.pane, inside.Bounds()})
		}
	}
	if m.menu != nil {
		m.menu.draw(c, th)
	}
}

// box returns a pane's border. Where colour cannot show the focus, a double line does.
func (m *model) box(focused bool) lipgloss.Border {
	if focused && m.shared.Theme.Accent == m.shared.Theme.Border {
		return lipgloss.DoubleBorder()
	}
	return lipgloss.RoundedBorder()
}

func drawLabel(box canvas.Canvas, th *theme.Theme, label pane.Label, focused bool) {
	title, top := th.Strong, box.Row(0).Inset(2)
	if focused {
		title = th.Title
	}
	if x := top.Text(0, 0, " "+label.Title+" ", title); label.Note != "" {
		top.Text(x, 0, label.Note+" ", th.Faint)
	}
	if label.Place != "" {
		box.Row(box.H-1).Inset(2).Right(0, th.Faint.Span(" "+label.Place+" "))
	}
}

// drawBanner tells why the last round failed, and returns the room that is left.
func (m *model) drawBanner(c canvas.Canvas) canvas.Canvas {
	failure, style := m.shared.World.Failure, m.shared.Theme.Banner
	if failure == "" {
		return c
	}
	banner, rest := c.SplitY(min(len(canvas.Wrap(failure, c.W-4)), max(c.H/6, 2)))
	banner.Fill(style)
	banner.Text(1, 0, "!", style)
	banner.Sub(3, 0, c.W-4, banner.H).Paragraph(0, failure, style)
	return rest
}

func (m *model) drawWelcome(c canvas.Canvas) {
	th := m.shared.Theme
	c = c.Sub(max(c.W-62, 2)/2, max(c.H-13, 0)/2, min(c.W-2, 62), c.H)
	y := c.Paragraph(0, "Nothing to bake yet", th.Title)
	y = c.Paragraph(y+1, "Kiln is watching "+m.shared.Controls.Dir(), th.Faint)
	y = c.Paragraph(y+1, "Save or copy a glTF, OBJ, .blend, FBX or USD scene into that folder, or any below it, "+
		"and it bakes at once.", th.Text)
	y = c.Paragraph(y+1, "Scenes there already? They need a mesh, and must pass include and exclude "+
		"in kiln.toml. Press "+keys.For(keys.Edit, keys.Baking)+" to edit it.", th.Text)
	c.Write(0, y+1, th.Text.Span("To see a sample town, quit and run "), th.Accent.Span("kiln demo"))
}
