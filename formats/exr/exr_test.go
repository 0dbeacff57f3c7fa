package exr

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"kiln/formats/internal/halves"
	"kiln/internal/base/testtool"
	"kiln/scene"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustDecode(t testing.TB, data []byte) *scene.Picture {
	t.Helper()
	p, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func ramp(x, y int) scene.RGB { return scene.RGB{R: float32(x) / 4, G: float32(y) / 8, B: 2} }

func TestDecodeReadsWhatOpenImageIOWrote(t *testing.T) {
	type expected struct {
		width, height int
		at            func(x, y int) scene.RGB
	}
	cases := map[string]expected{
		"luminance": {37, 41, func(x, y int) scene.RGB { return scene.Grey(ramp(x, y).R) }},
		"overscan":  {20, 30, func(x, y int) scene.RGB { return ramp(x+4, y+6) }},
		"cropped": {37, 41, func(x, y int) scene.RGB {
			if x < 5 || x >= 25 || y < 3 || y >= 33 {
				return scene.RGB{}
			}
			return ramp(x, y)
		}},
	}
	for name := range strings.FieldsSeq(`half-none half-rle half-zips half-zip half-piz half-pxr24
		float-rle float-zips float-zip float-piz float-pxr24 mixed layer parts tiled mipmapped`) {
		cases[name] = expected{37, 41, ramp}
	}
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			p := mustDecode(t, read(t, "testdata/"+name+".exr"))
			if p.Width != want.width || p.Height != want.height {
				t.Fatalf("size %d × %d", p.Width, p.Height)
			}
			for i, got := range p.Pix {
				c := want.at(i%p.Width, i/p.Width)
				if max(got.Sub(c).Peak(), c.Sub(got).Peak()) > 1e-4 {
					t.Fatalf("pixel %d is %v, want %v", i, got, c)
				}
			}
		})
	}
}

// noise has more different halves than the narrow wavelet of PIZ can hold, and a flat part.
func noise(width, height int) *scene.Picture {
	random, p := rand.New(rand.NewPCG(1, 2)), scene.NewPicture(width, height)
	value := func() float32 { return float16.Frombits(uint16(random.IntN(0x7c00))).Float32() }
	for i := range p.Pix {
		if i%width < width/3 {
			p.Pix[i] = scene.RGB{R: value(), G: value(), B: value()}
		}
	}
	return p
}

func TestEncodeRoundTrips(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {3, 16}, {7, 17}, {300, 70}} {
		p := noise(size[0], size[1])
		data := Encode(p)
		if !slices.Equal(mustDecode(t, data).Pix, p.Pix) || !bytes.Equal(data, Encode(p)) {
			t.Errorf("%v does not come back, or not with the same bytes", size)
		}
	}
}

func TestOpenImageIOReadsWhatEncodeWrote(t *testing.T) {
	testtool.Program(t, "oiiotool")
	p, in, out := noise(1001, 75), filepath.Join(t.TempDir(), "in.exr"), filepath.Join(t.TempDir(), "out.exr")
	if err := os.WriteFile(in, Encode(p), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := exec.Command("oiiotool", in, "--compression", "piz", "-o", out).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	if !slices.Equal(mustDecode(t, read(t, out)).Pix, p.Pix) {
		t.Error("the pixels changed")
	}
}

func TestValuesOutOfRangeAreHarmless(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	wild := []scene.RGB{{R: nan, G: inf, B: -inf}, {R: 70000, G: -1, B: 0.5}}
	got := mustDecode(t, Encode(&scene.Picture{Width: 2, Height: 1, Pix: wild})).Pix
	if want := []scene.RGB{{G: 65504}, {R: 65504, B: 0.5}}; !slices.Equal(got, want) {
		t.Errorf("encoded as %v, want %v", got, want)
	}
}

func TestRefusals(t *testing.T) {
	whole := Encode(noise(64, 64))
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-100] ^= 0x55
	for word, data := range map[string][]byte{
		"not an OpenEXR": []byte("\x89PNG"),
		"LFS":            []byte("version https://git-lfs.github.com/spec/v1\n"),
		"oiiotool":       read(t, "testdata/dwaa.exr"),
		"damaged":        flipped,
		"limit":          appendHeader(nil, 100000, 10, "BGR", halves.Half),
		"truncated":      append(appendHeader(nil, 16384, 16384, "BGR", halves.Half), make([]byte, 9000)...),
	} {
		if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want %q", err, word)
		}
	}
	for size := 4; size < len(whole); size += 37 {
		if _, err := Decode(whole[:size]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("cut at %d: %v", size, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for name := range strings.FieldsSeq("half-rle half-zip half-piz float-pxr24 mixed tiled parts overscan") {
		f.Add(read(f, "testdata/"+name+".exr"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Decode(data)
		if err == nil && slices.ContainsFunc(p.Pix, func(c scene.RGB) bool { return !(min(c.R, c.G, c.B) >= 0 && c.Peak() <= 1e12) }) {
			t.Error("a pixel is negative or not finite")
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	random, p := rand.New(rand.NewPCG(1, 2)), scene.NewPicture(1024, 1024)
	for i := range p.Pix {
		p.Pix[i] = ramp(i%1024, i/1024).Scale(1 + random.Float32()/50)
	}
	for b.Loop() {
		Encode(p)
	}
}
