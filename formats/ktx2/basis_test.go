package ktx2

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"kiln/internal/base/testtool"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sampleFile(name string) []byte { return must(os.ReadFile("testdata/" + name + ".ktx2")) }

// edited returns a sample with another header, and with payload as its level unless that is nil.
func edited(name string, payload []byte, edit func(*header)) []byte {
	f := must(openBasis(sampleFile(name)))
	edit(&f.header)
	if payload != nil {
		f.top = level{uint64(len(f.data)), uint64(len(payload)), uint64(len(payload))}
	}
	must(binary.Encode(f.data[must(binary.Encode(f.data, little, f.header)):], little, f.top))
	return append(f.data, payload...)
}

// Random blocks reach the modes, patterns and ends that an encoder seldom chooses.
func randomUASTC(t *testing.T) []byte {
	const side = 128 // in blocks
	random, blocks := rand.NewChaCha8([32]byte{}), []byte{}
	modes := map[*uastcMode]bool{}
	for one := make([]byte, 16); len(blocks) < 16*side*side; {
		must(random.Read(one))
		if decodeUASTC(one, new(block)) {
			blocks, modes[modeOf(one[0])] = append(blocks, one...), true
		}
	}
	if len(modes) != 19 || len(twoSubsets) != 30 || len(twoSubsetsOfMode7) != 19 || len(threeSubsets) != 11 {
		t.Error("a mode or a pattern is missing")
	}
	return edited("uastc", blocks, func(h *header) { h.Width, h.Height = 4*side, 4*side })
}

func TestTexturesDecodeAsBasisDecodesThem(t *testing.T) {
	random := filepath.Join(t.TempDir(), "random.ktx2")
	if err := os.WriteFile(random, randomUASTC(t), 0o600); err != nil {
		t.Fatal(err)
	}
	files := append(must(filepath.Glob("testdata/*.ktx2")), random)
	var want [][]byte
	args := append([]string{"testdata/transcode.cjs", testtool.NodeModule(t, "three")}, files...)
	if err := json.Unmarshal(testtool.Run(t, "node", args...), &want); err != nil {
		t.Fatal(err)
	}
	for i, file := range files {
		got, err := DecodeBasis(must(os.ReadFile(file)))
		if err != nil || !bytes.Equal(got.(*image.NRGBA).Pix, want[i]) {
			t.Errorf("%s: the pixels differ, or %v", file, err)
		}
	}
}

func TestBadTexturesAreRefused(t *testing.T) {
	bomb := must(zstd.NewWriter(nil)).EncodeAll(make([]byte, 1<<20), nil)
	for word, data := range map[string][]byte{
		"cubemap":         edited("uastc", nil, func(h *header) { h.Faces = 6 }),
		"neither":         edited("uastc", nil, func(h *header) { h.Supercompression = 3 }),
		"limit":           edited("etc1s", nil, func(h *header) { h.Width = 1 << 31 }),
		"truncated":       edited("uastc", nil, func(h *header) { h.Width = 4096 }),
		"ETC1S data":      edited("etc1s", nil, func(h *header) { h.Width = 4096 }),
		"not valid UASTC": edited("uastc", bytes.Repeat([]byte{0x45}, 4096), func(*header) {}),
		"exceeds":         edited("uastc-zstd", bomb, func(*header) {}),
	} {
		if _, err := DecodeBasis(data); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want %q", err, word)
		}
	}
	for _, name := range []string{"etc1s", "uastc-zstd"} {
		data := sampleFile(name)
		for n := range data {
			if _, err := BasisConfig(data[:n]); err == nil {
				t.Fatalf("%s is accepted with %d of its %d bytes", name, n, len(data))
			}
		}
	}
}

func FuzzDecodeBasis(f *testing.F) {
	for _, file := range must(filepath.Glob("testdata/*.ktx2")) {
		f.Add(must(os.ReadFile(file)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		size, err := BasisConfig(data)
		if err != nil || size.Width > 512 || size.Height > 512 {
			return
		}
		if m, err := DecodeBasis(data); err == nil && m.Bounds().Size() != image.Pt(size.Width, size.Height) {
			t.Errorf("the image is %v, and its header says %+v", m.Bounds(), size)
		}
	})
}
