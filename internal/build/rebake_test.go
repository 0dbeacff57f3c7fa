package build

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/internal/base/cache"
	"kiln/scene"
)

// editor makes random edits, each to one file.
type editor struct {
	*fixture
	random  *rand.Rand
	scenes  [2][]scene.Object
	lamp    [3]float64
	setting string
	count   int
}

func newEditor(t *testing.T, seed uint64) *editor {
	e := &editor{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 0)), lamp: [3]float64{4, 4, 20}}
	e.scenes = [2][]scene.Object{streetOf(4), {slab("Yard", 0, 8, 8, 8), crate("Tower", 2, 10, 2, 9), crate("Shed", 40, 12, 3, 2)}}
	e.write("paint.png", pixel(200))
	e.saveScene(0)
	e.saveScene(1)
	e.saveSettings()
	return e
}

func (e *editor) saveScene(i int) { e.save(fmt.Sprint("part", i, ".glb"), e.scenes[i]...) }

func (e *editor) saveSettings() {
	e.settings(fmt.Sprintf(`%s
[[light]]
type = "directional"
direction = [1, -0.7, -0.3]
[[light]]
type = "point"
position = [%g, 2, %g]
intensity = %g
range = 6
`, e.setting, e.lamp[0], e.lamp[1], e.lamp[2]))
}

var settingEdits = []string{
	"context_rings = 0", "context_rings = 2", "far_field = false", `by = "file"`, "light_cutoff = 1",
	"[scene]\nalbedo_boost = 2", "[maps]\ndirection = true\nao = true",
	"[[object]]\nname = \"Crate*\"\nlightmap_scale = 2", "[[object]]\nname = \"Crate*\"\nreceive = \"probes\"",
	"[[light]]\ntype = \"point\"\nposition = [9, 2, 4]\nrange = 5\nmode = \"mixed\"\ngroup = \"lamps\"",
	"[[light]]\ntype = \"point\"\nmode = \"realtime\"",
	"[probes]\nspacing = 2\nvolume_spacing = 4\n[reflections]\nper_chunk = true\nsize = 8",
}

var editKinds = []string{"move", "add", "delete", "rename", "reorder", "material", "texture", "light", "setting", "move"}

func (e *editor) edit(kind string) {
	e.count++
	file, r := e.random.IntN(len(e.scenes)), e.random
	objects := &e.scenes[file]
	at := r.IntN(len(*objects))
	switch o := &(*objects)[at]; kind {
	case "move":
		nudge(o, 10*r.Float64()-5, 0, 4*r.Float64()-2)
	case "add":
		*objects = append(*objects, crate(fmt.Sprint("New_", e.count), 40*r.Float64(), 12*r.Float64(), 1+r.Float32(), 1+3*r.Float32()))
	case "delete":
		*objects = slices.Delete(*objects, at, at+1)
	case "rename":
		o.Name = fmt.Sprint("Renamed_", e.count)
	case "reorder":
		r.Shuffle(len(*objects), func(i, k int) { (*objects)[i], (*objects)[k] = (*objects)[k], (*objects)[i] })
	case "material":
		o.Materials = coat(scene.RGB{R: r.Float32(), G: r.Float32(), B: r.Float32()})
		o.Materials[0].Emission = scene.Grey(float32(r.IntN(2)))
	case "texture":
		o.Materials = textured()
	case "light":
		e.lamp = [3]float64{32 * r.Float64(), 12 * r.Float64(), 5 + 30*r.Float64()}
	case "setting":
		e.setting = settingEdits[r.IntN(len(settingEdits))]
	}
	if kind == "light" || kind == "setting" {
		e.saveSettings()
	} else {
		e.saveScene(file)
	}
}

// edits makes one edit of each kind in a random order, and calls rebake after each.
func (e *editor) edits(rebake func()) {
	rebake()
	for _, i := range e.random.Perm(len(editKinds)) {
		e.Log(editKinds[i])
		e.edit(editKinds[i])
		rebake()
		e.wantClean()
	}
}

func TestRebakeEqualsCleanBake(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("bake ", seed), func(t *testing.T) {
			e := newEditor(t, seed)
			e.edits(func() { e.bake() })
		})
		t.Run(fmt.Sprint("watch ", seed), func(t *testing.T) {
			e := newEditor(t, seed+100)
			v := e.watch()
			e.edits(func() { v.idle() })
		})
	}
}

