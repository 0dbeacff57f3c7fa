package scene

import "math"

// AlphaMode says what a material's alpha means.
type AlphaMode uint8

// The alpha modes of glTF.
const (
	AlphaOpaque AlphaMode = iota
	AlphaMask             // solid where alpha reaches the cutoff, absent elsewhere
	AlphaBlend            // stops the share alpha of the light
)

// Material is a Lambertian surface.
type Material struct {
	Name            string
	BaseColor       RGBA
	BaseTexture     *Texture
	Emission        RGB // nits
	EmissionTexture *Texture
	AlphaMode       AlphaMode
	AlphaCutoff     float32
	// Transmission is the share of light that goes straight through, tinted by the base colour.
	Transmission float32
	// Absorption is what a closed mesh that transmits takes from light inside it: e^(−Absorption × metres) is left.
	Absorption RGB
	// Translucency is the share of the remaining light that leaves diffusely from the other side, tinted by
	// TranslucentColor, instead of being reflected.
	Translucency        float32
	TranslucencyTexture *Texture // its alpha multiplies that share
	TranslucentColor    RGB
	TranslucentTexture  *Texture
	DoubleSided         bool
	// Shadowless surfaces block no light, and still emit it. No file has this: it comes from a rule, or marks the
	// bulbs and outlines that are a part of a larger mesh.
	Shadowless bool
	Reflects   bool // whether it bounces light although it is shadowless

	// The rest does not change the bake. It is carried into the baked mesh for engines.
	Metallic, Roughness float32
	Unlit               bool
	Thickness           float32 // of glass that absorbs
	MetallicRoughness   *Texture
	NormalMap           *Texture
	NormalScale         float32
	Occlusion           *Texture
	OcclusionStrength   float32
}

// Absorption returns that of glass in which white light has a colour after some distance.
func Absorption(color RGB, distance float64) RGB {
	of := func(left float32) float32 { return float32(math.Log(1/max(float64(left), 1e-9)) / distance) }
	return RGB{of(color.R), of(color.G), of(color.B)}
}

// DefaultMaterial returns the material of a primitive that has none.
func DefaultMaterial() *Material {
	return &Material{BaseColor: RGBA{Grey(0.5), 1}, Roughness: 1}
}

// Textures returns every texture that the material has.
func (m *Material) Textures() []*Texture {
	var present []*Texture
	for _, t := range []*Texture{
		m.BaseTexture, m.EmissionTexture, m.TranslucencyTexture, m.TranslucentTexture,
		m.MetallicRoughness, m.NormalMap, m.Occlusion,
	} {
		if t != nil {
			present = append(present, t)
		}
	}
	return present
}

// Wrap says how a texture goes on outside 0 to 1.
type Wrap uint8

// The wrap modes of glTF.
const (
	Repeat Wrap = iota
	Clamp
	Mirror
)

// Texture is an image and the way it lies on a mesh.
type Texture struct {
	Image        Hash  // of the encoded file
	UVSet        uint8 // 0 for Mesh.UV0, 1 for Mesh.UV1
	WrapU, WrapV Wrap
	Nearest      bool // engines magnify it without filtering
	// Coordinates are scaled, then rotated, then offset, as in KHR_texture_transform.
	Scale    Vec2
	Rotation float32
	Offset   Vec2
}
