package tui_test

import (
	"context"
	"fmt"
	"image"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"kiln/tui"
)

// user presses keys and reads the screen. Every wait ends on a frame; the time limit only turns a
// hang into a failure that shows the screen.
type user struct {
	*testing.T
	session *Session
}

func start(t *testing.T, w tui.Workspace, o Options) user {
	t.Helper()
	if o.Width == 0 {
		o.Width, o.Height = 80, 24
	}
	session, err := Start(w, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return user{t, session}
}

func (u user) press(keys ...string) user {
	u.Helper()
	if err := u.session.Press(keys...); err != nil {
		u.Fatal(err)
	}
	return u
}

func (u user) until(what string, done func(Screen) bool) user {
	u.Helper()
	ctx, cancel := context.WithTimeout(u.Context(), time.Minute)
	defer cancel()
	if err := u.session.Wait(ctx, done); err != nil {
		u.Fatalf("waiting for %s: %v", what, err)
	}
	return u
}

// sees waits for one screen that matches every pattern. One that starts with - must not match.
func (u user) sees(patterns ...string) user {
	u.Helper()
	return u.until(fmt.Sprintf("%q", patterns), func(s Screen) bool { return matches(s, patterns...) })
}

func matches(s Screen, patterns ...string) bool {
	text := s.String()
	for _, pattern := range patterns {
		pattern, absent := strings.CutPrefix(pattern, "-")
		if regexp.MustCompile(pattern).MatchString(text) == absent {
			return false
		}
	}
	return true
}

// picture waits for a screen that matches, with every picture drawn, and returns the colours in the
// middle of it.
func (u user) picture(patterns ...string) string {
	u.Helper()
	return u.pictureOtherThan("", patterns...)
}

func (u user) pictureOtherThan(old string, patterns ...string) (colours string) {
	u.Helper()
	u.until(fmt.Sprintf("a new, finished picture and %q", patterns), func(s Screen) bool {
		colours = ""
		for y := 4; y < s.Height()-6; y++ {
			for x := 4; x < s.Width()-4; x++ {
				style := s.CellAt(x, y).Style
				colours += fmt.Sprint(style.Fg, style.Bg)
			}
		}
		return colours != old && matches(s, append(patterns, "▀", "-drawing", "-Baking|Reading")...)
	})
	return colours
}

// click presses and releases the left button on the first place where some text is.
func (u user) click(text string) user {
	u.Helper()
	var at image.Point
	u.until(text, func(s Screen) bool {
		before, _, found := strings.Cut(s.String(), text)
		at = image.Pt(ansi.StringWidth(before[strings.LastIndex(before, "\n")+1:]), strings.Count(before, "\n"))
		return found
	})
	return u.press(ansi.MouseSgr(0, at.X, at.Y, false), ansi.MouseSgr(0, at.X, at.Y, true))
}
