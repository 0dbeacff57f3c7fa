package bake_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/scene"
)

// mapAt returns the four channels of one of the named object's maps at a point.
func (b *baked) mapAt(kind scene.MapKind, group, name string, p vec) (value [4]float64) {
	b.t.Helper()
	page, at := b.locate(name, p)
	which := slices.IndexFunc(page.Maps, func(m scene.Map) bool { return m.Kind == kind && m.Group == group })
	if which < 0 {
		b.t.Fatalf("there is no %s %s map", kind, group)
	}
	colors, alphas := scene.NewPicture(page.Width, page.Height), scene.NewPicture(page.Width, page.Height)
	for i, texel := range page.Maps[which].Pix {
		colors.Pix[i], alphas.Pix[i].R = texel.RGB, texel.A
	}
	c := colors.Bilinear(at)
	return [4]float64{float64(c.R), float64(c.G), float64(c.B), float64(alphas.Bilinear(at).R)}
}

func unpack(value [4]float64) vec { return vec{2*value[0] - 1, 2*value[1] - 1, 2*value[2] - 1} }

func nearVector(t *testing.T, what string, got, want vec, tolerance float64) {
	t.Helper()
	near(t, fmt.Sprintf("%s, %.3f, from %.3f", what, got, want), got.Sub(want).Len(), 0, tolerance)
}

func withEachDenoiser(t *testing.T, test func(t *testing.T, w *world)) {
	for _, denoiser := range []string{config.DenoiseOff, config.DenoiseBuiltin} {
		t.Run(string(denoiser), func(t *testing.T) {
			w := newWorld()
			w.Trace.Denoise, w.Trace.Bounces, w.Trace.Samples, w.Lightmap.TexelsPerMeter = denoiser, 1, 256, 2
			test(t, w)
		})
	}
}

func TestDirectionMap(t *testing.T) {
	withEachDenoiser(t, func(t *testing.T, w *world) {
		w.Maps.Direction, w.sky.Color = true, scene.Grey(0.5)
		w.add("floor", floor(1, 1, 5, 5, 0))
		towards := vec{0.48, 0.8, -0.36}
		w.sun(towards.Mul(-1))
		got := w.bake(t).mapAt(scene.DirectionMap, "", "floor", vec{3, 0, 3})

		// The mean direction of a cosine-weighted hemisphere is two thirds of its normal.
		want := towards.Mul(0.8).Add(vec{0, 0.5 * 2 / 3, 0}).Mul(1 / (0.8 + 0.5))
		nearVector(t, "the direction", unpack(got), want, 0.01)
		near(t, "what Unity's decode makes of the surface's own normal", (got[1]-0.5+0.5)/got[3], 1, 0.002)
	})
}

func TestEachColourHasItsOwnHarmonics(t *testing.T) {
	withEachDenoiser(t, func(t *testing.T, w *world) {
		w.Maps.SH, w.sky.Color = true, scene.RGB{G: 0.5, B: 0.5}
		w.add("floor", floor(1, 1, 5, 5, 0))
		red, green := vec{0.48, 0.8, -0.36}, vec{-0.8, 0.6, 0}
		w.sun(red.Mul(-1)).Color = scene.RGB{R: 1}
		w.sun(green.Mul(-1)).Color = scene.RGB{G: 1}
		b, sky := w.bake(t), vec{0, 2.0 / 3, 0}
		for i, want := range []vec{red, green.Mul(0.6).Add(sky.Mul(0.5)).Mul(1 / (0.6 + 0.5)), sky} {
			got := b.mapAt(scene.SHMaps[i], "", "floor", vec{3, 0, 3})
			// Want is the mean direction. The slope is that of 1 + 2 want·m, over its value at the normal.
			nearVector(t, string(scene.SHMaps[i]), unpack(got), vec{want[0] / (1 + 2*want[1]), 0.25, want[2] / (1 + 2*want[1])}, 0.005)
			near(t, "its part along the normal", 2*got[3]-1, 0.25, 0.002)
		}
	})
}

