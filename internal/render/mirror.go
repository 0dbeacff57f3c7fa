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

// mirror is a reflection probe, with its share of what the test object reflects.
type mirror struct {
	*scene.Reflection
	share  float32
	stance *stance // of the copy that it is in, if any
}

// mirrorsAt blends the reflection probes round a point, those with smaller boxes on top.
func mirrorsAt(at mgl64.Vec3, pieces []Piece) (near []mirror) {
	for _, piece := range pieces {
		if piece.Model == nil {
			continue
		}
		own := scene.EmptyBox().With(piece.Model.stance.ownPoint(at))
		for i := range piece.Model.chunk.Reflections {
			r := &piece.Model.chunk.Reflections[i]
			if away := r.Box.Distance(own); away < blendDistance && len(r.Mips) > 0 {
				near = append(near, mirror{r, float32(1 - away/blendDistance), piece.Model.stance})
			}
		}
	}
	slices.SortFunc(near, func(a, b mirror) int {
		return cmp.Or(cmp.Compare(a.Box.Size().Len(), b.Box.Size().Len()), slices.Compare(a.Position[:], b.Position[:]))
	})
	left := float32(1)
	for i := range near {
		near[i].share *= left
		left -= near[i].share
	}
	return near
}

// reflection returns what a fragment of the test object mirrors. Where no reflection probe reaches,
// its light probe stands in.
func (st *studio) reflection(f *fragment) (sum scene.RGB) {
	at, direction, left := st.eye.Add(f.point.Wide()), mirrored(f.toEye, f.normal), float32(1)
	for _, m := range st.mirrors {
		way := m.project(m.stance.ownPoint(at), m.stance.ownDirection(direction.Wide()))
		sum, left = sum.AddScaled(m.read(way, f.material.Roughness), m.share), left-m.share
	}
	return sum.AddScaled(evaluate(f.probe, direction), max(left, 0))
}

// project returns the way from the probe to where a ray leaves its box, grown to hold the ray's start.
func (m mirror) project(from, direction mgl64.Vec3) mgl64.Vec3 {
	box, distance := m.Box.With(from), math.Inf(1)
	for i, d := range direction {
		if d != 0 {
			distance = min(distance, max((box.Min[i]-from[i])/d, (box.Max[i]-from[i])/d))
		}
	}
	return from.Add(direction.Mul(distance)).Sub(m.Position)
}

// read filters the cubemap between the two mips that suit a roughness, by Unity's rule.
func (m mirror) read(direction mgl64.Vec3, roughness float32) scene.RGB {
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
