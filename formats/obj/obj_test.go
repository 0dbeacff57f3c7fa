package obj

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/readertest"
	"kiln/formats/internal/source"
	"kiln/formats/texture"
	"kiln/scene"
)

const square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

// load reads an .obj file with other files beside it, given as names and contents in turn.
func load(t *testing.T, text string, others ...string) *scene.Scene {
	t.Helper()
	files := map[string]string{"model.obj": text}
	for i := 0; i < len(others); i += 2 {
		files[others[i]] = others[i+1]
	}
	s, err := Load(filepath.Join(readertest.Folder(t, files), "model.obj"), scene.Unlimited)
	readertest.Must(t, err)
	readertest.Check(t, s)
	return s
}

func decode(data []byte, path string) (*scene.Scene, error) {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return nil, err
	}
	return Load(path, scene.Unlimited)
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestObjectsPartsAndIndices(t *testing.T) {
	s := load(t, square+"vt 0.25 0.25\nf 1 2 3\ng wall\nf -4/-1 -3/1 \\\n-2/1 -1/1 # a quad\no a door\ng ignored\n"+
		"usemtl a\nf 1 2 3\nusemtl b\nf 1 3 4\nusemtl a\nf 2 3 4\nl 1 2\n")
	equal(t, "names", []string{s.Objects[0].Name, s.Objects[1].Name, s.Objects[2].Name}, []string{"model", "wall", "a door"})
	equal(t, "quad", s.Objects[1].Mesh.Triangles, [][3]uint32{{0, 1, 2}, {0, 2, 3}})
	equal(t, "uv", s.Objects[1].Mesh.UV0[0], scene.Vec2{X: 0.25, Y: 0.75})
	equal(t, "parts", s.Objects[2].Mesh.PartEnds, []int{2, 3})
	readertest.Warned(t, s, "lines", `"a"`, `"b"`)
}

func TestSmoothingGroups(t *testing.T) {
	const roof = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\n"
	for faces, smooth := range map[string]bool{
		"s 1\nf 1 2 3\nf 2 1 4": true, "s 1\nf 1 2 3\ns 2\nf 2 1 4": false, "s off\nf 1 2 3\nf 2 1 4": false,
		"vn nan nan nan\nf 1//1 2//1 3//1\nf 2//1 1//1 4//1": false,
	} {
		m := load(t, roof+faces).Objects[0].Mesh
		equal(t, faces, []bool{m.Normals[0].Y > 0.999, len(m.Positions) == 4}, []bool{smooth, smooth})
	}
}

func TestVertexColoursAndFarPositions(t *testing.T) {
	for _, colours := range []string{"1 0.2 0", "255 51 0"} {
		o := load(t, "v 5000000.001 0 0 "+colours+"\nv 5000001 0 0\nv 5000000 1 0\nf 1 2 3").Objects[0]
		if c := o.Mesh.Colors; c[0].R != 1 || math.Abs(float64(c[0].G)-0.0331) > 1e-4 || c[0].A != 1 || c[1].RGB != scene.Grey(1) {
			t.Errorf("%s: %v", colours, c)
		}
		if x := o.Mesh.Positions[0].Transformed(&o.Transform)[0]; math.Abs(x-5000000.001) > 2e-4 {
			t.Errorf("x is %f", x)
		}
	}
}

// Triangles cover a polygon exactly if they all face its way and add up to its area.
func TestConcavePolygonsAreCovered(t *testing.T) {
	outlines := [][]mgl64.Vec2{
		{{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}}, // a window
		{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 1}},                 // corners on edges
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		star := make([]mgl64.Vec2, 4+random.IntN(30))
		for i := range star {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(star)))
			star[i] = mgl64.Vec2{cos, sin}.Mul(0.1 + random.Float64())
		}
		outlines = append(outlines, star)
	}
	for _, outline := range outlines {
		turn := mgl64.AnglesToQuat(6*random.Float64(), 6*random.Float64(), 6*random.Float64(), mgl64.XYZ)
		text, face, area := "", "f", 0.0
		for i, p := range outline {
			v, next := turn.Rotate(p.Vec3(0)), outline[(i+1)%len(outline)]
			text, face = text+fmt.Sprintln("v", v[0], v[1], v[2]), face+fmt.Sprint(" ", i+1)
			area += p[0]*next[1] - p[1]*next[0]
		}
		s, err := decode([]byte(text+face), filepath.Join(t.TempDir(), "model.obj"))
		readertest.Must(t, err)
		m := s.Objects[0].Mesh
		for i := range m.Triangles {
			a, b, c := m.Corners(i)
			share := b.Wide().Sub(a.Wide()).Cross(c.Wide().Sub(a.Wide())).Dot(turn.Rotate(mgl64.Vec3{0, 0, 1}))
			area -= share
			if share <= 0 {
				t.Fatalf("%v: triangle %d is flat or faces away", outline, i)
			}
		}
		if math.Abs(area) > 1e-4 {
			t.Fatalf("%v: the area is off by %g", outline, area)
		}
	}
}

