package unreal_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/formats/gltf"
	"kiln/internal/base/testtool"
	"kiln/internal/build"
	"kiln/internal/export"
	"kiln/internal/export/encode"
	"kiln/internal/export/unreal"
	"kiln/scene"
)

const shelterSettings = `
[trace]
samples = 8
bounces = 1
[maps]
ao = true
[probes]
spacing = 4
[sky]
color = [0.2, 0.3, 0.6]
group = "day"
[[light]]
type = "point"
position = [1, 3, 1]
intensity = 20
mode = "mixed"
[[light]]
type = "point"
position = [5, 0.5, 5]
intensity = 5
`

// shelter is a baked floor with a small roof over it.
type shelter struct {
	*testing.T
	dir string
}

func (p shelter) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func bakeShelter(t *testing.T) shelter {
	p, up := shelter{t, t.TempDir()}, scene.Vec3{Y: 1}
	slab := scene.Object{Name: "slab", Materials: []*scene.Material{scene.DefaultMaterial()}, Transform: mgl64.Scale3D(6, 1, 6), Mesh: &scene.Mesh{
		Positions: []scene.Vec3{{}, {Z: 1}, {X: 1, Z: 1}, {X: 1}}, Normals: []scene.Vec3{up, up, up, up},
		Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2},
	}}
	roof := slab
	roof.Name, roof.Transform = "roof", mgl64.Translate3D(2, 0.6, 2)
	data, err := gltf.Encode(&scene.Scene{Objects: []scene.Object{slab, roof}}, nil)
	p.must(errors.Join(err, os.WriteFile(filepath.Join(p.dir, "shelter.glb"), data, 0o600),
		os.WriteFile(filepath.Join(p.dir, config.FileName), []byte(shelterSettings), 0o600)))
	w, err := build.Open(build.Options{Dir: p.dir})
	p.must(err)
	p.must(errors.Join(w.Bake(t.Context(), func(build.Event) {}), w.Close()))
	return p
}

func (p shelter) request(sets ...string) export.Request {
	settings := config.Default()
	profile, err := settings.Profile("unreal", sets)
	p.must(err)
	profile.To = filepath.Join(p.TempDir(), "out")
	return export.Request{Profile: profile, ExportSource: build.ExportSource{Config: settings, Project: p.dir, Baked: filepath.Join(p.dir, "baked")}}
}

func (p shelter) read(r export.Request, name string) string {
	data, err := os.ReadFile(filepath.Join(r.Folder(), name))
	p.must(err)
	return string(data)
}

func TestUnrealExport(t *testing.T) {
	dir := bakeShelter(t).dir
	t.Run("the files decode to the bake", func(t *testing.T) { shelter{t, dir}.decode() })
	t.Run("choices cost what they are said to", func(t *testing.T) {
		shelter{t, dir}.price("export.bottom=ao", "export.shadow=true", "export.sky_group=day")
	})
	t.Run("in ASTC too, which is not sRGB", func(t *testing.T) {
		testtool.Program(t, "astcenc")
		p := shelter{t, dir}
		r := p.price("export.encoding=astc", "export.hq=false", "export.block=6x6")
		const astc6x6Unorm = 165
		if format := binary.LittleEndian.Uint32([]byte(p.read(r, "chunks/0_0/lq-0.ktx2"))[12:]); format != astc6x6Unorm {
			t.Errorf("the format is %d", format)
		}
	})
	t.Run("what the bake lacks is refused before anything is written", func(t *testing.T) {
		for set, want := range map[string]string{"export.bottom=direction": "direction = true", "export.sky_group=dusk": `group = "dusk"`} {
			r := shelter{t, dir}.request(set)
			_, err := export.Run(t.Context(), r)
			if _, missing := os.Stat(r.Folder()); err == nil || !strings.Contains(err.Error(), want) || missing == nil {
				t.Errorf("with %s: got %v, and of the folder %v", set, err, missing)
			}
		}
	})
}

func (p shelter) decode() {
	r := p.request("export.bottom=shadow", "export.alpha=ao", "export.sky_group=day")
	_, err := export.Run(p.Context(), r)
	p.must(err)
	var record struct {
		Pages []struct{ Unreal unreal.Page }
	}
	var probes unreal.Probes
	p.must(json.Unmarshal([]byte(p.read(r, "chunks/0_0/chunk.json")), &record))
	p.must(json.Unmarshal([]byte(p.read(r, "chunks/0_0/unreal-probes.json")), &probes))
	if len(probes.Light) == 0 || len(probes.Sky) != len(probes.Light) || !strings.Contains(p.read(r, "KilnLightmap.ush"), "kilnShade") {
		p.Errorf("there are %d probes and %d of the sky, or no shader", len(probes.Light), len(probes.Sky))
	}
	textures := map[string]encode.Bytes{}
	for _, name := range []string{"hq", "lq", "hq-sky", "lq-sky"} {
		decoded, err := png.Decode(strings.NewReader(p.read(r, "chunks/0_0/"+name+"-0.png")))
		p.must(err)
		size := decoded.Bounds().Size()
		textures[name] = encode.Paint(size.X, size.Y, func(i int) color.NRGBA {
			return color.NRGBAModel.Convert(decoded.At(i%size.X, i/size.X)).(color.NRGBA)
		})
	}
	source, err := baked.Open(r.Baked)
	p.must(err)
	pages, err := source.Pages("0_0")
	p.must(err)
	for _, set := range []string{unreal.HQ, unreal.LQ} {
		blended := record.Pages[0].Unreal.Blended(set, textures)
		for i, want := range pages[0].Pix {
			got := (unreal.Options{}).Decoder(set)([]scene.RGBA{blended[0][i], blended[1][i], blended[2][i]})
			if pages[0].Coverage[i] == scene.Mapped && max(got.Sub(want).Peak(), want.Sub(got).Peak()) > 0.02*want.Peak() {
				p.Fatalf("texel %d of %s is %v, want %v", i, set, got, want)
			}
		}
	}
}

// price exports each choice that this bake can fill, and returns the request for the profile as it is.
func (p shelter) price(sets ...string) export.Request {
	first := p.request(sets...)
	choices, err := unreal.Choices(first.Baked, first.Profile)
	p.must(err)
	if len(choices) < 10 {
		p.Fatalf("the choices are %v", choices)
	}
	for _, choice := range choices {
		r, set := first, "export."+strings.NewReplacer(" ", "", `"`, "").Replace(choice.Setting)
		switch {
		case choice.Setting == "":
		case first.Profile.Encoding == "astc" && !strings.Contains(set, "block"), strings.Contains(set, "astc"),
			strings.Contains(set, "sky_"), strings.Contains(set, "direction"):
			continue
		default:
			r = p.request(append(sets[:len(sets):len(sets)], set)...)
		}
		report, err := export.Run(p.Context(), r)
		p.must(err)
		if report.Chunks[0].Memory.Pages != choice.Memory {
			p.Errorf("%+v takes %d", choice, report.Chunks[0].Memory.Pages)
		}
	}
	return first
}
