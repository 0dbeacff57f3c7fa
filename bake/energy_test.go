package bake_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/scene"
)

// These test that no light is lost or made.

func TestAWhiteRoomHoldsAllItsLight(t *testing.T) {
	for _, albedo := range []float64{0.5, 0.85, 0.95} {
		for _, pathTrace := range []bool{false, true} {
			t.Run(fmt.Sprint(albedo, " ", pathTrace), func(t *testing.T) {
				w := newWorld()
				w.Trace.Bounces, w.Lightmap.TexelsPerMeter = config.UnlimitedBounces, 3
				w.Probes = config.Probes{Spacing: 2, Height: 3}
				m := w.add("room", flipped(box(vec{1, 0, 1}, vec{5, 4, 5}))).material()
				m.Emission, m.BaseColor.RGB = scene.Grey(1), scene.Grey(float32(albedo))
				b, want := w.with(t, 64, pathTrace), 1/(1-albedo)
				// Noise grows with the length of the paths.
				near(t, "the walls", mean(b.texels()), want, 0.004*want*want)
				var probes []float64
				for _, p := range b.probes() {
					if within(p.Position, vec{1, 0, 1}, vec{5, 4, 5}) {
						probes = append(probes, green(&p.Light, down))
					}
				}
				near(t, "the probes", mean(probes), want, 0.08*want)
			})
		}
	}
}

func TestAClosedRoomOfAlbedoOneEnds(t *testing.T) {
	rays := func(bounces int) float64 {
		w, shell := globe(1, bounces)
		shell.material().DoubleSided = true
		w.shine(scene.Point, vec{}, down, math.Pi)
		return w.with(t, 128, false).rays
	}
	if all, four := rays(config.UnlimitedBounces), rays(4); all > 6*four {
		t.Errorf("it takes %g rays with no limit, and %g with four bounces", all, four)
	}
}

func TestFacesBackToBack(t *testing.T) {
	shell := func() *scene.Mesh { return box(vec{1, 0, 1}, vec{5, 4, 5}) }
	// The same walls, cut into other triangles.
	cut := func() *scene.Mesh {
		var sides []*scene.Mesh
		for axis := range 3 {
			var across, a, b vec
			across[axis], a[(axis+1)%3], b[(axis+2)%3] = 4, 4, 4
			for _, s := range [2][3]vec{{{1, 0, 1}, b, a}, {across.Add(vec{1, 0, 1}), a, b}} {
				sides = append(sides, patch(3, 5, func(u, v float64) (vec, vec) { return s[0].Add(s[1].Mul(u)).Add(s[2].Mul(v)), s[1].Cross(s[2]) }))
			}
		}
		return merged(sides...)
	}
	for name, build := range map[string]func(w *world){
		"in one mesh":        func(w *world) { w.add("room", merged(shell(), flipped(shell()))) },
		"in two":             func(w *world) { w.add("room", flipped(shell())); w.add("skin", shell()) },
		"in other triangles": func(w *world) { w.add("room", flipped(shell())); w.add("skin", cut()) },
		"mirrored":           func(w *world) { w.add("room", merged(shell(), flipped(shell()))).Transform = mgl64.Scale3D(-1, 1, 1) },
		"cut out": func(w *world) {
			w.add("room", merged(shell(), flipped(shell()))).material().AlphaMode = scene.AlphaMask
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			w.Trace.Bounces, w.Lightmap.TexelsPerMeter = config.UnlimitedBounces, 3
			build(w)
			for _, thing := range w.things {
				thing.material().Emission = scene.Grey(1)
				thing.Transform = mgl64.Translate3D(9, 0, 9).Mul4(mgl64.HomogRotate3D(0.7, vec{1, 2, 3}.Normalize())).Mul4(thing.Transform)
			}
			// Inside is a furnace and outside is dark.
			b := w.bake(t)
			inside := slices.DeleteFunc(b.texels(), func(v float64) bool { return v < 1 })
			near(t, "the count of buried texels", float64(b.chunks[0].Measures.Texels.Buried), 0, 0)
			near(t, "their light", mean(inside), 2, 0.02)
		})
	}
}

