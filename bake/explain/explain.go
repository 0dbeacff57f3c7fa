// Package explain tells where the light at one point comes from. It path traces the point afresh, and keeps each
// source's light apart.
package explain

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/scene"
	"kiln/scene/quality"
)

// Share is what one source gives the point, as a texel holds it.
type Share struct {
	Source          quality.Object // Sky, Distant, or a light or an object that glows
	Direct, Bounced scene.RGB
	Live            bool // an engine draws its direct light, so the lightmap lacks it

	// These say why direct light is missing, or some of it.
	Miss    Miss
	Blocker string // the object that stops most of it
}

// Light returns the luminance of all that the source gives.
func (s *Share) Light() float64 { return float64(s.Direct.Add(s.Bounced).Luminance()) }

// The sources that are no one thing in a file.
var (
	Sky     = quality.Object{Name: "Sky"}
	Distant = quality.Object{Name: "Distant lights"}
)

// Miss is why a light does not shine on a point.
type Miss string

// The reasons.
const (
	Blocked    Miss = "blocked"
	Behind     Miss = "behind the surface"
	OutOfRange Miss = "out of range"
	AimedAway  Miss = "aimed away"
)

// Scene is a job with its geometry.
type Scene struct {
	Job       *plan.Job
	World     *surface.World
	Instances []*surface.Instance // of the job's members
	Realtime  []scene.Light       // which a job leaves out
}

type tracer struct {
	surface.Caster
	job     *plan.Job
	others  *light.Set // the emitters, the sky and the distant lights
	lamps   []lamp
	objects map[*surface.Instance]quality.Object
	random  sample.Random

	shares   map[quality.Object]*Share
	blockers map[*Share]map[string]float32 // the light that each object stops
}

type lamp struct {
	light.Lamp
	share *Share
}

// Trace returns the share of each source at a point on a surface, the largest first.
func Trace(s Scene, position mgl64.Vec3, normal scene.Vec3) []Share {
	job := s.Job
	t := &tracer{
		Caster: surface.Caster{World: s.World}, job: job, random: sample.ForTexel(1, 0, 0, 1).Random(),
		others:  light.NewSet(nil, &job.Distant, job.Origin, s.World, job.Sky.Sampler, job.Groups),
		objects: map[*surface.Instance]quality.Object{},
		shares:  map[quality.Object]*Share{}, blockers: map[*Share]map[string]float32{},
	}
	for i, m := range job.Members {
		t.objects[s.Instances[i]] = quality.Object{Name: m.Name, File: m.File, ID: m.ID}
	}
	for _, l := range slices.Concat(job.Lights, s.Realtime) {
		own := lamp{light.NewLamp(&l, job.Origin), t.share(quality.Object{Name: l.Name, File: l.File, ID: l.ID})}
		own.share.Live = l.Mode != scene.Baked && l.Mode != scene.Subtractive
		if l.Mode == scene.Realtime {
			own.Indirect = 0
		}
		t.lamps = append(t.lamps, own)
	}
	for _, l := range t.others.Lamps {
		t.lamps = append(t.lamps, lamp{l, t.share(Distant)})
	}

	at := scene.Narrow(position.Sub(job.Origin))
	at = at.AddScaled(normal, max(5e-4, 1e-5*at.Len()))
	point := surface.Point{Origin: at, Normal: normal, GeometricNormal: normal}
	t.direct(&point)
	t.bounced(&point)
	return t.results()
}

func (t *tracer) share(source quality.Object) *Share {
	if t.shares[source] == nil {
		t.shares[source] = &Share{Source: source}
	}
	return t.shares[source]
}

const directSamples = 4096

