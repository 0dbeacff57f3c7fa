package build

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"kiln/internal/base/cache"
	"kiln/internal/build/machine"
	"kiln/internal/project"

	"kiln/formats/gltf"
	"kiln/scene"
)

// wantRefusal holds that a bake ends as bad input, before any work, with a message.
func (s *fixture) wantRefusal(parts ...string) {
	s.Helper()
	events, err := s.bakeIn(s.open())
	if _, ok := errors.AsType[*project.InputError](err); !ok || len(eventsOf[Failed](events)) != 1 || len(eventsOf[Planned](events)) > 0 {
		s.Fatalf("the bake ended with %v after %d events, want a refusal", err, len(events))
	}
	s.wantText(err.Error(), parts...)
}

func TestTightMemorySpillsAndGivesTheSameBytes(t *testing.T) {
	s, street := newStreet(t, 3)
	s.write("paint.png", pixel(200))
	street[0].Materials = textured()
	street[2].Mesh.Positions[0].Y = float32(math.Copysign(0, -1))
	s.save("street.glb", street...)

	// No world that bakes quickly fills the least budget, so its shares are cut to nothing.
	w := s.openWithin(func(b *machine.Budget) { b.Assets, b.Unwraps, b.Results, b.Jobs = 1, 1, 1, 1 })
	var events eventLog
	s.must(w.Bake(t.Context(), func(e Event) { events = append(events, e) }))
	if cache.SizeOf(w.scratch) == 0 || w.machine.Assets.Bytes() > 0 {
		t.Errorf("%d bytes were spilled and %d held", cache.SizeOf(w.scratch), w.machine.Assets.Bytes())
	}
	s.must(w.Close())
	if cache.SizeOf(w.scratch) > 0 {
		t.Error("what was spilled is still there")
	}
	s.wantTraced(events, "0_0 1_0 2_0")
	s.wantClean()
}

func TestChunkThatCannotFitIsNamedBeforeTracing(t *testing.T) {
	s, _ := newStreet(t, 3)
	s.settings("[[object]]\nname = \"Floor_2\"\nlightmap_scale = 60")
	s.options.Memory, s.options.Sets = machine.MinMemory, []string{"lightmap.page_size=4096"}
	s.wantRefusal("chunk 2_0", "texels_per_meter", "--memory")
}

func TestCacheIsCappedMendedAndCleaned(t *testing.T) {
	s, _ := newStreet(t, 3)
	s.bake()
	want := s.files("baked")
	for name, data := range s.files(".kiln") {
		damaged := []byte(data + " ")
		damaged[len(data)/2] ^= 1
		s.write(".kiln/"+name, damaged[:len(data)])
	}
	s.must(os.RemoveAll(s.path("baked")))
	s.wantTraced(s.bake(), "0_0 1_0 2_0")
	s.wantFiles(s.files("baked"), want)

	held := cache.SizeOf(s.path(".kiln/cache"))
	freed, err := Clean(s.dir)
	s.must(err)
	if freed != held || held == 0 || cache.SizeOf(s.path(".kiln/cache")) > 0 {
		t.Errorf("cleaning freed %d of %d bytes", freed, held)
	}
	s.wantFiles(s.files("baked"), want)

	s.must(os.RemoveAll(s.path("baked")))
	s.options.Sets = []string{"cache.size=0"}
	s.bake()
	if cache.SizeOf(s.path(".kiln/cache")) > 0 {
		t.Error("a cache of size 0 holds something")
	}
	s.wantFiles(s.files("baked"), want)
}

