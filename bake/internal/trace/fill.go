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

// smoothing returns how often the pass's light is blurred. With rays enough, not at all.
func (s cachePass) smoothing() int {
	switch {
	case s.rays < 16:
		return 2
	case s.rays < 128:
		return 1
	default:
		return 0
	}
}

// firstPass finds where one of the cache's texels lies, notes that in it, and takes its first pass.
// It returns the texel's direct light and shadowmask, which are final.
func (t *Tracer) firstPass(index int, pass cachePass) *result {
	c := t.cache
	at := &c.texels[index]
	if !t.place(&c.targets[at.Target], at, max(t.options.Samples, pass.rays)) {
		return &t.result
	}
	points, samples := t.footprint.All, samplesFor(t.options.Samples, 3*at.Covered())
	c.albedo[index] = t.meanAlbedo(points)
	if at.State != texel.Open {
		c.clearings[index] = t.Clearing(at, c.targets[at.Target].Size)
	}
	t.result = result{}
	clear(t.brightest[:])
	// Most of a white room's light is in the long paths of this pass, and their noise would shift the whole room.
	if pass.bounces > config.MaxBounceLimit {
		const pale, white = 0.75, 0.85
		t.reprieve = min(max((c.albedo[index].Peak()-pale)/(white-pale), 0), 1)
	}
	t.gather(points, samplesFor(pass.rays, at.Area), pass.bounces, t.options.misRatio())
	t.reprieve = 0
	t.keepInCache(index, &t.result)

	t.result = result{Samples: samples}
	t.sampleEmitters(points, (samples+1)/2, t.options.misRatio())
	if !t.lights.IndirectEqualsDirect {
		lightSamples := t.result
		t.lampLight(points, 4+samples/8, true)
		t.keepDirect(index)
		t.result = lightSamples
	}
	t.lampLight(points, samples, false)
	if t.lights.IndirectEqualsDirect {
		t.keepDirect(index)
	}
	t.shadowmask(points)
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

// secondPass takes a later pass of the block that a texel is the first of, if any.
func (t *Tracer) secondPass(first int, pass cachePass) {
	rays := float32(pass.rays)
	t.gatherBlock(first,
		gathering{rays: rays, strata: rays / 2.5, bounces: pass.bounces, signals: len(t.cache.signals), forCache: true},
		t.keepInCache)
}

func (t *Tracer) keepInCache(index int, r *result) {
	for signal, seen := range t.cache.brightest {
		seen[index] = t.brightest[signal]
	}
	for group, gathered := range t.cache.gathered {
		gathered[index] = r.Groups[group].Gathered.Mean
	}
}
