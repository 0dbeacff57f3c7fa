package bake

import (
	"slices"

	"kiln/bake/internal/trace"
	"kiln/scene"
)

// plane is one traced quantity, for every texel of a job.
type plane = []trace.Estimate

// parts are the planes of direct and of gathered light.
type parts [2]plane

// planes hold what tracing finds. Those that the job has no use for are nil.
type planes struct {
	samples []float32
	light   parts
	groups  []parts

	towards         parts // sums of luminance × direction, with x, y and z as red, green and blue
	open, sky, bent plane
	mask            [][4]float32
}

func (j *tracing) newPlanes(masked bool) {
	p, maps := &j.planes, &j.job.Settings.Maps
	wanted := func(is bool) plane {
		if !is {
			return nil
		}
		made := make(plane, len(j.texels))
		j.hold(sizeOf(made))
		return made
	}
	p.samples, p.light = make([]float32, len(j.texels)), parts{wanted(true), wanted(true)}
	for range j.job.Groups {
		p.groups = append(p.groups, parts{wanted(true), wanted(true)})
	}
	p.towards = parts{wanted(maps.Direction), wanted(maps.Direction)}
	p.open, p.sky, p.bent = wanted(maps.AO), wanted(maps.SkyOcclusion), wanted(maps.SkyOcclusion)
	if masked {
		p.mask = make([][4]float32, len(j.texels))
	}
	j.hold(sizeOf(p.samples) + sizeOf(p.mask))
}

func asEstimate(v scene.Vec3) trace.Estimate {
	return trace.Estimate{Mean: scene.RGB{R: v.X, G: v.Y, B: v.Z}}
}
func asVector(c scene.RGB) scene.Vec3 { return scene.Vec3{X: c.R, Y: c.G, Z: c.B} }

func (p *planes) setDirect(i int, r *trace.Result) {
	p.samples[i], p.light[0][i] = float32(r.Samples), r.Light.Direct
	for g, group := range p.groups {
		group[0][i] = r.Groups[g].Direct
	}
	if p.towards[0] != nil {
		p.towards[0][i] = asEstimate(r.Towards[0])
	}
	if p.mask != nil {
		p.mask[i] = r.Mask
	}
}

func (p *planes) setGathered(i int, r *trace.Result) {
	p.light[1][i] = r.Light.Gathered
	for g, group := range p.groups {
		group[1][i] = r.Groups[g].Gathered
	}
	if p.towards[1] != nil {
		p.towards[1][i] = asEstimate(r.Towards[1])
	}
	if p.open != nil {
		p.open[i] = r.Open
	}
	if p.sky != nil {
		p.sky[i], p.bent[i] = r.Sky, asEstimate(r.Bent)
	}
}

// byGroup returns each group's light, or the whole if there are no groups.
func (p *planes) byGroup() []parts {
	if p.groups == nil {
		return []parts{p.light}
	}
	return p.groups
}

func (p parts) at(i int) trace.Estimate { return p[0][i].Add(p[1][i]) }

func (p parts) sum() plane {
	sum := slices.Clone(p[0])
	for i := range sum {
		sum[i] = p.at(i)
	}
	return sum
}

// filterPlanes denoises every plane in place. A direction is filtered just as the light that weighs it.
func (j *tracing) filterPlanes() {
	p, graph := &j.planes, j.graph()
	for part := range p.light {
		if p.groups == nil || p.towards[part] != nil {
			graph.Denoise(j.task, p.light[part], p.towards[part])
		}
		for _, group := range p.groups {
			graph.Denoise(j.task, group[part], nil)
		}
	}
	graph.Denoise(j.task, p.open, nil)
	graph.Denoise(j.task, p.sky, p.bent)
}

// layer is a map with a value for each of a job's texels.
type layer struct {
	scene.Map // without pixels
	at        func(texel int) scene.RGBA
}

// packDirection takes a vector no longer than one into the range of a texture.
func packDirection(v scene.Vec3) scene.RGB {
	return scene.RGB{R: v.X, G: v.Y, B: v.Z}.Add(scene.Grey(1)).Scale(0.5)
}

// layers returns the job's maps, given each group's light.
func (j *tracing) layers(groups []plane) (layers []layer) {
	p := &j.planes
	add := func(kind scene.MapKind, at func(int) scene.RGBA) {
		layers = append(layers, layer{scene.Map{Kind: kind}, at})
	}
	if p.towards[0] != nil {
		add(scene.DirectionMap, func(i int) scene.RGBA {
			towards := asVector(p.towards.at(i).Mean)
			towards = towards.Scale(1 / max(p.light.at(i).Mean.Luminance(), towards.Len(), 1e-12))
			return scene.RGBA{RGB: packDirection(towards), A: (towards.Dot(j.texels[i].Normal) + 1) / 2}
		})
	}
	if p.open != nil {
		add(scene.AOMap, func(i int) scene.RGBA { return scene.RGBA{RGB: p.open[i].Mean, A: 1} })
	}
	if p.sky != nil {
		add(scene.SkyMap, func(i int) scene.RGBA {
			// Where there is next to no sky, the bent normal comes back to the normal.
			bent := asVector(p.bent[i].Mean).AddScaled(j.texels[i].Normal, 0.002).Unit()
			return scene.RGBA{RGB: packDirection(bent), A: p.sky[i].Mean.G}
		})
	}
	if p.mask != nil {
		kind := scene.ShadowmaskMap
		if maps := &j.job.Settings.Maps; maps.ShadowDistance {
			kind = scene.ShadowDistanceMap
			j.graph().ShadowDistance(j.task, p.mask, float32(maps.ShadowRange))
		}
		add(kind, func(i int) scene.RGBA {
			m := &p.mask[i]
			return scene.RGBA{RGB: scene.RGB{R: m[0], G: m[1], B: m[2]}, A: m[3]}
		})
	}
	for g, light := range groups {
		add(scene.GroupMap, func(i int) scene.RGBA { return scene.RGBA{RGB: light[i].Mean, A: 1} })
		layers[len(layers)-1].Group = j.job.Groups[g]
	}
	return layers
}
