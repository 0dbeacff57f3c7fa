package widget

import (
	"math"

	"kiln/tui/internal/canvas"
	"kiln/tui/internal/theme"
)

// Bar fills a row from the left by a share.
func Bar(c canvas.Canvas, th *theme.Theme, share float64, style canvas.Style) {
	full, rest := c.SplitX(int(math.Round(clamp(share) * float64(c.W))))
	full.Repeat("━", style)
	rest.Repeat("─", th.Border)
}

// clamp brings v between 0 and 1, and takes NaN for 0.
func clamp(v float64) float64 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}

// Plot is a grid of dots over some cells: braille, or half blocks on a plain console.
type Plot struct {
	c            canvas.Canvas
	across, down int // dots in a cell
	dots         []uint8
}

// NewPlot returns an empty plot that covers c.
func NewPlot(c canvas.Canvas, th *theme.Theme) *Plot {
	if th.Rich {
		return &Plot{c, 2, 4, make([]uint8, c.W*c.H)}
	}
	return &Plot{c, 1, 2, make([]uint8, c.W*c.H)}
}

var (
	brailleBits = [4][2]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	halves      = [4]string{" ", "▀", "▄", "█"}
)

// dot counts y from the bottom.
func (p *Plot) dot(x, y int, style canvas.Style) {
	y = p.c.H*p.down - 1 - y
	if x < 0 || y < 0 || x >= p.c.W*p.across || y >= p.c.H*p.down {
		return
	}
	column, row := x/p.across, y/p.down
	cell := &p.dots[row*p.c.W+column]
	*cell |= brailleBits[y%p.down][x%p.across]
	if p.across == 1 {
		p.c.Set(column, row, halves[*cell], style)
	} else {
		p.c.Set(column, row, string(rune(0x2800+int(*cell))), style)
	}
}

func (p *Plot) level(share float64) int {
	return int(math.Round(clamp(share) * float64(p.c.H*p.down-1)))
}

// History draws values from 0 to top as a filled area, a dot wide each, the last at the right edge.
func (p *Plot) History(values []float64, top float64, style canvas.Style) {
	width := p.c.W * p.across
	values = values[max(len(values)-width, 0):]
	for i, v := range values {
		for y := range p.level(v/top) + 1 {
			p.dot(width-len(values)+i, y, style)
		}
	}
}

// Line draws values from low to high as an unbroken line across the whole plot.
func (p *Plot) Line(values []float64, low, high float64, style canvas.Style) {
	if len(values) == 0 {
		return
	}
	width, last := p.c.W*p.across, 0
	for x := range width {
		at := float64(x) * float64(len(values)-1) / float64(max(width-1, 1))
		i := int(at)
		v := values[i] + (values[min(i+1, len(values)-1)]-values[i])*(at-float64(i))
		y := p.level((v - low) / (high - low))
		p.dot(x, y, style)
		for between := min(y, last) + 1; x > 0 && between < max(y, last); between++ {
			p.dot(x, between, style)
		}
		last = y
	}
}
