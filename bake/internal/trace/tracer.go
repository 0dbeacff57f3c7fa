package trace

import (
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/config"
	"kiln/internal/base/pool"
)

// options are the settings that tracing reads.
type options struct {
	config.Trace
	config.Maps
	aoDistance float32 // 0 if AO is not wanted
}

// A path with no limit still ends here, or it never would in a closed room of albedo 1. What it has left of its light
// by then is under 1% at an albedo of 0.98.
const maxBounces = 256

// gatherRays returns about how many rays a texel's final gather takes, if its light is of usual noise.
func (o *options) gatherRays() int { return o.Samples + o.Samples/4 + min(o.Samples, 32) }

// misRatio returns the number of light samples of one kind, for each ray of the final gather.
func (o *options) misRatio() float32 { return float32((o.Samples+1)/2) / float32(o.gatherRays()) }

func (o *options) occlusion() bool { return o.AO || o.SkyOcclusion }

// Tracer is one worker's state. It allocates nothing per texel.
type Tracer struct {
	texel.Placer
	lights     *light.Set
	options    options
	hittable   []lightSampler // the sources that a ray can also find by hitting them
	otherSkies []lightSampler // the last of those

	emitterStride int
	reprieves     [surface.Batch]float32 // by slot: how much milder Russian roulette is for its path
	cache         *cache
	bouncing      bool // whether lamps are being measured for the light that they bounce

	footprint  texel.Footprint
	single     [1]texel.Sample
	spare      surface.Face
	sequence   sample.Sequence
	random     sample.Random
	paired     paired
	cutter     light.Cutter
	lamps      []rankedLamp
	beams      []surface.Beam // to each of lamps, while they are ranked
	edges      []shadowEdge
	paths      paths
	lookup     lookup
	batch      batch
	frames     frames
	seen       rayResults
	rayWeights rayWeights
	block      block
	brightest  [maxLightSignals]brightest
	shadows    shadows
	result     result
}

// lightSampler picks a direction from a point towards some light.
type lightSampler func(p *surface.Point, u, v float32) light.Sample

func (in *Integrator) newTracers(t *pool.Task, c *cache) []*Tracer {
	tracers := make([]*Tracer, t.Workers())
	for i := range tracers {
		tracers[i] = in.newTracer(c)
	}
	return tracers
}

func (in *Integrator) newTracer(c *cache) *Tracer {
	lights := in.Lights
	t := &Tracer{lights: lights, cache: c, options: options{Trace: in.Settings.Trace, Maps: in.Settings.Maps}}
	t.Caster = &surface.Caster{World: in.World}
	if t.options.Bounces == config.UnlimitedBounces {
		t.options.Bounces = maxBounces
	}
	if t.options.AO {
		t.options.aoDistance = float32(t.options.AODistance)
	}
	// Sampling emitters is the costliest part of a bounce, and matters least where there are lamps too.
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
	t.otherSkies = t.otherSkySamplers()
	t.hittable = append(t.hittable, t.otherSkies...)
	return t
}

// Groups returns the number of light groups, which is one if the world has none.
func (t *Tracer) Groups() int { return t.lights.Groups }

// traceTexel finds where a texel lies, notes that in it, and path traces its light. The result is good
// until the next call.
func (t *Tracer) traceTexel(target *texel.Target, at *texel.Texel) *result {
	if t.place(target, at, t.options.Samples) {
		samples := samplesFor(t.options.Samples, at.Covered())
		t.pathTrace(t.footprint.All, samples)
		t.shadowmask(t.footprint.All)
	}
	return &t.result
}

func (t *Tracer) seed(target *texel.Target, at *texel.Texel, samples int) {
	width := target.Raster.Width
	t.LOD = target.Instance.LOD
	t.sequence = sample.ForTexel(target.Seed, int(at.Index)%width, int(at.Index)/width, samples)
	t.random = t.sequence.Random()
}

// findAgain finds the points of a texel that has been placed, in one of the patterns.
func (t *Tracer) findAgain(target *texel.Target, at *texel.Texel, pattern int) {
	if at.State == texel.Moved {
		t.footprint.MoveTo(texel.Sample{Point: at.Point})
		return
	}
	t.footprint.FindIn(t.World, target, int(at.Index), pattern)
	if at.Climbed {
		t.Climb(&t.footprint)
	}
	if at.State == texel.Crossed {
		t.KeepInSight(&t.footprint, &at.Point)
	}
}

// place finds a texel's points and state, and reports whether it can have light.
func (t *Tracer) place(target *texel.Target, at *texel.Texel, samples int) bool {
	points := &t.footprint
	t.seed(target, at, samples)
	t.clearResult(0)
	points.Find(t.World, target, int(at.Index))
	at.Climbed, at.State = t.Climb(points), texel.Open
	if enclosure := t.Enclosure(&points.All[points.Anchor].Point, points.Size); enclosure != texel.Outside {
		at.State = t.resolveEnclosed(enclosure)
		t.clearResult(0)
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
func (t *Tracer) resolveEnclosed(enclosure texel.Enclosure) texel.State {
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
	case inside == 0 && enclosure == texel.Enclosed && t.Sealed(&t.footprint):
		return texel.Buried
	default:
		return texel.Open
	}
}

// pathTrace sets the result by path tracing.
func (t *Tracer) pathTrace(points []texel.Sample, samples int) {
	t.clearResult(samples)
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
