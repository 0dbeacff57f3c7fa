package tui

import (
	"context"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"kiln/tui/internal/picture"
)

// DetectTerminal asks the terminal how the workstation would look on it. It returns the name of its colour profile,
// and whether pictures are "kitty", "sixel" or "blocks", with the reasons why they are no better.
func DetectTerminal(ctx context.Context) (colors, pictures string, why []string, err error) {
	d := new(detector)
	if d.terminal, err = picture.NewTerminal(os.Getenv); err == nil {
		_, err = tea.NewProgram(d, tea.WithContext(ctx)).Run()
	}
	return d.terminal.Profile.String(), string(d.terminal.Protocol()), d.terminal.Why(), err
}

// detector is a program that draws nothing, and waits a moment for the terminal's answers.
type detector struct{ terminal picture.Terminal }

func (d *detector) Init() tea.Cmd {
	const timeout = 500 * time.Millisecond // two round trips over a slow link
	return tea.Batch(d.terminal.Init(), tea.Tick(timeout, func(time.Time) tea.Msg { return tea.Quit() }))
}

func (d *detector) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return d, d.terminal.Update(msg) }

func (d *detector) View() tea.View { return tea.NewView("") }
