package testtool

import (
	"bytes"
	"cmp"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"
)

// MeanError is the mean difference of the sRGB channels, as a share of their mean in the picture that is wanted.
func MeanError(got, want image.Image) float64 {
	var difference, sum float64
	bounds := want.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			var a, b [3]uint32
			a[0], a[1], a[2], _ = got.At(x, y).RGBA()
			b[0], b[1], b[2], _ = want.At(x, y).RGBA()
			for c := range a {
				difference, sum = difference+math.Abs(float64(a[c])-float64(b[c])), sum+float64(b[c])
			}
		}
	}
	return difference / sum
}

// Matches fails the test unless an engine's picture is within 3% of the one that is wanted.
func Matches(t testing.TB, name string, got, want image.Image) {
	t.Helper()
	off := MeanError(got, want)
	t.Logf("%s: mean error %.2f%%", name, 100*off)
	if !(off < 0.03) {
		t.Errorf("%s is off by more than 3%%; -artifacts keeps both pictures", name)
	}
	for suffix, picture := range map[string]image.Image{"-engine.png": got, "-render.png": want} {
		var file bytes.Buffer
		err := png.Encode(&file, picture)
		err = cmp.Or(err, os.WriteFile(filepath.Join(t.ArtifactDir(), name+suffix), file.Bytes(), 0o666))
		if err != nil {
			t.Fatal(err)
		}
	}
}
