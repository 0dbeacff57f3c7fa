// Package trace estimates the light of texels and probes: by gathering from a cache, or by plain path tracing.
package trace

import (
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
)

// Options say how much effort a whole texel gets, and what is wanted of it beside light.
type Options struct {
	Samples, Bounces int
	Noise            float32 // the relative error at which a texel's gathering may stop, or 0; Texel ignores it
	PathTrace        bool    // whether Texel samples lamps as a textbook path tracer does

	Direction    bool
	AODistance   float32 // 0 if AO is not wanted
	SkyOcclusion bool
}

// Rays returns about how many rays a texel's final gather takes, if its light is of usual noise.
func (o Options) Rays() int { return 2*o.Samples + min(o.Samples, 32) }

// misRatio returns how many rays are aimed at a kind of source for each one of the final gather.
func (o Options) misRatio() float32 { return float32((o.Samples+1)/2) / float32(o.Rays()) }

func (o Options) occlusion() bool { return o.AODistance > 0 || o.SkyOcclusion }

// Tracer is one worker's state. It allocates nothing per texel.
type Tracer struct {
	texel.Placer
	lights   *light.Set
	options  Options
	hittable []lightSampler // the sources that a ray can also find by hitting them

	emitterStride int
	cache         *Cache
	bouncing      bool // whether lamps are being measured for the light that they bounce

	footprint texel.Footprint
	single    [1]texel.Sample
	sequence  sample.Sequence
	random    sample.Random
	cutter    light.Cutter
	lamps     []rankedLamp
	paths     paths
	frames    frames
	seen      rayResults
	shares    shares
	block     block
	brightest brightest
	shadows   shadows
	result    Result
}

// lightSampler picks a direction from a point towards some light.
type lightSampler func(p *surface.Point, u, v float32) light.Sample

// New returns a tracer of a world.
func New(world *surface.World, lights *light.Set, options Options) *Tracer {
	t := &Tracer{Placer: texel.Placer{Caster: &surface.Caster{World: world}}, lights: lights, options: options}
	// Aiming at emitters is the dearest part of a bounce, and the least of it where there are lamps too.
	t.emitterStride = 1
	if len(lights.Lamps) > 0 {
		t.emitterStride = 4
	}
	if lights.Emitters.Any() {
		t.hittable = append(t.hittable, lights.Emitters.Sample)
	}
	if lights.Sky.Sampled() {
		t.hittable = append(t.hittable, lights.SampleSky)
	}
	return t
}

// Groups returns the number of light groups, which is one if the world has none.
func (t *Tracer) Groups() int { return t.lights.Groups }

// Texel finds where a texel lies, notes that in it, and path traces its light. The result is good
// until the next call.
func (t *Tracer) Texel(target *texel.Target, at *texel.Texel) *Result {
	if t.place(target, at, t.options.Samples) {
		samples := samplesFor(t.options.Samples, at.Area)
		t.pathTrace(t.footprint.All, samples)
		t.shadowmask(t.footprint.All)
	}
	return &t.result
}

func (t *Tracer) seed(target *texel.Target, at *texel.Texel, samples int) {
	width := target.Raster.Width
	t.LOD, t.result = target.Instance.LOD, Result{}
	t.sequence = sample.ForTexel(target.Seed, int(at.Index)%width, int(at.Index)/width, samples)
	t.random = t.sequence.Random()
}

// findAgain finds the sites of a texel that has been placed.
func (t *Tracer) findAgain(target *texel.Target, at *texel.Texel) {
	t.seed(target, at, 1)
	if at.State == texel.Moved {
		t.footprint.MoveTo(texel.Sample{Point: at.Point})
		return
	}
	t.footprint.Find(t.World, target, int(at.Index))
	if at.Climbed {
		t.Climb(&t.footprint)
	}
	if at.State == texel.Crossed {
		t.Trim(&t.footprint)
	}
}

// place finds a texel's sites and state, and reports whether it can have light.
func (t *Tracer) place(target *texel.Target, at *texel.Texel, samples int) bool {
	points := &t.footprint
	t.seed(target, at, samples)
	points.Find(t.World, target, int(at.Index))
	at.Climbed, at.State = t.Climb(points), texel.Open
	if t.Enclosed(&points.All[points.Anchor].Point, points.Size) {
		at.State = t.resolveEnclosed()
		t.result = Result{}
	}
	if at.State == texel.Open && t.Trim(points) {
		at.State = texel.Crossed
	}
	at.Point, at.Area = points.All[points.Anchor].Point, points.Area
	return at.State != texel.Buried
}

// samplesFor spends less on a texel that stands for little surface.
func samplesFor(samples int, share float32) int {
	switch {
	case share > 0.6:
		return samples
	case share > 0.2:
		return max(samples/2, min(samples, 8))
	default:
		return max(samples/4, min(samples, 8))
	}
}

// resolveEnclosed decides about an enclosed texel. The inside of a solid is dark; a room that has light of
// its own is a room, whichever way its walls face.
func (t *Tracer) resolveEnclosed() texel.State {
	const probeSamples = 8
	probeAt := func(point texel.Sample) float32 {
		t.single[0] = point
		t.pathTrace(t.single[:], probeSamples)
		return t.result.Light.Total().Mean.Luminance()
	}
	inside := probeAt(t.footprint.All[t.footprint.Anchor])
	outside, found := t.Escape(&t.footprint)
	switch {
	case found && (inside == 0 || inside < probeAt(outside)/4):
		t.footprint.MoveTo(outside)
		return texel.Moved
	case inside == 0 && t.Sealed(&t.footprint):
		return texel.Buried
	default:
		return texel.Open
	}
}

// pathTrace sets the result by path tracing.
func (t *Tracer) pathTrace(points []texel.Sample, samples int) {
	t.result = Result{Samples: samples}
	lightSamples := (samples + 1) / 2
	misRatio := float32(lightSamples) / float32(samples)
	if t.options.PathTrace {
		t.referenceLampLight(points, samples)
	} else {
		t.lampLight(points, samples, false)
	}
	t.sampleEmitters(points, lightSamples, misRatio)
	t.gather(points, samples, t.options.Bounces, misRatio)
}
