package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/build/internal/history"
	"kiln/scene"
)

// loading returns a function that loads a project, of a floor and one marked node, with some settings.
func loading(t *testing.T) func(settings string) (*world, error) {
	dir := t.TempDir()
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("floor.obj", "v 0 0 0\nv 0 0 4\nv 4 0 0\nf 1 2 3\n")
	save("marks.gltf", `{"asset": {"version": "2.0"}, "nodes": [{"name": "Mirror", "translation": [1, 1, 1],
		"extras": {"kiln_reflection_probe": 1, "kiln_box": [2, 2, 2]}}]}`)
	w, err := Open(Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	return func(settings string) (*world, error) {
		save("kiln.toml", settings)
		return w.load(context.Background())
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
	if err != nil || !slices.Equal(world.markers, want) {
		t.Errorf("got %v, %v", world.markers, err)
	}
}

func TestLightsLeftToTheEngine(t *testing.T) {
	load := loading(t)
	world, err := load(`light = [{type = "point", mode = "realtime"}]`)
	if stage := world.stage(); err != nil || len(world.lights) != 1 || len(stage.Lights) != 1 || stage.Sky.Peak() > 0 {
		t.Errorf("a real-time light should keep the daylight away: %+v, %v", stage, err)
	}
	world, err = load(strings.Repeat("[[light]]\ntype = 'point'\nmode = 'mixed'\n", 5))
	if lights := world.stage().Lights; err != nil || len(lights) != 4 || lights[0].Channel == 0 || !strings.Contains(fmt.Sprint(world.warnings), "baked instead") {
		t.Errorf("a fifth mixed light should be baked: %+v, %q, %v", lights, world.warnings, err)
	}
}

func TestMostGroups(t *testing.T) {
	load, lamps := loading(t), ""
	for i := range mostGroups {
		lamps += fmt.Sprintf("[[light]]\ntype = 'point'\ngroup = 'g%d'\n", i)
	}
	if world, err := load(lamps); err != nil || len(world.stage().Groups) != 1+mostGroups {
		t.Errorf("got %v, %v", world.groups, err)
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
			snapshots = append(snapshots, world.snapshot())
		}
		return strings.Join(history.Texts(history.Compare(snapshots[0], snapshots[1]), 9), "; ")
	}
	const rule = "[[object]]\nname = '*'\nlightmap_scale = "
	for _, c := range [][3]string{
		{"", "maps.direction = true", "maps.direction changed"},
		{"", "trace.method = 'path'", "trace.method changed"},
		{"", "trace.noise = 0.02", "trace.noise changed"},
		{"", "scene.albedo_boost = 2", "scene.albedo_boost changed; floor repainted in floor.obj"},
		{"", "scene.emission_scale = 2", "scene.emission_scale changed"},
		{"", "scene.light_units = 'blender'", "scene.light_units changed"},
		{"", "scene.up = 'z'", "scene.up changed; floor moved in floor.obj"},
		{"", "probes.volume_spacing = 2", "probes.volume_spacing changed"},
		{"probes.points = [[1, 1, 1]]", "probes.points = [[1, 2, 1]]", "probe 1 moved in kiln.toml"},
		{rule + "2", rule + "3", "an [[object]] rule in kiln.toml changed"},
		{rule + "2", "# A note.\n" + rule + "2", ""},
	} {
		if got := edits(c[0], c[1]); got != c[2] {
			t.Errorf("%q gives %q, want %q", c[1], got, c[2])
		}
	}
}
