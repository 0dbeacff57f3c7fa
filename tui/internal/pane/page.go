package pane

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/bits"
	"slices"

	"charm.land/lipgloss/v2"

	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/scene"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/picture"
)

// Page shows a lightmap page of the selected chunk, with a cursor on one texel.
type Page struct {
	*Shared
	state pageState
	pages []image.Point // their sizes, once a picture has told them
	maps  []string      // the names of the page's, likewise
	size  image.Point
	slot  picture.Slot
}

// pageState is what a picture of a page shows. Its Zoom is in cells across a texel, and a page that
// is zoomed has the cursor in the middle.
type pageState struct {
	render.PageView
	cursor image.Point
	placed bool // until it is, the cursor is in the middle of the page
}

// pageNotes come back with the picture.
type pageNotes struct {
	pages  []image.Point
	cursor image.Point
	texel  *render.Texel
	maps   []string
	shown  string // the map; the colour stands in for one that the page lacks
}

// closeUp is the cells across a texel when one texel is asked for.
const closeUp = 4

// Go carries out a [Texel].
func (p *Page) Go(to Texel) {
	p.turnTo(to.Page)
	if to.At != nil {
		p.state.cursor, p.state.placed, p.state.Zoom = *to.At, true, closeUp
	}
}

func (p *Page) turnTo(page int) {
	if p.state.Chunk != p.Selected {
		p.pages = nil
	}
	p.state.Chunk, p.state.Page = p.Selected, page
	p.state.Mip, p.state.Zoom, p.state.placed = 0, 0, false
}

func (p *Page) Scopes() []keys.Scope { return []keys.Scope{keys.Page} }

// scale returns the cells across a texel of a page.
func (p *Page) scale(zoom float64, page image.Point) float64 {
	if zoom > 0 {
		return zoom
	}
	return min(float64(p.size.X)/float64(page.X), float64(p.size.Y)/p.Pictures.Terminal.CellAspect()/float64(page.Y))
}

func (p *Page) Do(action keys.Action) Request {
	s := &p.state
	switch action {
	case keys.Outlines:
		s.Outlines = !s.Outlines
	case keys.NextMode:
		s.Coverage = !s.Coverage
	}
	if s.Page >= len(p.pages) {
		return nil
	}
	page := p.pages[s.Page]
	switch x, y, far := direction(action); {
	case x != 0 || y != 0:
		step := max(int(math.Ceil(1/p.scale(s.Zoom, page))), 1<<s.Mip)
		if far {
			step *= 8
		}
		p.moveTo(s.cursor.Add(image.Pt(x, y).Mul(step)))
	case action == keys.ZoomIn:
		s.Zoom = min(math.Exp2(math.Floor(math.Log2(p.scale(s.Zoom, page)*1.3))+1), 16)
	case action == keys.ZoomOut && s.Zoom/2 > p.scale(0, page):
		s.Zoom /= 2
	case action == keys.ZoomOut, action == keys.Fit:
		s.Zoom = 0
	case action == keys.Coarser:
		s.Mip = min(s.Mip+1, bits.Len(uint(max(page.X, page.Y)))-1)
	case action == keys.Finer:
		s.Mip = max(s.Mip-1, 0)
	case action == keys.NextPage && len(p.pages) == 1:
		return Refusal("This chunk has one page; " + keys.For(keys.NextChunk, keys.Global) + " goes to the next chunk")
	case action == keys.NextPage:
		p.turnTo(cycle(s.Page, 1, len(p.pages)))
	case action == keys.NextMap:
		return p.changeMap(1)
	case action == keys.PreviousMap:
		return p.changeMap(-1)
	case action == keys.Look:
		return p.visit(action)
	}
	return nil
}

func (p *Page) changeMap(steps int) Request {
	if len(p.maps) < 2 {
		return Refusal("This page has only colour; [maps] in kiln.toml adds more")
	}
	p.state.Map = p.maps[cycle(max(slices.Index(p.maps, p.state.Map), 0), steps, len(p.maps))]
	return nil
}

func (p *Page) moveTo(texel image.Point) {
	page := p.pages[p.state.Page]
	p.state.cursor = image.Pt(max(min(texel.X, page.X-1), 0), max(min(texel.Y, page.Y-1), 0))
	p.state.placed = true
}

// inCells returns the state as a picture with one pixel to a cell.
func (p *Page) inCells(s pageState, page image.Point) render.PageView {
	return s.on(p.Pictures.CellFilm(p.size), p.size.X, page)
}

// on returns the view that shows the state on a film some cells wide.
func (s pageState) on(film render.Film, cells int, page image.Point) render.PageView {
	view := s.PageView
	view.Film = film
	if s.Zoom == 0 {
		return view.Fitted(page)
	}
	view.Zoom *= float64(film.Width) / float64(cells)
	view.Center = [2]float64{float64(s.cursor.X), float64(s.cursor.Y)}
	return view
}

func (p *Page) Mouse(m Mouse) Request {
	if p.state.Page >= len(p.pages) {
		return nil
	}
	switch view := p.inCells(p.state, p.pages[p.state.Page]); {
	case m.Gesture == WheelUp:
		return p.Do(keys.ZoomIn)
	case m.Gesture == WheelDown:
		return p.Do(keys.ZoomOut)
	case m.Gesture == Drag && p.state.Zoom > 0:
		p.moveTo(p.state.cursor.Sub(view.TexelUnder(m.At).Sub(view.TexelUnder(m.At.Sub(m.Moved)))))
	default:
		p.moveTo(view.TexelUnder(m.At))
	}
	return nil
}

