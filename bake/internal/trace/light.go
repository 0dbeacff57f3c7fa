package trace

import (
	"slices"

	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/config"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Plane is one traced quantity, for every texel of a job.
type Plane = []Estimate

// Parts are the planes of direct and of gathered light.
type Parts [2]Plane

// At returns the sum of the parts at one texel.
func (p Parts) At(i int) Estimate { return p[0][i].Add(p[1][i]) }

// Maps are what is traced beside light, and no gain changes. Each slice has one value for each texel, or is nil if it
// is not wanted.
type Maps struct {
	Texels  []texel.Texel
	Samples []float32 // the effort spent; zero where a texel is buried

	AO, Sky, Bent Plane // as in result
	Mask          [][4]float32
}

// Layered is the result of the light stage: the light of each layer, as it was traced.
type Layered struct {
	Maps
	Held int64 // the memory that the stage took

	layers  []Parts
	towards [][2][]moment // by layer, if directions are wanted
	levels  []level       // of the radiance cache, which probes read too
}

// Light is a job's true light.
type Light struct {
	Maps
	Total   Parts
	Groups  []Parts // the parts of Total, if the world has light groups
	Towards []Towards
	Held    int64 // the memory that these take
}

// Towards is what a map of directions is made from.
type Towards struct {
	Kind    scene.MapKind
	Measure func(scene.RGB) float32
	Sums    Parts // of that measure of the light × direction, with x, y and z as red, green and blue
}

func wantedDirections(maps *config.Maps) (list []Towards) {
	if maps.Direction {
		list = append(list, Towards{Kind: scene.DirectionMap, Measure: scene.RGB.Luminance})
	}
	for i := 0; maps.SH && i < len(scene.SHMaps); i++ {
		channel := func(c scene.RGB) float32 { return [...]float32{c.R, c.G, c.B}[i] }
		list = append(list, Towards{Kind: scene.SHMaps[i], Measure: channel})
	}
	return list
}

func (in *Integrator) newLayered(texels []texel.Texel) *Layered {
	count, maps := len(texels), &in.Settings.Maps
	l := &Layered{Maps: Maps{Texels: texels, Samples: make([]float32, count)}}
	plane := func(wanted bool) (p Plane) {
		if wanted {
			p = make(Plane, count)
		}
		l.Held += scene.SizeOf(p)
		return p
	}
	for i := range in.Lights.Groups {
		l.layers = append(l.layers, Parts{plane(true), plane(true)})
		if maps.Directional() {
			l.towards = append(l.towards, [2][]moment{make([]moment, count), make([]moment, count)})
			l.Held += 2 * scene.SizeOf(l.towards[i][0])
		}
	}
	l.AO, l.Sky, l.Bent = plane(maps.AO), plane(maps.SkyOcclusion), plane(maps.SkyOcclusion)
	if len(in.Lights.Masked) > 0 {
		l.Mask = make([][4]float32, count)
	}
	l.Held += scene.SizeOf(l.Samples) + scene.SizeOf(l.Mask)
	return l
}

func (l *Layered) setDirect(i int, r *result) {
	l.Samples[i] = float32(r.Samples)
	for k, layer := range l.layers {
		layer[0][i] = r.Groups[k].Direct
	}
	for k, towards := range l.towards {
		towards[0][i] = r.Towards[k][0]
	}
	if l.Mask != nil {
		l.Mask[i] = r.Mask
	}
}

func (l *Layered) setGathered(i int, r *result) {
	for k, layer := range l.layers {
		layer[1][i] = r.Groups[k].Gathered
	}
	for k, towards := range l.towards {
		towards[1][i] = r.Towards[k][1]
	}
	if l.AO != nil {
		l.AO[i] = r.AO
	}
	if l.Sky != nil {
		l.Sky[i], l.Bent[i] = r.Sky, Estimate{Mean: scene.RGB{R: r.Bent.X, G: r.Bent.Y, B: r.Bent.Z}}
	}
}

// Mix applies the layers' gains, and sums them into some light groups, or none. The filter may change the result.
func (l *Layered) Mix(t *pool.Task, layers light.Layers, groups int, maps *config.Maps) *Light {
	mixed, count := &Light{Maps: l.Maps, Towards: wantedDirections(maps)}, len(l.Texels)
	mixed.AO, mixed.Mask = slices.Clone(l.AO), slices.Clone(l.Mask)
	mixed.Sky, mixed.Bent = slices.Clone(l.Sky), slices.Clone(l.Bent)
	parts := func() Parts {
		p := Parts{make(Plane, count), make(Plane, count)}
		mixed.Held += 2 * scene.SizeOf(p[0])
		return p
	}
	mixed.Total = parts()
	for range groups {
		mixed.Groups = append(mixed.Groups, parts())
	}
	for i := range mixed.Towards {
		mixed.Towards[i].Sums = parts()
	}
	t.For(count, cacheTile, func(_ *pool.Task, from, to int) {
		for k := range layers {
			for part := range mixed.Total {
				l.addLayer(mixed, &layers[k], k, part, from, to)
			}
		}
	})
	return mixed
}

func (l *Layered) addLayer(into *Light, layer *light.Layer, index, part, from, to int) {
	for i := from; i < to; i++ {
		e := l.layers[index][part][i]
		e = Estimate{e.Mean.Mul(layer.Gain), e.Noise.Mul(layer.Gain)}
		into.Total[part][i] = into.Total[part][i].Add(e)
		if into.Groups != nil {
			group := into.Groups[layer.Group][part]
			group[i] = group[i].Add(e)
		}
		for _, towards := range into.Towards {
			sum := &towards.Sums[part][i].Mean
			*sum = sum.Add(l.towards[index][part][i].weigh(towards.Measure, layer.Gain))
		}
	}
}
