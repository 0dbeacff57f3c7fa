package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/build"
	"kiln/scene/quality"
)

func object(name string) quality.Object { return quality.Object{Name: name, File: "docks.glb"} }

// sound returns figures that pass strict().
func sound() *quality.Measures {
	at := func(name string, x float64) quality.Place {
		return quality.Place{Object: object(name), Position: mgl64.Vec3{x, 0, 0}}
	}
	return &quality.Measures{
		Texels: quality.Texels{Mapped: 700, Padding: 200, Empty: 100, Buried: 7, Density: 1},
		Noise:  0.01, Noisiest: at("Grainy", 9), Memory: quality.Memory{Bake: 1 << 20, GPU: 1 << 20},
		Objects: []quality.Usage{
			{Place: at("Large", 1), Texels: 500, Mapped: 490, Density: 1},
			{Place: at("Loose", 2), Texels: 300, Mapped: 100, Density: 1},
			{Place: at("Shrunk", 3), Texels: 50, Mapped: 50, Density: 0.4},
			{Place: at("Hidden", 4), Texels: 60, Mapped: 60, Buried: 7, Density: 1},
		},
	}
}

func strict(waivers ...config.Waiver) *config.Config {
	c := config.Default()
	c.Waivers = waivers
	c.Gates = config.Gates{
		BorderSeam: 0.01, JointSeam: 0.01, ChartSeam: 0.01, WorstSeam: 0.1, DirectionSeam: 0.01, ShadowmaskSeam: 0.02,
		Noise: 0.05, MinCoverage: 0.5, MinDensity: 0.7,
		Buried: 0.05, GPUMemory: 1 << 20, BakeMemory: 1 << 20, Problems: []quality.ProblemKind{quality.InsideOut},
	}
	return c
}

func waive(a, b string) config.Waiver {
	return config.Waiver{Objects: [2]string{a, b}, Reason: "under a kerb"}
}

// addSeam lists a seam and raises the figures of its kind to match.
func addSeam(m *quality.Measures, kind quality.SeamKind, a, b string, shipped float64) {
	m.Seams.Worst = append(m.Seams.Worst, quality.Seam{
		Kind: kind, Sides: [2]quality.SeamSide{{Object: object(a), Chunk: "0_0"}, {Object: object(b), Chunk: "1_0"}},
		Position: mgl64.Vec3{32, 0, 4.5}, Raw: 2 * shipped, Shipped: shipped,
	})
	s := &map[quality.SeamKind]*quality.SeamErrors{
		quality.ChunkBorder: &m.Seams.Border, quality.ObjectJoint: &m.Seams.Joint, quality.ChartEdge: &m.Seams.Chart,
	}[kind].Shipped
	s.Worst, s.P99 = max(s.Worst, shipped), max(s.P99, shipped)
}

func TestEachGateFailsAloneAndSaysWhere(t *testing.T) {
	if failures := check(strict(), "0_0", sound()); len(failures) > 0 {
		t.Fatalf("a sound chunk fails: %+v", failures)
	}
	type measures = *quality.Measures
	for _, c := range []struct {
		gate, what, where string
		spoil             func(measures)
	}{
		{"border_seam", "3.00%, over the limit of 1.00%", "Road and Pier in docks.glb at (32, 0, 4.5)", func(m measures) { addSeam(m, quality.ChunkBorder, "Road", "Pier", 0.03) }},
		{"joint_seam", "2.00%", "Road and Kerb", func(m measures) { addSeam(m, quality.ObjectJoint, "Road", "Kerb", 0.02) }},
		{"chart_seam", "50.0%", "Road in docks.glb at", func(m measures) { addSeam(m, quality.ChartEdge, "Road", "Road", 0.5) }},
		{"worst_seam", "20.0%", "Road and Kerb", func(m measures) { addSeam(m, quality.ObjectJoint, "Road", "Kerb", 0.2); m.Seams.Joint.Shipped.P99 = 0 }},
		{"direction_seam", "1.50%, over the limit of 1.00%", "", func(m measures) { m.Seams.Direction.Border.P99, m.Seams.Shadowmask.Border.P99 = 0.015, 0.015 }},
		{"shadowmask_seam", "3.00%", "", func(m measures) { m.Seams.Shadowmask.Border.P99, m.Seams.Direction.Joint.P99 = 0.03, 0.5 }},
		{"noise", "8.00%", "Grainy", func(m measures) { m.Noise = 0.08 }},
		{"min_coverage", "35.0%, under the minimum of 50.0%", "Loose", func(m measures) { m.Texels.Empty = 1100 }},
		{"min_density", "60.0%", "Shrunk", func(m measures) { m.Texels.Density = 0.6 }},
		{"buried", "10.0%", "Hidden", func(m measures) { m.Texels.Buried = 70 }},
		{"gpu_memory", "3.0 MiB, over the limit of 1.0 MiB", "Large", func(m measures) { m.Memory.GPU *= 3 }},
		{"bake_memory", "2.0 MiB", "Large", func(m measures) { m.Memory.Bake *= 2 }},
		{"problems", "inside-out", "Shrunk", func(m measures) {
			m.Problems = []quality.Problem{{Place: m.Objects[0].Place, Kind: quality.LowDensity}, {Place: m.Objects[2].Place, Kind: quality.InsideOut, Detail: "Flip it."}}
		}},
	} {
		m := sound()
		c.spoil(m)
		got := check(strict(), "0_0", m)
		if len(got) != 1 || got[0].Gate != c.gate || !strings.Contains(got[0].What, c.what) || !strings.HasPrefix(got[0].Where(), c.where) || got[0].Remedy == "" {
			t.Errorf("%s: got %+v", c.gate, got)
		}
		if got := check(&config.Config{}, "0_0", m); len(got) > 0 {
			t.Errorf("%s fails with the gates off", c.gate)
		}
	}
}

