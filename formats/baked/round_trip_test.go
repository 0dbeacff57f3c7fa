package baked_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/x448/float16"

	"kiln/formats/baked"
	"kiln/formats/internal/readertest"
	"kiln/internal/base/testtool"
	"kiln/probe"
	"kiln/scene"
)

// sixteenths gives values from 0 to 1 that every file holds exactly.
type sixteenths struct{ *rand.Rand }

func (r sixteenths) next() float32  { return float32(r.IntN(17)) / 16 }
func (r sixteenths) rgb() scene.RGB { return scene.RGB{R: r.next(), G: r.next(), B: r.next()} }

func (r sixteenths) picture(width, height int) *scene.Picture {
	p := scene.NewPicture(width, height)
	for i := range p.Pix {
		p.Pix[i] = r.rgb().Scale(8)
	}
	return p
}

func (r sixteenths) sh() (sh probe.SH) {
	for i := range 27 {
		sh[i/9][i%9] = r.next() - 0.5
	}
	return sh
}

func (r sixteenths) probe(at mgl64.Vec3) probe.Probe {
	return probe.Probe{Position: at, Light: r.sh(), Groups: []probe.SH{r.sh(), r.sh()}, Occlusion: [4]float32{0, 0.25, 0.5, 1}}
}

func (r sixteenths) page(mask scene.MapKind) *scene.Page {
	page := &scene.Page{Picture: *r.picture(5, 3), Coverage: make([]scene.Coverage, 15), Maps: []scene.Map{
		{Kind: scene.DirectionMap}, {Kind: scene.AOMap}, {Kind: scene.SkyMap}, {Kind: mask},
		{Kind: scene.GroupMap, Group: scene.BaseGroup}, {Kind: scene.GroupMap, Group: "arcade"},
	}}
	for i, m := range page.Maps {
		for range page.Pix {
			c := scene.RGBA{RGB: r.rgb(), A: r.next()}
			if m.Kind == scene.AOMap || m.Kind == scene.GroupMap {
				c.A = 1
			}
			page.Maps[i].Pix = append(page.Maps[i].Pix, c)
		}
	}
	return page
}

// fullChunk has one of everything that a chunk can hold but renderers.
func fullChunk() *scene.Chunk {
	r := sixteenths{rand.New(rand.NewPCG(1, 2))}
	c := &scene.Chunk{
		ID: "0_0", Renderers: []scene.Renderer{}, Pages: []*scene.Page{r.page(scene.ShadowmaskMap), r.page(scene.ShadowDistanceMap)},
		Probes:      &probe.Set{Tetrahedra: [][4]int32{{0, 1, 2, 3}}},
		Volume:      &probe.Volume{Origin: mgl64.Vec3{1, 2, 3}, Spacing: 2, Size: [3]int{3, 2, 2}},
		Reflections: []scene.Reflection{{Name: "Hall", Position: mgl64.Vec3{1, 1, 1}, Box: scene.Box{Max: mgl64.Vec3{2, 3, 4}}, Mips: make([][6]*scene.Picture, 3)}},
	}
	for _, at := range []mgl64.Vec3{{1e6 + 0.001, 0, 0}, {0, 1, 0}, {0, 0, 1}, {}} {
		c.Probes.Probes = append(c.Probes.Probes, r.probe(at))
	}
	for i := range probe.ReachDirections() {
		c.Probes.Probes[1].Reach = append(c.Probes.Probes[1].Reach, []float32{0, 1.25, math.MaxFloat32}[i%3])
	}
	for i := range 12 {
		at := mgl64.Vec3{float64(1 + i%3*2), float64(2 + i/3%2*2), float64(3 + i/6*2)}
		c.Volume.Probes, c.Volume.Valid = append(c.Volume.Probes, r.probe(at)), append(c.Volume.Valid, i%5 > 0)
	}
	for i := range 18 {
		c.Reflections[0].Mips[i/6][i%6] = r.picture(4>>(i/6), 4>>(i/6))
	}
	return c
}

// shipped writes a chunk, and returns the output folder and the chunk's own.
func shipped(t *testing.T, c *scene.Chunk, world baked.World) (folder *baked.Folder, home string) {
	t.Helper()
	dir := t.TempDir()
	w := baked.NewWriter(dir)
	files, err := baked.Encode(nil, c, []byte("border"), nil)
	readertest.Must(t, err)
	w.SetWorld(world)
	readertest.Must(t, w.Publish(files, scene.Box{}, &baked.Stamp{}))
	folder, err = baked.Open(dir)
	readertest.Must(t, err)
	return folder, filepath.Join(dir, "chunks", c.ID)
}

func contents(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	readertest.Must(t, err)
	return data
}

func TestAllOfAChunkComesBack(t *testing.T) {
	for _, want := range []*scene.Chunk{fullChunk(), {ID: "bare", Renderers: []scene.Renderer{}, Pages: []*scene.Page{}}} {
		folder, home := shipped(t, want, baked.World{})
		got, _, err := folder.Chunk(want.ID)
		readertest.Must(t, err)
		probes, err := folder.Probes(want.ID)
		readertest.Must(t, err)
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(probes, want.Probes) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
		images, _ := filepath.Glob(filepath.Join(home, "*.exr"))
		var size int64
		for _, image := range images {
			size += int64(len(contents(t, image)))
		}
		if files, _ := baked.Encode(nil, want, nil, nil); files.PageBytes != size {
			t.Errorf("PageBytes is %d, and the files take %d", files.PageBytes, size)
		}
	}
}

