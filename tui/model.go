package tui

import (
	"context"
	"fmt"
	"image"
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"kiln/config"
	"kiln/internal/base/atomicfile"
	"kiln/internal/build"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
	"kiln/tui/internal/picture"
	"kiln/tui/internal/state"
	"kiln/tui/internal/theme"
)

// model is the root. Each update ends by drawing the frame, because where a picture lies decides
// what is to be painted and sent.
type model struct {
	ctx    context.Context
	getenv func(string) string
	shared *pane.Shared
	mail   *mailbox
	nav    navigation
	baking baking

	menu    *menu   // nil unless help or the command list is open
	prompt  *prompt // nil unless text is being typed
	notice  pane.Notice
	notices int // counts them, so that a timer clears only its own
	pointer pointer

	screen canvas.Canvas
	framed []framed // the panes of the last frame
	tabs   []image.Rectangle
	buffer []byte
	frame  string
}

// The model's own messages.
type (
	taskDone   func() pane.Request
	noticeOver int
)

func newModel(ctx context.Context, w pane.Controls, getenv func(string) string) (*model, error) {
	terminal, err := picture.NewTerminal(getenv)
	if err != nil {
		return nil, err
	}
	if name := strings.ToLower(getenv("KILN_THEME")); name != "" && name != "light" && name != "dark" {
		return nil, fmt.Errorf("KILN_THEME is %q: set it to light or dark, or leave it empty", name)
	}
	viewers := pane.NewViewers(w.LiveDir())
	m := &model{ctx: ctx, getenv: getenv, mail: newMailbox(viewers)}
	m.shared = &pane.Shared{World: state.New(time.Now()), Controls: w, Viewers: viewers, Viewer: viewers.Of("")}
	history, _ := os.ReadFile(w.StatePath(historyName)) // a new project has none
	m.shared.World.Recall(history)
	m.shared.Editor = config.NewEditor(w.Dir())
	m.shared.Pictures = picture.NewRenderer(terminal, m.mail.wake)
	m.nav = newNavigation(pane.NewSet(m.shared))
	m.chooseTheme()
	return m, nil
}

func (m *model) chooseTheme() {
	terminal := &m.shared.Pictures.Terminal
	if name := m.getenv("KILN_THEME"); name != "" {
		terminal.Dark = strings.EqualFold(name, "dark")
	}
	m.shared.Theme = theme.New(terminal.Profile, terminal.Dark)
}

func (m *model) Init() tea.Cmd { return m.shared.Pictures.Terminal.Init() }

func (m *model) View() tea.View {
	return tea.View{Content: m.frame, AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.RawMsg: // only on its way to the terminal
		return m, nil
	case picture.Due:
		return m, m.shared.Pictures.Send(msg)
	case batch:
		cmd = m.applyEvents(msg)
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		cmd = m.typed(msg)
	case tea.MouseMsg:
		cmd = m.mouse(msg)
	case taskDone:
		cmd = m.handle(msg())
	case noticeOver:
		if int(msg) == m.notices {
			m.notice = pane.Notice{}
		}
	default:
		cmd = m.updateTerminal(msg)
	}
	m.draw()
	cmds := []tea.Cmd{cmd, m.shared.Pictures.Send(0)}
	for _, task := range m.shared.Tasks {
		cmds = append(cmds, m.handle(task))
	}
	m.shared.Tasks = nil
	return m, tea.Batch(cmds...)
}

// updateTerminal takes in what the terminal says of itself.
func (m *model) updateTerminal(msg tea.Msg) tea.Cmd {
	var resend tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.screen = canvas.New(msg.Width, msg.Height)
		m.mail.setInterval(msg.Width * msg.Height)
		resend = m.shared.Pictures.Resend()
	case tea.ResumeMsg:
		resend = m.shared.Pictures.Resend()
	}
	defer m.chooseTheme()
	return tea.Batch(resend, m.shared.Pictures.Terminal.Update(msg))
}

