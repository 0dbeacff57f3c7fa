package bake_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// These are the faults of shape and layout that artists meet in other bakers.

func TestScale(t *testing.T) {
	bulb := vec{0.5, 2, 0.3}
	for name, c := range map[string]struct {
		half  float64
		scale vec
	}{
		"mirrored":                {2, vec{-1, 1, 1}},
		"mirrored twice":          {2, vec{-1, 1, -1}},
		"tiny under a huge scale": {2e-7, vec{1e7, 1e7, 1e7}},
		"huge under a tiny scale": {2e7, vec{1e-7, 1e-7, 1e-7}},
		"flattened":               {2, vec{1, 0, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			w.add("floor", floor(-c.half, -c.half, c.half, c.half, 0)).Transform = mgl64.Scale3D(c.scale.Elem())
			w.shine(scene.Point, bulb, down, 10)
			b := w.bake(t)
			b.holds(func(p vec) float64 { return 10 * fromBulb(p, bulb) }, 0.02)
			near(t, "the count of texels", float64(b.usage("floor").Mapped), 270, 60)
		})
	}
	t.Run("zero", func(t *testing.T) {
		w := stage()
		w.sky.Color, w.Trace.Bounces = scene.Grey(1), 2
		w.add("point", box(vec{0, 1, 0}, vec{1, 2, 1})).Transform = mgl64.Scale3D(0, 0, 0)
		w.add("line", box(vec{0, 1, 0}, vec{1, 2, 1})).Transform = mgl64.Scale3D(0, 1, 0)
		b := w.bake(t)
		b.holds(func(vec) float64 { return 1 }, 0.001)
		if all := fmt.Sprint(b.warnings); !strings.Contains(all, `"point"`) || !strings.Contains(all, `"line"`) {
			t.Errorf("the warnings do not name both objects: %s", all)
		}
	})
	t.Run("a box flattened to a sheet", func(t *testing.T) {
		w := newWorld()
		w.sky.Color = scene.Grey(1)
		w.add("sheet", box(vec{}, vec{2, 2, 2})).Transform = mgl64.Scale3D(1, 0, 1)
		allNear(t, "the light", w.bake(t).along("sheet", vec{}, vec{2, 0, 2}, 20), 1, 0.001)
	})
}

func TestAuthoredUV2(t *testing.T) {
	// A floor in the sun, and a ceiling in the dark.
	build := func(layout func(side int, uv scene.Vec2) scene.Vec2) (*world, *thing) {
		w, mesh := newWorld(), merged(floor(0, 0, 4, 4, 0), flipped(floor(5, 0, 9, 4, 0)))
		for i, uv := range mesh.UV0 {
			mesh.UV1 = append(mesh.UV1, layout(i/4, uv))
		}
		w.sun(down)
		return w, w.add("pair", mesh)
	}
	check := func(t *testing.T, w *world, replaced ...string) *baked {
		b := w.bake(t)
		allNear(t, "the floor", b.along("pair", vec{}, vec{4, 0, 4}, 30), 1, 0.001)
		allNear(t, "the ceiling", b.along("pair", vec{5, 0, 0}, vec{9, 0, 4}, 30), 0, 0.001)
		if got := b.problems(quality.ReplacedLayout); !slices.Equal(got, replaced) {
			t.Errorf("replaced layouts are %q, want %q", got, replaced)
		}
		return b
	}
	for name, layout := range map[string]func(int, scene.Vec2) scene.Vec2{
		"overlapping": func(_ int, uv scene.Vec2) scene.Vec2 { return uv },
		"a line":      func(side int, uv scene.Vec2) scene.Vec2 { return scene.Vec2{X: (uv.X + float32(side)) / 2} },
		"a point":     func(int, scene.Vec2) scene.Vec2 { return scene.Vec2{} },
		"tiling":      func(_ int, uv scene.Vec2) scene.Vec2 { return uv.Scale(8) },
	} {
		t.Run(name, func(t *testing.T) {
			w, pair := build(layout)
			check(t, w, "pair")
			pair.UV2 = scene.UV2Generate
			check(t, w)
			pair.UV2 = scene.UV2Keep
			if _, err := w.plan(t); err == nil || !strings.Contains(err.Error(), `"pair"`) {
				t.Errorf("keeping it gives the error %v, want one that names it", err)
			}
		})
	}
	t.Run("sound", func(t *testing.T) {
		w, _ := build(func(side int, uv scene.Vec2) scene.Vec2 {
			return uv.Scale(0.35).Add(scene.Vec2{X: 0.05 + 0.55*float32(side), Y: 0.3})
		})
		if mesh := check(t, w).chunks[0].Chunk.Renderers[0].Mesh; !slices.Equal(mesh.Lightmap, mesh.UV1) {
			t.Errorf("the layout became %v, from %v", mesh.Lightmap, mesh.UV1)
		}
	})
}

