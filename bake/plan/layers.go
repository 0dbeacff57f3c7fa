package plan

import (
	"math"
	"slices"
	"strconv"

	"kiln/bake/light"
	"kiln/scene"
)

// The kinds of layer that each light group may have.
const (
	sunLayer = iota
	otherSunsLayer
	skyLayer
	lampsLayer // with the emitters
	layerKinds
)

// nominal is the strength at which each kind of layer is traced: the lux of a sun, the mean luminance of a sky, and
// the candela or luminance of the strongest lamp or emitter. Whatever weighs one layer against another while tracing
// sees these, so they are about what scenes have.
var nominal = [layerKinds]float32{8, 4, 1, 16}

// layering sorts a job's sources into slots. There is one for each kind of layer in each light group, and after those
// one for each other way in which the scenarios turn such sources up and down.
type layering struct {
	*Job
	slots  []slot
	lights []int // the slot of each of Lights, and then of the distant ones
}

type slot struct {
	group, kind int
	shares      scene.Shares // that its sources have in common
	sky         *Sky         // if it holds one

	// The most that any source has of each channel: in any scenario, and in each.
	peak  scene.RGB
	peaks [scene.MaxScenarios]scene.RGB
}

func (s *slot) used() bool { return s.peak.Peak() > 0 }

func (s *slot) add(scenario int, c scene.RGB) {
	for _, peak := range [2]*scene.RGB{&s.peak, &s.peaks[scenario]} {
		*peak = scene.RGB{R: max(peak.R, c.R), G: max(peak.G, c.G), B: max(peak.B, c.B)}
	}
}

func (j *Job) layering() *layering {
	l := &layering{Job: j}
	for i := range layerKinds * max(len(j.Groups), 1) {
		l.slots = append(l.slots, slot{group: i / layerKinds, kind: i % layerKinds})
	}
	for _, lights := range [2][]scene.Light{j.Lights, j.Distant.Lights} {
		for i := range lights {
			l.addLight(&lights[i])
		}
	}
	for _, m := range j.Members {
		for _, material := range m.Materials {
			if m.emits(material) {
				to := l.emitterSlot(m.Object)
				for s := range j.Scenarios() {
					l.slots[to].add(s, material.Emission.Scale(m.Options.EmissionScaleIn(s)))
				}
			}
		}
	}
	for s, sky := range j.EachSky() {
		if sky.Sampler.Shines() {
			to := l.slot(sky.Group, skyLayer, func(held *slot) bool { return held.sky.pattern == sky.pattern })
			l.slots[to].sky = sky
			l.slots[to].add(s, sky.Color.Scale(sky.Sampler.Level))
		}
	}
	return l
}

func (l *layering) addLight(source *scene.Light) {
	kind, shares := lampsLayer, roundShares(source.Shares())
	if source.Type == scene.Directional {
		kind = sunLayer
		if l.slots[l.sharedSlot(source.Group, sunLayer, shares)].used() {
			kind = otherSunsLayer
		}
	}
	to := l.sharedSlot(source.Group, kind, shares)
	l.lights = append(l.lights, to)
	for s := range l.Scenarios() {
		in, _ := source.In(s)
		l.slots[to].add(s, in.Color.Scale(in.Intensity))
	}
}

// slot returns the first of a kind in a light group that suits a source, or else an empty one.
func (l *layering) slot(group string, kind int, suits func(*slot) bool) int {
	index := light.GroupIndex(l.Groups, group)
	for i := layerKinds*index + kind; i < len(l.slots); i++ {
		if s := &l.slots[i]; s.group == index && s.kind == kind && (!s.used() || suits(s)) {
			return i
		}
	}
	l.slots = append(l.slots, slot{group: index, kind: kind})
	return len(l.slots) - 1
}

func (l *layering) sharedSlot(group string, kind int, shares scene.Shares) int {
	i := l.slot(group, kind, func(s *slot) bool { return s.shares == shares })
	l.slots[i].shares = shares
	return i
}

func (l *layering) emitterSlot(o *Object) int {
	return l.sharedSlot(o.Options.LightGroup, lampsLayer, o.shares())
}

// layers returns those of the slots that have a source, with the gains of one scenario. A job with no light has one
// black layer.
func (l *layering) layers(scenario int) (layers light.Layers, names []string) {
	var used []int
	for i := range l.slots {
		if l.slots[i].used() || used == nil && i == len(l.slots)-1 {
			used = append(used, i)
		}
	}
	rank := func(i int) int { return layerKinds*l.slots[i].group + l.slots[i].kind }
	slices.SortStableFunc(used, func(a, b int) int { return rank(a) - rank(b) })
	for _, i := range used {
		s := &l.slots[i]
		gain := s.peaks[scenario].Scale(1 / nominal[s.kind])
		layers = append(layers, light.Layer{Group: s.group, Daylight: s.kind != lampsLayer, Gain: gain})
		names = append(names, strconv.Itoa(i))
	}
	return layers, names
}

// normalized returns what a source of some colour is traced with.
func (l *layering) normalized(slot int, c scene.RGB) scene.RGB {
	peak := l.slots[slot].peak
	shares, peaks := [3]float32{c.R, c.G, c.B}, [3]float32{peak.R, peak.G, peak.B}
	lit := max(slices.IndexFunc(peaks[:], func(peak float32) bool { return peak > 0 }), 0)
	share := func(channel int) float32 {
		// A channel with no gain may hold anything. As another's copy, it keeps the light of one hue white.
		if !(peaks[channel] > 0) {
			channel = lit
		}
		return roundShare(shares[channel]/peaks[channel]) * nominal[l.slots[slot].kind]
	}
	return scene.RGB{R: share(0), G: share(1), B: share(2)}
}