// plain returns a world of small chunks with one floor to bake, in the cell at the origin.
func plain() *world {
	w := newWorld()
	w.Chunks.Size, w.Chunks.GuardBand, w.Lightmap.TexelsPerMeter = 8, 1, 2
	w.add("floor", floor(0, 0, 8, 8, 0))
	return w
}

// swarm returns places in a box, each too far from the plain's floor for a lamp of 10 cd to take part.
func swarm(count int, low, size vec) (places []vec) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		places = append(places, low.Add(vec{size[0] * random.Float64(), size[1] * random.Float64(), size[2] * random.Float64()}))
	}
	return places
}

// glowFrom adds a lamp or an emitter of 10 cd.
var glowFrom = map[string]func(w *world, at vec){
	"lamps": func(w *world, at vec) { w.shine(scene.Point, at, down, 10) },
	"spots": func(w *world, at vec) { w.shine(scene.Spot, at, vec{4, 0, 4}.Sub(at), 10).InnerCone = 0.7 },
	"emitters": func(w *world, at vec) {
		const radius = 0.05
		bulb := ball(at, radius, 12)
		w.prop("bulb", bulb).material().Emission = scene.Grey(float32(40 / bulb.Area(new(mgl64.Ident4()))))
	},
}

func sumOver(lamps []vec, p vec) (sum float64) {
	for _, at := range lamps {
		sum += 10 * (at[1] - p[1]) / math.Pow(at.Sub(p).Len(), 3) / math.Pi
	}
	return sum
}

// first bakes only the chunk at the origin.
func (w *world) first(t *testing.T) *baked {
	t.Helper()
	b, err := w.plan(t)
	must(t, err)
	b.jobs = slices.DeleteFunc(b.jobs, func(j *plan.Job) bool { return j.ID != "0_0" })
	return b.trace()
}

func TestFarAndFaintLightCounts(t *testing.T) {
	for name, add := range glowFrom {
		for where, lamps := range map[string][]vec{
			"overhead": swarm(60, vec{-4, 50, -4}, vec{16, 1, 16}),
			"in a row": swarm(60, vec{50, 4, 0}, vec{150, 0, 4}),
			"all over": slices.DeleteFunc(swarm(200, vec{-150, 3, -150}, vec{300, 30, 300}), func(at vec) bool { return at.Len() < 50 }),
			"alone":    {{-70, 30, 90}},
		} {
			t.Run(name+" "+where, func(t *testing.T) {
				w := plain()
				w.Trace.Samples, w.Trace.Denoise = 1024, config.DenoiseBuiltin
				for _, at := range lamps {
					add(w, at)
				}
				b := w.first(t)
				for _, p := range []vec{{1, 0, 1}, {4, 0, 4}, {7, 0, 2}} {
					near(t, fmt.Sprint("the light at ", p), b.light("floor", p)/sumOver(lamps, p), 1, 0.05)
				}
			})
		}
	}
}

