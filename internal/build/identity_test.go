package build

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"kiln/formats/gltf"
	"kiln/scene"
)

// listed is a chunk.json as another program reads it.
type listed struct {
	Renderers, Unmapped, Reflections []listedNode
	PlacedProbes                     []listedNode `json:"placed_probes"`
}

type listedNode struct {
	ID, Source string
	Origin     struct {
		Fingerprint                 string
		Offset, Vertices, Triangles int
		Piece                       bool
	}
	chunk string
	index int
	uvs   []byte
}

// listing joins the lists of all the chunks.
func (s *fixture) listing() (all listed) {
	files := s.files("baked/chunks")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Base(name) != "chunk.json" {
			continue
		}
		var one listed
		s.must(json.Unmarshal([]byte(files[name]), &one))
		for i, r := range one.Renderers {
			r.chunk, r.index, r.uvs = path.Dir(name), i, []byte(files[path.Dir(name)+"/uvs.bin"])
			all.Renderers = append(all.Renderers, r)
		}
		all.Unmapped = append(all.Unmapped, one.Unmapped...)
		all.Reflections = append(all.Reflections, one.Reflections...)
		all.PlacedProbes = append(all.PlacedProbes, one.PlacedProbes...)
	}
	return all
}

func (s *fixture) wantIDs(nodes []listedNode, want ...string) {
	var got []string
	for _, n := range nodes {
		got = append(got, strings.TrimPrefix(n.chunk+" "+n.ID, " "))
	}
	slices.Sort(got)
	s.Helper()
	if !slices.Equal(got, want) {
		s.Errorf("the IDs are %q, want %q", got, want)
	}
}

func withID(o scene.Object, id string) scene.Object {
	o.Extras = map[string]any{"kiln_id": id}
	return o
}

func TestIDsOutlastNamesAndOrderAndTraceNothing(t *testing.T) {
	s, objects := newFixture(t), streetOf(2)
	objects[1], objects[3] = withID(objects[1], "a"), withID(objects[3], "b")
	s.save("street.glb", objects...)
	s.bake()
	s.wantIDs(s.listing().Renderers, "0_0 a", "0_0 street.glb#Floor_0", "1_0 b", "1_0 street.glb#Floor_1")

	objects[1].Name, objects[3].Name, objects[2].Name = objects[3].Name, objects[1].Name, "Yard"
	slices.Reverse(objects)
	s.save("street.glb", objects...)
	s.wantTraced(s.bake(), "")
	s.wantIDs(s.listing().Renderers, "0_0 a", "0_0 street.glb#Floor_0", "1_0 b", "1_0 street.glb#Yard")

	objects[0], objects[2] = withID(objects[0], "a"), withID(objects[2], "z")
	s.save("street.glb", objects...)
	s.wantTraced(s.bake(), "")
	s.wantIDs(s.listing().Renderers, "0_0 street.glb#Floor_0", "0_0 z", "1_0 a", "1_0 street.glb#Yard")
	s.wantClean()
}

func TestDuplicatesAreToldApartAndNamed(t *testing.T) {
	s, objects := newFixture(t), streetOf(2)
	objects[0].Name, objects[2].Name = "Floor", "Floor"
	objects[1], objects[3] = withID(objects[1], "a"), withID(objects[3], "a")
	s.save("street.glb", objects...)
	s.save("yard.glb", withID(crate("Barrel", 1, 1, 1, 1), "b"))
	s.save("yard copy.glb", withID(crate("Keg", 6, 6, 1, 1), "b"))
	warnings := fmt.Sprint(eventsOf[Warning](s.bake()))
	s.wantText(warnings, `"Crate_0" and "Crate_1" have the same ID`, `"Barrel" has the same ID, "b", as "Keg" in yard copy.glb`)
	chunks := func() map[string]string {
		found := map[string]string{}
		for _, r := range s.listing().Renderers {
			found[r.Source+":"+r.ID] = r.chunk
		}
		return found
	}
	before := chunks()
	slices.Reverse(objects)
	s.save("street.glb", objects...)
	s.wantTraced(s.bake(), "")
	if after := chunks(); len(before) != 6 || !maps.Equal(after, before) {
		t.Errorf("six objects were %v, and in another order are %v", before, after)
	}
}

