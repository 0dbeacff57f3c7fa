package trace

import (
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// Survey is a rough pass over a job's texels, which gives the cache one level.
type Survey struct{ Bounces, Rays int }

// Surveys returns the two passes that come before the final gather. Every ray that reads a level
// averages its errors with other texels', so few rays are enough.
func (o Options) Surveys() (first, second Survey) {
	return Survey{max(o.Bounces-2, 0), 2 + o.Samples/64}, Survey{max(o.Bounces-1, 0), 4 + o.Samples/10}
}

// smoothing returns how often the survey's light is blurred. With rays enough, not at all.
func (s Survey) smoothing() int {
	switch {
	case s.Rays < 16:
		return 2
	case s.Rays < 128:
		return 1
	default:
		return 0
	}
}

// UseCache gives the tracer the cache that it fills and reads.
func (t *Tracer) UseCache(cache *Cache) { t.cache = cache }

// Begin finds where one of the cache's texels lies, notes that in it, and takes its first survey.
// It returns the texel's direct light and shadowmask, which are final.
func (t *Tracer) Begin(index int, survey Survey) *Result {
	c := t.cache
	at := &c.texels[index]
	if !t.place(&c.targets[at.Target], at, max(t.options.Samples, survey.Rays)) {
		return &t.result
	}
	sites, samples := t.sites.All, thrift(t.options.Samples, 3*at.Share)
	c.albedo[index] = t.meanAlbedo(sites)
	t.result, t.glimpse = Result{}, glimpse{}
	t.gather(sites, thrift(survey.Rays, at.Share), survey.Bounces, t.options.rivalry())
	t.keepSurveyed(index, &t.result)

	t.result = Result{Samples: samples}
	t.aimedLight(sites, (samples+1)/2, t.options.rivalry())
	if !t.lights.BounceAsTheyShine {
		aimed := t.result
		t.lampLight(sites, 4+samples/8, true)
		t.keepDirect(index)
		t.result = aimed
	}
	t.lampLight(sites, samples, false)
	if t.lights.BounceAsTheyShine {
		t.keepDirect(index)
	}
	t.shadowmask(sites)
	return &t.result
}

func (t *Tracer) keepDirect(index int) {
	for group, direct := range t.cache.direct {
		direct[index] = t.result.Groups[group].Direct.Mean
	}
}

// meanAlbedo returns the albedo that a ray which stops at the sites can expect.
func (t *Tracer) meanAlbedo(sites []texel.Site) scene.RGB {
	var sum scene.RGB
	var total float32
	for i := range min(len(sites), 4+t.options.Samples/32) {
		f := &t.Faces[sites[i].Face]
		spot := f.Spot(sites[i].U, sites[i].V)
		stopped, _ := f.Material.Opacity(spot)
		stopped += 1e-6 // a ray can stop on a texel whose sites are all cut out
		sum, total = sum.AddScaled(f.Material.Albedo(spot), stopped), total+stopped
	}
	return sum.Scale(1 / total)
}

// Resurvey takes a later survey of the block that a texel is the first of, if any.
func (t *Tracer) Resurvey(first int, survey Survey) {
	rays := float32(survey.Rays)
	t.gatherBlock(first, gathering{rays: rays, strata: rays / 2.5, bounces: survey.Bounces, signals: t.lights.Groups, survey: true}, t.keepSurveyed)
}

func (t *Tracer) keepSurveyed(index int, r *Result) {
	t.cache.glimpses[index] = t.glimpse
	for group, gathered := range t.cache.gathered {
		gathered[index] = r.Groups[group].Gathered.Mean
	}
}
