package atlas

import (
	"math"
	"testing"

	"kiln/scene"
)

// clip returns the part of a polygon on the left of the line from a to b.
func clip(polygon []vec2, a, b vec2) (kept []vec2) {
	for i, p := range polygon {
		q := polygon[(i+1)%len(polygon)]
		dp, dq := b.sub(a).cross(p.sub(a)), b.sub(a).cross(q.sub(a))
		if dp >= 0 {
			kept = append(kept, p)
		}
		if dp < 0 != (dq < 0) {
			kept = append(kept, p.add(q.sub(p).scale(dp/(dp-dq))))
		}
	}
	return kept
}

func intersect(polygon []vec2, convex ...vec2) []vec2 {
	for i, a := range convex {
		polygon = clip(polygon, a, convex[(i+1)%len(convex)])
	}
	return polygon
}

// near calls visit for each texel, block wide, whose centre is within reach of t along both axes.
func near(t triangle, block int, reach float64, visit func(x, y int)) {
	for i := range t {
		t[i] = t[i].scale(1 / float64(block)).sub(vec2{0.5, 0.5})
	}
	b := t.bounds()
	for y := floor(b.lo.y) - 1; y <= floor(b.hi.y)+2; y++ {
		for x := floor(b.lo.x) - 1; x <= floor(b.hi.x)+2; x++ {
			x0, x1, y0, y1 := float64(x)-reach, float64(x)+reach, float64(y)-reach, float64(y)+reach
			if len(intersect(t[:], vec2{x0, y0}, vec2{x1, y0}, vec2{x1, y1}, vec2{x0, y1})) > 0 {
				visit(x, y)
			}
		}
	}
}

// unwrapped returns a layout that has passed every check that holds for all layouts.
func unwrapped(t *testing.T, m *scene.Mesh, o Options) *Layout {
	t.Helper()
	l, err := Unwrap(nil, m, o)
	if err != nil {
		t.Fatal(err)
	}
	if min(l.Width, l.Height) < 1 || max(l.Width, l.Height) > o.MaxSize || !(l.Density > 0 && l.Density < math.MaxFloat32) {
		t.Fatalf("%d×%d at density %g", l.Width, l.Height, l.Density)
	}
	checkOwners(t, l)
	checkMips(t, l, o.MipLevel)
	if !l.Authored {
		checkPadding(t, l, o.Padding)
		checkNoOverlap(t, l)
	}
	return l
}

func checkOwners(t *testing.T, l *Layout) {
	t.Helper()
	read := make([]bool, len(l.Owner))
	for i, chart := range l.Chart {
		owned := func(x, y int) {
			inside := x >= 0 && y >= 0 && x < l.Width && y < l.Height
			if !inside && l.Authored {
				return
			}
			if !inside || l.Owner[y*l.Width+x] != chart && (chart != none || l.Owner[y*l.Width+x] == none) {
				t.Fatalf("triangle %d at %v uses texel (%d, %d), which chart %d does not own", i, l.UV[i], x, y, chart)
			}
		}
		near(widen(l.UV[i]), 1, 0.998, owned)
		near(widen(l.Spread[i]), 1, 0.499, owned)
		near(widen(l.UV[i]), 1, 0.9995, func(x, y int) {
			if x >= 0 && y >= 0 && x < l.Width && y < l.Height {
				read[y*l.Width+x] = true
			}
		})
	}
	for i, chart := range l.Owner {
		if chart != none && (!read[i] || int(chart) >= l.Charts) {
			t.Fatalf("chart %d owns texel %d, which nothing reads", chart, i)
		}
	}
}

func checkPadding(t *testing.T, l *Layout, padding int) {
	t.Helper()
	for i, chart := range l.Owner {
		x, y := i%l.Width, i/l.Width
		for v := y; chart != none && v <= min(y+padding, l.Height-1); v++ {
			for u := max(x-padding, 0); u <= min(x+padding, l.Width-1); u++ {
				if other := l.Owner[v*l.Width+u]; other != none && other != chart {
					t.Fatalf("charts %d and %d are under %d texels apart at (%d, %d)", chart, other, padding, x, y)
				}
			}
		}
	}
}