func TestHarmonicsAreDenoisedAndStitched(t *testing.T) {
	noise := func(denoiser string) (sum float64) {
		w := newWorld()
		w.Maps.SH, w.sky.Color, w.Trace.Denoise, w.Trace.Samples = true, scene.Grey(1), denoiser, 16
		w.add("floor", floor(1, 1, 5, 5, 0))
		w.prop("wall", quad(vec{0, 0, -2000}, vec{0, 2000, 0}, vec{0, 0, 4000})).material().BaseColor.RGB = scene.RGB{}
		b := w.bake(t)
		for x := 1.5; x < 4.5; x += 0.07 {
			got := unpack(b.mapAt(scene.BlueSHMap, "", "floor", vec{x, 0, 6 - x}))
			sum += got.Sub(vec{4 / (7 * math.Pi), 0.25, 0}).Len() // half of the sky has a mean direction of (4/3π, 2/3, 0)
		}
		return sum
	}
	if on, off := noise(config.DenoiseBuiltin), noise(config.DenoiseOff); !(on < 0.7*off) {
		t.Errorf("denoising takes the error from %.3f to %.3f", off, on)
	}
	step := func(stitch bool) float64 {
		w := courtyard(scene.Baked)
		w.Maps.SH, w.Lightmap.Stitch, w.things[1].LightmapScale = true, stitch, 0.7
		return w.bake(t).chunks[0].Measures.Seams.Direction.Border.P99
	}
	if on, off := step(true), step(false); on > 0.01 || off < 0.02 {
		t.Errorf("stitching takes the step at a border from %.4f to %.4f", off, on)
	}
}

func TestOcclusionMaps(t *testing.T) {
	withEachDenoiser(t, func(t *testing.T, w *world) {
		w.Maps.AO, w.Maps.AODistance, w.Maps.SkyOcclusion, w.Trace.Samples = true, 2, true, 200
		w.add("floor", floor(1, 1, 5, 5, 0))
		w.prop("ceiling", flipped(floor(-500, -500, 500, 500, 1)))
		b := w.bake(t)
		// A ray meets the ceiling within 2 m if cos θ > 1/2, which leaves cos² θ of the hemisphere.
		near(t, "AO under a ceiling", b.mapAt(scene.AOMap, "", "floor", vec{3, 0, 3})[0], 0.25, 0.015)
		near(t, "the sky under a ceiling", b.mapAt(scene.SkyMap, "", "floor", vec{3, 0, 3})[3], 0, 0.005)

		w.things = w.things[:1]
		w.prop("wall", quad(vec{0, 0, -2000}, vec{0, 2000, 0}, vec{0, 0, 4000}))
		b = w.bake(t)
		sky := b.mapAt(scene.SkyMap, "", "floor", vec{3, 0, 3})
		near(t, "AO further from a wall than its distance", b.mapAt(scene.AOMap, "", "floor", vec{3, 0, 3})[0], 1, 0.005)
		near(t, "the sky beside an endless wall", sky[3], 0.5, 0.015)
		// Over that half of the hemisphere, ∫x·cos θ is 2/3 and ∫y·cos θ is π/3.
		nearVector(t, "the bent normal", unpack(sky), vec{2, math.Pi, 0}.Normalize(), 0.02)
	})
}

// courtyard has a sun and a lamp that both cast shadows and bounce, across a chunk border.
func courtyard(mode scene.LightMode) *world {
	w := newWorld()
	w.Chunks.Size, w.Trace.Bounces, w.Trace.Samples, w.Trace.Denoise = 4, 2, 128, config.DenoiseBuiltin
	w.add("floor", floor(0, 0, 4, 4, 0))
	w.add("floor", floor(4, 0, 8, 4, 0))
	w.add("wall", quad(vec{0, 0, 0}, vec{8, 0, 0}, vec{0, 2, 0}))
	w.prop("roof", box(vec{2, 1.5, 1.5}, vec{5, 1.6, 3}))
	w.sun(vec{0.3, -1, -0.2}).Mode = mode
	lamp := w.shine(scene.Point, vec{5, 4, 3}, vec{0, -1, 0}, 20)
	lamp.Mode, lamp.Radius, lamp.Range = mode, 0.3, 100
	return w
}

