package encode

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"kiln/bake/seam"
	"kiln/formats/ktx2"
	"kiln/internal/export/bc6h"
	"kiln/scene"
)

// Page is a baked page that a [Layout] is packing into textures.
type Page struct {
	*scene.Page
	Index int
	Entry Object // in chunk.json

	chunk   *Chunk
	profile *Profile
	levels  []Object // Entry, and then an entry for each mip that has files of its own
	points  []seam.Point
	samples samples

	// These are by form of the light. Decoded has the textures that a GPU blends for each.
	decoded                     map[string][][]scene.RGBA
	errors, centreErrors, steps map[string]*histogram
	mapErrors                   map[string]*histogram // of the other textures
}

func (c *Chunk) newPage(index int, entry Object) *Page {
	p := &Page{
		Page: c.Pages[index], Index: index, Entry: entry, chunk: c, profile: c.Profile, levels: []Object{entry},
		decoded: map[string][][]scene.RGBA{}, errors: map[string]*histogram{}, centreErrors: map[string]*histogram{},
		steps: map[string]*histogram{}, mapErrors: map[string]*histogram{},
	}
	for _, key := range []string{"color", "coverage", "groups"} {
		delete(entry, key)
	}
	for _, m := range p.Maps {
		delete(entry, string(m.Kind))
	}
	if c.Profile.Encoding != "exr" { // which loses nothing, and needs neither
		p.points = c.Seams.Points(index)
		p.samples = samplesOf(c.Chunk, index)
	}
	return p
}

// encoded is one texture with its mips.
type encoded struct {
	extension string
	files     [][]byte // one a level, or one for all
	levels    int
	memory    int64
}

// contain puts all levels in one file.
func contain(t *ktx2.Texture, container string) *encoded {
	out := &encoded{extension: container, levels: len(t.Levels)}
	for _, faces := range t.Levels {
		out.memory += int64(len(faces) * len(faces[0]))
	}
	if container == "dds" {
		out.files = [][]byte{bc6h.DDS(t.Width, t.Height, t.Levels)}
	} else {
		out.files = [][]byte{t.Encode()}
	}
	return out
}

// loose makes a file of each level.
func loose[T any](extension string, levels []Raster[T], texelBytes int, write func(Raster[T]) []byte) *encoded {
	t := &encoded{extension: extension, files: Each(levels, write), levels: len(levels)}
	for _, level := range levels {
		t.memory += int64(texelBytes * len(level.Pix))
	}
	return t
}

// groupPrefix starts the key of a light group's texture.
const groupPrefix = "group-"

// add takes in a texture's files, and names them in the page's entry. The first texture gives the number of levels.
func (p *Page) add(key string, t *encoded) {
	p.Entry["levels"] = cmp.Or(p.Entry["levels"], any(t.levels))
	for level, name := range p.chunk.add(fmt.Sprint(key, "-", p.Index), t, &p.chunk.Memory.Pages) {
		if level == len(p.levels) {
			p.levels = append(p.levels, Object{"width": max(p.Width>>level, 1), "height": max(p.Height>>level, 1)})
			p.Entry["mips"] = p.levels[1:]
		}
		entry := p.levels[level]
		if group, isGroup := strings.CutPrefix(key, groupPrefix); !isGroup {
			entry[key] = name
		} else if groups, ok := entry["groups"].(Object); ok {
			groups[group] = name
		} else {
			entry["groups"] = Object{group: name}
		}
	}
}

// wanted drops the mips, unless the profile has them.
func wanted[T any](p *Page, levels []T) []T {
	if p.profile.Mips {
		return levels
	}
	return levels[:1]
}

// addBlocks adds a block-compressed texture, and returns its first level as it decodes. Only light has a mender.
func (p *Page) addBlocks(ctx context.Context, key string, levels []Image, c compressor, m *mender) (Image, error) {
	c.bottomUp = p.profile.BottomUp
	blocks, first, err := c.compress(ctx, levels)
	if err == nil && m != nil {
		err = m.mendBlocks(ctx, &blockImage{c, blocks[0][0], levels[0], first})
	}
	if err != nil {
		return first, err
	}
	t := &ktx2.Texture{Format: c.Format, Width: first.Width, Height: first.Height, BottomUp: c.bottomUp, Levels: blocks}
	p.add(key, contain(t, p.profile.Container))
	return first, nil
}

// addBytes adds a texture of bytes as ASTC or PNG, and returns its first level as it decodes. Channels are 1 for grey.
func (p *Page) addBytes(
	ctx context.Context, key string, levels []Bytes, channels int, sRGB bool, m *mender,
) (Bytes, error) {
	if f, isASTC := ASTC(&p.profile.Export); isASTC {
		f.SRGB = sRGB
		numbers := Each(levels, func(level Bytes) Image { return convert(level, numbersOf) })
		first, err := p.addBlocks(ctx, key, numbers, compressor{Format: f}, m)
		return convert(first, ToBytes), err
	}
	if m != nil {
		m.mendBytes(levels[0].Pix)
	}
	p.add(key, loose("png", levels, TexelBytes(channels), func(r Bytes) []byte { return PNG(r, channels) }))
	return levels[0], nil
}

// TexelBytes returns what a GPU holds of an uncompressed texel of bytes. It pads three channels to four.
func TexelBytes(channels int) int {
	if channels == 1 {
		return 1
	}
	return 4
}

// AddBytes adds a texture of bytes that are not sRGB, and returns its first level as it decodes.
// One that holds light has a codec, by which its seams are kept closed.
func (p *Page) AddBytes(ctx context.Context, key string, levels []Bytes, channels int, light *Codec) (Bytes, error) {
	var m *mender
	if light != nil {
		m = p.newMender(*light, 1)
		p.steps[key] = m.byteSteps(levels[0].Pix)
	}
	return p.addBytes(ctx, key, wanted(p, levels), channels, false, m)
}

// AddFile adds a texture in an engine's own format, which takes so many bytes on a GPU.
func (p *Page) AddFile(key, extension string, file []byte, memory int) {
	p.add(key, &encoded{extension: extension, files: [][]byte{file}, levels: 1, memory: int64(memory)})
}

// AddForTools adds a grey PNG that no shader reads, and that so takes no GPU memory.
func (p *Page) AddForTools(key string, levels []Bytes) {
	p.add(key, loose("png", wanted(p, levels), 0, func(r Bytes) []byte { return PNG(r, 1) }))
}

func (p *Page) newMender(c Codec, floorScale float32) *mender {
	return &mender{Codec: c, points: p.points, floor: p.chunk.Seams.Floor() * floorScale, coverage: p.Coverage}
}

// Measure compares one form of the page's whole light with the bake. Textures are those that a GPU blends for it,
// as the layout's decoder takes them.
func (p *Page) Measure(form string, textures ...[]scene.RGBA) {
	p.decoded[form] = textures
	p.errors[form], p.centreErrors[form] = p.lightErrors(form, textures, p.Pix, p.chunk.floor)
}

func (p *Page) lightErrors(form string, textures [][]scene.RGBA, baked []scene.RGB, floor float32) (_, _ *histogram) {
	decode := p.profile.Layout.Decoder(form)
	blended := make([]scene.RGBA, len(textures))
	return p.samples.measure(func(at *seam.Read) float32 {
		for k, texels := range textures {
			blended[k] = Blend(texels, at)
		}
		return lightError(blendLight(baked, at), decode(blended), floor)
	})
}
