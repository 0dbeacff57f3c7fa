package export

import (
	"context"
	"fmt"
	"image/color"
	"strconv"
	"strings"

	"kiln/config"
	"kiln/formats/exr"
	"kiln/internal/export/bc6h"
	"kiln/internal/export/container"
	"kiln/internal/mipmap"
	"kiln/internal/unreal"
	"kiln/scene"
)

// texture is one encoded image with its mips.
type texture struct {
	kind   string   // the files' extension
	files  [][]byte // one a level, or one for all
	levels int
	memory int64
}

// names returns the names of its files.
func (t *texture) names(stem string) []string {
	names := []string{stem + "." + t.kind}
	for level := 1; level < len(t.files); level++ {
		names = append(names, fmt.Sprintf("%s.mip%d.%s", stem, level, t.kind))
	}
	return names
}

// encoder makes one chunk's textures as a profile asks.
type encoder struct {
	*config.Export
	floor  float32 // the least luminance that an error is a share of
	unreal unreal.Options
}

// decodeOf names what a shader must do to a profile's colour.
func decodeOf(p *config.Export) string {
	switch code := strings.TrimPrefix(p.Encoding, "astc-"); {
	case p.Target == "unreal":
		return "unreal"
	case code == "rgbm" || code == "dldr":
		return code
	default:
		return "linear"
	}
}

func isASTC(p *config.Export) bool { return strings.HasPrefix(p.Encoding, "astc") }

func astcFormat(p *config.Export) container.Format {
	width, _, _ := strings.Cut(p.Block, "x")
	side, _ := strconv.Atoi(width) // config allows only blocks that parse
	return container.Format{ASTC: true, Side: side}
}

// TextureBytes returns what a GPU holds for one level of a texture of a byte a channel. It pads three channels to four.
func TextureBytes(p *config.Export, width, height, channels int) int64 {
	switch {
	case isASTC(p):
		return int64(astcFormat(p).Bytes(width, height))
	case channels == 1:
		return int64(width * height)
	default:
		return int64(4 * width * height)
	}
}

// floatTexelBytes returns the size of an RGBA texel of floats, or else of halves.
func floatTexelBytes(floats bool) int {
	if floats {
		return 16
	}
	return 8
}

func wanted[T any](e *encoder, levels []T) []T {
	if e.Mips {
		return levels
	}
	return levels[:1]
}

// stored turns rows into the order that a block format has them in, or back. Unity starts at the bottom,
// and blocks cannot be turned over once they are made.
func stored[T any](e *encoder, r raster[T]) raster[T] {
	if e.Target == "unity" {
		return r.upsideDown()
	}
	return r
}

func (e *encoder) contain(t container.Texture) *texture {
	out := &texture{kind: e.Container, levels: len(t.Levels)}
	for _, faces := range t.Levels {
		out.memory += int64(len(faces) * len(faces[0]))
	}
	if t.BottomUp = e.Target == "unity" && len(t.Levels[0]) == 1; e.Container == "dds" {
		out.files = [][]byte{t.DDS()}
	} else {
		out.files = [][]byte{t.KTX2()}
	}
	return out
}

// loose makes a file of each level.
func loose[T any](kind string, levels []raster[T], texelBytes int, write func(raster[T]) []byte) *texture {
	t := &texture{kind: kind, levels: len(levels)}
	for _, level := range levels {
		t.files, t.memory = append(t.files, write(level)), t.memory+int64(texelBytes*len(level.pix))
	}
	return t
}

func astcTexture[T any](ctx context.Context, e *encoder, levels []raster[T], f container.Format,
	write func(raster[T]) []byte, read func([]byte) (raster[T], error)) (*texture, raster[T], error) {
	turned := make([]raster[T], len(levels))
	for i, level := range levels {
		turned[i] = stored(e, level)
	}
	blocks, first, err := compressASTC(ctx, turned, f, write, read)
	if err != nil {
		return nil, first, err
	}
	return e.contain(container.Texture{Format: f, Width: first.width, Height: first.height, Levels: blocks}), stored(e, first), nil
}

// eightBit encodes levels of bytes, and returns the first as it decodes.
func (e *encoder) eightBit(ctx context.Context, levels []byteRaster, channels int, sRGB bool) (*texture, byteRaster, error) {
	switch {
	case isASTC(e.Export):
		f := astcFormat(e.Export)
		f.SRGB = sRGB
		return astcTexture(ctx, e, levels, f, writePNG, readPNG)
	case channels == 1:
		return loose("png", levels, 1, writeGreyPNG), levels[0], nil
	default:
		return loose("png", levels, 4, writePNG), levels[0], nil
	}
}

