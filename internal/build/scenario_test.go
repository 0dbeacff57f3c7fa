package build

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/formats/exr"
	"kiln/scene"
	"kiln/scene/quality"
)

// newGarden returns a street with a sign that glows and a fern that is lit at its vertices.
func newGarden(t *testing.T) *fixture {
	s, street := newStreet(t, 2)
	sign, fern := crate("Sign", 6, 3.5, 0.8, 1.5), slab("Plant", 0, 0, 1, 1)
	sign.Materials[0].Emission = scene.RGB{R: 3, G: 1}
	fern.Transform = mgl64.Translate3D(1, 0.6, 3.5)
	fern.Extras = map[string]any{"kiln_receive": "vertices"}
	s.saveLit("street.glb", append(street, sign, fern), bulb("Lamp", mgl64.Vec3{9, 2.5, 2}, 8))
	glare := scene.NewPicture(16, 8)
	for i := range glare.Pix {
		glare.Pix[i] = scene.Grey(0.05)
	}
	glare.Pix[2*16+3] = scene.RGB{R: 20, G: 12, B: 4}
	s.write("glare.exr", exr.Encode(glare))
	return s
}

const gardenSettings = `
[lightmap]
texels_per_meter = 3
page_size = 128
[trace]
samples = 48
[chunks]
size = 8
[probes]
spacing = 4
[maps]
ao = true
`

// timesOfDay are written as a project of their own has them.
var timesOfDay = [][2]string{
	{"day", "[sky]\ncolor = [0.3, 0.4, 0.7]\n" + sunTowards(1) + "[[object]]\nname = '{Lamp,Sign}'\nemit = false\n"},
	{"dusk", "[sky]\nimage = 'glare.exr'\n[[object]]\nname = 'Sign'\nemission_scale = 0.25\n" +
		"[[object]]\nname = 'Lamp'\nintensity = 3\n"},
	{"night", "[sky]\nmodel = 'gradient'\nintensity = 0.05\n" + lampAt(2, "[0.2, 0.2, 1]")},
}

func asScenarios(times [][2]string) (text string) {
	nest := strings.NewReplacer("[sky]", "[scenario.sky]", "[[", "[[scenario.")
	for _, time := range times {
		text += fmt.Sprintf("[[scenario]]\nname = %q\n%s", time[0], nest.Replace(time[1]))
	}
	return text
}

// lightOf returns the light on a garden's floors, in its probes and at its fern's vertices.
func (s *fixture) lightOf(folder, scenario string) (light [3][]float64) {
	s.scenario = scenario
	defer func() { s.scenario = "" }()
	for _, r := range s.chunkIn(folder, "0_0").Renderers {
		for _, c := range r.VertexLight {
			light[2] = append(light[2], float64(c.R), float64(c.B))
		}
	}
	light[0], light[1] = append(s.floorLight(folder, 0), s.floorLight(folder, 1)...), s.probeLight(folder)
	return light
}

var kindsOfLight = [3]string{"floor", "probes", "vertices"}

func TestEachScenarioEqualsItsOwnBake(t *testing.T) {
	s := newGarden(t)
	alone := s.clone()
	s.write("kiln.toml", []byte(gardenSettings+asScenarios(timesOfDay)))
	events := s.bake()
	s.wantTraced(events, "0_0 1_0")
	if warnings := eventsOf[Warning](events); warnings != nil {
		t.Errorf("it warns: %v", warnings)
	}
	for _, time := range timesOfDay {
		alone.write("kiln.toml", []byte(gardenSettings+time[1]))
		alone.bake()
		got, want := s.lightOf("baked", time[0]), alone.lightOf("baked", "")
		for i, tolerance := range [3]float64{0.04, 0.08, 0.03} {
			all := gap(want[i], make([]float64, len(want[i])))
			s.wantNear(time[0]+": the error of the "+kindsOfLight[i], gap(got[i], want[i])/all, 0, tolerance)
		}
		sum := func(values []float64) float64 { return gap(values, make([]float64, len(values))) }
		s.wantNear(time[0]+": the floor's share of its light", sum(got[0])/sum(want[0]), 1, 0.015)
	}
	if files := s.files("baked/chunks/0_0"); files["ao-0.exr"] != files["scenario-night.ao-0.exr"] {
		t.Error("ambient occlusion differs among scenarios")
	}
}

