package render

import (
	"image"
	"image/color"
	"math"
	"testing"

	"kiln/scene"
)

// twoCharts has one object on the left of its page and one on the right.
func twoCharts() *Model {
	left, right := floor("Left", 0, matte(red)), floor("Right", 1, matte(red))
	left.ScaleOffset, right.ScaleOffset = [4]float32{0.25, 0.5, 0.125, 0.25}, [4]float32{0.25, 0.5, 0.625, 0.25}
	page := pageOf(func(x, y int) float32 { return float32(y*8+x) / 64 })
	page.Coverage[63], page.Coverage[62], page.Coverage[61] = scene.Empty, scene.Padding, scene.Buried
	return modelOf(page, left, right)
}

func drawPage(t *testing.T, v PageView) *image.RGBA {
	t.Helper()
	v.Plain = true
	picture, err := twoCharts().drawPage(t.Context(), v, -math.Log2(lightModeAlbedo))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestPageShowsTheTexelUnderEachPixel(t *testing.T) {
	view := PageView{Film: Film{Width: 30, Height: 20, PixelAspect: 0.5}, Zoom: 4, Center: [2]float64{6, 2}}
	picture := drawPage(t, view)
	for i := range 30 * 20 {
		x, y := i%30, i/30
		texel := image.Pt((x+9)/4, (y+14)/2-10)
		if got := view.TexelUnder(image.Pt(x, y)); got != texel {
			t.Fatalf("pixel %d, %d is over %v, not %v", x, y, got, texel)
		}
		if texel.In(image.Rect(0, 0, 8, 8)) {
			wantLinear(t, "texel", picture.RGBAAt(x, y), scene.Grey(float32(texel.Y*8+texel.X)/64))
		} else if c := picture.RGBAAt(x, y); c != (color.RGBA{}) {
			t.Fatalf("beyond the page is %v", c)
		}
	}
}

func TestPageMipsAndOverlays(t *testing.T) {
	film := Film{Width: 64, Height: 64}
	wantLinear(t, "mip 1", drawPage(t, PageView{Film: film, Mip: 1}).RGBAAt(15, 15), scene.Grey((0+1+8+9)/4.0/64))
	wantLinear(t, "last mip", drawPage(t, PageView{Film: film, Mip: 99}).RGBAAt(1, 1), scene.Grey(30.0/64))

	plain, tinted := drawPage(t, PageView{Film: film}), drawPage(t, PageView{Film: film, Coverage: true})
	for x := 4; x < 64; x += 8 {
		if changed := plain.RGBAAt(x, 60) != tinted.RGBAAt(x, 60); changed != (x > 40) {
			t.Errorf("texel %d of the last row: tinted is %v", x/8, changed)
		}
	}
	outlined := drawPage(t, PageView{Film: film, Outlines: true})
	for x := range 64 {
		// The diagonals are inside the charts, and have no line.
		if changed := plain.RGBAAt(x, 32) != outlined.RGBAAt(x, 32); changed != (x%16 == 8) {
			t.Errorf("pixel %d: outlined is %v", x, changed)
		}
	}
}

func TestTexel(t *testing.T) {
	m := twoCharts()
	for at, name := range map[image.Point]string{{1, 3}: "Left", {3, 0}: "Left", {6, 4}: "Right", {6, 7}: "Right", {7, 7}: ""} {
		texel, err := m.Texel(PageView{}, at)
		if err != nil || texel.Object.Name != name || texel.Light.R != float32(at.Y*8+at.X)/64 {
			t.Errorf("at %v: %+v, %v", at, texel, err)
		}
	}
	if texel, err := m.Texel(PageView{Mip: 1}, image.Pt(1, 1)); err != nil || texel.Light.R != 4.5/64 {
		t.Errorf("at mip 1: %+v, %v", texel, err)
	}
	if texel, err := m.Texel(PageView{}, image.Pt(8, 0)); texel != nil || err != nil {
		t.Errorf("off the page: %+v, %v", texel, err)
	}
	for _, bad := range []PageView{{Page: 1}, {Page: -1}, {Mip: -1}} {
		if _, err := m.Texel(bad, image.Point{}); err == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
}
