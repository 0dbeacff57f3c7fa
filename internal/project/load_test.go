package project_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/internal/project/history"
	"kiln/scene"
)

// loading returns a function that loads a project, of a floor and one marked node, with some settings.
func loading(t *testing.T) func(settings string) (*project.World, error) {
	s := newFixture(t)
	s.write("floor.obj", []byte("v 0 0 0\nv 0 0 4\nv 4 0 0\nf 1 2 3\n"))
	s.write("marks.gltf", []byte(`{"asset": {"version": "2.0"}, "nodes": [{"name": "Mirror", "translation": [1, 1, 1],
		"extras": {"kiln_reflection_probe": 1, "kiln_box": [2, 2, 2]}}]}`))
	loader := s.loader()
	return func(settings string) (*project.World, error) {
		s.write("kiln.toml", []byte(settings))
		return loader.Load(t.Context(), project.Hooks{})
	}
}

func TestMarkersAreInMetres(t *testing.T) {
	world, err := loading(t)("scene.scale = 2\nprobes.points = [[1, 1, 1]]")
	want := []scene.Marker{
		{ID: "kiln.toml#probe 1", Name: "probe 1", File: "kiln.toml", Position: mgl64.Vec3{1, 1, 1}, Box: scene.EmptyBox()},
		{
			ID: "marks.gltf#Mirror", Name: "Mirror", File: "marks.gltf", Position: mgl64.Vec3{2, 2, 2},
			Reflection: true, Box: scene.Box{Min: mgl64.Vec3{1, 1, 1}, Max: mgl64.Vec3{3, 3, 3}},
		},
	}
	if err != nil || !slices.Equal(world.Markers(), want) {
		t.Errorf("got %v, %v", world.Markers(), err)
	}
}

func TestLightsLeftToTheEngine(t *testing.T) {
	load := loading(t)
	world, err := load(`light = [{type = "point", mode = "realtime"}]`)
	if stage := world.Stage; err != nil || len(world.Lights) != 1 || len(stage.Lights) != 1 || stage.Sky.Peak() > 0 {
		t.Errorf("a real-time light should keep the daylight away: %+v, %v", stage, err)
	}
	world, err = load(strings.Repeat("[[light]]\ntype = 'point'\nmode = 'mixed'\n", 5))
	if lights := world.Stage.Lights; err != nil || len(lights) != 4 || lights[0].Channel == 0 || !strings.Contains(fmt.Sprint(world.Warnings), "baked instead") {
		t.Errorf("a fifth mixed light should be baked: %+v, %q, %v", lights, world.Warnings, err)
	}
}

func TestWhatIsTurnedOffIsListedAndGivesNoLight(t *testing.T) {
	s := newFixture(t)
	sign := crate("Sign", 1, 1, 1, 1)
	sign.Materials[0].Emission = scene.Grey(3)
	s.save("yard.glb", slab("Floor", 0, 0, 8, 8), sign)
	s.write("lamps.gltf", []byte(`{"asset": {"version": "2.0"}, "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
		"nodes": [{"name": "Lamp", "translation": [5, 2, 5], "extensions": {"KHR_lights_punctual": {"light": 0}}}]}`))
	loader := s.loader()
	for _, emit := range []bool{true, false, true} {
		s.write("kiln.toml", fmt.Appendf(nil, `sky = {model = "daylight", emit = %v}
			light = [{type = "point", emit = %[1]v}]
			object = [{id = "lamps.gltf#Lamp", intensity = 9, emit = %[1]v}, {name = "Sign", emission_scale = 2, emit = %[1]v}]`, emit))
		world, err := loader.Load(t.Context(), project.Hooks{})
		s.must(err)
		var listed []any
		for _, source := range world.Lighting.Under(world.Config) {
			listed = append(listed, source.Name, source.Intensity, !source.Off)
		}
		if want := []any{"Sky", 1, emit, "point 1", 1, emit, "Lamp", 9, emit, "Sign", 2, emit}; fmt.Sprint(listed) != fmt.Sprint(want) {
			t.Errorf("listed %v", listed)
		}
		glowing := slices.ContainsFunc(world.Objects(), func(o *plan.Object) bool { return o.Name == "Sign" && o.Options.EmissionScale > 0 })
		if len(world.Lights) == 3 != emit || len(world.Lights) == 0 == emit || world.Stage.Sky.Peak() > 0 != emit || glowing != emit || world.Warnings != nil {
			t.Errorf("with emit = %v: lights %v, sky %v, glow %v, %v", emit, world.Lights, world.Stage.Sky, glowing, world.Warnings)
		}
	}
}