const (
	lampOBJ = "mtllib my lamp.mtl\n" + square + "vt 0 0\nusemtl Material #1\nf 1/1 2/1 3/1\nusemtl glass\nf 1 3 4\n"
	lampMTL = "newmtl Material #1\nKd 0 0 0\nKe 17 12 4 # warm\nmap_Kd -s 2 3 -o 0.5 0.25 0 -clamp on -bm 1 maps\\red wood.png\n" +
		"map_d C:\\art\\holes.png\nmap_Ks C:\\art\\\nnewmtl glass\nKd 0.25\nTr 0.75\nmap_Ke gone.png\nnewmtl unused\nmap_Kd never.png\n"
)

func TestMaterials(t *testing.T) {
	var clean *scene.Scene
	for _, save := range []func(string) string{
		func(s string) string { return s },
		func(s string) string {
			return "\ufeff" + strings.NewReplacer("\n", " \t\r\n", "v ", "\tv\t", "Kd ", "Kd\t").Replace(s)
		},
	} {
		s := load(t, save(lampOBJ), "my lamp.mtl", save(lampMTL),
			"maps/red wood.png", readertest.PNG(t, 200, 0, 0, 255), "holes.png", readertest.PNG(t, 0, 0, 0, 255, 255, 255, 255, 255))
		readertest.Warned(t, s, `"gone.png" is missing`)
		equal(t, "files and images", []int{len(s.Files), len(s.Images)}, []int{4, 1})
		if clean != nil {
			equal(t, "objects", s.Objects, clean.Objects)
		}
		clean = s
	}
	wood, glass := clean.Objects[0].Materials[0], clean.Objects[0].Materials[1]
	equal(t, "wood", []any{wood.BaseColor.RGB, wood.Emission, wood.AlphaMode}, []any{scene.Grey(1), scene.RGB{R: 17, G: 12, B: 4}, scene.AlphaMask})
	equal(t, "glass", []any{glass.BaseColor, glass.AlphaMode}, []any{scene.RGBA{RGB: scene.Grey(0.25), A: 0.25}, scene.AlphaBlend})
	equal(t, "map", *wood.BaseTexture, scene.Texture{
		Image: wood.BaseTexture.Image, WrapU: scene.Clamp, WrapV: scene.Clamp, Scale: scene.Vec2{X: 2, Y: 3}, Offset: scene.Vec2{X: 0.5, Y: -2.25},
	})
	merged, err := texture.Decode(clean.Images[wood.BaseTexture.Image])
	readertest.Must(t, err)
	equal(t, "cutout", merged.Pix, []uint8{200, 0, 0, 0, 200, 0, 0, 255})
	readertest.Warned(t, load(t, lampOBJ), `"my lamp.mtl" is missing`)
}

func TestRefusals(t *testing.T) {
	for text, phrase := range map[string]string{
		"":                    "empty",
		"\x64\x86\x00\x00abc": "binary",
		square + "f 1 2 5":    `line 5: a face names vertex "5"`,
		square + "f 1 2 -5":   `"-5"`,
		"v 1,5 0 0":           "line 1",
		"\nv nan 0 0":         "line 2",
		"v 1 2":               "truncated",
	} {
		if s, err := decode([]byte(text), filepath.Join(t.TempDir(), "model.obj")); s == nil || err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q: got %v, want %q", text, err, phrase)
		}
	}
	flat := polygon{points: make([]mgl64.Vec3, 1000), allowance: 10000}
	if _, ok := flat.triangulate(); ok {
		t.Error("a face without ears did not use up its allowance")
	}
}

// staysInFolder keeps a fuzzer from naming files other than the test's own.
func staysInFolder(text string) bool {
	return !strings.Contains(text, "..") && !strings.ContainsAny(text, "/\\:\x00")
}

func FuzzOBJ(f *testing.F) {
	f.Add(strings.TrimPrefix(lampOBJ, "mtllib"))
	f.Add(square + "v 0.5 0.2 0 1 0 0\nvn 0 0 1\ns 1\no a\nf 1//1 2 3 5 -2\n")
	path := filepath.Join(f.TempDir(), "model.obj")
	f.Fuzz(func(t *testing.T, text string) {
		if (strings.Contains(text, "mtllib") || strings.Contains(text, "\x00")) && !staysInFolder(text) {
			return
		}
		if s, err := decode([]byte(text), path); err == nil {
			readertest.Check(t, s)
		}
	})
}

