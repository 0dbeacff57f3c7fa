package picture

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"kiln/internal/render"
	"kiln/tui/internal/canvas"
)

// fixture is a renderer whose pictures each take 10 ms of a clock that the test runs.
type fixture struct {
	*Renderer
	slot   Slot
	screen canvas.Canvas
	drawn  []string
}

const drawTime = 10 * time.Millisecond

func newFixture(t *testing.T, p Protocol) *fixture {
	s := &fixture{Renderer: NewRenderer(forced(t, p), func(bool) {}), screen: canvas.New(10, 4)}
	go s.Run(t.Context())
	return s
}

func (s *fixture) frame(subject string, baking bool) {
	s.Show(&s.slot, s.screen, subject, func(ctx context.Context, g render.Film) Result {
		select {
		case <-time.After(drawTime):
			s.drawn = append(s.drawn, fmt.Sprint(subject, g.Supersample))
		case <-ctx.Done():
		}
		return Result{Frame: render.Frame{Image: sunset(g.Width, g.Height)}}
	})
	s.EndFrame(baking)
	synctest.Wait()
}

func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func TestTheNewestRequestWinsAndIsThenRefined(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFixture(t, Blocks)
		for _, subject := range []string{"a", "b", "c"} {
			s.frame(subject, false)
		}
		pass(2*drawTime + drawTime/2) // half way through refining c
		s.frame("d", false)
		pass(time.Hour)
		s.frame("d", false)
		if !slices.Equal(s.drawn, []string{"a2", "c2", "d2", "d4"}) || !s.Settled() {
			t.Errorf("drawn %v, settled %v", s.drawn, s.Settled())
		}
	})
}

func TestABakeGetsAlmostAllTheTimeButTheUserNeverWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFixture(t, Blocks)
		const frames = 6000
		for range frames {
			s.Invalidate()
			s.frame("a", true)
			pass(drawTime)
		}
		if share := float64(len(s.drawn)) / frames; share > 0.04 || share < 0.02 {
			t.Errorf("drawing took %.1f%% of the time", 100*share)
		}
		s.frame("b", true)
		pass(2 * drawTime)
		if !slices.Contains(s.drawn, "b2") {
			t.Error("the user's request waited")
		}
	})
}

// run returns what a command sends to the terminal, and the Due that it ends in.
func run(cmd tea.Cmd) (raw string, due Due) {
	if cmd == nil {
		return "", 0
	}
	switch msg := cmd().(type) {
	case tea.RawMsg:
		return msg.Msg.(string), 0
	case Due:
		return "", msg
	}
	return "", 0
}

func TestSixelFollowsItsFrameAndKeepsTextOnTop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFixture(t, Sixel)
		s.frame("a", true)
		pass(time.Second)
		s.frame("a", true)
		raw, overtaken := run(s.Send(0))
		if raw != "" || overtaken == 0 {
			t.Fatal("the image went out ahead of its frame")
		}
		s.screen.Text(2, 1, "help", canvas.Style{})
		_, due := run(s.Send(0))
		if raw, _ := run(s.Send(overtaken)); raw != "" {
			t.Fatal("the image went out ahead of a newer frame")
		}
		if raw, _ := run(s.Send(due)); !strings.Contains(raw, "\x1bP") || !strings.HasSuffix(raw, "\x1b\\\x1b[2;3Hhelp\x1b8") {
			t.Fatalf("sent %q", raw)
		}
		if s.Send(0) != nil {
			t.Error("an image that the terminal has was sent again")
		}
	})
}

func TestAPictureStaysSharpWhileABakeRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFixture(t, Blocks)
		for range 3 {
			s.frame("a", true)
			pass(time.Minute)
			s.Invalidate()
		}
		if !slices.Equal(s.drawn, []string{"a2", "a4", "a4", "a4"}) {
			t.Errorf("drawn %v", s.drawn)
		}
	})
}
