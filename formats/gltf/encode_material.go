package gltf

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"strings"

	"kiln/formats/texture"
	"kiln/scene"
)

// materialKey holds whether the mesh has a lightmap, since that moves its second UV set.
type materialKey struct {
	material    *scene.Material
	lightmapped bool
}

func (w *writer) material(m *scene.Material, lightmapped bool) (int, error) {
	return cached(w.materials, materialKey{m, lightmapped}, func() (int, error) {
		out := w.factors(m)
		for _, slot := range textureSlots(&out, m) {
			if t := *slot.texture; t != nil {
				var err error
				if *slot.ref, err = w.textureRef(t, lightmapped); err != nil {
					return 0, err
				}
			}
		}
		if out.Normal != nil {
			out.Normal.Scale = new(float64(m.NormalScale))
		}
		if out.Occlusion != nil {
			out.Occlusion.Strength = new(float64(m.OcclusionStrength))
		}
		text, err := json.Marshal(&out)
		if err != nil {
			return 0, err
		}
		return intern(w.equalMaterials, string(text), &w.doc.Materials, out), nil
	})
}

func (w *writer) factors(m *scene.Material) material {
	out := material{Name: m.Name, DoubleSided: m.DoubleSided, AlphaMode: keyOf(alphaModes, m.AlphaMode)}
	unit := func(v float32) float64 { return min(max(float64(v), 0), 1) }
	c := m.BaseColor
	out.PBR.BaseColor = &[4]float64{unit(c.R), unit(c.G), unit(c.B), unit(c.A)}
	out.PBR.Metallic, out.PBR.Roughness = new(unit(m.Metallic)), new(unit(m.Roughness))
	if m.AlphaMode == scene.AlphaMask {
		out.AlphaCutoff = new(float64(m.AlphaCutoff))
	}
	var strength float64
	out.Emission, strength = withinOne(m.Emission)
	if strength > 1 {
		out.Extensions.Emission.Strength = &strength
		w.use("KHR_materials_emissive_strength")
	}
	if m.Transmission > 0 {
		out.Extensions.Transmission.Factor = min(float64(m.Transmission)/dielectric(m), 1)
		w.use("KHR_materials_transmission")
	}
	if t := m.TranslucentColor; m.Translucency > 0 {
		out.Extensions.Translucent.Factor = min(float64(m.Translucency)/dielectric(m), 1)
		out.Extensions.Translucent.Color = &[3]float64{unit(t.R), unit(t.G), unit(t.B)}
		w.use("KHR_materials_diffuse_transmission")
	}
	if a := m.Absorption; a.Peak() > 0 && m.Thickness > 0 {
		left := func(v float32) float64 { return math.Exp(-float64(v / a.Peak())) }
		volume := &out.Extensions.Volume
		volume.Thickness, volume.Distance = float64(m.Thickness), 1/float64(a.Peak())
		volume.Color = &[3]float64{left(a.R), left(a.G), left(a.B)}
		w.use("KHR_materials_volume")
	}
	if m.Unlit {
		out.Extensions.Unlit = &struct{}{}
		w.use("KHR_materials_unlit")
	}
	return out
}

// withinOne splits a colour into one that glTF allows and the gain that restores it.
func withinOne(c scene.RGB) (color [3]float64, gain float64) {
	gain = max(float64(c.Peak()), 1)
	return [3]float64{float64(c.R) / gain, float64(c.G) / gain, float64(c.B) / gain}, gain
}

func (w *writer) textureRef(t *scene.Texture, lightmapped bool) (*textureRef, error) {
	image, err := cached(w.images, t.Image, func() (int, error) { return w.image(t.Image) })
	if err != nil {
		return nil, err
	}
	s := sampler{WrapS: keyOf(wrapModes, t.WrapU), WrapT: keyOf(wrapModes, t.WrapV)}
	if t.Nearest {
		s.MagFilter = filterNearest
	}
	samplerIndex := intern(w.samplers, s, &w.doc.Samplers, s)
	def := textureDef{imageRef: imageRef{&image}, Sampler: &samplerIndex}
	index := intern(w.textures, [2]int{image, samplerIndex}, &w.doc.Textures, def)
	ref := &textureRef{Index: index, TexCoord: texCoord(t, lightmapped)}
	if t.Scale != (scene.Vec2{X: 1, Y: 1}) || t.Rotation != 0 || t.Offset != (scene.Vec2{}) {
		transform := &ref.Extensions.Transform
		transform.Scale, transform.Rotation = &[2]float32{t.Scale.X, t.Scale.Y}, t.Rotation
		transform.Offset = [2]float32{t.Offset.X, t.Offset.Y}
		w.use("KHR_texture_transform")
	}
	return ref, nil
}

// intern adds an item to a list unless its key is known, and returns its index.
func intern[K comparable, T any](known map[K]int, key K, list *[]T, item T) int {
	if _, ok := known[key]; !ok {
		known[key] = add(list, item)
	}
	return known[key]
}

func (w *writer) image(hash scene.Hash) (int, error) {
	if w.imageURI != nil {
		segments := strings.Split(w.imageURI(hash), "/")
		for i, s := range segments {
			segments[i] = strings.ReplaceAll(url.QueryEscape(s), "+", "%20")
		}
		return add(&w.doc.Images, image{URI: strings.Join(segments, "/")}), nil
	}
	data, ok := w.source.Images[hash]
	if !ok {
		return 0, fmt.Errorf("image %s is not in the scene", hash)
	}
	data, extension, err := texture.Portable(data)
	if err != nil {
		return 0, fmt.Errorf("image %s: %w", hash, err)
	}
	mimeType, start := "image/png", len(w.blob)
	if extension == ".jpg" {
		mimeType = "image/jpeg"
	}
	w.blob = append(w.blob, data...)
	return add(&w.doc.Images, image{MimeType: mimeType, BufferView: w.view(start, 0)}), nil
}
