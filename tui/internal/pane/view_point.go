package pane

import (
	"context"
	"image"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/render"
	"kiln/scene"
	"kiln/scene/quality"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/picture"
	"kiln/tui/internal/state"
)

// pointed acts on what was clicked, or else on what is in the middle.
func (p *View) pointed(then func(*render.Spot) Request) Request {
	if p.picked != nil {
		return then(p.picked)
	}
	return p.pick(p.size.Div(2), then)
}

// pick finds what lies under a cell, and selects its chunk.
func (p *View) pick(cell image.Point, then func(*render.Spot) Request) Task {
	viewer, view := p.Viewer, p.view()
	view.Film = p.Pictures.CellFilm(p.size)
	return func(ctx context.Context) func() Request {
		spot, err := viewer.Pick(ctx, view, cell)
		return func() Request {
			p.picked, p.pickedIn = spot, p.World.Round()
			switch {
			case err != nil:
				return Notice{err.Error(), state.Failure}
			case spot == nil:
				return Refusal("There is only sky there")
			}
			p.Selected = spot.Chunk
			return then(spot)
		}
	}
}

// step returns a step to the camera's right, straight up and forward along the ground.
func (p *View) step(way mgl64.Vec3) mgl64.Vec3 {
	camera, up := p.eye(), mgl64.Vec3{0, 1, 0}
	right := camera.Move(1, 0, 0).Eye.Sub(camera.Eye)
	right[1] = 0
	right = scene.Narrow(right).Unit().Wide()
	return mgl64.Mat3FromCols(right, up, up.Cross(right)).Mul3x1(way).Mul(carryStep)
}

// approach takes the view to a place in the world, without leaving the screen.
func (p *View) approach(place mgl64.Vec3, radius float64) Task {
	viewer, from := p.Viewer, p.eye()
	return func(ctx context.Context) func() Request {
		camera := viewer.ViewOfLamp(ctx, from, place, radius)
		return func() Request {
			p.show("")
			p.move(camera)
			return nil
		}
	}
}

// lookFrom opens the 3D view at a camera that takes a while to find.
func (d *Shared) lookFrom(find func(context.Context) render.Camera, mode render.Mode) Task {
	return func(ctx context.Context) func() Request {
		camera := find(ctx)
		return func() Request {
			return Look{Mode: mode, Aim: func(render.Camera, float64) render.Camera { return camera }}
		}
	}
}

// lookAt opens the 3D view on a place in the selected chunk.
func (d *Shared) lookAt(place quality.Place, radius float64, mode render.Mode) Task {
	viewer, chunk := d.Viewer, d.Selected
	find := func(ctx context.Context) render.Camera { return viewer.ViewOfPlace(ctx, chunk, place, radius) }
	return d.lookFrom(find, mode)
}

// mark draws a cross on a picture.
func (d *Shared) mark(c canvas.Canvas, shown *picture.Picture, at image.Point) {
	c.Set(at.X, at.Y, "+", d.Pictures.Terminal.Contrasting(shown.Small, at.X, at.Y, d.Theme.Strong))
}

// aimedView is the 3D view with a cross on the point that keys act on, and a mark on the chosen lamp.
type aimedView struct {
	*View
	lights *Lights
}

func (p aimedView) Draw(c canvas.Canvas, _ bool) Label {
	label, shown := p.draw(c)
	if shown == nil {
		return label
	}
	c, _ = c.SplitY(p.size.Y)
	view, cross := p.view(), p.size.Div(2)
	view.Film = p.Pictures.CellFilm(p.size)
	if p.picked != nil {
		cross = view.PixelOf(p.picked.Position)
	}
	p.mark(c, shown, cross)
	if row, ok := p.lights.Row(); ok && row.placed() && p.alone == "" {
		at := view.PixelOf(row.first().Position)
		c.Set(at.X, at.Y, "☼", p.Pictures.Terminal.Contrasting(shown.Small, at.X, at.Y, p.Theme.Strong))
	}
	return label
}

// sendFocus has the watch light first what the camera is near: its eye inside the world, or else what it looks at.
func (p *View) sendFocus() {
	world, camera := p.bounds(), p.eye()
	if p.alone != "" || world.Empty() {
		return
	}
	focus := camera.Eye
	if !world.Overlaps(scene.Box{Min: focus, Max: focus}) {
		focus = camera.Target
	}
	if focus != p.focus {
		p.focus = focus
		p.Controls.SetFocus(focus)
	}
}
