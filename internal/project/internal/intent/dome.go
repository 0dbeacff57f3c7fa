package intent

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/internal/project/internal/sky"
	"kiln/scene"
)

// The widths of a dome, in metres.
const (
	minDome  = 10
	vastDome = 150 // wider than any room that is drawn unlit
)

var skyName = regexp.MustCompile(`(?i)(^|[^a-z])sky[ _-]?(dome|box|sphere|ball|$|[^a-z _-])`)

func namedSky(o *scene.Object) bool {
	return skyName.MatchString(o.Name) ||
		!slices.ContainsFunc(o.Materials, func(m *scene.Material) bool { return !skyName.MatchString(m.Name) })
}

func width(b scene.Box) float64 { return min(b.Size().X(), b.Size().Z()) }

// Domes returns the objects that are a picture of the sky: a convex shell around the others that shows its own
// colour, being unlit or emissive, or that is called a sky. Its sides may be separate objects.
func Domes(objects []scene.Object, bounds []scene.Box) (domes []int) {
	takesLight := func(m *scene.Material) bool { return !m.Unlit && m.Emission.Peak() == 0 }
	var candidates []int
	var widest float64
	for _, box := range bounds {
		widest = max(widest, box.Size().X(), box.Size().Z())
	}
	for i := range objects {
		// The ground may be wider, but not by far.
		large := bounds[i].Size().Len() >= max(minDome, widest/64)
		if large && (!slices.ContainsFunc(objects[i].Materials, takesLight) || namedSky(&objects[i])) {
			candidates = append(candidates, i)
		}
	}
	// A world has few skies, and may have any number of unlit things.
	const maxCandidates = 12
	size := func(i int) float64 { return bounds[i].Size().Len() }
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	candidates = candidates[:min(len(candidates), maxCandidates)]
	var sides []int
	for _, i := range candidates {
		if isDome(objects, bounds, []int{i}, domes) {
			domes = append(domes, i)
		} else if len(sides) == 0 || size(i) > size(sides[0])/2 {
			sides = append(sides, i)
		}
	}
	if len(sides) > 1 && isDome(objects, bounds, sides, domes) {
		domes = append(domes, sides...)
	}
	slices.Sort(domes)
	return domes
}

func shellOf(objects []scene.Object, bounds []scene.Box, members []int) (faces []face, box scene.Box) {
	box = scene.EmptyBox()
	for _, i := range members {
		box = box.Union(bounds[i])
	}
	for _, i := range members {
		for part := range objects[i].Materials {
			faces = facesOf(faces, &objects[i], part, box.Center())
		}
	}
	return faces, box
}

func isDome(objects []scene.Object, bounds []scene.Box, members, outer []int) bool {
	faces, box := shellOf(objects, bounds, members)
	if width(box) < minDome || box.Size().Y() < width(box)/5 || !isConvexFromWithin(faces, float32(width(box))) {
		return false
	}
	tree := treeOf(faces)
	const looks = 32
	for i := range looks {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.37) / looks)
		if closest(tree, endless(scene.Vec3{X: float32(cos), Y: 0.01, Z: float32(sin)})).Triangle < 0 {
			return false
		}
	}
	var others, inside int
	held := scene.EmptyBox()
	for i, b := range bounds {
		if slices.Contains(members, i) || slices.Contains(outer, i) {
			continue
		}
		others++
		middle := b.Center()
		if b.Max.Y() > box.Min.Y()-box.Size().Y()/4 { // a hemisphere stands on the ground, or a little above it
			middle[1] = max(middle[1], box.Min[1])
		}
		if box.With(middle) == box {
			inside++
			held = held.Union(b)
		}
	}
	named := namedSky(&objects[members[0]])
	switch {
	case 10*inside < 9*others:
		return false
	case named || width(box) >= vastDome:
		return true
	case inside == 0:
		return false
	}
	// Things stand on a room's floor, and its own floor reaches its walls.
	floor := closest(tree, endless(scene.Vec3{X: 0.01, Y: -1, Z: 0.02}))
	standing := held.Min.Y()-(box.Center().Y()-float64(floor.Distance)) < 0.02*box.Size().Y()
	return !standing && max(held.Size().X(), held.Size().Z()) < 0.75*width(box)
}

func endless(direction scene.Vec3) bvh.Ray {
	return bvh.Ray{Direction: direction, Far: math.MaxFloat32}
}

// isConvexFromWithin reports whether faces around the origin are drawn from there, and have none of the others beyond
// their planes. A cave has.
func isConvexFromWithin(faces []face, width float32) bool {
	chosen := spread(faces, 128)
	for _, f := range chosen {
		inward := f.normal().Unit()
		if inward.Dot(f.corners[0]) > 0 {
			if !f.material().DoubleSided {
				return false
			}
			inward = inward.Scale(-1)
		}
		if slices.ContainsFunc(chosen, func(o *face) bool {
			return o.corners[0].Sub(f.corners[0]).Dot(inward) < -0.01*width
		}) {
			return false
		}
	}
	return len(chosen) > 0
}

// Panorama returns what domes emit, seen from their middle, or nil if that is nothing. Gain multiplies each object's.
func Panorama(
	objects []scene.Object, bounds []scene.Box, domes []int, gain func(int) float32, textures Textures,
) *scene.Picture {
	gains := map[*scene.Object]float32{}
	domes = slices.DeleteFunc(slices.Clone(domes), func(i int) bool {
		gains[&objects[i]] = gain(i)
		emits := func(m *scene.Material) bool { return m.Emission.Peak()*gain(i) > 0 }
		return !slices.ContainsFunc(objects[i].Materials, emits)
	})
	if len(domes) == 0 {
		return nil
	}
	faces, box := shellOf(objects, bounds, domes)
	tree := treeOf(faces)
	// The eye is on the ground, which is at the bottom of a hemisphere.
	var eye mgl64.Vec3
	eye[1] = -min(max(width(box)-box.Size().Y(), 0), 0.9999*box.Size().Y()) / 2
	return sky.Paint(func(from mgl64.Vec3) mgl64.Vec3 {
		ray := endless(scene.Narrow(from))
		ray.Origin = scene.Narrow(eye)
		hit := closest(tree, ray)
		if hit.Triangle < 0 {
			return mgl64.Vec3{}
		}
		// The hit is found again in float64, so that the kernel's rounding does not reach a chunk's hash.
		f := &faces[hit.Triangle]
		a := f.corners[0].Wide()
		ab, ac, offset := f.corners[1].Wide().Sub(a), f.corners[2].Wide().Sub(a), eye.Sub(a)
		det := ab.Dot(from.Cross(ac))
		u, v := offset.Dot(from.Cross(ac))/det, from.Dot(offset.Cross(ab))/det
		light := textures.emission(f, u, v).Scale(textures.opacity(f, u, v) * gains[f.Object])
		return mgl64.Vec3{float64(light.R), float64(light.G), float64(light.B)}
	})
}
