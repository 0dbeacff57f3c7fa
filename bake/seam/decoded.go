package seam

import (
	"kiln/scene"
	"kiln/scene/quality"
)

// Decoder turns what a GPU has blended from some textures into light.
type Decoder func(blended []scene.RGBA) scene.RGB

// Decoded are seams after a lossy encoding. Raw is as they were baked, and Shipped as they decode.
type Decoded struct {
	quality.SeamErrors
	// Reopened is what encoding added to the bake's steps, where the two sides have much the same light.
	Reopened quality.Spread `json:"reopened"`
	Worst    quality.Place  `json:"worst,omitzero"`
}

// Measure returns the seams inside the chunk as they decode, and its border for MeasureDecodedBorder.
// Textures has, for each page, the texels of each texture that decode takes.
func (s *Shipped) Measure(textures [][][]scene.RGBA, decode Decoder) (inside Decoded, border []byte) {
	var tally decodedTally
	inner := s.encoded(s.inner, textures)
	for _, j := range s.joints {
		j.sides[0].set, j.sides[1].set = inner, inner
		tally.add(&j, decode, false)
	}
	return tally.sum(), s.encoded(s.outer, textures).Encode()
}

// encoded returns a copy of an edge set that has its baked colour, and then two layers for each texture: RGB, and
// alpha.
func (s *Shipped) encoded(from *EdgeSet, textures [][][]scene.RGBA) *EdgeSet {
	set := *from
	set.Layers = []Layer{*from.color()}
	for k := range textures[0] {
		colors, alphas := make([]scene.RGB, len(set.Addresses)), make([]scene.RGB, len(set.Addresses))
		for i, a := range set.Addresses {
			texel := textures[a.page()][k][a.index(s.pages[a.page()])]
			colors[i], alphas[i] = texel.RGB, scene.Grey(texel.A)
		}
		set.Layers = append(set.Layers, Layer{Raw: colors, Shipped: colors})
		set.Layers = append(set.Layers, Layer{Alpha: true, Raw: alphas, Shipped: alphas})
	}
	return &set
}

// MeasureDecodedBorder returns the seams between a chunk and its neighbours, from the borders that Measure returned.
func MeasureDecodedBorder(border []byte, neighbours [][]byte, decode Decoder) (Decoded, error) {
	sets, err := DecodeBorders(border, neighbours)
	if err != nil {
		return Decoded{}, err
	}
	own := sets[0]
	var tally decodedTally
	for _, neighbour := range sets[1:] {
		for _, j := range findJoints(nil, []*EdgeSet{own, neighbour}, false) {
			if j.sides[0].set != own {
				j.sides[0], j.sides[1] = j.sides[1], j.sides[0]
			}
			tally.add(&j, decode, true)
		}
	}
	return tally.sum(), nil
}

type decodedTally struct {
	before, after, reopened []weighted
	worst                   float32
	at                      quality.Place
	blended                 []scene.RGBA
}

// filtered reads an encoded set as a GPU does, which blends texels before they are decoded.
func (y *decodedTally) filtered(s *EdgeSet, read taps, decode Decoder) scene.RGB {
	y.blended = y.blended[:0]
	for k := 1; k+1 < len(s.Layers); k += 2 {
		y.blended = append(y.blended, scene.RGBA{RGB: read.read(s.Layers[k].Raw), A: read.read(s.Layers[k+1].Raw).R})
	}
	return decode(y.blended)
}

// add takes in a joint. A border's edges are all in the open, so there even the bake's large steps are seams.
func (y *decodedTally) add(j *joint, decode Decoder, isBorder bool) {
	near := &j.sides[0]
	own, other := near.set, j.sides[1].set
	floor, length := (own.color().Floor+other.color().Floor)/2, j.length/float32(j.points())
	j.each(func(t float32, a, b taps) {
		baked := relativeError(a.read(own.color().Raw), b.read(other.color().Raw), floor)
		decoded := relativeError(y.filtered(own, a, decode), y.filtered(other, b, decode), floor)
		if isBorder || baked <= openStep {
			y.before, y.after = append(y.before, weigh(baked, length)), append(y.after, weigh(decoded, length))
		}
		if baked > maxKeptStep {
			return
		}
		y.reopened = append(y.reopened, weigh(max(decoded-baked, 0), length))
		if decoded-baked > y.worst {
			y.worst = decoded - baked
			y.at = quality.Place{Object: near.object(), Position: near.edge.position(near.at(t)).Wide().Add(own.Origin)}
		}
	})
}

func (y *decodedTally) sum() Decoded {
	d := Decoded{Worst: y.at}
	d.Raw, d.Length = spread(y.before)
	d.Shipped, _ = spread(y.after)
	d.Reopened, _ = spread(y.reopened)
	return d
}
