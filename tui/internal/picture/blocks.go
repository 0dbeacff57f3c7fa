package picture

import (
	"image"
	"image/color"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"kiln/tui/internal/canvas"
)

// Blocks draws an image that has two pixels for each cell of c, one above the other.
func (t Terminal) Blocks(c canvas.Canvas, img *image.RGBA) {
	for y := range c.H {
		for x := range c.W {
			cell := t.Cell(img.RGBAAt(x, 2*y), img.RGBAAt(x, 2*y+1))
			c.Set(x, y, cell.Text, cell.Style)
		}
	}
}

func solid(c color.RGBA) bool { return c.A >= 128 }

// Cell returns the character that looks most like two pixels, one above the other.
func (t Terminal) Cell(upper, lower color.RGBA) canvas.Cell {
	switch {
	case !solid(upper) && !solid(lower):
		return canvas.Cell{Text: " "}
	case t.Profile < colorprofile.ANSI256:
		return t.shade(mean(upper, lower))
	case !solid(upper):
		return canvas.Cell{Text: "▄", Style: canvas.Style{FG: t.color(lower)}}
	case !solid(lower):
		return canvas.Cell{Text: "▀", Style: canvas.Style{FG: t.color(upper)}}
	case upper == lower:
		return canvas.Cell{Text: " ", Style: canvas.Style{BG: t.color(upper)}}
	}
	return canvas.Cell{Text: "▀", Style: canvas.Style{FG: t.color(upper), BG: t.color(lower)}}
}

func (t Terminal) color(c color.RGBA) canvas.Color {
	if t.Profile == colorprofile.ANSI256 {
		return canvas.Indexed(nearest256(c))
	}
	return canvas.RGB(c.R, c.G, c.B)
}

// nearest256 chooses between the colour cube and the finer ramp of greys. ansi.Convert256 is too slow for pictures.
func nearest256(c color.RGBA) uint8 {
	grey := min(max(((int(c.R)+int(c.G)+int(c.B))/3-3)/10, 0), 23)
	index, cubeError, greyError := 0, 0, 0
	for _, v := range [3]int{int(c.R), int(c.G), int(c.B)} {
		step, level := 0, 0
		if v >= 48 {
			step = max((v-35)/40, 1)
			level = 55 + 40*step
		}
		index = 6*index + step
		cubeError += (v - level) * (v - level)
		greyError += (v - 8 - 10*grey) * (v - 8 - 10*grey)
	}
	if greyError < cubeError {
		return uint8(232 + grey)
	}
	return uint8(16 + index)
}

var shades = []string{"·", "░", "▒", "▓", "█"}

// shade gives brightness by the amount of ink, and hue by one of the six basic colours.
func (t Terminal) shade(c color.RGBA) canvas.Cell {
	level := luma(c) * len(shades) / 256
	if !t.Dark {
		level = len(shades) - 1 - level
	}
	cell := canvas.Cell{Text: shades[level]}
	low, high := int(min(c.R, c.G, c.B)), int(max(c.R, c.G, c.B))
	if t.Profile == colorprofile.ANSI && 3*(high-low) > high {
		var hue ansi.BasicColor
		if t.Dark {
			hue = ansi.BrightBlack
		}
		for bit, v := range [3]uint8{c.R, c.G, c.B} {
			if 2*int(v) > low+high {
				hue |= 1 << bit
			}
		}
		cell.Style.FG = canvas.ColorOf(hue)
	}
	return cell
}

func luma(c color.RGBA) int { return (54*int(c.R) + 183*int(c.G) + 19*int(c.B)) >> 8 }

// mean leaves out a pixel that is transparent.
func mean(a, b color.RGBA) color.RGBA {
	switch {
	case !solid(a):
		return b
	case !solid(b):
		return a
	}
	half := func(x, y uint8) uint8 { return uint8((int(x) + int(y)) / 2) }
	return color.RGBA{half(a.R, b.R), half(a.G, b.G), half(a.B, b.B), 255}
}

// under returns the colour of an image's cell, if text can be given that colour for a background.
func (t Terminal) under(img *image.RGBA, x, y int) (c color.RGBA, ok bool) {
	if img == nil || t.Profile < colorprofile.ANSI256 {
		return c, false
	}
	c = mean(img.RGBAAt(x, 2*y), img.RGBAAt(x, 2*y+1))
	return c, solid(c)
}

// Over returns style with the colour of an image's cell behind it, for a line drawn over the image. The
// colour moves towards the terminal's own background as far as the theme's styles need to be legible.
func (t Terminal) Over(img *image.RGBA, x, y int, style canvas.Style) canvas.Style {
	const furthest = 105 // in luma, from black or white
	c, ok := t.under(img, x, y)
	if !ok {
		return style
	}
	paper := 255
	if t.Dark {
		paper = 0
	}
	if gap := max(luma(c)-paper, paper-luma(c)); gap > furthest {
		fade := func(v uint8) uint8 { return uint8(paper + (int(v)-paper)*furthest/gap) }
		c = color.RGBA{fade(c.R), fade(c.G), fade(c.B), 255}
	}
	style.BG = t.color(c)
	return style
}

// Contrasting returns style in black or white, whichever reads better on an image's cell as it is.
func (t Terminal) Contrasting(img *image.RGBA, x, y int, style canvas.Style) canvas.Style {
	if c, ok := t.under(img, x, y); ok {
		style.FG, style.BG = t.color(color.RGBA{255, 255, 255, 255}), t.color(c)
		if luma(c) > 120 {
			style.FG = t.color(color.RGBA{A: 255})
		}
	}
	return style
}
