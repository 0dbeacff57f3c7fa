package build

import (
	"fmt"
	"testing"

	"kiln/scene"
)

func copiesOf(o scene.Object, count int) (copies []scene.Object) {
	for i := range count {
		copies = append(copies, o)
		copies[i].Name = fmt.Sprint(o.Name, "_", i)
	}
	return copies
}

func glowingCrate() scene.Object {
	lamp := crate("Lamp", 3, 3, 1, 1)
	lamp.Materials[0].Emission = scene.Grey(20)
	nudge(&lamp, 0, 1, 0)
	return lamp
}

func TestCoincidentCopiesShareOneRectangle(t *testing.T) {
	s, floor := newFixture(t), slab("Floor", 0, 0, 8, 8)
	s.save("yard.glb", floor, glowingCrate())
	s.bake()
	page := s.files("baked")["chunks/0_0/color-0.exr"]

	s.save("yard.glb", append(copiesOf(glowingCrate(), 5), floor)...)
	s.wantTraced(s.bake(), "")
	s.wantOwned("0_0: Floor Lamp_0 Lamp_1 Lamp_2 Lamp_3 Lamp_4")
	if page == "" || s.files("baked")["chunks/0_0/color-0.exr"] != page {
		t.Error("the copies changed the light")
	}
	chunk, _, err := s.output().Chunk("0_0")
	s.must(err)
	rectangles := map[[4]float32]int{}
	for _, r := range chunk.Renderers {
		rectangles[r.ScaleOffset]++
	}
	if len(rectangles) != 2 || rectangles[chunk.Renderers[5].ScaleOffset] != 5 {
		t.Errorf("the rectangles are %v", rectangles)
	}
	s.wantClean()
}

func TestCoincidentEmittersCountOnce(t *testing.T) {
	lightWith := func(settings string, files ...[]scene.Object) float64 {
		s := newFixture(t)
		s.settings(settings)
		s.options.Sets = []string{"sky.color=[0,0,0]", "trace.samples=64", "lightmap.texels_per_meter=2"}
		s.save("floor.glb", slab("Floor", 0, 0, 8, 8))
		for i, objects := range files {
			s.save(fmt.Sprint("lamps", i, ".glb"), objects...)
		}
		s.bake()
		return s.light("floor")
	}
	const byFile = "by = \"file\"\n"
	lamps := copiesOf(glowingCrate(), 2)
	want, s := lightWith(byFile, lamps[:1]), newFixture(t)
	s.wantNear("in two chunks", lightWith(byFile, lamps[:1], lamps[1:]), want, 0.01)
	for _, rule := range []string{"lightmap_scale = 3", `receive = "probes"`, `uv2 = "generate"`} {
		s.wantNear(rule, lightWith(byFile+"[[object]]\nname = \"Lamp_1\"\n"+rule, lamps), want, 0.01)
	}
}

func TestCoincidentCopiesKeepTheirOwnMaterials(t *testing.T) {
	s, copies := newFixture(t), copiesOf(crate("Crate", 3, 3, 1, 1), 4)
	copies[1].Materials = coat(scene.RGB{R: 1})
	copies[2].Materials = glowingCrate().Materials
	s.settings("[[object]]\nname = \"Crate_3\"\nreceive = \"probes\"")
	s.save("yard.glb", copies...)
	s.bake()
	chunk, _, err := s.output().Chunk("0_0")
	s.must(err)
	named := map[string]scene.Renderer{}
	for _, r := range chunk.Renderers {
		named[r.Name] = r
	}
	grey, red, glowing := named["Crate_0"], named["Crate_1"], named["Crate_2"]
	if grey.ScaleOffset != red.ScaleOffset || red.Materials[0].BaseColor.G != 0 || grey.Materials[0].BaseColor.G != 0.5 {
		t.Error("opaque copies should share their light, and not their colour")
	}
	if glowing.ScaleOffset == grey.ScaleOffset || named["Crate_3"].Page != -1 {
		t.Error("a glowing copy, or one without a lightmap, was given the others' rectangle")
	}
}
