package build

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"kiln/scene"
)

func TestFarFieldHidesTheSky(t *testing.T) {
	// A block of towers, well past the rings, fills much of the sky on one side.
	var towers []scene.Object
	for z := -24.0; z < 32; z += 8 {
		towers = append(towers, crate("Tower", 16, z, 8, 40))
	}
	light := func(settings string) float64 {
		s := newFixture(t)
		s.settings(settings)
		s.options.Only, s.options.Sets = []string{"0_0"}, []string{"trace.samples=64", "trace.bounces=0"}
		s.save("world.glb", append(towers, slab("Floor", 0, 0, 8, 8))...)
		s.bake()
		return s.light("0_0")
	}
	truth, far, none := light("context_rings = 8"), light(""), light("far_field = false")
	if none < 0.99 || truth > 0.8 || math.Abs(far-truth) > (none-truth)/3 {
		t.Errorf("the floor has %.3f with the towers present, %.3f with their proxies and %.3f without", truth, far, none)
	}
}

func TestUsersProxyStandsInFarAway(t *testing.T) {
	s := newFixture(t)
	s.options.Sets = []string{"trace.samples=64", "trace.bounces=0"}
	// The proxy is a roof over the floor, which nothing else could be mistaken for.
	floor, hut, proxy := slab("Floor", 0, 0, 8, 8), crate("Hut", 40, 2, 2, 2), slab("Hut_far", -40, -40, 90, 90)
	nudge(&proxy, 0, 3, 0)
	s.settings("[[object]]\nname = \"Hut_far\"\nproxy_for = \"Hut\"")
	s.save("world.glb", floor, hut, proxy)
	s.bake()
	if got := s.owned(); got != "0_0: Floor; 5_0: Hut" {
		t.Errorf("the chunks are %q", got)
	}
	if far, near := s.light("0_0"), s.light("5_0"); far > 0.05 || near < 0.4 {
		t.Errorf("light is %.3f under the proxy far away, and %.3f on the hut, which should not see it", far, near)
	}
}

func TestPinsAndChunksByFile(t *testing.T) {
	s, _ := newStreet(t, 2)
	s.save("Old town/dock.glb", slab("Pier", 16, 0, 8, 8))
	for _, c := range [][2]string{
		{"[[object]]\nname = \"Crate_1\"\nchunk = \"0_0\"", "0_0: Crate_0 Crate_1 Floor_0; 1_0: Floor_1; 2_0: Pier"},
		{`by = "file"`, "Old-town-dock: Pier; street: Crate_0 Crate_1 Floor_0 Floor_1"},
	} {
		s.settings(c[0])
		s.bake()
		if s.owned() != c[1] {
			t.Errorf("with %s the chunks are %q, want %q", c[0], s.owned(), c[1])
		}
		s.wantClean()
	}
}

// shipped returns a chunk's files but for its stamp, whose border seams are measured afresh.
func (s *fixture) shipped(id string) map[string]string {
	files := s.files("baked/chunks/" + id)
	delete(files, "bake.json")
	return files
}

func TestLockedChunkIsKeptAndStitchedTo(t *testing.T) {
	s, _ := newStreet(t, 2)
	s.bake()
	approved := s.files("baked/chunks/0_0")
	s.settings(`locked = ["0_0"]`)
	if state := s.bake().plan("0_0").State; state != Current {
		t.Errorf("a locked chunk that nothing has touched is %s", state)
	}

	s.options.Sets = []string{"sky.intensity=1.2"}
	events := s.bake()
	s.wantTraced(events, "")
	if plan := events.plan("0_0"); plan.State != Locked || plan.Reason != "Sky intensity 1 → 1.2" {
		t.Errorf("the locked chunk is %s because %q", plan.State, plan.Reason)
	}
	s.wantFiles(s.files("baked/chunks/0_0"), approved)
	if seam := s.stamp("1_0").Measures.Seams.Border; seam.Length < 7 || seam.Shipped.Mean > 0.02 {
		t.Errorf("a step of a fifth at the locked chunk was stitched to %+v", seam)
	}

	s.settings(`locked = ["0_0", "1_0"]`)
	if state := s.bake().plan("1_0").State; state != Current {
		t.Errorf("a chunk that was locked while it was current is %s", state)
	}
	s.settings("")
	s.options.Sets = nil
	s.bake()
	s.wantClean()
}

func TestLocksHoldBesideStaleLocks(t *testing.T) {
	s, street := newStreet(t, 5)
	s.bake()
	before := s.files("baked")
	s.settings(`locked = ["0_0", "1_0", "2_0", "3_0", "4_0"]`)
	nudge(&street[1], 1, 0, 0)
	s.save("street.glb", street...)
	events := s.bake()
	s.wantFiles(s.files("baked"), before)
	if published := eventsOf[Published](events); published != nil || events.plan("3_0").State != Current {
		t.Errorf("published %v, and chunk 3_0 is %s", published, events.plan("3_0").State)
	}
}

