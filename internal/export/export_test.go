package export_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/ledger"
	"kiln/internal/base/testtool"
	"kiln/internal/build"
	"kiln/internal/export"
	projects "kiln/internal/project"
	"kiln/scene"
	"kiln/scene/quality"
)

func (p *project) wantSame(got, want map[string][]byte) {
	p.Helper()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if a, ok := got[name]; !ok || !bytes.Equal(a, want[name]) || want[name] == nil {
			p.Fatalf("%s has %d bytes, want %d", name, len(a), len(want[name]))
		}
	}
}

// wantFresh holds out/ equal to an export from nothing, on one thread.
func (p *project) wantFresh(target string, keys ...string) {
	p.Helper()
	r := p.request(target, append(keys, "to=.fresh")...)
	r.Threads = 1
	p.must(os.RemoveAll(r.Folder()))
	_, err := export.Run(p.Context(), r)
	p.must(err)
	p.wantSame(p.files("out"), p.files(".fresh"))
}

func (p *project) hashes() map[string]string {
	var manifest struct{ Chunks, Prefabs []struct{ ID, Hash string } }
	p.readJSON("out/manifest.json", &manifest)
	hashes := map[string]string{}
	for _, c := range append(manifest.Chunks, manifest.Prefabs...) {
		hashes[c.ID] = c.Hash
	}
	return hashes
}

func (p *project) bakeProfile() build.Exported {
	p.Helper()
	events, err := p.bake()
	p.must(err)
	if _, ok := events[len(events)-1].(build.Idle); !ok {
		p.Fatalf("the bake ends with %#v", events[len(events)-1])
	}
	return events[len(events)-2].(build.Exported)
}

const profile = "[[export]]\ntarget = \"gltf\"\nto = \"out\"\n"

func TestABakeKeepsItsProfilesCurrent(t *testing.T) {
	p := newProject(t)
	p.write("kiln.toml", []byte(settings+profile))
	if e := p.bakeProfile(); e.Written != 3 || e.Chunks != 3 {
		t.Fatalf("at first: %+v", e)
	}
	before := p.hashes()
	if e := p.bakeProfile(); e.Written != 0 {
		t.Fatalf("the export was baked into the world, or written again: %+v", e)
	}

	objects := street(3)
	objects[0].Name = "Barrel"
	p.save("street.glb", objects...)
	long := time.Now().Add(-time.Hour).Truncate(time.Second)
	p.must(os.Chtimes(p.path("out/chunks/0_0/color-0.exr"), long, long))
	e, after := p.bakeProfile(), p.hashes()
	info, err := os.Stat(p.path("out/chunks/0_0/color-0.exr"))
	p.must(err)
	if e.Written != 1 || after["0_0"] == before["0_0"] || after["1_0"] != before["1_0"] || !info.ModTime().Equal(long) {
		t.Errorf("after a renaming: %+v, hashes %v from %v, and a page from %v", e, after, before, info.ModTime())
	}

	p.write("out/chunks/2_0/color-0.exr.meta", []byte("the engine's"))
	p.save("street.glb", street(2)...)
	p.bakeProfile()
	p.must(os.Remove(p.path("out/chunks/2_0/color-0.exr.meta")))
	p.wantFresh("gltf")
}

func TestAWatchExportsAfterEachSave(t *testing.T) {
	p := newProject(t)
	w, err := build.Open(build.Options{Dir: p.dir, Threads: 2, Exporter: new(export.Exporter)})
	p.must(err)
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	saves := []string{profile, profile + "encoding = \"dldr\"\n"}
	var written []int
	p.must(w.Watch(ctx, func(e build.Event) {
		switch e := e.(type) {
		case build.Exported:
			written = append(written, e.Written)
		case build.Baked, build.Failed:
			t.Errorf("%#v", e)
		case build.Idle:
			if len(saves) == 0 {
				stop()
			} else {
				p.write("kiln.toml", []byte(settings+saves[0]))
				saves = saves[1:]
			}
		}
	}))
	p.must(w.Close())
	if !slices.Equal(written, []int{3, 3}) {
		t.Errorf("wrote %v", written)
	}
	p.wantFresh("gltf")
}

