package probe

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// blend is a weighted mean of probes, in which those that cannot see the point count for little.
type blend struct {
	mean  Probe
	total float64
}

func (b *blend) add(p *Probe, weight float64) {
	weight *= p.sees(b.mean.Position)
	if !(weight > 0) {
		return
	}
	b.total += weight
	share := float32(weight / b.total)
	b.mean.Light.Scale(1 - share)
	b.mean.Light.Add(&p.Light, share)
	if missing := len(p.Groups) - len(b.mean.Groups); missing > 0 {
		b.mean.Groups = append(b.mean.Groups, make([]SH, missing)...)
	}
	for g := range b.mean.Groups {
		b.mean.Groups[g].Scale(1 - share)
		if g < len(p.Groups) {
			b.mean.Groups[g].Add(&p.Groups[g], share)
		}
	}
	for c, v := range p.Occlusion {
		b.mean.Occlusion[c] = (1-share)*b.mean.Occlusion[c] + share*v
	}
}

// blendAt starts a blend, which is dark and unoccluded until a probe is added.
func blendAt(point mgl64.Vec3) blend {
	return blend{mean: Probe{Position: point, Occlusion: [4]float32{1, 1, 1, 1}}}
}

// At interpolates the eight probes around a point, fading out those that cannot see it. Beyond the
// grid it uses the nearest place in it.
func (v *Volume) At(point mgl64.Vec3) Probe {
	b := blendAt(point)
	if len(v.Probes) == 0 {
		return b.mean
	}
	var whole, part [3]float64
	for axis, size := range v.Size {
		if at := (point[axis] - v.Origin[axis]) / v.Spacing; at > 0 {
			whole[axis], part[axis] = math.Modf(min(at, float64(size-1)))
		}
	}
	for corner := range 8 {
		index, weight := 0, 1.0
		for axis := 2; axis >= 0; axis-- {
			step := corner >> axis & 1
			index = index*v.Size[axis] + int(whole[axis]) + step
			weight *= [2]float64{1 - part[axis], part[axis]}[step]
		}
		if weight > 0 {
			b.add(&v.Probes[index], weight)
		}
	}
	return b.mean
}
