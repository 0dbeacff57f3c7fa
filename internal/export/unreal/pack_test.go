package unreal

import (
	"encoding/json"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"kiln/scene"
)

func worstMiss(got *scene.Picture, want []scene.RGB) (worst float32) {
	for i := range want {
		worst = max(worst, miss(got.Pix[i], want[i]))
	}
	return worst
}

func TestEveryLayoutDecodesToTheBake(t *testing.T) {
	chunk := testChunk()
	for _, o := range layouts() {
		p := mustPack(t, chunk, o)
		for set, limit := range map[string]float32{hq: 0.012, lq: 0.015} {
			if worst := worstMiss(decoded(p, set), chunk.Pages[0].Pix); !(worst < limit) {
				t.Errorf("%s of %+v misses by %g", set, o, worst)
			}
		}
	}
}

func TestTheBottomHalfDoublesHQsPrecision(t *testing.T) {
	chunk := testChunk()
	page := chunk.Pages[0]
	for i := range page.Pix {
		page.Pix[i] = scene.Grey(exp2(18*wave(i, 0) - 2))
	}
	for bottom, fine := range map[string]bool{none: false, withShadow: false, withAO: true} {
		p := mustPack(t, chunk, options(func(o *layout) { o.Bottom = bottom }))
		if worst := worstMiss(decoded(p, hq), page.Pix); (worst < 0.0005) != fine || worst > 0.03 {
			t.Errorf("with bottom %s it misses by %g", bottom, worst)
		}
	}
}

func TestChosenBytesBeatPlainRounding(t *testing.T) {
	chunk := testChunk()
	chosen := mustPack(t, chunk, defaults())
	plain := mustPack(t, chunk, options(func(o *layout) { o.Compressed = true }))
	for _, set := range []string{hq, lq} {
		got := worstMiss(decoded(chosen, set), chunk.Pages[0].Pix)
		rounded := worstMiss(decoded(plain, set), chunk.Pages[0].Pix)
		if !(got < rounded/2) {
			t.Errorf("%s misses by %g, and by %g with plain rounding", set, got, rounded)
		}
	}
}

func TestShapesAreWhatIsPacked(t *testing.T) {
	for _, o := range layouts() {
		for o.ShadowChannels = range 5 {
			var got []textureShape
			for _, texture := range mustPack(t, testChunk(), o).Textures {
				size := image.Pt(texture.Mips[0].Width, texture.Mips[0].Height)
				for n, mip := range texture.Mips {
					if image.Pt(mip.Width, mip.Height) != image.Pt(max(size.X>>n, 1), max(size.Y>>n, 1)) || texture.Channels < 4 && slices.ContainsFunc(mip.Pix, func(c color.NRGBA) bool { return c.A < 255 }) {
						t.Fatalf("level %d of %s in %+v is %d × %d, or has alpha", n, texture.Name, o, mip.Width, mip.Height)
					}
				}
				got = append(got, textureShape{texture.Name, size.X, size.Y, texture.Channels, len(texture.Mips)})
			}
			if want := o.Shapes(testWidth, testHeight); !slices.Equal(got, want) {
				t.Fatalf("%+v: got %v, want %v", o, got, want)
			}
		}
	}
}

func TestChoicesLeaveOutWhatTheySay(t *testing.T) {
	for _, c := range []struct {
		change func(*layout)
		want   []textureShape
	}{
		{func(o *layout) { o.LQ = false }, []textureShape{{hq, 64, 24, 4, 7}}},
		{func(o *layout) { o.HQ = false }, []textureShape{{lq, 64, 24, 3, 7}}},
		{func(o *layout) { o.HQ, o.Alpha = false, withAO }, []textureShape{{lq, 64, 24, 4, 7}}},
		{func(o *layout) { o.HQ, o.Bottom = false, withDirection }, []textureShape{{lq, 64, 48, 3, 4}}},
		{func(o *layout) { o.HQ, o.Bottom = false, withShadow }, []textureShape{{lq, 64, 48, 4, 4}}},
		{func(o *layout) { o.HQ, o.Bottom, o.ShadowChannels = false, withShadow, 3 }, []textureShape{{lq, 64, 48, 3, 4}}},
		{func(o *layout) { o.HQ, o.Shadow, o.ShadowChannels = false, true, 1 }, []textureShape{{lq, 64, 24, 3, 7}, {"shadow", 64, 24, 1, 7}}},
	} {
		if o := options(c.change); !slices.Equal(o.Shapes(64, 24), c.want) {
			t.Errorf("%+v: got %v, want %v", o, o.Shapes(64, 24), c.want)
		}
	}
}

// sparseChunk is mapped only in a 3×3 corner, which is ringed by far brighter padding.
func sparseChunk() *scene.Chunk {
	chunk := testChunk()
	page := chunk.Pages[0]
	for i := range page.Pix {
		switch corner := max(i%testWidth, i/testWidth); {
		case corner < 3:
			page.Pix[i], page.Maps[1].Pix[i].R = scene.Grey(0.5), 0.25
		case corner == 3:
			page.Pix[i], page.Coverage[i] = scene.Grey(4), scene.Padding
		default:
			page.Pix[i], page.Coverage[i] = scene.RGB{}, scene.Empty
		}
	}
	return chunk
}

