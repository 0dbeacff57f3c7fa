package pane

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/render"
	"kiln/scene"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/picture"
	"kiln/tui/internal/state"
)

// mapPane shows the chunks from above, +X to the right and +Z down: lit, or coloured by a figure.
type mapPane struct {
	*Shared
	colouring int
	zoom      float64    // 1 fits the world
	offset    mgl64.Vec2 // from the middle of the world to the middle of the pane, in metres
	viewport  viewport   // as last drawn
	followed  string     // the selection that has been brought into view
	slot      picture.Slot
}

func newMap(d *Shared) *mapPane { return &mapPane{Shared: d, zoom: 1} }

// viewport lays the world over the cells of a pane.
type viewport struct {
	world  scene.Box
	corner mgl64.Vec2 // the place at the top left
	cell   mgl64.Vec2 // metres across and down one cell
	size   image.Point
}

func flat(p mgl64.Vec3) mgl64.Vec2 { return mgl64.Vec2{p[0], p[2]} }

// rect returns the part of the viewport that a box covers, with some pixels down each cell. It leaves
// out what lies beyond the world, and is never smaller than a pixel.
func (s *viewport) rect(b scene.Box, down float64) image.Rectangle {
	edge := func(p mgl64.Vec3, axis int, scale float64) int {
		low, high := flat(s.world.Min)[axis], flat(s.world.Max)[axis]
		return int(math.Round((mgl64.Clamp(flat(p)[axis], low, high) - s.corner[axis]) / s.cell[axis] * scale))
	}
	x, y := edge(b.Min, 0, 1), edge(b.Min, 1, down)
	return image.Rect(x, y, max(edge(b.Max, 0, 1), x+1), max(edge(b.Max, 1, down), y+1))
}

func (s *viewport) cells(b scene.Box) image.Rectangle { return s.rect(b, 1) }

func (s *viewport) place(at image.Point) mgl64.Vec2 {
	return s.corner.Add(mgl64.Vec2{float64(at.X) * s.cell[0], float64(at.Y) * s.cell[1]})
}

func (p *mapPane) layOut(size image.Point) {
	world, aspect := p.bounds(), p.Pictures.Terminal.CellAspect()
	extent := flat(world.Size())
	// A cell is spared all round, for the outline of the context.
	across := max(extent[0]/float64(max(size.X-2, 1)), extent[1]*aspect/float64(max(size.Y-2, 1)), 1e-3) / p.zoom
	for i := range p.offset {
		p.offset[i] = mgl64.Clamp(p.offset[i], -extent[i]/2, extent[i]/2)
	}
	cell := mgl64.Vec2{across, across / aspect}
	half := mgl64.Vec2{cell[0] * float64(size.X) / 2, cell[1] * float64(size.Y) / 2}
	p.viewport = viewport{world, flat(world.Center()).Add(p.offset).Sub(half), cell, size}
}

func (p *mapPane) Scopes() []keys.Scope { return []keys.Scope{keys.Map} }

func (p *mapPane) Do(action keys.Action) Request {
	switch x, y, far := direction(action); {
	case far:
		p.pan(image.Pt(x*p.viewport.size.X/4, y*p.viewport.size.Y/4))
	case x != 0 || y != 0:
		p.step(mgl64.Vec2{float64(x), float64(y)})
	case action == keys.NextMode:
		p.colouring = cycle(p.colouring, 1, len(colourings))
	case action == keys.PreviousMode:
		p.colouring = cycle(p.colouring, -1, len(colourings))
	case action == keys.ZoomIn:
		p.magnify(2)
		p.centre()
	case action == keys.ZoomOut:
		p.magnify(0.5)
	case action == keys.Fit:
		p.magnify(0)
	default:
		return p.visit(action)
	}
	return nil
}

func (p *mapPane) Mouse(m Mouse) Request {
	switch m.Gesture {
	case Click:
		for _, c := range p.World.Chunks {
			if slices.ContainsFunc(c.Squares(), func(b scene.Box) bool { return m.At.In(p.viewport.cells(b)) }) {
				p.Selected, p.followed = c.ID, c.ID
			}
		}
	case Drag:
		p.pan(m.Moved.Mul(-1))
	case WheelUp:
		under := p.viewport.place(m.At)
		p.magnify(math.Sqrt2)
		p.layOut(p.viewport.size)
		p.offset = p.offset.Add(under.Sub(p.viewport.place(m.At)))
	case WheelDown:
		p.magnify(1 / math.Sqrt2)
	}
	return nil
}

