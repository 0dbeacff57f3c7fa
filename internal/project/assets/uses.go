package assets

import (
	"kiln/bake/plan"
	"kiln/scene"
)

// Traced returns the textures of a material that tracing reads.
func Traced(m *scene.Material) (textures []*scene.Texture) {
	if m.BaseTexture != nil {
		textures = append(textures, m.BaseTexture)
	}
	if m.EmissionTexture != nil && m.Emission.Peak() > 0 {
		textures = append(textures, m.EmissionTexture)
	}
	for _, t := range []*scene.Texture{m.TranslucencyTexture, m.TranslucentTexture} {
		if t != nil && m.Translucency > 0 {
			textures = append(textures, t)
		}
	}
	return textures
}

// Images returns the images of the chosen textures of some objects' materials, each once.
func Images(chosen func(*scene.Material) []*scene.Texture, objects ...[]*scene.Material) (images []scene.Hash) {
	seen := map[scene.Hash]bool{}
	for _, materials := range objects {
		for _, m := range materials {
			for _, t := range chosen(m) {
				if !seen[t.Image] {
					seen[t.Image] = true
					images = append(images, t.Image)
				}
			}
		}
	}
	return images
}

// OfJob returns the meshes and the images that tracing a job reads.
func OfJob(job *plan.Job) (meshes, images []scene.Hash) {
	seen := map[scene.Hash]bool{}
	var materials [][]*scene.Material
	for _, m := range job.Members {
		if !seen[m.Mesh] {
			meshes = append(meshes, m.Mesh)
		}
		if !seen[m.MaterialKey] {
			materials = append(materials, m.Materials)
		}
		seen[m.Mesh], seen[m.MaterialKey] = true, true
	}
	return meshes, Images(Traced, materials...)
}

// MaterialsOf returns the materials of each object.
func MaterialsOf(objects []*plan.Object) (materials [][]*scene.Material) {
	for _, o := range objects {
		materials = append(materials, o.Materials)
	}
	return materials
}
