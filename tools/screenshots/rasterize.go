package main

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A cell in pixels, and the font that fits it.
const (
	cellWidth, cellHeight = 10, 20
	fontSize, baseline    = 16.5, 15
	margin                = 12
)

var foreground, background color.Color = color.Gray{0xdc}, color.RGBA{0x16, 0x17, 0x1d, 0xff}

// rasterize draws the screen as a terminal would, in Go Mono.
func rasterize(screen *vt.Emulator) (image.Image, error) {
	var faces [2]font.Face
	for i, file := range [][]byte{gomono.TTF, gomonobold.TTF} {
		parsed, err := opentype.Parse(file)
		if err != nil {
			return nil, err
		}
		if faces[i], err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72}); err != nil {
			return nil, err
		}
	}
	img := image.NewRGBA(image.Rect(0, 0, screen.Width()*cellWidth+2*margin, screen.Height()*cellHeight+2*margin))
	draw.Draw(img, img.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	for y := range screen.Height() {
		for x := range screen.Width() {
			cell := screen.CellAt(x, y)
			drawCell(img, image.Pt(margin+x*cellWidth, margin+y*cellHeight), cell, faces[cell.Style.Attrs&uv.AttrBold])
		}
	}
	return img, nil
}

func drawCell(img *image.RGBA, at image.Point, cell *uv.Cell, face font.Face) {
	fg, bg := image.NewUniform(cmp.Or(cell.Style.Fg, foreground)), image.NewUniform(cmp.Or(cell.Style.Bg, background))
	if cell.Style.Attrs&uv.AttrReverse != 0 {
		fg, bg = bg, fg
	}
	draw.Draw(img, image.Rect(0, 0, cellWidth, cellHeight).Add(at), bg, image.Point{}, draw.Src)
	joins := false
	for _, stroke := range strokes {
		if strings.Contains(stroke.glyphs, cell.Content) {
			draw.Draw(img, stroke.area.Add(at), fg, image.Point{}, draw.Src)
			joins = true
		}
	}
	if !joins {
		pen := font.Drawer{Dst: img, Src: fg, Face: face, Dot: fixed.P(at.X, at.Y+baseline)}
		pen.DrawString(cell.Content)
	}
}

// strokes are the parts of the glyphs that must join their neighbours, which a font's do not.
var strokes = []struct {
	glyphs string
	area   image.Rectangle
}{
	{"▀", image.Rect(0, 0, 10, 10)}, {"▄", image.Rect(0, 10, 10, 20)},
	{"─┐┘╮╯╌", image.Rect(0, 9, 4, 10)}, {"─┌└╭╰", image.Rect(5, 9, 10, 10)},
	{"│└┘╰╯", image.Rect(4, 0, 5, 9)}, {"│┌┐╭╮", image.Rect(4, 10, 5, 20)}, {"─│┌┐└┘╌", image.Rect(4, 9, 5, 10)},
	{"━┓┛", image.Rect(0, 8, 6, 11)}, {"━┏┗", image.Rect(3, 8, 10, 11)},
	{"┃┗┛", image.Rect(3, 0, 6, 11)}, {"┃┏┓", image.Rect(3, 8, 6, 20)},
	{"╎", image.Rect(4, 0, 5, 6)}, {"╎", image.Rect(4, 10, 5, 16)},
	{"┈", image.Rect(0, 9, 2, 10)}, {"┈", image.Rect(5, 9, 7, 10)},
	{"┊", image.Rect(4, 0, 5, 2)}, {"┊", image.Rect(4, 7, 5, 9)}, {"┊", image.Rect(4, 14, 5, 16)},
}
