package render

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/probe"
	"kiln/scene"
)

var white = scene.Grey(1)

// sunOf gives a texel that faces it the given light.
func sunOf(mode scene.LightMode, direction scene.Vec3, light float32) scene.Light {
	l := scene.Light{Name: "Sun", Direction: direction, Color: white, Intensity: light * math.Pi, Mode: mode}
	if mode >= scene.Shadowmask {
		l.Channel = 2
	}
	return l
}

func bulb(name string, at mgl64.Vec3, candela float32) scene.Light {
	return scene.Light{Name: name, Type: scene.Point, Position: at, Color: white, Intensity: candela, Mode: scene.Realtime}
}

func masked(page *scene.Page, kind scene.MapKind, green func(x int) float32) *scene.Page {
	m := scene.Map{Kind: kind, Pix: make([]scene.RGBA, len(page.Pix))}
	for i := range m.Pix {
		m.Pix[i] = scene.RGBA{RGB: scene.RGB{R: 1, G: green(i % page.Width)}, A: 0.25}
	}
	page.Maps = append(page.Maps, m)
	return page
}

// played draws a list from above. Pixel (x, y) sees the floor at ((x + ½) / 4, (y + ½) / 4).
func played(t *testing.T, game Game, list drawList, lights ...scene.Light) *image.RGBA {
	t.Helper()
	view := fromAbove(Lit)
	view.Game, list.Lights = game, lights
	return drawn(t, passOf(t, view), list)
}

func TestShadingModelsAgainstClosedForms(t *testing.T) {
	// The sun is 20° off the normal, and the eye on it. A roughness of ½ is an exponent of 30.
	const angle = 20 * math.Pi / 180
	cos := math.Cos(angle)
	paint := matte(scene.Grey(0.5))
	paint.Roughness = 0.5
	ground := floor("Floor", 0, paint)
	for shading, want := range map[Shading]float64{
		lambert:     0.5 * cos,
		halfLambert: 0.5 * (0.5*cos + 0.5) * (0.5*cos + 0.5),
		phong:       0.5*cos + 0.04*9.5/2*math.Pow(cos, 7.5)*cos,
		blinnPhong:  0.5*cos + 0.04*38/8*math.Pow(math.Cos(angle/2), 30)*cos,
	} {
		view, list := fromAbove(Lit), listOf(modelOf(evenly(0), ground))
		view.Width, view.Height, view.Game.Shading = 1, 1, shading
		list.Lights = []scene.Light{sunOf(scene.Realtime, scene.Vec3{X: float32(math.Sin(angle)), Y: float32(-cos)}, 0.5)}
		wantLinear(t, string(shading), drawn(t, passOf(t, view), list).RGBAAt(0, 0), scene.Grey(float32(0.5*want)))
	}
	if got := halfLambert.diffuse(-0.5); got != 0.0625 || lambert.diffuse(-0.5) != 0 {
		t.Errorf("120° from the light, half-lambert gives %g", got)
	}
}

func TestFalloffsAgainstClosedForms(t *testing.T) {
	const q = 4.0 / 9 // 2 m from a light with a range of 3
	for falloff, want := range map[scene.Falloff]float32{
		scene.FalloffGLTF: (1 - q*q) / 4, scene.FalloffURP: (1 - q*q) * (1 - q*q) / 4, scene.FalloffLegacy: 1 / (1 + 25*q),
	} {
		l := bulb("Bulb", mgl64.Vec3{2.125, 2, 2.125}, 2*math.Pi)
		l.Range, l.Falloff = 3, falloff
		picture := played(t, Game{}, listOf(modelOf(evenly(0), floor("Floor", 0, matte(white)))), l)
		wantLinear(t, fmt.Sprint("falloff ", falloff), picture.RGBAAt(8, 8), scene.Grey(2*want))
		wantLinear(t, "out of range", picture.RGBAAt(28, 8), scene.RGB{})
	}
}