func TestCharts(t *testing.T) {
	// A ramp of three turns, which covers itself from above. Each turn must keep its own light.
	ramp := func(u, v float64) (position, normal vec) {
		sin, cos := math.Sincos(6 * math.Pi * u)
		r, rise := 1+v, 4.5/(6*math.Pi)
		return vec{r * cos, 4.5 * u, r * sin}, vec{rise * sin, r, -rise * cos}
	}
	w := newWorld()
	w.add("ramp", patch(96, 4, ramp))
	w.sun(down)
	b := w.bake(t)
	if charts := b.usage("ramp").Charts; charts > 24 { // a few for each turn, and more for the edges of their shadows
		t.Errorf("the ramp is in %d charts", charts)
	}
	for i := range 97 {
		p, normal := ramp(float64(i)/96, 0.5)
		if i < 62 {
			near(t, fmt.Sprint("the shaded step ", i), b.light("ramp", p), 0, 0.01)
		} else if i > 66 {
			near(t, fmt.Sprint("the sunlit step ", i), b.light("ramp", p), normal.Normalize().Y(), 0.01)
		}
	}
}

// daylight makes the outside of a world bright, and turns on all that could carry light inside.
func daylight(w *world) *world {
	w.sky.Color, w.Trace.Bounces, w.Trace.Denoise, w.Trace.Samples = scene.Grey(1), 2, "builtin", 16
	w.sun(vec{0.4, -1, 0.3})
	return w
}

func TestLeaks(t *testing.T) {
	for _, turn := range []float64{0, 0.3, math.Pi / 4} {
		turned := mgl64.HomogRotate3DY(turn)
		at := func(x, z float64) vec { return mgl64.TransformCoordinate(vec{x, 0, z}, turned) }
		round := func(b *baked, r float64) []float64 {
			return slices.Concat(b.along("ground", at(-r, -r), at(r, -r), 40), b.along("ground", at(r, -r), at(r, r), 40),
				b.along("ground", at(r, r), at(-r, r), 40), b.along("ground", at(-r, r), at(-r, -r), 40))
		}
		t.Run(fmt.Sprint("a sealed room on open ground, turned ", turn), func(t *testing.T) {
			w := daylight(newWorld())
			w.add("ground", floor(-4, -4, 4, 4, 0))
			for _, slab := range [][2]vec{
				{{-2.2, -0.1, -2.2}, {-1.5, 2, 2.2}}, {{1.5, -0.1, -2.2}, {2.2, 2, 2.2}},
				{{-2.2, -0.1, -2.2}, {2.2, 2, -1.5}}, {{-2.2, -0.1, 1.5}, {2.2, 2, 2.2}}, {{-2.2, 2, -2.2}, {2.2, 2.5, 2.2}},
			} {
				wall := w.add("wall", box(slab[0], slab[1]))
				wall.Transform, wall.material().DoubleSided = turned, true
			}
			b := w.bake(t)
			allNear(t, "the floor by the walls", round(b, 1.499), 0, 0.001)
			allNear(t, "the ceiling", b.along("wall", at(-1.49, -1.49).Add(vec{0, 2, 0}), at(1.49, 1.49).Add(vec{0, 2, 0}), 30), 0, 0.001)
		})
		for _, doubleSided := range []bool{false, true} {
			t.Run(fmt.Sprint("a block sunk in the ground, turned ", turn, ", double-sided ", doubleSided), func(t *testing.T) {
				w := newWorld()
				w.sky.Color, w.Trace.Samples = scene.Grey(1), 64
				w.add("ground", floor(-3, -3, 3, 3, 0))
				block := w.prop("block", box(vec{-1.1, -1, -1.1}, vec{1.1, 2, 1.1}))
				block.Transform, block.material().DoubleSided = turned, doubleSided
				b := w.bake(t)
				// The foot of a wall sees half the sky, and a corner three quarters.
				allNear(t, "the ground at its foot", round(b, 1.101), 0.65, 0.22)
				if usage := b.usage("ground"); usage.Buried < 20 || usage.Buried > 78 {
					t.Errorf("%d texels are buried under a block that covers 78", usage.Buried)
				}
			})
		}
	}
	t.Run("a closed double-sided box", func(t *testing.T) {
		w := daylight(newWorld())
		w.add("box", box(vec{-1, 0, -1}, vec{1, 2, 1})).material().DoubleSided = true
		w.add("shelf", floor(-1, -1, 1, 1, 0.5))
		allNear(t, "the shelf inside", w.bake(t).along("shelf", vec{-1, 0.5, -1}, vec{1, 0.5, 1}, 40), 0, 0)
	})
	for name, x := range map[string]float64{"a tile joint": 8, "a chunk border": 32} {
		for _, half := range []float64{0, 0.01, 0.06} {
			t.Run(fmt.Sprint("a wall ", 2*half, " thick on ", name), func(t *testing.T) {
				w := daylight(newWorld())
				w.add("outside", floor(x-3, 1, x, 4, 0))
				w.add("inside", floor(x, 1, x+3, 4, 0))
				w.prop("room", box(vec{x - half, -1, 0}, vec{x + 4, 2, 5}))
				if half > 0 {
					w.prop("lining", flipped(box(vec{x + half, -0.5, 0.5}, vec{x + 3.5, 1.5, 4.5})))
				}
				b := w.bake(t)
				allNear(t, "the floor inside", b.along("inside", vec{x + half, 0, 1}, vec{x + half, 0, 4}, 40), 0, 0.001)
				allNear(t, "the floor outside", b.along("outside", vec{x - half, 0, 1}, vec{x - half, 0, 4}, 40), 1.72, 0.08)
			})
		}
	}
}