// shown is a page's light as an engine decodes it.
type shown struct {
	light lightRaster
	// filtered is what a GPU blends, as bake.MeasureDecoded takes it.
	filtered *scene.Page
}

func shownAs(light lightRaster) shown { return shown{light, &scene.Page{Picture: *pictureOf(light)}} }

// light encodes a page's colour, or one group's part of it. Floats is whether halves cannot hold the page.
func (e *encoder) light(ctx context.Context, light scene.Picture, coverage []scene.Coverage, floor float32, floats bool) (*texture, shown, error) {
	pages := wanted(e, mipmap.Chain(light, coverage))
	levels := make([]lightRaster, len(pages))
	for i, page := range pages {
		levels[i] = rasterOf(&page.Picture)
	}
	switch e.Encoding {
	case "exr":
		write := func(r lightRaster) []byte { return exr.EncodeLight(pictureOf(r), floats) }
		return loose("exr", levels, floatTexelBytes(floats), write), shownAs(levels[0]), nil
	case "bc6h":
		return e.bc6h(ctx, pages, floor)
	case "astc":
		f := astcFormat(e.Export)
		f.Float = true
		t, first, err := astcTexture(ctx, e, levels, f, writeEXR, readEXR)
		return t, shownAs(first), err
	default:
		return e.ranged(ctx, levels, coverage)
	}
}

func (e *encoder) bc6h(ctx context.Context, pages []*scene.Page, floor float32) (*texture, shown, error) {
	t, first := container.Texture{Format: container.BC6H, Width: pages[0].Width, Height: pages[0].Height}, shown{}
	for i, page := range pages {
		blocks, decoded, err := bc6h.Encode(ctx, pictureOf(stored(e, rasterOf(&page.Picture))), stored(e, importance(page)).pix, floor)
		if err != nil {
			return nil, first, err
		}
		if t.Levels = append(t.Levels, [][]byte{blocks}); i == 0 {
			first = shownAs(stored(e, rasterOf(decoded)))
		}
	}
	return e.contain(t), first, nil
}

func (e *encoder) ranged(ctx context.Context, levels []lightRaster, coverage []scene.Coverage) (*texture, shown, error) {
	code := ranged{float32(e.Range), 255}
	if decodeOf(e.Export) == "rgbm" {
		code.leastMultiplier = 16
	}
	if e.Encoding == "astc-rgbm" {
		code.leastMultiplier = code.usualMultiplier(levels[0], coverage)
	}
	coded := make([]byteRaster, len(levels))
	for i, level := range levels {
		coded[i] = convert(level, code.encode)
	}
	t, first, err := e.eightBit(ctx, coded, 4, true)
	multiplier := convert(first, func(c color.NRGBA) scene.RGBA { return scene.RGBA{RGB: scene.Grey(float32(c.A) / 255)} })
	filtered := &scene.Page{Picture: *pictureOf(convert(first, code.color)), Maps: []scene.Map{{Kind: scene.AOMap, Pix: multiplier.pix}}}
	return t, shown{convert(first, code.decode), filtered}, err
}

// data encodes a map of numbers from 0 to 1, and returns its first level as it decodes.
func (e *encoder) data(ctx context.Context, from raster[scene.RGBA], coverage []scene.Coverage, grey bool) (*texture, raster[scene.RGBA], error) {
	levels := wanted(e, mapChain(from, coverage))
	if e.Encoding == "exr" {
		return loose("exr", levels, 8, func(r raster[scene.RGBA]) []byte { return exr.EncodeRGBA(r.width, r.height, r.pix) }), from, nil
	}
	coded := make([]byteRaster, len(levels))
	for i, level := range levels {
		coded[i] = convert(level, toBytes)
	}
	channels := 4
	if grey {
		channels = 1
	}
	t, first, err := e.eightBit(ctx, coded, channels, false)
	return t, convert(first, func(c color.NRGBA) scene.RGBA {
		return scene.RGBA{RGB: scene.RGB{R: float32(c.R), G: float32(c.G), B: float32(c.B)}.Scale(1.0 / 255), A: float32(c.A) / 255}
	}), err
}
