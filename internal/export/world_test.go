package export_test

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"kiln/internal/base/ledger"
	"kiln/internal/export"
)

func TestTheFilesOfTheWholeWorldFollowTheBakeAndSpareTheUsers(t *testing.T) {
	for target, world := range map[string]string{"glb": "out/world.glb", "godot": "out/world.tscn"} {
		p := newProject(t)
		p.export(target)
		before := p.read(world)
		p.must(os.Remove(p.path(world)))
		if review := reviewOf(p.request(target)); len(review) != 1 {
			t.Errorf("without %s, the review is %+v", world, review)
		}
		if p.export(target).Written != 0 || !bytes.Equal(p.read(world), before) {
			t.Errorf("%s was not mended alone", world)
		}

		p.save("street.glb", street(2)...)
		_, err := p.bake()
		p.must(err)
		p.export(target)
		p.wantFresh(target)

		p.write(world, []byte("mine"))
		if _, err := export.Run(t.Context(), p.request(target)); !errors.As(err, new(*ledger.Refusal)) || string(p.read(world)) != "mine" {
			t.Errorf("over an edited %s: %v", world, err)
		}
		p.must(os.Remove(p.path(world)))
		p.export(target)
		p.export("glb", "chunks_only=true")
		if _, err := os.Stat(p.path(world)); err == nil {
			t.Errorf("%s is left behind", world)
		}
	}
}

func TestALightGroupIsLeftOutOfAPageThatItDoesNotLight(t *testing.T) {
	p := newProject(t)
	p.write("kiln.toml", []byte(settings+"[[light]]\ntype = \"point\"\nposition = [1, 0.5, 7]\nrange = 1\ngroup = \"candle\"\n"))
	_, err := p.bake()
	p.must(err)
	p.export("gltf")
	if near, far := p.record("0_0").Pages[0].Groups, p.record("2_0").Pages[0].Groups; len(near) != 3 || len(far) != 2 || far["candle"] != "" {
		t.Errorf("the page by the candle has %v, and one far from it has %v", near, far)
	}
}
