package tui_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/internal/build"
	"kiln/tui"
)

// script is a workspace that emits what a test gives it, and notes how it is driven.
type script struct {
	dir    string
	events chan build.Event
	calls  chan string
	focus  atomic.Pointer[mgl64.Vec3]
	ending func() error // runs when events is closed
}

func newScript(t *testing.T, events ...build.Event) *script {
	s := &script{dir: t.TempDir(), events: make(chan build.Event, 16), calls: make(chan string, 16)}
	for _, e := range events {
		s.events <- e
	}
	return s
}

func (s *script) Dir() string             { return s.dir }
func (s *script) Out() string             { return filepath.Join(s.dir, "baked") }
func (s *script) SettingsFile() string    { return filepath.Join(s.dir, "my kiln's.toml") }
func (s *script) SetPaused(on bool)       { s.calls <- fmt.Sprint("pause ", on) }
func (s *script) Cancel()                 { s.calls <- "cancel" }
func (s *script) Rebake(chunks ...string) { s.calls <- fmt.Sprint("rebake ", chunks) }
func (s *script) Prefer(chunk string)     { s.calls <- "prefer " + chunk }
func (s *script) SetLiveOnly(on bool)     { s.calls <- fmt.Sprint("live only ", on) }
func (s *script) LiveDir() string         { return filepath.Join(s.dir, "live") }

func (s *script) Saved(string)                      {}
func (s *script) SetFocus(at mgl64.Vec3)            { s.focus.Store(&at) }
func (s *script) StatePath(name string) string      { return filepath.Join(s.dir, name) }
func (s *script) Settings() (*config.Config, error) { return config.Load(s.dir, nil) }
func (s *script) ForecastWith(context.Context, string) (*build.Forecast, error) {
	return nil, errors.ErrUnsupported
}

func (s *script) Watch(ctx context.Context, emit func(build.Event)) error {
	for {
		select {
		case e, open := <-s.events:
			if !open {
				return s.ending()
			}
			emit(e)
		case <-ctx.Done():
			return nil
		}
	}
}

