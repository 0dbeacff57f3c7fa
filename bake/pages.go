package bake

import (
	"math"
	"slices"

	"github.com/x448/float16"

	"kiln/bake/internal/texel"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/pool"
	"kiln/scene"
)

func pageBytes(page *scene.Page) int64 {
	bytes := sizeOf(page.Pix) + sizeOf(page.Coverage)
	for _, m := range page.Maps {
		bytes += sizeOf(m.Pix)
	}
	return bytes
}

// onPage returns the index on its page of a texel of one of the chunk's own layouts.
func (j *tracing) onPage(target, index int) int {
	o, width := &j.raw.objects[target], j.targets[target].Raster.Width
	return (int(o.Y)+index/width)*j.raw.pages[o.Page].Width + int(o.X) + index%width
}

// share is how much of a page's texel comes from one of the job's.
type share struct {
	texel  int
	weight float32
}

// fillPages writes every texel that bilinear filtering can read.
func (j *tracing) fillPages(pages []*scene.Page, light plane, layers []layer) {
	for _, page := range pages {
		for _, l := range layers {
			page.Maps = append(page.Maps, scene.Map{Kind: l.Kind, Group: l.Group, Pix: make([]scene.RGBA, len(page.Pix))})
		}
		j.hold(pageBytes(page))
	}
	j.task.For(j.own, 1, func(_ *pool.Task, i, _ int) {
		page, shares := pages[j.raw.objects[i].Page], make([]share, 0, 9)
		for index := range j.targets[i].Texels {
			to := j.onPage(i, index)
			page.Coverage[to], shares = j.sources(&j.targets[i], index, shares[:0])
			for _, s := range shares {
				page.Pix[to] = page.Pix[to].AddScaled(light[s.texel].Mean, s.weight)
				for k, l := range layers {
					sum, value := &page.Maps[k].Pix[to], l.at(s.texel)
					sum.RGB, sum.A = sum.AddScaled(value.RGB, s.weight), sum.A+value.A*s.weight
				}
			}
		}
	})
}

// sources returns what a texel of a layout is for, and appends the traced texels that it is made of.
func (j *tracing) sources(target *texel.Target, index int, shares []share) (scene.Coverage, []share) {
	switch at := int(target.Texels[index]); {
	case at >= 0 && j.texels[at].State != texel.Buried:
		return scene.Mapped, append(shares, share{at, 1})
	case at >= 0:
		// Light that a neighbour found just outside a wall must not creep further in.
		shares = j.neighbours(target, index, texel.Open, shares)
		if len(shares) == 0 {
			shares = append(shares, share{at, 1})
		}
		return scene.Buried, shares
	case target.Raster.Owner[index] >= 0:
		shares = j.neighbours(target, index, texel.Moved, shares)
		if len(shares) == 0 {
			shares = j.neighbours(target, index, texel.Buried, shares)
		}
		return scene.Padding, shares
	default:
		return scene.Empty, shares
	}
}

// neighbours appends a texel's neighbours in its chart that are no worse off than a state.
func (j *tracing) neighbours(target *texel.Target, index int, worst texel.State, shares []share) []share {
	r := target.Raster
	var total float32
	for y := max(index/r.Width-1, 0); y <= min(index/r.Width+1, r.Height-1); y++ {
		for x := max(index%r.Width-1, 0); x <= min(index%r.Width+1, r.Width-1); x++ {
			if at := target.Texels[y*r.Width+x]; at >= 0 && r.Owner[y*r.Width+x] == r.Owner[index] && j.texels[at].State <= worst {
				weight := float32(1)
				if x != index%r.Width && y != index/r.Width {
					weight = 0.1
				}
				// Across a gap may lie the chart's other end, as on a spiral, with quite another light.
				if target.Texels[index] < 0 && !r.Reads(y*r.Width+x, index) {
					weight *= 1e-6
				}
				shares, total = append(shares, share{int(at), weight}), total+weight
			}
		}
	}
	for i := range shares {
		shares[i].weight /= total
	}
	return shares
}

// finalPages returns the raw pages with their stitches and padding, rounded as their files will be.
func finalPages(job *plan.Job, raw *Raw, stitched *seam.EdgeSet) []*scene.Page {
	pages := make([]*scene.Page, len(raw.pages))
	for i, from := range raw.pages {
		page := *from
		page.Pix, page.Coverage, page.Maps = slices.Clone(from.Pix), slices.Clone(from.Coverage), slices.Clone(from.Maps)
		for k := range page.Maps {
			page.Maps[k].Pix = slices.Clone(from.Maps[k].Pix)
		}
		pages[i] = &page
	}
	stitched.WriteShipped(pages)
	for _, page := range pages {
		if job.Groups != nil {
			addUpGroups(page)
		}
		page.Dilate(max(job.Settings.Lightmap.Padding, 1) << job.Settings.Lightmap.MipLevel)
		roundAsStored(page)
	}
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
func roundAsStored(page *scene.Page) {
	eachNumber(page, func(v float32, isLight bool) float32 {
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
	eachNumber(page, func(v float32, isLight bool) float32 {
		if isLight && floats {
			return v
		}
		return float16.Fromfloat32(v).Float32()
	})
}

// eachNumber replaces the numbers that a page's files hold.
func eachNumber(page *scene.Page, change func(v float32, isLight bool) float32) {
	color := func(c scene.RGB, isLight bool) scene.RGB {
		return scene.RGB{R: change(c.R, isLight), G: change(c.G, isLight), B: change(c.B, isLight)}
	}
	for i, c := range page.Pix {
		page.Pix[i] = color(c, true)
	}
	for _, m := range page.Maps {
		opaque := m.Kind == scene.GroupMap || m.Kind == scene.AOMap
		for i, c := range m.Pix {
			m.Pix[i] = scene.RGBA{RGB: color(c.RGB, m.Kind == scene.GroupMap), A: 1}
			if !opaque {
				m.Pix[i].A = change(c.A, false)
			}
		}
	}
}
