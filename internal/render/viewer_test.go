package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color/palette"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/formats/exr"
	"kiln/formats/gltf"
	"kiln/scene"
	"kiln/scene/quality"
)

// viewTile is the i-th of a row of white floors of 8 m, evenly lit.
func viewTile(i int, light float32) *scene.Chunk {
	uv := []scene.Vec2{{X: 0, Y: 0}, {X: 0, Y: 1}, {X: 1, Y: 1}, {X: 1, Y: 0}}
	mesh := &scene.Mesh{UV0: uv, Lightmap: uv, Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2}}
	for _, p := range uv {
		mesh.Positions, mesh.Normals = append(mesh.Positions, scene.Vec3{X: 8 * p.X, Z: 8 * p.Y}), append(mesh.Normals, scene.Vec3{Y: 1})
	}
	page := scene.NewPage(8, 8)
	for k := range page.Pix {
		page.Pix[k], page.Coverage[k] = scene.Grey(light), scene.Mapped
	}
	object := scene.Object{
		Name: fmt.Sprint("Floor", i), File: "floors.glb", Mesh: mesh, Transform: mgl64.Translate3D(8*float64(i), 0, 0),
		Materials: []*scene.Material{{BaseColor: scene.RGBA{RGB: scene.Grey(1), A: 1}}},
	}
	return &scene.Chunk{
		ID: fmt.Sprint(i, "_0"), Pages: []*scene.Page{page},
		Renderers: []scene.Renderer{{Object: object, ScaleOffset: [4]float32{1, 1, 0, 0}}},
	}
}

func viewTileBounds(i int) scene.Box {
	return scene.Box{Min: mgl64.Vec3{8 * float64(i), 0, 0}, Max: mgl64.Vec3{8 * float64(i+1), 0, 8}}
}

func viewTilePlan(tiles int, current bool) (p Plan) {
	for i := range tiles {
		p.Chunks = append(p.Chunks, PlannedChunk{ID: fmt.Sprint(i, "_0"), Bounds: viewTileBounds(i)})
	}
	return p
}