func TestEachModeTakesItsShadowsWhereUnityDoes(t *testing.T) {
	// withSun a sun at 45°, a roof that is out of sight shades x < 2. The mask says that x > 6 is shaded.
	// The test object shades the floor round (4, 2).
	const bounced, direct = 0.2, 0.4
	down := scene.Vec3{X: 1, Y: -1}.Unit()
	roof := floor("Roof", 10, matte(white))
	roof.Transform[12] = -16
	for _, c := range []struct {
		mode                      scene.LightMode
		realtime                  bool
		roofed, open, ball, inked float32
	}{
		{scene.Realtime, false, 0, 1, 0, 1},
		{scene.Indirect, false, 0, 1, 0, 1},
		{scene.Shadowmask, false, 1, 1, 0, 0},
		{scene.Shadowmask, true, 0, 1, 0, 1},
		{scene.Subtractive, true, 1, 1, 0, 1},
	} {
		page := evenly(bounced)
		if c.mode == scene.Subtractive {
			page = evenly(bounced + direct)
		}
		masked(page, scene.ShadowmaskMap, func(x int) float32 { return float32(1 - x/6) })
		list := listOf(modelOf(page, floor("Floor", 0, matte(white))), modelOf(evenly(0), roof))
		view := fromAbove(Lit)
		list.Lights = []scene.Light{sunOf(c.mode, down, direct*math.Sqrt2)}
		view.Game = Game{Object: TestObject{matt, mgl64.Vec3{1, 3, 2}}, RealtimeShadows: c.realtime, ShadowDistance: 55}
		view.Width, view.Height = 512, 512
		picture := drawn(t, passOf(t, view), list)
		for at, lit := range map[image.Point]float32{{1, 6}: c.roofed, {4, 6}: c.open, {4, 2}: c.ball, {7, 6}: c.inked} {
			wantLinear(t, fmt.Sprint(c, at), picture.RGBAAt(64*at.X, 64*at.Y), scene.Grey(bounced+lit*direct))
		}
	}
}

func TestADistanceMaskHasASharpEdgeAndServesBeyondTheShadowDistance(t *testing.T) {
	page := masked(evenly(0), scene.ShadowDistanceMap, func(x int) float32 { return 0.5 + (float32(x)-3.5)/8 })
	view, list := fromAbove(Lit), listOf(modelOf(page, floor("Floor", 0, matte(white))))
	view.Game, list.Lights = Game{RealtimeShadows: true, ShadowDistance: 30}, []scene.Light{sunOf(scene.Shadowmask, scene.Vec3{Y: -1}, 0.8)}
	picture := drawn(t, passOf(t, view), list)
	for x, want := range map[int]float32{13: 0, 15: 0.375, 16: 0.625, 18: 1} {
		wantLinear(t, fmt.Sprint("column ", x), picture.RGBAAt(x, 9), scene.Grey(0.8*want))
	}
}

func TestLightsAreRanked(t *testing.T) {
	lights := []scene.Light{sunOf(scene.Indirect, slantedSun, 1e-3), bulb("short", mgl64.Vec3{3, 0, 0}, 1e4), bulb("vip", mgl64.Vec3{90, 0, 0}, 1)}
	lights[1].Range, lights[2].Important = 2, true
	for _, i := range []int{5, 2, 7, 1, 3, 8, 6, 4} {
		lights = append(lights, bulb(fmt.Sprint(i), mgl64.Vec3{0, 0, float64(2 * i)}, 10))
	}
	away := bulb("away", mgl64.Vec3{4, 0, 0}, 1e4)
	away.Type, away.Direction, away.OuterCone = scene.Spot, scene.Vec3{X: 1}, 0.5
	for count, want := range map[int]string{
		0:  "[[Sun vip 1 2 3] [4 5 6 7] [8]]",
		2:  "[[Sun vip 1] [2 3 4 5] [6 7 8]]",
		-1: "[[Sun vip] [1 2 3 4] [5 6 7 8]]",
	} {
		view := fromAbove(Tiers)
		view.Game = Game{Object: TestObject{Finish: matt}, PixelLights: count}
		var names [3][]string
		for _, l := range passOf(t, view).tiers(drawList{Lights: append(lights, away)}) {
			names[l.Tier] = append(names[l.Tier], l.Name)
		}
		if got := fmt.Sprint(names); got != want {
			t.Errorf("with %d per pixel the tiers are %s, not %s", count, got, want)
		}
	}
}