func TestAnExportMendsItself(t *testing.T) {
	p := newProject(t)
	r := p.request("unity", "mips=true")
	ctx, cancel := context.WithCancel(t.Context())
	r.Threads, r.Progress = 1, func(int, int) { cancel() }
	if _, err := export.Run(ctx, r); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if events, _ := p.bake(); slices.ContainsFunc(events, func(e build.Event) bool { _, ok := e.(build.Baked); return ok }) {
		t.Error("half of an export was baked into the world")
	}
	if written := p.export("unity", "mips=true").Written; written != 2 {
		t.Errorf("after a stop at one chunk of three, wrote %d", written)
	}
	p.write("out/chunks/0_0/mesh.glb", make([]byte, len(p.read("out/chunks/0_0/mesh.glb"))))
	p.must(os.Remove(p.path("out/chunks/1_0/color-0.mip1.exr")))
	if review := reviewOf(p.request("unity", "mips=true")); len(review) != 1 || review[0].Value != 2 {
		t.Errorf("the review of two damaged chunks: %+v", review)
	}
	if written := p.export("unity", "mips=true").Written; written != 2 {
		t.Errorf("after damage to two chunks, wrote %d", written)
	}
	p.export("unreal")
	p.export("gltf")
	p.wantFresh("gltf")
}

func TestWhatCannotBeExportedIsRefusedAndLosesNothing(t *testing.T) {
	p := newProject(t)
	p.write("Packages/manifest.json", []byte(`{"dependencies": {}}`))
	p.write("other/chunks/0_0/mesh.glb", []byte("mine"))
	p.must(os.Symlink(p.path("baked"), p.path("link")))
	t.Setenv("KILN_ASTCENC", p.path("nothing"))
	snapshot := func() map[string][]byte {
		p.must(os.Remove(p.path("link")))
		defer func() { p.must(os.Symlink(p.path("baked"), p.path("link"))) }()
		return p.files(".")
	}
	before := snapshot()
	for key, says := range map[string]string{
		"to=baked": "overlaps", "to=baked/unity": "overlaps", "to=link/unity": "overlaps", "to=..": "holds the project",
		"to=Packages": "not written by Kiln", "to=other": "not written by Kiln", "to=street.glb": "not a directory", "encoding=astc": "KILN_ASTCENC",
	} {
		if _, err := export.Run(t.Context(), p.request("unity", key)); !errors.As(err, new(*projects.InputError)) && !errors.As(err, new(*ledger.Refusal)) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", key, err)
		}
	}
	if after := snapshot(); !maps.EqualFunc(after, before, bytes.Equal) {
		t.Error("files changed")
	}

	p.write("baked/chunks/1_0/uvs.bin", []byte("cut short"))
	if _, err := export.Run(t.Context(), p.request("unity")); err == nil || !strings.Contains(err.Error(), "uvs.bin has changed") {
		t.Error(err)
	}
}