// publishViewTiles writes a row of tiles as an output folder, and tells v of them unless it is nil.
func publishViewTiles(t *testing.T, dir string, v *Viewer, lights ...float32) {
	t.Helper()
	write := func(name string, data []byte, err error) {
		path := filepath.Join(dir, name)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	var entries []baked.Entry
	for i, light := range lights {
		chunk := viewTile(i, light)
		home := "chunks/" + chunk.ID + "/"
		mesh, err := gltf.Encode(&scene.Scene{Objects: []scene.Object{chunk.Renderers[0].Object}}, nil)
		write(home+"mesh.glb", mesh, err)
		write(home+"color.exr", exr.Encode(&chunk.Pages[0].Picture), nil)
		coverage := image.NewPaletted(image.Rect(0, 0, 8, 8), palette.Plan9)
		coverage.Pix = bytes.Repeat([]byte{byte(scene.Mapped)}, 64)
		var file bytes.Buffer
		err = png.Encode(&file, coverage)
		write(home+"coverage.png", file.Bytes(), err)
		write(home+"bake.json", []byte("{}"), nil)
		write(home+"chunk.json", []byte(`{"mesh": "mesh.glb", "pages": [{"color": "color.exr", "coverage": "coverage.png"}],
			"renderers": [{"node": 0, "page": 0, "scale_offset": [1, 1, 0, 0]}]}`), nil)
		entries = append(entries, baked.Entry{ID: chunk.ID, File: home + "chunk.json", Bounds: viewTileBounds(i)})
	}
	manifest, err := json.Marshal(map[string]any{"version": 1, "chunks": entries})
	write("manifest.json", manifest, err)
	for _, entry := range entries {
		if v != nil {
			v.Reload(entry.ID)
		}
	}
}

func viewOfTile(i int) View {
	return View{Film: Film{Width: 32, Height: 32}, Camera: Camera{}.At(viewTileBounds(i).Center(), 1)}
}

// wantTileLight checks the light in the middle of a tile, where 0 means that it is not there.
func wantTileLight(t *testing.T, v *Viewer, i int, before bool, want float32) {
	t.Helper()
	view := viewOfTile(i)
	view.Before = before
	spot, err := v.Pick(t.Context(), view, image.Pt(16, 16))
	if err != nil || (spot == nil) != (want == 0) || spot != nil && max(spot.Light.R-want, want-spot.Light.R) > 1e-3 {
		t.Errorf("tile %d, before %v: got %+v, %v; want the light %g", i, before, spot, err, want)
	}
}

func viewRowMap(tiles, pixelsEach int) MapView {
	return MapView{Film: Film{Width: tiles * pixelsEach, Height: pixelsEach}, Area: viewTileBounds(0).Union(viewTileBounds(tiles - 1))}
}

func viewFrame(t *testing.T) func(Frame, error) Frame {
	return func(frame Frame, err error) Frame {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return frame
	}
}

func TestViewerFollowsRounds(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "baked")
	v := NewViewer(dir, 0)
	if frame := viewFrame(t)(v.Draw(t.Context(), View{Film: Film{Width: 4, Height: 4}})); frame.Damage != nil || frame.Partial {
		t.Errorf("with no folder: %+v", frame)
	}

	v.SetPlan(viewTilePlan(2, false))
	publishViewTiles(t, dir, v, 0.25)
	wantTileLight(t, v, 0, false, 0.25)
	wantTileLight(t, v, 1, false, 0)
	publishViewTiles(t, dir, v, 1, 2)
	wantTileLight(t, v, 0, false, 1)
	wantTileLight(t, v, 1, false, 2)
	if v.HasBefore() {
		t.Error("the first round has a before")
	}

	v.EndRound()
	publishViewTiles(t, dir, v, 3) // the first light comes before the plan
	v.SetPlan(viewTilePlan(1, false))
	publishViewTiles(t, dir, v, 4)
	v.EndRound()
	v.SetPlan(viewTilePlan(1, true)) // a round that changes nothing keeps the flip
	wantTileLight(t, v, 0, false, 4)
	wantTileLight(t, v, 1, false, 0)
	wantTileLight(t, v, 0, true, 1)
	wantTileLight(t, v, 1, true, 2)
	if !v.HasBefore() || v.Bounds() != viewTileBounds(0) {
		t.Errorf("has a before: %v; bounds: %v", v.HasBefore(), v.Bounds())
	}

	v.EndRound()
	publishViewTiles(t, dir, v, 5)
	wantTileLight(t, v, 0, true, 4)
	wantTileLight(t, v, 0, false, 5)
}

func TestViewerKeepsToItsBudget(t *testing.T) {
	const tiles = 12
	dir := t.TempDir()
	publishViewTiles(t, dir, nil, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)
	v := NewViewer(dir, 0)
	wantTileLight(t, v, 0, false, 1)
	v.cache.budget = 4 * v.cache.now["0_0"].bytes
	for i := range 2 * tiles {
		wantTileLight(t, v, i%tiles, false, float32(i%tiles+1))
	}
	picture := viewFrame(t)(v.DrawMap(t.Context(), viewRowMap(tiles, 40))).Image
	models := 0
	for i := range tiles {
		if c := picture.RGBAAt(40*i+20, 20); c.A != 255 || i > 0 && c.R <= picture.RGBAAt(40*i-20, 20).R {
			t.Errorf("tile %d is %v on the map", i, c)
		}
		if v.cache.now[fmt.Sprint(i, "_0")].model != nil {
			models++
		}
	}
	if models > 4 {
		t.Errorf("%d models are held", models)
	}
}

func TestImpatientViewerDrawsWhatItHas(t *testing.T) {
	dir := t.TempDir()
	publishViewTiles(t, dir, nil, 1, 1, 1)
	v := NewViewer(dir, time.Nanosecond)
	settle := func() (first Frame) {
		for i := range 3 {
			frame := viewFrame(t)(v.DrawMap(t.Context(), viewRowMap(3, 1)))
			if i == 0 {
				first = frame
			}
			if !frame.Partial {
				if covered := strings.Count(string(frame.Image.Pix), "\xff"); covered != 3 {
					t.Errorf("a whole map has %d tiles", covered)
				}
				return first
			}
		}
		t.Fatal("three pictures did not read three chunks")
		return first
	}
	settle()
	v.SetPlan(viewTilePlan(3, false))
	publishViewTiles(t, dir, v, 2, 2, 2)
	if covered := strings.Count(string(settle().Image.Pix), "\xff"); covered != 3 {
		t.Errorf("only %d tiles stayed in view while they were read again", covered)
	}
}

