package pane

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/build"
	"kiln/internal/render"
	"kiln/scene"
	"kiln/scene/quality"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/picture"
	"kiln/tui/internal/state"
	"kiln/tui/internal/theme"
)

// shared returns a square world of chunks, of which only 20_7 has any noise.
func shared(t *testing.T, side int) *Shared {
	plan := build.Planned{ChunkSize: 32}
	for i := range side * side {
		corner := mgl64.Vec3{float64(i / side * 32), 0, float64(i % side * 32)}
		box := scene.Box{Min: corner, Max: corner.Add(mgl64.Vec3{32, 1, 32})}
		chunk := build.ChunkPlan{
			ID: fmt.Sprintf("%d_%d", i/side, i%side), State: build.Current,
			Bounds: box, Guard: box, Context: box, Measures: &quality.Measures{},
		}
		if chunk.ID == "20_7" {
			chunk.Measures.Noise = 0.5
		}
		plan.Chunks = append(plan.Chunks, chunk)
	}
	d := &Shared{
		World: state.New(time.Time{}), Theme: theme.New(colorprofile.TrueColor, true), Selected: "0_0",
		Viewers: NewViewers(t.TempDir()), Viewer: render.NewViewer(t.TempDir(), 0), Pictures: picture.NewRenderer(picture.Terminal{Profile: colorprofile.TrueColor}, nil),
	}
	d.World.Apply(plan, time.Time{})
	return d
}

func drawn(p Pane, width, height int) canvas.Canvas {
	c := canvas.New(width, height)
	p.Draw(c, true)
	return c
}

func text(c canvas.Canvas) string { return ansi.Strip(string(c.Append(nil))) }

func TestOneBadChunkAmongThousandsShowsOnASmallMap(t *testing.T) {
	p := newMap(shared(t, 64))
	for colourings[p.colouring].name != "noise" {
		p.Do(keys.NextMode)
	}
	hottest := canvas.ColorOf(render.Heat(1))
	c := drawn(p, 34, 19)
	for y := range c.H - 2 {
		for x := range c.W {
			if style := c.At(x, y).Style; style.FG == hottest || style.BG == hottest {
				return
			}
		}
	}
	t.Error("its neighbours hide it")
}

func TestAZoomedMapFollowsTheSelectionAndAClickFindsIt(t *testing.T) {
	p := newMap(shared(t, 32))
	for range 3 {
		drawn(p, 60, 30)
		p.Do(keys.ZoomIn)
	}
	for range 20 {
		p.Do(keys.Right)
		p.Do(keys.Down)
		drawn(p, 60, 30)
	}
	if p.Selected != "20_20" || !strings.Contains(text(drawn(p, 60, 30)), "┏") {
		t.Fatalf("%s is selected, and the map is\n%s", p.Selected, text(drawn(p, 60, 30)))
	}
	p.Mouse(Mouse{Gesture: Click, At: p.viewport.cells(p.Chunk().Square).Min.Sub(image.Pt(1, 0))})
	if p.Selected != "19_20" {
		t.Errorf("a click to its left selected %s", p.Selected)
	}
}

func TestThePageCursorStaysOnThePageAndUnderTheMouse(t *testing.T) {
	p := &Page{Shared: shared(t, 1)}
	p.Go(Texel{At: &image.Point{X: 10, Y: 10}})
	p.pages, p.size = []image.Point{{64, 32}}, image.Pt(40, 20)
	p.Mouse(Mouse{Gesture: Click, At: image.Pt(20+2*closeUp, 10-closeUp/2)})
	if want := image.Pt(12, 9); p.state.cursor != want {
		t.Errorf("the cursor is at %v, want %v", p.state.cursor, want)
	}
	for range 20 {
		p.Do(keys.FarRight)
		p.Do(keys.Up)
		p.Do(keys.Coarser)
	}
	if p.state.cursor != image.Pt(63, 0) || p.state.Mip != 6 {
		t.Errorf("the cursor is at %v of mip %d", p.state.cursor, p.state.Mip)
	}
}

func TestTheLogFollowsItsEndUnlessTheUserHasLeftIt(t *testing.T) {
	p := newLog(shared(t, 1))
	say := func(what string) string {
		p.World.Logf(time.Time{}, state.Routine, "%s", what)
		return text(drawn(p, 40, 2))
	}
	say("one")
	if !strings.Contains(say("two"), "two") {
		t.Error("it did not follow")
	}
	p.Do(keys.First)
	if strings.Contains(say("three"), "three") {
		t.Error("it took the user from their place")
	}
}