// roundShare keeps the 11 bits that a half float has, so that the rounding errors of scaling every source are lost.
func roundShare(share float32) float32 {
	const dropped = 13
	return math.Float32frombits((math.Float32bits(share) + 1<<(dropped-1)) >> dropped << dropped)
}

// light returns one of Lights, or after them of the distant ones, as it is traced.
func (l *layering) light(i int, source scene.Light) scene.Light {
	slot := l.lights[i]
	source.Color, source.Intensity = l.normalized(slot, source.Color.Scale(source.Intensity)), 1
	source.Group, source.Strengths = strconv.Itoa(slot), nil
	return source
}

// emission returns that of one of an object's materials, as it is traced.
func (l *layering) emission(o *Object, m *scene.Material) scene.RGB {
	if !o.emits(m) {
		return scene.RGB{}
	}
	return l.normalized(l.emitterSlot(o), m.Emission.Scale(o.Options.EmissionScale))
}

// Layers returns the job's layers, with the gains of one scenario.
func (j *Job) Layers(scenario int) light.Layers {
	layers, _ := j.layering().layers(scenario)
	return layers
}

// Normalized returns the job as it is traced: its light groups are its layers, and it holds none of their gains.
// Its hashes are still those of the job.
func (j *Job) Normalized() *Job {
	l, traced := j.layering(), *j
	_, traced.Groups = l.layers(0)
	traced.Lights, traced.Distant.Lights = slices.Clone(j.Lights), slices.Clone(j.Distant.Lights)
	for i, source := range j.Lights {
		traced.Lights[i] = l.light(i, source)
	}
	for i, source := range j.Distant.Lights {
		traced.Distant.Lights[i] = l.light(len(j.Lights)+i, source)
	}
	traced.Members = slices.Clone(j.Members)
	for i, m := range j.Members {
		if !slices.ContainsFunc(m.Materials, m.emits) {
			continue
		}
		o := new(*m.Object)
		emission := func(from *scene.Material) scene.RGB { return l.emission(m.Object, from) }
		o.Materials = withEmission(m.Materials, emission)
		o.Options.EmissionScale, o.Options.LightGroup = 1, strconv.Itoa(l.emitterSlot(m.Object))
		traced.Members[i].Object = o
	}
	// Each sky that shines is there once, and the other scenarios have black ones.
	var skies []*Sky
	for i, s := range l.slots {
		if s.sky != nil {
			sky := s.sky.recolored(scene.Grey(nominal[skyLayer]/s.sky.Sampler.Level), i)
			if j.Scenarios() > 1 { // aiming at each of several skies would cost more than all else that they add
				sky.Sampler = sky.Sampler.Unsampled()
			}
			skies = append(skies, sky)
		}
	}
	for len(skies) < j.Scenarios() {
		skies = append(skies, j.Sky.recolored(scene.RGB{}, skyLayer))
	}
	traced.Sky = skies[0]
	if j.Skies != nil {
		traced.Skies = skies
	}
	return &traced
}

func (s *Sky) recolored(color scene.RGB, slot int) *Sky {
	sampler := s.Sampler.Recolored(color, strconv.Itoa(slot))
	return &Sky{Sky: sampler.Sky, Sampler: sampler}
}

// sources adds all that Normalized has of a job's light, given the result of hashSource for each of its Lights.
func (d Digest) sources(l *layering, lights []scene.Hash) Digest {
	d = d.Hashes(l.Sky.pattern).Ints(len(lights), len(l.Distant.Lights)).Hashes(lights...)
	for i := range l.Lights {
		d = d.color(l.normalized(l.lights[i], l.Lights[i].Color.Scale(l.Lights[i].Intensity)))
	}
	if l.Skies != nil {
		d = d.slots(l)
	}
	far := &l.Distant
	d = d.Singles(far.Column.MinX, far.Column.MinZ, far.Column.MaxX, far.Column.MaxZ)
	for i, source := range far.Lights {
		d = d.Hashes(HashLight(new(l.light(len(l.Lights)+i, source)))).Ints(int(far.Routes[i]))
	}
	for _, m := range l.Members {
		for _, material := range m.Materials {
			if m.emits(material) {
				d = d.color(l.emission(m.Object, material))
			}
		}
	}
	return d
}

// slots adds which layer each source is in, where scenarios have a say in that.
func (d Digest) slots(l *layering) Digest {
	d = d.Ints(len(l.Skies)).Ints(l.lights...)
	for i, s := range l.slots {
		if s.sky != nil {
			d = d.Ints(i).Hashes(s.sky.pattern)
		}
	}
	for _, m := range l.Members {
		if slices.ContainsFunc(m.Materials, m.emits) {
			d = d.Ints(l.emitterSlot(m.Object))
		}
	}
	return d
}

// gains adds the rest, for one scenario.
func (d Digest) gains(l *layering, scenario int) Digest {
	for i := range l.slots {
		d = d.color(l.slots[i].peaks[scenario])
	}
	return d
}
