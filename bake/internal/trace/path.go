package trace

import (
	"math"
	"slices"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/scene"
)

// paths is a wavefront: a batch of paths that take each bounce together, so that the kernels get many rays a call.
// Paths that end drop out, and each of the rest keeps the slot that it started in.
type paths struct {
	samples2D  [surface.Batch + 7]scene.Vec2 // that the first rays are aimed by, and room for aimRays to read on
	rays       [surface.Batch]bvh.Ray
	hits       [surface.Batch]bvh.Hit
	throughput [surface.Batch]scene.RGB
	points     [surface.Batch]surface.Point // where each ray leaves from; a probe's has no normal
	slots      [surface.Batch]uint8
	count      int
	into       *rayResults
}

func (p *paths) launch(i int, u, v float32) {
	from := &p.points[i]
	p.rays[i] = surface.Endless(from.Origin, from.Above(sample.CosineHemisphere(from.Normal, u, v)))
}

// tracePaths takes the first count rays through their bounces, and fills in what each has seen.
// misRatio is the number of light samples for each of these rays.
func (t *Tracer) tracePaths(count, bounces int, misRatio float32, into *rayResults) {
	p := &t.paths
	p.into, p.count = into, count
	t.paired.batch += surface.Batch
	copy(p.throughput[:count], whole)
	copy(p.slots[:count], inOrder[:])
	for group := range t.lights.Groups {
		clear(into.radiance[group][:count])
	}
	t.Closest(p.rays[:count], p.hits[:count], p.throughput[:count], &t.random)
	t.resolveFirstHits(t.cache.level(bounces - 1))
	for depth := 1; p.count > 0; depth++ {
		t.PreferFronts(p.rays[:p.count], p.hits[:p.count])
		t.addEmitted(misRatio, depth == 1)
		if depth > bounces {
			return
		}
		if cached := t.cache.level(bounces - depth); cached != nil {
			t.readCache(cached)
		}
		t.paired.depth = uint32(depth)
		t.bounce()
		t.sampleLights()
		t.russianRoulette(depth)
		t.Closest(p.rays[:p.count], p.hits[:p.count], p.throughput[:p.count], &t.random)
		misRatio = 1
	}
}

// The throughputs and the slots that paths start with.
var (
	whole   = slices.Repeat([]scene.RGB{scene.Grey(1)}, surface.Batch)
	inOrder = func() (slots [surface.Batch]uint8) {
		for i := range slots {
			slots[i] = uint8(i)
		}
		return slots
	}()
)

// addEmitted adds the light of the sky and the emissive surfaces that the rays have found.
func (t *Tracer) addEmitted(misRatio float32, first bool) {
	p := &t.paths
	for i := range p.count {
		ray, hit, weight := &p.rays[i], p.hits[i], p.throughput[i]
		for {
			if hit.Triangle < 0 || t.FaceIn(hit.Triangle, &t.spare).Material.Emits {
				found := t.emitted(ray, &hit, p.points[i].Normal)
				if !first && hit.Triangle >= 0 {
					found.PDF /= float32(t.emitterStride)
				}
				if found.PDF > 0 {
					found.Light = found.Light.Scale(powerHeuristic(p.pdf(i), misRatio*found.PDF))
				}
				p.into.add(found.Group, p.slots[i], weight.Mul(found.Light))
			}
			if hit.Triangle < 0 || t.FaceIn(hit.Triangle, &t.spare).CastsShadows() {
				break
			}
			// What casts no shadow still reflects, but hides no source of light.
			rays, hits, weights := [1]bvh.Ray{surface.Past(*ray, hit)}, [1]bvh.Hit{}, [1]scene.RGB{weight}
			t.Closest(rays[:], hits[:], weights[:], &t.random)
			hit, weight = hits[0], weights[0]
		}
		if hit.Triangle < 0 {
			t.addOtherSkies(i, weight, misRatio)
		}
		if first {
			p.into.distances[p.slots[i]] = min(hit.Distance, surface.MaxDistance)
		}
	}
}

// pdf returns that of the direction which a path has just taken.
func (p *paths) pdf(i int) float32 {
	if p.points[i].Normal == (scene.Vec3{}) {
		return 1 / (4 * math.Pi)
	}
	return max(p.rays[i].Direction.Dot(p.points[i].Normal), 1e-9) / math.Pi
}

