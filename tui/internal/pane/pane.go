// Package pane holds the workstation's panes, one model each. A pane knows what is [Shared] and no
// other pane: what it wants of the rest of the interface, it returns as a [Request].
package pane

import (
	"context"
	"image"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/internal/build"
	"kiln/internal/project"
	"kiln/internal/render"
	"kiln/scene"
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

// Set holds one of each pane. Some appear on more than one screen.
type Set struct {
	Map, Chunks, Figures, Log     Pane
	View                          *View
	Page                          *Page
	Packing                       *Packing
	Seams, Seam, Problems, Usage  Pane
	Timeline, Round, Machines     Pane
	Workers, Pace, Stages, Memory Pane

	Lights          *Lights
	Why             *Why
	Aimed, Settings Pane
	Queue, Blocker  Pane
	Baseline        *Baseline
	Wipe, Edits     Pane
}

// NewSet makes the panes.
func NewSet(d *Shared) *Set {
	seams, timeline := newSeams(d), newTimeline(d)
	view := &View{Shared: d, mode: render.Lit, chosen: render.Lit}
	lights, queue, baseline := newLights(d, view), newQueue(d), newBaseline(d, view)
	return &Set{
		Map: newMap(d), Chunks: newChunks(d), Figures: &figuresPane{Shared: d}, Log: newLog(d),
		View: view, Page: &Page{Shared: d}, Packing: newPacking(d),
		Seams: seams, Seam: &seamPane{seamsPane: seams}, Problems: newProblems(d), Usage: newUsage(d),
		Timeline: timeline, Round: newRound(timeline), Machines: newMachines(d),
		Workers: &meter{d.drawWorkers}, Pace: &meter{d.drawPace},
		Stages: &meter{d.drawStages}, Memory: &meter{d.drawMemory},
		Lights: lights, Why: newWhy(d), Aimed: aimedView{view, lights}, Settings: newSettings(d),
		Queue: queue, Blocker: &blockerPane{queuePane: queue},
		Baseline: baseline, Wipe: &wipePane{View: view, baseline: baseline}, Edits: &meter{baseline.drawEdits},
	}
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
		Text     string
		Severity state.Severity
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
	// Explain asks where the light at a point comes from. With Only set, it just moves a question that is open.
	Explain struct {
		Spot *render.Spot
		Only bool
	}

	// Tune chooses a source of light on the Lights screen.
	Tune struct{ ID string }

	// Question asks for a line of text.
	Question struct {
		Prompt string
		Then   func(answer string) Request
	}
	// Task is slow work. It runs on another goroutine, and what it returns runs on the update loop.
	Task func(context.Context) func() Request
)

// Tell returns a task that only makes a request.
func Tell(r Request) Task {
	return func(context.Context) func() Request { return func() Request { return r } }
}

// LoadTimeout is how long one picture may spend on reading chunks before it shows what it has.
const LoadTimeout = 100 * time.Millisecond

// Refusal returns a notice that says why an action was not carried out.
func Refusal(text string) Notice { return Notice{text, state.Caution} }

// Controls are the parts of a workspace that the interface drives.
type Controls interface {
	Dir() string
	Out() string
	LiveDir() string
	SettingsFile() string
	StatePath(name string) string
	Settings() (*config.Config, error)
	ForecastWith(ctx context.Context, set string) (*build.Forecast, error)
	SetPaused(bool)
	Cancel()
	Rebake(chunks ...string)
	Prefer(chunk string)
	SetLiveOnly(bool)
	SetFocus(mgl64.Vec3)
	Saved(path string)
}

// Shared is what all the panes share.
type Shared struct {
	World    *state.World
	Theme    *theme.Theme
	Controls Controls
	Editor   *config.Editor
	Viewers  *Viewers
	Viewer   *render.Viewer // that of the scenario that is shown
	Pictures *picture.Renderer

	Selected string // a chunk's ID
	// Tasks are those that panes found a need for as they drew. The root starts them.
	Tasks []Task

	fade      int            // steps towards the next scenario
	edited    *config.Config // nil until the user edits kiln.toml here
	listed    []project.Source
	sourcesOf [3]any // the plan, the settings and the scenario that those were listed from
}

// Chunk returns the selected chunk, or nil.
func (d *Shared) Chunk() *state.Chunk { return d.World.Chunk(d.Selected) }

// bounds is the box round the world. Until the scenes can be read, it is that of the last bake.
func (d *Shared) bounds() scene.Box {
	if d.World.Plan == nil && d.World.Failure != "" {
		return d.Viewer.Bounds()
	}
	return d.World.Bounds
}

// spaceOf returns the View.Only that shows a chunk where its figures place things: a prefab has a space of its own.
func (d *Shared) spaceOf(id string) string {
	if c := d.World.Chunk(id); c != nil && c.Prefab != "" {
		return id
	}
	return ""
}

func result(frame render.Frame, err error) picture.Result {
	return picture.Result{Frame: frame, Err: err}
}

// visit answers the actions that open the selected chunk in another pane.
func (d *Shared) visit(action keys.Action) Request {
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
