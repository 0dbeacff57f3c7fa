package boxtree

import (
	"math/rand/v2"
	"slices"
	"testing"

	"kiln/scene"
)

func TestOverlappingFindsWhatASearchOfAllFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Whole numbers make many boxes just touch, or coincide.
	draw := func(span int) Box {
		at := scene.Vec3{X: float32(random.IntN(span)), Y: float32(random.IntN(span)), Z: float32(-random.IntN(span))}
		return Around(at, at.Add(scene.Vec3{X: float32(-random.IntN(3))}), float32(random.IntN(2)))
	}
	for _, count := range []int{0, 1, 8, 9, 64, 65, 513, 2000} {
		for _, span := range []int{1, 6, 30} {
			boxes := make([]Box, count)
			for i := range boxes {
				boxes[i] = draw(span)
			}
			tree, points := New(boxes), NewPoints(boxes)
			for range 30 {
				query, want := draw(span), []int32{-1}
				for i, b := range boxes {
					if low, high := scene.Vec3(b.Min).Max(query.Min), scene.Vec3(b.Max).Min(query.Max); low.Min(high) == low {
						want = append(want, int32(i))
					}
				}
				if got := slices.Sorted(slices.Values(tree.Overlapping(query, []int32{-1}))); !slices.Equal(got, want) {
					t.Fatalf("among %d boxes, %v overlaps %v, want %v", count, query, got, want)
				}
				isOdd := func(i int32) bool { return i%2 == 1 }
				if tree.Any(query, isOdd) != slices.ContainsFunc(want, isOdd) {
					t.Fatalf("among %d boxes, Any is wrong for %v", count, query)
				}
				if count > 0 {
					checkNearest(t, tree, points, boxes, random.IntN(count))
				}
			}
		}
	}
}

// checkNearest compares a search for the three nearest points with a sort of all whose boxes overlap.
func checkNearest(t *testing.T, tree *Tree, points *Points, boxes []Box, to int) {
	query := boxes[to]
	var got, want []float32
	for _, i := range tree.Overlapping(query, nil) {
		to := scene.Vec3(boxes[i].Center()).Sub(query.Center())
		want = append(want, to.Dot(to))
	}
	slices.Sort(want)
	for _, n := range points.Nearest(to, 3, func(int32) bool { return true }, nil) {
		got = append(got, n.Distance)
	}
	want = want[:min(len(want), 3)]
	if !slices.Equal(got, want) {
		t.Fatalf("the nearest to %v are at %v, want %v", query, got, want)
	}
}

func TestOrderKeepsNearBoxesTogether(t *testing.T) {
	var boxes []Box
	for _, i := range rand.New(rand.NewPCG(3, 4)).Perm(1024) {
		at := scene.Vec3{X: float32(i % 32), Z: float32(i / 32)}
		boxes = append(boxes, Box{at, at})
	}
	order, path := Order(boxes), float32(0)
	for i := range order[1:] {
		path += scene.Vec3(boxes[order[i]].Min).Sub(boxes[order[i+1]].Min).Len()
	}
	if path > 2*1024 {
		t.Errorf("the path through a grid of 1024 points is %.0f long", path)
	}
}

func TestAGroupIsTestedAsThePortableCodeTestsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	draw := func() Box {
		corner := func() Point { return Point{float32(random.IntN(5)), float32(random.IntN(5)), float32(random.IntN(5))} }
		return Around(corner(), corner(), 0)
	}
	for count := range 900 {
		g, query := group{}, draw()
		for i := range count % (fanOut + 1) {
			g.set(i, draw())
		}
		if got, want := overlaps(&g, &query), overlapsPortable(&g, &query); got != want {
			t.Fatalf("%v overlaps %08b of %v, want %08b", query, got, g, want)
		}
	}
}
