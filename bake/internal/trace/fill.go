package trace

import (
	"kiln/bake/internal/texel"
	"kiln/config"
	"kiln/scene"
)

// cachePass is a rough pass over a job's texels, which gives the cache one level.
type cachePass struct{ bounces, rays int }

// cachePasses returns the two passes that come before the final gather. Every ray that reads a level
// averages its errors with other texels', so few rays are enough.
func (o *options) cachePasses() (first, second cachePass) {
	return cachePass{max(o.Bounces-2, 0), 2 + o.Samples/64}, cachePass{max(o.Bounces-1, 0), 4 + o.Samples/16}
}

// blurred reports whether the pass has so few rays that its light must be. That lightens corners a little.
func (s cachePass) blurred() bool { return s.rays < 128 }

// placeAndLight finds where one of the cache's texels lies, and notes that in it. It returns the texel's direct light
// and shadowmask. One of the guard band only lends its light to others, and is sampled more roughly.
func (t *Tracer) placeAndLight(index int, own bool) *result {
	c := t.cache
	at := &c.texels[index]
	if !t.place(&c.targets[at.Target], at, t.options.Samples) {
		return &t.result
	}
	points, samples := t.footprint.All, samplesFor(t.options.Samples, 3*at.Covered())
	c.albedo[index] = t.meanAlbedo(points)
	if middle, flat := t.footprint.Middle(); flat && at.State == texel.Open && !at.Climbed {
		at.Origin, c.even[index] = middle, true
	}
	if at.State != texel.Open {
		c.clearings[index] = t.Clearing(at, c.targets[at.Target].Size)
	}
	t.clearResult(samples)
	if !own {
		samples = samplesFor(samples, 0)
	}
	t.sampleEmitters(points, (samples+1)/2, t.options.misRatio())
	if !t.lights.IndirectEqualsDirect {
		lightSamples := t.result
		t.lampLight(points, 4+samples/8, true)
		t.keepDirect(index)
		t.result = lightSamples
	}
	t.lampLight(points, samples, false)
	t.shadowmask(points)
	if own && samples >= minSamplesToRefine && at.State != texel.Moved && !at.Climbed {
		t.refineEdges(&c.targets[at.Target], at)
	}
	if t.lights.IndirectEqualsDirect {
		t.keepDirect(index)
	}
	return &t.result
}

func (t *Tracer) keepDirect(index int) {
	for group, direct := range t.cache.direct {
		direct[index] = t.result.Groups[group].Direct.Mean
	}
}

// meanAlbedo returns the albedo that a ray which stops at the points can expect.
func (t *Tracer) meanAlbedo(points []texel.Sample) scene.RGB {
	var sum scene.RGB
	var total float32
	for i := range min(len(points), 4+t.options.Samples/32) {
		f := &t.Faces[points[i].Face]
		spot := f.Location(points[i].U, points[i].V)
		stopped, _ := f.Material.Opacity(spot)
		stopped += 1e-6 // a ray can stop on a texel whose points are all cut out
		sum, total = sum.AddScaled(f.Material.Albedo(spot), stopped), total+stopped
	}
	return sum.Scale(1 / total)
}

// firstPassRun is how many texels take their first pass together.
const firstPassRun = 64

// firstPass sends a few whole paths from each of the run of texels that one is the first of, if any.
func (t *Tracer) firstPass(first int, pass cachePass) {
	if first%firstPassRun != 0 {
		return
	}
	c, b := t.cache, &t.batch
	b.bounces, b.deliver, t.block.taking = pass.bounces, (*Tracer).takeFirstPass, -1
	for index := first; index < min(first+firstPassRun, len(c.texels)); index++ {
		at := &c.texels[index]
		target := &c.targets[at.Target]
		if at.State == texel.Buried {
			continue
		}
		if target.Instance.LOD != t.LOD {
			t.flush()
		}
		t.seed(target, at, pass.rays)
		t.single[0].Point = at.Point
		t.frames.set(t.single[:], 0)
		sequence, rays := t.sequence.Stream(gatherStream), samplesFor(pass.rays, at.Area)
		// Most of a white room's light is in the long paths of this pass, and their noise would shift the whole room.
		var reprieve float32
		if pass.bounces > config.MaxBounceLimit {
			const pale, white = 0.75, 0.85
			reprieve = min(max((c.albedo[index].Peak()-pale)/(white-pale), 0), 1)
		}
		for from := 0; from < rays; {
			count := min(rays-from, b.room())
			for i := range count {
				point := &t.paths.samples2D[b.count+i]
				point.X, point.Y = sequence.At(from + i)
				t.rayWeights[b.count+i], t.reprieves[b.count+i] = 1/float32(rays), reprieve
			}
			from += count
			t.send(index, &t.frames, count, from == rays)
		}
	}
	t.flush()
	clear(t.reprieves[:])
}

func (t *Tracer) takeFirstPass(r run) {
	if t.block.taking != r.owner {
		t.block.taking = r.owner
		t.clearResult(0)
		clear(t.brightest[:len(t.cache.signals)])
	}
	t.accumulate(&t.seen, r.from, t.rayWeights[r.from:r.to])
	t.trackBrightest(&t.seen, r.from, t.rayWeights[r.from:r.to], t.cache.texels[r.owner].Origin)
	if r.last {
		t.keepInCache(r.owner)
	}
}

// secondPass takes a later pass of the block that a texel is the first of, if any.
func (t *Tracer) secondPass(first int, pass cachePass) {
	rays := float32(pass.rays)
	t.gatherBlock(first,
		gathering{rays: rays, strata: rays / 2.5, bounces: pass.bounces, signals: len(t.cache.signals), forCache: true},
		(*Tracer).keepInCache)
}

func (t *Tracer) keepInCache(index int) {
	for signal, seen := range t.cache.brightest {
		seen[index] = t.brightest[signal]
	}
	for group, gathered := range t.cache.gathered {
		gathered[index] = t.result.Groups[group].Gathered.Mean
	}
}