func TestKeysDriveTheWorkspace(t *testing.T) {
	plan := tui.Grid(3)
	plan.Chunks[5].State = build.Stale
	w := newScript(t, plan)
	u := start(t, w, Options{}).sees("━ 1_1")
	u.press("f").sees("1_1 is current").press("j", "f", "p").sees("Paused").press("p", "x", "R", "r", "P", "P")
	for _, want := range []string{
		"prefer 1_2", "pause true", "pause false", "cancel", "rebake []", "rebake [1_2]",
		"live only true", "live only false",
	} {
		if got := <-w.calls; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	u.press(":", "cancel the", "enter")
	if got := <-w.calls; got != "cancel" {
		t.Errorf("the command list ran %q", got)
	}
	if err := os.WriteFile(filepath.Join(w.dir, "kiln.toml"), nil, 0o444); err != nil {
		t.Fatal(err)
	}
	u.press("5").sees("Road").press("w", "enter").sees("needs a reason").press("w", "fine", "enter").sees("Not changed: kiln.toml is read-only")
}

func TestHelpIsForTheFocusedPane(t *testing.T) {
	u := start(t, newScript(t, tui.Grid(2)), Options{}).sees("1_1")
	u.press("?").sees("Help", "Pan left", "-Orbit").press("esc", "2", "?").sees("Orbit left", "-Pan left")
	u.press("G").sees("round +The work from", "texel +One pixel|seam +A step|gate +A limit").press("?").sees("-Help")
}

func TestTheMouseChoosesScreensRowsAndChunks(t *testing.T) {
	u := start(t, newScript(t, tui.Grid(3), build.Idle{}), Options{}).sees("Up to date")
	u.press("m").click("● 0_2").sees("━ 0_2")
	u.click("4 Chunks").sees("Gates").click("2_1").press("enter").sees("Chunk 2_1")
}

func TestAnEmptyFolderSaysWhatToDo(t *testing.T) {
	w := newScript(t, build.Planned{}, build.Idle{})
	u := start(t, w, Options{}).sees("Nothing to bake yet", "glTF", "kiln demo")
	w.events <- tui.Grid(2)
	u.sees("1_1", "-Nothing to bake")
}

func TestASmallWindowSaysSo(t *testing.T) {
	start(t, newScript(t), Options{Width: 40, Height: 10}).sees("needs a window")
}

func TestNamesStayTextAndLineUp(t *testing.T) {
	plan := tui.Grid(2)
	const name = "東京\x1b]0;title\a\x1b[2J"
	plan.Chunks[0].Measures.Objects[0].Object.Name = name
	u := start(t, newScript(t, plan, build.Warning{Message: name}, build.Idle{}), Options{})
	u.sees(`東京\\x1b`).press("6").until("a straight frame", func(s Screen) bool {
		if !matches(s, "Texel use", "東京") {
			return false
		}
		for y := 1; y < s.Height()-2; y++ {
			if edge := s.CellAt(s.Width()-1, y).Content; !strings.Contains("│╮╯", edge) {
				t.Errorf("row %d ends in %q", y, edge)
			}
		}
		if bytes.Contains(s.Output, []byte("\x1b]0;title")) {
			t.Error("a name reached the terminal as a command")
		}
		return true
	})
}

func TestColoursSuitTheTerminal(t *testing.T) {
	for profile, allowed := range map[colorprofile.Profile]func(color.Color) bool{
		colorprofile.ASCII:   func(color.Color) bool { return false },
		colorprofile.ANSI:    func(c color.Color) bool { _, ok := c.(ansi.BasicColor); return ok },
		colorprofile.ANSI256: func(c color.Color) bool { _, ok := c.(ansi.IndexedColor); return ok },
	} {
		u := start(t, newScript(t, tui.Grid(3), build.Idle{}), Options{Profile: profile}).sees("Up to date")
		u.press("m", "m", "m").until("a heat map", func(s Screen) bool {
			if !matches(s, "seam error") {
				return false
			}
			looks := map[string]bool{}
			for y := range s.Height() {
				for x := range s.Width() {
					cell := s.CellAt(x, y)
					if fg, bg := cell.Style.Fg, cell.Style.Bg; fg != nil && !allowed(fg) || bg != nil && !allowed(bg) {
						t.Fatalf("%v: cell %d, %d has the colours %v and %v", profile, x, y, fg, bg)
					}
					if y == s.Height()-5 && x > 5 && x < 28 {
						looks[fmt.Sprint(cell.Content, cell.Style.Bg)] = true
					}
				}
			}
			if len(looks) < 4 {
				t.Errorf("%v: the legend has %d steps", profile, len(looks))
			}
			return true
		})
	}
}

func TestALightTerminalGetsDarkText(t *testing.T) {
	u := start(t, newScript(t), Options{Background: color.White})
	u.until("a dark title", func(s Screen) bool {
		title := s.CellAt(1, 0).Style.Fg
		return title != nil && color.GrayModel.Convert(title).(color.Gray).Y < 128
	})
}

func TestKittyPlaceholdersReachTheTerminalAndAreFreed(t *testing.T) {
	u := start(t, newScript(t, tui.Grid(2), build.Idle{}), Options{}).sees("Up to date")
	sent := func(sequence string) func(Screen) bool {
		return func(s Screen) bool { return bytes.Contains(s.Output, []byte(sequence)) }
	}
	u.press("\x1bP>|kitty(0.40.0)\x1b\\").until("the graphics query", sent("a=q"))
	u.press("\x1b_Gi=31;OK\x1b\\", "2").until("an image", sent("U=1")).until("placeholders", func(s Screen) bool {
		want := string([]rune{kitty.Placeholder, kitty.Diacritic(3), kitty.Diacritic(70)})
		return s.CellAt(71, 5).Content == want && s.CellAt(79, 5).Content == "│"
	})
	u.press("q").until("the image to be freed", sent("a=d"))
}

func TestTheEditorGetsTheSettingsFile(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the stand-in for an editor needs a Unix shell")
	}
	w := newScript(t, tui.Grid(2), build.Idle{})
	u := start(t, w, Options{Env: map[string]string{"EDITOR": `edit() { touch "$2"; return 3; }; edit --wait`}})
	u.sees("Up to date").press("e").sees("editor failed .exit status 3", "Up to date")
	if _, err := os.Stat(w.SettingsFile()); err != nil {
		t.Error(err)
	}
}

func TestTheTerminalIsRestoredAfterAnyExit(t *testing.T) {
	for name, each := range map[string]struct {
		end  func(user, *script)
		want string
	}{
		"q":       {func(u user, _ *script) { u.press("q") }, ""},
		"ctrl+c":  {func(u user, _ *script) { u.press("4", "/", "ctrl+c") }, ""},
		"context": {func(u user, _ *script) { _ = u.session.Close() }, ""},
		"error":   {func(_ user, w *script) { w.ending = func() error { return errors.New("disk gone") }; close(w.events) }, "disk gone"},
		"panic":   {func(_ user, w *script) { w.ending = func() error { panic("slipped") }; close(w.events) }, "slipped"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newScript(t, tui.Grid(2))
			u := start(t, w, Options{}).sees("1_1")
			each.end(u, w)
			<-u.session.Ended()
			u.until("the shell's screen", func(s Screen) bool {
				return !s.IsAltScreen() && !s.CursorHidden() && bytes.Contains(s.Output, []byte(ansi.ResetModeMouseExtSgr))
			})
			if err := u.session.Close(); (err == nil) != (each.want == "") || !strings.Contains(fmt.Sprint(err), each.want) {
				t.Errorf("Run returned %v", err)
			}
		})
	}
}
