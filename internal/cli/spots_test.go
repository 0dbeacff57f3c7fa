package cli

import (
	"encoding/json"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/formats/exr"
	"kiln/formats/gltf"
	"kiln/internal/project/demo"
	"kiln/scene"
	"kiln/scene/quality"
)

const courtSettings = "probes.spacing = 0\ntrace.bounces = 1\n"

const courtLight = `sky.color = [0.1, 0.1, 0.1]
[[light]]
type = "directional"
direction = [0, -1, 0]
intensity = 3
`

// writeCourt saves a ground with a crate on it, and a roof that shades another part.
func writeCourt(t *testing.T, settings string) {
	cube := &scene.Mesh{PartEnds: []int{12}}
	for _, normal := range []scene.Vec3{{Y: 1}, {Y: -1}, {X: 1}, {X: -1}, {Z: 1}, {Z: -1}} {
		a, first := scene.Vec3{X: normal.Y, Y: normal.Z, Z: normal.X}, uint32(len(cube.Positions))
		b := normal.Cross(a)
		for _, corner := range [][2]float32{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}} {
			cube.Positions = append(cube.Positions, normal.AddScaled(a, corner[0]).AddScaled(b, corner[1]))
			cube.Normals = append(cube.Normals, normal)
		}
		cube.Triangles = append(cube.Triangles, [3]uint32{first, first + 1, first + 2}, [3]uint32{first, first + 2, first + 3})
	}
	sheet := &scene.Mesh{Positions: cube.Positions[:4], Normals: cube.Normals[:4], Triangles: cube.Triangles[:2], PartEnds: []int{2}}
	place := func(name string, mesh *scene.Mesh, x, y, z, half float64) scene.Object {
		return scene.Object{
			Name: name, Mesh: mesh, Materials: []*scene.Material{scene.DefaultMaterial()},
			Transform: mgl64.Translate3D(x, y, z).Mul4(mgl64.Scale3D(half, 1, half)),
		}
	}
	data, err := gltf.Encode(&scene.Scene{Objects: []scene.Object{
		place("Ground", sheet, 6, -1, 6, 5), place("Crate", cube, 3.5, 1, 3.5, 1), place("Roof", sheet, 8, 0, 8, 2),
	}}, nil)
	must(t, err)
	put(t, "court.glb", string(data))
	put(t, "kiln.toml", courtSettings+settings)
}

// paint sets the texels of an object's page that lie under the places that a test picks.
func paint(t *testing.T, name string, light float32, picks func(mgl64.Vec3) bool) {
	folder, err := baked.Open("baked")
	must(t, err)
	chunk, _, err := folder.Chunk("0_0")
	must(t, err)
	r := chunk.Renderers[slices.IndexFunc(chunk.Renderers, func(r scene.Renderer) bool { return r.Name == name })]
	page := chunk.Pages[0]
	const steps = 200
	for _, corners := range r.Mesh.Triangles {
		for i := range steps * steps {
			u, v := (float32(i%steps)+0.5)/steps, (float32(i/steps)+0.5)/steps
			var at scene.Vec3
			var uv scene.Vec2
			for k, weight := range []float32{1 - u - v, u, v} {
				at, uv = at.AddScaled(r.Mesh.Positions[corners[k]], weight), uv.Add(r.Mesh.Lightmap[corners[k]].Scale(weight))
			}
			if u+v < 1 && picks(at.Transformed(&r.Transform)) {
				x := int((uv.X*r.ScaleOffset[0] + r.ScaleOffset[2]) * float32(page.Width))
				y := int((uv.Y*r.ScaleOffset[1] + r.ScaleOffset[3]) * float32(page.Height))
				page.Pix[y*page.Width+x] = scene.Grey(light)
			}
		}
	}
	put(t, folder.Path("0_0", "color-0.exr"), string(exr.Encode(&page.Picture)))
}

func failuresOfCheck(t *testing.T) (failures []quality.Failure) {
	out, err := exec.CommandContext(t.Context(), "kiln", "check", "--json").Output()
	for line := range strings.Lines(string(out)) {
		if eventOf(line) == "failure" {
			var f quality.Failure
			must(t, json.Unmarshal([]byte(line), &f))
			failures = append(failures, f)
		}
	}
	if (err != nil) != (len(failures) > 0) {
		t.Fatalf("kiln check ended with %v after\n%s", err, out)
	}
	return failures
}

