package render

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

var red, green, blue = scene.RGB{R: 0.8}, scene.RGB{G: 0.8}, scene.RGB{B: 0.8}

func TestLitIsAlbedoTimesFilteredLightPlusEmission(t *testing.T) {
	material := matte(scene.RGB{R: 0.8, G: 0.4, B: 0.2})
	material.Emission = scene.RGB{B: 0.1}
	list := listOf(modelOf(pageOf(func(x, y int) float32 { return float32(x)/32 + float32(y)/64 }), floor("Floor", 0, material)))
	view := fromAbove(Lit)
	list.Stops, view.Exposure = 2, -1
	picture := drawn(t, passOf(t, view), list)
	for y := 2; y < 30; y++ {
		for x := 2; x < 30; x++ {
			light := ((float32(x)+0.5)/4-0.5)/32 + ((float32(y)+0.5)/4-0.5)/64
			wantLinear(t, "floor", picture.RGBAAt(x, y), material.BaseColor.Scale(light).Add(material.Emission).Scale(2))
		}
	}
}

func TestWhatARayPasses(t *testing.T) {
	with := func(change func(*scene.Material)) *scene.Material {
		m := matte(red)
		change(m)
		return m
	}
	mirrored, coarse := floor("Top", 1, matte(red)), floor("Top", 1, matte(red))
	mirrored.Transform = mirrored.Transform.Mul4(mgl64.Translate3D(1, 0, 0)).Mul4(mgl64.Scale3D(-1, 1, 1))
	coarse.LOD = 1
	for name, c := range map[string]struct {
		top         scene.Renderer
		left, right scene.RGB
	}{
		"solid":        {floor("Top", 1, matte(red)), red, red},
		"mirrored":     {mirrored, red, red},
		"back face":    {flipped(floor("Top", 1, matte(red))), green, green},
		"back to back": {flipped(floor("Top", 0, matte(red))), green, green},
		"double-sided": {flipped(floor("Top", 1, with(func(m *scene.Material) { m.DoubleSided = true }))), red, red},
		"coarse LOD":   {coarse, green, green},
		"cut-out": {floor("Top", 1, with(func(m *scene.Material) {
			m.AlphaMode, m.AlphaCutoff, m.BaseTexture = scene.AlphaMask, 0.5, &scene.Texture{Scale: scene.Vec2{X: 1, Y: 1}}
		})), red, green},
		"blended": {
			floor("Top", 1, with(func(m *scene.Material) { m.AlphaMode, m.BaseColor.A = scene.AlphaBlend, 0.25 })),
			scene.RGB{R: 0.2, G: 0.6}, scene.RGB{R: 0.2, G: 0.6},
		},
		"tinted glass": {
			floor("Top", 1, with(func(m *scene.Material) { m.Transmission, m.BaseColor.G = 1, 0.5 })),
			scene.RGB{G: 0.4}, scene.RGB{G: 0.4},
		},
	} {
		under := floor("withSun", 0, matte(green))
		for _, list := range []drawList{
			listOf(modelOf(evenly(1), c.top, under)),
			listOf(modelOf(evenly(1), under, c.top)),
			listOf(modelOf(evenly(1), under), modelOf(evenly(1), c.top)),
		} {
			picture := drawn(t, passOf(t, fromAbove(Lit)), list)
			for y := range 32 {
				wantLinear(t, name, picture.RGBAAt(8, y), c.left)
				wantLinear(t, name, picture.RGBAAt(24, y), c.right)
			}
		}
	}
}

func TestEachSideShowsItsOwnLightFromAnyDistance(t *testing.T) {
	sheet := backed(floor("Sheet", 0, matte(scene.Grey(1))))
	sheet.Transform = mgl64.HomogRotate3DZ(0.3).Mul4(sheet.Transform)
	list := listOf(modelOf(pageOf(func(x, _ int) float32 { return 0.8 - 0.6*float32(x/4) }), sheet))
	centre := mgl64.TransformCoordinate(mgl64.Vec3{0.5, 0, 0.5}, sheet.Transform)
	for _, distance := range []float64{5, 1e3, 1e4, 1e5} {
		for side, want := range map[float64]float32{1: 0.8, -1: 0.2} {
			v := fromAbove(Lit)
			eye := centre.Add(mgl64.Vec3{0.1, side, 0.4}.Mul(distance))
			v.Camera = Camera{Eye: eye, Target: centre, FieldOfView: 2 / distance}
			picture := drawn(t, passOf(t, v), list)
			for i := range 32 * 32 {
				wantLinear(t, fmt.Sprint(side*distance), picture.RGBAAt(i%32, i/32), scene.Grey(want))
			}
		}
	}
}

