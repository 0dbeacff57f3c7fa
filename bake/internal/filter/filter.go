// Package filter is the filter stage: it removes noise in world space, and puts the light on pages. Light moves
// only along links between texels that can see each other, whichever chart, object or chunk they are in, so it
// never crosses a wall or the gap between neighbours on a page.
package filter

import (
	"cmp"
	"context"
	"errors"
	"math"

	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/config"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Input is what the stage reads.
type Input struct {
	Links     Links
	Texels    *texel.Set
	Light     *trace.Light // it is filtered in place
	Groups    []string
	PageSizes [][2]int
	Settings  *config.Bake
	OIDN      func(context.Context, *scene.Picture) (*scene.Picture, error)
}

// Output is a chunk's pages, before stitching and padding.
type Output struct {
	Pages   []*scene.Page
	Objects []Stats // one for each of the chunk's own targets
	Floor   float32 // the least luminance that errors are taken as a share of
	Held    int64   // the memory that the stage took
}

// Stats sum up one object's texels.
type Stats struct {
	Mapped, Buried int
	Noisiest       scene.Vec3
	// Sums over the texels that are not buried, each counted by its area.
	Area, Light, Noise float64
}

// Errors are taken as a share of a texel's luminance, but never of less than this share of the
// chunk's mean: a step in near-black does not show.
const darkShare = 0.02

type stage struct {
	Input
	Output
	task  *pool.Task
	graph *graph
}

// Run denoises the light, and puts it on pages with its maps.
func Run(t *pool.Task, in Input) (*Output, error) {
	if !in.Links.Fit(len(in.Light.Texels)) {
		return nil, errors.New("its light in the cache is damaged: delete the folder .kiln")
	}
	s := &stage{Input: in, task: t, graph: &graph{Set: in.Texels, nodes: in.Links.nodes}}
	s.Held = s.graph.bytes()
	groups, err := s.denoiseLight()
	if err := cmp.Or(t.Err(), err); err != nil {
		return nil, err
	}
	light := groups[0]
	for _, group := range groups[1:] {
		light = sum(trace.Parts{light, group})
	}
	if in.Groups == nil {
		groups = nil
	}
	s.Pages = s.newPages(light, s.maps(groups))
	// An authored layout may run to the edge of its rectangle, and stitching then reads the texels beyond.
	for _, target := range in.Texels.Targets[:in.Texels.OwnTargets] {
		if target.Raster.Authored {
			for _, page := range s.Pages {
				page.Dilate(1)
			}
			break
		}
	}
	s.measure(light)
	return &s.Output, nil
}

func sum(parts trace.Parts) trace.Plane {
	plane := make(trace.Plane, len(parts[0]))
	for i := range plane {
		plane[i] = parts.At(i)
	}
	return plane
}

// denoiseLight returns each group's light, or the whole if there are no groups. Groups are filtered
// apart, so that each is as clean when it is shown alone.
func (s *stage) denoiseLight() (groups []trace.Plane, err error) {
	traced, denoiser := s.Light.Groups, s.Settings.Trace.Denoise
	if traced == nil {
		traced = []trace.Parts{s.Light.Total}
	}
	if denoiser == config.DenoiseBuiltin {
		s.denoisePlanes()
	}
	for _, group := range traced {
		groups = append(groups, sum(group))
		s.Held += scene.SizeOf(group[0])
	}
	if denoiser == config.DenoiseOIDN {
		s.denoisePlanes()
		for i := 0; i < len(groups) && err == nil; i++ {
			err = s.denoiseWithOIDN(groups[i], traced[i])
		}
	}
	return groups, err
}

// denoisePlanes filters every plane in place. A direction is filtered just as the light that weighs it.
func (s *stage) denoisePlanes() {
	l, d := s.Light, newDenoiser(s.task, s.graph)
	for part := range l.Total {
		var directions []trace.Plane
		for _, towards := range l.Towards {
			directions = append(directions, towards.Sums[part])
		}
		if l.Groups == nil || directions != nil {
			d.denoise(l.Total[part], directions...)
		}
		for _, group := range l.Groups {
			d.denoise(group[part])
		}
	}
	d.denoise(l.AO)
	d.denoise(l.Sky, l.Bent)
}

// denoiseWithOIDN replaces noisy light by what Open Image Denoise makes of its pages. The guard band is on no
// page, so it keeps what the built-in filter made of it.
func (s *stage) denoiseWithOIDN(noisy trace.Plane, filtered trace.Parts) error {
	var pictures []*scene.Picture
	for _, page := range s.newPages(noisy, nil) {
		page.Dilate(8)
		picture, err := s.OIDN(s.task.Context(), &page.Picture)
		if err != nil {
			return err
		}
		pictures = append(pictures, picture)
	}
	denoised := make([]scene.RGB, len(noisy))
	for i, at := range s.Texels.Texels {
		denoised[i] = filtered.At(i).Mean
		if i < s.Texels.Own {
			target := &s.Texels.Targets[at.Target]
			picture := pictures[target.Place.Page]
			denoised[i] = picture.Pix[onPage(target, int(at.Index), picture.Width)]
		}
	}
	s.graph.anchor(s.task, noisy, denoised)
	return nil
}

// measure notes each own object's brightness and remaining noise.
func (s *stage) measure(values trace.Plane) {
	own := s.Texels.Texels[:s.Texels.Own]
	var light, area float64
	for i, at := range own {
		if at.State != texel.Buried {
			light += float64(at.Area * values[i].Mean.Luminance())
			area += float64(at.Area)
		}
	}
	s.Floor = float32(darkShare * light / max(area, 1e-9))
	s.Objects = make([]Stats, s.Texels.OwnTargets)
	worst := make([]float32, len(s.Objects))
	for i, at := range own {
		o := &s.Objects[at.Target]
		o.Mapped++
		if at.State == texel.Buried {
			o.Buried++
			continue
		}
		luminance := values[i].Mean.Luminance()
		noise := at.Area * float32(math.Abs(float64(values[i].Noise.Luminance()))) / max(luminance, s.Floor, 1e-12)
		noise *= float32(math.Sqrt(math.Pi / 2)) // the mean size of a normal error is √(2/π) of its deviation
		o.Area += float64(at.Area)
		o.Light += float64(at.Area * luminance)
		o.Noise += float64(noise)
		if noise >= worst[at.Target] {
			worst[at.Target], o.Noisiest = noise, at.Origin
		}
	}
}