func TestMipsAverageOnlyWhatIsMapped(t *testing.T) {
	p := mustPack(t, sparseChunk(), options(func(o *layout) { o.Bottom = withAO }))
	for n := range p.Size[2] {
		texture := level(p, n)[lq]
		light := lightCoding{}.Decode(p.BlendedTexel(lq, texture, 0, texture.Pix[0])).Scale(undirected)
		if ao := texelAt(texture, 0, texture.Height/2)[0]; miss(light, scene.Grey(0.5)) > 0.01 || abs(ao*ao-0.25) > 0.005 {
			t.Errorf("level %d has light %v and AO %g", n, light, ao*ao)
		}
	}
}

func TestCoverageOfEveryMip(t *testing.T) {
	p := mustPack(t, sparseChunk(), defaults())
	if want := []texelCount{{9, 375}, {4, 92}, {1, 23}, {1, 5}, {1, 0}}; !slices.Equal(p.Texels, want) {
		t.Errorf("got %v, want %v", p.Texels, want)
	}
	for _, c := range []struct {
		level, x, y int
		want        float32
	}{{0, 2, 2, 1}, {0, 3, 2, 0}, {1, 1, 0, 0.5}, {1, 1, 1, 0.25}, {2, 0, 0, 9.0 / 16}, {4, 0, 0, 9.0 / 384}} {
		if got := texelAt(p.coverage[c.level], c.x, c.y)[0]; abs(got-c.want) > 0.002 {
			t.Errorf("%+v: got %g", c, got)
		}
	}
}

func TestDebugViews(t *testing.T) {
	chunk := testChunk()
	chunk.Pages = append(chunk.Pages, chunk.Pages[0])
	chunk.Renderers = []scene.Renderer{
		{ScaleOffset: [4]float32{7.0 / testWidth, 0.5, 1.0 / testWidth, 0}},
		{ScaleOffset: [4]float32{3.0 / testWidth, 0.5, 9.0 / testWidth, 0}},
		{Page: 1, ScaleOffset: [4]float32{1, 1, 0, 0}},
	}
	o := options(func(o *layout) { o.Debug, o.Bottom, o.SkyGroup = "allocations", withDirection, "day" })
	p := mustPack(t, chunk, o)
	picture := decoded(p, hq)
	colors := map[rune]scene.RGB{'.': {}, 'r': {R: 1}, 'g': {G: 1}}
	for y, row := range map[int]string{1: ".rrrrrrr.rrr.", 2: ".rrgggrr.rrr.", 5: ".rrgggrr.rrr.", 6: ".rrrrrrr.rrr.", 8: "............."} {
		for x, want := range row {
			if got := picture.Pix[y*testWidth+x]; miss(got, colors[want]) > 0.02 {
				t.Errorf("at %d, %d: got %v, want %c", x, y, got, want)
			}
		}
	}

	var flats []scene.RGB
	for index := range chunk.Pages {
		p := options(func(o *layout) { o.Debug = debugFlat }).pack(chunk, index, nil)
		pix := decoded(p, lq).Pix
		flats = append(flats, slices.Compact(pix)...)
	}
	if len(flats) != 2 || miss(flats[0], flats[1]) < 0.3 {
		t.Errorf("two pages have the flat colours %v", flats)
	}
}

func TestExtremePagesStayFinite(t *testing.T) {
	for _, c := range []scene.RGB{{}, scene.Grey(1), {B: 65504}} {
		chunk := testChunk()
		for i := range chunk.Pages[0].Pix {
			chunk.Pages[0].Pix[i] = c
		}
		p := mustPack(t, chunk, defaults())
		_, err := json.Marshal(p)
		for _, set := range []string{hq, lq} {
			if worst := worstMiss(decoded(p, set), chunk.Pages[0].Pix); !(worst < 0.001) || err != nil {
				t.Errorf("%s of %v misses by %g (%v)", set, c, worst, err)
			}
		}
	}
}

func TestShadowsOfEachKind(t *testing.T) {
	chunk, o := testChunk(), options(func(o *layout) { o.Shadow = true })
	maps := &chunk.Pages[0].Maps
	(*maps)[3].Kind = scene.ShadowDistanceMap
	p := mustPack(t, chunk, o)
	if got := texelAt(level(p, 0)[shadowMap], 5, 0); p.Shadow != "distance" || abs(got[3]-surfaceAt(5).shadow[3]) > 0.002 {
		t.Errorf("got %s %v", p.Shadow, got)
	}
	*maps = nil
	p = mustPack(t, chunk, o)
	if pix := level(p, 0)[shadowMap].Pix; p.Shadow != "visibility" || slices.ContainsFunc(pix, func(c color.NRGBA) bool { return c != color.NRGBA{255, 255, 255, 255} }) {
		t.Errorf("with no mixed light there is a shadow of %s", p.Shadow)
	}
}

func TestErrorsNameTheSetting(t *testing.T) {
	chunk := testChunk()
	chunk.Pages[0].Maps = nil
	for want, change := range map[string]func(*layout){
		"direction = true":     func(o *layout) { o.Bottom = withDirection },
		"ao = true":            func(o *layout) { o.Alpha = withAO },
		"sky_occlusion = true": func(o *layout) { o.SkyOcclusion = true },
		`group = "dusk"`:       func(o *layout) { o.SkyGroup = "dusk" },
		"both off":             func(o *layout) { o.HQ, o.LQ = false, false },
		"needs lq":             func(o *layout) { o.Alpha, o.LQ = withAO, false },
	} {
		if err := options(change).check(chunk.Pages...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkPack(b *testing.B) {
	page := scene.NewPage(1024, 1024)
	for i := range page.Pix {
		page.Pix[i], page.Coverage[i] = surfaceAt(i%1000).light(), scene.Mapped
	}
	for b.Loop() {
		mustPack(b, &scene.Chunk{Pages: []*scene.Page{page}}, defaults())
	}
}
