package unreal

import (
	"image"
	"image/color"
	"strings"

	"kiln/scene"
)

// Blended returns what a GPU filters for a set, HQ or LQ, as Decoder takes it: the directionality along each
// surface's own normal, the set's light and any sky's. It takes the largest level of the textures by name, as they
// are after compression.
func (p *Page) Blended(name string, textures map[string]*image.NRGBA) [][]scene.RGBA {
	set, width, height := *p.set(name), p.Size[0], p.Size[1]
	facing := make([]scene.RGBA, width*height)
	for i := range facing {
		facing[i].A = undirected
		if set.Direction != nil {
			bottom := texelOf(textures[name].NRGBAAt(i%width, height+i/width))
			facing[i].A = shippedDirectionality(p.direction[i], set.Direction.expand(bottom))
		}
	}
	blended := [][]scene.RGBA{facing}
	for _, part := range []string{name, name + skySuffix} {
		if texture := textures[part]; texture != nil {
			texels := make([]scene.RGBA, len(facing))
			for i := range texels {
				texels[i] = p.BlendedTexel(part, texture, i, texture.NRGBAAt(i%width, i/width))
			}
			blended = append(blended, texels)
		}
	}
	return blended
}

// BlendedTexel returns what a texture of light would give a GPU to filter, with the given bytes at an index.
func (p *Page) BlendedTexel(name string, texture *image.NRGBA, index int, bytes color.NRGBA) scene.RGBA {
	set, texel := *p.set(name), texelOf(bytes)
	fitted := set.Color
	if strings.HasSuffix(name, skySuffix) {
		fitted = *set.Sky
	} else if name == HQ && hasResidual(p.Bottom) {
		texel[3] += (texelOf(texture.NRGBAAt(index%p.Size[0], p.Size[1]+index/p.Size[0]))[3] - 0.5) / 255
	}
	return CodingOf(name).blended(texel, fitted)
}

// Decoder returns what a shader makes of a filtered read of Blended.
func Decoder(set string) func(blended []scene.RGBA) scene.RGB {
	coding := CodingOf(set)
	return func(blended []scene.RGBA) (light scene.RGB) {
		for _, part := range blended[1:] {
			light = light.AddScaled(coding.Decode(part), blended[0].A)
		}
		return light
	}
}

func texelOf(c color.NRGBA) Vector {
	return Vector{float32(c.R) / 255, float32(c.G) / 255, float32(c.B) / 255, float32(c.A) / 255}
}

// shippedDirectionality adds the error in the shipped terms to the baked directionality. A page does not hold
// normals, so the error is taken along the light's direction, which is in the normal's hemisphere.
func shippedDirectionality(baked scene.RGBA, shipped Vector) float32 {
	linear := func(v Vector) scene.Vec3 { return scene.Vec3{X: v[0], Y: v[1], Z: v[2]} }
	exact := linear(directionTerms(baked))
	return max(directionality(baked)+linear(shipped).Sub(exact).Dot(exact.Unit()), 0)
}
