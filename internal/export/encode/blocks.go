package encode

import (
	"context"
	"slices"

	"kiln/bake/seam"
	"kiln/formats/ktx2"
	"kiln/internal/export/bc6h"
	"kiln/scene"
)

const blockBytes = 16

// compressor compresses a texture to ASTC or BC6H.
type compressor struct {
	ktx2.Format
	bottomUp bool // rows must be turned over first, since blocks cannot be
	// These are for BC6H: how much each texel of each level counts, and the floor of errors.
	weights []Raster[float32]
	floor   float32
}

// compress returns the blocks of each level, and the first level as it decodes.
func (c compressor) compress(ctx context.Context, levels []Image) (blocks [][][]byte, first Image, err error) {
	if c.bottomUp {
		c.bottomUp = false
		c.weights = Each(c.weights, upsideDown)
		blocks, first, err = c.compress(ctx, Each(levels, upsideDown))
		return blocks, upsideDown(first), err
	}
	if c.ASTC {
		return compressASTC(ctx, c.Format, levels)
	}
	for i, level := range levels {
		data, decoded, err := bc6h.Encode(ctx, pictureOf(level), c.weights[i].Pix, c.floor)
		if err != nil {
			return nil, first, err
		}
		blocks = append(blocks, [][]byte{data})
		if i == 0 {
			first = convert(Raster[scene.RGB](*decoded), Opaque)
		}
	}
	return blocks, first, nil
}

func upsideDown[T any](r Raster[T]) Raster[T] {
	return Paint(r.Width, r.Height, func(i int) T { return r.Pix[(r.Height-1-i/r.Width)*r.Width+i%r.Width] })
}

// importance says how much each texel counts to a block compressor. Those that a seam reads count most,
// since their error shows as a step.
func importance(page *scene.Page, seams []seam.Point) Raster[float32] {
	const atSeam, read, spare = 8, 1, 0.02
	weights := Raster[float32]{page.Width, page.Height, make([]float32, len(page.Pix))}
	for i, c := range page.Coverage {
		nearSurface := false
		for y := max(i/page.Width-1, 0); y <= min(i/page.Width+1, page.Height-1); y++ {
			for x := max(i%page.Width-1, 0); x <= min(i%page.Width+1, page.Width-1); x++ {
				nearSurface = nearSurface || page.Coverage[y*page.Width+x] >= scene.Mapped
			}
		}
		if nearSurface {
			weights.Pix[i] = read
		} else if c != scene.Empty {
			weights.Pix[i] = spare
		}
	}
	for i := range seams {
		for _, side := range &seams[i] {
			for k, texel := range side.Index[:side.Count] {
				weights.Pix[texel] += atSeam * side.Share[k] * side.Share[k]
			}
		}
	}
	return weights
}

// blockImage is the first level of a texture that has been compressed.
// Light is in its first rows, and any that follow are Unreal's bottom half.
type blockImage struct {
	compressor
	blocks          []byte
	source, decoded Image // upright, in the numbers that the compressor takes
}

// recompress compresses a column of blocks. It is given the index that each of their texels has in the image.
func (b *blockImage) recompress(ctx context.Context, column Image, texels []int32) ([][][]byte, Image, error) {
	c := compressor{Format: b.Format, floor: b.floor}
	if b.weights != nil {
		c.weights = []Raster[float32]{{Pix: Each(texels, func(i int32) float32 { return b.weights[0].Pix[i] })}}
	}
	return c.compress(ctx, []Image{column})
}

func (b *blockImage) row(y int) int {
	if b.bottomUp {
		return b.source.Height - 1 - y
	}
	return y
}

func (b *blockImage) across() int { return (b.source.Width + b.Side - 1) / b.Side }

func (b *blockImage) blockOf(texel int32) int {
	return b.row(int(texel)/b.source.Width)/b.Side*b.across() + int(texel)%b.source.Width/b.Side
}

// appendTexels appends those of a block. One that overhangs the image repeats its edge.
func (b *blockImage) appendTexels(texels []int32, block int) []int32 {
	left, top := block%b.across()*b.Side, block/b.across()*b.Side
	for i := range b.Side * b.Side {
		x, y := min(left+i%b.Side, b.source.Width-1), min(top+i/b.Side, b.source.Height-1)
		texels = append(texels, int32(b.row(y)*b.source.Width+x))
	}
	return texels
}