func TestTuningAScenarioTracesNothingAndLeavesTheOthers(t *testing.T) {
	s := newGarden(t)
	settings := strings.Replace(gardenSettings, "48", "8", 1) + asScenarios(timesOfDay)
	s.write("kiln.toml", []byte(settings))
	s.bake()
	before := s.files("baked/chunks")
	tuned := strings.NewReplacer("intensity = 0.05", "intensity = 0.2", "intensity = 20", "intensity = 40").Replace(settings) +
		"[[scenario.object]]\nname = 'Lamp'\nintensity = 16\n"
	s.write("kiln.toml", []byte(tuned))
	events := s.bake()
	s.wantTraced(events, "")
	s.wantText(events.plan("0_0").Reason, "night")
	after := s.files("baked/chunks")
	for name, data := range after {
		if data != before[name] && !strings.Contains(name, "scenario-night.") && !strings.HasSuffix(name, "bake.json") {
			t.Errorf("%s has changed", name)
		}
	}
	if name := "0_0/scenario-night.color-0.exr"; after[name] == before[name] {
		t.Error("the night is as it was")
	}
	s.wantClean()
	for _, settings := range []string{strings.Replace(tuned, `"night"`, `"Nacht ☾"`, 1), quickSettings} {
		s.write("kiln.toml", []byte(settings))
		s.bake()
		s.wantClean()
	}
}

func TestAnEditToOneScenarioIsPreviewedInThatAlone(t *testing.T) {
	s := newGarden(t)
	settings := strings.Replace(gardenSettings, "48", "16", 1) + asScenarios(timesOfDay)
	s.write("kiln.toml", []byte(settings))
	v := s.watchLiveOnly()
	day, was := s.lightOf("baked", "day"), s.lightOf("baked", "night")
	s.previewOf(v, func() { s.write("kiln.toml", []byte(strings.Replace(settings, "[2, 3,", "[6.5, 3,", 1))) })
	shown := s.lightOf(liveFolder, "night")
	if now := s.lightOf(liveFolder, "day"); !slices.EqualFunc(now[0], day[0], withinAHalf) ||
		!slices.EqualFunc(now[1:], day[1:], slices.Equal) {
		t.Error("the day has changed")
	}
	v.SetLiveOnly(false)
	v.idle()
	s.wantLiveEqual()
	for i, final := range s.lightOf("baked", "night") {
		s.wantNear("the change that is missing from the "+kindsOfLight[i], gap(shown[i], final)/gap(was[i], final), 0, 0.25)
	}
}

func TestANewPlantIsPreviewedInEachScenario(t *testing.T) {
	s, street := newStreet(t, 1)
	s.settings("[[object]]\nname = 'Plant'\nreceive = 'vertices'\n[[scenario]]\nname = 'day'\n" +
		"[[scenario]]\nname = 'night'\nsky.color = [0.25, 0.25, 0.25]\n")
	v := s.watchLiveOnly()
	fern := slab("Plant", 1, 1, 1, 1)
	nudge(&fern, 0, 3, 0)
	s.previewOf(v, func() { s.save("street.glb", append(street, fern)...) })
	for name, sky := range map[string]float64{"day": 1, "night": 0.25} {
		s.scenario = name
		renderers := s.chunkIn(liveFolder, "0_0").Renderers
		s.wantNear("the plant by "+name, float64(renderers[len(renderers)-1].VertexLight[2].G), sky, 0.01)
	}
	s.previewOf(v, func() {
		s.settings("[[scenario]]\nname = 'day'\n[[scenario]]\nname = 'dusk'\n[[scenario]]\nname = 'noon'\nsky.intensity = 2\n")
	})
	for name, sky := range map[string]float64{"day": 1, "dusk": 1, "noon": 2} {
		s.scenario = name
		s.wantNear("the floor's far corner by "+name, s.floorLight(liveFolder, 0)[47], sky, 0.1*sky)
	}
	v.SetLiveOnly(false)
	v.idle()
	s.wantLiveEqual()
}

