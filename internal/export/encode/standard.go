package encode

import (
	"context"
	"slices"
	"strings"

	"kiln/bake/seam"
	"kiln/formats/baked"
	"kiln/formats/exr"
	"kiln/formats/ktx2"
	"kiln/scene"
)

// standard is the layout that has a texture for the light, for each light group and for each map.
type standard struct{ profile *Profile }

func (s standard) Name() string {
	if code := strings.TrimPrefix(s.profile.Encoding, "astc-"); code == "rgbm" || code == "dldr" {
		return code
	}
	return "linear"
}

func (standard) Check(*baked.Folder) error { return nil }

func (standard) Packer(*Chunk) func(context.Context, *Page) error { return packStandard }

func (s standard) Decoder(string) seam.Decoder {
	if s.Name() == "rgbm" {
		return func(blended []scene.RGBA) scene.RGB { return decodeRGBM(blended[0]) }
	}
	return func(blended []scene.RGBA) scene.RGB { return blended[0].RGB }
}

func (s standard) Advice() (smaller, finer string) {
	finer = `Use encoding "exr".`
	if _, isASTC := ASTC(&s.profile.Export); isASTC || s.Name() == "dldr" {
		finer = `Use encoding "rgbm" or "exr".`
	}
	return `Use encoding "bc6h" or "astc", lower lightmap.texels_per_meter, or bake fewer maps.`, finer
}

// groupFloor scales the floors of errors for a light group, which may be shown alone when it is far dimmer than
// the whole.
const groupFloor = 1.0 / 16

func packStandard(ctx context.Context, p *Page) error {
	p.Entry["peak"] = Peak(p.Page)
	if p.profile.Encoding == "exr" && p.NeedsFloats() {
		p.Entry["floats"] = true
	}
	blended, err := p.addLight(ctx, "color", p.Picture, 1)
	if err != nil {
		return err
	}
	p.Measure("color", blended)
	for _, m := range p.Maps {
		from := Image{p.Width, p.Height, m.Pix}
		if m.Kind != scene.GroupMap {
			err = p.addMap(ctx, m.Kind, from)
		} else if part := *pictureOf(from); Peak(&scene.Page{Picture: part, Coverage: p.Coverage}) > 0 {
			err = p.addGroup(ctx, m.Group, part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Page) addGroup(ctx context.Context, group string, from scene.Picture) error {
	blended, err := p.addLight(ctx, groupPrefix+group, from, groupFloor)
	if err == nil {
		floor := p.chunk.floor * groupFloor
		p.mapErrors["group "+group], _ = p.lightErrors("color", [][]scene.RGBA{blended}, from.Pix, floor)
	}
	return err
}

// addLight adds the colour, or one group's part of it, and returns its first level in the form that a GPU blends.
// Scale is that of the floors of errors.
func (p *Page) addLight(ctx context.Context, key string, from scene.Picture, scale float32) ([]scene.RGBA, error) {
	levels := wanted(p, Mips(from, p.Coverage))
	if p.profile.Encoding == "exr" {
		floats, texelBytes := p.Entry["floats"] == true, 8
		if floats {
			texelBytes = 16
		}
		rasters := Each(levels, func(l *scene.Page) Raster[scene.RGB] { return Raster[scene.RGB](l.Picture) })
		write := func(r Raster[scene.RGB]) []byte { return exr.EncodeLight(nil, (*scene.Picture)(&r), floats) }
		p.add(key, loose("exr", rasters, texelBytes, write))
		return Each(from.Pix, Opaque), nil
	}
	floor := p.chunk.floor * scale
	m := p.newMender(Codec{
		Blended: func(_ int, numbers scene.RGBA) scene.RGBA { return numbers },
		Decode:  ColorOf,
		Want:    func(at *seam.Read) scene.RGB { return blendLight(from.Pix, at) },
	}, scale)
	var err error
	switch p.profile.Encoding {
	case "bc6h":
		c := compressor{Format: ktx2.BC6H, floor: floor, weights: []Raster[float32]{importance(levels[0], p.points)}}
		for _, level := range levels[1:] {
			c.weights = append(c.weights, importance(level, nil))
		}
		_, err = p.addBlocks(ctx, key, Each(levels, ImageOf), c, m)
	case "astc":
		f, _ := ASTC(&p.profile.Export)
		f.HDR = true
		_, err = p.addBlocks(ctx, key, Each(levels, ImageOf), compressor{Format: f}, m)
	default:
		code := newRGBM(p.profile, levels[0])
		m.Decode = decodeRGBM
		m.Blended = func(_ int, numbers scene.RGBA) scene.RGBA { return code.blended(ToBytes(numbers)) }
		_, err = p.addBytes(ctx, key, code.encodeAll(levels, floor), 4, true, m)
	}
	return m.texels, err
}

// addMap adds a map of numbers from 0 to 1.
func (p *Page) addMap(ctx context.Context, kind scene.MapKind, from Image) error {
	hasAxes := kind == scene.DirectionMap || kind == scene.SkyMap || slices.Contains(scene.SHMaps[:], kind)
	if p.profile.MirrorX && hasAxes {
		from = convert(from, func(c scene.RGBA) scene.RGBA { c.R = 1 - c.R; return c })
	}
	levels := wanted(p, MapMips(from, p.Coverage))
	decoded := from
	if p.profile.Encoding == "exr" {
		write := func(r Image) []byte { return exr.EncodeRGBA(r.Width, r.Height, r.Pix) }
		p.add(string(kind), loose("exr", levels, 8, write))
	} else {
		channels := 4
		if kind == scene.AOMap {
			channels = 1
		}
		coded := Each(levels, func(level Image) Bytes { return convert(level, ToBytes) })
		first, err := p.AddBytes(ctx, string(kind), coded, channels, nil)
		if err != nil {
			return err
		}
		decoded = convert(first, numbersOf)
	}
	p.mapErrors[string(kind)], _ = p.samples.measure(func(at *seam.Read) float32 {
		return mapError(Blend(from.Pix, at), Blend(decoded.Pix, at))
	})
	return nil
}