func TestCheckFindsWhatIsPlantedInThePages(t *testing.T) {
	t.Chdir(t.TempDir())
	writeCourt(t, "chunks.locked = ['0_0']\n"+courtLight)
	wantStatus(t, exitDone, "bake")
	wantStatus(t, exitDone, "check")
	const page = "baked/chunks/0_0/color-0.exr"
	sound := filesBelow(t, ".")[page]
	from := func(p mgl64.Vec3, middle float64) float64 { return max(math.Abs(p.X()-middle), math.Abs(p.Z()-middle)) }
	faults := []struct {
		kind   quality.ProblemKind
		object string
		light  float32
		at     func(mgl64.Vec3) bool
	}{
		{quality.Leak, "Ground", 0.5, func(p mgl64.Vec3) bool { return from(p, 8) < 1.3 }},
		{quality.BlackFace, "Crate", 0, func(p mgl64.Vec3) bool { return p.Y() > 1.999 }},
		{quality.Halo, "Ground", 0.2, func(p mgl64.Vec3) bool { return from(p, 3.5) < 1.15 }},
	}
	for _, planted := range [][]int{{0}, {1}, {2}, {0, 1, 2}} {
		put(t, page, sound)
		for _, i := range planted {
			paint(t, faults[i].object, faults[i].light, faults[i].at)
		}
		failures := failuresOfCheck(t)
		for _, i := range planted {
			want := faults[i]
			if len(failures) != len(planted) || !slices.ContainsFunc(failures, func(f quality.Failure) bool {
				return f.Gate == "wrong_light" && f.Kind == want.kind && f.Objects[0].Name == want.object && want.at(*f.Position)
			}) {
				t.Errorf("with %v planted, want a %s on %s, got %+v", planted, want.kind, want.object, failures)
			}
		}
	}
	wantStatus(t, exitDone, "check --set gates.wrong_light=0")
	wantStatus(t, exitDone, "report")
	report := filesBelow(t, "kiln-report")
	for _, want := range []string{"Wrong light", "a leak", "a black face", "a halo"} {
		if !strings.Contains(report["report.html"], want) {
			t.Errorf("the report does not say %q", want)
		}
	}
	put(t, page, sound)
	wantStatus(t, exitDone, "check")
}

func TestDarknessIsNamed(t *testing.T) {
	const lamp = "[[light]]\ntype = 'spot'\nname = 'Torch'\nintensity = 10\n"
	const away, down = "position = [9, 3, 3]\ndirection = [0, 1, 0]", "direction = [0, -1, 0]\n"
	for name, c := range map[string]struct {
		settings string
		want     []quality.ProblemKind
		warning  string
	}{
		"a faint sky":       {"sky.color = [1e-4, 1e-4, 1e-4]", []quality.ProblemKind{quality.BlackBake}, "The bake is black"},
		"a lamp aimed away": {courtLight + lamp + away, []quality.ProblemKind{quality.UnusedLight}, "Torch"},
		"a lamp out of range": {
			courtLight + lamp + down + "position = [900, 2, 3]\nrange = 5", []quality.ProblemKind{quality.UnusedLight}, "Torch",
		},
		"that lamp alone": {
			"sky.color = [0, 0, 0]\n" + lamp + away,
			[]quality.ProblemKind{quality.BlackBake, quality.UnusedLight}, "Torch",
		},
		"a lamp that one of two chunks sees": {
			"chunks.size = 4\nsky.color = [0, 0, 0]\n" + lamp + down + "position = [8, 2, 8]\nrange = 3", nil, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeCourt(t, "trace.samples = 8\ngates.noise = 0\ngates.wrong_light = 0\n"+c.settings)
			wantStatus(t, exitDone, "bake", c.warning)
			var kinds []quality.ProblemKind
			for _, f := range failuresOfCheck(t) {
				kinds = append(kinds, f.Kind)
			}
			if !slices.Equal(kinds, c.want) {
				t.Errorf("kiln check fails for %q, want %q", kinds, c.want)
			}
		})
	}
}

func TestTheDemoPassesItsGatesAsItShips(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, demo.Write("."))
	wantStatus(t, exitDone, "bake")
	wantStatus(t, exitDone, "check")
}
