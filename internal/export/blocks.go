package export

import (
	"slices"

	"kiln/scene"
)

// blockImage is the first level of a texture that has been compressed, with what it takes to compress blocks anew.
// Light is in its first rows, and any that follow are Unreal's bottom half.
type blockImage struct {
	side     int
	bottomUp bool
	blocks   []byte
	// These are upright, in the numbers that the compressor takes.
	source, decoded raster[scene.RGBA]
	// compress takes a column of blocks, and for each of its texels the index that it has in the image.
	compress func(column raster[scene.RGBA], texels []int32) (blocks []byte, decoded []scene.RGBA, err error)
}

func (b *blockImage) row(y int) int {
	if b.bottomUp {
		return b.source.height - 1 - y
	}
	return y
}

func (b *blockImage) across() int { return (b.source.width + b.side - 1) / b.side }

func (b *blockImage) blockOf(texel int32) int {
	return b.row(int(texel)/b.source.width)/b.side*b.across() + int(texel)%b.source.width/b.side
}

// appendTexels appends those of a block. One that overhangs the image repeats its edge.
func (b *blockImage) appendTexels(texels []int32, block int) []int32 {
	left, top := block%b.across()*b.side, block/b.across()*b.side
	for i := range b.side * b.side {
		x, y := min(left+i%b.side, b.source.width-1), min(top+i/b.side, b.source.height-1)
		texels = append(texels, int32(b.row(y)*b.source.width+x))
	}
	return texels
}

// mendBlocks compresses the blocks under open seams again, aimed to make up for the steps that they left, and keeps
// each that is better. It changes the image's blocks and its decoded texels.
func (m *mender) mendBlocks(b *blockImage) error {
	const blockBytes = 16
	m.start(func(texel int) scene.RGBA { return b.decoded.pix[texel] })
	aims, size := slices.Clone(b.source.pix), b.side*b.side
	// The same aim would give the same block, so each round makes up for another share of the step.
	for _, share := range [...]float32{0.7, 0.35, 1} {
		pulls, open := m.pulls(b)
		if len(open) == 0 {
			break
		}
		var texels []int32
		for _, block := range open {
			texels = b.appendTexels(texels, block)
		}
		column := raster[scene.RGBA]{b.side, len(open) * b.side, make([]scene.RGBA, len(texels))}
		for k, texel := range texels {
			column.pix[k] = aims[texel]
			if p, pulled := pulls[texel]; pulled {
				column.pix[k] = p.move(aims[texel], b.source.pix[texel], share)
			}
		}
		blocks, decoded, err := b.compress(column, texels)
		if err != nil {
			return err
		}
		for n, block := range open {
			own, numbers := texels[n*size:][:size], decoded[n*size:][:size]
			if !m.try(own, numbers) {
				continue
			}
			copy(b.blocks[blockBytes*block:], blocks[blockBytes*n:][:blockBytes])
			for k, texel := range slices.Backward(own) { // so that a texel outlasts its repeats
				b.decoded.pix[texel], aims[texel] = numbers[k], column.pix[n*size+k]
			}
		}
	}
	return nil
}

// pull is the weighted sum of the steps at the open points that read a texel.
type pull struct {
	scene.RGBA
	weight float32
}

// move returns an aim that has given way to a share of the pull. It stays above half of the source, since HDR blocks
// are fitted to logarithms.
func (p pull) move(aim, source scene.RGBA, share float32) scene.RGBA {
	c := aim.AddScaled(p.RGB, share/p.weight)
	c = scene.RGB{R: max(c.R, source.R/2), G: max(c.G, source.G/2), B: max(c.B, source.B/2)}
	return scene.RGBA{RGB: c, A: aim.A + p.A*share/p.weight}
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
			from, to := blend(b.decoded.pix, at), blend(b.source.pix, at)
			if p[1].Count > 0 {
				to = blend(b.decoded.pix, &p[1-side])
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
			texels, others = append(texels, texel), append(others, m.blended(int(texel), numbers[k]))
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