func TestMemoryIsWhatTheFilesUpload(t *testing.T) {
	p := newProject(t)
	report, sum := p.export("gltf", "encoding=bc6h"), int64(0)
	for _, c := range report.Chunks {
		var pages, volume int64
		for _, page := range p.record(c.Chunk).Pages {
			for k := range page.Levels {
				width, height := max(page.Width>>k, 1), max(page.Height>>k, 1)
				// The colour and two groups are blocks. Direction, sky and shadowmask have four bytes a texel, and AO one.
				pages += int64(3*16*((width+3)/4)*((height+3)/4) + 13*width*height)
			}
		}
		for name, data := range p.files("out/chunks/" + c.Chunk) {
			if strings.HasPrefix(name, "volume-") {
				volume += int64(len(data))
			}
		}
		sum += c.Memory.Total()
		if c.Memory.Pages != pages || c.Memory.Volume != volume || volume == 0 {
			t.Errorf("%s: %+v, want pages of %d and a volume of %d", c.Chunk, c.Memory, pages, volume)
		}
	}
	if report.Memory != sum || report.Stream.Memory != sum {
		t.Errorf("%d in all and %d streamed, want %d", report.Memory, report.Stream.Memory, sum)
	}

	near := p.export("gltf", "encoding=bc6h", "stream_radius=1")
	if want := sum - report.Chunks[2].Memory.Total(); near.Written != 0 || near.Stream.Memory != want || math.Abs(near.Stream.At[0]-8) > 1.01 {
		t.Errorf("within 1 m: %+v, want %d", near.Stream, want)
	}
	for gate, most := range map[string]int64{"total_memory": sum, "stream_memory": near.Stream.Memory, "chunk_memory": report.Chunks[0].Memory.Total()} {
		for over := range int64(2) {
			failures := p.export("gltf", "encoding=bc6h", "stream_radius=1", "seam=0",
				fmt.Sprintf("%s=%dB", gate, most-over)).Failures
			if len(failures) != int(over) || over == 1 && failures[0].Gate != gate {
				t.Errorf("%d over %s: %+v", over, gate, failures)
			}
		}
	}
}

func TestCompressionReopensSeams(t *testing.T) {
	p := newProject(t)
	exact, packed := p.export("gltf", "encoding=exr"), p.export("gltf", "encoding=bc6h", "seam=0.005", "encoding_error=0.001")
	for i, c := range exact.Chunks {
		var stamp struct {
			Measures struct {
				Seams struct {
					Border struct{ Shipped struct{ P99 float64 } }
				}
			}
		}
		p.readJSON("baked/chunks/"+c.Chunk+"/bake.json", &stamp)
		before, after := c.Lights["color"], packed.Chunks[i].Lights["color"]
		if want := stamp.Measures.Seams.Border.Shipped.P99; math.Abs(before.Border.Shipped.P99-want) > 1e-5 || before.Inside.Shipped != before.Inside.Raw {
			t.Errorf("%s: EXR has %+v, and the bake a border of %v", c.Chunk, before, want)
		}
		if borders := []float64{8, 16, 8}[i]; math.Abs(after.Border.Length-borders) > 0.1 || math.Abs(after.Inside.Length-8) > 0.1 {
			t.Errorf("%s: measured %v m of border and %v m inside", c.Chunk, after.Border.Length, after.Inside.Length)
		}
		if after.Border.Shipped.Mean < 2*before.Border.Shipped.Mean || after.Inside.Shipped.Mean < 2*before.Inside.Shipped.Mean {
			t.Errorf("%s: BC6H has %+v, and EXR %+v", c.Chunk, after, before)
		}
		if x, z := after.Border.Worst.Position[0], after.Inside.Worst.Position[2]; math.Abs(math.Remainder(x, 8)) > 0.01 || math.Abs(z-5) > 0.01 {
			t.Errorf("%s: the worst border is at X %v, and the worst joint at Z %v", c.Chunk, x, z)
		}
	}
	for _, gate := range []string{"seam", "encoding_error"} {
		if !slices.ContainsFunc(packed.Failures, func(f quality.Failure) bool {
			return f.Gate == gate && strings.Contains(f.Where(), " in street.glb at ")
		}) {
			t.Errorf("%s does not fail in %+v", gate, packed.Failures)
		}
	}
}

func TestClippedTexelsAreCountedAndPlaced(t *testing.T) {
	p := newProject(t)
	want := 0
	for _, page := range p.chunk("2_0").Pages {
		for i, c := range page.Pix {
			if page.Coverage[i] == scene.Mapped && max(c.R, c.G, c.B) > 4.59482 {
				want++
			}
		}
	}
	report := p.export("unity", "encoding=dldr", "clipped=0.001", "seam=0")
	if report.Chunks[0].Clipped != 0 || report.Chunks[2].Clipped != want || len(report.Failures) != 1 {
		t.Fatalf("%+v, want %d clipped in the last chunk", report, want)
	}
	if at := report.Failures[0]; at.Objects[0].Name != "South_2" || at.Position.Sub(mgl64.Vec3{21, 0, 6}).Len() > 0.4 {
		t.Errorf("the brightest texel is at %+v, and not under the lamp", at)
	}
	ungated := p.export("unity", "encoding=dldr", "clipped=0").Clipping
	if report.Clipping != "" || !strings.Contains(ungated, `"South_2"`) {
		t.Errorf("clipping is told as %q with a gate, and %q without", report.Clipping, ungated)
	}
}