func TestLockKeepsRetouchedFilesAndRestoresMissingOnes(t *testing.T) {
	s, _ := newStreet(t, 2)
	s.settings(`locked = ["0_0"]`)
	s.bake()
	s.write("baked/chunks/0_0/color-0.exr", []byte(s.shipped("1_0")["color-0.exr"]))
	retouched := s.shipped("0_0")
	if state := s.bake().plan("0_0").State; state != Current {
		t.Errorf("the retouched chunk is %s", state)
	}
	s.wantFiles(s.shipped("0_0"), retouched)
	s.must(os.Remove(s.path("baked/chunks/0_0/mesh.glb")))
	s.wantRefusal("color-0.exr", "all its files")
	s.must(os.Remove(s.path("baked/chunks/0_0/color-0.exr")))
	s.bake()
	s.wantClean()
}

func TestLargeMeshIsSharedOutWithoutASeam(t *testing.T) {
	s := newFixture(t)
	s.options.Sets = []string{"lightmap.page_size=32", "lightmap.texels_per_meter=2"}
	s.save("land.glb", slab("Land", 0, 0, 24, 8), crate("Rock", 5, 3, 2, 3))
	s.bake()
	if got := s.owned(); got != "0_0: Land Rock; 1_0: Land; 2_0: Land" {
		t.Fatalf("the chunks are %q", got)
	}
	middle := s.stamp("1_0").Measures
	if seam := middle.Seams.Border; math.Abs(seam.Length-16) > 0.1 || seam.Shipped.Worst > 0.01 {
		t.Errorf("the middle piece's seams are %+v", seam)
	}
	if middle.Texels.Mapped < 16*16 {
		t.Errorf("8 × 8 m at 2 texels a metre got %d texels", middle.Texels.Mapped)
	}

	s.settings("[[object]]\nname = \"Land\"\nkeep_whole = true")
	s.bake()
	if strings.Count(s.owned(), "Land") != 1 {
		t.Errorf("kept whole, the chunks are %q", s.owned())
	}
}

func TestPlanForetellsAndOnlyLimits(t *testing.T) {
	s, _ := newStreet(t, 5)
	forecast, err := Plan(t.Context(), s.options, true)
	s.must(err)
	if _, err := os.Stat(s.path("baked")); err == nil || len(forecast.Chunks) != 5 || forecast.Cost.Estimate <= 0 {
		t.Fatalf("the plan wrote output (%v), or is %+v", err == nil, forecast)
	}

	s.options.Only = []string{"0_0"}
	s.wantTraced(s.bake(), "0_0 1_0")
	s.options.Only = []string{"24,0:32,8"}
	s.bake()
	if got := s.owned(); got != "0_0: Crate_0 Floor_0; 3_0: Crate_3 Floor_3" {
		t.Errorf("the chunks are %q", got)
	}
	pages, err := s.output().Pages("3_0")
	s.must(err)
	// The plan has the plain layouts' pages, and a chunk this small may take more where its light changes.
	if planned := forecast.Cost.Pages["3_0"]; len(planned) != len(pages) || planned[0][0]*planned[0][1] < 100 || len(pages[0].Pix) > 64*64 {
		t.Errorf("planned pages %v, and got %d × %d", forecast.Cost.Pages["3_0"], pages[0].Width, pages[0].Height)
	}
	for only, message := range map[string]string{"9_9": "matches no chunk", "1,2:3": "is not a region"} {
		s.options.Only = []string{only}
		s.wantRefusal(message)
	}

	s.options.Only = nil
	s.wantTraced(s.bake(), "")
	s.wantClean()
	w := s.open() // a plan needs no lock
	forecast, err = Plan(t.Context(), s.options, true)
	s.must(w.Close())
	s.must(err)
	if forecast.Cost.Estimate != 0 || forecast.Chunks[2].State != Current {
		t.Errorf("after a bake the plan is %+v", forecast)
	}
}

func TestProgressGivesTheTimeOfEveryStage(t *testing.T) {
	s, _ := newStreet(t, 2)
	w := s.open()
	events, err := s.bakeIn(w)
	s.must(err)
	reports := eventsOf[Progress](events)
	for stage := range w.machine.Baker.Stages() {
		listed := slices.ContainsFunc(reports[len(reports)-1].Stages, func(s StageTime) bool { return s.Stage == stage })
		if !listed && stage != "" {
			t.Errorf("it leaves out %s", stage)
		}
	}
}
