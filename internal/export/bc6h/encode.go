package bc6h

import (
	"context"
	"sync"

	"github.com/x448/float16"

	"kiln/scene"
)

const maxHalf = 0x7BFF

var halves = sync.OnceValue(func() *[maxHalf + 1]float32 {
	var table [maxHalf + 1]float32
	for i := range table {
		table[i] = float16.Frombits(uint16(i)).Float32()
	}
	return &table
})

// Encode returns a picture's blocks, row by row, and the picture that a GPU reads from them.
//
// It seeks the minCost squared error as a share of each texel's luminance, or of floor if that is more.
// Weights say how much each texel counts: one of zero may come out as anything. If they are nil, all
// count the same.
func Encode(ctx context.Context, p *scene.Picture, weights []float32, floor float32) ([]byte, *scene.Picture, error) {
	across, down := (p.Width+3)/4, (p.Height+3)/4
	out, decoded := make([]byte, across*down*blockBytes), scene.NewPicture(p.Width, p.Height)
	for row := 0; row < down && ctx.Err() == nil; row++ {
		for column := range across {
			var at [16]int
			var t tile
			for i := range at {
				x, y := 4*column+i%4, 4*row+i/4
				at[i] = -1
				if x < p.Width && y < p.Height {
					at[i] = y*p.Width + x
					weight := float32(1)
					if weights != nil {
						weight = weights[at[i]]
					}
					t.set(i, p.Pix[at[i]], weight, floor)
				}
			}
			b := t.compress()
			b.pack(out[(row*across+column)*blockBytes:])
			var palettes [2][16][3]float32
			for region := range b.mode.regions {
				b.palette(region, &palettes[region])
			}
			for i, index := range b.indices {
				if c := palettes[b.split().region(i)][index]; at[i] >= 0 {
					decoded.Pix[at[i]] = scene.RGB{R: c[0], G: c[1], B: c[2]}
				}
			}
		}
	}
	return out, decoded, ctx.Err()
}

// tile is the texels of one block.
type tile struct {
	light [16][3]float32
	cost  [16]float32 // of a squared difference in light
	// code is the light on the scale of 16 bits along which a GPU blends, which is nearly logarithmic.
	code [16][3]float32
	// pull is the cost of a squared difference in code.
	pull [16][3]float32
	// total is the sum of the weights.
	total float32
}

func (t *tile) set(i int, c scene.RGB, weight, floor float32) {
	for k, v := range [3]float32{c.R, c.G, c.B} {
		if v > 0 {
			t.light[i][k] = min(v, 65504)
		}
	}
	light := t.light[i]
	level := max(scene.RGB{R: light[0], G: light[1], B: light[2]}.Luminance(), floor, 1e-4)
	t.cost[i] = weight / (level * level)
	t.total += weight
	for k, v := range light {
		t.code[i][k] = codeOf(v)
		share := max(v/level, 0.2)
		t.pull[i][k] = weight * share * share
	}
}

func codeOf(light float32) float32 {
	return (float32(min(float16.Fromfloat32(light).Bits(), maxHalf)) + 0.5) * 64 / 31
}

// liftBlacks keeps a channel that is next to nothing from drawing a line out over many octaves in
// which no difference shows. A channel that is black throughout stays black.
func (t *tile) liftBlacks() {
	const unseen = 1.0 / 256
	for k := range 3 {
		var brightest float32
		for i := range t.cost {
			if t.cost[i] > 0 {
				brightest = max(brightest, t.code[i][k])
			}
		}
		for i, light := range t.light {
			if floor := unseen * max(light[0], light[1], light[2]); light[k] < floor {
				t.code[i][k] = max(t.code[i][k], min(codeOf(floor), brightest))
			}
		}
	}
}

// compress tries one region, and then two in the most promising partitions, unless one is close enough.
func (t *tile) compress() block {
	const closeEnough, partitionsTried = 0.002, 4
	best := search{tile: t, best: block{mode: oneRegionModes[0]}}
	if t.total == 0 {
		return best.best
	}
	t.liftBlacks()
	best.minCost = t.choose(&best.best)
	best.try(oneRegionModes, 0, partition{})
	if best.minCost > t.total*closeEnough*closeEnough {
		for _, s := range t.rankPartitions()[:partitionsTried] {
			best.try(twoRegionModes, s, partitions[s])
		}
		best.polish()
	}
	return best.best
}

