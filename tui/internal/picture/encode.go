package picture

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
	"golang.org/x/image/draw"

	"kiln/tui/internal/canvas"
)

// encoded is an image in the form that a terminal takes.
type encoded struct {
	Small  *image.RGBA   // two pixels a cell
	cells  canvas.Canvas // what goes on the screen
	escape string        // what is sent beside it, for Kitty and Sixel
}

func (t Terminal) encode(img *image.RGBA, size image.Point, id uint8) (e encoded) {
	e.Small, e.cells = img, canvas.New(size.X, size.Y)
	if small := image.Rect(0, 0, size.X, 2*size.Y); img.Rect != small {
		e.Small = image.NewRGBA(small)
		draw.ApproxBiLinear.Scale(e.Small, small, img, img.Rect, draw.Src, nil)
	}
	switch t.Protocol() {
	case Kitty:
		placeholders(e.cells, id)
		e.escape = t.transmit(img, size, id)
	case Sixel:
		underlay(e.cells)
		e.escape = t.sixelOf(img, size)
	default:
		t.Blocks(e.cells, e.Small)
	}
	return e
}

// transmit sends an image and makes a virtual placement of it, which placeholders then show. They
// are ordinary text, so the picture is clipped, covered and carried through tmux as text is.
// See https://sw.kovidgoyal.net/kitty/graphics-protocol/#unicode-placeholders.
func (t Terminal) transmit(img *image.RGBA, size image.Point, id uint8) string {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed} // kitty.EncodeGraphics takes several times as long
	_ = encoder.Encode(&file, img)                          // the image is not empty, and a buffer takes any write
	first := kitty.Options{
		Action: kitty.TransmitAndPut, Format: kitty.PNG,
		ID: int(id), PlacementID: 1, VirtualPlacement: true, Columns: size.X, Rows: size.Y,
	}
	var out strings.Builder
	options, payload := first.Options(), base64.StdEncoding.AppendEncode(nil, file.Bytes())
	for chunk := range slices.Chunk(payload, kitty.MaxChunkSize) {
		more := "m=1"
		payload = payload[len(chunk):]
		if len(payload) == 0 {
			more = "m=0"
		}
		out.WriteString(t.outer(ansi.KittyGraphics(chunk, append(options, "q=2", more)...)))
		options = nil
	}
	return out.String()
}

func (t Terminal) release(id uint8) string {
	options := kitty.Options{Action: kitty.Delete, Delete: kitty.DeleteID, DeleteResources: true, ID: int(id)}
	return t.outer(ansi.KittyGraphics(nil, append(options.Options(), "q=2")...))
}

func placeholders(c canvas.Canvas, id uint8) {
	const diacritics = 297 // a column past the last follows on from the cell to its left
	for y := range c.H {
		row := string(kitty.Placeholder) + string(kitty.Diacritic(y))
		for x := range c.W {
			glyph := row
			if x < diacritics {
				glyph += string(kitty.Diacritic(x))
			}
			c.Set(x, y, glyph, canvas.Style{FG: canvas.Indexed(id)})
		}
	}
}

// underlay fills the cells under a Sixel image with blanks that are not spaces, in a pattern that
// differs from row to row. The renderer then neither erases nor scrolls them, and it writes over
// each one when the picture goes.
func underlay(c canvas.Canvas) {
	for y := range c.H {
		for x := range c.W {
			c.Set(x, y, [2]string{"\u2800", "\u00a0"}[y>>min(x, 16)&1], canvas.Style{})
		}
	}
}

// covering returns the sequence that writes again whatever was drawn over a picture's cells, since
// a Sixel image hides the text under it.
func covering(on, cells canvas.Canvas) string {
	var out strings.Builder
	for y := range min(on.H, cells.H) {
		for x, width := 0, min(on.W, cells.W); x < width; x++ {
			start := x
			for x < width && on.At(x, y) != cells.At(x, y) {
				x++
			}
			if x > start {
				run := on.Sub(start, y, x-start, 1)
				out.WriteString(moveTo(run))
				out.Write(run.Append(nil))
			}
		}
	}
	return out.String()
}

func moveTo(c canvas.Canvas) string {
	return ansi.CursorPosition(c.Bounds().Min.X+1, c.Bounds().Min.Y+1)
}
