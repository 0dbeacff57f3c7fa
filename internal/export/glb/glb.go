// Package glb is the export target for engines that know nothing of Kiln: GLB files whose TEXCOORD_1 addresses a page
// directly, and whose materials name that page by MOZ_lightmap.
package glb

import (
	"fmt"
	"maps"

	"kiln/internal/export/encode"
	"kiln/scene"
)

const (
	extension = "MOZ_lightmap"
	meshName  = "mesh.glb"
	worldName = "world.glb"
)

type object = encode.Object

// Target implements [encode.Target].
type Target struct{}

// Traits implements [encode.Target].
func (Target) Traits() encode.Traits {
	return encode.Traits{
		MeshOnly: true, Assemble: assemble, WorldFiles: []string{worldName},
		NewLayout: func(*encode.Profile) encode.Layout { return layout{} },
	}
}

// Finish gives each instance a mesh of its own, which shares all but its TEXCOORD_1 and its materials.
func (Target) Finish(c *encode.Chunk) error {
	folded, err := c.FoldVertexLight(false)
	if err != nil {
		return err
	}
	d, err := encode.ParseDocument(c.Files[meshName])
	if err != nil {
		return err
	}
	pages := encode.Objects(c.Record, "pages")
	addPage := func(page *scene.Page) int {
		if page != nil {
			name, code := fmt.Sprintf("color-%d.png", len(pages)), rgbdFor(page)
			c.Files[name] = encode.PNG(code.encodePage(page), 4)
			c.Memory.Pages += int64(4 * len(page.Pix))
			pages = append(pages, object{
				"color": name, "intensity": code.intensity, "levels": 1, "width": page.Width, "height": page.Height,
			})
			c.Record["pages"] = pages
		}
		return len(pages) - 1
	}
	balls, tiles := lightFromProbes(c.Chunk)
	scales, texels := folded.Page()
	probePage, vertexPage := addPage(balls), addPage(scales)
	w := newRewriter(d, pages)
	nodes := d.List("nodes")
	for i, r := range c.Renderers {
		mesh, at := encode.IndexOf(nodes[i]["mesh"]), r.ScaleOffset
		switch {
		case r.LOD > 0 || mesh < 0:
			delete(nodes[i], "mesh")
		case r.Page >= 0:
			nodes[i]["mesh"] = w.addMesh(mesh, r.Page, "TEXCOORD_1", func(uv scene.Vec3) scene.Vec2 {
				return scene.Vec2{X: float32(uv.X*at[0]) + at[2], Y: float32(uv.Y*at[1]) + at[3]}
			})
		case tiles[i] != nil:
			nodes[i]["mesh"] = w.addMesh(mesh, probePage, "NORMAL", tiles[i])
		case r.VertexLight != nil:
			nodes[i]["mesh"] = w.addMesh(mesh, vertexPage, "POSITION", func(scene.Vec3) scene.Vec2 { return texels[i] })
		default:
			nodes[i]["mesh"] = w.addMesh(mesh, -1, "", nil)
		}
	}
	c.Files[meshName], err = d.Encode()
	return err
}

// rewriter replaces a document's meshes and materials with copies that lead to the pages.
type rewriter struct {
	*encode.Document
	meshes, materials []object // as they were baked
	lightmaps         []object // the extension, for each page
	copies            map[string]int
}

func newRewriter(d *encode.Document, pages []object) *rewriter {
	const linear, clamp = 9729, 33071
	w := &rewriter{
		Document: d, copies: map[string]int{},
		meshes: d.List("meshes"), materials: d.List("materials"),
	}
	delete(d.Root, "meshes")
	delete(d.Root, "materials")
	if len(pages) == 0 {
		return w
	}
	d.Use(extension)
	// A loader's own mips would mix charts.
	sampler := d.Add("samplers", object{"magFilter": linear, "minFilter": linear, "wrapS": clamp, "wrapT": clamp})
	w.lightmaps = encode.Each(pages, func(page object) object {
		image := d.Add("images", object{"uri": page["color"]})
		texture := d.Add("textures", object{"sampler": sampler, "source": image})
		return object{"index": texture, "texCoord": 1, "intensity": page["intensity"]}
	})
	return w
}

// addMesh copies a mesh for a page, or for none. Its new TEXCOORD_1 is a function of one of its attributes.
func (w *rewriter) addMesh(index, page int, from string, onPage func(scene.Vec3) scene.Vec2) int {
	var primitives []any
	made := map[int]int{} // primitives share their vertices
	for _, primitive := range encode.Objects(w.meshes[index], "primitives") {
		primitive = maps.Clone(primitive)
		attributes, _ := primitive["attributes"].(object)
		attributes = maps.Clone(attributes)
		// A mesh that was baked with no lightmap may have textures on TEXCOORD_1.
		displaces := page >= 0 && from != "TEXCOORD_1" && attributes["TEXCOORD_1"] != nil
		if displaces {
			attributes["TEXCOORD_2"] = attributes["TEXCOORD_1"]
		}
		if source := encode.IndexOf(attributes[from]); source >= 0 {
			if _, known := made[source]; !known {
				made[source] = w.AddRows(encode.Each(w.Rows(source), func(row [4]float32) [4]float32 {
					uv := onPage(scene.Vec3{X: row[0], Y: row[1], Z: row[2]})
					return [4]float32{uv.X, uv.Y}
				}), 2)
			}
			attributes["TEXCOORD_1"] = made[source]
			if attributes["TEXCOORD_0"] == nil { // glTF allows no gap
				attributes["TEXCOORD_0"] = made[source]
			}
		}
		primitive["attributes"] = attributes
		primitive["material"] = w.addMaterial(encode.IndexOf(primitive["material"]), page, displaces)
		primitives = append(primitives, primitive)
	}
	return w.Add("meshes", object{"primitives": primitives})
}

func (w *rewriter) addMaterial(index, page int, displaced bool) int {
	key := fmt.Sprint(index, page, displaced)
	if known, ok := w.copies[key]; ok {
		return known
	}
	material := deepCopy(w.materials[index])
	eachTexture(material, func(reference object) {
		if displaced && encode.IndexOf(reference["texCoord"]) == 1 {
			reference["texCoord"] = 2
		}
	})
	if own, _ := material["extensions"].(object); page >= 0 && own["KHR_materials_unlit"] == nil {
		all := object{extension: w.lightmaps[page]}
		maps.Copy(all, own)
		material["extensions"] = all
	}
	w.copies[key] = w.Add("materials", material)
	return w.copies[key]
}