func TestEachSettingRebakesAsACleanBakeDoes(t *testing.T) {
	e := newEditor(t, 0)
	e.bake()
	for _, e.setting = range append(slices.Clone(settingEdits), "") {
		t.Log(e.setting)
		e.saveSettings()
		e.bake()
		e.wantClean()
	}
}

func TestWhatCannotChangeLightTracesNothing(t *testing.T) {
	s, street := newStreet(t, 3)
	s.wantTraced(s.bake(), "0_0 1_0 2_0")
	first := s.files("baked")

	s.save("street.glb", street...)
	s.wantTraced(s.bake(), "")
	reversed := slices.Clone(street)
	slices.Reverse(reversed)
	s.save("street.glb", reversed...)
	s.wantTraced(s.bake(), "")
	s.wantFiles(s.files("baked"), first)

	reversed[0].Name = "Barrel"
	s.save("street.glb", reversed...)
	renamed := s.bake()
	s.wantTraced(renamed, "")
	s.wantText(s.owned(), "2_0: Barrel Floor_2")
	s.wantText(renamed.plan("2_0").Reason, "Crate_2 renamed to Barrel in street.glb")

	nudge(&reversed[0], 1, 0, 0)
	s.save("street.glb", reversed...)
	s.wantTraced(s.bake(), "1_0 2_0")
	s.save("street.glb", street...)
	undone := s.bake()
	s.wantTraced(undone, "")
	s.wantFiles(s.files("baked"), first)
	if cached := eventsOf[Cached](undone); len(cached) != 2 {
		t.Errorf("the undo took %v from the cache, want two chunks", cached)
	}
}

func TestEditTracesItsRingsAndSaysWhy(t *testing.T) {
	s, street := newStreet(t, 8)
	s.bake()
	for _, c := range []struct {
		edit           func()
		traced, reason string
	}{
		{func() { nudge(&street[7], 1, 0, 1) }, "2_0 3_0 4_0", "Crate_3 moved in street.glb"},
		{func() { street[1].Materials = coat(scene.Grey(0.51)) }, "0_0 1_0", "Crate_0 repainted in street.glb"},
		{func() { street = append(street, crate("Cup", 60, 6, 0.1, 0.1)) }, "6_0 7_0", "Cup added to street.glb"},
	} {
		c.edit()
		s.save("street.glb", street...)
		events := s.bake()
		s.wantTraced(events, c.traced)
		for _, e := range eventsOf[Baked](events) {
			s.wantText(e.Reason, c.reason)
		}
	}
	s.options.Sets = []string{"trace.bounces=0"}
	s.wantText(s.bake().plan("5_0").Reason, "trace.bounces 1 → 0")
}

func TestEditRestitchesNeighboursAndLeavesTheRestAlone(t *testing.T) {
	s, street := newStreet(t, 5)
	s.bake()
	nudge(&street[1], 1, 0, 0)
	s.save("street.glb", street...)
	events, states := s.bake(), map[string]ChunkState{}
	for _, c := range eventsOf[Planned](events)[0].Chunks {
		states[c.ID] = c.State
	}
	if want := (map[string]ChunkState{"0_0": Stale, "1_0": Stale, "2_0": Restitch, "3_0": Current, "4_0": Current}); !maps.Equal(states, want) {
		t.Errorf("states are %v, want %v", states, want)
	}
}

func TestUntidyTextGivesTheSameBake(t *testing.T) {
	files := map[string]string{
		"kiln.toml": quickSettings,
		"tent.gltf": string(tent(2).gltf()),
		"floor.obj": "# A floor and a lamp.\nmtllib floor.mtl\nv 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nv 1 2 1\nv 3 2 1\nv 1 2 3\nvt 0 0\n" +
			"o Floor\nusemtl Wood\ns 1\nf 1/1 2/1 3/1 4/1\n\no Lamp\nusemtl Glow\ns off\nf -3 -2 -1\n",
		"floor.mtl": "newmtl Wood\nKd 0.8 0.4 0.2\nmap_Kd -s 2 2 paint.png\nnewmtl Glow\nKe 5 4 3\nd 0.5\n",
	}
	bake := func(saved func(string) string) map[string]string {
		s := newFixture(t)
		s.write("paint.png", pixel(200))
		for name, text := range files {
			s.write(name, []byte(saved(text)))
		}
		if warnings := eventsOf[Warning](s.bake()); len(warnings) > 0 {
			t.Errorf("%v", warnings)
		}
		return s.files("baked")
	}
	clean := bake(func(text string) string { return text })
	for name, saved := range map[string]func(string) string{
		"byte-order mark": func(text string) string { return "\uFEFF" + text },
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":            strings.NewReplacer(" ", "\t", "\n", "\n\t").Replace,
		"trailing blanks": strings.NewReplacer("\n", "  \t\n").Replace,
		"no last newline": strings.TrimSpace,
		"all": func(text string) string {
			return "\uFEFF" + strings.NewReplacer(" ", " \t", "\n", " \r\n").Replace(text)
		},
	} {
		t.Run(name, func(t *testing.T) { (&fixture{T: t}).wantFiles(bake(saved), clean) })
	}
}