func TestFarLightStaysBehindWalls(t *testing.T) {
	lamps := swarm(100, vec{60, 6, -3}, vec{20, 6, 14})
	// walls adds a closed room of six pieces.
	walls := func(w *world, low, high vec) {
		for axis := range 3 {
			for _, at := range []float64{low[axis], high[axis]} {
				from, to := low, high
				from[axis], to[axis] = at-0.05, at+0.05
				w.prop("wall", box(from, to))
			}
		}
	}
	for name, add := range glowFrom {
		for where, c := range map[string]struct {
			build func(w *world)
			share [2]float64 // at the floor's two edges
		}{
			"shut in":          {func(w *world) { walls(w, vec{59.8, 5.8, -3.2}, vec{80.2, 12.2, 11.2}) }, [2]float64{}},
			"behind a wall":    {func(w *world) { w.prop("wall", box(vec{40, 0, -6}, vec{40.1, 11, 14})) }, [2]float64{}},
			"in the same hall": {func(w *world) { hall(w, 0, vec{-4, -1, -8}, vec{92, 15, 16}) }, [2]float64{1, 1}},
			"outside a hall":   {func(w *world) { hall(w, 0, vec{-4, -1, -8}, vec{52, 15, 16}) }, [2]float64{}},
			"half hidden":      {func(w *world) { w.prop("wall", box(vec{20, 0, -6}, vec{20.1, 11, 4})) }, [2]float64{0, 1}},
		} {
			t.Run(name+" "+where, func(t *testing.T) {
				w := plain()
				w.Trace.Samples, w.Trace.Denoise = 1024, config.DenoiseBuiltin
				for _, at := range lamps {
					add(w, at)
				}
				c.build(w)
				b := w.first(t)
				for i, p := range []vec{{4, 0, 0.2}, {4, 0, 7.8}} {
					near(t, fmt.Sprint("the light at ", p), b.light("floor", p)/sumOver(lamps, p), c.share[i], 0.001+0.06*c.share[i])
				}
			})
		}
	}
}

func TestAnEditToOneLampRebakesFewChunks(t *testing.T) {
	keys := func(edit func(l *scene.Light)) (keys []scene.Hash) {
		w := plain()
		for i := range 40 {
			x := 8 * float64(i)
			w.add("floor", floor(x+8, 0, x+16, 8, 0))
			w.shine(scene.Point, vec{x + 3, 4, 5}, down, 20)
		}
		edit(&w.lights[0])
		b, err := w.plan(t)
		must(t, err)
		for _, job := range b.jobs {
			keys = append(keys, job.Key)
		}
		return keys
	}
	before := keys(func(*scene.Light) {})
	for name, edit := range map[string]func(l *scene.Light){
		"moving it":    func(l *scene.Light) { l.Position = l.Position.Add(vec{0.7, 0.3, -1}) },
		"doubling it":  func(l *scene.Light) { l.Intensity *= 2 },
		"colouring it": func(l *scene.Light) { l.Color.B = 0.3 },
	} {
		changed := slices.DeleteFunc(keys(edit), func(key scene.Hash) bool { return slices.Contains(before, key) })
		if len(changed) == 0 || len(changed) > 12 {
			t.Errorf("%s rebakes %d chunks of %d", name, len(changed), len(before))
		}
	}
}

// hall adds a closed hall along x, in bays of 8 m, turned about the middle of the plain's floor.
func hall(w *world, turn float64, low, high vec) {
	first := len(w.things)
	for axis := range 3 {
		for _, at := range []float64{low[axis], high[axis]} {
			for x := low[0]; x < high[0] && (axis > 0 || x == low[0]); x += 8 {
				from, to := vec{x, low[1], low[2]}, vec{x + 8, high[1], high[2]}
				from[axis], to[axis] = at-0.1, at+0.1
				w.prop("hall", box(from, to)).material().BaseColor.RGB = scene.Grey(0.7)
			}
		}
	}
	for _, thing := range w.things[first:] {
		thing.Transform = mgl64.Translate3D(4, 0, 4).Mul4(mgl64.HomogRotate3DY(turn)).Mul4(mgl64.Translate3D(-4, 0, -4))
	}
}

