package baked

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"slices"
	"strings"

	"kiln/formats/exr"
	"kiln/formats/texture"
	"kiln/internal/base/pool"
	"kiln/scene"
)

var errPageSize = errors.New("it is not the size of its page")

// mapKinds are the kinds of which a page has at most one, in the order that they are read.
var mapKinds = []scene.MapKind{
	scene.DirectionMap, scene.RedSHMap, scene.GreenSHMap, scene.BlueSHMap,
	scene.AOMap, scene.SkyMap, scene.ShadowmaskMap, scene.ShadowDistanceMap,
}

// mapNames returns where the page's entry names each of mapKinds.
func (p *pageFile) mapNames() []*string {
	return []*string{&p.Direction, &p.RedSH, &p.GreenSH, &p.BlueSH, &p.AO, &p.Sky, &p.Shadowmask, &p.ShadowDistance}
}

// maps lists the page's maps, without pixels, and their files. Groups come last, in the manifest's order.
func (p *pageFile) maps() (list []scene.Map, files []string) {
	for i, name := range p.mapNames() {
		if *name != "" {
			list, files = append(list, scene.Map{Kind: mapKinds[i]}), append(files, *name)
		}
	}
	groups := slices.Sorted(maps.Keys(p.Groups))
	if base := slices.Index(groups, scene.BaseGroup); base > 0 {
		groups = slices.Insert(slices.Delete(groups, base, base+1), 0, scene.BaseGroup)
	}
	for _, group := range groups {
		list, files = append(list, scene.Map{Kind: scene.GroupMap, Group: group}), append(files, p.Groups[group])
	}
	return list, files
}

func (e *Encoded) addPage(t *pool.Task, index int, page *scene.Page) error {
	file := pageFile{
		Coverage: fmt.Sprintf("coverage-%d.png", index),
		Width:    page.Width, Height: page.Height, Groups: map[string]string{},
	}
	add := func(kind string, data []byte) string {
		e.PageBytes += int64(len(data))
		return e.add(fmt.Sprintf("%s-%d.exr", kind, index), data)
	}
	floats := page.NeedsFloats()
	// They are the coverage, the colour, and then each map.
	data := make([][]byte, 2+len(page.Maps))
	t.For(len(data), 1, func(t *pool.Task, i, _ int) {
		switch {
		case i > 1:
			data[i] = encodeMap(page, page.Maps[i-2], floats)
		case i == 1:
			data[i] = exr.EncodeLight(t, &page.Picture, floats)
		case e.prefix == "": // the others have the first scenario's
			data[i] = encodeCoverage(page)
		}
	})
	file.Color = add("color", data[1])
	for i, m := range page.Maps {
		switch kind := slices.Index(mapKinds, m.Kind); {
		case kind >= 0:
			*file.mapNames()[kind] = add(string(m.Kind), data[2+i])
		case m.Kind == scene.GroupMap && !strings.ContainsAny(m.Group, `/\:`):
			file.Groups[m.Group] = add("group-"+m.Group, data[2+i])
		default:
			return fmt.Errorf("a map of kind %q and group %q cannot be written", m.Kind, m.Group)
		}
	}
	e.record.Pages = append(e.record.Pages, file)
	if data[0] != nil {
		e.files[file.Coverage] = data[0]
	}
	return nil
}

func encodeCoverage(page *scene.Page) []byte {
	indexed := image.NewPaletted(image.Rect(0, 0, page.Width, page.Height), coverageColors)
	for i, c := range page.Coverage {
		indexed.Pix[i] = uint8(c)
	}
	return texture.EncodePNG(indexed, png.BestSpeed)
}

func encodeMap(page *scene.Page, m scene.Map, floats bool) []byte {
	if m.Kind != scene.AOMap && m.Kind != scene.GroupMap {
		return exr.EncodeRGBA(page.Width, page.Height, m.Pix)
	}
	opaque := scene.NewPicture(page.Width, page.Height)
	for i, c := range m.Pix {
		opaque.Pix[i] = c.RGB
	}
	return exr.EncodeLight(nil, opaque, floats && m.Kind == scene.GroupMap)
}

func (f *Folder) pages(id string, r *record) (pages []*scene.Page, err error) {
	pages = make([]*scene.Page, len(r.Pages))
	for i := range pages {
		if pages[i], err = f.page(id, &r.Pages[i]); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

func (f *Folder) page(id string, file *pageFile) (*scene.Page, error) {
	light, err := readWith(f.path(id, file.Color), exr.Decode)
	if err != nil {
		return nil, err
	}
	coverage, err := readWith(f.path(id, file.Coverage), func(data []byte) ([]scene.Coverage, error) {
		return decodeCoverage(data, light.Width, light.Height)
	})
	if err != nil {
		return nil, err
	}
	page := &scene.Page{Picture: *light, Coverage: coverage}
	var names []string
	page.Maps, names = file.maps()
	for i, name := range names {
		page.Maps[i].Pix, err = readWith(f.path(id, name), func(data []byte) ([]scene.RGBA, error) {
			width, height, pixels, err := exr.DecodeRGBA(data)
			if err == nil && (width != page.Width || height != page.Height) {
				err = errPageSize
			}
			return pixels, err
		})
		if err != nil {
			return nil, err
		}
	}
	return page, nil
}

// coverageColors shows each scene.Coverage, whose value is the index that is stored.
var coverageColors = color.Palette{color.Black, color.Gray{Y: 96}, color.White, color.RGBA{R: 213, G: 94, A: 255}}

func decodeCoverage(data []byte, width, height int) ([]scene.Coverage, error) {
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err == nil && (size.Width != width || size.Height != height) {
		return nil, errPageSize
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	indexed, ok := decoded.(*image.Paletted)
	if !ok {
		return nil, errors.New("it is not an indexed image")
	}
	coverage := make([]scene.Coverage, len(indexed.Pix))
	for i, index := range indexed.Pix {
		coverage[i] = min(scene.Coverage(index), scene.Buried)
	}
	return coverage, nil
}