func TestLightsComeBack(t *testing.T) {
	down, white := scene.Vec3{Y: -1}, scene.Grey(1)
	world := baked.World{Groups: []string{"base", "lamps"}, Lights: baked.Lights{
		{Name: "Sun", File: "kiln.toml", Direction: down, Color: white, Intensity: 3, Radius: 0.01, Mode: scene.Shadowmask, Channel: 1, Important: true},
		{Type: scene.Spot, Position: mgl64.Vec3{1, 2, 3}, Direction: down, Range: 9, Falloff: scene.FalloffURP, OuterCone: 0.5, Mode: scene.Realtime},
		{Type: scene.Area, Direction: down, Up: scene.Vec3{Z: 1}, Size: scene.Vec2{X: 2, Y: 1}, Mode: scene.Subtractive, Channel: 4, Group: "lamps"},
	}}
	folder, home := shipped(t, fullChunk(), world)
	if got := folder.World(); !reflect.DeepEqual(got, world) {
		t.Errorf("got  %+v\nwant %+v", got, world)
	}
	var manifest struct{ Lights []map[string]any }
	readertest.Must(t, json.Unmarshal(contents(t, home, "../../manifest.json"), &manifest))
	if l := manifest.Lights; fmt.Sprintln(l[0]["channel"], l[1]["channel"], l[2]["channel"], l[1]["cone"]) != "0 <nil> 3 [0 0.5]\n" {
		t.Errorf("the manifest has %v", l)
	}
}

func TestVolumeTexturesShadeAsUnityDoes(t *testing.T) {
	c := fullChunk()
	_, home := shipped(t, c, baked.World{})
	var textures [7][2][2][3][4]float16.Float16
	readertest.Must(t, binary.Read(bytes.NewReader(contents(t, home, "volume-light.bin")), binary.LittleEndian, &textures))
	texel := func(texture int) (v mgl64.Vec4) {
		for i, half := range textures[texture][1][0][2] {
			v[i] = float64(half.Float32())
		}
		return v
	}
	const x, y, z = 2.0 / 7, 3.0 / 7, -6.0 / 7
	want := c.Volume.At(mgl64.Vec3{5, 2, 5})
	for i, want := range want.Light.Evaluate(mgl64.Vec3{x, y, z}) {
		got := texel(i).Dot(mgl64.Vec4{x, y, z, 1}) + texel(3+i).Dot(mgl64.Vec4{x * y, y * z, z * z, z * x}) + texel(6)[i]*(x*x-y*y)
		if math.Abs(got-float64(want)) > 1e-5 {
			t.Errorf("channel %d is %v, want %v", i, got, want)
		}
	}
}

func TestOpenImageIOReadsTheMaps(t *testing.T) {
	testtool.Program(t, "oiiotool")
	c := fullChunk()
	_, home := shipped(t, c, baked.World{})
	for name, index := range map[string]int{"shadowmask-0.exr": 3, "group-arcade-0.exr": 5} {
		dump, err := exec.Command("oiiotool", "--dumpdata", filepath.Join(home, name)).CombinedOutput()
		readertest.Must(t, err)
		for i, p := range c.Pages[0].Maps[index].Pix {
			want := fmt.Sprintf("Pixel (%d, %d): %.9f %.9f %.9f", i%5, i/5, p.R, p.G, p.B)
			if index == 3 {
				want += fmt.Sprintf(" %.9f", p.A)
			}
			if !bytes.Contains(dump, []byte(want)) {
				t.Fatalf("%s lacks %s:\n%s", name, want, dump)
			}
		}
	}
}

func TestDamagedFilesAreNamed(t *testing.T) {
	folder, home := shipped(t, fullChunk(), baked.World{})
	try := func(name string, damaged []byte) error {
		path, whole := filepath.Join(home, name), contents(t, home, name)
		readertest.Must(t, os.WriteFile(path, damaged, 0o600))
		_, _, err := folder.Chunk("0_0")
		readertest.Must(t, os.WriteFile(path, whole, 0o600))
		return err
	}
	random := rand.New(rand.NewPCG(3, 4))
	for name := range strings.FieldsSeq("chunk.json probes.json sky-1.exr volume-light.bin volume-group-1.bin volume-validity.bin reflection-0.ktx2") {
		whole := contents(t, home, name)
		for _, length := range []int{0, 90, len(whole) - 2} {
			if err := try(name, whole[:length]); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%s cut to %d bytes gives %v", name, length, err)
			}
		}
		for range 40 {
			flipped := bytes.Clone(whole)
			flipped[random.IntN(min(len(whole), 400))] ^= 1 << random.IntN(8)
			_ = try(name, flipped) // it may still be valid, but must not panic
		}
	}
	for _, edit := range [][3]string{
		{"probes.json", "[0,1,2,3]", "[0,1,2,4]"}, {"probes.json", "[0,1,2,3]", "[0,1,2]"}, {"probes.json", "[0,1,0],", ""},
		{"probes.json", "[0,0.25,0.5,1],", ""}, {"probes.json", "[0,1.25,", "["}, {"probes.json", `"groups":[`, `"groups":[[],`},
		{"chunk.json", `"spacing": 2`, `"spacing": 0`}, {"chunk.json", "\"size\": [\n   3", `"size": [4611686018427387907`},
	} {
		if try(edit[0], bytes.Replace(contents(t, home, edit[0]), []byte(edit[1]), []byte(edit[2]), 1)) == nil {
			t.Errorf("%q passes", edit)
		}
	}
}
