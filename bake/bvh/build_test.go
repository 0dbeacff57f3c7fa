package bvh

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"unsafe"

	"kiln/internal/base/pool"
	"kiln/scene"
)

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(s[0])))
}

func sameTree(a, b *Tree) bool {
	return slices.Equal(a.nodes, b.nodes) && slices.Equal(bytesOf(a.leaves), bytesOf(b.leaves))
}

// survey returns the number of nodes on the longest way down from r, and the triangles beneath it.
func (t *Tree) survey(r ref) (depth int, triangles []int32) {
	if r.isLeaf() {
		all := t.leaves[r/leafStride].triangles
		return 0, slices.DeleteFunc(all[:], func(i int32) bool { return i < 0 })
	}
	for _, child := range t.nodes[r/nodeStride].children {
		below, some := t.survey(child)
		depth, triangles = max(depth, below+1), append(triangles, some...)
	}
	return depth, triangles
}

func TestSameTreeOnAnyNumberOfWorkers(t *testing.T) {
	triangles := soup(seeded(), 30_000, 0.05)
	want := Build(nil, triangles)
	for _, workers := range []int{1, 2, 7} {
		p := pool.New(workers)
		var got *Tree
		err := p.Run(t.Context(), func(task *pool.Task) error {
			got = Build(task, triangles)
			return nil
		})
		p.Close()
		if err != nil || !sameTree(got, want) {
			t.Errorf("the tree of %d workers differs; error %v", workers, err)
		}
	}
}

func TestCancelledBuildIsEmpty(t *testing.T) {
	p := pool.New(2)
	defer p.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var tree *Tree
	err := p.Run(ctx, func(task *pool.Task) error {
		cancel()
		tree = Build(task, soup(seeded(), 10_000, 0.1))
		return nil
	})
	if !errors.Is(err, context.Canceled) || !tree.Empty() {
		t.Errorf("error %v, empty %v", err, tree.Empty())
	}
}

func awkwardScenes() map[string][]Triangle {
	sized := func(s float32) Triangle { return Triangle{vec(s, -s/3, 0), vec(0, s, -s/3), vec(-s/3, 0, s)} }
	var nested, inLine []Triangle
	for s := float32(1e-12); s < 1e18; s *= 1.02 {
		nested = append(nested, sized(s))
		inLine = append(inLine, Triangle{vec(s, 0, 0), vec(s, 1, 0), vec(s, 0, 1)})
	}
	return map[string][]Triangle{
		"duplicates":    slices.Repeat([]Triangle{sized(1)}, 3000),
		"nested":        nested,
		"in line":       inLine,
		"huge and tiny": append(soup(seeded(), 500, 0.3), sized(1e18), sized(-1e18), sized(1e-30), sized(1e-44)),
	}
}

func TestAwkwardScenes(t *testing.T) {
	rays := randomRays(seeded(), enough(300))
	for name, triangles := range awkwardScenes() {
		tree := Build(nil, triangles)
		depth, held := tree.survey(nodeRef(0))
		slices.Sort(held)
		if depth > maxDepth || len(held) != len(triangles) || len(slices.Compact(held)) != len(triangles) {
			t.Errorf("%s: depth %d, with %d of %d triangles", name, depth, len(held), len(triangles))
		}
		for i, hit := range traceAll(t, tree, rays) {
			want := bruteForce(triangles, rays[i])
			if hit != want && !(abs(hit.Distance-want.Distance) < 1e-3*hit.Distance) {
				t.Fatalf("%s, %+v: got %+v, want %+v", name, rays[i], hit, want)
			}
		}
	}
}

func TestUnusableTrianglesAreNeverHit(t *testing.T) {
	a, b := vec(-1, -1, 0), vec(1, 1, 0)
	triangles := []Triangle{
		{}, {a, a, b}, {a, b, vec(float32(math.NaN()), 0, 0)}, {a, b, vec(0, infinity, 0)}, {a, b, vec(0, -1e30, 0)},
	}
	if !Build(nil, triangles).Empty() {
		t.Error("the tree is not empty")
	}
	triangles = append(triangles, Triangle{a, {}, b}, Triangle{vec(-1, -1, 1), vec(3, -1, 1), vec(-1, 3, 1)})
	hit := traceAll(t, Build(nil, triangles), []Ray{{vec(0, 0, -1), 0, vec(0, 0, 1), 9}})[0]
	if want := (Hit{2, 0.25, 0.25, 6}); hit != want {
		t.Errorf("got %+v, want %+v", hit, want)
	}
}

func BenchmarkBuild(b *testing.B) {
	triangles := soup(seeded(), 200_000, 0.02)
	b.ReportAllocs()
	for b.Loop() {
		Build(nil, triangles)
	}
	b.ReportMetric(float64(b.N*len(triangles))/b.Elapsed().Seconds()/1e6, "Mtriangles/s")
}

// Long triangles lie among clutter, as pipes and beams do in a level.
func TestReinsertionLowersTheCostAndKeepsEveryTriangle(t *testing.T) {
	rng := seeded()
	triangles := soup(rng, 4000, 0.01)
	for i := range 60 {
		at, along := randomVec(rng, 1), [3]scene.Vec3{{X: 1}, {Y: 1}, {Z: 1}}[i%3]
		triangles = append(triangles, Triangle{at.Sub(along), at.Add(along), at.Add(randomVec(rng, 0.01))})
	}
	root := buildNode{boxes: boxesAround(nil, triangles)}
	root.build(nil, 0)
	before := root.cost[0]
	root.optimize()
	if after := root.cost[0]; after > 0.9*before {
		t.Errorf("the SAH cost went from %g to %g", before, after)
	}
	var kept []int
	for _, b := range root.appendBoxes(nil) {
		kept = append(kept, int(b.triangle))
	}
	slices.Sort(kept)
	if len(kept) != len(triangles) || len(slices.Compact(kept)) != len(triangles) {
		t.Errorf("%d of %d triangles are left", len(kept), len(triangles))
	}
}

func TestCoincidentBoxesAreNotSplit(t *testing.T) {
	triangle := Triangle{vec(-3, -3, -3), vec(-2, -3, -3), vec(-3, -2, -3)}
	if cut := split(boxesAround(nil, slices.Repeat([]Triangle{triangle}, 20))); cut != 0 {
		t.Errorf("cut at %d", cut)
	}
}
