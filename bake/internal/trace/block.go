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

// keeper takes a tracer's result as that of a texel.
type keeper func(t *Tracer, texel int)

// block is the texels of one chart in one square of its layout.
type block struct {
	gathering
	members   []member
	side      int // of the grid of strata
	variances variances
	gathered  [maxLightSignals]float32 // the mean of its members'
	visible   []*hotSpot
	keep      keeper
	taking    int // the member whose rays the result is of

	memberRoom  [blockSide * blockSide]member
	visibleRoom [maxVisible]*hotSpot
}

// variances are, by signal and stratum, half the squared difference between pilots: an estimate of variance.
type variances [maxSignals][maxStrata]float32

type member struct {
	index     int
	frames    frames
	sequence  sample.Sequence
	gathered  [maxLightSignals]float32 // the luminance of each signal, by the last pass
	pilots    rayResults
	variances variances
	counts    [maxStrata]int // of all its rays
}

// finalGather finds the gathered light of the block that a texel is the first of, if any, and hands each
// of its wanted texels' results to keep. Effort scales the number of rays.
func (t *Tracer) finalGather(first int, effort float32, wanted []bool, keep keeper) {
	g := gathering{
		rays: effort * float32(t.options.gatherRays()), bounces: t.options.Bounces, signals: len(t.cache.signals),
		noise: float32(t.options.Noise), wanted: wanted,
	}
	g.strata = g.rays / 5
	if g.noise > 0 {
		g.strata = min(g.strata, 0.01/(g.noise*g.noise)) // or the pilots alone would pass the target
	}
	if t.options.occlusion() {
		g.signals += 2
	}
	t.gatherBlock(first, g, keep)
}

func (t *Tracer) gatherBlock(first int, g gathering, keep keeper) {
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
	b.keep, b.taking = keep, -1
	for _, step := range [2]struct {
		send    func(*Tracer, int)
		deliver func(*Tracer, run)
	}{{(*Tracer).sendPilots, (*Tracer).takePilots}, {(*Tracer).sendRest, (*Tracer).takeRest}} {
		t.batch.bounces, t.batch.deliver = b.bounces, step.deliver
		for i := range b.members {
			step.send(t, i)
		}
		t.flush()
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

// sendPilots sends a member's two rays through each stratum.
func (t *Tracer) sendPilots(member int) {
	b := &t.block
	m, strata := &b.members[member], b.side*b.side
	if t.batch.room() < 2*strata {
		t.flush()
	}
	at := &t.cache.texels[m.index]
	target := &t.cache.targets[at.Target]
	t.seed(target, at, 1)
	if b.forCache || t.cache.even[m.index] {
		t.footprint.MoveTo(texel.Sample{Point: at.Point})
	} else {
		t.findAgain(target, at, 0)
	}
	m.sequence = t.sequence.Stream(finalStream)
	if b.forCache {
		m.sequence = t.sequence.Stream(cacheStream)
	}
	t.random = m.sequence.Random()
	m.frames.set(t.footprint.All, t.random.Next())
	for stratum := range strata {
		t.queue(m, stratum, 0, 2, t.batch.count+2*stratum)
	}
	t.send(member, &m.frames, 2*strata, true)
}

// takePilots keeps what a member's pilots have seen, and notes how they differ.
func (t *Tracer) takePilots(r run) {
	b := &t.block
	m := &b.members[r.owner]
	m.pilots.copyFrom(&t.seen, t.lights.Groups, r.from, r.to)
	for signal := range b.signals {
		for stratum := range b.side * b.side {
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

// sendRest sends the rest of a member's rays.
func (t *Tracer) sendRest(member int) {
	m, queued := &t.block.members[member], 0
	counts := m.counts[:t.block.side*t.block.side]
	t.allocate(m, counts)
	for stratum, count := range counts {
		for from := 2; from < count; {
			to, slot := min(count, from+t.batch.room()-queued), t.batch.count+queued
			t.queue(m, stratum, from, to, slot)
			t.rayWeights.fill(slot, from, to, count, 1/float32(count*len(counts)))
			queued, from = queued+to-from, to
			if queued == t.batch.room() {
				t.send(member, &m.frames, queued, false)
				queued = 0
			}
		}
	}
	t.send(member, &m.frames, queued, true)
}

// takeRest sets the result from a member's pilots and the rest of its rays.
func (t *Tracer) takeRest(r run) {
	b := &t.block
	m := &b.members[r.owner]
	take := func(v *rayResults, first int, weights []float32) {
		t.accumulate(v, first, weights)
		if b.forCache {
			t.trackBrightest(v, first, weights, m.frames.all[0].Origin)
			t.cache.noteDistances(m.index, v.distances[first:][:len(weights)])
		}
	}
	if b.taking != r.owner {
		b.taking = r.owner
		t.clearResult(0)
		clear(t.brightest[:len(t.cache.signals)])
		var weights rayWeights
		counts := m.counts[:b.side*b.side]
		for stratum, count := range counts {
			weights.fill(2*stratum, 0, 2, count, 1/float32(count*len(counts)))
		}
		take(&m.pilots, 0, weights[:2*len(counts)])
	}
	take(&t.seen, r.from, t.rayWeights[r.from:r.to])
	if r.last {
		b.keep(t, m.index)
	}
}
