package gltf

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kiln/formats/internal/source"
	"kiln/scene"
)

func withNodes(nodes ...string) string { return `"nodes":[` + strings.Join(nodes, ",") + `]` }

func idsOf(objects []scene.Object) (ids []string) {
	for _, o := range objects {
		ids = append(ids, o.ID)
	}
	return ids
}

func TestIDsComeFromExtrasOrThePath(t *testing.T) {
	s := load(t, sample(`"meshes":[{"name":"Plank","extras":{"kiln_id":"mesh"},"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],
		"extensions":{"KHR_lights_punctual":{"lights":[{"type":"point","extras":{"kiln_id":"bulb"}}]}},`+withNodes(
		`{"name":"Inn","children":[1,2,3,4,5,6,7],"extras":{"kiln":{"id":"inn","lightmap_scale":2}}}`,
		`{"name":"Door","mesh":0}`,
		`{"mesh":0}`,
		`{"mesh":0,"extras":{"kiln":{"id":"nested"}}}`,
		`{"mesh":0,"extras":{"kiln_id":"flat","kiln":{"id":"loses"}}}`,
		`{"mesh":0,"extras":{"kiln_id":123456789012}}`,
		`{"name":"Lamp","extensions":{"KHR_lights_punctual":{"light":0}}}`,
		`{"name":"Porch","extras":{"kiln_probe":1}}`)))
	equal(t, "objects", idsOf(s.Objects), []string{"#Inn/Door", "#Inn/Plank", "nested", "flat", "123456789012"})
	equal(t, "light", s.Lights[0].ID, "#Inn/Lamp")
	equal(t, "points", idsOf(s.Points), []string{"#Inn/Porch"})
	for _, o := range s.Objects {
		equal(t, "extras of "+o.ID, o.Extras, map[string]any{"kiln": map[string]any{"lightmap_scale": 2.0}})
	}
}

func TestBadIDsNameTheirNode(t *testing.T) {
	for _, id := range []string{`1.5`, `1e20`, `true`, `["a"]`, `"#Door"`, `"` + strings.Repeat("a", source.MaxID+1) + `"`} {
		_, err := decode([]byte(sample(withNodes(`{"name":"Gate","mesh":0,"extras":{"kiln_id":`+id+`}}`))), t.TempDir())
		if err == nil || !strings.Contains(err.Error(), `"Gate"`) || !strings.Contains(err.Error(), "id in its extras") {
			t.Errorf("the ID %.20s gives %v", id, err)
		}
	}
}

func TestSharedIDsAreToldApartInAnyOrder(t *testing.T) {
	for _, extras := range []string{`{}`, `{"kiln_id":"7be1"}`} {
		var nodes []string
		for _, x := range []int{1, 2, 3, 3} {
			nodes = append(nodes, fmt.Sprintf(`{"name":"Crate","mesh":0,"translation":[%d,0,0],"extras":%s}`, x, extras))
		}
		places := func() map[string]float64 {
			s, at := load(t, sample(withNodes(nodes...))), map[string]float64{}
			for _, o := range s.Objects {
				at[o.ID] = o.Transform[12]
			}
			equal(t, "warned", strings.Contains(fmt.Sprint(s.Warnings), `"Crate" and "Crate" have the same ID`), extras != `{}`)
			return at
		}
		forward := places()
		equal(t, "IDs", len(forward), len(nodes))
		slices.Reverse(nodes)
		equal(t, "reversed", places(), forward)
	}
}

func TestDeepPathsGiveShortIDs(t *testing.T) {
	const depth = 40
	var nodes []string
	for i := range depth {
		nodes = append(nodes, fmt.Sprintf(`{"name":"%s","mesh":0,"children":[%d]}`, strings.Repeat("é", 31), i+1))
	}
	ids := idsOf(load(t, sample(withNodes(append(nodes, `{}`)...))).Objects)
	for _, id := range ids {
		if len(id) > source.MaxID || strings.Contains(id, "~") || strings.ToValidUTF8(id, "") != id {
			t.Fatalf("the ID %q is too long, shared or not UTF-8", id)
		}
	}
	equal(t, "objects", len(ids), depth)
}
