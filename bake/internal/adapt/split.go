package adapt

import (
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/internal/base/pool"
)

// This file splits a large chart into pieces that want different levels.

const (
	// Pieces are made of tiles of this many cells a side, so they meet at texels that every level has.
	tileSide = 2 << -atlas.MinLevel
	// A split costs this many texels beyond its padding, for its triangles and its seam.
	splitTexels = 24
)

// cutSide returns a side's cuts along walls and between levels, and how many pieces they make.
func (s *sideLoss) cutSide(t *pool.Task, prices pricing) (cuts []atlas.Cut, pieces int) {
	walls, count := s.cutWalls(t, prices)
	if s.size[0] <= tileSide && s.size[1] <= tileSide || s.guests {
		return walls, count
	}
	k := splitter{grid: s.grid, pricing: prices, cuts: walls}
	roots := make([]int32, count)
	for i, tiles := range s.tiles(t, walls, count) {
		roots[i], _ = k.split(tiles)
	}
	renumber(k.cuts[:len(walls)], func(region int32) int32 { return roots[region] })
	return k.cuts, k.pieces
}

// tiles returns those of each region between walls.
func (s *sideLoss) tiles(t *pool.Task, walls []atlas.Cut, count int) [][]region {
	tiles, leafOf := make([][]region, count), s.leavesOf(t, walls)
	index, tileOf := map[[3]int32]int32{}, make([]int32, len(s.samples))
	var last [3]int32
	var tile int32
	for i := range s.samples {
		at, leaf := &s.samples[i], leafOf[i]
		if key := [3]int32{leaf, at.x / tileSide, at.y / tileSide}; i == 0 || key != last {
			var known bool
			if tile, known = index[key]; !known {
				tile = int32(len(tiles[leaf]))
				index[key], tiles[leaf] = tile, append(tiles[leaf], region{})
			}
			last = key
		}
		tiles[leaf][tile].addSample(at, &s.blur[i])
		tileOf[i] = tile
	}
	for i := range s.barriers {
		b := &s.barriers[i]
		if leaf := leafOf[b.ends[0]]; leaf == leafOf[b.ends[1]] {
			tiles[leaf][tileOf[b.ends[0]]].addBarrier(b)
		}
	}
	return tiles
}

type splitter struct {
	*grid
	pricing
	cuts   []atlas.Cut
	pieces int
}

func (k *splitter) cost(r *region) float32 {
	_, least := k.best(new(r.options(k.grid)), k.price)
	return least
}

// split builds a k-d tree over tiles down to single ones, and keeps the splits that pay, since a first may pay only
// with a second. It returns its node and its loss + price.
func (k *splitter) split(tiles []region) (node int32, price float32) {
	var all region
	for i := range tiles {
		all.add(&tiles[i])
	}
	cuts, pieces := len(k.cuts), k.pieces
	price = k.cost(&all)
	if len(tiles) > 1 && price > k.price*(2*k.gap*k.gap+splitTexels) {
		axis, at := k.bestSplit(tiles, &all)
		below := func(r region) bool { return r.low[axis] < at }
		count := 0
		for i := range tiles {
			if below(tiles[i]) {
				tiles[i], tiles[count] = tiles[count], tiles[i]
				count++
			}
		}
		line := atlas.Line{A: float32(1 - axis), B: float32(axis), C: -float32(at) / 2}
		k.cuts = append(k.cuts, atlas.Cut{Line: line})
		first, firstPrice := k.split(tiles[:count])
		second, secondPrice := k.split(tiles[count:])
		if sum := firstPrice + secondPrice + k.price*splitTexels; sum < price {
			k.cuts[cuts].Next = [2]int32{first, second}
			return int32(cuts), sum
		}
	}
	k.cuts, k.pieces = k.cuts[:cuts], pieces+1
	return ^int32(pieces), price
}

// bestSplit returns the axis and the cell at which to part tiles. If no split pays by itself, it halves them.
func (k *splitter) bestSplit(tiles []region, all *region) (bestAxis int, bestAt int32) {
	least, longest := k.cost(all), int32(0)
	pays := false
	for axis := range 2 {
		first := all.low[axis] / tileSide
		strips := make([]region, all.high[axis]/tileSide-first+1)
		for i := range tiles {
			strips[tiles[i].low[axis]/tileSide-first].add(&tiles[i])
		}
		if count := int32(len(strips)); !pays && count > longest {
			bestAxis, bestAt, longest = axis, (first+count/2)*tileSide, count
		}
		above := slices.Clone(strips)
		for i := len(strips) - 2; i > 0; i-- {
			above[i].add(&above[i+1])
		}
		var below region
		for i := 1; i < len(strips); i++ {
			below.add(&strips[i-1])
			if sum := k.cost(&below) + k.cost(&above[i]); sum < clearly*least {
				bestAxis, bestAt, least, pays = axis, (first+int32(i))*tileSide, sum, true
			}
		}
	}
	return bestAxis, bestAt
}
