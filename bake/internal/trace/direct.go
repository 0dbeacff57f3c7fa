package trace

import (
	"math"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/scene"
)

// The streams of a texel's sequence. Each lamp has its own, from lampStreams on.
const (
	gatherStream   = 0
	emitterStreams = 1 // emissive surfaces and the sky
	cacheStream    = 3
	finalStream    = 4
	lampStreams    = 5
)

// A lamp that can add less than these shares to the light found so far is worth few rays, or not worth measuring.
const weakShare, faintShare = 0.5, 0.02

type rankedLamp struct {
	light.Choice
	bound float32 // times its weight
	group int
}

// before orders lamps by group, and within one the strongest first, and last those drawn by chance.
func (r *rankedLamp) before(o *rankedLamp) bool {
	if r.group != o.group {
		return r.group < o.group
	}
	return r.Weight == 1 && (o.bound < r.bound || o.Weight != 1)
}

// lampLight adds the light that comes straight from lamps, or as much of it as bounces on. Each light
// group is taken by itself, since a game may turn off the sun beside which a lamp is faint.
func (t *Tracer) lampLight(points []texel.Sample, samples int, bouncing bool) {
	t.bouncing, t.edges = bouncing, t.edges[:0]
	most := 8 + samples/8
	t.rankLamps(points, 2*most)
	for lamps := t.lamps; len(lamps) > 0; {
		count := 1
		for count < len(lamps) && lamps[count].group == lamps[0].group {
			count++
		}
		t.groupLight(points, samples, lamps[:count], most)
		lamps = lamps[count:]
	}
}

// groupLight measures each of a group's strongest lamps, which leaves no noise under hard lights, and samples the rest
// (Ward, "Adaptive Shadow Testing for Ray Tracing", 1991).
func (t *Tracer) groupLight(points []texel.Sample, samples int, lamps []rankedLamp, most int) {
	found, measured := &t.result.Groups[lamps[0].group].Direct.Mean, 0
	for _, ranked := range lamps[:min(len(lamps), most)] {
		if ranked.Weight != 1 || ranked.bound < faintShare*found.Luminance() {
			break
		}
		t.measureLamp(points, samples, ranked.Index, measured == 0, ranked.bound < weakShare*found.Luminance())
		measured++
	}
	t.sampleLamps(points, lamps[measured:], 2+samples/4, found.Luminance())
}

// receiverOf returns the bounds of some points.
func receiverOf(points []texel.Sample) light.Receiver {
	var step, turn scene.Vec3
	first := &points[0]
	for i := range points {
		step, turn = step.Add(points[i].Origin.Sub(first.Origin)), turn.Add(points[i].Normal.Sub(first.Normal))
	}
	each := 1 / float32(len(points))
	to := light.Receiver{At: first.Origin.AddScaled(step, each), Normal: first.Normal.AddScaled(turn, each)}
	for i := range points {
		step, turn := points[i].Origin.Sub(to.At), points[i].Normal.Sub(to.Normal)
		to.Margin, to.Tilt = max(to.Margin, step.Dot(step)), max(to.Tilt, turn.Dot(turn))
	}
	to.Margin, to.Tilt = sample.Sqrt(to.Margin), sample.Sqrt(to.Tilt)
	return to
}

// rankLamps lists some lamps that stand for all that can reach the points, in order.
func (t *Tracer) rankLamps(points []texel.Sample, size int) {
	to := receiverOf(points)
	t.lamps, t.beams = t.lamps[:0], t.beams[:0]
	for _, choice := range t.cutter.Cut(t.lights, &to, t.bouncing, size, &t.random) {
		lamp := &t.lights.Lamps[choice.Index]
		if bound := choice.Weight * lamp.Strength(t.bouncing) * lamp.Bound(&to); bound > 0 {
			t.lamps, t.beams = append(t.lamps, rankedLamp{choice, bound, lamp.Group}), append(t.beams, lamp.Beam(&to))
		}
	}
	kept := 0
	for first := 0; first < len(t.beams); first += surface.Batch {
		for k, stopped := range t.Stopped(t.beams[first:min(first+surface.Batch, len(t.beams))]) {
			if stopped {
				continue
			}
			ranked, i := t.lamps[first+k], kept
			for ; i > 0 && ranked.before(&t.lamps[i-1]); i-- {
				t.lamps[i] = t.lamps[i-1]
			}
			t.lamps[i] = ranked
			kept++
		}
	}
	t.lamps = t.lamps[:kept]
}