func TestUnityGetsItsOwnAxesAndNames(t *testing.T) {
	p := newProject(t)
	p.keepOnly("0_0")
	p.export("unity")
	chunk, entry := p.chunk("0_0"), p.record("0_0")
	var mesh struct{ Nodes []struct{ Name string } }
	p.must(json.Unmarshal(gltfOf(p.read("out/chunks/0_0/mesh.glb")), &mesh))
	for _, r := range entry.Renderers {
		const v = 0.25
		from := chunk.Renderers[r.Node].ScaleOffset
		if down, up := v*from[1]+from[3], (1-v)*r.ScaleOffset[1]+r.ScaleOffset[3]; math.Abs(float64(down+up-1)) > 1e-6 || mesh.Nodes[r.Node].Name != r.Name {
			t.Errorf("%+v, from %v", r, from)
		}
	}
	for i, got := range p.viaOIIO("out/chunks/0_0/" + entry.Pages[0].Direction) {
		if want := chunk.Pages[0].Maps[0].Pix[i]; chunk.Pages[0].Coverage[i] == scene.Mapped && (math.Abs(float64(got.R+want.R-1)) > 1e-3 || got.A != want.A) {
			t.Fatalf("direction %v became %v", want, got)
		}
	}
}

func TestPrefabsAreExportedOnceAndEveryMeshIsValid(t *testing.T) {
	p := newProject(t)
	p.save("prefabs/hut.glb", box("Hut", mgl64.Vec3{}, scene.Vec3{X: 1, Y: 1, Z: 1}))
	p.write("kiln.toml", []byte(settings+"[[place]]\nprefab = \"hut\"\nposition = [90, 0, 0]\n[[place]]\nprefab = \"hut\"\nposition = [95, 0, 0]\n"))
	_, err := p.bake()
	p.must(err)
	var meshes []string
	for _, target := range []string{"unity", "unreal", "gltf"} {
		r := p.export(target, "to="+target, "encoding="+map[string]string{"unity": "exr", "unreal": "png", "gltf": "rgbm"}[target])
		if len(r.Chunks) != 4 || r.Chunks[3].Chunk != "prefab.hut" || r.Chunks[3].Memory.Pages == 0 || r.Stream.Memory != r.Memory {
			t.Errorf("%s: %+v", target, r)
		}
		var manifest struct {
			Prefabs    []struct{ File, Hash string }
			Placements []any
		}
		p.readJSON(target+"/manifest.json", &manifest)
		if len(manifest.Placements) != 2 || manifest.Prefabs[0].Hash == "" {
			t.Errorf("%s: %+v", target, manifest)
		}
		found, _ := filepath.Glob(p.path(target + "/chunks/*/mesh.glb"))
		meshes = append(meshes, found...)
	}
	var mesh struct {
		Images   []struct{ URI string }
		Textures []struct{ Source int }
		Nodes    []struct {
			Extensions map[string]struct {
				LightMapTexture struct{ Index int }
				Scale, Offset   []float32
			}
		}
	}
	p.must(json.Unmarshal(gltfOf(p.read("gltf/chunks/2_0/mesh.glb")), &mesh))
	for i, r := range p.chunk("2_0").Renderers {
		bound := mesh.Nodes[i].Extensions["MX_lightmap"]
		page := mesh.Images[mesh.Textures[bound.LightMapTexture.Index].Source].URI
		if page != fmt.Sprintf("color-%d.png", r.Page) || !slices.Equal(append(bound.Scale, bound.Offset...), r.ScaleOffset[:]) {
			t.Errorf("node %d has %+v on %s", i, bound, page)
		}
	}
	testtool.ValidateGLTF(t, meshes...)
}