// mendBlocks compresses the blocks under open seams again, aimed to make up for the steps that they left, and keeps
// each that is better. It changes the image's blocks and its decoded texels.
func (m *mender) mendBlocks(ctx context.Context, b *blockImage) error {
	m.start(func(texel int) scene.RGBA { return b.decoded.Pix[texel] })
	targets := slices.Clone(b.source.Pix)
	size := b.Side * b.Side
	// The same target would give the same block, so each round makes up for another share of the step.
	for _, share := range [...]float32{0.7, 0.35, 1} {
		pulls, open := m.pulls(b)
		if len(open) == 0 {
			break
		}
		var texels []int32
		for _, block := range open {
			texels = b.appendTexels(texels, block)
		}
		column := convert(Raster[int32]{b.Side, len(open) * b.Side, texels}, func(texel int32) scene.RGBA {
			if p, pulled := pulls[texel]; pulled {
				return p.move(targets[texel], b.source.Pix[texel], share)
			}
			return targets[texel]
		})
		blocks, decoded, err := b.recompress(ctx, column, texels)
		if err != nil {
			return err
		}
		for n, block := range open {
			own, numbers := texels[n*size:][:size], decoded.Pix[n*size:][:size]
			if !m.try(own, numbers) {
				continue
			}
			copy(b.blocks[blockBytes*block:], blocks[0][0][blockBytes*n:][:blockBytes])
			for k, texel := range slices.Backward(own) { // so that a texel outlasts its repeats
				b.decoded.Pix[texel], targets[texel] = numbers[k], column.Pix[n*size+k]
			}
		}
	}
	return nil
}

// pull is the weighted sum of the steps at the open points that seam.Read a texel.
type pull struct {
	scene.RGBA
	weight float32
}

// move returns a target that has given way to a share of the pull. It stays above half of the source, since HDR blocks
// are fitted to logarithms.
func (p pull) move(target, source scene.RGBA, share float32) scene.RGBA {
	c := target.AddScaled(p.RGB, share/p.weight)
	c = scene.RGB{R: max(c.R, source.R/2), G: max(c.G, source.G/2), B: max(c.B, source.B/2)}
	return scene.RGBA{RGB: c, A: target.A + p.A*share/p.weight}
}

// pulls returns how the open seams pull on each texel, and the blocks of those texels.
func (m *mender) pulls(b *blockImage) (pulls map[int32]pull, blocks []int) {
	pulls = map[int32]pull{}
	for i := range m.points {
		if m.step(int32(i)) <= unseenStep {
			continue
		}
		p := &m.points[i]
		for side := range p {
			at := &p[side]
			from, to := Blend(b.decoded.Pix, at), Blend(b.source.Pix, at)
			if p[1].Count > 0 {
				to = Blend(b.decoded.Pix, &p[1-side])
			}
			for k, texel := range at.Index[:at.Count] {
				sum, share := pulls[texel], at.Share[k]
				sum.RGB = sum.AddScaled(to.Sub(from.RGB), share)
				sum.A += (to.A - from.A) * share
				sum.weight += max(share, 0.25) // a texel that is barely read moves little
				pulls[texel] = sum
				blocks = append(blocks, b.blockOf(texel))
			}
		}
	}
	slices.Sort(blocks)
	return pulls, slices.Compact(blocks)
}

// try puts in a block's new texels if they cost less than its old ones, and reports whether they do.
func (m *mender) try(block []int32, numbers []scene.RGBA) bool {
	var texels, points []int32
	var others []scene.RGBA
	for k, texel := range block {
		if int(texel) >= len(m.texels) { // the mender cannot judge a bottom half
			return false
		}
		if !slices.Contains(texels, texel) {
			texels = append(texels, texel)
			others = append(others, m.Blended(int(texel), numbers[k]))
			points = append(points, m.readers[texel]...)
		}
	}
	slices.Sort(points)
	points = slices.Compact(points)
	swap := func() {
		for k, texel := range texels {
			m.texels[texel], others[k] = others[k], m.texels[texel]
		}
	}
	before := m.cost(texels, points)
	swap()
	if m.cost(texels, points) < before {
		return true
	}
	swap()
	return false
}
