package texture

import (
	"bytes"
	"image"
	"image/color/palette"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"

	"golang.org/x/image/bmp"
)

func allocatedBy(work func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

func TestCostCoversWhatDecodingAllocates(t *testing.T) {
	bounds := image.Rect(0, 0, 1024, 512)
	noisy := image.NewNRGBA(bounds)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noisy.Pix)
	opaque := image.NewRGBA(bounds)
	for i := range opaque.Pix {
		opaque.Pix[i] = 255
	}
	encoders := map[string]func(io.Writer, image.Image) error{
		"PNG": png.Encode, "BMP": bmp.Encode,
		"JPEG": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
	}
	for name, encode := range encoders {
		for _, m := range []image.Image{
			noisy, opaque, image.NewNRGBA64(bounds), image.NewGray(bounds), image.NewGray16(bounds),
			image.NewPaletted(bounds, palette.Plan9),
		} {
			var file bytes.Buffer
			if err := encode(&file, m); err != nil {
				t.Fatal(err)
			}
			const fixed = 200 << 10 // tables, windows and rows
			cost := CostOf(file.Bytes())
			got := allocatedBy(func() {
				if _, err := Decode(file.Bytes()); err != nil {
					t.Error(err)
				}
			})
			if want := cost.Bitmap + cost.Scratch; got > want+fixed || got < want/2 {
				t.Errorf("%T as %s: %d bytes were allocated, and the cost is %+v", m, name, got, cost)
			}
		}
	}
}
