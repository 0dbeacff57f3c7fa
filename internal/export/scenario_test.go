package export_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/formats/gltf"
	"kiln/internal/base/testtool"
	"kiln/internal/export"
	"kiln/scene"
)

const dayAndNight = `
chunks = {size = 8}
lightmap = {texels_per_meter = 1}
trace = {samples = 4, bounces = 0}
probes = {spacing = 4, volume_spacing = 4}
reflections = {size = 8}
reflection = [{name = "probes.json", position = [2, 1, 6]}]
object = [{name = "Fern", receive = "vertices"}]
[[scenario]]
name = "day"
sky = {color = [30, 40, 50]}
object = [{name = "Ember", emission_scale = 0.25}]
[[scenario]]
name = "Night 2"
sky = {color = [0.001, 0.002, 0.004]}
light = [{type = "point", position = [1, 2, 1], intensity = 0.1}]
`

// newGarden bakes two floors, an ember, and two copies of a fern that has vertex colours of its own.
func newGarden(t *testing.T) *project {
	p := &project{t, t.TempDir()}
	fern := box("Fern", mgl64.Vec3{2, 0.2, 2}, scene.Vec3{X: 1, Y: 1, Z: 1})
	fern.Mesh.Colors = slices.Repeat([]scene.RGBA{{RGB: scene.RGB{R: 0.25, G: 1, B: 0.5}, A: 1}}, len(fern.Mesh.Positions))
	twin, floor := fern, scene.Vec3{X: 8, Z: 8}
	twin.Transform = mgl64.Translate3D(5, 0.2, 5)
	ember := box("Ember", mgl64.Vec3{1, 0.2, 6}, scene.Vec3{X: 1, Y: 1, Z: 1})
	ember.Materials = []*scene.Material{{BaseColor: scene.RGBA{A: 1}, Emission: scene.Grey(0.02)}}
	p.write("kiln.toml", []byte(dayAndNight))
	p.save("garden.glb", box("West", mgl64.Vec3{}, floor), box("East", mgl64.Vec3{8, 0, 0}, floor), fern, twin, ember)
	_, err := p.bake()
	p.must(err)
	return p
}

func (p *project) shipped(folder, scenario string) *scene.Chunk {
	p.Helper()
	f, err := baked.OpenScenario(p.path(folder), scenario)
	p.must(err)
	chunk, _, err := f.Shipped("0_0")
	p.must(err)
	return chunk
}

func glowOf(chunk *scene.Chunk) (glow float32) {
	for _, r := range chunk.Renderers {
		glow += r.Materials[0].Emission.R * (1 - r.Dimmed)
	}
	return glow
}

func TestScenariosAndVertexLight(t *testing.T) {
	p := newGarden(t)
	const night = "Night 2"
	holds := func(scenario string) {
		t.Helper()
		got, want := p.shipped("out", scenario), p.shipped("baked", scenario)
		for i, light := range want.Pages[0].Pix {
			if off := got.Pages[0].Pix[i].B/light.B - 1; want.Pages[0].Coverage[i] == scene.Mapped && math.Abs(float64(off)) > 0.03 {
				t.Fatalf("%s: texel %d is off by %v", scenario, i, off)
			}
		}
		if is, was := glowOf(got), glowOf(want); is != was || was != map[string]float32{"day": 0.005, night: 0.02}[scenario] {
			t.Errorf("%s: the ember glows with %v, and in the bake with %v", scenario, is, was)
		}
		sameLight := func(a, b scene.Renderer) bool { return slices.Equal(a.VertexLight, b.VertexLight) }
		if got.Probes.Probes[0].Light != want.Probes.Probes[0].Light || got.Volume.Probes[0].Light != want.Volume.Probes[0].Light ||
			!slices.EqualFunc(got.Renderers, want.Renderers, sameLight) {
			t.Errorf("%s: the probes or the vertex light are not the bake's", scenario)
		}
	}

	report := p.export("gltf", "encoding=rgbm")
	holds("day")
	holds(night)
	all := p.files("out")
	for name, data := range all {
		want := map[bool]string{true: `"range": 64,`, false: `"range": 0.015625,`}[name == baked.ManifestName]
		if strings.HasSuffix(name, baked.ManifestName) && !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %s: %s", name, want, data)
		}
	}
	names := strings.Join(slices.Collect(maps.Keys(all)), " ")
	if report.Summary().Chunks != 2 || report.Chunks[1].Scenario != night || strings.Count(names, "mesh.glb") != 2 {
		t.Errorf("it reports %+v, and holds %s", report.Summary(), names)
	}
	for name, data := range all {
		if strings.HasSuffix(name, "chunk.json") && strings.Contains(string(data), `"name": "scenario-`) {
			t.Errorf("%s has renamed a reflection probe", name)
		}
	}
	if again := p.export("gltf", "encoding=rgbm"); again.Written != 0 || len(reviewOf(p.request("gltf", "encoding=rgbm"))) > len(report.Failures) {
		t.Errorf("a second export writes %d chunks, or is stale", again.Written)
	}

	only := func(scenario, target string, keys ...string) error {
		r := p.request(target, keys...)
		r.Profile.Scenario = scenario
		_, err := export.Run(t.Context(), r)
		return err
	}
	p.must(only(night, "gltf", "encoding=rgbm"))
	holds(night)
	for name := range p.files("out") {
		if strings.Contains(name, "scenario-") {
			t.Errorf("an export of one scenario keeps %s", name)
		}
	}
	p.must(only("day", "gltf", "encoding=rgbm"))
	holds("day")
	if err := only("dusk", "glb"); err == nil || !strings.Contains(err.Error(), `"day" "Night 2"`) {
		t.Errorf("an unknown scenario gives %v", err)
	}

	for target, scenario := range map[string]string{"unreal": "", "glb": night} {
		p.must(only(scenario, target, "to="+target))
		p.wantFolded(target, p.shipped("baked", scenario))
	}
	testtool.ValidateGLTF(t, p.path("glb/world.glb"), p.path("unreal/chunks/0_0/mesh.glb"))
}

// wantFolded expects each fern's colours to be its own times its light, over its brightest light.
func (p *project) wantFolded(folder string, want *scene.Chunk) {
	p.Helper()
	got, err := gltf.Load(p.path(folder+"/chunks/0_0/mesh.glb"), scene.Unlimited)
	p.must(err)
	ferns := 0
	for i, r := range want.Renderers {
		var peak float32
		for _, light := range r.VertexLight {
			peak = max(peak, light.R)
		}
		for v, light := range r.VertexLight {
			if shown := got.Objects[i].Mesh.Colors[v].R * peak; math.Abs(float64(shown-0.25*light.R)) > 1e-5*float64(peak) {
				p.Fatalf("%s: vertex %d shows %v, and its light is %v", folder, v, shown, light.R)
			}
		}
		if peak > 0 {
			ferns++
		}
	}
	if ferns != 2 {
		p.Errorf("%d ferns have light", ferns)
	}
}