func (t *tracer) direct(p *surface.Point) {
	add := func(share *Share, s *light.Sample, weight float32) {
		offered := s.Light.Scale(weight * facing(p, s))
		// As in a bake, the far field hides the sky, and casts no sun's shadow straight onto a texel.
		arrived := t.arriving(p, s, offered, share.Source == Sky)
		share.Direct = share.Direct.Add(arrived)
		if arrived.Peak() == 0 && offered.Peak() > 0 {
			t.blame(share, p, s, offered.Luminance())
		}
	}
	for _, l := range t.lamps {
		samples := 1
		if l.Soft() && l.Reaches(p.Origin, 0) {
			samples = 256
		}
		sequence := sample.ForTexel(2, 0, 0, samples)
		for i := range samples {
			u, v := sequence.At(i)
			s := l.Sample(p.Origin, u, v)
			add(l.share, &s, 1/float32(samples))
		}
		switch centre := l.Sample(p.Origin, 0.5, 0.5); {
		case !l.Reaches(p.Origin, 0):
			l.share.Miss = cmp.Or(l.share.Miss, OutOfRange)
		case centre.Light.Peak() == 0:
			l.share.Miss = AimedAway
		case facing(p, &centre) == 0:
			l.share.Miss = Behind
		}
	}
	sequence := sample.ForTexel(3, 0, 0, directSamples)
	for i := range directSamples {
		u, v := sequence.At(i)
		t.sampleSurroundings(p, u, v, func(share *Share, s *light.Sample) { add(share, s, 1.0/directSamples) })
	}
}

// facing returns what turns a sample's light into that of a texel.
func facing(p *surface.Point, s *light.Sample) float32 {
	if !(s.Distance > 0 && s.Direction.Dot(p.GeometricNormal) > 0) {
		return 0
	}
	return max(s.Direction.Dot(p.Normal), 0) / math.Pi
}

// sampleSurroundings draws one estimate of the emitters' light, and one of the sky's in two parts.
func (t *tracer) sampleSurroundings(p *surface.Point, u, v float32, use func(*Share, *light.Sample)) {
	if t.others.Emitters.Any() {
		if s := t.others.Emitters.Sample(p, u, v); s.Light.Peak() > 0 {
			use(t.share(t.emitterAt(p, &s)), &s)
		}
	}
	sky := t.others.Sky
	if !sky.Shines() {
		return
	}
	// The balance heuristic joins a cosine-weighted direction and one towards the image's bright parts.
	s := light.Sample{Direction: sample.CosineHemisphere(p.Normal, u, v), Distance: surface.MaxDistance}
	radiance, pdf := sky.Eval(s.Direction)
	s.Light = radiance.Scale(1 / max(pdf+facing(p, &s), 1e-9))
	use(t.share(Sky), &s)
	if sky.Sampled() {
		s = t.others.SampleSky(p, u, v)
		s.Light = s.Light.Scale(s.PDF / (s.PDF + facing(p, &s)))
		use(t.share(Sky), &s)
	}
}

// emitterAt returns the object that an emitter's sample lies on, which is just past the end of its shadow ray.
func (t *tracer) emitterAt(p *surface.Point, s *light.Sample) quality.Object {
	const tries = 8 // of faces in the same place, and of a blended one that lets a ray through
	rays := [1]bvh.Ray{{Origin: p.Origin, Direction: s.Direction, Near: s.Distance, Far: s.Distance*1.01 + 0.01}}
	for range tries {
		hits, weights := [1]bvh.Hit{}, [1]scene.RGB{}
		t.Closest(rays[:], hits[:], weights[:], &t.random)
		t.PreferFronts(rays[:], hits[:])
		if hits[0].Triangle < 0 {
			continue
		}
		if f := t.Face(hits[0].Triangle); f.Material.Emits {
			return cmp.Or(t.objects[f.Instance], Distant)
		}
		rays[0] = surface.Past(rays[0], hits[0])
	}
	return quality.Object{Name: "Other emitters"}
}

// arriving returns the part of some light that nothing stops.
func (t *tracer) arriving(p *surface.Point, s *light.Sample, offered scene.RGB, farField bool) scene.RGB {
	if offered.Peak() == 0 {
		return scene.RGB{}
	}
	rays, passed := [1]bvh.Ray{{Origin: p.Origin, Direction: s.Direction, Far: s.Distance}}, [1]scene.RGB{offered}
	t.Transmittance(rays[:], passed[:], farField)
	if t.others.HasDistant {
		t.KeepToRoutes(rays[:], passed[:], func(int) surface.Route { return s.Route })
	}
	return passed[0]
}

