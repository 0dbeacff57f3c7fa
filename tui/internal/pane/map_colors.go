package pane

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"kiln/internal/base/plain"
	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/state"
)

// colouring is one way to colour the map. Without a measure, it goes by state or by time.
type colouring struct {
	name    string
	measure *report.Measure
}

var (
	byState    = colouring{name: "state"}
	byTime     = colouring{name: "bake time"}
	colourings = []colouring{
		{name: "light"}, byState, {"coverage", report.Coverage}, {"seam error", report.BorderSeam},
		{"noise", report.Noise}, {"memory", report.BakeMemory}, byTime,
	}
)

func (k colouring) value(c *state.Chunk) (v float64, known bool) {
	switch {
	case k == byTime:
		return c.Took, c.Took > 0
	case !measured(c, k.measure):
		return 0, false
	}
	return k.measure.Of(c.Measures), true
}

func (k colouring) format(v float64) string {
	if k == byTime {
		return plain.Seconds(v)
	}
	return k.measure.Format(v)
}

// statusColours differ in lightness as well as in hue.
var statusColours = [...]color.RGBA{
	state.Baking: {255, 205, 110, 255}, state.Stale: {170, 85, 30, 255}, state.Queued: {62, 66, 78, 255},
	state.Live: {50, 95, 175, 255}, state.Stitching: {125, 185, 240, 255}, state.Locked: {150, 85, 150, 255},
	state.Current: {45, 160, 125, 255},
}

// tile is a chunk in its colour. Where chunks share a pixel, the highest rank shows.
type tile struct {
	chunk  *state.Chunk
	colour color.RGBA
	rank   float64
}

func (p *mapPane) drawColoured(c, legend canvas.Canvas, k colouring) *image.RGBA {
	var tiles []tile
	if k == byState {
		for _, chunk := range p.World.Chunks {
			tiles = append(tiles, tile{chunk, statusColours[chunk.Status()], -float64(chunk.Status())})
		}
		p.drawStatusLegend(legend, func(s state.Status) canvas.Span {
			cell := p.Pictures.Terminal.Cell(statusColours[s], statusColours[s])
			return cell.Style.Span(cell.Text + cell.Text)
		})
	} else {
		tiles = p.heatTiles(legend, k)
	}
	// Copies of prefabs stand on the chunks.
	slices.SortFunc(tiles, func(a, b tile) int {
		return cmp.Or(min(len(a.chunk.Prefab), 1)-min(len(b.chunk.Prefab), 1), cmp.Compare(a.rank, b.rank))
	})
	img := image.NewRGBA(image.Rect(0, 0, c.W, 2*c.H))
	for _, t := range tiles {
		for _, square := range t.chunk.Squares() {
			draw.Draw(img, gapped(p.viewport.rect(square, 2)), image.NewUniform(t.colour), image.Point{}, draw.Src)
		}
	}
	p.Pictures.Terminal.Blocks(c, img)
	return img
}

// heatTiles colours the chunks by a figure, the worst hottest, and draws the ramp.
func (p *mapPane) heatTiles(legend canvas.Canvas, k colouring) (tiles []tile) {
	var top float64
	if k.measure != nil {
		top = k.measure.Limit(p.World.Config)
	}
	for _, chunk := range p.World.Chunks {
		v, _ := k.value(chunk)
		top = max(top, v)
	}
	cold, hot := 0.0, cmp.Or(top, 1)
	if k.measure != nil && k.measure.Floor {
		cold, hot = 1, 0
	}
	for _, chunk := range p.World.Chunks {
		t := tile{chunk, statusColours[state.Queued], -1}
		if v, known := k.value(chunk); known {
			t.rank = (v - cold) / (hot - cold)
			t.colour = render.Heat(t.rank)
		}
		tiles = append(tiles, t)
	}
	p.ramp(legend, k.format(cold), k.format(hot))
	return tiles
}

// drawStatusLegend names the statuses that some chunk has, with counts if there is room.
func (p *mapPane) drawStatusLegend(row canvas.Canvas, swatch func(state.Status) canvas.Span) {
	var counted, bare line
	for s, count := range p.World.Count() {
		if status := state.Status(s); count > 0 {
			counted = append(counted, swatch(status), p.faint(" "+plain.Number(count)+" "+status.String()+"  "))
			bare = append(bare, swatch(status), p.faint(" "+status.String()+" "))
		}
	}
	if canvas.SpansWidth(counted...) > row.W+2 {
		counted = bare
	}
	if len(counted) > 0 {
		last := &counted[len(counted)-1]
		last.Text = strings.TrimRight(last.Text, " ")
	}
	row.Write(0, 0, counted...)
}

