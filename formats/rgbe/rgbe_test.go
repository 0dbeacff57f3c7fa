package rgbe

import (
	"bytes"
	_ "embed"
	"io"
	"slices"
	"strings"
	"testing"

	"kiln/scene"
)

//go:embed testdata/ramp.hdr
var ramp []byte

const header = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"

func decode(data []byte) (*scene.Picture, error) {
	return ReadSky(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func TestDecodeReadsWhatOpenImageIOWrote(t *testing.T) {
	p, err := decode(ramp)
	if err != nil || p.Width != 37 || p.Height != 41 {
		t.Fatal(p, err)
	}
	for i, got := range p.Pix {
		want := scene.RGB{R: float32(i%37) / 4, G: float32(i/37) / 8, B: 2}
		if max(got.Sub(want).Peak(), want.Sub(got).Peak()) > want.Peak()/127 {
			t.Fatalf("pixel %d is %v, want %v", i, got, want)
		}
	}
}

func TestOrientationsAndOldRuns(t *testing.T) {
	const six = "\x01\x00\x00\x88\x02\x00\x00\x88\x03\x00\x00\x88\x04\x00\x00\x88\x05\x00\x00\x88\x06\x00\x00\x88"
	for text, want := range map[string][]float32{
		header + "-Y 2 +X 3\n" + six:                           {1, 2, 3, 4, 5, 6},
		header + "+Y 2 +X 3\n" + six:                           {4, 5, 6, 1, 2, 3},
		header + "-Y 2 -X 3\n" + six:                           {3, 2, 1, 6, 5, 4},
		header + "+X 3 -Y 2\n" + six:                           {1, 3, 5, 2, 4, 6},
		"#?RGBE\r\n\r\n-Y 2 +X 3 \r\n" + six:                   {1, 2, 3, 4, 5, 6},
		header + "-Y 1 +X 3\n\x07\x00\x00\x89\x01\x01\x01\x02": {14, 14, 14},
	} {
		p, err := decode([]byte(text))
		if err != nil || p.Width != 3 || !slices.EqualFunc(p.Pix, want, func(c scene.RGB, r float32) bool { return c.R == r }) {
			t.Errorf("%q: %v, %v", text, p, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, word := range map[string]string{
		"\x89PNG": "not a Radiance",
		"version https://git-lfs.github.com/spec/v1\n": "LFS",
		"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n":       "xyze",
		header + "-Y 99999 +X 99999\n":                 "limit",
		header + "-Y 16000 +X 16000\n1234":             "truncated",
		header + "-Y 1 +X 8\n\x02\x02\x00\x08\xff\x01": "damaged",
		string(ramp[:len(ramp)-1]):                     "truncated",
	} {
		if _, err := decode([]byte(text)); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%.60q: got %v, want %q", text, err, word)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(ramp)
	f.Add([]byte(header + "+X 1 +Y 3\n\x07\x00\x00\xff\x01\x01\x01\x02"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := decode(data)
		if err == nil && slices.ContainsFunc(p.Pix, func(c scene.RGB) bool { return !(c.Peak() <= 1e12) }) {
			t.Error("a pixel is too bright")
		}
	})
}