func TestInterruptedBakeGoesOnFromFinishedChunks(t *testing.T) {
	s, _ := newStreet(t, 8)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w, first := s.open(), eventLog{}
	err := w.Bake(ctx, func(e Event) {
		first = append(first, e)
		if is[Published](e) {
			cancel()
		}
	})
	s.must(w.Close())
	if !errors.Is(err, context.Canceled) || s.owned() == "" {
		t.Fatalf("the bake ended with %v, and left %q", err, s.owned())
	}
	second := s.bake()
	// A job that was cut short after its light was cached is told of only as cached.
	done := strings.Fields(append(first, second...).traced())
	for _, e := range eventsOf[Cached](second) {
		if !slices.Contains(strings.Fields(first.traced()), e.Chunk) {
			done = append(done, e.Chunk)
		}
	}
	slices.Sort(done)
	if got := strings.Join(done, " "); got != "0_0 1_0 2_0 3_0 4_0 5_0 6_0 7_0" {
		t.Errorf("each chunk should be traced once, and these were: %s", got)
	}
	s.wantClean()
}

func TestSecondKilnIsToldWhoHoldsTheProject(t *testing.T) {
	s, _ := newStreet(t, 1)
	w := s.open()
	_, opening := Open(s.options)
	_, cleaning := Clean(s.dir)
	for _, err := range []error{opening, cleaning} {
		s.wantText(fmt.Sprint(err), "another Kiln", fmt.Sprint("process ", os.Getpid()))
	}
	s.must(w.Close())
	s.bake()
}

func TestOnlyKilnsOwnFilesAreDeleted(t *testing.T) {
	s, street := newStreet(t, 2)
	s.write("paint.png", pixel(200))
	street[3].Materials = textured()
	s.save("street.glb", street...)
	s.bake()
	foreign := []string{
		"notes.txt", "chunks/0_0/color-0.exr.meta", "chunks/1_0/mesh.glb.meta", "chunks/1_0/mine.png", "chunks/mine/mesh.glb",
		"images/logo.png", "images/" + strings.Repeat("0", 32) + ".png",
	}
	for _, name := range foreign {
		s.write("baked/"+name, []byte("mine"))
	}
	s.save("street.glb", street[:2]...)
	s.bake()
	for _, name := range foreign {
		s.must(os.Remove(s.path("baked/" + name)))
	}
	s.wantClean()
}

func TestUnchangedFilesKeepTheirTimes(t *testing.T) {
	s, street := newStreet(t, 4)
	s.bake()
	before, past := s.files("baked"), time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for name := range before {
		s.must(os.Chtimes(s.path("baked/"+name), past, past))
	}
	nudge(&street[1], 1, 0, 0)
	s.save("street.glb", street...)
	s.bake()
	after := s.files("baked")
	if !slices.Equal(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))) || maps.Equal(before, after) {
		t.Fatal("the rebake changed nothing, or changed the files' names")
	}
	for name := range after {
		info, err := os.Stat(s.path("baked/" + name))
		s.must(err)
		if after[name] == before[name] && !info.ModTime().Equal(past) {
			t.Errorf("%s has the same bytes and a new time", name)
		}
	}
}

func TestFreshCloneIsCurrent(t *testing.T) {
	s, street := newStreet(t, 4)
	s.bake()
	clone := s.clone(stateDir)
	// Git ignores the ledger, and on Windows changes the line ends.
	s.must(os.Remove(clone.path("baked/.kiln-bake.sums")))
	for name, data := range s.files("baked") {
		if strings.HasSuffix(name, ".json") {
			clone.write("baked/"+name, []byte(strings.ReplaceAll(data, "\n", "\r\n")))
		}
	}
	if idle := eventsOf[Idle](clone.bake())[0]; idle.Traced+idle.Published > 0 {
		t.Errorf("a fresh clone did %+v", idle)
	}
	nudge(&street[1], 1, 0, 0)
	clone.save("street.glb", street...)
	clone.bake()
	for name, data := range clone.files("baked") {
		if strings.HasSuffix(name, ".json") {
			clone.write("baked/"+name, []byte(strings.ReplaceAll(data, "\r\n", "\n")))
		}
	}
	clone.wantClean()
}

