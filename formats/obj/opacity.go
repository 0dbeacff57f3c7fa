package obj

import (
	"fmt"
	"image"
	"image/png"
	"maps"

	"kiln/formats/internal/limit"
	"kiln/formats/texture"
	"kiln/scene"
)

// maxMerged is the most pixels that one file may have decoded for its opacity maps.
const maxMerged = 4 * limit.ImagePixels

// cutout is a colour image with an opacity map as its alpha.
type cutout struct {
	image scene.Hash
	sharp bool // nearly every pixel is solid or absent
}

// addOpacity puts an opacity map into the alpha of a material's base texture, where glTF has it.
func (b *library) addOpacity(m *scene.Material, opacity *scene.Texture) error {
	base, key := opacity, [2]scene.Hash{1: opacity.Image}
	if m.BaseTexture != nil {
		base, key[0] = m.BaseTexture, m.BaseTexture.Image
	}
	c, known := b.cutouts[key]
	if !known {
		if b.merged > maxMerged {
			return fmt.Errorf("its opacity maps are over the limit of %d pixels in all; "+
				"scale them down, or split the file", maxMerged)
		}
		if err := b.reserveFor(key); err != nil {
			return err
		}
		var err error
		if c, err = b.merge(key[0], key[1]); err != nil {
			b.out.Warn("material %.100q is baked without its opacity map: %v", m.Name, err)
		}
		b.cutouts[key] = c
	}
	if c.image.IsZero() {
		return nil
	}
	base.Image, m.BaseTexture, m.AlphaMode = c.image, base, scene.AlphaBlend
	if c.sharp && m.BaseColor.A == 1 {
		m.AlphaMode, m.AlphaCutoff = scene.AlphaMask, 0.5
	}
	return nil
}

// reserveFor makes room to merge two images. One merge leaves its room to the next.
func (b *library) reserveFor(images [2]scene.Hash) error {
	var need, largest int64
	for _, hash := range images {
		cost := texture.CostOf(b.out.Images[hash])
		need += cost.Bitmap + cost.Scratch
		largest = max(largest, cost.Bitmap)
	}
	if images[0] != images[1] {
		need += 2 * largest // the merged pixels, and their file
	}
	more := max(need-b.room, 0)
	b.room += more
	if err := b.out.Reserve(int(more)); err != nil {
		b.out.Refusal = fmt.Errorf("%s: %w", b.out.ImageNames[images[1]], err)
	}
	return b.out.Refusal
}

// merge takes opacity from an image's alpha, or from its grey level if it has no alpha. The colour
// is white if its hash is zero.
func (b *library) merge(colorImage, opacityImage scene.Hash) (cutout, error) {
	opacity, err := texture.Decode(b.out.Images[opacityImage])
	if err != nil {
		return cutout{}, err
	}
	b.merged += opacity.Width * opacity.Height
	channel := opacityChannel(opacity)
	color := &scene.Bitmap{Width: 1, Height: 1, Pix: []uint8{255, 255, 255, 255}}
	if colorImage == opacityImage {
		// One image for both means its alpha, even if that is solid throughout.
		return cutout{colorImage, isSharp(opacity.Pix, 3)}, nil
	}
	if !colorImage.IsZero() {
		if color, err = texture.Decode(b.out.Images[colorImage]); err != nil {
			return cutout{}, err
		}
	}
	width, height := max(color.Width, opacity.Width), max(color.Height, opacity.Height)
	if err := limit.CheckImage(width, height); err != nil {
		return cutout{}, err
	}
	b.merged += width * height
	out := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			under := func(m *scene.Bitmap) []uint8 { return m.Pix[4*(y*m.Height/height*m.Width+x*m.Width/width):] }
			pixel := out.Pix[4*(y*width+x):]
			copy(pixel[:3], under(color))
			pixel[3] = under(opacity)[channel]
		}
	}
	encoded := texture.EncodePNG(out, png.BestSpeed)
	label := "the opacity in " + b.out.ImageNames[opacityImage]
	err = b.out.Reserve(cap(encoded))
	return cutout{b.out.Image(label, encoded, err), isSharp(opacity.Pix, channel)}, nil
}

func opacityChannel(m *scene.Bitmap) int {
	const green, alpha = 1, 3
	for i := alpha; i < len(m.Pix); i += 4 {
		if m.Pix[i] < 255 {
			return alpha
		}
	}
	return green
}

// isSharp allows a tenth of the pixels to lie between solid and absent, as soft edges do.
func isSharp(pix []uint8, channel int) bool {
	between := 0
	for i := channel; i < len(pix); i += 4 {
		if pix[i] > 15 && pix[i] < 240 {
			between++
		}
	}
	return between*10 <= len(pix)/4
}

// dropUnusedImages removes the images that only served to make cutouts.
func (b *library) dropUnusedImages() {
	used := map[scene.Hash]bool{}
	for _, m := range b.materials {
		for _, t := range m.Textures() {
			used[t.Image] = true
		}
	}
	maps.DeleteFunc(b.out.Images, func(hash scene.Hash, _ []byte) bool { return !used[hash] })
}
