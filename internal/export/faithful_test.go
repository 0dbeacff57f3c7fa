package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/exr"
	"kiln/internal/base/testtool"
	"kiln/internal/export"
	"kiln/scene"
)

// These tests read exports as a GPU does, by the manual's formulas, and compare them with the bake.

const pergolaSettings = `
chunks = {size = 8, guard_band = 1}
lightmap = {texels_per_meter = 4, page_size = 64}
trace = {samples = 8, bounces = 0}
probes = {spacing = 0}
sky = {color = [0.3, 0.4, 0.6], intensity = %[1]g}
light = [{type = "directional", direction = [0.2, -1, 0.1], color = [1, 0.8, 0.6], intensity = %[2]g}]
object = [{name = "Slat*", receive = "nothing"}, {name = "East", lightmap_scale = 1.3}]
`

// newPergola bakes three floors in a row under slats, whose hard shadows cross the joint at X = 4 and the border
// at X = 8. East's texels do not line up with Middle's. The sun is 20 times a strength, in lux.
func newPergola(t *testing.T, strength float64) *project {
	p := &project{t, t.TempDir()}
	objects := []scene.Object{
		box("West", mgl64.Vec3{0, 0, 0.1}, scene.Vec3{X: 4, Z: 7.9}),
		box("Middle", mgl64.Vec3{4, 0, 0}, scene.Vec3{X: 4, Z: 8}),
		box("East", mgl64.Vec3{8, 0, 0}, scene.Vec3{X: 8, Z: 8}),
		box("Far", mgl64.Vec3{200, 0, 0}, scene.Vec3{X: 2, Z: 2}),
	}
	for i := range 3 {
		slat := box(fmt.Sprint("Slat", i), mgl64.Vec3{1, 2, 0.3 + 2.3*float64(i)}, scene.Vec3{X: 12, Y: 0.1, Z: 1})
		slat.Transform = slat.Transform.Mul4(mgl64.HomogRotate3DY(-0.1 * float64(i)))
		objects = append(objects, slat)
	}
	p.save("pergola.glb", objects...)
	p.relight(strength)
	return p
}

func (p *project) relight(strength float64) {
	p.write("kiln.toml", fmt.Appendf(nil, pergolaSettings, strength, 20*strength))
	_, err := p.bake()
	p.must(err)
}

// floor reads an object that lies flat, at a point of the ground.
type floor func(x, z float64) scene.RGB

// floorOf reads a floor's page with shade, which is given the chunk and a place in texels.
func (p *project) floorOf(name string, shade func(id string, page int) func(at scene.Vec2) scene.RGB) floor {
	id := map[string]string{"West": "0_0", "Middle": "0_0", "East": "1_0"}[name]
	chunk := p.chunk(id)
	r := chunk.Renderers[slices.IndexFunc(chunk.Renderers, func(r scene.Renderer) bool { return r.Name == name })]
	var toWeights, toPage []mgl64.Mat3
	for _, triangle := range r.Mesh.Triangles {
		var ground, onPage mgl64.Mat3
		for k, v := range triangle {
			at, uv, page := r.Mesh.Positions[v].Transformed(&r.Transform), r.Mesh.Lightmap[v], chunk.Pages[r.Page]
			ground.SetCol(k, mgl64.Vec3{at[0], at[2], 1})
			onPage.SetCol(k, mgl64.Vec3{
				float64(uv.X*r.ScaleOffset[0]+r.ScaleOffset[2]) * float64(page.Width),
				float64(uv.Y*r.ScaleOffset[1]+r.ScaleOffset[3]) * float64(page.Height),
			})
		}
		if math.Abs(ground.Det()) > 1e-9 {
			toWeights, toPage = append(toWeights, ground.Inv()), append(toPage, onPage.Mul3(ground.Inv()))
		}
	}
	read := shade(id, r.Page)
	return func(x, z float64) scene.RGB {
		point, inside, deepest := mgl64.Vec3{x, z, 1}, 0, math.Inf(-1)
		for t := range toWeights {
			if w := toWeights[t].Mul3x1(point); min(w[0], w[1], w[2]) > deepest {
				inside, deepest = t, min(w[0], w[1], w[2])
			}
		}
		at := toPage[inside].Mul3x1(point)
		return read(scene.Vec2{X: float32(at[0]), Y: float32(at[1])})
	}
}