func TestFilters(t *testing.T) {
	t.Run("neighbours on a page", func(t *testing.T) {
		w := daylight(newWorld())
		w.Lightmap.Padding = 0
		w.prop("vault", box(vec{10, -1, 0}, vec{20, 1, 3}))
		w.prop("awning", floor(0, 0, 9, 1.5, 1))
		for i := range 6 {
			x := float64(i) * 1.5
			w.add(fmt.Sprint("lit ", i), floor(x, 1, x+1, 2, 0))
			w.add(fmt.Sprint("dark ", i), floor(x+11, 1, x+12, 2, 0))
		}
		b := w.bake(t)
		for i := range 6 {
			x := float64(i) * 1.5
			allNear(t, "a tile in the vault", b.along(fmt.Sprint("dark ", i), vec{x + 11, 0, 1}, vec{x + 12, 0, 2}, 9), 0, 0)
		}
	})
	t.Run("through a wall across one chart", func(t *testing.T) {
		w := daylight(stage())
		w.prop("room", flipped(box(vec{0.1, -1, -3}, vec{3, 2, 3})))
		// Bilinear filtering itself reaches one texel past the wall's own.
		allNear(t, "the floor inside", w.bake(t).along("floor", vec{0.48, 0, -2}, vec{0.48, 0, 2}, 40), 0, 0)
	})
	t.Run("a modular floor", func(t *testing.T) {
		w := newWorld()
		w.sky.Color, w.Trace.Samples, w.Trace.Denoise = scene.Grey(1), 16, "builtin"
		w.prop("canopy", floor(29, -3, 35, 3, 3))
		tile := floor(-0.5, -0.5, 0.5, 0.5, 0)
		center := func(i int) vec { return vec{29.5 + float64(i%6), 0, float64(i/6) - 2.5} }
		for i := range 36 {
			w.add("tile", tile).Transform = mgl64.Translate3D(center(i).Elem()).Mul4(mgl64.HomogRotate3DY(float64(i*i%7) * math.Pi / 2))
		}
		b := w.bake(t)
		for i := range 36 {
			var excess []float64
			for k := range 16 {
				p := center(i).Add(vec{float64(k%4) - 1.5, 0, float64(k/4) - 1.5}.Mul(0.25))
				excess = append(excess, b.light("tile", p)-1+fromAbove(p, 29, -3, 35, 3, 3))
			}
			near(t, fmt.Sprint("the error of tile ", i), mean(excess), 0, 0.04)
			if edge, step := center(i).Add(vec{0.5, 0, 0.2}), (vec{1e-4, 0, 0}); i%6 < 5 {
				near(t, "the step to the next tile", b.light("tile", edge.Add(step))/b.light("tile", edge.Sub(step)), 1, 0.01)
			}
		}
	})
	t.Run("a shadow keeps its edge", func(t *testing.T) {
		across := func(w *world) []float64 {
			w.prop("roof", floor(-9, -9, -1.2, 9, 3))
			return w.bake(t).along("floor", vec{-1, 0, 0}, vec{1, 0, 0}, 21)
		}
		long := daylight(stage())
		long.Trace.Samples, long.Trace.Denoise = 512, "off"
		want := across(long)
		for i, got := range across(daylight(stage())) {
			near(t, fmt.Sprint("step ", i), got, want[i], 0.05)
		}
	})
}

