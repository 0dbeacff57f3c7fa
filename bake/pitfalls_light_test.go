package bake_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"kiln/scene"
)

// These are the faults of light that artists meet in other bakers.

func TestEnergy(t *testing.T) {
	for name, paint := range map[string]func(m *scene.Material){
		"plain":        func(*scene.Material) {},
		"metal":        func(m *scene.Material) { m.Metallic, m.Roughness = 1, 0 },
		"double-sided": func(m *scene.Material) { m.DoubleSided = true },
	} {
		for _, bounces := range []int{0, 1, 3, 40} {
			t.Run(fmt.Sprint(name, " ", bounces), func(t *testing.T) {
				w, shell := globe(0.6, bounces)
				paint(shell.material())
				w.shine(scene.Point, vec{}, down, math.Pi)
				want := (1 - math.Pow(0.6, float64(bounces+1))) / 0.4
				inside := slices.DeleteFunc(w.bake(t).texels(), func(v float64) bool { return v == 0 })
				near(t, "the light", mean(inside), want, 0.015*want)
			})
		}
	}
	t.Run("white things vanish under an even sky", func(t *testing.T) {
		w := newWorld()
		w.sky.Color, w.Trace.Bounces = scene.Grey(1), 40
		w.add("floor", floor(-2, -2, 2, 2, 0))
		w.add("ball", ball(vec{1, 0.7, 1}, 0.6, 8))
		w.add("table", box(vec{-1.5, 0.5, -1.5}, vec{0, 0.7, 1}))
		for i, thing := range w.things {
			// An albedo above one must count as one.
			thing.material().BaseColor.RGB, thing.material().DoubleSided = scene.Grey(float32(1+i)), true
		}
		near(t, "the light", float64(w.bake(t).meanTexel().G), 1, 0.005)
	})
}

func TestSmallStrongLight(t *testing.T) {
	t.Run("a lantern", func(t *testing.T) {
		w := stage()
		w.Trace.Samples = 128
		w.prop("lantern", box(vec{-0.01, 2, -0.01}, vec{0.01, 2.0001, 0.01})).material().Emission = scene.Grey(1e4)
		w.bake(t).holds(func(p vec) float64 { return 1e4 * fromAbove(p, -0.01, -0.01, 0.01, 0.01, 2) }, 0.06)
	})
	t.Run("one bright texel of an emissive map", func(t *testing.T) {
		w := stage()
		w.Trace.Samples, w.Trace.Denoise = 128, "builtin"
		m := w.prop("panel", flipped(floor(-2, -2, 2, 2, 2))).material()
		m.Emission, m.EmissionTexture = scene.Grey(1e4), w.texture(256, 256, func(x, y int) (pixel [4]uint8) {
			if x == 160 && y == 64 {
				return [4]uint8{255, 255, 255, 255}
			}
			return pixel
		})
		b := w.bake(t)
		for _, p := range onStage {
			want := 1e4 * fromAbove(p, -1, 0.5, -1+1.0/64, 0.5+1.0/64, 2)
			near(t, fmt.Sprint("the light at ", p), b.light("floor", p)/want, 1, 0.1)
		}
	})
	for name, add := range map[string]func(w *world){
		"an area light": func(w *world) { w.shine(scene.Area, vec{0, 0.02, 0}, down, 1).Size = scene.Vec2{X: 3, Y: 3} },
		"an emitter": func(w *world) {
			w.prop("panel", flipped(floor(-1.5, -1.5, 1.5, 1.5, 0.02))).material().Emission = scene.Grey(1)
		},
	} {
		t.Run(name+" against a wall", func(t *testing.T) {
			w := stage()
			w.Trace.Samples = 128
			add(w)
			allNear(t, "the wall", w.bake(t).along("floor", vec{-1, 0, -1}, vec{1, 0, 0.9}, 40), 1, 0.08)
		})
	}
	t.Run("an area light on a wall", func(t *testing.T) {
		w := stage()
		w.Trace.Samples = 128
		w.prop("ceiling", flipped(floor(-2, -2, 2, 2, 2)))
		w.shine(scene.Area, vec{0, 2, 0}, down, 1)
		w.bake(t).holds(func(p vec) float64 { return fromAbove(p, -0.5, -0.5, 0.5, 0.5, 2) }, 0.02)
	})
}