func TestLightGroupsAreLimited(t *testing.T) {
	load, lamps := loading(t), ""
	for i := range project.MaxGroups {
		lamps += fmt.Sprintf("[[light]]\ntype = 'point'\ngroup = 'g%d'\n", i)
	}
	if world, err := load(lamps); err != nil || len(world.Stage.Groups) != 1+project.MaxGroups {
		t.Errorf("got %v, %v", world.Stage.Groups, err)
	}
	if _, err := load(lamps + "[sky]\ngroup = 'day'"); err == nil || !strings.Contains(err.Error(), "9 light groups (day, g0") {
		t.Errorf("got %v", err)
	}
}

func TestEditsToSettingsAreNamed(t *testing.T) {
	load := loading(t)
	edits := func(before, after string) string {
		var snapshots []*history.Snapshot
		for _, settings := range []string{before, after} {
			world, err := load(settings)
			if err != nil {
				t.Fatal(err)
			}
			snapshots = append(snapshots, world.Snapshot())
		}
		return strings.Join(history.Texts(history.Compare(snapshots[0], snapshots[1]), 9), "; ")
	}
	const sun = "[[light]]\nname = 'Sun'\ntype = 'directional'\nintensity = "
	const rule = "[[object]]\nname = '*'\nlightmap_scale = "
	for _, c := range [][3]string{
		{"", "maps.direction = true", "maps.direction false → true"},
		{"", "trace.method = 'path'", `trace.method "cached" → "path"`},
		{"", "trace.noise = 0.02", "trace.noise 0 → 0.02"},
		{"", "scene.albedo_boost = 2", "scene.albedo_boost 1 → 2; floor repainted in floor.obj"},
		{"", "scene.emission_scale = 2", "scene.emission_scale 1 → 2"},
		{"", "scene.light_units = 'blender'", `scene.light_units "gltf" → "blender"`},
		{"", "scene.up = 'z'", `scene.up "y" → "z"; floor moved in floor.obj`},
		{"", "probes.volume_spacing = 2", "probes.volume_spacing 0 → 2"},
		{"probes.points = [[1, 1, 1]]", "probes.points = [[1, 2, 1]]", "probe 1 moved in kiln.toml"},
		{sun + "6", sun + "8", "Sun intensity 6 → 8"},
		{sun + "6", sun + "6\nemit = false", "Sun switch on → off"},
		{sun + "6", sun + "6\ndirection = [1, -1, 0]", "Sun azimuth 0° → 270°; Sun elevation 90° → 45°"},
		{"sky.model = 'daylight'", "sky.model = 'daylight'\nsky.intensity = 2", "Sky intensity 1 → 2"},
		{"sky.model = 'daylight'", "sky.model = 'daylight'\nsky.turbidity = 5", "the sky changed"},
		{rule + "2", rule + "3", "an [[object]] rule in kiln.toml changed"},
		{rule + "2", "# A note.\n" + rule + "2", ""},
	} {
		if got := edits(c[0], c[1]); got != c[2] {
			t.Errorf("%q gives %q, want %q", c[1], got, c[2])
		}
	}
}

func TestAFileTooLargeToReadIsRefused(t *testing.T) {
	s := newFixture(t)
	s.memory = machine.MinMemory
	s.write("paving.obj", []byte("v 0 0 0\nv 0 0 1\nv 1 0 0\n"+strings.Repeat("f 1 2 3\n", 300_000)))
	s.save("crates.glb", crates(40_000)...)
	_, err := s.read()
	s.wantText(fmt.Sprint(err), "paving.obj: reading it needs", "crates.glb: reading it needs", "split it")
}

