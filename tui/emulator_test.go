package tui_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/vt"

	"kiln/tui"
)

// Options describe the terminal.
type Options struct {
	Width, Height int
	Profile       colorprofile.Profile // zero is true colour
	Background    color.Color          // nil is black
	Env           map[string]string
}

// Session is a running workstation.
type Session struct {
	keyboard *os.File
	stop     context.CancelFunc
	ended    chan struct{}
	err      error // why it ended

	mu       sync.Mutex
	terminal *vt.Emulator
	output   bytes.Buffer
	written  chan struct{} // closed and replaced at each write
}

// Start opens the workstation on w. The caller must call Close.
func Start(w tui.Workspace, o Options) (*Session, error) {
	// A pipe of the system's has a buffer, so the emulator can answer a query as it reads one.
	input, keyboard, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Session{
		keyboard: keyboard, stop: stop, ended: make(chan struct{}),
		terminal: vt.NewEmulator(o.Width, o.Height), written: make(chan struct{}),
	}
	if o.Background != nil {
		s.terminal.SetDefaultBackgroundColor(o.Background)
	}
	if o.Profile == colorprofile.Unknown {
		o.Profile = colorprofile.TrueColor
	}
	go func() { _, _ = io.Copy(keyboard, s.terminal) }()
	go func() {
		defer close(s.ended)
		s.err = tui.Run(ctx, w, func(name string) string { return o.Env[name] },
			tea.WithInput(input), tea.WithOutput(s), tea.WithWindowSize(o.Width, o.Height), tea.WithColorProfile(o.Profile),
			tea.WithEnvironment([]string{"TERM=xterm-256color"}), tea.WithoutSignalHandler())
		// Bubble Tea's reader can outlive it by a moment, so input is left for the collector to close.
		s.err = errors.Join(s.err, s.terminal.InputPipe().(io.Closer).Close(), keyboard.Close())
	}()
	return s, nil
}

// Write takes the workstation's output.
func (s *Session) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output.Write(p)
	// Bubble Tea counts on a terminal's driver for this when its input is a pipe.
	_, err := s.terminal.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n")))
	close(s.written)
	s.written = make(chan struct{})
	return len(p), err
}

var sequences = map[string]string{
	"enter": "\r", "tab": "\t", "esc": "\x1b[27u", "space": " ", "ctrl+c": "\x03",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
}

// Press sends keys by name. Anything else is sent as it is: text to type, or an escape sequence.
func (s *Session) Press(keys ...string) error {
	var all strings.Builder
	for _, key := range keys {
		if sequence, ok := sequences[key]; ok {
			key = sequence
		}
		all.WriteString(key)
	}
	_, err := s.keyboard.WriteString(all.String())
	return err
}

// Screen is the terminal at one moment. It is only valid inside the call that it is passed to.
type Screen struct {
	*vt.Emulator
	Output []byte // all that the workstation has written
}

// Wait returns once the screen satisfies done, which is asked again after every frame.
func (s *Session) Wait(ctx context.Context, done func(Screen) bool) error {
	for over := false; ; {
		s.mu.Lock()
		ok, written, text := done(Screen{s.terminal, s.output.Bytes()}), s.written, ""
		if over {
			text = s.terminal.String()
		}
		s.mu.Unlock()
		switch {
		case ok:
			return nil
		case over:
			return fmt.Errorf("%w, with this on the screen:\n%s", errors.Join(errors.New("the wait ended"), ctx.Err()), text)
		}
		select {
		case <-written:
		case <-s.ended:
			over = true
		case <-ctx.Done():
			over = true
		}
	}
}

// Ended is closed when the workstation has returned.
func (s *Session) Ended() <-chan struct{} { return s.ended }

// Close ends the workstation if it still runs, and returns its error.
func (s *Session) Close() error {
	s.stop()
	<-s.ended
	return s.err
}
