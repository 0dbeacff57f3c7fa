package build

import (
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"kiln/internal/project"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/render"
	"kiln/scene"
)

func placing(prefab, name string, x, z float64) string {
	return fmt.Sprintf("[[place]]\nprefab = %q\nname = %q\nposition = [%v, 0, %v]\n", prefab, name, x, z)
}

// marked returns a node that places a prefab, with a stand-in for the user to see.
func marked(name string, prefab any, x, z float64) scene.Object {
	o := crate(name, x, z, 1, 1)
	o.Extras = map[string]any{"kiln": map[string]any{"prefab": prefab}}
	return o
}

// placements returns each copy as "Name: prefab.id at x z".
func (s *fixture) placements() string {
	var parts []string
	for _, p := range s.output().Placements() {
		parts = append(parts, fmt.Sprintf("%s: %s at %.4g %.4g", p.Name, p.Prefab, p.Matrix[12], p.Matrix[14]))
	}
	return strings.Join(parts, "; ")
}

func (s *fixture) wantPlacements(want string) {
	s.Helper()
	if s.placements() != want {
		s.Errorf("placed %q, want %q", s.placements(), want)
	}
}

func TestOnlyWhatAPrefabsEditReachesIsTraced(t *testing.T) {
	s, _ := newStreet(t, 4)
	const near = "context_rings = 0\nfar_field = false\n[probes]\nspacing = 0\n"
	s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 2))
	s.settings(near + placing("hut", "A", 5, 5))
	v := s.watch()
	s.wantTraced(v.idle(), "0_0 1_0 2_0 3_0 prefab.hut")

	s.settings(near + placing("hut", "A", 5, 5) + placing("hut", "B", 29, 5))
	events := v.idle()
	s.wantTraced(events, "3_0")
	s.wantText(events.plan("3_0").Reason, "B added to kiln.toml")

	s.settings(near + placing("hut", "Inn", 5, 5) + placing("hut", "B", 29, 5))
	s.wantTraced(v.idle(), "")
	s.wantPlacements("Inn: prefab.hut at 5 5; B: prefab.hut at 29 5")

	s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 3))
	events = v.idle()
	s.wantTraced(events, "0_0 3_0 prefab.hut")
	s.wantText(events.plan("prefab.hut").Reason, "Hut reshaped in prefabs/hut.glb")

	s.settings(near + placing("hut", "Inn", 5, 5) + placing("hut", "B", 29, 5) + "[[prefab]]\nname = \"hut\"\nsurrounding = \"ground\"")
	events = v.idle()
	s.wantTraced(events, "prefab.hut")
	s.wantText(events.plan("prefab.hut").Reason, "the surrounding changed")
	v.stop()
	s.wantClean()

	s.settings(near)
	s.must(os.RemoveAll(s.path("prefabs")))
	s.bake()
	s.wantClean()
}

func TestNodesPlacePrefabsAndPrefabsHoldOthers(t *testing.T) {
	s := newFixture(t)
	s.settings("[scene]\nscale = 0.5\ninclude = [\"town.glb\"]\nexclude = [\"prefabs/old/\"]\n" + placing(` Prefabs\Street/Caf`+"e\u0301.GLB", "Door 2", 1, 1))
	s.save("prefabs/street/café.glb", crate("Sign", 0, 0, 1, 1))
	s.write("prefabs/old/broken.glb", []byte("junk"))
	// A user may export the marked node itself as the prefab.
	s.save("prefabs/house.glb", marked("Walls", "house", 0, 0), marked("Sign", "street/café", 4, 0))
	turned := marked("Door", "house", 8, 8)
	turned.Transform = turned.Transform.Mul4(mgl64.HomogRotate3DY(mgl64.DegToRad(90)))
	s.save("town.glb", slab("Floor", 0, 0, 16, 16), turned, marked("Door", "street/café", 2, 4), marked("Plain", "", 1, 1))
	s.bake()
	s.wantPlacements("Door 2: prefab.street-café at 1 1; Door: prefab.house at 4 4; Door/Sign: prefab.street-café at 4 2; Door 3: prefab.street-café at 1 2")
	if size := s.output().Placements()[3].Bounds.Size(); s.owned() != "0_0: Floor Plain" || size != (mgl64.Vec3{0.5, 0.5, 0.5}) {
		t.Errorf("the world has %s, and a copy measures %v", s.owned(), size)
	}
}

func TestOneFileBakesOnlyThePrefabsThatItPlaces(t *testing.T) {
	s := newFixture(t)
	s.save("town.glb", slab("Floor", 0, 0, 4, 4), marked("Hut", "hut", 1, 1))
	s.save("other.glb", slab("Far", 40, 0, 4, 4))
	s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 1))
	s.write("prefabs/broken.glb", []byte("junk"))
	s.options.Dir = s.path("town.glb")
	s.wantTraced(s.bake(), "0_0 prefab.hut")
}

func TestPrefabsCanBeChosenAndLocked(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 1))
	s.save("prefabs/well.glb", crate("Well", 0, 0, 2, 1))
	places := placing("hut", "Hut", 50, 50) + placing("well", "Well", 90, 90)
	s.settings(places)
	s.options.Only = []string{"40,40:60,60"}
	s.wantTraced(s.bake(), "prefab.hut")
	s.wantPlacements("Hut: prefab.hut at 50 50")

	s.options.Only = nil
	s.settings("locked = [\"prefab.hut\"]\n" + places)
	s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 5))
	s.wantTraced(s.bake(), "0_0 prefab.well")
	if height := s.output().Placements()[0].Bounds.Size().Y(); height != 1 {
		t.Errorf("the locked prefab's copy is %g m high", height)
	}
}

