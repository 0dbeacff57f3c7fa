// Package unreal is the export target for Unreal. It packs pages as Unreal lays out its lightmaps, with the choices
// that save memory on phones, and holds the shaders that read them. docs/guide/unreal.md has the layouts.
package unreal

import (
	"context"
	"embed"
	"fmt"
	"slices"

	"kiln/bake/seam"
	"kiln/formats/baked"
	"kiln/internal/export/encode"
	"kiln/scene"
)

//go:embed KilnLightmap.glsl KilnLightmap.ush
var shaders embed.FS

// Target implements [encode.Target].
type Target struct{}

// Traits implements [encode.Target].
func (Target) Traits() encode.Traits {
	return encode.Traits{
		ChunkFiles: `unreal-probes\.json|((hq|lq)(-sky)?|sky-occlusion|ao-mask|shadow|coverage)` + encode.TextureSuffix,
		RootFiles:  shaders,
		Restitches: true,
		NewLayout: func(p *encode.Profile) encode.Layout {
			o := newLayout(&p.Export, p.Bake)
			o.AODistance = float32(p.Config.Maps.AODistance)
			return o
		},
	}
}

// Finish adds the light probes, as the shaders take them, and puts vertex light in the mesh.
func (Target) Finish(c *encode.Chunk) error {
	if _, err := c.FoldVertexLight(false); err != nil {
		return err
	}
	probes, err := packProbes(c.Chunk, c.Profile.Bake.World().Groups, c.Profile.Layout.(layout))
	if probes != nil {
		const name = "unreal-probes.json"
		c.Record["unreal_probes"] = name
		c.Files[name] = baked.IndentedJSON(probes)
	}
	return err
}

func (layout) Name() string { return "unreal" }

func (o layout) Check(bake *baked.Folder) error {
	pages, err := pageHeaders(bake)
	if err == nil {
		err = o.check(pages...)
	}
	if err == nil && o.SkyGroup != "" && !slices.Contains(bake.World().Groups, o.SkyGroup) {
		return errNoGroup(o.SkyGroup)
	}
	return err
}

func pageHeaders(bake *baked.Folder) (all []*scene.Page, err error) {
	for _, entry := range bake.Entries() {
		pages, err := bake.PageHeaders(entry.ID)
		if err != nil {
			return nil, fmt.Errorf("%w; run kiln bake", err)
		}
		all = append(all, pages...)
	}
	return all, nil
}

func (o layout) Advice() (smaller, finer string) {
	finer = "These layouts filter logarithms, which bends sharp shadow edges: give lights an angle or a radius."
	if o.Compressed {
		finer = `Use encoding "png".`
	} else if o.LQ || !hasResidual(o.Bottom) {
		finer += ` Dim light is held best with lq = false and bottom = "ao" or "direction".`
	}
	return `Use encoding "astc", drop a set or the bottom half, or lower lightmap.texels_per_meter.`, finer
}

func (o layout) Packer(c *encode.Chunk) func(context.Context, *encode.Page) error {
	moved := o.stitch(c)
	return func(ctx context.Context, page *encode.Page) (err error) {
		p := o.pack(c.Chunk, page.Index, moved[page.Index])
		if !c.Profile.Mips {
			p.Size[2], p.Texels = 1, p.Texels[:1]
		}
		page.Entry["unreal"] = p
		decoded := map[string]encode.Bytes{}
		for _, t := range p.Textures {
			if decoded[t.Name], err = page.AddBytes(ctx, t.Name, t.Mips, t.Channels, p.codec(t)); err != nil {
				return err
			}
		}
		page.AddForTools(coverageMap, p.coverage)
		for _, set := range o.sets() {
			if o.Debug == none {
				page.Measure(set, p.Blended(set, decoded)...)
			}
		}
		return nil
	}
}

// codec returns nil for a texture that does not hold the bake's light.
func (p *packedPage) codec(t packedTexture) *encode.Codec {
	if t.Exact == nil || p.Debug != "" {
		return nil
	}
	decode := codingOf(t.Name).Decode
	return &encode.Codec{
		Decode: decode,
		Want:   func(at *seam.Read) scene.RGB { return decode(encode.Blend(t.Exact, at)) },
		Blended: func(i int, numbers scene.RGBA) scene.RGBA {
			return p.BlendedTexel(t.Name, t.Mips[0], i, encode.ToBytes(numbers))
		},
	}
}