func TestABakeByAnotherVersionIsStaleBecauseKilnWasUpdated(t *testing.T) {
	const memoFile = ".kiln/last-bake"
	for name, c := range map[string]struct {
		memo   func(saved []byte) []byte
		reason string
	}{
		"an older revision": {func(saved []byte) []byte { return cache.Pack(memoFormat(plan.Revision-1), saved) }, "Kiln was updated"},
		"another format":    {func(saved []byte) []byte { return saved }, "Kiln was updated"},
		"a power cut":       {func(saved []byte) []byte { return make([]byte, len(saved)) }, unknownEdit},
	} {
		s, street := newStreet(t, 1)
		s.bake()
		packed, err := os.ReadFile(s.path(memoFile))
		s.must(err)
		saved, err := cache.Unpack(memoFormat(plan.Revision), packed, 1<<30)
		s.must(err)
		s.write(memoFile, c.memo(saved))
		s.options.Sets = []string{"trace.bounces=0"} // changes the job's key, as a revision does

		forecast, err := Plan(t.Context(), s.options, false)
		s.must(err)
		w := s.open()
		var events eventLog
		s.must(w.Bake(t.Context(), func(e Event) { events = append(events, e) }))
		if planned, baked := forecast.Chunks[0].Reason, events.plan("0_0").Reason; planned != c.reason || baked != c.reason {
			t.Errorf("after %s, a plan says %q and a bake %q, want %q", name, planned, baked, c.reason)
		}

		nudge(&street[1], 1, 0, 0)
		s.save("street.glb", street...)
		events, err = s.bakeIn(w)
		s.must(err)
		s.wantText(events.plan("0_0").Reason, "Crate_0 moved")
	}
}

func TestTintingDaylightTracesNothing(t *testing.T) {
	const sun = "[[light]]\ntype = \"directional\"\ndirection = [1, -0.7, -0.3]\n"
	s, _ := newStreet(t, 2)
	s.settings(sun)
	s.bake()
	before := s.light("1_0")
	dusk := strings.Replace(quickSettings, "color = [1, 1, 1]", "color = [0.1, 0.2, 0.3]", 1)
	s.write("kiln.toml", []byte(dusk+sun+"color = [0.3, 0.2, 0.1]\n"))
	s.wantTraced(s.bake(), "")
	if after := s.light("1_0"); after > before/2 {
		t.Errorf("the light went from %g to %g", before, after)
	}
	s.wantClean()
}

func TestALampEditSparesChunksThatAWallHidesFromIt(t *testing.T) {
	lamps := func(first float64) (toml string) {
		for i, candela := range []float64{first, 5, 5, 5} {
			toml += fmt.Sprintf("[[light]]\ntype = \"point\"\nposition = [%d, 2, 4]\nintensity = %g\n", 2+8*i, candela)
		}
		return toml
	}
	wall := crate("Wall", 0, 0, 8, 6)
	wall.Transform = mgl64.Translate3D(7, 0, 0).Mul4(mgl64.Scale3D(0.05, 1, 1))
	for name, c := range map[string]struct {
		more    []scene.Object
		candela float64
		want    string
	}{
		"behind a wall":       {[]scene.Object{wall}, 1, "0_0 1_0"},
		"in sight":            {nil, 1, "0_0 1_0 2_0 3_0"},
		"strong, with a wall": {[]scene.Object{wall}, 100, "0_0 1_0 2_0 3_0"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			s.save("street.glb", append(streetOf(4), c.more...)...)
			s.settings(lamps(c.candela))
			s.bake()
			s.settings(lamps(1.5 * c.candela))
			s.wantTraced(s.bake(), c.want)
			s.wantClean()
		})
	}
}
