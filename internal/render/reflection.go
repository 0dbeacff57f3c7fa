package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// blendDistance is the metres beyond its box over which a reflection probe gives way to the next.
const blendDistance = 1

// reflectionProbe is a reflection probe, with its share of what the test object reflects.
type reflectionProbe struct {
	*scene.Reflection
	share     float32
	*instance // of its model
}

// reflectionsAt blends the reflection probes round a point, those with smaller boxes on top.
func reflectionsAt(at mgl64.Vec3, models []*Model) (near []reflectionProbe) {
	for _, m := range models {
		for i := range m.chunk.Reflections {
			r := &m.chunk.Reflections[i]
			if away := distanceTo(r.Box, m.ownPoint(at)); away < blendDistance && len(r.Mips) > 0 {
				near = append(near, reflectionProbe{r, float32(1 - away/blendDistance), &m.instance})
			}
		}
	}
	slices.SortFunc(near, func(a, b reflectionProbe) int {
		bySize := cmp.Compare(a.Box.Size().Len(), b.Box.Size().Len())
		return cmp.Or(bySize, slices.Compare(a.Position[:], b.Position[:]))
	})
	left := float32(1)
	for i := range near {
		near[i].share *= left
		left -= near[i].share
	}
	return near
}

// reflection returns what a fragment of the test object reflects. Where no reflection probe reaches,
// its light probe stands in.
func (sh *shader) reflection(f *fragment) (sum scene.RGB) {
	at, direction := sh.proj.eye.Add(f.point.Wide()), reflect(f.toEye, f.normal)
	left := float32(1)
	for _, m := range sh.reflections {
		way := m.project(m.ownPoint(at), mgl64.TransformNormal(direction.Wide(), m.toOwn))
		sum = sum.AddScaled(m.read(way, f.material.Roughness), m.share)
		left -= m.share
	}
	return sum.AddScaled(evaluate(f.probe, direction), max(left, 0))
}

// project returns the way from the probe to where a ray leaves its box, grown to hold the ray's start.
func (m reflectionProbe) project(from, direction mgl64.Vec3) mgl64.Vec3 {
	box, distance := m.Box.With(from), math.Inf(1)
	for i, d := range direction {
		if d != 0 {
			distance = min(distance, max((box.Min[i]-from[i])/d, (box.Max[i]-from[i])/d))
		}
	}
	return from.Add(direction.Mul(distance)).Sub(m.Position)
}

// read filters the cubemap between the two mips that suit a roughness, by Unity's rule.
func (m reflectionProbe) read(direction mgl64.Vec3, roughness float32) scene.RGB {
	face, at := onCube(direction)
	level := min(6*roughness*(1.7-0.7*roughness), float32(len(m.Mips)-1))
	mip := func(i int) scene.RGB {
		picture := m.Mips[min(i, len(m.Mips)-1)][face]
		return picture.Bilinear(at.Scale(float32(picture.Width)))
	}
	sharp := int(level)
	return mip(sharp).Scale(1-level+float32(sharp)).AddScaled(mip(sharp+1), level-float32(sharp))
}

// onCube returns the face that a direction points at, and where on it from the top left, from 0 to 1.
func onCube(d mgl64.Vec3) (face int, at scene.Vec2) {
	axis := 0
	for i := range d {
		if math.Abs(d[i]) > math.Abs(d[axis]) {
			axis = i
		}
	}
	face = 2 * axis
	if d[axis] < 0 {
		face++
	}
	x, y, z := d.Mul(0.5 / max(math.Abs(d[axis]), 1e-30)).Elem()
	place := [6][2]float64{{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}[face]
	return face, scene.Vec2{X: float32(place[0] + 0.5), Y: float32(place[1] + 0.5)}
}
