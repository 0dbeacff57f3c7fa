package unity

import (
	"slices"
	"strings"
	"testing"

	"kiln/scene"
)

func TestNamesForUnityAreUniqueAndOutlastOtherObjects(t *testing.T) {
	var renderers []scene.Renderer
	for _, o := range [][2]string{{"Door", "1"}, {"a/b", "2"}, {"Crate", "3"}, {"crate", "4"}, {"", "5"}, {"Road", "6"}, {"Road", "6"}, {"Crate", "7"}} {
		renderers = append(renderers, scene.Renderer{Object: scene.Object{Name: o[0], ID: o[1]}})
	}
	names, seen := uniqueNames(renderers), map[string]bool{"": true}
	for _, name := range names {
		if seen[strings.ToLower(name)] {
			t.Errorf("%q is in %q twice, or is empty", name, names)
		}
		seen[strings.ToLower(name)] = true
	}
	if fewer := uniqueNames(renderers[3:]); names[0] != "Door" || names[1] != "a_b" || !slices.Equal(fewer, names[3:]) {
		t.Errorf("got %q, and %q without the first three", names, fewer)
	}
}
