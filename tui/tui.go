// Package tui is the workstation, Kiln's terminal interface. This package is the root model: it lays the panes out,
// and routes keys, the mouse and the workspace's events to them. Each pane is a model in internal/pane.
package tui

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sync/errgroup"

	"kiln/internal/build"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/pane"
)

// Workspace is what the interface needs of a workspace.
type Workspace interface {
	pane.Controls
	Watch(ctx context.Context, emit func(build.Event)) error
}

// Run watches w and shows it, until the user quits or ctx ends. When it returns, the terminal is restored and the
// watch has stopped.
func Run(ctx context.Context, w Workspace, getenv func(string) string, options ...tea.ProgramOption) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	m, err := newModel(ctx, w, getenv)
	if err != nil {
		return err
	}
	program := tea.NewProgram(m, options...)
	// Ending as the user would, and not by killing the program, frees the terminal's images.
	context.AfterFunc(ctx, func() { program.Send(taskDone(func() pane.Request { return m.global(keys.Quit) })) })

	// A panic on these goroutines ends the program as an error does, so the terminal is restored.
	start := func(work func() error) {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
				}
			}()
			return work()
		})
	}
	start(func() error { return w.Watch(ctx, m.mail.post) })
	start(func() error { m.mail.deliver(ctx, program.Send); return nil })
	start(func() error { m.shared.Pictures.Run(ctx); return nil })

	_, err = program.Run()
	if errors.Is(err, tea.ErrInterrupted) {
		err = nil
	}
	m.saveHistory()
	stop()
	return errors.Join(err, group.Wait())
}