// showPage draws a picture of a page, whose notes are a pageNotes.
func (d *Shared) showPage(slot *picture.Slot, c canvas.Canvas, s pageState) *picture.Picture {
	viewer := d.Viewer
	if !s.placed {
		s.cursor = image.Point{}
	}
	return d.Pictures.Show(slot, c, s, func(ctx context.Context, film render.Film) picture.Result {
		model, err := viewer.Model(ctx, s.Chunk, film.Before)
		if err != nil {
			return picture.Result{Err: err}
		}
		pages, maps := model.Pages(), model.Maps(s.Page)
		if s.Page >= len(pages) {
			return picture.Result{Err: errors.New("this chunk has no such page"), Notes: pageNotes{pages: pages}}
		}
		if !s.placed {
			s.cursor = pages[s.Page].Div(2)
		}
		view := s.on(film, c.W, pages[s.Page])
		if !slices.Contains(maps, view.Map) {
			view.Map = render.ColorMap
		}
		texel, _ := model.Texel(view, s.cursor) // drawing reports the same failure
		frame, err := viewer.DrawPage(ctx, view)
		return picture.Result{Frame: frame, Err: err, Notes: pageNotes{pages, s.cursor, texel, maps, view.Map}}
	})
}

func (p *Page) Draw(c canvas.Canvas, _ bool) Label {
	if p.state.Chunk != p.Selected || p.state.Page >= len(p.pages) && len(p.pages) > 0 {
		p.turnTo(0)
	}
	label := Label{Title: "Pages of " + p.Selected}
	if chunk := p.Chunk(); chunk == nil || chunk.Measures == nil {
		p.explain(c, "This chunk has not been baked yet.")
		return label
	} else if chunk.Measures.Texels.Total() == 0 {
		p.explain(c, "Nothing in this chunk has a lightmap.")
		return label
	}
	c, caption := c.SplitY(c.H - 2)
	caption, p.size = caption.Inset(1), image.Pt(c.W, c.H)
	shown := p.showPage(&p.slot, c, p.state)
	state, _ := shown.Subject().(pageState)
	notes, _ := shown.Notes.(pageNotes)
	if state.Chunk != p.state.Chunk || state.Page != p.state.Page {
		return label
	}
	p.pages, p.maps = notes.pages, notes.maps
	if shown.Err != nil {
		caption.Paragraph(0, shown.Err.Error(), p.Theme.Bad)
		return label
	}
	state.cursor = notes.cursor
	if !p.state.placed {
		p.state.cursor = notes.cursor
	}
	page := p.pages[state.Page]
	p.drawCursor(c, shown.Small, state, page)
	p.drawReading(caption, state, notes.texel)
	label.Note = fmt.Sprintf("page %d of %d · %d×%d · mip %d",
		state.Page+1, len(p.pages), max(page.X>>state.Mip, 1), max(page.Y>>state.Mip, 1), state.Mip)
	if len(p.maps) > 1 {
		label.Note += " · " + notes.shown
	}
	label.Place = report.Coverage.Format(report.Coverage.Of(p.Chunk().Measures)) + " covered"
	return label
}

// drawCursor frames the texel under the cursor.
func (p *Page) drawCursor(c canvas.Canvas, under *image.RGBA, s pageState, page image.Point) {
	view := p.inCells(s, page)
	corner := func(texel image.Point) image.Point {
		at := view.PixelAt(float64(texel.X), float64(texel.Y))
		return image.Pt(int(math.Round(at[0])), int(math.Round(at[1])))
	}
	first := image.Pt(s.cursor.X>>s.Mip<<s.Mip, s.cursor.Y>>s.Mip<<s.Mip)
	low, high := corner(first), corner(first.Add(image.Pt(1<<s.Mip, 1<<s.Mip)))
	r := image.Rect(low.X, low.Y, max(high.X, low.X+1), max(high.Y, low.Y+1))
	p.outline(c, under, r.Inset(-1), lipgloss.ThickBorder(), p.Theme.Accent)
}

var coverageNames = [...]string{
	scene.Empty: "empty", scene.Padding: "padding", scene.Mapped: "mapped", scene.Buried: "buried",
}

func (p *Page) drawReading(c canvas.Canvas, s pageState, texel *render.Texel) {
	if texel == nil {
		return
	}
	th := p.Theme
	what, value := "RGB", lightText(texel.Light)
	if texel.Single {
		what, value = "value", fmt.Sprintf("%.4g", texel.Light.R)
	}
	c.Write(0, 0, th.Faint.Span("Texel "), th.Strong.Span(fmt.Sprintf("%d, %d", s.cursor.X>>s.Mip, s.cursor.Y>>s.Mip)),
		th.Faint.Span("  "+coverageNames[texel.Coverage]+"  "+what+" "), th.Strong.Span(value))
	names := c.Row(1)
	if s.Coverage {
		names.W = names.Right(0, th.Faint.Span("  blue padding · magenta buried"))
	}
	if texel.Object.Name != "" {
		names.Write(0, 0, th.Text.Span(texel.Object.Name), th.Faint.Span(" in "+texel.Object.File))
	}
}
