package atlas

import (
	"math"
	"math/rand/v2"
	"testing"

	"kiln/scene"
)

// randomDesign cuts every chart along random lines, and gives the pieces random levels, grids and backs.
func randomDesign(rng *rand.Rand, plain *Layout) *Design {
	d := &Design{DoubleSided: []bool{true}}
	for i, c := range plain.Flat {
		for _, back := range []bool{false, true}[:1+rng.IntN(2)] {
			side := Side{Chart: int32(i), Back: back, Alone: rng.IntN(4) == 0}
			var grow func(depth int) int32
			grow = func(depth int) int32 {
				if depth == 0 {
					side.Levels = append(side.Levels, [2]int8{int8(rng.IntN(4) - 2), int8(rng.IntN(4) - 2)})
					return ^int32(len(side.Levels) - 1)
				}
				sin, cos := circle(rng.Float64())
				x, y := rng.Float64()*float64(max(c.Texels[0], 1)), rng.Float64()*float64(max(c.Texels[1], 1))
				at := int32(len(side.Cuts))
				side.Cuts = append(side.Cuts, Cut{Line: Line{float32(cos), float32(sin), float32(-cos*x - sin*y)}})
				next := [2]int32{grow(depth - 1), grow(rng.IntN(depth))}
				side.Cuts[at].Next = next
				return at
			}
			grow(rng.IntN(4))
			if c.Texels[1] > 0 && rng.IntN(3) == 0 {
				side.Grids[0] = Grid{0.9 + 0.2*rng.Float32(), 4 * rng.Float32()}
			}
			for detail := range c.Details {
				if rng.IntN(2) == 0 {
					side.Detached = append(side.Detached, int32(detail))
				}
			}
			d.Sides = append(d.Sides, side)
		}
	}
	return d
}

func TestAnyDesignKeepsTheSurfaceAndTheLayoutsGuarantees(t *testing.T) {
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 1))
		for name, m := range map[string]*scene.Mesh{
			"box": addBox(&scene.Mesh{}, v3(0, 0, 0), v3(3, 2, 0.1)), "sphere": sphere(8), "slab": slab(2, 0.1, 2),
			"terrain": terrain(6, 0.2), "leaves": leaves(rng, 40, 0.05),
		} {
			rng := rand.New(rand.NewPCG(seed, 2))
			for i, p := range m.Positions { // the sphere closes only to within rounding
				snap := func(x float32) float32 { return float32(math.Round(float64(x)*1e4) / 1e4) }
				m.Positions[i] = scene.Vec3{X: snap(p.X), Y: snap(p.Y), Z: snap(p.Z)}
			}
			m.PartEnds = []int{len(m.Triangles)}
			o := at(4)
			plain := unwrapped(t, m, o)
			d := randomDesign(rng, plain)
			l := Refine(nil, m, plain, d, o)
			checkOwners(t, l)
			checkPadding(t, l, o.Padding)
			checkNoOverlap(t, l)
			checkSurface(t, name, m, plain, d, l)
			checkLocate(t, rng, l)
		}
	}
}

// checkSurface checks that each side of each triangle is covered once, and that no cut has left a T-junction.
func checkSurface(t *testing.T, name string, m *scene.Mesh, plain *Layout, d *Design, l *Layout) {
	t.Helper()
	covered := map[bool][]float64{false: make([]float64, len(m.Triangles)), true: make([]float64, len(m.Triangles))}
	open := func(triangles int, hasArea func(int) bool, corner func(t, k int) scene.Vec3) (length float64) {
		edges := map[[2]scene.Vec3]int{}
		for i := range 3 * triangles {
			if hasArea(i / 3) {
				edges[[2]scene.Vec3{corner(i/3, i%3), corner(i/3, (i+1)%3)}]++
			}
		}
		for e, count := range edges {
			length += float64(max(count-edges[[2]scene.Vec3{e[1], e[0]}], 0)) * float64(e[1].Sub(e[0]).Len())
		}
		return length
	}
	var fronts []scene.SourceTriangle
	for i := range l.UV {
		s := l.Source(int32(i))
		covered[s.Back()][s.Triangle] += math.Abs(float64(s.Weights[1].Sub(s.Weights[0]).Cross(s.Weights[2].Sub(s.Weights[0]))))
		if !s.Back() {
			fronts = append(fronts, s)
		}
	}
	for _, side := range d.Sides {
		for _, triangle := range plain.Flat[side.Chart].Triangles {
			if got := covered[side.Back][triangle]; math.Abs(got-1) > 1e-4 {
				t.Fatalf("%s: %g of triangle %d is covered, back %v", name, got, triangle, side.Back)
			}
		}
	}
	before := open(len(m.Triangles), func(t int) bool { return plain.Chart[t] != none }, func(t, k int) scene.Vec3 { return m.Positions[m.Triangles[t][k]] })
	after := open(len(fronts), func(t int) bool { return plain.Chart[fronts[t].Triangle] != none }, func(t, k int) scene.Vec3 {
		w, v := fronts[t].Weights[k], m.Triangles[fronts[t].Triangle]
		return scene.Narrow(m.Positions[v[0]].Wide().Mul(1 - float64(w.X) - float64(w.Y)).
			Add(m.Positions[v[1]].Wide().Mul(float64(w.X))).Add(m.Positions[v[2]].Wide().Mul(float64(w.Y))))
	})
	if math.Abs(after-before) > 1e-3 {
		t.Errorf("%s: its open edges were %g long, and are %g", name, before, after)
	}
}

// checkLocate compares Locate with a search of all the triangles.
func checkLocate(t *testing.T, rng *rand.Rand, l *Layout) {
	t.Helper()
	for range 200 {
		i := int32(rng.IntN(len(l.UV)))
		s := l.Source(i)
		at, side := s.At(1.0/3, 1.0/3), 0
		if s.Back() {
			side = 1
		}
		if spread := widen(l.Spread[i]); spread.area() < 0.01 {
			continue
		}
		if found := l.Locate(int32(s.Triangle), side, at.X, at.Y); found < 0 || l.Chart[found] != l.Chart[i] {
			t.Fatalf("the middle of triangle %d is found in %d, of another chart", i, found)
		}
	}
}