func checkMips(t *testing.T, l *Layout, top int) {
	t.Helper()
	for level := 1; level <= top; level++ {
		readers := map[[2]int]int32{}
		for i, chart := range l.Chart {
			near(widen(l.UV[i]), 1<<level, 0.998, func(x, y int) {
				if other, ok := readers[[2]int{x, y}]; chart != none && ok && other != chart {
					t.Fatalf("charts %d and %d both read (%d, %d) of level %d", chart, other, x, y, level)
				} else if chart != none {
					readers[[2]int{x, y}] = chart
				}
			})
		}
	}
}

// checkNoOverlap clips every two sampled triangles that reach into the same texel.
func checkNoOverlap(t *testing.T, l *Layout) {
	t.Helper()
	cells := make([][]int, len(l.Owner))
	for i, chart := range l.Chart {
		if chart == none {
			continue
		}
		a, tried := widen(l.Spread[i]), map[int]bool{}
		if a.area() <= 0 {
			t.Fatalf("triangle %d is folded or flat: %v", i, a)
		}
		near(a, 1, 0.499, func(x, y int) {
			for _, j := range cells[y*l.Width+x] {
				if tried[j] {
					continue
				}
				b, area := widen(l.Spread[j]), 0.0
				common := intersect(b[:], a[:]...)
				for k := 2; k < len(common); k++ {
					area += (&triangle{common[0], common[k-1], common[k]}).area()
				}
				tried[j] = true
				if area > 1e-3+1e-3*a.area() {
					t.Fatalf("triangles %d and %d overlap by %g texels", i, j, area)
				}
			}
			cells[y*l.Width+x] = append(cells[y*l.Width+x], i)
		})
	}
}

// distortion returns the mean density by area, and the mean and worst factor by which a direction
// in a triangle is stretched or squeezed.
func distortion(m *scene.Mesh, o Options, l *Layout) (density, mean, worst float64) {
	total, scale := 0.0, vec3{o.Scale[0], o.Scale[1], o.Scale[2]}
	for i, chart := range l.Chart {
		if chart == none {
			continue
		}
		a, b, c := m.Corners(i)
		e, f, uv := wide(b.Sub(a)).times(scale), wide(c.Sub(a)).times(scale), widen(l.UV[i])
		area, factor := e.cross(f).length()/2, 1.0
		for k := range 32 {
			s, c := circle(float64(k) / 64)
			s, c = s/e.length(), c/f.length()
			ratio := uv[1].sub(uv[0]).scale(s).add(uv[2].sub(uv[0]).scale(c)).length() / e.scale(s).add(f.scale(c)).length()
			factor = max(factor, ratio, 1/ratio)
		}
		if l.UV[i] != l.Spread[i] {
			factor = 1 // collapsed on purpose
		}
		total, density, mean, worst = total+area, density+math.Sqrt(area*math.Abs(uv.area())), mean+area*factor, max(worst, factor)
	}
	return density / total, mean / total, worst
}

// farthestMix returns the greatest distance on the mesh between the centres of two triangles that
// lie in neighbouring texels of one chart.
func farthestMix(m *scene.Mesh, l *Layout) (far float32) {
	seen := map[[3]int]scene.Vec3{}
	for i, chart := range l.Chart {
		a, b, c := m.Corners(i)
		uv, p := widen(l.UV[i]), a.Add(b).Add(c).Scale(1.0/3)
		x, y := floor(uv.centre().x), floor(uv.centre().y)
		for k := range 9 {
			if q, ok := seen[[3]int{x + k%3 - 1, y + k/3 - 1, int(chart)}]; ok && chart != none {
				far = max(far, p.Sub(q).Len())
			}
		}
		seen[[3]int{x, y, int(chart)}] = p
	}
	return far
}
