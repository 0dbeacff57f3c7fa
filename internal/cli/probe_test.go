package cli

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/probe"
	"kiln/scene"
)

// bakedProbes writes a chunk without probes, and two with a tetrahedron each, in which red is 100 + x.
// The bounds mislead: each chunk's probes lie within the other's.
func bakedProbes(t *testing.T, ids ...string) string {
	t.Helper()
	dir := t.TempDir()
	w := baked.NewWriter(dir)
	w.SetWorld(baked.World{ChunkSize: 32, Groups: []string{"lamps"}})
	for _, id := range ids {
		chunk, x := &scene.Chunk{ID: id}, map[string]float64{"-1_0": -20, "0_0": 20}[id]
		if x != 0 {
			chunk.Probes = &probe.Set{Tetrahedra: [][4]int32{{0, 1, 2, 3}}}
			for _, p := range []mgl64.Vec3{{x, -4, -4}, {x + 16, -4, -4}, {x, 12, -4}, {x, -4, 12}} {
				light := probe.SH{{float32(100 + p[0])}}
				chunk.Probes.Probes = append(chunk.Probes.Probes, probe.Probe{Position: p, Light: light, Groups: []probe.SH{light}})
			}
		}
		encoded, err := baked.Encode(nil, chunk, nil, nil)
		must(t, err)
		must(t, w.Publish(encoded, scene.EmptyBox().With(mgl64.Vec3{-x}), &baked.Stamp{}))
	}
	return dir
}

func runProbe(dir, line string) (string, error) {
	var out strings.Builder
	a := &app{console: &console{out: &out, errs: &out}}
	root := a.root()
	root.SetOut(&out)
	root.SetArgs(append([]string{"probe", "--baked", dir}, strings.Fields(line)...))
	err := root.Execute()
	return out.String(), err
}

func TestProbeInterpolatesAndAddsLights(t *testing.T) {
	dir := bakedProbes(t, "-1_0", "0_0", "1_0")
	const pi = "3.14159265"
	for line, want := range map[string]struct {
		chunk              string
		outside, red, blue float64 // the colours are those on a surface that faces up
	}{
		"-18 -1 -.5": {"-1_0", 0, 82, 0},
		"22 0 0 .":   {"0_0", 0, 122, 0},
		"-- 17 0 -0": {"0_0", 3, 120, 0},
		"--ambient 1,0,2 22 0 -1e0 --ambient=0,0,1":            {"0_0", 0, 123, 3},
		"22 0 0 --directional -0,-2,0:0,0," + pi:               {"0_0", 0, 122, 17.0 / 16},
		"--point -18,2,0:0,0," + pi + ":10 -18 0 0":            {"-1_0", 0, 82, 17.0 / 32},
		"22 0 0 --ambient 0,0,1 --directional 0,1,0:0,0," + pi: {"0_0", 0, 122, 17.0 / 16},
	} {
		out, err := runProbe(dir, "--json "+line)
		var got probeAnswer
		must(t, errors.Join(err, json.Unmarshal([]byte(out), &got)))
		facingUp := func(channel int) float64 {
			a := got.Unity["unity_SHA"+"rgb"[channel:channel+1]]
			return float64(a[1] + a[3] - got.Unity["unity_SHC"][channel])
		}
		own := float64(got.SH[18] + got.SH[19] - got.SH[24] - got.SH[26])
		miss := mgl64.Vec4{got.Outside - want.outside, facingUp(0) - want.red, facingUp(2) - want.blue, own - want.blue}
		if got.Chunk != want.chunk || !(miss.Len() < 1e-3) || math.Abs(float64(got.Groups["lamps"][0])-want.red) > 1.001 {
			t.Errorf("%s: want %v, got %s", line, want, out)
		}
	}
}

func TestProbeExplainsItself(t *testing.T) {
	dir := bakedProbes(t, "0_0")
	for _, c := range []struct{ dir, line, want string }{
		{dir, "22 0 0", "unity_SHAr 0.00000 0.00000 0.00000 122.00000"},
		{dir, "17 0 0", "3.00 m outside the probes of chunk 0_0"},
		{dir, "-1 --help", "kiln probe X Y Z [DIR]"},
		{dir, "1 -2", "three numbers"},
		{dir, "1 NaN 3", `Y must be a number of metres within ±10⁹, not "NaN"`},
		{dir, "1 2 -1e300", "Z must be"},
		{dir, "1 2 3 a b", `"b" is a second`},
		{dir, "1 2 3 --colour", "unknown flag"},
		{dir, "1 2 3 --ambient -1,0,0", "give a colour"},
		{dir, "1 2 3 --directional 0,0,0:1,1,1", "not zero"},
		{dir, "1 2 3 --point 0,0,0:1,1,1", "a range above 0"},
		{"", "1 2 3 nowhere", `there is no folder "nowhere"`},
		{t.TempDir(), "1 2 3", "holds no bake"},
		{bakedProbes(t, "1_0"), "1 2 3", "holds no probes"},
	} {
		out, err := runProbe(c.dir, c.line)
		if err != nil {
			out = err.Error()
		}
		if !strings.Contains(strings.Join(strings.Fields(out), " "), c.want) {
			t.Errorf("%s: want %q in %s", c.line, c.want, out)
		}
	}
}