func TestSky(t *testing.T) {
	const width, height, column, row = 128, 64, 75, 20
	image := scene.NewPicture(width, height)
	for i := range image.Pix {
		image.Pix[i] = scene.Grey(0.1)
	}
	top, bottom := math.Pi*row/height, math.Pi*(row+1)/height
	image.Pix[row*width+column] = scene.Grey(0.1 + float32(width/2/(math.Cos(top)-math.Cos(bottom))))
	for _, rotation := range []float64{0, math.Pi / 2, -2.5} {
		t.Run(fmt.Sprint("turned ", rotation), func(t *testing.T) {
			// Seen from above, counter-clockwise takes +X to −Z.
			turn, tilt := ((column+0.5)/width-0.5)*2*math.Pi-rotation, (top+bottom)/2
			sun := vec{math.Sin(tilt) * math.Cos(turn), math.Cos(tilt), math.Sin(tilt) * math.Sin(turn)}
			w := newWorld()
			w.sky = scene.Sky{Color: scene.Grey(2), Image: image, Rotation: float32(rotation)}
			w.add("cube", box(vec{-1, -1, -1}, vec{1, 1, 1}))
			b := w.bake(t)
			for _, normal := range []vec{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}} {
				across := vec{normal[1], normal[2], normal[0]}.Mul(0.9)
				allNear(t, fmt.Sprint("the face ", normal), b.along("cube", normal.Sub(across), normal.Add(across), 9), 2*(0.1+max(sun.Dot(normal), 0)), 0.02)
			}
		})
	}
}

func TestAlpha(t *testing.T) {
	veil := func(w *world, y float64) *scene.Material {
		return w.prop("veil", floor(-50, -50, 50, 50, y)).material()
	}
	for name, c := range map[string]struct {
		hang func(w *world)
		want scene.RGB
	}{
		"opaque ignores alpha": {func(w *world) { veil(w, 1).BaseColor.A = 0 }, scene.RGB{}},
		"two blended veils": {func(w *world) {
			for _, m := range []*scene.Material{veil(w, 1), veil(w, 1.001)} {
				m.AlphaMode, m.BaseColor.A = scene.AlphaBlend, 0.3
			}
		}, scene.Grey(0.49)},
		"tinted glass": {func(w *world) {
			m := veil(w, 1)
			m.Transmission, m.BaseColor.RGB = 0.8, scene.RGB{R: 1, G: 0.5}
		}, scene.RGB{R: 0.8, G: 0.4}},
	} {
		t.Run(name+" in the sun", func(t *testing.T) {
			w := stage()
			c.hang(w)
			w.sun(down)
			b := w.bake(t)
			allNear(t, "the light", b.along("floor", vec{-2, 0, -2}, vec{2, 0, 2}, 50), float64(c.want.Luminance()), 0.001)
			near(t, "red", float64(b.meanTexel().R), float64(c.want.R), 0.001)
		})
		t.Run(name+" under the sky", func(t *testing.T) {
			w := stage()
			c.hang(w)
			w.sky.Color = scene.Grey(1)
			got := w.bake(t).meanTexel()
			near(t, "red", float64(got.R), float64(c.want.R), 0.02)
			near(t, "green", float64(got.G), float64(c.want.G), 0.02)
		})
	}
	t.Run("a cut-out leaf", func(t *testing.T) {
		w := stage()
		m := w.prop("leaf", floor(-2, -2, 2, 2, 1)).material()
		m.AlphaMode, m.AlphaCutoff = scene.AlphaMask, 0.5
		m.BaseTexture = w.texture(2, 1, func(x, _ int) [4]uint8 { return [4]uint8{0, 255, 0, uint8(120 + 16*x)} })
		w.sun(down)
		b := w.bake(t)
		allNear(t, "the gap", b.along("floor", vec{-1.6, 0, -1.6}, vec{1.6, 0, -0.4}, 20), 1, 0.001)
		allNear(t, "the shadow", b.along("floor", vec{-1.6, 0, 0.4}, vec{1.6, 0, 1.6}, 20), 0, 0)
	})
}