func (m *model) applyEvents(news batch) (cmd tea.Cmd) {
	d := m.shared
	for _, e := range news.events {
		d.World.Apply(e.Event, e.at)
		switch e.Event.(type) {
		case build.Changed:
			d.Pictures.Refill()
			d.Pictures.Film.Before = false // whoever has just saved wants to see the result
		case build.Planned:
			d.Replanned()
		case build.Idle, build.Failed:
			cmd = m.roundEnded(e.at)
		}
	}
	if news.redrawn {
		d.Pictures.Film.Before = d.Pictures.Film.Before && d.Viewer.HasBefore()
		d.Pictures.Invalidate()
	}
	if d.Chunk() == nil {
		d.Selected = middleChunk(d.World)
	}
	return cmd
}

const historyName = "history.json"

// longBake is the seconds after which a user is taken to have turned to something else.
const longBake = 20

// roundEnded keeps the history, and after a long round rings the bell and posts a notification (OSC 9).
func (m *model) roundEnded(at time.Time) tea.Cmd {
	world := m.shared.World
	m.saveHistory()
	if max(world.Round().Final, at.Sub(world.Round().At).Seconds()) < longBake {
		return nil
	}
	text := "the bake is done, and passes"
	if world.Verdict == nil {
		text = "the bake failed"
	} else if !world.Verdict.Passed() {
		text = "the bake is done, and fails its gates"
	}
	return tea.Raw(ansi.Notify("Kiln: "+text) + "\a")
}

func (m *model) saveHistory() {
	// The bake itself tells of a disk that is full.
	_ = atomicfile.WriteUnsynced(m.shared.Controls.StatePath(historyName), m.shared.World.History())
}

// middleChunk returns the ID of the chunk nearest to the middle of the world.
func middleChunk(w *state.World) (id string) {
	var best float64
	for _, c := range w.Chunks {
		to := c.Square.Center().Sub(w.Bounds.Center())
		if d := to[0]*to[0] + to[2]*to[2]; id == "" || d < best && c.Prefab == "" {
			id, best = c.ID, d
		}
	}
	return id
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	m.notice = pane.Notice{}
	if m.prompt != nil {
		if action, ok := keys.Lookup(key.String(), keys.Prompt); ok {
			return m.answer(action)
		}
		return m.typed(key)
	}
	if m.menu != nil {
		action, _ := keys.Lookup(key.String(), keys.List, keys.Prompt, keys.Global)
		return m.browse(action)
	}
	if action, ok := keys.Lookup(key.String(), m.scopes()...); ok {
		return m.do(action)
	}
	return nil
}

// scopes returns where keys are looked up, the focused pane's own first.
func (m *model) scopes() []keys.Scope {
	return append(m.nav.focus().Scopes(), keys.Baking, keys.Global)
}

// handle carries out what a pane or an action asks for.
func (m *model) handle(request pane.Request) tea.Cmd {
	switch r := request.(type) {
	case tea.Cmd:
		return r
	case pane.Task:
		return func() tea.Msg { return taskDone(r(m.ctx)) }
	case pane.Notice:
		m.notice = r
		m.notices++
		over := noticeOver(m.notices)
		return tea.Tick(6*time.Second, func(time.Time) tea.Msg { return over })
	case pane.Question:
		m.prompt = newPrompt(r.Prompt+" ", "")
		m.prompt.accept = r.Then
	case pane.Inspect:
		m.nav.jump(m.nav.screen, m.nav.current().detail)
	case pane.Look:
		m.nav.panes.View.Go(r)
		m.nav.jump(viewScreen, m.nav.panes.View)
	case pane.Explain:
		m.explain(r)
	case pane.Tune:
		m.nav.panes.Lights.Choose(r.ID)
		m.nav.current().focus = m.nav.panes.Lights
	case pane.Texel:
		m.nav.panes.Page.Go(r)
		m.nav.jump(pagesScreen, m.nav.panes.Page)
	}
	return nil
}

// explain shows the answer under the Lights screen's view, from where the user can point again.
func (m *model) explain(question pane.Explain) {
	p := m.nav.panes
	if question.Only && (!p.Why.Wanted() || m.nav.screen != lightsScreen) {
		return
	}
	p.Why.Ask(question.Spot)
	if m.nav.screen != lightsScreen {
		m.nav.jump(lightsScreen, p.Aimed)
	}
	m.nav.enlarged = false
}