func TestFaultsOfPrefabsNameTheirCause(t *testing.T) {
	hut := crate("Hut", 0, 0, 1, 1)
	for want, arrange := range map[string]func(*fixture){
		`kiln.toml:13: there is no prefab "hot"; save it as prefabs/hot.glb, or name one of these: hut`: func(s *fixture) {
			s.settings(placing("hot", "", 0, 0))
		},
		`town.glb: "Inn": there is no prefab "inn"`:    func(s *fixture) { s.save("town.glb", marked("Inn", "inn", 0, 0)) },
		`"Inn": the prefab in its extras must be text`: func(s *fixture) { s.save("town.glb", marked("Inn", 3, 0, 0)) },
		"inside itself": func(s *fixture) {
			s.save("prefabs/a.glb", hut, marked("B", "b", 0, 0))
			s.save("prefabs/b.glb", hut, marked("A", "a", 0, 0))
		},
		"would both be baked as prefab.a-b": func(s *fixture) {
			s.save("prefabs/a b.glb", hut)
			s.save("prefabs/a/b.glb", hut)
		},
		"prefabs/junk.glb: ":                     func(s *fixture) { s.write("prefabs/junk.glb", []byte("junk")) },
		"hut already has a [[prefab]]":           func(s *fixture) { s.settings("[[prefab]]\nname = \"hut\"\n[[prefab]]\nname = \"Hut.glb\"") },
		`no copy of hut is called "Nowhere"`:     func(s *fixture) { s.settings("[[prefab]]\nname = \"hut\"\nsurrounding = \"world\"\nat = \"Nowhere\"") },
		"prefab.ground_color is for surrounding": func(s *fixture) { s.settings("[[prefab]]\nname = \"hut\"\nground_color = [1, 1, 1]") },
		"place.scale flattens":                   func(s *fixture) { s.settings(placing("hut", "", 0, 0) + "scale = [1, 0, 1]") },
		"the limit of 100,000 copies": func(s *fixture) {
			for i := range 9 {
				s.save(fmt.Sprint("prefabs/", i, ".glb"), slices.Repeat([]scene.Object{marked("Next", fmt.Sprint(i+1), 0, 0)}, 10)...)
			}
			s.save("prefabs/9.glb", hut)
		},
	} {
		s := newFixture(t)
		s.save("prefabs/hut.glb", hut)
		arrange(s)
		_, err := s.bakeIn(s.open())
		if !errors.As(err, new(*project.InputError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDoubtfulPrefabsAreWarnedOf(t *testing.T) {
	const sun = "[[light]]\ntype = \"directional\"\ndirection = [1, -1, 0]\n"
	const hut, turned = "[[prefab]]\nname = \"hut\"\n", "[[place]]\nprefab = \"hut\"\nrotation = 90\n"
	for settings, want := range map[string]string{
		sun + turned:                      "its baked sunlight turns with it",
		sun + turned + hut + "sun = true": "",
		sun + placing("hut", "", 3, 3):    "",
		hut + "sky_color = [0, 0, 0]":     "nothing lights it",
		hut + `surrounding = "world"`:     "placed nowhere",
		"[[prefab]]\nname = \"shed\"":     `there is no prefab "shed"`,
	} {
		s := newFixture(t)
		s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 1))
		s.settings(settings)
		forecast, err := Plan(t.Context(), s.options, false)
		s.must(err)
		if got := strings.Join(forecast.Warnings, "\n"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s\nwarns %q, want %q", settings, got, want)
		}
	}
}

func TestViewerFollowsCopies(t *testing.T) {
	s := newFixture(t)
	s.save("prefabs/hut.glb", crate("Hut", 0, 0, 2, 2))
	v := render.NewViewer(s.path("baked"), 0)
	rebake := func(settings string) {
		s.settings(settings)
		for _, e := range s.bake() {
			switch e := e.(type) {
			case Planned:
				plan := render.Plan{Stage: e.Stage, Prefabs: e.Prefabs, Placements: e.Placements}
				for _, c := range e.Chunks {
					plan.Chunks = append(plan.Chunks, render.PlannedChunk{ID: c.ID, Bounds: c.Bounds})
				}
				v.SetPlan(plan)
			case Published:
				v.Reload(e.Chunk)
			case Idle:
				v.EndRound()
			}
		}
	}
	seen := func(view render.View, x float64) string {
		view.Width, view.Height, view.Camera = 1, 1, render.Camera{Eye: mgl64.Vec3{x, 9, 1}, Target: mgl64.Vec3{x, 0, 1}}
		spot, err := v.Pick(t.Context(), view, image.Point{})
		s.must(err)
		if spot == nil {
			return "nothing"
		}
		return fmt.Sprintf("%s %s %.1f", spot.Chunk, spot.Placement, spot.Position.Y())
	}
	rebake(placing("hut", "Inn", 10, 0))
	first := seen(render.View{}, 11)
	rebake(placing("hut", "Inn", 20, 0) + "scale = [1, 2, 1]")
	before := render.View{Film: render.Film{Before: true}}
	got := []string{first, seen(render.View{}, 1), seen(render.View{}, 11), seen(render.View{}, 21), seen(before, 11), seen(render.View{Only: "prefab.hut"}, 1)}
	want := []string{"prefab.hut Inn 2.0", "nothing", "nothing", "prefab.hut Inn 4.0", "prefab.hut Inn 2.0", "prefab.hut  2.0"}
	if !slices.Equal(got, want) || !v.HasBefore() || v.Bounds().Min.X() != 20 {
		t.Errorf("saw %q, want %q; the bounds are %v", got, want, v.Bounds())
	}
}