func (t *tracer) blame(share *Share, p *surface.Point, s *light.Sample, stopped float32) {
	name := "the far field"
	hit := t.ClosestOpaqueHit(bvh.Ray{Origin: p.Origin, Direction: s.Direction, Far: s.Distance})
	if hit.Triangle >= 0 {
		name = cmp.Or(t.objects[t.Face(hit.Triangle).Instance].Name, name)
	}
	if t.blockers[share] == nil {
		t.blockers[share] = map[string]float32{}
	}
	t.blockers[share][name] += stopped
}

// bounced adds the light that reaches a point by way of other surfaces.
func (t *tracer) bounced(from *surface.Point) {
	const lampSamples = 2e6 // every lamp is sampled at every bounce
	paths := min(max(lampSamples/(len(t.lamps)+1), 256), 8192)
	sequence := sample.ForTexel(4, 0, 0, paths)
	for i := range paths {
		p, throughput := *from, scene.Grey(1)
		u, v := sequence.At(i)
		for depth := 1; depth-1 != t.job.Settings.Trace.Bounces; depth++ {
			if !t.step(&p, &throughput, u, v) {
				break
			}
			t.gather(&p, throughput.Scale(1/float32(paths)))
			survival := min(throughput.Peak(), 0.95)
			if t.random.Next() >= survival {
				break
			}
			throughput, u, v = throughput.Scale(1/survival), t.random.Next(), t.random.Next()
		}
	}
}

// step moves a path to the next surface, and reports whether there is one that reflects.
func (t *tracer) step(p *surface.Point, throughput *scene.RGB, u, v float32) bool {
	rays := [1]bvh.Ray{surface.Endless(p.Origin, p.Above(sample.CosineHemisphere(p.Normal, u, v)))}
	hits, weights := [1]bvh.Hit{}, [1]scene.RGB{*throughput}
	t.Closest(rays[:], hits[:], weights[:], &t.random)
	t.PreferFronts(rays[:], hits[:])
	hit := &hits[0]
	if hit.Triangle < 0 {
		return false
	}
	f := t.Face(hit.Triangle)
	weight, behind := f.Scatter(hit, t.Backface(&rays[0], hit), t.random.Next())
	*p, *throughput = t.PointAt(hit.Triangle, hit.U, hit.V), weights[0].Mul(weight)
	if behind {
		*p = p.Behind(&f)
	}
	return throughput.Peak() > 0
}

// gather adds the light that falls on a path's surface. A lamp that gives little of it is seldom tested for shadow.
func (t *tracer) gather(p *surface.Point, throughput scene.RGB) {
	const shadowRays = 4
	add := func(share *Share, s *light.Sample, weight float32) {
		offered := s.Light.Mul(throughput).Scale(weight * facing(p, s))
		share.Bounced = share.Bounced.Add(t.arriving(p, s, offered, true))
	}
	u, v := t.random.Next(), t.random.Next()
	t.sampleSurroundings(p, u, v, func(share *Share, s *light.Sample) { add(share, s, 1) })
	var total float32
	for _, l := range t.lamps {
		s := l.Sample(p.Origin, u, v)
		total += s.Light.Luminance() * facing(p, &s) * l.Indirect
	}
	for _, l := range t.lamps {
		s := l.Sample(p.Origin, u, v)
		chance := min(shadowRays*s.Light.Luminance()*facing(p, &s)*l.Indirect/total, 1)
		if t.random.Next() < chance {
			add(l.share, &s, l.Indirect/chance)
		}
	}
}

func (t *tracer) results() (shares []Share) {
	for _, share := range t.shares {
		var stopped, most float32
		blockers := t.blockers[share]
		for _, name := range slices.Sorted(maps.Keys(blockers)) {
			stopped += blockers[name]
			if blockers[name] > most {
				share.Blocker, most = name, blockers[name]
			}
		}
		if stopped > share.Direct.Luminance()/10 {
			share.Miss = Blocked
		} else if share.Direct.Peak() > 0 {
			share.Miss, share.Blocker = "", ""
		}
		shares = append(shares, *share)
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Light(), a.Light()), cmp.Compare(a.Source.Name, b.Source.Name),
			cmp.Compare(a.Source.ID, b.Source.ID))
	})
	return shares
}