func TestEachTierIsShadedItsOwnWay(t *testing.T) {
	list := listOf(modelOf(evenly(0), floor("Floor", 0, matte(white))))
	l := bulb("Bulb", mgl64.Vec3{4, 2, 4}, 2*math.Pi)
	at := func(squared float64) float32 { return float32(2 * 2 / math.Pow(squared, 1.5)) } // I·h / πd³
	wantLinear(t, "per pixel", played(t, Game{}, list, l).RGBAAt(16, 16), scene.Grey(at(4+2*0.125*0.125)))
	wantLinear(t, "per vertex", played(t, Game{PixelLights: -1}, list, l).RGBAAt(16, 16), scene.Grey(at(36)))

	// Brighter lights below the floor push it into SH, which gives 17/16 of a light that is overhead.
	lights := append(slices.Repeat([]scene.Light{bulb("Below", mgl64.Vec3{4, -1, 4}, 50)}, 4), l)
	wantLinear(t, "in SH", played(t, Game{PixelLights: -1}, list, lights...).RGBAAt(3, 20), scene.Grey(at(4)*17/16))

	view := fromAbove(Tiers)
	view.Game.PixelLights, list.Lights, list.Stops = -1, lights, 20
	wantLinear(t, "its colour", drawn(t, passOf(t, view), list).RGBAAt(3, 20), tierColors[inSH].Scale(relief(scene.Vec3{Y: 1})))
}

// probed is a chunk whose probes span 20 m of x from left. Their light is 0.2 + x / 100 from every
// side, and half of the second channel's light reaches them.
func probed(left float64, renderers ...scene.Renderer) *scene.Chunk {
	set := &probe.Set{Tetrahedra: [][4]int32{{0, 1, 3, 7}, {0, 1, 5, 7}, {0, 2, 3, 7}, {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 4, 6, 7}}}
	for _, at := range corners(scene.Box{Min: mgl64.Vec3{left, -1, 1}, Max: mgl64.Vec3{left + 20, 2, 7}}) {
		p, light := probe.Probe{Position: at, Occlusion: [4]float32{1, 0.5, 1, 1}}, float32(0.2+at[0]/100)
		p.Light.AddAmbient([3]float32{light, light, light})
		set.Probes = append(set.Probes, p)
	}
	return &scene.Chunk{Renderers: renderers, Probes: set}
}

func TestProbesLightWhatMovesAcrossChunks(t *testing.T) {
	prop := tile(mgl64.Vec3{6, 0, 6}, matte(white))
	prop.Receive = scene.ReceiveProbes
	list := listOf(newModel(probed(-16), nil, nil), newModel(probed(4, prop), nil, nil))
	wantLinear(t, "a prop", played(t, Game{}, list).RGBAAt(25, 25), scene.Grey(0.265))
	for x := 10; x < 22; x++ {
		at := (float64(x) + 0.5) / 4
		game := Game{Object: TestObject{matt, mgl64.Vec3{at, -0.5, 4.125}}}
		wantLinear(t, "the ball", played(t, game, list).RGBAAt(x, 16), scene.Grey(0.7*float32(0.2+at/100)))
		for _, mode := range []scene.LightMode{scene.Shadowmask, scene.Subtractive} {
			picture := played(t, game, list, sunOf(mode, scene.Vec3{Y: -1}, 0.6))
			wantLinear(t, "the ball in half the sun", picture.RGBAAt(x, 16), scene.Grey(0.7*float32(0.5+at/100)))
		}
	}
}

func TestProbesShowAsBallsAndEdgesUnlessHidden(t *testing.T) {
	view := fromAbove(Lit)
	view.Width, view.Height, view.Game.Probes = 160, 160, true
	chunk := probed(4)
	picture := drawn(t, passOf(t, view), listOf(newModel(chunk, nil, nil)))
	wantLinear(t, "the ball at (4, 2, 1)", picture.RGBAAt(78, 16), scene.Grey(0.24*lightModeAlbedo))
	if picture.RGBAAt(130, 16) == picture.RGBAAt(130, 5) {
		t.Error("no edge runs from it along x")
	}
	covered := listOf(newModel(chunk, nil, nil), modelOf(evenly(1), floor("Lid", 3, matte(red))))
	with := drawn(t, passOf(t, view), covered)
	view.Game.Probes = false
	if !slices.Equal(with.Pix, drawn(t, passOf(t, view), covered).Pix) {
		t.Error("probes show through a lid")
	}
}

