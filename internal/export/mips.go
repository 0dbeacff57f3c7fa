package export

import (
	"kiln/bake/seam"
	"kiln/internal/export/mipmap"
	"kiln/scene"
)

// mapChain is mipmap.Chain for four channels.
func mapChain(from raster[scene.RGBA], coverage []scene.Coverage) (levels []raster[scene.RGBA]) {
	colors := mipmap.Chain(*pictureOf(convert(from, colorOf)), coverage)
	alphas := mipmap.Chain(*pictureOf(convert(from, func(c scene.RGBA) scene.RGB { return scene.Grey(c.A) })), coverage)
	for k, page := range colors {
		level := raster[scene.RGBA]{page.Width, page.Height, make([]scene.RGBA, len(page.Pix))}
		for i, c := range page.Pix {
			level.pix[i] = scene.RGBA{RGB: c, A: alphas[k].Pix[i].R}
		}
		levels = append(levels, level)
	}
	return levels
}

// importance says how much each texel counts to a block compressor. Those that a seam reads count most,
// since their error shows as a step.
func importance(page *scene.Page, seams []seam.Point) raster[float32] {
	const atSeam, read, spare = 8, 1, 0.02
	weights := raster[float32]{page.Width, page.Height, make([]float32, len(page.Pix))}
	for i, c := range page.Coverage {
		nearSurface := false
		for y := max(i/page.Width-1, 0); y <= min(i/page.Width+1, page.Height-1); y++ {
			for x := max(i%page.Width-1, 0); x <= min(i%page.Width+1, page.Width-1); x++ {
				nearSurface = nearSurface || page.Coverage[y*page.Width+x] >= scene.Mapped
			}
		}
		if nearSurface {
			weights.pix[i] = read
		} else if c != scene.Empty {
			weights.pix[i] = spare
		}
	}
	for i := range seams {
		for _, side := range &seams[i] {
			for k, texel := range side.Index[:side.Count] {
				weights.pix[texel] += atSeam * side.Share[k] * side.Share[k]
			}
		}
	}
	return weights
}
