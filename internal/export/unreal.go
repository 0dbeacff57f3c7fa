package export

import (
	"context"
	"encoding/json"
	"image"
	"os"
	"path/filepath"

	"kiln/bake/seam"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/export/unreal"
	"kiln/scene"
)

// unrealOptions returns the layout, which is the same for every chunk and prefab so that one material reads them all.
func (j *job) unrealOptions(string) unreal.Options {
	o := layoutOf(j.Profile.Unreal, shadowChannels(j.source))
	o.AODistance, o.Compressed = float32(j.Config.Maps.AODistance), isASTC(&j.Profile)
	return o
}

func layoutOf(u config.Unreal, shadowChannels int) unreal.Options {
	return unreal.Options{
		HQ: u.HQ, LQ: u.LQ, Bottom: u.Bottom, Alpha: u.Alpha, SkyOcclusion: u.SkyOcclusion, AOMask: u.AOMask, Shadow: u.Shadow,
		SkyGroup: u.SkyGroup, Debug: u.Debug, ShadowChannels: shadowChannels,
	}
}

func shadowChannels(source *baked.Folder) int {
	channels := unreal.ShadowChannels(source.Stage().Lights)
	for _, prefab := range source.Prefabs() {
		channels = max(channels, unreal.ShadowChannels(prefab.Lights))
	}
	return channels
}

func (j *job) checkUnreal() error {
	if j.Profile.Target != "unreal" {
		return nil
	}
	layout := j.unrealOptions("")
	if err := layout.Check(); err != nil {
		return &ProfileError{err}
	}
	pages, err := bakedPages(j.Baked, j.source)
	for _, page := range pages {
		if err := layout.CheckMaps(page.has); err != nil {
			return &ProfileError{err}
		}
	}
	return err
}

// bakedPage is a page's entry in a baked chunk.json.
type bakedPage struct {
	Width, Height      int
	Direction, AO, Sky string
	Groups             map[string]string
}

func (p bakedPage) has(kind scene.MapKind, group string) bool {
	return map[scene.MapKind]string{scene.DirectionMap: p.Direction, scene.AOMap: p.AO, scene.SkyMap: p.Sky, scene.GroupMap: p.Groups[group]}[kind] != ""
}

// bakedPages describes every page of a bake, and reads no texel.
func bakedPages(dir string, source *baked.Folder) (pages []bakedPage, err error) {
	for _, entry := range source.Entries() {
		var record struct{ Pages []bakedPage }
		data, err := os.ReadFile(filepath.Join(dir, chunksDir, entry.ID, recordName))
		if err == nil {
			err = json.Unmarshal(data, &record)
		}
		if err != nil {
			return nil, damaged(entry.ID, err)
		}
		pages = append(pages, record.Pages...)
	}
	return pages, nil
}

// stitchForUnreal closes a chunk's seams in the forms that a GPU blends, and returns the changes to each page.
func (e *encoder) stitchForUnreal(pages []*scene.Page, neighbours []*seam.Sheet) []unreal.Stitches {
	stitches := make([]unreal.Stitches, len(pages))
	for p := range stitches {
		stitches[p] = unreal.Stitches{}
	}
	if e.unreal.Debug != unreal.None {
		return stitches
	}
	for _, name := range e.unreal.Lights() {
		coding := unreal.CodingOf(name)
		restitch := func(part func(scene.RGBA) scene.RGB, whole func(scene.RGB) scene.RGBA, floor float32) []moves {
			return e.seams.Restitch(neighbours, &seam.Space{
				Of: func(page *scene.Page) []scene.RGB {
					return convert(raster[scene.RGBA]{pix: e.unreal.Exact(name, page)}, part).pix
				},
				Light: func(c scene.RGB) scene.RGB { return coding.Decode(whole(c)) },
				Part:  func(c scene.RGB) scene.RGB { return coding.Decode(whole(part(coding.Encode(c)))) },
				Floor: floor,
			})
		}
		var colors, alphas []moves
		if coding.HQ {
			// Its hue is stitched at one luminance, and its luminance as a grey.
			unit := coding.Encode(scene.Grey(1)).A
			colors = restitch(colorOf, func(c scene.RGB) scene.RGBA { return scene.RGBA{RGB: c, A: unit} }, 0)
			alphas = restitch(func(t scene.RGBA) scene.RGB { return scene.Grey(t.A) },
				func(c scene.RGB) scene.RGBA { return scene.RGBA{RGB: scene.Grey(1), A: c.R} }, 1)
		} else {
			colors, alphas = restitch(colorOf, opaque, 1), make([]moves, len(pages))
		}
		for p, page := range pages {
			exact, moved := e.unreal.Exact(name, page), map[int]scene.RGBA{}
			for i, c := range colors[p] {
				exact[i].RGB = c
				moved[i] = exact[i]
			}
			for i, c := range alphas[p] {
				exact[i].A = c.R
				moved[i] = exact[i]
			}
			stitches[p][name] = moved
		}
	}
	return stitches
}

// moves are the texels of a page that a stitch has changed, by index.
type moves = map[int]scene.RGB

func (e *encoder) unrealPage(ctx context.Context, from *scene.Chunk, index int) (*encodedPage, error) {
	packed, err := unreal.Pack(from, index, e.unreal, e.stitches[index])
	if err != nil {
		return nil, &ProfileError{err}
	}
	if !e.Mips {
		packed.Size[2], packed.Texels = 1, packed.Texels[:1]
	}
	out := &encodedPage{keys: object{"unreal": packed}, lights: map[string]lightForm{}}
	decoded := map[string]*image.NRGBA{}
	page, points := from.Pages[index], e.seams.Points(index)
	steps := map[string]*histogram{}
	for _, t := range packed.Textures {
		var levels []byteRaster
		for _, mip := range wanted(e, t.Mips) {
			levels = append(levels, bytesOf(mip))
		}
		if t.Aside {
			out.textures = append(out.textures, named{texture: loose("png", levels, 1, writeGreyPNG), key: t.Name, aside: true})
			continue
		}
		var m *mender
		if t.Exact != nil && packed.Debug == "" {
			coding := unreal.CodingOf(t.Name)
			m = &mender{
				points: points, floor: e.seams.Floor(), coverage: page.Coverage, decode: coding.Decode,
				want: func(at *read) scene.RGB { return coding.Decode(blend(t.Exact, at)) },
				blended: func(i int, numbers scene.RGBA) scene.RGBA {
					return packed.BlendedTexel(t.Name, t.Mips[0], i, toBytes(numbers))
				},
			}
			steps[t.Name] = m.byteSteps(levels[0].pix)
		}
		encoded, first, err := e.eightBit(ctx, levels, t.Channels, false, m)
		if err != nil {
			return nil, err
		}
		out.textures, decoded[t.Name] = append(out.textures, named{texture: encoded, key: t.Name}), imageOf(first)
	}
	samples := samplesOf(from, index)
	for _, set := range []string{unreal.HQ, unreal.LQ} {
		if decoded[set] != nil && packed.Debug == "" {
			light := shown{packed.Blended(set, decoded), unreal.Decoder(set)}
			out.lights[set] = lightForm{light, samples.measure(light.errors(page.Pix, e.floor)), steps[set]}
		}
	}
	return out, nil
}

func (j *job) fitToUnreal(d *draft) error {
	probes, err := unreal.PackProbes(d.Chunk, j.source.Stage().Groups, j.unrealOptions(d.ID))
	if err != nil {
		return &ProfileError{err}
	}
	if probes != nil {
		d.record["unreal_probes"], d.files["unreal-probes.json"] = "unreal-probes.json", readable(probes)
	}
	return nil
}
