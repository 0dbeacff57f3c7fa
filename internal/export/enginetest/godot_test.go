package enginetest

import (
	"bufio"
	"flag"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kiln/internal/base/testtool"
	"kiln/internal/export/encode"
	"kiln/scene"
)

var vulkan = flag.Bool("vulkan", false, "also draw in Mobile and Forward+, whose shaders take minutes to compile")

// The test project makes errors of the analyser's warnings, so this is the scripts' lint too.
var godotComplaint = regexp.MustCompile(`(?m)^(SCRIPT |SHADER |USER )?(ERROR|WARNING):.*\n.*`)

// ofTheMachine matches what Godot says of a screen and a GPU that are only simulated.
var ofTheMachine = regexp.MustCompile(`V-Sync`)

func godot(t *testing.T, project string, args ...string) string {
	t.Helper()
	return godotAnswering(t, project, func(string) {}, args...)
}

// godotAnswering runs Godot on a project, with a display unless it is --headless, and returns what it printed. A script
// that fails would wait for ever, so that ends it.
func godotAnswering(t *testing.T, project string, answer func(line string), args ...string) (said string) {
	t.Helper()
	command := []string{testtool.Program(t, "godot")}
	if args[0] != "--headless" {
		command = []string{testtool.Program(t, "xvfb-run"), "-a", command[0], "--quit-after", "2000"}
	}
	command = slices.Concat(command, []string{"--path", project, "--audio-driver", "Dummy"}, args)
	cmd := exec.Command(command[0], command[1:]...)
	home := filepath.Join(project, ".home") // for the editor's settings
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home)
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	cmd.Stderr = cmd.Stdout
	check(cmd.Start())
	for lines.Scan() {
		if args[0] == "--headless" && strings.Contains(said, "SCRIPT ERROR") {
			_ = cmd.Process.Kill()
		}
		said += lines.Text() + "\n"
		answer(lines.Text())
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("godot %s: %v\n%s", args, err, said)
	}
	for _, complaint := range godotComplaint.FindAllString(said, 20) {
		if !ofTheMachine.MatchString(complaint) {
			t.Errorf("godot %s:\n%s", args, complaint)
		}
	}
	return said
}

func newGodotProject(t *testing.T, files ...string) string {
	testtool.Program(t, "godot")
	project := t.TempDir()
	for _, name := range append(files, "project.godot") {
		check(os.WriteFile(filepath.Join(project, name), must(os.ReadFile("testdata/"+name)), 0o666))
	}
	return project
}

func crop(picture image.Image, to image.Rectangle) image.Image {
	return picture.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(to)
}

// addedAsLight undoes a trait of the Compatibility renderer, which adds each light that has shadows in sRGB.
func addedAsLight(with, without image.Image) image.Image {
	sum := image.NewNRGBA(with.Bounds())
	for i := range len(sum.Pix) / 4 {
		x, y := i%sum.Rect.Dx(), i/sum.Rect.Dx()
		a, b := color.NRGBAModel.Convert(with.At(x, y)).(color.NRGBA), color.NRGBAModel.Convert(without.At(x, y)).(color.NRGBA)
		add := func(both, baked uint8) uint8 {
			return encode.ToSRGB(scene.FromSRGBByte[baked] + scene.FromSRGBByte[max(both, baked)-baked])
		}
		sum.SetNRGBA(x, y, color.NRGBA{add(a.R, b.R), add(a.G, b.G), add(a.B, b.B), 255})
	}
	return sum
}

func TestGodotDrawsAnExport(t *testing.T) {
	project := newGodotProject(t, "shots.gd")
	baked, mixed := bakeCourt(t, "[maps]\nsh = true\n"), bakeCourt(t, "mode = \"mixed\"\n")
	testtool.Run(t, testtool.Kiln(t), "export", "godot", baked, "--to", project+"/baked")
	testtool.Run(t, testtool.Kiln(t), "export", "godot", mixed, "--to", project+"/mixed")
	godot(t, project, "--headless", "--import")
	// What Godot adds must not make the export stale, or look like a user's edit.
	if said := testtool.Run(t, testtool.Kiln(t), "export", "godot", baked, "--to", project+"/baked"); !strings.Contains(string(said), ": 0 of") {
		t.Errorf("after Godot's import: %s", said)
	}

	lit := rendered(t, baked, "Above")
	wanted := map[string]image.Image{
		"lit": lit, "streamed": lit, "wall": rendered(t, baked, "Bumps"), "shadowmask": rendered(t, mixed, "Above"),
		"ball": crop(rendered(t, baked, "Ball", "--object", "7.3,0.9,2.6"), image.Rect(122, 52, 198, 128)), // within its outline
	}
	renderers := map[string]string{"gl_compatibility": "Compatibility"}
	if *vulkan {
		renderers["mobile"], renderers["forward_plus"] = "Forward Mobile", "Forward+"
	}
	for method, title := range renderers {
		t.Run(method, func(t *testing.T) {
			out := t.TempDir()
			said := godot(t, project, "--rendering-method", method, "-s", "shots.gd", "--", out)
			if !strings.Contains(said, title) {
				t.Errorf("Godot fell back to another renderer:\n%s", said)
			}
			if !regexp.MustCompile(`parts at 14: [2-6]\nparts at 40: 0\nparts at 2: [2-6]\n`).MatchString(said) {
				t.Errorf("a walk with a radius of 3 m loads:\n%s", said)
			}
			shot := func(name string) image.Image { return decoded(must(os.ReadFile(filepath.Join(out, name+".png")))) }
			if off := testtool.MeanError(shot("flat"), wanted["wall"]); off < 0.04 {
				t.Errorf("the wall's normal map changes it by only %.3f, which proves nothing", off)
			}
			hedge := image.Rect(200, 16, 240, 44) // lit at its vertices
			testtool.Matches(t, "hedge", crop(shot("lit"), hedge), crop(lit, hedge))
			for name, want := range wanted {
				got := shot(name)
				if name == "shadowmask" && method == "gl_compatibility" {
					got = addedAsLight(got, shot("sunless"))
				}
				testtool.Matches(t, name, got, want)
			}
		})
	}
}
