package bake_test

import (
	"fmt"
	"testing"
)

func TestPagesHoldLightOfAnyStrength(t *testing.T) {
	plain := junction(32).bake(t)
	for _, gain := range []float32{1 << 24, 1.0 / (1 << 24)} {
		w := junction(32)
		w.sky.Color = w.sky.Color.Scale(gain)
		w.lights[0].Intensity *= gain
		w.Chunks.LightCutoff *= float64(gain)
		b := w.bake(t)
		for _, at := range []vec{{31, 0, 2}, {32, 0, 2}, {32, 0, 4.5}} {
			want := plain.light("west", at)
			near(t, fmt.Sprintf("light over %g at %v", gain, at), b.light("west", at)/float64(gain), want, 0.01*want)
		}
		if got, halves := b.chunks[0].Measures.Memory.GPU, plain.chunks[0].Measures.Memory.GPU; got != 2*halves {
			t.Errorf("light times %g takes %d bytes on a GPU, and halves take %d", gain, got, halves)
		}
	}
}