func TestViewerLeavesOutADamagedChunkUntilItIsPublishedAgain(t *testing.T) {
	dir := t.TempDir()
	publishViewTiles(t, dir, nil, 1, 2)
	if err := os.WriteFile(filepath.Join(dir, "chunks", "1_0", "chunk.json"), []byte("{"), 0o666); err != nil {
		t.Fatal(err)
	}
	v := NewViewer(dir, 0)
	frame := viewFrame(t)(v.DrawMap(t.Context(), viewRowMap(2, 1)))
	if frame.Damage == nil || !strings.Contains(frame.Damage.Error(), "chunk.json") || frame.Image.Pix[3] != 255 || frame.Image.Pix[7] != 0 {
		t.Errorf("got %v and the pixels %v", frame.Damage, frame.Image.Pix)
	}
	if _, err := v.Model(t.Context(), "1_0", false); err == nil {
		t.Error("a damaged chunk has pages")
	}
	publishViewTiles(t, dir, v, 1, 3)
	wantTileLight(t, v, 1, false, 3)
}

func TestViewerExposureHoldsThroughAnEdit(t *testing.T) {
	dir := t.TempDir()
	v := NewViewer(dir, 0)
	shown := func(light float32) uint8 {
		publishViewTiles(t, dir, v, light)
		return viewFrame(t)(v.Draw(t.Context(), viewOfTile(0))).Image.RGBAAt(16, 16).R
	}
	if first, dimmed, changed := shown(256), shown(128), shown(1); dimmed >= first-20 || changed != first {
		t.Errorf("at first %d, at half the light %d, in quite other light %d", first, dimmed, changed)
	}
}

func TestViewerShowsMeasuredSeamsAndPages(t *testing.T) {
	dir := t.TempDir()
	v := NewViewer(dir, 0)
	publishViewTiles(t, dir, v, 2)
	view := viewOfTile(0)
	view.Mode = Seams
	hot := func() bool {
		c := Heat(1)
		return strings.Contains(string(viewFrame(t)(v.Draw(t.Context(), view)).Image.Pix), string([]byte{c.R, c.G, c.B}))
	}
	before := hot()
	seam := quality.Seam{From: mgl64.Vec3{4, 0, 0}, To: mgl64.Vec3{4, 0, 8}, Shipped: 0.5}
	v.SetSeams("0_0", &quality.Measures{Seams: quality.Seams{Worst: []quality.Seam{seam}}})
	if before || !hot() {
		t.Errorf("the seam shows before it is measured: %v, and after: %v", before, hot())
	}

	page := PageView{Film: view.Film, Chunk: "0_0"}
	model, err := v.Model(t.Context(), "0_0", false)
	if err != nil {
		t.Fatal(err)
	}
	sizes := model.Pages()
	texel, _ := model.Texel(page, image.Pt(3, 3))
	if len(sizes) != 1 || sizes[0] != image.Pt(8, 8) || texel == nil || texel.Light.G != 2 || texel.Object.Name != "Floor0" {
		t.Errorf("pages %v, texel %+v", sizes, texel)
	}
	page.Chunk = "9_9"
	if _, err := v.DrawPage(t.Context(), page); err == nil {
		t.Error("a chunk that is not there has a page")
	}
}

func TestViewerIsSharedAndCancelled(t *testing.T) {
	dir := t.TempDir()
	publishViewTiles(t, dir, nil, 1, 1, 1)
	v := NewViewer(dir, time.Microsecond)
	ctx, cancel := context.WithCancel(t.Context())
	var painters sync.WaitGroup
	for i, mode := range []Mode{Lit, Charts, Seams} {
		painters.Go(func() {
			view := viewOfTile(i)
			view.Mode, view.Before = mode, i == 1
			var err error
			for err == nil {
				_, err = v.Draw(ctx, view)
			}
			if !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		})
	}
	for round := range 10 {
		v.SetPlan(viewTilePlan(3, false))
		v.Reload(fmt.Sprint(round%3, "_0"))
		v.EndRound()
		viewFrame(t)(v.DrawMap(t.Context(), viewRowMap(3, 40)))
		v.Reload("1_0")
	}
	cancel()
	painters.Wait()
}
