package unreal

import (
	"image"
	"math"

	"kiln/internal/export/encode"
	"kiln/scene"
)

// debugView paints what stands in for a page's light.
func debugView(chunk *scene.Chunk, index int, view string) *scene.Page {
	page := scene.NewPage(chunk.Pages[index].Width, chunk.Pages[index].Height)
	all := image.Rect(0, 0, page.Width, page.Height)
	fill := func(r image.Rectangle, c scene.RGB) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				page.Pix[y*page.Width+x], page.Coverage[y*page.Width+x] = c, scene.Mapped
			}
		}
	}
	if view == debugFlat {
		fill(all, flatColor(chunk.ID, index))
		return page
	}
	const border = 2
	fill(all, scene.RGB{})
	for i := range chunk.Renderers {
		if r := &chunk.Renderers[i]; r.Page == index {
			place := allocation(r.ScaleOffset, page.Width, page.Height).Intersect(all)
			fill(place, scene.RGB{R: 1})
			fill(place.Inset(border), scene.RGB{G: 1})
		}
	}
	return page
}

// allocation returns the texels under a scale and offset.
func allocation(st [4]float32, width, height int) image.Rectangle {
	at := func(u, v float32) image.Point {
		return image.Pt(int(math.Round(float64(u)*float64(width))), int(math.Round(float64(v)*float64(height))))
	}
	return image.Rectangle{at(st[2], st[3]), at(st[2]+st[0], st[3]+st[1])}
}

// flatColor gives each chunk a hue of its own, and turns it by the golden angle for each page.
func flatColor(chunk string, page int) scene.RGB {
	hash := scene.HashOf([]byte(chunk))
	turns := float64(hash[0])/256 + float64(page)*(2-math.Phi)
	channel := func(third float64) float32 { return float32(0.5 + 0.45*math.Cos(2*math.Pi*(turns-third/3))) }
	return scene.RGB{R: channel(0), G: channel(1), B: channel(2)}
}

// show puts a view in place of all the light.
func (s *source) show(view *scene.Page) {
	s.levels = view.Mips()
	s.rest = encode.Each(s.levels, encode.ImageOf)
	for _, level := range s.sky {
		clear(level.Pix)
	}
}
