package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"kiln/internal/render"
	"kiln/scene/quality"
)

const (
	closeUpPixels = 288
	closeUpTexels = 16 // across a side's picture
)

// drawCloseUp draws a seam in the world, and each side on its page.
func (a *page) drawCloseUp(ctx context.Context, seam *quality.Seam, c *closeUp) {
	drawSide := func(side quality.SeamSide, film render.Film, outlines bool) (render.Frame, error) {
		return a.viewer.DrawPage(ctx, render.PageView{
			Film: film, Chunk: side.Chunk, Page: side.Page, Outlines: outlines,
			Zoom:   float64(film.Width) / closeUpTexels,
			Center: [2]float64{float64(side.Texel[0]), float64(side.Texel[1])},
		})
	}
	// The sides share an exposure, so that they can be compared.
	film := exposedFor(func(f render.Film) (render.Frame, error) { return drawSide(seam.Sides[0], f, false) })
	for i, side := range seam.Sides {
		c.Sides[i] = closeUpSide{
			Object: side.Object, Detail: fmt.Sprintf("%s · %.3g cm texels", side.Chunk, 100*side.TexelSize),
			Picture: a.embed(drawSide(side, film, true)),
		}
	}
	var camera render.Camera
	camera, c.Hidden = a.viewer.ViewOfSeam(ctx, seam, 1)
	world := func(f render.Film) (render.Frame, error) {
		only := render.SpaceOf(seam.Sides[0].Chunk)
		return a.viewer.Draw(ctx, render.View{Film: f, Camera: camera, Mode: render.Light, Only: only})
	}
	c.World = a.embed(world(exposedFor(world)))
}

// exposedFor returns a close-up's film, with an exposure at which the middle of the picture is well
// lit. A seam in a dark corner would not show at the world's exposure.
func exposedFor(draw func(render.Film) (render.Frame, error)) render.Film {
	const side, bright, gamma, maxStops = 16, 190, 2.2, 5
	film := render.Film{Width: side, Height: side}
	for range 4 {
		frame, err := draw(film)
		if err != nil {
			break // drawing it in full will tell of the fault
		}
		var levels []uint8
		for y := side / 4; y < side*3/4; y++ {
			for x := side / 4; x < side*3/4; x++ {
				c := frame.Image.RGBAAt(x, y)
				levels = append(levels, max(c.R, c.G, c.B, 1))
			}
		}
		slices.Sort(levels)
		stops := gamma * math.Log2(bright/float64(levels[len(levels)*3/4]))
		film.Exposure = min(film.Exposure+stops, maxStops)
	}
	film.Width, film.Height = closeUpPixels, closeUpPixels
	return film
}
