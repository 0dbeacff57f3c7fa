package bake

import (
	"math"

	"kiln/bake/internal/filter"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/config"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Errors are taken as a share of a texel's luminance, but never of less than this share of the
// chunk's mean: a step in near-black does not show.
const darkShare = 0.02

// graph returns the links between texels, which must have been placed.
func (j *tracing) graph() *filter.Graph {
	if j.links == nil {
		j.links = filter.NewGraph(j.task, filter.Input{
			Targets: j.targets, Texels: j.texels,
			Trust:  func(i int32) float32 { return j.planes.samples[i] },
			Caster: func(t *pool.Task) *surface.Caster { return j.tracers[t.Worker()].Caster },
		})
		j.hold(j.links.Bytes())
	}
	return j.links
}

// denoise filters what was traced, and puts it on the pages.
func (j *tracing) denoise() error {
	groups, err := j.denoiseLight()
	if err != nil || j.task.Err() != nil {
		return err
	}
	light := groups[0]
	if j.job.Groups == nil {
		groups = nil
	} else {
		for _, group := range groups[1:] {
			light = parts{light, group}.sum()
		}
	}
	j.fillPages(j.raw.pages, light, j.layers(groups))
	j.assess(light)
	return nil
}

// denoiseLight returns each group's light, or the whole if there are no groups. Groups are filtered
// apart, so that each is as clean when it is shown alone.
func (j *tracing) denoiseLight() (groups []plane, err error) {
	traced := j.planes.byGroup()
	sums := func() (all []plane) {
		for _, group := range traced {
			all = append(all, group.sum())
			j.hold(sizeOf(group[0]))
		}
		return all
	}
	switch j.job.Settings.Trace.Denoise {
	case config.DenoiseBuiltin:
		j.filterPlanes()
		return sums(), nil
	case config.DenoiseOIDN:
		groups = sums()
		j.filterPlanes()
		for i := 0; i < len(groups) && err == nil; i++ {
			err = j.denoisePages(groups[i], traced[i])
		}
		return groups, err
	default:
		return sums(), nil
	}
}

// denoisePages has the outside denoiser work on pages of noisy light, which it then replaces. The guard
// band is on no page, so it keeps what the built-in filter made of it.
func (j *tracing) denoisePages(noisy plane, filtered parts) error {
	pages, pictures := make([]*scene.Page, len(j.raw.pages)), make([]*scene.Picture, len(j.raw.pages))
	for i, page := range j.raw.pages {
		pages[i] = scene.NewPage(page.Width, page.Height)
	}
	j.fillPages(pages, noisy, nil)
	for i, page := range pages {
		page.Dilate(8)
		var err error
		if pictures[i], err = j.store.Denoise(j.task.Context(), &page.Picture); err != nil {
			return err
		}
	}
	denoised := make([]scene.RGB, len(noisy))
	for i, at := range j.texels {
		denoised[i] = filtered.at(i).Mean
		if int(at.Target) < j.own {
			denoised[i] = pictures[j.raw.objects[at.Target].Page].Pix[j.onPage(int(at.Target), int(at.Index))]
		}
	}
	j.graph().Anchor(j.task, noisy, denoised)
	return nil
}

// assess notes each own object's brightness and remaining noise.
func (j *tracing) assess(values plane) {
	var light, surface float64
	for i, at := range j.texels {
		if int(at.Target) < j.own && at.State != texel.Buried {
			light, surface = light+float64(at.Area*values[i].Mean.Luminance()), surface+float64(at.Area)
		}
	}
	j.raw.floor = float32(darkShare * light / max(surface, 1e-9))
	worst := make([]float32, j.own)
	for i, at := range j.texels {
		if int(at.Target) >= j.own {
			break
		}
		o := &j.raw.objects[at.Target]
		o.Mapped++
		if at.State == texel.Buried {
			o.Buried++
			continue
		}
		luminance := values[i].Mean.Luminance()
		// The mean size of a normal error is √(2/π) of its deviation.
		noise := at.Area * max(values[i].Noise, -values[i].Noise) / max(luminance, j.raw.floor, 1e-12) * float32(math.Sqrt(math.Pi/2))
		o.Surface, o.Light, o.Noise = o.Surface+float64(at.Area), o.Light+float64(at.Area*luminance), o.Noise+float64(noise)
		if noise >= worst[at.Target] {
			worst[at.Target], o.Noisiest = noise, at.Origin
		}
	}
}
