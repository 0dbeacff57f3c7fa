package adapt

import (
	"math"

	"kiln/bake/internal/atlas"
)

// region sums up the samples of a part of a chart.
type region struct {
	blur      blur
	leak      [2][levels]float32
	cells     int32
	low, high [2]int32 // the first and last of its cells along each axis
}

func (r *region) addSample(s *sample, b *blur) {
	at := [2]int32{s.x, s.y}
	r.extend(at, at, 1)
	r.blur.add(b)
}

func (b *blur) add(o *blur) {
	for level := range sampledLevels {
		b[0][level] += o[0][level]
		b[1][level] += o[1][level]
	}
}

func (r *region) extend(low, high [2]int32, cells int32) {
	if r.cells == 0 {
		r.low, r.high = low, high
	}
	r.cells += cells
	for axis := range 2 {
		r.low[axis], r.high[axis] = min(r.low[axis], low[axis]), max(r.high[axis], high[axis])
	}
}

func (r *region) addBarrier(b *barrier) {
	for level := range levels {
		r.leak[b.axis][level] += b.leak(level + atlas.MinLevel)
	}
}

// addLoss adds that of the same region on another instance.
func (r *region) addLoss(o *region) {
	r.blur.add(&o.blur)
	for axis := range 2 {
		for level := range levels {
			r.leak[axis][level] += o.leak[axis][level]
		}
	}
}

func (r *region) add(o *region) {
	if o.cells > 0 {
		r.extend(o.low, o.high, o.cells)
		r.addLoss(o)
	}
}

// options are a region's choices along each axis, by level.
type options struct {
	loss   [2][levels]float32
	texels [2][levels]float32
	fill   float32 // the share of its bounds that it covers
}

func (r *region) options(g *grid) (o options) {
	spans := [2]float64{}
	for axis := range spans {
		spans[axis] = float64(r.high[axis]/2 - r.low[axis]/2 + 1)
		// Above the lattice's resolution, the loss goes on falling as it did: by half at a sharp edge, and faster if
		// smooth. A shadow that is thinner than a texel gains less from the first level, which does not yet resolve it.
		const smooth, sharp, thin = 0.1, 0.5, 0.7
		b := &r.blur[axis]
		ratio := min(max(caution*b[sampledLevels-1]/(b[sampledLevels-2]+1e-20), smooth), thin)
		var loss float32
		for level := range levels {
			texels := g.TexelsAt(axis, spans[axis], int8(level+atlas.MinLevel))
			switch {
			case level < sampledLevels:
				loss = b[level]
			case texels > 0:
				loss, ratio = loss*ratio, min(ratio, sharp)
			}
			o.loss[axis][level], o.texels[axis][level] = loss+r.leak[axis][level], float32(texels)
			// A chart that others share must stay as it is collapsed.
			if g.guests && g.Texels[axis] == 0 && texels > 0 {
				o.loss[axis][level] = math.MaxFloat32 / 4
			}
		}
	}
	o.fill = min(float32(r.cells)*cellArea/float32(spans[0]*spans[1]), 1)
	return o
}

// pricing turns shapes into the texels that they take on a page.
type pricing struct {
	gap   float32 // what a chart takes beyond its own length
	price float32 // an estimate of that of a texel, which decides what to cut
}

func (p pricing) texels(o *options, level [2]int8) float32 {
	return p.rectangle(o.fill, o.texels[0][level[0]-atlas.MinLevel], o.texels[1][level[1]-atlas.MinLevel])
}

func (p pricing) rectangle(fill, x, y float32) float32 {
	// Other charts fill only some of the holes.
	return (0.25+0.75*fill)*x*y + p.gap*(x+y+p.gap)
}

func (p pricing) cutTexels(length float32) float32 { return (p.gap + 1) * (length + p.gap) }

func (p pricing) detailTexels(d *atlas.Chart) float32 {
	box := (float32(d.Texels[0]) + p.gap) * (float32(d.Texels[1]) + p.gap)
	return min(box, 1.5*p.cutTexels(d.Length))
}

func (o *options) lossAt(level [2]int8) float32 {
	return o.loss[0][level[0]-atlas.MinLevel] + o.loss[1][level[1]-atlas.MinLevel]
}

// A choice must cost less than this share of another to displace it, so that rounding breaks no tie.
const clearly = 0.9999

// best returns the levels with the least loss + price × texels, and that sum.
func (p pricing) best(o *options, price float32) (best [2]int8, least float32) {
	least = math.MaxFloat32
	// Of equals, the first is kept, so the order is outward from the density that was asked for.
	order, toBeat := [levels]int8{0, -1, 1, -2, 2}, clearly*least
	for _, x := range &order {
		loss, texels := o.loss[0][x-atlas.MinLevel], o.texels[0][x-atlas.MinLevel]
		if loss >= toBeat {
			continue
		}
		for _, y := range &order {
			k := y - atlas.MinLevel
			if sum := loss + o.loss[1][k] + price*p.rectangle(o.fill, texels, o.texels[1][k]); sum < toBeat {
				best, least, toBeat = [2]int8{x, y}, sum, clearly*sum
			}
		}
	}
	return best, least
}
