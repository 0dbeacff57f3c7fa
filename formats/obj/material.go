package obj

import (
	"cmp"
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/surface"
	"kiln/scene"
)

func (b *library) material(name string) (*scene.Material, error) {
	if m := b.materials[name]; m != nil {
		return m, nil
	}
	m := scene.DefaultMaterial()
	m.Name, b.materials[name] = strings.ToValidUTF8(name, "\ufffd"), m
	d := cmp.Or(b.definitions[name], b.lookalikes[materialKey(name)])
	if d == nil {
		if name != "" && name != "(null)" && !b.incomplete {
			b.out.Warn("material %.100q is in no material file, so it is grey; "+
				"export the scene with its materials", name)
		}
		return m, nil
	}
	d.setFactors(m)
	if m.BaseColor.A == 0 {
		b.out.Warn("material %.100q is wholly transparent; if it should be solid, give it `d 1`", name)
	}
	// Exporters leave out a colour that a map replaces, or write it as black.
	black := func(keyword string) bool { return d.values[keyword] == [3]float64{} }
	m.BaseTexture = b.texture(d, "map_kd")
	if m.BaseTexture != nil && black("kd") {
		m.BaseColor.RGB = scene.Grey(1)
	} else if d.maps["map_kd"] != "" && black("kd") {
		m.BaseColor.RGB = scene.DefaultMaterial().BaseColor.RGB
	}
	m.EmissionTexture = b.texture(d, "map_ke")
	if m.EmissionTexture != nil && black("ke") {
		m.Emission = scene.Grey(1)
	}
	m.NormalMap = b.texture(d, "norm")
	if m.NormalMap != nil {
		m.NormalScale = 1
	}
	if opacity := b.texture(d, "map_d"); opacity != nil {
		return m, b.addOpacity(m, opacity)
	}
	return m, nil
}

func (d *definition) setFactors(m *scene.Material) {
	if v, ok := d.values["kd"]; ok {
		m.BaseColor.RGB = surface.Reflectance(mgl64.Vec3(v).Vec4(1)).RGB
	}
	// A metal is written as a tinted highlight on black. Black plastic has a grey one.
	ks := d.values["ks"]
	if m.BaseColor.Peak() == 0 && max(ks[0], ks[1], ks[2]) > max(0.5, min(ks[0], ks[1], ks[2])) {
		m.BaseColor.RGB = surface.Reflectance(mgl64.Vec3(ks).Vec4(1)).RGB
	}
	m.Emission = surface.Radiance(d.values["ke"])
	m.BaseColor.A = surface.Saturate(1 - d.values["tr"][0])
	if v, ok := d.values["d"]; ok {
		m.BaseColor.A = surface.Saturate(v[0])
	}
	if m.BaseColor.A < 1 {
		m.AlphaMode = scene.AlphaBlend
	}
	m.Metallic = surface.Saturate(d.values["pm"][0])
	m.Roughness = surface.Saturate(1 - math.Sqrt(max(d.values["ns"][0], 0)/1000))
	if v, ok := d.values["pr"]; ok {
		m.Roughness = surface.Saturate(v[0])
	}
}

// optionWords says how many words follow each option of a map that is passed over.
var optionWords = map[string]int{
	"-blendu": 1, "-blendv": 1, "-bm": 1, "-boost": 1, "-cc": 1, "-imfchan": 1, "-mm": 2, "-texres": 1, "-type": 1,
}

// texture reads a map's options and its file. It returns nil if there is no usable image.
func (b *library) texture(d *definition, keyword string) *scene.Texture {
	args, t := d.maps[keyword], &scene.Texture{}
	scale, offset, turbulence := [3]float64{1, 1, 1}, [3]float64{}, [3]float64{}
	vectors := map[string]*[3]float64{"-s": &scale, "-o": &offset, "-t": &turbulence}
	for rest := args; ; args = rest {
		option := rest.next()
		if v := vectors[option]; v != nil {
			_, _ = rest.numbers(v[:], 0) // stops before the first word that is not a number
		} else if option == "-clamp" {
			if rest.next() == "on" {
				t.WrapU, t.WrapV = scene.Clamp, scene.Clamp
			}
		} else if optionWords[option] == 0 {
			break
		}
		for range optionWords[option] {
			rest.next()
		}
	}
	name := strings.Trim(args.name(), `"`)
	if name == "" {
		return nil
	}
	t.Image = b.out.ImageFile(d.folder, name)
	if t.Image.IsZero() {
		return nil
	}
	t.Scale = scene.Vec2{X: float32(scale[0]), Y: float32(scale[1])}
	t.Offset = scene.Vec2{X: float32(offset[0]), Y: float32(1 - scale[1] - offset[1])} // V is turned over
	return t
}
