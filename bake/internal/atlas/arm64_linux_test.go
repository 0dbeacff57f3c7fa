package atlas

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"kiln/internal/base/testtool"
	"kiln/scene"
)

// laidOut travels whole to the other processor, where even the test meshes' sines would differ.
type laidOut struct {
	Mesh    *scene.Mesh
	Options Options
	Layout  *Layout
}

func TestLayoutsAreTheSameOnArm64(t *testing.T) {
	const variable = "KILN_TEST_LAYOUTS"
	if path := os.Getenv(variable); path != "" {
		layOutAgain(t, path)
		return
	}
	meshes := map[string]*scene.Mesh{"soup": soup(seeded(1), 60), "leaves": leaves(seeded(2), 100, 0.05), "slab": slab(2, 0.05, 4)}
	for _, c := range curved {
		if len(c.mesh.Triangles) < 4000 {
			meshes[c.name] = c.mesh
		}
	}
	stretched := at(7.3)
	stretched.Scale[1], stretched.MaxSize, stretched.MipLevel = 11.9, 96, 1
	cases := map[string]laidOut{"authored": {halves(0.1), at(16), unwrapped(t, halves(0.1), at(16))}}
	for name, mesh := range meshes {
		cases[name] = laidOut{mesh, stretched, unwrapped(t, mesh, stretched)}
	}
	path := filepath.Join(t.TempDir(), "layouts.json")
	data, err := json.Marshal(cases)
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	testtool.OnArm64(t, t.Name(), variable+"="+path)
}

func layOutAgain(t *testing.T, path string) {
	var cases map[string]laidOut
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("no layouts to compare with: %v", err)
	}
	for name, c := range cases {
		if got, err := Unwrap(nil, c.Mesh, c.Options); err != nil || !reflect.DeepEqual(got, c.Layout) {
			t.Errorf("%s is laid out differently (%v)", name, err)
		}
	}
}