func TestTheFarFieldLetsNoSkyIntoASealedHall(t *testing.T) {
	for _, turn := range []float64{0, math.Pi / 2, math.Pi / 4, 2.9, -0.4} {
		for name, size := range map[string][2]vec{
			"wide": {{-60, -0.5, -7}, {100, 11, 15}}, "narrow": {{-60, -0.5, 3}, {100, 2, 5}}, "short": {{-4, -0.5, -2}, {28, 5, 10}},
		} {
			t.Run(fmt.Sprint(name, " ", turn), func(t *testing.T) {
				w := plain()
				w.things[0].Mesh = floor(3.5, 3.5, 4.5, 4.5, 0)
				w.Trace.Bounces, w.Trace.Samples, w.sky.Color = config.UnlimitedBounces, 512, scene.Grey(1)
				w.sun(vec{0.8, -0.3, 0.1})
				hall(w, turn, size[0], size[1])
				if turn < 0 { // the turn is in the meshes
					for _, thing := range w.things[1:] {
						for i, p := range thing.Mesh.Positions {
							thing.Mesh.Positions[i] = scene.Narrow(p.Transformed(&thing.Transform))
						}
						thing.Transform = mgl64.Ident4()
					}
				}
				allNear(t, "the light", w.first(t).texels(), 0, 1e-4)
			})
		}
	}
}

func TestAHallIsSealedOnlyInside(t *testing.T) {
	light := func(rings int, build func(w *world)) float64 {
		w := plain()
		w.Chunks.ContextRings, w.Trace.Samples, w.sky.Color = rings, 256, scene.Grey(1)
		build(w)
		return mean(w.first(t).texels())
	}
	for name, c := range map[string]struct {
		build     func(w *world)
		tolerance float64
	}{
		"on its roof": {func(w *world) { hall(w, 0, vec{-36, -6, -2}, vec{44, -0.2, 10}) }, 0.002},
		"with its far end open": {func(w *world) {
			hall(w, 0, vec{-4, -0.5, -6}, vec{52, 15, 14})
			w.things = slices.Delete(w.things, 2, 3)
		}, 0.5},
	} {
		near(t, "the light "+name, light(1, c.build)/light(8, c.build), 1, c.tolerance)
	}
}

func TestBrightPixelsLeaveNoHotSpot(t *testing.T) {
	for _, c := range []struct {
		side   int
		height float64
		dim    uint8
	}{{64, 1, 0}, {1024, 1, 0}, {2048, 0.75, 0}, {1024, 0.5, 2}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			w := newWorld()
			w.Trace.Samples, w.Trace.Denoise = 128, config.DenoiseBuiltin
			w.add("floor", floor(-2, -2, 2, 2, 0))
			var bright [][2]int
			for _, at := range swarm(5, vec{0.1, 0, 0.1}, vec{0.8, 0, 0.8}) {
				bright = append(bright, [2]int{int(at[0] * float64(c.side)), int(at[2] * float64(c.side))})
			}
			m := w.prop("panel", flipped(floor(-2, -2, 2, 2, c.height))).material()
			m.Emission, m.EmissionTexture = scene.Grey(1e4), w.texture(c.side, c.side, func(x, y int) [4]uint8 {
				if slices.Contains(bright, [2]int{x, y}) {
					return [4]uint8{255, 255, 255, 255}
				}
				return [4]uint8{c.dim, c.dim, c.dim, 255}
			})
			pixel, dim := 4/float64(c.side), float64(scene.FromSRGBByte[c.dim])
			// truth is the mean over a texel.
			truth := func(p vec) (sum float64) {
				for i := range 36 {
					q := p.Add(vec{float64(i%6) - 2.5, 0, float64(i/6) - 2.5}.Mul(0.25 / 6))
					sum += dim * fromAbove(q, -2, -2, 2, 2, c.height)
					for _, at := range bright {
						x, z := float64(at[1])*pixel-2, float64(at[0])*pixel-2
						sum += (1 - dim) * fromAbove(q, x, z, x+pixel, z+pixel, c.height)
					}
				}
				return 1e4 * sum / 36
			}
			b := w.bake(t)
			var ratios []float64
			for i := range 15 * 15 {
				p := vec{float64(i%15 - 7), 0, float64(i/15 - 7)}.Mul(0.25)
				ratios = append(ratios, b.light("floor", p)/truth(p))
			}
			allNear(t, "the light over the truth", ratios, 1, 0.1)
		})
	}
}