func dashed(across, down string) lipgloss.Border {
	b := lipgloss.NormalBorder()
	b.Top, b.Bottom, b.Left, b.Right = across, across, down, down
	return b
}

func (p *mapPane) drawKey(row canvas.Canvas) {
	th := p.Theme
	if chunk := p.Chunk(); chunk != nil && chunk.Prefab != "" {
		row.Write(0, 0, th.Accent.Span("━ "), th.Text.Span(chunk.ID), th.Faint.Span(", "+timesPlaced(chunk)))
	} else if chunk != nil {
		row.Write(0, 0, th.Accent.Span("━ "), th.Text.Span(chunk.ID),
			th.Warn.Span("  ┈"), th.Faint.Span(" guard  "), th.Info.Span("╌"), th.Faint.Span(" context"))
	}
}

func timesPlaced(prefab *state.Chunk) string {
	if len(prefab.Copies) == 0 {
		return "placed nowhere"
	}
	return "placed " + plain.Count(len(prefab.Copies), "time")
}

// drawMarks outlines the selected chunk, its guard band and its context, and labels the chunks.
func (p *mapPane) drawMarks(c canvas.Canvas, under *image.RGBA) {
	if chunk := p.Chunk(); chunk != nil && chunk.Prefab != "" {
		for _, square := range chunk.Copies {
			p.outline(c, under, p.viewport.cells(square).Inset(-1), lipgloss.ThickBorder(), p.Theme.Accent)
		}
	} else if chunk != nil {
		own := p.viewport.cells(chunk.Square)
		if own.Dx() < 4 || own.Dy() < 3 {
			own = own.Inset(-1)
		}
		// A band that is narrower than a cell is drawn a cell wide.
		guard := p.viewport.cells(chunk.Guard).Union(own.Inset(-1))
		p.outline(c, under, p.viewport.cells(chunk.Context).Inset(-1).Union(guard), dashed("╌", "╎"), p.Theme.Info)
		p.outline(c, under, guard, dashed("┈", "┊"), p.Theme.Warn)
		p.outline(c, under, own, lipgloss.ThickBorder(), p.Theme.Accent)
	}
	for _, chunk := range p.World.Chunks {
		r := p.viewport.cells(chunk.Square)
		if chunk.Prefab == "" && r.Overlaps(image.Rectangle{Max: p.viewport.size}) {
			p.drawTag(c, under, chunk, r)
		}
	}
}

// drawTag writes as much about a chunk as its size allows, and keeps out of the way of the light.
func (p *mapPane) drawTag(c canvas.Canvas, under *image.RGBA, chunk *state.Chunk, r image.Rectangle) {
	k, lit := colourings[p.colouring], p.colouring == 0
	glyph := p.status(chunk.Status())
	ink := p.Pictures.Terminal.Contrasting
	if lit {
		ink = p.Pictures.Terminal.Over
	}
	write := func(row int, spans ...canvas.Span) {
		x, y := r.Min.X+(r.Dx()-canvas.SpansWidth(spans...))/2, r.Min.Y+max(r.Dy()-2, 0)/2+row
		if lit && r.Dy() >= 3 {
			x, y = r.Min.X+1, r.Min.Y
		}
		for _, span := range spans {
			if x >= 0 && x+canvas.Width(span.Text) <= c.W {
				c.Text(x, y, span.Text, ink(under, x, y, span.Style))
			}
			x += canvas.Width(span.Text)
		}
	}
	named := r.Dx() >= len(chunk.ID)+4 && r.Dy() >= 3
	if lit && chunk.Measures != nil && r.Dx() < 20 {
		named = false
	}
	switch {
	case lit && chunk.Status() == state.Current && !named:
	case named && (lit || k == byState):
		write(0, glyph, p.text(" "+chunk.ID))
	case named:
		write(0, p.text(chunk.ID))
		if v, known := k.value(chunk); known && r.Dx() > len(k.format(v)) && r.Dy() >= 4 {
			write(1, p.Theme.Strong.Span(k.format(v)))
		}
	case lit:
		write(0, glyph)
	}
}

// outline draws a border along the inside of r, over an image.
func (d *Shared) outline(c canvas.Canvas, under *image.RGBA, r image.Rectangle, b lipgloss.Border, style canvas.Style) {
	c.Outline(r, b, func(x, y int) canvas.Style { return d.Pictures.Terminal.Over(under, x, y, style) })
}

func metres(m float64) string {
	if m >= 1000 {
		return fmt.Sprintf("%.1f km", m/1000)
	}
	return fmt.Sprintf("%.3g m", m)
}