func courtyardPoints() (points []vec) {
	for i := range 60 {
		points = append(points, vec{0.3 + 7.4*float64(i)/59, 0, 0.4 + 3.2*math.Mod(float64(i)*0.618, 1)})
	}
	return points
}

func TestShadowmaskTimesDirectPlusIndirectIsTheFullBake(t *testing.T) {
	full, masked, subtractive := courtyard(scene.Baked).bake(t), courtyard(scene.Shadowmask).bake(t), courtyard(scene.Subtractive).bake(t)
	indirect, shadowed := courtyard(scene.Indirect).bake(t), 0
	for _, p := range courtyardPoints() {
		mask := masked.mapAt(scene.ShadowmaskMap, "", "floor", p)
		direct := mask[0]*vec{0.3, 1, 0.2}.Normalize()[1] + mask[1]*20*fromBulbAt(p, vec{5, 4, 3})
		near(t, fmt.Sprint("mask × direct + indirect at ", p), direct+masked.light("floor", p), full.light("floor", p), 0.03)
		near(t, "a subtractive lightmap", subtractive.light("floor", p), full.light("floor", p), 0.03)
		near(t, "an indirect-only lightmap", indirect.light("floor", p), masked.light("floor", p), 0.01)
		if mask[0] < 0.1 {
			shadowed++
		}
	}
	if shadowed < 3 {
		t.Errorf("only %d points are in the sun's shadow, which proves little", shadowed)
	}
	if maps := indirect.chunks[0].Chunk.Pages[0].Maps; len(maps) != 0 {
		t.Errorf("indirect-only lights made a %s map", maps[0].Kind)
	}
	allNear(t, "a world of real-time lights", courtyard(scene.Realtime).bake(t).along("floor", vec{1, 0, 1}, vec{7, 0, 3}, 9), 0, 0)
}

func fromBulbAt(p, bulb vec) float64 { return bulb[1] / math.Pow(bulb.Sub(p).Len(), 3) / math.Pi }

// The distance has to cross the border at x = 4, through the guard band.
func TestShadowDistance(t *testing.T) {
	for reach, edge := range map[float64]float64{4: 3.8, 12: 2.5} {
		w := newWorld()
		w.Chunks.Size, w.Maps.ShadowDistance, w.Maps.ShadowRange = 4, true, reach
		w.add("floor", floor(0, 0, 4, 4, 0))
		w.add("floor", floor(4, 0, 8, 4, 0))
		w.prop("roof", floor(-20, -20, edge, 20, 2))
		w.sun(vec{0, -1, 0}).Mode = scene.Shadowmask
		b := w.bake(t)
		for x := 2.0; x < 6; x += 0.13 {
			want := min(max(0.5+(x-edge)*w.Lightmap.TexelsPerMeter/(2*reach), 0), 1)
			near(t, fmt.Sprintf("the distance at x = %.2f", x), b.mapAt(scene.ShadowDistanceMap, "", "floor", vec{x, 0, 2})[0], want, 0.04)
		}
	}
}

func TestMapSeamsAreStitchedAndMeasured(t *testing.T) {
	figures := func(stitch bool) (direction, mask float64) {
		w := courtyard(scene.Subtractive)
		w.Maps.Direction, w.Lightmap.Stitch = true, stitch
		w.things[1].LightmapScale = 1.3 // so that the grids do not line up
		seams := w.bake(t).chunks[0].Measures.Seams
		return seams.Direction.Border.P99, seams.Shadowmask.Border.P99
	}
	if direction, mask := figures(true); direction > 0.01 || mask > 0.01 {
		t.Errorf("stitched borders have steps of %.4f in direction and %.4f in the shadowmask", direction, mask)
	}
	if direction, mask := figures(false); direction < 0.02 || mask < 0.02 {
		t.Errorf("unstitched borders measure only %.4f in direction and %.4f in the shadowmask", direction, mask)
	}
}

