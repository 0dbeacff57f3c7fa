package adapt

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// lamp is where light comes from, whatever its colour and strength.
type lamp struct {
	at, direction scene.Vec3
	radius        float32
	// It fades from the inner cosine to the outer, about its direction.
	inner, outer float32
	pattern      *light.Pattern
}

// share returns how much of the lamp's light its pattern lets go to a point.
func (l *lamp) share(at scene.Vec3) float32 {
	if l.pattern == nil {
		return 1
	}
	return l.pattern.At(at).Luminance()
}

// The pilot looks at this many of the suns, and of the lamps nearest to each point.
const maxSuns, maxLamps = 3, 4

// sources returns the suns, and the lamps with the emitters that are small enough to cast sharp shadows.
// It also reports whether there are larger ones.
func sources(w *surface.World, lights []scene.Light) (suns, lamps []lamp, panels bool) {
	cosine := func(angle float32) float32 { return float32(math.Cos(float64(angle))) }
	for _, l := range lights {
		shining := lamp{at: scene.Narrow(l.Position), direction: l.Direction, inner: -2, outer: -3}
		shining.pattern = light.NewPattern(&l, mgl64.Vec3{})
		switch l.Type {
		case scene.Directional:
			suns = append(suns, shining)
			continue
		case scene.Spot:
			shining.outer = cosine(l.OuterCone)
			shining.inner = max(cosine(l.InnerCone), shining.outer+1e-3)
		case scene.Area:
			shining.inner, shining.outer = 1, 0
		}
		lamps = append(lamps, shining)
	}
	small, panels := smallEmitters(w)
	lamps = append(lamps, small...)
	slices.SortStableFunc(lamps, func(a, b lamp) int {
		return cmp.Or(cmp.Compare(a.at.X, b.at.X), cmp.Compare(a.at.Y, b.at.Y), cmp.Compare(a.at.Z, b.at.Z))
	})
	return suns, lamps, panels
}

func smallEmitters(w *surface.World) (lamps []lamp, larger bool) {
	const cell, largest = 2, 1.2 // metres
	type cluster struct {
		instance *surface.Instance
		cell     [3]int32
	}
	var boxes []boxtree.Box
	var first scene.Vec3
	var last *surface.Instance
	index := map[cluster]int{}
	for i := range w.Faces {
		f, t := &w.Faces[i], &w.Triangles[i]
		if !f.Material.Emits || f.Instance.Far {
			continue
		}
		if f.Instance != last {
			first, last = t[0], f.Instance
		}
		round := func(x float32) int32 { return int32(math.Round(float64(x / cell))) }
		offset, box := t[0].Sub(first), boxtree.Box{Min: t[0].Min(t[1]).Min(t[2]), Max: t[0].Max(t[1]).Max(t[2])}
		key := cluster{f.Instance, [3]int32{round(offset.X), round(offset.Y), round(offset.Z)}}
		if k, known := index[key]; known {
			boxes[k] = boxes[k].Union(box)
		} else {
			index[key], boxes = len(boxes), append(boxes, box)
		}
	}
	for _, box := range boxes {
		if size := scene.Vec3(box.Size()).Len(); size < largest {
			lamps = append(lamps, lamp{at: box.Center(), radius: 0.51 * size, inner: -2, outer: -3})
		} else {
			larger = true
		}
	}
	return lamps, larger
}

// nearLamp is a lamp, with how much it counts at a point.
type nearLamp struct {
	*lamp
	weight float32
}

// candidates returns, in the room of found, those of some lamps that can be among the nearest to any of some points.
func candidates(lamps []nearLamp, points []surface.Point, found []nearLamp) []nearLamp {
	found = append(found[:0], lamps...)
	if len(found) <= 2*maxLamps {
		return found
	}
	center, radius := points[len(points)/2].Origin, float32(0)
	for i := range points {
		radius = larger(radius, points[i].Origin.Sub(center).Len())
	}
	var least [maxLamps + 1]float32
	for k := range least {
		least[k] = math.MaxFloat32
	}
	for i := range found {
		distance := found[i].at.Sub(center).Len()
		found[i].weight = distance
		for k := maxLamps; k >= 0 && distance < least[k]; k-- {
			if k < maxLamps {
				least[k+1] = least[k]
			}
			least[k] = distance
		}
	}
	return slices.DeleteFunc(found, func(l nearLamp) bool { return l.weight > least[maxLamps]+2*radius })
}

// nearest returns the lamps nearest to a point. Each counts by how much it outshines the next nearest, so that none
// drops out with a jump that would pass for a shadow.
func nearest(among []nearLamp, at scene.Vec3) (lamps [maxLamps + 1]nearLamp) {
	for _, l := range among {
		to := l.at.Sub(at)
		l.weight = 1 / (to.Dot(to) + l.radius*l.radius + 1e-3)
		for i := maxLamps; i >= 0 && l.weight > lamps[i].weight; i-- {
			if i < maxLamps {
				lamps[i+1] = lamps[i]
			}
			lamps[i] = l
		}
	}
	for i := range lamps {
		lamps[i].weight -= lamps[maxLamps].weight
	}
	return lamps
}