// emitted returns the radiance that starts where a ray ends, and the PDF with which light sampling finds it.
func (t *Tracer) emitted(ray *bvh.Ray, hit *bvh.Hit, normal scene.Vec3) light.Sample {
	if hit.Triangle < 0 {
		radiance, density := t.lights.Sky.Eval(ray.Direction)
		return light.Sample{Light: radiance, PDF: density, Group: t.lights.SkyGroup}
	}
	f := t.Face(hit.Triangle)
	if f.Instance.LOD.Level > 0 || !f.Material.DoubleSided && t.Backface(ray, hit) {
		return light.Sample{}
	}
	return light.Sample{
		Light: f.Material.Emission(f.Location(hit.U, hit.V)), PDF: t.lights.Emitters.PDF(ray, normal, hit),
		Group: f.Material.Group,
	}
}

// bounce moves the paths to the surfaces that they hit, and drops those that end there.
func (t *Tracer) bounce() {
	p, kept := &t.paths, 0
	for i := range p.count {
		hit := &p.hits[i]
		if hit.Triangle < 0 {
			continue
		}
		f := t.FaceIn(hit.Triangle, &t.spare)
		var u float32
		if f.Translucent() {
			u, _ = t.draw(p.slots[i], drawSide)
		}
		weight, behind := f.Scatter(hit, f.Normal.Dot(p.rays[i].Direction) > 0, u)
		weight = p.throughput[i].Mul(weight)
		if weight == (scene.RGB{}) {
			continue
		}
		p.points[kept].Set(f, t.Position(hit.Triangle, hit.U, hit.V), hit.U, hit.V, behind)
		p.throughput[kept], p.slots[kept] = weight, p.slots[i]
		kept++
	}
	p.count = kept
}

// sampleLights is next-event estimation: it adds the light that falls on each path's surface.
func (t *Tracer) sampleLights() {
	lights := t.lights
	for i := range lights.Lamps[:lights.Suns] {
		if sun := &lights.Lamps[i]; sun.Indirect > 0 {
			t.sampleFromPaths(sun.Indirect, 1, drawSun, sun.SampleFrom)
		}
	}
	if lights.HasLocal() {
		t.sampleFromPaths(1, 1, drawLamp, lights.SampleLocal)
	}
	if lights.Emitters.Any() {
		t.sampleFromPaths(1, t.emitterStride, drawEmitter, lights.Emitters.Sample)
	}
	if lights.Sky.Sampled() {
		t.sampleFromPaths(1, 1, drawSky, lights.SampleSky)
	}
	for _, pick := range t.otherSkies {
		t.sampleFromPaths(1, 1, drawSky, pick)
	}
}

// sampleFromPaths samples a kind of light from one path in every stride.
func (t *Tracer) sampleFromPaths(scale float32, stride int, purpose draw, pick lightSampler) {
	p, each := &t.paths, float32(stride)
	for i := int(t.random.Next() * each); i < p.count; i += stride {
		from := &p.points[i]
		u, v := t.draw(p.slots[i], purpose)
		towards := pick(from, u, v)
		cosine := towards.Direction.Dot(from.Normal) / math.Pi
		if !(cosine > 0 && towards.Distance > 0) || towards.Direction.Dot(from.GeometricNormal) <= 0 {
			continue
		}
		weight := scale * each * cosine
		if towards.PDF > 0 {
			weight *= powerHeuristic(towards.PDF/each, cosine)
		}
		t.shadows.queue(from.Origin, &towards, p.throughput[i].Mul(towards.Light).Scale(weight), tag{slot: p.slots[i]})
	}
	for i, share := range t.traceShadows(true) {
		p.into.add(int(t.shadows.tags[i].group), t.shadows.tags[i].slot, share)
	}
}

// russianRoulette ends dim paths and makes the rest brighter to match (Arvo and Kirk, "Particle Transport and Image
// Synthesis", 1990). One draw serves the whole batch, so the number that go on is as near as can be to the expected
// one, and adds no noise of its own.
//
// Deep paths must be ever brighter to go on. Their light is smooth, and even among white walls the cost then grows only
// with the logarithm of their length.
func (t *Tracer) russianRoulette(depth int) {
	const fullDepth = 12
	thinning := min(fullDepth/float32(depth), 1)
	p, kept := &t.paths, 0
	credit := t.random.Next()
	for i := range p.count {
		chance := min(thinning*(1+t.reprieves[p.slots[i]])*p.throughput[i].Peak(), 1)
		if t.paired.on {
			credit, _ = t.draw(p.slots[i], drawSurvival)
		}
		credit += chance
		if credit < 1 {
			continue
		}
		credit--
		p.points[kept], p.throughput[kept], p.slots[kept] = p.points[i], p.throughput[i].Scale(1/chance), p.slots[i]
		u, v := t.draw(p.slots[kept], drawBounce)
		p.launch(kept, u, v)
		kept++
	}
	p.count = kept
}