func (p *project) asBaked(id string, page int) func(scene.Vec2) scene.RGB {
	return p.chunk(id).Pages[page].Bilinear
}

// filtering returns a bilinear read of a PNG whose colour bytes pass through a curve first.
func (p *project) filtering(name string, curve func(scene.RGBA) scene.RGB) func(scene.Vec2) (scene.RGB, float64) {
	file, err := png.Decode(bytes.NewReader(p.read(name)))
	p.must(err)
	size := file.Bounds().Size()
	colors, alphas := scene.NewPicture(size.X, size.Y), scene.NewPicture(size.X, size.Y)
	for i := range colors.Pix {
		at := image.Pt(i%size.X, i/size.X)
		c := color.NRGBAModel.Convert(file.At(at.X, at.Y)).(color.NRGBA)
		codes := scene.RGB{R: float32(c.R), G: float32(c.G), B: float32(c.B)}
		colors.Pix[i] = curve(scene.RGBA{RGB: codes.Scale(1.0 / 255)})
		alphas.Pix[i].R = float32(c.A) / 255
	}
	return func(at scene.Vec2) (scene.RGB, float64) { return colors.Bilinear(at), float64(alphas.Bilinear(at).R) }
}

func (p *project) exportedRange() float64 {
	var manifest struct{ Range float64 }
	p.readJSON("out/manifest.json", &manifest)
	return manifest.Range
}

func (p *project) asRGBM(id string, page int) func(scene.Vec2) scene.RGB {
	most := p.exportedRange()
	read := p.filtering(fmt.Sprintf("out/chunks/%s/color-%d.png", id, page), func(t scene.RGBA) scene.RGB {
		return light("dldr", most, t)
	})
	return func(at scene.Vec2) scene.RGB {
		c, a := read(at)
		return c.Scale(float32(math.Pow(a, 2.2)))
	}
}

func (p *project) asUnreal(set string) func(string, int) func(scene.Vec2) scene.RGB {
	return func(id string, page int) func(scene.Vec2) scene.RGB {
		var record struct {
			Pages []struct{ Unreal map[string]json.RawMessage }
		}
		var vectors struct {
			Color struct{ Scale, Add [4]float32 }
		}
		p.readJSON("out/chunks/"+id+"/chunk.json", &record)
		p.must(json.Unmarshal(record.Pages[page].Unreal[set], &vectors))
		s, add := vectors.Color.Scale, vectors.Color.Add
		expand := func(t scene.RGB) scene.RGB {
			return scene.RGB{R: t.R*s[0] + add[0], G: t.G*s[1] + add[1], B: t.B*s[2] + add[2]}
		}
		name := fmt.Sprintf("out/chunks/%s/%s-%d.png", id, set, page)
		read := p.filtering(name, func(t scene.RGBA) scene.RGB { return t.RGB })
		return func(at scene.Vec2) scene.RGB {
			t, a := read(at)
			if set == "hq" {
				return expand(t.Mul(t)).Scale(float32(0.6 * (math.Exp2(a*float64(s[3])+float64(add[3])) - 0.01858136)))
			}
			c := expand(t)
			y := float64(0.3*c.R + 0.59*c.G + 0.11*c.B)
			return c.Scale(float32(0.6 * (math.Exp2(16*y-8) - 1.0/256) / y))
		}
	}
}

func percentile99(errors []float64) float64 {
	slices.Sort(errors)
	return errors[99*len(errors)/100]
}

func apart(a, b scene.RGB, level float32) float64 {
	return float64(max(a.Sub(b).Peak(), b.Sub(a).Peak()) / level)
}

