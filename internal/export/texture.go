package export

import (
	"context"
	"fmt"
	"image/color"
	"strconv"
	"strings"

	"kiln/bake/seam"
	"kiln/config"
	"kiln/formats/exr"
	"kiln/internal/export/bc6h"
	"kiln/internal/export/container"
	"kiln/internal/export/mipmap"
	"kiln/internal/export/unreal"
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
	floor float32 // the least luminance that an error is a share of
	seams *seam.Shipped

	unreal   unreal.Options
	stitches []unreal.Stitches // for each page
}

func (j *job) newEncoder(d *draft) (*encoder, error) {
	seams, err := seam.NewShipped(d.Chunk, d.files[bakedBorder])
	if err != nil {
		return nil, err
	}
	e := &encoder{Export: &j.Profile, floor: floorOf(d.Pages), seams: seams, unreal: j.unrealOptions(d.ID)}
	if e.Target == "unreal" {
		neighbours, err := j.neighbours(d.ID)
		if err != nil {
			return nil, err
		}
		e.stitches = e.stitchForUnreal(d.Pages, neighbours)
	}
	return e, nil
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

func isRanged(p *config.Export) bool { return decodeOf(p) == "rgbm" || decodeOf(p) == "dldr" }

// decoderOf returns what a shader makes of a filtered read of one form of a profile's light.
func decoderOf(p *config.Export, form string) func([]scene.RGBA) scene.RGB {
	switch decodeOf(p) {
	case "unreal":
		return unreal.Decoder(form)
	case "rgbm":
		return func(blended []scene.RGBA) scene.RGB { return decodeRGBM(blended[0]) }
	default:
		return func(blended []scene.RGBA) scene.RGB { return blended[0].RGB }
	}
}

// ceilingOf returns the brightest light that a profile holds, or 0 if it holds any.
func ceilingOf(p *config.Export) float64 {
	if decodeOf(p) == "linear" && p.Encoding != "exr" {
		return scene.LargestHalf
	}
	return p.Range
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
	t.BottomUp = e.Target == "unity" && len(t.Levels[0]) == 1
	if e.Container == "dds" {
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

// astcCodec says how texels of a type go to astcenc and come back, and what numbers they stand for.
type astcCodec[T any] struct {
	write   func(raster[T]) []byte
	read    func([]byte) (raster[T], error)
	numbers func(T) scene.RGBA
	texel   func(scene.RGBA) T
}

var (
	astcLight = astcCodec[scene.RGB]{writeEXR, readEXR, opaque, colorOf}
	astcBytes = astcCodec[color.NRGBA]{writePNG, readPNG, numbersOf, toBytes}
)

// astcTexture returns the first level too, as it decodes. A texture that is not light has no mender.
func astcTexture[T any](ctx context.Context, e *encoder, levels []raster[T], f container.Format, c astcCodec[T],
	m *mender) (*texture, raster[T], error) {
	turned := make([]raster[T], len(levels))
	for i, level := range levels {
		turned[i] = stored(e, level)
	}
	blocks, first, err := compressASTC(ctx, turned, f, c.write, c.read)
	if err != nil {
		return nil, first, err
	}
	first = stored(e, first)
	if m != nil {
		image := &blockImage{
			side: f.Side, bottomUp: e.Target == "unity", blocks: blocks[0][0],
			source: convert(levels[0], c.numbers), decoded: convert(first, c.numbers),
			compress: func(column raster[scene.RGBA], _ []int32) ([]byte, []scene.RGBA, error) {
				blocks, decoded, err := compressASTC(ctx, []raster[T]{convert(column, c.texel)}, f, c.write, c.read)
				if err != nil {
					return nil, nil, err
				}
				return blocks[0][0], convert(decoded, c.numbers).pix, nil
			},
		}
		if err := m.mendBlocks(image); err != nil {
			return nil, first, err
		}
		first = convert(image.decoded, c.texel)
	}
	return e.contain(container.Texture{Format: f, Width: first.width, Height: first.height, Levels: blocks}), first, nil
}

// eightBit encodes levels of bytes, and returns the first as it decodes. A texture that is not light has no mender.
func (e *encoder) eightBit(ctx context.Context, levels []byteRaster, channels int, sRGB bool,
	m *mender) (*texture, byteRaster, error) {
	if isASTC(e.Export) {
		f := astcFormat(e.Export)
		f.SRGB = sRGB
		return astcTexture(ctx, e, levels, f, astcBytes, m)
	}
	if m != nil {
		m.mendBytes(levels[0].pix)
	}
	if channels == 1 {
		return loose("png", levels, 1, writeGreyPNG), levels[0], nil
	}
	return loose("png", levels, 4, writePNG), levels[0], nil
}

// lightLayer is a page's colour, or one group's part of it.
type lightLayer struct {
	scene.Picture
	coverage []scene.Coverage
	points   []seam.Point
	// share is what the colour's floors are scaled by for it.
	share  float32
	floats bool // halves cannot hold the page
}

// menderOf returns a mender for a layer that is stored as linear light.
func (e *encoder) menderOf(l *lightLayer) *mender {
	return &mender{
		points: l.points, floor: e.seams.Floor() * l.share, coverage: l.coverage, decode: colorOf,
		blended: func(_ int, numbers scene.RGBA) scene.RGBA { return numbers },
		want:    func(at *read) scene.RGB { return blendLight(l.Pix, at) },
	}
}

// light encodes a layer, and returns its first level in the form that a GPU blends.
func (e *encoder) light(ctx context.Context, l *lightLayer) (*texture, []scene.RGBA, error) {
	pages := wanted(e, mipmap.Chain(l.Picture, l.coverage))
	levels := make([]lightRaster, len(pages))
	for i, page := range pages {
		levels[i] = rasterOf(&page.Picture)
	}
	switch e.Encoding {
	case "exr":
		write := func(r lightRaster) []byte { return exr.EncodeLight(pictureOf(r), l.floats) }
		return loose("exr", levels, floatTexelBytes(l.floats), write), convert(rasterOf(&l.Picture), opaque).pix, nil
	case "bc6h":
		return e.bc6h(ctx, pages, l)
	case "astc":
		f := astcFormat(e.Export)
		f.Float = true
		t, first, err := astcTexture(ctx, e, levels, f, astcLight, e.menderOf(l))
		return t, convert(first, opaque).pix, err
	default:
		return e.ranged(ctx, pages, l)
	}
}

func (e *encoder) bc6h(ctx context.Context, pages []*scene.Page, l *lightLayer) (*texture, []scene.RGBA, error) {
	t := container.Texture{Format: container.BC6H, Width: l.Width, Height: l.Height}
	first := &blockImage{side: 4, bottomUp: e.Target == "unity", source: convert(rasterOf(&pages[0].Picture), opaque)}
	floor, firstWeights := e.floor*l.share, importance(pages[0], l.points)
	for i, page := range pages {
		weights := firstWeights
		if i > 0 {
			weights = importance(page, nil)
		}
		light := stored(e, rasterOf(&page.Picture))
		blocks, decoded, err := bc6h.Encode(ctx, pictureOf(light), stored(e, weights).pix, floor)
		if err != nil {
			return nil, nil, err
		}
		t.Levels = append(t.Levels, [][]byte{blocks})
		if i == 0 {
			first.blocks, first.decoded = blocks, convert(stored(e, rasterOf(decoded)), opaque)
		}
	}
	first.compress = func(column raster[scene.RGBA], texels []int32) ([]byte, []scene.RGBA, error) {
		weights := make([]float32, len(texels))
		for k, texel := range texels {
			weights[k] = firstWeights.pix[texel]
		}
		blocks, decoded, err := bc6h.Encode(ctx, pictureOf(convert(column, colorOf)), weights, floor)
		return blocks, convert(rasterOf(decoded), opaque).pix, err
	}
	if err := e.menderOf(l).mendBlocks(first); err != nil {
		return nil, nil, err
	}
	return e.contain(t), first.decoded.pix, nil
}

func (e *encoder) ranged(ctx context.Context, levels []*scene.Page, l *lightLayer) (*texture, []scene.RGBA, error) {
	const leastToCompress = 16
	code := ranged{float32(e.Range), 1}
	switch {
	case decodeOf(e.Export) == "dldr":
		code.leastMultiplier = 255
	case isASTC(e.Export):
		code.leastMultiplier = leastToCompress
		code.leastMultiplier = code.usualMultiplier(levels[0])
	case e.Target == "unity": // whose importer compresses a PNG
		code.leastMultiplier = leastToCompress
	}
	m := e.menderOf(l)
	m.decode = decodeRGBM
	m.blended = func(_ int, numbers scene.RGBA) scene.RGBA { return code.blended(toBytes(numbers)) }
	t, first, err := e.eightBit(ctx, code.encodeAll(levels, e.floor*l.share), 4, true, m)
	return t, convert(first, code.blended).pix, err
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
	t, first, err := e.eightBit(ctx, coded, channels, false, nil)
	return t, convert(first, numbersOf), err
}
