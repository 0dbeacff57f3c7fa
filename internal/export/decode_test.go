package export_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kiln/formats/exr"
	"kiln/internal/base/testtool"
	"kiln/internal/export/bc6h"
	"kiln/scene"
)

type pageEntry struct {
	Color, Direction, AO  string
	Groups                map[string]string
	Width, Height, Levels int
	Mips                  []pageEntry
}

type record struct {
	Pages       []pageEntry
	Reflections []struct{ Cubemap string }
	Renderers   []struct {
		Node        int
		Name        string
		ScaleOffset [4]float32 `json:"scale_offset"`
	}
}

func (p *project) record(id string) (r record) {
	p.readJSON("out/chunks/"+id+"/chunk.json", &r)
	return r
}

// viaOIIO returns an image's texels as OpenImageIO reads them, with no change of colour space.
func (p *project) viaOIIO(name string, steps ...string) []scene.RGBA {
	args := slices.Concat([]string{"--threads", "1", "--iconfig", "oiio:UnassociatedAlpha", "1", p.path(name)}, steps,
		[]string{"--unmip", "--scanline", "-d", "float", "--compression", "zip", "-o", p.path("oiio.exr")})
	testtool.Run(p, "oiiotool", args...)
	_, _, texels, err := exr.DecodeRGBA(p.read("oiio.exr"))
	p.must(err)
	return texels
}

type ktx struct {
	VkFormat, PixelWidth, PixelHeight, FaceCount, Model, Transfer int
	Block                                                         []int
	Orientation                                                   string
	Levels                                                        [][]byte
}

func (p *project) viaKTXParse(name string) (k ktx) {
	testtool.NodeModule(p, "ktx-parse")
	p.must(json.Unmarshal(testtool.Run(p, "node", "-e", `
		const k = require("ktx-parse").read(require("fs").readFileSync(process.argv[1])), d = k.dataFormatDescriptor[0];
		console.log(JSON.stringify({...k, model: d.colorModel, transfer: d.transferFunction, block: d.texelBlockDimension,
			orientation: k.keyValue.KTXorientation, levels: k.levels.map(l => Buffer.from(l.levelData).toString("base64"))}))`,
		p.path(name)), &k))
	return k
}

// level decodes one of a KTX2 file's levels by what its header says, with astcenc or OpenImageIO.
func (p *project) level(k ktx, level int) []scene.RGBA {
	width, height := max(k.PixelWidth>>level, 1), max(k.PixelHeight>>level, 1)
	if k.VkFormat == 143 {
		p.write("level.dds", bc6h.DDS(width, height*k.FaceCount, [][][]byte{{k.Levels[level]}}))
		return p.viaOIIO("level.dds")
	}
	header := []byte{0x13, 0xab, 0xa1, 0x5c, byte(k.Block[0] + 1), byte(k.Block[1] + 1), 1}
	for _, side := range []int{width, height, 1} {
		header = append(header, byte(side), byte(side>>8), 0)
	}
	p.write("level.astc", append(header, k.Levels[level]...))
	profile, out := map[int]string{1: "-dl", 2: "-ds"}[k.Transfer], "level.png"
	if k.VkFormat > 1e9 {
		profile, out = "-dh", "level.exr"
	}
	testtool.Run(p, "astcenc", profile, p.path("level.astc"), p.path(out), "-j", "1")
	return p.viaOIIO(out)
}

// light applies the manual's table.
func light(decode string, most float64, t scene.RGBA) scene.RGB {
	switch decode {
	case "linear":
		return t.RGB
	case "rgbm":
		most *= math.Pow(float64(t.A), 2.2)
	}
	linear := func(v float32) float32 {
		if v <= 0.04045 {
			return float32(most) * v / 12.92
		}
		return float32(most * math.Pow((float64(v)+0.055)/1.055, 2.4))
	}
	return scene.RGB{R: linear(t.R), G: linear(t.G), B: linear(t.B)}
}

// meanError is the manual's encoding error, on a page that is nowhere near black.
func meanError(page *scene.Page, decoded func(texel int) scene.RGB) float64 {
	var sum, count float64
	for i, c := range page.Pix {
		if d := decoded(i); page.Coverage[i] == scene.Mapped {
			sum, count = sum+float64(max(c.R-d.R, d.R-c.R, c.G-d.G, d.G-c.G, c.B-d.B, d.B-c.B)/c.Luminance()), count+1
		}
	}
	return sum / count
}

