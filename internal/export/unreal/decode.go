package unreal

import (
	"image/color"
	"strings"

	"kiln/bake/seam"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// Blended returns what a GPU filters for a set, HQ or LQ, as Decoder takes it: the directionality along each
// surface's own normal, the set's light and any sky's. It takes the largest level of the textures by name, as they
// are after compression.
func (p *packedPage) Blended(name string, textures map[string]encode.Bytes) [][]scene.RGBA {
	set := *p.set(name)
	facing := make([]scene.RGBA, p.Size[0]*p.Size[1])
	for i := range facing {
		facing[i].A = undirected
		if set.Direction != nil {
			bottom := texelOf(textures[name].Pix[len(facing)+i])
			facing[i].A = shippedDirectionality(p.direction[i], set.Direction.expand(bottom))
		}
	}
	blended := [][]scene.RGBA{facing}
	for _, part := range []string{name, name + skySuffix} {
		if texture, ok := textures[part]; ok {
			texel := func(i int) scene.RGBA { return p.BlendedTexel(part, texture, i, texture.Pix[i]) }
			blended = append(blended, encode.Paint(p.Size[0], p.Size[1], texel).Pix)
		}
	}
	return blended
}

// BlendedTexel returns what a texture of light would give a GPU to filter, with the given bytes at an index.
func (p *packedPage) BlendedTexel(name string, texture encode.Bytes, index int, bytes color.NRGBA) scene.RGBA {
	set := *p.set(name)
	texel := texelOf(bytes)
	fitted := set.Color
	if strings.HasSuffix(name, skySuffix) {
		fitted = *set.Sky
	} else if name == hq && hasResidual(p.Bottom) {
		texel[3] += (texelOf(texture.Pix[p.Size[0]*p.Size[1]+index])[3] - 0.5) / 255
	}
	return codingOf(name).blended(texel, fitted)
}

// Decoder returns what a shader makes of a filtered read of Blended.
func (layout) Decoder(set string) seam.Decoder {
	coding := codingOf(set)
	return func(blended []scene.RGBA) (light scene.RGB) {
		for _, part := range blended[1:] {
			light = light.AddScaled(coding.Decode(part), blended[0].A)
		}
		return light
	}
}

func texelOf(c color.NRGBA) vector {
	return vector{float32(c.R) / 255, float32(c.G) / 255, float32(c.B) / 255, float32(c.A) / 255}
}

// shippedDirectionality adds the error in the shipped terms to the baked directionality. A page does not hold
// normals, so the error is taken along the light's direction, which is in the normal's hemisphere.
func shippedDirectionality(baked scene.RGBA, shipped vector) float32 {
	linear := func(v vector) scene.Vec3 { return scene.Vec3{X: v[0], Y: v[1], Z: v[2]} }
	exact := linear(directionTerms(baked))
	return max(directionality(baked)+linear(shipped).Sub(exact).Dot(exact.Unit()), 0)
}
