package tui_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"kiln/internal/build"
	"kiln/internal/project/demo"
	"kiln/tui"
)

// oneRound is a workspace whose watch calls done at the end of its first round.
type oneRound struct {
	*build.Workspace
	done func(error)
}

func (w oneRound) Watch(ctx context.Context, emit func(build.Event)) error {
	return w.Workspace.Watch(ctx, func(event build.Event) {
		switch emit(event); e := event.(type) {
		case build.Idle:
			w.done(nil)
		case build.Failed:
			w.done(errors.New(e.Message))
		}
	})
}

// bakeDemo returns the seconds that a watch takes over a fresh demo, with an interface of some size
// or with none.
func bakeDemo(b *testing.B, width, height int) (seconds float64) {
	dir := b.TempDir()
	if err := demo.Write(dir); err != nil {
		b.Fatal(err)
	}
	opened, err := build.Open(build.Options{Dir: dir})
	if err != nil {
		b.Fatal(err)
	}
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var failure error
	start := time.Now()
	w := oneRound{opened, func(err error) {
		seconds, failure = time.Since(start).Seconds(), err
		stop()
	}}
	if width == 0 {
		err = w.Watch(ctx, func(build.Event) {})
	} else {
		err = tui.Run(ctx, w, os.Getenv, tea.WithInput(nil), tea.WithOutput(io.Discard),
			tea.WithWindowSize(width, height), tea.WithColorProfile(colorprofile.TrueColor))
	}
	if err := errors.Join(err, failure, w.Close()); err != nil {
		b.Fatal(err)
	}
	return seconds
}

// BenchmarkDemo tells how much the open interface slows a bake. The runs take turns, so that drift in
// the machine's speed falls on all alike.
func BenchmarkDemo(b *testing.B) {
	var closed, small, large float64
	for b.Loop() {
		closed, small, large = closed+bakeDemo(b, 0, 0), small+bakeDemo(b, 80, 24), large+bakeDemo(b, 200, 60)
	}
	b.ReportMetric(closed/float64(b.N), "s-without")
	b.ReportMetric(100*(small/closed-1), "%-slower-80x24")
	b.ReportMetric(100*(large/closed-1), "%-slower-200x60")
}

// BenchmarkNudge times a key that changes the strength of the demo's sun, until a terminal shows most of the
// change. Each key follows at once, as when one is held down.
func BenchmarkNudge(b *testing.B) {
	dir := b.TempDir()
	if err := demo.Write(dir); err != nil {
		b.Fatal(err)
	}
	w, err := build.Open(build.Options{Dir: dir})
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = w.Close() }()
	dimmed := false
	for _, size := range []Options{{Width: 80, Height: 24}, {Width: 200, Height: 60}} {
		b.Run(fmt.Sprint(size.Width, "x", size.Height), func(b *testing.B) {
			session, err := Start(w, size)
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = session.Close() }()
			after := func(keys string, done func(Screen) bool) {
				if err := cmp.Or(session.Press(keys), session.Wait(b.Context(), done)); err != nil {
					b.Fatal(err)
				}
			}
			after("9", func(s Screen) bool { return matches(s, "Up to date", "Lights", "-drawing") })
			after("j", func(s Screen) bool { return matches(s, "° up") })
			w.SetPaused(true)
			// A frame reaches the terminal row by row, so the two levels are read at rest.
			key, levels := map[bool]string{true: "H", false: "L"}, map[bool]float64{}
			for range 2 {
				dimmed = !dimmed
				after(key[dimmed], func(Screen) bool { return true })
				time.Sleep(time.Second)
				after("", func(s Screen) bool { levels[dimmed] = levelOf(s); return true })
			}
			if levels[true] > 0.98*levels[false] {
				b.Fatalf("the key hardly changes the picture: %v", levels)
			}
			for _, state := range []string{"paused", "baking"} {
				w.SetPaused(state == "paused")
				b.Run(state, func(b *testing.B) {
					for b.Loop() {
						dimmed = !dimmed
						from, to := levels[!dimmed], levels[dimmed]
						after(key[dimmed], func(s Screen) bool { return (levelOf(s)-from)/(to-from) > 0.5 })
					}
				})
			}
		})
	}
}
