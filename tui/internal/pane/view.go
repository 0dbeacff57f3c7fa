package pane

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/scene"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/picture"
	"kiln/tui/internal/state"
)

// View shows the lit world in 3D.
type View struct {
	*Shared
	camera   render.Camera // zero frames the world
	moved    bool          // until the user moves it, it is the scenes' first camera
	plan     *build.Planned
	mode     render.Mode
	chosen   render.Mode                                // by the user; a Look may show another for a while
	aim      func(render.Camera, float64) render.Camera // applied when the pane's shape is known
	next     int                                        // of the scenes' cameras
	alone    string                                     // the prefab that is shown in place of the world, if any
	size     image.Point
	picked   *render.Spot // what was clicked, until the camera moves
	focus    mgl64.Vec3   // that the watch was last sent
	pickedIn *state.Round
	slot     picture.Slot

	game     render.Game
	carrying bool // the flying keys take the test object along
}

var modeNames = map[render.Mode][2]string{
	render.Lit:     {"lit", "Albedo × light, as an engine shows it"},
	render.Light:   {"light only", "The baked light alone"},
	render.Albedo:  {"albedo", "The base colours alone"},
	render.Checker: {"texel checker", "A square for each texel"},
	render.Charts:  {"charts", "A colour for each chart"},
	render.Chunks:  {"chunk colours", "A colour for each chunk"},
	render.Buried:  {"buried texels", "Magenta lies inside other geometry"},
	render.Seams:   {"seam heat", ""},
	render.Tiers:   {"light tiers", "Real-time light: blue per pixel, yellow per vertex, red in SH"},
}

// Go carries out a [Look].
func (p *View) Go(to Look) {
	p.aim, p.mode = to.Aim, cmp.Or(to.Mode, p.chosen)
	p.show(p.spaceOf(p.Selected))
}

// show changes between the world and a prefab on its own. What stood in the one has no place in the other.
func (p *View) show(alone string) {
	if alone != p.alone {
		p.alone, p.camera, p.picked = alone, render.Camera{}, nil
		p.game.Object, p.carrying = render.TestObject{}, false
	}
}

func (p *View) bounds() scene.Box {
	if prefab := p.World.Chunk(p.alone); prefab != nil {
		return prefab.Bounds
	}
	return p.Shared.bounds()
}

func (p *View) Scopes() []keys.Scope { return []keys.Scope{keys.View} }

func (p *View) aspect() float64 {
	return float64(max(p.size.X, 1)) * p.Pictures.Terminal.CellAspect() / float64(max(p.size.Y, 1))
}

func (p *View) eye() render.Camera {
	if p.camera == (render.Camera{}) {
		return p.camera.Framing(p.bounds(), p.aspect())
	}
	return p.camera
}

func (p *View) move(to render.Camera) { p.camera, p.moved, p.picked = to, true, nil }

const (
	turnStep = 0.13 // radians
	flyStep  = 0.1  // of the distance to the target
	zoomStep = 1.3
)

var cameraMoves = map[keys.Action]func(render.Camera) render.Camera{
	keys.Left:      func(c render.Camera) render.Camera { return c.Orbit(-turnStep, 0) },
	keys.Right:     func(c render.Camera) render.Camera { return c.Orbit(turnStep, 0) },
	keys.Up:        func(c render.Camera) render.Camera { return c.Orbit(0, turnStep) },
	keys.Down:      func(c render.Camera) render.Camera { return c.Orbit(0, -turnStep) },
	keys.Forward:   func(c render.Camera) render.Camera { return c.Move(0, 0, flyStep) },
	keys.Backward:  func(c render.Camera) render.Camera { return c.Move(0, 0, -flyStep) },
	keys.StepLeft:  func(c render.Camera) render.Camera { return c.Move(-flyStep, 0, 0) },
	keys.StepRight: func(c render.Camera) render.Camera { return c.Move(flyStep, 0, 0) },
	keys.FarUp:     func(c render.Camera) render.Camera { return c.Move(0, flyStep, 0) },
	keys.FarDown:   func(c render.Camera) render.Camera { return c.Move(0, -flyStep, 0) },
	keys.FarLeft:   func(c render.Camera) render.Camera { return c.Turn(-turnStep, 0) },
	keys.FarRight:  func(c render.Camera) render.Camera { return c.Turn(turnStep, 0) },
	keys.ZoomIn:    func(c render.Camera) render.Camera { return c.Zoom(zoomStep) },
	keys.ZoomOut:   func(c render.Camera) render.Camera { return c.Zoom(1 / zoomStep) },
	keys.Fit:       func(render.Camera) render.Camera { return render.Camera{} },
}

