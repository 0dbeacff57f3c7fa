package bvh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kiln/scene"
)

func vec(x, y, z float32) scene.Vec3 { return scene.Vec3{X: x, Y: y, Z: z} }

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// enough returns how many trials to make. An emulator, which runs the short tests, is a hundred times slower.
func enough(n int) int {
	if testing.Short() {
		return n / 15
	}
	return n
}

func randomVec(rng *rand.Rand, size float32) scene.Vec3 {
	return vec(2*rng.Float32()-1, 2*rng.Float32()-1, 2*rng.Float32()-1).Scale(size)
}

// soup returns triangles of many sizes, up to size, around the cube from -1 to 1.
func soup(rng *rand.Rand, n int, size float32) []Triangle {
	triangles := make([]Triangle, n)
	for i := range triangles {
		at, size := randomVec(rng, 1), size*(0.05+rng.Float32())
		triangles[i] = Triangle{at, at.Add(randomVec(rng, size)), at.Add(randomVec(rng, size))}
	}
	return triangles
}

// randomRays mixes endless rays with short ones, and zeroes some components of their directions.
func randomRays(rng *rand.Rand, n int) []Ray {
	rays := make([]Ray, n)
	for i := range rays {
		d := components(randomVec(rng, 0.01+10*rng.Float32()))
		for range i % 3 {
			d[rng.IntN(3)] *= 0
		}
		rays[i] = Ray{Origin: randomVec(rng, 1.2), Direction: vec(d[0], d[1], d[2]), Far: infinity}
		if i%4 == 0 {
			rays[i].Near, rays[i].Far = 0.1*rng.Float32(), rng.Float32()
		}
	}
	return rays
}

// traceAll returns the closest hits, having checked that every kernel agrees with them.
func traceAll(t *testing.T, tree *Tree, rays []Ray) []Hit {
	t.Helper()
	hits, blocked := make([]Hit, len(rays)), make([]bool, len(rays))
	tree.Closest(rays, hits)
	tree.Occluded(rays, blocked)
	for i, hit := range hits {
		found, portable := hit.Triangle >= 0, tree.trace(&rays[i], false)
		if blocked[i] != found || (tree.trace(&rays[i], true).Triangle >= 0) != found {
			t.Fatalf("%+v: occlusion disagrees with %+v", rays[i], hit)
		}
		if hit != portable && (!found || abs(hit.Distance-portable.Distance) > 1e-3*hit.Distance) {
			t.Fatalf("%+v: got %+v, but the portable kernel %+v", rays[i], hit, portable)
		}
	}
	return hits
}

// bruteForce solves for the hit with each triangle in turn, by Cramer's rule in float64.
func bruteForce(triangles []Triangle, r Ray) Hit {
	hit, d := miss, r.Direction.Wide()
	for i, corners := range triangles {
		a := corners[0].Wide()
		ab, ac, s := corners[1].Wide().Sub(a), corners[2].Wide().Sub(a), r.Origin.Wide().Sub(a)
		det := ab.Dot(d.Cross(ac))
		u, v, distance := s.Dot(d.Cross(ac))/det, d.Dot(s.Cross(ab))/det, float32(ac.Dot(s.Cross(ab))/det)
		if u >= 0 && v >= 0 && u+v <= 1 && distance > r.Near && distance < min(r.Far, hit.Distance) {
			hit = Hit{distance, float32(u), float32(v), int32(i)}
		}
	}
	return hit
}

func sameHit(a, b Hit) bool {
	return a == b || a.Triangle == b.Triangle &&
		abs(a.Distance-b.Distance) < 1e-3*b.Distance && abs(a.U-b.U) < 1e-3 && abs(a.V-b.V) < 1e-3
}

func TestKernelsMatchBruteForce(t *testing.T) {
	rng := seeded()
	for _, n := range []int{0, 1, 8, 9, 65, 3000} {
		triangles, rays := soup(rng, n, 2/float32(math.Cbrt(float64(n)))), randomRays(rng, enough(1500))
		tree, found := Build(nil, triangles), 0
		for i, hit := range traceAll(t, tree, rays) {
			want, portable := bruteForce(triangles, rays[i]), tree.trace(&rays[i], false)
			if !sameHit(hit, want) || !sameHit(portable, want) {
				t.Fatalf("%d triangles, %+v: got %+v and portably %+v, want %+v", n, rays[i], hit, portable, want)
			}
			if want != miss {
				found++
			}
		}
		if (found == 0) != (n == 0) || tree.Empty() != (n == 0) || tree.Bytes() < int64(36*n) {
			t.Errorf("%d triangles: %d hits, %d bytes, empty %v", n, found, tree.Bytes(), tree.Empty())
		}
	}
}