func TestOthersDecodeEachEncodingToTheErrorThatIsReported(t *testing.T) {
	for _, c := range []struct {
		target, keys string
		vulkan       int
		limit        float64
	}{
		{"unity", "encoding=exr", 0, 0},
		{"unity", "encoding=rgbm", 0, 0.005},
		{"gltf", "encoding=rgbm range=8", 0, 0.005},
		{"gltf", "encoding=dldr", 0, 0.012},
		{"unity", "encoding=bc6h", 143, 0.03},
		{"gltf", "encoding=bc6h container=dds", 0, 0.03},
		{"unity", "encoding=astc", 1000066000, 0.04},
		{"gltf", "encoding=astc-rgbm", 158, 0.04},
		{"unity", "encoding=astc-dldr block=6x6", 166, 0.08},
	} {
		t.Run(c.target+" "+c.keys, func(t *testing.T) {
			if strings.Contains(c.keys, "astc") {
				testtool.Program(t, "astcenc")
			}
			p := newProject(t)
			p.keepOnly("0_0")
			measures := p.export(c.target, strings.Fields(c.keys+" mips=true")...).Chunks[0]
			var manifest struct {
				Decode string
				Range  float64
			}
			p.readJSON("out/manifest.json", &manifest)
			entry, mips := p.record("0_0").Pages[0], p.chunk("0_0").Pages[0].Mips()
			if entry.Levels != len(mips) {
				t.Fatalf("%d levels, want %d", entry.Levels, len(mips))
			}
			name, upsideDown := "out/chunks/0_0/"+entry.Color, false
			var levels [2][]scene.RGBA
			switch filepath.Ext(name) {
			case ".ktx2":
				k := p.viaKTXParse(name)
				upsideDown = k.Orientation == "ru"
				if k.VkFormat != c.vulkan || len(k.Levels) != len(mips) || upsideDown != (c.target == "unity") {
					t.Fatalf("format %d, %d levels, orientation %q", k.VkFormat, len(k.Levels), k.Orientation)
				}
				levels[0], levels[1] = p.level(k, 0), p.level(k, 1)
			case ".dds":
				levels[0], levels[1] = p.viaOIIO(name), p.viaOIIO(name, "--selectmip", "1")
			default:
				levels[0], levels[1] = p.viaOIIO(name), p.viaOIIO("out/chunks/0_0/"+entry.Mips[0].Color)
			}
			var errors [2]float64
			for k, texels := range levels {
				errors[k] = meanError(mips[k], func(i int) scene.RGB {
					if width := mips[k].Width; upsideDown {
						i = (mips[k].Height-1-i/width)*width + i%width
					}
					return light(manifest.Decode, manifest.Range, texels[i])
				})
			}
			reported := measures.Lights["color"].AtTexels.Mean
			if math.Abs(errors[0]-reported) > 0.01*reported || errors[0] > c.limit || errors[1] > 2*c.limit+0.001 {
				t.Errorf("the first two levels are off by %.5f; Kiln reports %.5f for the first, and the limit is %v", errors, reported, c.limit)
			}
		})
	}
}

// keepOnly drops the other chunks from the bake's manifest, to save time.
func (p *project) keepOnly(id string) {
	var manifest map[string]any
	p.readJSON("baked/manifest.json", &manifest)
	manifest["chunks"] = slices.DeleteFunc(manifest["chunks"].([]any), func(c any) bool { return c.(map[string]any)["id"] != id })
	data, _ := json.Marshal(manifest)
	p.write("baked/manifest.json", data)
}

func TestMapsAreNeitherSRGBNorPremultipliedAndGroupsAddUp(t *testing.T) {
	p := newProject(t)
	p.export("gltf", "encoding=rgbm", "range=34.493242")
	entry, page := p.record("0_0").Pages[0], p.chunk("0_0").Pages[0]
	direction := p.viaOIIO("out/chunks/0_0/" + entry.Direction)
	base, lamps := p.viaOIIO("out/chunks/0_0/"+entry.Groups["base"]), p.viaOIIO("out/chunks/0_0/"+entry.Groups["lamps"])
	for i, want := range page.Maps[0].Pix {
		if got := direction[i]; page.Coverage[i] != scene.Empty && max(got.R-want.R, want.R-got.R, got.A-want.A, want.A-got.A) > 0.51/255 {
			t.Fatalf("direction %d is %v, want %v", i, got, want)
		}
	}
	if off := meanError(page, func(i int) scene.RGB {
		return light("rgbm", 34.493242, base[i]).Add(light("rgbm", 34.493242, lamps[i]))
	}); off > 0.005 {
		t.Errorf("the groups' sum is off by %v", off)
	}
}

func TestCubemapsAreCompressedWithTheLight(t *testing.T) {
	p := newProject(t)
	p.keepOnly("0_0")
	mips := p.chunk("0_0").Reflections[0].Mips
	whole := scene.NewPage(16, 6*16)
	for i := range whole.Pix {
		whole.Pix[i], whole.Coverage[i] = mips[0][i/256].Pix[i%256], scene.Mapped
	}
	report := p.export("gltf", "encoding=bc6h")
	k := p.viaKTXParse("out/chunks/0_0/" + p.record("0_0").Reflections[0].Cubemap)
	if k.FaceCount != 6 || len(k.Levels) != len(mips) || report.Chunks[0].Memory.Reflections != int64(len(slices.Concat(k.Levels...))) {
		t.Fatalf("%d faces, %d levels and %+v", k.FaceCount, len(k.Levels), report.Chunks[0].Memory)
	}
	fromKTX := p.level(k, 0)
	if off := meanError(whole, func(i int) scene.RGB { return fromKTX[i].RGB }); off > 0.05 {
		t.Errorf("the cubemap is off by %v", off)
	}
	// OpenImageIO lays a cube's faces out in a column, with the display window on the first.
	p.export("gltf", "encoding=bc6h", "container=dds")
	if !slices.Equal(p.viaOIIO("out/chunks/0_0/"+p.record("0_0").Reflections[0].Cubemap, "--fullpixels"), fromKTX) {
		t.Error("the DDS cubemap is not the KTX2 one")
	}
}

// gltfOf returns the JSON of a GLB.
func gltfOf(glb []byte) []byte { return glb[20:][:binary.LittleEndian.Uint32(glb[12:])] }