func (p *View) Do(action keys.Action) Request {
	way, flies := carries[action]
	switch move := cameraMoves[action]; {
	case flies && p.carrying:
		p.carry(way)
	case action == keys.Fit && p.alone != "":
		p.show("")
	case move != nil:
		p.move(move(p.eye()))
	case action == keys.NextMode:
		p.changeMode(1)
	case action == keys.PreviousMode:
		p.changeMode(-1)
	case action == keys.Camera:
		cameras := p.Viewer.Cameras()
		if len(cameras) == 0 {
			return Refusal("The scenes have no cameras")
		}
		p.show("")
		p.move(cameras[p.next%len(cameras)])
		p.next++
	case action == keys.Texels:
		return p.pointed(p.texelAt)
	case action == keys.Why:
		return p.pointed(func(spot *render.Spot) Request { return Explain{Spot: spot} })
	default:
		return p.play(action)
	}
	return nil
}

func (p *View) changeMode(steps int) {
	modes := render.Modes()
	p.mode = modes[cycle(slices.Index(modes, p.mode), steps, len(modes))]
	p.chosen = p.mode
}

func (p *View) Mouse(m Mouse) Request {
	switch m.Gesture {
	case Click:
		return p.pick(m.At, func(spot *render.Spot) Request { return Explain{spot, true} })
	case Drag:
		perCell := 4 / float64(max(p.size.X, 1))
		p.move(p.eye().Orbit(-perCell*float64(m.Moved.X), 2*perCell*float64(m.Moved.Y)))
	case WheelUp:
		return p.Do(keys.ZoomIn)
	case WheelDown:
		return p.Do(keys.ZoomOut)
	}
	return nil
}

func (p *View) texelAt(spot *render.Spot) Request {
	if spot.Page < 0 {
		return Refusal(spot.Object.Name + " has no lightmap")
	}
	p.Selected = spot.Chunk
	return Texel{spot.Page, &spot.Texel}
}

// seamLimit is the error at the hot end of the ramp: twice the gate, so that the gate lies half way.
func (d *Shared) seamLimit() float64 {
	return 2 * cmp.Or(report.BorderSeam.Limit(d.World.Config), 0.01)
}

func (p *View) view() render.View {
	return render.View{Camera: p.eye(), Mode: p.mode, Only: p.alone, SeamLimit: p.seamLimit(), Game: p.game}
}

func (d *Shared) showView(slot *picture.Slot, c canvas.Canvas, view render.View) *picture.Picture {
	viewer := d.Viewer
	return d.Pictures.Show(slot, c, view, func(ctx context.Context, film render.Film) picture.Result {
		view.Film = film
		return result(viewer.Draw(ctx, view))
	})
}

// settle fits the camera to the world and to the picture that is about to be drawn on c.
func (p *View) settle(c canvas.Canvas) {
	p.size = image.Pt(c.W, c.H)
	if p.Shared.bounds().Empty() {
		p.show(p.spaceOf(p.Selected))
	} else {
		p.show(p.spaceOf(p.alone)) // it may have been deleted
	}
	if !p.moved && p.alone == "" && p.plan != p.World.Plan {
		p.plan = p.World.Plan
		p.camera, p.next = render.Camera{}, 0
		if cameras := p.Viewer.Cameras(); len(cameras) > 0 {
			p.camera, p.next = cameras[0], 1
		}
	}
	if p.aim != nil {
		p.move(p.aim(p.eye(), p.aspect()))
		p.aim = nil
	}
	p.sendFocus()
}

func (p *View) Draw(c canvas.Canvas, _ bool) Label {
	label, _ := p.draw(c)
	return label
}

func (p *View) draw(c canvas.Canvas) (Label, *picture.Picture) {
	c, caption := c.SplitY(c.H - 1)
	caption = caption.Inset(1)
	p.settle(c)
	label := Label{Title: "3D view", Note: p.note(), Place: cmp.Or(p.alone, p.camera.Name)}
	if p.bounds().Empty() {
		return label, nil
	}
	shown := p.showView(&p.slot, c, p.view())
	switch spot := p.picked; {
	case shown.Err != nil:
		caption.Text(0, 0, shown.Err.Error(), p.Theme.Bad)
	case spot != nil:
		owner := "chunk " + spot.Chunk
		if spot.Placement != "" {
			owner = spot.Placement + ", a copy of " + spot.Chunk + ","
		}
		where := fmt.Sprintf(" in %s at %s", owner, plain.Position(spot.Position))
		if p.pickedIn == p.World.Round() {
			where += ", light " + lightText(spot.Light)
		}
		caption.Write(0, 0, p.Theme.Strong.Span(spot.Object.Name), p.faint(where))
	case p.mode == render.Seams:
		p.ramp(caption, "Seam error 0%", plain.Percent(p.seamLimit()))
	case len(shown.Tiers) > 0:
		p.captionTiers(caption, shown.Tiers)
	case p.game.Object.Finish != "":
		p.captionObject(caption)
	case p.alone != "" && !p.Shared.bounds().Empty():
		caption.Text(0, 0, "The prefab on its own; "+keys.For(keys.Fit, keys.View)+" shows the world", p.Theme.Faint)
	default:
		x := caption.Text(0, 0, modeNames[p.mode][1], p.Theme.Faint)
		if from := "from " + plain.Position(p.eye().Eye); x+len(from)+2 <= caption.W {
			caption.Right(0, p.faint(from))
		}
	}
	return label, shown
}
