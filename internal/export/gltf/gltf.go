// Package gltf is the export target for engines that load plain glTF.
package gltf

import "kiln/internal/export/encode"

// Target implements [encode.Target].
type Target struct{}

// Traits implements [encode.Target].
func (Target) Traits() encode.Traits { return encode.Traits{Switches: true} }

// Finish ties each node to its page by MX_lightmap, which holds RGBM in a PNG. dLDR is RGBM with an alpha of one.
func (Target) Finish(c *encode.Chunk) error {
	type object = encode.Object
	const extension, fixedRange = "MX_lightmap", 34.493242
	const linear, clamp = 9729, 33071
	pages := encode.Objects(c.Record, "pages")
	if c.Profile.Container != "png" || len(pages) == 0 {
		return nil
	}
	return c.EditMesh(func(document object, nodes []object) {
		add := func(key string, item any) int {
			list, _ := document[key].([]any)
			document[key] = append(list, item)
			return len(list)
		}
		add("extensionsUsed", extension)
		// A loader's own mips would mix charts.
		sampler := add("samplers", object{"magFilter": linear, "minFilter": linear, "wrapS": clamp, "wrapT": clamp})
		textures := make([]int, len(pages))
		for i, page := range pages {
			image := add("images", object{"uri": page["color"]})
			textures[i] = add("textures", object{"sampler": sampler, "source": image})
		}
		for i, r := range c.Renderers {
			if r.Page >= 0 {
				nodes[i]["extensions"] = object{extension: object{
					"lightMapTexture": object{"index": textures[r.Page], "texCoord": 1},
					"scale":           r.ScaleOffset[:2], "offset": r.ScaleOffset[2:],
					"intensity": c.Profile.Range / fixedRange,
				}}
			}
		}
	})
}
