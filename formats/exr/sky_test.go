package exr

import (
	"bytes"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"

	"kiln/scene"
)

func readSky(data []byte, reserve scene.Reserve) (*scene.Picture, error) {
	return ReadSky(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), reserve)
}

// floatRow returns an uncompressed image of one row and one float channel.
func floatRow(values ...float32) []byte {
	words := func(values ...uint32) (data []byte) {
		for _, v := range values {
			data = little.AppendUint32(data, v)
		}
		return data
	}
	attribute := func(name string, value []byte) []byte {
		return slices.Concat([]byte(name+"\x00type\x00"), words(uint32(len(value))), value)
	}
	window := words(0, 0, uint32(len(values)-1), 0)
	data := slices.Concat([]byte(magic), words(2), attribute("comments", make([]byte, 100_000)),
		attribute("channels", slices.Concat([]byte("Y\x00"), words(pixelFloat, 0, 1, 1), []byte{0})),
		attribute("compression", []byte{0}), attribute("dataWindow", window), attribute("displayWindow", window), []byte{0})
	data = append(data, words(uint32(len(data)+8), 0, 0, uint32(4*len(values)))...)
	for _, v := range values {
		data = little.AppendUint32(data, math.Float32bits(v))
	}
	return data
}

func TestInfinityBecomesTheBrightestFiniteValue(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	data := floatRow(inf, nan, -inf, 70000, -1, 0.5)
	want := []scene.RGB{scene.Grey(70000), {}, {}, scene.Grey(70000), {}, scene.Grey(0.5)}
	if got := mustDecode(t, data).Pix; !slices.Equal(got, want) {
		t.Errorf("decoded as %v", got)
	}
	if got, err := readSky(data, scene.Unlimited); err != nil || !slices.Equal(got.Pix, want) {
		t.Errorf("read as %v, %v", got, err)
	}
}

func TestALargeSkyIsNeverHeldWhole(t *testing.T) {
	const width, height = 16384, 128
	large := scene.NewPicture(width, height)
	for i := range large.Pix {
		large.Pix[i] = scene.RGB{R: float32(i % 8), G: float32(i / width), B: float32(i % width / 8)}
	}
	data := Encode(large)
	var before, after runtime.MemStats
	var reserved int64
	runtime.ReadMemStats(&before)
	sky, err := readSky(data, func(bytes int64) error { reserved += bytes; return nil })
	runtime.ReadMemStats(&after)
	if err != nil || sky.Width != 2048 || sky.Height != height {
		t.Fatal(err)
	}
	for i, got := range sky.Pix {
		if want := (scene.RGB{R: 3.5, G: float32(i / 2048), B: float32(i % 2048)}); got != want {
			t.Fatalf("pixel %d is %v, want %v", i, got, want)
		}
	}
	if took := int64(after.TotalAlloc - before.TotalAlloc); took > reserved+12*int64(len(sky.Pix))+1<<20 {
		t.Errorf("it took %d bytes, and reserved %d", took, reserved)
	}
	full := errors.New("no room")
	if _, err := readSky(data, func(int64) error { return full }); !errors.Is(err, full) {
		t.Errorf("without memory: %v", err)
	}
}