func (p *mapPane) pan(cells image.Point) {
	p.offset = p.offset.Add(p.viewport.place(cells).Sub(p.viewport.corner))
}

func (p *mapPane) magnify(factor float64) {
	const finest = 0.02 // metres across a cell
	if factor > 1 && p.viewport.cell[0] < finest {
		return
	}
	p.zoom *= factor
	if p.zoom < 1.01 {
		p.zoom, p.offset = 1, mgl64.Vec2{}
	}
}

// centre brings the selected chunk to the middle of the pane.
func (p *mapPane) centre() {
	if c := p.Chunk(); c != nil && !c.Square.Empty() {
		p.offset = flat(c.Square.Center().Sub(p.World.Bounds.Center()))
	}
}

// step selects the nearest chunk that lies some way, favouring one that is straight ahead.
func (p *mapPane) step(way mgl64.Vec2) {
	from, best := p.Chunk(), math.Inf(1)
	if from == nil {
		return
	}
	here := from.Square.Center()
	if from.Square.Empty() {
		here = p.World.Bounds.Center().Sub(mgl64.Vec3{way[0], 0, way[1]})
	}
	for _, c := range p.World.Chunks {
		to := flat(c.Square.Center().Sub(here))
		ahead := to.Dot(way)
		if cost := ahead + 3*to.Sub(way.Mul(ahead)).Len(); ahead > 1e-6 && cost < best && c.Prefab == "" {
			p.Selected, best = c.ID, cost
		}
	}
}

func (p *mapPane) Draw(c canvas.Canvas, _ bool) Label {
	colouring := colourings[p.colouring]
	label := Label{Title: "Map", Note: colouring.name}
	if p.bounds().Empty() {
		if p.World.Reading() {
			p.explain(c, "Reading the scenes…")
		} else if len(p.World.Chunks) > 0 {
			p.explain(c, "There are only prefabs, and none is placed")
		}
		return label
	}
	c, legend := c.SplitY(c.H - 2)
	p.layOut(image.Pt(c.W, c.H))
	if chunk := p.Chunk(); chunk != nil && p.followed != chunk.ID {
		p.followed = chunk.ID
		if p.zoom > 1 && !p.viewport.cells(chunk.Square).In(image.Rectangle{Max: p.viewport.size}) {
			p.centre()
			p.layOut(p.viewport.size)
		}
	}
	if p.colouring == 0 {
		p.drawMarks(c, p.drawLit(c, legend.Inset(1).Row(0)))
	} else {
		p.drawMarks(c, p.drawColoured(c, legend.Inset(1).Row(0), colouring))
	}
	p.drawKey(legend.Inset(1).Row(1))
	label.Place = metres(p.viewport.cell[0]*float64(c.W)) + " across"
	return label
}

func (p *mapPane) drawLit(c, legend canvas.Canvas) *image.RGBA {
	low, high := p.viewport.corner, p.viewport.place(p.viewport.size)
	area := scene.Box{Min: mgl64.Vec3{low[0], 0, low[1]}, Max: mgl64.Vec3{high[0], 0, high[1]}}
	viewer := p.Viewer
	shown := p.Pictures.Show(&p.slot, c, area, func(ctx context.Context, film render.Film) picture.Result {
		return result(viewer.DrawMap(ctx, render.MapView{Film: film, Area: area}))
	})
	for _, chunk := range p.World.Chunks {
		if chunk.Status() != state.Current && chunk.Prefab == "" {
			p.stipple(c, gapped(p.viewport.cells(chunk.Square)), shown.Small)
		}
	}
	if shown.Err != nil {
		legend.Text(0, 0, shown.Err.Error(), p.Theme.Bad)
	} else {
		p.drawStatusLegend(legend, p.status)
	}
	return shown.Small
}

// stipple marks the cells of r where a picture shows nothing yet.
func (p *mapPane) stipple(c canvas.Canvas, r image.Rectangle, under *image.RGBA) {
	for y := max(r.Min.Y, 0); y < min(r.Max.Y, c.H); y++ {
		for x := max(r.Min.X, 0); x < min(r.Max.X, c.W); x++ {
			if under == nil || under.RGBAAt(x, 2*y).A == 0 {
				c.Set(x, y, "·", p.Theme.Border)
			}
		}
	}
}

// gapped leaves a gap between neighbouring chunks, where they are large enough to spare one.
func gapped(r image.Rectangle) image.Rectangle {
	if r.Dx() >= 4 && r.Dy() >= 3 {
		r.Max = r.Max.Sub(image.Pt(1, 1))
	}
	return r
}
