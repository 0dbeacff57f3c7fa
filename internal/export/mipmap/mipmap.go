// Package mipmap makes the mip levels of exported textures.
package mipmap

import (
	"slices"

	"kiln/scene"
)

// Chain returns a page's light at every level, from the mapped texels alone. Each empty texel takes
// the light of the level above it, so that no compressor or engine ever blends in black.
func Chain(light scene.Picture, coverage []scene.Coverage) []*scene.Page {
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
