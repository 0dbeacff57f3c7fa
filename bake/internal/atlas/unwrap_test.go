package atlas

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"kiln/internal/base/pool"
	"kiln/scene"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

var curved = []struct {
	name        string
	mesh        *scene.Mesh
	charts      int
	mean, worst float64
}{
	{"coarse sphere", sphere(8), 8, 1.2, 1.9},
	{"fine sphere", sphere(48), 12, 1.2, 2.7},
	{"torus", coil(20, 1, 0), 12, 1.2, 2.7},
	{"spring", coil(12, 5, 0.8), 40, 1.2, 3},
	{"cylinder", cylinder(24, 1), 1, 1.02, 1.02},
	{"cone", cylinder(24, 0), 1, 1.02, 1.05},
	{"scroll", scroll(), 2, 1.04, 1.1},
	{"ramp", ramp(96, 4), 10, 1.1, 1.5},
	{"hills", terrain(40, 0.1), 1, 1.15, 1.5},
	{"scree", terrain(40, 0.9), 24, 1.2, 1.9},
}

func TestCurvedMeshesGetFewEvenCharts(t *testing.T) {
	for _, c := range curved {
		t.Run(c.name, func(t *testing.T) {
			o := at(12)
			l := unwrapped(t, c.mesh, o)
			density, mean, worst := distortion(c.mesh, o, l)
			t.Logf("%d charts in %d×%d, density %.3f, stretch %.3f, at worst %.3f", l.Charts, l.Width, l.Height, density, mean, worst)
			if l.Charts > c.charts || math.Abs(density-1) > 0.03 || mean > c.mean || worst > c.worst {
				t.Errorf("want at most %d charts and stretch %g, at worst %g", c.charts, c.mean, c.worst)
			}
			if math.Abs(density-l.Density) > 0.02 || l.Shrunk {
				t.Errorf("reported density %g, shrunk %v", l.Density, l.Shrunk)
			}
			if far := farthestMix(c.mesh, l) * 12; far > 7 {
				t.Errorf("neighbouring texels lie %g texels apart on the mesh", far)
			}
		})
	}
}

func TestAnyMeshAndOptionsGiveASoundLayout(t *testing.T) {
	for seed := range uint64(120) {
		rng := seeded(seed)
		m := []*scene.Mesh{
			soup(rng, 60), smooth(soup(rng, 60)), leaves(rng, 80, 0.2), sphere(3 + rng.IntN(8)), coil(7, 2, 0.7),
			ramp(16, 3), terrain(12, 3*rng.Float64()), slab(3, 0.3*rng.Float64(), 1+rng.IntN(5)),
		}[seed%8]
		o := at(0.2 * math.Pow(50, rng.Float64()))
		o.Scale[rng.IntN(3)] *= 0.5 + rng.Float64()
		o.Padding, o.MipLevel, o.MaxSize = rng.IntN(6), max(0, rng.IntN(6)-2), []int{24, 70, 1024}[rng.IntN(3)]
		t.Run("", func(t *testing.T) {
			l := unwrapped(t, m, o)
			if again, _ := Unwrap(nil, m, o); !reflect.DeepEqual(l, again) {
				t.Error("a second run differs")
			}
		})
	}
}

func TestTilesRunFromTexelCentreToTexelCentre(t *testing.T) {
	u, v := v3(1, 2, 3).Unit().Basis()
	u, v = u.Scale(0.6).AddScaled(v, 0.8), v.Scale(0.6).AddScaled(u, -0.8)
	for _, c := range []struct {
		w, h       float64
		long, wide int
	}{{8, 8, 9, 9}, {7.6, 3.4, 9, 4}, {2.5, 1, 4, 2}, {6, 0.3, 7, 1}, {0.4, 0.004, 1, 1}} {
		for _, m := range []*scene.Mesh{quad(c.w, c.h), addQuad(&scene.Mesh{}, v3(5, 6, 7), u.Scale(float32(c.w)), v.Scale(float32(c.h)))} {
			l := unwrapped(t, m, at(1))
			if max(l.Width, l.Height) != c.long || min(l.Width, l.Height) != c.wide {
				t.Errorf("%g×%g takes %d×%d", c.w, c.h, l.Width, l.Height)
			}
			for _, p := range append(l.UV[0][:], l.UV[1][:]...) {
				if math.Abs(math.Mod(float64(p.X), 1)-0.5)+math.Abs(math.Mod(float64(p.Y), 1)-0.5) > 1e-3 {
					t.Errorf("%g×%g has a corner at %v", c.w, c.h, p)
				}
			}
		}
	}
}

