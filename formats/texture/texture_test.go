package texture

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// tolerances holds the mean error that each image may have, in levels of 255.
var tolerances = map[string]float64{
	"ramp.png": 0, "ramp.bmp": 0, "ramp.tga": 0, "runs.tga": 0, "alpha.png": 0, "alpha16.png": 0,
	"alpha.tga": 1, "ramp.jpg": 4, "lossy.webp": 4,
}

func TestDecodeReadsWhatOpenImageIOWrote(t *testing.T) {
	for name, tolerance := range tolerances {
		t.Run(name, func(t *testing.T) {
			data, alpha, total := read(t, name), 255, 0
			if strings.HasPrefix(name, "alpha") {
				alpha = 102
			}
			b, err := Decode(data)
			if w, h, _ := Size(data); err != nil || w != 16 || h != 16 {
				t.Fatal(w, h, err)
			}
			for i, got := range b.Pix {
				want := [4]int{i / 4 % 16 * 17, i / 64 * 17, 51, alpha}[i%4]
				total += max(int(got)-want, want-int(got))
			}
			if mean := float64(total) / float64(len(b.Pix)); mean > tolerance {
				t.Errorf("mean error %.2f", mean)
			}

			out, extension, err := Portable(data)
			kept := filepath.Ext(name) == ".png" || filepath.Ext(name) == ".jpg"
			if err != nil || bytes.Equal(out, data) != kept || (extension == ".jpg") != (name == "ramp.jpg") {
				t.Fatal(extension, err)
			}
			if again, err := Decode(out); err != nil || !bytes.Equal(again.Pix, b.Pix) {
				t.Errorf("the portable image differs: %v", err)
			}
		})
	}
}

// tga returns the header of an image two pixels wide and one high.
func tga(kind, depth, flags byte) []byte {
	return []byte{2: kind, 12: 2, 14: 1, 16: depth, 17: flags}
}

func TestKindsOfTGA(t *testing.T) {
	indexed := append(tga(tgaIndexed, 8, 0), 3, 2, 1, 6, 5, 4, 1, 0)
	indexed[1], indexed[5], indexed[7] = 1, 2, 24
	for name, c := range map[string][2][]byte{
		"indexed":      {indexed, {4, 5, 6, 255, 1, 2, 3, 255}},
		"grey run":     {append(tga(tgaGrey|tgaRuns, 8, 0), 129, 9), {9, 9, 9, 255, 9, 9, 9, 255}},
		"from right":   {append(tga(tgaGrey, 8, tgaFromRight), 1, 2), {2, 2, 2, 255, 1, 1, 1, 255}},
		"16 bits":      {append(tga(tgaColor, 16, 1), 0, 0xfc, 31, 0), {255, 0, 0, 255, 0, 0, 255, 0}},
		"unused alpha": {append(tga(tgaColor, 32, 0), 3, 2, 1, 0, 6, 5, 4, 0), {1, 2, 3, 255, 4, 5, 6, 255}},
	} {
		if b, err := Decode(c[0]); err != nil || !bytes.Equal(b.Pix, c[1]) {
			t.Errorf("%s: %v, %v", name, b, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	wide := append(tga(tgaGrey, 8, 0), make([]byte, 1<<16)...)
	wide[13] = 0xff
	for word, data := range map[string][]byte{
		"not a PNG":     []byte("a private note, long enough to fill a header"),
		"KTX2 image is": []byte("\xabKTX 20\xbb\r\n\x1a\n"),
		"damaged":       read(t, "ramp.png")[:20],
		"limit":         wide,
	} {
		if _, _, err := Portable(data); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want %q", err, word)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for name := range tolerances {
		f.Add(read(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if w, h, err := Size(data); err != nil || w*h > 1<<20 {
			return
		}
		if b, err := Decode(data); err == nil && (len(b.Pix) == 0 || len(b.Pix) != 4*b.Width*b.Height) {
			t.Errorf("%d bytes for %d × %d", len(b.Pix), b.Width, b.Height)
		}
	})
}