func TestDistantLampsKeepToTheirScenarios(t *testing.T) {
	s, _ := newStreet(t, 1)
	beacon := func(x float64) string {
		return fmt.Sprintf("[[light]]\ntype = 'point'\nposition = [%g, 60, 4]\nintensity = 100\n", x)
	}
	s.write("kiln.toml", []byte("chunks = {size = 8, light_cutoff = 1}\ntrace.samples = 4\n"+asScenarios([][2]string{
		{"one", beacon(64)}, {"two", beacon(64) + beacon(64.5)},
	})))
	if plan := s.bake().plan("0_0"); plan.Lights != 0 {
		t.Fatalf("%d lights take part in full", plan.Lights)
	}
	each := 100 * 60 / math.Pow(math.Hypot(56.5, 60), 3) / math.Pi
	for i, name := range []string{"one", "two"} {
		s.scenario = name
		s.wantNear("the floor in "+name, s.floorLight("baked", 0)[47]/each, float64(i+1), 0.08*float64(i+1))
	}
}

func TestTooManyLayersAreRefused(t *testing.T) {
	s, street := newStreet(t, 1)
	rules := ""
	for i := range 20 {
		street = append(street, crate(fmt.Sprint("Sign", i), 0.3*float64(i), 1, 0.2, 0.2))
		street[len(street)-1].Materials[0].Emission = scene.Grey(1)
		rules += fmt.Sprintf("[[object]]\nname = 'Sign%d'\nemission_scale = %d\n", i, i+2)
	}
	s.save("street.glb", street...)
	s.settings(asScenarios([][2]string{{"day", ""}, {"night", rules}}))
	_, err := s.bakeIn(s.open())
	s.wantText(fmt.Sprint(err), "chunk 0_0 in too many ways", "21 layers")
}

func TestEachScenarioHasItsOwnMixedLightsAndPrefabs(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.saveLit("prefabs/stall.glb", []scene.Object{slab("Counter", 0, 0, 2, 2)}, bulb("Candle", mgl64.Vec3{1, 30, 1}, 900*math.Pi))
	s.settings("[[place]]\nprefab = 'stall'\nposition = [1, 1, 5]\n" + asScenarios([][2]string{
		{"day", sunTowards(1) + "mode = 'mixed'\n[[object]]\nname = 'Candle'\nemit = false\n"},
		{"night", "[sky]\ncolor = [0.5, 0.5, 0.5]\n" + strings.Replace(sunTowards(-1), "= 3", "= 0.1", 1) + "mode = 'mixed'\n"},
	}))
	s.bake()
	channels := map[int]bool{}
	for name, want := range map[string][2]float64{"day": {3, 1}, "night": {0.1, 1.5}} {
		folder, err := baked.OpenScenario(s.path("baked"), name)
		s.must(err)
		lights := folder.World().Lights
		if len(lights) != 1 || lights[0].Intensity != float32(want[0]) {
			t.Fatalf("%s has the lights %+v", name, lights)
		}
		channels[lights[0].Channel] = true
		pages, err := folder.Pages(folder.Prefabs()[0].ID)
		s.must(err)
		s.wantNear("the stall by "+name, float64(pages[0].Pix[slices.Index(pages[0].Coverage, scene.Mapped)].G), want[1], 0.02)
	}
	if got := slices.Sorted(maps.Keys(channels)); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("the suns have the channels %v", got)
	}
}

func TestABlackScenarioIsAProblemOfItsOwn(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.settings("[[scenario]]\nname = 'day'\n[[scenario]]\nname = 'blackout'\nsky.emit = false\n")
	events := s.bake()
	s.wantText(fmt.Sprint(eventsOf[Warning](events)), "scenario blackout: The bake is black")
	chunk := eventsOf[Idle](events)[0].BakeStatus.Chunks[0]
	if dark := chunk.In("blackout").Measures.Problems; len(chunk.Measures.Problems) > 0 || dark[0].Kind != quality.BlackBake {
		t.Errorf("the day has %v, and the blackout %v", chunk.Measures.Problems, dark)
	}
}

func TestALockedChunkShowsItsFirstLightInANewScenario(t *testing.T) {
	s, _ := newStreet(t, 2)
	s.bake()
	locked := s.files("baked/chunks/0_0")["color-0.exr"]
	s.settings("locked = ['0_0']\n[[scenario]]\nname = 'day'\n[[scenario]]\nname = 'night'\nsky.intensity = 0.1\n")
	s.bake()
	day := s.floorLight("baked", 0)
	s.scenario = "night"
	if !slices.Equal(s.floorLight("baked", 0), day) || s.files("baked/chunks/0_0")["color-0.exr"] != locked {
		t.Error("the locked chunk has changed")
	}
	s.wantNear("its neighbour by night", s.floorLight("baked", 1)[7], 0.1, 0.01)
}
