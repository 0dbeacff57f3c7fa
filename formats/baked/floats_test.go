package baked_test

import (
	"reflect"
	"testing"

	"kiln/formats/baked"
	"kiln/formats/internal/readertest"
	"kiln/probe"
	"kiln/scene"
)

func TestLightThatHalvesCannotHoldComesBack(t *testing.T) {
	for _, gain := range []float32{1 << 24, 1.0 / (1 << 26)} {
		want := fullChunk()
		scale := func(p *scene.Picture) {
			for i := range p.Pix {
				p.Pix[i] = p.Pix[i].Scale(gain)
			}
		}
		scale(&want.Pages[0].Picture)
		for _, m := range want.Pages[0].Maps {
			for i := 0; m.Kind == scene.GroupMap && i < len(m.Pix); i++ {
				m.Pix[i].RGB = m.Pix[i].Scale(gain)
			}
		}
		for _, faces := range want.Reflections[0].Mips {
			for _, face := range faces {
				scale(face)
			}
		}
		for i := range want.Volume.Probes {
			p := &want.Volume.Probes[i]
			for _, sh := range []*probe.SH{&p.Light, &p.Groups[0], &p.Groups[1]} {
				for k := range 27 {
					sh[k/9][k%9] *= gain
				}
			}
		}
		folder, _ := shipped(t, want, baked.World{})
		got, _, err := folder.Chunk(want.ID)
		readertest.Must(t, err)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("light times %g does not come back", gain)
		}
	}
}
