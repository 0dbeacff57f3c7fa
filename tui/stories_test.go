package tui_test

import (
	"bytes"
	"image/color"
	"regexp"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/internal/build"
	"kiln/scene"
	"kiln/tui"
)

// levelOf returns the mean level of the picture in the right half of a screen.
func levelOf(s Screen) float64 {
	var sum, count float64
	for y := 3; y < s.Height()-5; y++ {
		for x := s.Width() / 2; x < s.Width()-2; x++ {
			if bg := s.CellAt(x, y).Style.Bg; bg != nil {
				sum += float64(color.GrayModel.Convert(bg).(color.Gray).Y)
			}
			count++
		}
	}
	return sum / count
}

// brightness waits for a finished picture whose level is within some bounds.
func (u user) brightness(above, below float64, patterns ...string) (level float64) {
	u.Helper()
	u.until("a picture of another brightness", func(s Screen) bool {
		level = levelOf(s)
		return level > above && level < below && matches(s, append(patterns, "-drawing")...)
	})
	return level
}

func TestAnArtistTunesTheLight(t *testing.T) {
	p := openYard(t)
	first := p.press("9", "j").brightness(1, 255, `point 1 +point +20 cd`, `Sky +sky +off`, `at \(3, 2, 2\)`, "☼")

	// With the watch paused, only the view's own estimate can follow the key.
	p.press("p").sees("Paused").press("H").brightness(0, 0.85*first, "10 cd")
	p.press("l", "l", "l", "p").brightness(0.98*first, 1.02*first, "20 cd", "Up to date")
	if got := p.read("kiln.toml"); got != yardSettings {
		t.Errorf("a stop down and three thirds up left:\n%s", got)
	}

	p.press("C", "2700k", "enter").sees("2700 K").press("t").sees(`25[05]0 K`).press("K").sees(`at \(3, 2.25, 2\)`)
	p.press("C", "pink", "enter").sees(`"pink" is not a colour`)
	p.press("S").sees(`Sun +sun +4 lx`, "from 225°, 30° up").press("d", "w").sees("from 230°, 35° up")
	p.press("o").sees("SOLO", `point 1 +point +off`).press("V").sees("A light is soloed").press("9", "o").sees("-SOLO", "20 cd")
	p.press("m").sees(`Sun +sun +off`).press("u").sees("Undid the switch of Sun", "4 lx").press("U").sees(`Sun +sun +off`)
	p.press("m").sees("4 lx", "Up to date")
	if got := p.read("kiln.toml"); !strings.HasPrefix(got, yardSettings[:strings.Index(yardSettings, "position")]) {
		t.Errorf("kiln.toml lost its comments or its order:\n%s", got)
	}

	p.press("y").sees(`Why is it this bright\? (West|East)`, `Sun +\d+% +\d+%`, `point 1 +\d+% +\d+%`)
	p.press("esc").sees("-Why is").press("tab", "tab", "l").sees(`Samples +4 → 8`, `(about|under) [\d.]+ s, [\d.]+ MiB a chunk`)
	p.press("enter").sees(`Samples +8`).press("7").sees(`trace.samples 4 → 8 .* done`)
}

func TestAnArtistLightsTheNight(t *testing.T) {
	const night = `
[[scenario]]
name = "day"
[[scenario]]
name = "night"
[scenario.sky]
color = [0, 0, 0]
[[scenario.object]]
name = "point 1"
emit = false
`
	p := openYard(t)
	p.press("E").sees("There is no other scenario")
	p.save("kiln.toml", []byte(yardSettings+night))
	p.press("9", "j").sees("E day", "Up to date")
	day := p.brightness(1, 255, "20 cd")
	p.press("4").sees(`0_0 .* \d fail`, `V Fails: \d`).press("V").sees("Scenario day: Border", "Scenario night: ")
	p.press("9", "E").brightness(-1, 0.2*day, "E night", `point 1 +point +off`)
	p.press("m").brightness(0.5*day, 256, "20 cd", "Up to date")
	if got := p.read("kiln.toml"); !strings.HasPrefix(got, yardSettings+night) || !strings.Contains(got, "[[scenario.object]]\nid") {
		t.Errorf("turning the lamp on at night left:\n%s", got)
	}
	p.press("(").sees("E day → night 90%").press(")", ")").sees("E night → day 10%")
	p.save("kiln.toml", []byte(yardSettings))
	p.brightness(0.9*day, 1.1*day, "-night", "Up to date")
}

