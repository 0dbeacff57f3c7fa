package enginetest

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kiln/internal/base/atomicfile"
	"kiln/internal/base/testtool"
)

func TestTheGodotAddonMakesTheRoundTrip(t *testing.T) {
	project, kiln := newGodotProject(t, "level.tscn", "play.gd"), testtool.Kiln(t)
	testtool.Run(t, kiln, "export", "godot-addon", "--out", project+"/addons/kiln")
	settings := must(os.ReadFile(project + "/project.godot"))
	for name, text := range map[string]string{
		"project.godot": string(settings) + "[editor_plugins]\n" +
			`enabled=PackedStringArray("res://addons/kiln/plugin.cfg", "res://addons/driver/plugin.cfg")`,
		"addons/driver/plugin.cfg": "[plugin]\nname=\"Driver\"\ndescription=\"\"\nauthor=\"\"\nversion=\"\"\nscript=\"driver.gd\"",
		"addons/driver/driver.gd":  string(must(os.ReadFile("testdata/driver.gd"))),
	} {
		check(atomicfile.Write(filepath.Join(project, name), []byte(text)))
	}

	dir := project + "/level_kiln"
	quality := []string{dir, "--set", "trace.samples=16", "--set", "trace.bounces=1"}
	watch := exec.Command(kiln, append([]string{"watch"}, quality...)...)
	stop := func() {
		if watch.Process != nil {
			_, _ = watch.Process.Signal(os.Interrupt), watch.Wait()
		}
	}
	defer stop()
	said := godotAnswering(t, project, func(line string) {
		if line == "exported" {
			check(watch.Start())
		}
	}, "--headless", "--editor", "--quit-after", "30000")
	stop()
	if t.Failed() || !strings.Contains(said, "finished") {
		t.Fatal(said)
	}
	// By Godot's own formula, 2 m under a lamp of energy 2 and range 6. The rest is the sky and one bounce.
	under, ambient := 2*math.Pow(1-math.Pow(2.0/6, 4), 2)/4, 0.033
	for when, want := range map[string][2]float64{"before": {under + ambient, ambient}, "after": {ambient, under + ambient}} {
		var west, east float64
		must(fmt.Sscanf(said[strings.Index(said, when+": "):], when+": %g %g", &west, &east))
		if math.Abs(west-want[0]) > 0.02 || math.Abs(east-want[1]) > 0.02 {
			t.Errorf("%s the lamp moves, the floor has %.3f and %.3f, want %.3f", when, west, east, want)
		}
	}
	testtool.ValidateGLTF(t, dir+"/level.glb")

	const rule = "\n[[object]]\nname = \"Blocks*\"\nreceive = \"vertices\"\n"
	check(os.WriteFile(dir+"/kiln.toml", append(must(os.ReadFile(dir+"/kiln.toml")), rule...), 0o666))
	testtool.Run(t, kiln, append([]string{"bake"}, quality...)...)
	check(os.WriteFile(project+"/project.godot", settings, 0o666))
	godot(t, project, "--headless", "--import")
	picture := filepath.Join(t.TempDir(), "game.png")
	godot(t, project, "--rendering-method", "gl_compatibility", "-s", "play.gd", "--", picture)
	testtool.Matches(t, "game", decoded(must(os.ReadFile(picture))), rendered(t, dir, "Eye"))
}
