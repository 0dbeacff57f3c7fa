package spot

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"kiln/internal/base/pool"
	"kiln/scene"
	"kiln/scene/quality"
)

// Check compares a chunk, as an engine reads it, with the reference.
func (ref *Reference) Check(t *pool.Task, chunk *scene.Chunk) quality.Spots {
	byRenderer := map[uint32][]Point{}
	for _, p := range ref.Points {
		if int(p.Renderer) < len(chunk.Renderers) && chunk.Renderers[p.Renderer].Page >= 0 {
			byRenderer[p.Renderer] = append(byRenderer[p.Renderer], p)
		}
	}
	var spots quality.Spots
	for _, i := range slices.Sorted(maps.Keys(byRenderer)) {
		r, points := &chunk.Renderers[i], byRenderer[i]
		spots.Points += len(points)
		shown := read(t, r, chunk.Pages[r.Page], ref.Origin, points)
		wrong := map[quality.ProblemKind][]int{}
		for k := range points {
			if kind := faultAt(points, shown, k); kind != "" {
				wrong[kind] = append(wrong[kind], k)
				spots.Wrong++
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(wrong)) {
			at := central(points, wrong[kind])
			place := quality.Place{
				Object:   quality.Object{Name: r.Name, File: r.File, ID: r.ID},
				Position: points[at].Position.Wide().Add(ref.Origin),
			}
			detail := fmt.Sprintf("The lightmap holds %.3g here, and the true light is %.3g. "+
				"It is wrong in this way at %d of the object's %d points.",
				shown[at], points[at].Light, len(wrong[kind]), len(points))
			spots.Faults = append(spots.Faults, quality.Fault{
				Problem: quality.Problem{Place: place, Kind: kind, Detail: detail}, Points: len(wrong[kind]),
			})
		}
	}
	slices.SortStableFunc(spots.Faults, func(a, b quality.Fault) int { return cmp.Compare(b.Points, a.Points) })
	return spots
}

// faultAt says what is wrong at one of an object's points, if anything.
func faultAt(points []Point, shown []float32, at int) quality.ProblemKind {
	p := &points[at]
	switch {
	case !(shown[at] <= p.Max):
		return quality.Leak
	case shown[at] >= p.Min:
		return ""
	case !p.Contact:
		return quality.BlackFace
	}
	// A halo keeps to the contact line: the nearest point in the open is right.
	black, nearest := shown[at] < p.Light/20, float32(math.Inf(1))
	for i, other := range points {
		distance := other.Position.Sub(p.Position).Len()
		if !other.Contact && other.Min > 0 && other.Side.Dot(p.Side) > 0.9 && distance < nearest {
			black, nearest = shown[i] < other.Min, distance
		}
	}
	if black {
		return quality.BlackFace
	}
	return quality.Halo
}

// central returns the one of some points that has the others closest round it, so that a stray one is not named.
func central(points []Point, indices []int) (best int) {
	least := math.Inf(1)
	for _, i := range indices {
		var sum float64
		for _, k := range indices {
			sum += math.Sqrt(float64(points[i].Position.Sub(points[k].Position).Len()))
		}
		if sum < least {
			best, least = i, sum
		}
	}
	return best
}
