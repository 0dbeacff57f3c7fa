package bvh

import "math"

const binCount = 16

// grid cuts the range of some boxes' middles into bins, along each axis.
type grid struct {
	start, scale [4]float32
}

// bins holds the union and the number of the boxes whose middles fall in each bin, along each axis.
type bins struct {
	bounds [3][binCount]box
	counts [binCount][4]int32
}

// costs holds, by bin and then axis, the cost of a cut just before that bin.
type costs [binCount][4]float32

// split reorders boxes into two groups by the surface area heuristic, and returns the size of the
// first. It returns 0 if it can tell none apart.
func split(boxes []box) int {
	var low, high [4]float32
	if useAVX2 {
		centroidRangeAVX2(boxes, &low, &high)
	} else {
		centroidRange(boxes, &low, &high)
	}
	var g grid
	for axis := range 3 {
		// Just short of binCount, so that the highest middle falls in the last bin.
		if scale := binCount * 0.9999 / (high[axis] - low[axis]); scale < infinity {
			g.start[axis], g.scale[axis] = low[axis], scale
		}
	}
	var c costs
	if useAVX2 {
		sahCostsAVX2(boxes, &g, &c)
	} else {
		sahCosts(boxes, &g, &c)
	}
	axis, bin := c.cheapest(&g)
	if bin == 0 {
		return 0
	}
	return partition(boxes, &g, axis, bin)
}

// cheapest returns the cut that costs least, or bin 0 if none has a finite cost.
func (c *costs) cheapest(g *grid) (axis, bin int) {
	// The cut rides in the low bits of its cost, so that finding it takes no branch.
	best := int64(rank(infinity)) << 32
	for axis := range 3 {
		if g.scale[axis] == 0 {
			continue
		}
		for bin := 1; bin < binCount; bin++ {
			best = min(best, int64(rank(c[bin][axis]))<<32|int64(axis*binCount+bin))
		}
	}
	return int(int32(best)) / binCount, int(int32(best)) % binCount
}

func centroidRange(boxes []box, low, high *[4]float32) {
	for axis := range 3 {
		low[axis], high[axis] = infinity, -infinity
		for i := range boxes {
			middle := boxes[i].centroid(axis)
			low[axis], high[axis] = min(low[axis], middle), max(high[axis], middle)
		}
	}
}

// sahCosts fills in the cost of every cut: each side's area times the leaves that it needs.
func sahCosts(boxes []box, g *grid, c *costs) {
	var b bins
	for axis := range 3 {
		for bin := range binCount {
			b.bounds[axis][bin] = emptyBox
		}
		for i := range boxes {
			bin := int((boxes[i].centroid(axis) - g.start[axis]) * g.scale[axis])
			b.bounds[axis][bin].include(&boxes[i])
			b.counts[bin][axis]++
		}
		side, count := emptyBox, int32(0)
		add := func(bin int) float32 {
			side.include(&b.bounds[axis][bin])
			count += b.counts[bin][axis]
			return float32(side.area() * float32((count+width-1)/width))
		}
		for bin := 1; bin < binCount; bin++ {
			c[bin][axis] = add(bin - 1)
		}
		side, count = emptyBox, 0
		for bin := binCount - 1; bin > 0; bin-- {
			c[bin][axis] += add(bin)
		}
	}
}

// partition moves the boxes that fall before a bin to the front, and returns their number.
func partition(boxes []box, g *grid, axis, bin int) int {
	front, start, scale := 0, g.start[axis], g.scale[axis]
	for i := range boxes {
		past := float32((boxes[i].centroid(axis)-start)*scale) - float32(bin)
		boxes[i], boxes[front] = boxes[front], boxes[i]
		front += int(math.Float32bits(past) >> 31) // a branch here would be a coin toss
	}
	return front
}
