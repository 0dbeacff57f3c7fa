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

// layering sorts a job's sources into slots, one for each kind of layer in each light group.
type layering struct {
	*Job
	peaks []scene.RGB // by slot: the most that any source has of each channel
	slots []int       // of each of Lights, and then of the distant ones
}

func (j *Job) layering() *layering {
	l := &layering{Job: j, peaks: make([]scene.RGB, layerKinds*max(len(j.Groups), 1))}
	add := func(slot int, c scene.RGB) {
		peak := &l.peaks[slot]
		*peak = scene.RGB{R: max(peak.R, c.R), G: max(peak.G, c.G), B: max(peak.B, c.B)}
	}
	for _, lights := range [2][]scene.Light{j.Lights, j.Distant.Lights} {
		for i := range lights {
			source := &lights[i]
			slot := l.slot(source.Group, lampsLayer)
			if source.Type == scene.Directional {
				slot = l.slot(source.Group, sunLayer)
				if l.peaks[slot].Peak() > 0 {
					slot = l.slot(source.Group, otherSunsLayer)
				}
			}
			l.slots = append(l.slots, slot)
			add(slot, source.Color.Scale(source.Intensity))
		}
	}
	for _, m := range j.Members {
		for _, material := range m.Materials {
			if m.emits(material) {
				add(l.slot(m.Options.LightGroup, lampsLayer), material.Emission.Scale(m.Options.EmissionScale))
			}
		}
	}
	if sky := j.Sky.Sampler; sky.Shines() {
		add(l.slot(sky.Group, skyLayer), sky.Color.Scale(sky.Level))
	}
	return l
}

func (l *layering) slot(group string, kind int) int {
	return layerKinds*light.GroupIndex(l.Groups, group) + kind
}

// layers returns those of the slots that have a source. A job with no light has one black layer.
func (l *layering) layers() (layers light.Layers, names []string) {
	for slot, peak := range l.peaks {
		if kind := slot % layerKinds; peak.Peak() > 0 || layers == nil && slot == len(l.peaks)-1 {
			gain := peak.Scale(1 / nominal[kind])
			layers = append(layers, light.Layer{Group: slot / layerKinds, Daylight: kind != lampsLayer, Gain: gain})
			names = append(names, strconv.Itoa(slot))
		}
	}
	return layers, names
}

// normalized returns what a source of some colour is traced with.
func (l *layering) normalized(slot int, c scene.RGB) scene.RGB {
	peak := l.peaks[slot]
	shares, peaks := [3]float32{c.R, c.G, c.B}, [3]float32{peak.R, peak.G, peak.B}
	lit := max(slices.IndexFunc(peaks[:], func(peak float32) bool { return peak > 0 }), 0)
	share := func(channel int) float32 {
		// A channel with no gain may hold anything. As another's copy, it keeps the light of one hue white.
		if !(peaks[channel] > 0) {
			channel = lit
		}
		return roundShare(shares[channel]/peaks[channel]) * nominal[slot%layerKinds]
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
	slot := l.slots[i]
	source.Color, source.Intensity = l.normalized(slot, source.Color.Scale(source.Intensity)), 1
	source.Group = strconv.Itoa(slot)
	return source
}

// emission returns that of one of an object's materials, as it is traced.
func (l *layering) emission(o *Object, m *scene.Material) scene.RGB {
	if !o.emits(m) {
		return scene.RGB{}
	}
	return l.normalized(l.slot(o.Options.LightGroup, lampsLayer), m.Emission.Scale(o.Options.EmissionScale))
}

// Layers returns the job's layers.
func (j *Job) Layers() light.Layers {
	layers, _ := j.layering().layers()
	return layers
}

// Normalized returns the job as it is traced: its light groups are its layers, and it holds none of their gains.
// Its hashes are still those of the job.
func (j *Job) Normalized() *Job {
	l, traced := j.layering(), *j
	_, traced.Groups = l.layers()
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
		o.Options.EmissionScale, o.Options.LightGroup = 1, strconv.Itoa(l.slot(m.Options.LightGroup, lampsLayer))
		traced.Members[i].Object = o
	}
	var white scene.RGB
	if j.Sky.Sampler.Shines() {
		white = scene.Grey(nominal[skyLayer] / j.Sky.Sampler.Level)
	}
	sky := j.Sky.Sampler.Recolored(white, strconv.Itoa(l.slot(j.Sky.Group, skyLayer)))
	traced.Sky = &Sky{Sky: sky.Sky, Sampler: sky}
	return &traced
}

// sources adds all that Normalized has of a job's light, given the result of hashSource for each of its Lights.
func (d Digest) sources(l *layering, lights []scene.Hash) Digest {
	d = d.Hashes(l.Sky.pattern).Ints(len(lights), len(l.Distant.Lights)).Hashes(lights...)
	for i := range l.Lights {
		d = d.color(l.normalized(l.slots[i], l.Lights[i].Color.Scale(l.Lights[i].Intensity)))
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

// gains adds the rest.
func (d Digest) gains(l *layering) Digest {
	for _, peak := range l.peaks {
		d = d.color(peak)
	}
	return d
}
