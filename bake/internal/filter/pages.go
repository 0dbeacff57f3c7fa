package filter

import (
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// pageMap is a map with a value for each of a job's texels.
type pageMap struct {
	scene.Map // without pixels
	at        func(texel int) scene.RGBA
}

func asVector(c scene.RGB) scene.Vec3 { return scene.Vec3{X: c.R, Y: c.G, Z: c.B} }

// packDirection takes a vector no longer than one into the range of a texture.
func packDirection(v scene.Vec3) scene.RGB {
	return scene.RGB{R: v.X, G: v.Y, B: v.Z}.Add(scene.Grey(1)).Scale(0.5)
}

// asHarmonics takes the mean direction D of some light, whose first two bands are in proportion to 1 + 2D·m. It keeps
// their slope across the surface, and gives the part along the normal the share that it has under an even sky. Were
// that share to vary, an engine that filters the bands apart would bend shadows' edges and reopen seams.
func asHarmonics(mean, normal scene.Vec3) scene.Vec3 {
	along := mean.Dot(normal)
	return normal.Scale(0.25).AddScaled(mean.AddScaled(normal, -along), 1/(1+2*max(along, 0)))
}

// maps returns the job's maps, given each group's light.
func (s *stage) maps(groups []trace.Plane) (maps []pageMap) {
	l := s.Light
	add := func(kind scene.MapKind, at func(int) scene.RGBA) {
		maps = append(maps, pageMap{scene.Map{Kind: kind}, at})
	}
	for _, from := range l.Towards {
		add(from.Kind, func(i int) scene.RGBA {
			towards := asVector(from.Sums.At(i).Mean)
			towards = towards.Scale(1 / max(from.Measure(l.Total.At(i).Mean), towards.Len(), 1e-12))
			if from.Kind != scene.DirectionMap {
				towards = asHarmonics(towards, l.Texels[i].Normal)
			}
			return scene.RGBA{RGB: packDirection(towards), A: (towards.Dot(l.Texels[i].Normal) + 1) / 2}
		})
	}
	if l.AO != nil {
		add(scene.AOMap, func(i int) scene.RGBA { return scene.RGBA{RGB: l.AO[i].Mean, A: 1} })
	}
	if l.Sky != nil {
		add(scene.SkyMap, func(i int) scene.RGBA {
			// Where there is next to no sky, the bent normal comes back to the normal.
			bent := asVector(l.Bent[i].Mean).AddScaled(l.Texels[i].Normal, 0.002).Unit()
			return scene.RGBA{RGB: packDirection(bent), A: l.Sky[i].Mean.G}
		})
	}
	if l.Mask != nil {
		kind := scene.ShadowmaskMap
		if s.Settings.Maps.ShadowDistance {
			kind = scene.ShadowDistanceMap
			s.graph.shadowDistance(s.task, l.Mask, float32(s.Settings.Maps.ShadowRange))
		}
		add(kind, func(i int) scene.RGBA {
			m := &l.Mask[i]
			return scene.RGBA{RGB: scene.RGB{R: m[0], G: m[1], B: m[2]}, A: m[3]}
		})
	}
	for g, light := range groups {
		add(scene.GroupMap, func(i int) scene.RGBA { return scene.RGBA{RGB: light[i].Mean, A: 1} })
		maps[len(maps)-1].Group = s.Groups[g]
	}
	return maps
}

// onPage returns the index of a target's texel on a page of the given width.
func onPage(target *texel.Target, index, width int) int {
	return (target.Place.Y+index/target.Raster.Width)*width + target.Place.X + index%target.Raster.Width
}

// tap is how much of a page's texel comes from one of the job's.
type tap struct {
	texel  int
	weight float32
}

// newPages returns pages with every texel that bilinear filtering can read.
func (s *stage) newPages(light trace.Plane, maps []pageMap) (pages []*scene.Page) {
	for _, size := range s.PageSizes {
		page := scene.NewPage(size[0], size[1])
		s.Held += scene.SizeOf(page.Pix) + scene.SizeOf(page.Coverage)
		for _, m := range maps {
			m.Pix = make([]scene.RGBA, len(page.Pix))
			page.Maps = append(page.Maps, m.Map)
			s.Held += scene.SizeOf(m.Pix)
		}
		pages = append(pages, page)
	}
	s.task.For(s.Texels.OwnTargets, 1, func(t *pool.Task, i, _ int) {
		target := &s.Texels.Targets[i]
		t.For(len(target.Texels), 8*tile, func(_ *pool.Task, from, to int) {
			s.draw(pages[target.Place.Page], target, from, to, light, maps)
		})
	})
	return pages
}

// draw puts some of a target's texels on its page.
func (s *stage) draw(page *scene.Page, target *texel.Target, first, end int, light trace.Plane, maps []pageMap) {
	taps := make([]tap, 0, 9)
	for index := first; index < end; index++ {
		to := onPage(target, index, page.Width)
		page.Coverage[to], taps = s.sources(target, index, taps[:0])
		for _, from := range taps {
			page.Pix[to] = page.Pix[to].AddScaled(light[from.texel].Mean, from.weight)
			for k, m := range maps {
				sum, value := &page.Maps[k].Pix[to], m.at(from.texel)
				sum.RGB, sum.A = sum.AddScaled(value.RGB, from.weight), sum.A+value.A*from.weight
			}
		}
	}
}

// sources returns what a texel of a layout is for, and appends the traced texels that it is made of.
func (s *stage) sources(target *texel.Target, index int, taps []tap) (scene.Coverage, []tap) {
	switch at := int(target.Texels[index]); {
	case at >= 0 && s.Texels.Texels[at].State != texel.Buried:
		return scene.Mapped, append(taps, tap{at, 1})
	case at >= 0:
		// Light that a neighbour found just outside a wall must not creep further in.
		taps = s.neighbours(target, index, texel.Open, taps)
		if len(taps) == 0 {
			taps = append(taps, tap{at, 1})
		}
		return scene.Buried, taps
	case target.Raster.Owner[index] >= 0:
		taps = s.neighbours(target, index, texel.Moved, taps)
		if len(taps) == 0 {
			taps = s.neighbours(target, index, texel.Buried, taps)
		}
		return scene.Padding, taps
	default:
		return scene.Empty, taps
	}
}

// neighbours appends a texel's neighbours in its chart that are no worse off than a state.
func (s *stage) neighbours(target *texel.Target, index int, worst texel.State, taps []tap) []tap {
	r := target.Raster
	var total float32
	for y := max(index/r.Width-1, 0); y <= min(index/r.Width+1, r.Height-1); y++ {
		for x := max(index%r.Width-1, 0); x <= min(index%r.Width+1, r.Width-1); x++ {
			at := target.Texels[y*r.Width+x]
			if at >= 0 && r.Owner[y*r.Width+x] == r.Owner[index] && s.Texels.Texels[at].State <= worst {
				weight := float32(1)
				if x != index%r.Width && y != index/r.Width {
					weight = 0.1
				}
				// Across a gap may lie the chart's other end, as on a spiral, with quite another light.
				if target.Texels[index] < 0 && !r.Reads(y*r.Width+x, index) {
					weight *= 1e-6
				}
				taps, total = append(taps, tap{int(at), weight}), total+weight
			}
		}
	}
	for i := range taps {
		taps[i].weight /= total
	}
	return taps
}