func TestLODsAndFlags(t *testing.T) {
	t.Run("levels are each lit and the world sees the finest", func(t *testing.T) {
		w := stage()
		w.sun(down)
		for level, mesh := range []*scene.Mesh{box(vec{-1.5, 1, -1}, vec{0, 2, 1}), box(vec{-1.6, 0.9, -1.1}, vec{1.5, 2.1, 1.1}), box(vec{-1.4, 1.1, -0.9}, vec{-0.1, 1.9, 0.9})} {
			rock := w.add(fmt.Sprint("rock ", level), mesh)
			rock.LODGroup, rock.LODLevel = "rock", level
		}
		w.sky.Color = scene.Grey(0.5)
		b := w.bake(t)
		for level, y := range []float64{2, 2.1, 1.9} {
			allNear(t, fmt.Sprint("level ", level), b.along(fmt.Sprint("rock ", level), vec{-1.3, y, -0.8}, vec{-0.2, y, 0.8}, 9), 1.5, 0.002)
		}
		near(t, "the floor under the finest", b.light("floor", vec{-0.7, 0, 0}), 0.25, 0.1)
		near(t, "the floor under a coarser one", b.light("floor", vec{1, 0, 0}), 1.43, 0.07)
	})
	t.Run("props without a lightmap bounce", func(t *testing.T) {
		w := newWorld()
		w.Trace.Bounces, w.Trace.Samples = 1, 128
		w.sun(down)
		w.prop("carpet", floor(-2, -2, 2, 2, 0)).material().BaseColor.RGB = scene.RGB{R: 0.8}
		w.add("shelf", flipped(floor(-0.05, -0.05, 0.05, 0.05, 1)))
		b := w.bake(t)
		near(t, "red", float64(b.color("shelf", vec{0, 1, 0}).R), 0.8*fromAbove(vec{}, -2, -2, 2, 2, 1), 0.05)
		if !slices.ContainsFunc(b.chunks[0].Chunk.Renderers, func(r scene.Renderer) bool { return r.Name == "carpet" && r.Page == -1 }) {
			t.Error("the carpet is not exported without a page")
		}
	})
	for name, light := range map[string]func(w *world) float64{
		"sun": func(w *world) float64 { w.sun(down); return 1 },
		"sky": func(w *world) float64 { w.sky.Color = scene.Grey(1); return 1 },
		"an emitter": func(w *world) float64 {
			w.prop("panel", flipped(floor(-90, -90, 90, 90, 4))).material().Emission = scene.Grey(1)
			return 1
		},
	} {
		t.Run("a window without a shadow passes "+name, func(t *testing.T) {
			w := stage()
			want := light(w)
			w.prop("window", box(vec{-3, 1, -3}, vec{3, 1.1, 3})).CastShadows = false
			near(t, "the floor", float64(w.bake(t).meanTexel().G), want, 0.02)
		})
	}
	t.Run("a window without a shadow or a bounce passes bounced light", func(t *testing.T) {
		w := newWorld()
		w.Trace.Bounces = 1
		w.sun(down)
		w.prop("ground", floor(-60, -60, 60, 60, 0))
		window := w.prop("window", box(vec{-30, 1, -30}, vec{30, 1.1, 30}))
		window.CastShadows, window.Bounce = false, false
		w.add("ceiling", flipped(floor(0, 0, 1, 1, 2))).CastShadows = false
		near(t, "the ceiling", float64(w.bake(t).meanTexel().G), 0.5, 0.02)
	})
}

func TestConventions(t *testing.T) {
	t.Run("a texel is irradiance over π", func(t *testing.T) {
		w := stage()
		w.sky.Color = scene.RGB{R: 0.25}
		w.shine(scene.Directional, vec{}, vec{3, -4, 0}, 10).Color = scene.RGB{G: 1}
		got := w.bake(t).meanTexel()
		near(t, "the sky's part", float64(got.R), 0.25, 0.001)
		near(t, "the sun's part", float64(got.G), 8/math.Pi, 0.003)
	})
	t.Run("pages are the right way up", func(t *testing.T) {
		w, bulb := stage(), vec{-1, 2.5, 0.7}
		w.add("other", floor(3, 0, 9, 2, 0))
		w.shine(scene.Point, bulb, down, 1)
		w.bake(t).holds(func(p vec) float64 { return fromBulb(p, bulb) }, 0.02)
	})
	t.Run("lights and emitters have one unit", func(t *testing.T) {
		w := stage()
		w.prop("panel", flipped(floor(-0.5, -0.5, 0.5, 0.5, 2))).material().Emission = scene.RGB{R: 5}
		w.shine(scene.Area, vec{0, 2, 0}, down, 5).Color = scene.RGB{G: 1}
		got := w.bake(t).meanTexel()
		near(t, "the emitter over the light", float64(got.R/got.G), 1, 0.01)
	})
	for _, doubleSided := range []bool{false, true} {
		t.Run(fmt.Sprint("the back of a face, double-sided ", doubleSided), func(t *testing.T) {
			w := stage()
			w.Trace.Bounces = 1
			m := w.prop("roof", floor(-90, -90, 90, 90, 1)).material()
			m.Emission, m.DoubleSided, w.things[0].Bounce = scene.RGB{R: 1}, doubleSided, false
			w.things[0].CastShadows = false
			w.sun(vec{0, 1, 0}).Color = scene.RGB{G: 1}
			got, want := w.bake(t).meanTexel(), 0.0
			if doubleSided {
				want = 1
			}
			near(t, "its emission", float64(got.R), want, 0.02)
			near(t, "its reflection", float64(got.G), want/2, 0.02)
		})
	}
}

func TestAShadowlessPartBlocksNothingAndStillGlows(t *testing.T) {
	floorUnder := func(shadowless bool, nits, candela float32) float64 {
		w := newWorld()
		w.add("floor", floor(-2, -2, 2, 2, 0))
		bulb := w.prop("bulb", ball(vec{0, 4, 0}, 0.4, 64))
		bulb.material().Shadowless, bulb.material().Emission = shadowless, scene.Grey(nits)
		w.shine(scene.Point, vec{0, 4, 0}, down, candela)
		return w.bake(t).light("floor", vec{})
	}
	glow := floorUnder(false, 50, 16*math.Pi)
	near(t, "under an opaque bulb", glow, 0.5, 0.05)
	near(t, "under its lamp alone", floorUnder(true, 0, 16*math.Pi), 1, 0.02)
	near(t, "under both", floorUnder(true, 50, 16*math.Pi), 1+glow, 0.02)
}
