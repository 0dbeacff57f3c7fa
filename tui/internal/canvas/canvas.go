// Package canvas is the grid of cells that panes draw on. Joining styled strings would measure every
// picture again for each frame; a grid also clips for free, and gives users' text a single way in.
// Ultraviolet's Buffer is such a grid too, but takes about seven times as long over a frame of pictures.
package canvas

import (
	"image"

	"charm.land/lipgloss/v2"
)

// Cell is one character. The cell to the right of a wide character has no Text.
type Cell struct {
	Text  string
	Style Style
}

// Canvas is a rectangle of a screen. Its methods count from its own top left corner, and leave out
// whatever falls outside it.
type Canvas struct {
	cells  []Cell
	stride int
	origin image.Point
	W, H   int
}

// New returns a blank screen.
func New(width, height int) Canvas {
	c := Canvas{cells: make([]Cell, width*height), stride: width, W: width, H: height}
	c.Fill(Style{})
	return c
}

// Bounds returns where c lies on its screen.
func (c Canvas) Bounds() image.Rectangle { return image.Rect(0, 0, c.W, c.H).Add(c.origin) }

// Sub returns a part of c.
func (c Canvas) Sub(x, y, width, height int) Canvas {
	r := image.Rect(x, y, x+max(width, 0), y+max(height, 0)).Intersect(image.Rect(0, 0, c.W, c.H))
	c.origin, c.W, c.H = c.origin.Add(r.Min), r.Dx(), r.Dy()
	return c
}

// Row returns one line of c.
func (c Canvas) Row(y int) Canvas { return c.Sub(0, y, c.W, 1) }

// Inset returns c without some columns at each side.
func (c Canvas) Inset(columns int) Canvas { return c.Sub(columns, 0, c.W-2*columns, c.H) }

// SplitX cuts c at a column.
func (c Canvas) SplitX(x int) (left, right Canvas) {
	return c.Sub(0, 0, x, c.H), c.Sub(x, 0, c.W-x, c.H)
}

// SplitY cuts c at a row.
func (c Canvas) SplitY(y int) (top, bottom Canvas) {
	return c.Sub(0, 0, c.W, y), c.Sub(0, y, c.W, c.H-y)
}

func (c Canvas) index(x, y int) int { return (c.origin.Y+y)*c.stride + c.origin.X + x }

func (c Canvas) holds(x, y int) bool { return uint(x) < uint(c.W) && uint(y) < uint(c.H) }

// At returns a cell.
func (c Canvas) At(x, y int) Cell {
	if !c.holds(x, y) {
		return Cell{}
	}
	return c.cells[c.index(x, y)]
}

// Set draws one of the interface's own narrow glyphs. Users' text goes through [Canvas.Text].
func (c Canvas) Set(x, y int, glyph string, style Style) {
	if !c.holds(x, y) {
		return
	}
	// Half of a wide character cannot stay.
	i := c.index(x, y)
	if c.cells[i].Text == "" && i > 0 {
		c.cells[i-1].Text = " "
	}
	if i+1 < len(c.cells) && c.cells[i+1].Text == "" {
		c.cells[i+1].Text = " "
	}
	c.cells[i] = Cell{glyph, style}
}

// Fill blanks c.
func (c Canvas) Fill(style Style) { c.Repeat(" ", style) }

// Repeat sets every cell to one glyph.
func (c Canvas) Repeat(glyph string, style Style) {
	for y := range c.H {
		for x := range c.W {
			c.Set(x, y, glyph, style)
		}
	}
}

// Copy draws another canvas, which holds no wide characters, in the corner of c.
func (c Canvas) Copy(from Canvas) {
	width := min(c.W, from.W)
	for y := range min(c.H, from.H) {
		copy(c.cells[c.index(0, y):][:width], from.cells[from.index(0, y):])
	}
}

// Frame draws a border round the edge of c and returns what is inside.
func (c Canvas) Frame(b lipgloss.Border, style Style) Canvas {
	c.Outline(image.Rect(0, 0, c.W, c.H), b, func(int, int) Style { return style })
	return c.Sub(1, 1, c.W-2, c.H-2)
}

// Outline draws a border along the inside of r.
func (c Canvas) Outline(r image.Rectangle, b lipgloss.Border, styleAt func(x, y int) Style) {
	set := func(x, y int, glyph string) { c.Set(x, y, glyph, styleAt(x, y)) }
	left, top, right, bottom := r.Min.X, r.Min.Y, r.Max.X-1, r.Max.Y-1
	for x := max(left, 0); x < min(right, c.W); x++ {
		set(x, top, b.Top)
		set(x, bottom, b.Bottom)
	}
	for y := max(top, 0); y < min(bottom, c.H); y++ {
		set(left, y, b.Left)
		set(right, y, b.Right)
	}
	set(left, top, b.TopLeft)
	set(right, top, b.TopRight)
	set(left, bottom, b.BottomLeft)
	set(right, bottom, b.BottomRight)
}

// Append adds c to out as lines of text with escape sequences.
func (c Canvas) Append(out []byte) []byte {
	for y := range c.H {
		if y > 0 {
			out = append(out, '\n')
		}
		var style Style
		for _, cell := range c.cells[c.index(0, y):][:c.W] {
			out = append(cell.Style.appendChange(out, style), cell.Text...)
			style = cell.Style
		}
		out = Style{}.appendChange(out, style)
	}
	return out
}
