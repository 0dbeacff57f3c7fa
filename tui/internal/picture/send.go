package picture

import (
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// placement is a picture as the terminal has it.
type placement struct {
	picture  *Picture
	bounds   image.Rectangle
	covering string
	pending  int // the serial of the Due that will send it; 0 once it is sent
}

// Due says that a frame has had time to reach the terminal.
type Due int

// frameDelay is a few of the renderer's frames. It writes raw sequences ahead of a frame, so a Sixel
// image sent together with new text under it would be wiped by that text.
const frameDelay = 80 * time.Millisecond

// Send returns the command that gives the terminal whichever images of the last frame it lacks.
func (e *Renderer) Send(due Due) tea.Cmd {
	if due == resend {
		e.forget()
	}
	var out strings.Builder
	var later []tea.Cmd
	for _, slot := range e.known {
		switch {
		case !slices.Contains(e.visible, slot) || slot.shown.escape == "":
			slot.sent = placement{}
		case e.Terminal.Protocol() == Sixel:
			later = append(later, e.place(&out, slot, due))
		case slot.sent.picture != slot.shown:
			out.WriteString(slot.shown.escape)
			slot.sent.picture = slot.shown
		}
	}
	if out.Len() > 0 {
		later = append(later, tea.Raw(out.String()))
	}
	return tea.Batch(later...)
}

func (e *Renderer) place(out *strings.Builder, slot *Slot, due Due) tea.Cmd {
	was, now := slot.sent, placement{slot.shown, slot.on.Bounds(), covering(slot.on, slot.shown.cells), 0}
	switch {
	case was.bounds != now.bounds || was.covering != now.covering:
		e.serial++
		now.pending = e.serial
		slot.sent = now
		return tea.Tick(frameDelay, func(time.Time) tea.Msg { return Due(now.pending) })
	case was.pending == 0 && was.picture != now.picture, was.pending != 0 && was.pending == int(due):
		out.WriteString(ansi.SaveCursor + ansi.ResetStyle + moveTo(slot.on))
		out.WriteString(now.picture.escape + now.covering + ansi.RestoreCursor)
		slot.sent = now
	}
	return nil
}

// Resend says that the terminal has lost its images, as it does when it is resized or lent out. The screen is
// about to be cleared, which takes images with it, so the command has them sent once more after that.
func (e *Renderer) Resend() tea.Cmd {
	e.forget()
	if e.Terminal.Protocol() != Kitty { // Sixel images wait anyway
		return nil
	}
	return tea.Tick(2*frameDelay, func(time.Time) tea.Msg { return resend })
}

const resend Due = -1

func (e *Renderer) forget() {
	for _, slot := range e.known {
		slot.sent = placement{}
	}
}

// Release returns the command that frees the images that the terminal holds.
func (e *Renderer) Release() tea.Cmd {
	if e.Terminal.Protocol() != Kitty {
		return nil
	}
	var out strings.Builder
	for _, slot := range e.known {
		out.WriteString(e.Terminal.release(slot.id))
	}
	return tea.Raw(out.String())
}