// Every pixel, from any camera and far from the origin, shows the floor that its ray meets first.
func TestChunksAgainstPlanes(t *testing.T) {
	random, home := rand.New(rand.NewPCG(1, 2)), mgl64.Vec3{1e6, 0, -2e6}
	near := func(reach float64) mgl64.Vec3 {
		return home.Add(mgl64.Vec3{random.Float64(), random.Float64(), random.Float64()}.Mul(reach))
	}
	list, places := drawList{Sky: blue}, []mgl64.Vec3{}
	for i := range 12 {
		r := floor("Floor", 0, matte(scene.RGB{R: float32(i+1) / 12}))
		places = append(places, near(16))
		r.Transform.SetCol(3, places[i].Vec4(1))
		list.Items = append(list.Items, drawItem{Model: modelOf(evenly(1), r)})
	}
	for range 30 {
		camera := Camera{Eye: near(24), Target: near(20), FieldOfView: math.Pi / 2}
		picture := drawn(t, passOf(t, View{Film: Film{Width: 37, Height: 21, PixelAspect: 0.5, Plain: true}, Camera: camera}), list)
		toWorld := mgl64.LookAtV(camera.Eye, camera.Target, worldUp).Mat3().Transpose()
		for i := range 37 * 21 {
			direction := toWorld.Mul3x1(mgl64.Vec3{0.5 * float64(i%37-18) / 10.5, float64(10-i/37) / 10.5, -1})
			want, least, onEdge := blue, math.Inf(1), false
			for k, place := range places {
				distance := (place[1] - camera.Eye[1]) / direction[1]
				at := camera.Eye.Add(direction.Mul(distance)).Sub(place)
				out := max(math.Abs(at[0]-4), math.Abs(at[2]-4)) - 4
				onEdge = onEdge || math.Abs(out) < 0.02
				if direction[1] < 0 && distance > 0 && distance < least && out < 0 {
					want, least = scene.RGB{R: float32(k+1) / 12}, distance
				}
			}
			if !onEdge {
				wantLinear(t, "pixel", picture.RGBAAt(i%37, i/37), want)
			}
		}
	}
}

func TestSupersamplingAveragesEdges(t *testing.T) {
	r := floor("Floor", 0, matte(red))
	r.Transform[12] = 4.125 // half of pixel 16
	view := fromAbove(Albedo)
	view.Supersample = 4
	wantLinear(t, "edge", drawn(t, passOf(t, view), listOf(modelOf(evenly(3), r))).RGBAAt(16, 9), red.Add(slate).Scale(0.5))
}

func TestModes(t *testing.T) {
	page := evenly(0.5)
	page.Coverage[2*8+1] = scene.Buried
	r := floor("Floor", 0, matte(red))
	list := listOf(modelOf(page, r))
	at := func(mode Mode, list drawList, x, y int) color.RGBA {
		return drawn(t, passOf(t, fromAbove(mode)), list).RGBAAt(x, y)
	}
	wantLinear(t, "light", at(Light, list, 9, 9), scene.Grey(0.5*lightModeAlbedo))
	wantLinear(t, "albedo", at(Albedo, list, 9, 9), red)
	if a := at(Checker, list, 8, 9); a != at(Checker, list, 11, 9) || a == at(Checker, list, 12, 9) || a != at(Checker, list, 12, 12) {
		t.Error("the checker's squares are not the texels")
	}
	if at(Charts, list, 2, 28) != at(Charts, list, 28, 2) {
		t.Error("one chart has two colours")
	}
	if chunkColor("0_0") == chunkColor("1_0") || chunkColor("0_0") == chunkColor("0_-1") || chunkColor("docks") == chunkColor("hill") {
		t.Error("two chunks have one colour")
	}
	wantLinear(t, "chunk", at(Chunks, list, 9, 9), chunkColor("0_0").Scale(relief(scene.Vec3{Y: 1})))

	wantLinear(t, "buried", at(Buried, list, 6, 10), magenta)
	lid := floor("Lid", 0.1, matte(green))
	lid.Page = -1
	covered := listOf(modelOf(page, r, lid))
	if over, beside := at(Buried, covered, 6, 10), at(Buried, covered, 20, 10); over.R <= over.G+40 || beside.R != beside.G {
		t.Errorf("through a lid, a buried texel is %v and another is %v", over, beside)
	}
	if c := at(Lit, covered, 9, 9); c.G < 128 || c.R != 0 {
		t.Errorf("an object without a lightmap is %v", c)
	}
}