func TestChartsEndAtCreases(t *testing.T) {
	x, y, z := v3(8, 0, 0), v3(0, 8, 0), v3(0, 0, 8)
	roof := func() *scene.Mesh { return addQuad(quad(8, 8), x, v3(8, 0, 3), y) }
	tee := addQuad(addQuad(quad(8, 8), x, x, y.Scale(0.5)), v3(8, 4, 0), x, y.Scale(0.5))
	for name, c := range map[string]struct {
		mesh   *scene.Mesh
		charts int
	}{
		"box":                    {addBox(&scene.Mesh{}, v3(0, 0, 0), v3(8, 8, 8)), 6},
		"smooth-shaded box":      {smooth(addBox(&scene.Mesh{}, v3(0, 0, 0), v3(8, 8, 8))), 6},
		"box under a texel":      {addBox(&scene.Mesh{}, v3(0, 0, 0), v3(0.1, 0.1, 0.1)), 6},
		"shallow hard edge":      {roof(), 2},
		"shallow soft edge":      {smooth(roof()), 1},
		"bevel":                  {addQuad(quad(8, 8), x, v3(0.4, 0, 0.4), y), 1},
		"doubled":                {addQuad(quad(8, 8), v3(0, 0, 0), x, y), 2},
		"back to back":           {smooth(addQuad(quad(8, 8), v3(0, 0, 0), y, x)), 2},
		"T-junction":             {tee, 1},
		"floor parted by a wall": {addQuad(addQuad(quad(8, 8), x, x, y), x, z, y), 3},
	} {
		if l := unwrapped(t, c.mesh, at(1)); l.Charts != c.charts {
			t.Errorf("%s: %d charts, want %d", name, l.Charts, c.charts)
		}
	}
}

func TestARimNeverJoinsTheSidesOfAThinWall(t *testing.T) {
	for _, thickness := range []float64{0.05, 0.3, 0.6, 1} {
		for _, steps := range []int{1, 2, 3, 4, 6, 16} {
			for _, m := range []*scene.Mesh{slab(10, thickness, steps), smooth(slab(10, thickness, steps))} {
				if l := unwrapped(t, m, at(1)); l.Chart[0] == l.Chart[2] {
					t.Errorf("%g thick in %d steps: both sides are in one chart", thickness, steps)
				}
			}
		}
	}
}

func TestABevelNeverJoinsFacesAtRightAngles(t *testing.T) {
	for _, d := range []float64{0.01, 0.2, 0.5, 0.7} {
		m := addQuad(quad(8, 8), v3(8+d, 0, -d), v3(0, 0, -8), v3(0, 8, 0))
		addQuad(m, v3(8, 0, 0), v3(d, 0, -d), v3(0, 8, 0))
		for range 2 {
			if l := unwrapped(t, m, at(1)); l.Charts != 2 || l.Chart[0] == l.Chart[2] {
				t.Errorf("a bevel of %g gives charts %v", d, l.Chart)
			}
			smooth(m)
		}
	}
}

func TestOnlyTinyNeighboursThatFaceAlikeShare(t *testing.T) {
	m, x, y := quad(0.2, 0.2), v3(0.2, 0, 0), v3(0, 0.2, 0)
	addQuad(addQuad(addQuad(m, v3(0.4, 0, 0), x, y), v3(0, 0.4, 0), y, x), v3(3, 0, 0), x, y)
	if l := unwrapped(t, m, at(1)); l.Charts != 3 || l.Chart[0] != l.Chart[2] {
		t.Errorf("charts %v", l.Chart)
	}
}

func TestScaleMayBeTinyOrHuge(t *testing.T) {
	for _, size := range []float64{1e-15, 1e15} {
		m := smooth(quad(8*size, 4*size))
		if l := unwrapped(t, m, at(1/size)); l.Width*l.Height != 45 {
			t.Errorf("at %g: %d×%d", size, l.Width, l.Height)
		}
	}
	for _, scale := range []float64{0, math.NaN(), 1e-300, 1e-9, 1e9, 1e300, math.Inf(1)} {
		o := at(scale)
		o.MaxSize = 32
		if l := unwrapped(t, sphere(4), o); l.Shrunk != (scale > 1) || l.Charts == 0 {
			t.Errorf("at %g: %d charts, shrunk %v", scale, l.Charts, l.Shrunk)
		}
	}
}

