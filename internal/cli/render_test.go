package cli

import (
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/internal/build"
	"kiln/internal/project"
	"kiln/scene"
)

// bakedCarpet bakes a red floor of 4 m under a white sky, and deletes all but the output.
func bakedCarpet(t *testing.T) string {
	t.Helper()
	up := scene.Vec3{Y: 1}
	mesh := &scene.Mesh{
		Positions: []scene.Vec3{{}, {Z: 4}, {X: 4, Z: 4}, {X: 4}}, Normals: []scene.Vec3{up, up, up, up},
		Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2},
	}
	red := &scene.Material{BaseColor: scene.RGBA{RGB: scene.RGB{R: 0.5}, A: 1}}
	data, err := gltf.Encode(&scene.Scene{
		Objects: []scene.Object{{Name: "Carpet", Mesh: mesh, Materials: []*scene.Material{red}, Transform: mgl64.Ident4()}},
		Cameras: []scene.Camera{
			{Name: "Down", Position: mgl64.Vec3{2, 1, 2}, Forward: scene.Vec3{Y: -1}, Up: scene.Vec3{Z: -1}, FieldOfView: 1},
			{Name: "Up", Position: mgl64.Vec3{2, 1, 2}, Forward: up, Up: scene.Vec3{Z: 1}, FieldOfView: 1},
		},
	}, nil)
	dir := t.TempDir()
	file := filepath.Join(dir, "carpet.glb")
	if err := errors.Join(err, os.WriteFile(file, data, 0o666)); err != nil {
		t.Fatal(err)
	}
	w, err := build.Open(build.Options{Dir: dir, Sets: []string{"sky.color=[2,2,2]", "trace.samples=16"}})
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(w.Bake(t.Context(), func(build.Event) {}), w.Close(), os.Remove(file), os.RemoveAll(filepath.Join(dir, ".kiln")))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// rendered runs kiln render, and returns the picture if it wrote one.
func rendered(t *testing.T, dir string, flags ...string) (image.Image, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.png")
	cmd := (&app{console: &console{out: io.Discard, errs: io.Discard}}).renderCommand()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append([]string{dir, "-o", path, "--size", "30x20", "--plain"}, flags...))
	failure := cmd.ExecuteContext(t.Context())
	file, err := os.Open(path)
	if err != nil {
		return nil, failure
	}
	picture, err := png.Decode(file)
	return picture, errors.Join(failure, err, file.Close())
}

func TestRenderDrawsWhatIsAskedFor(t *testing.T) {
	dir := bakedCarpet(t)
	// The automatic exposure brings the sky, and the light on the open floor, to 0.42.
	carpet, sky := color.RGBA{126, 0, 0, 255}, color.RGBA{173, 173, 173, 255}
	for flags, want := range map[string]color.RGBA{
		"":                                carpet,
		"--exposure 1":                    {173, 0, 0, 255},
		"--mode albedo --exposure 3":      {188, 0, 0, 255},
		"--chunk 0_0":                     carpet,
		"--position 9,9,9":                carpet,
		"--position 2,-3,2":               sky, // the floor's back is not drawn
		"--camera Down --target 2,-1,2.1": carpet,
		"--chunk 0_0 --page 0":            {138, 138, 138, 255},
		"--chunk 0_0 --texel -9,0":        {},
	} {
		picture, err := rendered(t, dir, strings.Fields(flags)...)
		if err != nil || picture.Bounds() != image.Rect(0, 0, 30, 20) {
			t.Fatalf("%q: %v", flags, err)
		}
		got := color.RGBAModel.Convert(picture.At(15, 10)).(color.RGBA)
		if max(got.R, want.R)-min(got.R, want.R) > 2 || max(got.G, want.G)-min(got.G, want.G) > 2 || got.A != want.A {
			t.Errorf("%q: the middle is %v, not %v", flags, got, want)
		}
	}
	picture, err := rendered(t, t.TempDir(), "--baked", filepath.Join(dir, "baked"), "--camera", "Up")
	if err != nil {
		t.Fatal(err)
	}
	if _, green, _, _ := picture.At(15, 10).RGBA(); green == 0 {
		t.Error("the camera that looks up sees the carpet")
	}
}