// choose gives each texel its best index, and returns the block's cost.
func (t *tile) choose(b *block) (cost float32) {
	for region := range b.mode.regions {
		cost += t.chooseIn(b, region)
	}
	return cost
}

func (t *tile) chooseIn(b *block, region int) (cost float32) {
	var palette [16][3]float32
	b.palette(region, &palette)
	s := b.split()
	for i := range t.light {
		if s.region(i) != region {
			continue
		}
		count := len(blends[b.mode.regions])
		if s.anchors(i) {
			count /= 2
		}
		red, green, blue := t.light[i][0], t.light[i][1], t.light[i][2]
		minCost, chosen := float32(1e30), 0
		for index := range palette[:count] {
			c := &palette[index]
			if d := (c[0]-red)*(c[0]-red) + (c[1]-green)*(c[1]-green) + (c[2]-blue)*(c[2]-blue); d < minCost {
				minCost, chosen = d, index
			}
		}
		b.indices[i] = uint8(chosen)
		cost += minCost * t.cost[i]
	}
	return cost
}

// search holds the best block so far.
type search struct {
	*tile
	best    block
	minCost float32
}

// try fits a line to each region, and codes those in the finest modes that can hold them. A mode that
// falls just short is tried too, since finer endpoints can be worth a shorter line.
func (s *search) try(modes []*mode, index int, split partition) {
	const slack, refits = 1.5, 2
	var lines [2]line
	for region := range modes[0].regions {
		lines[region] = s.fit(split, region)
	}
	for _, m := range modes {
		b := block{mode: m, partition: index}
		excess := b.quantize(&lines)
		if excess > slack {
			continue
		}
		cost, moved := s.choose(&b), lines
		for range refits {
			next := b
			for region := range m.regions {
				s.refit(&b, region, &moved[region])
			}
			next.quantize(&moved)
			nextCost := s.choose(&next)
			if nextCost >= cost {
				break
			}
			b, cost = next, nextCost
		}
		if cost < s.minCost {
			s.best, s.minCost = b, cost
		}
		if excess <= 1 {
			return
		}
	}
}

// polish nudges each number of each endpoint, keeping what helps.
func (s *search) polish() {
	for region := range s.best.mode.regions {
		minCost := s.chooseIn(&s.best, region)
		for n := range 6 {
			for _, step := range [2]int32{-1, 1} {
				next := s.best
				next.ends[2*region+n/3][n%3] += step
				if !next.holds(n % 3) {
					continue
				}
				if cost := s.chooseIn(&next, region); cost < minCost {
					s.best, minCost = next, cost
					break
				}
			}
		}
	}
}

// reach returns the values that a channel of any endpoint but the first can have.
func (b *block) reach(channel int) (low, high int32) {
	m, top := b.mode, int32(1)<<b.mode.precision-1
	if m.delta[channel] == m.precision {
		return 0, top
	}
	first, half := b.ends[0][channel], int32(1)<<(m.delta[channel]-1)
	return max(first-half, 0), min(first+half-1, top)
}

func (b *block) holds(channel int) bool {
	low, high := b.reach(channel)
	for _, end := range b.ends[:2*b.mode.regions] {
		if end[channel] < low || end[channel] > high {
			return false
		}
	}
	return true
}

// quantize sets the endpoints to the nearest that the mode has. It returns the longest offset that was
// wanted, as a multiple of the longest that the mode holds.
func (b *block) quantize(lines *[2]line) (excess float32) {
	m := b.mode
	scale, top := float32(int(1)<<m.precision)/65536, int32(1)<<m.precision-1
	for c := range 3 {
		b.ends[0][c] = min(max(int32(lines[0][0][c]*scale), 0), top)
		low, high := b.reach(c)
		for end := 1; end < 2*m.regions; end++ {
			wanted := min(max(int32(lines[end/2][end%2][c]*scale), 0), top)
			b.ends[end][c] = min(max(wanted, low), high)
			if b.ends[end][c] != wanted {
				offset := wanted - b.ends[0][c]
				excess = max(excess, float32(max(offset+1, -offset))/float32(int(1)<<(m.delta[c]-1)))
			}
		}
	}
	return excess
}
