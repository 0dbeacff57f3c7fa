package project_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/testtool"
	"kiln/internal/project"
)

// evenSky is a Radiance file whose pixels are all 2 to a power.
func evenSky(power int) []byte {
	pixels := bytes.Repeat([]byte{128, 128, 128, byte(129 + power)}, 8)
	return append([]byte("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"), pixels...)
}

func TestFilesAreReadThroughBlender(t *testing.T) {
	blender, s := testtool.Program(t, "blender-newest"), newFixture(t)
	s.write("kiln.toml", []byte("lightmap.texels_per_meter = 1"))
	s.write("sky.hdr", evenSky(1))
	testtool.Run(t, blender, "-b", "--factory-startup", "--python-exit-code", "1", "-P", "testdata/sources.py", "--", s.dir)
	s.must(os.WriteFile(s.path(".counted"), fmt.Appendf(nil, "#!/bin/sh\necho >>%q\nexec %q \"$@\"\n", s.path(".runs"), blender), 0o777))
	t.Setenv("KILN_BLENDER", s.path(".counted"))

	loader := s.loader()
	load := func(wantRuns int, want ...string) *project.World {
		t.Helper()
		loader.Forget(func(string) bool { return true })
		world, err := loader.Load(t.Context(), project.Hooks{})
		s.must(err)
		var got []string
		for _, o := range world.Objects() {
			got = append(got, fmt.Sprintf("%s %.0f %.0f", o.ID, o.Bounds.Center().Add(mgl64.Vec3{0.01, 0.01, 0.01}), o.Bounds.Size()[0]))
		}
		slices.Sort(got)
		if runs, _ := os.ReadFile(s.path(".runs")); len(runs) != wantRuns || !slices.Equal(got, want) {
			t.Fatalf("after %d runs of Blender the world has %q, want %d and %q", len(runs), got, wantRuns, want)
		}
		return world
	}
	all := []string{"Dock.FBX#Crate [20 1 0] 2", "level.blend#Barrel [4 1 0] 2", "level.blend#Crate [0 1 -3] 2"}
	world := load(3, all...)
	s.wantText(fmt.Sprint(world.Warnings), "props.blend is baked only where level.blend links to it")
	if len(world.Lights) != 1 || world.Lights[0].Intensity != 3 || mgl64.Abs(float64(world.Stage.Sky.G)-2) > 0.02 {
		t.Errorf("the sky is %v and the lights are %+v", world.Stage.Sky, world.Lights)
	}
	if _, err := os.Stat(s.path("script-ran")); err == nil {
		t.Error("the file's script was run")
	}
	if !slices.Contains(world.Inputs, s.path("sky.hdr")) || !project.MayHoldScenes("new.blend") {
		t.Errorf("a watch would follow only %q", world.Inputs)
	}
	load(3, all...)
	s.write("sky.hdr", evenSky(2))
	if sky := load(4, all...).Stage.Sky; mgl64.Abs(float64(sky.G)-4) > 0.04 {
		t.Errorf("the repainted sky is %v", sky)
	}

	exported := crate("Crate", 19, -1, 2, 2)
	s.save("harbour.glb", exported)
	world = load(4, "harbour.glb#Crate [20 1 0] 2", all[1], all[2])
	s.wantText(fmt.Sprint(world.Warnings), "Dock.FBX is not baked, since most of its objects are in harbour.glb")

	s.write("broken.blend", []byte("BLENDER-v3"))
	for range 2 {
		_, err := loader.Load(t.Context(), project.Hooks{})
		if runs, _ := os.ReadFile(s.path(".runs")); len(runs) != 5 || !strings.Contains(fmt.Sprint(err), "broken.blend: it cannot be read") {
			t.Errorf("after %d runs the error is %v", len(runs), err)
		}
	}
}

func TestSourcesThatAreNotBakedAreNoticed(t *testing.T) {
	t.Setenv("KILN_BLENDER", "no-such-program")
	for name, words := range map[string]string{
		"Yard.blend":     "",
		"art/yard.blend": "art/yard.blend is not baked, since yard.glb seems to be the same scene",
		"Harbour.FBX":    "Harbour.FBX is not baked, since reading it needs Blender",
		"ship.usdc":      "ship.usdc is not baked, since reading it needs Blender",
		"ship.max":       "ship.max is not baked, since Kiln does not read that format",
	} {
		s := newYard(t)
		s.write(name, nil)
		s.wantWarning(words)
	}
}
