package encode

import (
	"slices"

	"kiln/scene"
)

// Mips returns a page's light at every level, from the mapped texels alone. Each empty texel takes
// the light of the level above it, so that no compressor or engine ever blends in black.
func Mips(light scene.Picture, coverage []scene.Coverage) []*scene.Page {
	light.Pix = slices.Clone(light.Pix)
	levels := (&scene.Page{Picture: light, Coverage: coverage}).Mips()
	for k := len(levels) - 2; k >= 0; k-- {
		level, above := levels[k], levels[k+1]
		for i, c := range level.Coverage {
			if x, y := i%level.Width, i/level.Width; c == scene.Empty {
				level.Pix[i] = above.Pix[y*above.Height/level.Height*above.Width+x*above.Width/level.Width]
			}
		}
	}
	return levels
}

// MapMips is Mips for all four channels.
func MapMips(from Image, coverage []scene.Coverage) []Image {
	levels := Each(Mips(*pictureOf(from), coverage), ImageOf)
	alphas := convert(from, func(c scene.RGBA) scene.RGB { return scene.Grey(c.A) })
	for k, level := range Mips(scene.Picture(alphas), coverage) {
		for i, c := range level.Pix {
			levels[k].Pix[i].A = c.R
		}
	}
	return levels
}
