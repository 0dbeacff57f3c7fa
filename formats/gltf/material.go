package gltf

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/limit"
	"kiln/formats/internal/surface"
	"kiln/scene"
)

var (
	alphaModes = map[string]scene.AlphaMode{"MASK": scene.AlphaMask, "BLEND": scene.AlphaBlend}
	wrapModes  = map[int]scene.Wrap{wrapClamp: scene.Clamp, wrapMirror: scene.Mirror}
)

type loadedMaterial struct {
	*scene.Material
	// firstUVSet is the set that becomes Mesh.UV0: the first other than 1 that a texture uses.
	firstUVSet int
}

func (l *loader) material(index *int) (*loadedMaterial, error) {
	return cached(l.materials, or(index, -1), func() (*loadedMaterial, error) {
		if or(index, -1) == -1 {
			return &loadedMaterial{Material: scene.DefaultMaterial()}, nil
		}
		source, err := element(l.doc.Materials, "material", *index)
		if err != nil {
			return nil, err
		}
		label := labelOf("material", *index, source.Name)
		source.simplify()
		m := &loadedMaterial{Material: source.factors()}
		if err := l.addTextures(m, source, label); err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
		if m.NormalMap != nil {
			m.NormalScale = surface.Clamp(or(source.Normal.Scale, 1), -limit.Coordinate, limit.Coordinate)
		}
		if m.Occlusion != nil {
			m.OcclusionStrength = surface.Saturate(or(source.Occlusion.Strength, 1))
		}
		m.Transmission = surface.Saturate(source.Extensions.Transmission.Factor * dielectric(m.Material))
		if m.Transmission > 0 && source.Extensions.Transmission.Texture != nil {
			l.out.Warn("%s: its transmission texture is not read, so all of it lets light through; "+
				"give the glass a material of its own", label)
		}
		source.addTranslucency(m.Material)
		return m, nil
	})
}

// addTranslucency reads diffuse transmission, and the volume of what transmits.
func (m *material) addTranslucency(out *scene.Material) {
	tint := func(c *[3]float64) scene.RGB {
		return surface.Reflectance(mgl64.Vec3(or(c, [3]float64{1, 1, 1})).Vec4(1)).RGB
	}
	through, volume := &m.Extensions.Translucent, &m.Extensions.Volume
	out.Translucency = surface.Saturate(through.Factor * dielectric(out))
	if out.Translucency > 0 {
		out.TranslucentColor = tint(through.Color)
	} else {
		out.TranslucencyTexture, out.TranslucentTexture = nil, nil
	}
	if volume.Thickness > 0 && volume.Distance > 0 {
		out.Thickness = surface.Clamp(volume.Thickness, 0, limit.Coordinate)
		out.Absorption = scene.Absorption(tint(volume.Color), max(volume.Distance, 1e-9))
	}
}

// simplify restates specular-glossiness and unlit materials in the terms of the core model.
func (m *material) simplify() {
	if glossy := m.Extensions.Glossy; glossy != nil {
		m.PBR.BaseColor, m.PBR.BaseTexture, m.PBR.MetallicRoughness = glossy.Diffuse, glossy.DiffuseTexture, nil
		m.PBR.Metallic, m.PBR.Roughness = new(0.0), new(1-or(glossy.Glossiness, 1))
	}
	if m.Extensions.Unlit != nil { // its emission is only a fallback for viewers without the extension
		m.Emission, m.EmissionTexture = [3]float64{}, nil
	}
}

func (m *material) factors() *scene.Material {
	out := &scene.Material{
		Name:        m.Name,
		BaseColor:   surface.Reflectance(or(m.PBR.BaseColor, [4]float64{1, 1, 1, 1})),
		Emission:    surface.Radiance(mgl64.Vec3(m.Emission).Mul(or(m.Extensions.Emission.Strength, 1))),
		AlphaMode:   alphaModes[m.AlphaMode],
		DoubleSided: m.DoubleSided,
		Metallic:    surface.Saturate(or(m.PBR.Metallic, 1)),
		Roughness:   surface.Saturate(or(m.PBR.Roughness, 1)),
		Unlit:       m.Extensions.Unlit != nil,
	}
	if out.AlphaMode == scene.AlphaMask {
		out.AlphaCutoff = surface.Clamp(or(m.AlphaCutoff, 0.5), 0, 2)
	}
	return out
}

