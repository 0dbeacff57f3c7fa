package trace

import (
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// This file is the gather that spends rays where the error is. The hemisphere is cut into strata, and
// each texel of a small block sends two pilot rays through each. Where the two differ, on the skyline
// or the edge of a sunlit wall, the block's other texels send more. A texel's own pilots have no say
// in its count, which keeps the mean unbiased.

const (
	blockSide = 4
	// The pilots of one texel fill at most a batch.
	maxSide, maxStrata = 8, surface.Batch / 2
	// The signals whose noise counts are those of light, AO and sky occlusion.
	maxSignals = maxLightSignals + 2
)

// gathering is what one pass over the blocks is for.
type gathering struct {
	rays     float32 // of a whole texel of usual noise
	strata   float32 // of a whole texel
	bounces  int
	signals  int
	noise    float32
	wanted   []bool // by texel; nil for all
	forCache bool   // whether it is for the cache, and may look from the middle of each texel alone
}

// block is the texels of one chart in one square of its layout.
type block struct {
	gathering
	members   []member
	side      int // of the grid of strata
	variances variances
	gathered  [maxLightSignals]float32 // the mean of its members'
	visible   []*hotSpot

	memberRoom  [blockSide * blockSide]member
	visibleRoom [maxVisible]*hotSpot
}

// variances are, by signal and stratum, half the squared difference between pilots: an estimate of variance.
type variances [maxSignals][maxStrata]float32

type member struct {
	index     int
	frames    frames
	sequence  sample.Sequence
	random    sample.Random
	gathered  [maxLightSignals]float32 // the luminance of each signal, by the last pass
	pilots    rayResults
	variances variances
}

// finalGather finds the gathered light of the block that a texel is the first of, if any, and hands each
// of its wanted texels' results to keep. Effort scales the number of rays.
func (t *Tracer) finalGather(first int, effort float32, wanted []bool, keep func(index int, r *result)) {
	g := gathering{
		rays: effort * float32(t.options.gatherRays()), bounces: t.options.Bounces, signals: len(t.cache.signals),
		noise: float32(t.options.Noise), wanted: wanted,
	}
	g.strata = g.rays / 8
	if g.noise > 0 {
		g.strata = min(g.strata, 0.01/(g.noise*g.noise)) // or the pilots alone would pass the target
	}
	if t.options.occlusion() {
		g.signals += 2
	}
	t.gatherBlock(first, g, keep)
}

func (t *Tracer) gatherBlock(first int, g gathering, keep func(index int, r *result)) {
	b := &t.block
	b.gathering = g
	maxWorth := b.collect(t.cache, first)
	if len(b.members) == 0 {
		return
	}
	// Where there is next to nothing to gather, as inside a solid, a few strata are enough to make sure.
	const faint = 0.1
	if light := b.recall(t.cache); light < faint && !g.forCache && !t.options.occlusion() {
		maxWorth *= light / faint
	}
	b.side = min(max(int(sample.Sqrt(g.strata*maxWorth)+0.5), 2), maxSide)
	for signal := range b.signals {
		clear(b.variances[signal][:])
	}
	t.LOD = t.cache.targets[t.cache.texels[first].Target].Instance.LOD
	t.findVisibleHotSpots()
	for i := range b.members {
		t.pilot(&b.members[i])
	}
	for i := range b.members {
		var room [maxStrata]int
		m, counts := &b.members[i], room[:b.side*b.side]
		t.allocate(m, counts)
		t.complete(m, counts)
		keep(m.index, &t.result)
	}
}

// effortFor returns how much of a whole texel's effort one deserves. The error over the whole surface is
// least if that goes by the root of the area on which it shows.
func effortFor(at *texel.Texel) float32 {
	share := min(at.Covered(), 1)
	if at.State == texel.Moved {
		share /= 4
	}
	size := min(at.Whole, 3)
	if size < 1 { // it is there for a shadow's edge, and the denoiser pools its bounced light with its neighbours'
		size = sample.Sqrt(size)
	}
	return sample.Sqrt(max(share, 1.0/16) * size)
}

// collect lists the lit and wanted texels of the block that starts at first, and returns the most that one is worth.
func (b *block) collect(c *cache, first int) (maxWorth float32) {
	b.members = b.memberRoom[:0]
	at := &c.texels[first]
	target := &c.targets[at.Target]
	r := target.Raster
	left, top := int(at.Index)%r.Width/blockSide*blockSide, int(at.Index)/r.Width/blockSide*blockSide
	for y := top; y < min(top+blockSide, r.Height); y++ {
		for place := y*r.Width + left; place < y*r.Width+min(left+blockSide, r.Width); place++ {
			index := int(target.Texels[place])
			if index < 0 || r.Owner[place] != r.Owner[at.Index] || c.texels[index].State == texel.Buried ||
				b.wanted != nil && !b.wanted[index] {
				continue
			}
			if len(b.members) == 0 && index != first {
				return 0
			}
			b.members = b.memberRoom[:len(b.members)+1]
			b.members[len(b.members)-1].index, maxWorth = index, max(maxWorth, effortFor(&c.texels[index]))
		}
	}
	return maxWorth
}

// recall notes what the last pass gathered. It returns the most of any signal, over the light that hardly shows.
func (b *block) recall(c *cache) (most float32) {
	for k, s := range c.signals {
		var all, dark float32
		for i := range b.members {
			m := &b.members[i]
			m.gathered[k] = 0
			for _, gathered := range c.gathered[s.from:s.to] {
				m.gathered[k] += gathered[m.index].Luminance()
			}
			all += m.gathered[k]
		}
		for _, floor := range c.dark[s.from:s.to] {
			dark += floor
		}
		b.gathered[k] = all / float32(len(b.members))
		most = max(most, b.gathered[k]/dark)
	}
	return most
}

// pilot sends a member's two rays through each stratum, and notes how they differ.
func (t *Tracer) pilot(m *member) {
	b, at := &t.block, &t.cache.texels[m.index]
	if target := &t.cache.targets[at.Target]; b.forCache {
		t.seed(target, at, 1)
		t.footprint.MoveTo(texel.Sample{Point: at.Point})
		m.sequence = t.sequence.Stream(cacheStream)
	} else {
		t.findAgain(target, at)
		m.sequence = t.sequence.Stream(finalStream)
	}
	t.random = m.sequence.Random()
	m.frames.set(t.footprint.All, t.random.Next())
	strata := b.side * b.side
	for stratum := range strata {
		t.queue(m, stratum, 0, 2, 2*stratum)
	}
	t.traceHemisphere(&m.frames, 2*strata, b.bounces, t.options.misRatio(), &m.pilots)
	m.random = t.random

	for signal := range b.signals {
		for stratum := range strata {
			gap := t.signal(&m.pilots, signal, 2*stratum) - t.signal(&m.pilots, signal, 2*stratum+1)
			m.variances[signal][stratum] = gap * gap / 2
			b.variances[signal][stratum] += gap * gap / 2
		}
	}
}

func (t *Tracer) signal(v *rayResults, signal, slot int) float32 {
	lights := t.cache.signals
	signal -= len(lights)
	switch {
	case signal < 0:
		return lights[signal+len(lights)].luminance(v, slot)
	case signal == 0 && v.distances[slot] <= t.options.aoDistance,
		signal == 1 && t.options.SkyOcclusion && v.distances[slot] == surface.MaxDistance:
		return 1
	default:
		return 0
	}
}

// queue puts some of a stratum's points in the batch, from a slot on.
func (t *Tracer) queue(m *member, stratum, from, to, slot int) {
	side := t.block.side
	net, each := m.sequence.Net(stratum), 1/float32(side)
	left, top := float32(uint8(stratum)%uint8(side)), float32(uint8(stratum)/uint8(side))
	samples := t.paths.samples2D[slot : slot+to-from]
	for i := range samples {
		u, v := net.At(from + i)
		samples[i] = scene.Vec2{X: (left + u) * each, Y: (top + v) * each}
	}
}

// complete sends the rest of a member's rays, and sets the result from them and its pilots.
func (t *Tracer) complete(m *member, counts []int) {
	t.result, t.random = result{}, m.random
	clear(t.brightest[:])
	take := func(v *rayResults, slots int) {
		t.accumulate(v, slots)
		if t.block.forCache {
			t.trackBrightest(v, slots, m.frames.all[0].Origin)
		}
	}
	for stratum, count := range counts {
		t.rayWeights.fill(2*stratum, 0, 2, count, 1/float32(count*len(counts)))
	}
	take(&m.pilots, 2*len(counts))
	slot := 0
	flush := func() {
		t.traceHemisphere(&m.frames, slot, t.block.bounces, t.options.misRatio(), &t.seen)
		take(&t.seen, slot)
		slot = 0
	}
	for stratum, count := range counts {
		for from := 2; from < count; {
			to := min(count, from+surface.Batch-slot)
			t.queue(m, stratum, from, to, slot)
			t.rayWeights.fill(slot, from, to, count, 1/float32(count*len(counts)))
			slot, from = slot+to-from, to
			if slot == surface.Batch {
				flush()
			}
		}
	}
	if slot > 0 {
		flush()
	}
}