func TestTerminator(t *testing.T) {
	t.Run("a smooth eight-sided column", func(t *testing.T) {
		rim := func(u, v float64) (position, normal vec) {
			sin, cos := math.Sincos(-2 * math.Pi * u)
			return vec{cos, v, sin}, vec{cos, 0, sin}
		}
		for _, turn := range []float64{0.1, 0.3, 0.6} {
			w, towards := newWorld(), vec{math.Cos(turn), 0, math.Sin(turn)}
			w.Lightmap.TexelsPerMeter = 16
			w.add("column", patch(8, 1, rim))
			w.sun(towards.Mul(-1))
			b := w.bake(t)
			for i := range 80 {
				from, _ := rim(float64(i/10)/8, 0)
				to, _ := rim(float64(i/10+1)/8, 0)
				p := from.Add(to.Sub(from).Mul(float64(i%10) / 10))
				near(t, fmt.Sprint("the light at ", p), b.light("column", p.Add(vec{0, 0.5, 0})), max(p.Normalize().Dot(towards), 0), 0.025)
			}
		}
	})
	t.Run("flat faces with smoothed normals keep their shadows", func(t *testing.T) {
		w, slab := newWorld(), box(vec{-2, -4, -2}, vec{2, 0, 2})
		for i, p := range slab.Positions {
			slab.Normals[i] = p.Add(scene.Vec3{Y: 2}).Unit()
		}
		w.add("slab", slab)
		w.prop("table", floor(-1, -1, 1, 1, 0.2))
		w.sun(down)
		b := w.bake(t)
		allNear(t, "the shadow", b.along("slab", vec{-0.6, 0, -0.6}, vec{0.6, 0, 0.6}, 20), 0, 0)
		for _, p := range []vec{{1.5, 0, 0}, {-1.5, 0, 1.5}, {0.3, 0, -1.6}} {
			near(t, fmt.Sprint("the light at ", p), b.light("slab", p), p.Add(vec{0, 2, 0}).Normalize().Y(), 0.02)
		}
	})
	t.Run("a low sun makes no blob under a cover", func(t *testing.T) {
		w, slab := newWorld(), box(vec{-2, -4, -2}, vec{2, 0, 2})
		for i, p := range slab.Positions {
			slab.Normals[i] = p.Add(scene.Vec3{Y: 2}).Unit()
		}
		w.add("slab", slab)
		w.prop("parapet", box(vec{2.1, -1, -3}, vec{2.3, 0.5, 3}))
		w.sun(vec{-1, 0.05, 0})
		allNear(t, "the top behind the parapet", w.bake(t).along("slab", vec{0.2, 0, 0}, vec{1.8, 0, 0}, 20), 0, 0.01)
	})
}

func TestInvertedFaces(t *testing.T) {
	inward := func(x float64) *scene.Mesh { return flipped(box(vec{x, 0.5, 0}, vec{x + 2, 2.5, 2})) }
	w := daylight(newWorld())
	w.add("inside-out", inward(0))
	w.add("inside-out and mirrored", inward(-5)).Transform = mgl64.Scale3D(-1, 1, 1)
	w.add("inside-out and double-sided", inward(6)).material().DoubleSided = true
	w.add("mirrored", box(vec{-11, 0, 0}, vec{-9, 2, 2})).Transform = mgl64.Scale3D(-1, 1, 1)
	w.add("lit room", inward(12))
	w.shine(scene.Point, vec{13, 1.5, 1}, down, 1)
	w.add("ceiling", flipped(floor(15, 0, 17, 2, 2)))
	want := []string{"inside-out", "inside-out and mirrored"} // the double-sided one is lit on its backs
	if got := w.bake(t).problems(quality.InsideOut); !slices.Equal(got, want) {
		t.Errorf("inside-out meshes are %q, want %q", got, want)
	}
}

