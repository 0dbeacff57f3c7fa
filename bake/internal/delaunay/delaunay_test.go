package delaunay

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/testtool"
)

type points = []mgl64.Vec3

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 6)) }

func generate(n int, f func(i int) mgl64.Vec3) points {
	all := make(points, n)
	for i := range all {
		all[i] = f(i)
	}
	return all
}

func cloud(r *rand.Rand, n int) points {
	return generate(n, func(int) mgl64.Vec3 { return mgl64.Vec3{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()} })
}

func grid(x, y, z int, spacing float64) points {
	return generate(x*y*z, func(i int) mgl64.Vec3 {
		return mgl64.Vec3{float64(i % x), float64(i / x % y), float64(i / x / y)}.Mul(spacing)
	})
}

func moved(all points, f func(mgl64.Vec3) mgl64.Vec3) points {
	return generate(len(all), func(i int) mgl64.Vec3 { return f(all[i]) })
}

func shuffled(r *rand.Rand, all points) points {
	order := r.Perm(len(all))
	return generate(len(all), func(i int) mgl64.Vec3 { return all[order[i]] })
}

var tilt = mgl64.QuatRotate(0.7, mgl64.Vec3{1, 2, 3}.Normalize()).Rotate

func shapes() map[string]points {
	r := seeded(1)
	return map[string]points{
		"random":       cloud(r, 40),
		"grid":         grid(4, 3, 3, 1.5),
		"inexact":      grid(4, 3, 3, 0.1),
		"tilted":       moved(grid(3, 3, 3, 1), tilt),
		"sphere":       moved(cloud(r, 30), mgl64.Vec3.Normalize),
		"duplicates":   append(grid(3, 3, 3, 1), grid(2, 2, 2, 2)...),
		"far":          moved(grid(3, 3, 3, 0.3), mgl64.Vec3{1e6, -3e5, 2e6}.Add),
		"pyramid":      append(grid(5, 1, 5, 1), mgl64.Vec3{1, 1, 1}),
		"line and two": append(grid(20, 1, 1, 1), mgl64.Vec3{0, 1, 0}, mgl64.Vec3{3, 0, 1}),
	}
}

// whole scales points to integers.
func whole(all points) [][3]*big.Int {
	scale := big.NewInt(1)
	for _, p := range all {
		for _, x := range p {
			if d := new(big.Rat).SetFloat64(x).Denom(); d.Cmp(scale) > 0 {
				scale = d
			}
		}
	}
	scaled := make([][3]*big.Int, len(all))
	for i, p := range all {
		for axis, x := range p {
			v := new(big.Rat).SetFloat64(x)
			scaled[i][axis] = v.Mul(v, new(big.Rat).SetInt(scale)).Num()
		}
	}
	return scaled
}

// laplace is the determinant by expansion along the last column.
func laplace(rows [][]*big.Int) *big.Int {
	if len(rows) == 1 {
		return rows[0][0]
	}
	sum := new(big.Int)
	for i, row := range rows {
		sum.Sub(new(big.Int).Mul(row[len(rows)-1], laplace(slices.Delete(slices.Clone(rows), i, i+1))), sum)
	}
	return sum
}

// slowSign is the sign of the determinant of points less an origin; a fourth column is their squared length.
func slowSign(all [][3]*big.Int, origin int32, others ...int32) int {
	var rows [][]*big.Int
	for _, v := range others {
		row := []*big.Int{3: new(big.Int)}
		for axis := range 3 {
			row[axis] = new(big.Int).Sub(all[v][axis], all[origin][axis])
			row[3].Add(row[3], new(big.Int).Mul(row[axis], row[axis]))
		}
		rows = append(rows, row)
	}
	return laplace(rows).Sign()
}

// hull returns the faces that only one tetrahedron has, anticlockwise as seen from inside.
func hull(t *testing.T, tetrahedra [][4]int32) map[[3]int32]bool {
	seen, open := map[[3]int32]bool{}, map[[3]int32]bool{}
	for _, c := range tetrahedra {
		for _, f := range [][3]int32{{c[1], c[3], c[2]}, {c[0], c[2], c[3]}, {c[0], c[3], c[1]}, {c[0], c[1], c[2]}} {
			for f[0] != slices.Min(f[:]) {
				f = [3]int32{f[1], f[2], f[0]}
			}
			if seen[f] {
				t.Fatalf("two tetrahedra lie on one side of %v", f)
			}
			seen[f] = true
			if open[[3]int32{f[0], f[2], f[1]}] {
				delete(open, [3]int32{f[0], f[2], f[1]})
			} else {
				open[f] = true
			}
		}
	}
	return open
}

func verify(t *testing.T, all points) {
	t.Helper()
	tetrahedra, exact, used := Tetrahedralise(all), whole(all), map[int32]bool{}
	for _, c := range tetrahedra {
		if slowSign(exact, c[0], c[1:]...) <= 0 {
			t.Fatalf("%v is flat or inside out", c)
		}
		for p := range int32(len(all)) {
			if slowSign(exact, p, c[:]...) < 0 {
				t.Fatalf("the sphere of %v holds %d", c, p)
			}
			used[p] = used[p] || slices.Contains(c[:], p)
		}
	}
	for f := range hull(t, tetrahedra) {
		for p := range int32(len(all)) {
			if slowSign(exact, f[0], f[1], f[2], p) < 0 {
				t.Fatalf("%d is outside the open face %v", p, f)
			}
		}
	}
	for i, p := range all {
		if first := slices.Index(all, p) == i; used[int32(i)] != first {
			t.Fatalf("point %d: used %v, first of its kind %v", i, !first, first)
		}
	}
}