func TestSeamsAreDrawnInTheirHeatAndDottedWhereHidden(t *testing.T) {
	count := func(y, size float64) (pixels int) {
		list := listOf(modelOf(evenly(1), floor("Floor", 0, matte(red))))
		list.Items[0].Seams = []seamLine{{mgl64.Vec3{-50, y, 4.1}, mgl64.Vec3{50, y, 4.1}, size}}
		view := fromAbove(Seams)
		view.SeamLimit = 0.1
		picture := drawn(t, passOf(t, view), list)
		for x := range 32 {
			if picture.RGBAAt(x, 16) == Heat(size/0.1) {
				pixels++
			}
		}
		return pixels
	}
	if seen, bad, mild, behind := count(0, 0.02), count(-9, 0.2), count(-9, 0.02), count(50, 0.2); seen != 32 || bad != 16 || mild != 0 || behind != 0 {
		t.Errorf("pixels of a seam in view %d, hidden and bad %d, hidden and mild %d, behind the eye %d", seen, bad, mild, behind)
	}
}

func TestPick(t *testing.T) {
	r := floor("Floor", 0, matte(red))
	r.ScaleOffset = [4]float32{0.5, 0.5, 0.5, 0}
	list := listOf(modelOf(evenly(2), r, flipped(floor("Ceiling", 3, matte(red)))))
	pass := passOf(t, fromAbove(Lit))
	spot := pass.pick(list, image.Pt(10, 25))
	if spot == nil || spot.Object.Name != "Floor" || spot.Chunk != "0_0" || spot.Texel != image.Pt(5, 3) ||
		math.Abs(float64(spot.Light.R)-2) > 1e-5 || spot.Position.Sub(mgl64.Vec3{10.5 / 4, 0, 25.5 / 4}).Len() > 1e-3 {
		t.Errorf("picked %+v", spot)
	}
	if pass.pick(list, image.Pt(32, 0)) != nil || pass.pick(drawList{}, image.Pt(3, 3)) != nil {
		t.Error("picked something where there is nothing")
	}
}

func TestThumbnailsStandInForModels(t *testing.T) {
	low, high := floor("Low", 0, matte(red)), floor("High", 2, matte(green))
	high.Transform[12] = 4
	models := []*Model{modelOf(pageOf(func(_, y int) float32 { return float32(y+4) / 12 }), low), modelOf(evenly(0.5), high)}
	world := models[0].bounds.Union(models[1].bounds)
	pass, err := newMapPass(MapView{Film{Width: 16, Height: 8, Plain: true}, scene.Box{Max: mgl64.Vec3{16, 0, 8}}}, world)
	if err != nil {
		t.Fatal(err)
	}
	if visible, large := pass.sees(world); !visible || large {
		t.Errorf("a small chunk is visible: %v, and large: %v", visible, large)
	}
	for _, list := range []drawList{listOf(models...), {Items: []drawItem{{thumbnail: models[0].thumbnail()}, {thumbnail: models[1].thumbnail()}}}} {
		picture := drawn(t, pass, list)
		for y := 1; y < 7; y++ {
			wantLinear(t, "low", picture.RGBAAt(2, y), red.Scale(float32(y+4)/12))
			wantLinear(t, "overlap", picture.RGBAAt(6, y), green.Scale(0.5))
			if c := picture.RGBAAt(14, y); c != (color.RGBA{}) {
				t.Fatalf("empty ground is %v", c)
			}
		}
		wantLinear(t, "in 3D", drawn(t, passOf(t, fromAbove(Lit)), list).RGBAAt(24, 16), green.Scale(0.5))
	}
}

func TestTreeIsKeptWhileTheTrianglesAre(t *testing.T) {
	first := modelOf(evenly(1), floor("Floor", 0, matte(red)), floor("Shelf", 1, matte(red)))
	next := func(y float64) *Model {
		renderers := []scene.Renderer{floor("Floor", 0, matte(blue)), floor("Shelf", y, matte(red))}
		return newModel(&scene.Chunk{Renderers: renderers, Pages: []*scene.Page{evenly(2)}}, nil, first)
	}
	if next(1).accel != first.accel || next(1.5).accel == first.accel {
		t.Error("the accel should be shared when only light and colour change, and only then")
	}
}

