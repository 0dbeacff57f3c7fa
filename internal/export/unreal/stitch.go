package unreal

import (
	"strings"

	"kiln/bake/seam"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// stitches are the texels of a page that were moved to close seams, by texture and index, in the form that is blended.
type stitches map[string]map[int]scene.RGBA

// stitch closes a chunk's seams in the forms that a GPU blends, and returns the changes to each page.
func (o layout) stitch(c *encode.Chunk) []stitches {
	all := encode.Each(c.Pages, func(*scene.Page) stitches { return stitches{} })
	if o.Debug != none {
		return all
	}
	for _, set := range o.sets() {
		o.stitchTexture(c, set, all)
		if o.SkyGroup != "" {
			o.stitchTexture(c, set+skySuffix, all)
		}
	}
	return all
}

func (o layout) stitchTexture(c *encode.Chunk, name string, into []stitches) {
	coding := codingOf(name)
	restitch := func(part func(scene.RGBA) scene.RGB, whole func(scene.RGB) scene.RGBA, floor float32) []moves {
		return c.Seams.Restitch(c.Neighbours, &seam.Space{
			Of:    func(page *scene.Page) []scene.RGB { return encode.Each(o.exact(name, page), part) },
			Light: func(c scene.RGB) scene.RGB { return coding.Decode(whole(c)) },
			Part:  func(c scene.RGB) scene.RGB { return coding.Decode(whole(part(coding.Encode(c)))) },
			Floor: floor,
		})
	}
	var colors, alphas []moves
	if coding.HQ {
		// Its hue is stitched at one luminance, and its luminance as a grey.
		unit := coding.Encode(scene.Grey(1)).A
		colors = restitch(encode.ColorOf, func(c scene.RGB) scene.RGBA { return scene.RGBA{RGB: c, A: unit} }, 0)
		alphas = restitch(func(t scene.RGBA) scene.RGB { return scene.Grey(t.A) },
			func(c scene.RGB) scene.RGBA { return scene.RGBA{RGB: scene.Grey(1), A: c.R} }, 1)
	} else {
		colors, alphas = restitch(encode.ColorOf, encode.Opaque, 1), make([]moves, len(c.Pages))
	}
	for p, page := range c.Pages {
		exact := o.exact(name, page)
		moved := map[int]scene.RGBA{}
		for i, c := range colors[p] {
			exact[i].RGB = c
			moved[i] = exact[i]
		}
		for i, c := range alphas[p] {
			exact[i].A = c.R
			moved[i] = exact[i]
		}
		into[p][name] = moved
	}
}

// moves are the texels of a page that a stitch has changed, by index.
type moves = map[int]scene.RGB

// exact returns a page as a texture of light holds it, before stitches and rounding.
func (o layout) exact(name string, page *scene.Page) []scene.RGBA {
	var direction *encode.Image
	if o.Bottom == withDirection {
		direction = findMap(page, scene.DirectionMap, "")
	}
	if strings.HasSuffix(name, skySuffix) {
		return codingOf(name).encodeAll(*findMap(page, scene.GroupMap, o.SkyGroup), direction)
	}
	return codingOf(name).encodeAll(encode.ImageOf(&scene.Page{Picture: o.withoutSky(page)}), direction)
}