func TestDamagedOutputIsMendedFromTheCache(t *testing.T) {
	s, _ := newStreet(t, 3)
	s.bake()
	want := s.files("baked")
	// A power cut leaves files of no bytes, or of zeros.
	for name, data := range want {
		s.write("baked/"+name, make([]byte, len(data)%2*len(data)))
		s.wantTraced(s.bake(), "")
		s.wantFiles(s.files("baked"), want)
	}
	s.must(os.RemoveAll(s.path("baked/chunks/2_0")))
	s.wantTraced(s.bake(), "")
	s.wantFiles(s.files("baked"), want)

	s.write("baked/chunks/0_0/color-0.exr", []byte("version https://git-lfs.github.com/spec/v1\n"))
	s.wantRefusal("color-0.exr", "locked", "delete the file")
	s.settings(`locked = ["0_0"]`)
	s.wantRefusal("chunk 0_0 is locked", "color-0.exr")

	s.write("baked/manifest.json", []byte("<<<<<<< HEAD\n"))
	s.wantRefusal("manifest.json", "delete it")
}

func TestReadOnlyOutputIsNamed(t *testing.T) {
	s, street := newStreet(t, 1)
	s.bake()
	before := s.files("baked")
	for name := range before {
		s.must(os.Chmod(s.path("baked/"+name), 0o444))
	}
	s.bake()
	nudge(&street[1], 1, 0, 0)
	s.save("street.glb", street...)
	_, err := s.bakeIn(s.open())
	s.wantText(fmt.Sprint(err), s.path("baked/chunks/0_0"), "read-only")
	s.wantFiles(s.files("baked"), before)
}

func TestBrokenSceneLeavesTheOutput(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.bake()
	before := s.files("baked")
	s.write("street.glb", []byte(s.files(".")["street.glb"][:100]))
	s.wantRefusal("street.glb")
	s.must(os.Remove(s.path("street.glb")))
	s.wantRefusal("there is no scene")
	s.wantFiles(s.files("baked"), before)
}

func TestFinishedJobsAreLetGoWithinARound(t *testing.T) {
	s, _ := newStreet(t, 8)
	s.options.Threads, s.options.Sets = 1, []string{"trace.samples=1", "lightmap.texels_per_meter=10", "lightmap.page_size=256"}
	w := s.openWithin(func(b *machine.Budget) { b.Results = 1 })
	before, grown := liveHeap(), int64(0)
	s.must(w.Bake(t.Context(), func(e Event) {
		if m, ok := e.(Measured); ok && m.Complete {
			grown = liveHeap() - before
		}
	}))
	s.must(w.Close())
	if job := s.stamp("3_0").Measures.Memory.Bake; grown > 2*job {
		t.Errorf("eight jobs of %d bytes left %d in use", job, grown)
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools empty in two steps
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestABakeChangesNothingInItsWorld(t *testing.T) {
	s, street := newStreet(t, 2)
	data, err := gltf.Encode(&scene.Scene{
		Objects: street, Extras: map[string]any{"kiln_sky": map[string]any{"color": []float64{1, 2, 3}}},
	}, nil)
	s.must(err)
	s.write("street.glb", data)
	s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 1))
	s.write("kiln.toml", []byte(strings.Replace(quickSettings, "[sky]\ncolor = [1, 1, 1]\n", "", 1)+
		"[[light]]\ntype = 'point'\nmode = 'mixed'\n"+placing("hut", "Hut", 5, 5)))
	untouched, err := s.read()
	s.must(err)

	w := s.open()
	defer func() { s.must(w.Close()) }()
	w.events.sink = func(Event) {}
	world, err := w.load(t.Context())
	s.must(err)
	r := w.newRound(time.Now())
	s.must(r.prepare(world, nil))
	s.must(r.run(t.Context()))
	s.settings(placing("hut", "Inn", 9, 5))
	s.must(w.Bake(t.Context(), func(Event) {}))
	if !reflect.DeepEqual(world.Chunks, untouched.Chunks) || !world.Same(untouched) {
		t.Error("the world has changed")
	}
	if world.Config.Sky.Given || world.Stage.Sky.B < 2.9 {
		t.Errorf("the scene's sky should light the world, and stay out of its settings: %+v", world.Config.Sky)
	}
}