func TestScaleDoesNotMatter(t *testing.T) {
	rng := seeded()
	triangles, rays := soup(rng, 500, 0.3), randomRays(rng, 500)
	want := traceAll(t, Build(nil, triangles), rays)
	for _, scale := range []float32{0x1p-40, 0x1p56} {
		scaled, moved := slices.Clone(triangles), slices.Clone(rays)
		for i, c := range triangles {
			scaled[i] = Triangle{c[0].Scale(scale), c[1].Scale(scale), c[2].Scale(scale)}
		}
		for i, r := range rays {
			moved[i] = Ray{r.Origin.Scale(scale), r.Near * scale, r.Direction, r.Far * scale}
		}
		for i, hit := range traceAll(t, Build(nil, scaled), moved) {
			hit.Distance /= scale
			if !sameHit(hit, want[i]) {
				t.Fatalf("at scale %g: got %+v, want %+v", scale, hit, want[i])
			}
		}
	}
}

func TestBatchSizeDoesNotMatter(t *testing.T) {
	rng := seeded()
	tree, rays := Build(nil, soup(rng, 2000, 0.2)), randomRays(rng, 300)
	want := traceAll(t, tree, rays)
	for size := range len(rays) {
		from := rng.IntN(len(rays) - size)
		if got := traceAll(t, tree, rays[from:from+size]); !slices.Equal(got, want[from:from+size]) {
			t.Fatalf("a batch of %d differs", size)
		}
	}
}

func TestRayLimits(t *testing.T) {
	tree := Build(nil, []Triangle{{vec(-1, -1, 2), vec(3, -1, 2), vec(-1, 3, 2)}})
	up, nan := vec(0, 0, 1), float32(math.NaN())
	for name, c := range map[string]struct {
		ray  Ray
		want Hit
	}{
		"endless":            {Ray{Direction: up, Far: infinity}, Hit{2, 0.25, 0.25, 0}},
		"from the far side":  {Ray{Origin: vec(1, 0, 4), Direction: vec(0, 0, -4), Far: 1}, Hit{0.5, 0.5, 0.25, 0}},
		"ends on it":         {Ray{Direction: up, Far: 2}, miss},
		"starts on it":       {Ray{Direction: up, Near: 2, Far: 3}, miss},
		"negative near":      {Ray{Origin: vec(0, 0, 3), Direction: up, Near: -5, Far: 5}, miss},
		"negative far":       {Ray{Direction: up, Far: -5}, miss},
		"in its plane":       {Ray{Origin: vec(-5, 0, 2), Direction: vec(1, 0, 0), Far: 9}, miss},
		"no direction":       {Ray{Far: 9}, miss},
		"NaN direction":      {Ray{Direction: vec(nan, 0, 1), Far: 9}, miss},
		"infinite direction": {Ray{Direction: vec(0, 0, infinity), Far: 9}, miss},
		"denormal direction": {Ray{Direction: vec(0, 0, 1e-44), Far: 9}, miss},
		"NaN origin":         {Ray{Origin: vec(0, nan, 0), Direction: up, Far: 9}, miss},
		"NaN near":           {Ray{Direction: up, Near: nan, Far: 9}, miss},
		"NaN far":            {Ray{Direction: up, Far: nan}, miss},
	} {
		if got := traceAll(t, tree, []Ray{c.ray, {}, c.ray}); got[0] != c.want || got[2] != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

// The deepest tree allowed, with every child entered, must not overrun a kernel's stack.
func TestFullestStack(t *testing.T) {
	triangles := []Triangle{{vec(-1, -1, 2), vec(3, -1, 2), vec(-1, 3, 2)}}
	tree := Build(nil, triangles)
	level := tree.nodes[0]
	for axis := range level.planes {
		for i := range width {
			level.planes[axis][0][i], level.planes[axis][1][i] = -9, 9
		}
	}
	for octant := range level.orders {
		level.orders[octant] = 0x76543210
	}
	tree.nodes = nil
	for depth := 1; depth <= maxDepth; depth++ {
		level.children = [width]ref{leafRef(0), leafRef(0), leafRef(0), leafRef(0), leafRef(0), leafRef(0), leafRef(0), nodeRef(depth)}
		tree.nodes = append(tree.nodes, level)
	}
	tree.nodes[0].children[0], tree.nodes[maxDepth-1].children[width-1] = leafRef(1), leafRef(0)
	rays := make([]Ray, groupSize)
	for i := range rays {
		rays[i] = Ray{Direction: vec(0, 0, 1), Far: 9}
	}
	for _, hit := range traceAll(t, tree, rays) {
		if hit.Distance != 2 {
			t.Fatalf("got %+v", hit)
		}
	}
}

func TestTracingAllocatesNothing(t *testing.T) {
	tree := Build(nil, soup(seeded(), 100, 0.5))
	if n := testing.AllocsPerRun(10, func() {
		rays := []Ray{{Direction: vec(1, 2, 3), Far: 9}}
		tree.Closest(rays, make([]Hit, 1))
		tree.Occluded(rays, make([]bool, 1))
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkTrace(b *testing.B) {
	rng := seeded()
	tree, rays := Build(nil, soup(rng, 100_000, 0.02)), randomRays(rng, 1<<14)
	hits, blocked := make([]Hit, len(rays)), make([]bool, len(rays))
	run := func(name string, trace func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				trace()
			}
			b.ReportMetric(float64(b.N*len(rays))/b.Elapsed().Seconds()/1e6, "Mrays/s")
		})
	}
	run("closest", func() { tree.Closest(rays, hits) })
	run("occluded", func() { tree.Occluded(rays, blocked) })
}
