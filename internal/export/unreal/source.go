package unreal

import (
	"cmp"

	"kiln/internal/export/encode"
	"kiln/scene"
)

// source is all that a page's textures are made from, at every mip level. What no option asks for is nil.
type source struct {
	layout
	stitches stitches
	exact    map[string][]scene.RGBA // for packedTexture.Exact

	levels []*scene.Page // for their sizes and coverage
	// rest is the colour without sky, which is the sky group's light.
	rest, sky                         []encode.Image
	direction, ao, openSky, shadowing []encode.Image
	distances                         bool // shadowing holds signed distances, not visibility
}

// findMap returns nil if the page has no such map.
func findMap(page *scene.Page, kind scene.MapKind, group string) *encode.Image {
	for _, m := range page.Maps {
		if m.Kind == kind && m.Group == group {
			return &encode.Image{Width: page.Width, Height: page.Height, Pix: m.Pix}
		}
	}
	return nil
}

func newSource(page *scene.Page, o layout) *source {
	mipsIf := func(wanted bool, from *encode.Image) []encode.Image {
		if !wanted {
			return nil
		}
		if from == nil { // it is the shadows', and no mixed light reaches the chunk
			lit := encode.Opaque(scene.Grey(1))
			from = new(encode.Paint(page.Width, page.Height, func(int) scene.RGBA { return lit }))
		}
		return encode.MapMips(*from, page.Coverage)
	}
	distances := findMap(page, scene.ShadowDistanceMap, "")
	s := &source{
		layout: o, exact: map[string][]scene.RGBA{},
		levels:    encode.Mips(o.withoutSky(page), page.Coverage),
		sky:       mipsIf(o.SkyGroup != "", findMap(page, scene.GroupMap, o.SkyGroup)),
		direction: mipsIf(o.Bottom == withDirection, findMap(page, scene.DirectionMap, "")),
		ao:        mipsIf(o.hasAO(), findMap(page, scene.AOMap, "")),
		openSky:   mipsIf(o.SkyOcclusion, findMap(page, scene.SkyMap, "")),
		shadowing: mipsIf(o.hasShadow(), cmp.Or(distances, findMap(page, scene.ShadowmaskMap, ""))),
		distances: o.hasShadow() && distances != nil,
	}
	s.rest = encode.Each(s.levels, encode.ImageOf)
	return s
}

func (o layout) withoutSky(page *scene.Page) scene.Picture {
	if o.SkyGroup == "" {
		return page.Picture
	}
	// The other groups' sum has none of the rounding that taking a bright sky from the whole would leave.
	return scene.Picture(encode.Paint(page.Width, page.Height, func(i int) (sum scene.RGB) {
		for _, m := range page.Maps {
			if m.Kind == scene.GroupMap && m.Group != o.SkyGroup {
				sum = sum.Add(m.Pix[i].RGB)
			}
		}
		return sum
	}))
}
