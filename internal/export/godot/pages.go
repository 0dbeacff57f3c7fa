package godot

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/x448/float16"

	"kiln/bake/seam"
	"kiln/formats/baked"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// layout implements [encode.Layout] with an image of halves for each page, and one of bytes for the sun's shadows.
type layout struct {
	SunChannel int // in the shadowmask, from 1; 0 if no directional light has one
}

// Godot's shadowmask serves one directional light.
func newLayout(p *encode.Profile) encode.Layout {
	var l layout
	var brightest float32
	for _, light := range p.Bake.World().Lights {
		lux := light.Intensity * light.Color.Luminance()
		if light.Type == scene.Directional && light.Mode == scene.Shadowmask && lux > brightest {
			l.SunChannel, brightest = light.Channel, lux
		}
	}
	return l
}

func (layout) Name() string              { return "linear" }
func (layout) Check(*baked.Folder) error { return nil }

func (layout) Decoder(string) seam.Decoder {
	return func(blended []scene.RGBA) scene.RGB { return blended[0].RGB }
}

func (layout) Advice() (smaller, finer string) {
	return "Lower lightmap.texels_per_meter, or turn off maps.sh.", "Halves hold light best where it is near 1."
}

func mapOf(page *scene.Page, kind scene.MapKind) []scene.RGBA {
	for _, m := range page.Maps {
		if m.Kind == kind {
			return m.Pix
		}
	}
	return nil
}

func (l layout) Packer(c *encode.Chunk) func(context.Context, *encode.Page) error {
	return func(_ context.Context, p *encode.Page) error {
		layers, share := [][]scene.RGB{nil}, float32(1) // of the light, that is in the first layer
		if isDirectional(c.Chunk) {
			layers, share = append(layers, firstBand(p.Page)...), 0.5
		}
		light := encode.Mips(p.Picture, p.Coverage)[0].Pix
		layers[0] = encode.Each(light, func(c scene.RGB) scene.RGB { return c.Scale(share) })
		var data []byte
		for _, layer := range layers {
			data = appendHalves(data, layer)
		}
		p.AddFile("color", "res", image(p.Width, p.Height*len(layers), "RGBAHalf", data).encode(), len(data))
		shown := func(c scene.RGB) scene.RGBA { return encode.Opaque(c.Scale(1 / share)) }
		p.Measure("color", encode.Each(layers[0], shown))
		if l.SunChannel > 0 {
			mask := l.sunlight(p.Page)
			p.AddFile("shadowmask", "res", image(p.Width, p.Height, "Red8", mask).encode(), len(mask))
		}
		return nil
	}
}

// addEvenPage adds a page whose light is the same from every side, and has no baked shadow of the sun.
func addEvenPage(c *encode.Chunk, page *scene.Page) {
	pages := encode.Objects(c.Record, "pages")
	entry := encode.Object{"width": page.Width, "height": page.Height, "levels": 1}
	add := func(key, format string, layers int, data []byte) {
		name := fmt.Sprintf("%s-%d.res", key, len(pages))
		entry[key], c.Files[name] = name, image(page.Width, page.Height*layers, format, data).encode()
		c.Memory.Pages += int64(len(data))
	}
	texels := page.Pix
	if isDirectional(c.Chunk) {
		texels = append(texels, slices.Repeat([]scene.RGB{scene.Grey(0.5)}, 3*len(texels))...)
	}
	add("color", "RGBAHalf", len(texels)/len(page.Pix), appendHalves(nil, texels))
	if l := c.Profile.Layout.(layout); l.SunChannel > 0 {
		add("shadowmask", "Red8", 1, l.sunlight(page))
	}
	c.Record["pages"] = encode.Each(append(pages, entry), func(page encode.Object) any { return page })
}

// firstBand returns Godot's three layers for light of a + b·normal, which are 0.5 + b / 8a for y, z and x. In Kiln's
// harmonics b / a is 4D, so these are its maps with colours and axes exchanged.
func firstBand(page *scene.Page) [][]scene.RGB {
	maps := encode.Each(scene.SHMaps[:], func(kind scene.MapKind) []scene.RGBA {
		from := encode.Image{Width: page.Width, Height: page.Height, Pix: mapOf(page, kind)}
		return encode.MapMips(from, page.Coverage)[0].Pix
	})
	var x, y, z []scene.RGB
	for i := range page.Pix {
		r, g, b := maps[0][i], maps[1][i], maps[2][i]
		x = append(x, scene.RGB{R: r.R, G: g.R, B: b.R})
		y = append(y, scene.RGB{R: r.G, G: g.G, B: b.G})
		z = append(z, scene.RGB{R: r.B, G: g.B, B: b.B})
	}
	return [][]scene.RGB{y, z, x}
}

// appendHalves rounds the texels in place, as it appends them.
func appendHalves(data []byte, texels []scene.RGB) []byte {
	put := func(v float32) float32 {
		half := float16.Fromfloat32(min(v, scene.LargestHalf))
		data = binary.LittleEndian.AppendUint16(data, half.Bits())
		return half.Float32()
	}
	for i, c := range texels {
		texels[i] = scene.RGB{R: put(c.R), G: put(c.G), B: put(c.B)}
		put(1)
	}
	return data
}

// sunlight returns the share of the sun that reaches each texel.
func (l layout) sunlight(page *scene.Page) []byte {
	// Godot shows the mask only in the distance, where an edge a quarter of the field wide does not alias.
	mask, sharpness := mapOf(page, scene.ShadowDistanceMap), float32(4)
	if mask == nil {
		mask, sharpness = mapOf(page, scene.ShadowmaskMap), 1
	}
	return encode.Paint(page.Width, page.Height, func(i int) byte {
		if mask == nil {
			return 255
		}
		channels := [...]float32{mask[i].R, mask[i].G, mask[i].B, mask[i].A}
		return encode.ToByte((channels[l.SunChannel-1]-0.5)*sharpness + 0.5)
	}).Pix
}

func image(width, height int, format string, data []byte) resource {
	return resource{"Image", "data", properties{
		{"width", width}, {"height", height}, {"format", format}, {"mipmaps", false}, {"data", data},
	}}
}
