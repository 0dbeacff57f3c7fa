package bc6h

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"kiln/formats/exr"
	"kiln/internal/base/testtool"
	"kiln/scene"
)

func decodeElsewhere(t *testing.T, width, height int, blocks []byte) *scene.Picture {
	t.Helper()
	in, out := filepath.Join(t.TempDir(), "in.dds"), filepath.Join(t.TempDir(), "out.exr")
	if err := os.WriteFile(in, DDS(width, height, [][][]byte{{blocks}}), 0o600); err != nil {
		t.Fatal(err)
	}
	testtool.Run(t, "oiiotool", in, "-d", "half", "--compression", "zip", "-o", out)
	data, _ := os.ReadFile(out)
	picture, err := exr.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestEveryModeAndShapeDecodesElsewhereAsItDoesHere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var blocks []block
	for _, m := range slices.Concat(oneRegionModes, twoRegionModes) {
		for partition := range partitions {
			b := block{mode: m, partition: partition}
			for c := range 3 {
				b.ends[0][c] = random.Int32N(1 << m.precision)
				low, high := b.reach(c)
				for end := 1; end < 2*m.regions; end++ {
					b.ends[end][c] = low + random.Int32N(high-low+1)
				}
			}
			for i := range b.indices {
				b.indices[i] = uint8(random.IntN(len(blends[m.regions])))
				if b.split().anchors(i) {
					b.indices[i] /= 2
				}
			}
			blocks = append(blocks, b)
		}
	}
	data := make([]byte, blockBytes*len(blocks))
	for i := range blocks {
		blocks[i].pack(data[blockBytes*i:])
	}
	theirs := decodeElsewhere(t, 4, 4*len(blocks), data)
	for n, b := range blocks {
		for i, index := range b.indices {
			var palette [16][3]float32
			b.palette(b.split().region(i), &palette)
			if got := theirs.Pix[16*n+i]; [3]float32{got.R, got.G, got.B} != palette[index] {
				t.Fatalf("mode %d, partition %d, texel %d: OpenImageIO reads %v, want %v", b.mode.code, b.partition, i, got, palette[index])
			}
		}
	}
}

func paint(width, height int, at func(x, y int) scene.RGB) *scene.Picture {
	p := scene.NewPicture(width, height)
	for i := range p.Pix {
		p.Pix[i] = at(i%width, i/width)
	}
	return p
}

func worstError(a, b *scene.Picture, weights []float32) (worst float64) {
	for i, c := range a.Pix {
		if d := b.Pix[i]; weights == nil || weights[i] > 0 {
			worst = max(worst, float64(max(c.R-d.R, d.R-c.R, c.G-d.G, d.G-c.G, c.B-d.B, d.B-c.B)/c.Luminance()))
		}
	}
	return worst
}

var sun, shade = scene.RGB{R: 9, G: 7, B: 4}, scene.RGB{R: 0.02, G: 0.03, B: 0.06}

func TestLightKeepsItsValue(t *testing.T) {
	for name, c := range map[string]struct {
		at    func(x, y int) scene.RGB
		limit float64
	}{
		"flat": {func(int, int) scene.RGB { return sun }, 0.002},
		"falling over 20 octaves": {func(x, y int) scene.RGB {
			return sun.Scale(float32(math.Exp2(float64(x+y)/8 - 10)))
		}, 0.04},
		"a shadow's edge": {func(x, _ int) scene.RGB { return map[bool]scene.RGB{true: sun, false: shade}[x < 41] }, 0.04},
	} {
		p := paint(82, 78, c.at) // neither side is whole blocks
		blocks, decoded, err := Encode(t.Context(), p, nil, 0)
		if worst := worstError(p, decoded, nil); err != nil || worst > c.limit {
			t.Errorf("%s: error %.4f, over %v (%v)", name, worst, c.limit, err)
		}
		if name == "a shadow's edge" && !slices.Equal(decodeElsewhere(t, p.Width, p.Height, blocks).Pix, decoded.Pix) {
			t.Errorf("%s: OpenImageIO reads another picture", name)
		}
	}
}

func TestTexelsOfNoWeightCostNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	weights := make([]float32, 16*16)
	p := paint(16, 16, func(x, y int) scene.RGB {
		if random.IntN(2) == 0 {
			return scene.RGB{R: 100 * random.Float32(), G: random.Float32(), B: 10 * random.Float32()}
		}
		weights[16*y+x] = 1
		return shade
	})
	if _, decoded, _ := Encode(t.Context(), p, weights, 0); worstError(p, decoded, weights) > 0.002 {
		t.Errorf("error %v", worstError(p, decoded, weights))
	}
}

func TestLightThatNoHalfHoldsIsClamped(t *testing.T) {
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	for from, want := range map[float32]float32{0: 0, -1: 0, nan: 0, infinity: 65504, 1e9: 65504} {
		if _, decoded, _ := Encode(t.Context(), paint(4, 4, func(int, int) scene.RGB { return scene.Grey(from) }), nil, 0); decoded.Pix[5] != scene.Grey(want) {
			t.Errorf("%v became %v", from, decoded.Pix[5])
		}
	}
}

func TestEncodingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Encode(ctx, scene.NewPicture(8, 8), nil, 0); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func BenchmarkEncode(b *testing.B) {
	random := rand.New(rand.NewPCG(5, 6))
	p := paint(256, 256, func(x, y int) scene.RGB {
		return shade.Add(sun.Scale(float32(max(math.Sin(float64(x)/9)*math.Cos(float64(y)/13), 0)))).Scale(1 + 0.05*random.Float32())
	})
	for b.Loop() {
		_, _, _ = Encode(b.Context(), p, nil, 0)
	}
	b.ReportMetric(float64(b.N*len(p.Pix))/b.Elapsed().Seconds(), "texels/s")
}