func TestBadViewsAreRefused(t *testing.T) {
	for name, change := range map[string]func(*View){
		"no size":     func(v *View) { v.Width = 0 },
		"huge":        func(v *View) { v.Height = 1 << 30 },
		"supersample": func(v *View) { v.Supersample = 99 },
		"exposure":    func(v *View) { v.Exposure = math.NaN() },
		"aspect":      func(v *View) { v.PixelAspect = -1 },
		"mode":        func(v *View) { v.Mode = "wire" },
		"eye":         func(v *View) { v.Camera.Eye[0] = math.Inf(1) },
		"projection":  func(v *View) { v.Camera.FieldOfView = 4 },
	} {
		view := fromAbove(Lit)
		change(&view)
		if _, err := newPass(view, scene.EmptyBox()); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestEmptyChunkShowsTheSky(t *testing.T) {
	m := newModel(&scene.Chunk{}, nil, nil)
	list := drawList{Sky: blue, Items: []drawItem{{Model: m}, {thumbnail: m.thumbnail()}, {}}}
	wantLinear(t, "sky", drawn(t, passOf(t, View{Film: Film{Width: 1, Height: 1, Plain: true}}), list).RGBAAt(0, 0), blue)
}

func TestCancelledDraw(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := passOf(t, fromAbove(Lit)).draw(ctx, drawList{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkTerminalFrame draws nine chunks of 2,000 small triangles each over a floor.
func BenchmarkTerminalFrame(b *testing.B) {
	random, world := rand.New(rand.NewPCG(5, 6)), scene.EmptyBox()
	var list drawList
	for i := range 9 {
		renderers := []scene.Renderer{floor("Floor", 0, matte(red))}
		renderers[0].Transform[12], renderers[0].Transform[14] = float64(8*(i%3)), float64(8*(i/3))
		for range 1000 {
			r := renderers[0]
			r.Transform = r.Transform.Mul4(mgl64.Translate3D(random.Float64(), 3*random.Float64(), random.Float64())).Mul4(mgl64.Scale3D(0.03, 1, 0.03))
			renderers = append(renderers, r)
		}
		model := modelOf(evenly(1), renderers...)
		list.Items, world = append(list.Items, drawItem{Model: model}), world.Union(model.bounds)
	}
	pass := passOf(b, View{Film: Film{Width: 200, Height: 120}, Camera: Camera{}.Framing(world, 200.0/120).Zoom(1.6)})
	for b.Loop() {
		drawn(b, pass, list)
	}
}

func BenchmarkMapOf1024Chunks(b *testing.B) {
	var list drawList
	for i := range 1024 {
		r := floor("Floor", 0, matte(red))
		r.Transform[12], r.Transform[14] = float64(8*(i%32)), float64(8*(i/32))
		list.Items = append(list.Items, drawItem{thumbnail: modelOf(evenly(1), r).thumbnail()})
	}
	world := scene.Box{Max: mgl64.Vec3{256, 0, 256}}
	pass, err := newMapPass(MapView{Film{Width: 200, Height: 120}, world}, world)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		drawn(b, pass, list)
	}
}

func TestTheSkyIsDrawnWhereItLies(t *testing.T) {
	list := drawList{SkyImage: scene.NewPicture(64, 32)}
	for i := range list.SkyImage.Pix {
		list.SkyImage.Pix[i] = scene.RGB{R: (float32(i%64) + 0.5) / 64, G: (float32(i/64) + 0.5) / 32}
	}
	for towards, want := range map[mgl64.Vec3]scene.RGB{
		{1, 0, 0}: {R: 0.5, G: 0.5}, {0, 1, 1}: {R: 0.75, G: 0.25}, {0, -1, -1}: {R: 0.25, G: 0.75}, {-1, 0, 0}: {R: 0.5, G: 0.5},
	} {
		view := View{Film: Film{Width: 1, Height: 1, Plain: true}, Camera: Camera{Target: towards}}
		wantLinear(t, fmt.Sprint(towards), drawn(t, passOf(t, view), list).RGBAAt(0, 0), want)
	}
}

func TestANormalMapTurnsTowardsTheBakedLight(t *testing.T) {
	// The image's top lies at -Z. Its left pixel leans to +X by 37°, and its right one to -Z.
	bumps := &scene.Bitmap{Width: 2, Height: 1, Pix: []uint8{204, 128, 230, 255, 128, 204, 230, 255}}
	material := matte(scene.Grey(1))
	material.NormalMap, material.NormalScale = &scene.Texture{Scale: scene.Vec2{X: 1, Y: 1}}, 1
	page, from := evenly(0.4), scene.Vec3{X: 0.6, Y: 0.6, Z: 0.3}
	stored := scene.RGBA{RGB: scene.RGB{R: (from.X + 1) / 2, G: (from.Y + 1) / 2, B: (from.Z + 1) / 2}, A: (from.Y + 1) / 2}
	page.Maps = []scene.Map{{Kind: scene.DirectionMap, Pix: slices.Repeat([]scene.RGBA{stored}, 64)}}
	chunk := &scene.Chunk{Renderers: []scene.Renderer{floor("Floor", 0, material)}, Pages: []*scene.Page{page}}
	list := listOf(newModel(chunk, func(scene.Hash) *scene.Bitmap { return bumps }, nil))
	picture := drawn(t, passOf(t, fromAbove(Lit)), list)
	for x, normal := range map[int]scene.Vec3{8: {X: 0.6, Y: 0.8}, 24: {Y: 0.8, Z: -0.6}} {
		wantLinear(t, "bump", picture.RGBAAt(x, 16), scene.Grey(0.4*(1+normal.Dot(from))/(1+from.Y)))
	}
}
