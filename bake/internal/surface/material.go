package surface

import (
	"cmp"
	"math"

	"kiln/scene"
)

// Material is a scene.Material with its textures decoded and an object's options applied.
type Material struct {
	base            scene.RGBA
	baseTexture     texture
	emission        scene.RGB
	emissionTexture texture
	exponent        float32 // of the albedo: 1 / boost
	bounce          bool
	shadowless      bool
	alphaMode       scene.AlphaMode
	cutoff          float32
	transmission    float32
	absorption      scene.RGB

	translucency                            float32
	translucentColor                        scene.RGB
	translucencyTexture, translucentTexture texture

	DoubleSided bool
	Emits       bool
	Group       int // the light group of its emission
}

type texture struct {
	*scene.Sampler
	secondSet bool
}

// Textures decodes the image with the given hash.
type Textures func(scene.Hash) (*scene.Bitmap, error)

// NewMaterials readies the materials of an object with the given options for shading.
func NewMaterials(materials []*scene.Material, options *scene.Options, textures Textures) ([]*Material, error) {
	ready := make([]*Material, len(materials))
	for i, m := range materials {
		var err error
		ready[i], err = NewMaterial(m, options, textures)
		if err != nil {
			return nil, err
		}
	}
	return ready, nil
}

// NewMaterial is NewMaterials for one.
func NewMaterial(m *scene.Material, options *scene.Options, textures Textures) (*Material, error) {
	ready := &Material{
		base: m.BaseColor, emission: m.Emission.Scale(options.EmissionScale),
		exponent: 1 / options.AlbedoBoost, bounce: options.Bounce && (!m.Shadowless || m.Reflects),
		shadowless: m.Shadowless, translucency: m.Translucency, translucentColor: saturate(m.TranslucentColor),
		alphaMode: m.AlphaMode, cutoff: m.AlphaCutoff, transmission: m.Transmission, DoubleSided: m.DoubleSided,
	}
	ready.Emits = ready.emission.Peak() > 0
	if m.Transmission > 0 {
		ready.absorption = m.Absorption
	}
	var failures [4]error
	ready.baseTexture, failures[0] = newTexture(m.BaseTexture, textures)
	if ready.Emits {
		ready.emissionTexture, failures[1] = newTexture(m.EmissionTexture, textures)
	}
	if m.Translucency > 0 {
		ready.translucencyTexture, failures[2] = newTexture(m.TranslucencyTexture, textures)
		ready.translucentTexture, failures[3] = newTexture(m.TranslucentTexture, textures)
	}
	return ready, cmp.Or(failures[:]...)
}

func newTexture(t *scene.Texture, textures Textures) (texture, error) {
	if t == nil {
		return texture{}, nil
	}
	bitmap, err := textures(t.Image)
	if err != nil {
		return texture{}, err
	}
	return texture{scene.NewSampler(t, bitmap), t.UVSet == 1}, nil
}

// Location is a place on a mesh: (1 − U − V)·a + U·b + V·c of a triangle's corners.
type Location struct {
	Mesh     *scene.Mesh
	Triangle int32
	U, V     float32
}

func (t texture) coordinates(s Location) scene.Vec2 {
	set := s.Mesh.UV0
	if t.secondSet {
		set = s.Mesh.UV1
	}
	if set == nil {
		return scene.Vec2{}
	}
	v := &s.Mesh.Triangles[s.Triangle]
	return set[v[0]].Scale(1 - s.U - s.V).Add(set[v[1]].Scale(s.U)).Add(set[v[2]].Scale(s.V))
}

func (m *Material) color(s Location) scene.RGBA {
	color := m.base
	if m.baseTexture.Sampler != nil {
		texel := m.baseTexture.At(m.baseTexture.coordinates(s))
		color = scene.RGBA{RGB: color.Mul(texel.RGB), A: color.A * texel.A}
	}
	if colors := s.Mesh.Colors; colors != nil {
		v, w := &s.Mesh.Triangles[s.Triangle], 1-s.U-s.V
		a, b, c := &colors[v[0]], &colors[v[1]], &colors[v[2]]
		color.RGB = color.Mul(a.Scale(w).AddScaled(b.RGB, s.U).AddScaled(c.RGB, s.V))
		color.A *= a.A*w + b.A*s.U + c.A*s.V
	}
	return color
}

// Albedo returns the share of light that is reflected at s, which is never more than arrives.
func (m *Material) Albedo(s Location) scene.RGB {
	if !m.bounce {
		return scene.RGB{}
	}
	albedo := saturate(m.color(s).RGB)
	if m.exponent != 1 {
		raise := func(v float32) float32 { return float32(math.Pow(float64(v), float64(m.exponent))) }
		albedo = scene.RGB{R: raise(albedo.R), G: raise(albedo.G), B: raise(albedo.B)}
	}
	if m.translucency > 0 {
		return albedo.Scale(1 - m.translucencyAt(s))
	}
	return albedo
}

func saturate(c scene.RGB) scene.RGB {
	return scene.RGB{R: clamp01(c.R), G: clamp01(c.G), B: clamp01(c.B)}
}

func clamp01(v float32) float32 {
	if v > 1 {
		return 1
	}
	if v > 0 {
		return v
	}
	return 0
}

// Emission returns the radiance that leaves s.
func (m *Material) Emission(s Location) scene.RGB {
	if m.emissionTexture.Sampler == nil {
		return m.emission
	}
	return m.emission.Mul(m.emissionTexture.At(m.emissionTexture.coordinates(s)).RGB)
}

// EmissionPixels returns where a triangle's corners lie in the emission's texture, in pixels. All are at zero if there
// is no texture.
func (m *Material) EmissionPixels(mesh *scene.Mesh, triangle int32) (corners [3]scene.Vec2) {
	if t := m.emissionTexture; t.Sampler != nil {
		for i, at := range [3]scene.Vec2{{}, {X: 1}, {Y: 1}} {
			corners[i] = t.Pixels(t.coordinates(Location{mesh, triangle, at.X, at.Y}))
		}
	}
	return corners
}

// EmissionAtPixel returns the radiance of a pixel of the emission's texture.
func (m *Material) EmissionAtPixel(x, y int) scene.RGB {
	return m.emission.Mul(m.emissionTexture.Pixel(x, y).RGB)
}

// FullEmission returns the radiance of a white pixel.
func (m *Material) FullEmission() scene.RGB { return m.emission }

// Shadowless reports whether the material blocks no light, whatever its opacity.
func (m *Material) Shadowless() bool { return m.shadowless }

// Opaque reports whether it stops all light everywhere.
func (m *Material) Opaque() bool { return m.alphaMode == scene.AlphaOpaque && m.transmission == 0 }

// Opacity returns the share of rays that end at s, and the share of each colour that goes through.
func (m *Material) Opacity(s Location) (stopped float32, passed scene.RGB) {
	if m.Opaque() {
		return 1, scene.RGB{}
	}
	color, alpha := m.color(s), float32(1)
	switch {
	case m.alphaMode == scene.AlphaBlend:
		alpha = clamp01(color.A)
	case m.alphaMode == scene.AlphaMask && color.A < m.cutoff:
		alpha = 0
	}
	return alpha * (1 - m.transmission), scene.Grey(1-alpha).AddScaled(saturate(color.RGB), alpha*m.transmission)
}