func TestALayoutShrinksNoMoreThanItMust(t *testing.T) {
	o := at(1)
	o.MaxSize = 128
	if l := unwrapped(t, quad(500, 500), o); !l.Shrunk || l.Width < 126 || math.Abs(l.Density-0.254) > 0.003 {
		t.Errorf("%d×%d at density %g", l.Width, l.Height, l.Density)
	}
	for _, o.MaxSize = range []int{1, 2, 5, 64} {
		o.Scale = at(30).Scale
		if l := unwrapped(t, leaves(seeded(1), 100+15*o.MaxSize, 0.02), o); !l.Shrunk || slices.Contains(l.Chart, none) || o.MaxSize == 64 && l.Charts < 250 {
			t.Errorf("within %d: %d charts, shrunk %v", o.MaxSize, l.Charts, l.Shrunk)
		}
	}
}

func TestTrianglesWithoutAreaAreNotSampled(t *testing.T) {
	line := func(m *scene.Mesh) *scene.Mesh { return addFace(m, v3(0, 0, 0), v3(1, 1, 1), v3(2, 2, 2)) }
	if l := unwrapped(t, line(quad(4, 4)), at(1)); !slices.Equal(l.Chart, []int32{0, 0, none}) {
		t.Errorf("charts %v", l.Chart)
	}
	sliver := addFace(quad(90, 90), v3(90, 90, 0), v3(90, 0, 0), v3(90.00001, 45, 0))
	if l := unwrapped(t, sliver, at(1)); l.Chart[2] != none {
		t.Errorf("a sliver of rounding error is in chart %d", l.Chart[2])
	}
	for _, m := range []*scene.Mesh{{}, line(&scene.Mesh{})} {
		if l, err := Unwrap(nil, m, at(1)); err != nil || l.Charts != 0 || l.Width != 1 || l.Height != 1 || len(l.UV) != len(m.Triangles) {
			t.Errorf("%+v, %v", l, err)
		}
	}
}

func TestSmallChartsFillHoles(t *testing.T) {
	m := sheetOf(32, 1, func(u, v float64) scene.Vec3 {
		s, c := circle(u)
		return v3((20+2*v)*c, (20+2*v)*s, 0)
	})
	for i := range 12 {
		addQuad(m, v3(0, 0, float64(5+5*i)), v3(3, 0, 0), v3(0, 3, 0))
	}
	if l := unwrapped(t, m, at(1)); l.Width != 45 || l.Height != 45 {
		t.Errorf("%d×%d, want the ring's own 45×45", l.Width, l.Height)
	}
}

func BenchmarkUnwrap(b *testing.B) {
	for _, c := range []struct {
		name    string
		mesh    func() *scene.Mesh
		density float64
	}{
		{"quad", func() *scene.Mesh { return quad(1, 1) }, 1000},
		{"fan-20k", func() *scene.Mesh { return disc(20_000) }, 100},
		{"plane-1M", func() *scene.Mesh { return sheetOf(707, 707, func(u, v float64) scene.Vec3 { return v3(u, v, 0) }) }, 1000},
		{"sphere-60k", func() *scene.Mesh { return sphere(122) }, 100},
		{"sphere-1M", func() *scene.Mesh { return sphere(500) }, 100},
		{"terrain-1M", func() *scene.Mesh { return terrain(707, 0.3) }, 200},
		{"leaves-200k", func() *scene.Mesh { return leaves(seeded(1), 200_000, 0.02) }, 100},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := c.mesh()
			for b.Loop() {
				l, _ := Unwrap(nil, m, at(c.density))
				b.ReportMetric(float64(l.Charts), "charts")
				b.ReportMetric(l.Density, "density")
			}
		})
	}
}

func TestACancelledUnwrapStopsEarly(t *testing.T) {
	workers := pool.New(2)
	defer workers.Close()
	ctx, cancel := context.WithCancel(t.Context())
	var charts []chart
	var l *Layout
	var err error
	_ = workers.Run(ctx, func(task *pool.Task) error {
		cancel()
		charts, _, _ = cutCharts(task, newSurface(nil, sphere(64), vec3{8, 8, 8}, 16), 1024)
		l, err = Unwrap(task, sphere(64), at(8))
		return nil
	})
	if len(charts) > 0 || l != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("it cut %d charts, and ended with %v", len(charts), err)
	}
}