// measureLamp casts a few rays at a lamp, and many more if they find the edge of a shadow.
func (t *Tracer) measureLamp(points []texel.Sample, samples, index int, strongest, weak bool) {
	lamp := &t.lights.Lamps[index]
	few, many := min(len(points), 4+4*min(samples/64, 1)), len(points)
	switch {
	case lamp.Area():
		few, many = max(4, samples/4), max(4, samples)
	case lamp.Soft():
		few, many = max(4, samples/8), max(texel.MaxSamples, samples)
	case t.bouncing:
		few, many = min(len(points), 2), min(len(points), 8)
	case samples >= 16 && strongest:
		few = many // a sliver of the strongest light counts for much in a texel that is mostly in shadow
	case weak:
		few = min(len(points), 4)
	case len(points) < texel.MaxSamples:
		few = many // only a whole texel's leading points are centred on it
	}

	var sum lampSum
	t.castAtLamp(&sum, points, index, 0, few, few/2)
	if sum.uneven {
		t.castAtLamp(&sum, points, index, few, many, few/2)
		if !lamp.Soft() {
			t.edges = append(t.edges, shadowEdge{lamp: index, first: sum})
		}
	}
	t.addLamp(index, &sum, 1/sum.rays)
}

// addLamp counts a share of the rays to a lamp in the result.
func (t *Tracer) addLamp(index int, sum *lampSum, share float32) {
	group := t.lights.Lamps[index].Group
	t.result.addDirect(group, sum.light.Scale(share))
	towards := &t.result.Towards[group][0]
	for c := range towards {
		towards[c] = towards[c].AddScaled(sum.towards[c], share)
	}
}

// lampSum adds up rays to one lamp.
type lampSum struct {
	light   Estimate
	towards moment
	rays    float32
	offered float32 // the luminance with no shadow
	uneven  bool    // whether they let through different shares, as they do at the edge of a shadow
}

func (t *Tracer) castAtLamp(sum *lampSum, points []texel.Sample, index, from, to, run int) {
	sum.rays += float32(to - from)
	lamp, sequence, s := &t.lights.Lamps[index], t.sequence.Stream(lampStreams+uint32(index)), &t.shadows
	var offered [surface.Batch]float32
	for first := from; first < to; first += surface.Batch {
		last := min(first+surface.Batch, to)
		for i := first; i < last; i++ {
			var u, v, sign float32
			if lamp.Soft() {
				u, v = sequence.At(i)
				sign = half(i-from, run, to-from)
			}
			point := &points[i%len(points)]
			towards := lamp.Sample(point.Origin, u, v)
			t.queueShadowRay(point, &towards, lamp.Strength(t.bouncing), sign)
		}
		sum.uneven = sum.uneven || s.count > 0 && s.count < last-first
		for i, share := range s.light[:s.count] {
			offered[i] = share.Luminance()
			sum.offered += offered[i]
		}
		for i, share := range t.traceShadows(false) {
			luminance := share.Luminance()
			sum.light = sum.light.Add(Estimate{share, share.Scale(s.tags[i].sign)})
			if t.options.Directional() {
				sum.towards.add(s.rays[i].Direction, share)
			}
			gap := luminance - s.light[0].Luminance()/offered[0]*offered[i]
			sum.uneven = sum.uneven || gap > 0.01*offered[i] || -gap > 0.01*offered[i]
		}
	}
}

// flushDirect casts the queued shadow rays, and counts what they let through as direct light.
func (t *Tracer) flushDirect(farField bool) {
	for i, share := range t.traceShadows(farField) {
		if tag := &t.shadows.tags[i]; share.Luminance() > 0 {
			t.result.addDirect(int(tag.group), Estimate{share, share.Scale(tag.sign)})
			t.result.Towards[tag.group][0].add(t.shadows.rays[i].Direction, share)
		}
	}
}

