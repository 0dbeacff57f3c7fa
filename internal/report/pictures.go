package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"kiln/internal/base/plain"
	"kiln/internal/render"
)

const pagePixels = 768 // along the longer side

// backdrop lies behind every picture, and is --stage in the style sheet.
var backdrop = color.RGBA{R: 0x14, G: 0x16, B: 0x1a, A: 0xff}

// note keeps the first reason why a picture is left out, for the page to tell.
func (a *page) note(err error) { a.Fault = cmp.Or(a.Fault, err) }

// embed returns a frame as a data URL.
func (a *page) embed(frame render.Frame, err error) template.URL {
	a.note(frame.Damage)
	if err != nil {
		a.note(err)
		return ""
	}
	flat := image.NewRGBA(frame.Image.Rect)
	draw.Draw(flat, flat.Rect, image.NewUniform(backdrop), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, frame.Image, flat.Rect.Min, draw.Over)
	var file bytes.Buffer
	a.note(jpeg.Encode(&file, flat, &jpeg.Options{Quality: 88}))
	return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(file.Bytes()))
}

// pagePicture is one lightmap page, with its charts outlined.
type pagePicture struct {
	Chunk   cell
	Caption string
	Picture template.URL
}

// pages draws the pages of the failing chunks first, and says what it left out.
func (a *page) pages(ctx context.Context) (pictures []pagePicture, left string) {
	chunks := a.failingFirst(measured(a.now.chunks))
	spent := 0
	for done, chunk := range chunks {
		model, err := a.viewer.Model(ctx, chunk.ID, false)
		if err != nil {
			a.note(err)
			continue
		}
		for i, size := range model.Pages() {
			if len(pictures) == maxPages || spent > pagesBudget {
				return pictures, fmt.Sprintf("Pages of %s more are left out. "+
					"Failing chunks come first; kiln render draws any page.", plain.Count(len(chunks)-done, "chunk"))
			}
			long := max(size.X, size.Y)
			film := render.Film{Width: max(pagePixels*size.X/long, 1), Height: max(pagePixels*size.Y/long, 1)}
			view := render.PageView{Film: film, Chunk: chunk.ID, Page: i, Outlines: true}
			picture := a.embed(a.viewer.DrawPage(ctx, view))
			caption := fmt.Sprintf("page %d · %d × %d", i, size.X, size.Y)
			pictures = append(pictures, pagePicture{a.chunkCell(chunk.ID), caption, picture})
			spent += len(picture)
		}
	}
	return pictures, ""
}