// reopened returns the 99th percentile of what an export adds to the step between two floors, along a line of X.
func (p *project) reopened(x float64, west, east string, shade func(string, int) func(scene.Vec2) scene.RGB) float64 {
	stepIn := func(shade func(string, int) func(scene.Vec2) scene.RGB) func(z float64) float64 {
		west, east := p.floorOf(west, shade), p.floorOf(east, shade)
		return func(z float64) float64 {
			a, b := west(x, z), east(x, z)
			return apart(a, b, a.Add(b).Luminance()/2)
		}
	}
	got, want := stepIn(shade), stepIn(p.asBaked)
	var added []float64
	for z := 0.2; z < 7.9; z += 0.01 {
		added = append(added, got(z)-want(z))
	}
	return percentile99(added)
}

// errorOnEast returns the 99th percentile of the error over the floor that is its chunk's only one.
func (p *project) errorOnEast(shade func(string, int) func(scene.Vec2) scene.RGB) float64 {
	got, want := p.floorOf("East", shade), p.floorOf("East", p.asBaked)
	var errors []float64
	for x := 8.0; x < 16; x += 0.037 {
		for z := 0.0; z < 8; z += 0.037 {
			errors = append(errors, apart(got(x, z), want(x, z), want(x, z).Luminance()))
		}
	}
	return percentile99(errors)
}

func (p *project) wantClosedSeams(name string, shade func(string, int) func(scene.Vec2) scene.RGB) {
	p.Helper()
	joint, border := p.reopened(4, "West", "Middle", shade), p.reopened(8, "Middle", "East", shade)
	if !(max(joint, border) < 0.03) {
		p.Errorf("%s adds %.3f to the step at the joint, and %.3f at the border", name, joint, border)
	}
}

func figuresOf(r *export.Report, id string) export.ChunkReport {
	return r.Chunks[slices.IndexFunc(r.Chunks, func(c export.ChunkReport) bool { return c.Chunk == id })]
}

func TestLossyEncodingsHoldHardShadowsAfterFiltering(t *testing.T) {
	for _, strength := range []float64{0.01, 1, 2000} {
		t.Run(fmt.Sprint(strength), func(t *testing.T) {
			p := newPergola(t, strength)
			report := p.export("gltf", "encoding=rgbm")
			figures := figuresOf(report, "1_0")
			if most := p.exportedRange(); len(report.Failures) > 0 || most < figures.Peak || most > 2.5*figures.Peak {
				t.Errorf("the range is %v for a peak of %v, and %+v fail", most, figures.Peak, report.Failures)
			}
			if off := p.errorOnEast(p.asRGBM); !(off < 0.03) {
				t.Errorf("RGBM is off by %.3f", off)
			}
			p.wantClosedSeams("RGBM", p.asRGBM)

			report = p.export("unreal")
			if len(report.Failures) > 0 {
				t.Errorf("%+v", report.Failures)
			}
			for _, set := range []string{"hq", "lq"} {
				p.wantClosedSeams(set, p.asUnreal(set))
				// Kiln's samples include the worst places, midway between texels.
				off, told := p.errorOnEast(p.asUnreal(set)), figuresOf(report, "1_0").Lights[set].Error.P99
				if told < 0.9*off || told > 1.3*off {
					t.Errorf("%s is off by %.3f, and Kiln says %.3f", set, off, told)
				}
			}
		})
	}
}