func FuzzMTL(f *testing.F) {
	f.Add("newmtl a\nKd 1 0.5 0\nd -halo 0.5\nNs 90\nKe 2\nmap_Kd -s 1 2 -clamp on a.png\nmap_d a.png\nnorm -bm 2 a.png\n")
	folder := readertest.Folder(f, map[string]string{"a.png": readertest.PNG(f, 1, 2, 3, 4)})
	f.Fuzz(func(t *testing.T, text string) {
		b := newLibrary(source.NewCollector(scene.Unlimited))
		if !staysInFolder(text) || b.parse(text, folder) != nil {
			return
		}
		for name := range b.definitions {
			m, err := b.material(name)
			if err == nil && !(m.BaseColor.Peak()+m.BaseColor.A+m.Roughness <= 3 && m.Emission.Peak() <= 1e12) {
				t.Errorf("out of range: %+v", m)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, triangles := range []int{150_000, 1_500_000} {
		var text bytes.Buffer
		for i := range triangles/2 + 1 {
			fmt.Fprintf(&text, "v %d.125 0.5 0\nv %[1]d.125 0.5 1\nvt 0.25 0.5\nvn 0 1 0\n", i)
			if i > 0 {
				text.WriteString("f -4/-2/-2 -3/-2/-2 -1/-1/-1 -2/-1/-1\n")
			}
		}
		b.Run(fmt.Sprint("triangles=", triangles), func(b *testing.B) {
			b.ReportAllocs()
			path := filepath.Join(readertest.Folder(b, map[string]string{"a.obj": text.String()}), "a.obj")
			for b.Loop() {
				_, err := Load(path, scene.Unlimited)
				readertest.Must(b, err)
			}
		})
	}
}

func TestAnyBlankPartsWords(t *testing.T) {
	const model = "mtllib_a.mtl\no_voilà\n" + "v_0_0_0\nv_1_0_0\nv_1_1_0\nvt_1_0\nvn_0_0_1\ns_1\n" +
		"_usemtl_brick\nf_1/1/1_2/1/1_3/1/1\n"
	const materials = "newmtl_brick\nKd_0.8_0.2_0.1\nd_0.5\nmap=Kd_-s_2_2_a.png\n"
	with := func(blank string) *scene.Scene {
		spell := strings.NewReplacer("_", blank, "=", "_").Replace
		s := load(t, spell(model), "a.mtl", spell(materials), "a.png", readertest.PNG(t, 1, 2, 3, 255))
		readertest.Warned(t, s)
		return s
	}
	want := with(" ").Objects
	equal(t, "name", want[0].Name, "voilà")
	equal(t, "colour", want[0].Materials[0].BaseColor, scene.RGBA{RGB: scene.RGB{R: 0.8, G: 0.2, B: 0.1}, A: 0.5})
	for _, blank := range []string{"\u00a0", "\xa0", "\u202f", "\u2009", "\u3000", " \u200b", "\ufeff "} {
		equal(t, fmt.Sprintf("%+q", blank), with(blank).Objects, want)
	}
}

func TestMaterialNamesThatLookAlikeMatch(t *testing.T) {
	s := load(t, "mtllib a.mtl\u00a0b.mtl\n"+square+"usemtl rouge\u00a0fonce\u0301\u00a0\nf 1 2 3\nusemtl a  b\nf 1 3 4\n",
		"a.mtl", "newmtl rouge foncé\nKd 0.25\n", "b.mtl", "newmtl a  b\nKd 1\nnewmtl a b\nKd 0\n")
	readertest.Warned(t, s)
	equal(t, "a lookalike", s.Objects[0].Materials[0].BaseColor.R, float32(0.25))
	equal(t, "an exact name", s.Objects[0].Materials[1].BaseColor.R, float32(1))
}

func TestAMetalHasTheColourOfItsHighlight(t *testing.T) {
	for ks, want := range map[string]scene.RGB{"1 0.75 0.25": {R: 1, G: 0.75, B: 0.25}, "1 1 1": {}, "0.3 0.2 0.2": {}, "x": {}} {
		s := load(t, "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "a.mtl", "newmtl a\nKd 0 0 0\nKs "+ks+"\n")
		equal(t, ks, s.Objects[0].Materials[0].BaseColor.RGB, want)
	}
}
