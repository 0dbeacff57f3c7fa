package bake

import (
	"math"

	"github.com/x448/float16"

	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// finalPages returns the raw pages with their stitches and padding, rounded as their files will be.
func finalPages(t *pool.Task, job *plan.Job, raw *Raw, stitched *seam.EdgeSet) []*scene.Page {
	pages := make([]*scene.Page, len(raw.Pages))
	for i, from := range raw.Pages {
		pages[i] = from.Clone()
	}
	stitched.WriteShipped(pages)
	t.For(len(pages), 1, func(t *pool.Task, i, _ int) {
		if job.Groups != nil {
			addUpGroups(pages[i])
		}
		pages[i].Dilate(max(job.Settings.Lightmap.Padding, 1) << job.Settings.Lightmap.MipLevel)
		roundAsStored(t, pages[i])
	})
	return pages
}

func addUpGroups(page *scene.Page) {
	clear(page.Pix)
	for _, m := range page.Maps {
		for i := 0; m.Kind == scene.GroupMap && i < len(m.Pix); i++ {
			page.Pix[i] = page.Pix[i].Add(m.Pix[i].RGB)
		}
	}
}

// roundAsStored brings a page's numbers into their ranges, and rounds those that its files hold as halves.
func roundAsStored(t *pool.Task, page *scene.Page) {
	eachNumber(t, page, func(v float32, isLight bool) float32 {
		switch {
		case !(v > 0):
			return 0
		case isLight:
			return min(v, math.MaxFloat32)
		default:
			return min(v, 1)
		}
	})
	floats := page.NeedsFloats()
	eachNumber(t, page, func(v float32, isLight bool) float32 {
		if isLight && floats {
			return v
		}
		return float16.Fromfloat32(v).Float32()
	})
}

// eachNumber replaces the numbers that a page's files hold.
func eachNumber(t *pool.Task, page *scene.Page, change func(v float32, isLight bool) float32) {
	color := func(c scene.RGB, isLight bool) scene.RGB {
		return scene.RGB{R: change(c.R, isLight), G: change(c.G, isLight), B: change(c.B, isLight)}
	}
	t.For(len(page.Pix), 1<<14, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			page.Pix[i] = color(page.Pix[i], true)
		}
		for _, m := range page.Maps {
			opaque := m.Kind == scene.GroupMap || m.Kind == scene.AOMap
			for i := from; i < to; i++ {
				c := m.Pix[i]
				m.Pix[i] = scene.RGBA{RGB: color(c.RGB, m.Kind == scene.GroupMap), A: 1}
				if !opaque {
					m.Pix[i].A = change(c.A, false)
				}
			}
		}
	})
}
