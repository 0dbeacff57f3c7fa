package encode

import (
	"encoding/json"
	"maps"
)

// FoldEmission gives each node that its scenario dims materials of its own, which emit that much less. The mesh then
// suits no other scenario.
func (c *Chunk) FoldEmission() error {
	if c.Record["emission"] == nil {
		return nil
	}
	delete(c.Record, "emission")
	name, _ := c.Record["mesh"].(string)
	d, err := ParseDocument(c.Files[name])
	if err != nil {
		return err
	}
	nodes, meshes, materials := d.List("nodes"), d.List("meshes"), d.List("materials")
	for i := range c.Renderers {
		r := &c.Renderers[i]
		if r.Dimmed == 0 {
			continue
		}
		primitives := Each(Objects(meshes[IndexOf(nodes[i]["mesh"])], "primitives"), maps.Clone)
		for _, primitive := range primitives {
			material := maps.Clone(materials[IndexOf(primitive["material"])])
			if factor, glows := material["emissiveFactor"].([]any); glows {
				material["emissiveFactor"] = Each(factor, func(v any) float32 {
					full, _ := v.(json.Number).Float64() // Kiln wrote it
					return float32(full) * (1 - r.Dimmed)
				})
				primitive["material"] = d.Add("materials", material)
			}
		}
		nodes[i]["mesh"] = d.Add("meshes", Object{"primitives": primitives})
	}
	c.Files[name], err = d.Encode()
	return err
}