func TestSpheresAreEmptyAndTheHullIsFull(t *testing.T) {
	all := shapes()
	all["outliers"] = append(grid(3, 3, 2, 1e-3), mgl64.Vec3{1e15, 3, -1e14}, mgl64.Vec3{-1e12, 1e13, 0.1})
	all["overflow"] = grid(3, 2, 2, 1e300)
	all["underflow"] = grid(3, 2, 2, 1e-310)
	all["both"] = append(grid(2, 2, 2, 1e-200), mgl64.Vec3{-1e200, 1, 1})
	for name, p := range all {
		t.Run(name, func(t *testing.T) { verify(t, p) })
	}
}

func TestSubsetsOfAGrid(t *testing.T) {
	for seed := range uint64(20) {
		verify(t, shuffled(seeded(seed), grid(4, 3, 3, []float64{1, 0.7}[seed%2]))[:14+seed%6])
	}
}

func TestVolumeIsQhulls(t *testing.T) {
	testtool.Program(t, "qconvex")
	all := shapes()
	all["large"] = cloud(seeded(2), 5000)
	all["large grid"] = shuffled(seeded(3), grid(20, 10, 20, 0.3))[:3000]
	for name, p := range all {
		input := fmt.Appendf(nil, "3\n%d\n", len(p))
		for _, v := range p {
			input = fmt.Appendln(input, v[0]-p[0][0], v[1]-p[0][1], v[2]-p[0][2])
		}
		cmd := exec.CommandContext(t.Context(), "qconvex", "FS")
		cmd.Stdin = strings.NewReader(string(input))
		output, err := cmd.Output()
		if err != nil {
			t.Fatal(name, err)
		}
		fields := strings.Fields(string(output))
		want, err := strconv.ParseFloat(fields[len(fields)-1], 64)
		got := 0.0
		for _, c := range Tetrahedralise(p) {
			got += math.Abs(p[c[1]].Sub(p[c[0]]).Cross(p[c[2]].Sub(p[c[0]])).Dot(p[c[3]].Sub(p[c[0]]))) / 6
		}
		if err != nil || math.Abs(got/want-1) > 1e-9 {
			t.Errorf("%s: volume %v, and qhull has %v (%v)", name, got, want, err)
		}
	}
}

func TestFlatSetsHaveNoTetrahedra(t *testing.T) {
	slope := func(p mgl64.Vec3) mgl64.Vec3 { return mgl64.Vec3{p[0], p[0] + 2*p[2], p[2]} }
	for _, p := range []points{
		nil, grid(1, 1, 1, 1), cloud(seeded(1), 3), grid(3, 3, 3, 0), grid(9, 1, 1, 0.1), grid(5, 1, 5, 0.1),
		moved(grid(9, 1, 1, 1), slope), moved(grid(5, 1, 5, 1), slope),
		append(grid(2, 2, 1, 1), mgl64.Vec3{0, 0, math.NaN()}, mgl64.Vec3{0, 0, math.Inf(1)}),
	} {
		if got := Tetrahedralise(p); len(got) > 0 {
			t.Errorf("%v gives %v", p, got)
		}
	}
}

// trianglesAt lists by their coordinates the hull's triangles in the plane x = 0.
func trianglesAt(t *testing.T, all points) map[string]bool {
	triangles := map[string]bool{}
	for f := range hull(t, Tetrahedralise(all)) {
		if all[f[0]][0] == 0 && all[f[1]][0] == 0 && all[f[2]][0] == 0 {
			corners := generate(3, func(i int) mgl64.Vec3 { return mgl64.Vec3{0, all[f[i]][1], all[f[i]][2]} })
			slices.SortFunc(corners, func(a, b mgl64.Vec3) int { return slices.Compare(a[:], b[:]) })
			triangles[fmt.Sprint(corners)] = true
		}
	}
	return triangles
}

func TestNeighboursCutTheirSharedFaceAlike(t *testing.T) {
	for seed := range uint64(20) {
		r, spacing := seeded(seed), []float64{1.5, 0.7}[seed%2]
		face := shuffled(r, grid(1, 5, 6, spacing))[:30-seed]
		east := moved(grid(3, 5, 6, spacing), mgl64.Vec3{spacing, 0, 0}.Add)
		west := moved(cloud(r, 50), func(p mgl64.Vec3) mgl64.Vec3 { return mgl64.Vec3{-math.Abs(p[0]), p[1], p[2]} })
		a, b := trianglesAt(t, shuffled(r, append(east, face...))), trianglesAt(t, shuffled(r, append(west, face...)))
		if len(a) == 0 || !maps.Equal(a, b) {
			t.Fatalf("seed %d: %v from the east, %v from the west", seed, a, b)
		}
	}
}

func TestOrderOfPointsDoesNotMatter(t *testing.T) {
	for name, p := range shapes() {
		q := shuffled(seeded(4), p)
		if !slices.EqualFunc(Tetrahedralise(p), Tetrahedralise(q), func(a, b [4]int32) bool {
			return p[a[0]] == q[b[0]] && p[a[1]] == q[b[1]] && p[a[2]] == q[b[2]] && p[a[3]] == q[b[3]]
		}) {
			t.Errorf("%s differs when shuffled", name)
		}
	}
}

func BenchmarkHundredThousand(b *testing.B) {
	for _, c := range []struct {
		name string
		points
	}{
		{"random", cloud(seeded(1), 100_000)},
		{"grid", grid(50, 40, 50, 1.5)},
		{"inexact grid", grid(50, 40, 50, 0.1)},
		{"slab", grid(200, 2, 250, 3)},
		{"tilted grid", moved(grid(50, 40, 50, 1), tilt)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				Tetrahedralise(c.points)
			}
		})
	}
}
