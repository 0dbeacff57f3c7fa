package bake_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/probe"
	"kiln/scene"
)

func (w *world) mark(at vec) { w.markers = append(w.markers, scene.Marker{Position: at}) }

func (b *baked) probes() (all []probe.Probe) {
	for _, done := range b.chunks {
		if set := done.Chunk.Probes; set != nil {
			all = append(all, set.Probes...)
		}
	}
	return all
}

func (b *baked) probeAt(at vec) *probe.Probe {
	b.t.Helper()
	all := b.probes()
	i := slices.IndexFunc(all, func(p probe.Probe) bool { return p.Position == at })
	if i < 0 {
		b.t.Fatalf("there is no probe at %v", at)
	}
	return &all[i]
}

func green(sh *probe.SH, normal vec) float64 { return float64(sh.Evaluate(normal.Normalize())[1]) }

func within(p, low, high vec) bool {
	return scene.Box{Min: low, Max: high}.Overlaps(scene.Box{Min: p, Max: p})
}

// probeTown is 2 × 2 chunks of 8 m that see little of each other, with a house across a border.
func probeTown() *world {
	w := newWorld()
	w.Chunks.Size, w.Chunks.ContextRings, w.Chunks.GuardBand, w.Lightmap.TexelsPerMeter, w.Trace.Samples, w.Trace.Bounces = 8, 0, 0, 1, 16, 1
	w.Probes = config.Probes{Spacing: 3, Height: 4, Dering: true, VolumeSpacing: 2}
	for i := range 4 {
		x, z := float64(i%2*8-8), float64(i/2*8-8)
		w.add(fmt.Sprint("ground", i), floor(x, z, x+8, z+8, 0))
	}
	w.add("house", box(vec{-2.5, 0, 1.5}, vec{1, 3, 5}))
	w.add("tower", box(vec{2, 0, -5}, vec{4.5, 9, -1}))
	w.sun(vec{-1, -1, 0.3})
	w.sky.Color = scene.Grey(0.1)
	return w
}