func TestOnlySolidsBury(t *testing.T) {
	curtain := func(x float64) *scene.Mesh { return quad(vec{x, 0, -3}, vec{0, 3, 0}, vec{0, 0, 6}) }
	for name, cover := range map[string]*scene.Mesh{
		"a wide, low roof":     floor(-8, -8, 8, 8, 1),
		"a curtain":            curtain(0.1),
		"curtains and a roof":  merged(flipped(curtain(-2.5)), curtain(2.5), floor(-2.5, -3, 2.5, 3, 3)),
		"a tent open one side": merged(flipped(curtain(-2.5)), curtain(2.5), floor(-2.5, -3, 2.5, 3, 3), quad(vec{-2.5, 0, 3}, vec{5, 0, 0}, vec{0, 3, 0})),
		"a tunnel":             merged(flipped(quad(vec{-2, 0, -5}, vec{0, 2, 0}, vec{0, 0, 10})), quad(vec{2, 0, -5}, vec{0, 2, 0}, vec{0, 0, 10}), floor(-2, -5, 2, 5, 2)),
	} {
		t.Run(name, func(t *testing.T) {
			w := stage()
			w.sky.Color = scene.Grey(1)
			w.prop("cover", cover)
			if buried := w.bake(t).usage("floor").Buried; buried > 0 {
				t.Errorf("%d texels are buried", buried)
			}
		})
	}
	t.Run("a crate inside a block", func(t *testing.T) {
		w := daylight(newWorld())
		w.add("block", box(vec{}, vec{3, 3, 3}))
		w.add("crate", box(vec{1, 1, 1}, vec{2, 2, 2}))
		if got := w.bake(t).problems(quality.WhollyBuried); !slices.Equal(got, []string{"crate"}) {
			t.Errorf("buried objects are %q", got)
		}
	})
}

func TestOddFaces(t *testing.T) {
	for name, extra := range map[string]*scene.Mesh{
		"doubled":            floor(-2, -2, 2, 2, 0),
		"back to back":       flipped(floor(-2, -2, 2, 2, 0)),
		"degenerate":         merged(patch(2, 2, func(u, _ float64) (vec, vec) { return vec{u, 1, 0}, down }), floor(9, 9, 10, 10, 0)),
		"a decal":            floor(-0.6, -0.6, 0.6, 0.6, 0.002),
		"a rug":              box(vec{-0.6, 0, -0.6}, vec{0.6, 0.01, 0.6}),
		"a back-face decal":  merged(floor(-0.6, -0.6, 0.6, 0.6, 0.002), flipped(floor(-0.6, -0.6, 0.6, 0.6, 0.002))),
		"specks of a texel":  merged(floor(3, 0, 3.01, 0.01, 0), floor(4, 0, 4.001, 2, 0)),
		"a rug sunk halfway": box(vec{-0.6, -0.01, -0.6}, vec{0.6, 0.01, 0.6}),
	} {
		t.Run(name, func(t *testing.T) {
			w := stage()
			w.sun(down)
			w.add("extra", extra)
			b := w.bake(t)
			allNear(t, "the floor", b.along("floor", vec{0.61, 0, -2}, vec{0.61, 0, 2}, 40), 1, 0.02)
			if name == "specks of a texel" {
				allNear(t, "the specks", []float64{b.light("extra", vec{3.005, 0, 0.005}), b.light("extra", vec{4.0005, 0, 1})}, 1, 0.001)
			}
		})
	}
}

func TestTheTipOfAShardInAWallIsLit(t *testing.T) {
	for _, depth := range []float64{0.04, 0.05, 0.06} {
		w := newWorld()
		w.Lightmap.TexelsPerMeter, w.sky.Color = 4, scene.Grey(1)
		w.add("wall", box(vec{1, 0, 1}, vec{5, 2, 2}))
		// Most of it lies flat inside the wall, and its end bends out. It is one texel.
		rise := vec{0.06, 0, depth + 0.025}
		w.add("shard", merged(quad(vec{3, 1, 2 - depth}, vec{0.12, 0, 0}, vec{0, 0.05, 0}), quad(vec{3.12, 1, 2 - depth}, rise, vec{0, 0.05, 0})))
		if light := w.bake(t).light("shard", vec{3.12, 1.025, 2 - depth}.Add(rise.Mul(0.95))); light < 0.5 {
			t.Errorf("%v m deep, it has %.3f", depth, light)
		}
	}
}