func TestLightGroupsAreEachTheirOwnLightAndAddUp(t *testing.T) {
	const faint = 1e-9 // a light that is off would have no say in the layout
	build := func(only string) *baked {
		w := courtyard(scene.Baked)
		w.lights[1].Group, w.sky = "lamps", scene.Sky{Color: scene.RGB{R: 0.1, G: 0.2, B: 0.4}, Group: "sky"}
		sign := w.prop("sign", quad(vec{1, 1, 0.1}, vec{1, 0, 0}, vec{0, 0.5, 0}))
		sign.material().Emission, sign.LightGroup = scene.RGB{R: 4, G: 1}, "lamps"
		if only != "" && only != "sky" {
			w.sky.Color = scene.Grey(faint)
		}
		if only != "" && only != "lamps" {
			w.lights[1].Intensity, sign.EmissionScale = faint, faint
		}
		if only != "" && only != scene.BaseGroup {
			w.lights[0].Intensity = faint
		}
		return w.bake(t)
	}
	whole := build("")
	sums := make([]float64, len(courtyardPoints()))
	for _, group := range []string{scene.BaseGroup, "lamps", "sky"} {
		alone := build(group)
		for i, p := range courtyardPoints() {
			got, want := whole.mapAt(scene.GroupMap, group, "floor", p)[0], float64(alone.color("floor", p).R)
			near(t, fmt.Sprint("group ", group, " at ", p), got, want, 0.01+0.04*want)
			sums[i] += got
		}
	}
	for i, p := range courtyardPoints() {
		near(t, "the sum of the groups", sums[i], float64(whole.color("floor", p).R), 0.002*sums[i])
	}
}

func TestAGroupIsNoNoisierForBeingFaintBesideTheSun(t *testing.T) {
	build := func(sun float32) *baked {
		w := newWorld()
		w.Trace.Bounces = 0
		w.add("floor", floor(0, 0, 6, 6, 0))
		w.prop("post", box(vec{2.5, 0, 2.5}, vec{3.5, 1, 3.5}))
		w.sun(down).Intensity = sun
		for _, at := range []vec{{1, 2, 1}, {5, 2, 1}, {1, 2, 5}, {5, 2, 5}, {3, 3, 3}} {
			w.shine(scene.Point, at, down, 1).Group = "lamps"
		}
		return w.bake(t)
	}
	night, day := build(0), build(1000)
	for x := 0.3; x < 6; x += 0.4 {
		p := vec{x, 0, 2.2}
		want := night.mapAt(scene.GroupMap, "lamps", "floor", p)[0]
		near(t, fmt.Sprint("the lamps by day at ", p), day.mapAt(scene.GroupMap, "lamps", "floor", p)[0], want, 0.01*want)
	}
}

func TestOverlappingMixedLightsGetChannels(t *testing.T) {
	w := newWorld()
	for i, x := range []float64{0, 1, 2, 3, 40} {
		l := w.shine(scene.Point, vec{x, 2, 0}, vec{0, -1, 0}, float32(10-i))
		l.Mode, l.Range = scene.Shadowmask, 5
	}
	w.sun(vec{0, -1, 0}).Mode = scene.Shadowmask
	for range 2 {
		lights, warnings := plan.AssignChannels(&w.Bake, w.lights)
		channels := map[string]int{}
		for _, l := range lights {
			channels[l.Name] = l.Channel
			if (l.Channel == 0) != (l.Mode == scene.Baked) {
				t.Errorf("%s has channel %d in mode %d", l.Name, l.Channel, l.Mode)
			}
		}
		if got, want := fmt.Sprint(channels), "map[light 0:2 light 1:3 light 2:4 light 3:0 light 4:2 light 5:1]"; got != want {
			t.Errorf("the channels are %s, want %s", got, want)
		}
		if len(warnings) != 1 || !strings.Contains(warnings[0].Text, `"light 3" is baked`) {
			t.Errorf("the warnings are %q", warnings)
		}
		slices.Reverse(w.lights)
	}
}