func TestProbesMatchClosedForms(t *testing.T) {
	normals := []vec{{0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {1, 2, -3}, {-2, -1, 1}}
	at := vec{1.25, 0.5, 1}
	ground := func() *world {
		w := newWorld()
		w.prop("ground", floor(-500, -500, 500, 500, 0))
		w.mark(at)
		return w
	}
	w := ground()
	w.sky.Color = scene.Grey(2)
	p := w.bake(t).probeAt(at)
	for _, n := range normals {
		near(t, "the sky over black ground", green(&p.Light, n), 1+n.Normalize()[1], 0.02)
	}

	w = ground()
	w.Trace.Bounces = 1
	w.sun(down)
	p = w.bake(t).probeAt(at)
	for _, n := range normals {
		c := n.Normalize()[1]
		near(t, "a sun and the grey ground's glow", green(&p.Light, n), 3.0/32+c/2+15.0/32*c*c+0.5*(1-c)/2, 0.01)
	}
}

func TestAFarMarkerHasItsOwnLightsAndShadows(t *testing.T) {
	w := newWorld()
	w.Chunks.FarField = false
	w.add("ground", floor(0, 0, 4, 4, 0))
	w.prop("screen", quad(vec{1001, -5, 0.5}, vec{0, 10, 0}, vec{0, 0, 90}))
	w.prop("nearest", floor(998, -5, 999, -4, -1)).Chunk = "far"
	lit, shaded := vec{1000, 0, -1}, vec{1000, 0, -9}
	w.mark(lit)
	w.mark(shaded)
	w.prop("shade", box(vec{1100, -9, -60}, vec{1101, 9, -7}))
	w.sun(vec{-1, 0, 0})
	b := w.bake(t)
	near(t, "the lit probe", green(&b.probeAt(lit).Light, vec{1, 0, 0}), 17.0/16, 1e-3)
	near(t, "the shaded probe", green(&b.probeAt(shaded).Light, vec{1, 0, 0}), 0, 0)
	near(t, "the number of probes", float64(len(b.probes())), 2, 0)
}

func TestProbesStandOnEveryFloorAndInNoSolid(t *testing.T) {
	for _, doubleSided := range []bool{false, true} {
		w := newWorld()
		w.Trace.Samples, w.Trace.Bounces, w.Probes = 8, 1, config.Probes{Spacing: 2, Height: 3}
		w.sky.Color = scene.Grey(1)
		solids := [][2]vec{{{2, -0.5, 2}, {8, 4, 8}}, {{7, 1, 7}, {10, 3, 10}}, {{10, 5, 2}, {15, 5.3, 8}}, {{10, 8, 2}, {15, 8.3, 8}}}
		w.prop("ground", floor(0, 0, 16, 16, 0)).material().DoubleSided = doubleSided
		for _, solid := range solids {
			w.prop("solid", box(solid[0], solid[1])).material().DoubleSided = doubleSided
		}
		all := w.bake(t).probes()
		for _, p := range all {
			for _, solid := range solids {
				if gap := (scene.Box{Min: solid[0], Max: solid[1]}).Distance(scene.Box{Min: p.Position, Max: p.Position}); gap == 0 {
					t.Errorf("the probe at %v is in or on a solid", p.Position)
				}
			}
			if y := p.Position[1]; y < 0.1 || y > 11.4 {
				t.Errorf("the probe at %v is over no floor", p.Position)
			}
		}
		for name, place := range map[string][2]vec{
			"on the roof": {{3, 4, 3}, {7, 5, 7}}, "between the storeys": {{11, 5.3, 3}, {14, 8, 7}}, "under them": {{11, 0, 3}, {14, 1, 7}},
		} {
			if !slices.ContainsFunc(all, func(p probe.Probe) bool { return within(p.Position, place[0], place[1]) }) {
				t.Errorf("there is no probe %s", name)
			}
		}
	}
}

func TestProbesAreDenserWhereLightChanges(t *testing.T) {
	w := newWorld()
	w.Probes = config.Probes{Spacing: 4}
	w.prop("ground", floor(0, 0, 32, 32, 0))
	w.prop("awning", flipped(floor(0, 0, 9, 32, 20)))
	w.sun(down)
	between := 0
	for _, p := range w.bake(t).probes() {
		if x := p.Position[0]; x == 10 {
			between++
		} else if x > 12 && math.Mod(x, 4) != 0 {
			t.Errorf("the probe at %v tells nothing new", p.Position)
		}
	}
	if between < 9 {
		t.Errorf("only %d probes line the shadow's edge", between)
	}
}

func TestProbeLightStaysOnItsSideOfAWall(t *testing.T) {
	w := newWorld()
	w.Trace.Bounces, w.Probes = 1, config.Probes{Spacing: 3, Height: 3, Dering: true}
	w.prop("rooms", flipped(box(vec{1, 0, 1}, vec{15, 3, 8})))
	w.prop("wall", box(vec{7.9, -1, 0}, vec{8.1, 4, 9}))
	w.shine(scene.Point, vec{5, 2, 4}, down, 20)
	in := probe.NewInterpolator(w.bake(t).chunks[0].Chunk.Probes)
	for z := 2.0; z < 7; z += 0.7 {
		lit, dark := in.At(vec{7.4, 1.2, z}).Light[1][0], in.At(vec{8.6, 1.2, z}).Light[1][0]
		if lit < 0.1 || dark > 0.02*lit {
			t.Errorf("at z = %.1f the lit side has %g and the dark side %g", z, lit, dark)
		}
	}
}

func TestChunksAgreeOnTheirBorderProbes(t *testing.T) {
	b := probeTown().bake(t)
	for i, a := range b.chunks {
		for _, other := range b.chunks[:i] {
			var sides [2][]probe.Probe
			for k, pair := range [2][2]*scene.Chunk{{a.Chunk, other.Chunk}, {other.Chunk, a.Chunk}} {
				low := pair[1].Volume.Origin
				high := low.Add(vec{8, 99, 8})
				for _, p := range pair[0].Probes.Probes {
					if within(p.Position, low, high) {
						sides[k] = append(sides[k], p)
					}
				}
				for _, p := range pair[0].Volume.Probes {
					if within(p.Position, low, high) && p.Position[1] <= 4 {
						sides[k] = append(sides[k], p)
					}
				}
			}
			if len(sides[0]) < 5 || !reflect.DeepEqual(sides[0], sides[1]) {
				t.Errorf("%s and %s differ on their border, with %d and %d probes", a.Chunk.ID, other.Chunk.ID, len(sides[0]), len(sides[1]))
			}
		}
	}
	west, east := probe.NewInterpolator(b.chunks[0].Chunk.Probes), probe.NewInterpolator(b.chunks[2].Chunk.Probes)
	for z := -7.7; z < 0; z += 0.6 {
		at := vec{0, 1.3, z}
		near(t, "the way to the tetrahedra", west.Distance(at)+east.Distance(at), 0, 1e-9)
		near(t, "the light across the border", float64(east.At(at).Light[1][0]), float64(west.At(at).Light[1][0]), 1e-5)
	}
}

func TestVolumeProbesInSolidsTakeTheirNeighboursLight(t *testing.T) {
	w := newWorld()
	w.Trace.Bounces, w.Probes = 1, config.Probes{Height: 2, VolumeSpacing: 1}
	w.sky.Color = scene.Grey(1)
	w.prop("ground", floor(0, 0, 8, 8, 0.5))
	w.prop("block", box(vec{1.5, 0.4, 1.5}, vec{6, 4.5, 6.5}))
	v := w.bake(t).chunks[0].Chunk.Volume
	for i, p := range v.Probes {
		at := v.Origin.Add(vec{float64(i % v.Size[0]), float64(i / v.Size[0] % v.Size[1]), float64(i / v.Size[0] / v.Size[1])}.Mul(v.Spacing))
		solid := within(at, vec{1.5, 0, 1.5}, vec{6, 4.5, 6.5}) || within(at, vec{1, 0, 1}, vec{7, 0, 7})
		if p.Position != at || at[1] > 0 && !solid && !v.Valid[i] || solid && v.Valid[i] || p.Light[1][0] < 0.2 {
			t.Errorf("the probe for %v is at %v, has %g, and valid is %v", at, p.Position, p.Light[1][0], v.Valid[i])
		}
	}
}

func TestProbeGroupsAddUp(t *testing.T) {
	w := probeTown()
	w.lights[0].Group = "day"
	w.shine(scene.Point, vec{-3, 2, -3}, down, 10).Group = "lamps"
	b := w.bake(t)
	var totals [3]float32
	for _, p := range slices.Concat(b.probes(), b.chunks[0].Chunk.Volume.Probes) {
		var sum probe.SH
		for g := range totals {
			sum.Add(&p.Groups[g], 1)
			totals[g] += p.Groups[g][1][0]
		}
		for k := range sum[1] {
			near(t, "the groups' sum", float64(sum[1][k]), float64(p.Light[1][k]), 1e-4*float64(p.Light[1][0]))
		}
		if value := green(&p.Light, vec{-0.2, -1, 0.3}); value < -1e-3 {
			t.Errorf("the probe at %v rings: %g", p.Position, value)
		}
	}
	if slices.Min(totals[:]) <= 0 {
		t.Errorf("a group is dark: %v", totals)
	}
}

func TestProbesHoldAMixedLightsShadowAndNotItsLight(t *testing.T) {
	w := newWorld()
	w.prop("roof", floor(0, 0, 4, 4, 3))
	w.sun(down).Mode = scene.Shadowmask
	under, beside := vec{2, 1, 2}, vec{6, 1, 2}
	w.mark(under)
	w.mark(beside)
	b := w.bake(t)
	if got := b.probeAt(under).Occlusion; got != [4]float32{0, 1, 1, 1} {
		t.Errorf("under the roof, occlusion is %v", got)
	}
	near(t, "occlusion beside the roof", float64(b.probeAt(beside).Occlusion[0]), 1, 1e-6)
	near(t, "light beside the roof", green(&b.probeAt(beside).Light, vec{0, 1, 0}), 0, 0)
	near(t, "the reach up to the roof", float64(slices.Min(b.probeAt(under).Reach)), 2, 1e-4)
}

func TestProbesAreTheSameOnAnyNumberOfThreads(t *testing.T) {
	var results [2][]any
	for i, threads := range [2]int{1, 5} {
		w := probeTown()
		w.threads, w.Trace.Denoise, w.Reflections.PerChunk, w.Reflections.Size = threads, config.DenoiseBuiltin, true, 8
		for _, done := range w.bake(t).chunks {
			results[i] = append(results[i], done.Chunk.Probes, done.Chunk.Volume, done.Chunk.Reflections)
		}
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Error("the probes differ")
	}
}

func TestKeysCoverWhatChangesProbesAndNoMore(t *testing.T) {
	plan := func(change func(w *world)) *plan.Job {
		w := probeTown()
		w.Reflections.Size, w.markers = 8, []scene.Marker{{Name: "hall", Position: vec{-4, 1, -4}, Reflection: true}}
		change(w)
		b, err := w.plan(t)
		must(t, err)
		return b.jobs[0]
	}
	before := plan(func(*world) {})
	for name, c := range map[string]struct {
		change      func(w *world)
		key, export bool
	}{
		"spacing":           {func(w *world) { w.Probes.Spacing = 2 }, true, false},
		"height":            {func(w *world) { w.Probes.Height = 3.9 }, true, false},
		"volume spacing":    {func(w *world) { w.Probes.VolumeSpacing = 4 }, true, false},
		"reflection size":   {func(w *world) { w.Reflections.Size = 16 }, true, false},
		"a box":             {func(w *world) { w.markers[0].Box.Max = vec{1, 1, 1} }, true, false},
		"a point":           {func(w *world) { w.mark(vec{-1, 1, -1}) }, true, true},
		"a name":            {func(w *world) { w.markers[0].Name = "porch" }, false, true},
		"deringing":         {func(w *world) { w.Probes.Dering = false }, false, true},
		"a point elsewhere": {func(w *world) { w.mark(vec{5, 1, 5}) }, false, false},
		"a probe per chunk": {func(w *world) { w.Reflections.PerChunk = true }, true, false},
	} {
		if after := plan(c.change); (after.Key != before.Key) != c.key || (after.Export != before.Export) != c.export {
			t.Errorf("%s changes the key: %v, and the export: %v", name, after.Key != before.Key, after.Export != before.Export)
		}
	}
}

func TestAbsurdProbeSettingsAreRefusedByName(t *testing.T) {
	for setting, probes := range map[string]config.Probes{
		"[probes] spacing": {Spacing: 1e-300}, "[probes] height": {Spacing: 3, Height: 1e30},
		"[probes] volume_spacing": {VolumeSpacing: 0.01},
	} {
		w := probeTown()
		w.Probes = probes
		if _, err := w.plan(t); err == nil || !strings.Contains(err.Error(), setting) {
			t.Errorf("for %s the error is %v", setting, err)
		}
	}
}

func TestVastGroundGetsFewProbesAndWhatStandsOnItEnough(t *testing.T) {
	w := newWorld()
	w.Chunks.Size, w.Trace.Samples, w.Probes = 1e5, 1, config.Probes{Spacing: 3, Height: 2}
	w.prop("ground", floor(0, 0, 2e4, 2e4, 0))
	w.prop("hut", flipped(box(vec{9000, -1, 9000}, vec{9010, 3, 9010})))
	w.shine(scene.Point, vec{9005, 2, 9005}, down, 5)
	all := w.bake(t).probes()
	inside := slices.DeleteFunc(slices.Clone(all), func(p probe.Probe) bool { return !within(p.Position, vec{9000, 0, 9000}, vec{9010, 3, 9010}) })
	if len(all) > 5000 || len(inside) < 18 {
		t.Errorf("there are %d probes, %d of them in the hut", len(all), len(inside))
	}
}