func TestRenderRefusesBadInput(t *testing.T) {
	dir := bakedCarpet(t)
	refused := func(dir, flags, message string) {
		t.Helper()
		picture, err := rendered(t, dir, strings.Fields(flags)...)
		if picture != nil || !errors.As(err, new(*project.InputError)) || !strings.Contains(err.Error(), message) {
			t.Errorf("%q: got %v, and want bad input that says %s", flags, err, message)
		}
	}
	for flags, message := range map[string]string{
		"--camera Side":                   `"Down", "Up"`,
		"--scenario night":                "has no scenarios",
		"--fade 0.5":                      "needs --fade-to",
		"--fade-to= --fade 2":             "from 0 to 1",
		"--mode wire":                     "albedo",
		"--chunk 7_7":                     `no chunk "7_7"`,
		"--page 0":                        "needs --chunk",
		"--chunk 0_0 --page 4":            "no page 4",
		"--chunk 0_0 --mip 1 --mode lit":  "one or the other",
		"--chunk 0_0 --zoom 2":            "needs --texel",
		"--size 99999x99999":              "8192",
		"--exposure NaN":                  "stops",
		"--fov 180":                       "--fov",
		"--position 1,1,1 --target 1,1,1": "same point",
		"--finish glossy":                 "needs --object",
		"--object 1,1,1 --finish wet":     "matt glossy",
		"--object 1e300,0,0":              "origin",
		"--shading toon":                  "half-lambert",
		"--shadows soft":                  "baked or realtime",
		"--shadow-distance NaN":           "--shadow-distance",
		"--pixel-lights -1":               "--pixel-lights",
		"--chunk 0_0 --map ao":            "it has color",
		"--chunk 0_0 --map ao --probes":   "one or the other",
		"-o picture.jpg":                  ".png",
	} {
		refused(dir, flags, message)
	}
	refused(t.TempDir(), "", "kiln bake")
	refused(filepath.Join(dir, "missing"), "", "no folder")
	if err := os.WriteFile(filepath.Join(dir, "baked", "chunks", "0_0", "mesh.glb"), []byte("glTF"), 0o666); err != nil {
		t.Fatal(err)
	}
	refused(dir, "", "mesh.glb")
}

func TestRenderDrawsAnExportAsItDrawsTheBake(t *testing.T) {
	dir := t.TempDir()
	put(t, dir+"/floors.obj", "o A\nv 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nf 1 2 3 4\no B\nv 4 0 0\nv 4 0 2\nv 7 0 2\nv 7 0 0\nf 5 6 7 8\n")
	put(t, dir+"/kiln.toml", "trace.samples = 4\nsky.model = 'gradient'\n[[light]]\ntype = 'point'\nposition = [1, 2, 1]\nintensity = 20\n")
	kiln := func(args ...string) {
		if said, err := exec.CommandContext(t.Context(), "kiln", append(args, dir)...).CombinedOutput(); err != nil {
			t.Fatalf("kiln %s: %v\n%s", args, err, said)
		}
	}
	kiln("bake")
	want, err := rendered(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	if top, bottom := want.At(0, 0), want.At(0, 19); top == bottom {
		t.Errorf("the sky is flat: %v", top)
	}
	for _, profile := range [][2]string{{"gltf", "exr"}, {"gltf", "rgbm"}, {"unity", "dldr"}} {
		to := t.TempDir()
		kiln("export", profile[0], "--to", to, "--set", "export.encoding="+profile[1], "--set", "export.seam=0")
		got, err := rendered(t, t.TempDir(), "--baked", to)
		if err != nil {
			t.Fatal(profile, err)
		}
		for i := range 30 * 20 {
			a, b := color.GrayModel.Convert(got.At(i%30, i/30)).(color.Gray).Y, color.GrayModel.Convert(want.At(i%30, i/30)).(color.Gray).Y
			if max(a, b)-min(a, b) > 3 {
				t.Fatalf("%s: pixel %d is %d, and the bake's is %d", profile, i, a, b)
			}
		}
	}
}
