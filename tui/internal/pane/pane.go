// Package pane holds the workstation's panes, one model each. A pane knows the shared [Desk] and no
// other pane: what it wants of the rest of the interface, it returns as a [Request].
package pane

import (
	"context"
	"image"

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

// Pane is one framed part of a screen.
type Pane interface {
	// Scopes says which keys work in it, its own first.
	Scopes() []keys.Scope
	Do(keys.Action) Request
	Mouse(Mouse) Request
	// Draw fills the inside of the frame, and returns what is to be written on the frame.
	Draw(c canvas.Canvas, focused bool) Label
}

// Label is the text on a pane's frame.
type Label struct {
	Title string
	Note  string // beside the title
	Place string // at the foot, such as "3 of 9"
}

// Filtered is a pane whose rows can be filtered.
type Filtered interface {
	Filter() string
	SetFilter(string)
}

// Gesture is what the mouse did.
type Gesture uint8

// The gestures.
const (
	Click Gesture = iota
	Drag
	WheelUp
	WheelDown
)

// Mouse is a gesture, in cells from the corner of the pane.
type Mouse struct {
	Gesture   Gesture
	At, Moved image.Point
}

// Request is nil or one of the types below.
type Request any

type (
	// Notice is a brief message for the foot of the screen.
	Notice struct {
		Text string
		Tone state.Tone
	}
	// Inspect opens the details of the chosen row.
	Inspect struct{}
	// Look takes the 3D view somewhere in the selected chunk. An empty Mode is the one that the user chose.
	Look struct {
		Aim  func(from render.Camera, aspect float64) render.Camera
		Mode render.Mode
	}
	// Texel takes the page view to a texel of the selected chunk, or with no At to a whole page.
	Texel struct {
		Page int
		At   *image.Point
	}
	// Question asks for a line of text.
	Question struct {
		Prompt string
		Then   func(answer string) Request
	}
	// Task is slow work. It runs on another goroutine, and what it returns runs on the update loop.
	Task func(context.Context) func() Request
)

// Controls are the parts of a workspace that the interface drives.
type Controls interface {
	Dir() string
	Out() string
	SettingsFile() string
	SetPaused(bool)
	Cancel()
	Rebake(chunks ...string)
	Prefer(chunk string)
	SetPreset(build.Preset)
	Waive(a, b quality.Object, reason string) error
}

// Desk is what all the panes share.
type Desk struct {
	World    *state.World
	Theme    *theme.Theme
	Controls Controls
	Viewer   *render.Viewer
	Easel    *picture.Easel

	Selected string // a chunk's ID
	Exposure float64
	Before   bool
	// Tasks are those that panes found a need for as they drew. The root starts them.
	Tasks []Task
}

// Chunk returns the selected chunk, or nil.
func (d *Desk) Chunk() *state.Chunk { return d.World.Chunk(d.Selected) }

// bounds is the box round the world. Until the scenes can be read, it is that of the last bake.
func (d *Desk) bounds() scene.Box {
	if d.World.Plan == nil && d.World.Failure != "" {
		return d.Viewer.Bounds()
	}
	return d.World.Bounds
}

// spaceOf returns the View.Only that shows a chunk where its figures place things: a prefab has a space of its own.
func (d *Desk) spaceOf(id string) string {
	if c := d.World.Chunk(id); c != nil && c.Prefab != "" {
		return id
	}
	return ""
}

// film returns the settings that all pictures share. The painter gives it a size.
func (d *Desk) film() render.Film { return render.Film{Exposure: d.Exposure, Before: d.Before} }

func sized(film render.Film, g picture.Grid) render.Film {
	film.Width, film.Height, film.PixelAspect, film.Supersample = g.Width, g.Height, g.PixelAspect, g.Supersample
	return film
}

func painting(frame render.Frame, err error) picture.Painting {
	if err == nil {
		err = frame.Damage
	}
	return picture.Painting{Image: frame.Image, Partial: frame.Partial, Err: err}
}

// visit answers the actions that open the selected chunk in another pane.
func (d *Desk) visit(action keys.Action) Request {
	chunk := d.Chunk()
	switch {
	case chunk == nil:
		return nil
	case action == keys.Open:
		return Inspect{}
	case action == keys.Texels:
		return Texel{}
	case action == keys.Look:
		return Look{Aim: func(from render.Camera, aspect float64) render.Camera {
			return from.Framing(chunk.Bounds, aspect)
		}}
	}
	return nil
}

func lookAt(place quality.Place, radius float64) Look {
	return Look{Aim: func(from render.Camera, _ float64) render.Camera { return from.At(place.Position, radius) }}
}
