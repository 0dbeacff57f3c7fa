package canvas

import (
	"image/color"
	"strconv"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Color is a terminal colour in four bytes. The zero value is the terminal's own.
type Color uint32

const (
	indexed Color = 1 << 24
	direct  Color = 2 << 24
)

// Indexed returns one of the terminal's 256 colours.
func Indexed(i uint8) Color { return indexed | Color(i) }

// RGB returns a 24-bit colour.
func RGB(r, g, b uint8) Color { return direct | Color(r)<<16 | Color(g)<<8 | Color(b) }

// ColorOf converts c, keeping a palette colour as its index.
func ColorOf(c color.Color) Color {
	switch c := c.(type) {
	case nil, lipgloss.NoColor:
		return 0
	case ansi.BasicColor:
		return Indexed(uint8(c))
	case ansi.IndexedColor:
		return Indexed(uint8(c))
	}
	r, g, b, _ := c.RGBA()
	return RGB(uint8(r>>8), uint8(g>>8), uint8(b>>8))
}

// appendSGR adds c as a parameter. Base is 30 for the foreground and 40 for the background.
func (c Color) appendSGR(out []byte, base int) []byte {
	switch i := int(uint8(c)); {
	case c == 0:
		return appendParams(out, base+9)
	case c&direct != 0:
		return appendParams(out, base+8, 2, int(uint8(c>>16)), int(uint8(c>>8)), i)
	case i < 8:
		return appendParams(out, base+i)
	case i < 16:
		return appendParams(out, base+60+i-8)
	default:
		return appendParams(out, base+8, 5, i)
	}
}

func appendParams(out []byte, params ...int) []byte {
	for _, p := range params {
		out = append(strconv.AppendInt(out, int64(p), 10), ';')
	}
	return out
}

// Style is how a cell is drawn.
type Style struct {
	FG, BG        Color
	Bold, Reverse bool
}

// On returns p as it looks on a row that is drawn with under.
func (p Style) On(under Style) Style {
	if under.Reverse {
		return under
	}
	p.BG, p.Bold = under.BG, p.Bold || under.Bold
	return p
}

// appendChange adds the escape sequence that takes the terminal from one style to p.
func (p Style) appendChange(out []byte, from Style) []byte {
	if p == from {
		return out
	}
	out = append(out, "\x1b["...)
	if p.Bold != from.Bold || p.Reverse != from.Reverse {
		out, from = appendParams(out, 0), Style{}
		if p.Bold {
			out = appendParams(out, 1)
		}
		if p.Reverse {
			out = appendParams(out, 7)
		}
	}
	if p.FG != from.FG {
		out = p.FG.appendSGR(out, 30)
	}
	if p.BG != from.BG {
		out = p.BG.appendSGR(out, 40)
	}
	out[len(out)-1] = 'm'
	return out
}
