package bake_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"kiln/bake"
	"kiln/config"
	"kiln/scene"
)

// probedStreet has work for every stage.
func probedStreet() *world {
	w := street()
	w.Lightmap.TexelsPerMeter, w.Trace.Samples, w.Trace.Bounces, w.Trace.Denoise = 3, 8, 2, config.DenoiseBuiltin
	w.Probes.Spacing, w.Probes.Height = 4, 2
	w.Reflections.PerChunk, w.Reflections.Size = true, 8
	w.lights[0].Mode = scene.Shadowmask
	return w
}

func (s *memoryStore) keys() (keys []any) {
	for key := range s.results.Range {
		keys = append(keys, key)
	}
	return keys
}

func TestAnEditRerunsOnlyTheStagesThatReadIt(t *testing.T) {
	for name, c := range map[string]struct {
		edit                          func(*world)
		layout, light, probes, filter bool
	}{
		"nothing":        {edit: func(*world) {}},
		"stitching":      {edit: func(w *world) { w.Lightmap.Stitch = false }},
		"shadow fields":  {edit: func(w *world) { w.Maps.ShadowDistance, w.Maps.ShadowRange = true, 4 }, filter: true},
		"the denoiser":   {edit: func(w *world) { w.Trace.Denoise = config.DenoiseOff }, filter: true},
		"probe spacing":  {edit: func(w *world) { w.Probes.Spacing = 2 }, probes: true},
		"a lamp":         {edit: func(w *world) { w.lights[len(w.lights)-1].Radius = 0 }, light: true, probes: true, filter: true},
		"the sky":        {edit: func(w *world) { w.sky.Color.R++ }, filter: true},
		"the samples":    {edit: func(w *world) { w.Trace.Samples++ }, light: true, probes: true, filter: true},
		"the machine":    {func(w *world) { w.store.flavor = "other" }, true, true, true, true},
		"a lamp's place": {func(w *world) { w.lights[len(w.lights)-1].Position[0]++ }, true, true, true, true},
		"a lamp's tint":  {edit: func(w *world) { w.lights[len(w.lights)-1].Color.R /= 2 }, light: true, probes: true, filter: true},
		"the padding":    {func(w *world) { w.Lightmap.Padding++ }, true, true, true, true},
	} {
		warm, cold := probedStreet(), probedStreet()
		warm.warm = true
		warm.bake(t)
		before := warm.store.keys()
		c.edit(warm)
		c.edit(cold)
		got, want := warm.bake(t), cold.bake(t)
		if !reflect.DeepEqual(got.chunks, want.chunks) {
			t.Errorf("after an edit of %s, the chunks differ from a clean bake's", name)
		}

		added := slices.DeleteFunc(warm.store.keys(), func(key any) bool { return slices.Contains(before, key) })
		var ran [4]bool
		for _, job := range got.jobs {
			for stage, key := range got.baker.CacheKeys(job) {
				if i := slices.Index(added, any(key)); i >= 0 {
					ran[stage], added = true, slices.Delete(added, i, i+1)
				}
			}
		}
		if ran != [4]bool{c.light, c.probes, c.filter, c.light} || len(added) > 0 != c.layout {
			t.Errorf("an edit of %s ran light, probes, filter and spots: %v, with %d unwraps and packings", name, ran, len(added))
		}
		if casts := c.light || c.probes; got.rays > 0 != casts || !c.light && got.rays >= want.rays {
			t.Errorf("an edit of %s cast %g rays, and a clean bake %g", name, got.rays, want.rays)
		}
	}
}

// cancellingStore cancels a job when it first asks for a mesh, which it does to unwrap it.
type cancellingStore struct {
	*memoryStore
	cancel func()
}

func (s cancellingStore) Mesh(key scene.Hash) (*scene.Mesh, error) {
	s.cancel()
	return s.memoryStore.Mesh(key)
}

func TestACancelledUnwrapLeavesNothingInTheStore(t *testing.T) {
	w := probedStreet()
	b, err := w.plan(t)
	must(t, err)
	before := len(w.store.keys())
	ctx, cancel := context.WithCancel(t.Context())
	baker := bake.New(cancellingStore{&w.store, cancel}, 2, 1<<20)
	defer baker.Close()
	if _, err := baker.Trace(ctx, b.jobs[0], &bake.Meter{}); !errors.Is(err, context.Canceled) {
		t.Errorf("it ended with %v", err)
	}
	if added := len(w.store.keys()) - before; added > 0 {
		t.Errorf("it stored %d results", added)
	}
	_, err = baker.Trace(t.Context(), b.jobs[0], &bake.Meter{})
	must(t, err)
}

// A forecast multiplies the time of a rehearsal, so that must do its share of the whole job's work, and leave no light.
func TestARehearsalCastsItsShareOfTheRays(t *testing.T) {
	w := newWorld()
	w.add("room", flipped(box(vec{0, 0, 0}, vec{6, 3, 6})))
	w.add("table", box(vec{2, 0, 2}, vec{4, 1, 3}))
	w.shine(scene.Point, vec{1, 2, 1}, down, 10)
	w.Lightmap.TexelsPerMeter, w.Trace.Samples, w.Trace.Bounces = 12, 64, 4
	b, err := w.plan(t)
	must(t, err)
	const stride = 4
	var meter bake.Meter
	took, whole, err := b.baker.Rehearse(t.Context(), b.jobs[0], &meter, stride)
	must(t, err)
	if slices.ContainsFunc(b.baker.CacheKeys(b.jobs[0]), func(key scene.Hash) bool { return w.store.Recall(key) != nil }) {
		t.Error("the rehearsal left its results in the store")
	}
	if whole <= 0 || whole > stride*took {
		t.Errorf("a rehearsal of %v stands for %v", took, whole)
	}
	_, _, rays := meter.Read()
	near(t, "its rays, scaled up, over the job's", stride*float64(rays)/w.bake(t).rays, 1, 0.25)
}
