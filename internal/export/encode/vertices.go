package encode

import (
	"maps"
	"math"
	"slices"

	"kiln/formats/baked"
	"kiln/scene"
)

// Scales has what multiplies the vertex colours of each renderer whose light was folded into them.
type Scales map[int]scene.RGB

// FoldVertexLight moves the chunk's vertex light into COLOR_0, for an engine that reads no file of it. Colours end at
// 1, so each renderer's light is divided by its brightest. It gets a mesh and materials of its own.
func (c *Chunk) FoldVertexLight(srgb bool) (Scales, error) {
	if !slices.ContainsFunc(c.Renderers, func(r scene.Renderer) bool { return r.VertexLight != nil }) {
		return nil, nil
	}
	name, _ := c.Record["mesh"].(string)
	d, err := ParseDocument(c.Files[name])
	if err != nil {
		return nil, err
	}
	nodes, meshes, materials := d.List("nodes"), d.List("meshes"), d.List("materials")
	scales, copies := Scales{}, map[int]int{}
	for i := range c.Renderers {
		r := &c.Renderers[i]
		if r.VertexLight == nil {
			continue
		}
		primitives := Each(Objects(meshes[IndexOf(nodes[i]["mesh"])], "primitives"), maps.Clone)
		attributes := maps.Clone(primitives[0]["attributes"].(Object)) // primitives share their vertices
		attributes["COLOR_0"], scales[i] = d.addLitColors(attributes, r, srgb)
		for _, primitive := range primitives {
			material := IndexOf(primitive["material"])
			if _, known := copies[material]; !known {
				copies[material] = d.Add("materials", materials[material])
			}
			primitive["attributes"], primitive["material"] = attributes, copies[material]
		}
		nodes[i]["mesh"] = d.Add("meshes", Object{"primitives": primitives})
	}
	for _, entry := range Objects(c.Record, "unmapped") {
		if scale, folded := scales[IndexOf(entry["node"])]; folded {
			delete(entry, "vertex_light")
			entry["vertex_scale"] = [3]float32{scale.R, scale.G, scale.B}
		}
	}
	delete(c.Record, "vertex_light")
	delete(c.Files, baked.VertexLightName)
	c.Files[name], err = d.Encode()
	return scales, err
}

// addLitColors adds a mesh's own colours times a renderer's light, over the scale that it returns.
func (d *Document) addLitColors(attributes Object, r *scene.Renderer, srgb bool) (accessor int, scale scene.RGB) {
	rows, width := slices.Repeat([][4]float32{{1, 1, 1}}, len(d.Rows(IndexOf(attributes["POSITION"])))), 3
	if own := IndexOf(attributes["COLOR_0"]); own >= 0 {
		rows, width = d.Rows(own), 4
	}
	light := make([]scene.RGB, len(rows))
	for i, l := range r.VertexLight {
		if r.Mesh.SourceVertices != nil {
			i = int(r.Mesh.SourceVertices[i])
		}
		light[i%len(rows)] = l
		scale = scene.RGB{R: max(scale.R, l.R), G: max(scale.G, l.G), B: max(scale.B, l.B)}
	}
	for i, l := range light {
		for k, pair := range [3][2]float32{{l.R, scale.R}, {l.G, scale.G}, {l.B, scale.B}} {
			if pair[1] > 0 { // or else the colour stays, for real-time lights
				rows[i][k] *= pair[0] / pair[1]
			}
			if srgb {
				rows[i][k] = min(float32(SRGB(rows[i][k])), 1)
			}
		}
	}
	return d.AddRows(rows, width), scale
}

// Page returns a lightmap with a texel for each scale, and the centre of each renderer's. It is nil if there are none.
func (s Scales) Page() (*scene.Page, map[int]scene.Vec2) {
	if len(s) == 0 {
		return nil, nil
	}
	side := int(math.Ceil(math.Sqrt(float64(len(s)))))
	page, centres := scene.NewPage(side, side), map[int]scene.Vec2{}
	for at, i := range slices.Sorted(maps.Keys(s)) {
		page.Pix[at], page.Coverage[at] = s[i], scene.Mapped
		centres[i] = scene.Vec2{X: float32(at%side) + 0.5, Y: float32(at/side) + 0.5}.Scale(1 / float32(side))
	}
	return page, centres
}