func TestMoreSamplesAreNotAdvisedAloneUnderANoiseTarget(t *testing.T) {
	c, m := strict(), sound()
	c.Trace.Noise, m.Noise = 0.2, 0.08
	if f := check(c, "0_0", m); len(f) != 1 || !strings.Contains(f[0].Remedy, "trace.noise") {
		t.Errorf("the remedy should name the target, at which texels stop: %+v", f)
	}
}

func TestChunkWithoutLightmapsPasses(t *testing.T) {
	if got := check(strict(), "0_0", new(quality.Measures)); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestWaivers(t *testing.T) {
	m := sound()
	addSeam(m, quality.ChunkBorder, "Road", "Pier", 0.3)
	addSeam(m, quality.ChunkBorder, "Road", "Quay", 0.02)
	addSeam(m, quality.ChunkBorder, "Road", "Lawn", 0.005)

	c := strict(waive("Pier", "docks.glb:Road"))
	if got := check(c, "0_0", m); len(got) != 1 || got[0].Gate != "border_seam" || got[0].Objects[1].Name != "Quay" {
		t.Errorf("with the worst waived, the next should fail the percentile alone: %+v", got)
	}
	c = strict(waive("Pier", "Road"), waive("Road", "Quay"))
	if BorderSeam.Judge(c, m) != Waived || WorstSeam.Judge(c, m) != Waived || len(check(c, "0_0", m)) > 0 {
		t.Errorf("with both waived: %+v", check(c, "0_0", m))
	}
	m.Seams.Worst = nil
	if BorderSeam.Judge(c, m) != Fail {
		t.Error("a figure over its limit passes because no seam is listed")
	}
}

func TestFullListOfWaivedSeamsStillFails(t *testing.T) {
	m, c := sound(), strict()
	for i := range quality.MaxListed {
		if i > 0 && JointSeam.Judge(c, m) != Waived {
			t.Fatalf("%d waived seams fail", i)
		}
		addSeam(m, quality.ObjectJoint, "Road", fmt.Sprint(i), 0.05)
		c.Waivers = append(c.Waivers, waive("Road", fmt.Sprint(i)))
	}
	if got := check(c, "0_0", m); len(got) != 1 || !strings.Contains(got[0].Cause, "only 64") {
		t.Errorf("got %+v", got)
	}
}

func TestReview(t *testing.T) {
	near, far := sound(), sound()
	addSeam(near, quality.ChunkBorder, "Road", "Pier", 0.03)
	addSeam(far, quality.ChunkBorder, "Pier", "Road", 0.04)
	far.Seams.Worst[0].Sides[0].Chunk, far.Seams.Worst[0].Sides[1].Chunk = "1_0", "0_0"
	v := Review(build.BakeStatus{Config: strict(waive("Road", "Pier"), waive("Road", "Gone")), Chunks: []build.ChunkPlan{
		{ID: "0_0", State: build.Current, Measures: near},
		{ID: "1_0", State: build.Locked, Measures: far},
		{ID: "2_0", State: build.Restitch, Measures: sound()},
		{ID: "3_0", State: build.Stale},
	}})
	var gates []string
	for _, f := range v.Failures {
		gates = append(gates, f.Chunk+" "+f.Gate)
	}
	if got := strings.Join(gates, ", "); got != "1_0 locked, 2_0 stale, 3_0 missing" {
		t.Errorf("failures: %s", got)
	}
	if w := v.Waived(); len(w) != 1 || w[0].Shipped != 0.04 || w[0].Waiver != "under a kerb" {
		t.Errorf("a border should be listed once, from its worse side: %+v", w)
	}
	if len(v.Unused) != 1 || v.Unused[0].Objects[1] != "Gone" {
		t.Errorf("unused: %+v", v.Unused)
	}
}

func profile(values ...float32) (p [][3]float32) {
	for _, v := range values {
		p = append(p, [3]float32{v, v, v})
	}
	return p
}

func TestDiagnose(t *testing.T) {
	type seam = *quality.Seam
	type measures = *quality.Measures
	for want, spoil := range map[string]func(seam, measures){
		"do not line up": func(seam, measures) {},
		"Neither side was stitched": func(s seam, _ measures) {
			s.Sides[0].Shipped, s.Sides[1].Shipped = s.Sides[0].Raw, s.Sides[1].Raw
		},
		"Leave it":             func(s seam, _ measures) { s.Shipped = 0.003 },
		"Missing context":      func(_ seam, m measures) { m.Seams.Context = 0.05 },
		"on Pier by 4.0 times": func(s seam, _ measures) { s.Sides[1].TexelSize = 1 },
		"Stitching raised":     func(s seam, _ measures) { s.Raw = 0.001 },
		"cut it at different":  func(s seam, m measures) { s.Sides[1].Raw, m.Seams.Context = profile(1, 1, 0.2), 0.01 },
		"A sharp shadow":       func(s seam, _ measures) { s.Sides[1].Raw = profile(1, 1, 0.2) },
		"Noise: 4.00%":         func(_ seam, m measures) { m.Noise = 0.04 },
		"it is partly hidden":  func(s seam, _ measures) { s.Sides[1].Raw = profile(0, 0, 0.1) },
		"shadow crosses": func(s seam, _ measures) { // gentle from point to point, but all within a texel
			s.To[0], s.Sides[0].Raw, s.Sides[1].Raw = 0.26, profile(1, 0.8, 0.6), profile(1, 0.85, 0.6)
		},
		"darker along":           func(s seam, _ measures) { s.Sides[1].Raw = profile(0.7, 0.7, 0.7) },
		"texels do not line up.": func(s seam, m measures) { s.Kind, m.Seams.Context = quality.ObjectJoint, 0.05 },
	} {
		m := sound()
		addSeam(m, quality.ChunkBorder, "Road", "Pier", 0.04)
		s := &m.Seams.Worst[0]
		for i, raw := range [][][3]float32{profile(1, 0.92, 0.9), profile(1, 1, 0.9)} {
			s.Sides[i].TexelSize, s.Sides[i].Raw, s.Sides[i].Shipped = 0.25, raw, profile(1, 0.96, 0.9)
		}
		spoil(s, m)
		if d := Diagnose(s, m); !strings.Contains(d.Cause+d.Remedy, want) {
			t.Errorf("want %q, got %+v", want, d)
		}
	}
}

func TestEachScenarioIsHeldToTheGates(t *testing.T) {
	c, day, night := strict(), sound(), sound()
	c.Scenarios = []config.Scenario{{Name: "day"}, {Name: "night"}}
	day.Texels.Density, night.Texels.Density, night.Noise = 0.5, 0.5, 0.2
	chunk := build.ChunkPlan{
		ID: "0_0", State: build.Current, Measures: day, Scenarios: []baked.ScenarioMeasures{{Name: "night", Measures: *night}},
	}
	var got []string
	for _, f := range Review(build.BakeStatus{Config: c, Chunks: []build.ChunkPlan{chunk}}).Failures {
		title, _, _ := strings.Cut(f.What, ":")
		got = append(got, f.Gate+"|"+f.Scenario+"|"+title)
	}
	if want := "[min_density||Density noise|night|Scenario night]"; fmt.Sprint(got) != want {
		t.Errorf("it fails %v, want %v", got, want)
	}
}