// sampleLamps spreads some rays over many weak lamps, in proportion to their strength, by systematic
// sampling (Madow, "On the Theory of Systematic Sampling, II", 1949). It takes
// fewer where they can add little to the light that has been found.
func (t *Tracer) sampleLamps(points []texel.Sample, lamps []rankedLamp, rays int, found float32) {
	if len(lamps) == 0 {
		return
	}
	var total float32
	for _, ranked := range lamps {
		total += ranked.bound
	}
	share := min(3*total/(total+found), 1)
	rays = 2 + 2*int(share*float32(rays)/2)
	step := total / float32(rays)
	due, cast := step*t.random.Next(), 0
	for _, ranked := range lamps {
		for due -= ranked.bound; due < 0 && cast < rays; due += step {
			point, lamp := &points[cast%len(points)], &t.lights.Lamps[ranked.Index]
			towards := lamp.Sample(point.Origin, t.random.Next(), t.random.Next())
			t.queueShadowRay(point, &towards, ranked.Weight*lamp.Strength(t.bouncing)*step/ranked.bound,
				half(cast, 1, rays))
			cast++
			if t.shadows.count == surface.Batch {
				t.flushDirect(false)
			}
		}
	}
	t.flushDirect(false)
}

// referenceLampLight is lampLight as a textbook has it: for each sample, a ray to each sun and to one other lamp.
func (t *Tracer) referenceLampLight(points []texel.Sample, samples int) {
	for stream := range t.lights.Suns + 1 {
		pick := t.lights.SampleDirect
		strength := float32(1)
		if stream < t.lights.Suns {
			sun := &t.lights.Lamps[stream]
			pick, strength = sun.SampleFrom, sun.Strength(false)
		} else if !t.lights.HasLocal() {
			return
		}
		sequence := t.sequence.Stream(lampStreams + uint32(stream))
		for i := range samples {
			point := &points[i%len(points)]
			u, v := sequence.At(i)
			towards := pick(&point.Point, u, v)
			t.queueShadowRay(point, &towards, strength/float32(samples), half(i, samples/2, samples))
			if t.shadows.count == surface.Batch || i == samples-1 {
				t.flushDirect(false)
			}
		}
	}
}

// sampleEmitters is next-event estimation for emissive surfaces and the sky's bright parts. The hemisphere's rays can
// find those too, so it weighs its samples by MIS.
func (t *Tracer) sampleEmitters(points []texel.Sample, lightSamples int, misRatio float32) {
	for stream, pick := range t.hittable {
		t.sampleSource(points, lightSamples, misRatio, stream, pick)
	}
}

func (t *Tracer) sampleSource(points []texel.Sample, samples int, misRatio float32, stream int, pick lightSampler) {
	sequence := t.sequence.Stream(emitterStreams + uint32(stream))
	for i := range samples {
		point := &points[i%len(points)]
		u, v := sequence.At(i)
		towards := pick(&point.Point, u, v)
		other := towards.Direction.Dot(point.Normal) / math.Pi
		t.queueShadowRay(point, &towards, powerHeuristic(misRatio*towards.PDF, other)/float32(samples),
			half(i, samples/2, samples))
		if t.shadows.count == surface.Batch || i == samples-1 {
			t.flushDirect(true)
		}
	}
}

// powerHeuristic returns the MIS weight of a sample, from the PDF of its own technique and that of the other, each
// times its number of samples (Veach and Guibas, 1995).
func powerHeuristic(own, other float32) float32 {
	if !(other > 0) {
		return 1
	}
	ratio := other / own
	return 1 / (1 + ratio*ratio)
}

// queueShadowRay queues the shadow ray from a point towards a light.
func (t *Tracer) queueShadowRay(point *texel.Sample, towards *light.Sample, weight, sign float32) {
	cosine := towards.Direction.Dot(point.Normal)
	if !(cosine > 0 && towards.Distance > 0) {
		return
	}
	origin := point.Origin
	if towards.Direction.Dot(point.GeometricNormal) <= 0 && point.Face != NoFace {
		origin = t.terminatorOrigin(point)
	}
	t.shadows.queue(origin, towards, towards.Light.Scale(cosine*weight/math.Pi), tag{sign: sign})
}

// terminatorOrigin returns where to look from for light that a smooth shape would get but that lies below
// its flat facet. Only such light is looked for from there, so flat faces keep their true shadows
// (Hanika, "Hacking the Shadow Terminator", 2021).
func (t *Tracer) terminatorOrigin(point *texel.Sample) scene.Vec3 {
	// Twice the offset clears the neighbouring facets too.
	raised := point.Origin.AddScaled(t.TerminatorOffset(point.Face, point.U, point.V), 2)
	if t.ClosestOpaqueHit(surface.Segment(point.Origin, raised)).Triangle >= 0 {
		return point.Origin
	}
	return raised
}
