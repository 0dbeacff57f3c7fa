package delaunay

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// ranked lists infinity, then the distinct finite points in lexicographic order.
func ranked(points []mgl64.Vec3) []vertex {
	vertices := make([]vertex, 0, len(points)+1)
	for i, p := range points {
		if p.Mul(0) == (mgl64.Vec3{}) {
			vertices = append(vertices, newVertex(p, int32(i)))
		}
	}
	slices.SortFunc(vertices, func(a, b vertex) int {
		return cmp.Or(slices.Compare(a.at[:], b.at[:]), cmp.Compare(a.source, b.source))
	})
	vertices = slices.CompactFunc(vertices, func(a, b vertex) bool { return a.at == b.at })
	return slices.Insert(vertices, infinity, vertex{})
}

// insertionOrder draws the vertices in rounds of growing size, which keeps cavities small, and sorts
// each round along a Z curve, which keeps walks short.
func insertionOrder(vertices []vertex) []int32 {
	order := make([]int32, len(vertices)-1)
	for i := range order {
		order[i] = int32(i + 1)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	keys := zCurve(vertices)
	for end := len(order); end > 0; end /= 8 {
		slices.SortFunc(order[end/8:end], func(a, b int32) int {
			return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(a, b))
		})
	}
	return order
}

// zCurve interleaves the coordinates' ranks, which, unlike their values, no far point can squeeze together.
func zCurve(vertices []vertex) []uint64 {
	const bits = 21
	keys, sorted := make([]uint64, len(vertices)), make([]float64, len(vertices))
	for axis := range 3 {
		for i, v := range vertices {
			sorted[i] = v.at[axis]
		}
		slices.Sort(sorted)
		for i, v := range vertices {
			rank, _ := slices.BinarySearch(sorted, v.at[axis])
			scaled := uint64(rank) << bits / uint64(len(sorted))
			for bit := range bits {
				keys[i] |= scaled >> bit & 1 << (3*bit + axis)
			}
		}
	}
	return keys
}
