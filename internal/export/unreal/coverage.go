package unreal

import (
	"image"

	"kiln/scene"
)

// Count divides the texels of one mip level. A texel is mapped if any surface that can be seen lies in it.
type Count struct {
	Mapped   int `json:"mapped"`
	Unmapped int `json:"unmapped"`
}

// cover counts the texels at every level, and returns a texture of how much of each is mapped.
func (p *Page) cover(page *scene.Page) Texture {
	// With every texel given a say, a mip is the plain mean.
	shares := scene.NewPage(page.Width, page.Height)
	for i, c := range page.Coverage {
		shares.Coverage[i] = scene.Mapped
		if c == scene.Mapped {
			shares.Pix[i].R = 1
		}
	}
	t := Texture{Name: coverageMap, Channels: 1, Aside: true}
	for _, level := range shares.Mips() {
		mip, count := image.NewNRGBA(image.Rect(0, 0, level.Width, level.Height)), Count{}
		for i, c := range level.Pix {
			if c.R > 0 {
				count.Mapped++
				c.R = max(c.R, 1.0/255) // 0 is kept for the unmapped
			} else {
				count.Unmapped++
			}
			putTexel(mip.Pix[4*i:], Vector{c.R}, 1)
		}
		t.Mips, p.Texels = append(t.Mips, mip), append(p.Texels, count)
	}
	return t
}
