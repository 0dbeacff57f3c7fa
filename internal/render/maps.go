package render

import (
	"cmp"
	"slices"
	"sync"

	"kiln/scene"
)

// ColorMap names a page's own light among its maps.
const ColorMap = "color"

// pageMap is one thing that a page can be seen as: its light, a map, or one channel of a map.
type pageMap struct {
	name   string
	data   bool // it holds numbers from 0 to 1, and not light
	single bool // of one channel
	page   func() *scene.Page
	mips   func() []*scene.Page
}

func mapsOf(page *scene.Page) []pageMap {
	maps := []pageMap{{name: ColorMap, page: func() *scene.Page { return page }}}
	for _, m := range page.Maps {
		add := func(suffix string, single bool, pick func(scene.RGBA) scene.RGB) {
			p := pageMap{name: string(m.Kind) + suffix, data: m.Kind != scene.GroupMap, single: single}
			p.page = sync.OnceValue(func() *scene.Page {
				picked := &scene.Page{Picture: *scene.NewPicture(page.Width, page.Height), Coverage: page.Coverage}
				for i, c := range m.Pix {
					picked.Pix[i] = pick(c)
				}
				return picked
			})
			maps = append(maps, p)
		}
		color := func(c scene.RGBA) scene.RGB { return c.RGB }
		channel := func(i int) {
			add(":"+"rgba"[i:i+1], true, func(c scene.RGBA) scene.RGB {
				return scene.Grey([...]float32{c.R, c.G, c.B, c.A}[i])
			})
		}
		switch m.Kind {
		case scene.GroupMap:
			add(":"+m.Group, false, color)
		case scene.AOMap:
			add("", true, color)
		case scene.ShadowmaskMap, scene.ShadowDistanceMap:
			for i := range 4 {
				channel(i)
			}
		default:
			add("", false, color)
			channel(3)
		}
	}
	for i, p := range maps {
		maps[i].mips = sync.OnceValue(func() []*scene.Page { return p.page().Mips() })
	}
	return maps
}

// Maps returns the names of what a page can be seen as, ColorMap first.
func (m *Model) Maps(page int) (names []string) {
	if page >= 0 && page < len(m.maps) {
		for _, p := range m.maps[page] {
			names = append(names, p.name)
		}
	}
	return names
}

// asStored returns the linear colour that is encoded as the numbers in c, so that 0.25 is drawn as 64.
func asStored(c scene.RGB) scene.RGB {
	decode := func(v float32) float32 { return float32(scene.FromSRGB(float64(clip(v)))) }
	return scene.RGB{R: decode(c.R), G: decode(c.G), B: decode(c.B)}
}

// shadowmaskOf returns a page's shadowmask, of either kind, or nil.
func shadowmaskOf(page *scene.Page) *scene.Map {
	return cmp.Or(mapOf(page, scene.ShadowmaskMap), mapOf(page, scene.ShadowDistanceMap))
}

func mapOf(page *scene.Page, kind scene.MapKind) *scene.Map {
	if i := slices.IndexFunc(page.Maps, func(m scene.Map) bool { return m.Kind == kind }); i >= 0 {
		return &page.Maps[i]
	}
	return nil
}