func TestRulesAndProxiesFindIDs(t *testing.T) {
	s := newFixture(t)
	s.settings(`
[[object]]
id = "a"
receive = "probes"
[[object]]
id = "street.glb#Crate[1]"
receive = "nothing"
[[object]]
id = "p"
proxy_for = "ab"
[[object]]
id = "gone"
bounce = false
`)
	s.save("street.glb", withID(crate("Crate", 1, 1, 1, 1), "a"), withID(crate("Crate", 3, 1, 1, 1), "ab"),
		crate("Crate[1]", 5, 1, 1, 1), crate("Crate1", 1, 4, 1, 1), withID(crate("Crate", 3, 1, 1, 1), "p"))
	warnings := eventsOf[Warning](s.bake())
	s.wantText(fmt.Sprint(warnings), `id = "gone"`)
	if len(warnings) != 1 {
		t.Errorf("the warnings are %v", warnings)
	}
	s.wantIDs(s.listing().Renderers, "0_0 ab", "0_0 street.glb#Crate1")
	s.wantIDs(s.listing().Unmapped, "a", "street.glb#Crate[1]")
}

func TestALockByIDHoldsWhenItsObjectGoes(t *testing.T) {
	s, objects := newFixture(t), streetOf(2)
	objects[1] = withID(objects[1], "a")
	s.save("street.glb", objects...)
	s.bake()
	s.settings(`locked = ["a"]`)
	s.save("street.glb", slices.Delete(objects, 1, 2)...)
	events := s.bake()
	s.wantTraced(events, "1_0")
	if events.plan("0_0").State != Locked {
		t.Errorf("the chunk is %s", events.plan("0_0").State)
	}
	s.settings("")
	s.wantTraced(s.bake(), "0_0")
}

func TestLightsAndProbesHaveIDs(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.settings("[[light]]\nname = \"Moon\"\ntype = \"directional\"\nmode = \"mixed\"\n[reflections]\nsize = 8\n" +
		"[[object]]\nid = \"marks.gltf#Lamp\"\nmode = \"mixed\"")
	marks := func(version int) {
		s.write("marks.gltf", fmt.Appendf(nil, `{"asset": {"version": "2.0"},
			"extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}, "nodes": [
			{"name": "Lamp", "translation": [1, 2, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
			{"translation": [2, 2, 1], "extras": {"kiln": {"id": "panel%d", "mode": "mixed", "area_light": {}}}},
			{"translation": [1, 1, 1], "extras": {"kiln": {"id": "porch%[1]d", "probe": true}}},
			{"translation": [6, 1, 6], "extras": {"kiln": {"id": "hall%[1]d", "reflection_probe": true}}}]}`, version))
	}
	for version, traced := range []string{"0_0", ""} {
		marks(version)
		s.wantTraced(s.bake(), traced)
		var manifest struct{ Lights []listedNode }
		s.must(json.Unmarshal([]byte(s.files("baked")["manifest.json"]), &manifest))
		s.wantIDs(manifest.Lights, "kiln.toml#Moon", "marks.gltf#Lamp", fmt.Sprint("panel", version))
		s.wantIDs(s.listing().PlacedProbes, fmt.Sprint("porch", version))
		s.wantIDs(s.listing().Reflections, fmt.Sprint("hall", version))
	}
}

func TestTheFirstSkyWins(t *testing.T) {
	s := newFixture(t)
	for name, sky := range map[string]float64{"a.glb": 0.25, "b.glb": 0.5} {
		data, err := gltf.Encode(&scene.Scene{
			Objects: []scene.Object{slab("Floor", 8*sky, 0, 2, 2)},
			Extras:  map[string]any{"kiln_sky": map[string]any{"color": []float64{sky, sky, sky}}},
		}, nil)
		s.must(err)
		s.write(name, data)
	}
	for _, c := range []struct {
		settings, warning string
		light             float64
	}{
		{quickSettings, "a.glb: its sky is not used, since [sky] in kiln.toml", 1},
		{strings.Replace(quickSettings, "[sky]\ncolor = [1, 1, 1]\n", "", 1), "b.glb: its sky is not used, since that of a.glb", 0.25},
	} {
		s.write("kiln.toml", []byte(c.settings))
		s.wantText(fmt.Sprint(eventsOf[Warning](s.bake())), c.warning)
		if got := s.light("0_0"); got < 0.98*c.light || got > 1.02*c.light {
			t.Errorf("the floor has %g, want %g", got, c.light)
		}
	}
}
