package build

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"kiln/scene"
)

// lighting returns the textures of a material that tracing reads.
func lighting(m *scene.Material) (textures []*scene.Texture) {
	if m.BaseTexture != nil {
		textures = append(textures, m.BaseTexture)
	}
	if m.EmissionTexture != nil && m.Emission.Peak() > 0 {
		textures = append(textures, m.EmissionTexture)
	}
	return textures
}

// imagesOf returns the images of the chosen textures of some objects' materials, each once.
func imagesOf(chosen func(*scene.Material) []*scene.Texture, objects ...[]*scene.Material) (images []scene.Hash) {
	seen := map[scene.Hash]bool{}
	for _, materials := range objects {
		for _, m := range materials {
			for _, t := range chosen(m) {
				if !seen[t.Image] {
					seen[t.Image], images = true, append(images, t.Image)
				}
			}
		}
	}
	return images
}

// decoded chooses the textures that Kiln decodes: those that tracing reads, and those that it converts for engines.
func (w *Workspace) decoded(m *scene.Material) []*scene.Texture {
	lit := lighting(m)
	return slices.DeleteFunc(m.Textures(), func(t *scene.Texture) bool {
		return !slices.Contains(lit, t) && w.assets.Cost(t.Image).Converting == 0
	})
}

// reserveToPrepare takes the memory for a scene that has been read: what it holds, some working room, and
// as many of its decoded images as fit. It returns the size of those.
func (w *Workspace) reserveToPrepare(memory *reservation, s *scene.Scene, working int64) (bitmaps int64, err error) {
	var images []scene.Hash // of the object that needs most at once
	var most int64
	meshes, materials := map[*scene.Mesh]bool{}, make([][]*scene.Material, len(s.Objects))
	for i, o := range s.Objects {
		if !meshes[o.Mesh] {
			meshes[o.Mesh] = true
			working += o.Mesh.Bytes()
		}
		materials[i] = o.Materials
		own := imagesOf(lighting, o.Materials)
		if need, _ := w.assets.Decoding(own); need > most {
			most, images = need, own
		}
	}
	all := imagesOf(w.decoded, materials...)
	for i := range all {
		if need, _ := w.assets.Decoding(all[i : i+1]); need > most {
			most, images = need, all[i:i+1]
		}
	}
	s.Images = nil // the assets have them now
	memory.restart()
	if most > working && working+most > w.budget.reading {
		what := w.describeImage(w.largestImage(images), s.ImageNames)
		if len(images) > 1 {
			what += fmt.Sprintf(", with the %d more of its object,", len(images)-1)
		}
		return 0, w.budget.refuse("decoding "+what, working+most, "scale it down")
	}
	wanted, scratch := w.assets.Decoding(all)
	textures := max(min(wanted, w.budget.reading-working), most)
	return max(textures-scratch, 0), memory.take(working + textures)
}

func (w *Workspace) largestImage(images []scene.Hash) scene.Hash {
	return slices.MaxFunc(images, func(a, b scene.Hash) int {
		return cmp.Compare(w.assets.Cost(a).Bitmap, w.assets.Cost(b).Bitmap)
	})
}

func (w *Workspace) describeImage(image scene.Hash, names map[scene.Hash]string) string {
	cost := w.assets.Cost(image)
	return fmt.Sprintf("%s of %d × %d", names[image], cost.Width, cost.Height)
}

// locateImage names an image, and the first scene file that has it.
func (w *Workspace) locateImage(image scene.Hash) string {
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		if names := w.files[name].imageNames; names[image] != "" {
			return w.describeImage(image, names) + " in " + name
		}
	}
	return ""
}

func (w *Workspace) warnOfDamage(file *sceneFile) error {
	materials := make([][]*scene.Material, len(file.objects))
	for i, o := range file.objects {
		materials[i] = o.Materials
	}
	for _, image := range imagesOf(w.decoded, materials...) {
		damage, err := w.damageOf(image)
		if err != nil {
			return err
		}
		if damage != "" {
			const format = "%s cannot be used, so the material's plain colour stands in: %v"
			file.warnings = append(file.warnings, scene.Warnf(format, file.imageNames[image], errors.New(damage)))
		}
	}
	return nil
}

// damageOf says what is wrong with an image, or nothing. Only decoding can tell, and a warm cache spares
// a bake that, so the cache keeps the answer too.
func (w *Workspace) damageOf(image scene.Hash) (string, error) {
	const quickToDecode = 256 << 10 // bytes; a file in the cache would cost more
	key, kept := hashOfText("damage", image), w.assets.Cost(image).Bitmap > quickToDecode
	if kept {
		if answer := w.cache.Get(key); len(answer) > 0 {
			return string(answer[1:]), nil
		}
	}
	if decoded, _ := w.assets.Damage(image); !decoded {
		if _, err := w.assets.Texture(image); err != nil {
			return "", err
		}
	}
	var text string
	if _, damage := w.assets.Damage(image); damage != nil {
		text = damage.Error()
	}
	if kept {
		store{w.assets, w.cache}.Remember(key, []byte(":"+text)) // an entry cannot be empty
	}
	return text, nil
}