// dielectric returns the share of a material that is not metal, and so can transmit. Where a
// texture says what is metal, the factor is only an upper bound, and is ignored.
func dielectric(m *scene.Material) float64 {
	if m.MetallicRoughness != nil {
		return 1
	}
	return 1 - float64(m.Metallic)
}

// textureSlot pairs a texture in the file with its place in a scene.Material.
type textureSlot struct {
	ref     **textureRef
	texture **scene.Texture
}

// textureSlots lists those that change a bake first.
func textureSlots(file *material, m *scene.Material) []textureSlot {
	return []textureSlot{
		{&file.PBR.BaseTexture, &m.BaseTexture}, {&file.EmissionTexture, &m.EmissionTexture},
		{&file.Extensions.Translucent.Texture, &m.TranslucencyTexture},
		{&file.Extensions.Translucent.ColorTexture, &m.TranslucentTexture},
		{&file.PBR.MetallicRoughness, &m.MetallicRoughness},
		{&file.Normal, &m.NormalMap}, {&file.Occlusion, &m.Occlusion},
	}
}

func (l *loader) addTextures(m *loadedMaterial, source *material, label string) (err error) {
	chosen := false
	for _, slot := range textureSlots(source, m.Material) {
		ref := *slot.ref
		if ref == nil {
			continue
		}
		set := or(ref.Extensions.Transform.TexCoord, ref.TexCoord)
		if set != 1 && !chosen {
			m.firstUVSet, chosen = set, true
		}
		if set != 1 && set != m.firstUVSet {
			l.out.Warn("%s: a texture on UV set %d is left out; move it to set %d or 1", label, set, m.firstUVSet)
			continue
		}
		if *slot.texture, err = l.texture(ref, set); err != nil {
			return err
		}
	}
	return nil
}

// texture returns nil if the image cannot be used.
func (l *loader) texture(ref *textureRef, set int) (*scene.Texture, error) {
	def, err := element(l.doc.Textures, "texture", ref.Index)
	if err != nil {
		return nil, err
	}
	more := def.Extensions
	index := cmp.Or(def.Source, more.WebP.Source, more.KTX2.Source, more.AVIF.Source, more.DDS.Source)
	if index == nil {
		l.out.Warn("texture %d has no image, so the material's plain colour stands in", ref.Index)
		return nil, nil
	}
	hash, err := l.image(*index)
	if err != nil || hash.IsZero() {
		return nil, err
	}
	s := &sampler{}
	if def.Sampler != nil {
		if s, err = element(l.doc.Samplers, "sampler", *def.Sampler); err != nil {
			return nil, err
		}
	}
	transform := ref.Extensions.Transform
	vector := func(v [2]float32) scene.Vec2 {
		const far = limit.Coordinate
		return scene.Vec2{X: min(max(v[0], -far), far), Y: min(max(v[1], -far), far)}
	}
	t := &scene.Texture{
		Image: hash, WrapU: wrapModes[s.WrapS], WrapV: wrapModes[s.WrapT], Nearest: s.MagFilter == filterNearest,
		Scale: vector(or(transform.Scale, [2]float32{1, 1})), Offset: vector(transform.Offset),
		Rotation: transform.Rotation,
	}
	if set == 1 {
		t.UVSet = 1
	}
	return t, nil
}

func (l *loader) image(i int) (scene.Hash, error) {
	return cached(l.images, i, func() (scene.Hash, error) {
		source, err := element(l.doc.Images, "image", i)
		if err != nil {
			return scene.Hash{}, err
		}
		label := labelOf("image", i, source.Name)
		switch {
		case source.BufferView != nil:
			data, err := l.view(*source.BufferView)
			if err == nil {
				err = l.allocate(len(data))
			}
			if err != nil {
				return scene.Hash{}, fmt.Errorf("%s: %w", label, err)
			}
			// A copy, so that the image does not keep the whole file in memory.
			return l.out.Image(label, bytes.Clone(data), nil), nil
		case isData(source.URI) || source.URI == "":
			data, err := decodeData(source.URI)
			return l.out.Image(label, data, err), nil
		}
		return l.out.ImageFile(l.folder, fileName(source.URI)), nil
	})
}
