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
	lights map[string]shown
	// errors has those of the other textures.
	errors map[string]*histogram
}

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
	floats := e.Encoding == "exr" && page.NeedsFloats()
	color, light, err := e.light(ctx, page.Picture, page.Coverage, e.floor, floats)
	if err != nil {
		return nil, err
	}
	out := &encodedPage{textures: []named{{texture: color, key: "color"}}, lights: map[string]shown{"color": light}, errors: map[string]*histogram{}}
	if floats {
		out.keys = object{"floats": true}
	}
	for _, m := range page.Maps {
		baked, errors := raster[scene.RGBA]{page.Width, page.Height, m.Pix}, new(histogram)
		t := named{key: string(m.Kind), group: m.Kind == scene.GroupMap}
		if t.group {
			// A group may be shown alone, when it is far dimmer than the whole.
			part, floor := pictureOf(convert(baked, func(c scene.RGBA) scene.RGB { return c.RGB })), e.floor/16
			if t.texture, light, err = e.light(ctx, *part, page.Coverage, floor, floats); err != nil {
				return nil, err
			}
			errors.addPage(page, func(i int) float32 { return lightError(part.Pix[i], light.light.pix[i], floor) })
			t.key, out.errors["group "+m.Group] = m.Group, errors
		} else {
			if e.Target == "unity" && (m.Kind == scene.DirectionMap || m.Kind == scene.SkyMap) {
				baked = convert(baked, func(c scene.RGBA) scene.RGBA { c.R = 1 - c.R; return c }) // its importers negate X
			}
			var decoded raster[scene.RGBA]
			if t.texture, decoded, err = e.data(ctx, baked, page.Coverage, m.Kind == scene.AOMap); err != nil {
				return nil, err
			}
			errors.addPage(page, func(i int) float32 { return mapError(baked.pix[i], decoded.pix[i]) })
			out.errors[t.key] = errors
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
	if entry["levels"] = page.textures[0].levels; len(levels) > 1 {
		entry["mips"] = levels[1:]
	}
}