func TestALargeSaveStopsTheJobsAndASmallOneDoesNot(t *testing.T) {
	s := newYard(t)
	s.memory = machine.MinMemory
	loader, yields := s.loader(), 0
	hooks := project.Hooks{Yield: func() { yields++ }}
	_, err := loader.Load(t.Context(), hooks)
	s.must(err)
	if yields != 0 {
		t.Error("a small file stopped the jobs")
	}
	s.save("crates.glb", crates(10_000)...)
	world, err := loader.Load(t.Context(), hooks)
	s.must(err)
	if yields != 1 || len(world.Objects()) != 10_002 {
		t.Errorf("it stopped the jobs %d times, and read %d objects", yields, len(world.Objects()))
	}
}

// beforePrepare has a loader call a function before it prepares each file.
func beforePrepare(loader *project.Loader, call func()) {
	prepare := loader.Prepare
	loader.Prepare = func(
		ctx context.Context, s *config.Bake, objects []scene.Object, options []scene.Options,
	) ([]*plan.Object, []scene.Warning, error) {
		call()
		return prepare(ctx, s, objects, options)
	}
}

func TestACancelledLoadStopsAndSpoilsNothing(t *testing.T) {
	s := newFixture(t)
	const files = 5
	for i := range files {
		s.save(fmt.Sprint(i, ".glb"), crate("Crate", float64(i), 0, 1, 1))
	}
	ctx, cancel := context.WithCancel(t.Context())
	loader, prepared := s.loader(), 0
	loader.Threads = 1
	beforePrepare(loader, func() {
		prepared++
		cancel()
	})
	if _, err := loader.Load(ctx, project.Hooks{}); !errors.Is(err, context.Canceled) || prepared != 1 {
		t.Errorf("it ended with %v, after preparing %d files", err, prepared)
	}
	world, err := loader.Load(t.Context(), project.Hooks{})
	s.must(err)
	fresh, err := s.read()
	s.must(err)
	if len(world.Objects()) != files || !world.Same(fresh) {
		t.Error("the next load differs from a first one")
	}
}

func TestOnlyChangedFilesAreReadAgain(t *testing.T) {
	s := newYard(t)
	s.save("shed.glb", crate("Shed", 20, 0, 2, 2))
	loader := s.loader()
	var prepared atomic.Int64
	beforePrepare(loader, func() { prepared.Add(1) })
	for i, step := range []struct {
		edit func()
		want int64
	}{
		{func() {}, 2},
		{func() { s.settings("[[light]]\ntype = 'point'") }, 0},
		{func() { s.save("shed.glb", crate("Long shed", 20, 0, 3, 2)) }, 1},
		{func() { loader.Forget(func(path string) bool { return path == s.path("yard.glb") }) }, 1},
		{func() { s.settings("[[object]]\nname = '*'\nintensity = 3") }, 0},
		{func() { s.settings("[[object]]\nname = 'Crate'\nlightmap_scale = 2") }, 1},
		{func() { s.settings("# moved down\n[[object]]\nname = 'Crate'\nlightmap_scale = 2") }, 0},
		{func() { s.settings("") }, 1},
		{func() { s.settings("[scene]\nscale = 2") }, 2},
	} {
		step.edit()
		_, err := loader.Load(t.Context(), project.Hooks{})
		s.must(err)
		if got := prepared.Swap(0); got != step.want {
			t.Errorf("step %d read %d files, want %d", i, got, step.want)
		}
	}
}

// wideSky is a Radiance file of 4096 × 2048 pixels, each of radiance 1.
func wideSky() []byte {
	const row = "\x80\x80\x80\x81\x01\x01\x01\xff\x01\x01\x01\x0f"
	return []byte("#?RADIANCE\n\n-Y 2048 +X 4096\n" + strings.Repeat(row, 2048))
}

func TestATurnedSkySharesItsImageAndATiltedOneDoesNot(t *testing.T) {
	s := newYard(t)
	s.write("noon.hdr", wideSky())
	s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 1))
	for rotation, want := range map[string]int64{"[0, 60, 0]": 32 << 20, "[60, 0, 0]": 64 << 20} {
		s.write("kiln.toml", []byte("sky.image = 'noon.hdr'\nprefab = [{name = 'hut', surrounding = 'world'}]\n"+
			"place = [{prefab = 'hut', rotation = "+rotation+"}]"))
		world, err := s.read()
		s.must(err)
		if world.SkyBytes != want {
			t.Errorf("turned by %s, the skies hold %d bytes", rotation, world.SkyBytes)
		}
	}
}