func TestAChunkIsEncodedAgainOnlyForWhatItTakesFromOthers(t *testing.T) {
	p := newPergola(t, 1)
	locks := []byte(`size = 8, locked = ["1_0", "25_0"]`)
	p.write("kiln.toml", bytes.Replace(p.read("kiln.toml"), []byte("size = 8"), locks, 1))
	retouch := func(id string, gain float32) {
		page := p.chunk(id).Pages[0]
		for i := range page.Pix {
			page.Pix[i] = page.Pix[i].Scale(gain)
		}
		p.write("baked/chunks/"+id+"/color-0.exr", exr.Encode(&page.Picture))
	}
	written := func() [2]int {
		return [2]int{p.export("gltf", "encoding=rgbm", "to=rgbm").Written, p.export("unreal", "to=unreal").Written}
	}
	written()
	for _, edit := range []struct {
		id   string
		gain float32
		want [2]int
	}{{"25_0", 1.1, [2]int{1, 1}}, {"25_0", 3, [2]int{3, 1}}, {"1_0", 0.5, [2]int{1, 2}}} {
		retouch(edit.id, edit.gain)
		if written() != edit.want {
			t.Errorf("%+v: other chunks were written", edit)
		}
	}
	if failures := reviewOf(p.request("gltf", "encoding=rgbm", "to=rgbm")); len(failures) > 0 {
		t.Errorf("%+v", failures)
	}

	// The step that was painted is the bake's, so it is neither closed nor held against the export.
	report := p.export("unreal")
	border := figuresOf(report, "1_0").Lights["hq"].Border
	if len(report.Failures) > 0 || border.Raw.P99 < 0.6 || p.errorOnEast(p.asUnreal("hq")) > 1 {
		t.Errorf("the border is %+v, and %+v fail", border, report.Failures)
	}
	got, want := p.floorOf("East", p.asUnreal("hq"))(8, 7.9), p.floorOf("East", p.asBaked)(8, 7.9)
	if apart(got, want, want.Luminance()) > 0.05 {
		t.Errorf("the painted side has %v at the border, want %v", got, want)
	}
	p.wantFresh("unreal")
}

func gatesOf(r *export.Report) (gates []string) {
	for _, f := range r.Failures {
		gates = append(gates, f.Gate)
	}
	slices.Sort(gates)
	return slices.Compact(gates)
}

func TestClippingFailsUntilItIsMendedOrAccepted(t *testing.T) {
	p := newPergola(t, 50000)
	for _, c := range []struct{ target, keys, remedy string }{
		{"gltf", "range=100", "Leave export.range out"},
		{"unity", "encoding=rgbm", `Use encoding "exr"`},
		{"gltf", "encoding=bc6h", `Use encoding "exr"`},
		{"gltf", "encoding=astc", `Use encoding "exr"`},
	} {
		t.Run(c.target+" "+c.keys, func(t *testing.T) {
			if strings.Contains(c.keys, "astc") {
				testtool.Program(t, "astcenc")
			}
			p := &project{t, p.dir}
			report := p.export(c.target, c.keys, "seam=0")
			if !slices.Equal(gatesOf(report), []string{"clipped"}) ||
				!strings.Contains(report.Failures[0].Remedy, c.remedy) {
				t.Errorf("%+v", report.Failures)
			}
			report = p.export(c.target, c.keys, "seam=0", "clipped=0")
			if len(report.Failures) > 0 || report.Clipping == "" {
				t.Errorf("with the gate off, %+v fail, and the warning is %q", report.Failures, report.Clipping)
			}
		})
	}

	report := p.export("unity", "mips=true")
	var record struct{ Pages []struct{ Floats bool } }
	p.readJSON("out/chunks/1_0/chunk.json", &record)
	page, texels := p.chunk("1_0").Pages[0], 0
	for _, level := range page.Mips() {
		texels += len(level.Pix)
	}
	if len(report.Failures) > 0 || !record.Pages[0].Floats ||
		figuresOf(report, "1_0").Memory.Pages != int64(16*texels) {
		t.Errorf("EXR has %+v, %+v and %+v", report.Failures, record, figuresOf(report, "1_0").Memory)
	}
	shipped := p.viaOIIO("out/chunks/1_0/color-0.exr")
	if off := meanError(page, func(i int) scene.RGB { return shipped[i].RGB }); off != 0 {
		t.Errorf("EXR is off by %v", off)
	}
}

func TestAReopenedSeamFailsUntilItIsAccepted(t *testing.T) {
	p := newPergola(t, 1)
	report := p.export("gltf", "encoding=bc6h")
	if !slices.Equal(gatesOf(report), []string{"seam"}) {
		t.Fatalf("%+v", report.Failures)
	}
	_, limit, _ := strings.Cut(strings.TrimSuffix(report.Failures[0].Remedy, "."), "set export.seam = ")
	for _, limit := range []string{limit, "0"} {
		if failures := p.export("gltf", "encoding=bc6h", "seam="+limit).Failures; len(failures) > 0 {
			t.Errorf("with a limit of %s: %+v", limit, failures)
		}
	}
}
