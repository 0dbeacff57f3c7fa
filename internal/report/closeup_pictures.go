package report

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"kiln/formats/baked"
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
	camera, c.Hidden = a.clearView(ctx, seam)
	world := func(f render.Film) (render.Frame, error) {
		return a.viewer.Draw(ctx, render.View{Film: f, Camera: camera, Mode: render.Light, Only: spaceOf(seam)})
	}
	c.World = a.embed(world(exposedFor(world)))
}

// spaceOf returns the prefab in whose space a seam lies, or nothing for the world.
func spaceOf(seam *quality.Seam) string {
	if id := seam.Sides[0].Chunk; baked.IsPrefab(id) {
		return id
	}
	return ""
}

// clearView finds a camera with a clear view of a seam, by trying closer and from the sides.
func (a *page) clearView(ctx context.Context, seam *quality.Seam) (camera render.Camera, hidden bool) {
	first := render.Camera{}.AtSeam(*seam)
	for _, zoom := range []float64{1, 3, 9} {
		for _, swing := range [][2]float64{{0, 0}, {0.9, 0}, {-0.9, 0}, {0, 0.9}, {0, -0.9}} {
			camera = first.Zoom(zoom).Orbit(swing[0], swing[1])
			view := render.View{Film: render.Film{Width: 1, Height: 1}, Camera: camera, Only: spaceOf(seam)}
			spot, err := a.viewer.Pick(ctx, view, image.Point{})
			if err != nil {
				return first, false // drawing it will tell of the fault
			}
			if spot != nil && spot.Position.Sub(seam.Position).Len() < seam.Sides[0].TexelSize/4 {
				return camera, false
			}
		}
	}
	return first, true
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