func TestALeadGetsAVerdictAndAComparison(t *testing.T) {
	p := openYard(t)
	// A pin is refused if a round begins, as one may at any time after a save. So it comes before the first.
	p.sees(`V Fails: \d`).press("D").sees("There is no baseline").press("B").sees("The light is the same", "Baseline of")
	p.press("V").picture(`1_0 +Problem: inside-out.*\n.*Border seams`, "Where +Flipped", "Try")
	p.press("j").picture("Cause +Neither side was stitched", "Try +Set lightmap.stitch")
	p.press("w", "Under a kerb", "enter").sees("V Fails: 1", "-Border seams", "Up to date")

	p.press("9", "j", "H", "H").sees("5 cd").press("7").sees(`20 → 5 .* done`)
	changed := []string{`went darker, by[\s\S]*2\.0 stops`, "intensity 20 → 5", `0_0 +7\d\.\d% +-2.0 stops`}
	half := p.press("D").brightness(1, 255, changed...)
	p.press("l", "l", "l", "l", "l").brightness(1.2*half, 255)
	p.press("m").sees("Compare difference", "2 stops apart").press("W").sees("Wrote kiln-report")
	html := p.read("kiln-report/report.html")
	top, _, _ := strings.Cut(html[strings.Index(html, "<main>"):], "<h3>")
	for _, want := range []string{">1_0<", "inside-out", "went darker, by 2.0 stops", "point 1 intensity 20 → 5"} {
		if !strings.Contains(top, want) {
			t.Errorf("the top of the report lacks %q:\n%s", want, top)
		}
	}
	for _, want := range []string{`alt="The older bake"`, `alt="This bake"`, "-2.0 stops"} {
		if !strings.Contains(html, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	p.reopen().press("D").sees(changed...)
}

func TestADevelopersHistorySurvivesQuitting(t *testing.T) {
	p := openYard(t)
	figures := func(patterns ...string) (row string) {
		p.until("the chunk's figures", func(s Screen) bool {
			row = regexp.MustCompile(`0_0 +● current.*iB`).FindString(s.String())
			return row != "" && matches(s, patterns...)
		})
		return row
	}
	old := figures("Up to date")
	p.save("kiln.toml", []byte(strings.Replace(yardSettings, "stitch = false", "stitch = true", 1)))
	p.press("7").sees(`lightmap.stitch false → true +2 .* done`).press("1")
	if now, before := figures("Map"), p.press("b").sees("BEFORE"); now == old || figures("BEFORE") != old {
		before.Errorf("the figures were %q, are %q, and BEFORE shows %q", old, now, figures("BEFORE"))
	}
	p.save("kiln.toml", []byte(strings.NewReplacer("stitch = false", "stitch = true", "= 20", "= 30").Replace(yardSettings)))
	edit := `point 1 intensity 20 → 30 +2 +\d +[\d.]+ s +[\d.]+ s +done`
	p.press("7").sees("Light +Final", edit)
	p.reopen().press("7").sees(edit, "stitch false → true")
}

func TestOnlyALongBakeRingsTheBell(t *testing.T) {
	w := newScript(t, tui.Grid(1), build.Idle{Tally: build.Tally{Seconds: 2}})
	u := start(t, w, Options{}).sees("V Passes")
	w.events <- tui.Grid(1)
	w.events <- build.Idle{Tally: build.Tally{Seconds: 300}}
	u.until("one notification", func(s Screen) bool {
		return matches(s, "Up to date", "-Baking") && bytes.Count(s.Output, []byte("]9;Kiln: the bake is done, and passes\a\a")) == 1
	})
}

func TestTheFirstScreenHasEachChunksFiguresAt80By24(t *testing.T) {
	plan := tui.Grid(2)
	plan.Chunks[0].ID, plan.Chunks[0].Prefab = "prefab.street-lamp", "street-lamp"
	start(t, newScript(t, plan, build.Idle{}), Options{}).sees("Cover +Seam +Memory", "street", "9 Lights")
}

func TestWhatChangedHasRoomAt160By48(t *testing.T) {
	plan := tui.Grid(2)
	plan.Edits = []string{"Tavern hearth position (43.6, 0.65, 27.05) → (43.6, 0.9, 27.05)"}
	start(t, newScript(t, plan, build.Idle{}), Options{Width: 160, Height: 48}).press("7").sees(regexp.QuoteMeta(plan.Edits[0]))
}

func TestASeamIsRedOnlyIfItsGateFails(t *testing.T) {
	plan := tui.Grid(1)
	plan.Chunks[0].Measures.Seams.Worst[0].Shipped = 0.03 // the 99th percentile is 0
	start(t, newScript(t, plan, build.Idle{}), Options{}).press("5").sees(" 3.00%", "-!3.00%")
}

func TestThePaletteFindsTheCommandsOfOtherScreens(t *testing.T) {
	u := start(t, newScript(t, tui.Grid(2), build.Idle{}), Options{}).sees("Map")
	u.press(":", "waive the seam", "enter").sees("Seams worst first")
	u.press("esc", ":", "next mode", "enter").sees("3D view light only")
	u.press("?", "/", "texel terms").sees("texel +One pixel of a lightmap")
}

func TestTheCameraIsTheFocus(t *testing.T) {
	w := newScript(t, tui.Grid(3), build.Idle{})
	u := start(t, w, Options{}).sees("Up to date").press("l", "v").sees("3D view")
	u.until("the focus", func(Screen) bool {
		at := w.focus.Load()
		return at != nil && at.X() == 80 && at.Z() == 48
	})
}

func TestKittyGetsItsPicturesAgainAfterAResizeClearsTheScreen(t *testing.T) {
	u := start(t, newScript(t, tui.Grid(2), build.Idle{}), Options{Width: 190, Height: 40, Env: map[string]string{"KILN_PICTURES": "kitty"}})
	mapImage, written := []byte(nil), 0
	u.until("the map", func(s Screen) bool {
		mapImage, written = regexp.MustCompile(`c=44,r=\d+`).Find(s.Output), len(s.Output)
		return mapImage != nil && matches(s, "Up to date", "-drawing")
	})
	u.press("\x1b[48;40;180;0;0t").until("the map after the clear", func(s Screen) bool {
		since := s.Output[written:]
		cleared := bytes.LastIndex(since, []byte("\x1b[2J"))
		return cleared >= 0 && bytes.LastIndex(since, mapImage) > cleared
	})
}

func TestAScenesLightsGroupsAndDefaultDaylightAreTuned(t *testing.T) {
	p := openYard(t)
	unlit := yardSettings[:strings.Index(yardSettings, "[[light]]")]
	p.save("kiln.toml", []byte(unlit))
	p.press("9").sees(`default sun +sun +4 lx`).press("j", "L").sees(`Sun +sun +8 lx`, `Sky +sky +×1`, "-default")

	glow := scene.DefaultMaterial()
	glow.Emission = scene.Grey(3)
	file, err := gltf.Encode(&scene.Scene{
		Objects: []scene.Object{{
			Name: "Sign", Mesh: quads([3]scene.Vec3{{X: 1, Y: 1, Z: 1}, {X: 1}, {Y: 1}}),
			Materials: []*scene.Material{glow}, Transform: mgl64.Ident4(),
		}},
		Lights: []scene.Light{{
			Name: "Porch", Type: scene.Point, Position: mgl64.Vec3{5, 2, 2}, Direction: scene.Vec3{Y: -1}, Color: scene.Grey(1), Intensity: 10,
		}},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	p.save("lamps.glb", file)
	p.save("kiln.toml", []byte(p.read("kiln.toml")+"\n[[object]]\nfile = 'lamps.glb'\ngroup = 'night'\n"))
	p.sees(`night +group +of 2`).press("j", "L").sees(`Porch +point +20 cd`, `Sign +glow +×2`)
	p.press("m").sees(`night +group +off`, `Porch +point +off`, `Sign +glow +off`).press("m").sees("20 cd", "×2")
	p.press("j", "o").sees(`Porch +point +20 cd`, `Sign +glow +off`, `Sun +sun +off`, `Sky +sky +off`)
	p.press("o", "X").sees("Only a ..light.. can be removed", "8 lx").press("A").sees(`Lamp +point`).press("X").sees("-Lamp +point")
	if got := p.read("kiln.toml"); !strings.HasPrefix(got, unlit) || strings.Contains(got, "emit") || strings.Contains(got, "solo") {
		t.Errorf("kiln.toml is now:\n%s", got)
	}
}
