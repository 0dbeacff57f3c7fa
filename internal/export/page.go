package export

import (
	"context"
	"fmt"
	"maps"

	"kiln/scene"
)

// encodedPage is a page's textures, and how they decode.
type encodedPage struct {
	keys     object // for the page's entry in chunk.json, beside the textures' names
	textures []named
	// lights has each form of the page's whole light that an engine may draw.
	lights map[string]lightForm
	// errors has those of the other textures.
	errors map[string]*histogram
}

// lightForm is one form of a page's light, with its errors.
type lightForm struct {
	shown
	errors *histogram
	steps  *histogram // for Light.Step
}

// groupShare scales the floors of errors for a light group, which may be shown alone when it is far dimmer than
// the whole.
const groupShare = 1.0 / 16

// named is a texture with its key in a page's entry.
type named struct {
	*texture
	key   string
	group bool // the key is a light group's name
	aside bool // it is for tools, and takes no GPU memory
}

func (e *encoder) page(ctx context.Context, from *scene.Chunk, index int) (*encodedPage, error) {
	if e.Target == "unreal" {
		return e.unrealPage(ctx, from, index)
	}
	page := from.Pages[index]
	var samples samples // EXR loses nothing, and needs none
	layer := lightLayer{Picture: page.Picture, coverage: page.Coverage, share: 1}
	if e.Encoding == "exr" {
		layer.floats = page.NeedsFloats()
	} else {
		layer.points, samples = e.seams.Points(index), samplesOf(from, index)
	}
	encode := func(l lightLayer) (*texture, lightForm, error) {
		t, blended, err := e.light(ctx, &l)
		if err != nil {
			return nil, lightForm{}, err
		}
		light := shown{[][]scene.RGBA{blended}, decoderOf(e.Export, "color")}
		return t, lightForm{shown: light, errors: samples.measure(light.errors(l.Pix, e.floor*l.share))}, nil
	}
	color, light, err := encode(layer)
	if err != nil {
		return nil, err
	}
	out := &encodedPage{
		keys: object{"peak": peakOf(page)}, textures: []named{{texture: color, key: "color"}},
		lights: map[string]lightForm{"color": light}, errors: map[string]*histogram{},
	}
	if layer.floats {
		out.keys["floats"] = true
	}
	for _, m := range page.Maps {
		baked := raster[scene.RGBA]{page.Width, page.Height, m.Pix}
		t := named{key: string(m.Kind), group: m.Kind == scene.GroupMap}
		if t.group {
			layer.Pix, layer.share = convert(baked, colorOf).pix, groupShare
			if t.texture, light, err = encode(layer); err != nil {
				return nil, err
			}
			t.key, out.errors["group "+m.Group] = m.Group, light.errors
		} else {
			if e.Target == "unity" && (m.Kind == scene.DirectionMap || m.Kind == scene.SkyMap) {
				baked = convert(baked, func(c scene.RGBA) scene.RGBA { c.R = 1 - c.R; return c }) // its importers negate X
			}
			var decoded raster[scene.RGBA]
			if t.texture, decoded, err = e.data(ctx, baked, page.Coverage, m.Kind == scene.AOMap); err != nil {
				return nil, err
			}
			out.errors[t.key] = samples.measure(func(at *read) float32 {
				return mapError(blend(baked.pix, at), blend(decoded.pix, at))
			})
		}
		out.textures = append(out.textures, t)
	}
	return out, nil
}

// replacePage swaps a page's baked files for its encoded ones.
func (d *draft) replacePage(entry object, index int, page *encodedPage) {
	groups, _ := entry["groups"].(object)
	for group := range groups {
		d.take(groups, group)
	}
	for _, key := range []string{"color", "coverage", "groups"} {
		d.take(entry, key)
	}
	for _, m := range d.Pages[index].Maps {
		d.take(entry, string(m.Kind))
	}
	maps.Copy(entry, page.keys)
	levels := []object{entry}
	for _, t := range page.textures {
		stem := fmt.Sprintf("%s-%d", t.key, index)
		if t.group {
			stem = "group-" + stem
		}
		for level, name := range t.names(stem) {
			if level == len(levels) {
				levels = append(levels, object{"width": max(d.Pages[index].Width>>level, 1), "height": max(d.Pages[index].Height>>level, 1)})
			}
			into := levels[level]
			if t.group {
				if into["groups"] == nil {
					into["groups"] = object{}
				}
				into = into["groups"].(object)
			}
			into[t.key], d.files[name] = name, t.files[level]
		}
		if !t.aside {
			d.Memory.Pages += t.memory
		}
	}
	entry["levels"] = page.textures[0].levels
	if len(levels) > 1 {
		entry["mips"] = levels[1:]
	}
}
