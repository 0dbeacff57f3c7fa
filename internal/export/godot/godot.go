// Package godot is the export target for Godot 4. It writes Godot's own resources, which need no import settings, and
// scenes that bind them with the scripts in engines/godot/runtime.
package godot

import (
	"fmt"

	scripts "kiln/engines/godot"
	"kiln/formats/baked"
	"kiln/internal/export/encode"
	"kiln/scene"
)

const (
	chunkName   = "chunk.tscn"
	probesName  = "probes.res"
	worldName   = "world.tscn"
	previewName = "preview.tscn"
)

// Target implements [encode.Target].
type Target struct{}

// Traits implements [encode.Target].
func (Target) Traits() encode.Traits {
	return encode.Traits{
		MeshOnly: true, ChunkFiles: `chunk\.tscn|probes\.res|(color|shadowmask)-\d+\.res`, RootFiles: scripts.Runtime(),
		Assemble: assemble, WorldFiles: []string{worldName, previewName}, NewLayout: newLayout,
	}
}

// Finish writes the chunk's scene. Each node of the mesh says in its extras how it is lit, since Godot's importer
// changes names.
func (Target) Finish(c *encode.Chunk) error {
	// The Compatibility renderer takes vertex colours for sRGB, whatever the material says.
	folded, err := c.FoldVertexLight(true)
	if err != nil {
		return err
	}
	page, texels := folded.Page()
	if page != nil {
		addEvenPage(c, page)
	}
	c.Record["scene"], c.Files[chunkName] = chunkName, chunkScene(c)
	return c.EditMesh(func(_ encode.Object, nodes []encode.Object) {
		for i, r := range c.Renderers {
			about := encode.Object{
				"id": r.ID, "page": r.Page, "scale_offset": r.ScaleOffset, "lod": r.LOD, "shadowless": r.Shadowless,
				"probes": r.Receive == scene.ReceiveProbes,
			}
			if at, lit := texels[i]; lit {
				about["page"], about["scale_offset"] = len(c.Pages), [4]float32{0, 0, at.X, at.Y}
				about["vertices"] = true
			}
			nodes[i]["extras"] = encode.Object{"kiln": about}
		}
	})
}

func chunkScene(c *encode.Chunk) []byte {
	var s sceneFile
	images := func(key string) (list typedArray) {
		list.of = "Image"
		for _, page := range encode.Objects(c.Record, "pages") {
			if name, ok := page[key].(string); ok {
				list.items = append(list.items, s.external("Image", name))
			}
		}
		return list
	}
	s.node("Chunk", "Node3D", "", properties{
		{"script", s.external("Script", "../../chunk.gd")}, {"directional", isDirectional(c.Chunk)},
		{"pages", images("color")}, {"shadowmasks", images("shadowmask")},
	})
	s.instance("Meshes", ".", fmt.Sprint(c.Record["mesh"]))
	if c.Probes != nil && len(c.Probes.Probes) > 0 {
		c.Files[probesName] = probeData(c.Chunk).encode()
		// On no layer, it lights what moves and yet is not one of the eight lightmaps that a view can hold.
		s.node("Probes", "LightmapGI", ".", properties{
			{"layers", 0}, {"light_data", s.external("LightmapGIData", probesName)},
		})
	}
	for _, r := range c.Reflections {
		s.node(r.Name, "ReflectionProbe", ".", properties{
			{"position", r.Box.Center()}, {"size", r.Box.Size()}, {"origin_offset", r.Position.Sub(r.Box.Center())},
			{"box_projection", true}, {"ambient_mode", 0},
		})
	}
	return s.encode()
}

// isDirectional reports whether a chunk's pages are to be spherical harmonics. Godot reads those on the axes of the
// lightmap, which a prefab's copies share however they are turned.
func isDirectional(c *scene.Chunk) bool {
	return !baked.IsPrefab(c.ID) && len(c.Pages) > 0 && mapOf(c.Pages[0], scene.RedSHMap) != nil
}
