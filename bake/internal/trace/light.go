package trace

import (
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// Plane is one traced quantity, for every texel of a job.
type Plane = []Estimate

// Parts are the planes of direct and of gathered light.
type Parts [2]Plane

// At returns the sum of the parts at one texel.
func (p Parts) At(i int) Estimate { return p[0][i].Add(p[1][i]) }

// Light is the result of the light stage. Each slice has one value for each texel, or is nil if it is not wanted.
type Light struct {
	Texels  []texel.Texel
	Samples []float32 // the effort spent; zero where a texel is buried
	Total   Parts
	Groups  []Parts // the parts of Total, if the world has light groups
	Towards Parts   // sums of luminance × direction, with x, y and z as red, green and blue

	AO, Sky, Bent Plane // as in result
	Mask          [][4]float32

	Held   int64   // the memory that the stage took
	levels []level // of the radiance cache, which probes read too
}

func (in *Integrator) newLight(texels []texel.Texel) *Light {
	count, maps := len(texels), &in.Settings.Maps
	l := &Light{Texels: texels, Samples: make([]float32, count)}
	plane := func(wanted bool) (p Plane) {
		if wanted {
			p = make(Plane, count)
		}
		l.Held += scene.SizeOf(p)
		return p
	}
	l.Total = Parts{plane(true), plane(true)}
	for g := 0; g < in.Lights.Groups && in.Lights.Groups > 1; g++ {
		l.Groups = append(l.Groups, Parts{plane(true), plane(true)})
	}
	l.Towards = Parts{plane(maps.Direction), plane(maps.Direction)}
	l.AO, l.Sky, l.Bent = plane(maps.AO), plane(maps.SkyOcclusion), plane(maps.SkyOcclusion)
	if len(in.Lights.Masked) > 0 {
		l.Mask = make([][4]float32, count)
	}
	l.Held += scene.SizeOf(l.Samples) + scene.SizeOf(l.Mask)
	return l
}

func asEstimate(v scene.Vec3) Estimate { return Estimate{Mean: scene.RGB{R: v.X, G: v.Y, B: v.Z}} }

func (l *Light) setDirect(i int, r *result) {
	l.Samples[i], l.Total[0][i] = float32(r.Samples), r.Light.Direct
	for g, group := range l.Groups {
		group[0][i] = r.Groups[g].Direct
	}
	if l.Towards[0] != nil {
		l.Towards[0][i] = asEstimate(r.Towards[0])
	}
	if l.Mask != nil {
		l.Mask[i] = r.Mask
	}
}

func (l *Light) setGathered(i int, r *result) {
	l.Total[1][i] = r.Light.Gathered
	for g, group := range l.Groups {
		group[1][i] = r.Groups[g].Gathered
	}
	if l.Towards[1] != nil {
		l.Towards[1][i] = asEstimate(r.Towards[1])
	}
	if l.AO != nil {
		l.AO[i] = r.AO
	}
	if l.Sky != nil {
		l.Sky[i], l.Bent[i] = r.Sky, asEstimate(r.Bent)
	}
}