func TestReflectionsAreProjectedOntoTheirBox(t *testing.T) {
	// Each texel holds its own direction, by the KTX2 specification's table.
	var faces [6]*scene.Picture
	for face := range faces {
		faces[face] = scene.NewPicture(32, 32)
		for i := range faces[face].Pix {
			a, b := (float32(i%32)+0.5)/16-1, (float32(i/32)+0.5)/16-1
			d := [6][3]float32{{1, -b, -a}, {-1, -b, a}, {a, 1, b}, {a, -1, -b}, {a, -b, 1}, {-a, -b, -1}}[face]
			faces[face].Pix[i] = scene.RGB{R: d[0], G: d[1], B: d[2]}
		}
	}
	room := scene.Reflection{Position: mgl64.Vec3{4, 0, 4}, Box: scene.Box{Min: mgl64.Vec3{0, -4, 0}, Max: mgl64.Vec3{8, 4, 8}}, Mips: [][6]*scene.Picture{faces}}
	m, from := reflectionProbe{Reflection: &room, share: 1}, mgl64.Vec3{6, 1, 3}
	for _, wall := range []mgl64.Vec3{{8, 1, 6}, {0, -2, 1}, {3, 4, 6}, {5, -4, 2}, {1, 2, 8}, {7, -1, 0}} {
		got, want := m.read(m.project(from, wall.Sub(from).Normalize()), 0), wall.Sub(room.Position).Mul(0.25)
		if (mgl64.Vec3{float64(got.R), float64(got.G), float64(got.B)}).Sub(want).Len() > 1e-4 {
			t.Errorf("a ray to %v reads %v, not %v", wall, got, want)
		}
	}

	// The ball's top reflections the ceiling straight above it, which is off the probe's own zenith.
	chunk := probed(-8)
	chunk.Reflections = []scene.Reflection{room}
	view := fromAbove(Lit)
	view.Width, view.Height, view.Game.Object = 1, 1, TestObject{glossy, mgl64.Vec3{6, 0, 5}}
	view.Camera = Camera{Eye: mgl64.Vec3{6, 3, 5}, Target: view.Game.Object.Position}
	wantLinear(t, "the glossy ball", drawn(t, passOf(t, view), listOf(newModel(chunk, nil, nil))).RGBAAt(0, 0),
		scene.Grey(0.15*0.26).AddScaled(scene.RGB{R: 0.5, G: 1, B: 0.25}, glossyF0))
}

func TestChunksOutOfSightAreNeededOnlyForShadowsAndProbes(t *testing.T) {
	upSun := scene.Box{Min: mgl64.Vec3{-16, 0, 0}, Max: mgl64.Vec3{-8, 10, 8}}
	downSun := scene.Box{Min: mgl64.Vec3{16, 0, 0}, Max: mgl64.Vec3{24, 10, 8}}
	list := drawList{ChunkSize: 8, Lights: []scene.Light{sunOf(scene.Shadowmask, scene.Vec3{X: 1, Y: -1}.Unit(), 1)}}
	for game, want := range map[Game][2]bool{
		{}: {}, {RealtimeShadows: true}: {true, false}, {Object: TestObject{matt, mgl64.Vec3{15, 40, 4}}}: {false, true},
	} {
		view := fromAbove(Lit)
		view.Game = game
		if needed := passOf(t, view).neededUnseen(list); [2]bool{needed(upSun), needed(downSun)} != want {
			t.Errorf("%+v does not need just %v", game, want)
		}
	}
}

func TestEveryMapOfAPageIsShownAndRead(t *testing.T) {
	page := evenly(1)
	for _, kind := range []scene.MapKind{scene.DirectionMap, scene.AOMap, scene.SkyMap, scene.ShadowmaskMap, scene.GroupMap} {
		masked(page, kind, func(x int) float32 { return float32(x) / 8 })
	}
	page.Maps[4].Group = "lamps"
	m := modelOf(page, floor("Floor", 0, matte(red)))
	if got := fmt.Sprint(m.Maps(0)); got != "[color direction direction:a ao sky sky:a shadowmask:r shadowmask:g shadowmask:b shadowmask:a group:lamps]" {
		t.Errorf("the maps are %s", got)
	}
	for name, want := range map[string]color.RGBA{"direction": {255, 96, 0, 255}, "shadowmask:g": {96, 96, 96, 255}, "sky:a": {64, 64, 64, 255}, "group:lamps": {203, 130, 0, 255}} {
		picture, err := m.drawPage(t.Context(), PageView{Film: Film{Width: 8, Height: 8, Plain: true}, Map: name}, 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := picture.RGBAAt(3, 2); got.R != want.R || max(got.G, want.G)-min(got.G, want.G) > 1 {
			t.Errorf("%s is drawn as %v, not %v", name, got, want)
		}
	}
	if texel, err := m.Texel(PageView{Map: "shadowmask:g", Mip: 1}, image.Pt(4, 2)); err != nil || !texel.Single || texel.Light != scene.Grey(4.5/8) {
		t.Errorf("a texel of a mip reads %+v, %v", texel, err)
	}
	if _, err := m.Texel(PageView{Map: "gloss"}, image.Point{}); err == nil {
		t.Error("a map that is not there was read")
	}
}
